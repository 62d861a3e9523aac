// --target xe-lp --verify --max-registers=32 -cl-std=CL2.0 --max-flags=2: kernel _ faulted in work-item _ _ _ the stored value is poison: _ depe
// local size 8,5,1, argument 1063344859, axis 1, offset 0
// extras: uint uint int
// options: -cl-fp32-correctly-rounded-divide-sqrt
#pragma OPENCL FP_CONTRACT OFF
typedef struct { uchar small; short medium; uint words[5]; long large; } Settings;
typedef struct {
    int f0[3];
    long f1;
    union { uint word; ushort halves[2]; uchar4 bytes; } both;
} Record;
uint function0(global const uint *in, global uint *out, local uint *shared, uint argument, Record *pointed, Record copied, long p0, long p1, long p2, uint p3, uint p4, int p5, uint *cell)
{
    uint item = get_local_id(0) + get_local_size(0) * (get_local_id(1) + 5 * get_local_id(2));
    uint group = get_group_id(1);
    global uint *row = out + 16 + ((size_t)group * 40 + item) * 32;
    uint path = 1;
    path = path * 3u + ((uint)(*pointed).f0[1u % 3u]);
    row[8] += path;
    return 0u;
}
__attribute__((reqd_work_group_size(8,5,1)))
kernel void test(global const uint *restrict in, global uint *restrict out, uint argument,
                 const Settings settings, local uint *given, uint extra0, uint extra1, int extra2)
{
    local uint *shared = given;
    uint item = get_local_id(0) + get_local_size(0) * (get_local_id(1) + 5 * get_local_id(2));
    uint group = get_group_id(1);
    global uint *row = out + 16 + ((size_t)group * 40 + item) * 32;
    local uint *own = shared + 40 + item * 3;
    uint path = 1;
    uint s3 = 0u;
    int s4 = ((int)0u);
    uint v7 = 0u;
    global uint *g12 = row;
    Record first = {{((int)0u)}};
    Record second = {{((int)0u)}};
    int i16 = 0;
    int i17 = 0;
    uint i21 = 0;
    uint i22 = 0;
    uint i23 = 0;
    uint i24 = 0;
    own[0] = own[1] = own[2] = item;
    if ((g12[0] % 5u <= 2u)) {
        i16 = 0;
        do {
            for (i17 = 0; i17 < (((uint)(uint)(int)rint(rsqrt((float)(float)(0u % 100u + 1) * (float)(0u % 100u + 1)) * (float)(0u % 100u + 1) * (float)(s3 % 50u + 1))) * rotate(group, argument)) % 7u; i17++) {
                first.f0[group % 3u] = ((int)0u);
                label18:;
                label19:;
                if (true && i21++ < 2) {
                    goto label18;
                }
                path = path * 31u + 449u;
                if (true && i22++ < 2) {
                    goto label19;
                }
                if (true && i23++ < 3) {
                    goto label18;
                }
                label20:;
                if (true && i24++ < 3) {
                    goto label20;
                }
            }
        } while (++i16 < 4 && true);
    } else {
    }
    { uint got = function0(in, out, shared, argument, &first, second, ((long)0u), first.f1, ((long)1u), 0u, 0u, s4, &v7); second.both.word = got; }
    row[10] += path;
}
