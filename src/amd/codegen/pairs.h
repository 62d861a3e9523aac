/* Which 16-bit values share a VGPR, so that one packed instruction computes both.
 *
 * The IR has no vectors, so pairs are found again. They start at the two halves of a loaded word
 * and at phis that a loop updates alike. Two like operations then pair if each operand of one is
 * the other's, or its partner. A poor choice costs an instruction that packs, and is never wrong.
 */
#pragma once

#include "amd/codegen/half_operations.h"
#include "opt/divergence.h"

typedef struct Pairing {
    IrValue partner; /* in the same block, or 0 */
    bool is_high;
    bool is_later; /* of the two, so that all their operands are known */
} Pairing;

/* One for each value. Operations and phis pair only if they are per-lane. */
const Pairing *amd_find_pairs(const IrFunction *function, const Divergence *divergence,
                              Arena *arena);
