/* Integers of up to 32 bits, and changes of size. */
#include "amd/codegen/selector.h"
#include "ir/evaluate.h"
#include "ir/known_bits.h"

typedef struct BinaryForms {
    uint16_t scalar, vector;
    bool vector_is_reversed;
} BinaryForms;

static const BinaryForms binary_forms[IR_OP_COUNT] = {
    [IR_ADD] = {AMD_S_ADD_I32, AMD_V_ADD_NC_U32, false},
    [IR_SUB] = {AMD_S_SUB_I32, AMD_V_SUB_NC_U32, false},
    [IR_MUL] = {AMD_S_MUL_I32, AMD_V_MUL_LO_U32, false},
    [IR_UMULHI] = {AMD_S_MUL_HI_U32, AMD_V_MUL_HI_U32, false},
    [IR_SMULHI] = {AMD_S_MUL_HI_I32, AMD_V_MUL_HI_I32, false},
    [IR_UMIN] = {AMD_S_MIN_U32, AMD_V_MIN_U32, false},
    [IR_UMAX] = {AMD_S_MAX_U32, AMD_V_MAX_U32, false},
    [IR_SMIN] = {AMD_S_MIN_I32, AMD_V_MIN_I32, false},
    [IR_SMAX] = {AMD_S_MAX_I32, AMD_V_MAX_I32, false},
    [IR_AND] = {AMD_S_AND_B32, AMD_V_AND_B32, false},
    [IR_OR] = {AMD_S_OR_B32, AMD_V_OR_B32, false},
    [IR_XOR] = {AMD_S_XOR_B32, AMD_V_XOR_B32, false},
    [IR_SHL] = {AMD_S_LSHL_B32, AMD_V_LSHLREV_B32, true},
    [IR_LSHR] = {AMD_S_LSHR_B32, AMD_V_LSHRREV_B32, true},
    [IR_ASHR] = {AMD_S_ASHR_I32, AMD_V_ASHRREV_I32, true},
};

static Word fold(IrOp op, Word a, Word b, Word c)
{
    uint64_t args[] = {a.value, b.value, c.value};
    return mach_constant((uint32_t)ir_evaluate(op, IR_B32, IR_B32, args));
}

/* The optimiser can't see the halves of a wide value or the addresses of variables, so these
 * identities still turn up here. Absent if none applies. */
static Word without_instruction(IrOp op, Word a, Word b)
{
    bool is_shift = op == IR_SHL || op == IR_LSHR || op == IR_ASHR;
    if (is_shift && word_is(a, 0))
        return a;
    if (b.kind != MACH_CONSTANT)
        return (Word){0};
    if (a.kind == MACH_CONSTANT)
        return fold(op, a, b, b);
    if (op == IR_AND || op == IR_OR) {
        uint32_t neutral = op == IR_AND ? UINT32_MAX : 0;
        return b.value == neutral ? a : b.value == ~neutral ? b : (Word){0};
    }
    if (op == IR_MUL || op == IR_UMULHI)
        return b.value > 1 ? (Word){0} : b.value && op == IR_MUL ? a : mach_constant(0);
    return b.value == 0 && (is_shift || op == IR_ADD || op == IR_SUB || op == IR_XOR) ? a
                                                                                      : (Word){0};
}

Word sel_binary(Selector *sel, IrOp op, Word a, Word b)
{
    if (a.kind == MACH_CONSTANT && ir_op_is(op, IR_COMMUTATIVE))
        SWAP(Word, a, b);
    Word known = without_instruction(op, a, b);
    if (known.kind != MACH_ABSENT)
        return known;
    BinaryForms forms = binary_forms[op];
    if (!sel_is_vgpr(sel, a) && !sel_is_vgpr(sel, b))
        return sel_op2(sel, forms.scalar, a, b);
    return forms.vector_is_reversed ? sel_op2(sel, forms.vector, b, a)
                                    : sel_op2(sel, forms.vector, a, b);
}

Word sel_funnel(Selector *sel, Word high, Word low, Word count)
{
    if (count.kind == MACH_CONSTANT) {
        count.value %= 32;
        if (high.kind == MACH_CONSTANT && low.kind == MACH_CONSTANT)
            return fold(IR_FUNNEL, high, low, count);
        if (!count.value)
            return low;
        if (word_is(low, 0))
            return sel_binary(sel, IR_SHL, high, mach_constant(32 - count.value));
    }
    if (word_is(high, 0))
        return sel_binary(sel, IR_LSHR, low, count);
    if (sel_is_vgpr(sel, high) || sel_is_vgpr(sel, low) || sel_is_vgpr(sel, count))
        return sel_op3(sel, AMD_V_ALIGNBIT_B32, high, low, count);
    count = sel_binary(sel, IR_AND, count, mach_constant(31));
    return sel_wide_op2(sel, AMD_S_LSHR_B64, (Wide){low, high}, narrow(count)).low;
}

Word sel_field(Selector *sel, Word word, unsigned shift, unsigned bits, bool is_signed)
{
    if (shift + bits >= 32)
        return sel_binary(sel, is_signed ? IR_ASHR : IR_LSHR, word, mach_constant(shift));
    uint32_t mask = (uint32_t)low_mask(bits);
    if (word.kind == MACH_CONSTANT)
        return mach_constant(is_signed ? (uint32_t)sign_extend(word.value >> shift, bits)
                                       : word.value >> shift & mask);
    if (!shift && !is_signed)
        return sel_binary(sel, IR_AND, word, mach_constant(mask));
    if (sel_is_vgpr(sel, word))
        return sel_op3(sel, is_signed ? AMD_V_BFE_I32 : AMD_V_BFE_U32, word, mach_constant(shift),
                       mach_constant(bits));
    if (!shift && (bits == 8 || bits == 16))
        return sel_op1(sel, bits == 8 ? AMD_S_SEXT_I32_I8 : AMD_S_SEXT_I32_I16, word);
    return sel_op2(sel, is_signed ? AMD_S_BFE_I32 : AMD_S_BFE_U32, word,
                   mach_constant(bits << 16 | shift));
}

static Word unary(Selector *sel, IrOp op, AmdOp scalar, AmdOp vector, Word a)
{
    if (a.kind == MACH_CONSTANT)
        return fold(op, a, a, a);
    if (!sel_is_vgpr(sel, a))
        return sel_op1(sel, scalar, a);
    return sel_op2(sel, vector, a, mach_constant(0)); /* v_bcnt adds its second source */
}

Word sel_not(Selector *sel, Word word)
{
    return unary(sel, IR_NOT, AMD_S_NOT_B32, AMD_V_NOT_B32, word);
}

/* The hardware gives -1 for 0. */
static Word count_zeros(Selector *sel, IrOp op, Word a)
{
    Word count = op == IR_CLZ ? unary(sel, op, AMD_S_CLZ_I32_U32, AMD_V_CLZ_I32_U32, a)
                              : unary(sel, op, AMD_S_CTZ_I32_B32, AMD_V_CTZ_I32_B32, a);
    return sel_binary(sel, IR_UMIN, count, mach_constant(32));
}

AmdOp sel_short_multiply(const Selector *sel, const IrInst *multiply, bool with_addend)
{
    const IrValue *args = multiply->args;
    if (multiply->type < IR_B32 ||
        (ir_fits_unsigned(sel->ir, args[1], 24) && ir_fits_unsigned(sel->ir, args[0], 24)))
        return with_addend ? AMD_V_MAD_U32_U24 : AMD_V_MUL_U32_U24;
    if (ir_fits_signed(sel->ir, args[1], 24) && ir_fits_signed(sel->ir, args[0], 24))
        return with_addend ? AMD_V_MAD_I32_I24 : AMD_V_MUL_I32_I24;
    return AMD_NO_OP;
}

bool sel_multiplies_by_shift(Word factor)
{
    return factor.kind == MACH_CONSTANT && factor.value > 2 && factor.value < UINT32_MAX &&
           (is_power_of_two(factor.value - 1) || is_power_of_two(factor.value + 1));
}

static Word multiply_by_shift(Selector *sel, Word a, uint32_t factor)
{
    if (is_power_of_two(factor - 1))
        return sel_op3(sel, AMD_V_LSHL_ADD_U32, a, mach_constant(log2_floor(factor - 1)), a);
    return sel_binary(sel, IR_SUB,
                      sel_binary(sel, IR_SHL, a, mach_constant(log2_floor(factor + 1))), a);
}

Word sel_integer(Selector *sel, const IrInst *inst)
{
    Word fused = sel_reuse(sel, inst);
    if (fused.kind == MACH_ABSENT)
        fused = sel_fuse_integer(sel, inst);
    if (fused.kind != MACH_ABSENT)
        return fused;
    Word a = sel_word(sel, inst->args[0]);
    switch (inst->op) {
    case IR_NOT:
        return sel_not(sel, a);
    case IR_BITREVERSE:
        return unary(sel, IR_BITREVERSE, AMD_S_BREV_B32, AMD_V_BFREV_B32, a);
    case IR_POPCOUNT:
        return unary(sel, IR_POPCOUNT, AMD_S_BCNT1_I32_B32, AMD_V_BCNT_U32_B32, a);
    case IR_CLZ:
    case IR_CTZ:
        return count_zeros(sel, (IrOp)inst->op, a);
    default:
        break;
    }
    IrOp op = inst->op == IR_PTRADD ? IR_ADD : (IrOp)inst->op;
    if (op != IR_FUNNEL && !binary_forms[op].scalar)
        sel_refuse(sel, inst);
    Word b = sel_word(sel, inst->args[1]);
    if (op == IR_FUNNEL)
        return sel_funnel(sel, a, b, sel_word(sel, inst->args[2]));
    if (op == IR_MUL && (sel_is_vgpr(sel, a) || sel_is_vgpr(sel, b))) {
        AmdOp short_form = sel_short_multiply(sel, inst, false);
        if (short_form)
            return sel_op2(sel, short_form, a, b);
        if (sel_multiplies_by_shift(b))
            return multiply_by_shift(sel, a, b.value);
    }
    return sel_binary(sel, op, a, b);
}

/* A byte or short of a loaded word, or of a shifted one, is extended straight from where it lies.
 */
static Word extend_narrow(Selector *sel, IrValue value, bool is_signed)
{
    const IrInst *inst = sel_inst(sel, value);
    unsigned bits = ir_type_bits((IrType)inst->type);
    const Component *loaded = sel_component(sel, value);
    if (loaded) {
        if (is_signed ? loaded->sign_extended : loaded->zero_extended)
            return loaded->word;
        Word word = sel->uniform ? sel_scalar(sel, loaded->word) : loaded->word;
        return sel_field(sel, word, loaded->shift, bits, is_signed);
    }
    const IrInst *shift = inst->op == IR_TRUNC ? sel_absorbable(sel, inst->args[0], IR_LSHR) : NULL;
    if (shift && shift->type == IR_B32 && ir_is_const(sel->ir, shift->args[1])) {
        unsigned count = sel_inst(sel, shift->args[1])->bits % 32;
        if (count + bits <= 32)
            return sel_field(sel, sel_word(sel, shift->args[0]), count, bits, is_signed);
    }
    return sel_field(sel, sel_word(sel, value), 0, bits, is_signed);
}

static Wide extend(Selector *sel, const IrInst *inst)
{
    IrValue value = inst->args[0];
    IrType from = ir_type_of(sel->ir, value);
    bool is_signed = inst->op == IR_SEXT;
    Word low, zero = mach_constant(0);
    if (from == IR_B1)
        low = sel_choose(sel, value, plain(narrow(mach_constant(is_signed ? UINT32_MAX : 1))),
                         plain(narrow(zero)))
                  .low;
    else
        low = from == IR_B32 ? sel_value(sel, value).low : extend_narrow(sel, value, is_signed);
    if (inst->type != IR_B64)
        return narrow(low);
    if (!is_signed)
        return (Wide){low, zero};
    Word sign_of = sel->uniform ? sel_scalar(sel, low) : low;
    return (Wide){low, sel_binary(sel, IR_ASHR, sign_of, mach_constant(31))};
}

Wide sel_resize(Selector *sel, const IrInst *inst)
{
    switch (inst->op) {
    case IR_ZEXT:
    case IR_SEXT:
        return extend(sel, inst);
    case IR_TRUNC:
        return narrow(sel_value(sel, inst->args[0]).low);
    case IR_HIGH:
        return narrow(sel_value(sel, inst->args[0]).high);
    case IR_PACK: {
        Word low = sel_value(sel, inst->args[0]).low;
        return (Wide){low, sel_value(sel, inst->args[1]).low};
    }
    default:
        sel_refuse(sel, inst);
    }
}
