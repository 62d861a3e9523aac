/* Powers and roots. A power is exp(y log|x|), worked out in pairs, with its sign put on after. */

/* Infinite for 0 and for infinity, which carries most special cases through by itself. */
static pair log_of_magnitude(real x)
{
    pair logarithm = precise_log(fabs(x));
    logarithm.hi = x == 0 ? -INFINITY : isinf(x) ? INFINITY : logarithm.hi;
    return logarithm;
}

/* A float can't hold every int. */
static pair pair_of_int(int n)
{
    return BY_PRECISION(ordered_sum(n & ~255, n & 255), pair_of(n, 0));
}

/* These three make the function's result from the power of |x|. */
static real finish_pow(real x, real y, real power)
{
    power = y == 0 || x == 1 || (x == -1 && isinf(y)) ? 1 : power;
    bool is_whole = trunc(y) == y, is_odd = is_whole && 2 * trunc(0.5 * y) != y;
    power = is_odd ? copysign(power, x) : power;
    return x < 0 && x > -INFINITY && !is_whole ? NAN : power;
}

static real finish_pown(real x, int n, real power)
{
    return n == 0 ? 1 : n & 1 ? copysign(power, x) : power;
}

static real finish_rootn(real x, int n, real power)
{
    return n & 1 ? copysign(power, x) : n == 0 || x < 0 ? NAN : power;
}

real TYPED(powr)(real x, real y)
{
    real power = times_exp(1, pair_scale(log_of_magnitude(x), y));
    return x < 0 ? NAN : power;
}

real TYPED(pow)(real x, real y)
{
    return finish_pow(x, y, times_exp(1, pair_scale(log_of_magnitude(x), y)));
}

real TYPED(pown)(real x, int n)
{
    return finish_pown(x, n, times_exp(1, pair_multiply(log_of_magnitude(x), pair_of_int(n))));
}

real TYPED(rootn)(real x, int n)
{
    return finish_rootn(x, n, times_exp(1, pair_divide(log_of_magnitude(x), pair_of_int(n))));
}

/* Newton's method from the hardware's estimate, with a slope that is good enough to keep. */
real TYPED(cbrt)(real x)
{
    int third = (int)rint(exponent_of(x) * (1.0f / 3));
    real a = ldexp(fabs(x), -3 * third);
    real inverse_square = native_exp2(native_log2((float)a) * (-2.0f / 3));
    real result = a * inverse_square, step = inverse_square * (0.5 * TWO_THIRDS);
    result = fma(fma(-result, result * result, a), step, result);
#if PRECISION == 53
    result = fma(fma(-result, result * result, a), step, result);
#endif
    return x == 0 || isinf(x) ? x : copysign(ldexp(result, third), x);
}

#if PRECISION == 24

real TYPED(rsqrt)(real x)
{
    bool is_denormal = x < FLT_MIN;
    return native_rsqrt(x * (is_denormal ? 0x1p32 : 1.0)) * (is_denormal ? 0x1p16 : 1.0);
}

#endif

real TYPED(hypot)(real x, real y)
{
    real larger = fmax(fabs(x), fabs(y));
    int exponent = exponent_of(larger);
    real a = ldexp(x, -exponent), b = ldexp(y, -exponent);
    real result = ldexp(root(fma(a, a, b * b)), exponent);
    return isinf(larger) ? INFINITY : result;
}
