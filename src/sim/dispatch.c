#include "sim/dispatch.h"

#include "base/parallel.h"

#include <fenv.h>
#include <inttypes.h>
#include <stdatomic.h>

#define NO_GROUP UINT64_MAX
#define MOST_GROUPS UINT32_MAX

struct SimQueue {
    uint32_t groups[3];
    uint64_t group_count;
    atomic_uint_least64_t next_group, first_faulting_group;
};

void sim_choose_local_size(const BinaryKernel *kernel, Launch *launch)
{
    const uint32_t *required = kernel->signature.required_group_size;
    uint32_t room = MIN(kernel->max_group_size, DEFAULT_MAX_GROUP_SIZE);
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t local = room;
        while (launch->global_size[axis] % local)
            local--;
        room /= local;
        launch->local_size[axis] = required[0] ? required[axis] : local;
    }
}

static void check_sizes(Job *job, const BinaryKernel *kernel, const Launch *launch)
{
    const char *name = kernel->signature.name;
    const uint32_t *required = kernel->signature.required_group_size, *local = launch->local_size;
    for (unsigned axis = 0; axis < 3; axis++)
        if (!local[axis] || launch->global_size[axis] % local[axis])
            job_fail(job, NO_LOC, "the local size %u does not divide the global size %u",
                     local[axis], launch->global_size[axis]);
    if (required[0] && memcmp(required, local, sizeof launch->local_size) != 0)
        job_fail(job, NO_LOC, "kernel '%s' requires a local size of %u,%u,%u", name, required[0],
                 required[1], required[2]);
    if ((double)local[0] * local[1] * local[2] > kernel->max_group_size)
        job_fail(job, NO_LOC, "kernel '%s' takes at most %u work-items in a group, not %u,%u,%u",
                 name, kernel->max_group_size, local[0], local[1], local[2]);
    const uint32_t *global = launch->global_size;
    if ((double)global[0] * global[1] * global[2] > (double)MOST_GROUPS * sim_group_size(launch))
        job_fail(job, NO_LOC, "a launch can have at most %u work-groups", MOST_GROUPS);
}

void sim_check_launch(Job *job, const BinaryKernel *kernel, const Launch *launch)
{
    check_sizes(job, kernel, launch);
    for (uint32_t i = 0; i < kernel->signature.args.count; i++) {
        const KernelArg *parameter = &kernel->signature.args.items[i];
        bool by_value = parameter->kind == ARG_VALUE || parameter->kind == ARG_STRUCT;
        if (by_value && launch->args[i].size != parameter->size)
            job_fail(job, NO_LOC, "argument %u of kernel '%s' has %u bytes, not %zu", i,
                     kernel->signature.name, parameter->size, launch->args[i].size);
    }
}

static void split_index(uint64_t index, const uint32_t sizes[3], uint32_t id[3])
{
    for (unsigned axis = 0; axis < 3; axis++) {
        id[axis] = (uint32_t)(index % sizes[axis]);
        index /= sizes[axis];
    }
}

void sim_local_id(const Launch *launch, uint32_t index, uint32_t id[3])
{
    split_index(index, launch->local_size, id);
}

uint64_t sim_wave_instruction_limit(const Launch *launch, uint32_t waves_in_group)
{
    return launch->instruction_limit ? launch->instruction_limit
                                     : SIM_DEFAULT_GROUP_INSTRUCTIONS / waves_in_group;
}

void sim_stop_if_overtaken(SimWorker *worker)
{
    if (atomic_load(&worker->queue->first_faulting_group) < worker->group)
        job_abandon(&worker->job);
}

void sim_fault(SimWorker *worker, uint32_t item, uint64_t address, const char *instruction,
               const char *cause)
{
    const Launch *launch = worker->dispatch->launch;
    uint32_t local[3];
    uint64_t global[3];
    sim_local_id(launch, item, local);
    for (unsigned axis = 0; axis < 3; axis++)
        global[axis] = launch->global_offset[axis] +
                       (uint64_t)worker->group_id[axis] * launch->local_size[axis] + local[axis];
    const LineRow *row = lines_find(&worker->dispatch->kernel->lines, address);
    if (row)
        instruction =
            arena_printf(worker->arena, "%s\n    from %s:%u", instruction, row->file, row->line);
    job_fail(&worker->job, NO_LOC,
             "kernel '%s' faulted in work-item (%" PRIu64 ", %" PRIu64 ", %" PRIu64
             "): %s\n    at 0x%" PRIx64 ": %s",
             worker->dispatch->kernel->signature.name, global[0], global[1], global[2], cause,
             address, instruction);
}

static void run_groups(Job *job, void *data)
{
    SimWorker *worker = data;
    SimQueue *queue = worker->queue;
    worker->arena = arena_create(job);
    void *state = worker->dispatch->start_worker(worker);
    while ((worker->group = atomic_fetch_add(&queue->next_group, 1)) < queue->group_count) {
        sim_stop_if_overtaken(worker);
        split_index(worker->group, queue->groups, worker->group_id);
        worker->dispatch->run_group(state);
    }
}

static void run_worker(void *data, size_t index, unsigned thread)
{
    (void)thread;
    SimWorker *worker = (SimWorker *)data + index;
    /* The host program may round otherwise, flush denormals or trap. */
    fenv_t host_environment;
    fegetenv(&host_environment);
    fesetenv(FE_DFL_ENV);
    if (!job_run(&worker->job, run_groups, worker)) {
        atomic_uint_least64_t *first = &worker->queue->first_faulting_group;
        uint_least64_t seen = atomic_load(first);
        while (worker->group < seen && !atomic_compare_exchange_weak(first, &seen, worker->group))
            continue;
    }
    fesetenv(&host_environment);
}

static void count_groups(SimQueue *queue, const Launch *launch)
{
    queue->group_count = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        queue->groups[axis] = launch->global_size[axis] / launch->local_size[axis];
        queue->group_count *= queue->groups[axis];
    }
}

/* One SIMD runs every wave. It hides a wave's stalls behind the others that it has room for. */
static void add_up_counters(const SimDispatch *dispatch, const SimWorker *workers, unsigned count)
{
    Launch *launch = dispatch->launch;
    uint64_t stalls = 0;
    launch->instructions = launch->cycles = 0;
    for (unsigned i = 0; i < count; i++) {
        launch->instructions += workers[i].instructions;
        launch->cycles += workers[i].issue_cycles;
        stalls += workers[i].stall_cycles;
    }
    launch->cycles += stalls / MAX(dispatch->kernel->stats.max_waves, 1);
}

void sim_dispatch(Job *job, const SimDispatch *dispatch)
{
    SimQueue queue = {.first_faulting_group = NO_GROUP};
    count_groups(&queue, dispatch->launch);
    unsigned threads = dispatch->in_order ? 1 : dispatch->launch->threads;
    threads = threads ? threads : parallel_processor_count();
    threads = (unsigned)MIN(threads, queue.group_count);

    Arena *arena = arena_create(job);
    SimWorker *workers = ARENA_ZEROED(arena, SimWorker, threads);
    for (unsigned i = 0; i < threads; i++) {
        job_init(&workers[i].job);
        workers[i].job.diagnostics = diagnostics_fork(&job->diagnostics);
        workers[i].dispatch = dispatch;
        workers[i].queue = &queue;
    }
    parallel_for(threads, threads, run_worker, workers);
    add_up_counters(dispatch, workers, threads);

    uint64_t faulting_group = atomic_load(&queue.first_faulting_group);
    bool reported = false;
    for (unsigned i = 0; i < threads; i++) {
        Job *own = &workers[i].job;
        if (!reported && workers[i].group == faulting_group && own->diagnostics.errors) {
            diagnostics_merge(&job->diagnostics, &own->diagnostics);
            job->out_of_memory |= own->out_of_memory;
            reported = true;
        }
        job_release(own);
    }
    arena_destroy(arena);
    if (reported)
        job_abandon(job);
}
