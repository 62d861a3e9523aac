/* The machine blocks and both CFGs of a structured function.
 *
 * Uniform control flow has the same edges in both. A divergent if gets four blocks that only the
 * wave passes through, and a divergent loop one:
 *
 *     if ─> first arm ─> flip ─> second arm ─> restore ─> join        latch ─> BACK ─> header
 *      └───> skip ───────┘ └────> skip ────────┘                        └─> restore ─> exit
 *
 * `flip` and `restore` change the mask. A `skip` is the way of a wave with no lane in that arm; it
 * stands right before the block that it leads to. The first physical successor of an if is its
 * first arm, and of a latch, BACK. */
#pragma once

#include "machine/machine.h"
#include "opt/divergence.h"

/* Returns the machine block of each IR block. Block 0 comes before them all, for a prologue. */
MachBlockId *mach_lay_out(MachFunction *function, const IrFunction *ir,
                          const StructureBlock *structure, const Divergence *divergence,
                          Arena *arena);

/* The flip before a divergent if's second arm, or the restore before its join or a loop's exit. */
static inline MachBlockId mach_mask_block_before(MachBlockId block)
{
    return block - 1;
}

/* Whether lanes that parted at a divergent branch are together again in this block. */
static inline bool mach_reconverges(const MachBlock *block)
{
    return block->preds[MACH_LOGICAL].count > block->preds[MACH_PHYSICAL].count;
}

static inline bool branch_is_divergent(const IrFunction *ir, const Divergence *divergence,
                                       IrBlockId block)
{
    IrValue last = ARRAY_LAST(&ir_block(ir, block)->insts);
    return ir_inst(ir, last)->op == IR_BRANCH && is_divergent(divergence, last);
}
