/* Spilling by next-use distance, after Braun and Hack, "Register Spilling and Live-Range Splitting
 * for SSA-Form Programs" (2009).
 *
 * One sweep keeps the set of values that are in registers, and drops the one needed last whenever
 * it overflows. A dropped value is defined again, under its own name, before its next use: by a
 * copy from its slot, or from its constant. A slot is an ordinary value of the storage class,
 * written once, right after the original definition. A phi that finds no register becomes a phi of
 * slots. */
#include "machine/next_use.h"
#include "machine/passes.h"

#include <stdlib.h>

/* A constant costs no store and no wait, so it is dropped as if its use were this much further. */
#define CONSTANT_HANDICAP 64

typedef struct Resident {
    MachValue value;
    uint64_t next_use;
} Resident;

typedef ARRAY(Resident) ResidentList;

typedef struct Spiller {
    MachFunction *function;
    Arena *scratch;
    unsigned class_id;
    const MachClass *class;
    MachCfg cfg;
    uint32_t value_count; /* before any slot was added */
    NextUses uses;
    MachOperand *backing; /* for each value: its constant, its slot, or absent */
    ResidentList residents;
    uint32_t *place;              /* for each value, its index among the residents plus 1 */
    uint32_t *tally;              /* for each value; zero between steps */
    U32Array *at_entry, *at_exit; /* for each block, the residents, with its own phis */
} Spiller;

static bool is_ours(const Spiller *spiller, MachValue value)
{
    return mach_class_of(spiller->function, value) == spiller->class_id;
}

static MachOperand backing_of(Spiller *spiller, MachValue value)
{
    if (spiller->backing[value].kind == MACH_ABSENT) {
        spiller->backing[value] = mach_new_value(spiller->function, spiller->class->spills_to);
        spiller->function->spilled.of[spiller->class_id]++;
    }
    return spiller->backing[value];
}

static void reload(Spiller *spiller, MachInstList *list, MachValue value, SourceLoc loc)
{
    MachInst copy =
        mach_copy(spiller->function, mach_value(value), backing_of(spiller, value), loc);
    copy.flags = MACH_RELOAD;
    ARRAY_PUSH(spiller->function->arena, list, copy);
}

static Resident ranked(const Spiller *spiller, MachValue value, uint32_t position)
{
    uint64_t handicap = spiller->backing[value].kind == MACH_CONSTANT ? CONSTANT_HANDICAP : 0;
    return (Resident){value, next_use_after(&spiller->uses, value, position) + handicap};
}

static void admit(Spiller *spiller, Resident resident)
{
    if (!spiller->place[resident.value]) {
        ARRAY_PUSH(spiller->scratch, &spiller->residents, resident);
        spiller->place[resident.value] = spiller->residents.count;
    }
    spiller->residents.items[spiller->place[resident.value] - 1] = resident;
}

static void drop(Spiller *spiller, MachValue value)
{
    Resident last = ARRAY_POP(&spiller->residents);
    spiller->residents.items[spiller->place[value] - 1] = last;
    spiller->place[last.value] = spiller->place[value];
    spiller->place[value] = 0;
}

/* The current instruction's operands rank 0, and must stay. */
static void shrink_to(Spiller *spiller, int64_t size)
{
    while (spiller->residents.count > size) {
        Resident furthest = {0};
        ARRAY_FOREACH (Resident, resident, &spiller->residents)
            if (resident->next_use > furthest.next_use)
                furthest = *resident;
        if (!furthest.value)
            mach_fail_registers(spiller->function, spiller->class);
        drop(spiller, furthest.value);
    }
}

static void spill_around(Spiller *spiller, MachInstList *out, const MachInst *inst,
                         uint32_t position)
{
    int64_t freed = 0, def_count = 0;
    MACH_FOREACH_USE (use, inst) {
        if (!is_ours(spiller, use->value))
            continue;
        if (!spiller->place[use->value])
            reload(spiller, out, use->value, inst->loc);
        admit(spiller, (Resident){use->value, 0});
        freed += use->first_kill && !use->held;
    }
    MACH_FOREACH_DEF (def, inst)
        def_count += is_ours(spiller, def->value);
    /* Without constraints, a use that lives on can be dropped to make room for the result. */
    bool uses_stay = inst->flags & MACH_CONSTRAINED;
    shrink_to(spiller, spiller->class->limit - (uses_stay ? MAX(def_count - freed, 0) : 0));
    ARRAY_PUSH(spiller->function->arena, out, *inst);

    MACH_FOREACH_USE (use, inst) {
        if (is_ours(spiller, use->value) && use->first_kill)
            drop(spiller, use->value);
        else if (is_ours(spiller, use->value) && !use->kill)
            admit(spiller, ranked(spiller, use->value, position));
    }
    shrink_to(spiller, spiller->class->limit - def_count);
    MACH_FOREACH_DEF (def, inst) {
        if (!is_ours(spiller, def->value) || def->kill)
            continue;
        if (inst->op == MACH_COPY && inst->operands[1].kind == MACH_CONSTANT)
            spiller->backing[def->value] = inst->operands[1];
        admit(spiller, ranked(spiller, def->value, position));
    }
}

static int by_next_use(const void *left, const void *right)
{
    const Resident *a = left, *b = right;
    if (a->next_use != b->next_use)
        return a->next_use < b->next_use ? -1 : 1;
    return a->value < b->value ? -1 : 1;
}

/* Adds `step` to the tally of each value that an earlier predecessor leaves in a register. Returns
 * how many such predecessors there are. */
static uint32_t tally_preds(Spiller *spiller, MachBlockId id, int step)
{
    uint32_t count = 0;
    ARRAY_FOREACH (const uint32_t, pred, &mach_block(spiller->function, id)->preds[spiller->cfg]) {
        count += *pred < id;
        ARRAY_FOREACH (MachValue, value, &spiller->at_exit[*pred])
            spiller->tally[*value] += (uint32_t)step;
    }
    return count;
}

/* How many values that a loop never reads can stay in registers through it, of `idle` such. */
static int64_t room_through_loop(const Spiller *spiller, MachBlockId header, MachBlockId last,
                                 uint32_t idle)
{
    uint32_t peak = 0;
    for (MachBlockId block = header; block <= last; block++)
        peak = MAX(peak, mach_block(spiller->function, block)->peak.of[spiller->class_id]);
    return (int64_t)spiller->class->limit - peak + idle;
}

/* A join keeps what all its predecessors kept. A loop takes what it reads, wherever that was, so
 * that it is reloaded outside; it drops what it doesn't read, unless there is room all the way. */
static void choose_entry(Spiller *spiller, MachBlockId id, ResidentList *candidates)
{
    const MachBlock *block = mach_block(spiller->function, id);
    MachBlockId loop_end = mach_loop_end(spiller->function, id);
    uint32_t start = spiller->uses.block_start[id], idle = 0;
    uint32_t preds = tally_preds(spiller, id, 1);
    candidates->count = 0;
    ARRAY_FOREACH (MachValue, value, &block->live_in[spiller->cfg]) {
        if (!is_ours(spiller, *value) || (!loop_end && spiller->tally[*value] != preds))
            continue;
        Resident candidate = ranked(spiller, *value, start);
        bool is_idle = candidate.next_use >= NEXT_USE_LOOP_EXIT;
        idle += is_idle;
        if (!is_idle || spiller->tally[*value] == preds)
            ARRAY_PUSH(spiller->scratch, candidates, candidate);
    }
    tally_preds(spiller, id, -1);
    MACH_FOREACH_PHI (phi, block)
        if (is_ours(spiller, phi->operands[0].value))
            ARRAY_PUSH(spiller->scratch, candidates,
                       ranked(spiller, phi->operands[0].value, start));

    if (candidates->count > spiller->class->limit || (loop_end && candidates->count))
        qsort(candidates->items, candidates->count, sizeof(Resident), by_next_use);
    int64_t idle_room = loop_end ? room_through_loop(spiller, id, loop_end, idle) : INT64_MAX;
    ARRAY_FOREACH (Resident, candidate, candidates) {
        if (spiller->residents.count == spiller->class->limit ||
            (candidate->next_use >= NEXT_USE_LOOP_EXIT && idle_room-- <= 0))
            break;
        admit(spiller, *candidate);
    }
}

static void record_residents(Spiller *spiller, U32Array *list)
{
    ARRAY_RESERVE(spiller->scratch, list, spiller->residents.count);
    ARRAY_FOREACH (Resident, resident, &spiller->residents)
        list->items[list->count++] = resident->value;
}

static void spill_block(Spiller *spiller, MachBlockId id, ResidentList *candidates)
{
    MachBlock *block = mach_block(spiller->function, id);
    next_uses_enter(&spiller->uses, id);
    choose_entry(spiller, id, candidates);
    if (block->preds[spiller->cfg].count > 1)
        record_residents(spiller, &spiller->at_entry[id]);
    MACH_FOREACH_PHI (phi, block) {
        MachValue value = phi->operands[0].value;
        if (is_ours(spiller, value) && !spiller->place[value])
            phi->operands[0] = backing_of(spiller, value);
    }

    MachInstList out = {0};
    ARRAY_RESERVE(spiller->function->arena, &out, block->insts.count);
    uint32_t position = spiller->uses.block_start[id];
    MACH_FOREACH_INST (inst, block)
        spill_around(spiller, &out, inst, ++position);
    block->insts = out;

    record_residents(spiller, &spiller->at_exit[id]);
    while (spiller->residents.count)
        drop(spiller, ARRAY_LAST(&spiller->residents).value);
}

enum {
    IN_REGISTER = 1,
    COUNTED = 2
};

/* Reloads what the successor expects in registers. Returns how many values it takes over in them.
 */
static uint32_t reload_for_successor(Spiller *spiller, MachBlockId id)
{
    MachBlock *block = mach_block(spiller->function, id);
    if (block->succs[spiller->cfg].count != 1)
        return 0;
    MachBlockId succ = block->succs[spiller->cfg].items[0];
    uint32_t count = 0;
    ARRAY_FOREACH (MachValue, value, &spiller->at_entry[succ]) {
        if (spiller->uses.defined_at[*value] == spiller->uses.block_start[succ])
            continue; /* a phi */
        if (!spiller->tally[*value]) {
            reload(spiller, &block->insts, *value, NO_LOC);
            ARRAY_PUSH(spiller->scratch, &spiller->at_exit[id], *value);
        }
        spiller->tally[*value] = IN_REGISTER | COUNTED;
        count++;
    }
    return count;
}

/* A phi reads its source from the backing if it has no register, or if the reloads need that one.
 */
static void mend_edges(Spiller *spiller, MachBlockId id)
{
    ARRAY_FOREACH (MachValue, value, &spiller->at_exit[id])
        spiller->tally[*value] = IN_REGISTER;
    uint32_t count = reload_for_successor(spiller, id);
    for (MachCfg cfg = 0; cfg < MACH_CFG_COUNT; cfg++) {
        MACH_FOREACH_PHI_SOURCE (source, spiller->function, id, cfg) {
            if (!is_ours(spiller, source->value))
                continue;
            uint32_t *tally = &spiller->tally[source->value];
            if (*tally == IN_REGISTER && count < spiller->class->limit) {
                *tally |= COUNTED;
                count++;
            }
            if (!(*tally & COUNTED))
                *source = backing_of(spiller, source->value);
        }
    }
    ARRAY_FOREACH (MachValue, value, &spiller->at_exit[id])
        spiller->tally[*value] = 0;
}

static void store_defs(Spiller *spiller, MachInstList *out, const MachInst *inst)
{
    MACH_FOREACH_DEF (def, inst) {
        if (def->value < spiller->value_count && spiller->backing[def->value].kind == MACH_VALUE)
            ARRAY_PUSH(spiller->function->arena, out,
                       mach_copy(spiller->function, spiller->backing[def->value],
                                 mach_value(def->value), inst->loc));
    }
}

static void add_stores(Spiller *spiller, MachBlock *block)
{
    MachInstList out = {0};
    ARRAY_RESERVE(spiller->function->arena, &out, block->insts.count);
    MACH_FOREACH_PHI (phi, block)
        store_defs(spiller, &out, phi);
    MACH_FOREACH_INST (inst, block) {
        ARRAY_PUSH(spiller->function->arena, &out, *inst);
        if (!(inst->flags & MACH_RELOAD))
            store_defs(spiller, &out, inst);
    }
    block->insts = out;
}

void mach_spill(MachFunction *function, unsigned class_id)
{
    Arena *scratch = arena_create(function->arena->job);
    const MachClass *class = &function->target.classes[class_id];
    uint32_t value_count = function->class_of.count;
    if (class->spills_to == MACH_NO_CLASS)
        mach_fail_registers(function, class);
    Spiller spiller = {.function = function,
                       .scratch = scratch,
                       .class_id = class_id,
                       .class = class,
                       .cfg = (MachCfg) class->cfg,
                       .value_count = value_count,
                       .uses = next_uses_create(function, class_id, scratch),
                       .backing = ARENA_ZEROED(scratch, MachOperand, value_count),
                       .place = ARENA_ZEROED(scratch, uint32_t, value_count),
                       .tally = ARENA_ZEROED(scratch, uint32_t, value_count),
                       .at_entry = ARENA_ZEROED(scratch, U32Array, function->blocks.count),
                       .at_exit = ARENA_ZEROED(scratch, U32Array, function->blocks.count)};
    ResidentList candidates = {0};
    MACH_FOREACH_BLOCK (block, function)
        spill_block(&spiller, block, &candidates);
    MACH_FOREACH_BLOCK (block, function)
        mend_edges(&spiller, block);
    ARRAY_FOREACH (MachBlock, block, &function->blocks)
        add_stores(&spiller, block);
    arena_destroy(scratch);
}
