/* A wave's clock on gfx11, where a vector result takes longer to arrive than its instruction takes
 * to issue. On GCN the two are the same. Waits for memory are the scoreboard's. */
#pragma once

#include "amd/sim/step.h"

/* Cycles from the end of an issue to its result, by LLVM's scheduling model for gfx11. */
enum {
    RESULT_DELAY = 4,
    SLOW_RESULT_DELAY = 6, /* of transcendentals and double precision */
};

/* Other waves can use the time that this one waits for an operand. But a vector instruction that no
 * s_delay_alu holds back does its waiting inside the ALU, where it is in their way. */
static inline void timing_issue(Wave *wave, const Step *step)
{
    const RegisterUse *end = step->uses + step->use_count;
    uint64_t ready = wave->clock;
    for (const RegisterUse *use = step->uses; use < end; use++)
        ready = MAX(ready, use->kind == USE_READ ? wave->ready_at[use->operand] : 0);
    if (!step->is_valu || wave->held_back & 1)
        wave->stalled += ready - wave->clock;
    wave->held_back >>= 1;
    wave->clock = ready + step->cycles;
    for (const RegisterUse *use = step->uses; step->result_delay && use < end; use++)
        if (use->kind == USE_WRITE)
            wave->ready_at[use->operand] = wave->clock + step->result_delay;
}
