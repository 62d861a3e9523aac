// -O0 --max-registers=16: the result of v_mad_u64_u32 overlapped a source
// local size 64,1,1, argument 2444712010
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF
typedef struct { uchar small; short medium; uint words[5]; long large; } Settings;
typedef struct __attribute__((packed)) {
    int f0[3];
    union { uint word; ushort halves[2]; uchar4 bytes; } both;
} Record;
__attribute__((reqd_work_group_size(64,1,1)))
kernel void test(global const uint *restrict in, global uint *restrict out, uint argument, Settings settings, local uint *given)
{
    local uint *shared = given;
    uint item = get_local_id(0) + get_local_size(0) * (get_local_id(1) + 1 * get_local_id(2));
    local uint *own = shared + 64 + item * 3;
    Record first = {{((int)in[(item * 8u + 189u) % 256u])}};
    own[0] = own[1] = own[2] = item;
}
