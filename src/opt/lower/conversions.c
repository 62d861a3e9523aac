/* Conversions that involve a b64 integer or a half, each rounded once. Where one goes by way of a
 * narrower value, the bits that are dropped leave a 1 in the last place if any was set, so that the
 * second step can still tell a tie from what is just above it. */
#include "ir/known_bits.h"
#include "opt/lower/lowering.h"

/* The upper half of a b64, with a 1 in the last place unless the lower half is 0. */
static IrValue sticky_high_half(Lowering *self, IrValue value)
{
    IrValue sticky = op_const(self, IR_UMIN, lower_half(self, value, 0), 1);
    return op2(self, IR_OR, lower_half(self, value, 1), sticky);
}

static IrValue unsigned_64_to_float(Lowering *self, IrValue value)
{
    IrValue shift = op1(self, IR_CLZ, lower_half(self, value, 1));
    IrValue top = sticky_high_half(self, op2(self, IR_SHL, value, shift));
    IrValue rounded = convert(self, IR_U2F, IR_B32, top);
    return op2(self, IR_FLDEXP, rounded, op2(self, IR_SUB, word(self, 32), shift));
}

static IrValue integer_64_to_float(Lowering *self, IrOp op, IrType to, IrValue value)
{
    if (ir_fits_unsigned(self->function, value, 32))
        return convert(self, IR_U2F, to, lower_half(self, value, 0));
    if (op == IR_S2F && ir_fits_signed(self->function, value, 32))
        return convert(self, IR_S2F, to, lower_half(self, value, 0));
    if (to == IR_B64) {
        IrValue high = convert(self, op, to, lower_half(self, value, 1));
        IrValue low = convert(self, IR_U2F, to, lower_half(self, value, 0));
        return op3(self, IR_FMA, high, real(self, to, 0x1p32), low);
    }
    if (op == IR_U2F)
        return unsigned_64_to_float(self, value);
    IrValue size = lower_apply_sign(self, value, lower_sign_of(self, value));
    IrValue sign = op_const(self, IR_AND, lower_half(self, value, 1), 1u << 31);
    return op2(self, IR_OR, unsigned_64_to_float(self, size), sign);
}

/* Splits a whole number into two that a b32 holds. In a float, the lower one is exact only if the
 * number isn't negative. */
static IrValue split_whole_number(Lowering *self, IrOp high_op, IrValue whole)
{
    IrType type = ir_type_of(self->function, whole);
    IrValue high = op1(self, IR_FFLOOR, op2(self, IR_FMUL, whole, real(self, type, 0x1p-32)));
    IrValue low =
        convert(self, IR_F2U, IR_B32, op3(self, IR_FMA, high, real(self, type, -0x1p32), whole));
    return op2(self, IR_PACK, low, convert(self, high_op, IR_B32, high));
}

static IrValue float_to_integer_64(Lowering *self, IrOp op, IrValue value)
{
    IrValue whole = op1(self, IR_FTRUNC, value);
    if (op == IR_F2U || ir_type_of(self->function, value) == IR_B64)
        return split_whole_number(self, op, whole);
    IrValue size = split_whole_number(self, IR_F2U, op1(self, IR_FABS, whole));
    IrValue sign = lower_sign_of(self, value);
    return lower_apply_sign(self, size, op2(self, IR_PACK, sign, sign));
}

static IrValue to_float_exactly(Lowering *self, IrValue half)
{
    return convert(self, IR_FCONVERT, IR_B32, half);
}

/* Something that rounds to the same half as the instruction's argument does. An integer too large
 * for a float's digits is far too large for a half. */
static IrValue float_on_way_to_half(Lowering *self, const IrInst *inst)
{
    if (inst->op != IR_FCONVERT)
        return lower_emit(self, inst->op, IR_B32, inst->args[0], 0, 0);
    IrValue cut = op2(self, IR_PACK, word(self, 0), sticky_high_half(self, inst->args[0]));
    return convert(self, IR_FCONVERT, IR_B32, cut);
}

IrValue lower_numeric_conversion(Lowering *self, const IrInst *inst)
{
    IrValue value = inst->args[0];
    if (inst->type == IR_B16)
        return convert(self, IR_FCONVERT, IR_B16, float_on_way_to_half(self, inst));
    if (inst->op == IR_FCONVERT)
        return convert(self, IR_FCONVERT, inst->type, to_float_exactly(self, value));
    if (inst->op == IR_S2F || inst->op == IR_U2F)
        return integer_64_to_float(self, inst->op, inst->type, value);
    if (ir_type_of(self->function, value) != IR_B16)
        return float_to_integer_64(self, inst->op, value);
    IrValue narrow = convert(self, inst->op, IR_B32, to_float_exactly(self, value));
    return ir_resize(&self->builder, inst->type, narrow, inst->op == IR_F2S);
}
