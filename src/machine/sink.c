/* Lowers the demand of a crowded block by moving instructions down to their first reader.
 *
 * The block is rebuilt from its end, in its own order. Once all the readers of an instruction are
 * placed, it goes right above them if that shortens lives more than it lengthens them: its results
 * are then born later, but its operands may die later. The new order is kept only if the block's
 * peak falls. Glued instructions move as one group, which is named by its first. */
#include "machine/liveness.h"
#include "machine/passes.h"

#define NOWHERE UINT32_MAX
#define DEEPEST_TREE 4   /* how far to look for operands that would follow their reader down */
#define CROWDED_WEIGHT 8 /* a life counts so many times more in a class that is over its goal */

typedef struct Group {
    uint32_t end;     /* one past its last instruction */
    uint32_t readers; /* uses of its results by groups that aren't placed yet */
    uint32_t floor;   /* the first later instruction that it may not pass */
    bool placed;
} Group;

typedef struct ValueFacts {
    MachBlockId block; /* plus 1; the rest holds only for that block */
    uint32_t group;    /* that defines it, or NOWHERE */
    uint32_t last_use; /* a group */
    uint32_t counted;  /* the last question in which its life was */
} ValueFacts;

typedef struct Sinker {
    MachFunction *function;
    Arena *scratch;
    MachDemand goal, weight;
    LiveSet live; /* what the placed instructions, or later blocks, read */
    ValueFacts *facts;
    MachInst *insts, *original;
    Group *groups;
    uint32_t free_end; /* the block is rebuilt from here on */
    uint32_t question; /* how often should_sink() has been asked */
    U32Array sinking;
} Sinker;

#define FOREACH_IN_GROUP(inst, sinker, group)                                            \
    for (const MachInst *inst = (sinker)->original + (group),                            \
                        *inst##_stop = (sinker)->original + (sinker)->groups[group].end; \
         inst != inst##_stop; inst++)

static void note_reads(Sinker *sinker, MachBlockId id, uint32_t count)
{
    for (uint32_t at = 0, group = 0; at < count; at++) {
        const MachInst *inst = &sinker->original[at];
        if (!at || !(inst->flags & MACH_GLUED))
            sinker->groups[group = at] = (Group){.floor = NOWHERE};
        else
            sinker->groups[at].placed = true;
        sinker->groups[group].end = at + 1;
        MACH_FOREACH_USE (use, inst) {
            ValueFacts *facts = &sinker->facts[use->value];
            if (facts->block != id + 1)
                *facts = (ValueFacts){id + 1, NOWHERE, group, 0};
            facts->last_use = group;
            if (facts->group < group)
                sinker->groups[facts->group].readers++;
        }
        MACH_FOREACH_DEF (def, inst)
            sinker->facts[def->value] = (ValueFacts){id + 1, group, group, 0};
    }
}

/* A load that no earlier store can change may still be changed by a later one, of any kind. */
static void find_floors(Sinker *sinker, uint32_t count)
{
    uint32_t pinned = NOWHERE, effect = NOWHERE, floor = NOWHERE;
    for (uint32_t at = count; at--;) {
        const MachInst *inst = &sinker->original[at];
        floor = MIN(floor, inst->flags & MACH_LOAD ? effect : pinned);
        if (inst->flags & (MACH_KEEP | MACH_PINNED))
            floor = effect = at;
        if (inst->flags & MACH_PINNED)
            pinned = at;
        if (!sinker->groups[at].placed) {
            sinker->groups[at].floor = floor;
            floor = NOWHERE;
        }
    }
}

static int64_t weight_of(const Sinker *sinker, MachValue value)
{
    return sinker->weight.of[mach_class_of(sinker->function, value)];
}

/* How much longer the group's operands would live with it above `to`, in weighted instructions. */
static int64_t lengthening(Sinker *sinker, uint32_t group, uint32_t to, unsigned depth)
{
    int64_t sum = 0;
    FOREACH_IN_GROUP(inst, sinker, group)
    {
        MACH_FOREACH_USE (use, inst) {
            ValueFacts *facts = &sinker->facts[use->value];
            if (live_set_has(&sinker->live, use->value) || facts->group == group ||
                facts->counted == sinker->question)
                continue;
            facts->counted = sinker->question;
            int64_t cost = weight_of(sinker, use->value) * (to - facts->last_use);
            const Group *maker = facts->group == NOWHERE ? NULL : &sinker->groups[facts->group];
            if (depth && maker && maker->readers == 1 && maker->floor >= to)
                cost = MIN(cost, lengthening(sinker, facts->group, to, depth - 1));
            sum += cost;
        }
    }
    return sum;
}

static bool should_sink(Sinker *sinker, uint32_t group, uint32_t to)
{
    if (sinker->groups[group].floor < to)
        return false;
    sinker->question++;
    int64_t shortening = 0;
    FOREACH_IN_GROUP(inst, sinker, group)
    MACH_FOREACH_DEF (def, inst)
        if (live_set_has(&sinker->live, def->value))
            shortening += weight_of(sinker, def->value) * (to - group);
    return lengthening(sinker, group, to, DEEPEST_TREE) <= shortening;
}

/* `to` is the group whose turn it is: all that stood after it are placed. */
static void place(Sinker *sinker, uint32_t group, uint32_t to)
{
    uint32_t length = sinker->groups[group].end - group;
    sinker->groups[group].placed = true;
    sinker->free_end -= length;
    memcpy(sinker->insts + sinker->free_end, sinker->original + group, length * sizeof(MachInst));
    FOREACH_IN_GROUP(inst, sinker, group)
    MACH_FOREACH_USE (use, inst)
        live_set_add(&sinker->live, use->value);
    FOREACH_IN_GROUP(inst, sinker, group)
    {
        MACH_FOREACH_USE (use, inst) {
            uint32_t maker = sinker->facts[use->value].group;
            if (maker < group && !--sinker->groups[maker].readers && should_sink(sinker, maker, to))
                ARRAY_PUSH(sinker->scratch, &sinker->sinking, maker);
        }
    }
}

static bool is_better(const Sinker *sinker, const MachDemand *before, const MachDemand *after)
{
    bool lower = false;
    for (unsigned id = 0; id < sinker->function->target.class_count; id++) {
        if (after->of[id] > MAX(before->of[id], sinker->goal.of[id]))
            return false;
        lower |= before->of[id] > sinker->goal.of[id] && after->of[id] < before->of[id];
    }
    return lower;
}

static bool weigh_classes(Sinker *sinker, const MachBlock *block)
{
    bool any = false;
    for (unsigned id = 0; id < sinker->function->target.class_count; id++) {
        bool crowded = block->peak.of[id] > sinker->goal.of[id];
        sinker->weight.of[id] = crowded ? CROWDED_WEIGHT : 1;
        any |= crowded;
    }
    return any;
}

static void sink_block(Sinker *sinker, MachBlockId id)
{
    MachBlock *block = mach_block(sinker->function, id);
    uint32_t count = sinker->free_end = block->insts.count;
    sinker->insts = block->insts.items;
    memcpy(sinker->original, sinker->insts, count * sizeof(MachInst));
    note_reads(sinker, id, count);
    find_floors(sinker, count);
    live_set_at_end(&sinker->live, id);
    for (uint32_t turn = count; turn--;) {
        if (sinker->groups[turn].placed)
            continue;
        place(sinker, turn, turn);
        while (sinker->sinking.count)
            place(sinker, ARRAY_POP(&sinker->sinking), turn);
    }
    MachDemand before = block->peak;
    mach_scan_block(&sinker->live, id, NULL);
    if (!is_better(sinker, &before, &block->peak)) {
        memcpy(sinker->insts, sinker->original, count * sizeof(MachInst));
        mach_scan_block(&sinker->live, id, NULL);
    }
}

void mach_sink(MachFunction *function)
{
    Sinker sinker = {.function = function};
    bool is_crowded = false;
    for (unsigned id = 0; id < function->target.class_count; id++) {
        sinker.goal.of[id] = mach_free_registers(function, id);
        is_crowded |= function->peak.of[id] > sinker.goal.of[id];
    }
    if (!is_crowded)
        return;
    Arena *scratch = sinker.scratch = arena_create(function->arena->job);
    uint32_t longest = mach_longest_block(function);
    sinker.live = live_set_create(function, scratch);
    sinker.facts = ARENA_ZEROED(scratch, ValueFacts, function->class_of.count);
    sinker.original = ARENA_UNINIT(scratch, MachInst, longest);
    sinker.groups = ARENA_UNINIT(scratch, Group, longest);
    function->peak = (MachDemand){0};
    MACH_FOREACH_BLOCK (id, function) {
        const MachBlock *block = mach_block(function, id);
        if (block->insts.count > 2 && weigh_classes(&sinker, block))
            sink_block(&sinker, id);
        mach_raise(&function->peak, &block->peak);
    }
    arena_destroy(scratch);
}
