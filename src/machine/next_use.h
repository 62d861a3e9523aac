/* How soon a value is read again: what the spiller ranks by.
 *
 * Instructions are numbered in block order, so a use in the other arm of an if counts as ahead.
 * Loops are exact: a use earlier in the loop is reached round the back edge, and a use after it is
 * far away. */
#pragma once

#include "machine/machine.h"

typedef struct NextUseLoop {
    uint32_t start, end; /* its first position and its last */
} NextUseLoop;

typedef struct NextUses {
    const MachFunction *function;
    uint32_t *block_start; /* of each block's phis; its instructions follow, then its edges */
    NextUseLoop *loops;    /* those round the current block, outermost first */
    uint32_t depth;
    uint32_t *defined_at; /* for each value */
    uint32_t *first_use;  /* for each value, and one more: where its `positions` start */
    uint32_t *positions;
} NextUses;

/* Added for each loop that must be left first. */
#define NEXT_USE_LOOP_EXIT (UINT64_C(1) << 32)

NextUses next_uses_create(const MachFunction *function, unsigned class_id, Arena *arena);

/* Makes a block the current one. Each must be entered, in order. */
void next_uses_enter(NextUses *uses, MachBlockId block);

/* When the value is next read after `position`, which is in the current block, on that scale. */
uint64_t next_use_after(const NextUses *uses, MachValue value, uint32_t position);
