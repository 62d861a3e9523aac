#include "base/float_bits.h"

#include <math.h>

float half_from_bits(uint16_t bits)
{
    uint32_t sign = (uint32_t)(bits & 0x8000) << 16;
    uint32_t exponent = (bits >> 10) & 31, fraction = bits & 1023;
    if (exponent == 0)
        return float_from_bits(sign | float_to_bits((float)fraction * 0x1p-24f));
    exponent = exponent == 31 ? 255 : exponent + 112;
    return float_from_bits(sign | exponent << 23 | fraction << 13);
}

uint16_t half_to_bits(double value)
{
    uint64_t bits = double_to_bits(value);
    unsigned sign = (bits >> 48) & 0x8000;
    int exponent = (int)((bits >> 52) & 2047) - 1023;
    if (isnan(value))
        return (uint16_t)(sign | 0x7e00 | ((bits >> 42) & 511));
    if (exponent > 15)
        return (uint16_t)(sign | 0x7c00);
    if (exponent < -25)
        return (uint16_t)sign;

    uint64_t significand = (bits & low_mask(52)) | UINT64_C(1) << 52;
    unsigned dropped = exponent < -14 ? (unsigned)(28 - exponent) : 42;
    uint64_t kept = significand >> dropped;
    uint64_t rest = significand & low_mask(dropped), tie = UINT64_C(1) << (dropped - 1);
    kept += rest > tie || (rest == tie && (kept & 1));
    /* The leading one, and any carry from rounding, add into the exponent field. */
    return (uint16_t)(sign | (kept + (exponent < -14 ? 0 : (unsigned)(exponent + 14) << 10)));
}
