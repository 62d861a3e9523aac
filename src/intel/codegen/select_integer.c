/* Integers of up to 32 bits, and changes of size. Any source can be a byte or a half of
 * its word, which saves the instruction that would extend it. */
#include "intel/codegen/selector.h"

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

static IntelType narrow_type(unsigned bytes, bool is_signed)
{
    return bytes == 1 ? (is_signed ? INTEL_B : INTEL_UB) : is_signed ? INTEL_W : INTEL_UW;
}

static Input extended_part(IntelSelector *sel, const IrInst *inst)
{
    IrValue value = inst->args[0];
    const IntelComponent *loaded = pick_component(sel, value);
    return (Input){.value = narrow(loaded ? loaded->word : pick_word(sel, value)),
                   .type =
                       narrow_type(ir_type_bytes(ir_type_of(sel->ir, value)), inst->op == IR_SEXT),
                   .byte = loaded ? loaded->byte : 0};
}

/* The byte or half of a word that a shift, a mask or both pick out. Absent if they pick another. */
static Input masked_part(IntelSelector *sel, const IrInst *inst)
{
    unsigned bytes = 0, byte = 0;
    IrValue word = inst->args[0];
    const IrInst *shift = inst;
    if (inst->op == IR_AND) {
        bytes = pick_is_constant(sel, inst->args[1], UINT8_MAX)    ? 1
                : pick_is_constant(sel, inst->args[1], UINT16_MAX) ? 2
                                                                   : 0;
        if (!bytes)
            return (Input){0};
        shift = pick_inst(sel, word);
    }
    for (unsigned at = 1; at < 4 && (shift->op == IR_LSHR || shift->op == IR_ASHR); at++) {
        if (pick_is_constant(sel, shift->args[1], (uint64_t)8 * at) &&
            (bytes ? at % bytes == 0 : at > 1)) {
            byte = at;
            word = shift->args[0];
        }
    }
    if (!bytes && !byte)
        return (Input){0};
    return (Input){.value = narrow(pick_word(sel, word)),
                   .type = narrow_type(bytes ? bytes : 4 - byte, inst->op == IR_ASHR),
                   .byte = (uint8_t)byte};
}

static Input narrow_part(IntelSelector *sel, const IrInst *inst)
{
    if (inst->op == IR_ZEXT || inst->op == IR_SEXT)
        return ir_type_of(sel->ir, inst->args[0]) == IR_B1 ? (Input){0} : extended_part(sel, inst);
    bool may_pick = inst->op == IR_AND || inst->op == IR_LSHR || inst->op == IR_ASHR;
    return may_pick && inst->type == IR_B32 ? masked_part(sel, inst) : (Input){0};
}

Input pick_part(IntelSelector *sel, IrValue value, IntelType type)
{
    const IrInst *inst = pick_inst(sel, value);
    if (inst->op == IR_SYSTEM && inst->index < IR_GROUP_ID && is_divergent(&sel->divergence, value))
        return input_of(mach_special(INTEL_SPECIAL_LOCAL_ID + inst->index - IR_LOCAL_ID), INTEL_UW);
    Input part = inst->block == sel->ir_block ? narrow_part(sel, inst) : (Input){0};
    bool is_signed = part.type == INTEL_B || part.type == INTEL_W;
    if (part.value.low.kind == MACH_ABSENT || (is_signed && type == INTEL_UD))
        return input_of(pick_word(sel, value), type);
    return part;
}

static Input whole(IntelSelector *sel, IrValue value, IntelType type)
{
    return input_of(pick_word(sel, value), type);
}

/* One input at most is narrow, so that the operation is on 32 bits. The second, and so a shift's
 * count, is narrow only if the two may change places. */
Operation pick_binary(IntelSelector *sel, IntelOp op, IntelType type, const IrInst *inst)
{
    Input a = pick_part(sel, inst->args[0], type);
    bool is_shift = op == INTEL_SHL || op == INTEL_SHR || op == INTEL_ASR;
    Input b = (a.type != type || is_shift ? whole : pick_part)(sel, inst->args[1], type);
    return (Operation){.op = op, .type = type, .inputs = {a, b}, .result = true};
}

/* In a logical instruction, the negation modifier inverts the bits. */
static void absorb_nots(IntelSelector *sel, Operation *operation, const IrInst *inst)
{
    for (unsigned i = 0; i < 2; i++) {
        const IrInst *source = pick_inst(sel, inst->args[i]);
        if (source->op == IR_NOT) {
            operation->inputs[i] = whole(sel, source->args[0], INTEL_D);
            operation->inputs[i].neg = true;
        }
    }
}

/* x + zext(condition) is a predicated increment. */
static Word step_if(IntelSelector *sel, IrValue start, IrValue condition, uint32_t step)
{
    Word sum = pick_in_class(sel, INTEL_CLASS_LANE, pick_word(sel, start));
    Operation add = operation_of(INTEL_ADD, INTEL_D, sum, mach_constant(step));
    add.predicate = pick_predicate(sel, condition);
    add.kept = sum;
    return pick_operation(sel, &add).low;
}

/* A per-lane value plus a word. */
static Word add_to(IntelSelector *sel, IrValue value, Word addend)
{
    if (word_is(addend, 0))
        return pick_word(sel, value);
    const IrInst *product = pick_absorbable_product(sel, value);
    if (product)
        return pick_multiply(sel, product, addend);
    Operation add = operation_of(INTEL_ADD, INTEL_D, addend, addend);
    add.inputs[0] = pick_part(sel, value, INTEL_D);
    return pick_operation(sel, &add).low;
}

/* (x + a) + b is x + (a + b), which for scalars leaves one addition to the lanes. */
static Word add_scalar(IntelSelector *sel, IrValue value, Word scalar)
{
    const IrInst *sum = pick_inst(sel, value);
    bool is_sum = sum->op == IR_ADD || sum->op == IR_PTRADD;
    for (unsigned side = 0; is_sum && sum->block == sel->ir_block && side < 2; side++) {
        Word inner = pick_word(sel, sum->args[side]);
        if (pick_is_scalar(sel, inner) && is_divergent(&sel->divergence, sum->args[!side]) &&
            (sel->use_counts[value] == 1 || word_is(inner, 0)))
            return add_to(sel, sum->args[!side], pick_scalar(sel, INTEL_ADD, inner, scalar));
    }
    return add_to(sel, value, scalar);
}

static Word add_or_subtract(IntelSelector *sel, const IrInst *inst)
{
    bool subtracts = inst->op == IR_SUB;
    Word words[] = {pick_word(sel, inst->args[0]), pick_word(sel, inst->args[1])};
    for (unsigned side = subtracts; side < 2 && !sel->uniform; side++) {
        IrValue value = inst->args[side];
        const IrInst *carry = pick_absorbable(sel, value, IR_ZEXT);
        if (carry && ir_type_of(sel->ir, carry->args[0]) == IR_B1)
            return step_if(sel, inst->args[!side], carry->args[0], subtracts ? UINT32_MAX : 1);
        if (!subtracts && pick_is_scalar(sel, words[!side]))
            return add_scalar(sel, value, words[!side]);
        if (!subtracts && pick_absorbable_product(sel, value))
            return add_to(sel, value, words[!side]);
    }
    if (!subtracts && sel->uniform)
        return pick_add(sel, words[0], words[1]);
    Operation add = pick_binary(sel, INTEL_ADD, INTEL_D, inst);
    if (subtracts) {
        add.inputs[1] = input_of(words[1], INTEL_D);
        add.inputs[1].neg = true;
    }
    return pick_operation(sel, &add).low;
}

static Word divide(IntelSelector *sel, const IrInst *inst)
{
    Word a = pick_word(sel, inst->args[0]), b = pick_word(sel, inst->args[1]);
    bool is_signed = inst->op == IR_SDIV || inst->op == IR_SREM;
    Operation math = operation_of(INTEL_MATH, is_signed ? INTEL_D : INTEL_UD, a, b);
    math.function = inst->op == IR_SDIV || inst->op == IR_UDIV ? INTEL_MATH_IQOT : INTEL_MATH_IREM;
    return pick_operation(sel, &math).low;
}

static Word funnel(IntelSelector *sel, const IrInst *inst)
{
    Word high = pick_word(sel, inst->args[0]), low = pick_word(sel, inst->args[1]);
    Word count = pick_word(sel, inst->args[2]);
    if (mach_same(high, low) && sel->unit->chip->generation >= INTEL_XE_LP)
        return pick_op2(sel, INTEL_ROR, INTEL_UD, low, count);
    if (count.kind == MACH_CONSTANT)
        return count.value % 32 ? pick_shift_and_add(sel, high, 32 - count.value % 32,
                                                     pick_op2(sel, INTEL_SHR, INTEL_UD, low, count))
                                : low;
    /* In two steps, since a shift by 32 would be none. */
    high = pick_op2(sel, INTEL_SHL, INTEL_UD, high, mach_constant(1));
    Word rest = pick_op1(sel, INTEL_NOT, INTEL_D, count);
    high = pick_op2(sel, INTEL_SHL, INTEL_UD, high, rest);
    return pick_op2(sel, INTEL_OR, INTEL_D, high, pick_op2(sel, INTEL_SHR, INTEL_UD, low, count));
}

static Word move_part(IntelSelector *sel, Input part)
{
    Operation move = {.op = INTEL_MOV, .type = INTEL_D, .inputs = {part}, .result = true};
    return pick_operation(sel, &move).low;
}

static Word apply_unary(IntelSelector *sel, const IrInst *inst, IntegerForm form)
{
    Word result = pick_op1(sel, form.op, (IntelType)form.type, pick_word(sel, inst->args[0]));
    if (inst->op != IR_CTZ)
        return result;
    Operation least = operation_of(INTEL_SEL, INTEL_UD, result, mach_constant(32));
    least.condition = INTEL_LT;
    return pick_operation(sel, &least).low;
}

/* Of x, if this is the greater of x and -x. Else absent. */
static Input magnitude_of(IntelSelector *sel, const IrInst *greater)
{
    for (unsigned side = 0; side < 2; side++) {
        const IrInst *other = pick_inst(sel, greater->args[!side]);
        if (other->op == IR_SUB && pick_is_constant(sel, other->args[0], 0) &&
            other->args[1] == greater->args[side])
            return (Input){.value = pick_value(sel, other->args[1]), .type = INTEL_D, .abs = true};
    }
    return (Input){0};
}

static Word apply_binary(IntelSelector *sel, const IrInst *inst, IntegerForm form)
{
    if (form.op == INTEL_MULTIPLY_HIGH) {
        Word a = pick_word(sel, inst->args[0]), b = pick_word(sel, inst->args[1]);
        return pick_op2(sel, form.op, (IntelType)form.type, a, b);
    }
    Input part = inst->op == IR_AND    ? narrow_part(sel, inst)
                 : inst->op == IR_SMAX ? magnitude_of(sel, inst)
                                       : (Input){0};
    if (part.byte || part.abs)
        return move_part(sel, part);
    Operation operation = pick_binary(sel, (IntelOp)form.op, (IntelType)form.type, inst);
    operation.condition = form.condition;
    if (intel_ops[form.op].properties & INTEL_OP_LOGIC)
        absorb_nots(sel, &operation, inst);
    return pick_operation(sel, &operation).low;
}

Word pick_integer(IntelSelector *sel, const IrInst *inst)
{
    if (inst->type == IR_B64)
        pick_refuse(sel, inst);
    if (inst->op == IR_ADD || inst->op == IR_PTRADD || inst->op == IR_SUB)
        return add_or_subtract(sel, inst);
    if (inst->op == IR_MUL)
        return pick_multiply(sel, inst, (Word){0});
    if (inst->op >= IR_UDIV && inst->op <= IR_SREM)
        return divide(sel, inst);
    if (inst->op == IR_FUNNEL)
        return funnel(sel, inst);
    if (!forms[inst->op].op)
        pick_refuse(sel, inst);
    return (inst->arg_count == 1 ? apply_unary : apply_binary)(sel, inst, forms[inst->op]);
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
    return move_part(sel, extended_part(sel, inst));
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
