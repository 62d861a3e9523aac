// --target gen9: once the two zeroes of a store shared a register, its payloads overlapped
// local size 32,1,1, argument 5
typedef struct { uchar small; short medium; uint words[5]; long large; } Settings;
kernel void test(global const uint *in, global uint *out, uint argument, const Settings settings,
                 local uint *given)
{
    local uint shared[64];
    uint item = get_local_id(0);
    for (uint k = 0; k < argument; k++) {
        if (item == 0) shared[0] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_add(shared, k + item);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] += shared[0];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    shared[item] = item * 4;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] += shared[item ^ 1];
}
