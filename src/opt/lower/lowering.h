/* What the parts of opt_lower_operations() share. Each part returns the value that replaces an
 * instruction, and emits only what needs no more lowering. */
#pragma once

#include "ir/builder.h"

typedef enum LoweringStyle {
    LOWER_USUALLY,
    LOWER_PLAINLY,            /* taking a float apart, and putting it together, is slow */
    LOWER_PLAINLY_WITH_RULES, /* and the halves of wide integers go through the algebraic rules */
} LoweringStyle;

typedef struct Lowering Lowering;
typedef IrValue Lowerer(Lowering *self, const IrInst *inst);

/* Null for an instruction that stays. */
typedef Lowerer *LowererChoice(const IrFunction *function, const IrInst *inst);

struct Lowering {
    LowererChoice *lowerer_for;
    LoweringStyle style;
    IrBuilder builder;
    IrFunction *function;
    IrValue *replacement; /* for each of the original values; applied at the end */
    uint32_t original_count;
};

/* Emits an operation, lowered if it needs to be. Absent arguments are 0. */
IrValue lower_emit(Lowering *self, IrOp op, IrType type, IrValue a, IrValue b, IrValue c);

/* Half 0 or 1 of a b64. */
IrValue lower_half(Lowering *self, IrValue value, unsigned half);

/* The value negated where `sign`, which is 0 or all ones, says. */
IrValue lower_apply_sign(Lowering *self, IrValue value, IrValue sign);

/* All ones if the value is negative, and else 0. */
IrValue lower_sign_of(Lowering *self, IrValue value);

IrValue lower_division(Lowering *self, const IrInst *inst);
IrValue lower_narrow_integer(Lowering *self, const IrInst *inst);
IrValue lower_wide_integer(Lowering *self, const IrInst *inst);
IrValue lower_numeric_conversion(Lowering *self, const IrInst *inst);
IrValue lower_float_operation(Lowering *self, const IrInst *inst);
IrValue lower_to_words(Lowering *self, const IrInst *inst);
IrValue lower_soft_float(Lowering *self, const IrInst *inst);
IrValue lower_half_arithmetic(Lowering *self, const IrInst *inst);

/* Shorthand for operations that need no lowering. */

static inline IrValue op1(Lowering *self, IrOp op, IrValue a)
{
    return ir_unary(&self->builder, op, a);
}

static inline IrValue op2(Lowering *self, IrOp op, IrValue a, IrValue b)
{
    return ir_binary(&self->builder, op, a, b);
}

static inline IrValue op3(Lowering *self, IrOp op, IrValue a, IrValue b, IrValue c)
{
    return ir_ternary(&self->builder, op, a, b, c);
}

static inline IrValue op_const(Lowering *self, IrOp op, IrValue a, uint64_t bits)
{
    return ir_binary_const(&self->builder, op, a, bits);
}

static inline IrValue convert(Lowering *self, IrOp op, IrType to, IrValue value)
{
    return ir_convert(&self->builder, op, to, value);
}

static inline IrValue word(Lowering *self, uint32_t bits)
{
    return ir_const(self->function, IR_B32, bits);
}

static inline IrValue real(Lowering *self, IrType type, double value)
{
    return ir_float_const(self->function, type, value);
}

static inline IrValue negate(Lowering *self, IrValue value)
{
    return op2(self, IR_SUB, ir_const(self->function, ir_type_of(self->function, value), 0), value);
}
