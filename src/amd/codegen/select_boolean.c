/* Comparisons, logic, and choosing by a boolean.
 *
 * A uniform float comparison runs on the vector unit, and gives the active lanes or 0. That raw
 * mask is kept beside its value, as it is all that most readers need. */
#include "amd/codegen/selector.h"

#define ALL_LANES UINT32_MAX

typedef struct CompareForms {
    uint16_t scalar;
    uint16_t vector[2][3]; /* as it is and inverted; for 16, 32 and 64 bits */
} CompareForms;

#define INTEGER_FORMS(name, sign)                                               \
    {                                                                           \
        AMD_NO_OP, AMD_V_CMP_##name##_##sign##32, AMD_V_CMP_##name##_##sign##64 \
    }
#define FLOAT_FORMS(name)                                                      \
    {                                                                          \
        AMD_V_CMP_##name##_F16, AMD_V_CMP_##name##_F32, AMD_V_CMP_##name##_F64 \
    }

static const CompareForms compare_forms[IR_OP_COUNT] = {
    [IR_EQ] = {AMD_S_CMP_EQ_U32, {INTEGER_FORMS(EQ, U), INTEGER_FORMS(NE, U)}},
    [IR_NE] = {AMD_S_CMP_LG_U32, {INTEGER_FORMS(NE, U), INTEGER_FORMS(EQ, U)}},
    [IR_ULT] = {AMD_S_CMP_LT_U32, {INTEGER_FORMS(LT, U), INTEGER_FORMS(GE, U)}},
    [IR_ULE] = {AMD_S_CMP_LE_U32, {INTEGER_FORMS(LE, U), INTEGER_FORMS(GT, U)}},
    [IR_SLT] = {AMD_S_CMP_LT_I32, {INTEGER_FORMS(LT, I), INTEGER_FORMS(GE, I)}},
    [IR_SLE] = {AMD_S_CMP_LE_I32, {INTEGER_FORMS(LE, I), INTEGER_FORMS(GT, I)}},
    [IR_FEQ] = {AMD_NO_OP, {FLOAT_FORMS(EQ), FLOAT_FORMS(NEQ)}},
    [IR_FNE] = {AMD_NO_OP, {FLOAT_FORMS(NEQ), FLOAT_FORMS(EQ)}},
    [IR_FLT] = {AMD_NO_OP, {FLOAT_FORMS(LT), FLOAT_FORMS(NLT)}},
    [IR_FLE] = {AMD_NO_OP, {FLOAT_FORMS(LE), FLOAT_FORMS(NLE)}},
};

static Wide compare_vector(Selector *sel, const IrInst *inst, bool inverted, bool into_exec)
{
    IrType type = ir_type_of(sel->ir, inst->args[0]);
    AmdOp op = type >= IR_B16 ? compare_forms[inst->op].vector[inverted][type - IR_B16] : AMD_NO_OP;
    if (!op)
        sel_refuse(sel, inst);
    Source sources[2];
    for (unsigned i = 0; i < 2; i++)
        sources[i] = ir_op_is(inst->op, IR_FLOAT) ? sel_float_source(sel, inst->args[i])
                                                  : plain(sel_value(sel, inst->args[i]));
    /* Both kinds stand in one order in the table. */
    return sel_alu(sel, op + (into_exec ? AMD_V_CMPX_F_F16 - AMD_V_CMP_F_F16 : 0), sources, NULL);
}

/* Comparing again at the block's end must not keep an operand alive past its successor's birth. */
static bool ends_block(const Selector *sel, IrValue value)
{
    const U32Array *insts = &ir_block(sel->ir, sel->ir_block)->insts;
    uint32_t at = insts->count - 1;
    while (at && sel_inst(sel, insts->items[at - 1])->type == IR_B1 && insts->items[at] != value)
        at--;
    return insts->items[at] == value;
}

bool sel_compare_into_exec(Selector *sel, IrValue condition, bool inverted)
{
    if (!sel_has_op(sel, AMD_V_CMPX_EQ_U32) || sel->use_counts[condition] > 1)
        return false;
    condition = mach_strip_not(sel->ir, condition, &inverted);
    const IrInst *inst = sel_inst(sel, condition);
    if (!ir_op_is(inst->op, IR_COMPARISON) || ir_type_of(sel->ir, inst->args[0]) == IR_B1 ||
        sel->use_counts[condition] > 1 || !ends_block(sel, condition))
        return false;
    compare_vector(sel, inst, inverted, true);
    sel_last(sel)->flags |= MACH_KEEP | MACH_PINNED;
    return true;
}

static bool has_scalar_form(const Selector *sel, IrValue value)
{
    const IrInst *inst = sel_inst(sel, value);
    if (!compare_forms[inst->op].scalar || !sel_is_uniform(sel, value))
        return false;
    IrType type = ir_type_of(sel->ir, inst->args[0]);
    return type == IR_B32 || (type == IR_B64 && inst->op != IR_SLT && inst->op != IR_SLE);
}

static void compare_scalar(Selector *sel, const IrInst *inst, bool *inverted)
{
    Wide a = sel_scalar_wide(sel, sel_value(sel, inst->args[0]));
    Wide b = sel_scalar_wide(sel, sel_value(sel, inst->args[1]));
    if (a.high.kind == MACH_ABSENT) {
        sel_op2(sel, compare_forms[inst->op].scalar, a.low, b.low);
    } else if (inst->op == IR_EQ || inst->op == IR_NE) {
        sel_wide_op2(sel, inst->op == IR_EQ ? AMD_S_CMP_EQ_U64 : AMD_S_CMP_LG_U64, a, b);
    } else {
        /* The borrow of a subtraction says "less". */
        if (inst->op == IR_ULE) {
            SWAP(Wide, a, b);
            *inverted = !*inverted;
        }
        sel_op2(sel, AMD_S_SUB_U32, a.low, b.low);
        sel_op2(sel, AMD_S_SUBB_U32, a.high, b.high);
    }
}

Wide sel_mask(Selector *sel, IrValue condition, bool *inverted)
{
    condition = mach_strip_not(sel->ir, condition, inverted);
    uint32_t raw = map_get(&sel->raw_mask_of, condition);
    return raw ? sel->raw_masks.items[raw - 1] : sel_value(sel, condition);
}

static void test_any_lane(Selector *sel, Wide mask)
{
    bool is_wide = mask.high.kind != MACH_ABSENT;
    sel_wide_op2(sel, is_wide ? AMD_S_CMP_LG_U64 : AMD_S_CMP_LG_U32, mask, wide_constant(0));
}

void sel_set_scc(Selector *sel, IrValue condition, bool *inverted)
{
    condition = mach_strip_not(sel->ir, condition, inverted);
    const IrInst *inst = sel_inst(sel, condition);
    /* Comparing one word with a constant again holds no more registers than the result would. */
    if (has_scalar_form(sel, condition) &&
        (inst->block == sel->ir_block ||
         (ir_type_of(sel->ir, inst->args[0]) == IR_B32 &&
          (ir_is_const(sel->ir, inst->args[0]) || ir_is_const(sel->ir, inst->args[1])))))
        compare_scalar(sel, inst, inverted);
    else
        test_any_lane(sel, sel_mask(sel, condition, inverted));
}

static Word mask_from_scc(Selector *sel, bool inverted)
{
    return sel_op2(sel, AMD_S_CSELECT_B32, mach_constant(inverted ? 0 : ALL_LANES),
                   mach_constant(inverted ? ALL_LANES : 0));
}

static Wide compare(Selector *sel, IrValue value, bool inverted)
{
    if (has_scalar_form(sel, value)) {
        compare_scalar(sel, sel_inst(sel, value), &inverted);
        return narrow(mask_from_scc(sel, inverted));
    }
    Wide mask = compare_vector(sel, sel_inst(sel, value), inverted, false);
    if (!sel->uniform)
        return mask;
    if (!inverted) {
        ARRAY_PUSH(sel->scratch, &sel->raw_masks, mask);
        *map_slot(sel->scratch, &sel->raw_mask_of, value) = sel->raw_masks.count;
    }
    test_any_lane(sel, mask);
    return narrow(mask_from_scc(sel, false));
}

static Wide logic(Selector *sel, IrOp op, IrValue a, IrValue b, bool invert_b)
{
    if (sel_inst(sel, a)->op == IR_NOT && !invert_b)
        SWAP(IrValue, a, b);
    Wide left = sel_value(sel, a);
    b = mach_strip_not(sel->ir, b, &invert_b);
    return sel_combine_masks(sel, op, left, sel_value(sel, b), invert_b);
}

static Wide select_mask(Selector *sel, const IrInst *inst)
{
    const IrValue *args = inst->args;
    if (sel_is_uniform(sel, args[0])) {
        Wide if_true = sel_value(sel, args[1]), if_false = sel_value(sel, args[2]);
        if (if_true.high.kind != MACH_ABSENT || if_false.high.kind != MACH_ABSENT) {
            if_true = sel_full_mask(sel, if_true);
            if_false = sel_full_mask(sel, if_false);
        }
        return sel_choose(sel, args[0], plain(if_true), plain(if_false));
    }
    Wide taken = logic(sel, IR_AND, args[1], args[0], false);
    return sel_combine_masks(sel, IR_OR, taken, logic(sel, IR_AND, args[2], args[0], true), false);
}

Wide sel_boolean(Selector *sel, IrValue value)
{
    const IrInst *inst = sel_inst(sel, value);
    const IrInst *first = sel_inst(sel, inst->args[0]);
    switch (inst->op) {
    case IR_SELECT:
        return select_mask(sel, inst);
    case IR_NOT:
        if (ir_op_is(first->op, IR_COMPARISON) && ir_type_of(sel->ir, first->args[0]) != IR_B1 &&
            sel_absorbable(sel, inst->args[0], (IrOp)first->op))
            return compare(sel, inst->args[0], true);
        return sel_invert_mask(sel, sel_value(sel, inst->args[0]));
    case IR_AND:
    case IR_OR:
    case IR_XOR:
        return logic(sel, (IrOp)inst->op, inst->args[0], inst->args[1], false);
    default:
        if (first->type == IR_B1 && (inst->op == IR_EQ || inst->op == IR_NE))
            return logic(sel, IR_XOR, inst->args[0], inst->args[1], inst->op == IR_EQ);
        return compare(sel, value, false);
    }
}

static Word choose_word(Selector *sel, Wide mask, Source if_true, Source if_false)
{
    bool modified = if_true.neg || if_true.abs || if_false.neg || if_false.abs;
    if (!modified && mach_same(if_true.value.low, if_false.value.low))
        return if_true.value.low;
    if (mask.low.kind == MACH_ABSENT)
        return sel_op2(sel, AMD_S_CSELECT_B32, if_true.value.low, if_false.value.low);
    Source sources[] = {if_false, if_true, plain(mask)};
    return sel_alu(sel, AMD_V_CNDMASK_B32, sources, NULL).low;
}

Wide sel_choose_by_mask(Selector *sel, Wide mask, Source if_true, Source if_false)
{
    Wide result = narrow(choose_word(sel, mask, if_true, if_false));
    if (if_true.value.high.kind != MACH_ABSENT)
        result.high = choose_word(sel, mask, plain(narrow(if_true.value.high)),
                                  plain(narrow(if_false.value.high)));
    return result;
}

static bool needs_vector_unit(const Selector *sel, Source source)
{
    return source.neg || source.abs || sel_has_vgpr(sel, source.value);
}

Wide sel_choose(Selector *sel, IrValue condition, Source if_true, Source if_false)
{
    bool inverted = false;
    Wide mask = {0};
    if (sel_is_uniform(sel, condition) && !needs_vector_unit(sel, if_true) &&
        !needs_vector_unit(sel, if_false))
        sel_set_scc(sel, condition, &inverted);
    else
        mask = sel_mask(sel, condition, &inverted);
    return inverted ? sel_choose_by_mask(sel, mask, if_false, if_true)
                    : sel_choose_by_mask(sel, mask, if_true, if_false);
}

Wide sel_select(Selector *sel, const IrInst *inst)
{
    Source choices[2];
    for (unsigned i = 0; i < 2; i++)
        choices[i] = inst->type == IR_B32 ? sel_float_source(sel, inst->args[1 + i])
                                          : plain(sel_value(sel, inst->args[1 + i]));
    return sel_choose(sel, inst->args[0], choices[0], choices[1]);
}
