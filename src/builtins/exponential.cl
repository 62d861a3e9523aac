/* Exponential and hyperbolic functions. All start from exp(x) = 2^n (1 + p), with small p. */

/* Beyond this, exp times any factor that is used here is 0 or infinite. */
#define EXP_LIMIT BY_PRECISION(200.0, 1100.0)

/* Returns p. The argument must be within EXP_LIMIT, or NaN. */
static real split_exp(pair x, int *n)
{
    real whole = rint(x.hi * LOG2_E);
    real r = fma(whole, -LN_2, x.hi) + fma(whole, -LN_2_TAIL, x.lo);
    *n = convert_int_sat(whole);
    return fma(r * r, exp_series(r), r);
}

/* factor * exp(x), with no overflow or underflow on the way. */
static real times_exp(real factor, pair x)
{
    if (fabs(x.hi) > EXP_LIMIT)
        x = pair_of(copysign(EXP_LIMIT, x.hi), 0);
    int n;
    real p = split_exp(x, &n);
    return ldexp(fma(factor, p, factor), n);
}

#if PRECISION == 24

/* 2^(scale x). Where n is clamped, the fraction is large and takes the result out of range. */
static real scaled_exp2(real x, real scale, real scale_tail)
{
    real n = clamp(rint(x * scale), -200.0, 200.0);
    real fraction = fma(x, scale_tail, fma(x, scale, -n));
    return ldexp(native_exp2(fraction), (int)n);
}

real TYPED(exp)(real x)
{
    return scaled_exp2(x, LOG2_E, LOG2_E_TAIL);
}

real TYPED(exp10)(real x)
{
    return scaled_exp2(x, LOG2_10, LOG2_10_TAIL);
}

real TYPED(exp2)(real x)
{
    bool is_denormal = x < -120;
    return native_exp2(x + (is_denormal ? 64.0 : 0.0)) * (is_denormal ? 0x1p-64 : 1.0);
}

#else

real TYPED(exp)(real x)
{
    return times_exp(1, pair_of(x, -0.0));
}

real TYPED(exp10)(real x)
{
    return times_exp(1, pair_scale(pair_of(LN_10, LN_10_TAIL), x));
}

real TYPED(exp2)(real x)
{
    return times_exp(1, pair_scale(pair_of(LN_2, LN_2_TAIL), x));
}

#endif

/* For x within EXP_LIMIT. This is 2^n (p + 1 - 2^-n), in a form whose terms can't overflow. */
static real bounded_expm1(real x)
{
    int n;
    real p = split_exp(pair_of(x, -0.0), &n);
    return ldexp(p + (1 - ldexp(1.0, -n)), n);
}

real TYPED(expm1)(real x)
{
    real saturation = PRECISION; /* exp of minus this is nothing beside 1 */
    real result = bounded_expm1(-at_most(-at_most(x, EXP_LIMIT), saturation));
    return copysign(result, x);
}

/* (exp(a) + sign exp(-a)) / 2. With exp(-a) = 2^-n (1 - q), the ones cancel exactly in sinh. */
static real hyperbolic(real a, real sign)
{
    int n;
    real p = split_exp(pair_of(at_most(a, EXP_LIMIT), -0.0), &n);
    real q = divide(p, 1 + p), weight = ldexp(sign, -2 * n);
    return ldexp((1 + weight) + fma(-weight, q, p), n - 1);
}

real TYPED(sinh)(real x)
{
    return copysign(hyperbolic(fabs(x), -1), x);
}

real TYPED(cosh)(real x)
{
    return hyperbolic(fabs(x), 1);
}

real TYPED(tanh)(real x)
{
    real grown = bounded_expm1(2 * at_most(fabs(x), 20));
    return copysign(divide(grown, grown + 2), x);
}
