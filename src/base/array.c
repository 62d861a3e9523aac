#include "base/array.h"

/* Most lists of instructions hold one or two, and there may be a million of them. */
#define LARGE_ITEM 32

void *array_grow(Arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t wanted,
                 size_t item_size)
{
    if (wanted > UINT32_MAX / 2)
        job_out_of_memory(arena->job);
    size_t least = item_size < LARGE_ITEM ? 4 : 1;
    size_t grown = MAX(MAX(wanted, (size_t)*capacity * 2), least);
    void *moved = arena_alloc(arena, grown * item_size);
    if (count)
        memcpy(moved, items, count * item_size);
    *capacity = (uint32_t)grown;
    return moved;
}
