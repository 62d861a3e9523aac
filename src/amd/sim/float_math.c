#include "amd/sim/float_math.h"

#include "sim/rounding.h"

uint16_t round_to_half_toward_zero(double value)
{
    return sim_round_to_half(value, ROUND_TOWARD_ZERO);
}

uint16_t round_to_half(double value, uint32_t mode)
{
    return sim_round_to_half(value, mode >> (MODE_ROUND_SHIFT + 2) & 3);
}

/* Grows with the value, and puts -0 before +0. */
static int64_t rank(FloatFormat format, uint64_t bits)
{
    int64_t magnitude = (int64_t)(bits & ~float_sign_bit(format));
    return bits & float_sign_bit(format) ? ~magnitude : magnitude;
}

static uint64_t choose(FloatFormat format, uint32_t mode, uint64_t a, uint64_t b, bool first)
{
    bool a_is_nan = float_is_nan(format, a), b_is_nan = float_is_nan(format, b);
    uint64_t quiet = float_quiet_bit(format);
    if ((mode & MODE_IEEE) && a_is_nan && !(a & quiet))
        return a | quiet;
    if ((mode & MODE_IEEE) && b_is_nan && !(b & quiet))
        return b | quiet;
    return b_is_nan || (first && !a_is_nan) ? a : b;
}

uint64_t float_min(FloatFormat format, uint32_t mode, uint64_t a, uint64_t b)
{
    return choose(format, mode, a, b, rank(format, a) < rank(format, b));
}

uint64_t float_max(FloatFormat format, uint32_t mode, uint64_t a, uint64_t b)
{
    return choose(format, mode, a, b, rank(format, a) > rank(format, b));
}

uint64_t float_median(FloatFormat format, uint32_t mode, uint64_t a, uint64_t b, uint64_t c)
{
    uint64_t lower = float_min(format, mode, a, b), upper = float_max(format, mode, a, b);
    if (float_is_nan(format, a) || float_is_nan(format, b) || float_is_nan(format, c))
        return float_min(format, mode, lower, c);
    return float_max(format, mode, lower, float_min(format, mode, upper, c));
}

unsigned float_class(FloatFormat format, uint64_t bits)
{
    uint64_t magnitude = bits & ~float_sign_bit(format), infinity = float_infinity(format);
    if (magnitude > infinity)
        return bits & float_quiet_bit(format) ? 1 : 0;
    unsigned size = magnitude == infinity ? 3 : magnitude & infinity ? 2 : magnitude ? 1 : 0;
    return bits & float_sign_bit(format) ? 5 - size : 6 + size;
}

double float_fraction(double value, double below_one)
{
    double fraction = value - floor(value);
    return fraction > below_one ? below_one : fraction;
}

double float_mantissa(double value)
{
    int exponent;
    return frexp(value, &exponent);
}

int32_t float_exponent(double value)
{
    int exponent;
    frexp(value, &exponent);
    return isfinite(value) ? exponent : 0;
}

/* The angle is folded exactly, so that quarter turns give exact results. */
double sine_of_turns(double turns)
{
    double angle = turns == 0 ? turns : turns - rint(turns);
    if (fabs(angle) > 0.25)
        angle = copysign(0.5, angle) - angle;
    return sin(angle * (2 * M_PI));
}

double cosine_of_turns(double turns)
{
    return sine_of_turns(0.25 - fabs(turns - rint(turns)));
}

static int exponent_bias(FloatFormat format)
{
    return (1 << (format.bits - format.fraction_bits - 2)) - 1;
}

/* The exponent field that the value has in the format. */
static int exponent_field(FloatFormat format, double value)
{
    int bias = exponent_bias(format);
    return !isfinite(value) ? 2 * bias + 1 : value == 0 ? 0 : MAX(ilogb(value) + bias, 0);
}

/* Where both the reciprocal and the quotient are denormal, the manual scales the denominator up.
 * That would overflow; down is what gives right quotients. */
DivisionScale division_scale(FloatFormat format, double operand, double denominator,
                             double numerator)
{
    bool wide = format.bits == 64;
    int step = wide ? 128 : 64;
    int top = exponent_field(format, numerator), bottom = exponent_field(format, denominator);
    double least_normal = ldexp(1, 1 - exponent_bias(format));
    bool tiny_quotient = fabs(numerator) / least_normal < fabs(denominator);
    if (top - bottom >= (wide ? 768 : 96))
        return (DivisionScale){operand == denominator ? step : 0, true};
    if (bottom == 0)
        return (DivisionScale){step, false};
    if (fabs(denominator) * least_normal > 1)
        return (DivisionScale){!tiny_quotient || operand == denominator ? -step : 0, tiny_quotient};
    if (tiny_quotient)
        return (DivisionScale){operand == numerator ? step : 0, true};
    return (DivisionScale){top <= (wide ? 53 : 23) ? step : 0, false};
}

double division_scaled(FloatFormat format, double operand, double denominator, double numerator)
{
    if (denominator == 0 || numerator == 0)
        return NAN;
    return ldexp(operand, division_scale(format, operand, denominator, numerator).exponent);
}

/* The manual gives one fixed factor. It has to undo division_scale(), and the size of the scaled
 * quotient tells which way that went. */
float division_last_step32(float a, float b, float c, bool scale)
{
    if (!scale)
        return fmaf(a, b, c);
    return (float)(fma((double)a, (double)b, (double)c) * (fabsf(c) >= 1 ? 0x1p64 : 0x1p-64));
}

double division_last_step64(double a, double b, double c, bool scale)
{
    double sum = fma(a, b, c);
    if (!scale || fabs(c) >= 1)
        return scale ? sum * 0x1p128 : sum;
    /* A denormal result rounds once, so a tie that the first rounding made is broken again. */
    double error = fma(a, b, c - sum);
    if (error != 0 && fabs(sum - sum * 0x1p-128 * 0x1p128) == 0x1p-947)
        sum = nextafter(sum, copysign(INFINITY, error));
    return sum * 0x1p-128;
}

double division_fixup(FloatFormat format, double quotient, double denominator, double numerator)
{
    double sign = !signbit(denominator) == !signbit(numerator) ? 1 : -1;
    if (isnan(numerator))
        return numerator + numerator;
    if (!isfinite(denominator) || isinf(numerator) || denominator == 0 || numerator == 0)
        return numerator / denominator;
    int gap = exponent_field(format, numerator) - exponent_field(format, denominator);
    if (gap < -exponent_bias(format) - (int)format.fraction_bits)
        return sign * 0;
    return copysign(isnan(quotient) ? INFINITY : quotient, sign);
}

double two_over_pi_segment(double value, unsigned segment)
{
    /* The first 1,201 bits after the point. */
    static const uint64_t digits[] = {
        0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
        0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
        0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
        0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
        0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000};
    int exponent = exponent_field(FORMAT_64, value);
    unsigned start = segment * 53 + MAX(exponent - 1077, 0);
    uint64_t bits = 0;
    for (unsigned at = start; at < start + 53; at++)
        bits = bits << 1 | (at / 64 < COUNT_OF(digits) ? digits[at / 64] >> (63 - at % 64) & 1 : 0);
    return ldexp((double)bits, -53 - (int)start + (exponent >= 1968 ? 128 : 0));
}
