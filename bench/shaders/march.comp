#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#define ELEMENT vec4
#include "common.glsl"

// Marches a ray through SIZE shapes and lights what it hits: branches, calls and matrices.
float scene(vec3 at)
{
    float nearest = at.y + 1;
    [[unroll]] for (uint i = 0; i < SIZE; i++) {
        vec3 own = mat3(b[4 * i].xyz, b[4 * i + 1].xyz, b[4 * i + 2].xyz) * at - b[4 * i + 3].xyz;
        float size = b[4 * i].w;
        if (b[4 * i + 1].w > own.x)
            nearest = min(nearest, length(max(abs(own) - size, 0)));
        else
            nearest = min(nearest, length(own) - size + 0.1 * sin(own.x * scale));
    }
    return nearest;
}

void main()
{
    vec3 ray = normalize(a[gl_GlobalInvocationID.x].xyz), at = vec3(0);
    for (uint i = 0; i < count; i++) {
        float room = scene(at);
        if (room < 1e-3)
            break;
        at += ray * room;
    }
    vec2 e = vec2(1e-3, 0);
    vec3 normal = normalize(vec3(scene(at + e.xyy), scene(at + e.yxy), scene(at + e.yyx)));
    c[gl_GlobalInvocationID.x] = vec4(pow(max(reflect(ray, normal), 0), vec3(2.2)), 1);
}
