/* What changed between two runs of statistics. */
#pragma once

#include "inspect/stats.h"

/* Lists up to `most_listed` of the worst and of the best kernels. Returns the number of
 * regressions, which the text ends with: a lost kernel is one, and Gate defines the others. */
uint32_t diff_print(Buffer *out, const StatsRows *before, const StatsRows *after,
                    uint32_t most_listed);
