/* Sixteen characters at a time. Comparing a block gives all ones in each place that matches. */
#pragma once

#include "base/util.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    BLOCK_SIZE = 16
};

typedef uint8_t Block __attribute__((vector_size(BLOCK_SIZE)));
typedef int8_t BlockMatches __attribute__((vector_size(BLOCK_SIZE)));

static inline Block block_load(const char *at)
{
    Block block;
    memcpy(&block, at, sizeof block);
    return block;
}

/* Reads nothing at or after `end`: the missing characters are zero. */
static inline Block block_load_before(const char *at, const char *end)
{
    if (LIKELY(end - at >= BLOCK_SIZE))
        return block_load(at);
    Block block = {0};
    memcpy(&block, at, (size_t)(end - at));
    return block;
}

/* The place of the first match, or BLOCK_SIZE. */
static inline unsigned block_first(BlockMatches matches)
{
#ifdef __SSE2__
    return trailing_zeros((unsigned)_mm_movemask_epi8((__m128i)matches) | 1U << BLOCK_SIZE);
#else
    unsigned place = 0;
    while (place < BLOCK_SIZE && !matches[place])
        place++;
    return place;
#endif
}

/* The first `count` characters, then zeroes. */
static inline Block block_prefix(Block block, unsigned count)
{
    static const int8_t masks[2 * BLOCK_SIZE] = {-1, -1, -1, -1, -1, -1, -1, -1,
                                                 -1, -1, -1, -1, -1, -1, -1, -1};
    return block & block_load((const char *)masks + BLOCK_SIZE - count);
}
