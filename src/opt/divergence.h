/* Which values can differ between the active lanes of a wave, in a structured function.
 *
 * - A phi at the join of a divergent if is per-lane, unless its defined inputs are one uniform
 * value.
 * - A phi in the exit of a loop whose latch is divergent is per-lane, unless its input is uniform
 *   and the same in every iteration.
 * - A header's phi is uniform if its inputs are, as all lanes arrive by the same edge.
 * - Atomics and loads from private memory are per-lane. */
#pragma once

#include "opt/structurize.h"

typedef struct Divergence {
    /* For each value, 0 if it is uniform. Otherwise the argument or the branch's condition that
     * made it per-lane, or the value itself if it is a source. A branch has its condition. */
    IrValue *cause;
} Divergence;

Divergence divergence_analyse(const IrFunction *function, const StructureBlock *structure,
                              unsigned subgroup_width, Arena *arena);

static inline bool is_divergent(const Divergence *divergence, IrValue value)
{
    return divergence->cause[value] != 0;
}
