/* Runs one work-group. Its waves take turns, in order and for a fixed number of instructions, so a
 * wave may spin on another and every run is the same. */
#include "amd/sim/descriptor.h"
#include "amd/sim/scoreboard.h"

#define TURN_INSTRUCTIONS 20000
#define HOST_VECTOR_BYTES 32

/* gfx1100 sets up the system SGPRs of a wave of 32 reliably only if it sets up this many in all. */
#define RELIABLE_SGPR_COUNT 16

static Vector *allocate_vectors(Arena *arena, size_t count)
{
    char *bytes = arena_alloc(arena, count * sizeof(Vector) + HOST_VECTOR_BYTES);
    return (Vector *)(bytes + -(uintptr_t)bytes % HOST_VECTOR_BYTES);
}

void *group_create(SimWorker *worker)
{
    const Machine *machine = worker->dispatch->shared;
    Group *group = ARENA_NEW(worker->arena, Group);
    group->worker = worker;
    group->machine = machine;
    group->lds = arena_alloc(worker->arena, machine->lds_bytes + 1);
    group->waves = ARENA_UNINIT(worker->arena, Wave, machine->wave_count);
    for (uint32_t i = 0; i < machine->wave_count; i++) {
        Wave *wave = &group->waves[i];
        wave->group = group;
        wave->index = i;
        wave->vgprs = allocate_vectors(worker->arena, machine->vgpr_count);
        wave->scratch = allocate_vectors(worker->arena, (machine->scratch_bytes + 3) / 4);
    }
    return group;
}

static void set_up_sgprs(Wave *wave)
{
    const Machine *machine = wave->group->machine;
    uint32_t rsrc2 = machine->kernel->descriptor.rsrc2;
    for (unsigned i = 0; i <= AMD_M0; i++)
        wave->sgprs[i] = UNWRITTEN_WORD;
    wave->sgprs[ALWAYS_POISON] = UNWRITTEN_WORD;
    wave->sgprs[AMD_SCC] = (Word){.value = 1, .poison = 1};
    wave->sgprs[AMD_NULL] = wave->sgprs[AMD_EXEC_HI] = (Word){0};
    wave->sgprs[AMD_EXEC] = (Word){.value = wave->launched};
    for (unsigned i = 0; i < machine->set_user_sgprs; i++)
        wave->sgprs[i] = (Word){.value = machine->user_sgprs[i]};

    unsigned count = machine->user_sgpr_count;
    for (unsigned axis = 0; axis < 3; axis++)
        if (rsrc2 & RSRC2_GROUP_ID_X << axis)
            wave->sgprs[count++] = (Word){.value = wave->group->worker->group_id[axis]};
    if (rsrc2 & RSRC2_GROUP_INFO)
        wave->sgprs[count++] = (Word){.value = (uint32_t)(wave->index == 0) << 31 |
                                               wave->index << 20 | machine->wave_count};
    if (count < RELIABLE_SGPR_COUNT)
        for (unsigned i = machine->user_sgpr_count; i < count; i++)
            scoreboard_distrust_sgpr(&wave->scoreboard, i);
}

/* The local ids that the descriptor asks for are packed into v0, ten bits each. */
static void set_up_vgprs(Wave *wave)
{
    const Machine *machine = wave->group->machine;
    const uint32_t *size = machine->launch->local_size;
    unsigned last_axis = machine->kernel->descriptor.rsrc2 >> RSRC2_LAST_ITEM_AXIS_SHIFT & 3;
    uint32_t id[3], wanted = (uint32_t)low_mask(10 * (last_axis + 1));
    vectors_fill_with_poison(wave->vgprs, machine->vgpr_count);
    sim_local_id(machine->launch, wave->index * WAVE_LANES, id);
    FOREACH_LANE (lane, wave->launched) {
        wave->vgprs->value.lane[lane] = (id[0] | id[1] << 10 | id[2] << 20) & wanted;
        for (unsigned axis = 0; axis < 3 && ++id[axis] == size[axis]; axis++)
            id[axis] = 0;
    }
    wave->vgprs->poisoned = ~wave->launched;
}

static void start_wave(Wave *wave)
{
    const Machine *machine = wave->group->machine;
    uint32_t items_left = sim_group_size(machine->launch) - wave->index * WAVE_LANES;
    wave->launched = (LaneMask)low_mask(MIN(items_left, WAVE_LANES));
    wave->state = WAVE_RUNNING;
    wave->mode = machine->mode;
    wave->instructions = wave->clock = wave->stalled = 0;
    wave->scratch_words_ready = 0;
    scoreboard_reset(&wave->scoreboard);
    set_up_sgprs(wave);
    set_up_vgprs(wave);
    wave->step = step_at(wave, machine->kernel->entry);
}

static void take_turn(Wave *wave)
{
    uint64_t limit = wave->group->machine->instruction_limit;
    if (wave->instructions >= limit)
        wave_fault(wave, ANY_LANE, SIM_LIMIT_REACHED, "wave", limit);
    uint64_t turn = MIN(limit - wave->instructions, TURN_INSTRUCTIONS), done = 0;
    Step *step = wave->step;
    for (; step && done < turn; done++) {
        wave->step = step;
        scoreboard_check(wave, step);
        wave->scoreboard.valu_count += step->is_valu;
        wave->clock += step->cycles;
        step = step->run(wave, step);
    }
    if (step)
        wave->step = step;
    wave->instructions += done;
}

/* A barrier that no lane of any wave takes is one that the program did not reach. */
static void check_barrier(Group *group, Wave *first)
{
    for (Wave *wave = group->waves; wave < group->waves + group->machine->wave_count; wave++) {
        uint32_t item = wave->index * WAVE_LANES;
        LaneMask present = wave_exec(wave) & wave->launched;
        if (wave->state == WAVE_ENDED)
            wave_fault(first, ANY_LANE, SIM_BARRIER_MISSED "number %u of the group has ended",
                       item);
        if (wave->step != first->step)
            wave_fault(first, ANY_LANE,
                       SIM_BARRIER_MISSED "number %u of the group waits at the "
                                          "one at 0x%x",
                       item, wave->step->address);
        if (present != (wave_exec(first) ? wave->launched : 0)) {
            Wave *absent = present == wave->launched ? first : wave;
            wave_fault(absent, trailing_zeros(absent->launched & ~wave_exec(absent)),
                       SIM_BARRIER_MISSED "this one is masked off");
        }
    }
}

/* Called when no wave can run. Says whether any waited. */
static bool release_barrier(Group *group)
{
    Wave *first = group->waves, *end = group->waves + group->machine->wave_count;
    while (first < end && first->state != WAVE_AT_BARRIER)
        first++;
    if (first == end)
        return false;
    check_barrier(group, first);

    group->stores.phase++;
    group->has_global_stores_before_barrier = group->has_global_stores;
    group->has_unfenced_lds_stores = false;
    for (Wave *wave = group->waves; wave < end; wave++) {
        CounterState *counters = wave->scoreboard.counters;
        for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
            counters[counter].done_at_barrier = counters[counter].done;
        group->has_unfenced_lds_stores |=
            counters[COUNTER_LGKM].done < counters[COUNTER_LGKM].issued;
        wave->state = WAVE_RUNNING;
        wave->step = step_next(wave, wave->step);
    }
    return true;
}

/* Says whether any wave can run on. */
static bool run_round(Group *group)
{
    bool running = false;
    sim_stop_if_overtaken(group->worker);
    for (Wave *wave = group->waves; wave < group->waves + group->machine->wave_count; wave++) {
        if (wave->state == WAVE_RUNNING)
            take_turn(wave);
        running |= wave->state == WAVE_RUNNING;
    }
    return running;
}

void group_run(void *state)
{
    Group *group = state;
    Wave *end = group->waves + group->machine->wave_count;
    memset(group->lds, SIM_JUNK_BYTE, group->machine->lds_bytes);
    sim_log_start_group(&group->stores);
    group->has_global_stores = group->has_global_stores_before_barrier = false;
    group->has_unfenced_lds_stores = false;
    for (Wave *wave = group->waves; wave < end; wave++)
        start_wave(wave);
    while (run_round(group) || release_barrier(group))
        continue;
    for (const Wave *wave = group->waves; wave < end; wave++) {
        group->worker->instructions += wave->instructions;
        group->worker->issue_cycles += wave->clock - wave->stalled;
        group->worker->stall_cycles += wave->stalled;
    }
}
