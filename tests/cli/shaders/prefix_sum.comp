#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
// Each group's inclusive prefix sums: within subgroups first, then across them.
layout(local_size_x = 128) in;
layout(binding = 0) buffer Values { int values[]; };
shared int totals[128];

void main()
{
    int sum = subgroupInclusiveAdd(values[gl_GlobalInvocationID.x]);
    if (gl_SubgroupInvocationID == gl_SubgroupSize - 1)
        totals[gl_SubgroupID] = sum;
    barrier();
    for (uint earlier = 0; earlier < gl_SubgroupID; earlier++)
        sum += totals[earlier];
    values[gl_GlobalInvocationID.x] = sum;
}
