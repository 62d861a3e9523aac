/* The builder's memory: the dominator tree of the blocks begun so far, and a table of the values
 * computed in them. Private to this folder.
 *
 * The table has one entry for each expression, its latest instance. One that doesn't dominate the
 * current block is overwritten, so equal expressions in sibling branches never pile up.
 *
 * A large table misses the cache at each look. Most values are the newest argument of just one
 * expression, so that one is kept beside the value, and the table has only the others. */
#pragma once

#include "ir/builder.h"

typedef struct NumberingNode {
    IrBlockId parent;
    uint32_t depth;   /* 1 for the entry; 0 until the block is begun */
    IrBlockId passed; /* the latest block whose search for its dominator came by */
} NumberingNode;

typedef struct NumberingEntry {
    uint32_t hash;
    IrValue value;
} NumberingEntry;

struct IrNumbering {
    Arena *arena;
    ARRAY(NumberingNode) nodes; /* by block */
    U32Array path;              /* by depth: the current block and its dominators */
    U32Array first_user;        /* by value: an expression whose newest argument it is */
    NumberingEntry *entries;
    uint32_t count, capacity;
    unsigned rule_depth; /* how many rules are emitting their replacements */
};

/* Makes `block` current. With no `dominator`, it is found from the begun predecessors. */
void numbering_enter(IrNumbering *numbering, const IrFunction *function, IrBlockId block,
                     IrBlockId dominator);

/* Where the dominating value that equals `inst` is kept. If that is 0, the caller fills it in. */
IrValue *numbering_find(IrNumbering *numbering, const IrFunction *function, const IrInst *inst);
