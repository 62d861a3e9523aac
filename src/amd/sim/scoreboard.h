/* What a wave has in flight: memory operations that it has not waited for, and results that the
 * hardware forwards wrongly. Nothing finishes until a wait says so, however long ago it began. */
#pragma once

#include "amd/sim/step.h"

/* Cycles until an operation finishes, from LLVM's scheduling model for gfx11. Its model for GCN has
 * the same, in units of four cycles. */
enum {
    LATENCY_VECTOR_MEMORY = 320,
    LATENCY_LDS = 20,
    LATENCY_SCALAR_MEMORY = 20,
};

void scoreboard_reset(Scoreboard *board);

void scoreboard_check_use(Wave *wave, RegisterUse use, bool by_valu);

/* Faults if the step touches a register too soon. */
static inline void scoreboard_check(Wave *wave, const Step *step)
{
    for (unsigned i = 0; i < step->use_count; i++)
        if (UNLIKELY(wave->scoreboard.watched[step->uses[i].operand]))
            scoreboard_check_use(wave, step->uses[i], step->is_valu);
}

/* Starts an operation that will write the step's results, and gives its number. */
uint32_t scoreboard_issue(Wave *wave, const Step *step, Counter counter, unsigned latency);

/* Where vector memory counts its stores. */
static inline Counter scoreboard_store_counter(const Machine *machine)
{
    return machine->model.is_gcn ? COUNTER_VM : COUNTER_VS;
}

/* Waits until at most `outstanding` operations are left. */
void scoreboard_wait(Wave *wave, Counter counter, unsigned outstanding);

void scoreboard_note_transcendental(Wave *wave, AmdOperand first, unsigned count, unsigned halves);

/* All VALU results have arrived. */
static inline void scoreboard_drain_valu(Scoreboard *board)
{
    board->transcendentals[0].count = board->transcendentals[1].count = 0;
}

/* Reading the register before writing it is a hazard. */
void scoreboard_distrust_sgpr(Scoreboard *board, AmdOperand operand);
