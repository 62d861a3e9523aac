/* Bit operations that the simulated ALUs share. */
#pragma once

#include "base/util.h"

#define NO_BIT UINT32_MAX

static inline uint32_t first_one_from_top(uint64_t value, unsigned bits)
{
    return value ? bits - 1 - log2_floor(value) : NO_BIT;
}

static inline uint32_t first_one_from_bottom(uint64_t value)
{
    return value ? trailing_zeros(value) : NO_BIT;
}

static inline uint32_t first_unlike_sign(int64_t value, unsigned bits)
{
    return first_one_from_top((uint64_t)(value < 0 ? ~value : value), bits);
}

static inline uint32_t count_ones(uint64_t value)
{
    return (uint32_t)__builtin_popcountll(value);
}

static inline uint32_t reverse_bits(uint32_t value)
{
    value = __builtin_bswap32(value);
    value = (value & 0xf0f0f0f0) >> 4 | (value & 0x0f0f0f0f) << 4;
    value = (value & 0xcccccccc) >> 2 | (value & 0x33333333) << 2;
    return (value & 0xaaaaaaaa) >> 1 | (value & 0x55555555) << 1;
}

static inline int64_t signed_field(int64_t value, unsigned offset, unsigned width)
{
    return width ? sign_extend((uint64_t)(value >> offset), MIN(width, 64)) : 0;
}
