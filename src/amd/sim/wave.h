/* The state of the simulated machine: a launch, a work-group and a wave.
 *
 * Every instruction takes effect at once. What the hardware would do late is tracked beside it
 * (scoreboard.h), and code that depends on the difference faults.
 *
 * Lanes come in banks of 32, so a wave of 64 has two. Vector work is written for one bank, the
 * wave's current one, and repeated for the other; between instructions the first is current. */
#pragma once

#include "amd/sim/model.h"
#include "base/map.h"
#include "sim/dispatch.h"
#include "sim/poison.h"
#include "sim/store_log.h"

#define BANK_LANES 32
typedef uint32_t LaneMask;
#define ALL_LANES UINT32_MAX

#define FOREACH_LANE(lane, mask)                                    \
    for (LaneMask lane##_rest = (mask), lane = 0;                   \
         lane##_rest && (lane = trailing_zeros(lane##_rest), true); \
         lane##_rest &= lane##_rest - 1)

/* Flat addresses of local and private memory have these high halves. */
#define SHARED_APERTURE UINT32_C(0x10000)
#define PRIVATE_APERTURE UINT32_C(0x20000)

/* Where GCN's scratch lies: just under a multiple of 2^32, so that a lost carry shows. */
#define SCRATCH_ADDRESS UINT64_C(0x7ffefffff000)

/* The descriptor of GCN's scratch buffer, but for its address and size. */
#define BUFFER_ADDRESS_BITS 48
#define SCRATCH_BUFFER_SWIZZLES (UINT64_C(1) << 63)
#define SCRATCH_BUFFER_FORMAT UINT32_C(0xea4fac) /* adds the lane's number, in rows of 64 */

/* The MODE register. */
enum {
    MODE_ROUND_SHIFT = 0,  /* two bits for 32-bit floats, then two for the others */
    MODE_DENORM_SHIFT = 4, /* likewise */
    MODE_KEEP_DENORMAL_INPUTS = 1,
    MODE_KEEP_DENORMAL_RESULTS = 2,
    MODE_FLOAT_MASK = 0xff,
    MODE_PLAIN_FLOATS = 0xf0, /* round to nearest and keep denormals */
    MODE_CLAMP_NAN_TO_ZERO = 1 << 8,
    MODE_IEEE = 1 << 9,
    MODE_INDEXES_VGPRS = 1 << 27, /* these two are GCN's */
    MODE_SKIPS_VECTORS = 1 << 28,
};

/* A scalar register, or one lane of a vector register. */
typedef struct Word {
    uint32_t value, poison;
    bool computed;
} Word;

typedef struct Lanes {
    uint32_t lane[BANK_LANES];
} Lanes;

/* A vector register, or one word of each lane's scratch. */
typedef struct Vector {
    Lanes value;
    LaneMask poisoned, computed; /* `computed` is within `poisoned` */
    uint32_t padding[6];         /* keeps both arrays aligned for the host's vectors */
    Lanes poison;                /* counts only in the lanes of `poisoned` */
} Vector;

typedef struct Step Step;

/* What is the same for every group. Read only while groups run. */
typedef struct Machine {
    const CodeObject *object;
    const LoadedKernel *kernel;
    const Launch *launch;
    SimMemory memory;
    ChipModel model;
    uint32_t wave_size, wave_count, vgpr_count, sgpr_count, lds_bytes, scratch_bytes, mode;
    uint32_t user_sgprs[16], set_user_sgprs, user_sgpr_count;
    bool spans_two_caches; /* WGP mode: a group's waves may have different L0 caches */
    uint64_t instruction_limit;
} Machine;

/* Each counter's operations finish in order. Scalar loads share lgkmcnt, but don't. */
typedef enum Counter {
    COUNTER_VM,
    COUNTER_LGKM,
    COUNTER_VS,
    COUNTER_SCALAR_LOADS,
    COUNTER_COUNT
} Counter;

#define COUNTER_DEPTH 64

typedef struct CounterState {
    uint32_t issued, done; /* operations are numbered from 1 */
    uint32_t done_at_barrier;
    uint32_t last_unordered; /* until this one is done, a count above zero says nothing */
    uint64_t finish_times[COUNTER_DEPTH]; /* of the latest operations, by their numbers */
} CounterState;

typedef struct RecentTranscendental {
    uint64_t valu_count; /* the wave's, just after it */
    uint16_t first, count;
    uint8_t halves;
} RecentTranscendental;

typedef struct Scoreboard {
    /* For each register, a bit for each reason why it may not be safe to touch. */
    uint8_t watched[AMD_NO_OPERAND];
    /* The operation that will write each half of a register, where its counter is watched. */
    uint32_t awaited[AMD_NO_OPERAND][COUNTER_COUNT][2];
    CounterState counters[COUNTER_COUNT];
    RecentTranscendental transcendentals[2];
    uint64_t valu_count, valu_count_after_cmpx;
    uint32_t last_scratch_store;
    uint64_t cache_invalidated_in_phase;
} Scoreboard;

#define MOST_WAIT_STATES 5

/* For wait_states.h. */
typedef struct RecentSteps {
    const Step *steps[MOST_WAIT_STATES];    /* the latest first; null for a mere wait state */
    uint64_t opened;                        /* their WaitFacts' `opens`, a byte each */
    uint32_t numbered_sgprs, special_sgprs; /* the most that any step has needed */
} RecentSteps;

typedef struct Bank {
    Vector *vgprs, *scratch;
    uint32_t scratch_words_ready; /* the rest have yet to be filled with poison */
    uint32_t index;
} Bank;

typedef struct Group Group;

typedef enum WaveState {
    WAVE_RUNNING,
    WAVE_AT_BARRIER,
    WAVE_ENDED,
} WaveState;

typedef struct Wave {
    Group *group;
    Step *step; /* the one that is running, or runs next */
    WaveState state;
    uint32_t index, mode, bank_count;
    uint64_t launched; /* a bit for each lane */
    uint64_t instructions, clock, stalled;
    uint64_t ready_at[AMD_NO_OPERAND]; /* for timing.h */
    uint32_t held_back;                /* by s_delay_alu: a bit for each instruction to come */
    Bank bank, other_bank;
    Word sgprs[AMD_VGPR0]; /* by operand code; null stays zero */
    Scoreboard scoreboard;
    RecentSteps recent;
} Wave;

struct Group {
    SimWorker *worker;
    const Machine *machine;
    Wave *waves;
    uint8_t *lds;
    SimStoreLog stores;
    /* These say when a load must look at the log. */
    bool has_global_stores, has_global_stores_before_barrier, has_unfenced_lds_stores;
    /* The instructions that this worker has met, kept from group to group. */
    Map step_at_address;
    ARRAY(Step *) steps;
};

/* Makes the next bank current, and says whether there was one. After the last comes the first. */
static inline bool wave_next_bank(Wave *wave)
{
    if (wave->bank_count == 1)
        return false;
    SWAP(Bank, wave->bank, wave->other_bank);
    return wave->bank.index;
}

static inline unsigned wave_size(const Wave *wave)
{
    return wave->bank_count * BANK_LANES;
}

/* The wave's number for the current bank's lane 0. */
static inline unsigned wave_first_lane(const Wave *wave)
{
    return wave->bank.index * BANK_LANES;
}

/* The active lanes of the current bank. */
static inline LaneMask wave_exec(const Wave *wave)
{
    return wave->sgprs[AMD_EXEC + wave->bank.index].value;
}

static inline uint64_t wave_whole_exec(const Wave *wave)
{
    uint64_t high = wave->bank_count > 1 ? wave->sgprs[AMD_EXEC_HI].value : 0;
    return high << BANK_LANES | wave->sgprs[AMD_EXEC].value;
}

/* How far from SCRATCH_ADDRESS the wave's own part lies. Never 0, which a kernel might assume. */
static inline uint32_t wave_scratch_offset(const Wave *wave)
{
    return 4096 +
           wave->index * align_up(wave->group->machine->scratch_bytes * wave_size(wave), 1024);
}

static inline LaneMask lane_bit(unsigned lane)
{
    return (LaneMask)1 << lane;
}

static inline Vector *wave_vgpr(const Wave *wave, AmdOperand operand)
{
    return &wave->bank.vgprs[operand - AMD_VGPR0];
}

static inline Word vector_get(const Vector *vector, unsigned lane)
{
    return (Word){vector->value.lane[lane],
                  vector->poisoned & lane_bit(lane) ? vector->poison.lane[lane] : 0,
                  vector->computed & lane_bit(lane)};
}

static inline void vector_set(Vector *vector, unsigned lane, Word word)
{
    vector->value.lane[lane] = word.value;
    vector->poisoned &= ~lane_bit(lane);
    vector->computed &= ~lane_bit(lane);
    if (word.poison) {
        vector->poison.lane[lane] = word.poison;
        vector->poisoned |= lane_bit(lane);
        vector->computed |= (LaneMask)word.computed << lane;
    }
}

/* `whole`, with the `bits` that start at `shift` taken from the low end of `part`. */
static inline Word word_insert(Word whole, Word part, unsigned shift, unsigned bits)
{
    uint32_t mask = (uint32_t)low_mask(bits) << shift;
    uint32_t kept = whole.poison & ~mask, added = (part.poison << shift) & mask;
    return (Word){(whole.value & ~mask) | ((part.value << shift) & mask), kept | added,
                  (kept && whole.computed) || (added && part.computed)};
}

static inline Word word_shift_down(Word word, unsigned shift)
{
    return (Word){word.value >> shift, word.poison >> shift, word.computed};
}

/* An entry of `sgprs` that no instruction can name. */
#define ALWAYS_POISON (AMD_LITERAL - 1)

#define UNWRITTEN_WORD ((Word){SIM_JUNK, UINT32_MAX, false})

void vectors_fill_with_poison(Vector *vectors, size_t count);

/* For a fault of the whole wave: blames its first active lane. */
#define ANY_LANE UINT32_MAX

/* `lane` counts from the current bank's first. */
_Noreturn void wave_fault(Wave *wave, unsigned lane, const char *format, ...) PRINTF_LIKE(3, 4);

/* `what` is "the address", say. */
_Noreturn void wave_fault_on_poison(Wave *wave, unsigned lane, const char *what,
                                    AmdOperand operand);

/* "v3", "vcc_lo". */
const char *wave_register_name(const Wave *wave, AmdOperand operand);

static inline void wave_set_sgpr(Wave *wave, AmdOperand operand, Word word)
{
    if (UNLIKELY(word.poison) && (unsigned)(operand - AMD_EXEC) < wave->bank_count)
        wave_fault_on_poison(wave,
                             (operand - AMD_EXEC - wave->bank.index) * BANK_LANES +
                                 trailing_zeros(word.poison),
                             "the branch mask", operand);
    if (operand != AMD_NULL)
        wave->sgprs[operand] = word;
}

/* The value of a scalar register that must hold no poison. */
static inline uint32_t wave_defined_sgpr(Wave *wave, AmdOperand operand, const char *what)
{
    if (UNLIKELY(wave->sgprs[operand].poison))
        wave_fault_on_poison(wave, ANY_LANE, what, operand);
    return wave->sgprs[operand].value;
}

static inline uint64_t wave_defined_pair(Wave *wave, AmdOperand operand, const char *what)
{
    uint64_t low = wave_defined_sgpr(wave, operand, what);
    return operand == AMD_NULL ? 0
                               : low | (uint64_t)wave_defined_sgpr(wave, operand + 1, what) << 32;
}

/* For SimDispatch. */
void *group_create(SimWorker *worker);
void group_run(void *state);

/* Appends what a launch left in its printf buffer to `out`. */
void printf_buffer_decode(Arena *arena, const CodeObject *object, ByteSpan records, Buffer *out);
