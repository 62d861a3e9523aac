/* printf, as ROCm's OpenCL runtime reads it. */
#pragma once

#include "ir/ir.h"

void amd_lower_printf(IrFunction *function);
