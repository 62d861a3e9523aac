/* Fills the time that a result takes with later arithmetic that doesn't need it.
 *
 * A list scheduler over a short window. The oldest instruction issues if its operands are there, or
 * else the first that is ready. Only plain arithmetic ever goes early, and the last reader of a
 * value stays the last. So kill flags hold, and going early costs just the results that it adds. */
#include "base/bitset.h"
#include "machine/liveness.h"
#include "machine/passes.h"

/* An instruction's slot is its place modulo this, and a set of slots is a word. */
#define WINDOW 32
#define UNISSUED (UINT32_MAX - WINDOW)
#define IN_ORDER (MACH_KEEP | MACH_PINNED | MACH_GLUED | MACH_LOAD)

typedef struct Timing {
    uint32_t ready;   /* a time, or UNISSUED plus its definition's slot */
    uint32_t readers; /* slots. A stale one only makes the last reader wait needlessly */
} Timing;

typedef struct Slot {
    MachInst inst;
    uint32_t awaits, followers; /* slots */
    uint32_t ready;             /* once it awaits nothing */
} Slot;

typedef struct Interleaver {
    MachFunction *function;
    MachDemand budget;
    Timing *timings;
    uint64_t *carried;  /* values that go round a loop */
    MachDemand *demand; /* of each instruction, in the old order, with what has passed it */
    bool is_tight;      /* else `demand` isn't kept */
    uint32_t now, head;
    uint32_t pending, may_go_early; /* slots */
    Slot slots[WINDOW];
} Interleaver;

static uint32_t bit_of(uint32_t at)
{
    return 1u << at % WINDOW;
}

static uint32_t ready_time(const Interleaver *state, const MachInst *inst)
{
    uint32_t ready = 0;
    MACH_FOREACH_USE (use, inst)
        ready = MAX(ready, state->timings[use->value].ready);
    return ready;
}

static void admit(Interleaver *state, const MachInst *inst, uint32_t at, bool in_order)
{
    Slot *slot = &state->slots[at % WINDOW];
    uint32_t awaits = 0, ready = 0;
    bool kills = false;
    MACH_FOREACH_USE (use, inst) {
        Timing *timing = &state->timings[use->value];
        if (timing->ready >= UNISSUED)
            awaits |= bit_of(timing->ready - UNISSUED);
        if (use->kill)
            awaits |= timing->readers & state->pending;
        kills |= use->kill;
        timing->readers |= bit_of(at);
        ready = MAX(ready, timing->ready);
    }
    MACH_FOREACH_DEF (def, inst) {
        state->timings[def->value] = (Timing){UNISSUED + at % WINDOW, 0};
        /* It would be born while the last trip's value lives, and need a copy. */
        in_order |= !kills && bitset_has(state->carried, def->value);
    }
    *slot = (Slot){*inst, awaits, 0, ready};
    for (uint32_t left = awaits; left; left &= left - 1)
        state->slots[trailing_zeros(left)].followers |= bit_of(at);
    state->pending |= bit_of(at);
    if (in_order)
        slot->awaits |= bit_of(at);
    else if (!awaits)
        state->may_go_early |= bit_of(at);
}

/* Counts the instruction's results as live from the head on, if there is room for them. */
static bool take_room(Interleaver *state, uint32_t at)
{
    const MachInst *inst = &state->slots[at % WINDOW].inst;
    int growth[MACH_MAX_CLASSES] = {0};
    MACH_FOREACH_DEF (def, inst)
        growth[mach_class_of(state->function, def->value)] += !def->kill;
    MACH_FOREACH_USE (use, inst)
        growth[mach_class_of(state->function, use->value)] -= use->first_kill;
    for (unsigned id = 0; id < MACH_MAX_CLASSES; id++)
        for (uint32_t passed = state->head; growth[id] > 0 && passed < at; passed++)
            if (state->demand[passed].of[id] + growth[id] > state->budget.of[id])
                return false;
    for (unsigned id = 0; id < MACH_MAX_CLASSES; id++)
        for (uint32_t passed = state->head; growth[id] && passed < at; passed++)
            state->demand[passed].of[id] += growth[id];
    return true;
}

static uint32_t choose(Interleaver *state)
{
    unsigned turn = state->head % WINDOW;
    const Slot *oldest = &state->slots[turn];
    if (oldest->ready <= state->now || (oldest->inst.flags & MACH_GLUED))
        return state->head;
    uint32_t best = state->head, soonest = oldest->ready;
    uint32_t by_age = (uint32_t)(state->may_go_early * UINT64_C(0x100000001) >> turn);
    for (; by_age && soonest > state->now; by_age &= by_age - 1) {
        uint32_t at = state->head + trailing_zeros(by_age);
        if (state->slots[at % WINDOW].ready < soonest) {
            best = at;
            soonest = state->slots[at % WINDOW].ready;
        }
    }
    if (best == state->head || !state->is_tight || take_room(state, best))
        return best;
    state->may_go_early &= ~bit_of(best);
    return state->head;
}

static const MachInst *issue(Interleaver *state, uint32_t at)
{
    const Slot *slot = &state->slots[at % WINDOW];
    const MachInst *inst = &slot->inst;
    state->now = MAX(state->now, slot->ready);
    uint32_t done =
        state->now++ + (inst->latency ? inst->latency : state->function->target.result_delay(inst));
    MACH_FOREACH_DEF (def, inst)
        state->timings[def->value].ready = done;
    state->pending &= ~bit_of(at);
    state->may_go_early &= ~bit_of(at);
    for (uint32_t left = slot->followers; left; left &= left - 1) {
        unsigned index = trailing_zeros(left);
        Slot *follower = &state->slots[index];
        follower->awaits &= ~bit_of(at);
        if (!(follower->awaits & ~bit_of(index)))
            follower->ready = ready_time(state, &follower->inst);
        if (!follower->awaits)
            state->may_go_early |= bit_of(index);
    }
    return inst;
}

/* The window is a copy, so the block is rewritten in place. Returns whether it changed. */
static bool interleave_block(Interleaver *state, MachInst *insts, uint32_t count)
{
    bool changed = false, is_closed = false;
    state->head = 0;
    for (uint32_t issued = 0, next = 0; issued < count; issued++) {
        for (; next < count && next < state->head + WINDOW && !(is_closed && state->pending);
             next++) {
            is_closed = insts[next].flags & MACH_PINNED;
            bool is_glued_to = next + 1 < count && (insts[next + 1].flags & MACH_GLUED);
            admit(state, &insts[next], next, (insts[next].flags & IN_ORDER) || is_glued_to);
        }
        uint32_t at = choose(state);
        changed |= at != state->head;
        insts[issued] = *issue(state, at);
        while (state->head < next && !(state->pending & bit_of(state->head)))
            state->head++;
    }
    return changed;
}

static uint64_t *find_carried(const MachFunction *function, Arena *arena)
{
    uint64_t *carried = bitset_create(arena, function->class_of.count);
    MACH_FOREACH_BLOCK (id, function)
        if (mach_block(function, id)->phis.count && mach_loop_end(function, id))
            MACH_FOREACH_PHI (phi, mach_block(function, id))
                MACH_FOREACH_VALUE (source, mach_uses(phi) + 1, 1)
                    bitset_add(carried, source->value);
    return carried;
}

/* Whether a window's worth of results might not fit. */
static bool is_tight(const Interleaver *state, const MachBlock *block)
{
    for (unsigned id = 0; id < state->function->target.class_count; id++)
        if (state->function->target.classes[id].spills_to != MACH_NO_CLASS &&
            block->peak.of[id] + MIN(block->insts.count, WINDOW) > state->budget.of[id])
            return true;
    return false;
}

void mach_interleave(MachFunction *function)
{
    Arena *scratch = arena_create(function->arena->job);
    Interleaver state = {.function = function,
                         .budget = mach_budget_with_margin(function),
                         .timings = ARENA_ZEROED(scratch, Timing, function->class_of.count),
                         .carried = find_carried(function, scratch),
                         .demand = ARENA_UNINIT(scratch, MachDemand, mach_longest_block(function))};
    LiveSet live = live_set_create(function, scratch);
    MACH_FOREACH_BLOCK (id, function) {
        MachBlock *block = mach_block(function, id);
        if (block->insts.count < 3)
            continue;
        state.is_tight = is_tight(&state, block);
        if (state.is_tight)
            mach_scan_block(&live, id, state.demand);
        if (interleave_block(&state, block->insts.items, block->insts.count))
            mach_scan_block(&live, id, NULL);
        mach_raise(&function->peak, &block->peak);
    }
    arena_destroy(scratch);
}
