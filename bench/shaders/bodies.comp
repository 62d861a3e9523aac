#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#define ELEMENT vec4
#include "common.glsl"

// One step of gravity between `count` bodies, which pass through shared memory.
shared vec4 others[64];

void main()
{
    vec3 here = a[gl_GlobalInvocationID.x].xyz, pull = vec3(0);
    for (uint start = 0; start < count; start += 64) {
        others[gl_LocalInvocationID.x] = a[start + gl_LocalInvocationID.x];
        barrier();
        [[dont_unroll]] for (uint i = 0; i < 64; i++) {
            vec3 apart = others[i].xyz - here;
            float inverse = inversesqrt(dot(apart, apart) + 1e-3);
            pull += apart * (others[i].w * inverse * inverse * inverse);
        }
        barrier();
    }
    c[gl_GlobalInvocationID.x] = b[gl_GlobalInvocationID.x] + vec4(pull * scale, 0);
}
