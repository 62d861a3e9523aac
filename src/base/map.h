/* A hash map from 64-bit keys to 32-bit ids. All zeroes is an empty map; 0 means absent. */
#pragma once

#include "base/arena.h"

typedef struct MapEntry {
    uint64_t key;
    uint32_t value;
    bool used;
} MapEntry;

typedef struct Map {
    MapEntry *entries;
    uint32_t count, capacity;
} Map;

uint32_t map_get(const Map *map, uint64_t key);

/* Where the key's value is kept, 0 if the key is new. Valid until the next insertion. */
uint32_t *map_slot(Arena *arena, Map *map, uint64_t key);

static inline uint64_t map_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}
