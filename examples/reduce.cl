// Adds up n integers. Each group folds its share in local memory, and adds that to the total.
// The group's size is a power of two, and `partial` has an int for each work-item.
//
//   cruller run reduce.cl --global 128 --local 64 --arg n=1000 --arg values=range:1000
//       --arg total=zeros:1 --arg partial=local:256 --print total

kernel void reduce(uint n, global const int *values, global int *total, local int *partial)
{
    const uint item = get_local_id(0);
    int sum = 0;
    for (uint i = get_global_id(0); i < n; i += get_global_size(0))
        sum += values[i];
    partial[item] = sum;

    for (uint reach = get_local_size(0) / 2; reach > 0; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < reach)
            partial[item] += partial[item + reach];
    }
    if (item == 0)
        atomic_add(total, partial[0]);
}
