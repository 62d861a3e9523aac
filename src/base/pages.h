/* A job's memory. The system gets it back all at once, at the end.
 *
 * Touching a fresh 4 kB page costs as much as thousands of instructions, and would take a large
 * share of a compile. So memory that has been used is used again first, and a job that outgrows
 * what it gets from the heap goes on in huge pages, where the system has them.
 *
 * A small job does without: in a virtual machine, a huge page that has lain free can take 4 ms to
 * come back, which is longer than an everyday compile. */
#pragma once

#include "base/util.h"

typedef struct PageRun PageRun;
typedef struct PageGap PageGap;

/* All zeroes is a start. */
typedef struct Pages {
    PageRun *runs;
    char *next, *end; /* what is left of the mapping that is being shared out */
    PageGap *gaps;    /* what has been put back, by address, with neighbours joined */
    size_t taken;
    bool is_one_of_many; /* a host's jobs follow each other, so huge pages pay sooner */
} Pages;

/* `size` is a multiple of 16. Null if there is no memory. */
void *pages_take(Pages *pages, size_t size);

/* Any part of what was taken, for later requests. */
void pages_put_back(Pages *pages, void *start, size_t size);

/* Takes over all that `other` has, in use or not. */
void pages_adopt(Pages *pages, Pages *other);

void pages_release(Pages *pages);
