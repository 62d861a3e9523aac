#include "sim/approximate.h"

#include "base/float_bits.h"

#include <math.h>

static uint32_t noise_for(double exact, uint64_t seed)
{
    return hash_u64(double_to_bits(exact) + hash_u64(seed) * UINT64_C(0x100000001b3));
}

double sim_perturb(double exact, double bound, uint64_t seed)
{
    if (!seed || exact == 0 || !isfinite(exact))
        return exact;
    uint32_t noise = noise_for(exact, seed);
    double share = noise >> 31 ? 1 : (noise & 0xffffff) * 0x1p-24;
    return exact + ((noise >> 30) & 1 ? bound : -bound) * share;
}

float sim_perturb_float(double exact, uint64_t seed)
{
    float nearest = (float)exact;
    if (!seed || nearest == exact || !isnormal(nearest) || noise_for(exact, seed) >> 31)
        return nearest;
    float other = nextafterf(nearest, exact > nearest ? INFINITY : -INFINITY);
    return isnormal(other) ? other : nearest;
}
