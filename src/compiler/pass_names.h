/* The names that --print-after and --disable-pass take. A test holds them against the passes. */
#pragma once

#define REQUIRED_PASSES "front-end, builtins, inline, generic, drop-slots, write"

#define OPTIONAL_PASSES                                                                     \
    "prepare, unroll, number-loads, promote, rotate, division, narrow, private-choices, "   \
    "simplify, simplify-cfg, dead-code, if-convert, thread-jumps, invariant-loads, hoist, " \
    "merge-accesses"
