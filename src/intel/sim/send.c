/* Checks a send against its message, and runs those that move no data. */
#include "intel/sim/thread.h"

#define FIRST_EOT_REGISTER 112

static bool fits(Footprint footprint)
{
    return footprint.reg + footprint.count <= INTEL_GRF_COUNT;
}

const char *send_prepare(Step *step)
{
    const IntelInst *inst = &step->inst;
    const Footprints *footprints = &step->footprints;
    Message *message = &step->message;
    if (!message_decode(inst->function, inst->descriptor, message))
        return "unknown message";
    if (!fits(footprints->written) || !fits(footprints->read[0]) || !fits(footprints->read[1]))
        return "a payload reaches past r127";
    if (footprints->read[0].count + footprints->read[1].count != message->payload_length)
        return "the payload's length does not fit the message";
    if (descriptor_reply_length(inst->descriptor) != message->reply_length)
        return "the reply's length does not fit the message";
    if (message->layout == LAYOUT_SCATTERED && inst->lanes > message->lanes)
        return "the instruction has more lanes than its message";
    if ((message->action == ACTION_END_THREAD) != !!(inst->flags & INTEL_EOT))
        return "wrong EOT: it goes with the message to the spawner, and with no other";
    if (inst->flags & INTEL_EOT && inst->src[0].reg < FIRST_EOT_REGISTER)
        return "wrong EOT: its payload must be in r112 to r127";
    return NULL;
}

static void end_thread(Thread *thread, const Step *step)
{
    const Cells *payload = &thread->machine->payload;
    unsigned at = step->inst.src[0].reg * INTEL_GRF_BYTES;
    Element handle = cells_get(&thread->registers, at, 4);
    Element slot = cells_get(&thread->registers, at + 20, 4);
    if (handle.poison || slot.poison || handle.bits != cells_get(payload, 0, 4).bits ||
        slot.bits != thread_slot(thread))
        thread_fault(thread, ANY_LANE, "wrong EOT: its payload is not a copy of r0");
    if (thread->active != thread->launched)
        thread_fault(thread, trailing_zeros(thread->launched & ~thread->active),
                     "wrong EOT: this work-item has not reached it");
    if (thread->unread_flags && thread->machine->chip->generation == INTEL_GEN9)
        thread_fault(thread, ANY_LANE, "wrong EOT: f%u was written and has not been read since",
                     trailing_zeros(thread->unread_flags) / 2);
    if (thread->signalled)
        thread_fault(thread, ANY_LANE, "wrong EOT: the thread has not waited for its barrier");
    thread->state = THREAD_ENDED;
}

static const Step *resolve_descriptors(Thread *thread, const Step *step, Step *resolved)
{
    IntelInst *inst = &resolved->inst;
    *resolved = *step;
    if (inst->flags & INTEL_DESCRIPTOR_IN_A0)
        inst->descriptor = thread_read_defined(thread, ANY_LANE, AT_ADDRESS, 4, "the descriptor");
    if (inst->flags & INTEL_EXTENDED_IN_A0)
        inst->extended_descriptor = thread_read_defined(
            thread, ANY_LANE, AT_ADDRESS + inst->extended_descriptor % 8 * 4, 4, "the descriptor");
    resolved->footprints = footprints_of(inst);
    const char *refusal = send_prepare(resolved);
    if (refusal)
        thread_fault(thread, ANY_LANE, "%s", refusal);
    intel_scoreboard_add_payloads(thread, resolved);
    return resolved;
}

/* See control.c. */
static bool is_switched_off(const Thread *thread)
{
    return !thread->active && thread->divergent_until && !thread->has_parted_again;
}

static void deliver(Thread *thread, const Step *step)
{
    Footprint reply = step->footprints.written;
    switch (step->message.action) {
    case ACTION_END_THREAD:
        end_thread(thread, step);
        break;
    case ACTION_SIGNAL_BARRIER:
        group_signal_barrier(thread, step);
        break;
    case ACTION_FENCE:
        fences_note_fence(thread, step);
        cells_fill_with_poison(&thread->registers, (size_t)reply.reg * INTEL_GRF_BYTES,
                               (size_t)(reply.reg + reply.count) * INTEL_GRF_BYTES);
        break;
    default:
        if (!is_switched_off(thread) || step->message.action == ACTION_READ)
            access_memory(thread, step);
    }
    intel_timing_expect_reply(thread, reply, step->message.surface == SURFACE_SLM);
}

const Step *intel_run_send(Thread *thread, const Step *step)
{
    Step resolved;
    if (!thread->enabled)
        return step + 1;
    if (thread->doubtful)
        thread_fault(thread, step->inst.first_lane + trailing_zeros(thread->doubtful),
                     "the message's predicate is poison");
    bool is_indirect = step->inst.flags & (INTEL_DESCRIPTOR_IN_A0 | INTEL_EXTENDED_IN_A0);
    deliver(thread, is_indirect ? resolve_descriptors(thread, step, &resolved) : step);
    return thread->state == THREAD_RUNNING ? step + 1 : NULL;
}
