/* Dense sets of small integers, as plain arrays of words. The owner knows the size. */
#pragma once

#include "base/arena.h"

static inline size_t bitset_words(size_t bits)
{
    return (bits + 63) / 64;
}

static inline uint64_t *bitset_create(Arena *arena, size_t bits)
{
    return ARENA_ZEROED(arena, uint64_t, bitset_words(bits));
}

static inline bool bitset_has(const uint64_t *set, uint32_t bit)
{
    return (set[bit / 64] >> (bit % 64)) & 1;
}

static inline void bitset_add(uint64_t *set, uint32_t bit)
{
    set[bit / 64] |= UINT64_C(1) << (bit % 64);
}

static inline void bitset_remove(uint64_t *set, uint32_t bit)
{
    set[bit / 64] &= ~(UINT64_C(1) << (bit % 64));
}

/* The first member at or after `from`, or `bits` if there is none. */
static inline uint32_t bitset_next(const uint64_t *set, uint32_t from, uint32_t bits)
{
    for (; from < bits; from = (from | 63) + 1) {
        uint64_t rest = set[from / 64] >> (from % 64);
        if (rest)
            return MIN(from + trailing_zeros(rest), bits);
    }
    return bits;
}

#define BITSET_FOREACH(bit, set, bits)                           \
    for (uint32_t bit = bitset_next(set, 0, bits); bit < (bits); \
         bit = bitset_next(set, bit + 1, bits))
