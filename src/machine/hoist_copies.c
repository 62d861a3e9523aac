/* Selection copies a constant or a uniform value into a register wherever an instruction can't read
 * it as it is. The optimiser never sees those copies, so this takes them out of their loop, and
 * shares equal ones, as long as the registers that they then fill cost nothing. */
#include "base/map.h"
#include "machine/liveness.h"
#include "machine/passes.h"

/* Fewer copies than one instruction in so many aren't worth computing liveness again. */
#define LEAST_SHARE 50

/* What the block that defines a value does with it. */
enum {
    DIES_HERE = 1,
    IN_WINDOW = 2,   /* so it must keep a name of its own */
    OVERWRITTEN = 4, /* so it must be made again each time */
};

typedef struct Loop {
    MachBlockId header, last;
    MachDemand peak; /* with what has been hoisted */
    Map hoisted;     /* from a class and a source to the value */
} Loop;

typedef struct Hoister {
    MachFunction *function;
    Arena *scratch;
    MachDemand budget;
    LiveSet live;
    MachDemand *peaks; /* of each block; of a header that is done, its whole loop's */
    MachBlockId *defined_in;
    uint8_t *fate;
    MachValue *renamed;
    bool changed;
} Hoister;

static void note_fates(Hoister *hoister, const MachBlock *block)
{
    MACH_FOREACH_INST (inst, block) {
        MACH_FOREACH_DEF (def, inst)
            hoister->fate[def->value] = 0;
        bool overwrites = false;
        MACH_FOREACH_USE (use, inst) {
            overwrites |= use->constraints & (MACH_TIED | MACH_FIXED | MACH_RANGED);
            hoister->fate[use->value] |= (use->kill ? DIES_HERE : 0) |
                                         (mach_is_in_window(use, use_end) ? IN_WINDOW : 0) |
                                         (overwrites ? OVERWRITTEN : 0);
        }
    }
}

static bool is_invariant_copy(const Hoister *hoister, const MachInst *inst, const Loop *loop)
{
    if (inst->op != MACH_COPY || inst->flags & (MACH_KEEP | MACH_PINNED) ||
        (hoister->fate[inst->operands[0].value] & ~IN_WINDOW) != DIES_HERE)
        return false;
    MachOperand source = inst->operands[1];
    return source.kind == MACH_CONSTANT ||
           (source.kind == MACH_VALUE && hoister->defined_in[source.value] < loop->header &&
            mach_cfg_of(hoister->function, source.value) == MACH_PHYSICAL &&
            mach_cfg_of(hoister->function, inst->operands[0].value) == MACH_LOGICAL);
}

static bool hoist(Hoister *hoister, MachInst copy, Loop *loop)
{
    MachValue value = copy.operands[0].value;
    MachOperand source = copy.operands[1];
    unsigned class_id = mach_class_of(hoister->function, value);
    uint64_t key = (uint64_t)(class_id << 8 | source.kind) << 32 | source.value;
    bool can_share = !(hoister->fate[value] & IN_WINDOW);
    if (can_share && (hoister->renamed[value] = map_get(&loop->hoisted, key)))
        return true;
    if (loop->peak.of[class_id] >= hoister->budget.of[class_id])
        return false;
    loop->peak.of[class_id]++;
    if (can_share)
        *map_slot(hoister->scratch, &loop->hoisted, key) = value;
    copy.flags = 0;
    mach_append(hoister->function, loop->header - 1, copy);
    return true;
}

static void hoist_from_block(Hoister *hoister, MachBlock *block, Loop *loop)
{
    note_fates(hoister, block);
    uint32_t kept = 0;
    MACH_FOREACH_INST (inst, block) {
        MACH_FOREACH_USE (use, inst)
            if (hoister->renamed[use->value])
                use->value = hoister->renamed[use->value];
        if (!is_invariant_copy(hoister, inst, loop) || !hoist(hoister, *inst, loop))
            block->insts.items[kept++] = *inst;
    }
    hoister->changed |= kept < block->insts.count;
    block->insts.count = kept;
}

static uint32_t count_copies(const MachBlock *block)
{
    uint32_t count = 0;
    MACH_FOREACH_INST (inst, block)
        count += inst->op == MACH_COPY;
    return count;
}

/* The loop's next block that is in no inner loop. */
static MachBlockId next_own_block(const Hoister *hoister, MachBlockId block)
{
    block++;
    return block < hoister->function->blocks.count && mach_loop_end(hoister->function, block)
               ? mach_loop_end(hoister->function, block) + 1
               : block;
}

static void start(Hoister *hoister)
{
    MachFunction *function = hoister->function;
    Arena *scratch = hoister->scratch = arena_create(function->arena->job);
    hoister->budget = mach_budget_with_margin(function);
    hoister->live = live_set_create(function, scratch);
    hoister->defined_in = ARENA_UNINIT(scratch, MachBlockId, function->class_of.count);
    hoister->fate = ARENA_ZEROED(scratch, uint8_t, function->class_of.count);
    hoister->renamed = ARENA_ZEROED(scratch, MachValue, function->class_of.count);
    MACH_FOREACH_BLOCK (id, function) {
        MACH_FOREACH_PHI (phi, mach_block(function, id))
            hoister->defined_in[phi->operands[0].value] = id;
        MACH_FOREACH_INST (inst, mach_block(function, id))
            MACH_FOREACH_DEF (def, inst)
                hoister->defined_in[def->value] = id;
    }
}

static void hoist_from_loop(Hoister *hoister, Loop loop)
{
    MachFunction *function = hoister->function;
    uint32_t length = 0, copies = 0;
    for (MachBlockId id = loop.header; id <= loop.last; id = next_own_block(hoister, id)) {
        length += mach_block(function, id)->insts.count;
        copies += count_copies(mach_block(function, id));
        mach_raise(&loop.peak, &hoister->peaks[id]);
        if (id < loop.last)
            mach_raise(&loop.peak, &hoister->peaks[id + 1]);
    }
    if (copies * LEAST_SHARE > length) {
        if (!hoister->scratch)
            start(hoister);
        /* A phi's first source may be of another class, in which the loop doesn't count it. */
        live_set_at_end(&hoister->live, loop.header - 1);
        mach_raise(&loop.peak, &hoister->live.count);
        for (MachBlockId id = loop.header; id <= loop.last; id = next_own_block(hoister, id))
            hoist_from_block(hoister, mach_block(function, id), &loop);
    }
    hoister->peaks[loop.header] = loop.peak;
}

/* Inner loops come first, as their trips are the many. */
void mach_hoist_copies(MachFunction *function)
{
    Hoister hoister = {.function = function,
                       .peaks = ARENA_UNINIT(function->arena, MachDemand, function->blocks.count)};
    for (MachBlockId header = function->blocks.count; header--;) {
        hoister.peaks[header] = mach_block(function, header)->peak;
        MachBlockId last = mach_loop_end(function, header);
        if (last)
            hoist_from_loop(&hoister, (Loop){.header = header, .last = last});
    }
    if (hoister.scratch)
        arena_destroy(hoister.scratch);
    if (hoister.changed)
        mach_compute_liveness(function);
}
