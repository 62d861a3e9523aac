/* Builds instructions that the hardware accepts. An immediate can be the last source of a one-
 * or two-source instruction, or one short integer of three; any other constant goes to a uniform
 * register first. */
#include "intel/codegen/selector.h"

static MachInstList *current_list(const IntelSelector *sel)
{
    return &mach_block(sel->function, sel->block)->insts;
}

MachInst *pick_append(IntelSelector *sel, unsigned op, unsigned def_count, unsigned use_count)
{
    MachInst inst = mach_inst(sel->function, intel_mach_op(op), def_count, use_count);
    inst.loc = sel->loc;
    return mach_append(sel->function, sel->block, inst);
}

Word pick_copy(IntelSelector *sel, IntelClass to, Word word)
{
    Word copy = mach_new_value(sel->function, to);
    mach_append(sel->function, sel->block, mach_copy(sel->function, copy, word, sel->loc));
    return copy;
}

Word pick_in_class(IntelSelector *sel, IntelClass class_id, Word word)
{
    return pick_is_in(sel, word, class_id) ? word : pick_copy(sel, class_id, word);
}

static bool is_immediate(Word word)
{
    return word.kind == MACH_CONSTANT || mach_same(word, mach_special(INTEL_SPECIAL_WIDTH)) ||
           mach_same(word, mach_special(INTEL_SPECIAL_PRIVATE_BYTES));
}

static Word emit_helper(IntelSelector *sel, const Helper *helper)
{
    MachBlockId block = sel->block;
    bool uniform = sel->uniform;
    sel->block = helper->block;
    sel->uniform = true;
    Word result = helper->op == INTEL_MOV
                      ? pick_copy(sel, INTEL_CLASS_UNIFORM, helper->first)
                      : pick_op2(sel, helper->op, INTEL_D, helper->first, helper->second);
    sel->block = block;
    sel->uniform = uniform;
    return result;
}

static const Helper *find_among(const Helper *helpers, unsigned count, const Helper *wanted)
{
    for (const Helper *helper = helpers; helper < helpers + count; helper++)
        if (mach_same(helper->first, wanted->first) && mach_same(helper->second, wanted->second) &&
            helper->op == wanted->op && (!helper->block || helper->block == wanted->block))
            return helper;
    return NULL;
}

/* What a loop needs, and depends on no instruction, is made in the prologue while there is room. */
static Word find_helper(IntelSelector *sel, unsigned op, Word first, Word second)
{
    Helper wanted = {.first = first, .second = second, .op = op, .block = sel->block};
    const Helper *found = find_among(sel->hoisted, sel->hoisted_count, &wanted);
    if (found || (found = find_among(sel->recent, COUNT_OF(sel->recent), &wanted)))
        return found->result;
    bool hoists = sel->loops.count && first.kind != MACH_VALUE && second.kind != MACH_VALUE &&
                  sel->hoisted_count < MAX_HOISTED_HELPERS;
    if (hoists)
        wanted.block = 0;
    wanted.result = emit_helper(sel, &wanted);
    if (hoists)
        sel->hoisted[sel->hoisted_count++] = wanted;
    else
        sel->recent[sel->recent_count++ % COUNT_OF(sel->recent)] = wanted;
    return wanted.result;
}

Word pick_in_register(IntelSelector *sel, Word word)
{
    return is_immediate(word) ? find_helper(sel, INTEL_MOV, word, (Word){0}) : word;
}

Word pick_scalar(IntelSelector *sel, IntelOp op, Word a, Word b)
{
    if (a.kind == MACH_CONSTANT && b.kind == MACH_CONSTANT)
        return mach_constant(op == INTEL_ADD ? a.value + b.value : a.value << b.value);
    return word_is(b, 0) ? a : op == INTEL_ADD && word_is(a, 0) ? b : find_helper(sel, op, a, b);
}

static IntelCondition mirrored(IntelCondition condition)
{
    static const uint8_t mirrors[] = {
        [INTEL_EQ] = INTEL_EQ, [INTEL_NE] = INTEL_NE, [INTEL_GT] = INTEL_LT,
        [INTEL_GE] = INTEL_LE, [INTEL_LT] = INTEL_GT, [INTEL_LE] = INTEL_GE};
    return (IntelCondition)mirrors[condition];
}

static bool is_bytes(const Input *input)
{
    return intel_type_bytes((IntelType)input->type) == 1;
}

/* Bytes can only come first, and a product has its wider factor there. */
static void order_inputs(Operation *operation)
{
    unsigned op = operation->op;
    Input *inputs = operation->inputs;
    bool commutes = op == INTEL_ADD || op == INTEL_AND || op == INTEL_OR || op == INTEL_XOR ||
                    op == INTEL_CMP || op == INTEL_SEL ||
                    (op == INTEL_MUL && inputs[0].type == inputs[1].type);
    if (!commutes || is_bytes(inputs) || !(is_immediate(inputs->value.low) || is_bytes(&inputs[1])))
        return;
    SWAP(Input, inputs[0], inputs[1]);
    if (op == INTEL_CMP)
        operation->condition = mirrored((IntelCondition)operation->condition);
    if (op == INTEL_SEL)
        operation->predicate.inverted = !operation->predicate.inverted;
}

static bool is_short_integer(const Input *input)
{
    return input->type == INTEL_UW || input->type == INTEL_W;
}

static bool takes_immediate(const Operation *operation, unsigned index, unsigned count)
{
    const Input *input = &operation->inputs[index];
    if (input->neg || input->abs || input->byte)
        return false;
    if (count == 3)
        return is_short_integer(input) && (!index || !is_short_integer(operation->inputs));
    return index + 1 == count && operation->op < INTEL_OP_COUNT && operation->op != INTEL_MATH &&
           (intel_type_bytes((IntelType)input->type) == 4 || (index && is_short_integer(input)));
}

static unsigned place_inputs(IntelSelector *sel, const Operation *operation, Word *uses,
                             IntelForm *form, uint16_t *modifiers)
{
    unsigned use_count = 0, count = 1;
    while (count < 3 && operation->inputs[count].value.low.kind != MACH_ABSENT)
        count++;
    for (unsigned i = 0; i < count; i++) {
        const Input *input = &operation->inputs[i];
        Word low = input->value.low;
        /* A double's two words are put side by side with moves, which take anything. */
        if (is_immediate(low) && input->type != INTEL_DF && !takes_immediate(operation, i, count))
            low = pick_in_register(sel, low);
        uses[use_count++] = low;
        if (input->type == INTEL_DF)
            uses[use_count++] = input->value.high;
        form->source_types |= input->type << 4 * i;
        form->source_bytes |= input->byte << 2 * i;
        *modifiers |= input->neg << (INTEL_MODIFIER_NEG_SHIFT + i) |
                      input->abs << (INTEL_MODIFIER_ABS_SHIFT + i);
    }
    return use_count;
}

Word pick_predicate_use(IntelSelector *sel, MachInst *inst, Predicate predicate)
{
    sel->reads_uniform_flag |= pick_is_in(sel, predicate.flag, INTEL_CLASS_UNIFORM_FLAG);
    if (predicate.inverted)
        inst->modifiers |= INTEL_MODIFIER_INVERT;
    return predicate.flag;
}

/* The uniform flag has one register, so nothing may be scheduled between its writer and its reader.
 */
static void glue_to_writer(const IntelSelector *sel, Word flag)
{
    const MachInstList *list = current_list(sel);
    for (uint32_t at = list->count; at-- && pick_is_in(sel, flag, INTEL_CLASS_UNIFORM_FLAG);) {
        MachInst *inst = &list->items[at];
        if (inst->def_count && mach_same(inst->operands[inst->def_count - 1], flag))
            break;
        inst->flags |= MACH_GLUED;
    }
}

Wide pick_operation(IntelSelector *sel, Operation *operation)
{
    order_inputs(operation);
    Word uses[8];
    uint16_t modifiers = 0;
    IntelForm form = {.type = operation->type,
                      .condition = operation->condition,
                      .function = operation->function,
                      .result_byte = operation->byte};
    unsigned use_count = place_inputs(sel, operation, uses, &form, &modifiers);
    bool is_predicated = operation->predicate.flag.kind != MACH_ABSENT;
    if (operation->kept.kind != MACH_ABSENT)
        uses[use_count++] = mach_with(operation->kept, MACH_TIED);
    unsigned words = !operation->result ? 0 : operation->type == INTEL_DF ? 2 : 1;

    MachInst *inst =
        pick_append(sel, operation->op, words + operation->sets_flag, use_count + is_predicated);
    inst->modifiers = modifiers;
    memcpy(&inst->immediate, &form, sizeof inst->immediate);
    memcpy(mach_uses(inst), uses, use_count * sizeof *uses);
    for (unsigned i = 0; i < words; i++)
        inst->operands[i] =
            mach_new_value(sel->function, sel->uniform ? INTEL_CLASS_UNIFORM : INTEL_CLASS_LANE);
    if (operation->sets_flag)
        inst->operands[words] = mach_new_value(
            sel->function, sel->uniform ? INTEL_CLASS_UNIFORM_FLAG : INTEL_CLASS_FLAG);
    if (is_predicated) {
        /* An instruction names one flag, so a predicated comparison writes its own predicate. */
        mach_uses(inst)[use_count] =
            mach_with(pick_predicate_use(sel, inst, operation->predicate), words ? 0 : MACH_TIED);
        glue_to_writer(sel, operation->predicate.flag);
    }
    return (Wide){inst->operands[0], inst->def_count == 2 ? inst->operands[1] : (Word){0}};
}

Word pick_op2(IntelSelector *sel, unsigned op, IntelType type, Word a, Word b)
{
    Operation operation = operation_of(op, type, a, b);
    return pick_operation(sel, &operation).low;
}

Word pick_op1(IntelSelector *sel, unsigned op, IntelType type, Word a)
{
    return pick_op2(sel, op, type, a, (Word){0});
}

Word pick_add(IntelSelector *sel, Word a, Word b)
{
    if (a.kind == MACH_CONSTANT && b.kind == MACH_CONSTANT)
        return mach_constant(a.value + b.value);
    return word_is(a, 0) ? b : word_is(b, 0) ? a : pick_op2(sel, INTEL_ADD, INTEL_D, a, b);
}
