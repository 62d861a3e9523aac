/* Branches. As in the hardware each lane has an instruction pointer of its own: a branch parks some
 * lanes at a later step, and the thread goes on with the rest. Only when none is left does it jump,
 * to the JIP.
 *
 * A fused EU shares its instruction pointer with another, so it may not get to jump, or may go
 * round a loop again with no lane on. We don't run the partner, but toss a repeatable coin for it.
 * As IGC does, we take it that both go the same way at a branch on scalars, unless they have parted
 * before.
 *
 * By IGC's account the hardware switches the idle thread off, and fails to only after a second
 * branch within the first. Mesa guards both cases, and so we run both. But IGC leaves stores
 * unguarded in the first, so there they have no effect. */
#include "intel/sim/thread.h"

static uint32_t parked_lanes(const Thread *thread)
{
    return thread->in_call & ~thread->active;
}

static void find_next_resume(Thread *thread, const Step *from)
{
    thread->next_resume = NULL;
    FOREACH_LANE (lane, parked_lanes(thread)) {
        const Step *step = thread->resume_at[lane];
        if (step >= from && (!thread->next_resume || step < thread->next_resume))
            thread->next_resume = step;
    }
}

void thread_resume_lanes(Thread *thread, const Step *step)
{
    FOREACH_LANE (lane, parked_lanes(thread))
        if (thread->resume_at[lane] == step)
            thread->active |= 1u << lane;
    find_next_resume(thread, step);
}

static void park(Thread *thread, uint32_t lanes, const Step *step)
{
    FOREACH_LANE (lane, lanes)
        thread->resume_at[lane] = step;
    thread->active &= ~lanes;
}

/* Mixed twice, as one hash of consecutive numbers has a rhythm that a loop can lock on to. */
static bool toss(Thread *thread)
{
    return hash_u64(hash_u64(thread->partner++) * UINT64_C(0xff51afd7ed558ccd)) >> 31 ==
           thread->is_odd;
}

static bool partner_has_lanes(Thread *thread, const Step *step)
{
    return thread->machine->chip->fuses_eus && thread->divergent_until &&
           step < thread->divergent_until && toss(thread);
}

/* The lanes that the branch is about. One that is a single lane wide speaks for all. */
static uint32_t lanes_at(const Thread *thread, const Step *step)
{
    return thread->active & (step->inst.lanes == 1 ? UINT32_MAX : step->lanes);
}

/* Whether lane 0's predicate holds, for a branch that moves the whole thread. */
static bool thread_goes(Thread *thread, const IntelInst *inst)
{
    LaneBits predicate = inst->predicate ? thread_predicate(thread, inst) : (LaneBits){1, 0};
    if (predicate.poison & 1)
        thread_fault(thread, ANY_LANE, "the branch's condition is poison");
    return predicate.value & 1;
}

/* Those of lanes_at() whose predicate holds. */
static uint32_t chosen_lanes(Thread *thread, const Step *step)
{
    const IntelInst *inst = &step->inst;
    uint32_t lanes = lanes_at(thread, step);
    if (!inst->predicate || !lanes)
        return lanes;
    if (inst->lanes == 1)
        return thread_goes(thread, inst) ? lanes : 0;
    LaneBits predicate = thread_predicate(thread, inst);
    uint32_t poison = predicate.poison << inst->first_lane & lanes;
    if (poison)
        thread_fault(thread, trailing_zeros(poison), "the branch's condition is poison");
    return predicate.value << inst->first_lane & lanes;
}

static const Step *go_forward(Thread *thread, const Step *step, uint32_t leaving, const Step *to)
{
    park(thread, leaving, to);
    thread_resume_lanes(thread, step + 1);
    if (lanes_at(thread, step) || step->jip <= step)
        return step + 1;
    /* That left next_resume at the first step where a lane waits. */
    if (thread->next_resume && thread->next_resume < step->jip &&
        step->inst.lanes >= thread->machine->simd)
        thread_fault(thread, ANY_LANE, "the JIP leads past 0x%x, where lanes wait",
                     thread->next_resume->offset);
    return partner_has_lanes(thread, step) ? step + 1 : step->jip;
}

static const Step *go_back(Thread *thread, const Step *step, const Step *to)
{
    uint32_t staying = chosen_lanes(thread, step);
    park(thread, lanes_at(thread, step) & ~staying, step + 1);
    return staying || partner_has_lanes(thread, step) ? to : step + 1;
}

static const Step *step_at(Thread *thread, uint32_t offset)
{
    const Step *step = program_step_at(&thread->machine->program, offset);
    if (!step)
        thread_fault(thread, ANY_LANE, "no instruction starts at the target, 0x%x", offset);
    return step;
}

static const Step *jump(Thread *thread, const Step *step)
{
    if (!thread_goes(thread, &step->inst))
        return step + 1;
    if (!step->sources)
        return step->jip;
    const Step *from = step + (thread->machine->chip->generation == INTEL_GEN9);
    uint32_t distance = thread_read_defined(thread, ANY_LANE, step->src_at[0], 4, "the target");
    return step_at(thread, from->offset + distance);
}

/* The destination gets the return address, and the lanes that were in the caller. */
static const Step *call(Thread *thread, const Step *step)
{
    uint32_t calling = chosen_lanes(thread, step);
    if (!calling)
        return step + 1;
    uint32_t link[2] = {step[1].offset, thread->in_call};
    cells_write(&thread->registers, step->dst_at, link, sizeof link);
    park(thread, thread->active & ~calling, step + 1);
    thread->in_call = calling;
    return step->jip;
}

static const Step *return_from_call(Thread *thread, const Step *step)
{
    bool moves_all = step->inst.flags & INTEL_NO_MASK && !step->inst.predicate;
    uint32_t returning = moves_all ? thread->active : chosen_lanes(thread, step);
    uint64_t link = thread_read_defined(thread, ANY_LANE, step->src_at[0], 8, "the return address");
    const Step *back = step_at(thread, (uint32_t)link);
    park(thread, returning, back);
    thread->in_call &= ~returning;
    if (thread->in_call)
        return step + 1;
    thread->in_call = link >> 32 & thread->launched;
    return back;
}

static const Step *follow(Thread *thread, const Step *step)
{
    uint32_t lanes = lanes_at(thread, step);
    switch (step->inst.op) {
    case INTEL_IF:
        return go_forward(thread, step, lanes & ~chosen_lanes(thread, step), step->jip);
    case INTEL_ELSE:
        return go_forward(thread, step, lanes, step->uip);
    case INTEL_BREAK:
        return go_forward(thread, step, chosen_lanes(thread, step), step->uip + 1);
    case INTEL_CONT:
    case INTEL_HALT:
        return go_forward(thread, step, chosen_lanes(thread, step), step->uip);
    case INTEL_WHILE:
        return go_back(thread, step, step->jip);
    case INTEL_GOTO:
        if (step->uip <= step)
            return go_back(thread, step, step->uip);
        return go_forward(thread, step,
                          chosen_lanes(thread, step) ^
                              (thread->machine->chip->generation == INTEL_GEN9 ? lanes : 0),
                          step->uip);
    case INTEL_JMPI:
        return jump(thread, step);
    case INTEL_CALL:
        return call(thread, step);
    case INTEL_RET:
        return return_from_call(thread, step);
    default: /* endif and join, whose lanes came on as the thread arrived */
        return go_forward(thread, step, 0, NULL);
    }
}

static void note_divergence(Thread *thread, const Step *step)
{
    IntelOp op = step->inst.op;
    if ((thread->divergent_until && step >= thread->divergent_until) || op == INTEL_RET)
        thread->divergent_until = NULL;
    thread->has_parted_again =
        thread->divergent_until && (thread->has_parted_again || step->uip > step);
    if (!(step->flags_read & thread->varying_flags) || op == INTEL_JMPI)
        return;
    const Step *meeting = step->uip <= step ? step + 1 : step->uip + (op == INTEL_BREAK);
    if (!thread->divergent_until || meeting > thread->divergent_until)
        thread->divergent_until = meeting;
}

const Step *intel_run_branch(Thread *thread, const Step *step)
{
    bool counts = thread->active;
    note_divergence(thread, step);
    const Step *next = follow(thread, step);
    find_next_resume(thread, next);
    if (next != step + 1)
        thread->scoreboard.done = thread->scoreboard.issued;
    if (counts && next != step + 1)
        intel_timing_take_branch(thread);
    return next;
}
