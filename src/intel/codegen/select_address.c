/* 64-bit additions, and the addresses of global memory that most of them make.
 *
 * A message wants each lane's two words side by side, which takes an instruction for each word of 8
 * lanes. So the last addition of an address is left to the message, whose instructions then do it
 * in place of plain moves. The addition by itself is dead code unless something else reads it. */
#include "intel/codegen/selector.h"

static Word add_carry(IntelSelector *sel, Word high, Word carry)
{
    Predicate carries = {carry, false};
    Word one = mach_constant(1);
    if (!pick_is_in(sel, high, sel->uniform ? INTEL_CLASS_UNIFORM : INTEL_CLASS_LANE))
        return pick_choose(sel, carries, pick_scalar(sel, INTEL_ADD, high, one), high);
    Operation step = operation_of(INTEL_ADD, INTEL_D, high, one);
    step.predicate = carries;
    step.kept = high;
    return pick_operation(sel, &step).low;
}

static Word add_words(IntelSelector *sel, Word a, Word b)
{
    return pick_is_scalar(sel, a) && pick_is_scalar(sel, b) ? pick_scalar(sel, INTEL_ADD, a, b)
                                                            : pick_add(sel, a, b);
}

Wide pick_wide_add(IntelSelector *sel, const IrInst *inst)
{
    Wide a = pick_value(sel, inst->args[0]), b = pick_value(sel, inst->args[1]);
    Word high = add_words(sel, a.high, b.high);
    if (word_is(a.low, 0) || word_is(b.low, 0))
        return (Wide){pick_add(sel, a.low, b.low), high};
    Operation add = operation_of(INTEL_ADD, INTEL_UD, a.low, b.low);
    add.condition = INTEL_OVERFLOW;
    add.sets_flag = true;
    Wide sum = pick_operation(sel, &add);
    return (Wide){sum.low, add_carry(sel, high, sum.high)};
}

static bool is_scalar_pair(const IntelSelector *sel, Wide pair)
{
    return pick_is_scalar(sel, pair.low) && pick_is_scalar(sel, pair.high);
}

static Address sum_of(IntelSelector *sel, Wide offset, Wide base)
{
    if (!pick_is_in(sel, offset.low, INTEL_CLASS_LANE))
        return (Address){
            .words = {pick_in_register(sel, offset.low), offset.high, base.low, base.high}};
    if (pick_is_scalar(sel, offset.high)) {
        base.high = pick_scalar(sel, INTEL_ADD, base.high, offset.high);
        offset.high = (Word){0};
    }
    Word next = pick_in_register(sel, pick_scalar(sel, INTEL_ADD, base.high, mach_constant(1)));
    return (Address){.words = {offset.low, offset.high, base.low, base.high, next},
                     .needs_flag = true};
}

/* The count of a shift of `of` by a constant, or else 0. */
static unsigned shift_count(const IntelSelector *sel, const IrInst *shift, IrValue of)
{
    bool is_shift = shift->op == IR_SHL || shift->op == IR_LSHR || shift->op == IR_ASHR;
    return is_shift && shift->args[0] == of && ir_is_const(sel->ir, shift->args[1])
               ? pick_inst(sel, shift->args[1])->bits % 32
               : 0;
}

/* Finds in an offset's two words the index that they were made from. */
static bool find_index(IntelSelector *sel, const IrInst *pack, Address *address)
{
    const IrInst *low = pick_inst(sel, pack->args[0]), *high = pick_inst(sel, pack->args[1]);
    unsigned count = low->op == IR_SHL ? shift_count(sel, low, low->args[0]) : 0;
    bool is_scaled =
        count && high->op != IR_SHL && shift_count(sel, high, low->args[0]) == 32 - count;
    bool is_extended = high->op == IR_CONST
                           ? !high->bits
                           : high->op == IR_ASHR && shift_count(sel, high, pack->args[0]) == 31;
    Word index = pick_word(sel, is_scaled ? low->args[0] : pack->args[0]);
    address->words[INTEL_OFFSET_LOW] = index;
    address->modifiers = INTEL_MODIFIER_INDEXED | (is_scaled ? count : 0) |
                         (high->op == IR_ASHR ? INTEL_MODIFIER_SIGNED_INDEX : 0);
    return (is_scaled || is_extended) && index.kind != MACH_CONSTANT;
}

/* Only an argument has its two words side by side, as 64-bit arithmetic needs them. */
static bool is_indexed(IntelSelector *sel, const IrInst *sum, Address *address)
{
    const IrInst *offset = pick_inst(sel, sum->args[1]);
    Wide base = pick_value(sel, sum->args[0]);
    *address = (Address){.words = {[INTEL_BASE_LOW] = base.low}};
    return sel->unit->chip->has_64_bit && intel_is_payload_pair(base.low, base.high) &&
           offset->op == IR_PACK && find_index(sel, offset, address);
}

static bool can_add_in_message(const IntelSelector *sel, Wide offset, Wide base)
{
    return is_scalar_pair(sel, base) &&
           (pick_is_in(sel, offset.low, INTEL_CLASS_LANE) || is_scalar_pair(sel, offset));
}

Address pick_global_address(IntelSelector *sel, const IrInst *access, unsigned offset)
{
    IrValue value = ir_args(access)[0];
    Wide whole = pick_value(sel, value);
    if (offset) {
        if (!is_scalar_pair(sel, whole))
            whole.low = pick_in_class(sel, INTEL_CLASS_LANE, whole.low);
        if (offset >> access->access.align_log2 || is_scalar_pair(sel, whole))
            return sum_of(sel, whole, wide_constant(offset));
        return (Address){.words = {whole.low, whole.high, mach_constant(offset)}};
    }
    const IrInst *sum = pick_inst(sel, value);
    if (sum->op == IR_PTRADD && (!sel->loops.count || sum->block >= ARRAY_LAST(&sel->loops))) {
        Address indexed;
        Wide a = pick_value(sel, sum->args[0]), b = pick_value(sel, sum->args[1]);
        if (is_indexed(sel, sum, &indexed))
            return indexed;
        if (can_add_in_message(sel, a, b))
            return sum_of(sel, a, b);
        if (can_add_in_message(sel, b, a))
            return sum_of(sel, b, a);
    }
    return (Address){.words = {whole.low, whole.high}};
}

Word pick_carry_flag(IntelSelector *sel)
{
    Word flag = mach_new_value(sel->function, INTEL_CLASS_FLAG);
    ARRAY_PUSH(sel->scratch, &sel->carry_flags, flag.value);
    return flag;
}

/* If a flag is set aside for uniform comparisons, it is free at each message. */
void pick_finish_carry_flags(IntelSelector *sel)
{
    if (sel->reads_uniform_flag)
        ARRAY_FOREACH (MachValue, flag, &sel->carry_flags)
            sel->function->class_of.items[*flag] = INTEL_CLASS_UNIFORM_FLAG;
}
