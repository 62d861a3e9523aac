/* Rounding to half precision in each mode. */
#pragma once

#include "base/float_bits.h"

#include <math.h>

/* Both vendors number the modes so. */
typedef enum SimRounding {
    ROUND_NEAREST,
    ROUND_UP,
    ROUND_DOWN,
    ROUND_TOWARD_ZERO
} SimRounding;

static inline uint16_t sim_round_to_half(double value, SimRounding rounding)
{
    uint16_t nearest = half_to_bits(value);
    if (rounding == ROUND_NEAREST)
        return nearest;
    uint16_t truncated = nearest - (fabsf(half_from_bits(nearest)) > fabs(value));
    bool away = rounding == (value < 0 ? ROUND_DOWN : ROUND_UP);
    return truncated + (away && fabsf(half_from_bits(truncated)) < fabs(value));
}
