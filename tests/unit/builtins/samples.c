#include "unit/builtins/samples.h"

#include <math.h>

#define MAX_SPECIALS 64

typedef struct Sampler {
    const Reference *reference;
    const Format *format;
    uint64_t state;
} Sampler;

/* Steele, Lea and Flood's SplitMix64. */
static uint64_t random_bits(Sampler *sampler)
{
    uint64_t bits = sampler->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static int random_below(Sampler *sampler, int limit)
{
    return (int)(random_bits(sampler) % limit);
}

static double random_within(Sampler *sampler, double reach)
{
    return (double)(int64_t)random_bits(sampler) * 0x1p-63 * reach;
}

/* Within 2^e of 0, for any e from `least` up to `most`. */
static double random_scaled(Sampler *sampler, int least, int most)
{
    return random_within(sampler, ldexp(1, least + random_below(sampler, most - least + 1)));
}

static double rounded(const Format *format, double value)
{
    return format_decode(format, format_encode(format, value));
}

static double random_argument(Sampler *sampler)
{
    const Format *format = sampler->format;
    switch (random_below(sampler, 8)) {
    case 0:
    case 1:
        return format_decode(format, random_bits(sampler));
    case 2:
        return random_scaled(sampler, -format->precision, format->precision);
    case 3: /* from where exponentials vanish to where they overflow */
        return random_within(sampler, -1.1 * format_least_exponent(format));
    case 4: { /* near the zeroes, poles and seams at small multiples of 1/2 */
        double centre = (random_below(sampler, 15) - 7) / 2.0;
        return centre + random_scaled(sampler, -format->precision, -2);
    }
    case 5: /* next to a multiple of pi / 2 */
        return rint(random_scaled(sampler, 2, 34)) * M_PI_2;
    default:
        return random_within(sampler, sampler->reference->reach);
    }
}

/* Half of the second arguments make x to that power land anywhere in the format's range. */
static Sample random_sample(Sampler *sampler, double x)
{
    const Format *format = sampler->format;
    x = rounded(format, x);
    double power = random_within(sampler, format_least_exponent(format)) / log2(fabs(x));
    bool is_aimed = random_below(sampler, 2) && isfinite(power);
    double y = is_aimed ? power : random_argument(sampler);
    double n = is_aimed && fabs(power) < INT32_MAX ? power : random_scaled(sampler, 1, 8);
    return (Sample){.x = x, .y = rounded(format, is_aimed && x < 0 ? rint(y) : y), .n = (int32_t)n};
}

static size_t special_values(const Format *format, double *values)
{
    uint64_t one = format_encode(format, 1), infinity = format_encode(format, INFINITY);
    uint64_t least_normal = UINT64_C(1) << (format->precision - 1);
    uint64_t patterns[] = {1, least_normal - 1, least_normal, one - 1, one + 1, infinity - 1};
    double odd = ldexp(1, format->precision) - 1, overflow = format->max_exponent * M_LN2;
    /* Of all floats and all doubles, these come nearest to a multiple of pi / 2. */
    double hardest_angle = format->bytes == 4 ? 0x1.f37c8ap95 : 0x1.6ac5b262ca1ffp849;
    double numbers[] = {
        0,        INFINITY,         NAN,          0.25,    0.5, 1,      1.5,  2,
        3,        odd / 2,          odd,          odd + 1, 10,  M_PI_2, M_PI, M_PI_4,
        overflow, overflow + M_LN2, hardest_angle};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        values[count++] = format_decode(format, patterns[i]);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        values[count++] = rounded(format, numbers[i]);
    for (size_t i = 0; i < count; i++)
        values[count + i] = -values[i];
    return 2 * count;
}

Samples samples_create(Arena *arena, const Reference *reference, const Format *format,
                       uint32_t seeded)
{
    static const int32_t ints[] = {0, 1, -1, 2, -2, 3, -3, 255, -257, INT32_MAX, INT32_MIN};
    double specials[MAX_SPECIALS];
    size_t count = special_values(format, specials);
    size_t partners = reference->binary ? count : reference->with_int ? COUNT_OF(ints) : 1;
    Samples samples = {0};
    for (size_t i = 0; i < count * partners; i++) {
        Sample sample = {.x = specials[i % count],
                         .y = specials[i / count],
                         .n = ints[i / count % COUNT_OF(ints)]};
        ARRAY_PUSH(arena, &samples, sample);
    }
    Sampler sampler = {reference, format, .state = 1};
    bool takes_all = seeded > low_mask(8 * format->bytes);
    if (takes_all && reference->unary)
        seeded = low_mask(8 * format->bytes) + 1;
    for (uint32_t i = 0; i < seeded; i++) {
        double x = takes_all ? format_decode(format, i) : random_argument(&sampler);
        ARRAY_PUSH(arena, &samples, random_sample(&sampler, x));
    }
    return samples;
}
