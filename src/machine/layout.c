#include "machine/layout.h"

typedef struct Layout {
    MachFunction *function;
    const IrFunction *ir;
    const StructureBlock *structure;
    const Divergence *divergence;
    MachBlockId *block_of;
    uint8_t
        *mask_blocks; /* how many stand before each IR block: a skip and a change, or a change */
} Layout;

/* Returns how many blocks that makes in all. */
static uint32_t number_blocks(Layout *layout)
{
    uint32_t count = 1;
    IR_FOREACH_BLOCK (block, layout->ir) {
        count += layout->mask_blocks[block];
        layout->block_of[block] = count++;

        const StructureBlock *shape = &layout->structure[block];
        if (!branch_is_divergent(layout->ir, layout->divergence, block))
            continue;
        if (shape->role == STRUCTURE_IF)
            layout->mask_blocks[shape->second_arm] = layout->mask_blocks[shape->join] = 2;
        else
            layout->mask_blocks[block + 2] = 1;
    }
    return count;
}

/* The wave comes to `block` through a change of mask, from the arm before it or round that arm. */
static void connect_through_mask(const Layout *layout, IrBlockId block)
{
    MachFunction *function = layout->function;
    MachBlockId change = mach_mask_block_before(layout->block_of[block]), skip = change - 1;
    const StructureBlock *shape = &layout->structure[block];
    const U32Array *preds = &ir_block(layout->ir, block)->preds;
    MachBlockId skipper = layout->block_of[preds->items[0]];
    if (preds->count == 2) {
        IrBlockId second_arm = layout->structure[shape->decided_by].second_arm;
        skipper = mach_mask_block_before(layout->block_of[second_arm]);
    }
    mach_add_edge(function, MACH_PHYSICAL, skipper, skip);
    mach_add_edge(function, MACH_PHYSICAL, layout->block_of[block - 1], change);
    mach_add_edge(function, MACH_PHYSICAL, skip, change);
}

static void connect(const Layout *layout, IrBlockId block)
{
    MachFunction *function = layout->function;
    MachBlockId here = layout->block_of[block];
    unsigned mask_blocks = layout->mask_blocks[block];
    ARRAY_FOREACH (uint32_t, pred, &ir_block(layout->ir, block)->preds) {
        mach_add_edge(function, MACH_LOGICAL, layout->block_of[*pred], here);
        if (mask_blocks < 2)
            mach_add_edge(function, MACH_PHYSICAL, layout->block_of[*pred], here - mask_blocks);
    }
    if (mask_blocks == 2)
        connect_through_mask(layout, block);
    if (mask_blocks)
        mach_add_edge(function, MACH_PHYSICAL, mach_mask_block_before(here), here);
}

MachBlockId *mach_lay_out(MachFunction *function, const IrFunction *ir,
                          const StructureBlock *structure, const Divergence *divergence,
                          Arena *arena)
{
    Layout layout = {function,
                     ir,
                     structure,
                     divergence,
                     ARENA_ZEROED(arena, MachBlockId, ir->blocks.count),
                     ARENA_ZEROED(arena, uint8_t, ir->blocks.count)};
    uint32_t count = number_blocks(&layout);
    ARRAY_RESERVE(function->arena, &function->blocks, count);
    while (function->blocks.count < count)
        mach_add_block(function);
    for (MachCfg cfg = 0; cfg < MACH_CFG_COUNT; cfg++)
        mach_add_edge(function, cfg, 0, layout.block_of[IR_ENTRY_BLOCK]);
    IR_FOREACH_BLOCK (block, ir)
        connect(&layout, block);
    return layout.block_of;
}
