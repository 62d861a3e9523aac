/* A step is an instruction, decoded and checked once for a launch and then only read. */
#pragma once

#include "intel/sim/message.h"
#include "intel/sim/zebin.h"

/* All of a thread's registers are one array of bytes, with the general ones first. */
enum {
    AT_ACCUMULATOR = INTEL_GRF_COUNT * INTEL_GRF_BYTES,
    AT_ACCUMULATOR_TOP = AT_ACCUMULATOR + 64, /* 32 more bits for each 16 */
    AT_ADDRESS = AT_ACCUMULATOR_TOP + 128,
    AT_FLAG_REGISTERS = AT_ADDRESS + 32,
    AT_STATE = AT_FLAG_REGISTERS + 8,
    AT_CONTROL = AT_STATE + 16,
    AT_NOTIFICATION = AT_CONTROL + 12,
    AT_ENABLES = AT_NOTIFICATION + 12,
    AT_IP = AT_ENABLES + 4,
    AT_TIMESTAMP = AT_IP + 4,
    AT_NOWHERE = AT_TIMESTAMP + 20,
    REGISTER_BYTES = AT_NOWHERE + 128,
};

/* The general registers that an operand covers. */
typedef struct Footprint {
    uint8_t reg, count;
    uint64_t bytes; /* a bit for each byte of the first two; any others are whole */
} Footprint;

typedef struct Footprints {
    Footprint written, read[3];
} Footprints;

/* Empty for an indirect operand, and for a payload whose length is in a0. */
Footprints footprints_of(const IntelInst *inst);

typedef struct Thread Thread;
typedef struct Step Step;

/* Gives the next step, or null if the thread has stopped. */
typedef const Step *StepRunner(Thread *thread, const Step *step);

struct Step {
    StepRunner *run;
    IntelInst inst;
    Footprints footprints;
    uint32_t offset;
    uint32_t lanes;             /* a bit for each that it covers, among the thread's */
    uint16_t dst_at, src_at[3]; /* where the direct operands start */
    uint8_t sources, cycles, result_delay;
    uint8_t flags_read, flags_written; /* a bit for each of the four */
    bool reads_vector;
    bool is_in_order; /* whether a distance counts it */
    union {
        const char *refusal;
        Message message;
        struct {
            const Step *jip, *uip;
        };
        struct {
            uint8_t operation, strides[3];
        } plain;
    };
};

typedef struct Program {
    Step *steps; /* and one more, which faults */
    uint32_t count;
    bool has_global_atomics;
} Program;

Program program_prepare(Arena *arena, const IntelChip *chip, const ZebinCode *code);

/* Null if no instruction starts there. */
const Step *program_step_at(const Program *program, uint32_t offset);

/* How far a lane's element is from the operand's first, in bytes. */
static inline unsigned region_offset(const IntelOperand *operand, unsigned lane)
{
    unsigned size = intel_type_bytes(operand->type);
    if (!operand->width)
        return lane * operand->horizontal * size;
    unsigned row = lane >> trailing_zeros(operand->width), column = lane & (operand->width - 1u);
    return (row * operand->vertical + column * operand->horizontal) * size;
}

static inline bool type_is_signed(IntelType type)
{
    return type == INTEL_D || type == INTEL_W || type == INTEL_B || type == INTEL_Q ||
           type == INTEL_V;
}

static inline bool writes_flag(const IntelInst *inst)
{
    return (inst->condition && inst->op != INTEL_SEL && inst->op != INTEL_CSEL) ||
           (inst->op == INTEL_MATH && intel_is_math_macro(inst));
}

StepRunner intel_run_alu, intel_run_plain, intel_run_branch, intel_run_send, intel_run_wait;

/* Says whether intel_run_plain() can take the step, and if so readies it. */
bool plain_prepare(Step *step);
