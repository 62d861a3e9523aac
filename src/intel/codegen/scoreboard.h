/* Xe-LP's software scoreboard: what its two analyses share.
 *
 * The hardware keeps track of flags, the accumulator and a0, but not of general registers. Most
 * instructions finish in order, and one that needs such a result says how many back it was made
 * (distances.c). Sends and math finish when they will, and take a token to be awaited (tokens.c).
 *
 * Inside divergent control flow a thread can run with no lane on. It then passes over a masked
 * instruction and that instruction's wait, but still does what ignores the mask. So such a wait is
 * `sure` only for other masked instructions, and only until the mask changes. */
#pragma once

#include "intel/codegen/code.h"
#include "intel/isa/footprint.h"

#define INTEL_TOKEN_COUNT 16

/* What is known of one instruction. */
typedef struct ScoreboardStep {
    IntelFootprint footprint;
    uint16_t results, sources; /* the tokens to await before it */
    bool is_target;            /* of a branch, or of the lanes that leave a loop */
    bool may_be_skipped;
} ScoreboardStep;

/* No token is pending across these. */
static inline bool intel_changes_function(const IntelInst *inst)
{
    return inst->op == INTEL_CALL || inst->op == INTEL_RET;
}

/* Sets each instruction's `distance`. */
void intel_set_distances(IntelCode *code, const ScoreboardStep *steps, bool force);

/* Gives out the tokens, and fills in what each step awaits. */
void intel_find_token_waits(IntelCode *code, ScoreboardStep *steps, Arena *scratch);

void intel_set_scoreboard(IntelCode *code, bool force);
