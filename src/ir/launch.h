/* One run of a kernel, as the IR interpreter and every simulator take it. */
#pragma once

#include "base/buffer.h"
#include "ir/kernel.h"

typedef struct LaunchBuffer {
    void *bytes;
    size_t size;
} LaunchBuffer;

#define LAUNCH_NULL_BUFFER UINT32_MAX

/* The kernel's signature says which fields count. */
typedef struct LaunchArg {
    uint32_t buffer;   /* a global or constant pointer: which buffer, or LAUNCH_NULL_BUFFER, */
    size_t offset;     /* and how far into it */
    size_t size;       /* a local pointer: the bytes to set aside; a value: its size, */
    const void *bytes; /* and its bytes */
} LaunchArg;

typedef struct Launch {
    unsigned dimensions;
    uint32_t global_size[3], local_size[3]; /* 1 in unused dimensions; local divides global */
    uint64_t global_offset[3];
    const LaunchArg *args; /* one for each of the signature's */
    const LaunchBuffer *buffers;
    uint32_t buffer_count;
    uint64_t instruction_limit; /* for one wave, or one interpreted work-item; 0 for the default */
    unsigned threads;           /* 0 for one a processor */
    uint64_t perturb_seed;      /* not 0: approximate instructions err as far as they may */

    /* Results. A fault is an error in the job's diagnostics. */
    Buffer *printed; /* what printf wrote; may be null */
    uint64_t instructions, cycles;
} Launch;

/* Where a kernel sees a buffer. They lie far apart, so that a stray access meets nothing, and
 * start just under a multiple of 2^32, so that a lost carry shows. */
#define LAUNCH_BUFFER_SPACING_LOG2 36

static inline uint64_t launch_buffer_address(uint32_t buffer)
{
    return ((uint64_t)(buffer + 16) << LAUNCH_BUFFER_SPACING_LOG2) + UINT64_C(0xffffff80);
}
