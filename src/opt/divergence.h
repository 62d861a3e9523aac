/* Which values can differ between the active lanes of a wave, in a structured function.
 *
 * - A phi at the join of a divergent if is per-lane, unless its defined inputs are one uniform
 * value.
 * - A phi in the exit of a loop whose latch is divergent is per-lane, unless its input is uniform
 *   and the same in every iteration.
 * - A header's phi is uniform if its inputs are, as all lanes arrive by the same edge.
 * - Atomics, loads from private memory, a call's results and a routine's parameters are per-lane.
 */
#pragma once

#include "opt/structurize.h"

typedef struct Divergence {
    /* For each value, 0 if it is uniform. Otherwise the argument or the branch's condition that
     * made it per-lane, or the value itself if it is a source. A branch has its condition. */
    IrValue *cause;
} Divergence;

/* What a target can hold once for a wave. */
typedef struct DivergenceRules {
    unsigned subgroup_width; /* 0 if it isn't known yet */
    /* Only what the whole work-group agrees on is uniform, and nothing that lanes take out
     * of a loop at different times. */
    bool uniform_for_whole_group;
    /* Two waves take each jump together, and one may go through code with no lane on. So no branch
     * is uniform under a divergent one, nor in a routine. If all lanes leave such a loop together,
     * its results may still be uniform: the target must keep them through trips with no lane on. */
    bool waves_run_in_step;
    bool no_uniform_loads;
    bool nothing_uniform; /* but constants and arguments */
} DivergenceRules;

Divergence divergence_analyse(const IrFunction *function, const StructureBlock *structure,
                              DivergenceRules rules, Arena *arena);

static inline bool is_divergent(const Divergence *divergence, IrValue value)
{
    return divergence->cause[value] != 0;
}
