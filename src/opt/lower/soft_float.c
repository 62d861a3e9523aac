/* Float operations for a processor that has little beyond add, multiply and fused multiply-add. */
#include "ir/evaluate.h"
#include "ir/known_bits.h"
#include "opt/lower/lowering.h"

#include <math.h>

typedef struct Format {
    Lowering *self;
    IrType type;
    int digits, max_exponent;
    unsigned field_shift; /* of the exponent, in the upper word */
} Format;

static Format format_of(Lowering *self, IrType type)
{
    return type == IR_B32 ? (Format){self, type, 24, 127, 23} : (Format){self, type, 53, 1023, 20};
}

static IrValue upper_word(Format in, IrValue x)
{
    return in.type == IR_B32 ? x : lower_half(in.self, x, 1);
}

static IrValue with_upper_word(Format in, IrValue x, IrValue upper)
{
    return in.type == IR_B32 ? upper : op2(in.self, IR_PACK, lower_half(in.self, x, 0), upper);
}

static IrValue number(Format in, double value)
{
    return real(in.self, in.type, value);
}

static IrValue choose(Format in, IrValue condition, IrValue if_true, IrValue if_false)
{
    return op3(in.self, IR_SELECT, condition, if_true, if_false);
}

/* c - a * b */
static IrValue residual(Format in, IrValue a, IrValue b, IrValue c)
{
    return op3(in.self, IR_FMA, op1(in.self, IR_FNEG, a), b, c);
}

static IrValue with_sign_of(Format in, IrValue magnitude, IrValue x)
{
    IrValue sign = op_const(in.self, IR_AND, upper_word(in, x), 0x80000000);
    return with_upper_word(in, magnitude, op2(in.self, IR_OR, upper_word(in, magnitude), sign));
}

/* For an exponent in the normal range. */
static IrValue times_power_of_two(Format in, IrValue x, IrValue exponent)
{
    IrValue upper = op_const(in.self, IR_ADD, op_const(in.self, IR_SHL, exponent, in.field_shift),
                             (uint32_t)in.max_exponent << in.field_shift);
    return op2(in.self, IR_FMUL, x, with_upper_word(in, number(in, 0), upper));
}

/* Whether it is the integer part of a float that was clamped to within `limit` of 0. */
static bool is_clamped(const IrFunction *function, IrValue value, double limit)
{
    const IrInst *inst = ir_inst(function, value);
    if (inst->op != IR_F2S)
        return false;
    for (IrOp op = IR_FMIN; op <= IR_FMAX; op++) {
        inst = ir_inst(function, inst->args[0]);
        if (inst->op != op || !ir_is_const(function, inst->args[1]) ||
            !(fabs(ir_float_value(inst->type, ir_inst(function, inst->args[1])->bits)) <= limit))
            return false;
    }
    return true;
}

/* In up to three steps, of which the last is as large as it can be. So if an earlier one rounds to
 * a denormal, the result is 0 either way. */
static IrValue scale(Format in, IrValue x, IrValue exponent)
{
    Lowering *self = in.self;
    if (ir_fits_signed(self->function, exponent, in.type == IR_B32 ? 7 : 10))
        return times_power_of_two(in, x, exponent);
    IrValue most = word(self, (uint32_t)in.max_exponent),
            least = word(self, (uint32_t)(1 - in.max_exponent)), steps[3];
    bool takes_two = is_clamped(self->function, exponent, 2 * (in.max_exponent - 1));
    unsigned count = takes_two ? 2 : 3;
    for (unsigned i = 0; i < count; i++) {
        if (i)
            exponent = op2(self, IR_SUB, exponent, steps[i - 1]);
        steps[i] = i && takes_two ? exponent
                                  : op2(self, IR_SMIN, op2(self, IR_SMAX, exponent, least), most);
    }
    while (count--)
        x = times_power_of_two(in, x, steps[count]);
    return x;
}

typedef struct Parts {
    IrValue mantissa, exponent;
} Parts;

static Parts split(Format in, IrValue x)
{
    Lowering *self = in.self;
    uint32_t all_ones = 2 * (uint32_t)in.max_exponent + 1, half = (uint32_t)in.max_exponent - 1;
    IrValue is_tiny =
        op2(self, IR_FLT, op1(self, IR_FABS, x), number(in, ldexp(1, 1 - in.max_exponent)));
    IrValue normal = choose(in, is_tiny, op2(self, IR_FMUL, x, number(in, ldexp(1, in.digits))), x);
    IrValue upper = upper_word(in, normal);
    IrValue field =
        op_const(self, IR_AND, op_const(self, IR_LSHR, upper, in.field_shift), all_ones);
    IrValue is_ordinary =
        op_const(self, IR_ULT, op_const(self, IR_ADD, field, UINT32_MAX), all_ones - 1);

    IrValue fraction = op_const(self, IR_AND, upper, ~(all_ones << in.field_shift));
    upper = choose(in, is_ordinary, op_const(self, IR_OR, fraction, half << in.field_shift), upper);
    IrValue bias = choose(in, is_tiny, word(self, half + (uint32_t)in.digits), word(self, half));
    IrValue exponent = choose(in, is_ordinary, op2(self, IR_SUB, field, bias), word(self, 0));
    return (Parts){with_upper_word(in, normal, upper), exponent};
}

/* Adding 2^52 and taking it away again rounds a smaller magnitude to the nearest integer. */
static IrValue round_double(Format in, IrOp op, IrValue x)
{
    Lowering *self = in.self;
    IrValue magnitude = op1(self, IR_FABS, x), large = number(in, 0x1p52);
    IrValue rounded = op2(self, IR_FSUB, op2(self, IR_FADD, magnitude, large), large);
    if (op != IR_FRINT) {
        IrValue down = choose(in, op2(self, IR_FLT, magnitude, rounded),
                              op2(self, IR_FSUB, rounded, number(in, 1)), rounded);
        IrValue up = choose(in, op2(self, IR_FLT, rounded, magnitude),
                            op2(self, IR_FADD, rounded, number(in, 1)), rounded);
        IrValue is_negative = op2(self, IR_FLT, x, number(in, 0));
        rounded = op == IR_FTRUNC   ? down
                  : op == IR_FFLOOR ? choose(in, is_negative, up, down)
                                    : choose(in, is_negative, down, up);
    }
    return choose(in, op2(self, IR_FLT, magnitude, large), with_sign_of(in, rounded, x), x);
}

static IrValue estimate(Format in, IrOp op, IrValue x)
{
    if (in.type == IR_B32)
        return op1(in.self, op, x);
    return convert(in.self, IR_FCONVERT, IR_B64,
                   op1(in.self, op, convert(in.self, IR_FCONVERT, IR_B32, x)));
}

/* Scaling a rounded quotient into the denormals rounds it again. That only goes wrong where the
 * first rounding made a tie, and then the remainder says which way the true quotient lay. */
static IrValue scale_quotient(Format in, IrValue quotient, IrValue exponent, IrValue remainder)
{
    Lowering *self = in.self;
    IrValue result = scale(in, quotient, exponent), zero = number(in, 0);
    IrValue lost = op2(self, IR_FSUB, quotient, scale(in, result, negate(self, exponent)));
    IrValue halves = scale(
        in, lost, op_const(self, IR_ADD, exponent, (uint32_t)(in.digits + in.max_exponent - 1)));
    IrValue too_low = op2(self, IR_FEQ, halves, number(in, 1));
    too_low = op2(self, IR_AND, too_low, op2(self, IR_FLT, zero, remainder));
    IrValue too_high = op2(self, IR_FEQ, halves, number(in, -1));
    too_high = op2(self, IR_AND, too_high, op2(self, IR_FLT, remainder, zero));
    IrValue least = ir_const(self->function, in.type, 1);
    IrValue nudge = choose(in, too_high, op1(self, IR_FNEG, least), zero);
    return op2(self, IR_FADD, result, choose(in, too_low, least, nudge));
}

static IrValue divide(Format in, IrValue x, IrValue y)
{
    Lowering *self = in.self;
    Parts above = split(in, x), below = split(in, y);
    IrValue reciprocal = estimate(in, IR_NATIVE_RCP, below.mantissa);
    IrValue rough =
        op2(self, IR_FMUL, above.mantissa, reciprocal); /* right for 0, infinity and NaN */
    IrValue dividend = op1(self, IR_FABS, above.mantissa),
            divisor = op1(self, IR_FABS, below.mantissa);
    reciprocal = op1(self, IR_FABS, reciprocal);
    for (unsigned step = in.type == IR_B32; step < 3; step++)
        reciprocal = op3(self, IR_FMA, residual(in, divisor, reciprocal, number(in, 1)), reciprocal,
                         reciprocal);
    /* Newton's steps round the reciprocal correctly, but for a divisor that is all ones. */
    IrValue is_all_ones = op2(self, IR_FEQ, divisor, number(in, 1 - ldexp(1, -in.digits)));
    reciprocal = choose(in, is_all_ones, number(in, 1 + ldexp(1, 1 - in.digits)), reciprocal);
    IrValue quotient = op2(self, IR_FMUL, dividend, reciprocal);
    for (unsigned step = 0; step < 2; step++)
        quotient =
            op3(self, IR_FMA, residual(in, divisor, quotient, dividend), reciprocal, quotient);

    IrValue exponent = op2(self, IR_SUB, above.exponent, below.exponent);
    IrValue result =
        scale_quotient(in, quotient, exponent, residual(in, divisor, quotient, dividend));
    IrValue is_ordinary = op2(self, IR_FLT, number(in, 0), quotient);
    return choose(in, is_ordinary, with_sign_of(in, result, rough), rough);
}

/* The mantissa that goes with the exponent rounded down to an even one. */
static IrValue mantissa_for_root(Format in, Parts parts)
{
    return times_power_of_two(in, parts.mantissa, op_const(in.self, IR_AND, parts.exponent, 1));
}

/* One step of Goldschmidt's iteration, then Newton's. */
static IrValue square_root(Format in, IrValue x)
{
    Lowering *self = in.self;
    Parts parts = split(in, x);
    IrValue mantissa = mantissa_for_root(in, parts);
    IrValue inverse = estimate(in, IR_NATIVE_RSQRT, mantissa);
    IrValue root = op2(self, IR_FMUL, mantissa, inverse);
    IrValue half_inverse = op2(self, IR_FMUL, inverse, number(in, 0.5));
    IrValue error = residual(in, half_inverse, root, number(in, 0.5));
    root = op3(self, IR_FMA, root, error, root);
    half_inverse = op3(self, IR_FMA, half_inverse, error, half_inverse);
    for (unsigned step = 0; step < 2; step++)
        root = op3(self, IR_FMA, residual(in, root, root, mantissa), half_inverse, root);
    root = times_power_of_two(in, root, op_const(self, IR_ASHR, parts.exponent, 1));
    IrValue is_own_root = op2(self, IR_FEQ, x, number(in, 0));
    is_own_root = op2(self, IR_OR, is_own_root, op2(self, IR_FEQ, x, number(in, INFINITY)));
    return choose(in, is_own_root, x, root);
}

/* One step of third order. The estimate is right as it is for 0, infinity and what has no root. */
static IrValue inverse_square_root(Format in, IrValue x)
{
    Lowering *self = in.self;
    Parts parts = split(in, x);
    IrValue mantissa = mantissa_for_root(in, parts);
    IrValue inverse = estimate(in, IR_NATIVE_RSQRT, mantissa);
    IrValue error = residual(in, op2(self, IR_FMUL, mantissa, inverse), inverse, number(in, 1));
    IrValue series = op3(self, IR_FMA, error, number(in, 0.375), number(in, 0.5));
    IrValue refined = op3(self, IR_FMA, op2(self, IR_FMUL, inverse, error), series, inverse);
    refined =
        times_power_of_two(in, refined, negate(self, op_const(self, IR_ASHR, parts.exponent, 1)));
    return choose(in, op2(self, IR_FEQ, error, error), refined, inverse);
}

IrValue lower_soft_float(Lowering *self, const IrInst *inst)
{
    Format in = format_of(self, ir_type_of(self->function, inst->args[0]));
    switch (inst->op) {
    case IR_FLDEXP:
        return scale(in, inst->args[0], inst->args[1]);
    case IR_FMANTISSA:
        return split(in, inst->args[0]).mantissa;
    case IR_FEXPONENT:
        return split(in, inst->args[0]).exponent;
    case IR_FDIV:
        return divide(in, inst->args[0], inst->args[1]);
    case IR_FSQRT:
        return square_root(in, inst->args[0]);
    case IR_NATIVE_RSQRT:
        return inverse_square_root(in, inst->args[0]);
    default:
        return round_double(in, (IrOp)inst->op, inst->args[0]);
    }
}

/* The product of two halves is exact in a float, but the sum may not be. Rounding it to odd keeps
 * the second rounding right. */
static IrValue fuse_halves(Lowering *self, const IrValue *args)
{
    Format in = format_of(self, IR_B32);
    IrValue product = op2(self, IR_FMUL, args[0], args[1]),
            sum = op2(self, IR_FADD, product, args[2]);
    IrValue taken = op2(self, IR_FSUB, sum, product);
    IrValue error = op2(self, IR_FSUB, product, op2(self, IR_FSUB, sum, taken));
    error = op2(self, IR_FADD, error, op2(self, IR_FSUB, args[2], taken));
    IrValue towards_zero = op_const(self, IR_ASHR, op2(self, IR_XOR, sum, error), 31);
    IrValue odd = op_const(self, IR_OR, op2(self, IR_ADD, sum, towards_zero), 1);
    return choose(in, op2(self, IR_FLT, number(in, 0), op1(self, IR_FABS, error)), odd, sum);
}

IrValue lower_half_arithmetic(Lowering *self, const IrInst *inst)
{
    if (inst->op == IR_FMAD)
        return op2(self, IR_FADD, op2(self, IR_FMUL, inst->args[0], inst->args[1]), inst->args[2]);
    IrValue args[IR_INLINE_ARGS] = {0};
    for (uint32_t i = 0; i < inst->arg_count; i++)
        args[i] = convert(self, IR_FCONVERT, IR_B32, inst->args[i]);
    if (inst->type == IR_B1)
        return op2(self, (IrOp)inst->op, args[0], args[1]);
    IrValue result =
        inst->op == IR_FMA ? fuse_halves(self, args) : op1(self, (IrOp)inst->op, args[0]);
    return convert(self, IR_FCONVERT, IR_B16, result);
}
