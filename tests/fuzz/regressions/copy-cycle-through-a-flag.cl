// --target gen9 --verify --simd=32: wrong result
// local size 64,1,1, argument 1973661107
#pragma OPENCL FP_CONTRACT OFF
typedef struct { uchar small; short medium; uint words[5]; long large; } Settings;
__attribute__((reqd_work_group_size(64,1,1)))
kernel void test(global const uint *in, global uint *out, uint argument,
                 const Settings settings, local uint *given)
{
    local uint shared[256];
    uint item = get_local_id(0) + get_local_size(0) * (get_local_id(1) + 1 * get_local_id(2));
    global uint *row = out + 16 + (get_group_id(0) * 64 + item) * 32;
    local uint *own = shared + 64 + item * 3;
    uint u3 = in[187];
    float s31 = ((float)in[206]);
    ushort v35 = ((ushort)in[get_global_id(0) + 2]);
    uint v36 = 0u;
    uint s37 = in[223];
    int v38 = ((int)0u);
    uint v39 = 0u;
    ushort u40 = ((ushort)in[53]);
    uint v41 = 0u;
    uint v42 = 0u;
    uint v43 = 0u;
    uint v44 = 0u;
    uint v45 = 0u;
    uint u46 = in[146];
    uint v47 = 0u;
    uint u48 = in[126];
    uint u49 = in[154];
    uint v54 = 0u;
    uint u63 = in[204];
    uint u67 = in[107];
    uint s68 = in[27];
    uint s69 = in[221];
    uint s70 = in[166];
    uint s71 = in[194];
    float v76 = (0x0.0p+0f);
    uint s80 = in[211];
    int s81 = ((int)in[48]);
    uint u83 = in[157];
    float s93 = (0x0.0p+0f);
    uint i143 = 0;
    uint i144 = 0;
    own[0] = own[1] = own[2] = item;
    {
        float late134;
        bool has_late134 = true;
        if (has_late134) late134 = s93;
        label135:;
        {
            uint late136;
            bool has_late136 = true;
            if (has_late136) late136 = u83;
            if ((((uint)fmin(fmax(v76, (0x0.0p+0f)), (0x1.0p+31f))) % 5u != 2u)) {
                goto label140;
            }
            label137:;
            s37 = 0u;
            { uint got = atomic_add(&own[2], v44); v54 = got; }
            label140:;
            if (((u63 & 1) != 0) && i143++ < 3) {
                goto label137;
            }
            if (has_late136) v42 = late136;
        }
        if ((((u46 + s70) - ((uint)fmin(fmax(s31, (0x0.0p+0f)), (0x1.0p+31f)))) != u3) && i144++ < 2) {
            goto label135;
        }
        if (has_late134) v76 = late134;
    }
    row[21] += ((uint)v35);
    row[22] += v36;
    row[23] += s37;
    row[24] += ((uint)v38);
    row[25] += v39;
    row[26] += ((uint)u40);
    row[27] += v41;
    row[28] += v42;
    row[29] += v43;
    row[30] += v44;
    row[9] += v45;
    row[11] += v47;
    row[12] += u48;
    row[13] += u49;
    row[9] += u67;
    row[10] += s68;
    row[11] += s69;
    row[13] += s71;
    row[18] += ((uint)(v76 != v76 || v76 == 0 ? 0 : as_uint(v76)));
    row[22] += s80;
    row[23] += ((uint)s81);
}
