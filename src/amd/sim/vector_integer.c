/* Turns vector_integer.def into loops over lanes. */
#include "amd/sim/vector_ops.h"
#include "sim/bit_math.h"

#include <stdlib.h>

static inline uint32_t saturate(int64_t value, int64_t least, int64_t most)
{
    return (uint32_t)MIN(MAX(value, least), most);
}

#define saturate_U16(value) saturate(value, 0, UINT16_MAX)
#define saturate_I16(value) saturate(value, INT16_MIN, INT16_MAX)
#define saturate_U32(value) saturate(value, 0, UINT32_MAX)
#define saturate_I32(value) saturate(value, INT32_MIN, INT32_MAX)

SIM_INLINE uint32_t funnel_shift(uint32_t high, uint32_t low, uint32_t count)
{
    return low >> count | high << 1 << (31 - count);
}

SIM_INLINE int64_t product_u24(uint32_t a, uint32_t b)
{
    return (int64_t)(a & 0xffffff) * (b & 0xffffff);
}

SIM_INLINE int64_t product_i24(uint32_t a, uint32_t b)
{
    return (int64_t)((int32_t)(a << 8) >> 8) * ((int32_t)(b << 8) >> 8);
}

/* Bit 64 of the exact sum. */
static inline bool is_sum_negative(int64_t a, int64_t b)
{
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? a < 0 : sum < 0;
}

static uint32_t permute_bytes(uint64_t bytes, uint32_t selectors)
{
    uint32_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        unsigned selector = selectors >> shift & 0xff;
        uint32_t byte = selector < 8    ? bytes >> (8 * selector) & 0xff
                        : selector < 12 ? (bytes >> (16 * (selector - 8) + 15) & 1) * 0xff
                                        : (selector > 12) * 0xff;
        result |= byte << shift;
    }
    return result;
}

static uint32_t average_bytes(uint32_t a, uint32_t b, uint32_t rounding)
{
    uint32_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += 8)
        result |= ((a >> shift & 0xff) + (b >> shift & 0xff) + (rounding >> shift & 1)) / 2
                  << shift;
    return result;
}

static int64_t part_of(uint32_t word, unsigned shift, unsigned bits, bool is_signed)
{
    return is_signed ? signed_field(word, shift, bits) : (int64_t)(word >> shift & low_mask(bits));
}

static int64_t sum_of_differences(uint32_t a, uint32_t b, unsigned bits, bool skips_zeroes)
{
    int64_t sum = 0;
    for (unsigned shift = 0; shift < 32; shift += bits)
        if (!skips_zeroes || part_of(b, shift, bits, false))
            sum += llabs(part_of(a, shift, bits, false) - part_of(b, shift, bits, false));
    return sum;
}

static int64_t dot_product(uint32_t a, uint32_t b, unsigned bits, unsigned signed_sources)
{
    int64_t sum = 0;
    for (unsigned shift = 0; shift < 32; shift += bits)
        sum += part_of(a, shift, bits, signed_sources & 1) *
               part_of(b, shift, bits, signed_sources & 2);
    return sum;
}

SIM_VECTORISED(compute, (const LaneContext *x, const Lanes *const *in, Lanes *restrict out),
               (x, in, out))
{
    switch (x->op) {
#define OP CASE_OP
#define OP_FLAG CASE_OP_FLAG
#define OP_CLAMP CASE_OP
#include "amd/sim/vector_integer.def"
    default:
        break;
    }
}

static void compute_saturated(const LaneContext *x, const Lanes *const *in, Lanes *restrict out)
{
    switch (x->op) {
#define OP(...)
#define OP_FLAG(...)
#define OP_CLAMP(id, kind, R, A, B, C, value) CASE_OP(id, kind, R, A, B, C, saturate_##R(value))
#include "amd/sim/vector_integer.def"
    default:
        break;
    }
}

LaneFunction *vector_integer_op(const LaneContext *context, VectorSemantics *semantics)
{
    static const VectorSemantics rows[AMD_OP_COUNT] = {
#define OP(id, kind, R, A, B, C, ...) SEMANTICS_ROW(id, kind, R, A, B, C, false)
#define OP_FLAG OP
#define OP_CLAMP(id, kind, R, A, B, C, ...) SEMANTICS_ROW(id, kind, R, A, B, C, true)
#include "amd/sim/vector_integer.def"
    };
    *semantics = rows[context->op];
    if (context->clamps)
        return semantics->can_saturate ? compute_saturated : NULL;
    return semantics->kind ? compute : NULL;
}
