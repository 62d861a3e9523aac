/* Joins modules that were compiled apart. */
#pragma once

#include "base/buffer.h"
#include "ir/ir.h"

/* Writes the one module as text, and spoils the inputs. What none of them defines stays declared.
 * A second definition, or a declaration that disagrees, fails the job. */
void ir_link_modules(Buffer *out, IrModule *const *modules, uint32_t count);
