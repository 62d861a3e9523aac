/* Division and remainder by a constant, as a multiplication by its reciprocal, after Granlund and
 * Montgomery, "Division by Invariant Integers using Multiplication" (1994). */
#include "opt/passes.h"

#include "ir/known_bits.h"
#include "opt/rewrite.h"

typedef unsigned __int128 Wide;

/* x / divisor is the high half of x * multiplier, shifted right. */
typedef struct Reciprocal {
    uint64_t multiplier; /* 0 if it would need one bit more than the type has */
    unsigned shift;
} Reciprocal;

/* For dividends up to 2^`dividend_bits`, and a divisor that is no power of two. */
static Reciprocal find_reciprocal(uint64_t divisor, unsigned type_bits, unsigned dividend_bits)
{
    for (unsigned shift = 0; shift <= log2_floor(divisor); shift++) {
        Wide scale = (Wide)1 << (type_bits + shift);
        Wide multiplier = scale / divisor + 1;
        if (multiplier * divisor - scale <= scale >> dividend_bits)
            return (Reciprocal){(uint64_t)multiplier, shift};
    }
    return (Reciprocal){0};
}

static IrValue divide_unsigned(IrBuilder *builder, IrValue x, uint64_t divisor)
{
    if (is_power_of_two(divisor))
        return ir_binary_const(builder, IR_LSHR, x, log2_floor(divisor));
    unsigned bits = ir_type_bits(ir_type_of(builder->function, x));
    unsigned dividend_bits = log2_floor(~ir_known_bits(builder->function, x).zeros | 1) + 1;
    Reciprocal reciprocal = find_reciprocal(divisor, bits, dividend_bits);
    if (!reciprocal.multiplier && divisor % 2 == 0) {
        unsigned zeros = trailing_zeros(divisor);
        x = ir_binary_const(builder, IR_LSHR, x, zeros);
        reciprocal = find_reciprocal(divisor >> zeros, bits, dividend_bits - zeros);
    }
    if (reciprocal.multiplier)
        return ir_binary_const(builder, IR_LSHR,
                               ir_binary_const(builder, IR_UMULHI, x, reciprocal.multiplier),
                               reciprocal.shift);

    /* The multiplier's top bit is an addition of x, halved first so that it can't overflow. */
    unsigned shift = log2_floor(divisor);
    Wide excess = ((Wide)2 << shift) - divisor;
    IrValue high =
        ir_binary_const(builder, IR_UMULHI, x, (uint64_t)((excess << bits) / divisor) + 1);
    IrValue half = ir_binary_const(builder, IR_LSHR, ir_binary(builder, IR_SUB, x, high), 1);
    return ir_binary_const(builder, IR_LSHR, ir_binary(builder, IR_ADD, half, high), shift);
}

static IrValue divide_signed(IrBuilder *builder, IrValue x, uint64_t magnitude)
{
    if (magnitude == 1)
        return x;
    unsigned bits = ir_type_bits(ir_type_of(builder->function, x));
    if (is_power_of_two(magnitude)) {
        unsigned shift = log2_floor(magnitude);
        IrValue sign = shift > 1 ? ir_binary_const(builder, IR_ASHR, x, bits - 1) : x;
        IrValue bias = ir_binary_const(builder, IR_LSHR, sign, bits - shift);
        return ir_binary_const(builder, IR_ASHR, ir_binary(builder, IR_ADD, x, bias), shift);
    }
    Reciprocal reciprocal = find_reciprocal(magnitude, bits, bits - 1);
    IrValue high = ir_binary_const(builder, IR_SMULHI, x, reciprocal.multiplier);
    if (reciprocal.multiplier >> (bits - 1))
        high = ir_binary(builder, IR_ADD, high, x);
    IrValue rounded_down = ir_binary_const(builder, IR_ASHR, high, reciprocal.shift);
    return ir_binary(builder, IR_ADD, rounded_down, ir_binary_const(builder, IR_LSHR, x, bits - 1));
}

static bool is_division_by_constant(const IrFunction *function, const IrInst *inst)
{
    return (inst->op == IR_UDIV || inst->op == IR_SDIV || inst->op == IR_UREM ||
            inst->op == IR_SREM) &&
           ir_is_const(function, inst->args[1]) && ir_inst(function, inst->args[1])->bits;
}

static IrValue expand(IrBuilder *builder, IrOp op, IrValue x, uint64_t divisor)
{
    IrFunction *function = builder->function;
    IrType type = ir_type_of(function, x);
    unsigned bits = ir_type_bits(type);
    bool is_signed = op == IR_SDIV || op == IR_SREM;
    bool is_negative = is_signed && sign_extend(divisor, bits) < 0;
    uint64_t magnitude = is_negative ? -(uint64_t)sign_extend(divisor, bits) : divisor;
    is_signed &= !ir_fits_unsigned(function, x, bits - 1);

    bool fits_32_bits = !is_signed && magnitude <= UINT32_MAX && ir_fits_unsigned(function, x, 32);
    x = ir_resize(builder, type < IR_B64 || fits_32_bits ? IR_B32 : IR_B64, x, is_signed);
    IrValue result =
        is_signed ? divide_signed(builder, x, magnitude) : divide_unsigned(builder, x, magnitude);
    bool is_remainder = op == IR_UREM || op == IR_SREM;
    if (is_remainder && !is_signed && is_power_of_two(magnitude))
        result = ir_binary_const(builder, IR_AND, x, magnitude - 1);
    else if (is_remainder)
        result = ir_binary(builder, IR_SUB, x, ir_binary_const(builder, IR_MUL, result, magnitude));
    result = ir_resize(builder, type, result, false);
    if (is_negative && !is_remainder)
        result = ir_binary(builder, IR_SUB, ir_const(function, type, 0), result);
    return result;
}

static bool expand_division(Rewriter *rewriter, IrValue value, void *data)
{
    (void)data;
    const IrInst *inst = ir_inst(rewriter->function, value);
    if (!is_division_by_constant(rewriter->function, inst))
        return false;
    IrValue result = expand(&rewriter->builder, inst->op, inst->args[0],
                            ir_inst(rewriter->function, inst->args[1])->bits);
    rewrite_replace(rewriter, value, &result);
    return true;
}

bool opt_expand_divisions(IrFunction *function)
{
    if (!has_inst(function, is_division_by_constant))
        return false;
    Arena *scratch = arena_create(ir_job(function));
    rewrite_function(function, scratch, expand_division, NULL);
    arena_destroy(scratch);
    return true;
}
