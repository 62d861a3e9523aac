/* Builds instructions that the hardware accepts. An immediate can only be the last source of a one-
 * or two-source instruction; any other constant goes to a uniform register first. */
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
    return word.kind == MACH_CONSTANT || mach_same(word, mach_special(INTEL_SPECIAL_WIDTH));
}

static Word in_register(IntelSelector *sel, Word word)
{
    if (word.kind != MACH_CONSTANT)
        return is_immediate(word) ? pick_copy(sel, INTEL_CLASS_UNIFORM, word) : word;
    RecentConstant *recent =
        &sel->recent_constants[hash_u64(word.value) % COUNT_OF(sel->recent_constants)];
    if (recent->copy.kind == MACH_ABSENT || recent->bits != word.value ||
        recent->block != sel->block)
        *recent =
            (RecentConstant){pick_copy(sel, INTEL_CLASS_UNIFORM, word), word.value, sel->block};
    return recent->copy;
}

static IntelCondition mirrored(IntelCondition condition)
{
    static const uint8_t mirrors[] = {
        [INTEL_EQ] = INTEL_EQ, [INTEL_NE] = INTEL_NE, [INTEL_GT] = INTEL_LT,
        [INTEL_GE] = INTEL_LE, [INTEL_LT] = INTEL_GT, [INTEL_LE] = INTEL_GE};
    return (IntelCondition)mirrors[condition];
}

static void put_immediate_last(Operation *operation)
{
    unsigned op = operation->op;
    bool commutes = op == INTEL_ADD || op == INTEL_MUL || op == INTEL_AND || op == INTEL_OR ||
                    op == INTEL_XOR || op == INTEL_CMP || op == INTEL_SEL;
    if (!commutes || operation->form.first_type != operation->form.other_type ||
        !is_immediate(operation->sources[0].value.low))
        return;
    SWAP(Source, operation->sources[0], operation->sources[1]);
    if (op == INTEL_CMP)
        operation->form.condition = mirrored((IntelCondition)operation->form.condition);
    if (op == INTEL_SEL)
        operation->predicate.inverted = !operation->predicate.inverted;
}

static bool takes_immediate(const Operation *operation, unsigned index, IntelType type)
{
    const Source *source = &operation->sources[index];
    return index + 1 == operation->source_count && index < 2 && operation->op < INTEL_OP_COUNT &&
           operation->op != INTEL_MATH && !source->neg && !source->abs &&
           (intel_type_bytes(type) == 4 || (index == 1 && type != INTEL_HF));
}

static unsigned place_sources(IntelSelector *sel, const Operation *operation, Word *uses,
                              uint16_t *modifiers)
{
    unsigned count = 0;
    for (unsigned i = 0; i < operation->source_count; i++) {
        Source source = operation->sources[i];
        IntelType type = (IntelType)(i ? operation->form.other_type : operation->form.first_type);
        /* A double's two words are put side by side with moves, which take anything. */
        bool as_it_is = type == INTEL_DF || takes_immediate(operation, i, type);
        uses[count++] = as_it_is ? source.value.low : in_register(sel, source.value.low);
        if (type == INTEL_DF)
            uses[count++] = source.value.high;
        *modifiers |= source.neg << (INTEL_MODIFIER_NEG_SHIFT + i) |
                      source.abs << (INTEL_MODIFIER_ABS_SHIFT + i);
    }
    return count;
}

Word pick_predicate_use(MachInst *inst, Predicate predicate)
{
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
    put_immediate_last(operation);
    Word uses[8];
    uint16_t modifiers = 0;
    unsigned use_count = place_sources(sel, operation, uses, &modifiers);
    bool is_predicated = operation->predicate.flag.kind != MACH_ABSENT;
    if (operation->kept.kind != MACH_ABSENT)
        uses[use_count++] = mach_with(operation->kept, MACH_TIED);
    unsigned words = !operation->result ? 0 : operation->form.type == INTEL_DF ? 2 : 1;

    MachInst *inst =
        pick_append(sel, operation->op, words + operation->sets_flag, use_count + is_predicated);
    inst->modifiers = modifiers;
    memcpy(&inst->immediate, &operation->form, sizeof inst->immediate);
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
            mach_with(pick_predicate_use(inst, operation->predicate), words ? 0 : MACH_TIED);
        glue_to_writer(sel, operation->predicate.flag);
    }
    return (Wide){inst->operands[0], words == 2 ? inst->operands[1] : (Word){0}};
}

Word pick_op2(IntelSelector *sel, unsigned op, IntelType type, Word a, Word b)
{
    Operation operation = {.op = op,
                           .form = form_of(type),
                           .sources = {plain(narrow(a)), plain(narrow(b))},
                           .source_count = b.kind == MACH_ABSENT ? 1 : 2,
                           .result = true};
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
