#include "amd/sim/scoreboard.h"

/* A transcendental's result is unsafe until this many other VALU instructions have passed, or two
 * more transcendentals (LLVM's fixVALUTransUseHazard). */
#define TRANSCENDENTAL_SAFE_DISTANCE 6

void scoreboard_reset(Scoreboard *board)
{
    memset(board->watched, 0, sizeof board->watched);
    for (unsigned i = 0; i < COUNTER_COUNT; i++)
        board->counters[i].issued = board->counters[i].done = board->counters[i].done_at_barrier =
            0;
    scoreboard_drain_valu(board);
    board->valu_count = 0;
    board->valu_count_after_cmpx = UINT64_MAX;
    board->last_scratch_store = board->unreliable_sgprs = 0;
    board->cache_invalidated_in_phase = 0;
}

static void watch(Scoreboard *board, AmdOperand operand)
{
    if (!board->watched[operand])
        memset(board->awaited[operand], 0, sizeof board->awaited[operand]);
    board->watched[operand] = true;
}

/* Says whether any load of the register is still in flight. */
static bool check_loads(Wave *wave, RegisterUse use)
{
    const Scoreboard *board = &wave->scoreboard;
    bool in_flight = false;
    for (unsigned half = 0; half < 2; half++) {
        for (Counter counter = 0; counter < COUNTER_COUNT; counter++) {
            uint32_t awaited = board->awaited[use.operand][half][counter];
            if (awaited <= board->counters[counter].done)
                continue;
            in_flight = true;
            bool in_order = (use.kind == USE_VM_RESULT && counter == COUNTER_VM) ||
                            (use.kind == USE_LDS_RESULT && counter == COUNTER_LGKM);
            if (in_order || !(use.halves & 1 << half))
                continue;
            wave_fault(
                wave, ANY_LANE,
                "missing wait: %s is %s while a load of it is in flight; it needs "
                "s_waitcnt %s(%u)",
                wave_register_name(wave, use.operand), use.kind == USE_READ ? "read" : "written",
                counter == COUNTER_VM ? "vmcnt" : "lgkmcnt",
                counter == COUNTER_SCALAR_LOADS ? 0 : board->counters[counter].issued - awaited);
        }
    }
    return in_flight;
}

/* Says whether the register is a transcendental's result that is still unsafe. */
static bool check_transcendentals(Wave *wave, RegisterUse use, bool by_valu)
{
    const Scoreboard *board = &wave->scoreboard;
    bool unsafe = false;
    for (unsigned i = 0; i < COUNT_OF(board->transcendentals); i++) {
        const RecentTranscendental *recent = &board->transcendentals[i];
        if (use.operand < recent->first || use.operand >= recent->first + recent->count ||
            board->valu_count - recent->valu_count >= TRANSCENDENTAL_SAFE_DISTANCE)
            continue;
        unsafe = true;
        if (by_valu && use.kind == USE_READ && (use.halves & recent->halves))
            wave_fault(
                wave, ANY_LANE,
                "hazard: %s is read too soon after a transcendental instruction wrote it; it "
                "needs s_waitcnt_depctr with va_vdst(0)",
                wave_register_name(wave, use.operand));
    }
    return unsafe;
}

static void check_launch_value(Wave *wave, RegisterUse use)
{
    Scoreboard *board = &wave->scoreboard;
    if (use.operand >= 32 || !(board->unreliable_sgprs >> use.operand & 1))
        return;
    if (use.kind == USE_READ)
        wave_fault(wave, ANY_LANE,
                   "hazard: s%u is not reliably initialised, because the descriptor's user and "
                   "system SGPRs come to fewer than 16",
                   use.operand);
    board->unreliable_sgprs &= ~(UINT32_C(1) << use.operand);
}

void scoreboard_check_use(Wave *wave, RegisterUse use, bool by_valu)
{
    check_launch_value(wave, use);
    bool in_flight = check_loads(wave, use);
    bool unsafe = check_transcendentals(wave, use, by_valu);
    wave->scoreboard.watched[use.operand] = in_flight || unsafe;
}

uint32_t scoreboard_issue(Wave *wave, const Step *step, Counter counter, unsigned latency)
{
    Scoreboard *board = &wave->scoreboard;
    CounterState *state = &board->counters[counter];
    uint32_t number = ++state->issued;
    state->finish_times[number % COUNTER_DEPTH] = wave->clock + latency;
    for (const RegisterUse *use = step->uses; use < step->uses + step->use_count; use++) {
        if (use->kind == USE_READ)
            continue;
        watch(board, use->operand);
        for (unsigned half = 0; half < 2; half++)
            if (use->halves & 1 << half)
                board->awaited[use->operand][half][counter] = number;
    }
    return number;
}

void scoreboard_wait(Wave *wave, Counter counter, unsigned outstanding)
{
    CounterState *state = &wave->scoreboard.counters[counter];
    if (counter == COUNTER_LGKM && !outstanding)
        scoreboard_wait(wave, COUNTER_SCALAR_LOADS, 0);
    if (state->issued - state->done <= outstanding)
        return;
    state->done = state->issued - outstanding;
    uint64_t finish = state->finish_times[state->done % COUNTER_DEPTH];
    if (finish > wave->clock) {
        wave->stalled += finish - wave->clock;
        wave->clock = finish;
    }
}

void scoreboard_note_transcendental(Wave *wave, AmdOperand first, unsigned count, unsigned halves)
{
    Scoreboard *board = &wave->scoreboard;
    board->transcendentals[1] = board->transcendentals[0];
    board->transcendentals[0] = (RecentTranscendental){board->valu_count, first, count, halves};
    for (unsigned i = 0; i < count; i++)
        watch(board, first + i);
}

void scoreboard_distrust_sgpr(Scoreboard *board, AmdOperand operand)
{
    watch(board, operand);
    board->unreliable_sgprs |= UINT32_C(1) << operand;
}
