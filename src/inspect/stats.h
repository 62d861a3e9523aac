/* What kernels cost, as a table for people or JSON for programs. */
#pragma once

#include "sim/binary.h"

typedef struct StatsRow {
    const char *file, *kernel, *target;
    KernelStats stats;
} StatsRow;

typedef ARRAY(StatsRow) StatsRows;

/* Adds a row for each kernel. The rows keep no pointer into the binary. */
void stats_add_binary(Arena *arena, StatsRows *rows, const char *file, const Binary *binary);

void stats_print_table(Buffer *out, const StatsRows *rows);
void stats_print_json(Buffer *out, const StatsRows *rows);
