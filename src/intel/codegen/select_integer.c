/* Integers of up to 32 bits, and changes of size. Wider arithmetic has been split before. */
#include "intel/codegen/selector.h"
#include "ir/known_bits.h"

typedef struct IntegerForm {
    uint8_t op, type, condition;
} IntegerForm;

static const IntegerForm forms[IR_OP_COUNT] = {
    [IR_SHL] = {INTEL_SHL, INTEL_UD, 0},
    [IR_LSHR] = {INTEL_SHR, INTEL_UD, 0},
    [IR_ASHR] = {INTEL_ASR, INTEL_D, 0},
    [IR_AND] = {INTEL_AND, INTEL_D, 0},
    [IR_OR] = {INTEL_OR, INTEL_D, 0},
    [IR_XOR] = {INTEL_XOR, INTEL_D, 0},
    [IR_NOT] = {INTEL_NOT, INTEL_D, 0},
    [IR_UMIN] = {INTEL_SEL, INTEL_UD, INTEL_LT},
    [IR_UMAX] = {INTEL_SEL, INTEL_UD, INTEL_GE},
    [IR_SMIN] = {INTEL_SEL, INTEL_D, INTEL_LT},
    [IR_SMAX] = {INTEL_SEL, INTEL_D, INTEL_GE},
    [IR_CLZ] = {INTEL_LZD, INTEL_UD, 0},
    [IR_CTZ] = {INTEL_FBL, INTEL_UD, 0},
    [IR_POPCOUNT] = {INTEL_CBIT, INTEL_UD, 0},
    [IR_BITREVERSE] = {INTEL_BFREV, INTEL_UD, 0},
    [IR_UMULHI] = {INTEL_MULTIPLY_HIGH, INTEL_UD, 0},
    [IR_SMULHI] = {INTEL_MULTIPLY_HIGH, INTEL_D, 0},
};

static Word apply(IntelSelector *sel, IntegerForm form, Source a, Source b)
{
    Operation operation = {.op = form.op,
                           .form = form_of((IntelType)form.type),
                           .sources = {a, b},
                           .source_count = b.value.low.kind == MACH_ABSENT ? 1 : 2,
                           .result = true};
    operation.form.condition = form.condition;
    return pick_operation(sel, &operation).low;
}

static Source source_of(IntelSelector *sel, IrValue value)
{
    return plain(narrow(pick_word(sel, value)));
}

/* In a logical instruction, the negation modifier inverts the bits. */
static Source logical_source(IntelSelector *sel, IrValue value)
{
    const IrInst *inst = pick_inst(sel, value);
    Source source = source_of(sel, inst->op == IR_NOT ? inst->args[0] : value);
    source.neg = inst->op == IR_NOT;
    return source;
}

/* x + zext(condition) is a predicated increment: the carry of a wide addition. */
static Word add_or_subtract(IntelSelector *sel, const IrInst *inst)
{
    bool subtracts = inst->op == IR_SUB;
    for (unsigned side = subtracts; side < 2; side++) {
        const IrInst *carry = pick_absorbable(sel, inst->args[side], IR_ZEXT);
        if (!carry || ir_type_of(sel->ir, carry->args[0]) != IR_B1 || sel->uniform)
            continue;
        Word sum = pick_in_class(sel, INTEL_CLASS_LANE, pick_word(sel, inst->args[!side]));
        Operation step = {.op = INTEL_ADD,
                          .form = form_of(INTEL_D),
                          .sources = {plain(narrow(sum)),
                                      plain(narrow(mach_constant(subtracts ? UINT32_MAX : 1)))},
                          .source_count = 2,
                          .result = true,
                          .predicate = pick_predicate(sel, carry->args[0]),
                          .kept = sum};
        return pick_operation(sel, &step).low;
    }
    Source a = source_of(sel, inst->args[0]), b = source_of(sel, inst->args[1]);
    if (!subtracts)
        return pick_add(sel, a.value.low, b.value.low);
    b.neg = true;
    return apply(sel, (IntegerForm){INTEL_ADD, INTEL_D, 0}, a, b);
}

/* The multiplier takes 32 by 16 bits in one step. */
static Word multiply(IntelSelector *sel, const IrInst *inst)
{
    for (unsigned side = 2; side--;) {
        bool is_unsigned = inst->type < IR_B32 || ir_fits_unsigned(sel->ir, inst->args[side], 16);
        if (!is_unsigned && !ir_fits_signed(sel->ir, inst->args[side], 16))
            continue;
        Operation operation = {
            .op = INTEL_MUL, .form = form_of(INTEL_D), .source_count = 2, .result = true};
        operation.form.other_type = is_unsigned ? INTEL_UW : INTEL_W;
        operation.sources[0] = source_of(sel, inst->args[!side]);
        operation.sources[1] = source_of(sel, inst->args[side]);
        return pick_operation(sel, &operation).low;
    }
    Word a = pick_word(sel, inst->args[0]), b = pick_word(sel, inst->args[1]);
    return pick_op2(sel, sel->unit->chip->has_64_bit ? INTEL_MUL : INTEL_MULTIPLY_LOW, INTEL_D, a,
                    b);
}

static Word funnel(IntelSelector *sel, const IrInst *inst)
{
    Word high = pick_word(sel, inst->args[0]), low = pick_word(sel, inst->args[1]);
    Word count = pick_word(sel, inst->args[2]), rest;
    if (mach_same(high, low) && sel->unit->chip->generation >= INTEL_XE_LP)
        return pick_op2(sel, INTEL_ROR, INTEL_UD, low, count);
    if (count.kind != MACH_CONSTANT) {
        /* In two steps, since a shift by 32 would be none. */
        high = pick_op2(sel, INTEL_SHL, INTEL_UD, high, mach_constant(1));
        rest = pick_op1(sel, INTEL_NOT, INTEL_D, count);
    } else if (count.value % 32) {
        rest = mach_constant(32 - count.value % 32);
    } else {
        return low;
    }
    high = pick_op2(sel, INTEL_SHL, INTEL_UD, high, rest);
    return pick_op2(sel, INTEL_OR, INTEL_D, high, pick_op2(sel, INTEL_SHR, INTEL_UD, low, count));
}

Word pick_integer(IntelSelector *sel, const IrInst *inst)
{
    if (inst->type == IR_B64)
        pick_refuse(sel, inst);
    if (inst->op == IR_ADD || inst->op == IR_PTRADD || inst->op == IR_SUB)
        return add_or_subtract(sel, inst);
    if (inst->op == IR_MUL)
        return multiply(sel, inst);
    if (inst->op == IR_FUNNEL)
        return funnel(sel, inst);

    IntegerForm form = forms[inst->op];
    if (!form.op)
        pick_refuse(sel, inst);
    bool is_logical = inst->op == IR_AND || inst->op == IR_OR || inst->op == IR_XOR;
    Source sources[2] = {0};
    for (unsigned i = 0; i < inst->arg_count; i++)
        sources[i] = (is_logical ? logical_source : source_of)(sel, inst->args[i]);
    Word result = apply(sel, form, sources[0], sources[1]);
    if (inst->op != IR_CTZ)
        return result;
    return apply(sel, forms[IR_UMIN], plain(narrow(result)), plain(narrow(mach_constant(32))));
}

static Word extend(IntelSelector *sel, const IrInst *inst)
{
    IrValue value = inst->args[0];
    IrType from = ir_type_of(sel->ir, value);
    bool is_signed = inst->op == IR_SEXT;
    if (from == IR_B1 && sel->uniform)
        return is_signed
                   ? pick_word(sel, value)
                   : pick_op2(sel, INTEL_AND, INTEL_D, pick_word(sel, value), mach_constant(1));
    if (from == IR_B1)
        return pick_choose(sel, pick_predicate(sel, value),
                           mach_constant(is_signed ? UINT32_MAX : 1), mach_constant(0));
    const IntelComponent *loaded = pick_component(sel, value);
    Operation move = {.op = INTEL_MOV, .form = form_of(INTEL_D), .source_count = 1, .result = true};
    move.form.first_type = from == IR_B8 ? (is_signed ? INTEL_B : INTEL_UB)
                           : is_signed   ? INTEL_W
                                         : INTEL_UW;
    move.form.first_byte = loaded ? loaded->byte : 0;
    move.sources[0] = plain(narrow(loaded ? loaded->word : pick_word(sel, value)));
    return pick_operation(sel, &move).low;
}

Wide pick_resize(IntelSelector *sel, const IrInst *inst)
{
    if ((inst->op == IR_ZEXT || inst->op == IR_SEXT) && inst->type != IR_B64)
        return narrow(extend(sel, inst));
    Wide first = pick_value(sel, inst->args[0]);
    if (inst->op == IR_PACK)
        return (Wide){first.low, pick_word(sel, inst->args[1])};
    if (inst->op != IR_TRUNC && inst->op != IR_HIGH)
        pick_refuse(sel, inst);
    return narrow(inst->op == IR_HIGH ? first.high : first.low);
}
