/* Compiles a math function into a kernel, and runs it in the simulator with the approximate
 * instructions erring as far as they may. */
#pragma once

#include "unit/builtins/samples.h"

/* Fills in each sample's result. */
void evaluate_samples(Job *job, const Reference *reference, const Format *format, Samples *samples);
