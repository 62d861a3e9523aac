/* Makes Intel's compiler use most of the instruction set. */
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

__attribute__((noinline)) int apart(global int *data, int i)
{
    return data[i] / data[i + 1];
}

kernel __attribute__((intel_reqd_sub_group_size(16))) void k(global int *data, global float *real,
                                                             global half *small, global char *bytes,
                                                             local int *shared, int count)
{
    int i = get_global_id(0), spare[40];
    for (int k = 0; k < data[i]; k++) {
        if (data[k + i] == 2)
            break;
        if (data[k] == 9)
            continue;
        spare[k] = rotate(count, k) + clz(k * i) + popcount(data[k]);
    }
    shared[i] = count > 3 ? spare[count] : apart(data, i);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    data[i] = atomic_cmpxchg(data, i, 3) + atomic_max(shared, i) + mul_hi(i, count) +
              intel_sub_group_shuffle(i, data[i]) + (((long)i * data[3]) >> count);
    real[i] = real[i] / real[i + 1] + sqrt(real[i + 2]) + fma(real[0], real[1], floor(real[2]));
    small[i] = small[i] * small[i + 1] + small[3];
    bytes[i] = bytes[i] + bytes[i + 1];
#ifdef cl_khr_fp64
    global double *wide = (global double *)real;
    wide[i] = wide[i] / wide[i + 1] + fma(wide[0], wide[1], wide[2]);
#endif
}
