// Exclusive prefix sums within blocks, by Blelloch's two sweeps. A block has two values for each
// work-item of a group, whose size is a power of two. Scan `totals` too to join the blocks.
//
//   cruller run scan.cl --global 8 --local 4 --arg values=range:16 --arg sums=zeros:16
//       --arg totals=zeros:2 --arg tree=local:32 --print sums

kernel void scan(global const int *values, global int *sums, global int *totals, local int *tree)
{
    const int item = get_local_id(0), size = 2 * get_local_size(0);
    const size_t first = 2 * get_global_id(0);
    tree[2 * item] = values[first];
    tree[2 * item + 1] = values[first + 1];

    int stride = 1;
    for (int active = size / 2; active > 0; active /= 2, stride *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < active)
            tree[stride * (2 * item + 2) - 1] += tree[stride * (2 * item + 1) - 1];
    }
    if (item == 0) {
        totals[get_group_id(0)] = tree[size - 1];
        tree[size - 1] = 0;
    }
    for (int active = 1; active < size; active *= 2) {
        stride /= 2;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < active) {
            const int left = stride * (2 * item + 1) - 1, right = left + stride;
            const int carried = tree[left];
            tree[left] = tree[right];
            tree[right] += carried;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    sums[first] = tree[2 * item];
    sums[first + 1] = tree[2 * item + 1];
}
