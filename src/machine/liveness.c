/* Live-in sets come from walking back from each value's uses to its definitions (Brandner et al.,
 * "Computing Liveness Sets for SSA-Form Programs", 2011). That costs the size of the result and
 * needs no iteration over loops. Most values never leave their block, and cost nothing here. The
 * others walk 64 at a time, as bits, so that a block is fetched once for all of them. */
#include "machine/liveness.h"

#include "base/bitset.h"

#define BATCH_SIZE 64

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

/* A block's part in the walk of one batch. All zeroes between batches. */
typedef struct BatchBits {
    uint64_t defined, live_in;
} BatchBits;

typedef struct Batch {
    MachValue values[BATCH_SIZE];
    uint32_t count;
} Batch;

/* Some values of one batch are live into a block. */
typedef struct Finding {
    uint32_t list;  /* the block's id times MACH_CFG_COUNT, plus the CFG */
    uint32_t first; /* where the batch stands in `walked` */
    uint64_t values;
} Finding;

typedef struct Walk {
    MachFunction *function;
    Arena *scratch;
    Mentions *of;
    ARRAY(Mention) lists;
    BatchBits *bits;   /* for each block */
    uint64_t *pending; /* blocks whose predecessors have not seen all their bits */
    uint32_t pending_count;
    MachBlockId cursor; /* no later block is pending */
    U32Array reached;   /* blocks that some value of the batch is live into */
    U32Array walked;    /* the values of all the batches */
    ARRAY(Finding) findings;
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
    for (MachCfg cfg = 0; cfg < MACH_CFG_COUNT; cfg++)
        MACH_FOREACH_PHI_SOURCE (source, walk->function, id, cfg)
            note_use(walk, source->value, id);
}

static inline void reach(Walk *walk, MachBlockId block, uint64_t values)
{
    uint64_t *live_in = &walk->bits[block].live_in;
    if (!(values & ~*live_in))
        return;
    if (!*live_in)
        walk->reached.items[walk->reached.count++] = block;
    *live_in |= values;
    walk->pending_count += !bitset_has(walk->pending, block);
    bitset_add(walk->pending, block);
    walk->cursor = MAX(walk->cursor, block);
}

/* The latest first, so that a block mostly has all its bits when its turn comes. */
static MachBlockId take_pending(Walk *walk)
{
    uint32_t word = walk->cursor / 64;
    while (!walk->pending[word])
        word--;
    walk->cursor = word * 64 + log2_floor(walk->pending[word]);
    bitset_remove(walk->pending, walk->cursor);
    walk->pending_count--;
    return walk->cursor;
}

static void mark_defs(Walk *walk, const Batch *batch, bool is_defined)
{
    const Mention *lists = walk->lists.items;
    for (uint32_t index = 0; index < batch->count; index++) {
        const Mentions *mentions = &walk->of[batch->values[index]];
        JOB_ASSERT(walk->function->arena->job, mentions->last_def_block);
        Mention def = {mentions->last_def_block - 1, mentions->earlier_defs};
        for (;; def = lists[def.next]) {
            uint64_t *defined = &walk->bits[def.block].defined;
            *defined = is_defined ? *defined | UINT64_C(1) << index : 0;
            if (!def.next)
                break;
        }
    }
}

static void record_findings(Walk *walk, const Batch *batch, MachCfg cfg)
{
    while (walk->reached.count) {
        MachBlockId block = ARRAY_POP(&walk->reached);
        Finding finding = {block * MACH_CFG_COUNT + cfg, walk->walked.count,
                           walk->bits[block].live_in};
        ARRAY_PUSH(walk->scratch, &walk->findings, finding);
        walk->bits[block].live_in = 0;
    }
    for (uint32_t index = 0; index < batch->count; index++)
        ARRAY_PUSH(walk->scratch, &walk->walked, batch->values[index]);
}

/* The sets are laid out in the order of the blocks, which is how they will be read. */
static void write_live_in(const Walk *walk)
{
    MachFunction *function = walk->function;
    uint32_t list_count = function->blocks.count * MACH_CFG_COUNT;
    uint32_t *counts = ARENA_ZEROED(walk->scratch, uint32_t, list_count);
    MachValue **next = ARENA_UNINIT(walk->scratch, MachValue *, list_count);
    ARRAY_FOREACH (const Finding, finding, &walk->findings)
        counts[finding->list] += (uint32_t)__builtin_popcountll(finding->values);
    for (uint32_t at = 0; at < list_count; at++) {
        U32Array *list = &mach_block(function, at / MACH_CFG_COUNT)->live_in[at % MACH_CFG_COUNT];
        if (counts[at] > list->capacity) {
            *list = (U32Array){0};
            ARRAY_RESERVE(function->arena, list, counts[at]);
        }
        list->count = counts[at];
        next[at] = list->items;
    }
    ARRAY_FOREACH (const Finding, finding, &walk->findings) {
        const MachValue *batch = walk->walked.items + finding->first;
        MachValue *to = next[finding->list];
        for (uint64_t values = finding->values; values; values &= values - 1)
            *to++ = batch[trailing_zeros(values)];
        next[finding->list] = to;
    }
}

static void propagate(Walk *walk, Batch *batch, MachCfg cfg)
{
    const Mention *lists = walk->lists.items;
    mark_defs(walk, batch, true);
    for (uint32_t index = 0; index < batch->count; index++)
        for (uint32_t at = walk->of[batch->values[index]].exposed_uses; at; at = lists[at].next)
            reach(walk, lists[at].block, UINT64_C(1) << index);
    while (walk->pending_count) {
        MachBlockId block = take_pending(walk);
        const MachEdges *preds = &mach_block(walk->function, block)->preds[cfg];
        JOB_ASSERT(walk->function->arena->job, preds->count); /* else a path has no definition */
        ARRAY_FOREACH (const uint32_t, pred, preds)
            reach(walk, *pred, walk->bits[block].live_in & ~walk->bits[*pred].defined);
    }
    record_findings(walk, batch, cfg);
    mark_defs(walk, batch, false);
    batch->count = 0;
}

static void find_live_in(MachFunction *function, Arena *scratch)
{
    Walk walk = {.function = function,
                 .scratch = scratch,
                 .of = ARENA_ZEROED(scratch, Mentions, function->class_of.count),
                 .bits = ARENA_ZEROED(scratch, BatchBits, function->blocks.count),
                 .pending = bitset_create(scratch, function->blocks.count)};
    ARRAY_PUSH(scratch, &walk.lists, (Mention){.block = UINT32_MAX});
    ARRAY_RESERVE(scratch, &walk.reached, function->blocks.count);
    MACH_FOREACH_BLOCK (block, function)
        note_block(&walk, block);
    Batch batches[MACH_CFG_COUNT] = {0};
    for (MachValue value = 1; value < function->class_of.count; value++) {
        if (!walk.of[value].exposed_uses)
            continue;
        MachCfg cfg = mach_cfg_of(function, value);
        batches[cfg].values[batches[cfg].count++] = value;
        if (batches[cfg].count == BATCH_SIZE)
            propagate(&walk, &batches[cfg], cfg);
    }
    for (MachCfg cfg = 0; cfg < MACH_CFG_COUNT; cfg++)
        propagate(&walk, &batches[cfg], cfg);
    write_live_in(&walk);
}

LiveSet live_set_create(const MachFunction *function, Arena *arena)
{
    return (LiveSet){.function = function,
                     .stamps = ARENA_ZEROED(arena, uint32_t, function->class_of.count)};
}

/* Counts in bytes of one word, as counters in memory would each wait for the last addition. */
static void add_all(LiveSet *live, const U32Array *values)
{
    _Static_assert(MACH_MAX_CLASSES <= 8, "a byte for each class");
    const uint8_t *class_of = live->function->class_of.items;
    uint32_t *stamps = live->stamps, stamp = live->stamp;
    for (uint32_t at = 0; at < values->count;) {
        uint64_t counts = 0;
        for (uint32_t end = MIN(at + UINT8_MAX, values->count); at < end; at++) {
            MachValue value = values->items[at];
            counts += (uint64_t)(stamps[value] != stamp) << (8 * class_of[value]);
            stamps[value] = stamp;
        }
        for (unsigned class_id = 0; class_id < MACH_MAX_CLASSES; class_id++)
            live->count.of[class_id] += (uint8_t)(counts >> (8 * class_id));
    }
}

void live_set_at_end(LiveSet *live, MachBlockId block)
{
    const MachFunction *function = live->function;
    live->stamp++;
    live->count = (MachDemand){0};
    for (MachCfg cfg = 0; cfg < MACH_CFG_COUNT; cfg++) {
        ARRAY_FOREACH (const uint32_t, succ, &mach_block(function, block)->succs[cfg])
            add_all(live, &mach_block(function, *succ)->live_in[cfg]);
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
