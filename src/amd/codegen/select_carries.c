/* Carries that a program finds by comparing, as arithmetic on long numbers does. The sum is made
 * again by the instruction that gives the carry, so its first code is dead unless something has
 * read it. */
#include "amd/codegen/selector.h"

/* The addition of which a value tests the carry, as `a + b < a` does; or 0. */
static IrValue tested_sum(const Selector *sel, IrValue value)
{
    const IrInst *test = sel_inst(sel, value);
    if (test->op != IR_ULT)
        return 0;
    const IrInst *sum = sel_inst(sel, test->args[0]);
    bool is_ours = sum->op == IR_ADD && sum->type == IR_B32 && sum->block == sel->ir_block &&
                   !sel_is_uniform(sel, test->args[0]);
    return is_ours && (sum->args[0] == test->args[1] || sum->args[1] == test->args[1])
               ? test->args[0]
               : 0;
}

/* `total` gets the sum of the two operands of `terms`, and of the carry if there is one. */
static Wide add_with_carry(Selector *sel, IrValue total, IrValue terms, IrValue carry_in)
{
    const IrInst *sum = sel_inst(sel, terms);
    Source sources[3] = {plain(sel_value(sel, sum->args[0]))};
    sources[1] = plain(sel_value(sel, sum->args[1]));
    if (carry_in)
        sources[2] = plain(sel_value(sel, carry_in));
    Wide carry;
    sel->values[total] =
        sel_alu(sel, carry_in ? AMD_V_ADD_CO_CI_U32 : AMD_V_ADD_CO_U32, sources, &carry);
    return carry;
}

/* The per-lane boolean that `total` adds to `terms`, or 0. */
static IrValue carry_between(const Selector *sel, IrValue terms, IrValue total)
{
    const IrInst *sum = sel_inst(sel, total);
    for (unsigned side = 0; side < 2; side++) {
        const IrInst *step = sel_inst(sel, sum->args[!side]);
        if (sum->args[side] == terms && step->op == IR_ZEXT &&
            ir_type_of(sel->ir, step->args[0]) == IR_B1 && !sel_is_uniform(sel, step->args[0]))
            return step->args[0];
    }
    return 0;
}

Wide sel_carry(Selector *sel, IrValue value)
{
    IrValue sum = tested_sum(sel, value);
    if (sum)
        return add_with_carry(sel, sum, sum, 0);
    const IrInst *either = sel_inst(sel, value);
    for (unsigned side = 0; either->op == IR_OR && side < 2; side++) {
        IrValue terms = tested_sum(sel, either->args[side]);
        IrValue total = tested_sum(sel, either->args[!side]);
        IrValue carry_in = terms && total ? carry_between(sel, terms, total) : 0;
        if (carry_in)
            return add_with_carry(sel, total, terms, carry_in);
    }
    return (Wide){0};
}
