/* What a caller needs to know about a function, as if all its calls were inlined. */
#pragma once

#include "opt/alias.h"

typedef struct Summary {
    uint32_t cost;           /* the sum of inst_cost(), which stops growing at a large number */
    AliasSet clobbers;       /* whole spaces; its own slots don't count, and nor do these: */
    uint64_t written_params; /* a bit for each private pointer that it writes through */
    bool has_calls, has_generic_pointers, is_known;
} Summary;

/* Made when first asked for, so a function must not change after that. */
typedef struct Summaries {
    const IrModule *module;
    Job *job;
    Summary *by_function;
} Summaries;

Summaries summaries_create(const IrModule *module, Arena *arena);
const Summary *summary_of_callee(Summaries *summaries, const IrInst *call);
