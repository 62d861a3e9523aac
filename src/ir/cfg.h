/* Editing and ordering the control-flow graph; dominance; natural loops. Nothing here recurses. */
#pragma once

#include "ir/ir.h"

/* Where `pred` stands among the predecessors of `block`. */
uint32_t ir_pred_index(const IrFunction *function, IrBlockId block, IrBlockId pred);

/* Drops a predecessor and its argument of each phi. The caller mends that block's terminator. */
void ir_remove_pred(IrFunction *function, IrBlockId block, IrBlockId pred);

/* Puts a new block that only jumps on the edge, and returns it. */
IrBlockId ir_split_edge(IrFunction *function, IrBlockId from, IrBlockId to);

/* Renumbers the blocks to the given order, entry first, and drops those not listed. */
void ir_reorder_blocks(IrFunction *function, const IrBlockId *order, uint32_t count);

/* Drops unreachable blocks and renumbers the rest in a reverse postorder in which each natural
 * loop's blocks are adjacent, header first. ir_loops() needs this order. */
void ir_sort_blocks(IrFunction *function);

/* The end of the chain of replacements from `value`. Shortens the chain. */
IrValue ir_follow_replacements(IrValue *replacement, uint32_t count, IrValue value);

/* Rewrites each argument `a` that has a replacement[a], following chains, and takes the replaced
 * instructions out of their blocks. `count` is the array's length; later values have none. */
void ir_replace_values(IrFunction *function, IrValue *replacement, uint32_t count);

/* How often the instructions in blocks read each value. */
uint32_t *ir_count_uses(const IrFunction *function, Arena *arena);

/* Where an instruction reads an argument: a phi does so at the end of a predecessor. */
static inline IrBlockId ir_block_of_use(const IrFunction *function, const IrInst *user,
                                        uint32_t arg)
{
    return user->op == IR_PHI ? ir_block(function, user->block)->preds.items[arg] : user->block;
}

/* For each value, the last block that reads it, or 0. */
IrBlockId *ir_find_last_uses(const IrFunction *function, Arena *arena);

typedef struct IrDominance {
    IrBlockId *parent;       /* the immediate dominator; 0 for the entry */
    uint32_t *enter, *leave; /* when a walk of the tree enters and leaves each block */
} IrDominance;

/* The blocks may be in any order. Every block dominates an unreachable one. */
IrDominance ir_dominance(const IrFunction *function, Arena *arena);

static inline bool ir_is_reachable(const IrDominance *dominance, IrBlockId block)
{
    return dominance->leave[block] != 0;
}

static inline bool ir_dominates(const IrDominance *dominance, IrBlockId above, IrBlockId below)
{
    return dominance->enter[above] <= dominance->enter[below] &&
           dominance->leave[below] <= dominance->leave[above];
}

/* The nearest block that dominates both; `b` if `a` is 0. */
static inline IrBlockId ir_common_dominator(const IrDominance *dominance, IrBlockId a, IrBlockId b)
{
    while (a && !ir_dominates(dominance, a, b))
        a = dominance->parent[a];
    return a ? a : b;
}

/* A loop is the blocks from `header` to `last`. */
typedef struct IrLoop {
    IrBlockId header, last;
    uint32_t parent, depth;
} IrLoop;

typedef struct IrLoops {
    ARRAY(IrLoop) all;   /* in the order of their headers; loop 0 is the whole function */
    uint32_t *innermost; /* for each block */
    bool irreducible;    /* some cycle has several entries, and is no loop here */
} IrLoops;

IrLoops ir_loops(const IrFunction *function, const IrDominance *dominance, Arena *arena);

static inline bool ir_loop_contains(const IrLoop *loop, IrBlockId block)
{
    return block >= loop->header && block <= loop->last;
}
