/* Which calls are inlined. Those that are left become real calls. */
#pragma once

#include "opt/summary.h"

typedef enum InliningPolicy {
    INLINE_SMALL_LEAVES, /* while callees are being prepared */
    INLINE_UNLESS_ASKED, /* all but `noinline` functions */
    INLINE_SPARINGLY,    /* nor large functions that are called from several places */
    INLINE_EVERYTHING,
} InliningPolicy;

typedef struct Inlining {
    InliningPolicy policy;
    Summaries *summaries;
    const bool *is_shared; /* for each function, once the policy is INLINE_SPARINGLY */
} Inlining;

/* The most values that a function may grow to before its kernel turns to INLINE_SPARINGLY. */
#define INLINING_BUDGET 100000

bool inlining_takes(const Inlining *inlining, const IrInst *call);

void inlining_turn_sparing(Inlining *inlining, const IrFunction *kernel, Arena *arena);
