/* The section of printf's strings: each format, and after it the literals that it prints. */
#pragma once

#include "base/buffer.h"
#include "ir/ir.h"

#define INTEL_STRINGS_SYMBOL "printf.strings"

/* Appends them all. `offsets`, unless null, gets where each format starts. */
void intel_write_strings(Buffer *out, const IrModule *module, uint32_t *offsets);
