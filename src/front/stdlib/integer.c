/* The integer functions. Each works in its argument's own width. */
#include "front/stdlib/call.h"

IrOp std_op_for(IrOp unsigned_op, ScalarKind kind)
{
    bool is_float = scalar_is_float(kind), is_signed = scalar_is_signed_integer(kind);
    switch (unsigned_op) {
    case IR_ADD:
        return is_float ? IR_FADD : IR_ADD;
    case IR_UMIN:
        return is_float ? IR_FMIN : is_signed ? IR_SMIN : IR_UMIN;
    case IR_UMAX:
        return is_float ? IR_FMAX : is_signed ? IR_SMAX : IR_UMAX;
    case IR_UMULHI:
        return is_signed ? IR_SMULHI : IR_UMULHI;
    default:
        return is_signed ? IR_ASHR : IR_LSHR;
    }
}

static IrValue typed(const StdCall *call, IrOp unsigned_op, IrValue a, IrValue b)
{
    return ir_binary(call->builder, std_op_for(unsigned_op, call->kind), a, b);
}

/* All ones for a negative value, else 0. */
static IrValue sign_mask(IrBuilder *builder, IrValue value)
{
    return ir_binary_const(builder, IR_ASHR, value, std_bits_of(builder, value) - 1);
}

/* The least or the greatest signed integer, whichever has the sign of `value`. */
static IrValue signed_limit(IrBuilder *builder, IrValue value)
{
    uint64_t greatest = std_sign_bit(builder, value) - 1;
    return ir_binary_const(builder, IR_XOR, sign_mask(builder, value), greatest);
}

/* A sum overflows if its sign differs from both terms'; a difference, if a's differs from both. */
static IrValue saturating_signed(IrBuilder *builder, IrOp op, IrValue a, IrValue b)
{
    IrValue wrapped = ir_binary(builder, op, a, b);
    IrValue first = ir_binary(builder, IR_XOR, a, wrapped);
    IrValue second = ir_binary(builder, IR_XOR, b, op == IR_ADD ? wrapped : a);
    IrValue overflows = std_is_negative(builder, ir_binary(builder, IR_AND, first, second));
    return std_pick(builder, overflows, signed_limit(builder, a), wrapped);
}

/* The exact result fits in 32 bits, and is clamped there. */
static IrValue saturating_narrow(IrBuilder *builder, IrOp op, IrValue a, IrValue b, bool is_signed)
{
    uint64_t greatest = low_mask(std_bits_of(builder, a) - is_signed);
    IrValue exact = ir_resize(builder, IR_B32, a, is_signed);
    exact = ir_binary(builder, op, exact, ir_resize(builder, IR_B32, b, is_signed));
    if (is_signed || op == IR_SUB)
        exact = ir_binary_const(builder, IR_SMAX, exact, is_signed ? (uint32_t)~greatest : 0);
    if (is_signed || op == IR_ADD)
        exact = ir_binary_const(builder, IR_SMIN, exact, greatest);
    return ir_convert(builder, IR_TRUNC, std_type_of(builder, a), exact);
}

static IrValue saturating(const StdCall *call, IrOp op, IrValue a, IrValue b)
{
    IrBuilder *builder = call->builder;
    if (std_bits_of(builder, a) < 32)
        return saturating_narrow(builder, op, a, b, scalar_is_signed_integer(call->kind));
    if (scalar_is_signed_integer(call->kind))
        return saturating_signed(builder, op, a, b);
    IrValue safe = op == IR_ADD ? ir_binary(builder, IR_UMIN, a, ir_unary(builder, IR_NOT, b))
                                : ir_binary(builder, IR_UMAX, a, b);
    return ir_binary(builder, op, safe, b);
}

/* Works out both halves of a * b + c, and sees whether the upper one says anything. */
static IrValue mad_sat(const StdCall *call, const IrValue *x)
{
    IrBuilder *builder = call->builder;
    IrValue low = ir_binary(builder, IR_ADD, ir_binary(builder, IR_MUL, x[0], x[1]), x[2]);
    IrValue carry = ir_binary(builder, IR_ULT, low, x[2]);
    carry = ir_convert(builder, IR_ZEXT, std_type_of(builder, low), carry);
    IrValue high = ir_binary(builder, IR_ADD, typed(call, IR_UMULHI, x[0], x[1]), carry);
    if (!scalar_is_signed_integer(call->kind)) {
        IrValue fits = ir_binary_const(builder, IR_EQ, high, 0);
        return std_pick(builder, fits, low, std_int(builder, low, UINT64_MAX));
    }
    high = ir_binary(builder, IR_ADD, high, sign_mask(builder, x[2]));
    IrValue fits = ir_binary(builder, IR_EQ, high, sign_mask(builder, low));
    return std_pick(builder, fits, low, signed_limit(builder, high));
}

/* a + b is 2 (a & b) + (a ^ b), and also 2 (a | b) - (a ^ b). */
static IrValue average(const StdCall *call, IrValue a, IrValue b, bool round_up)
{
    IrBuilder *builder = call->builder;
    IrValue differing = ir_binary(builder, IR_XOR, a, b);
    IrValue half = ir_binary_const(builder, std_op_for(IR_LSHR, call->kind), differing, 1);
    IrValue base = ir_binary(builder, round_up ? IR_OR : IR_AND, a, b);
    return ir_binary(builder, round_up ? IR_SUB : IR_ADD, base, half);
}

static IrValue upsample(IrBuilder *builder, IrValue high, IrValue low)
{
    IrType wide = std_type_of(builder, low) + 1;
    unsigned bits = std_bits_of(builder, low);
    high = ir_binary_const(builder, IR_SHL, ir_resize(builder, wide, high, false), bits);
    return ir_binary(builder, IR_OR, high, ir_resize(builder, wide, low, false));
}

IrValue std_integer(const StdCall *call, const IrValue *x)
{
    IrBuilder *builder = call->builder;
    switch (call->name.function) {
    case STD_abs:
        if (!scalar_is_signed_integer(call->kind))
            return x[0];
        return ir_binary(builder, IR_SMAX, x[0], std_negate(builder, x[0]));
    case STD_abs_diff: {
        IrValue greater = typed(call, IR_UMAX, x[0], x[1]);
        return ir_binary(builder, IR_SUB, greater, typed(call, IR_UMIN, x[0], x[1]));
    }
    case STD_add_sat:
        return saturating(call, IR_ADD, x[0], x[1]);
    case STD_sub_sat:
        return saturating(call, IR_SUB, x[0], x[1]);
    case STD_hadd:
        return average(call, x[0], x[1], false);
    case STD_rhadd:
        return average(call, x[0], x[1], true);
    case STD_mul_hi:
        return typed(call, IR_UMULHI, x[0], x[1]);
    case STD_mad_hi:
        return ir_binary(builder, IR_ADD, typed(call, IR_UMULHI, x[0], x[1]), x[2]);
    case STD_mad24:
        return ir_binary(builder, IR_ADD, ir_binary(builder, IR_MUL, x[0], x[1]), x[2]);
    case STD_mad_sat:
        return mad_sat(call, x);
    case STD_rotate: {
        IrValue right = std_negate(builder, ir_resize(builder, IR_B32, x[1], false));
        return ir_ternary(builder, IR_FUNNEL, x[0], x[0], right);
    }
    default:
        return upsample(builder, x[0], x[1]);
    }
}
