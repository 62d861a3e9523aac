/* Decides how a loop is to be unrolled, at the moment when the cloner arrives at it. */
#pragma once

#include "ir/cfg.h"
#include "opt/summary.h"

/* Says whether a value of the source function is now known to be a constant. */
typedef bool ConstantOracle(const void *data, IrValue value, uint64_t *bits);

typedef struct LoopSite {
    const IrFunction *function;
    const IrDominance *dominance;
    const IrLoops *loops;
    uint32_t loop;
    /* Knows the values from before the loop, and the first values of its header's phis. */
    ConstantOracle *oracle;
    const void *oracle_data;
} LoopSite;

typedef struct TripCount {
    uint32_t trips;  /* how often the header runs at most; 0 if that isn't known */
    IrBlockId test;  /* the block whose branch leaves on the last trip */
    bool is_certain; /* and on no earlier one */
} TripCount;

/* Runs the exit tests of `loop`, which is the site's or one inside it, for up to `limit` trips. */
TripCount count_trips(const LoopSite *site, uint32_t loop, uint32_t limit);

/* A header's phi's argument on the back edges, or on the others. 0 if they disagree. */
IrValue loop_phi_input(const IrFunction *function, IrValue phi, bool from_inside);

typedef struct Unrolling {
    uint32_t copies; /* of the body; 1 if `is_full` is false leaves the loop as it is */
    bool is_full;
    TripCount count;
} Unrolling;

/* `facts` is working space, a byte for each of the function's values. */
Unrolling plan_unrolling(const LoopSite *site, Summaries *summaries, uint8_t *facts);
