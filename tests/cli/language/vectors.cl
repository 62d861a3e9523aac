#include "check.h"

typedef short triple __attribute__((ext_vector_type(3)));

constant int4 steps = (int4)(1, 2, 3, 4);
constant float2 pairs[] = {{1, 2}, (float2)(3), 4};

float3 rotated(float3 value)
{
    return value.yzx;
}

TEST
{
    int4 v = (int4)(1, 2, 3, 4) + zero;
    SAME((int8)(v.wz, 9, v, 0), (int8)(4, 3, 9, 1, 2, 3, 4, 0));
    SAME(v.xxyy.hi, (int2)(2));
    SAME(v.even, v.s02);
    SAME(v.odd, v.S13);
    SAME((int16)(v, v + 4, v + 8, v + 12).sFa0, (int3)(16, 11, 1));
    SAME(((int4){v.lo, 7, 8}), (int4)(1, 2, 7, 8));
    SAME((int4)true, (int4)(-1));
    SAME((int4)(zero == 0), (int4)(1));
    SAME((uchar2)(258 + zero), (uchar2)(2));
    SAME(rotated((float3)(1, 2, 3)), (float3)(2, 3, 1));
    CHECK(sizeof(triple) == 8 && vec_step(triple) == 4 && vec_step(v.xy) == 2 && vec_step(int) == 1);
    SAME(steps, v);
    SAME((float8)(pairs[zero], pairs[zero + 1], pairs[zero + 2], 0, 0),
         (float8)(1, 2, 3, 3, 4, 4, 0, 0));

    SAME(v > 2, (int4)(0, 0, -1, -1));
    SAME(!(v - 1), (int4)(-1, 0, 0, 0));
    SAME(v - 1 && v - 2, (int4)(0, 0, -1, -1));
    SAME((float2)(0, NAN) || (float)zero, (int2)(0, -1));
    HAS_TYPE((double2)(1) < 2, long2);
    HAS_TYPE((uchar4)(1) == (uchar4)(2), char4);
    SAME((int4)(1, -1, INT_MIN, 0) ? v : -v, (int4)(-1, 2, 3, -4));
    SAME(v > 2 ? 1.5f : 2, (float4)(2, 2, 1.5f, 1.5f));
    SAME(zero ? v : 7, (int4)(7));
    SAME((char2)(100, -128) + (char)(100 + zero), (char2)(-56, -28));
    SAME((uchar2)(1, 3) << (9 + zero), (uchar2)(2, 6));
    SAME((long2)(-16) >> (long2)(1 + zero, 66), (long2)(-8, -4));

    int4 w = v;
    w.zx = w.xz;
    SAME(w, (int4)(3, 2, 1, 4));
    w.hi.y += 10;
    w.lo++;
    w[2] = 0;
    SAME(w, (int4)(4, 3, 0, 14));
    w[zero + 1] *= 5;
    w.wzyx[zero] = w[zero + 1] + (v + 1)[zero + 3];
    SAME(w, (int4)(4, 15, 0, 20));
    int3 three = v.xyz;
    three.hi = (int2)(8, 9);
    three.odd = (int2)(6, 7);
    SAME(three, (int3)(1, 6, 8));

    local int4 shared[2];
    shared[0] = shared[1] = v;
    shared[zero].wx = (int2)(7, 8);
    shared[zero][zero + 1]--;
    local int4 *pointer = shared + 1;
    pointer->yz = pointer->zy;
    SAME((int8)(shared[0], shared[1]), (int8)(8, 1, 3, 7, 1, 3, 2, 4));
    CHECK(((int *)&w)[zero + 3] == 20);

    ulong bits = 0x0102030405060708 + zero;
    SAME(as_uchar8(bits), (uchar8)(8, 7, 6, 5, 4, 3, 2, 1));
    SAME(as_short4(as_uint2(bits)), (short4)(0x708, 0x506, 0x304, 0x102));
    CHECK(as_ulong(as_char8(bits)) == bits && as_ulong(as_ushort4(bits)) == bits);
    CHECK(as_uint((char4)(-1, 0, -2 + zero, 1)) == 0x01fe00ff && as_float(0x3f800000 + zero) == 1);
    SAME(as_int3(v), (int3)(1, 2, 3));
    DONE;
}
