/* What every pass list shares: --disable-pass, --print-after and --time-passes.
 *
 *     if (pass_begin(passes, "licm")) {
 *         hoist_invariants(function);
 *         if (pass_end(passes))
 *             ir_print_function(&passes->dump, function);
 *     }
 */
#pragma once

#include "base/buffer.h"
#include "base/options.h"

typedef struct PassTime {
    const char *name;
    uint64_t nanoseconds;
} PassTime;

/* One for each thread's job. */
typedef struct Passes {
    const Options *options;
    Buffer dump;
    ARRAY(PassTime) times;
    const char *running;
    uint64_t started;
} Passes;

Passes passes_create(Arena *arena, const Options *options);

bool pass_is_disabled(const Passes *passes, const char *name);

/* Starts a pass that the compile can't do without. Passes don't nest. */
void pass_begin_required(Passes *passes, const char *name);

/* Starts an optional pass, or returns false if it is disabled. */
bool pass_begin(Passes *passes, const char *name);

/* Returns whether the caller should now print its IR to `dump`, where a heading is waiting. */
bool pass_end(Passes *passes);

/* Adds another thread's dumps and times to ours. */
void passes_merge(Passes *passes, const Passes *other);
