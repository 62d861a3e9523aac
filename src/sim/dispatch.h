/* Runs the work-groups of a launch on threads, and reports a fault.
 *
 * Each thread is a worker with a job of its own, which a fault unwinds. Groups start in order, and
 * all groups before a faulting one run to their end, so the fault that is reported is that of the
 * first group to have one, whatever the number of threads. */
#pragma once

#include "sim/binary.h"

#include <inttypes.h>

/* Unless the launch sets a limit, the waves of a group share this many instructions evenly. */
#define SIM_DEFAULT_GROUP_INSTRUCTIONS 100000000

/* The causes of faults that all simulators have. The first takes "wave" and the limit. */
#define SIM_LIMIT_REACHED                           \
    "the %s has not ended at the limit of %" PRIu64 \
    " instructions; if the kernel is not endless, raise it with --max-instructions"
#define SIM_BARRIER_MISSED "not all work-items reach this barrier: "

typedef struct SimDispatch SimDispatch;
typedef struct SimQueue SimQueue;

typedef struct SimWorker {
    Job job;
    Arena *arena;
    const SimDispatch *dispatch;
    SimQueue *queue;
    uint64_t group;
    uint32_t group_id[3];
    /* Summed over the waves that it has run. */
    uint64_t instructions, issue_cycles, stall_cycles;
} SimWorker;

struct SimDispatch {
    const BinaryKernel *kernel;
    Launch *launch;
    /* Groups that talk to each other run one by one, so that results can be repeated. */
    bool in_order;
    const void *shared;                 /* the simulator's, read only */
    void *(*start_worker)(SimWorker *); /* gives what `run_group` takes */
    void (*run_group)(void *state);
};

/* The size that the kernel requires, or the largest that divides the global size. */
void sim_choose_local_size(const BinaryKernel *kernel, Launch *launch);

/* Fails the job if the kernel can't take the launch's sizes or arguments. */
void sim_check_launch(Job *job, const BinaryKernel *kernel, const Launch *launch);

static inline uint32_t sim_group_size(const Launch *launch)
{
    return launch->local_size[0] * launch->local_size[1] * launch->local_size[2];
}

/* The local id of the work-item that comes at `index` in its group. */
void sim_local_id(const Launch *launch, uint32_t index, uint32_t id[3]);

uint64_t sim_wave_instruction_limit(const Launch *launch, uint32_t waves_in_group);

/* Sets the launch's counters, or fails the job with the first fault. */
void sim_dispatch(Job *job, const SimDispatch *dispatch);

/* A long-running group calls this now and then. It unwinds if an earlier group has faulted. */
void sim_stop_if_overtaken(SimWorker *worker);

/* `item` is the work-item's index in the worker's group. */
_Noreturn void sim_fault(SimWorker *worker, uint32_t item, uint64_t address,
                         const char *instruction, const char *cause);
