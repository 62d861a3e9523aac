// c = a * b for row-major matrices: a is m by k, b is k by n. All three sizes are multiples of 32.
//
// A group of 8 by 8 work-items makes a 32 by 32 tile of c. It stages tiles of a and b in local
// memory, and each work-item keeps a 4 by 4 patch of sums in registers. Launch n/4 by m/4 items:
//
//   cruller run gemm.cl --global 8,8 --local 8,8 --arg n=32 --arg k=32 --arg a=range:1024
//       --arg b=range:1024 --arg c=zeros:1024 --print c

#define SIDE 8
#define PATCH 4
#define TILE (SIDE * PATCH)

kernel __attribute__((reqd_work_group_size(SIDE, SIDE, 1)))
void gemm(uint n, uint k, global const float *restrict a, global const float *restrict b,
          global float *restrict c)
{
    local float a_tile[TILE][TILE];
    local float4 b_tile[TILE][SIDE];
    const uint x = get_local_id(0), y = get_local_id(1);
    const uint column = get_global_id(0) * PATCH, first_row = get_global_id(1) * PATCH;

    float4 sums[PATCH] = {0};
    for (uint start = 0; start < k; start += TILE) {
        for (uint i = 0; i < PATCH; i++) {
            const uint row = y * PATCH + i;
            vstore4(vload4(x, a + (first_row + i) * k + start), x, a_tile[row]);
            b_tile[row][x] = vload4(0, b + (start + row) * n + column);
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        for (uint step = 0; step < TILE; step++)
            for (uint i = 0; i < PATCH; i++)
                sums[i] += a_tile[y * PATCH + i][step] * b_tile[step][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    for (uint i = 0; i < PATCH; i++)
        vstore4(sums[i], 0, c + (first_row + i) * n + column);
}
