/* Carries and borrows that a program finds by comparing, as arithmetic on long numbers does. The
 * sum is made again by the instruction that gives the carry, so its first code is dead unless
 * something has read it. */
#include "amd/codegen/selector.h"

#define FARTHEST_DIFFERENCE 12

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

/* The subtraction just above of which a value tests the borrow, as `a < b` does; or 0. */
static IrValue tested_difference(const Selector *sel, IrValue value)
{
    const IrInst *test = sel_inst(sel, value);
    const IrValue *insts = ir_block(sel->ir, sel->ir_block)->insts.items;
    for (uint32_t at = sel->place;
         test->op == IR_ULT && at-- && at + FARTHEST_DIFFERENCE >= sel->place;) {
        const IrInst *inst = sel_inst(sel, insts[at]);
        if (inst->op == IR_SUB && inst->type == IR_B32 && inst->args[0] == test->args[0] &&
            inst->args[1] == test->args[1])
            return sel_is_uniform(sel, insts[at]) ? 0 : insts[at];
    }
    return 0;
}

static IrValue tested(const Selector *sel, IrValue value)
{
    IrValue sum = tested_sum(sel, value);
    return sum ? sum : tested_difference(sel, value);
}

/* `total` gets the result of `terms`, with the carry or the borrow if there is one. */
static Wide with_carry(Selector *sel, AmdOp op, IrValue total, IrValue terms, IrValue carry_in)
{
    const IrInst *sum = sel_inst(sel, terms);
    Source sources[3] = {plain(sel_value(sel, sum->args[0]))};
    sources[1] = plain(sel_value(sel, sum->args[1]));
    if (carry_in)
        sources[2] = plain(sel_value(sel, carry_in));
    Wide carry;
    sel->values[total] = sel_alu(sel, op, sources, &carry);
    return carry;
}

/* The per-lane boolean that `total` adds to the sum `terms`, or takes from that difference; or 0.
 */
static IrValue carry_between(const Selector *sel, IrValue terms, IrValue total)
{
    const IrInst *sum = sel_inst(sel, total);
    if (sum->op != sel_inst(sel, terms)->op)
        return 0;
    for (unsigned side = 0; side <= (sum->op == IR_ADD); side++) {
        const IrInst *step = sel_inst(sel, sum->args[!side]);
        if (sum->args[side] == terms && step->op == IR_ZEXT &&
            ir_type_of(sel->ir, step->args[0]) == IR_B1 && !sel_is_uniform(sel, step->args[0]))
            return step->args[0];
    }
    return 0;
}

Wide sel_carry(Selector *sel, IrValue value)
{
    IrValue terms = tested(sel, value);
    if (terms) {
        bool adds = sel_inst(sel, terms)->op == IR_ADD;
        return with_carry(sel, adds ? AMD_V_ADD_CO_U32 : AMD_V_SUB_CO_U32, terms, terms, 0);
    }
    const IrInst *either = sel_inst(sel, value);
    for (unsigned side = 0; either->op == IR_OR && side < 2; side++) {
        terms = tested(sel, either->args[side]);
        IrValue total = terms ? tested(sel, either->args[!side]) : 0;
        IrValue carry_in = total ? carry_between(sel, terms, total) : 0;
        bool adds = sel_inst(sel, terms)->op == IR_ADD;
        if (carry_in)
            return with_carry(sel, adds ? AMD_V_ADD_CO_CI_U32 : AMD_V_SUB_CO_CI_U32, total, terms,
                              carry_in);
    }
    return (Wide){0};
}
