/* The math library. Each algorithm is written once for the type `real`, and this file is compiled
 * twice: with PRECISION 24 for float and half, where every literal is a float, and with 53 for
 * double. Each function that isn't static is embedded, with all that it calls inlined.
 *
 * Division and square root are exact here, nothing fuses unless it says fma, and a native_
 * function may be one place off either way. front/stdlib/stdlib.h gives the calling convention. */
#pragma OPENCL FP_CONTRACT OFF

#if PRECISION == 24
typedef float real;
typedef float2 real2;
typedef uint word;
#define TYPED(name) name##_f32
#define BY_PRECISION(for_float, for_double) (for_float)
#define as_word as_uint
#define as_real as_float
#else
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double2 real2;
typedef ulong word;
#define TYPED(name) name##_f64
#define BY_PRECISION(for_float, for_double) (for_double)
#define as_word as_ulong
#define as_real as_double
#endif

#include "coefficients.cl"

#include "arithmetic.cl"

#include "exponential.cl"
#include "logarithm.cl"
#include "trigonometry.cl"

#include "inverse_trigonometry.cl"
#include "power.cl"
#include "remainder.cl"
#include "special.cl"

#if PRECISION == 24
#include "half.cl"
#endif
