/* Bump allocation. An arena belongs to a job, and hands its chunks back to it when destroyed, so a
 * short-lived arena for one pass costs almost nothing and reuses warm memory. */
#pragma once

#include "base/job.h"

struct Arena {
    char *next, *end;
    Job *job;
    ArenaChunk *chunks;
    Arena *newer, *older;
};

Arena *arena_create(Job *job);
void arena_destroy(Arena *arena);

/* Gives `job` all the memory of `other`, with its arenas. Can't fail. */
void arena_adopt_all(Job *job, Job *other);

/* For job_release(). */
void arena_release_all(Job *job);

void *arena_alloc_slow(Arena *arena, size_t size);

/* Uninitialised, 8-aligned and never null. */
static inline void *arena_alloc(Arena *arena, size_t size)
{
    if (UNLIKELY(size > (size_t)(arena->end - arena->next)))
        return arena_alloc_slow(arena, size);
    void *block = arena->next;
    arena->next += (size + 7) & ~(size_t)7;
    return block;
}

static inline void *arena_zalloc(Arena *arena, size_t size)
{
    return memset(arena_alloc(arena, size), 0, size);
}

#define ARENA_NEW(arena, Type) ((Type *)arena_zalloc(arena, sizeof(Type)))
#define ARENA_ZEROED(arena, Type, count) ((Type *)arena_zalloc(arena, sizeof(Type) * (count)))
#define ARENA_UNINIT(arena, Type, count) ((Type *)arena_alloc(arena, sizeof(Type) * (count)))

void *arena_copy(Arena *arena, const void *bytes, size_t size);

/* Copies `length` characters and adds a terminator. */
char *arena_string(Arena *arena, const char *chars, size_t length);
