/* Reshapes a function's cycles, so that each is a natural loop whose iterations a wave can run in
 * step. */
#pragma once

#include "ir/cfg.h"

typedef struct FlowShape {
    IrDominance dominance;
    IrLoops loops;
} FlowShape;

/* Leaves the blocks sorted, no cycle with several entries, and each `extract` in the block of what
 * it reads if there is a cycle at all. */
FlowShape flow_shape_loops(IrFunction *function, Arena *arena);

/* No phi can carry a value of several components, so this takes each apart where it arises. */
void flow_gather_extracts(IrFunction *function);

typedef struct FlowEdge {
    IrBlockId from, to;
} FlowEdge;

typedef ARRAY(FlowEdge) FlowEdges;

/* Sends the edges through one new block, which goes on to where each led. Mends the phis at their
 * ends, and no other use of a value. */
void flow_dispatch(IrFunction *function, const FlowEdges *edges, Arena *arena);

/* Ahead of `count` such dispatches, gives each target a phi for each value that will have to reach
 * it through the new block. The targets then share their carriers, where flow_repair_ssa() alone
 * would keep every such value alive on the way to every target. */
void flow_pass_live_values(IrFunction *function, const FlowEdges *dispatches, uint32_t count,
                           const IrDominance *dominance, Arena *arena);

/* Adds the phis that values need to reach uses which they no longer dominate. */
void flow_repair_ssa(IrFunction *function, Arena *arena);

/* For each block, whether it has a barrier; null if none has. */
const bool *flow_find_barriers(const IrFunction *function, Arena *arena);

/* Makes the function one loop, of which each iteration runs from one barrier to the next. */
void flow_run_in_phases(IrFunction *function, const bool *has_barrier, Arena *arena);

/* Where a loop goes round both with a barrier and without, makes the second way an inner loop.
 * Returns whether it found one. */
bool flow_nest_barrier_free_cycles(IrFunction *function, const IrLoops *loops,
                                   const bool *has_barrier, Arena *arena);
