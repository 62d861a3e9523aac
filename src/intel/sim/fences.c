/* A barrier orders instructions, not memory. What a thread stored is promised to the others only if
 * a fence had replied before it signalled. Gen9's SLM alone needs no fence. */
#include "intel/sim/thread.h"

static FenceState *state_of(Thread *thread, bool is_slm)
{
    return &thread->fences[is_slm];
}

void fences_note_store(Thread *thread, bool is_slm, uint64_t address, unsigned size)
{
    const Machine *machine = thread->machine;
    if (machine->kernel->has_barrier && machine->thread_count > 1 &&
        !(is_slm && machine->chip->generation == INTEL_GEN9))
        sim_log_store(&thread->group->stores, address, size, thread->index,
                      ++state_of(thread, is_slm)->stored, false);
}

void fences_note_fence(Thread *thread, const Step *step)
{
    FenceState *state = state_of(thread, step->message.surface == SURFACE_SLM);
    state->fenced = state->stored;
    state->reply = step->footprints.written;
    state->fence_offset = step->offset;
}

void fences_note_signal(Thread *thread)
{
    const Scoreboard *board = &thread->scoreboard;
    for (FenceState *state = thread->fences; state < thread->fences + 2; state++) {
        bool has_replied = true;
        FOREACH_LANE (token, state->reply.count ? board->writing[state->reply.reg] : 0)
            has_replied &= board->token_offsets[token] != state->fence_offset;
        if (has_replied)
            state->signalled = state->fenced;
    }
}

void fences_pass_barrier(Group *group)
{
    group->stores.phase++;
    group->has_unfenced_stores = false;
    for (uint32_t i = 0; i < group->machine->thread_count; i++)
        for (FenceState *state = group->threads[i].fences; state < group->threads[i].fences + 2;
             state++) {
            state->promised = state->signalled;
            group->has_unfenced_stores |= state->promised < state->stored;
        }
}

void fences_check_load(Thread *thread, unsigned lane, bool is_slm, uint64_t address, unsigned size)
{
    Group *group = thread->group;
    const SimStore *store = sim_log_find(&group->stores, address / 4);
    if (store && store->wave != thread->index && store->phase < group->stores.phase &&
        store->byte_mask & sim_byte_mask(address / 4, address, size) &&
        store->number > state_of(&group->threads[store->wave], is_slm)->promised)
        thread_fault(thread, lane,
                     "missing fence: this reads %s memory that another thread stored to, and no "
                     "fence had replied when that one signalled the barrier",
                     is_slm ? "local" : "global");
}
