/* Conversions between arithmetic types: C's own, and convert_* with its rounding and saturation.
 * The IR rounds only to nearest, so a directed rounding corrects the last place afterwards. */
#include "front/stdlib/call.h"

static IrValue integer_to_float(IrBuilder *builder, IrValue value, bool is_signed, IrType to)
{
    if (std_type_of(builder, value) < IR_B32)
        value = ir_resize(builder, IR_B32, value, is_signed);
    return ir_convert(builder, is_signed ? IR_S2F : IR_U2F, to, value);
}

static IrValue float_to_integer(IrBuilder *builder, IrValue value, ScalarKind to)
{
    IrType type = std_ir_type(to);
    IrOp op = to == SCALAR_U32 || to == SCALAR_U64 ? IR_F2U : IR_F2S;
    return ir_resize(builder, type, ir_convert(builder, op, MAX(type, IR_B32), value), false);
}

IrValue std_convert(IrBuilder *builder, IrValue value, ScalarKind from, ScalarKind to)
{
    if (from == to)
        return value;
    if (to == SCALAR_BOOL)
        return ir_binary_const(builder, scalar_is_float(from) ? IR_FNE : IR_NE, value, 0);
    IrType type = std_ir_type(to);
    if (scalar_is_float(from)) {
        return scalar_is_float(to) ? ir_convert(builder, IR_FCONVERT, type, value)
                                   : float_to_integer(builder, value, to);
    }
    bool is_signed = scalar_is_signed_integer(from);
    return scalar_is_float(to) ? integer_to_float(builder, value, is_signed, type)
                               : ir_resize(builder, type, value, is_signed);
}

static IrValue saturate_integer(IrBuilder *builder, IrValue value, ScalarKind from, ScalarKind to)
{
    uint64_t most = std_integer_max(to);
    if (scalar_is_signed_integer(from) && !scalar_is_signed_integer(to))
        value = ir_binary_const(builder, IR_SMAX, value, 0);
    else if (scalar_is_signed_integer(from) && to < from)
        value = ir_binary_const(builder, IR_SMAX, value, ~most);
    if (most < std_integer_max(from))
        value = ir_binary_const(builder, std_op_for(IR_UMIN, from), value, most);
    return std_convert(builder, value, from, to);
}

static IrValue saturate_float(IrBuilder *builder, IrValue value, ScalarKind from, ScalarKind to)
{
    bool is_signed = scalar_is_signed_integer(to);
    if (scalar_bytes(to) <= 4) {
        ScalarKind word = is_signed ? SCALAR_I32 : SCALAR_U32;
        return saturate_integer(builder, float_to_integer(builder, value, word), word, to);
    }
    value = std_convert(builder, value, from, MAX(from, SCALAR_F32));
    IrValue result = float_to_integer(builder, value, to);
    IrValue limit = std_float(builder, value, is_signed ? 0x1p63 : 0x1p64);
    IrValue too_high = ir_binary(builder, IR_FLE, limit, value);
    result = std_pick(builder, too_high, std_int(builder, result, std_integer_max(to)), result);
    IrValue too_low = std_binary_float(builder, IR_FLT, value, is_signed ? -0x1p63 : 0);
    result =
        std_pick(builder, too_low, std_int(builder, result, is_signed ? INT64_MIN : 0), result);
    IrValue is_nan = ir_binary(builder, IR_FNE, value, value);
    return std_pick(builder, is_nan, std_int(builder, result, 0), result);
}

static IrValue round_to_whole(IrBuilder *builder, IrValue value, StdRounding rounding)
{
    static const uint8_t ops[] = {
        [STD_ROUND_NEAREST] = IR_FRINT, [STD_ROUND_UP] = IR_FCEIL, [STD_ROUND_DOWN] = IR_FFLOOR};
    return ops[rounding] ? ir_unary(builder, ops[rounding], value) : value;
}

/* Whether a directed rounding takes a value of this sign away from zero. */
static IrValue rounds_outwards(IrBuilder *builder, IrValue is_negative, StdRounding rounding)
{
    if (rounding == STD_ROUND_TO_ZERO)
        return std_int(builder, is_negative, false);
    return rounding == STD_ROUND_DOWN ? is_negative : ir_unary(builder, IR_NOT, is_negative);
}

/* Moves a float one place from zero (IR_ADD) or towards it (IR_SUB) where both conditions hold. */
static IrValue step_if(IrBuilder *builder, IrOp op, IrValue value, IrValue first, IrValue second)
{
    IrValue both = ir_binary(builder, IR_AND, first, second);
    IrValue step = ir_convert(builder, IR_ZEXT, std_type_of(builder, value), both);
    return ir_binary(builder, op, value, step);
}

static IrValue narrow_directed(IrBuilder *builder, IrValue value, IrType to, StdRounding rounding)
{
    IrValue nearest = ir_convert(builder, IR_FCONVERT, to, value);
    IrValue widened = ir_convert(builder, IR_FCONVERT, std_type_of(builder, value), nearest);
    IrValue got = ir_unary(builder, IR_FABS, widened);
    IrValue wanted = ir_unary(builder, IR_FABS, value);
    IrValue outwards = rounds_outwards(builder, std_is_negative(builder, nearest), rounding);
    IrValue inwards = ir_unary(builder, IR_NOT, outwards);
    nearest = step_if(builder, IR_ADD, nearest, outwards, ir_binary(builder, IR_FLT, got, wanted));
    return step_if(builder, IR_SUB, nearest, inwards, ir_binary(builder, IR_FLT, wanted, got));
}

/* Clears the bits of the magnitude that don't fit, so that the conversion itself is exact. */
static IrValue integer_to_float_directed(IrBuilder *builder, IrValue value, bool is_signed,
                                         IrType to, StdRounding rounding)
{
    IrType type = MAX(std_type_of(builder, value), IR_B32);
    value = ir_resize(builder, type, value, is_signed);
    IrValue is_negative =
        is_signed ? std_is_negative(builder, value) : ir_const(builder->function, IR_B1, false);
    IrValue magnitude =
        is_signed ? ir_binary(builder, IR_SMAX, value, std_negate(builder, value)) : value;
    if (to == IR_B16) /* anything larger rounds as this does */
        magnitude = ir_binary_const(builder, IR_UMIN, magnitude, UINT16_MAX);

    IrValue zeros = ir_resize(builder, IR_B32, ir_unary(builder, IR_CLZ, magnitude), false);
    IrValue low_bits = std_int(builder, value, low_mask(ir_type_bits(type) - std_precision(to)));
    IrValue excess = ir_binary(builder, IR_LSHR, low_bits, zeros);
    IrValue dropped = ir_binary(builder, IR_AND, magnitude, excess);
    IrValue kept = ir_binary(builder, IR_XOR, magnitude, dropped);
    IrValue result = ir_convert(builder, IR_U2F, to, kept);

    IrValue outwards = rounds_outwards(builder, is_negative, rounding);
    IrValue inexact = ir_binary_const(builder, IR_NE, dropped, 0);
    result = step_if(builder, IR_ADD, result, outwards, inexact);
    return std_pick(builder, is_negative, ir_unary(builder, IR_FNEG, result), result);
}

IrValue std_convert_as_named(const StdCall *call, IrValue value, ScalarKind from, ScalarKind to)
{
    IrBuilder *builder = call->builder;
    StdRounding rounding = call->name.rounding;
    IrType type = std_ir_type(to);
    if (!scalar_is_float(to)) {
        if (scalar_is_float(from))
            value = round_to_whole(builder, value, rounding);
        if (call->name.saturate) {
            return scalar_is_float(from) ? saturate_float(builder, value, from, to)
                                         : saturate_integer(builder, value, from, to);
        }
    } else if (rounding > STD_ROUND_NEAREST) {
        if (scalar_is_float(from) && to < from)
            return narrow_directed(builder, value, type, rounding);
        if (!scalar_is_float(from) && 8 * scalar_bytes(from) > std_precision(type)) {
            bool is_signed = scalar_is_signed_integer(from);
            return integer_to_float_directed(builder, value, is_signed, type, rounding);
        }
    }
    return std_convert(builder, value, from, to);
}
