/* Appends instructions to a block, and simplifies them on the way in: constants fold, the algebraic
 * rules apply, and a value that a dominating block already has is used again. So what comes back
 * may be any value, and a pass simplifies code by emitting it afresh. */
#pragma once

#include "ir/ir.h"

typedef struct IrNumbering IrNumbering;

typedef struct IrBuilder {
    IrFunction *function;
    IrBlockId block;    /* 0 after a terminator, until the next block begins */
    SourceLoc loc;      /* given to what is emitted */
    bool simplify;      /* false: constants fold, and nothing else changes */
    bool without_rules; /* values are still numbered, but no operation becomes another */
    Arena *scratch;
    IrNumbering *numbering;
} IrBuilder;

/* `scratch` must outlive the builder's use. */
IrBuilder ir_builder(IrFunction *function, Arena *scratch, bool simplify);

/* Goes on at the end of a block. Its dominator is worked out from those of its predecessors that
 * have been begun; any other edge into it must be a natural loop's back edge. */
void ir_begin_block(IrBuilder *builder, IrBlockId block);

/* The same, where the caller names a begun block that dominates it: IR_ENTRY_BLOCK for a label
 * that anything may yet jump to, or the true one for a pass that rewrites blocks in place. */
void ir_begin_block_under(IrBuilder *builder, IrBlockId block, IrBlockId dominator);

/* Whether a begun block dominates, or is, the one that was begun last. */
bool ir_is_available(const IrBuilder *builder, IrBlockId block);

/* Emits any instruction but a phi or a terminator. Takes op, type, width, flags, arg_count and
 * index from `proto`, which may point into the function. */
IrValue ir_emit(IrBuilder *builder, const IrInst *proto, const IrValue *args);

/* For a pass that refills a block's list in place: like ir_emit() on an instruction that the
 * function has already, but keeps its id if nothing simpler is found. */
IrValue ir_reemit(IrBuilder *builder, IrValue value);

/* Operations whose type follows from their arguments. Absent arguments are 0. */
IrValue ir_op_with(IrBuilder *builder, IrOp op, unsigned flags, IrValue a, IrValue b, IrValue c);

static inline IrValue ir_unary(IrBuilder *builder, IrOp op, IrValue a)
{
    return ir_op_with(builder, op, 0, a, 0, 0);
}

static inline IrValue ir_binary(IrBuilder *builder, IrOp op, IrValue a, IrValue b)
{
    return ir_op_with(builder, op, 0, a, b, 0);
}

static inline IrValue ir_ternary(IrBuilder *builder, IrOp op, IrValue a, IrValue b, IrValue c)
{
    return ir_op_with(builder, op, 0, a, b, c);
}

/* The second argument is a constant, of the type that the operation wants there. */
IrValue ir_binary_const(IrBuilder *builder, IrOp op, IrValue a, uint64_t bits);

IrValue ir_convert(IrBuilder *builder, IrOp op, IrType to, IrValue value);

/* Extends, truncates, or does nothing. */
IrValue ir_resize(IrBuilder *builder, IrType to, IrValue value, bool is_signed);

/* Between two spaces of which one is generic, or that are the same. */
IrValue ir_cast_pointer(IrBuilder *builder, IrValue pointer, IrSpace from, IrSpace to);

/* Takes an IrSystemValue plus its dimension. */
IrValue ir_system(IrBuilder *builder, unsigned system_value);

typedef struct IrPointer {
    IrValue address;
    IrSpace space;
    uint32_t align;
    bool is_volatile;
} IrPointer;

/* The pointer `bytes` further on, with the alignment that is left. */
IrPointer ir_pointer_plus(IrBuilder *builder, IrPointer pointer, int64_t bytes);

void ir_load(IrBuilder *builder, IrPointer from, IrType type, unsigned width, IrValue *components);
void ir_store(IrBuilder *builder, IrPointer to, unsigned width, const IrValue *components);

/* Returns the old value. `expected` is 0 but for IR_ATOMIC_CMPXCHG. */
IrValue ir_atomic(IrBuilder *builder, IrAtomicOp op, IrPointer at, IrValue operand,
                  IrValue expected);

/* IR_FENCE, IR_BARRIER or IR_FORGET. */
void ir_marker(IrBuilder *builder, IrOp op, uint32_t index);

/* `results` gets as many values as the callee returns. */
void ir_call(IrBuilder *builder, uint32_t callee, const IrValue *args, IrValue *results);

/* A phi with no arguments yet, after the phis that `block` has. */
IrValue ir_add_phi(IrFunction *function, IrBlockId block, IrType type);

/* Terminators. Each adds the block to its successors' predecessors. A branch on a constant, or to
 * one block both ways, becomes a jump, so a block may be left with no predecessor. */
void ir_jump(IrBuilder *builder, IrBlockId to);
void ir_branch(IrBuilder *builder, IrValue condition, IrBlockId if_true, IrBlockId if_false);
void ir_return(IrBuilder *builder, const IrValue *results);
