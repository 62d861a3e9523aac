/* The floating-point operations that C does not have, as the RDNA3 manual defines them. */
#pragma once

#include "amd/sim/vector_ops.h"

typedef struct FloatFormat {
    unsigned bits, fraction_bits;
} FloatFormat;

#define FORMAT_16 ((FloatFormat){16, 10})
#define FORMAT_32 ((FloatFormat){32, 23})
#define FORMAT_64 ((FloatFormat){64, 52})

SIM_INLINE uint64_t float_sign_bit(FloatFormat format)
{
    return UINT64_C(1) << (format.bits - 1);
}

SIM_INLINE uint64_t float_infinity(FloatFormat format)
{
    return float_sign_bit(format) - (UINT64_C(1) << format.fraction_bits);
}

SIM_INLINE uint64_t float_quiet_bit(FloatFormat format)
{
    return UINT64_C(1) << (format.fraction_bits - 1);
}

SIM_INLINE bool float_is_nan(FloatFormat format, uint64_t bits)
{
    return (bits & ~float_sign_bit(format)) > float_infinity(format);
}

SIM_INLINE uint64_t float_flush(FloatFormat format, uint64_t bits)
{
    return bits & float_infinity(format) ? bits : bits & float_sign_bit(format);
}

/* These three take and give bits, since a signalling NaN differs from a quiet one. */
uint64_t float_min(FloatFormat format, uint32_t mode, uint64_t a, uint64_t b);
uint64_t float_max(FloatFormat format, uint32_t mode, uint64_t a, uint64_t b);
uint64_t float_median(FloatFormat format, uint32_t mode, uint64_t a, uint64_t b, uint64_t c);

/* The bit that stands for the value's class in v_cmp_class's mask. */
unsigned float_class(FloatFormat format, uint64_t bits);

uint16_t round_to_half_toward_zero(double value);

/* Never 1, which `below_one` is the last value before. */
double float_fraction(double value, double below_one);

double float_mantissa(double value);
int32_t float_exponent(double value);

/* Of an angle in turns. */
double sine_of_turns(double turns);
double cosine_of_turns(double turns);

/* The steps of a correctly rounded division, for 32 or 64 bits. */
typedef struct DivisionScale {
    int exponent;       /* what the operand is scaled by */
    bool scales_result; /* whether the quotient must be scaled back */
} DivisionScale;

DivisionScale division_scale(FloatFormat format, double operand, double denominator,
                             double numerator);
double division_scaled(FloatFormat format, double operand, double denominator, double numerator);
float division_last_step32(float a, float b, float c, bool scale);
double division_last_step64(double a, double b, double c, bool scale);
double division_fixup(FloatFormat format, double quotient, double denominator, double numerator);

/* 53 bits of 2/pi, from where they matter for reducing `value`. */
double two_over_pi_segment(double value, unsigned segment);
