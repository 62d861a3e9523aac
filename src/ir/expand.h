/* Constructs that the IR has no instruction for, built from those that it has. Each may add blocks;
 * `variables`, if not null, is told that they are sealed. */
#pragma once

#include "ir/variables.h"

typedef struct IrCase {
    uint64_t value;
    IrBlockId block;
} IrCase;

/* Ends the block with a tree of branches. Sorts the cases, whose values must differ. */
void ir_switch(IrBuilder *builder, IrVariables *variables, IrValue selector, IrCase *cases,
               uint32_t case_count, IrBlockId otherwise);

/* Loads and stores, in a loop if there would be many. The ranges are the same or don't overlap. */
void ir_copy_memory(IrBuilder *builder, IrVariables *variables, IrPointer to, IrPointer from,
                    uint64_t size);
void ir_zero_memory(IrBuilder *builder, IrVariables *variables, IrPointer to, uint64_t size);
