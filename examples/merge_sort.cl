// Sorts each group's keys. In every round a key finds its place in the merged run by a binary
// search of the neighbouring run. The group's size is a power of two.
//
//   cruller run merge_sort.cl --global 8 --local 8 --arg keys=5,3,8,1,9,2,7,3 --arg runs=local:32
//       --print keys

kernel void merge_sort(global uint *keys, local uint *runs)
{
    const int item = get_local_id(0), size = get_local_size(0);
    keys += get_group_id(0) * size;
    runs[item] = keys[item];
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int length = 1; length < size; length *= 2) {
        const uint key = runs[item];
        const int own = item & ~(length - 1), other = own ^ length;
        int low = 0, high = length;
        while (low < high) {
            const int middle = (low + high) / 2;
            const uint rival = runs[other + middle];
            if (rival < key || (rival == key && other < own))
                low = middle + 1;
            else
                high = middle;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        runs[min(own, other) + item - own + low] = key;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    keys[item] = runs[item];
}
