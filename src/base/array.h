/* Growable arrays in an arena. All zeroes is an empty array. Growing moves the items. */
#pragma once

#include "base/arena.h"

#define ARRAY(Type)               \
    struct {                      \
        Type *items;              \
        uint32_t count, capacity; \
    }

typedef ARRAY(uint32_t) U32Array;
typedef ARRAY(const char *) StringArray;

void *array_grow(Arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t wanted,
                 size_t item_size);

/* The macros evaluate `array`, a pointer, more than once. */
#define ARRAY_RESERVE(arena, array, wanted)                                                 \
    (LIKELY((wanted) <= (array)->capacity)                                                  \
         ? (void)0                                                                          \
         : (void)((array)->items =                                                          \
                      array_grow(arena, (array)->items, (array)->count, &(array)->capacity, \
                                 wanted, sizeof *(array)->items)))

/* The item's expression must not read or change the array's count. */
#define ARRAY_PUSH(arena, array, ...)                         \
    (ARRAY_RESERVE(arena, array, (size_t)(array)->count + 1), \
     (void)((array)->items[(array)->count++] = (__VA_ARGS__)))

#define ARRAY_POP(array) ((array)->items[--(array)->count])
#define ARRAY_LAST(array) ((array)->items[(array)->count - 1])

/* `item` points at each item in turn. The array must not grow meanwhile. */
#define ARRAY_FOREACH(Type, item, array)                                                 \
    for (Type *item = (array)->items, *item##_end = item ? item + (array)->count : NULL; \
         item != item##_end; item++)
