/* Instructions that do the work of several integer operations.
 *
 * An inner operation is absorbed only if this is its one reader, and if it ran on the vector unit;
 * scalar work is better left where it is. */
#include "amd/codegen/selector.h"

#define NONE ((Word){0})

typedef struct Fusion {
    uint8_t outer, inner;
    uint16_t op; /* takes the inner operands, then the other outer one */
} Fusion;

static const Fusion bitwise_fusions[] = {
    {IR_XOR, IR_XOR, AMD_V_XOR3_B32},
    {IR_OR, IR_OR, AMD_V_OR3_B32},
    {IR_OR, IR_AND, AMD_V_AND_OR_B32},
};

static const Fusion word_fusions[] = {
    {IR_ADD, IR_ADD, AMD_V_ADD3_U32},     {IR_ADD, IR_SHL, AMD_V_LSHL_ADD_U32},
    {IR_ADD, IR_XOR, AMD_V_XAD_U32},      {IR_SHL, IR_ADD, AMD_V_ADD_LSHL_U32},
    {IR_OR, IR_SHL, AMD_V_LSHL_OR_B32},   {IR_UMIN, IR_UMIN, AMD_V_MIN3_U32},
    {IR_UMAX, IR_UMAX, AMD_V_MAX3_U32},   {IR_SMIN, IR_SMIN, AMD_V_MIN3_I32},
    {IR_SMAX, IR_SMAX, AMD_V_MAX3_I32},   {IR_UMIN, IR_UMAX, AMD_V_MAXMIN_U32},
    {IR_UMAX, IR_UMIN, AMD_V_MINMAX_U32}, {IR_SMIN, IR_SMAX, AMD_V_MAXMIN_I32},
    {IR_SMAX, IR_SMIN, AMD_V_MINMAX_I32},
};

/* One half of the values being matched. */
typedef struct Match {
    Selector *sel;
    bool high;
} Match;

static Word word_of(Match match, IrValue value)
{
    Wide wide = sel_operand(match.sel, value);
    return match.high ? wide.high : wide.low;
}

static const IrInst *vector_inner(Match match, IrValue value, IrOp op)
{
    const IrInst *inner = sel_absorbable(match.sel, value, op);
    if (!inner)
        return NULL;
    /* If it came to nothing in this half, there is nothing to absorb. */
    Word result = word_of(match, value);
    IR_FOREACH_ARG (arg, inner)
        if (mach_same(result, word_of(match, *arg)))
            return NULL;
    return sel_is_vgpr(match.sel, result) ? inner : NULL;
}

static Word emit(Match match, AmdOp op, IrValue a, IrValue b, IrValue c)
{
    Word first = word_of(match, a), second = word_of(match, b);
    return sel_op3(match.sel, op, first, second, word_of(match, c));
}

static Word fuse_from_table(Match match, const IrInst *inst, const Fusion *table, size_t count)
{
    IrOp outer = inst->op == IR_PTRADD ? IR_ADD : (IrOp)inst->op;
    for (const Fusion *fusion = table; fusion < table + count; fusion++) {
        if (fusion->outer != outer || !sel_has_op(match.sel, fusion->op))
            continue;
        for (unsigned side = 0; side <= ir_op_is(outer, IR_COMMUTATIVE); side++) {
            const IrInst *inner = vector_inner(match, inst->args[side], (IrOp)fusion->inner);
            if (inner && !word_is(word_of(match, inst->args[!side]), 0))
                return emit(match, fusion->op, inner->args[0], inner->args[1], inst->args[!side]);
        }
    }
    return NONE;
}

/* The bits of one value where `mask` has ones, and of another elsewhere. */
typedef struct BitSelect {
    IrValue mask, if_set, if_clear;
} BitSelect;

/* a ^ ((a ^ b) & mask) */
static BitSelect match_xor_form(const IrFunction *ir, IrValue a, const IrInst *masking)
{
    for (unsigned i = 0; i < 4; i++) {
        const IrInst *difference = ir_inst(ir, masking->args[i / 2]);
        if (difference->op == IR_XOR && difference->args[i % 2] == a)
            return (BitSelect){masking->args[!(i / 2)], difference->args[!(i % 2)], a};
    }
    return (BitSelect){0};
}

static bool is_complement(const IrFunction *ir, IrValue value, IrValue of)
{
    const IrInst *inst = ir_inst(ir, value), *other = ir_inst(ir, of);
    if (inst->op == IR_CONST && other->op == IR_CONST)
        return (inst->bits ^ other->bits) == low_mask(ir_type_bits((IrType)inst->type));
    return inst->op == IR_NOT && inst->args[0] == of;
}

/* (b & mask) | (a & ~mask), or the same with xor */
static BitSelect match_or_form(const IrFunction *ir, const IrInst *with, const IrInst *without)
{
    for (unsigned i = 0; i < 4; i++)
        if (is_complement(ir, without->args[i / 2], with->args[i % 2]))
            return (BitSelect){with->args[i % 2], with->args[!(i % 2)], without->args[!(i / 2)]};
    return (BitSelect){0};
}

/* All 0 unless the instruction ends such a choice, and nothing else needs its inner operations. */
static BitSelect match_bit_select(const IrFunction *ir, const uint32_t *use_counts,
                                  const IrInst *inst)
{
    BitSelect found = {0};
    if (inst->op != IR_XOR && inst->op != IR_OR)
        return found;
    const IrInst *masked[2];
    for (unsigned side = 0; side < 2; side++) {
        const IrInst *arg = ir_inst(ir, inst->args[side]);
        bool is_ours = use_counts[inst->args[side]] == 1 && arg->block == inst->block;
        masked[side] = arg->op == IR_AND && is_ours ? arg : NULL;
    }
    for (unsigned side = 0; side < 2 && !found.mask; side++) {
        if (masked[side] && inst->op == IR_XOR)
            found = match_xor_form(ir, inst->args[!side], masked[side]);
        if (masked[side] && masked[!side] && !found.mask)
            found = match_or_form(ir, masked[side], masked[!side]);
    }
    return found;
}

/* a & ~b, a | ~b and a ^ ~b */
static Word fuse_not(Match match, IrOp op, IrValue a, IrValue inverted)
{
    const IrInst *inversion = sel_absorbable(match.sel, inverted, IR_NOT);
    if (!inversion)
        return NONE;
    Selector *sel = match.sel;
    Word left = word_of(match, a), right = word_of(match, inversion->args[0]);
    if (!sel_is_vgpr(sel, right))
        return sel_is_vgpr(sel, left) ? NONE : sel_combine_words(sel, op, left, right, true);
    if (op == IR_XOR)
        return sel_has_op(sel, AMD_V_XNOR_B32) ? sel_op2(sel, AMD_V_XNOR_B32, left, right) : NONE;
    return op == IR_AND ? sel_op3(sel, AMD_V_BFI_B32, right, mach_constant(0), left)
                        : sel_op3(sel, AMD_V_BFI_B32, right, left, mach_constant(UINT32_MAX));
}

Word sel_fuse_bitwise(Selector *sel, const IrInst *inst, bool high)
{
    Match match = {sel, high};
    BitSelect bits = match_bit_select(sel->ir, sel->use_counts, inst);
    if (bits.mask && !sel->uniform)
        return emit(match, AMD_V_BFI_B32, bits.mask, bits.if_set, bits.if_clear);
    Word fused = NONE;
    for (unsigned side = 0; side < 2 && fused.kind == MACH_ABSENT; side++)
        fused = fuse_not(match, (IrOp)inst->op, inst->args[side], inst->args[!side]);
    if (fused.kind != MACH_ABSENT || sel->uniform)
        return fused;
    return fuse_from_table(match, inst, bitwise_fusions, COUNT_OF(bitwise_fusions));
}

static bool constant_arg(const Selector *sel, const IrInst *inst, uint32_t *bits)
{
    const IrInst *arg = sel_inst(sel, inst->args[1]);
    *bits = (uint32_t)arg->bits;
    return arg->op == IR_CONST;
}

/* (x >> shift) & (2^bits - 1), and (x << left) >> right */
static Word fuse_field(Selector *sel, const IrInst *inst)
{
    uint32_t outer_bits, shift;
    const IrInst *inner = sel_absorbable(sel, inst->args[0], inst->op == IR_AND ? IR_LSHR : IR_SHL);
    if (!inner || !constant_arg(sel, inst, &outer_bits))
        return NONE;
    Word word = sel_word(sel, inner->args[0]);
    if (inst->op != IR_AND) {
        if (!constant_arg(sel, inner, &shift) || shift > outer_bits || outer_bits > 31)
            return NONE;
        return sel_field(sel, word, outer_bits - shift, 32 - outer_bits, inst->op == IR_ASHR);
    }
    if (!outer_bits || !is_power_of_two(outer_bits + 1))
        return NONE;
    unsigned bits = log2_floor(outer_bits + 1);
    if (constant_arg(sel, inner, &shift))
        return sel_field(sel, word, shift % 32, bits, false);
    if (sel->uniform)
        return NONE;
    return sel_op3(sel, AMD_V_BFE_U32, word, sel_word(sel, inner->args[1]), mach_constant(bits));
}

static Word fuse_multiply_add(Match match, const IrInst *inst)
{
    for (unsigned side = 0; side < 2; side++) {
        const IrInst *product = vector_inner(match, inst->args[side], IR_MUL);
        AmdOp op = product ? sel_short_multiply(match.sel, product, true) : AMD_NO_OP;
        if (op)
            return emit(match, op, product->args[0], product->args[1], inst->args[!side]);
    }
    return NONE;
}

static Word fuse_long_multiply_add(Match match, const IrInst *inst)
{
    for (unsigned side = 0; side < 2; side++) {
        const IrInst *product = vector_inner(match, inst->args[side], IR_MUL);
        Word addend = word_of(match, inst->args[!side]);
        if (!product || addend.kind != MACH_VALUE)
            continue;
        Word a = word_of(match, product->args[0]), b = word_of(match, product->args[1]);
        unsigned scalars = 3 - sel_is_vgpr(match.sel, a) - sel_is_vgpr(match.sel, b) -
                           sel_is_vgpr(match.sel, addend);
        if (scalars <= match.sel->chip->constant_bus_reads && !sel_multiplies_by_shift(b))
            return sel_multiply_add(match.sel, a, b, addend);
    }
    return NONE;
}

/* A boolean that is added as 1 or -1 goes in as the carry. */
static Word fuse_carry(Selector *sel, const IrInst *inst)
{
    for (unsigned side = inst->op == IR_SUB; side < 2; side++) {
        const IrInst *step = sel_inst(sel, inst->args[side]);
        if ((step->op != IR_ZEXT && step->op != IR_SEXT) ||
            ir_type_of(sel->ir, step->args[0]) != IR_B1 || sel_is_uniform(sel, step->args[0]) ||
            !sel_absorbable(sel, inst->args[side], (IrOp)step->op) ||
            !sel_is_vgpr(sel, sel_word(sel, inst->args[!side])))
            continue;
        Source sources[] = {plain(narrow(sel_word(sel, inst->args[!side]))),
                            plain(narrow(mach_constant(0))), plain(sel_value(sel, step->args[0]))};
        bool adds = (step->op == IR_ZEXT) == (inst->op != IR_SUB);
        return sel_alu(sel, adds ? AMD_V_ADD_CO_CI_U32 : AMD_V_SUB_CO_CI_U32, sources, NULL).low;
    }
    return NONE;
}

/* min(max(x, low), high), or the other way round, for constants in order. */
static Word fuse_clamp(Match match, const IrInst *inst)
{
    bool is_signed = inst->op == IR_SMIN || inst->op == IR_SMAX;
    bool ends_in_min = inst->op == IR_SMIN || inst->op == IR_UMIN;
    IrOp opposite = ends_in_min ? (is_signed ? IR_SMAX : IR_UMAX) : is_signed ? IR_SMIN : IR_UMIN;
    const IrInst *inner = vector_inner(match, inst->args[0], opposite);
    uint32_t low, high, bias = is_signed ? 0x80000000 : 0;
    if (!inner || !constant_arg(match.sel, ends_in_min ? inner : inst, &low) ||
        !constant_arg(match.sel, ends_in_min ? inst : inner, &high) || low + bias > high + bias ||
        amd_inline_constant(low, 32, false) == AMD_LITERAL)
        return NONE;
    return emit(match, is_signed ? AMD_V_MED3_I32 : AMD_V_MED3_U32, inner->args[0], inner->args[1],
                inst->args[1]);
}

/* max(a, b) - min(a, b) + addend */
static Word fuse_distance(Match match, const IrInst *difference, Word addend)
{
    const IrInst *larger = vector_inner(match, difference->args[0], IR_UMAX);
    const IrInst *smaller = larger ? vector_inner(match, difference->args[1], IR_UMIN) : NULL;
    if (!smaller || larger->args[0] != smaller->args[0] || larger->args[1] != smaller->args[1])
        return NONE;
    Word a = word_of(match, larger->args[0]);
    return sel_op3(match.sel, AMD_V_SAD_U32, a, word_of(match, larger->args[1]), addend);
}

/* Instructions that add their result to something. */
static Word fuse_accumulation(Match match, const IrInst *inst)
{
    for (unsigned side = 0; side < 2; side++) {
        IrOp op = (IrOp)sel_inst(match.sel, inst->args[side])->op;
        const IrInst *inner =
            op == IR_POPCOUNT || op == IR_SUB ? vector_inner(match, inst->args[side], op) : NULL;
        if (!inner)
            continue;
        Word addend = word_of(match, inst->args[!side]);
        Word fused = op == IR_SUB ? fuse_distance(match, inner, addend)
                                  : sel_op2(match.sel, AMD_V_BCNT_U32_B32,
                                            word_of(match, inner->args[0]), addend);
        if (fused.kind != MACH_ABSENT)
            return fused;
    }
    return NONE;
}

static Word fuse_vector_add(Match match, const IrInst *inst)
{
    Word fused = sel_fuse_dot_product(match.sel, inst);
    if (fused.kind == MACH_ABSENT)
        fused = fuse_multiply_add(match, inst);
    if (fused.kind == MACH_ABSENT)
        fused = fuse_accumulation(match, inst);
    if (fused.kind == MACH_ABSENT)
        fused = fuse_carry(match.sel, inst);
    if (fused.kind == MACH_ABSENT)
        fused = fuse_from_table(match, inst, word_fusions, COUNT_OF(word_fusions));
    return fused.kind == MACH_ABSENT ? fuse_long_multiply_add(match, inst) : fused;
}

static Word fuse_scalar_scaled_add(Selector *sel, const IrInst *inst)
{
    static const uint16_t scaled_adds[] = {AMD_S_LSHL1_ADD_U32, AMD_S_LSHL2_ADD_U32,
                                           AMD_S_LSHL3_ADD_U32, AMD_S_LSHL4_ADD_U32};
    for (unsigned side = 0; side < 2; side++) {
        const IrInst *shift = sel_absorbable(sel, inst->args[side], IR_SHL);
        uint32_t count;
        if (!shift || !constant_arg(sel, shift, &count) || count - 1 >= COUNT_OF(scaled_adds))
            continue;
        Word scaled = sel_word(sel, shift->args[0]), addend = sel_word(sel, inst->args[!side]);
        if (!word_is(addend, 0))
            return sel_op2(sel, scaled_adds[count - 1], scaled, addend);
    }
    return NONE;
}

Word sel_fuse_integer(Selector *sel, const IrInst *inst)
{
    Match match = {sel, false};
    Word fused = NONE;
    switch (inst->op) {
    case IR_AND:
        fused = fuse_field(sel, inst);
        return fused.kind != MACH_ABSENT ? fused : sel_fuse_bitwise(sel, inst, false);
    case IR_LSHR:
    case IR_ASHR:
        return fuse_field(sel, inst);
    case IR_XOR:
        return sel_fuse_bitwise(sel, inst, false);
    case IR_OR:
        fused = sel_permute_bytes(sel, inst);
        if (fused.kind == MACH_ABSENT)
            fused = sel_fuse_bitwise(sel, inst, false);
        break;
    case IR_ADD:
    case IR_PTRADD:
        return sel->uniform ? fuse_scalar_scaled_add(sel, inst) : fuse_vector_add(match, inst);
    case IR_SUB:
        fused = fuse_distance(match, inst, mach_constant(0));
        return fused.kind != MACH_ABSENT ? fused : fuse_carry(sel, inst);
    case IR_SMIN:
    case IR_SMAX:
    case IR_UMIN:
    case IR_UMAX:
        fused = fuse_clamp(match, inst);
        break;
    default:
        break;
    }
    if (fused.kind != MACH_ABSENT || sel->uniform)
        return fused;
    return fuse_from_table(match, inst, word_fusions, COUNT_OF(word_fusions));
}
