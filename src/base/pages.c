#include "base/pages.h"

#include <stdlib.h>
#include <sys/mman.h>

#define HUGE_PAGE ((size_t)2 << 20)
#define LARGEST_SHARED_MAPPING (16 * HUGE_PAGE)

/* Address checking sees only into the heap. */
#ifdef __SANITIZE_ADDRESS__
#define HEAP_ALLOWANCE(pages) SIZE_MAX
#else
#define HEAP_ALLOWANCE(pages) ((size_t)((pages)->is_one_of_many ? 768 : 4096) << 10)
#endif

struct PageRun {
    PageRun *next;
    void *mapping; /* null for a run from the heap, whose bytes follow */
    size_t mapping_size;
    _Alignas(16) char bytes[];
};

/* Stands at the start of the memory that it describes. */
struct PageGap {
    PageGap *next;
    size_t size;
};

static PageRun *add_run(Pages *pages, size_t size)
{
    PageRun *run = malloc(sizeof *run + size);
    if (run) {
        *run = (PageRun){.next = pages->runs};
        pages->runs = run;
    }
    return run;
}

static char *map_huge_pages(Pages *pages, size_t size)
{
    PageRun *run = add_run(pages, 0);
    if (!run)
        return NULL;
    size += HUGE_PAGE; /* room to align */
    char *mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    run->mapping = mapping;
    run->mapping_size = size;
#ifdef MADV_HUGEPAGE
    madvise(mapping, size, MADV_HUGEPAGE);
#endif
    return mapping + (-(uintptr_t)mapping & (HUGE_PAGE - 1));
}

static void *take_fresh(Pages *pages, size_t size)
{
    pages->taken += size;
    if (pages->taken <= HEAP_ALLOWANCE(pages)) {
        PageRun *run = add_run(pages, size);
        return run ? run->bytes : NULL;
    }
    if (size >= LARGEST_SHARED_MAPPING / 2)
        return map_huge_pages(pages, size);
    if (size > (size_t)(pages->end - pages->next)) {
        size_t mapped = MIN(align_up(4 * pages->taken, HUGE_PAGE), LARGEST_SHARED_MAPPING);
        char *start = map_huge_pages(pages, mapped);
        if (!start)
            return NULL;
        pages->next = start;
        pages->end = start + mapped;
    }
    pages->next += size;
    return pages->next - size;
}

void *pages_take(Pages *pages, size_t size)
{
    PageGap **link = &pages->gaps;
    while (*link && (*link)->size < size)
        link = &(*link)->next;
    PageGap *gap = *link;
    if (!gap)
        return take_fresh(pages, size);
    if (gap->size == size) {
        *link = gap->next;
    } else {
        *link = (PageGap *)((char *)gap + size);
        **link = (PageGap){gap->next, gap->size - size};
    }
    return gap;
}

static void join_next(PageGap *gap)
{
    if (gap->next && (char *)gap + gap->size == (char *)gap->next)
        *gap = (PageGap){gap->next->next, gap->size + gap->next->size};
}

void pages_put_back(Pages *pages, void *start, size_t size)
{
    PageGap *before = NULL, **link = &pages->gaps;
    for (; *link && (uintptr_t)*link < (uintptr_t)start; link = &before->next)
        before = *link;
    PageGap *gap = start;
    *gap = (PageGap){*link, size};
    *link = gap;
    join_next(gap);
    if (before)
        join_next(before);
}

void pages_adopt(Pages *pages, Pages *other)
{
    for (PageRun *run = other->runs, *next; run; run = next) {
        next = run->next;
        run->next = pages->runs;
        pages->runs = run;
    }
    for (PageGap *gap = other->gaps, *next; gap; gap = next) {
        next = gap->next;
        pages_put_back(pages, gap, gap->size);
    }
    if (other->next != other->end)
        pages_put_back(pages, other->next, (size_t)(other->end - other->next));
    pages->taken += other->taken;
    *other = (Pages){0};
}

void pages_release(Pages *pages)
{
    for (PageRun *run = pages->runs, *next; run; run = next) {
        next = run->next;
        if (run->mapping)
            munmap(run->mapping, run->mapping_size);
        free(run);
    }
    *pages = (Pages){0};
}
