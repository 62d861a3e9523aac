// --target xe-lp: a copy of a uniform counter was moved out of the divergent loop that counts it
// local size 32,2,1, argument 3694837463, axis 0, offset 0
// extras: uint uint uint
// options: -cl-fp32-correctly-rounded-divide-sqrt
#pragma OPENCL FP_CONTRACT OFF
typedef struct { uchar small; short medium; uint words[5]; long large; } Settings;
constant uint table[7] = {0u, 0u, 0u, 0u, 0u, 0u, 0u};
typedef struct {
    uint8 f0;
    union { uint word; ushort halves[2]; uchar4 bytes; } both;
} Record;
kernel void test(global const uint *restrict in, global uint *restrict out, uint argument,
                 const Settings settings, local uint *given, uint extra0, uint extra1, uint extra2)
{
    local uint *shared = given;
    uint item = get_local_id(0) + get_local_size(0) * (get_local_id(1) + 2 * get_local_id(2));
    uint group = get_group_id(0);
    global uint *row = out + 16 + ((size_t)group * 64 + item) * 32;
    global char *typed = (global char *)(out + 4112 + (group * 64 + item) * 16);
    local uint *own = shared + 64 + item * 3;
    uint u1 = in[250];
    bool u2 = ((in[221] & 4u) != 0);
    uint s3 = 0u;
    uint v4 = 0u;
    float a5[19] = {((float)in[(int)item * 2 + 4]), (0x0.0p+0f), (0x0.0p+0f), (0x0.0p+0f)};
    ulong3 a6[4] = {((ulong3)((ulong)0u)), ((ulong3)((ulong)0u)), ((ulong3)(((ulong)(in[(int)item * 2 + 5] * ((ulong)0x9a0623b838ul))), ((ulong)((in + 255)[-(int)item - 0] * ((ulong)0xe335bbeaedul))), ((ulong)((in + 255)[-(int)item - 2] * ((ulong)0xe351feb290ul))))), ((ulong3)(((ulong)(in[(item * 4u + 13u) % 256u] * ((ulong)0xaf2735949dul))), ((ulong)(in[get_global_id(0) + 3] * ((ulong)0x5bd611b90ul))), ((ulong)(in[(int)item * 2 + 6] * ((ulong)0x38517d1701ul)))))};
    uint *q7 = &v4;
    global uint *g8 = row;
    Record first = {((uint8)((in + 255)[-(int)item - 5], (in + 255)[-(int)item - 7], 0u, 0u, in[(int)item * 2 + 0], in[get_global_id(0) + 4], in[get_global_id(0) + 1], in[(int)item * 2 + 5]))};
    Record second = {((uint8)(in[(item * 6u + 97u) % 256u], in[(item * 2u + 123u) % 256u], in[(int)item * 2 + 0], 0u, in[(int)item * 2 + 4], in[(item * 4u + 142u) % 256u], in[get_global_id(0) + 2], in[get_global_id(0) + 5]))};
    local int cells[128];
    local int *mine = cells + item * 2;
    for (int k = 0; k < 2; k++) mine[k] = ((int)in[get_global_id(0) + 0]);
    ulong i11 = 0;
    uint i15 = 0;
    uchar i16 = 0;
    uint i21 = 0;
    uint i22 = 0;
    uint i23 = 0;
    uint i24 = 0;
    uint i25 = 0;
    own[0] = own[1] = own[2] = item;
    i11 = 0;
    do {
        {
            #pragma OPENCL FP_CONTRACT ON
            int base = 0u % 64u, stride = 0u % 11u + 1, start = 0u % 8u, count = 36u >> 1;
            global const uint *walker = in + base;
            float sum0 = 0;
            long k;
            #pragma unroll 4
            for (k = 0; k < (long)(0 + (count % 4) * 1); k += 1) {
                sum0 += (float)(((uint)((global const uint *)in)[k + 0 + 0]) & 255u) * (float)(table[(k + base * stride + 0) % 7] >> 26);
            }
            own[0u & 1u] += (uint)sum0 + (uint)k;
        }
        {
            #pragma OPENCL FP_CONTRACT ON
            ulong base = 0u % 64u, stride = 0u % 11u + 1, start = ((volatile global uint *)row)[0] % 8u, count = 0u >> 1;
            global const uint *walker = in + base;
            ulong sum0 = 0;
            uint j;
            ulong k;
            #pragma unroll
            for (j = (uint)-2; j != (uint)((uint)2 - 2); j++) {
                for (k = (ulong)((ulong)start + 3 * 1); k > (ulong)start; k -= 1) {
                    row[start] += ((uint)((global const uint *)in)[(uint)(j + 2) * stride + (k + 2) * 8 + base + 1]);
                    sum0 += ((uint)((global const uint *)in)[k * 2 + 1 + ((uint)(j + 2) + 1) * 2 + 0]) * ((uint)((global const uint *)in)[((uint)(j + 2) + 3) + 0 + 0]);
                }
            }
            (*q7) += (uint)sum0 + (uint)(uint)(j + 2);
        }
        if ((mine[0u % 2u] < ((int)0u))) {
            label12:;
            if (((u1 & 4u) != 0)) {
                goto label14;
            }
            a5[g8[0] % 19u] += (0x0.0p+0f);
            label13:;
            if ((extra2 % 5u < 2u) && i15++ < 2) {
                goto label13;
            }
            #pragma unroll 3
            for (i16 = 0;;) {
                if (++i16 > 0u % 4u) break;
            }
            label14:;
            if ((((global const ulong4 *)in + 1024)[item % 32u].s0 == a6[(uint)i16 % 4u].s2) && i21++ < 2) {
                goto label14;
            }
            typed[1u % 64u] = typed[0u % 64u];
            if ((((int)((s3 & 1u) == 0 ? 0u : ((s3 & 1u) == 1 ? 5u : 7u))) > ((int)0u)) && i22++ < 2) {
                goto label12;
            }
            row[convert_uint_sat(mine[0]) % 8u] += convert_uint_sat_rtp(a5[1u % 19u]);
            first.f0.s4 = (((uint2)((uint)second.both.bytes.z))).s0;
            label18:;
            if ((((global const ulong4 *)in + 1024)[own[0] % 32u].s0 >= ((ulong)1u))) {
                goto label20;
            }
            if (((mine[u1 % 2u] & 1) != 0) && i23++ < 3) {
                goto label18;
            }
            own[1] ^= 0u;
            a6[((uint)u2) % 4u] += a6[0x759e337u % 4u];
            second.both.word += 1u;
            label20:;
            s3 = 0u;
            if (true && i24++ < 2) {
                second.both.bytes.z = (((uchar8)((uchar)(uint)i11))).s3;
                goto label14;
            }
            if (true && i25++ < 1) {
                goto label14;
            }
            goto label10;
        }
    } while (++i11 < 3 && true);
    label10:;
    row[24] += ((uint)((ulong)a6[1].s0 ^ ((ulong)a6[1].s0 >> 32) * 3) + (uint)((ulong)a6[1].s1 ^ ((ulong)a6[1].s1 >> 32) * 3) * 3u + (uint)((ulong)a6[1].s2 ^ ((ulong)a6[1].s2 >> 32) * 3) * 5u);
    row[25] += ((uint)((ulong)a6[2].s0 ^ ((ulong)a6[2].s0 >> 32) * 3) + (uint)((ulong)a6[2].s1 ^ ((ulong)a6[2].s1 >> 32) * 3) * 3u + (uint)((ulong)a6[2].s2 ^ ((ulong)a6[2].s2 >> 32) * 3) * 5u);
    row[26] += ((uint)((ulong)a6[3].s0 ^ ((ulong)a6[3].s0 >> 32) * 3) + (uint)((ulong)a6[3].s1 ^ ((ulong)a6[3].s1 >> 32) * 3) * 3u + (uint)((ulong)a6[3].s2 ^ ((ulong)a6[3].s2 >> 32) * 3) * 5u);
    row[27] += ((uint)first.f0.s0 + (uint)first.f0.s1 * 3u + (uint)first.f0.s2 * 5u + (uint)first.f0.s3 * 7u + (uint)first.f0.s4 * 9u + (uint)first.f0.s5 * 11u + (uint)first.f0.s6 * 13u + (uint)first.f0.s7 * 15u);
    row[9] += ((uint)second.f0.s0 + (uint)second.f0.s1 * 3u + (uint)second.f0.s2 * 5u + (uint)second.f0.s3 * 7u + (uint)second.f0.s4 * 9u + (uint)second.f0.s5 * 11u + (uint)second.f0.s6 * 13u + (uint)second.f0.s7 * 15u);
    row[10] += second.both.word;
}
