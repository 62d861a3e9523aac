#include "machine/next_use.h"

static void number_blocks(NextUses *uses, Arena *arena)
{
    const MachFunction *function = uses->function;
    uint32_t count = function->blocks.count;
    uses->block_start = ARENA_ZEROED(arena, uint32_t, count + 1);
    uses->loops = ARENA_UNINIT(arena, NextUseLoop, count);
    MACH_FOREACH_BLOCK (block, function)
        uses->block_start[block + 1] =
            uses->block_start[block] + mach_block(function, block)->insts.count + 2;
}

/* Counts the use on the first round, and files it on the second. */
static void note_use(NextUses *uses, unsigned class_id, MachValue value, uint32_t position)
{
    if (mach_class_of(uses->function, value) != class_id)
        return;
    if (uses->positions)
        uses->positions[uses->first_use[value + 1]] = position;
    uses->first_use[value + 1]++;
}

static void note_uses(NextUses *uses, unsigned class_id)
{
    MACH_FOREACH_BLOCK (id, uses->function) {
        const MachBlock *block = mach_block(uses->function, id);
        uint32_t position = uses->block_start[id];
        MACH_FOREACH_PHI (phi, block)
            uses->defined_at[phi->operands[0].value] = position;
        MACH_FOREACH_INST (inst, block) {
            position++;
            MACH_FOREACH_USE (use, inst)
                note_use(uses, class_id, use->value, position);
            MACH_FOREACH_DEF (def, inst)
                uses->defined_at[def->value] = position;
        }
        for (MachCfg cfg = 0; cfg < MACH_CFG_COUNT; cfg++)
            MACH_FOREACH_PHI_SOURCE (source, uses->function, id, cfg)
                note_use(uses, class_id, source->value, position + 1);
    }
}

NextUses next_uses_create(const MachFunction *function, unsigned class_id, Arena *arena)
{
    uint32_t value_count = function->class_of.count;
    NextUses uses = {.function = function,
                     .defined_at = ARENA_ZEROED(arena, uint32_t, value_count),
                     .first_use = ARENA_ZEROED(arena, uint32_t, value_count + 1)};
    number_blocks(&uses, arena);
    note_uses(&uses, class_id);
    uint32_t total = 0;
    for (MachValue value = 0; value < value_count; value++) {
        uint32_t count = uses.first_use[value + 1];
        uses.first_use[value + 1] = total;
        total += count;
    }
    uses.positions = ARENA_UNINIT(arena, uint32_t, total);
    note_uses(&uses, class_id);
    return uses;
}

/* Where the value's first use after `position` stands in `positions`; past its last if none. */
static uint32_t first_use_after(const NextUses *uses, MachValue value, uint32_t position)
{
    uint32_t low = uses->first_use[value], high = uses->first_use[value + 1];
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (uses->positions[middle] > position)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

void next_uses_enter(NextUses *uses, MachBlockId block)
{
    uint32_t start = uses->block_start[block];
    while (uses->depth && uses->loops[uses->depth - 1].end < start)
        uses->depth--;
    MachBlockId last = mach_loop_end(uses->function, block);
    if (last)
        uses->loops[uses->depth++] = (NextUseLoop){start, uses->block_start[last + 1] - 1};
}

/* How many of the open loops hold a use at `behind` or one at `ahead`. */
static uint32_t loops_holding(const NextUses *uses, uint32_t behind, uint32_t ahead)
{
    uint32_t low = 0, high = uses->depth;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (uses->loops[middle].start < behind || ahead <= uses->loops[middle].end)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint64_t next_use_after(const NextUses *uses, MachValue value, uint32_t position)
{
    uint32_t next = first_use_after(uses, value, position);
    uint32_t ahead = next < uses->first_use[value + 1] ? uses->positions[next] : UINT32_MAX;
    if (!uses->depth)
        return ahead;
    uint32_t behind = next > uses->first_use[value] ? uses->positions[next - 1] : 0;
    uint32_t depth = loops_holding(uses, behind, ahead);
    if (depth && ahead > uses->loops[depth - 1].end) {
        NextUseLoop loop = uses->loops[depth - 1];
        if (uses->defined_at[value] < loop.start) {
            uint32_t again = uses->positions[first_use_after(uses, value, loop.start)];
            return (uses->depth - depth) * NEXT_USE_LOOP_EXIT + loop.end + (again - loop.start);
        }
        depth = loops_holding(uses, 0, ahead);
    }
    return (uses->depth - depth) * NEXT_USE_LOOP_EXIT + ahead;
}
