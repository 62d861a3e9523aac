/* A step is an instruction made ready to run: decoded and checked when a worker first meets it.
 *
 * Only the decoder comes from the ISA table. Which registers an instruction touches, how it reads
 * constants and what it computes are worked out here afresh, from the manual, so that the compiler
 * and the simulator can't share a mistake. */
#pragma once

#include "amd/sim/wave.h"

/* The type of an operand. */
typedef enum ValueType {
    TYPE_NONE,
    TYPE_BIT, /* the lane's bit of a scalar mask */
    TYPE_U16,
    TYPE_I16,
    TYPE_U32,
    TYPE_I32,
    TYPE_U64,
    TYPE_I64,
    TYPE_PAIR, /* two half-precision floats */
    /* Floats as bits, whose denormals are never flushed. */
    TYPE_X16,
    TYPE_X32,
    TYPE_X64,
    /* Floats that obey the mode. */
    TYPE_F16,
    TYPE_F32,
    TYPE_F64,
    /* The same, for operations that look at the bits. */
    TYPE_FB16 = TYPE_F16,
    TYPE_FB32 = TYPE_F32,
    TYPE_FB64 = TYPE_F64,
} ValueType;

unsigned type_bits(ValueType type);

/* A 32-bit source is a register or'ed with a constant: one of them is null or zero. */
typedef struct WordSource {
    uint32_t constant;
    AmdOperand operand;
} WordSource;

static inline Word wave_read_scalar(const Wave *wave, WordSource source)
{
    Word word = wave->sgprs[source.operand];
    word.value |= source.constant;
    return word;
}

enum {
    LOW_HALF = 1,
    HIGH_HALF = 2,
    BOTH_HALVES = 3
};

typedef enum UseKind {
    USE_READ,
    USE_WRITE,
    /* Loads of one kind write in order, so each may overwrite the last. */
    USE_VM_RESULT,
    USE_LDS_RESULT,
} UseKind;

typedef struct RegisterUse {
    AmdOperand operand;
    uint8_t halves;
    uint8_t kind; /* UseKind */
} RegisterUse;

/* For wait_states.h. */
typedef struct WaitFacts {
    uint8_t opens, closes; /* a bit for each rule whose first, or second, instruction this can be */
    uint8_t numbered_sgprs, special_sgprs; /* that the wave must have been allocated */
} WaitFacts;

/* Does the step's work, and gives the next one, or null if the wave stops. */
typedef Step *StepAction(Wave *wave, Step *step);

struct Step {
    StepAction *run;
    void *details;       /* the action's own */
    Step *next, *target; /* null until first needed */
    const RegisterUse *uses;
    uint32_t address;
    uint8_t use_count, size, cycles, result_delay;
    bool is_valu;
    WaitFacts wait_facts;
    AmdInst inst;
};

#define MAX_USES 24

/* A step that is being made. */
typedef struct StepBuilder {
    Wave *wave;
    const ChipModel *model;
    Arena *arena;
    Step *step;
    AmdInst inst[2];
    RegisterUse uses[MAX_USES];
} StepBuilder;

/* The step at an address of the image. */
Step *step_at(Wave *wave, uint64_t address);

/* While GCN indexes VGPRs: the step that a vector ALU step becomes, with M0 added to its registers.
 */
Step *step_indexed(Wave *wave, const Step *step);

/* The fields of M0 for that. */
enum {
    INDEX_BITS = 8,
    INDEXED_OPERANDS_SHIFT = 12, /* a bit for each of three sources, then the result */
    INDEXED_OPERANDS_BITS = 4,
};

static inline Step *step_next(Wave *wave, Step *step)
{
    if (UNLIKELY(!step->next))
        step->next = step_at(wave, step->address + step->size);
    return step->next;
}

/* Records `count` registers from `first`, and faults if the wave doesn't have them. */
void step_use(StepBuilder *builder, AmdOperand first, unsigned count, unsigned halves,
              UseKind kind);

/* Resolves a register or a constant into one word, or two for a 64-bit type, and records the read.
 */
void step_source(StepBuilder *builder, const AmdInst *inst, AmdOperand operand, ValueType type,
                 unsigned halves, WordSource words[2]);

/* Each family fills in the step if it knows the instruction. */
bool prepare_scalar(StepBuilder *builder);
bool prepare_scalar_float(StepBuilder *builder);
bool prepare_control(StepBuilder *builder);
bool prepare_scalar_load(StepBuilder *builder);
bool prepare_vector(StepBuilder *builder);
bool prepare_cross_lane(StepBuilder *builder);
bool prepare_memory(StepBuilder *builder);
