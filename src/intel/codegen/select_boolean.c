/* Comparisons, logic on booleans, and choosing by one.
 *
 * A flag may hold other lanes' bits of another value, so only comparisons write it, as they leave
 * disabled lanes alone. `a && b` is the comparison for b, run only where a holds, into a's flag. */
#include "intel/codegen/selector.h"

typedef struct Comparison {
    uint8_t condition, opposite; /* a float's order has no opposite, because of NaN */
    uint8_t type;
} Comparison;

static const Comparison comparisons[IR_OP_COUNT] = {
    [IR_EQ] = {INTEL_EQ, INTEL_NE, INTEL_D},   [IR_NE] = {INTEL_NE, INTEL_EQ, INTEL_D},
    [IR_ULT] = {INTEL_LT, INTEL_GE, INTEL_UD}, [IR_ULE] = {INTEL_LE, INTEL_GT, INTEL_UD},
    [IR_SLT] = {INTEL_LT, INTEL_GE, INTEL_D},  [IR_SLE] = {INTEL_LE, INTEL_GT, INTEL_D},
    [IR_FEQ] = {INTEL_EQ, INTEL_NE, INTEL_F},  [IR_FNE] = {INTEL_NE, INTEL_EQ, INTEL_F},
    [IR_FLT] = {INTEL_LT, 0, INTEL_F},         [IR_FLE] = {INTEL_LE, 0, INTEL_F},
};

static bool compares_numbers(const IntelSelector *sel, const IrInst *inst)
{
    return ir_op_is(inst->op, IR_COMPARISON) && ir_type_of(sel->ir, inst->args[0]) != IR_B1;
}

static Operation comparison_of(IntelSelector *sel, const IrInst *inst, bool inverted)
{
    Comparison comparison = comparisons[inst->op];
    IntelCondition condition = inverted ? comparison.opposite : comparison.condition;
    IrType size = ir_type_of(sel->ir, inst->args[0]);
    if (size < IR_B32 || (size == IR_B64 && comparison.type != INTEL_F))
        pick_refuse(sel, inst);
    if (comparison.type != INTEL_F)
        return as_test(pick_binary(sel, INTEL_CMP, (IntelType)comparison.type, inst), condition);
    Input a = pick_float_input(sel, inst, 0), b = pick_float_input(sel, inst, 1);
    return as_test((Operation){.op = INTEL_CMP, .type = a.type, .inputs = {a, b}}, condition);
}

/* For a flag alone. Whether some bits are clear is a condition of the `and` that picks them. */
static Operation flag_test_of(IntelSelector *sel, const IrInst *inst, bool inverted)
{
    const IrInst *bits = pick_absorbable(sel, inst->args[0], IR_AND);
    if (!bits || (inst->op != IR_EQ && inst->op != IR_NE) || bits->type != IR_B32 ||
        !word_is(pick_word(sel, inst->args[1]), 0))
        return comparison_of(sel, inst, inverted);
    return as_test(pick_binary(sel, INTEL_AND, INTEL_D, bits),
                   (inst->op == IR_EQ) != inverted ? INTEL_EQ : INTEL_NE);
}

/* A boolean as 0 or all ones. */
static Word as_number(IntelSelector *sel, IrValue value)
{
    Word word = pick_word(sel, value);
    return pick_is_in(sel, word, INTEL_CLASS_FLAG) ? pick_copy(sel, INTEL_CLASS_LANE, word) : word;
}

static Operation compare_words(Word a, Word b, IntelCondition condition)
{
    return as_test(operation_of(INTEL_CMP, INTEL_D, a, b), condition);
}

static bool can_compare_again(const IntelSelector *sel, IrValue value, bool inverted)
{
    const IrInst *inst = pick_inst(sel, value);
    return compares_numbers(sel, inst) && inst->block == sel->ir_block &&
           (!inverted || comparisons[inst->op].opposite);
}

/* A comparison whose flag is the boolean, or its opposite. */
static Operation test_of(IntelSelector *sel, IrValue value, bool inverted)
{
    value = mach_strip_not(sel->ir, value, &inverted);
    if (can_compare_again(sel, value, inverted))
        return flag_test_of(sel, pick_inst(sel, value), inverted);
    IntelCondition condition = inverted ? INTEL_EQ : INTEL_NE;
    const IrInst *inst = pick_inst(sel, value);
    if ((inst->op == IR_AND || inst->op == IR_OR) && !is_divergent(&sel->divergence, value) &&
        pick_absorbable(sel, value, (IrOp)inst->op))
        return as_test(pick_binary(sel, inst->op == IR_AND ? INTEL_AND : INTEL_OR, INTEL_D, inst),
                       condition);
    return compare_words(as_number(sel, value), mach_constant(0), condition);
}

static bool is_last_written(const IntelSelector *sel, Word flag)
{
    const MachInstList *list = &mach_block(sel->function, sel->block)->insts;
    return list->count && ARRAY_LAST(list).def_count && mach_same(*ARRAY_LAST(list).operands, flag);
}

Predicate pick_predicate(IntelSelector *sel, IrValue condition)
{
    Predicate predicate = {0};
    condition = mach_strip_not(sel->ir, condition, &predicate.inverted);
    predicate.flag = pick_word(sel, condition);
    /* Made right where it is read, a flag leaves the few that there are to others. */
    if (!pick_is_in(sel, predicate.flag, INTEL_CLASS_FLAG) ||
        (sel->use_counts[condition] == 1 && can_compare_again(sel, condition, false) &&
         !is_last_written(sel, predicate.flag))) {
        Operation test = test_of(sel, condition, false);
        predicate.flag = pick_operation(sel, &test).low;
    }
    return predicate;
}

Word pick_choose(IntelSelector *sel, Predicate predicate, Word if_true, Word if_false)
{
    if (mach_same(if_true, if_false))
        return if_true;
    Operation choice = operation_of(INTEL_SEL, INTEL_D, if_true, if_false);
    choice.predicate = predicate;
    return pick_operation(sel, &choice).low;
}

Wide pick_select(IntelSelector *sel, const IrInst *inst)
{
    Wide if_true = pick_value(sel, inst->args[1]), if_false = pick_value(sel, inst->args[2]);
    Predicate predicate = pick_predicate(sel, inst->args[0]);
    Word low = pick_choose(sel, predicate, if_true.low, if_false.low);
    return (Wide){low, pick_choose(sel, predicate, if_true.high, if_false.high)};
}

/* A comparison also gives 0 or all ones, in a register of its sources' size. */
static Word finish_test(IntelSelector *sel, Operation test)
{
    test.result = sel->uniform && test.type != INTEL_DF;
    Word outcome = pick_operation(sel, &test).low;
    if (test.result || !sel->uniform)
        return outcome;
    return pick_choose(sel, (Predicate){outcome, false}, mach_constant(UINT32_MAX),
                       mach_constant(0));
}

static bool is_cheap_to_test(const IntelSelector *sel, IrValue value)
{
    bool inverted = false;
    value = mach_strip_not(sel->ir, value, &inverted);
    return !is_divergent(&sel->divergence, value) || can_compare_again(sel, value, inverted);
}

static Word combine_flags(IntelSelector *sel, const IrInst *inst)
{
    IrValue first = inst->args[0], second = inst->args[1];
    if (!is_divergent(&sel->divergence, first) || !is_cheap_to_test(sel, second))
        SWAP(IrValue, first, second);
    Word flag = pick_in_class(sel, INTEL_CLASS_FLAG, pick_word(sel, first));
    Operation test = test_of(sel, second, false);
    test.predicate = (Predicate){flag, inst->op == IR_OR};
    return pick_operation(sel, &test).low;
}

static Word select_boolean(IntelSelector *sel, const IrInst *inst)
{
    Word if_true = as_number(sel, inst->args[1]), if_false = as_number(sel, inst->args[2]);
    Word chosen = pick_choose(sel, pick_predicate(sel, inst->args[0]), if_true, if_false);
    return sel->uniform ? chosen : pick_copy(sel, INTEL_CLASS_FLAG, chosen);
}

Word pick_boolean(IntelSelector *sel, IrValue value)
{
    const IrInst *inst = pick_inst(sel, value);
    if (compares_numbers(sel, inst))
        return finish_test(sel, (sel->uniform ? comparison_of : flag_test_of)(sel, inst, false));
    if (inst->op == IR_SELECT)
        return select_boolean(sel, inst);
    if (inst->op == IR_NOT)
        return sel->uniform ? pick_op1(sel, INTEL_NOT, INTEL_D, pick_word(sel, inst->args[0]))
                            : finish_test(sel, test_of(sel, inst->args[0], true));
    bool is_and_or = inst->op == IR_AND || inst->op == IR_OR;
    if (is_and_or && !sel->uniform)
        return combine_flags(sel, inst);
    Word a = as_number(sel, inst->args[0]), b = as_number(sel, inst->args[1]);
    if (is_and_or)
        return pick_op2(sel, inst->op == IR_AND ? INTEL_AND : INTEL_OR, INTEL_D, a, b);
    return finish_test(sel, compare_words(a, b, inst->op == IR_EQ ? INTEL_EQ : INTEL_NE));
}
