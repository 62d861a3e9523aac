#include "machine/next_use.h"

static void number_blocks(NextUses *uses, Arena *arena)
{
    const MachFunction *function = uses->function;
    uint32_t count = function->blocks.count;
    uses->block_start = ARENA_ZEROED(arena, uint32_t, count + 1);
    uses->loop_of = ARENA_ZEROED(arena, uint32_t, count);
    uses->outer_loop = ARENA_ZEROED(arena, uint32_t, count);
    uses->loop_end = ARENA_ZEROED(arena, uint32_t, count);
    MACH_FOREACH_BLOCK (block, function)
        uses->block_start[block + 1] =
            uses->block_start[block] + mach_block(function, block)->insts.count + 2;

    MachBlockId loop = 0;
    MACH_FOREACH_BLOCK (block, function) {
        while (loop && uses->block_start[block] > uses->loop_end[loop])
            loop = uses->outer_loop[loop];
        MachBlockId last = mach_loop_end(function, block);
        if (last) {
            uses->outer_loop[block] = loop;
            uses->loop_end[block] = uses->block_start[last + 1] - 1;
            loop = block;
        }
        uses->loop_of[block] = loop;
    }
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

static uint32_t first_use_after(const NextUses *uses, MachValue value, uint32_t position)
{
    uint32_t low = uses->first_use[value], end = uses->first_use[value + 1], high = end;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (uses->positions[middle] > position)
            high = middle;
        else
            low = middle + 1;
    }
    return low < end ? uses->positions[low] : UINT32_MAX;
}

uint64_t next_use_after(const NextUses *uses, MachValue value, MachBlockId block, uint32_t position)
{
    uint32_t ahead = first_use_after(uses, value, position);
    uint64_t exits = 0;
    for (MachBlockId loop = uses->loop_of[block]; loop && ahead > uses->loop_end[loop];
         loop = uses->outer_loop[loop]) {
        uint32_t start = uses->block_start[loop];
        if (uses->defined_at[value] < start) {
            uint32_t again = first_use_after(uses, value, start);
            if (again <= position)
                return exits + uses->loop_end[loop] + (again - start);
        }
        exits += NEXT_USE_LOOP_EXIT;
    }
    return exits + ahead;
}
