/* What an ALU instruction computes in one lane. */
#pragma once

#include "intel/sim/thread.h"

enum {
    INPUT_CHOICE = 2,      /* sel's predicate stands where a third source would */
    INPUT_ACCUMULATOR = 3, /* of mac and mach, with all its bits */
    INPUT_COUNT,
};

typedef struct Evaluation {
    const IntelInst *inst;
    unsigned sources;
    uint32_t control; /* cr0.0. The host must be rounding as this says */
    uint64_t seed;
    bool has_low_mach; /* mach gives the low half unless it also writes the accumulator */
} Evaluation;

typedef struct Outcome {
    uint64_t bits;
    uint64_t extra; /* what the accumulator would get, or a division's remainder */
    bool flag;
} Outcome;

__extension__ typedef __int128 Exact;

/* Inputs are the operands' bits, before their modifiers. */
Outcome evaluate_integers(const Evaluation *evaluation, const uint64_t inputs[INPUT_COUNT]);
Outcome evaluate_floats(const Evaluation *evaluation, const uint64_t inputs[INPUT_COUNT]);

/* Each converts a result to the destination's type, and tests it. */
Outcome finish_integer(const Evaluation *evaluation, Exact value);
Outcome finish_float(const Evaluation *evaluation, double value);

/* `order` is -1, 0 or 1, or UNORDERED. */
#define UNORDERED 2
static inline bool condition_holds(IntelCondition condition, int order)
{
    switch (condition) {
    case INTEL_EQ:
        return order == 0;
    case INTEL_NE:
        return order != 0;
    case INTEL_GT:
        return order == 1;
    case INTEL_GE:
        return order == 0 || order == 1;
    case INTEL_LT:
        return order < 0;
    case INTEL_LE:
        return order <= 0;
    default:
        return condition == INTEL_UNORDERED && order == UNORDERED;
    }
}

static inline Outcome comparison_outcome(bool holds)
{
    return (Outcome){holds ? UINT64_MAX : 0, holds ? UINT64_MAX : 0, holds};
}

static inline Exact type_least(IntelType type)
{
    return type_is_signed(type) ? -((Exact)1 << (8 * intel_type_bytes(type) - 1)) : 0;
}

static inline Exact type_greatest(IntelType type)
{
    return low_mask(8 * intel_type_bytes(type) - type_is_signed(type));
}
