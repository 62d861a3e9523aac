/* The limits are those of the OpenCL C specification and its cl_khr_fp16 extension, where 0.5 is
 * "correctly rounded". They set none for lgamma, so that one is our own. */
#include "unit/builtins/references.h"

/* MPFR takes the root of -0 to be +0 here; OpenCL doesn't. */
static int reciprocal_root(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    mpfr_sqrt(result, x, rounding);
    return mpfr_ui_div(result, 1, result, rounding);
}

static int reciprocal(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    return mpfr_ui_div(result, 1, x, rounding);
}

static int cube(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    return mpfr_pow_ui(result, x, 3, rounding);
}

static int fourth_power(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    return mpfr_pow_ui(result, x, 4, rounding);
}

static int log_gamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    int sign;
    return mpfr_lgamma(result, &sign, x, rounding);
}

static int gamma_sign(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    int sign;
    mpfr_lgamma(result, &sign, x, rounding);
    bool is_pole = mpfr_sgn(x) <= 0 && (mpfr_integer_p(x) || !mpfr_number_p(x));
    return mpfr_set_si(result, is_pole ? 0 : sign, rounding);
}

static int quotient_bits(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t rounding)
{
    long quotient = 0;
    mpfr_remquo(result, &quotient, x, y, rounding);
    return mpfr_set_si(result, mpfr_nan_p(result) ? 0 : quotient % 128, rounding);
}

/* IEEE 754 and OpenCL give NaN for powr(1, NaN); MPFR gives 1. */
static int positive_power(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t rounding)
{
    return mpfr_nan_p(y) ? mpfr_set(result, y, rounding) : mpfr_powr(result, x, y, rounding);
}

#define OF_X(name, half, single, double, reach, function)                     \
    {                                                                         \
#name, #name "(x)", {half, single, double }, reach, .unary = function \
    }
#define OF_X_Y(name, half, single, double, reach, function)                       \
    {                                                                             \
#name, #name "(x, y)", {half, single, double }, reach, .binary = function \
    }
#define OF_X_N(name, half, single, double, reach, function)                         \
    {                                                                               \
#name, #name "(x, n)", {half, single, double }, reach, .with_int = function \
    }
#define ROUGH(name, arguments, ...)                                                     \
    {                                                                                   \
        "half_" #name, "half_" #name arguments, {-1, 8192, -1}, 100, .may_flush = true, \
                                                                     __VA_ARGS__        \
    }

const Reference references[] = {
    OF_X(acos, 2, 4, 4, 1, mpfr_acos),
    OF_X(acosh, 2, 4, 4, 4, mpfr_acosh),
    OF_X(acospi, 2, 5, 5, 1, mpfr_acospi),
    OF_X(asin, 2, 4, 4, 1, mpfr_asin),
    OF_X(asinh, 2, 4, 4, 3, mpfr_asinh),
    OF_X(asinpi, 2, 5, 5, 1, mpfr_asinpi),
    OF_X(atan, 2, 5, 5, 3, mpfr_atan),
    OF_X_Y(atan2, 2, 6, 6, 2, mpfr_atan2),
    OF_X_Y(atan2pi, 2, 6, 6, 2, mpfr_atan2pi),
    OF_X(atanh, 2, 5, 5, 1, mpfr_atanh),
    OF_X(atanpi, 2, 5, 5, 3, mpfr_atanpi),
    OF_X(cbrt, 2, 2, 2, 8, mpfr_cbrt),
    OF_X(cos, 2, 4, 4, 10, mpfr_cos),
    OF_X(cosh, 2, 4, 4, 3, mpfr_cosh),
    OF_X(cospi, 2, 4, 4, 3, mpfr_cospi),
    OF_X(erf, 4, 16, 16, 4, mpfr_erf),
    OF_X(erfc, 4, 16, 16, 28, mpfr_erfc),
    OF_X(exp, 2, 3, 3, 3, mpfr_exp),
    OF_X(exp10, 2, 3, 3, 3, mpfr_exp10),
    OF_X(exp2, 2, 3, 3, 3, mpfr_exp2),
    OF_X(expm1, 2, 3, 3, 2, mpfr_expm1),
    OF_X_Y(fmod, 0, 0, 0, 100, mpfr_fmod),
    OF_X_Y(hypot, 2, 4, 4, 2, mpfr_hypot),
    {"lgamma", "lgamma(x)", {2, 16, 16}, 8, log_gamma, .is_absolute_if_negative = true},
    {"lgamma_r", "lgamma_r(x, &n)", {2, 16, 16}, 8, log_gamma, .is_absolute_if_negative = true},
    {"lgamma_r's sign", "(lgamma_r(x, &n), n)", {0, 0, 0}, 8, .unary = gamma_sign},
    OF_X(log, 2, 3, 3, 3, mpfr_log),
    OF_X(log10, 2, 3, 3, 3, mpfr_log10),
    OF_X(log1p, 2, 2, 2, 2, mpfr_log1p),
    OF_X(log2, 2, 3, 3, 3, mpfr_log2),
    OF_X_Y(pow, 4, 16, 16, 4, mpfr_pow),
    {"pow(x, 4)", "pow(x, (real)4)", {4, 16, 16}, 4, .unary = fourth_power},
    OF_X_N(pown, 4, 16, 16, 4, mpfr_pow_si),
    {"pown(x, 3)", "pown(x, 3)", {4, 16, 16}, 4, .unary = cube},
    OF_X_Y(powr, 4, 16, 16, 4, positive_power),
    OF_X_Y(remainder, 0, 0, 0, 100, mpfr_remainder),
    {"remquo", "remquo(x, y, &n)", {0, 0, 0}, 100, .binary = mpfr_remainder},
    {"remquo's quotient", "(remquo(x, y, &n), n)", {0, 0, 0}, 100, .binary = quotient_bits},
    OF_X_N(rootn, 4, 16, 16, 100, mpfr_rootn_si),
    OF_X(rsqrt, 1, 2, 2, 4, reciprocal_root),
    OF_X(sin, 2, 4, 4, 10, mpfr_sin),
    {"sincos", "sincos(x, &y)", {2, 4, 4}, 10, .unary = mpfr_sin},
    {"sincos's cosine", "(sincos(x, &y), y)", {2, 4, 4}, 10, .unary = mpfr_cos},
    OF_X(sinh, 2, 4, 4, 3, mpfr_sinh),
    OF_X(sinpi, 2, 4, 4, 3, mpfr_sinpi),
    OF_X(sqrt, 0.5, 3, 0.5, 4, mpfr_sqrt),
    OF_X(tan, 2, 5, 5, 10, mpfr_tan),
    OF_X(tanh, 2, 5, 5, 3, mpfr_tanh),
    OF_X(tanpi, 2, 6, 6, 3, mpfr_tanpi),
    OF_X(tgamma, 4, 16, 16, 190, mpfr_gamma),
    {"x / y", "x / y", {0.5, 2.5, 0.5}, 2, .binary = mpfr_div},
    ROUGH(cos, "(x)", .unary = mpfr_cos),
    ROUGH(divide, "(x, y)", .binary = mpfr_div),
    ROUGH(exp, "(x)", .unary = mpfr_exp),
    ROUGH(exp10, "(x)", .unary = mpfr_exp10),
    ROUGH(exp2, "(x)", .unary = mpfr_exp2),
    ROUGH(log, "(x)", .unary = mpfr_log),
    ROUGH(log10, "(x)", .unary = mpfr_log10),
    ROUGH(log2, "(x)", .unary = mpfr_log2),
    ROUGH(powr, "(x, y)", .binary = positive_power),
    ROUGH(recip, "(x)", .unary = reciprocal),
    ROUGH(rsqrt, "(x)", .unary = reciprocal_root),
    ROUGH(sin, "(x)", .unary = mpfr_sin),
    ROUGH(sqrt, "(x)", .unary = mpfr_sqrt),
    ROUGH(tan, "(x)", .unary = mpfr_tan),
};

const size_t reference_count = COUNT_OF(references);
