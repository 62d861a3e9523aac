/* Where each class's demand peaks, who holds the registers there, and who is spilled. */
#include "machine/liveness.h"
#include "machine/names.h"
#include "machine/trace.h"

#include <stdlib.h>

typedef struct Tally {
    Arena *arena;
    Holders *holders;
    Map by_key; /* index plus 1 */
} Tally;

/* The copies of an inlined variable count as one, and so do the temporaries of a line. */
static Holder *holder_of(Tally *tally, IrName name)
{
    const void *identity = name.text;
    if (!identity)
        identity = source_map_position(tally->arena->job->diagnostics.sources, name.loc).line_text;
    uint32_t *index = map_slot(tally->arena, &tally->by_key, (uintptr_t)identity * 2 + !name.text);
    if (!*index) {
        ARRAY_PUSH(tally->arena, tally->holders, (Holder){.name = name});
        *index = tally->holders->count;
    }
    return &tally->holders->items[*index - 1];
}

static int largest_first(const void *left, const void *right)
{
    const Holder *a = left, *b = right;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    if (!a->name.text != !b->name.text)
        return a->name.text ? -1 : 1;
    if (a->name.loc != b->name.loc)
        return a->name.loc < b->name.loc ? -1 : 1;
    return a->name.text ? strcmp(a->name.text, b->name.text) : 0;
}

void holders_sort(Holders *holders)
{
    if (holders->count)
        qsort(holders->items, holders->count, sizeof(Holder), largest_first);
}

static SourceLoc loc_near(const MachFunction *function, const MachBlock *block, uint32_t at)
{
    for (; block != function->blocks.items + function->blocks.count; block++, at = 0)
        for (; at < block->insts.count; at++)
            if (block->insts.items[at].loc)
                return block->insts.items[at].loc;
    return function->loc;
}

/* Leaves the set just after the block's first instruction with the peak demand, or at the block's
 * start if its phis make the peak. Returns that instruction, or null. */
static MachInst *walk_to_peak(LiveSet *live, MachBlockId id, unsigned class_id, Arena *scratch)
{
    MachBlock *block = mach_block(live->function, id);
    MachDemand *demand = ARENA_UNINIT(scratch, MachDemand, block->insts.count);
    mach_scan_block(live, id, demand);
    uint32_t peak = 0;
    while (peak < block->insts.count && demand[peak].of[class_id] < block->peak.of[class_id])
        peak++;
    bool is_found = peak < block->insts.count;
    live_set_at_end(live, id);
    for (uint32_t at = block->insts.count; at > (is_found ? peak + 1 : 0); at--)
        live_set_step(live, &block->insts.items[at - 1]);
    return is_found ? &block->insts.items[peak] : NULL;
}

/* An instruction's demand is what lives before it, or else its results and what outlasts it. */
static void include_instruction(LiveSet *live, MachInst *inst, unsigned class_id, Arena *scratch)
{
    LiveSet before = *live;
    before.stamps =
        arena_copy(scratch, live->stamps, live->function->class_of.count * sizeof *live->stamps);
    MachDemand demand = live_set_step(&before, inst);
    if (before.count.of[class_id] == demand.of[class_id]) {
        *live = before;
        return;
    }
    MACH_FOREACH_DEF (def, inst)
        live->stamps[def->value] = live->stamp;
    MACH_FOREACH_USE (use, inst)
        if (use->held)
            live->stamps[use->value] = live->stamp;
}

static void trace_peak(KernelTrace *trace, MachFunction *function, unsigned class_id)
{
    Arena *scratch = arena_create(function->arena->job);
    Pressure *pressure = &trace->pressure[class_id];
    pressure->class = function->target.classes[class_id];
    pressure->demand = function->peak.of[class_id];
    pressure->alive.count = 0;
    MachBlockId id = 0;
    while (mach_block(function, id)->peak.of[class_id] < pressure->demand)
        id++;
    const MachBlock *block = mach_block(function, id);
    LiveSet live = live_set_create(function, scratch);
    MachInst *inst = walk_to_peak(&live, id, class_id, scratch);
    if (inst)
        include_instruction(&live, inst, class_id, scratch);
    pressure->loc = loc_near(function, block, inst ? (uint32_t)(inst - block->insts.items) : 0);

    Tally tally = {.arena = trace->arena, .holders = &pressure->alive};
    for (MachValue value = 1; value < function->class_of.count; value++)
        if (live_set_has(&live, value) && mach_class_of(function, value) == class_id)
            holder_of(&tally, mach_name_of(function, value))->count++;
    holders_sort(&pressure->alive);
    arena_destroy(scratch);
}

void trace_peaks(KernelTrace *trace, MachFunction *function)
{
    mach_spread_names(function);
    for (unsigned class_id = 0; class_id < function->target.class_count; class_id++)
        if (function->target.classes[class_id].title &&
            function->peak.of[class_id] > trace->pressure[class_id].demand)
            trace_peak(trace, function, class_id);
}

void trace_spills(KernelTrace *trace, MachFunction *function, unsigned class_id, uint32_t demand,
                  MachValue first_slot)
{
    Pressure *pressure = &trace->pressure[class_id];
    Tally tally = {.arena = trace->arena, .holders = &pressure->spilled};
    pressure->class = function->target.classes[class_id];
    pressure->spill_demand = MAX(pressure->spill_demand, demand);
    mach_spread_names(function);
    for (MachValue slot = first_slot; slot < function->class_of.count; slot++)
        holder_of(&tally, mach_name_of(function, slot))->count++;
    ARRAY_FOREACH (MachBlock, block, &function->blocks)
        MACH_FOREACH_INST (inst, block)
            if (inst->flags & MACH_RELOAD)
                MACH_FOREACH_USE (slot, inst)
                    if (slot->value >= first_slot)
                        holder_of(&tally, mach_name_of(function, slot->value))->reloads++;
    holders_sort(&pressure->spilled);
}
