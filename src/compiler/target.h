/* The table of targets. */
#pragma once

#include "machine/backend.h"

typedef struct Target {
    const char *name, *description;
    const char *binary_ending; /* ".hsaco" */
    const Backend *backend;
    const void *(*find_chip)(const char *name);
    const char *const *extensions, *const *macros; /* each ended by null */
    unsigned subgroup_width;
    unsigned least_registers, most_registers; /* the range of --max-registers */
} Target;

/* Null past the last. The first is the default. */
const Target *target_at(size_t index);

/* Null if there is none. */
const Target *target_named(const char *name);
