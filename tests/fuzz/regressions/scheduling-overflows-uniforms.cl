// --target gen9 --verify: kernel _ registers that it may use
// local size 7,1,1, argument 1154378760
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL FP_CONTRACT OFF
typedef struct { uchar small; short medium; uint words[5]; long large; } Settings;
constant uint table[7] = {0x5982d13bu, 0x62c83474u, 0x841bcf23u, 0xe0ba8cb8u, 0x4ddcea8fu, 0x7d4a3371u, 0xb7176b9eu};
typedef struct {
    uint f0;
    half f1;
    union { uint word; ushort halves[2]; uchar4 bytes; } both;
} Record;
__attribute__((reqd_work_group_size(7,1,1)))
kernel void test(global const uint *in, global uint *out, uint argument,
                 const Settings settings, local uint *given)
{
    local uint *shared = given;
    uint item = get_local_id(0) + get_local_size(0) * (get_local_id(1) + 1 * get_local_id(2));
    global uint *row = out + 16 + (get_group_id(0) * 7 + item) * 32;
    local uint *own = shared + 7 + item * 3;
    uint path = 1;
    uint u1 = in[146];
    uint s2 = in[9];
    uint s3 = in[101];
    ulong s4 = ((ulong)(in[254] * ((ulong)0x733c5ea14eul)));
    ulong s5 = ((ulong)(in[4] * ((ulong)0x97c1e06b17ul)));
    uint v6 = (in + 255)[-(int)item - 7];
    half v7 = ((half)(in + 255)[-(int)item - 6]);
    int v8 = ((int)0x27d7c4bbu);
    bool v9 = ((in[(item * 5u + 24u) % 256u] & 4u) != 0);
    uint v10 = in[(item * 5u + 20u) % 256u];
    uint a11[2] = {in[(int)item * 2 + 4], in[get_global_id(0) + 3]};
    uint a12[19] = {in[get_global_id(0) + 4], in[(item * 7u + 211u) % 256u], 1u, (in + 255)[-(int)item - 0]};
    Record first = {in[(int)item * 2 + 2]};
    uint i17 = 0;
    int i18 = 0;
    uint i19 = 0;
    uint i20 = 0;
    own[0] = own[1] = own[2] = item;
    a11[0] = ((uint)((uchar)u1));
    first.both.word += ((uint)v9);
    { uint2 got = vload2(0, (global uint *)row + 0x8cad6bb7u % 7u); a12[table[a11[s2 % 2u] % 7u] % 19u] = ((uint)got.s0 + (uint)got.s1 * 3u); }
    if (((43u % 5u < 2u) != ((first.both.bytes.z & 1) != 0))) {
        first.both.bytes.z = ((uchar)(~((uchar)fmin(fmax(((double)v7), (0x0.0p+0)), (0x1.0p+7)))));
    } else {
        path = path * 31u + 652u;
        s2 = (((uint)((char)0u)) + (s2 + s3));
    }
    { uint8 got = vload8(0, (global uint *)row + s3 % 1u); first.both.word = ((uint)got.s0 + (uint)got.s1 * 3u + (uint)got.s2 * 5u + (uint)got.s3 * 7u + (uint)got.s4 * 9u + (uint)got.s5 * 11u + (uint)got.s6 * 13u + (uint)got.s7 * 15u); }
    a11[as_uint(abs_diff(first.both.word, table[0xdc137389u % 7u])) % 2u] += (((item ^ s2) / (((s3 / 0xfffffff8u) | 2u) & 0xfffffffeu)) ^ (7u >> ((uint)first.both.halves[v6 & 1u])));
    {
        uint filled[5];
        uint start = convert_uint_sat(argument);
        for (int k = 0; k < 5; k++) filled[k] = start >> k;
        v10 += (uint)(filled[(table[u1 % 7u] * u1) % 5u] ^ filled[4] << 1);
    }
    v9 = (((uint)get_num_groups(0) & 1) != 0);
    path = path * 31u + 473u;
    path = path * 31u + 561u;
    {
        size_t start = (convert_uint_sat(((s5 & s4) | (~s5 & s5))) * ((((uint)get_local_id(1) + (uint)get_local_id(1)) << 14u) | ((v10 << item) >> 18u))) % 12u, stride = ((47u << 29u) | (47u >> 3u)) % 12u;
        a12[((uint)fmin(fmax(((float)first.both.word), (0x0.0p+0f)), (0x1.0p+31f))) % 19u] += in[(start + 1) * stride + start] * 3u + in[(start + 0) * stride + start] * 1u + in[(start + 6) * stride + start] * 13u;
    }
    s4 += (((((ulong)0u) + s5) * ((ulong)true)) & ((s4 >> ((ulong)57u)) ^ (((ulong)0u) - ((ulong)table[s2 % 7u]))));
    path = path * 31u + 691u;
    path = path * 31u + 483u;
    path = path * 31u + 227u;
    s5 ^= s5;
    path = path * 31u + 495u;
    path = path * 31u + 291u;
    if ((s5 <= ((s5 * s4) + ((ulong)((long)in[argument % 256u]))))) {
        a12[14] = u1;
    } else {
        path = path * 31u + 671u;
        v9 = (((uint)(v9 ? (uint)get_num_groups(0) : a12[first.f0 % 19u])) == ((uint)get_global_id(0) - ((uint)first.both.bytes.z)));
        v9 = (convert_uint_sat(v10) % 5u == 2u);
    }
    {
        uint start = 1u % 12u, stride = (uint)get_num_groups(0) % 12u;
        s3 += in[(start << 3 | 7) + stride] * 15u + in[(start << 3 | 5) + stride] * 11u + in[(start << 3 | 3) + stride] * 7u;
    }
    { uint moved = first.both.word; first.both.word = v10; v10 = v6; v6 = first.f0; first.f0 = a11[0]; a11[0] = moved; }
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[item] = (in[in[a11[0] % 256u] % 256u] ^ ((uint)fmin(fmax(((double)(uint)get_num_groups(0)), (0x0.0p+0)), (0x1.0p+31))));
    barrier(CLK_LOCAL_MEM_FENCE);
    first.f0 = shared[(0xfc3e51ecu - (uint)get_group_id(0)) % 7u];
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (item == 4) out[8 + get_group_id(0)] = (((((0xc22baaa4u & 0x1ffffffu) * (v10 & 0xffffu) + v10) * (a12[(uint)get_group_id(0) % 19u] + v6)) >> 2u) - (256u >> 2u));
    barrier(CLK_GLOBAL_MEM_FENCE);
    v6 = out[8 + get_group_id(0)] + (a12[14] + item);
    { uint moved = v10; v10 = first.f0; first.f0 = v6; v6 = a11[0]; a11[0] = moved; }
    if (v9) {
        path = path * 31u + 190u;
        a11[((uint)((long)16u)) % 2u] = ((1u << 26u) | (1u >> 6u));
        first.both.bytes.z = ((uchar)1u);
        a11[(~s2) % 2u] += (((uint)get_local_id(1) >> a11[u1 % 2u]) & (item - 0x5409fb4cu));
    }
    first.both.halves[(a11[s2 % 2u] | a12[s2 % 19u]) & 1u] = ((ushort)((uint)first.both.halves[((uint)get_local_id(1) % 0xffffffc0u) & 1u] - (uint)max(((ushort)((uchar)a12[(uint)get_local_id(1) % 19u])), first.both.halves[(uint)get_local_id(1) & 1u])));
    path = path * 31u + 556u;
    { uchar8 got = vload8(0, (global uchar *)row + 0x82de1c1u % 25u); a12[((uint)(v9 ? first.both.word : v6)) % 19u] = ((uint)got.s0 + (uint)got.s1 * 3u + (uint)got.s2 * 5u + (uint)got.s3 * 7u + (uint)got.s4 * 9u + (uint)got.s5 * 11u + (uint)got.s6 * 13u + (uint)got.s7 * 15u); }
    path = path * 31u + 1u;
    if ((((int)((in[s3 % 256u] & 1) != 0)) < (((int)1u) >> ((int)s4)))) {
        goto label14;
    }
    path = path * 31u + 923u;
    label14:;
    if ((!((in[0xfffffff8u % 256u] & 1) != 0))) {
        path = path * 31u + 293u;
    } else {
        if (((argument << ((uint)get_global_id(0) ^ table[(uint)get_local_id(1) % 7u])) % 5u < 2u)) {
            vstore3(((uchar3)((uchar)s3)), 0, (global uchar *)row + 0x4eb0074bu % 30u);
            { half moved = first.f1; first.f1 = v7; v7 = moved; }
        }
        if (((((long)s5) != ((long)s4)) || ((uint)get_group_id(0) >= 2u))) {
            goto label15;
        }
        if (((v9 || v9) != (first.f1 > v7))) {
            {
                int late16;
                bool has_late16 = ((((argument & 1) != 0) & ((table[u1 % 7u] & 1) != 0)) || (((table[(uint)get_num_groups(0) % 7u] & 1) != 0) && (((uint)get_num_groups(0) & 1) != 0)));
                if (has_late16) late16 = (v8 ^ ((int)8u));
                path = path * 31u + 685u;
                s4 = (((ulong)(((uint)get_group_id(0) & 1) != 0)) % (((s4 >> s5) | ((ulong)1u)) & ((ulong)125u)));
                if (has_late16) v8 = late16;
            }
            row[4] += (in[(uint)get_local_id(1) % 256u] ^ (uint)get_local_id(1));
            row[2] += (first.both.word ^ 0x4000000u);
            row[0] = ((first.both.word << 18u) | (first.both.word >> 14u));
            row[3] += ((uint)v9);
            goto label13;
        }
    }
    label13:;
    if ((!((in[u1 % 256u] & 1) != 0)) && i17++ < 3) {
        goto label14;
    }
    #pragma unroll 1
    for (i18 = 3; i18 > 0 && i18 <= 3; i18--) {
        label15:;
        path = path * 31u + 923u;
        first.f1 = (fmin(first.f1, first.f1) + (0x0.0p+0h));
        path = path * 31u + 478u;
    }
    { uint got = atomic_sub(&own[2], ((argument >> 22u) & 0xffffffu)); first.both.word = got; }
    first.both.halves[(a11[0] + table[first.f0 % 7u]) & 1u] = mad_sat(((ushort)(((ushort)((uint)first.both.halves[first.both.word & 1u] - (uint)((ushort)1u))) >> ((ushort)fmin(fmax(((double)s3), (0x0.0p+0)), (0x1.0p+15))))), ((ushort)(((ushort)((first.both.halves[(uint)get_local_id(1) & 1u] << ((ushort)9u)) | (first.both.halves[(uint)get_local_id(1) & 1u] >> ((ushort)7u)))) >> ((ushort)((first.both.halves[(uint)get_global_id(0) & 1u] & ((ushort)63u)) * (first.both.halves[(uint)get_local_id(1) & 1u] & ((ushort)255u)) + ((ushort)0xfffdu))))), ((ushort)((uint)((ushort)((uint)first.both.halves[a12[14] & 1u] + (uint)first.both.halves[(uint)i17 & 1u])) + (uint)((ushort)((uint)((ushort)4u) + (uint)((ushort)v9))))));
    if (((in[u1 % 256u] & 1u) != 0) && i19++ < 1) {
        goto label14;
    }
    a11[0] = (((uint)get_local_id(1) + s2) + ((uint)((ulong)1u)));
    first.both.halves[(v10 * ((uint)s5)) & 1u] = ((ushort)((uint)first.both.halves[(uint)i18 & 1u] << (uint)((ushort)5u)));
    v7 += as_half(((ushort)(((ushort)0u) & ((ushort)0xbfffu))));
    if ((((ulong)table[s3 % 7u]) < s4) && i20++ < 3) {
        goto label14;
    }
    first.both.word = ((first.both.word - (uint)i19) - in[25u % 256u]);
    v10 = ((((uint)fmin(fmax(((float)table[(uint)get_group_id(0) % 7u]), (0x0.0p+0f)), (0x1.0p+31f))) & ((uint)get_group_id(0) + in[(uint)get_num_groups(0) % 256u])) - (((uint)fmin(fmax(((double)(uint)get_num_groups(0)), (0x0.0p+0)), (0x1.0p+31))) << 9u));
    s4 += ((ulong)(in[(uint)i18 % 256u] + s2));
    row[9] += ((uint)u1);
    row[10] += ((uint)s2);
    row[11] += ((uint)s3);
    row[12] += ((uint)((ulong)s4 ^ ((ulong)s4 >> 32) * 3));
    row[13] += ((uint)((ulong)s5 ^ ((ulong)s5 >> 32) * 3));
    row[14] += ((uint)v6);
    row[15] += ((uint)(v7 != v7 || v7 == 0 ? 0 : as_ushort(v7)));
    row[16] += ((uint)v8);
    row[17] += ((uint)v9);
    row[18] += ((uint)v10);
    row[19] += ((uint)a11[0]);
    row[20] += ((uint)a11[1]);
    row[21] += ((uint)a12[0]);
    row[22] += ((uint)a12[1]);
    row[23] += ((uint)a12[2]);
    row[24] += ((uint)a12[3]);
    row[25] += ((uint)a12[4]);
    row[26] += ((uint)a12[5]);
    row[27] += ((uint)a12[6]);
    row[28] += ((uint)first.f0);
    row[29] += ((uint)(first.f1 != first.f1 || first.f1 == 0 ? 0 : as_ushort(first.f1)));
    row[30] += ((uint)first.both.word);
    row[9] += ((uint)first.both.halves[1u & 1u]);
    row[10] += ((uint)first.both.bytes.z);
    row[11] += ((uint)path);
}
