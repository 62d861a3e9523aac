/* GCN's software wait states: pairs of instructions that the hardware doesn't interlock, so that
 * others must run between them. Each instruction is one wait state, and s_nop N is N + 1. The rules
 * are the Vega manual's (section 4.5), and LLVM's for replayed clauses. */
#pragma once

#include "amd/sim/step.h"

/* Works out which rules a finished step takes part in, and the SGPRs that it needs. */
void wait_states_prepare(const Machine *machine, Step *step);

/* Faults if the step comes too soon after another, and remembers it. */
void wait_states_check(Wave *wave, const Step *step);
