#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#define ELEMENT float
#include "common.glsl"

void main()
{
    uint i = gl_GlobalInvocationID.x;
    if (i < count)
        c[i] = scale * a[i] + b[i];
}
