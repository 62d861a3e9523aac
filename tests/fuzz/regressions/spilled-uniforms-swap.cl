// -O0 --max-registers=16: two spilled uniforms changed places through m0
// local size 32,1,1, argument 3188386042
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF
typedef struct { uchar small; short medium; uint words[5]; long large; } Settings;
constant uint table[7] = {0u, 0u, 0u, 0u, 0u, 0u, 0u};
typedef struct {
    uint f0;
    uint3 f1;
    int4 f2;
    union { uint word; ushort halves[2]; uchar4 bytes; } both;
} Record;
__attribute__((reqd_work_group_size(32,1,1)))
kernel void test(global const uint *restrict in, global uint *restrict out, uint argument, Settings settings, local uint *given)
{
    local uint *shared = given;
    uint item = get_local_id(0) + get_local_size(0) * (get_local_id(1) + 1 * get_local_id(2));
    global uint *row = out + 16 + (get_group_id(0) * 32 + item) * 32;
    local uint *own = shared + 32 + item * 3;
    bool u14 = ((in[75] & 4u) != 0);
    bool u15 = ((in[92] & 4u) != 0);
    bool s16 = ((in[115] & 4u) != 0);
    bool s17 = ((in[65] & 4u) != 0);
    bool s18 = ((in[96] & 4u) != 0);
    bool s19 = ((in[159] & 4u) != 0);
    bool s20 = ((in[14] & 4u) != 0);
    bool s21 = ((in[190] & 4u) != 0);
    bool u22 = ((in[78] & 4u) != 0);
    bool u23 = ((in[163] & 4u) != 0);
    bool u24 = ((in[167] & 4u) != 0);
    bool u42 = true;
    bool u52 = ((in[251] & 4u) != 0);
    bool u55 = ((in[147] & 4u) != 0);
    bool v56 = (((in + 255)[-(int)item - 5] & 4u) != 0);
    bool s57 = true;
    bool u58 = true;
    bool s59 = true;
    bool s60 = true;
    bool u61 = ((in[125] & 4u) != 0);
    bool s68 = true;
    Record first = {0u};
    uint i83 = 0;
    uint i84 = 0;
    own[0] = own[1] = own[2] = item;
    if ((table[own[0] % 7u] % 5u >= 2u)) {
        if (u14) {
            goto label80;
        }
        label78:;
        first.f1.s1 = ((uint)(u42 ? 0u : ((uint)u24)));
        label79:;
        if (u22 && i83++ < 1) {
            goto label78;
        }
        s20 = s68;
        ((volatile global uint *)row)[0] += ((uint)(u58 ? ((uint)u52) : 0u));
        label80:;
        if (((((float8)((float)s21))).s4 <= ((float)u55)) && i84++ < 3) {
            goto label79;
        }
    }
    row[22] += ((uint)u14);
    row[23] += ((uint)u15);
    row[24] += ((uint)s16);
    row[25] += ((uint)s17);
    row[26] += ((uint)s18);
    row[27] += ((uint)s19);
    row[28] += ((uint)s20);
    row[30] += ((uint)u22);
    row[9] += ((uint)u23);
    row[20] += ((uint)v56);
    row[21] += ((uint)s57);
    row[22] += ((uint)u58);
    row[23] += ((uint)s59);
    row[24] += ((uint)s60);
    row[25] += ((uint)u61);
}
