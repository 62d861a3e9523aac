/* Logic on lane masks, in waves of either size. A mask that is one word in a wave of 64 stays one
 * until it meets a mask that isn't. */
#include "amd/codegen/selector.h"

Wide sel_full_mask(const Selector *sel, Wide mask)
{
    if (amd_mask_dwords(sel->chip) == 2 && mask.high.kind == MACH_ABSENT)
        mask.high = mask.low;
    return mask;
}

Wide sel_exec(const Selector *sel)
{
    Word high = amd_mask_dwords(sel->chip) == 2 ? mach_special(AMD_EXEC_HI) : (Word){0};
    return (Wide){mach_special(AMD_EXEC), high};
}

/* In the table, each 64-bit form follows its 32-bit one. */
Wide sel_on_masks(Selector *sel, AmdOp op, Wide a, Wide b)
{
    return sel_wide_op2(sel, op + amd_mask_dwords(sel->chip) - 1, sel_full_mask(sel, a),
                        sel_full_mask(sel, b));
}

static AmdOp logic_op(IrOp op, bool invert_b)
{
    if (op == IR_AND)
        return invert_b ? AMD_S_AND_NOT1_B32 : AMD_S_AND_B32;
    if (op == IR_OR)
        return invert_b ? AMD_S_OR_NOT1_B32 : AMD_S_OR_B32;
    return invert_b ? AMD_S_XNOR_B32 : AMD_S_XOR_B32;
}

Word sel_combine_words(Selector *sel, IrOp op, Word a, Word b, bool invert_b)
{
    if (!invert_b)
        return sel_binary(sel, op, a, b);
    if (b.kind == MACH_CONSTANT || word_is(a, 0) || word_is(a, UINT32_MAX))
        return sel_binary(sel, op, a, sel_not(sel, b));
    return sel_op2(sel, logic_op(op, true), a, b);
}

Wide sel_invert_mask(Selector *sel, Wide mask)
{
    if (mask.high.kind == MACH_ABSENT)
        return narrow(sel_not(sel, mask.low));
    return sel_on_masks(sel, AMD_S_NOT_B32, mask, (Wide){0});
}

static bool is_constant(Wide mask)
{
    return mask.low.kind == MACH_CONSTANT && mask.high.kind == MACH_ABSENT;
}

static Wide combine_with_constant(Selector *sel, IrOp op, bool constant, Wide mask, bool invert)
{
    if (op == (constant ? IR_OR : IR_AND))
        return narrow(mach_constant(constant ? UINT32_MAX : 0));
    return invert != (op == IR_XOR && constant) ? sel_invert_mask(sel, mask) : mask;
}

Wide sel_combine_masks(Selector *sel, IrOp op, Wide a, Wide b, bool invert_b)
{
    if (a.high.kind == MACH_ABSENT && b.high.kind == MACH_ABSENT)
        return narrow(sel_combine_words(sel, op, a.low, b.low, invert_b));
    if (is_constant(a))
        return combine_with_constant(sel, op, a.low.value, b, invert_b);
    if (is_constant(b))
        return combine_with_constant(sel, op, !b.low.value == invert_b, a, false);
    return sel_on_masks(sel, logic_op(op, invert_b), a, b);
}
