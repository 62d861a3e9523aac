/* Floating point. Most chips have no scalar float unit, so all of it but changes of sign is vector
 * code.
 */
#include "amd/codegen/selector.h"
#include "base/float_bits.h"

#define ONE_OVER_TWO_PI 0x3e22f983

#define ALL_SIZES(name)                                            \
    {                                                              \
        AMD_V_##name##_F16, AMD_V_##name##_F32, AMD_V_##name##_F64 \
    }
#define NOT_HALF(name)                                    \
    {                                                     \
        AMD_NO_OP, AMD_V_##name##_F32, AMD_V_##name##_F64 \
    }
#define ONLY_SINGLE(name)                        \
    {                                            \
        AMD_NO_OP, AMD_V_##name##_F32, AMD_NO_OP \
    }

/* By the size of the first argument: 16, 32 or 64 bits. */
static const uint16_t forms[IR_OP_COUNT][3] = {
    [IR_FADD] = ALL_SIZES(ADD),
    [IR_FSUB] = {AMD_V_SUB_F16, AMD_V_SUB_F32, AMD_V_ADD_F64},
    [IR_FMUL] = ALL_SIZES(MUL),
    [IR_FMA] = ALL_SIZES(FMA),
    [IR_FMAD] = ALL_SIZES(FMA),
    [IR_FMIN] = ALL_SIZES(MIN),
    [IR_FMAX] = ALL_SIZES(MAX),
    [IR_FFLOOR] = ALL_SIZES(FLOOR),
    [IR_FCEIL] = ALL_SIZES(CEIL),
    [IR_FTRUNC] = ALL_SIZES(TRUNC),
    [IR_FRINT] = ALL_SIZES(RNDNE),
    [IR_FLDEXP] = NOT_HALF(LDEXP),
    [IR_FMANTISSA] = NOT_HALF(FREXP_MANT),
    [IR_FEXPONENT] = NOT_HALF(FREXP_EXP_I32),
    [IR_F2S] = NOT_HALF(CVT_I32),
    [IR_F2U] = NOT_HALF(CVT_U32),
    [IR_NATIVE_RCP] = ONLY_SINGLE(RCP),
    [IR_NATIVE_RSQRT] = ONLY_SINGLE(RSQ),
    [IR_NATIVE_SQRT] = ONLY_SINGLE(SQRT),
    [IR_NATIVE_EXP2] = ONLY_SINGLE(EXP),
    [IR_NATIVE_LOG2] = ONLY_SINGLE(LOG),
    [IR_NATIVE_SIN] = ONLY_SINGLE(SIN),
    [IR_NATIVE_COS] = ONLY_SINGLE(COS),
};

Source sel_float_source(Selector *sel, IrValue value)
{
    Source source = {0};
    source.value = sel_value(sel, mach_strip_sign(sel->ir, value, &source));
    return source;
}

static Wide change_sign(Selector *sel, const IrInst *inst)
{
    Wide value = sel_value(sel, inst->args[0]);
    Word *top = inst->type == IR_B64 ? &value.high : &value.low;
    uint32_t sign = inst->type == IR_B16 ? 0x8000 : 0x80000000;
    *top = inst->op == IR_FNEG ? sel_binary(sel, IR_XOR, *top, mach_constant(sign))
                               : sel_binary(sel, IR_AND, *top, mach_constant(sign - 1));
    return value;
}

static AmdOp choose_op(const Selector *sel, const IrInst *inst)
{
    IrType from = ir_type_of(sel->ir, inst->args[0]), to = (IrType)inst->type;
    /* v_mad_f32 flushes denormals, whatever the mode. */
    if (inst->op == IR_FMAD && to == IR_B32 && sel->ir->module->flush_denormals &&
        sel_has_op(sel, AMD_V_MAD_F32))
        return AMD_V_MAD_F32;
    switch (inst->op) {
    case IR_FCONVERT:
        if (from == IR_B32)
            return to == IR_B16 ? AMD_V_CVT_F16_F32 : AMD_V_CVT_F64_F32;
        return to != IR_B32 ? AMD_NO_OP : from == IR_B16 ? AMD_V_CVT_F32_F16 : AMD_V_CVT_F32_F64;
    case IR_S2F:
    case IR_U2F:
        if (from != IR_B32 || to < IR_B32)
            return AMD_NO_OP;
        if (inst->op == IR_S2F)
            return to == IR_B32 ? AMD_V_CVT_F32_I32 : AMD_V_CVT_F64_I32;
        return to == IR_B32 ? AMD_V_CVT_F32_U32 : AMD_V_CVT_F64_U32;
    default:
        if (from < IR_B16 || (ir_op_is(inst->op, IR_CONVERSION) && to != IR_B32))
            return AMD_NO_OP;
        return forms[inst->op][from - IR_B16];
    }
}

/* Only the addend's register can become the result's in the short form, v_fmac or v_mac. Without
 * one, an accumulator still stays where its loop wants it. */
static void prefer_addend(const Selector *sel)
{
    MachInst *fma = sel_last(sel);
    Word *addend = &mach_uses(fma)[fma->use_count - 1];
    if (addend->constraints & MACH_FOLLOWS)
        addend--;
    if (sel->tie_multiply_add)
        addend->constraints |= MACH_REUSE;
}

/* The hardware counts angles in turns, and on gfx9 only up to 256. */
static Word in_turns(Selector *sel, IrValue angle)
{
    Word radians = sel_value(sel, angle).low, scale = mach_constant(ONE_OVER_TWO_PI);
    Word turns = sel_recall(sel, IR_NATIVE_SIN, radians, scale);
    if (turns.kind != MACH_ABSENT)
        return turns;
    Source sources[] = {sel_float_source(sel, angle), plain(narrow(scale))};
    turns = sel_alu(sel, AMD_V_MUL_F32, sources, NULL).low;
    if (sel->chip->generation == AMD_GFX9)
        turns = sel_op1(sel, AMD_V_FRACT_F32, turns);
    sel_remember(sel, IR_NATIVE_SIN, radians, scale, turns);
    return turns;
}

static bool is_constant(Source source, float *number)
{
    *number = float_from_bits(source.value.low.value);
    return source.value.low.kind == MACH_CONSTANT && !source.neg && !source.abs;
}

/* Selects the arithmetic again, with its result kept from 0 to 1, and 0 for a NaN. */
static Wide saturate(Selector *sel, IrValue value)
{
    const IrInst *inst = sel_inst(sel, value);
    bool takes_clamp = inst->op == IR_FADD || inst->op == IR_FSUB || inst->op == IR_FMUL ||
                       inst->op == IR_FMA || inst->op == IR_FMAD;
    /* Without long literals, the modifier would leave a constant no place. */
    IR_FOREACH_ARG (arg, inst)
        takes_clamp = takes_clamp && (sel->chip->has_long_literals || inst->arg_count == 3 ||
                                      !ir_is_const(sel->ir, *arg));
    if (!takes_clamp || !sel_absorbable(sel, value, (IrOp)inst->op) ||
        choose_op(sel, inst) == AMD_V_MAD_F32)
        return (Wide){0};
    Wide result = sel_float(sel, inst);
    sel_last(sel)->modifiers |= AMD_CLAMP << AMD_MODIFIER_FLAGS_SHIFT;
    return result;
}

/* min(max(x, low), high). The median compares zeros as equal, so `high` may not be one. */
static Wide fuse_clamp(Selector *sel, IrValue x, const Source sources[3])
{
    float low, high;
    if (!is_constant(sources[1], &low) || !is_constant(sources[2], &high) || !(low < high) ||
        high == 0)
        return (Wide){0};
    Wide result = word_is(sources[1].value.low, 0) && high == 1 ? saturate(sel, x) : (Wide){0};
    if (result.low.kind == MACH_ABSENT && !sel_has_op(sel, AMD_V_MAXMIN_F32))
        return sel_alu(sel, AMD_V_MED3_F32, sources, NULL);
    return result;
}

static Wide fuse_extremes(Selector *sel, const IrInst *inst)
{
    static const uint16_t ops[2][2] = {{AMD_V_MIN3_F32, AMD_V_MAXMIN_F32},
                                       {AMD_V_MINMAX_F32, AMD_V_MAX3_F32}};
    for (unsigned side = 0; side < 2; side++) {
        const IrInst *inner = sel_absorbable(sel, inst->args[side], IR_FMIN);
        if (!inner && !(inner = sel_absorbable(sel, inst->args[side], IR_FMAX)))
            continue;
        Source sources[3];
        for (unsigned i = 0; i < 3; i++)
            sources[i] = sel_float_source(sel, i < 2 ? inner->args[i] : inst->args[!side]);
        AmdOp op = ops[inst->op == IR_FMAX][inner->op == IR_FMAX];
        Wide result = op == AMD_V_MAXMIN_F32 ? fuse_clamp(sel, inner->args[0], sources) : (Wide){0};
        if (result.low.kind != MACH_ABSENT)
            return result;
        if (sel_has_op(sel, op))
            return sel_alu(sel, op, sources, NULL);
    }
    return (Wide){0};
}

static Wide fuse(Selector *sel, const IrInst *inst)
{
    if (inst->op == IR_FMIN || inst->op == IR_FMAX)
        return fuse_extremes(sel, inst);
    if ((inst->op != IR_U2F && inst->op != IR_S2F) || ir_type_of(sel->ir, inst->args[0]) != IR_B32)
        return (Wide){0};
    Part part = sel_part(sel, sel_value(sel, inst->args[0]).low);
    if (part.select >= AMD_SELECT_WORD0)
        return (Wide){0};
    return narrow(sel_op1(sel, AMD_V_CVT_F32_UBYTE0 + part.select, part.whole));
}

Wide sel_float(Selector *sel, const IrInst *inst)
{
    IrType type = (IrType)inst->type;
    Wide fused = type == IR_B32 ? fuse(sel, inst) : (Wide){0};
    if (fused.low.kind != MACH_ABSENT)
        return fused;
    if (inst->op == IR_FNEG || inst->op == IR_FABS)
        return change_sign(sel, inst);
    if (inst->op == IR_FSQRT && type >= IR_B32)
        return sel_exact_square_root(sel, type, sel_float_source(sel, inst->args[0]));
    if (inst->op == IR_NATIVE_RSQRT && type == IR_B64)
        return sel_inverse_square_root(sel, sel_float_source(sel, inst->args[0]));
    if (inst->op == IR_FDIV && type >= IR_B32) {
        Source numerator = sel_float_source(sel, inst->args[0]);
        return sel_exact_divide(sel, type, numerator, sel_float_source(sel, inst->args[1]));
    }

    AmdOp op = choose_op(sel, inst);
    if (!op)
        sel_refuse(sel, inst);
    Source sources[3] = {0};
    for (unsigned i = 0; i < inst->arg_count; i++)
        sources[i] = amd_ops[op].src[i].is_float ? sel_float_source(sel, inst->args[i])
                                                 : plain(sel_value(sel, inst->args[i]));
    if (inst->op == IR_FSUB && type == IR_B64)
        sources[1].neg = !sources[1].neg;
    if (inst->op == IR_NATIVE_SIN || inst->op == IR_NATIVE_COS)
        sources[0] = plain(narrow(in_turns(sel, inst->args[0])));
    Wide result = sel_alu(sel, op, sources, NULL);
    if (inst->op == IR_FMA || inst->op == IR_FMAD)
        prefer_addend(sel);
    return result;
}
