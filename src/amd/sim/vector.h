/* A vector ALU step: one operation, or two that both read before either writes. A VOPD is such a
 * pair, and so are a packed instruction, with an operation for each half, and a swap. */
#pragma once

#include "amd/sim/vector_ops.h"

/* A byte, a half or all of a register. */
typedef struct Part {
    uint8_t shift, bits;
    bool is_signed; /* its sign fills the bits above it */
} Part;

static inline uint32_t part_mask(Part part)
{
    return UINT32_MAX >> (32 - part.bits) << part.shift;
}

static inline unsigned halves_of(uint32_t mask)
{
    return (mask & 0xffff ? LOW_HALF : 0) | (mask >> 16 ? HIGH_HALF : 0);
}

/* One word of a source. */
typedef struct VectorInput {
    WordSource source, second_bank_mask; /* only TYPE_BIT has the latter */
    uint8_t slot, type;
    Part part;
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
    /* A narrow result either changes only these bits, from `result_shift` on, */
    uint32_t result_bits;
    /* or is first made a whole word with this part in it. */
    Part padded;
    AmdOperand result, mask_result; /* AMD_NO_OPERAND if absent */
    bool is_modified;               /* on the way in or out, even in the plain float mode */
    bool uses_floats, is_narrow, moves_poison, is_transcendental;
} VectorOperation;

typedef struct VectorDetails {
    unsigned count;
    VectorOperation operations[];
} VectorDetails;

StepAction run_vector;

/* A short cut for operations that take whole words and give one, with nothing else to do. */
StepAction run_simple_vector;

/* One lane's worth of an operation, whose result goes to an SGPR or to SCC. */
StepAction run_scalar_float;

/* For an operation with `is_modified` or in an unusual mode. */
void vector_compute_modified(const VectorOperation *operation, const LaneContext *context,
                             const Lanes *const *raw, Lanes *out);

/* The first source of a DPP instruction. Returns the bank's lanes that may be written. */
LaneMask dpp_gather(const Wave *wave, const AmdInst *inst, Vector *gathered);
