// Packs the values above a threshold at the front of each block of 128, in order. A prefix sum of
// the flags, by Hillis and Steele's method, gives each its place.
//
//   cruller run compact.cl --global 128 --arg threshold=0.9 --arg values=random:128
//       --arg kept=zeros:128 --arg counts=zeros:1 --print counts

#define BLOCK 128

kernel __attribute__((reqd_work_group_size(BLOCK, 1, 1)))
void compact(float threshold, global const float *values, global float *kept, global uint *counts)
{
    local uint places[2][BLOCK];
    const uint item = get_local_id(0);
    const float value = values[get_global_id(0)];
    const bool keep = value > threshold;

    uint side = 0;
    places[side][item] = keep;
    for (uint reach = 1; reach < BLOCK; reach <<= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint sum = places[side][item];
        if (item >= reach)
            sum += places[side][item - reach];
        side ^= 1;
        places[side][item] = sum;
    }

    if (keep)
        kept[get_group_id(0) * BLOCK + places[side][item] - 1] = value;
    if (item == BLOCK - 1)
        counts[get_group_id(0)] = places[side][item];
}
