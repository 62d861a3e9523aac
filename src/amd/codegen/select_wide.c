/* 64-bit integers and addresses, mostly as pairs of 32-bit operations, so that a half which is
 * constant or unread costs nothing. */
#include "amd/codegen/selector.h"
#include "base/bitset.h"
#include "ir/known_bits.h"

static bool is_constant(Wide wide)
{
    return wide.low.kind == MACH_CONSTANT && wide.high.kind == MACH_CONSTANT;
}

static uint64_t bits_of(Wide constant)
{
    return (uint64_t)constant.high.value << 32 | constant.low.value;
}

static Wide add_or_subtract(Selector *sel, IrOp op, Wide a, Wide b)
{
    bool adds = op == IR_ADD;
    if (is_constant(a) && is_constant(b))
        return wide_constant(adds ? bits_of(a) + bits_of(b) : bits_of(a) - bits_of(b));
    if (word_is(b.low, 0) || (adds && word_is(a.low, 0)))
        return (Wide){word_is(b.low, 0) ? a.low : b.low, sel_binary(sel, op, a.high, b.high)};
    if (!sel_has_vgpr(sel, a) && !sel_has_vgpr(sel, b)) {
        Word low = sel_op2(sel, adds ? AMD_S_ADD_U32 : AMD_S_SUB_U32, a.low, b.low);
        return (Wide){low, sel_op2(sel, adds ? AMD_S_ADDC_U32 : AMD_S_SUBB_U32, a.high, b.high)};
    }
    Wide carry;
    Source lows[] = {plain(narrow(a.low)), plain(narrow(b.low))};
    Word low = sel_alu(sel, adds ? AMD_V_ADD_CO_U32 : AMD_V_SUB_CO_U32, lows, &carry).low;
    Source highs[] = {plain(narrow(a.high)), plain(narrow(b.high)), plain(carry)};
    return (Wide){low,
                  sel_alu(sel, adds ? AMD_V_ADD_CO_CI_U32 : AMD_V_SUB_CO_CI_U32, highs, NULL).low};
}

Wide sel_add_wide(Selector *sel, Wide a, Wide b)
{
    return add_or_subtract(sel, IR_ADD, a, b);
}

Wide sel_multiply_words(Selector *sel, Word a, Word b, bool is_signed, Wide addend)
{
    if (!is_signed && word_is(b, 1) && addend.high.kind != MACH_UNDEF)
        return sel_add_wide(sel, (Wide){a, mach_constant(0)}, addend);
    if (sel_is_vgpr(sel, a) || sel_is_vgpr(sel, b)) {
        Source sources[] = {plain(narrow(a)), plain(narrow(b)), plain(addend)};
        return sel_alu(sel, is_signed ? AMD_V_MAD_I64_I32 : AMD_V_MAD_U64_U32, sources, NULL);
    }
    Word low = sel_binary(sel, IR_MUL, a, b);
    Word high = sel_binary(sel, is_signed ? IR_SMULHI : IR_UMULHI, a, b);
    return sel_add_wide(sel, (Wide){low, high}, addend);
}

Word sel_multiply_add(Selector *sel, Word a, Word b, Word addend)
{
    return sel_multiply_words(sel, a, b, false, (Wide){addend, mach_undef()}).low;
}

static Wide factor(Selector *sel, IrValue value)
{
    Wide wide = sel_operand(sel, value);
    if (wide.high.kind != MACH_CONSTANT && ir_fits_unsigned(sel->ir, value, 32))
        wide.high = mach_constant(0);
    return wide;
}

static Wide multiply_add(Selector *sel, const IrInst *product, Wide addend)
{
    Wide a = factor(sel, product->args[0]), b = factor(sel, product->args[1]);
    if (ir_fits_signed(sel->ir, product->args[0], 32) &&
        ir_fits_signed(sel->ir, product->args[1], 32))
        return sel_multiply_words(sel, a.low, b.low, true, addend);
    Wide result = sel_multiply_words(sel, a.low, b.low, false, addend);
    if (word_is(a.high, 0))
        SWAP(Wide, a, b);
    if (word_is(b.high, 0) && sel_is_vgpr(sel, a.high))
        return (Wide){result.low, sel_multiply_add(sel, a.high, b.low, result.high)};
    Word first = sel_binary(sel, IR_MUL, a.low, b.high);
    Word second = sel_binary(sel, IR_MUL, a.high, b.low);
    if (sel_is_vgpr(sel, result.high) && !word_is(first, 0) && !word_is(second, 0))
        result.high = sel_op3(sel, AMD_V_ADD3_U32, result.high, first, second);
    else
        result.high = sel_binary(sel, IR_ADD, result.high, sel_binary(sel, IR_ADD, first, second));
    return result;
}

/* base + (index << count), for a per-lane index of 32 bits, is one multiply-add. That takes the
 * time of the four instructions that it replaces, so not where fewer will do. */
static Wide add_scaled(Selector *sel, IrValue base, IrValue offset)
{
    const IrInst *inst = sel_inst(sel, offset);
    /* With one scalar read, the addition of the upper words needs a move too. */
    bool saves_move = sel->chip->constant_bus_reads == 1 && sel_is_uniform(sel, base);
    if (sel_is_uniform(sel, offset) || inst->block != sel->ir_block ||
        sel->use_counts[offset] > 1u + saves_move || ir_fits_unsigned(sel->ir, offset, 32))
        return (Wide){0};
    bool shifts = inst->op == IR_SHL && ir_is_const(sel->ir, inst->args[1]);
    unsigned count = shifts ? sel_inst(sel, inst->args[1])->bits % 64 : 0;
    IrValue index = shifts ? inst->args[0] : offset;
    if (count > 30 || (!shifts && (inst->op != IR_SEXT || !saves_move)) ||
        !sel_is_vgpr(sel, sel_word(sel, index)))
        return (Wide){0};
    bool is_signed = !ir_fits_unsigned(sel->ir, index, 32);
    if (is_signed && !ir_fits_signed(sel->ir, index, 32))
        return (Wide){0};
    return sel_multiply_words(sel, sel_word(sel, index), mach_constant(1u << count), is_signed,
                              sel_operand(sel, base));
}

/* (a * b + word) + c, the step of every long multiplication. The word would need moves to become a
 * pair, while its sum with c is made as one. */
static Wide add_to_product_and_word(Selector *sel, IrValue inner, IrValue other)
{
    const IrInst *sum = sel_absorbable(sel, inner, IR_ADD);
    for (unsigned side = 0; sum && side < 2; side++) {
        const IrInst *product = sel_absorbable(sel, sum->args[side], IR_MUL);
        Wide word = sel_operand(sel, sum->args[!side]);
        if (product && !sel_is_uniform(sel, sum->args[side]) && sel_is_vgpr(sel, word.low) &&
            word_is(word.high, 0))
            return multiply_add(sel, product, sel_add_wide(sel, word, sel_operand(sel, other)));
    }
    return (Wide){0};
}

static Wide add(Selector *sel, const IrInst *inst)
{
    if (inst->op == IR_PTRADD) {
        Wide sum = add_scaled(sel, inst->args[0], inst->args[1]);
        if (sum.low.kind != MACH_ABSENT)
            return sum;
    }
    for (unsigned side = 0; side < 2; side++) {
        const IrInst *product = sel_absorbable(sel, inst->args[side], IR_MUL);
        if (product && !sel_is_uniform(sel, inst->args[side]))
            return multiply_add(sel, product, sel_operand(sel, inst->args[!side]));
        Wide sum = add_to_product_and_word(sel, inst->args[side], inst->args[!side]);
        if (sum.low.kind != MACH_ABSENT)
            return sum;
    }
    Wide a = sel_operand(sel, inst->args[0]);
    return sel_add_wide(sel, a, sel_operand(sel, inst->args[1]));
}

static Wide add_or_multiply(Selector *sel, const IrInst *inst)
{
    Wide result = inst->op == IR_MUL ? multiply_add(sel, inst, wide_constant(0)) : add(sel, inst);
    if (!sel->uniform)
        sel_remember(sel, (IrOp)inst->op, sel_word(sel, inst->args[0]),
                     sel_word(sel, inst->args[1]), result.low);
    return result;
}

static Wide shift_whole(Selector *sel, IrOp op, Wide value, Word count)
{
    if (!sel_has_vgpr(sel, value) && !sel_is_vgpr(sel, count)) {
        AmdOp scalar = op == IR_SHL    ? AMD_S_LSHL_B64
                       : op == IR_LSHR ? AMD_S_LSHR_B64
                                       : AMD_S_ASHR_I64;
        return sel_wide_op2(sel, scalar, value, narrow(count));
    }
    AmdOp vector = op == IR_SHL    ? AMD_V_LSHLREV_B64
                   : op == IR_LSHR ? AMD_V_LSHRREV_B64
                                   : AMD_V_ASHRREV_I64;
    return sel_wide_op2(sel, vector, narrow(count), value);
}

/* Then both halves of the result are needed. */
static bool is_address_offset(const Selector *sel, Wide value)
{
    return sel_is_vgpr(sel, value.low) && sel_is_vgpr(sel, value.high) &&
           bitset_has(sel->offsets, sel->current);
}

static Wide shift_left(Selector *sel, IrValue shifted, Wide value, unsigned count)
{
    if (count >= 32)
        return (Wide){mach_constant(0),
                      sel_binary(sel, IR_SHL, value.low, mach_constant(count - 32))};
    Word rest = mach_constant(32 - count), high;
    if (ir_fits_unsigned(sel->ir, shifted, 32 - count))
        high = mach_constant(0);
    else if (sel_inst(sel, shifted)->op == IR_SEXT)
        high = sel_binary(sel, IR_ASHR, value.low, rest);
    else if ((!sel_has_vgpr(sel, value) && !word_is(value.high, 0)) ||
             is_address_offset(sel, value))
        return shift_whole(sel, IR_SHL, value, mach_constant(count));
    else
        high = sel_funnel(sel, value.high, value.low, rest);
    return (Wide){sel_binary(sel, IR_SHL, value.low, mach_constant(count)), high};
}

static Wide shift_right(Selector *sel, IrOp op, Wide value, unsigned count)
{
    if (count >= 32) {
        Word low = sel_binary(sel, op, value.high, mach_constant(count - 32));
        return (Wide){low, op == IR_LSHR ? mach_constant(0)
                                         : sel_binary(sel, IR_ASHR, value.high, mach_constant(31))};
    }
    if (!sel_has_vgpr(sel, value) && !word_is(value.high, 0))
        return shift_whole(sel, op, value, mach_constant(count));
    Word low = sel_funnel(sel, value.high, value.low, mach_constant(count));
    return (Wide){low, sel_binary(sel, op, value.high, mach_constant(count))};
}

static Wide shift(Selector *sel, const IrInst *inst)
{
    IrOp op = (IrOp)inst->op;
    Wide value = sel_operand(sel, inst->args[0]);
    Word count = sel_word(sel, inst->args[1]);
    if (count.kind != MACH_CONSTANT)
        return shift_whole(sel, op, value, count);
    if (count.value % 64 == 0)
        return value;
    return op == IR_SHL ? shift_left(sel, inst->args[0], value, count.value % 64)
                        : shift_right(sel, op, value, count.value % 64);
}

static Word bitwise_half(Selector *sel, const IrInst *inst, bool high)
{
    Word fused = sel_fuse_bitwise(sel, inst, high);
    if (fused.kind != MACH_ABSENT)
        return fused;
    Wide a = sel_operand(sel, inst->args[0]), b = sel_operand(sel, inst->args[1]);
    return sel_binary(sel, (IrOp)inst->op, high ? a.high : a.low, high ? b.high : b.low);
}

Wide sel_wide_integer(Selector *sel, const IrInst *inst)
{
    switch (inst->op) {
    case IR_ADD:
    case IR_MUL:
        return add_or_multiply(sel, inst);
    case IR_PTRADD:
        return add(sel, inst);
    case IR_SUB: {
        Wide a = sel_operand(sel, inst->args[0]);
        return add_or_subtract(sel, IR_SUB, a, sel_operand(sel, inst->args[1]));
    }
    case IR_AND:
    case IR_OR:
    case IR_XOR: {
        Word low = bitwise_half(sel, inst, false);
        return (Wide){low, bitwise_half(sel, inst, true)};
    }
    case IR_NOT: {
        Wide a = sel_operand(sel, inst->args[0]);
        Word low = sel_not(sel, a.low);
        return (Wide){low, sel_not(sel, a.high)};
    }
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
        return shift(sel, inst);
    default:
        sel_refuse(sel, inst);
    }
}
