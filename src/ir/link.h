/* Joins modules that were compiled apart. */
#pragma once

#include "base/buffer.h"
#include "ir/ir.h"

/* Where a module's functions and globals are in another module, and where its formats start. */
typedef struct IrRenumbering {
    const uint32_t *functions, *globals;
    uint32_t first_format;
} IrRenumbering;

/* Makes the function refer to `module`, in whose list the caller puts it. */
void ir_move_function(IrFunction *function, const IrModule *module, const IrRenumbering *numbers);

/* Writes the one module as text, and spoils the inputs. What none of them defines stays declared.
 * A second definition, or a declaration that disagrees, fails the job. */
void ir_link_modules(Buffer *out, IrModule *const *modules, uint32_t count);
