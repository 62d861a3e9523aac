// AES-128 in counter mode, by hashcat's routines, with a key for each work-item.

#include "inc_vendor.h"
#include "inc_types.h"
#include "inc_platform.cl"
#include "inc_common.cl"
#include "inc_cipher_aes.cl"

kernel void aes(global const u32 *keys, u32 blocks, global uint4 *data)
{
    local u32 tables[5][256];
    for (u32 i = get_local_id(0); i < 256; i += get_local_size(0)) {
        tables[0][i] = te0[i];
        tables[1][i] = te1[i];
        tables[2][i] = te2[i];
        tables[3][i] = te3[i];
        tables[4][i] = te4[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const size_t item = get_global_id(0);
    u32 key[4], schedule[44];
    for (int i = 0; i < 4; i++)
        key[i] = keys[4 * item + i];
    aes128_set_encrypt_key(schedule, key, tables[0], tables[1], tables[2], tables[3]);

    for (u32 block = 0; block < blocks; block++) {
        const u32 counter[4] = {block};
        u32 pad[4];
        aes128_encrypt(schedule, counter, pad, tables[0], tables[1], tables[2], tables[3], tables[4]);
        data[item * blocks + block] ^= vload4(0, pad);
    }
}
