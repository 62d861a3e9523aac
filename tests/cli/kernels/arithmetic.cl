// Integer operations on the type T, whose unsigned twin is U. Rows of `out` are operations.

#define BITS (8 * sizeof(T))

static void operate(T a, T b, global T *out, size_t row)
{
    const U amount = (U)b % BITS;
    const T results[] = {
        a / b,
        a % b,
        a / 7,
        a % 10,
        a / 16,
        (ulong)a * (ulong)b,
        (U)a - (U)b,
        a >> amount,
        (ulong)a << amount,
        rotate(a, b),
        mul_hi(a, b),
        min(a, b),
        clz(a),
        popcount(a),
        a < b,
        add_sat(a, b),
    };
    for (uint i = 0; i < sizeof results / sizeof results[0]; i++)
        out[i * row] = results[i];
}

kernel void per_lane(global const T *restrict a, global const T *restrict b, global T *out)
{
    const size_t i = get_global_id(0);
    operate(a[i], b[i], out + i, get_global_size(0));
}

kernel void per_group(global const T *restrict a, global const T *restrict b, global T *out)
{
    const size_t i = get_group_id(0);
    operate(a[i], b[i], out + i, get_num_groups(0));
}
