#version 450
// C = A B for square matrices whose side is a multiple of the tile's.
layout(local_size_x_id = 0, local_size_y_id = 0, local_size_x = 16, local_size_y = 16) in;
const uint TILE = gl_WorkGroupSize.x;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
layout(binding = 3) uniform Shape { uint side; };
shared float a_tile[TILE][TILE], b_tile[TILE][TILE];

void main()
{
    uvec2 at = gl_GlobalInvocationID.xy, own = gl_LocalInvocationID.xy;
    float sum = 0;
    for (uint start = 0; start < side; start += TILE) {
        a_tile[own.y][own.x] = a[at.y * side + start + own.x];
        b_tile[own.y][own.x] = b[(start + own.y) * side + at.x];
        barrier();
        for (uint k = 0; k < TILE; k++)
            sum += a_tile[own.y][k] * b_tile[k][own.x];
        barrier();
    }
    c[at.y * side + at.x] = sum;
}
