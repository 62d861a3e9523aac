/* Branches and phis. The hardware keeps the masks, and every per-lane class is written only in the
 * enabled lanes, so a phi is just a phi. */
#include "intel/codegen/selector.h"

static IntelClass class_of_phi(const IntelSelector *sel, IrValue phi)
{
    if (!is_divergent(&sel->divergence, phi))
        return INTEL_CLASS_UNIFORM;
    return pick_inst(sel, phi)->type == IR_B1 ? INTEL_CLASS_FLAG : INTEL_CLASS_LANE;
}

static Word phi_input(IntelSelector *sel, IrValue phi, unsigned pred, unsigned half)
{
    IrValue input = pick_inst(sel, phi)->args[pred];
    if (pick_inst(sel, input)->op == IR_UNDEF)
        return mach_undef();
    Wide value = pick_value(sel, input);
    return *wide_half(&value, half);
}

/* Whether a phi in a loop's exit is uniform, though a trip with no lane on would change its input.
 * It then leaves the loop per lane, and is read from one lane. */
static bool is_gathered(const IntelSelector *sel, IrValue phi)
{
    const IrInst *inst = pick_inst(sel, phi);
    IrBlockId latch = sel->structure[inst->block].decided_by;
    return inst->arg_count == 1 && !is_divergent(&sel->divergence, phi) &&
           branch_is_divergent(sel->ir, &sel->divergence, latch) &&
           pick_inst(sel, inst->args[0])->block >= sel->structure[latch].header;
}

static Word select_phi(IntelSelector *sel, IrValue phi, unsigned half)
{
    const U32Array *preds = &ir_block(sel->ir, sel->ir_block)->preds;
    IntelClass class_id = class_of_phi(sel, phi);
    if (preds->count == 1) {
        Word word = *wide_half(&sel->values[phi], half);
        Wide input = pick_value(sel, pick_inst(sel, phi)->args[0]);
        return mach_renew(sel->function, sel->block,
                          word.kind == MACH_ABSENT ? *wide_half(&input, half) : word);
    }
    Word first = phi_input(sel, phi, 0, half);
    if (preds->items[1] > sel->ir_block)
        return mach_new_phi(sel->function, sel->block, class_id, first, mach_undef());
    return mach_join(sel->function, sel->block, class_id, first, phi_input(sel, phi, 1, half));
}

void pick_enter_block(IntelSelector *sel)
{
    IrBlockId decider = sel->structure[sel->ir_block].decided_by;
    if (decider && branch_is_divergent(sel->ir, &sel->divergence, decider))
        sel->divergent_depth += decider >= sel->ir_block ? 1 : -1;
    if (decider >= sel->ir_block)
        ARRAY_PUSH(sel->scratch, &sel->loops, sel->ir_block);
    else if (decider && sel->structure[decider].role == STRUCTURE_LATCH)
        sel->loops.count--;
    Word lane = {0};
    IR_FOREACH_PHI (phi, sel->ir, sel->ir_block) {
        sel->loc = pick_inst(sel, phi)->loc;
        for (unsigned half = 0; half < words_in_type((IrType)pick_inst(sel, phi)->type); half++) {
            Word word = select_phi(sel, phi, half);
            if (is_gathered(sel, phi) && pick_is_in(sel, word, INTEL_CLASS_LANE))
                word = pick_from_first_lane(sel, word, &lane);
            *wide_half(&sel->values[phi], half) = word;
        }
    }
}

static void close_header_phis(IntelSelector *sel, IrBlockId header)
{
    MachInst *next = mach_block(sel->function, sel->block_of[header])->phis.items;
    IR_FOREACH_PHI (phi, sel->ir, header)
        for (unsigned half = 0; half < words_in_type((IrType)pick_inst(sel, phi)->type); half++)
            mach_uses(next++)[1] = phi_input(sel, phi, 1, half);
}

/* Keeps, for the lanes that leave now, the uniform values that the next iteration changes. */
static void capture_exit_values(IntelSelector *sel)
{
    IR_FOREACH_PHI (phi, sel->ir, sel->ir_block + 2) {
        IntelClass class_id = is_gathered(sel, phi) ? INTEL_CLASS_LANE : class_of_phi(sel, phi);
        for (unsigned half = 0; half < words_in_type((IrType)pick_inst(sel, phi)->type); half++) {
            Word input = phi_input(sel, phi, 0, half);
            if (input.kind == MACH_VALUE)
                *wide_half(&sel->values[phi], half) = pick_in_class(sel, class_id, input);
        }
    }
}

static void select_branch(IntelSelector *sel, IrValue condition)
{
    bool is_latch = sel->structure[sel->ir_block].role == STRUCTURE_LATCH;
    if (is_latch && !sel->uniform)
        capture_exit_values(sel);
    sel->divergent_depth += !is_latch && !sel->uniform;
    Predicate goes_on = pick_predicate(sel, condition);
    goes_on.inverted ^= ir_block(sel->ir, sel->ir_block)->succs[0] != sel->ir_block + 1;
    MachInst *branch =
        pick_append(sel, sel->uniform ? INTEL_UNIFORM_BRANCH : INTEL_DIVERGENT_BRANCH, 0, 1);
    branch->operands[0] = pick_predicate_use(sel, branch, goes_on);
    branch->flags = MACH_KEEP | MACH_PINNED;
}

void pick_leave_block(IntelSelector *sel)
{
    const IrInst *last = ir_terminator(sel->ir, sel->ir_block);
    IrBlockId target = ir_block(sel->ir, sel->ir_block)->succs[0];
    if (last->op == IR_BRANCH)
        select_branch(sel, last->args[0]);
    else if (last->op == IR_RETURN)
        pick_return(sel, last);
    else if (target < sel->ir_block)
        close_header_phis(sel, target);
}
