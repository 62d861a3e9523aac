// Aggregates, vectors and atomics in each address space.

typedef struct {
    char tag;
    long weight;
    short pair[3];
} Record;

constant uchar squares[] = {0, 1, 4, 9, 16, 25, 36, 49};

kernel void private_sort(global int *rows)
{
    global int *row = rows + get_global_id(0) * 12;
    int sorted[12];
    for (int i = 0; i < 12; i++) {
        int at = i;
        for (; at > 0 && sorted[at - 1] > row[i]; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = row[i];
    }
    for (int i = 0; i < 12; i++)
        row[i] = sorted[i];
}

kernel void local_records(global const Record *in, global long *out)
{
    local Record shared[64];
    const size_t item = get_local_id(0);
    shared[item] = in[get_global_id(0)];
    shared[item].pair[item % 3] = squares[item % 8];
    barrier(CLK_LOCAL_MEM_FENCE);
    const Record other = shared[63 - item];
    out[get_global_id(0)] = other.weight ^ (other.tag + other.pair[0] - other.pair[2]);
}

kernel void modified_argument(Record record, global long *out)
{
    const size_t item = get_global_id(0);
    record.pair[item % 3] = item;
    record.weight += record.tag;
    out[item] = record.weight + record.pair[0] + 2 * record.pair[1] + 3 * record.pair[2];
}

kernel void swizzles(global const uchar *bytes, int4 bias, global int4 *out)
{
    const size_t item = get_global_id(0);
    const uchar8 loaded = vload8(item, bytes + 1);
    int4 value = convert_int4(loaded.odd).wzyx + bias;
    value.xz = (int2)(as_int(loaded.lo), loaded.s6);
    out[item] = value > 100 ? value : -value.yyww;
}

kernel void atomics(global const int *in, global int *cells)
{
    local int group_most;
    if (get_local_id(0) == 0)
        group_most = INT_MIN;
    barrier(CLK_LOCAL_MEM_FENCE);
    const int value = in[get_global_id(0)];
    atomic_max(&group_most, value);
    atomic_min(&cells[0], value);
    atomic_xor(&cells[1], value);
    for (int seen = 0, old; (old = atomic_cmpxchg(&cells[2], seen, seen + (value & 255))) != seen;)
        seen = old;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        cells[3 + get_group_id(0)] = group_most;
}

kernel void work_items(global uint *out)
{
    const size_t at = (get_global_id(2) * get_global_size(1) + get_global_id(1)) *
                      get_global_size(0) + get_global_id(0);
    for (uint axis = 0; axis < get_work_dim(); axis++)
        out[at * 3 + axis] = get_group_id(axis) * 1000 + get_local_id(axis) * 100 +
                             get_num_groups(axis) * 10 + get_local_size(axis);
}
