#include "amd/sim/scoreboard.h"

/* A transcendental's result is unsafe until this many other VALU instructions have passed, or two
 * more transcendentals (LLVM's fixVALUTransUseHazard). */
#define TRANSCENDENTAL_SAFE_DISTANCE 6

/* The bits of `watched`, after one for each counter. */
enum {
    WATCH_TRANSCENDENTAL = COUNTER_COUNT,
    WATCH_LAUNCH_VALUE
};

void scoreboard_reset(Scoreboard *board)
{
    memset(board->watched, 0, sizeof board->watched);
    for (CounterState *state = board->counters; state < board->counters + COUNTER_COUNT; state++)
        state->issued = state->done = state->done_at_barrier = state->last_unordered = 0;
    scoreboard_drain_valu(board);
    board->valu_count = 0;
    board->valu_count_after_cmpx = UINT64_MAX;
    board->last_scratch_store = 0;
    board->cache_invalidated_in_phase = 0;
}

/* Says whether the register still awaits a load on this counter. */
static bool check_load(Wave *wave, RegisterUse use, Counter counter)
{
    const CounterState *state = &wave->scoreboard.counters[counter];
    const uint32_t *awaited = wave->scoreboard.awaited[use.operand][counter];
    if (LIKELY(MAX(awaited[0], awaited[1]) <= state->done))
        return false;
    uint32_t needed =
        MAX(use.halves & LOW_HALF ? awaited[0] : 0, use.halves & HIGH_HALF ? awaited[1] : 0);
    bool in_order = (use.kind == USE_VM_RESULT && counter == COUNTER_VM) ||
                    (use.kind == USE_LDS_RESULT && counter == COUNTER_LGKM);
    if (needed > state->done && !in_order)
        wave_fault(wave, ANY_LANE,
                   "missing wait: %s is %s while a load of it is in flight; it needs "
                   "s_waitcnt %s(%u)",
                   wave_register_name(wave, use.operand), use.kind == USE_READ ? "read" : "written",
                   counter == COUNTER_VM ? "vmcnt" : "lgkmcnt",
                   counter == COUNTER_SCALAR_LOADS || state->last_unordered > state->done
                       ? 0
                       : state->issued - needed);
    return true;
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
    if (use.kind == USE_READ)
        wave_fault(wave, ANY_LANE,
                   "hazard: s%u is not reliably initialised, because the descriptor's user and "
                   "system SGPRs come to fewer than 16",
                   use.operand);
}

void scoreboard_check_use(Wave *wave, RegisterUse use, bool by_valu)
{
    uint8_t *watched = &wave->scoreboard.watched[use.operand];
    for (unsigned reasons = *watched; reasons; reasons &= reasons - 1) {
        unsigned reason = trailing_zeros(reasons);
        bool remains = false;
        if (reason < COUNTER_COUNT)
            remains = check_load(wave, use, reason);
        else if (reason == WATCH_TRANSCENDENTAL)
            remains = check_transcendentals(wave, use, by_valu);
        else
            check_launch_value(wave, use);
        if (!remains)
            *watched &= ~(1u << reason);
    }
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
        uint32_t *awaited = board->awaited[use->operand][counter];
        bool was_watched = board->watched[use->operand] & 1u << counter;
        for (unsigned half = 0; half < 2; half++)
            awaited[half] = use->halves & 1 << half ? number : was_watched ? awaited[half] : 0;
        board->watched[use->operand] |= 1u << counter;
    }
    return number;
}

void scoreboard_wait(Wave *wave, Counter counter, unsigned outstanding)
{
    CounterState *state = &wave->scoreboard.counters[counter];
    if (counter == COUNTER_LGKM && !outstanding)
        scoreboard_wait(wave, COUNTER_SCALAR_LOADS, 0);
    if (state->issued - state->done <= outstanding ||
        (outstanding && state->last_unordered > state->done))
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
        board->watched[first + i] |= 1u << WATCH_TRANSCENDENTAL;
}

void scoreboard_distrust_sgpr(Scoreboard *board, AmdOperand operand)
{
    board->watched[operand] |= 1u << WATCH_LAUNCH_VALUE;
}
