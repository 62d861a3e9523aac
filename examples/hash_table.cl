// Looks 64-bit keys up in a table with linear probing, whose size is a power of two. A key of 0
// marks an empty slot. The hash is the finaliser of SplitMix64.
//
//   cruller run hash_table.cl --global 2 --arg size=2 --arg keys=7,0 --arg values=70,0
//       --arg queries=7,8 --arg found=zeros:2 --print found

ulong mix_bits(ulong x)
{
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

kernel void hash_table(uint size, global const ulong *keys, global const int *values,
                       global const ulong *queries, global int *found)
{
    const ulong query = queries[get_global_id(0)];
    int result = -1;
    for (uint slot = mix_bits(query) & (size - 1); keys[slot]; slot = (slot + 1) & (size - 1)) {
        if (keys[slot] == query) {
            result = values[slot];
            break;
        }
    }
    found[get_global_id(0)] = result;
}
