/* A job's memory, as the system gives it. It is only ever handed back all at once.
 *
 * Touching a fresh 4 kB page costs as much as thousands of instructions, and would take a large
 * share of a compile. One huge page costs about as much as forty small ones, so a job that outgrows
 * a little memory from the heap goes on in huge pages, where the system has them. */
#pragma once

#include "base/util.h"

typedef struct PageRun PageRun;

/* All zeroes is a start. */
typedef struct Pages {
    PageRun *runs;
    char *next, *end; /* what is left of the mapping that is being shared out */
    size_t taken;
} Pages;

/* `size` is a multiple of 16. Null if there is no memory. */
void *pages_take(Pages *pages, size_t size);

void pages_release(Pages *pages);
