/* Gives a kernel's routines the signatures that a target calls by. Afterwards each parameter and
 * result is a b32, there are few enough for registers, and no routine names a local variable. */
#pragma once

#include "opt/divergence.h"

typedef struct CallRules {
    unsigned register_words;   /* the most arguments, and the most results; at least 2 */
    bool passes_system_values; /* only a kernel can read them for itself */
} CallRules;

/* `functions` is a list from opt_kernel(). Each is done after its callees. */
typedef struct CallLowering CallLowering;
CallLowering *opt_plan_calls(IrFunctions functions, CallRules rules, Arena *arena);
void opt_lower_calls(CallLowering *lowering, uint32_t index);

/* Optional, once the functions are structured, for a target on which a first lane is uniform. */
void opt_find_uniform_arguments(IrFunctions functions, DivergenceRules rules);
