/* Turns assignments to variables into SSA while a function is being built, in any CFG, after Braun
 * et al., "Simple and Efficient Construction of Static Single Assignment Form" (2013). */
#pragma once

#include "ir/builder.h"

typedef struct IrVariables IrVariables;
typedef uint32_t IrVariable;

IrVariables *ir_variables_create(IrFunction *function, Arena *scratch);

/* Declares `count` variables with consecutive numbers, and returns the first. */
IrVariable ir_variables_add(IrVariables *variables, IrType type, uint32_t count);

/* Gives the name to all values of the variables from `first` on. */
void ir_variables_name(IrVariables *variables, IrVariable first, IrName name);

void ir_variable_write(IrVariables *variables, IrVariable variable, IrBlockId block, IrValue value);

/* The latest value in `block`; undef where nothing was written. Never recurses. */
IrValue ir_variable_read(IrVariables *variables, IrVariable variable, IrBlockId block);

/* Says that a block has all its predecessors, and that they have all their writes. Sealing before
 * the first read saves phis. */
void ir_variables_seal(IrVariables *variables, IrBlockId block);

/* Seals every block of a finished graph. Reads are quickest if the blocks are sorted. */
void ir_variables_seal_all(IrVariables *variables);

/* Seals what isn't sealed, replaces the phis that turned out to merge only one value, and puts the
 * others in their blocks. Until then no block's list changes, and no edge may be removed. */
void ir_variables_finish(IrVariables *variables);
