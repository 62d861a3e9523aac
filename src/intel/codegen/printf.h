/* Turns each printf into the record that Intel's runtime formats after the launch. */
#pragma once

#include "ir/ir.h"

void intel_lower_printf(IrFunction *function);
