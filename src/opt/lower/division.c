/* Integer division by a float reciprocal, after Rodeheffer, "Software Integer Division" (2008).
 *
 * For N-bit operands, z estimates 2^N / y from below. Each Newton step, z += mulhi(z, -y * z),
 * squares its relative error and keeps it below. Once z is within 2 of 2^N / y, mulhi(x, z) is at
 * most 2 under the quotient, which two conditional steps put right.
 *
 * Converting y, taking its reciprocal and scaling that err by at most 3 * 2^-23 together, even if
 * the hardware's reciprocal is a whole ULP from the correctly rounded one. A bias of 2^-21 fixes
 * the direction of the error and leaves it under 2^-20. */
#include "ir/known_bits.h"
#include "opt/lower/lowering.h"

#define BIAS 0x1p-21
#define FLOAT_QUOTIENT_BITS 20

static IrValue scaled_reciprocal(Lowering *self, IrValue divisor, double scale)
{
    return op2(self, IR_FMUL, op1(self, IR_NATIVE_RCP, divisor), real(self, IR_B32, scale));
}

/* Biased away from zero, a float quotient is never short of a whole one. With a dividend of at most
 * 2^20 it never reaches the next one either. */
static IrValue divide_small(Lowering *self, IrValue x, IrValue y, bool is_signed, bool remainder)
{
    IrOp to_float = is_signed ? IR_S2F : IR_U2F;
    IrValue reciprocal = scaled_reciprocal(self, convert(self, to_float, IR_B32, y), 1 + BIAS);
    IrValue estimate = op2(self, IR_FMUL, convert(self, to_float, IR_B32, x), reciprocal);
    IrValue quotient = convert(self, is_signed ? IR_F2S : IR_F2U, IR_B32, estimate);
    return remainder ? op2(self, IR_SUB, x, op2(self, IR_MUL, quotient, y)) : quotient;
}

static IrValue estimate_inverse_32(Lowering *self, IrValue y)
{
    IrValue inverse =
        scaled_reciprocal(self, convert(self, IR_U2F, IR_B32, y), 0x1p32 * (1 - BIAS));
    return convert(self, IR_F2U, IR_B32, inverse);
}

static IrValue estimate_inverse_64(Lowering *self, IrValue y)
{
    IrValue low = convert(self, IR_U2F, IR_B32, lower_half(self, y, 0));
    IrValue high = convert(self, IR_U2F, IR_B32, lower_half(self, y, 1));
    IrValue divisor = op3(self, IR_FMA, high, real(self, IR_B32, 0x1p32), low);
    IrValue inverse = scaled_reciprocal(self, divisor, 0x1p64 * (1 - BIAS));
    return lower_emit(self, IR_F2U, IR_B64, inverse, 0, 0);
}

static IrValue divide_unsigned(Lowering *self, IrValue x, IrValue y, bool wants_remainder)
{
    IrType type = ir_type_of(self->function, x);
    IrValue inverse = type == IR_B32 ? estimate_inverse_32(self, y) : estimate_inverse_64(self, y);
    IrValue negated = negate(self, y);
    for (unsigned step = 0; step < ir_type_bits(type) / 32; step++) {
        IrValue error = op2(self, IR_MUL, negated, inverse);
        inverse = op2(self, IR_ADD, inverse, lower_emit(self, IR_UMULHI, type, inverse, error, 0));
    }
    IrValue quotient = lower_emit(self, IR_UMULHI, type, x, inverse, 0);
    IrValue remainder = op2(self, IR_SUB, x, op2(self, IR_MUL, quotient, y));
    for (unsigned step = 0; step < 2; step++) {
        IrValue is_short = op2(self, IR_ULE, y, remainder), less = op2(self, IR_SUB, remainder, y);
        quotient = op3(self, IR_SELECT, is_short, op_const(self, IR_ADD, quotient, 1), quotient);
        /* Subtracting too much wraps round to something larger. */
        remainder = type == IR_B32 ? op2(self, IR_UMIN, remainder, less)
                                   : op3(self, IR_SELECT, is_short, less, remainder);
    }
    return wants_remainder ? remainder : quotient;
}

static bool is_nonnegative(const Lowering *self, IrValue value)
{
    return ir_fits_unsigned(self->function, value,
                            ir_type_bits(ir_type_of(self->function, value)) - 1);
}

/* `sign` gets 0 if the value is known not to be negative. */
static IrValue magnitude_of(Lowering *self, IrValue value, IrValue *sign)
{
    *sign = is_nonnegative(self, value) ? 0 : lower_sign_of(self, value);
    if (!*sign)
        return value;
    if (ir_type_of(self->function, value) == IR_B32)
        return op2(self, IR_SMAX, value, negate(self, value));
    return lower_apply_sign(self, value, *sign);
}

static bool both_fit_b32(const Lowering *self, IrValue x, IrValue y, bool is_signed)
{
    bool (*fits)(const IrFunction *, IrValue, unsigned) =
        is_signed ? ir_fits_signed : ir_fits_unsigned;
    return fits(self->function, x, 32) && fits(self->function, y, 32);
}

/* A b64 is narrowed to unsigned magnitudes, which hold even the quotient of -2^31 and -1. */
static IrValue divide_signed(Lowering *self, IrValue x, IrValue y, bool remainder)
{
    IrType type = ir_type_of(self->function, x);
    if (type == IR_B64 && both_fit_b32(self, x, y, true)) {
        x = lower_half(self, x, 0);
        y = lower_half(self, y, 0);
    }
    IrValue x_sign, y_sign;
    IrValue x_size = magnitude_of(self, x, &x_sign), y_size = magnitude_of(self, y, &y_sign);
    IrValue size =
        ir_resize(&self->builder, type, divide_unsigned(self, x_size, y_size, remainder), false);
    IrValue sign = x_sign;
    if (!remainder && y_sign)
        sign = x_sign ? op2(self, IR_XOR, x_sign, y_sign) : y_sign;
    return sign ? lower_apply_sign(self, size, ir_resize(&self->builder, type, sign, true)) : size;
}

static IrValue divide_32(Lowering *self, IrValue x, IrValue y, bool is_signed, bool remainder)
{
    IrOp op = is_signed ? (remainder ? IR_SREM : IR_SDIV) : remainder ? IR_UREM : IR_UDIV;
    if (self->style != LOWER_USUALLY)
        return op2(self, op, x, y);
    if (is_signed ? ir_fits_signed(self->function, x, FLOAT_QUOTIENT_BITS + 1)
                  : ir_fits_unsigned(self->function, x, FLOAT_QUOTIENT_BITS))
        return divide_small(self, x, y, is_signed, remainder);
    return is_signed ? divide_signed(self, x, y, remainder)
                     : divide_unsigned(self, x, y, remainder);
}

IrValue lower_division(Lowering *self, const IrInst *inst)
{
    IrValue x = inst->args[0], y = inst->args[1];
    bool remainder = inst->op == IR_UREM || inst->op == IR_SREM;
    bool is_signed = (inst->op == IR_SDIV || inst->op == IR_SREM) &&
                     !(is_nonnegative(self, x) && is_nonnegative(self, y));
    if (inst->type == IR_B32)
        return divide_32(self, x, y, is_signed, remainder);
    bool can_overflow_b32 = is_signed && !remainder && !ir_fits_signed(self->function, x, 31);
    if (both_fit_b32(self, x, y, is_signed) && !can_overflow_b32) {
        IrValue narrow_x = lower_half(self, x, 0), narrow_y = lower_half(self, y, 0);
        IrValue narrow = divide_32(self, narrow_x, narrow_y, is_signed, remainder);
        return ir_resize(&self->builder, IR_B64, narrow, is_signed);
    }
    return is_signed ? divide_signed(self, x, y, remainder)
                     : divide_unsigned(self, x, y, remainder);
}
