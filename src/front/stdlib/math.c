/* The common functions, the math functions that need no approximation, and the native ones. */
#include "front/stdlib/call.h"

IrValue std_copysign(IrBuilder *builder, IrValue magnitude, IrValue sign)
{
    IrValue differing = ir_binary(builder, IR_XOR, magnitude, sign);
    IrValue flip = ir_binary_const(builder, IR_AND, differing, std_sign_bit(builder, sign));
    return ir_binary(builder, IR_XOR, magnitude, flip);
}

IrValue std_is_infinite(IrBuilder *builder, IrValue value)
{
    return std_binary_float(builder, IR_FEQ, ir_unary(builder, IR_FABS, value), INFINITY);
}

static IrValue pick_float(IrBuilder *builder, IrValue condition, double yes, IrValue no)
{
    return std_pick(builder, condition, std_float(builder, no, yes), no);
}

static IrValue clamp(const StdCall *call, IrValue value, IrValue least, IrValue most)
{
    value = std_relaxed(call, std_op_for(IR_UMAX, call->kind), value, least, 0);
    return std_relaxed(call, std_op_for(IR_UMIN, call->kind), value, most, 0);
}

static IrValue smoothstep(const StdCall *call, const IrValue *x)
{
    IrBuilder *builder = call->builder;
    IrValue along = std_relaxed(call, IR_FSUB, x[2], x[0], 0);
    IrValue span = std_relaxed(call, IR_FSUB, x[1], x[0], 0);
    IrValue zero = std_float(builder, span, 0), one = std_float(builder, span, 1);
    IrValue t = clamp(call, std_relaxed(call, IR_FDIV, along, span, 0), zero, one);
    IrValue three = std_float(builder, t, 3);
    IrValue slope = std_relaxed(call, IR_FMAD, t, std_float(builder, t, -2), three);
    return std_relaxed(call, IR_FMUL, std_relaxed(call, IR_FMUL, t, t, 0), slope, 0);
}

static IrValue sign(IrBuilder *builder, IrValue x)
{
    IrValue unit = std_copysign(builder, std_float(builder, x, 1), x);
    IrValue result = std_pick(builder, std_binary_float(builder, IR_FEQ, x, 0), x, unit);
    return pick_float(builder, ir_binary(builder, IR_FNE, x, x), 0, result);
}

IrValue std_common(const StdCall *call, const IrValue *x)
{
    IrBuilder *builder = call->builder;
    switch (call->name.function) {
    case STD_min:
        return std_relaxed(call, std_op_for(IR_UMIN, call->kind), x[0], x[1], 0);
    case STD_max:
        return std_relaxed(call, std_op_for(IR_UMAX, call->kind), x[0], x[1], 0);
    case STD_clamp:
        return clamp(call, x[0], x[1], x[2]);
    case STD_degrees:
        return std_relaxed(call, IR_FMUL, x[0], std_float(builder, x[0], 180 / M_PI), 0);
    case STD_radians:
        return std_relaxed(call, IR_FMUL, x[0], std_float(builder, x[0], M_PI / 180), 0);
    case STD_mix:
        return std_relaxed(call, IR_FMAD, std_relaxed(call, IR_FSUB, x[1], x[0], 0), x[2], x[0]);
    case STD_step: {
        IrValue below = ir_binary(builder, IR_FLT, x[1], x[0]);
        return pick_float(builder, below, 0, std_float(builder, x[0], 1));
    }
    case STD_smoothstep:
        return smoothstep(call, x);
    default:
        return sign(builder, x[0]);
    }
}

static IrValue round_half_away(IrBuilder *builder, IrValue x)
{
    IrValue whole = ir_unary(builder, IR_FTRUNC, x);
    IrValue rest = ir_unary(builder, IR_FABS, ir_binary(builder, IR_FSUB, x, whole));
    IrValue away = ir_binary(builder, IR_FLE, std_float(builder, x, 0.5), rest);
    IrValue step = pick_float(builder, away, 1, std_float(builder, x, 0));
    return ir_binary(builder, IR_FADD, whole, std_copysign(builder, step, x));
}

/* maxmag for IR_FMAX, minmag for IR_FMIN. */
static IrValue by_magnitude(IrBuilder *builder, IrOp op, IrValue x, IrValue y)
{
    IrValue first = ir_unary(builder, IR_FABS, x), second = ir_unary(builder, IR_FABS, y);
    if (op == IR_FMAX)
        SWAP(IrValue, first, second);
    IrValue result = ir_binary(builder, op, x, y);
    result = std_pick(builder, ir_binary(builder, IR_FLT, first, second), x, result);
    return std_pick(builder, ir_binary(builder, IR_FLT, second, first), y, result);
}

static IrValue next_after(IrBuilder *builder, IrValue x, IrValue y)
{
    IrValue rising = ir_binary(builder, IR_FLT, x, y);
    IrValue falling = ir_binary(builder, IR_FLT, y, x);
    IrValue outwards = ir_binary(builder, IR_XOR, rising, std_is_negative(builder, x));
    IrValue further = ir_binary_const(builder, IR_ADD, x, 1);
    IrValue next = std_pick(builder, outwards, further, ir_binary_const(builder, IR_SUB, x, 1));
    IrValue least = std_copysign(builder, std_int(builder, x, 1), y);
    next = std_pick(builder, std_binary_float(builder, IR_FEQ, x, 0), least, next);
    IrValue equal_or_nan = std_pick(builder, ir_binary(builder, IR_FNE, x, x), x, y);
    return std_pick(builder, ir_binary(builder, IR_OR, rising, falling), next, equal_or_nan);
}

static IrValue fract(IrBuilder *builder, IrValue x, IrValue *whole)
{
    *whole = ir_unary(builder, IR_FFLOOR, x);
    IrValue rest = ir_binary(builder, IR_FSUB, x, *whole);
    double below_one = 1 - ldexp(1, -(int)std_precision(std_type_of(builder, x)));
    rest = pick_float(builder, std_binary_float(builder, IR_FEQ, rest, 1), below_one, rest);
    IrValue is_zero = std_binary_float(builder, IR_FEQ, x, 0);
    IrValue keeps_sign = ir_binary(builder, IR_OR, is_zero, std_is_infinite(builder, x));
    IrValue zero = ir_binary_const(builder, IR_AND, x, std_sign_bit(builder, x));
    return std_pick(builder, keeps_sign, zero, rest);
}

static IrValue split_at_point(IrBuilder *builder, IrValue x, IrValue *whole)
{
    *whole = ir_unary(builder, IR_FTRUNC, x);
    IrValue rest = ir_binary(builder, IR_FSUB, x, *whole);
    return std_copysign(builder, pick_float(builder, std_is_infinite(builder, x), 0, rest), x);
}

/* ldexp, frexp, ilogb and logb, of a float or a double. */
static IrValue with_exponent(const StdCall *call, IrValue x, IrValue scale, IrValue *second)
{
    IrBuilder *builder = call->builder;
    if (call->name.function == STD_ldexp)
        return ir_binary(builder, IR_FLDEXP, x, scale);
    IrValue exponent = ir_convert(builder, IR_FEXPONENT, IR_B32, x);
    if (call->name.function == STD_frexp) {
        *second = exponent;
        return ir_unary(builder, IR_FMANTISSA, x);
    }
    exponent = ir_binary_const(builder, IR_SUB, exponent, 1);
    IrValue magnitude = ir_unary(builder, IR_FABS, x);
    IrValue is_finite = std_binary_float(builder, IR_FLT, magnitude, INFINITY);
    IrValue is_zero = std_binary_float(builder, IR_FEQ, x, 0);
    if (call->name.function == STD_ilogb) {
        exponent = std_pick(builder, is_zero, std_int(builder, exponent, INT32_MIN), exponent);
        return std_pick(builder, is_finite, exponent, std_int(builder, exponent, INT32_MAX));
    }
    exponent = ir_convert(builder, IR_S2F, std_type_of(builder, x), exponent);
    exponent = pick_float(builder, is_zero, -INFINITY, exponent);
    return std_pick(builder, is_finite, exponent, magnitude);
}

IrValue std_math(const StdCall *call, const IrValue *x, IrValue *second)
{
    IrBuilder *builder = call->builder;
    switch (call->name.function) {
    case STD_copysign:
        return std_copysign(builder, x[0], x[1]);
    case STD_round:
        return round_half_away(builder, x[0]);
    case STD_fdim: {
        IrValue difference = ir_binary(builder, IR_FSUB, x[0], x[1]);
        return pick_float(builder, ir_binary(builder, IR_FLE, x[0], x[1]), 0, difference);
    }
    case STD_maxmag:
        return by_magnitude(builder, IR_FMAX, x[0], x[1]);
    case STD_minmag:
        return by_magnitude(builder, IR_FMIN, x[0], x[1]);
    case STD_nextafter:
        return next_after(builder, x[0], x[1]);
    case STD_nan: {
        IrType type = std_type_of(builder, x[0]);
        uint64_t quiet = UINT64_C(1) << (std_precision(type) - 2);
        IrValue payload = ir_binary_const(builder, IR_AND, x[0], quiet - 1);
        return ir_binary_const(builder, IR_OR, payload, std_infinity_bits(type) | quiet);
    }
    case STD_fract:
        return fract(builder, x[0], second);
    case STD_modf:
        return split_at_point(builder, x[0], second);
    default: {
        ScalarKind wide = MAX(call->kind, SCALAR_F32);
        IrValue result =
            with_exponent(call, std_convert(builder, x[0], call->kind, wide), x[1], second);
        bool is_integer = call->name.function == STD_ilogb;
        return is_integer ? result : std_convert(builder, result, wide, call->kind);
    }
    }
}

static IrValue native_exp(IrBuilder *builder, IrValue x, double log2_of_base)
{
    return ir_unary(builder, IR_NATIVE_EXP2, std_binary_float(builder, IR_FMUL, x, log2_of_base));
}

static IrValue native_log(IrBuilder *builder, IrValue x, double log_of_2)
{
    return std_binary_float(builder, IR_FMUL, ir_unary(builder, IR_NATIVE_LOG2, x), log_of_2);
}

static IrValue native_divide(IrBuilder *builder, IrValue x, IrValue y)
{
    return ir_binary(builder, IR_FMUL, x, ir_unary(builder, IR_NATIVE_RCP, y));
}

IrValue std_native(const StdCall *call, StdFunction function, const IrValue *x)
{
    IrBuilder *builder = call->builder;
    switch (function) {
    case STD_native_recip:
        return ir_unary(builder, IR_NATIVE_RCP, x[0]);
    case STD_native_sqrt:
        return ir_unary(builder, IR_NATIVE_SQRT, x[0]);
    case STD_native_rsqrt:
        return ir_unary(builder, IR_NATIVE_RSQRT, x[0]);
    case STD_native_exp2:
        return ir_unary(builder, IR_NATIVE_EXP2, x[0]);
    case STD_native_exp:
        return native_exp(builder, x[0], M_LOG2E);
    case STD_native_exp10:
        return native_exp(builder, x[0], M_LN10 / M_LN2);
    case STD_native_log2:
        return ir_unary(builder, IR_NATIVE_LOG2, x[0]);
    case STD_native_log:
        return native_log(builder, x[0], M_LN2);
    case STD_native_log10:
        return native_log(builder, x[0], M_LN2 / M_LN10);
    case STD_native_powr: {
        IrValue logarithm = ir_unary(builder, IR_NATIVE_LOG2, x[0]);
        return ir_unary(builder, IR_NATIVE_EXP2, ir_binary(builder, IR_FMUL, logarithm, x[1]));
    }
    case STD_native_sin:
        return ir_unary(builder, IR_NATIVE_SIN, x[0]);
    case STD_native_cos:
        return ir_unary(builder, IR_NATIVE_COS, x[0]);
    case STD_native_tan: {
        IrValue sine = ir_unary(builder, IR_NATIVE_SIN, x[0]);
        return native_divide(builder, sine, ir_unary(builder, IR_NATIVE_COS, x[0]));
    }
    case STD_native_divide:
        return native_divide(builder, x[0], x[1]);
    default: /* half_divide, which must take a divisor whose reciprocal is denormal */
        return ir_op_with(builder, IR_FDIV, IR_INEXACT, x[0], x[1], 0);
    }
}
