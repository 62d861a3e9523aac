/* A guess at what a wave's lanes agree on, for passes that run before divergence.h can tell. It
 * follows data only, and nothing but speed may depend on it. */
#pragma once

#include "ir/ir.h"

/* Looks at a bounded number of values, and says no if that isn't enough. */
bool seems_uniform(const IrFunction *function, IrValue value);
