/* Logarithms, and the inverse hyperbolic functions. With x = 2^n (1 + f) and s = f / (2 + f),
 * log(1 + f) is 2 atanh(s). Taking 1 + f from [3/4, 3/2) keeps f exact even in log1p. */

#define SQUARE_SWAMPS_1 BY_PRECISION(0x1p12, 0x1p27)

static int log_exponent(real x)
{
    int exponent;
    return frexp(x, &exponent) < 0.75 ? exponent - 1 : exponent;
}

/* log(1 + f) + small. As 2 s = f - s f, the error of s reaches only the lesser terms. */
static real log_near_1(real f, real small)
{
    real s = divide(f, 2 + f), square = s * s;
    return f + fma(s, fma(square, log_series(square), -f), small);
}

static real log_of_parts(real f, real n)
{
    return fma(n, LN_2, log_near_1(f, n * LN_2_TAIL));
}

/* Puts right the logarithm of 0, infinity or a negative number. */
static real with_log_limits(real x, real logarithm)
{
    logarithm = x < INFINITY ? logarithm : x;
    return x == 0 ? -INFINITY : x < 0 ? NAN : logarithm;
}

/* log(1 + x) + doublings * log(2), for finite x > -1. */
static real scaled_log1p(real x, int doublings)
{
    int n = log_exponent(1 + x);
    real f = ldexp(x, -n) + (ldexp(1.0, -n) - 1);
    return log_of_parts(f, n + doublings);
}

/* About ten bits better than `real`, for positive finite x. */
static pair precise_log(real x)
{
    int n = log_exponent(x);
    real f = ldexp(x, -n) - 1;
    pair s = pair_divide(pair_of(f, 0), ordered_sum(2, f));
    pair square = exact_product(s.hi, s.hi);
    pair series = ordered_sum(TWO_THIRDS, square.hi * log_series_tail(square.hi));
    series.lo += TWO_THIRDS_TAIL;
    pair odd_terms = pair_multiply(pair_scale(square, s.hi), series);
    real slope = 2 + 2 * fma(square.hi, square.hi, square.hi); /* of 2 atanh, at s */
    pair near_1 = pair_add_ordered(pair_of(2 * s.hi, s.lo * slope), odd_terms);
    return normalised(pair_add_ordered(pair_scale(pair_of(LN_2, LN_2_TAIL), n), near_1));
}

#if PRECISION == 24

real TYPED(log2)(real x)
{
    bool is_denormal = x < FLT_MIN;
    return native_log2(x * (is_denormal ? 0x1p32 : 1.0)) - (is_denormal ? 32.0 : 0.0);
}

real TYPED(log)(real x)
{
    return TYPED(log2)(x) * LN_2;
}

real TYPED(log10)(real x)
{
    real binary = TYPED(log2)(x);
    return fma(binary, LOG10_2, binary * LOG10_2_TAIL);
}

#else

real TYPED(log2)(real x)
{
    int n = log_exponent(x);
    return with_log_limits(x, fma(log_near_1(ldexp(x, -n) - 1, 0), LOG2_E, (real)n));
}

real TYPED(log)(real x)
{
    int n = log_exponent(x);
    return with_log_limits(x, log_of_parts(ldexp(x, -n) - 1, n));
}

real TYPED(log10)(real x)
{
    int n = log_exponent(x);
    real lesser = fma(log_near_1(ldexp(x, -n) - 1, 0), LOG10_E, n * LOG10_2_TAIL);
    return with_log_limits(x, fma((real)n, LOG10_2, lesser));
}

#endif

real TYPED(log1p)(real x)
{
    return fabs(x) < EPSILON ? x : with_log_limits(1 + x, scaled_log1p(x, 0));
}

/* log(a + sqrt(a^2 +- 1)), given what that argument exceeds 1 by. For large a it is log(2 a). */
static real inverse_hyperbolic(real a, real excess)
{
    bool is_large = a > SQUARE_SWAMPS_1;
    real result = scaled_log1p(is_large ? a - 1 : excess, is_large);
    return a < INFINITY ? result : a;
}

real TYPED(asinh)(real x)
{
    real a = fabs(x);
    return copysign(inverse_hyperbolic(a, fma(a, divide(a, 1 + root(fma(a, a, 1))), a)), x);
}

real TYPED(acosh)(real x)
{
    real t = x - 1;
    return x < 1 ? NAN : inverse_hyperbolic(x, t + root(fma(t, t, 2 * t)));
}

real TYPED(atanh)(real x)
{
    real a = fabs(x), result = 0.5 * scaled_log1p(divide(2 * a, 1 - a), 0);
    return copysign(a < 1 ? result : a == 1 ? (real)INFINITY : (real)NAN, x);
}
