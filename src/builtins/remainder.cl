/* fmod, remainder and remquo, by long division in which every step is exact. */

/* Few enough that an estimated digit is off by under 3/4, and that it fits an int. */
#define DIGIT_BITS BY_PRECISION(19, 29)

/* |x| modulo |y|. `quotient` gets the last bits of how often |y| went in. */
static real modulo(real x, real y, uint *quotient)
{
    real rest = fabs(x);
    uint times = 0;
    bool is_defined = rest < INFINITY && fabs(y) > 0;
    if (is_defined && rest >= fabs(y)) {
        int exponent, unit;
        rest = frexp(rest, &exponent);
        real divisor = frexp(fabs(y), &unit), inverse = reciprocal(divisor);
        int left = exponent - unit;
        do {
            int bits = min(left, DIGIT_BITS);
            rest = ldexp(rest, bits);
            real digit = rint(rest * inverse);
            rest = fma(-digit, divisor, rest);
            times = (times << bits) + (int)digit;
            left -= bits;
        } while (left);
        times -= rest < 0;
        rest = ldexp(rest < 0 ? rest + divisor : rest, unit);
    }
    *quotient = times;
    return is_defined ? rest : NAN;
}

real TYPED(fmod)(real x, real y)
{
    uint quotient;
    return copysign(modulo(x, y, &quotient), x);
}

real2 TYPED(remquo)(real x, real y)
{
    uint quotient;
    real rest = modulo(x, y, &quotient);
    bool rounds_up = 2 * rest > fabs(y) || (2 * rest == fabs(y) && quotient & 1);
    rest = rounds_up ? rest - fabs(y) : rest;
    real last_bits = (quotient + rounds_up) & 127;
    return (real2)(times_sign(rest, x), times_sign(times_sign(last_bits, x), y));
}

real TYPED(remainder)(real x, real y)
{
    return TYPED(remquo)(x, y).x;
}
