/* OpenCL C's printf formatting, for whatever runs a kernel. It ignores the host's locale. */
#pragma once

#include "base/buffer.h"
#include "ir/ir.h"

/* `values` holds the bits of each component of the format's arguments, strings aside. Returns false
 * and appends nothing if the text is malformed or doesn't fit the arguments. */
bool ir_format_printf(Buffer *out, const IrPrintfFormat *format, const uint64_t *values);
