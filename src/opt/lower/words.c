/* 64-bit integer operations as operations on their two halves. */
#include "ir/known_bits.h"
#include "opt/lower/lowering.h"

typedef struct Halves {
    IrValue low, high;
} Halves;

static Halves halves_of(Lowering *self, IrValue value)
{
    bool is_small = ir_fits_unsigned(self->function, value, 32);
    IrValue low = lower_half(self, value, 0);
    return (Halves){low, is_small ? word(self, 0) : lower_half(self, value, 1)};
}

static Halves subtract(Lowering *self, Halves a, Halves b)
{
    IrValue low = op2(self, IR_SUB, a.low, b.low), high = op2(self, IR_SUB, a.high, b.high);
    IrValue borrow = convert(self, IR_ZEXT, IR_B32, op2(self, IR_ULT, a.low, b.low));
    return (Halves){low, op2(self, IR_SUB, high, borrow)};
}

static Halves multiply(Lowering *self, const IrInst *inst, Halves a, Halves b)
{
    IrValue low = op2(self, IR_MUL, a.low, b.low);
    if (ir_fits_signed(self->function, inst->args[0], 32) &&
        ir_fits_signed(self->function, inst->args[1], 32))
        return (Halves){low, op2(self, IR_SMULHI, a.low, b.low)};
    IrValue high = op2(self, IR_UMULHI, a.low, b.low);
    high = op2(self, IR_ADD, high, op2(self, IR_MUL, a.low, b.high));
    return (Halves){low, op2(self, IR_ADD, high, op2(self, IR_MUL, a.high, b.low))};
}

static Halves choose(Lowering *self, IrValue condition, Halves if_true, Halves if_false)
{
    IrValue low = op3(self, IR_SELECT, condition, if_true.low, if_false.low);
    return (Halves){low, op3(self, IR_SELECT, condition, if_true.high, if_false.high)};
}

/* The upper half of a shift left by less than 32. */
static IrValue upper_after_shift(Lowering *self, const IrInst *inst, Halves a, IrValue count)
{
    const IrInst *shifted = ir_inst(self->function, inst->args[0]);
    if (ir_is_const(self->function, count) && ir_inst(self->function, count)->bits % 32) {
        IrValue rest = word(self, 32 - ir_inst(self->function, count)->bits % 32);
        return shifted->op == IR_SEXT ? op2(self, IR_ASHR, a.low, rest)
                                      : op3(self, IR_FUNNEL, a.high, a.low, rest);
    }
    IrValue spilled =
        op2(self, IR_LSHR, op_const(self, IR_LSHR, a.low, 1), op1(self, IR_NOT, count));
    return op2(self, IR_OR, op2(self, IR_SHL, a.high, count), spilled);
}

static Halves shift(Lowering *self, const IrInst *inst, Halves a)
{
    IrOp op = (IrOp)inst->op;
    IrValue count = inst->args[1], zero = word(self, 0);
    IrValue is_far = op2(self, IR_NE, op_const(self, IR_AND, count, 32), zero);
    if (op == IR_SHL) {
        IrValue low = op2(self, IR_SHL, a.low, count);
        return choose(self, is_far, (Halves){zero, low},
                      (Halves){low, upper_after_shift(self, inst, a, count)});
    }
    IrValue high = op2(self, op, a.high, count), low = op3(self, IR_FUNNEL, a.high, a.low, count);
    IrValue fill = op == IR_ASHR ? op_const(self, IR_ASHR, a.high, 31) : zero;
    return choose(self, is_far, (Halves){high, fill}, (Halves){low, high});
}

static IrValue compare(Lowering *self, IrOp op, Halves a, Halves b)
{
    if (op == IR_EQ || op == IR_NE) {
        IrValue lows = op2(self, op, a.low, b.low);
        return op2(self, op == IR_EQ ? IR_AND : IR_OR, lows, op2(self, op, a.high, b.high));
    }
    IrValue by_low = op2(self, op == IR_ULT || op == IR_SLT ? IR_ULT : IR_ULE, a.low, b.low);
    by_low = op2(self, IR_AND, by_low, op2(self, IR_EQ, a.high, b.high));
    IrValue by_high = op2(self, op == IR_SLT || op == IR_SLE ? IR_SLT : IR_ULT, a.high, b.high);
    return op2(self, IR_OR, by_low, by_high);
}

static Halves extend(Lowering *self, const IrInst *inst)
{
    IrValue low = ir_resize(&self->builder, IR_B32, inst->args[0], inst->op == IR_SEXT);
    return (Halves){low, inst->op == IR_SEXT ? op_const(self, IR_ASHR, low, 31) : word(self, 0)};
}

static Halves compute(Lowering *self, const IrInst *inst)
{
    IrOp op = (IrOp)inst->op;
    if (op == IR_ZEXT || op == IR_SEXT)
        return extend(self, inst);
    Halves a = halves_of(self, inst->args[op == IR_SELECT]);
    if (op == IR_SHL || op == IR_LSHR || op == IR_ASHR)
        return shift(self, inst, a);
    Halves b = op == IR_NOT ? (Halves){0} : halves_of(self, inst->args[inst->arg_count - 1]);
    switch (op) {
    case IR_SELECT:
        return choose(self, inst->args[0], a, b);
    case IR_ADD: /* only one that can't carry comes here */
        return (Halves){op2(self, IR_ADD, a.low, b.low), word(self, 0)};
    case IR_SUB:
        return subtract(self, a, b);
    case IR_MUL:
        return multiply(self, inst, a, b);
    default: {
        IrValue low = op2(self, op, a.low, b.low);
        return (Halves){low, op2(self, op, a.high, b.high)};
    }
    }
}

/* The rules tidy the 32-bit pieces up, but must not see the `pack`, or they would widen it again.
 */
IrValue lower_to_words(Lowering *self, const IrInst *inst)
{
    if (inst->op == IR_TRUNC || inst->op == IR_HIGH)
        return ir_resize(&self->builder, (IrType)inst->type,
                         lower_half(self, inst->args[0], inst->op == IR_HIGH), false);
    self->builder.without_rules = self->style != LOWER_PLAINLY_WITH_RULES;
    if (ir_op_is(inst->op, IR_COMPARISON)) {
        Halves a = halves_of(self, inst->args[0]);
        IrValue outcome = compare(self, (IrOp)inst->op, a, halves_of(self, inst->args[1]));
        self->builder.without_rules = true;
        return outcome;
    }
    Halves result = compute(self, inst);
    self->builder.without_rules = true;
    return op2(self, IR_PACK, result.low, result.high);
}
