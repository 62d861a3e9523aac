/* A vector ALU step: one operation, or two that both read before either writes. A VOPD is such a
 * pair, and so are a packed instruction, with an operation for each half, and a swap. */
#pragma once

#include "amd/sim/vector_ops.h"

/* One word of a source. */
typedef struct VectorInput {
    WordSource source;
    uint8_t slot, type;
    uint8_t shift;        /* 16 for a high half */
    bool widens;          /* a half that is read as a float */
    uint32_t clear, flip; /* abs and neg */
} VectorInput;

typedef struct VectorOperation {
    LaneFunction *compute;
    LaneContext context;
    VectorInput inputs[SLOT_COUNT];
    uint8_t input_count;
    uint8_t result_type, result_words, result_shift;
    uint8_t omod;
    AmdOperand result, mask_result; /* AMD_NO_OPERAND if absent */
    bool is_modified;               /* on the way in or out, even in the plain float mode */
    bool uses_floats, is_narrow, moves_poison, is_transcendental;
} VectorOperation;

typedef struct VectorDetails {
    unsigned count;
    VectorOperation operations[];
} VectorDetails;

static inline unsigned vector_result_halves(const VectorOperation *operation)
{
    return !operation->is_narrow ? BOTH_HALVES : operation->result_shift ? HIGH_HALF : LOW_HALF;
}

StepAction run_vector;

/* A short cut for operations that take whole words and give one, with nothing else to do. */
StepAction run_simple_vector;

/* For an operation with `is_modified` or in an unusual mode. */
void vector_compute_modified(const VectorOperation *operation, const LaneContext *context,
                             const Lanes *const *raw, Lanes *out);

/* The first source of a DPP instruction. Returns the lanes that may be written. */
LaneMask dpp_gather(const Wave *wave, const AmdInst *inst, Vector *gathered);
