/* One function of the library, in the form that image.h describes. */
#pragma once

#include "base/buffer.h"
#include "ir/ir.h"

/* Fails the job if the function has a call or a private variable left. */
void write_function(Buffer *stream, const IrFunction *function);
