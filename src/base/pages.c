#include "base/pages.h"

#include <stdlib.h>
#include <sys/mman.h>

#define HUGE_PAGE ((size_t)2 << 20)
#define LARGEST_SHARED_MAPPING (16 * HUGE_PAGE)

/* Address checking sees only into the heap. */
#ifdef __SANITIZE_ADDRESS__
#define HEAP_ALLOWANCE SIZE_MAX
#else
#define HEAP_ALLOWANCE ((size_t)48 << 10)
#endif

struct PageRun {
    PageRun *next;
    void *mapping; /* null for a run from the heap, whose bytes follow */
    size_t mapping_size;
    _Alignas(16) char bytes[];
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

void *pages_take(Pages *pages, size_t size)
{
    pages->taken += size;
    if (pages->taken <= HEAP_ALLOWANCE) {
        PageRun *run = add_run(pages, size);
        return run ? run->bytes : NULL;
    }
    if (size >= HUGE_PAGE)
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
