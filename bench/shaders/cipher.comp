#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#define ELEMENT uvec4
#include "common.glsl"

// SIZE rounds of adding, rotating and mixing, as a stream cipher has them.
uvec4 turned(uvec4 x, uint by) { return x << by | x >> (32 - by); }

void stir(inout uvec4 p, inout uvec4 q, inout uvec4 r, inout uvec4 s)
{
    p += q, s = turned(s ^ p, 16);
    r += s, q = turned(q ^ r, 12);
    p += q, s = turned(s ^ p, 8);
    r += s, q = turned(q ^ r, 7);
}

void main()
{
    uint i = 2 * gl_GlobalInvocationID.x;
    uvec4 p = a[i], q = a[i + 1], r = b[i], s = b[i + 1];
    [[unroll]] for (uint turn = 0; turn < SIZE; turn++) {
        stir(p, q, r, s);
        q = q.yzwx, r = r.zwxy, s = s.wxyz;
    }
    c[i] = p ^ r, c[i + 1] = q ^ s;
}
