/* The names that --print-after and --disable-pass take. A test holds them against the passes. */
#pragma once

#define REQUIRED_PASSES                                                                        \
    "front-end, builtins, inline, generic, drop-slots, machine-dce, legalise, liveness, "      \
    "spill, assign, remove-phis, lower, structurize, select, emit, waits, hazards, assemble, " \
    "write"

#define OPTIONAL_PASSES                                                                       \
    "prepare, promote, rotate, division, products, narrow, private-choices, simplify, "       \
    "simplify-cfg, dead-code, dead-loops, if-convert, thread-jumps, invariant-loads, hoist, " \
    "carry-memory, induction, widen-loops, loop-tests, tabulate, guarded-signs, share, "      \
    "short-division, "                                                                        \
    "merge-accesses, schedule, share-phis, isolate-phis, shrink, dual-issue, release-vgprs, " \
    "clauses, delays, machine-sink, hoist-copies, interleave, unhoist"

/* Parts of other passes, which can be disabled but have no dump of their own. */
#define OPTIONAL_STEPS "unroll, number-loads, anchor-addresses, tie-mad"
