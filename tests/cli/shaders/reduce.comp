#version 450
// The sum of the first `count` values: a tree in shared memory, then one atomic for each group.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Values { uint values[]; };
layout(binding = 1) buffer Total { uint total; };
layout(push_constant) uniform Parameters { uint count; };
shared uint partial[64];

void main()
{
    uint id = gl_LocalInvocationID.x;
    partial[id] = gl_GlobalInvocationID.x < count ? values[gl_GlobalInvocationID.x] : 0;
    for (uint reach = gl_WorkGroupSize.x / 2; reach > 0; reach /= 2) {
        barrier();
        if (id < reach)
            partial[id] += partial[id + reach];
    }
    if (id == 0)
        atomicAdd(total, partial[0]);
}
