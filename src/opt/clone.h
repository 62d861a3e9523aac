/* Copies a function through the builder, and inlines, unrolls and simplifies on the way. */
#pragma once

#include "opt/summary.h"

#define INLINE_EVERYTHING UINT32_MAX

typedef struct CloneOptions {
    uint32_t inline_up_to; /* a callee's cost; but for INLINE_EVERYTHING it must call nothing */
    bool simplify, unroll, number_loads, anchor_addresses;
} CloneOptions;

/* The source and its callees must be sorted, and are only read. The copy is sorted, has one return
 * at most, and may hold dead code. */
IrFunction *clone_function(Job *job, const IrFunction *source, Summaries *summaries,
                           CloneOptions options);
