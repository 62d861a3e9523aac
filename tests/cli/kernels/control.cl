// Control flow on which the lanes of a wave disagree. Each kernel maps in[i] to out[i].

#define MAP(name)                                                        \
    kernel void name(global const uint *in, global uint *out, uint n)    \
    {                                                                    \
        out[get_global_id(0)] = name##_of(in[get_global_id(0)], n);      \
    }

static uint two_entries_of(uint x, uint n)
{
    uint left = x % n;
    if (x & 16)
        goto second;
first:
    x = x * 3 + 1;
    if (left-- == 0)
        return x;
second:
    x ^= x >> 5;
    if (x & 1)
        goto first;
    if (left-- != 0)
        goto second;
    return ~x;
}
MAP(two_entries)

static uint fall_through_of(uint x, uint n)
{
    for (uint round = 0; round < n; round++) {
        switch (x % 7) {
        case 0:
            x += 11;
        case 1:
            x *= 5;
            break;
        case 3:
            x += round + 1;
            continue;
        case 4:
            if (round > 5)
                return x;
        default:
            x ^= 0x55;
        }
        x >>= 1;
    }
    return x + 1;
}
MAP(fall_through)

static uint rotating_phis_of(uint x, uint n)
{
    uint a = x, b = n, c = 3;
    bool p = x & 1, q = false;
    for (uint round = 0; round < x % 13; round++) {
        uint old_a = a;
        bool old_p = p;
        a = b, b = c, c = old_a;
        p = q, q = old_p;
    }
    return a + 3 * b + 5 * c + (p ? 100 : 0) + (q ? 1000 : 0);
}
MAP(rotating_phis)

static uint nested_exits_of(uint x, uint n)
{
    uint sum = 0;
    for (uint i = 0; i < n; i++) {
        if ((x >> i & 3) == 0)
            continue;
        uint j = 0;
        do {
            if ((x + i * j) % 29 == 0)
                return sum + i;
            if (j > i || (j & 1 && x >> j & 1))
                break;
            sum += i * j + 1;
        } while (++j < 6);
        if (sum > x % 200)
            break;
    }
    return sum << 8;
}
MAP(nested_exits)

// Each arm's value is uniform, and which arm a lane takes is not.
static uint uniform_arms_of(uint x, uint n)
{
    uint value = n;
    if (x & 1) {
        for (uint i = 0; i < n; i++)
            value = value * 7 + i;
    } else if (x & 2) {
        value = 1000 / n;
    }
    return value;
}
MAP(uniform_arms)
