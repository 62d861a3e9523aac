/* Exact liveness on both CFGs: each block's live-in values, each operand's kill flag, and the
 * demand for each class. It is never patched; a pass that changes a value's life computes it again.
 */
#pragma once

#include "machine/machine.h"

void mach_compute_liveness(MachFunction *function);

/* The values that are live at one point, for walking a block backwards. */
typedef struct LiveSet {
    const MachFunction *function;
    uint32_t *stamps; /* a value is live if it has the current stamp */
    uint32_t stamp;
    MachDemand count;
} LiveSet;

LiveSet live_set_create(const MachFunction *function, Arena *arena);

static inline bool live_set_has(const LiveSet *live, MachValue value)
{
    return live->stamps[value] == live->stamp;
}

static inline void live_set_add(LiveSet *live, MachValue value)
{
    live->count.of[mach_class_of(live->function, value)] += !live_set_has(live, value);
    live->stamps[value] = live->stamp;
}

/* What is live at the block's end, including what its successors' phis read from it. */
void live_set_at_end(LiveSet *live, MachBlockId block);

/* Steps back over an instruction, sets its kill flags, and returns its demand: the larger of what
 * is live before it, and what is live after it with its dead definitions and held uses. */
MachDemand live_set_step(LiveSet *live, MachInst *inst);

/* Sets a block's kill flags and peak from the live-in sets, which must be current. `demand`, if not
 * null, gets each instruction's. */
void mach_scan_block(LiveSet *live, MachBlockId id, MachDemand *demand);
