/* Copies a function through the builder, and inlines, unrolls and simplifies on the way. */
#pragma once

#include "opt/inlining.h"

typedef struct CloneOptions {
    const Inlining *inlining;
    uint32_t size_limit; /* on the copy's values, if not 0 */
    bool simplify, unroll, number_loads, anchor_addresses;
} CloneOptions;

/* The source and its callees must be sorted, and are only read. The copy is sorted, has one return
 * at most, and may hold dead code. It is null if inlining would pass the size limit. */
IrFunction *clone_function(Job *job, const IrFunction *source, Summaries *summaries,
                           CloneOptions options);
