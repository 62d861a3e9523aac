/* Fences, barriers, and operations across the lanes of a thread. */
#include "intel/codegen/selector.h"

bool pick_may_be_idle(const IntelSelector *sel)
{
    return sel->divergent_depth && sel->unit->chip->fuses_eus;
}

Word pick_guard_flag(IntelSelector *sel)
{
    sel->reads_uniform_flag = true;
    return mach_new_value(sel->function, INTEL_CLASS_UNIFORM_FLAG);
}

void pick_synchronise(IntelSelector *sel, const IrInst *inst)
{
    bool meets = inst->op == IR_BARRIER;
    bool guarded = meets && pick_may_be_idle(sel); /* then it must not arrive */
    MachInst *emitted = pick_append(sel, meets ? INTEL_BARRIER : INTEL_MEMORY_FENCE, guarded, 0);
    if (guarded)
        emitted->operands[0] = pick_guard_flag(sel);
    emitted->flags = MACH_KEEP | MACH_PINNED;
    emitted->immediate = (int32_t)inst->index;
    sel->unit->kernel->has_barrier |= meets;
}

static Word ballot(IntelSelector *sel, IntelClass class_id, Word votes)
{
    votes = pick_in_class(sel, INTEL_CLASS_LANE, votes);
    MachInst *inst = pick_append(sel, INTEL_BALLOT, 2, 1);
    inst->operands[0] = mach_new_value(sel->function, class_id);
    inst->operands[1] = mach_new_value(sel->function, INTEL_CLASS_UNIFORM_FLAG);
    inst->operands[2] = votes;
    return inst->operands[0];
}

static Word shuffle(IntelSelector *sel, IntelClass class_id, Word value, Word lane)
{
    MachInst *inst = pick_append(sel, INTEL_SHUFFLE, 1, 2);
    inst->operands[0] = mach_new_value(sel->function, class_id);
    inst->operands[1] = mach_with(value, MACH_LATE_KILL); /* it is read in several steps */
    inst->operands[2] = lane;
    return inst->operands[0];
}

Word pick_from_first_lane(IntelSelector *sel, Word value, Word *lane)
{
    sel->uniform = true;
    if (lane->kind == MACH_ABSENT)
        *lane =
            pick_op1(sel, INTEL_FBL, INTEL_UD, ballot(sel, INTEL_CLASS_UNIFORM, mach_constant(1)));
    return shuffle(sel, INTEL_CLASS_UNIFORM, value, *lane);
}

Wide pick_across_lanes(IntelSelector *sel, const IrInst *inst)
{
    Word value = pick_word(sel, inst->args[0]);
    if (inst->op == IR_BALLOT)
        return (Wide){ballot(sel, INTEL_CLASS_LANE, value), mach_constant(0)};
    if (!pick_is_in(sel, value, INTEL_CLASS_LANE))
        return narrow(value);
    Word lane = inst->op == IR_SHUFFLE ? pick_word(sel, inst->args[1])
                                       : pick_op1(sel, INTEL_FBL, INTEL_UD,
                                                  ballot(sel, INTEL_CLASS_LANE, mach_constant(1)));
    if (lane.kind != MACH_CONSTANT)
        lane = pick_in_class(sel, INTEL_CLASS_LANE, lane);
    return narrow(shuffle(sel, INTEL_CLASS_LANE, value, lane));
}
