// --target gen9: kernel _ faulted in work-item _ _ _ wrong EOT: _ was written and has n
// local size 32,2,1, argument 2458855104, axis 0, offset 0
// extras: int short uint uint uint int short uint long
// options: -cl-fp32-correctly-rounded-divide-sqrt
#pragma OPENCL FP_CONTRACT OFF
typedef struct { uchar small; short medium; uint words[5]; long large; } Settings;
typedef struct __attribute__((packed)) {
    uint f0;
    short f1;
    uint f2;
    union { uint word; ushort halves[2]; uchar4 bytes; } both;
} Record;
__attribute__((noinline)) int function0(global const uint *in, global uint *out, local uint *shared, uint argument, Record *pointed, Record copied, bool p0, short p1, short p2)
{
    uint item = get_local_id(0) + get_local_size(0) * (get_local_id(1) + 2 * get_local_id(2));
    uint group = get_group_id(0);
    global uint *row = out + 16 + ((size_t)group * 64 + item) * 32;
    uint path = 1;
    row[8] += path;
    return ((int)0u);
}
kernel void test(global const uint *restrict in, global uint *restrict out, uint argument,
                 const Settings settings, local uint *given, int extra0, short extra1, uint extra2, uint extra3, uint extra4, int extra5, short extra6, uint extra7, long extra8)
{
    local uint *shared = given;
    uint item = get_local_id(0) + get_local_size(0) * (get_local_id(1) + 2 * get_local_id(2));
    uint group = get_group_id(0);
    global uint *row = out + 16 + ((size_t)group * 64 + item) * 32;
    local uint *own = shared + 64 + item * 3;
    uint path = 1;
    bool u3 = true;
    Record first = {0u};
    own[0] = own[1] = own[2] = item;
    { int got = function0(in, out, shared, argument, &first, first, u3, ((short)0u), ((short)0u)); path += 0u; }
    row[3] += ((uint)(((global const ulong *)in + 0)[first.f2 % 32u] + ((ulong)1u)));
}
