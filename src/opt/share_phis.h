/* Saves the registers that a loop left from the middle would hold twice. */
#pragma once

#include "opt/divergence.h"

/* Merges phis of a structured function that one register can serve, where that makes no value
 * per-lane. */
void opt_share_phis(IrFunction *function, DivergenceRules rules);
