/* Bytes that know their poison (see sim/poison.h): registers and scratch memory. */
#pragma once

#include "base/arena.h"
#include "sim/poison.h"

/* Reads may reach this far past the end. */
#define CELLS_SLACK 64

typedef struct Cells {
    uint8_t *value, *poison;
    uint8_t *computed; /* not 0 where poison has been through arithmetic; stale where none is */
} Cells;

/* Up to eight of them. */
typedef struct Element {
    uint64_t bits, poison, computed;
} Element;

static inline Cells cells_create(Arena *arena, size_t size)
{
    size += CELLS_SLACK;
    return (Cells){arena_alloc(arena, size), arena_alloc(arena, size), arena_alloc(arena, size)};
}

static inline void cells_fill_with_poison(const Cells *cells, size_t begin, size_t end)
{
    memset(cells->value + begin, SIM_JUNK_BYTE, end - begin);
    memset(cells->poison + begin, UINT8_MAX, end - begin);
    memset(cells->computed + begin, 0, end - begin);
}

static inline uint64_t load_bytes(const uint8_t *from, unsigned size)
{
    uint64_t bits = 0;
    if (LIKELY(size == 4))
        memcpy(&bits, from, 4);
    else if (size == 8)
        memcpy(&bits, from, 8);
    else if (size == 2)
        memcpy(&bits, from, 2);
    else
        bits = *from;
    return bits;
}

static inline void store_bytes(uint8_t *to, unsigned size, uint64_t bits)
{
    if (LIKELY(size == 4))
        memcpy(to, &bits, 4);
    else if (size == 8)
        memcpy(to, &bits, 8);
    else if (size == 2)
        memcpy(to, &bits, 2);
    else
        *to = (uint8_t)bits;
}

/* `size` is 1, 2, 4 or 8, here and above. */
static inline Element cells_get(const Cells *cells, size_t at, unsigned size)
{
    Element element = {load_bytes(cells->value + at, size), load_bytes(cells->poison + at, size),
                       0};
    if (UNLIKELY(element.poison))
        element.computed = load_bytes(cells->computed + at, size) & element.poison;
    return element;
}

static inline void cells_set(const Cells *cells, size_t at, unsigned size, Element element)
{
    store_bytes(cells->value + at, size, element.bits);
    store_bytes(cells->poison + at, size, element.poison);
    if (UNLIKELY(element.poison))
        store_bytes(cells->computed + at, size, element.computed);
}

static inline void cells_write(const Cells *cells, size_t at, const void *bytes, size_t size)
{
    memcpy(cells->value + at, bytes, size);
    memset(cells->poison + at, 0, size);
}
