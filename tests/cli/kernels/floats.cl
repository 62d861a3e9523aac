// Operations on the floating type T whose results are exactly defined. Rows of `out` are operations.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

kernel void floats(global const T *x, global const T *y, global T *out)
{
    const size_t i = get_global_id(0), row = get_global_size(0);
    const T a = x[i], b = y[i];
    const T results[] = {
        a + b, a * b - a, a / b, sqrt(fabs(a)), fmin(a, -b), floor(a), a > b ? a : (T)0.25f,
        (T)(int)a, (T)(long)(a * 1048576), (T)(float)a,
    };
    for (uint k = 0; k < sizeof results / sizeof results[0]; k++)
        out[k * row + i] = results[k];
}

// The addend dies at the instruction, and is also a factor.
kernel void fused(global const T *x, global T *y)
{
    const size_t i = get_global_id(0);
    y[i] = fma(y[i], x[i], y[i]);
}
