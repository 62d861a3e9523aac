/* Packed arithmetic on the pairs that pairs.h finds. Each half is first selected alone, and that
 * code is dead unless something read it before its partner came. */
#include "amd/codegen/selector.h"

#define LOW_HALVES 0x05040100 /* for v_perm_b32; adding 0x0202 to a half picks the upper one */

static const uint16_t packed_forms[IR_OP_COUNT] = {
    [IR_FADD] = AMD_V_PK_ADD_F16,    [IR_FSUB] = AMD_V_PK_ADD_F16,
    [IR_FMUL] = AMD_V_PK_MUL_F16,    [IR_FMA] = AMD_V_PK_FMA_F16,
    [IR_FMAD] = AMD_V_PK_FMA_F16,    [IR_FMIN] = AMD_V_PK_MIN_F16,
    [IR_FMAX] = AMD_V_PK_MAX_F16,    [IR_ADD] = AMD_V_PK_ADD_U16,
    [IR_SUB] = AMD_V_PK_SUB_U16,     [IR_MUL] = AMD_V_PK_MUL_LO_U16,
    [IR_UMIN] = AMD_V_PK_MIN_U16,    [IR_UMAX] = AMD_V_PK_MAX_U16,
    [IR_SMIN] = AMD_V_PK_MIN_I16,    [IR_SMAX] = AMD_V_PK_MAX_I16,
    [IR_SHL] = AMD_V_PK_LSHLREV_B16, [IR_LSHR] = AMD_V_PK_LSHRREV_B16,
    [IR_ASHR] = AMD_V_PK_ASHRREV_I16};

typedef struct Half {
    Word word;
    bool is_high;
} Half;

static Half half_of(Selector *sel, IrValue value)
{
    const Component *loaded = sel_component(sel, value);
    if (loaded && loaded->shift == 16)
        return (Half){loaded->word, true};
    Word word = sel_value(sel, value).low;
    Part part = sel_part(sel, word);
    return part.select == AMD_SELECT_WORD1 ? (Half){part.whole, true} : (Half){word, false};
}

Word sel_pack(Selector *sel, IrValue low_value, IrValue high_value)
{
    Half low = half_of(sel, low_value), high = half_of(sel, high_value);
    if (mach_same(low.word, high.word) && !low.is_high && high.is_high)
        return low.word;
    if (sel_is_vgpr(sel, low.word) || sel_is_vgpr(sel, high.word))
        return sel_op3(sel, AMD_V_PERM_B32, high.word, low.word,
                       mach_constant(LOW_HALVES + 0x0202 * (low.is_high | high.is_high << 16)));
    Word first = sel_value(sel, low_value).low, second = sel_value(sel, high_value).low;
    if (first.kind == MACH_CONSTANT && second.kind == MACH_CONSTANT)
        return mach_constant((first.value & 0xffff) | second.value << 16);
    return sel_op2(sel, AMD_S_PACK_LL_B32_B16, first, second);
}

void sel_unpack(Selector *sel, IrValue low, Word word)
{
    sel->values[low] = narrow(word);
    sel->values[sel->pairs[low].partner] =
        narrow(sel_binary(sel, IR_LSHR, word, mach_constant(16)));
}

/* Sets `*selects` to which halves the instruction is to read. */
static Source packed_source(Selector *sel, const HalfOperation *low, const HalfOperation *high,
                            unsigned index, unsigned high_index, uint32_t *selects)
{
    IrValue first = low->args[index], second = high->args[high_index];
    bool negates_low = low->op == IR_FSUB && index, negates_high = negates_low;
    if (ir_op_is(low->op, IR_FLOAT)) {
        first = amd_strip_negation(sel->ir, first, &negates_low);
        second = amd_strip_negation(sel->ir, second, &negates_high);
    }
    Half halves[] = {half_of(sel, first), half_of(sel, second)};
    if (!mach_same(halves[0].word, halves[1].word)) {
        halves[0] = (Half){sel_pack(sel, first, second), false};
        halves[1].is_high = true;
    }
    Word word = halves[0].word;
    if (low->overflow == HALF_STOPS_AT_ZERO && index)
        halves[0].word.value = (-word.value & 0xffff) | -(word.value >> 16) << 16;
    /* The generations spread a constant over the halves differently. */
    if (word.kind == MACH_CONSTANT)
        sel_window(sel, AMD_CLASS_SGPR, &halves[0].word, 1, &word);
    *selects = halves[0].is_high * AMD_PACKED_LOW_FROM_HIGH |
               halves[1].is_high * AMD_PACKED_HIGH_FROM_HIGH |
               negates_high * AMD_PACKED_NEGATE_HIGH;
    return (Source){.value = narrow(word), .neg = negates_low};
}

static bool go_together(const Selector *sel, IrValue a, IrValue b)
{
    a = amd_strip_negation(sel->ir, a, &(bool){false});
    b = amd_strip_negation(sel->ir, b, &(bool){false});
    return a == b || sel->pairs[a].partner == b;
}

static AmdOp packed_form(const HalfOperation *operation)
{
    if (operation->overflow == HALF_SATURATES_SIGNED)
        return operation->op == IR_ADD ? AMD_V_PK_ADD_I16 : AMD_V_PK_SUB_I16;
    return packed_forms[operation->op];
}

static Word select_pair(Selector *sel, const HalfOperation *low, const HalfOperation *high)
{
    unsigned crossed =
        ir_op_is(low->op, IR_COMMUTATIVE) && !go_together(sel, low->args[0], high->args[0]);
    if (!packed_forms[low->op]) {
        Word first = sel_pack(sel, low->args[0], high->args[crossed]);
        return sel_binary(sel, low->op, first, sel_pack(sel, low->args[1], high->args[!crossed]));
    }
    unsigned reversed = low->op == IR_SHL || low->op == IR_LSHR || low->op == IR_ASHR;
    Source sources[3];
    uint32_t selects = AMD_READS_PARTS;
    for (unsigned i = 0; i < low->arg_count; i++) {
        uint32_t own;
        sources[i ^ reversed] = packed_source(sel, low, high, i, i < 2 ? i ^ crossed : i, &own);
        selects |= own << 8 * (i ^ reversed);
    }
    Word result = sel_alu(sel, packed_form(low), sources, NULL).low;
    sel_last(sel)->immediate = (int32_t)selects;
    if (low->overflow != HALF_WRAPS)
        sel_last(sel)->modifiers |= AMD_CLAMP << AMD_MODIFIER_FLAGS_SHIFT;
    if (low->arg_count == 3)
        mach_uses(sel_last(sel))[2].constraints |= MACH_REUSE;
    return result;
}

void sel_complete_pair(Selector *sel, IrValue value)
{
    Pairing pairing = sel->pairs[value];
    if (!pairing.is_later)
        return;
    IrValue low_value = pairing.is_high ? pairing.partner : value;
    HalfOperation low = amd_half_operation(sel->ir, low_value),
                  high = amd_half_operation(sel->ir, sel->pairs[low_value].partner);
    if (low.op && low.op == high.op && low.overflow == high.overflow)
        sel_unpack(sel, low_value, select_pair(sel, &low, &high));
}

static Word packed_input(Selector *sel, IrValue low, IrValue high)
{
    Word word = sel_pack(sel, low, high);
    return word.kind == MACH_CONSTANT ? word : sel_in_vgpr(sel, word);
}

void sel_pack_phi_inputs(Selector *sel, IrBlockId succ)
{
    unsigned pred = ir_block(sel->ir, succ)->preds.items[0] != sel->ir_block;
    IR_FOREACH_PHI (phi, sel->ir, succ) {
        Pairing pairing = sel->pairs[phi];
        if (pairing.partner && !pairing.is_high)
            *wide_half(&sel->packed_inputs[phi], pred) = packed_input(
                sel, sel_inst(sel, phi)->args[pred], sel_inst(sel, pairing.partner)->args[pred]);
    }
}
