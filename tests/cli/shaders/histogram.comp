#version 450
#extension GL_EXT_shader_8bit_storage : require
// Counts bytes in shared memory, then adds each group's counts to the result.
layout(local_size_x = 64) in;
layout(set = 1, binding = 0) buffer Counts { uint counts[256]; };
layout(set = 0, binding = 5) readonly buffer Bytes { uint8_t bytes[]; };
layout(push_constant) uniform Parameters { uint size; };
shared uint own[256];

void main()
{
    for (uint bin = gl_LocalInvocationIndex; bin < 256; bin += 64)
        own[bin] = 0;
    barrier();
    for (uint i = gl_GlobalInvocationID.x; i < size; i += gl_NumWorkGroups.x * 64)
        atomicAdd(own[uint(bytes[i])], 1);
    barrier();
    for (uint bin = gl_LocalInvocationIndex; bin < 256; bin += 64)
        atomicAdd(counts[bin], own[bin]);
}
