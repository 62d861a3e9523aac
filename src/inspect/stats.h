/* What kernels cost, as a table for people, or JSON or CSV for programs. */
#pragma once

#include "sim/binary.h"

#define STATS_VERSION 1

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

typedef struct StatsRow {
    const char *file, *kernel, *target;
    KernelStats stats;
} StatsRow;

typedef ARRAY(StatsRow) StatsRows;

/* Adds a row for each kernel. The rows keep no pointer into the binary. */
void stats_add_binary(Arena *arena, StatsRows *rows, const char *file, const Binary *binary);

void stats_print_table(Buffer *out, const StatsRows *rows);
void stats_print_json(Buffer *out, const StatsRows *rows);
void stats_print_csv(Buffer *out, const StatsRows *rows);

/* As further members of a JSON object. */
void stats_put_json_figures(Buffer *out, const KernelStats *stats);

/* Reads what stats_print_json() wrote. Anything else fails the job. */
StatsRows stats_read_json(Arena *arena, const char *name, const char *bytes, size_t size);
