/* Runs one work-group. Its threads take turns, in order and for a fixed number of instructions, so
 * a thread may spin on another and every run is the same. */
#include "intel/sim/thread.h"

#define TURN_INSTRUCTIONS 20000

/* Kernels find their private memory by the thread's number in r0.5, or else by closing the gaps in
 * sr0's fields for the thread and the EU, which leaves eight numbers to an EU. */
#define NUMBERS_PER_EU 8

static uint32_t state_register(const IntelChip *chip, uint32_t index)
{
    uint32_t eu = index / chip->threads_per_eu, slot = index % chip->threads_per_eu;
    return slot | (chip->generation == INTEL_GEN9 ? eu << 8 : eu % 4 << 4 | eu / 4 << 7);
}

static void map_private_memory(Group *group)
{
    const Machine *machine = group->machine;
    Arena *arena = group->worker->arena;
    size_t eus = machine->thread_count / machine->chip->threads_per_eu + 1;
    size_t size = eus * NUMBERS_PER_EU * machine->kernel->private_bytes;
    group->memory = machine->memory;
    if (!size)
        return;
    group->memory.slots =
        arena_copy(arena, machine->memory.slots, machine->memory.slot_count * sizeof(SimRegion));
    sim_memory_map(&group->memory, INTEL_SLOT_PRIVATE, "private memory", arena_alloc(arena, size),
                   size)
        ->writable_end = size;
}

void *intel_group_create(SimWorker *worker)
{
    const Machine *machine = worker->dispatch->shared;
    Group *group = ARENA_NEW(worker->arena, Group);
    group->worker = worker;
    group->machine = machine;
    group->slm = arena_alloc(worker->arena, machine->slm_bytes + 1);
    group->threads = ARENA_UNINIT(worker->arena, Thread, machine->thread_count);
    map_private_memory(group);
    for (uint32_t i = 0; i < machine->thread_count; i++) {
        group->threads[i].registers = cells_create(worker->arena, REGISTER_BYTES);
        group->threads[i].scratch = cells_create(worker->arena, machine->scratch_bytes);
    }
    return group;
}

/* From r1, each axis that the kernel asks for has whole registers of 16-bit ids. */
static void write_local_ids(Thread *thread)
{
    const Machine *machine = thread->machine;
    unsigned axis_bytes = MAX(2 * machine->simd, INTEL_GRF_BYTES);
    unsigned axes = MIN(machine->kernel->local_id_bytes / axis_bytes, 3);
    uint32_t id[3];
    sim_local_id(machine->launch, thread->index * machine->simd, id);
    FOREACH_LANE (lane, thread->launched) {
        for (unsigned axis = 0; axis < axes; axis++)
            cells_set(&thread->registers, INTEL_GRF_BYTES + axis * axis_bytes + 2 * lane, 2,
                      (Element){.bits = id[axis]});
        for (unsigned axis = 0; axis < 3 && ++id[axis] == machine->launch->local_size[axis]; axis++)
            id[axis] = 0;
    }
}

static void set_up_registers(Thread *thread)
{
    const Machine *machine = thread->machine;
    const uint32_t *group_id = thread->group->worker->group_id;
    const Cells *registers = &thread->registers;
    uint32_t header[8];
    memcpy(registers->value, machine->payload.value, REGISTER_BYTES);
    memcpy(registers->poison, machine->payload.poison, REGISTER_BYTES);
    memset(registers->computed, 0, REGISTER_BYTES);
    memcpy(header, registers->value, sizeof header);
    header[1] = group_id[0];
    header[5] = thread_slot(thread);
    header[6] = group_id[1];
    header[7] = group_id[2];
    cells_write(registers, 0, header, sizeof header);
    uint32_t state[4] = {state_register(machine->chip, thread->index), 0, thread->launched,
                         thread->launched};
    cells_write(registers, AT_STATE, state, sizeof state);
    cells_write(registers, AT_CONTROL, (uint32_t[3]){0}, 12);
    write_local_ids(thread);
}

static void start_thread(Group *group, uint32_t index)
{
    const Machine *machine = group->machine;
    Thread *thread = &group->threads[index];
    uint32_t items_left = sim_group_size(machine->launch) - index * machine->simd;
    uint32_t lanes = (uint32_t)low_mask(MIN(items_left, machine->simd));
    uint64_t number = group->worker->group * machine->thread_count + index;
    *thread = (Thread){.group = group,
                       .machine = machine,
                       .step = machine->program.steps,
                       .registers = thread->registers,
                       .scratch = thread->scratch,
                       .index = index,
                       .launched = lanes,
                       .active = lanes,
                       .in_call = lanes,
                       .is_odd = number % 2,
                       .partner = hash_u64(number / 2 + machine->launch->perturb_seed)};
    set_up_registers(thread);
}

static void enable_lanes(Thread *thread, const Step *step)
{
    const IntelInst *inst = &step->inst;
    uint32_t on = inst->flags & INTEL_NO_MASK ? step->lanes : step->lanes & thread->active;
    thread->enabled = on >> inst->first_lane % MAX_LANES;
    thread->doubtful = 0;
    if (inst->op == INTEL_SMOV)
        thread->enabled &= inst->src[1].bits;
    if (inst->predicate && inst->op != INTEL_SEL) {
        LaneBits predicate = thread_predicate(thread, inst);
        thread->doubtful = thread->enabled & predicate.poison;
        thread->enabled &= predicate.value | predicate.poison;
    }
}

/* A read of either half of a flag register counts for both. */
static void track_flags(Thread *thread, const Step *step)
{
    unsigned read = step->flags_read, written = step->flags_written;
    thread->unread_flags &= ~(read | (read & 5) << 1 | (read & 10) >> 1);
    if (writes_flag(&step->inst))
        thread->unread_flags |= written;
    if (step->reads_vector || (thread->varying_flags & read && !step->inst.predicate))
        thread->varying_flags |= written;
    else if (!step->inst.predicate)
        thread->varying_flags &= ~written;
}

/* What runs with no lane on is the partner's work, so it isn't counted. */
static void take_turn(Thread *thread)
{
    uint64_t limit = thread->machine->instruction_limit;
    if (thread->steps_run >= limit)
        thread_fault(thread, ANY_LANE, SIM_LIMIT_REACHED, "thread", limit);
    uint64_t end = MIN(limit, thread->steps_run + TURN_INSTRUCTIONS);
    const Step *step = thread->step;
    for (; step && thread->steps_run < end; thread->steps_run++) {
        thread->step = step;
        if (step == thread->next_resume)
            thread_resume_lanes(thread, step);
        enable_lanes(thread, step);
        intel_scoreboard_issue(thread, step);
        if (step->flags_read | step->flags_written)
            track_flags(thread, step);
        if (thread->active) {
            thread->instructions++;
            intel_timing_issue(thread, step);
        }
        step = step->run(thread, step);
    }
    if (step)
        thread->step = step;
}

/* A partner that reached a barrier would have this thread's lanes with it, so a thread with no lane
 * on neither signals nor waits. */
void group_signal_barrier(Thread *thread, const Step *step)
{
    const Machine *machine = thread->machine;
    uint32_t id_bits = machine->chip->generation == INTEL_GEN9 ? 0x8f000000 : 0x7f000000;
    if (!thread->active)
        return;
    if (!machine->kernel->has_barrier)
        thread_fault(thread, ANY_LANE, "the kernel's .ze_info asks for no barrier");
    uint64_t id = thread_read_defined(thread, ANY_LANE, step->inst.src[0].reg * INTEL_GRF_BYTES + 8,
                                      4, "the barrier's id");
    if (id != (cells_get(&machine->payload, 8, 4).bits & id_bits))
        thread_fault(thread, ANY_LANE, "the barrier's id is not r0.2 & 0x%x", id_bits);
    if (thread->active != thread->launched)
        thread_fault(thread, trailing_zeros(thread->launched & ~thread->active),
                     SIM_BARRIER_MISSED "this one is masked off");
    if (thread->signalled)
        thread_fault(thread, ANY_LANE, "the thread has not waited for its last barrier");
    thread->signalled = true;
    fences_note_signal(thread);
}

const Step *intel_run_wait(Thread *thread, const Step *step)
{
    if (!thread->active || !thread->enabled)
        return step + 1;
    if (!thread->signalled)
        thread_fault(thread, ANY_LANE, "the thread waits for a barrier that it has not signalled");
    thread->state = THREAD_AT_BARRIER;
    return NULL;
}

/* Called when no thread can run. Says whether any waited. */
static bool release_barrier(Group *group)
{
    Thread *end = group->threads + group->machine->thread_count, *first = group->threads;
    while (first < end && first->state != THREAD_AT_BARRIER)
        first++;
    if (first == end)
        return false;
    for (Thread *thread = group->threads; thread < end; thread++) {
        uint32_t item = thread->index * group->machine->simd;
        if (thread->state == THREAD_ENDED)
            thread_fault(first, ANY_LANE, SIM_BARRIER_MISSED "number %u of the group has ended",
                         item);
        if (thread->step != first->step)
            thread_fault(first, ANY_LANE,
                         SIM_BARRIER_MISSED "number %u of the group waits at the one at 0x%x", item,
                         thread->step->offset);
    }
    for (Thread *thread = group->threads; thread < end; thread++) {
        thread->state = THREAD_RUNNING;
        thread->signalled = false;
        thread->step++;
        intel_scoreboard_pass_barrier(thread);
    }
    fences_pass_barrier(group);
    return true;
}

void intel_group_run(void *state)
{
    Group *group = state;
    SimWorker *worker = group->worker;
    const SimRegion *private_memory = &group->memory.slots[INTEL_SLOT_PRIVATE];
    Thread *end = group->threads + group->machine->thread_count;
    sim_log_start_group(&group->stores);
    group->has_unfenced_stores = false;
    memset(group->slm, SIM_JUNK_BYTE, group->machine->slm_bytes);
    if (private_memory->size)
        memset(private_memory->bytes, SIM_JUNK_BYTE, private_memory->size);
    for (uint32_t i = 0; i < group->machine->thread_count; i++)
        start_thread(group, i);
    for (bool running = true; running; running = running || release_barrier(group)) {
        running = false;
        sim_stop_if_overtaken(worker);
        for (Thread *thread = group->threads; thread < end; thread++) {
            if (thread->state == THREAD_RUNNING)
                take_turn(thread);
            running |= thread->state == THREAD_RUNNING;
        }
    }
    for (const Thread *thread = group->threads; thread < end; thread++) {
        worker->instructions += thread->instructions;
        worker->issue_cycles += thread->clock - thread->stalled;
        worker->stall_cycles += thread->stalled;
    }
}
