/* The half functions: float arithmetic, rounded once. A half is never a denormal float or a large
 * angle, and leaves a float 13 bits to spare, so the textbook formula is often good enough. */
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

/* NAME_f16 is the expression, in which x is a float. */
#define HALF_1(name, expression) \
    half name##_f16(half first)  \
    {                            \
        float x = first;         \
        return expression;       \
    }

#define HALF_2(name, Given, Widened, expression) \
    half name##_f16(half first, Given second)    \
    {                                            \
        float x = first;                         \
        Widened y = second;                      \
        return expression;                       \
    }

/* An odd function that starts as x does, given its value for |x|, which may cancel near 0. */
static float odd(float x, float of_magnitude)
{
    return fabs(x) < 0x1p-7 ? x : copysign(of_magnitude, x);
}

HALF_1(exp, native_exp(x))
HALF_1(exp2, native_exp2(x))
HALF_1(exp10, native_exp10(x))
HALF_1(expm1, fabs(x) < 0x1p-7 ? x * fma(x, 0.5, 1) : native_exp(x) - 1)
HALF_1(sinh, odd(x, 0.5 * (native_exp(x) - native_exp(-x))))
HALF_1(cosh, 0.5 * (native_exp(x) + native_exp(-x)))
HALF_1(tanh, odd(x, fma(native_recip(native_exp2(2 * LOG2_E * x) + 1), -2, 1)))

HALF_1(log, native_log(x))
HALF_1(log2, native_log2(x))
HALF_1(log10, native_log10(x))
HALF_1(log1p, fabs(x) < 0x1p-12 ? x : native_log(1 + x))
HALF_1(asinh, odd(x, native_log(fabs(x) + native_sqrt(fma(x, x, 1)))))
HALF_1(acosh, x < 1 ? NAN : native_log(x + native_sqrt(fma(x, x, -1))))
HALF_1(atanh, odd(x, 0.5 * LN_2 * native_log2(native_divide(1 + x, 1 - x))))

HALF_1(rsqrt, native_rsqrt(x))
HALF_1(cbrt, copysign(native_powr(fabs(x), 1.0 / 3), x))
HALF_2(hypot, half, float, isinf(x) || isinf(y) ? INFINITY : native_sqrt(fma(x, x, y * y)))
HALF_2(powr, half, float, native_powr(x, y))
HALF_2(pow, half, float, finish_pow(x, y, native_powr(fabs(x), y)))
HALF_2(pown, int, int, finish_pown(x, y, native_powr(fabs(x), y)))
HALF_2(rootn, int, int, finish_rootn(x, y, native_powr(fabs(x), native_recip(y))))

HALF_1(tan, times_sign(tan_of(reduce_small(fabs(x))), x))

HALF_1(acos, acos_f32(x))
HALF_1(acospi, acospi_f32(x))
HALF_1(asin, asin_f32(x))
HALF_1(asinpi, asinpi_f32(x))
HALF_1(atan, atan_f32(x))
HALF_1(atanpi, atanpi_f32(x))
HALF_1(cospi, cospi_f32(x))
HALF_1(erf, erf_f32(x))
HALF_1(erfc, erfc_f32(x))
HALF_1(lgamma, lgamma_f32(x))
HALF_1(sinpi, sinpi_f32(x))
HALF_1(tanpi, tanpi_f32(x))
HALF_1(tgamma, tgamma_f32(x))
HALF_2(atan2, half, float, atan2_f32(x, y))
HALF_2(atan2pi, half, float, atan2pi_f32(x, y))
HALF_2(fmod, half, float, fmod_f32(x, y))
HALF_2(remainder, half, float, remainder_f32(x, y))

half2 sincos_f16(half x)
{
    return convert_half2(sin_and_cos_of(reduce_small(fabs((float)x)), x));
}

half2 lgamma_r_f16(half x)
{
    return convert_half2(lgamma_r_f32(x));
}

half2 remquo_f16(half x, half y)
{
    return convert_half2(remquo_f32(x, y));
}
