/* The table of targets. */
#pragma once

#include "machine/backend.h"

typedef struct Target {
    const char *name, *description;
    const char *binary_ending; /* ".hsaco" */
    const Backend *backend;
    const void *(*find_chip)(const char *name);
    const char *const *extensions, *const *macros; /* each ended by null */
    unsigned subgroup_width;                       /* the widest */
    unsigned least_subgroup_width; /* 0 if there is only the one; else each power of two between */
    unsigned flags;                /* the most that --max-flags takes; 0 without flag registers */
    unsigned local_memory_bytes;   /* of one work-group */
    unsigned least_registers, most_registers; /* the range of --max-registers */
} Target;

/* Null past the last. The first is the default. */
const Target *target_at(size_t index);

/* Null if there is none. */
const Target *target_named(const char *name);
