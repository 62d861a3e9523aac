/* The state of a launch, of a work-group and of a hardware thread. */
#pragma once

#include "intel/sim/cells.h"
#include "intel/sim/step.h"
#include "sim/dispatch.h"
#include "sim/store_log.h"

#define MAX_LANES 32
#define ANY_LANE MAX_LANES
#define TOKEN_COUNT 16

/* An in-order result is ready once this many more such instructions have issued. */
#define PIPELINE_DEPTH 10

/* The low bits of r0.5 are not part of the scratch base, but the thread's number. */
#define SCRATCH_BASE_MASK (~UINT32_C(0x3ff))

#define FOREACH_LANE(lane, mask)                                    \
    for (uint32_t lane##_left = (mask), lane;                       \
         lane##_left && (lane = trailing_zeros(lane##_left), true); \
         lane##_left &= lane##_left - 1)

/* cr0.0 */
enum {
    CONTROL_ALTERNATIVE_FLOATS = 1 << 0,
    CONTROL_ROUNDING_SHIFT = 4,
    CONTROL_ROUNDING = 3 << CONTROL_ROUNDING_SHIFT,
    CONTROL_DOUBLE_DENORMALS = 1 << 6,
    CONTROL_FLOAT_DENORMALS = 1 << 7,
    CONTROL_HALF_DENORMALS = 1 << 10,
};

/* What all groups share, read only. */
typedef struct Machine {
    const IntelChip *chip;
    const ZebinKernel *kernel;
    const Launch *launch;
    Program program;
    SimMemory memory;
    Cells payload;                         /* the registers that every thread starts with */
    uint64_t surfaces[BINDING_TABLE_SIZE]; /* each one's address, or UNBOUND */
    uint32_t simd, thread_count, slm_bytes, scratch_bytes;
    uint64_t instruction_limit;
} Machine;

#define UNBOUND UINT64_MAX

typedef struct InFlight {
    Footprint written;
    const Step *step;
    bool is_idle;
} InFlight;

/* In-order instructions are numbered as they issue. */
typedef struct Scoreboard {
    uint64_t issued, done, idle_done;
    uint16_t idle_tokens;
    uint64_t last_write[INTEL_GRF_COUNT];
    InFlight recent[16];                                         /* by number */
    uint16_t writing[INTEL_GRF_COUNT], reading[INTEL_GRF_COUNT]; /* a bit for each token */
    Footprints tokens[TOKEN_COUNT];
    uint32_t token_offsets[TOKEN_COUNT], token_units[TOKEN_COUNT];
    uint64_t ready_at[INTEL_GRF_COUNT]; /* for timing.c */
} Scoreboard;

/* A thread numbers its stores. Each count is of those that had been made by some point. */
typedef struct FenceState {
    uint32_t stored, fenced, signalled, promised;
    Footprint reply; /* of the last fence */
    uint32_t fence_offset;
} FenceState;

typedef enum ThreadState {
    THREAD_RUNNING,
    THREAD_AT_BARRIER,
    THREAD_ENDED,
} ThreadState;

typedef struct Group Group;

struct Thread {
    Group *group;
    const Machine *machine;
    const Step *step;
    Cells registers, scratch;
    uint32_t scratch_ready; /* the bytes past these are poison, though not yet filled */
    uint32_t index;
    ThreadState state;
    bool signalled; /* a barrier, and not yet passed it */

    /* Each launched lane is active, or waits for the thread to reach its own step. */
    uint32_t launched, active, in_call;
    const Step *resume_at[MAX_LANES], *next_resume;
    const Step *divergent_until; /* a fused partner may have other lanes on before this step */
    bool has_parted_again;       /* at a later branch before it */
    uint64_t partner;            /* decides what it does next, */
    bool is_odd;                 /* and every other thread gets the opposite */

    /* The step's lanes that are on, from bit 0, and those where poison decides that. */
    uint32_t enabled, doubtful;
    /* A bit for each flag: set by a condition and not read since; and last made from a vector. */
    uint8_t unread_flags, varying_flags;
    Scoreboard scoreboard;
    FenceState fences[2]; /* global memory, then SLM */
    uint64_t steps_run, instructions, clock, stalled;
};

struct Group {
    SimWorker *worker;
    const Machine *machine;
    SimMemory memory; /* with this worker's own private memory */
    Thread *threads;
    uint8_t *slm;
    SimStoreLog stores;
    bool has_unfenced_stores; /* from before the last barrier */
};

/* A bit for each lane, from the instruction's first. */
typedef struct LaneBits {
    uint32_t value, poison;
} LaneBits;

static inline Footprint whole_registers(unsigned reg, unsigned count)
{
    return (Footprint){reg, count, low_mask(count * INTEL_GRF_BYTES)};
}

/* `lane` counts from the thread's first. */
_Noreturn void thread_fault(Thread *thread, unsigned lane, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* The register's value, which must not be poison. `what` is its use. */
uint64_t thread_read_defined(Thread *thread, unsigned lane, unsigned at, unsigned size,
                             const char *what);

LaneBits thread_predicate(const Thread *thread, const IntelInst *inst);

/* Writes the instruction's flag in the lanes that are enabled. */
void thread_write_flag(Thread *thread, const IntelInst *inst, LaneBits bits);

static inline uint32_t thread_control(const Thread *thread)
{
    return (uint32_t)load_bytes(thread->registers.value + AT_CONTROL, 4);
}

static inline uint32_t thread_scratch_base(const Thread *thread)
{
    return (thread->index + 1) * thread->machine->scratch_bytes;
}

/* r0.5. No thread has the number 0, so that a kernel which forgets to mask it off shows. */
static inline uint32_t thread_slot(const Thread *thread)
{
    return thread_scratch_base(thread) | (thread->index + 1);
}

/* Turns on the lanes that wait at the step. */
void thread_resume_lanes(Thread *thread, const Step *step);

/* Does the step's waits, faults if it needs another, and records what it starts. */
void intel_scoreboard_issue(Thread *thread, const Step *step);

/* For an operand whose place is known only as the step runs. */
void intel_scoreboard_touch(Thread *thread, unsigned at, unsigned size, bool writes);

/* The same for a send whose descriptor was in a0. */
void intel_scoreboard_add_payloads(Thread *thread, const Step *resolved);

/* A barrier that has opened has read its signal. */
void intel_scoreboard_pass_barrier(Thread *thread);

/* Sets the step's issue cycles, and the delay from their end to its result. */
void intel_timing_prepare(const IntelChip *chip, Step *step);

/* Stalls until the step's sources are there, and spends its issue cycles. */
void intel_timing_issue(Thread *thread, const Step *step);

void intel_timing_expect_reply(Thread *thread, Footprint reply, bool is_local);
void intel_timing_take_branch(Thread *thread);

/* Fills in the step's message. Null, or what is wrong with it. */
const char *send_prepare(Step *step);

/* Reads, writes and atomics. */
void access_memory(Thread *thread, const Step *step);

void fences_note_store(Thread *thread, bool is_slm, uint64_t address, unsigned size);
void fences_note_fence(Thread *thread, const Step *step);
void fences_note_signal(Thread *thread);
void fences_pass_barrier(Group *group);
void fences_check_load(Thread *thread, unsigned lane, bool is_slm, uint64_t address, unsigned size);

void group_signal_barrier(Thread *thread, const Step *step);
void *intel_group_create(SimWorker *worker);
void intel_group_run(void *state);

void intel_decode_printf(Arena *arena, const SimMemory *memory, ByteSpan records, Buffer *out);
