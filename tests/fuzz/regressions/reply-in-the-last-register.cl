// --target gen9 --verify -O0 --simd=16: a reply that overlaps its payload may not reach _ send _ _ _ _ _
// local size 7,1,1, argument 2858876036
#pragma OPENCL FP_CONTRACT OFF
typedef struct { uchar small; short medium; uint words[5]; long large; } Settings;
constant uint table[7] = {0x299df7f0u, 0xf13b75bbu, 0x499a04acu, 0x5856a87u, 0x7b205c93u, 0x9cdab8e1u, 0x7cf83fbu};
typedef struct {
    uint f0;
    union { uint word; ushort halves[2]; uchar4 bytes; } both;
} Record;
uint function0(global const uint *in, global uint *out, local uint *shared, uint argument, Record *pointed, Record copied, uint p0, uint p1, int p2)
{
    uint item = get_local_id(0) + get_local_size(0) * (get_local_id(1) + 1 * get_local_id(2));
    global uint *row = out + 16 + (get_group_id(0) * 7 + item) * 32;
    local uint *own = shared + 7 + item * 3;
    uint path = 1;
    uint u1 = in[20];
    uint s2 = 1u;
    int s3 = ((int)0u);
    uint s4 = in[185];
    uint v5 = in[get_global_id(0) + 7];
    uint2 v6 = ((uint2)((in + 255)[-(int)item - 7], (in + 255)[-(int)item - 4]));
    uint v7 = 52u;
    int a8[7] = {((int)1u), ((int)in[(int)item * 2 + 0]), ((int)in[(item * 6u + 174u) % 256u]), ((int)0u)};
    { uint moved = copied.f0; copied.f0 = v5; v5 = v7; v7 = p0; p0 = moved; }
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (item == 0) out[8 + get_group_id(0)] = (0xe3b6110bu + sub_sat((uint)get_num_groups(0), ((uint)copied.both.halves[s2 & 1u])));
    barrier(CLK_GLOBAL_MEM_FENCE);
    u1 = out[8 + get_group_id(0)] + as_uint(((uchar4)((uchar)argument)));
    a8[1] = ((int)((uint)p2 + (uint)a8[1]));
    (*pointed).both.halves[((uint)((char)(*pointed).both.bytes.z)) & 1u] = ((ushort)((uint)((ushort)((uint)((ushort)1u) - (uint)(*pointed).both.halves[copied.f0 & 1u])) + (uint)(*pointed).both.halves[p0 & 1u]));
    row[8] += path;
    return (((p1 ^ 0x6a07947u) << 1u) | ((((uint)get_group_id(0) >> 26u) + (s2 >> 26u)) >> 31u));
}
int function1(global const uint *in, global uint *out, local uint *shared, uint argument, Record *pointed, Record copied, uint p0)
{
    uint item = get_local_id(0) + get_local_size(0) * (get_local_id(1) + 1 * get_local_id(2));
    global uint *row = out + 16 + (get_group_id(0) * 7 + item) * 32;
    local uint *own = shared + 7 + item * 3;
    uint path = 1;
    uint u1 = in[189];
    int u2 = ((int)in[185]);
    uint u3 = 44u;
    uint s4 = in[190];
    uint s5 = in[144];
    uint v6 = 0x12fc9d8cu;
    uint v7 = in[(int)item * 2 + 0];
    ulong i12 = 0;
    uint i13 = 0;
    uint i14 = 0;
    { uint moved = row[6]; row[6] = (*pointed).f0; (*pointed).f0 = v7; v7 = copied.f0; copied.f0 = row[5]; row[5] = moved; }
    if ((table[u1 % 7u] <= argument)) {
        goto label8;
    }
    own[1] ^= ((uint)((char)((((char)table[0xfffffffeu % 7u]) >> ((char)5u)) & ((char)7u))));
    label8:;
    atomic_min(&out[4], (as_uint8(as_uint8((((uint3)((uint)(*pointed).both.bytes.z))).s21110200) * as_uint8(convert_uint8_sat(((uint8)((uint)u3)))))).s6);
    if (((*pointed).f0 != 0xfffffffeu)) {
        for (i12 = 4; i12 > 0 && i12 <= 4; i12--) {
            path = path * 31u + 230u;
            (*pointed).both.bytes.z = ((uchar)((uint)copied.both.bytes.z + (uint)copied.both.bytes.z));
            row[(~(uint)get_group_id(0)) % 8u] ^= ((((uint)((char)copied.both.word)) * (item + s4)) << 2u);
            s5 ^= (((uint8)((uint)u2))).s1;
            (*pointed).both.halves[(0u ^ 0x494f1595u) & 1u] = (((ushort8)((ushort)0x51efu))).s6;
        }
        goto label11;
    }
    s5 += as_uint((((uchar3)((uchar)s4))).s0001);
    copied.both.word = ((((uint8)((uint)u1))).s0 - as_uint(((ushort2)((ushort)copied.both.bytes.z))));
    label9:;
    if (((((uint)i12 - table[argument % 7u]) & 8u) != 0)) {
        goto label11;
    }
    s4 ^= ((uint)((long)(uint)get_group_id(0)));
    label10:;
    if (((((uint)get_num_groups(0) & 1) != 0) == ((in[u3 % 256u] & 1) != 0)) && i13++ < 2) {
        own[0] = ((v7 + u3) - (((uint3)((uint)((global uchar *)row)[copied.both.word % 32u]))).s1);
        s5 = (as_uint(((uchar4)((uchar)in[(uint)get_group_id(0) % 256u]))) + ((uint)get_group_id(0) / 10u));
        goto label8;
    }
    row[5] = (rhadd(v7, 0u) + (0x533045eeu - ((volatile global uint *)row)[4]));
    label11:;
    (*pointed).both.bytes.z = ((uchar)(((uchar)((ushort)((uint)copied.both.halves[(uint)get_global_id(0) & 1u] + (uint)copied.both.halves[0u & 1u]))) >> ((uchar)4u)));
    if ((((u2 & 1) != 0) & ((s4 & 1) != 0)) && i14++ < 3) {
        goto label9;
    }
    row[8] += path;
    return rhadd(((int)((uint)mad_sat(u2, u2, ((int)0x8aad691fu)) + (uint)u2)), ((u2 | ((int)40u)) ^ as_int(((short2)((short)row[5])))));
}
uint function2(global const uint *in, global uint *out, local uint *shared, uint argument, Record *pointed, Record copied, uint p0, uint p1)
{
    uint item = get_local_id(0) + get_local_size(0) * (get_local_id(1) + 1 * get_local_id(2));
    global uint *row = out + 16 + (get_group_id(0) * 7 + item) * 32;
    local uint *own = shared + 7 + item * 3;
    uint path = 1;
    uint u1 = 7u;
    bool u2 = ((in[84] & 4u) != 0);
    uint s3 = in[217];
    uint s4 = in[56];
    uint s5 = in[35];
    uint s6 = in[150];
    bool s7 = ((in[89] & 4u) != 0);
    uint v8 = 31u;
    bool v9 = true;
    uint4 v10 = ((uint4)(in[get_global_id(0) + 2], in[(int)item * 2 + 2], (in + 255)[-(int)item - 7], in[get_global_id(0) + 2]));
    int v11 = ((int)in[(int)item * 2 + 7]);
    bool v12 = ((in[get_global_id(0) + 7] & 4u) != 0);
    uint2 a13[4] = {((uint2)((in + 255)[-(int)item - 2], (in + 255)[-(int)item - 2])), ((uint2)(1u)), ((uint2)(in[get_global_id(0) + 5], (in + 255)[-(int)item - 1])), ((uint2)(in[get_global_id(0) + 4], in[(int)item * 2 + 0]))};
    uchar i15 = 0;
    uint i16 = 0;
    path = path * 31u + 363u;
    if (((row[s5 % 8u] % 5u <= 2u) || (argument % 5u < 2u))) {
        atomic_xor(&out[3], as_uint(u1));
        path = path * 31u + 155u;
        if ((v11 != v11)) {
            goto label14;
        }
        i15 = 0;
        do {
            if ((true || u2)) {
                continue;
            }
        } while (++i15 < 3 && (!u2));
        if ((((item & 1u) != 0) || v9)) {
            { int got = function1(in, out, shared, argument, &(*pointed), (*pointed), (s5 - in[v8 % 256u])); v11 = got; }
            { int got = function1(in, out, shared, argument, &copied, (*pointed), (((uint2)(59u))).s1); v11 = got; }
        }
        label14:;
        v9 = ((u2 != u2) && (u2 && ((argument & 1) != 0)));
        s5 = ((uint)i15 + 0u);
        if ((((u1 * u1) & 16u) != 0) && i16++ < 2) {
            p1 = (*pointed).f0;
            goto label14;
        }
    } else {
        p1 += (row[3] % 0xfffffffdu);
        (*pointed).both.halves[((uint)fmin(fmax((0x0.0p+0f), (0x0.0p+0f)), (0x1.0p+31f))) & 1u] = ((ushort)((uint)((ushort)table[(uint)get_group_id(0) % 7u]) - (uint)((ushort)(uint)get_num_groups(0))));
        row[(row[4] | s3) % 8u] = ((copied.f0 + own[1]) << 17u);
    }
    row[8] += path;
    return (((s3 & row[5]) | (~s3 & v8)) & (row[5] & v10.s3));
}
kernel void test(global const uint *in, global uint *out, uint argument,
                 const Settings settings, local uint *given)
{
    local uint *shared = given;
    uint item = get_local_id(0) + get_local_size(0) * (get_local_id(1) + 1 * get_local_id(2));
    global uint *row = out + 16 + (get_group_id(0) * 7 + item) * 32;
    local uint *own = shared + 7 + item * 3;
    uint path = 1;
    uint u1 = in[116];
    uint s2 = in[41];
    bool s3 = ((in[25] & 4u) != 0);
    uint v4 = in[(item * 8u + 217u) % 256u];
    uint v5 = 1u;
    int4 v6 = ((int4)(((int)in[(int)item * 2 + 3]), ((int)in[(int)item * 2 + 1]), ((int)(in + 255)[-(int)item - 4]), ((int)in[get_global_id(0) + 2])));
    uint v7 = in[(item * 7u + 127u) % 256u];
    uint s8 = in[81];
    uint u9 = in[57];
    uint v10 = in[(int)item * 2 + 0];
    uint u11 = in[82];
    uint v12 = 1u;
    int v13 = ((int)in[get_global_id(0) + 4]);
    uint u14 = in[15];
    int v15 = ((int)in[(int)item * 2 + 3]);
    uint s16 = in[83];
    uint u17 = 0u;
    uint v18 = in[get_global_id(0) + 1];
    int v19 = ((int)in[(int)item * 2 + 1]);
    int s20 = ((int)in[44]);
    uint v21 = in[get_global_id(0) + 4];
    int v22 = ((int)in[(int)item * 2 + 7]);
    uint u23 = in[178];
    int v24 = ((int)in[(item * 2u + 14u) % 256u]);
    uint s25 = in[93];
    int v26 = ((int)0x3088b634u);
    int u27 = ((int)in[216]);
    uint s28 = in[248];
    int s29 = ((int)in[251]);
    uint u30 = in[186];
    uint s31 = in[30];
    int s32 = ((int)25u);
    uint v33 = (in + 255)[-(int)item - 1];
    uint u34 = 0x7fa7fa8fu;
    uint u35 = in[0];
    uint s36 = in[197];
    uint s37 = in[188];
    uint *q38 = &v4;
    global uint *g39 = row;
    Record first = {in[(int)item * 2 + 2]};
    int i40 = 0;
    ulong i43 = 0;
    uint i45 = 0;
    own[0] = own[1] = own[2] = item;
    i40 = 0;
    do {
        if (((!s3) && (s3 != s3))) {
            break;
        }
        { uint got = atomic_add(&own[2], ((0x9c4ab720u | own[0]) | ((uint)get_num_groups(0) + own[1]))); first.f0 = got; }
        { int got = function1(in, out, shared, argument, &first, first, ((uint)get_group_id(0) | own[0])); v13 = got; }
        path = path * 31u + 51u;
    } while (++i40 < 4 && ((((uint3)((uint)u30))).s0 % 5u >= 2u));
    own[1] += (first.f0 - row[0]);
    { uint got = function0(in, out, shared, argument, &first, first, row[row[2] % 8u], u23, ((int)((uint)((int)settings.words[u1 % 5u]) + (uint)s20))); v33 = got; }
    { int got = function1(in, out, shared, argument, &first, first, ((uint)settings.small)); v22 = got; }
    u34 = ((convert_uint_sat(settings.large) & 0x1ffffffu) * (rhadd((~u9), ((table[u9 % 7u] >> 2u) + (argument >> 2u))) & 0xffffu) + (((settings.words[2] & u23) << 21u) | ((u1 | 0xffffffffu) >> 11u)));
    u23 += ((uint)get_num_groups(0) >> 17u);
    v24 = u27;
    q38 = ((!((v24 & 1) != 0)) == (v26 == ((int)(uint)get_local_id(1)))) ? &v18 : &v10;
    own[((v5 & 0xfffffffu) * (s16 & 0xffffu) + settings.words[first.f0 % 5u]) & 1u] ^= (((uint)settings.large) * (s8 | (u11 * 0x8000u)));
    { uint moved = g39[1]; g39[1] = own[1]; own[1] = (*q38); (*q38) = v10; v10 = moved; }
    v6.s3 = (v6).s1;
    {
        uint late41;
        bool has_late41 = (as_uint(as_uint(u34)) > ((in[s2 % 256u] + 41u) - argument));
        if (has_late41) late41 = ((uint)get_group_id(0) + u17);
        if ((first.f0 > s28)) {
            (*q38) = (uint)get_num_groups(0);
        }
        path = path * 31u + 321u;
        if (has_late41) first.f0 = late41;
    }
    v12 = convert_uint_sat(((uchar)((uint)((uchar)2u) - (uint)first.both.bytes.z)));
    path = path * 31u + 122u;
    s28 -= ((((uint)((char)((long)1u))) >> 17u) * (((uint)u27) >> 17u));
    { uint got = function2(in, out, shared, argument, &first, first, first.both.word, (uint)get_num_groups(0)); row[2] = got; }
    ((volatile global uint *)row)[0] ^= (~(~46u));
    vstore3((((uint3)((uint)u23))).s001, 0, (global uint *)row + 30u % 6u);
    path = path * 31u + 622u;
    {
        ushort late42;
        bool has_late42 = (!((u1 & 1) != 0));
        if (has_late42) late42 = first.both.halves[(argument ^ item) & 1u];
        vstore3(convert_uint3((v6).s012), 0, (global uint *)row + 36u % 6u);
        #pragma unroll 2
        for (i43 = ((uint)i40 | g39[0]) % 6u; i43 < 6; i43 += 2) {
            if ((argument % 5u <= 2u)) {
                goto label44;
            }
            if (((own[0] <= settings.words[v18 % 5u]) != (!s3))) {
                goto label44;
            }
            v15 = convert_int_sat(convert_uchar_sat(first.both.halves[0x7a0ff9u & 1u]));
            s37 = (((uint)get_group_id(0) >> 27u) & u9);
            label44:;
            s20 = ((((int8)((int)0x1000u))).s0 % ((int)2u));
            v6 = ((((int2)((int)u1))).s011).s2211;
            if (s3 && i45++ < 3) {
                g39[1] -= add_sat((s25 + s16), (first.both.word + g39[1]));
                goto label44;
            }
            s2 += ((((uint4)((uint)argument))).s2 | (s31 - (uint)get_num_groups(0)));
            v4 = ((uint)v24);
            row[2] = argument;
            first.both.halves[s37 & 1u] = ((ushort)9u);
        }
        if (has_late42) first.both.halves[((uint)(s3 ? g39[0] : ((volatile global uint *)row)[0])) & 1u] = late42;
    }
    s20 = ((int)((uint)((int)1u) << (uint)((int)13u)));
    g39[1] += (uint)get_group_id(0);
    s28 += ((((uint4)((uint)settings.large)) >> ((uint4)((uint)u11)))).s3;
    row[9] += ((uint)u1);
    row[10] += ((uint)s2);
    row[11] += ((uint)s3);
    row[12] += ((uint)v4);
    row[13] += ((uint)v5);
    row[14] += ((uint)v6.s0 + (uint)v6.s1 * 3u + (uint)v6.s2 * 5u + (uint)v6.s3 * 7u);
    row[15] += ((uint)v7);
    row[16] += ((uint)s8);
    row[17] += ((uint)u9);
    row[18] += ((uint)v10);
    row[19] += ((uint)u11);
    row[20] += ((uint)v12);
    row[21] += ((uint)v13);
    row[22] += ((uint)u14);
    row[23] += ((uint)v15);
    row[24] += ((uint)s16);
    row[25] += ((uint)u17);
    row[26] += ((uint)v18);
    row[27] += ((uint)v19);
    row[28] += ((uint)s20);
    row[29] += ((uint)v21);
    row[30] += ((uint)v22);
    row[9] += ((uint)u23);
    row[10] += ((uint)v24);
    row[11] += ((uint)s25);
    row[12] += ((uint)v26);
    row[13] += ((uint)u27);
    row[14] += ((uint)s28);
    row[15] += ((uint)s29);
    row[16] += ((uint)u30);
    row[17] += ((uint)s31);
    row[18] += ((uint)s32);
    row[19] += ((uint)v33);
    row[20] += ((uint)u34);
    row[21] += ((uint)u35);
    row[22] += ((uint)s36);
    row[23] += ((uint)s37);
    row[24] += ((uint)first.f0);
    row[25] += ((uint)first.both.word);
    row[26] += ((uint)first.both.halves[1u & 1u]);
    row[27] += ((uint)first.both.bytes.z);
    row[28] += ((uint)path);
}
