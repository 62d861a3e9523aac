#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#define ELEMENT float
#include "common.glsl"

// A matrix product in which each invocation keeps SIZE x SIZE sums in registers.
shared float left[8][8 * SIZE], right[8][8 * SIZE];

void main()
{
    uint x = gl_LocalInvocationID.x % 8, y = gl_LocalInvocationID.x / 8;
    uvec2 corner = gl_WorkGroupID.xy * 8 * SIZE;
    float sums[SIZE * SIZE];
    [[unroll]] for (uint i = 0; i < SIZE * SIZE; i++)
        sums[i] = 0;
    for (uint start = 0; start < count; start += 8) {
        [[unroll]] for (uint i = 0; i < SIZE; i++) {
            left[y][8 * i + x] = a[(start + y) * count + corner.y + 8 * i + x];
            right[y][8 * i + x] = b[(start + y) * count + corner.x + 8 * i + x];
        }
        barrier();
        [[unroll]] for (uint k = 0; k < 8; k++)
            [[unroll]] for (uint i = 0; i < SIZE; i++)
                [[unroll]] for (uint j = 0; j < SIZE; j++)
                    sums[i * SIZE + j] += left[k][y * SIZE + i] * right[k][x * SIZE + j];
        barrier();
    }
    [[unroll]] for (uint i = 0; i < SIZE * SIZE; i++)
        c[(corner.y + y * SIZE + i / SIZE) * count + corner.x + x * SIZE + i % SIZE] = sums[i];
}
