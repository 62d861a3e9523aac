/* Live-in sets come from walking back from each value's uses to its definitions (Brandner et al.,
 * "Computing Liveness Sets for SSA-Form Programs", 2011). That costs the size of the result and
 * needs no iteration over loops. Most values never leave their block, and cost nothing here. */
#include "machine/liveness.h"

/* One of a value's lists of blocks. */
typedef struct Mention {
    MachBlockId block;
    uint32_t next;
} Mention;

typedef struct Mentions {
    uint32_t last_def_block; /* plus 1; the others are on the list */
    uint32_t earlier_defs;
    uint32_t exposed_uses; /* blocks that read it before they define it */
} Mentions;

typedef struct Walk {
    MachFunction *function;
    Arena *scratch;
    Mentions *of;
    ARRAY(Mention) lists;
    MachValue *defines, *reached; /* for each block, the last value that was marked there */
    U32Array pending;
} Walk;

static void mention(Walk *walk, uint32_t *list, MachBlockId block)
{
    ARRAY_PUSH(walk->scratch, &walk->lists, (Mention){block, *list});
    *list = walk->lists.count - 1;
}

static inline void note_def(Walk *walk, MachValue value, MachBlockId block)
{
    Mentions *mentions = &walk->of[value];
    if (mentions->last_def_block)
        mention(walk, &mentions->earlier_defs, mentions->last_def_block - 1);
    mentions->last_def_block = block + 1;
}

static inline void note_use(Walk *walk, MachValue value, MachBlockId block)
{
    Mentions *mentions = &walk->of[value];
    if (mentions->last_def_block != block + 1 &&
        walk->lists.items[mentions->exposed_uses].block != block)
        mention(walk, &mentions->exposed_uses, block);
}

static void note_block(Walk *walk, MachBlockId id)
{
    MachBlock *block = mach_block(walk->function, id);
    MACH_FOREACH_PHI (phi, block)
        note_def(walk, phi->operands[0].value, id);
    MACH_FOREACH_INST (inst, block) {
        MACH_FOREACH_USE (use, inst)
            note_use(walk, use->value, id);
        MACH_FOREACH_DEF (def, inst)
            note_def(walk, def->value, id);
    }
    for (MachCfg cfg = 0; cfg < MACH_CFG_COUNT; cfg++) {
        block->live_in[cfg].count = 0;
        MACH_FOREACH_PHI_SOURCE (source, walk->function, id, cfg)
            note_use(walk, source->value, id);
    }
}

static inline void reach(Walk *walk, MachValue value, MachBlockId block)
{
    if (walk->reached[block] != value) {
        walk->reached[block] = value;
        walk->pending.items[walk->pending.count++] = block;
    }
}

static void propagate(Walk *walk, MachValue value)
{
    MachFunction *function = walk->function;
    const Mentions *mentions = &walk->of[value];
    const Mention *lists = walk->lists.items;
    MachCfg cfg = mach_cfg_of(function, value);
    JOB_ASSERT(function->arena->job, mentions->last_def_block);
    walk->defines[mentions->last_def_block - 1] = value;
    for (uint32_t at = mentions->earlier_defs; at; at = lists[at].next)
        walk->defines[lists[at].block] = value;
    for (uint32_t at = mentions->exposed_uses; at; at = lists[at].next)
        reach(walk, value, lists[at].block);

    while (walk->pending.count) {
        MachBlock *block = mach_block(function, ARRAY_POP(&walk->pending));
        JOB_ASSERT(function->arena->job,
                   block->preds[cfg].count); /* else a path has no definition */
        ARRAY_PUSH(function->arena, &block->live_in[cfg], value);
        ARRAY_FOREACH (uint32_t, pred, &block->preds[cfg])
            if (walk->defines[*pred] != value)
                reach(walk, value, *pred);
    }
}

static void find_live_in(MachFunction *function, Arena *scratch)
{
    Walk walk = {.function = function,
                 .scratch = scratch,
                 .of = ARENA_ZEROED(scratch, Mentions, function->class_of.count),
                 .defines = ARENA_ZEROED(scratch, MachValue, function->blocks.count),
                 .reached = ARENA_ZEROED(scratch, MachValue, function->blocks.count)};
    ARRAY_PUSH(scratch, &walk.lists, (Mention){.block = UINT32_MAX});
    ARRAY_RESERVE(scratch, &walk.pending, function->blocks.count);
    MACH_FOREACH_BLOCK (block, function)
        note_block(&walk, block);
    for (MachValue value = 1; value < function->class_of.count; value++)
        if (walk.of[value].exposed_uses)
            propagate(&walk, value);
}

LiveSet live_set_create(const MachFunction *function, Arena *arena)
{
    return (LiveSet){.function = function,
                     .stamps = ARENA_ZEROED(arena, uint32_t, function->class_of.count)};
}

void live_set_at_end(LiveSet *live, MachBlockId block)
{
    const MachFunction *function = live->function;
    live->stamp++;
    live->count = (MachDemand){0};
    for (MachCfg cfg = 0; cfg < MACH_CFG_COUNT; cfg++) {
        ARRAY_FOREACH (uint32_t, succ, &mach_block(function, block)->succs[cfg])
            ARRAY_FOREACH (MachValue, value, &mach_block(function, *succ)->live_in[cfg])
                live_set_add(live, *value);
        MACH_FOREACH_PHI_SOURCE (source, function, block, cfg)
            live_set_add(live, source->value);
    }
}

static void hold(MachInst *inst, MachValue value)
{
    MACH_FOREACH_USE (use, inst)
        if (use->value == value)
            use->held = use->kill;
}

/* A late kill is held. So is a ranged window, and the dying part of one that partly lives on, as
 * the room that they leave may be of no use to a wide definition. */
static void count_held(const MachFunction *function, MachInst *inst, MachDemand *after)
{
    MachOperand *end = mach_uses(inst) + inst->use_count;
    for (MachOperand *window = mach_uses(inst); window < end;) {
        unsigned size = mach_window_size(window, end);
        bool holds = false;
        MACH_FOREACH_VALUE (use, window, size)
            holds |= !use->kill || (use->constraints & (MACH_LATE_KILL | MACH_RANGED));
        if (holds)
            MACH_FOREACH_VALUE (use, window, size)
                if (use->kill)
                    hold(inst, use->value);
        window += size;
    }
    MACH_FOREACH_USE (use, inst)
        after->of[mach_class_of(function, use->value)] += use->held && use->first_kill;
}

MachDemand live_set_step(LiveSet *live, MachInst *inst)
{
    const MachFunction *function = live->function;
    MachDemand demand = live->count;
    MACH_FOREACH_DEF (def, inst) {
        unsigned class_id = mach_class_of(function, def->value);
        bool dead = !live_set_has(live, def->value);
        def->kill = dead;
        demand.of[class_id] += dead;
        live->count.of[class_id] -= !dead;
        live->stamps[def->value] = 0;
    }
    MACH_FOREACH_USE (use, inst) {
        use->kill = !live_set_has(live, use->value);
        use->held = false;
    }
    MACH_FOREACH_USE (use, inst) {
        use->first_kill = !live_set_has(live, use->value);
        live_set_add(live, use->value);
    }
    if (inst->flags & MACH_CONSTRAINED)
        count_held(function, inst, &demand);
    mach_raise(&demand, &live->count);
    return demand;
}

void mach_scan_block(LiveSet *live, MachBlockId id, MachDemand *demand)
{
    MachBlock *block = mach_block(live->function, id);
    live_set_at_end(live, id);
    MachDemand peak = live->count;
    for (uint32_t at = block->insts.count; at--;) {
        MachDemand here = live_set_step(live, &block->insts.items[at]);
        mach_raise(&peak, &here);
        if (demand)
            demand[at] = here;
    }
    MACH_FOREACH_PHI (phi, block) {
        phi->operands[0].kill = !live_set_has(live, phi->operands[0].value);
        live_set_add(live, phi->operands[0].value);
    }
    mach_raise(&peak, &live->count);
    block->peak = peak;
}

void mach_compute_liveness(MachFunction *function)
{
    Arena *scratch = arena_create(function->arena->job);
    find_live_in(function, scratch);
    LiveSet live = live_set_create(function, scratch);
    function->peak = (MachDemand){0};
    MACH_FOREACH_BLOCK (block, function) {
        mach_scan_block(&live, block, NULL);
        mach_raise(&function->peak, &mach_block(function, block)->peak);
    }
    arena_destroy(scratch);
}
