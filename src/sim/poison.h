/* Poison: the bits of a register that hold nothing the program wrote.
 *
 * No instruction has a rule for how poison spreads. One that reads poison is evaluated again, a few
 * times, with other values in the poisoned bits, and the bits of its result that change are poison.
 * So a masked, shifted-out or unselected bit never spreads, and every spread has a witness.
 *
 * Compilers do store unwritten registers, as padding. So poison is also marked as computed once it
 * has been through arithmetic, and only then is storing it to global memory a fault. */
#pragma once

#include "base/util.h"

/* What unwritten registers and memory hold: as a float a NaN, and as an index far out of bounds. */
#define SIM_JUNK UINT32_C(0x7fdead7f)
#define SIM_JUNK_BYTE 0xde

/* Not zero, so that a table of instructions can tell an empty row. */
typedef enum PoisonEffect {
    POISON_MOVES = 1, /* copies, selects, masks or packs bits */
    POISON_COMPUTES,
} PoisonEffect;

#define SIM_POISON_TRIALS 6

/* The value of an operand in one trial. `identity` tells registers apart. One trial copies the
 * instruction's `other` operand, as nothing else would make a test for equality come true. */
static inline uint32_t sim_trial_value(unsigned trial, uint32_t value, uint32_t poison,
                                       uint32_t identity, uint32_t other)
{
    uint32_t noise = (identity + 1) * UINT32_C(0x9e3779b9);
    uint32_t fill = trial == 0   ? 0
                    : trial == 1 ? UINT32_MAX
                    : trial == 2 ? other
                    : trial == 3 ? UINT32_C(0x80008001)
                    : trial == 4 ? noise
                                 : ~noise;
    return (value & ~poison) | (fill & poison);
}
