/* The statistics of a kernel, as a table. Their keys are public, in JSON and in the API. */
#pragma once

#include "ir/kernel.h"

typedef enum Vendors {
    VENDOR_AMD = 1,
    VENDOR_INTEL = 2,
    VENDOR_BOTH = VENDOR_AMD | VENDOR_INTEL,
} Vendors;

/* When a change for the worse counts as a regression. */
typedef enum Gate {
    GATE_NEVER, /* it matters only through another figure */
    GATE_TOTAL,
    GATE_ANY_KERNEL,
} Gate;

typedef struct Figure {
    char key[16];
    size_t offset;
    char heading[12], title[16];
    Vendors vendors;
    Gate gate;
    bool more_is_better;
} Figure;

#define FIGURE_COUNT 14

extern const Figure stats_figures[FIGURE_COUNT];

#define FOREACH_FIGURE(figure) \
    for (const Figure *figure = stats_figures; figure != stats_figures + FIGURE_COUNT; figure++)

static inline bool stats_has(const KernelStats *stats, const Figure *figure)
{
    return figure->vendors & (stats->simd ? VENDOR_INTEL : VENDOR_AMD);
}

static inline uint32_t stats_get(const KernelStats *stats, const Figure *figure)
{
    return *(const uint32_t *)((const char *)stats + figure->offset);
}
