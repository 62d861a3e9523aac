/* The structurizer's new blocks, and the values that it adds to them. Blocks are added in their
 * final order. An added value is only an offer: those that nothing came to use go at the end. */
#pragma once

#include "ir/ir.h"

/* A boolean, or its opposite. */
typedef struct Guard {
    IrValue value;
    bool negated;
} Guard;

static inline Guard guard_not(Guard guard)
{
    return (Guard){guard.value, !guard.negated};
}

typedef struct Output {
    IrFunction *function;
    Arena *arena;
    IrBlockId block; /* the last one, which is being filled */
    IrValue truth;   /* the only constant that guards use */
    IrValue first_added;
    U32Array used; /* added values that the original instructions read */
    Map phis;      /* by their arguments */
} Output;

/* Empties the function's list of blocks; the old ones stay readable where they were. */
Output output_begin(IrFunction *function, Arena *arena);
void output_finish(Output *output);

IrBlockId output_add_block(Output *output);

/* Appends to `block`. The arguments end at the first 0. */
IrValue output_add(Output *output, IrBlockId block, IrInst inst);

static inline IrValue output_use(Output *output, IrValue value)
{
    if (UNLIKELY(value >= output->first_added))
        ARRAY_PUSH(output->arena, &output->used, value);
    return value;
}

/* Whether a value that reaches the current block was defined in `block` or before it. */
static inline bool output_precedes(const Output *output, IrValue value, IrBlockId block)
{
    return ir_inst(output->function, value)->block <= block;
}

/* In the current block, the join of the if that `head` ends in: a value that is `first` after the
 * first arm and `second` after the second. One of them may be 0, for any value. */
IrValue output_merge(Output *output, IrBlockId head, IrValue first, IrValue second, SourceLoc loc);

/* In the current block, the exit of the loop that starts at `header`: the value from outside. */
IrValue output_close(Output *output, IrBlockId header, IrValue value);

/* Terminators, which add the edges too. */
void output_jump(Output *output, IrBlockId from, IrBlockId to, SourceLoc loc);
void output_branch(Output *output, IrBlockId from, Guard condition, IrBlockId if_true,
                   IrBlockId if_false, SourceLoc loc);
void output_return(Output *output, const IrValue *results, uint32_t count, SourceLoc loc);
