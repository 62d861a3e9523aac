/* How soon a value is read again: what the spiller ranks by.
 *
 * Instructions are numbered in block order, so a use in the other arm of an if counts as ahead.
 * Loops are exact: a use earlier in the loop is reached round the back edge, and a use after it is
 * far away. */
#pragma once

#include "machine/machine.h"

typedef struct NextUses {
    const MachFunction *function;
    uint32_t *block_start; /* of each block's phis; its instructions follow, then its edges */
    uint32_t *loop_of;     /* for each block, its innermost loop's header, or 0 */
    uint32_t *outer_loop, *loop_end; /* for each header: the next one out, and its last position */
    uint32_t *defined_at;            /* for each value */
    uint32_t *first_use;             /* for each value, and one more: where its `positions` start */
    uint32_t *positions;
} NextUses;

/* Added for each loop that must be left first. */
#define NEXT_USE_LOOP_EXIT (UINT64_C(1) << 32)

NextUses next_uses_create(const MachFunction *function, unsigned class_id, Arena *arena);

/* When the value is next read after `position`, which is in `block`, on the same scale. */
uint64_t next_use_after(const NextUses *uses, MachValue value, MachBlockId block,
                        uint32_t position);
