#include "base/map.h"

static MapEntry *probe(const Map *map, uint64_t key)
{
    uint32_t mask = map->capacity - 1;
    uint32_t at = hash_u64(key * UINT64_C(0xff51afd7ed558ccd)) & mask;
    while (map->entries[at].used && map->entries[at].key != key)
        at = (at + 1) & mask;
    return &map->entries[at];
}

static void grow(Arena *arena, Map *map)
{
    Map old = *map;
    if (old.capacity > UINT32_MAX / 4)
        job_out_of_memory(arena->job);
    map->capacity = old.capacity ? old.capacity * 4 : 16;
    map->entries = ARENA_ZEROED(arena, MapEntry, map->capacity);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].used)
            *probe(map, old.entries[i].key) = old.entries[i];
}

uint32_t map_get(const Map *map, uint64_t key)
{
    return map->count ? probe(map, key)->value : 0;
}

uint32_t *map_slot(Arena *arena, Map *map, uint64_t key)
{
    if (map->count >= map->capacity - map->capacity / 4)
        grow(arena, map);
    MapEntry *entry = probe(map, key);
    if (!entry->used) {
        *entry = (MapEntry){.key = key, .used = true};
        map->count++;
    }
    return &entry->value;
}
