/* The error and gamma functions. Each is an exponential, worked out in pairs, times a slowly
 * changing factor. Mapping [0, infinity) to [-1, 1) lets one polynomial give that factor. */

#define ERFC_VANISHES BY_PRECISION(11.0, 28.0)
#define GAMMA_OUT_OF_RANGE BY_PRECISION(50.0, 200.0) /* for either sign */

static real positive_erfc(real a)
{
    a = at_most(a, ERFC_VANISHES);
    real inverse = reciprocal(a + ERFC_SHIFT);
    real factor = erfc_series(divide(a - ERFC_SHIFT, a + ERFC_SHIFT)) * inverse;
    return times_exp(factor, exact_product(-a, a));
}

real TYPED(erfc)(real x)
{
    real tail = positive_erfc(fabs(x));
    return fabs(x) < EPSILON ? 1 : x < 0 ? 2 - tail : tail;
}

real TYPED(erf)(real x)
{
    if (fabs(x) < 1)
        return x * erf_series(x * x);
    return copysign(1 - positive_erfc(fabs(x)), x);
}

/* a! is factorial_factor(a) exp(factorial_exponent(a)), after Stirling. */
static real factorial_factor(real a)
{
    return gamma_series(fma(reciprocal(a + GAMMA_SHIFT), -2 * GAMMA_SHIFT, 1));
}

static pair factorial_exponent(real a)
{
    pair base = exact_sum(a, GAMMA_SHIFT), logarithm = precise_log(base.hi);
    pair less_1 = exact_sum(logarithm.hi, -1);
    less_1.lo += fma(base.lo, reciprocal(base.hi), logarithm.lo);
    return pair_multiply(less_1, exact_sum(a, 0.5));
}

/* gamma(a) is a! / a, and gamma(-a) is -pi / (sinpi(a) a!). */
real TYPED(tgamma)(real x)
{
    if (fabs(x) < EPSILON)
        return 1 / x;
    real a = at_most(fabs(x), GAMMA_OUT_OF_RANGE), factor = factorial_factor(a);
    pair exponent = factorial_exponent(a);
    bool is_whole = trunc(x) == x;
    if (x < 0)
        return is_whole ? NAN : times_exp(divide(PI, TYPED(sinpi)(x) * factor), -exponent);
    real result = times_exp(divide(factor, a), exponent);
    return is_whole ? rint(result) : result; /* makes the small factorials exact */
}

/* For a > 0. Below 3, where the zeroes are, it steps to [1, 2] and takes them out as factors. */
static real positive_lgamma(real a)
{
    if (a < 3) {
        real w = a < 1 ? a : a <= 2 ? a - 1 : a - 2;
        real between = w * (w - 1) * lgamma_series(w - 0.5);
        real step = TYPED(log)(a < 1 ? a : a <= 2 ? 1 : a - 1);
        return between + (a < 1 ? -step : step);
    }
    pair exponent = factorial_exponent(a);
    real lesser = exponent.lo - TYPED(log)(a * reciprocal(factorial_factor(a)));
    return isinf(exponent.hi) || isinf(a) ? INFINITY : exponent.hi + lesser;
}

real2 TYPED(lgamma_r)(real x)
{
    real a = fabs(x), result = positive_lgamma(a), sign = x == 0 || isnan(x) ? 0.0 : 1.0;
    if (x < 0) {
        real sine = TYPED(sinpi)(x);
        bool is_pole = trunc(x) == x;
        if (a > EPSILON)
            result = is_pole ? INFINITY : -TYPED(log)(fabs(a * sine) * INVERSE_PI) - result;
        sign = is_pole ? 0.0 : copysign(1.0, sine);
    }
    return (real2)(result, sign);
}

real TYPED(lgamma)(real x)
{
    return TYPED(lgamma_r)(x).x;
}
