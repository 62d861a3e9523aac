/* For other compilers' front ends: what OpenCL C has that a shader doesn't. */
typedef struct { char tag; int4 v; short list[3]; } Record;
constant int table[4] = {10, 20, 30, 40};
constant int *constant second = &table[1];

__attribute__((noinline)) Record doubled(Record record)
{
    record.v *= 2;
    return record;
}

kernel void translated(global int *out, Record record, local int *shared, float4 x)
{
    int id = get_local_id(0), n = id, steps = 0;
    local int *volatile none = 0, *volatile start = shared;
    start[id] = id * id;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id & 1) /* a loop with two entries */
        goto inside;
    while (n < 20) {
        n += 3;
    inside:
        n += table[id & 3] / 10;
        steps++;
    }
    out += 6 * id;
    out[0] = steps;
    out[1] = shared[3 - id] + *second + !none + !start;
    int twice = doubled(record).v.y;
    out[2] = twice + record.v.y + record.list[id % 3];
    out[3] = convert_uchar_sat_rtp(x.y * 100 * id) + (int)fmax(x.x, x.z);
    out[4] = abs_diff(id, -1) + min((uint)-id, 7u) + upsample((char)-1, (uchar)id);
    switch ((long)id << 32) {
    case 1L << 32: out[5] = atomic_inc(&shared[4]) * 0 + 5; break;
    case 2L << 32: vstore2((short2)(1, 2), 0, (global short *)&out[5]); break;
    default: out[5] = -get_global_size(id + 3);
    }
}
