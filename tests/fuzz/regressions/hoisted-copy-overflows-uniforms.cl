// --target gen9: kernel _ registers that it may use
// local size 16,1,1, argument 875458635, axis 0, offset 0
// extras: uint2
// options:
#pragma OPENCL FP_CONTRACT OFF
typedef struct { uchar small; short medium; uint words[5]; long large; } Settings;
constant uint table[7] = {0u, 0u, 0u, 0u, 0u, 0u, 0u};
typedef struct {
    uint f0[3];
} Record;
kernel void test(global const uint *restrict in, global uint *restrict out, uint argument,
                 const Settings settings, local uint *given, uint2 extra0)
{
    local uint shared[128];
    uint item = get_local_id(0) + get_local_size(0) * (get_local_id(1) + 1 * get_local_id(2));
    uint group = get_group_id(0);
    global uint *row = out + 16 + ((size_t)group * 16 + item) * 32;
    local uint *own = shared + 16 + item * 3;
    uint u1 = in[113];
    uint s2 = in[130];
    uint3 s3 = ((uint3)(in[253], in[18], in[27]));
    uint s4 = in[176];
    uint s5 = in[113];
    uint s6 = in[3];
    uint v7 = 0u;
    uint s8 = 1u;
    uint u9 = 0x1fffffu;
    int u10 = ((int)in[251]);
    uint s11 = in[81];
    uint u12 = in[250];
    uint s13 = 0u;
    uint u14 = in[124];
    uint s25 = in[17];
    uint u26 = in[156];
    uint s31 = in[89];
    uint u32 = 0u;
    uint s33 = 0u;
    uint s34 = 0x1ffffu;
    uint u35 = in[251];
    int s36 = ((int)in[226]);
    uint s37 = 0u;
    uint s38 = 0u;
    uint u39 = 1u;
    int u40 = ((int)0u);
    int u41 = ((int)in[27]);
    uint s42 = 1u;
    uint u43 = 0u;
    uint s44 = 0u;
    int u45 = ((int)0u);
    int s46 = ((int)0u);
    uint s48 = 0u;
    uint u49 = 0u;
    uint u50 = in[133];
    uint u51 = 0u;
    int u52 = ((int)0u);
    uint s53 = in[219];
    int u54 = ((int)in[125]);
    uint s55 = in[134];
    uint s56 = 1u;
    int s58 = ((int)1u);
    uint s59 = 0u;
    int s61 = ((int)1u);
    int s62 = ((int)0u);
    uint u63 = 0u;
    uint u64 = 0u;
    Record first = {{0u}};
    uint i73 = 0;
    uint i74 = 0;
    own[0] = own[1] = own[2] = item;
    {
        int late69;
        bool has_late69 = (own[0] % 5u < 2u);
        if (has_late69) late69 = ((int)0u);
        if (has_late69) s61 = late69;
    }
    if ((!((u41 & 1) != 0))) {
        goto label72;
    }
    label71:;
    if (((u50 & 1) != 0) && i73++ < 3) {
        goto label71;
    }
    row[s34 % 8u] += (max(min(table[s25 % 7u], (uint)get_num_groups(v7 % 3u)), s55) * (group | (uint)get_global_id(2)));
    label72:;
    first.f0[u50 % 3u] = (s25 >> s6);
    if ((any(as_int2((((char8)((char)u35)) % ((((char8)((char)u54)) | ((char8)((char)2u))) & ((char8)((char)254u)))))) != 0) && i74++ < 1) {
        goto label71;
    }
    v7 -= u26;
    row[9] += ((uint)extra0.s0 + (uint)extra0.s1 * 3u);
    row[10] += u1;
    row[11] += s2;
    row[12] += ((uint)s3.s0 + (uint)s3.s1 * 3u + (uint)s3.s2 * 5u);
    row[13] += s4;
    row[14] += s5;
    row[15] += s6;
    row[16] += v7;
    row[17] += s8;
    row[18] += u9;
    row[19] += ((uint)u10);
    row[20] += s11;
    row[21] += u12;
    row[22] += s13;
    row[23] += u14;
    row[18] += s31;
    row[19] += u32;
    row[20] += s33;
    row[23] += ((uint)s36);
    row[24] += s37;
    row[25] += s38;
    row[26] += u39;
    row[27] += ((uint)u40);
    row[28] += ((uint)u41);
    row[29] += s42;
    row[30] += u43;
    row[9] += s44;
    row[10] += ((uint)u45);
    row[11] += ((uint)s46);
    row[13] += s48;
    row[14] += u49;
    row[16] += u51;
    row[17] += ((uint)u52);
    row[18] += s53;
    row[21] += s56;
    row[23] += ((uint)s58);
    row[24] += s59;
    row[26] += ((uint)s61);
    row[27] += ((uint)s62);
    row[28] += u63;
    row[29] += u64;
}
