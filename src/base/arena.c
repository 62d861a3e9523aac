#include "base/arena.h"

/* With address checking each block gets a chunk of its own, and the rest of that is poisoned. An
 * arena then never has room, so arena_alloc() needs no second form. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define RED_ZONE 16
#else
#define RED_ZONE 0
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#endif

/* A small chunk is a power of two, and waits for the next request of its size when it is handed
 * back. A large one fits its block, and goes back to the pages. Poisoned memory can't go there. */
struct ArenaChunk {
    ArenaChunk *next;
    size_t size;
};

enum {
    FIRST_CHUNK = 4 << 10,
    USUAL_CHUNK = 64 << 10
};

static bool is_small(size_t size)
{
    return RED_ZONE || size < USUAL_CHUNK;
}

/* Of at least that size. */
static ArenaChunk *take_chunk(Job *job, size_t size)
{
    unsigned size_log2 = log2_floor(size - 1) + 1;
    ArenaChunk *chunk = job->spare_chunks[size_log2];
    if (chunk) {
        job->spare_chunks[size_log2] = chunk->next;
        return chunk;
    }
    size = is_small(size) ? (size_t)1 << size_log2 : align_up(size, FIRST_CHUNK);
    chunk = pages_take(&job->pages, size);
    if (!chunk)
        job_out_of_memory(job);
    chunk->size = size;
    return chunk;
}

static void hand_back(Job *job, ArenaChunk *chunk)
{
    if (!is_small(chunk->size)) {
        pages_put_back(&job->pages, chunk, chunk->size);
        return;
    }
    ArenaChunk **spare = &job->spare_chunks[log2_floor(chunk->size)];
    chunk->next = *spare;
    *spare = chunk;
}

static char *chunk_end(ArenaChunk *chunk)
{
    return (char *)chunk + chunk->size;
}

/* Leaves only `size` bytes at `block` in use. */
static void poison_around(ArenaChunk *chunk, void *block, size_t size)
{
    ASAN_POISON_MEMORY_REGION(chunk + 1, chunk_end(chunk) - (char *)(chunk + 1));
    ASAN_UNPOISON_MEMORY_REGION(block, size);
}

static void enlist(Job *job, Arena *arena)
{
    arena->job = job;
    arena->newer = NULL;
    arena->older = job->arenas;
    if (job->arenas)
        job->arenas->newer = arena;
    job->arenas = arena;
}

Arena *arena_create(Job *job)
{
    ArenaChunk *chunk = take_chunk(job, FIRST_CHUNK);
    chunk->next = NULL;
    Arena *arena = (Arena *)(chunk + 1);
    poison_around(chunk, arena, sizeof *arena);
    *arena = (Arena){.next = (char *)(arena + 1),
                     .end = RED_ZONE ? (char *)(arena + 1) : chunk_end(chunk),
                     .chunks = chunk};
    enlist(job, arena);
    return arena;
}

void arena_destroy(Arena *arena)
{
    Job *job = arena->job;
    *(arena->newer ? &arena->newer->older : &job->arenas) = arena->older;
    if (arena->older)
        arena->older->newer = arena->newer;
    for (ArenaChunk *chunk = arena->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        poison_around(chunk, chunk, 0);
        hand_back(job, chunk);
    }
}

void arena_adopt_all(Job *job, Job *other)
{
    while (other->arenas) {
        Arena *arena = other->arenas;
        other->arenas = arena->older;
        enlist(job, arena);
    }
    for (unsigned size_log2 = 0; size_log2 < JOB_CHUNK_CLASSES; size_log2++) {
        for (ArenaChunk *chunk; (chunk = other->spare_chunks[size_log2]);) {
            other->spare_chunks[size_log2] = chunk->next;
            hand_back(job, chunk);
        }
    }
    pages_adopt(&job->pages, &other->pages);
}

void arena_release_all(Job *job)
{
    while (job->arenas)
        arena_destroy(job->arenas);
    memset(job->spare_chunks, 0, sizeof job->spare_chunks);
    pages_release(&job->pages);
}

void *arena_alloc_slow(Arena *arena, size_t size)
{
    if (size >> (JOB_CHUNK_CLASSES - 2))
        job_out_of_memory(arena->job);
    size_t padded = align_up(size, 8) + RED_ZONE;
    size_t needed = padded + sizeof(ArenaChunk);
    size_t usual = MIN(arena->chunks->size * 4, (size_t)USUAL_CHUNK);
    ArenaChunk *chunk = take_chunk(arena->job, RED_ZONE ? needed : MAX(needed, usual));
    chunk->next = arena->chunks;
    arena->chunks = chunk;

    char *block = (char *)(chunk + 1) + RED_ZONE;
    poison_around(chunk, block, size);
    if (!RED_ZONE && chunk_end(chunk) - (block + padded) > arena->end - arena->next) {
        arena->next = block + padded;
        arena->end = chunk_end(chunk);
    }
    return block;
}

void *arena_copy(Arena *arena, const void *bytes, size_t size)
{
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_string(Arena *arena, const char *chars, size_t length)
{
    char *copy = arena_alloc(arena, length + 1);
    if (length)
        memcpy(copy, chars, length);
    copy[length] = '\0';
    return copy;
}
