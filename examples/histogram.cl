// Counts how often each byte value occurs. A group counts in local memory first, where atomic
// operations are cheap.
//
//   cruller run histogram.cl --global 128 --local 64 --arg n=1000 --arg bytes=random:1000
//       --arg counts=zeros:256 --print counts

#define BINS 256

kernel void histogram(uint n, global const uchar *bytes, global uint *counts)
{
    local uint group_counts[BINS];
    for (uint bin = get_local_id(0); bin < BINS; bin += get_local_size(0))
        group_counts[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_inc(&group_counts[bytes[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint bin = get_local_id(0); bin < BINS; bin += get_local_size(0))
        if (group_counts[bin] != 0)
            atomic_add(&counts[bin], group_counts[bin]);
}
