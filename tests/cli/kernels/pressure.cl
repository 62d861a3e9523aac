// COUNT values live round a loop. Uniform ones depend only on the group.

static void stir(global const uint *in, global uint *out, uint rounds)
{
    uint values[COUNT];
#pragma unroll
    for (uint i = 0; i < COUNT; i++)
        values[i] = in[i];
    for (uint round = 0; round < rounds; round++) {
#pragma unroll
        for (uint i = 0; i < COUNT; i++)
            values[i] += values[(i + 7) % COUNT] ^ round;
    }
#pragma unroll
    for (uint i = 0; i < COUNT; i++)
        out[i] = values[i];
}

kernel void per_lane(global const uint *restrict in, global uint *restrict out, uint rounds)
{
    const size_t at = get_global_id(0) * COUNT;
    stir(in + at, out + at, rounds + get_global_id(0) % 3);
}

kernel void per_group(global const uint *restrict in, global uint *restrict out, uint rounds)
{
    const size_t at = get_group_id(0) * COUNT;
    stir(in + at, out + at, rounds + get_group_id(0) % 3);
}
