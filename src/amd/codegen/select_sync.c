/* Fences, barriers, and operations across the lanes of a wave.
 *
 * On gfx11 a work-group's waves may run on both halves of a processor, each with a first-level
 * cache of its own. So making writes visible means waiting for them, and seeing others' means
 * dropping that cache. On gfx9 they share theirs, and only a fence for the whole device drops it.
 */
#include "amd/codegen/selector.h"

static void wait_for_memory(Selector *sel, bool global)
{
    AmdWaitCounts counts = amd_no_wait(sel->chip);
    counts.lgkm = 0;
    if (global)
        counts.vm = 0;
    sel_pinned(sel, AMD_S_WAITCNT, amd_pack_waitcnt(sel->chip, counts));
    if (global && sel_has_op(sel, AMD_S_WAITCNT_VSCNT))
        sel_pinned(sel, AMD_S_WAITCNT_VSCNT, 0);
    sel->scalar_load_may_be_pending = false;
}

void sel_synchronise(Selector *sel, const IrInst *inst)
{
    bool meets = inst->op == IR_BARRIER;
    /* Like AMD's own, a barrier orders global memory whatever its flags: programs rely on that. */
    bool global = meets || (inst->index & IR_FENCE_GLOBAL);
    wait_for_memory(sel, global);
    if (meets && kernel_max_group_size(sel->kernel->compiled.signature) > sel->chip->wave_size)
        sel_pinned(sel, AMD_S_BARRIER, 0);
    if (global && (inst->index & IR_FENCE_DEVICE))
        sel_pinned(
            sel, sel_has_op(sel, AMD_BUFFER_GL1_INV) ? AMD_BUFFER_GL1_INV : AMD_BUFFER_WBINVL1_VOL,
            0);
    if (global && sel_has_op(sel, AMD_BUFFER_GL0_INV))
        sel_pinned(sel, AMD_BUFFER_GL0_INV, 0);
}

/* A scalar load takes another path to memory, so a later store could overtake it. */
void sel_before_global_write(Selector *sel)
{
    if (!sel->scalar_load_may_be_pending)
        return;
    wait_for_memory(sel, false);
    /* Loads may still move up past it, and that only makes them earlier than it needs. */
    sel_last(sel)->flags = MACH_KEEP;
}

static Wide ballot(Selector *sel, IrValue condition)
{
    Wide lanes = sel_on_masks(sel, AMD_S_AND_B32, sel_value(sel, condition), sel_exec(sel));
    return lanes.high.kind == MACH_ABSENT ? (Wide){lanes.low, mach_constant(0)} : lanes;
}

Wide sel_across_lanes(Selector *sel, const IrInst *inst)
{
    if (inst->op == IR_BALLOT)
        return ballot(sel, inst->args[0]);
    Word value = sel_value(sel, inst->args[0]).low;
    if (!sel_is_vgpr(sel, value))
        return narrow(value);
    if (inst->op == IR_FIRST_LANE)
        return narrow(sel_op1(sel, AMD_V_READFIRSTLANE_B32, value));

    Word lane = sel_value(sel, inst->args[1]).low;
    if (sel_is_uniform(sel, inst->args[1])) {
        if (lane.kind == MACH_CONSTANT)
            lane.value %= sel->chip->wave_size;
        return narrow(sel_op2(sel, AMD_V_READLANE_B32, value, sel_scalar(sel, lane)));
    }
    Word address = sel_in_vgpr(sel, sel_binary(sel, IR_SHL, lane, mach_constant(2)));
    Word result = mach_new_value(sel->function, AMD_CLASS_VGPR);
    memcpy(sel_append(sel, AMD_DS_BPERMUTE_B32, 1, 2)->operands, (Word[]){result, address, value},
           3 * sizeof(Word));
    return narrow(result);
}
