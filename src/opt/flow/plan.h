/* Where each block of a reducible function goes in the nested form.
 *
 * The nesting is the dominator tree, as in Ramsey's "Beyond Relooper" (2022). A block with one way
 * in goes on that edge. A block where ways meet follows the branch of its immediate dominator. A
 * block outside a loop that holds its dominator follows that loop. So a definition still comes
 * before its uses on every path, unless it is in a loop and they are not, or chains.c has lifted
 * them out of its ifs. */
#pragma once

#include "opt/flow/shape.h"

typedef struct PlanBlock {
    uint32_t loop;              /* the innermost that it goes in */
    bool on_edge;               /* goes on the one edge that leads to it */
    IrBlockId first_follower;   /* the blocks that follow its branch, in order */
    IrBlockId first_after_loop; /* for a header, those that follow the loop */
    IrBlockId next_follower;
    uint32_t forward_edges; /* that lead to it */
    uint32_t pred_index[2]; /* where it stands among each successor's predecessors */
} PlanBlock;

typedef struct Plan {
    PlanBlock *blocks;
    const IrLoop *loops;
    /* For each value, the depth of the outermost loop that it must be carried out of, or 0. Null if
     * there is no loop. */
    uint32_t *escapes;
    /* For each value, the block whose ifs it must be carried out of, or 0. Null if none must. */
    IrBlockId *carried_to;
} Plan;

Plan plan_nesting(const IrFunction *function, const FlowShape *shape, Arena *arena);

/* Changes the plan where ifs would nest very deep. */
void plan_flatten_chains(Plan *plan, IrFunction *function, const FlowShape *shape, Arena *arena);

static inline bool plan_is_header(const Plan *plan, IrBlockId block)
{
    uint32_t loop = plan->blocks[block].loop;
    return loop && plan->loops[loop].header == block;
}
