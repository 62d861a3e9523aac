/* Runs one work-group. Its waves take turns, in order and for a fixed number of instructions, so a
 * wave may spin on another and every run is the same. */
#include "amd/sim/descriptor.h"
#include "amd/sim/scoreboard.h"
#include "amd/sim/timing.h"
#include "amd/sim/wait_states.h"

#define TURN_INSTRUCTIONS 20000
#define HOST_VECTOR_BYTES 32

/* With ERRATUM_FEW_INITIAL_SGPRS, this many must be set up in all. */
#define RELIABLE_SGPR_COUNT 16

static Vector *allocate_vectors(Arena *arena, size_t count)
{
    char *bytes = arena_alloc(arena, count * sizeof(Vector) + HOST_VECTOR_BYTES);
    return (Vector *)(bytes + -(uintptr_t)bytes % HOST_VECTOR_BYTES);
}

static Bank create_bank(Arena *arena, const Machine *machine, unsigned index)
{
    Bank bank = {.vgprs = allocate_vectors(arena, machine->vgpr_count), .index = index};
    bank.scratch = allocate_vectors(arena, (machine->scratch_bytes + 3) / 4);
    return bank;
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
        wave->bank_count = machine->wave_size / BANK_LANES;
        wave->bank = create_bank(worker->arena, machine, 0);
        if (wave->bank_count > 1)
            wave->other_bank = create_bank(worker->arena, machine, 1);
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
    wave->sgprs[AMD_NULL] = (Word){0};
    wave->sgprs[AMD_EXEC] = (Word){.value = (uint32_t)wave->launched};
    wave->sgprs[AMD_EXEC_HI] = (Word){.value = wave->launched >> BANK_LANES};
    for (unsigned i = 0; i < machine->set_user_sgprs; i++)
        wave->sgprs[i] = (Word){.value = machine->user_sgprs[i]};

    unsigned count = machine->user_sgpr_count;
    for (unsigned axis = 0; axis < 3; axis++)
        if (rsrc2 & RSRC2_GROUP_ID_X << axis)
            wave->sgprs[count++] = (Word){.value = wave->group->worker->group_id[axis]};
    bool is_gcn = machine->model.is_gcn;
    if (rsrc2 & RSRC2_GROUP_INFO)
        wave->sgprs[count++] =
            (Word){.value = (uint32_t)(wave->index == 0) << 31 | (is_gcn ? 0 : wave->index << 20) |
                            machine->wave_count};
    if (is_gcn && (rsrc2 & RSRC2_SCRATCH))
        wave->sgprs[count++] = (Word){.value = wave_scratch_offset(wave)};
    if (count < RELIABLE_SGPR_COUNT && (machine->model.errata & ERRATUM_FEW_INITIAL_SGPRS))
        for (unsigned i = machine->user_sgpr_count; i < count; i++)
            scoreboard_distrust_sgpr(&wave->scoreboard, i);
}

/* The local ids that the descriptor asks for have a register each on GCN, and else ten bits of v0.
 */
static void set_up_bank(Wave *wave)
{
    const Machine *machine = wave->group->machine;
    const uint32_t *size = machine->launch->local_size;
    unsigned last_axis =
        MIN(machine->kernel->descriptor.rsrc2 >> RSRC2_LAST_ITEM_AXIS_SHIFT & 3, 2);
    uint32_t id[3], wanted = (uint32_t)low_mask(10 * (last_axis + 1));
    LaneMask launched = wave_exec(wave);
    Vector *vgprs = wave->bank.vgprs;
    bool is_packed = !machine->model.is_gcn;
    wave->bank.scratch_words_ready = 0;
    vectors_fill_with_poison(vgprs, machine->vgpr_count);
    sim_local_id(machine->launch, wave->index * wave_size(wave) + wave_first_lane(wave), id);
    FOREACH_LANE (lane, launched) {
        if (is_packed)
            vgprs->value.lane[lane] = (id[0] | id[1] << 10 | id[2] << 20) & wanted;
        else
            for (unsigned axis = 0; axis <= last_axis; axis++)
                vgprs[axis].value.lane[lane] = id[axis];
        for (unsigned axis = 0; axis < 3 && ++id[axis] == size[axis]; axis++)
            id[axis] = 0;
    }
    for (unsigned i = 0; i <= (is_packed ? 0 : last_axis); i++)
        vgprs[i].poisoned = ~launched;
}

static void start_wave(Wave *wave)
{
    const Machine *machine = wave->group->machine;
    uint32_t items_left = sim_group_size(machine->launch) - wave->index * wave_size(wave);
    wave->launched = low_mask(MIN(items_left, wave_size(wave)));
    wave->state = WAVE_RUNNING;
    wave->mode = machine->mode;
    wave->instructions = wave->clock = wave->stalled = wave->held_back = 0;
    memset(wave->ready_at, 0, sizeof wave->ready_at);
    wave->recent = (RecentSteps){0};
    scoreboard_reset(&wave->scoreboard);
    set_up_sgprs(wave);
    do
        set_up_bank(wave);
    while (wave_next_bank(wave));
    wave->step = step_at(wave, machine->kernel->entry);
}

/* Gives the step that really runs. */
static Step *issue_on_gcn(Wave *wave, Step *step)
{
    if (UNLIKELY(wave->mode & MODE_INDEXES_VGPRS) && step->is_valu)
        step = wave->step = step_indexed(wave, step);
    wait_states_check(wave, step);
    wave->clock += step->cycles;
    return step;
}

static void take_turn(Wave *wave)
{
    uint64_t limit = wave->group->machine->instruction_limit;
    if (wave->instructions >= limit)
        wave_fault(wave, ANY_LANE, SIM_LIMIT_REACHED, "wave", limit);
    uint64_t turn = MIN(limit - wave->instructions, TURN_INSTRUCTIONS), done = 0;
    Step *step = wave->step;
    bool is_gcn = wave->group->machine->model.is_gcn;
    for (; step && done < turn; done++) {
        wave->step = step;
        if (is_gcn)
            step = issue_on_gcn(wave, step);
        else
            timing_issue(wave, step);
        scoreboard_check(wave, step);
        wave->scoreboard.valu_count += step->is_valu;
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
        uint32_t item = wave->index * wave_size(wave);
        uint64_t present = wave_whole_exec(wave) & wave->launched;
        if (wave->state == WAVE_ENDED)
            wave_fault(first, ANY_LANE, SIM_BARRIER_MISSED "number %u of the group has ended",
                       item);
        if (wave->step != first->step)
            wave_fault(first, ANY_LANE,
                       SIM_BARRIER_MISSED "number %u of the group waits at the "
                                          "one at 0x%x",
                       item, wave->step->address);
        if (present != (wave_whole_exec(first) ? wave->launched : 0)) {
            Wave *absent = present == wave->launched ? first : wave;
            wave_fault(absent, trailing_zeros(absent->launched & ~wave_whole_exec(absent)),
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
