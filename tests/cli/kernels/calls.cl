// Functions that stay real calls. Each kernel maps in[i] to out[i], in groups of 48.

#define CALLED __attribute__((noinline)) static

#define MAP(name)                                                     \
    kernel void name(global const uint *in, global uint *out, uint n) \
    {                                                                 \
        out[get_global_id(0)] = name##_of(in[get_global_id(0)], n);   \
    }

CALLED uint mix(uint a, uint b)
{
    for (uint i = 0; i < (b & 3); i++)
        a = rotate(a, 7u) + (a ^ b) * 0x9e3779b9u;
    return a + 1;
}

CALLED uint either(uint a, uint b)
{
    if (a & 1)
        return mix(a, b) + 1;
    return a & 2 ? mix(b, a) * b : a;
}

// The other arm's lanes keep their values in the registers that the callee writes.
static uint divergent_of(uint x, uint n)
{
    uint kept = x * 3, sum = 0;
    for (uint i = 0; i < x % 5; i++) {
        if (x >> i & 4)
            sum += either(x + i, n);
        else if (x >> i & 8)
            break;
        else
            kept ^= mix(sum, i);
    }
    return sum + kept;
}
MAP(divergent)

CALLED bool is_before(char a, ushort b, bool inverted, ulong unread, long c)
{
    return (a + b < c >> 44) != inverted;
}

CALLED char halve(char a) { return a / 2; }
CALLED ulong square(ulong a) { return a * a; }
CALLED float3 turn(float3 v) { return v.yzx - v; }
CALLED void nothing(void) {}

static uint types_of(uint x, uint n)
{
    nothing();
    ulong wide = square(upsample(x, n));
    float3 v = turn(convert_float3((uint3)(x >> 20, x & 255, n)));
    return is_before(x, x >> 8, x & 64, 0, wide) + halve(x) * 2 + (wide >> 31) + (int)(v.x * v.z);
}
MAP(types)

// More words go in, and come out, than any target has registers for.
CALLED ulong16 wide(ulong16 a, ulong16 b, ulong16 c, uint x)
{
    return x & 16 ? a + b.sfedcba9876543210 : (a ^ c) + mix(x, 1);
}

static uint many_words_of(uint x, uint n)
{
    ulong16 a = (ulong16)(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16) * x << n;
    ulong16 b = wide(wide(a, a >> 3, ~a, x), a, a << 9, x >> 1);
    ulong4 folded = b.lo.lo + 3 * b.lo.hi + 5 * b.hi.lo + 7 * b.hi.hi;
    return (folded.x + 2 * folded.y + 3 * folded.z + 4 * folded.w) >> 9;
}
MAP(many_words)

typedef struct {
    uint values[9];
    uchar count;
} List;

CALLED void push(List *list, uint value)
{
    uint own[5] = {value, value + 1, value * 3, ~value, 5};
    list->values[list->count++ % 9] = own[value % 5];
}

CALLED List doubled(List list)
{
    for (uint i = list.count; i--;)
        push(&list, list.values[i] * 2);
    return list;
}

static uint private_memory_of(uint x, uint n)
{
    List list = {{0}, 0};
    for (uint i = 0; i <= x % 4; i++)
        push(&list, x + i);
    List longer = doubled(list);
    return longer.values[x % 7] + longer.count + 3 * list.values[n % 2] + list.count;
}
MAP(private_memory)

CALLED uint neighbour(local uint *shared, uint value)
{
    shared[get_local_id(0)] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint other = shared[(get_local_id(0) + 37) % get_local_size(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    return other;
}

CALLED uint far_neighbour(local uint *shared, uint value)
{
    return neighbour(shared, neighbour(shared, value) + get_group_id(0)) + get_num_groups(0);
}

kernel void barriers(global const uint *in, global uint *out, uint n)
{
    local uint shared[48];
    uint value = in[get_global_id(0)];
    for (uint i = 0; i < n % 4; i++)
        value += far_neighbour(shared, value);
    out[get_global_id(0)] = value;
}

constant uint primes[] = {2, 3, 5, 7, 11, 13, 17, 19};

CALLED void scale(global uint *at, uint by) { *at *= primes[by % 8]; }

// No load may move across a call that writes, or take an older value.
kernel void global_memory(global const uint *in, global uint *out, uint n)
{
    global uint *own = out + get_global_id(0);
    *own = in[get_global_id(0)];
    for (uint i = 0; i < n; i++) {
        uint before = *own;
        scale(own, before);
        *own += before;
    }
}

// Spills of every kind at three levels, each with values alive across its calls.
#define CROWDED(name, inner)                                          \
    CALLED uint name(uint x)                                          \
    {                                                                 \
        uint lane[COUNT], wave[COUNT];                                \
        _Pragma("unroll") for (uint i = 0; i < COUNT; i++) {          \
            lane[i] = x = x * 5 + i;                                  \
            wave[i] = (i ? wave[i - 1] : get_group_id(0)) * 33 + 1;   \
        }                                                             \
        uint seed = get_work_dim();                                   \
        _Pragma("unroll") for (uint i = 0; i < COUNT; i++)            \
            wave[i] = primes[(i + seed) % 8] + (wave[i] ^ seed);     \
        if (x & 32)                                                   \
            x = inner;                                                \
        _Pragma("unroll") for (uint i = COUNT; i--;)                  \
            x = rotate(x, 3u) + (x > lane[i] ? lane[i] : wave[i]);    \
        return x;                                                     \
    }
CROWDED(innermost, ~x)
CROWDED(middle, innermost(x))
CROWDED(outermost, middle(x) + innermost(~x))

kernel void crowded(global const uint *in, global uint *out, uint n)
{
    uint uniform[COUNT], x = in[get_global_id(0)];
    _Pragma("unroll") for (uint i = 0; i < COUNT; i++)
        uniform[i] = n = n * 7 + (n >> 3);
    uint kept = x * x;
    x = x & 1 ? outermost(x) : kept + middle(x + 1);
    _Pragma("unroll") for (uint i = COUNT; i--;)
        x = x * 3 ^ uniform[i];
    out[get_global_id(0)] = x;
}
