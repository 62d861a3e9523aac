/* Gives any control flow the nested form that masked execution needs. No block is ever copied.
 *
 * Afterwards the blocks stand in the order of this grammar, and there are no other edges:
 *
 *     function = region                      whose last block is the only one that returns
 *     region   = BLOCK ( step )*
 *     step     = region region BLOCK         an if: the block before branches to the first block
 *                                            of each region, and both jump to BLOCK, the join
 *              | region BACK BLOCK           a loop: the block before jumps to the region, whose
 *                                            last block branches to BACK or to BLOCK, the exit
 *              | BLOCK                       the block before jumps to it
 *
 * - Either successor of a branch may be the earlier one.
 * - A join's predecessors are the ends of its two arms, in order. An arm may be one empty block.
 * - A loop header's predecessors are the block before it and BACK, in order. BACK only jumps.
 * - Loops are closed: a value from inside is read outside only by a phi in the loop's exit.
 *   No other block with one predecessor has a phi.
 * - A guard boolean is defined on every path. Any other value that a path doesn't need is undef
 *   there, which lets it stay uniform. */
#pragma once

#include "ir/ir.h"

typedef enum StructureRole {
    STRUCTURE_PLAIN, /* ends in a jump or the return */
    STRUCTURE_IF,
    STRUCTURE_LATCH,
} StructureRole;

typedef struct StructureBlock {
    StructureRole role;
    IrBlockId second_arm, join; /* of an if; the first arm is the next block */
    IrBlockId header;           /* of a latch; BACK and the exit are the next two blocks */
    IrBlockId decided_by;       /* of a join: its if. Of a loop's header or exit: its latch */
} StructureBlock;

void opt_structurize(IrFunction *function);

/* Describes each block of a structured function, and fails the job if it isn't one. */
StructureBlock *structure_describe(const IrFunction *function, Arena *arena);
