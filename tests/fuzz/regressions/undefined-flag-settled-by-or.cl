// --target xe-lp: the simulator took an undefined flag for poison though an `or` settled it
// local size 40,1,1, argument 3718093773, axis 0, offset 5
// extras:
// options: -cl-fp32-correctly-rounded-divide-sqrt
#pragma OPENCL FP_CONTRACT OFF
typedef struct { uchar small; short medium; uint words[5]; long large; } Settings;
typedef struct {
    int f0[3];
    union { uint word; ushort halves[2]; uchar4 bytes; } both;
} Record;
__attribute__((noinline)) uint function0(global const uint *in, global uint *out, local uint *shared, uint argument, Record *pointed, Record copied, uint p0, uint p1)
{
    uint item = get_local_id(0) + get_local_size(0) * (get_local_id(1) + 1 * get_local_id(2));
    uint group = get_group_id(0);
    global uint *row = out + 16 + ((size_t)group * 40 + item) * 32;
    uint path = 1;
    row[8] += path;
    return 0u;
}
kernel void test(global const uint *in, global uint *out, uint argument,
                 const Settings settings, local uint *given)
{
    local uint *shared = given;
    uint item = get_local_id(0) + get_local_size(0) * (get_local_id(1) + 1 * get_local_id(2));
    uint group = get_group_id(0);
    global uint *row = out + 16 + ((size_t)group * 40 + item) * 32;
    local uint *own = shared + 40 + item * 3;
    bool u44 = ((in[181] & 4u) != 0);
    bool v55 = true;
    Record second = {{((int)0u)}};
    own[0] = own[1] = own[2] = item;
    {
        bool late71;
        bool has_late71 = (row[3] % 5u > 2u);
        if (has_late71) late71 = (u44 || (((uint)get_num_groups(argument % 3u) & 1) != 0));
        if (has_late71) v55 = late71;
    }
    { uint got = function0(in, out, shared, argument, &second, second, 0u, 0u); row[1] = got; }
    row[19] += ((uint)v55);
    row[19] += 1u;
}
