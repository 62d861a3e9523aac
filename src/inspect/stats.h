/* What kernels cost, as a table for people, or JSON or CSV for programs. */
#pragma once

#include "compiler/figures.h"
#include "sim/binary.h"

#define STATS_VERSION 1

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
