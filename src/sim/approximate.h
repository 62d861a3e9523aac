/* Errors for the instructions that hardware only approximates. */
#pragma once

#include "base/util.h"

/* A value within `bound` of `exact`, often at the very edge. It depends on nothing but `exact` and
 * the seed, as hardware gives the same answer each time. Seed 0 gives `exact`, and so do zeroes,
 * infinities and NaNs. */
double sim_perturb(double exact, double bound, uint64_t seed);

/* One of the floats that are at most one unit in the last place from `exact`. A result that a float
 * holds exactly stays exact, as the manuals' examples have it. */
float sim_perturb_float(double exact, uint64_t seed);
