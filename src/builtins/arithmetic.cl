/* Quick division and square root, and arithmetic on pairs: unevaluated sums hi + lo with about
 * twice the precision, after Dekker, "A floating-point technique for extending the available
 * precision" (1971). */

#define WORD_BITS BY_PRECISION(32, 64)
#define SIGN_BIT ((word)1 << (WORD_BITS - 1))
#define EPSILON BY_PRECISION(0x1p-24, 0x1p-53) /* too small to change 1 when added to it */
#define PI (2 * HALF_PI)
#define PI_TAIL (2 * HALF_PI_TAIL)

/* Negates `value` if `sign` is negative. */
static real times_sign(real value, real sign)
{
    return as_real(as_word(value) ^ (as_word(sign) & SIGN_BIT));
}

/* Unlike fmin, keeps a NaN. */
static real at_most(real x, real limit)
{
    return x > limit ? limit : x;
}

static int exponent_of(real x)
{
    int exponent;
    frexp(x, &exponent);
    return exponent;
}

#if PRECISION == 24

/* Good to a place or so, for a normal number whose reciprocal is normal too. */
static real reciprocal(real x)
{
    return native_recip(x);
}

/* All but correctly rounded, for a finite quotient and such a divisor. */
static real divide(real x, real y)
{
    real inverse = native_recip(y), quotient = x * inverse;
    return fma(fma(-quotient, y, x), inverse, quotient);
}

/* Likewise, for 0 or a finite number far above the denormals. */
static real root(real x)
{
    real inverse = native_rsqrt(x + FLT_MIN), estimate = x * inverse;
    return fma(fma(-estimate, estimate, x), 0.5 * inverse, estimate);
}

/* For an argument that is no denormal. */
#define rough_root native_sqrt

#else

#define rough_root sqrt

static real reciprocal(real x)
{
    return 1 / x;
}

static real divide(real x, real y)
{
    return x / y;
}

static real root(real x)
{
    return sqrt(x);
}

#endif

typedef real2 pair;

static pair pair_of(real hi, real lo)
{
    return (pair)(lo, hi);
}

/* For |x| >= |y|, or x = 0. */
static pair ordered_sum(real x, real y)
{
    real sum = x + y;
    return pair_of(sum, y - (sum - x));
}

static pair exact_sum(real x, real y)
{
    real sum = x + y, from_y = sum - x;
    return pair_of(sum, (x - (sum - from_y)) + (y - from_y));
}

static pair exact_product(real x, real y)
{
    real product = x * y;
    return pair_of(product, fma(x, y, -product));
}

/* The results of these aren't normalised. If hi is infinite, lo means nothing. */
static pair pair_add_ordered(pair x, pair y)
{
    pair sum = ordered_sum(x.hi, y.hi);
    return pair_of(sum.hi, sum.lo + (x.lo + y.lo));
}

static pair pair_scale(pair x, real y)
{
    pair product = exact_product(x.hi, y);
    return pair_of(product.hi, fma(x.lo, y, product.lo));
}

static pair pair_multiply(pair x, pair y)
{
    pair product = pair_scale(x, y.hi);
    return pair_of(product.hi, fma(x.hi, y.lo, product.lo));
}

static pair pair_divide(pair x, pair y)
{
    real inverse = reciprocal(y.hi), quotient = x.hi * inverse;
    real rest = fma(-quotient, y.lo, fma(-quotient, y.hi, x.hi) + x.lo);
    return pair_of(quotient, rest * inverse);
}

/* The value, with what was rounded off left in lo. */
static pair normalised(pair x)
{
    return ordered_sum(x.hi, x.lo);
}
