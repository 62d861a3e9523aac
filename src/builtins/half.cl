/* The half functions: float arithmetic, rounded once. A half is never a denormal float or a large
 * angle, and leaves a float bits to spare, so the commonest functions take a shorter way. */
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define HALF_BY(name, float_function)    \
    half name##_f16(half x)              \
    {                                    \
        return float_function((float)x); \
    }

#define HALF_1(name) HALF_BY(name, name##_f32)

#define HALF_2(name, Second)           \
    half name##_f16(half x, Second y)  \
    {                                  \
        return name##_f32(x, y);       \
    }

HALF_BY(exp, native_exp)
HALF_BY(exp2, native_exp2)
HALF_BY(exp10, native_exp10)
HALF_BY(log, native_log)
HALF_BY(log2, native_log2)
HALF_BY(log10, native_log10)
HALF_BY(rsqrt, native_rsqrt)

HALF_1(acos)
HALF_1(acosh)
HALF_1(acospi)
HALF_1(asin)
HALF_1(asinh)
HALF_1(asinpi)
HALF_1(atan)
HALF_1(atanh)
HALF_1(atanpi)
HALF_1(cbrt)
HALF_1(cosh)
HALF_1(cospi)
HALF_1(erf)
HALF_1(erfc)
HALF_1(expm1)
HALF_1(lgamma)
HALF_1(log1p)
HALF_1(sinh)
HALF_1(sinpi)
HALF_1(tanh)
HALF_1(tanpi)
HALF_1(tgamma)

HALF_2(atan2, half)
HALF_2(atan2pi, half)
HALF_2(fmod, half)
HALF_2(hypot, half)
HALF_2(pow, half)
HALF_2(pown, int)
HALF_2(powr, half)
HALF_2(remainder, half)
HALF_2(rootn, int)

half2 sincos_f16(half x)
{
    return convert_half2(sin_and_cos_of(reduce_small(fabs((float)x)), x));
}

half sin_f16(half x)
{
    return sincos_f16(x).x;
}

half cos_f16(half x)
{
    return sincos_f16(x).y;
}

half tan_f16(half x)
{
    return times_sign(tan_of(reduce_small(fabs((float)x))), x);
}

half2 lgamma_r_f16(half x)
{
    return convert_half2(lgamma_r_f32(x));
}

half2 remquo_f16(half x, half y)
{
    return convert_half2(remquo_f32(x, y));
}
