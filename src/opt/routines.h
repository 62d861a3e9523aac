/* A routine is a kernel's own copy of a function that it really calls. */
#pragma once

#include "ir/ir.h"

typedef IrFunction *RoutineMaker(void *data, const IrFunction *source);

/* Makes a routine for each function that the optimised kernel still reaches. Returns them, callees
 * first, and then the kernel. If there are any, this list is the functions of a new module, which
 * they all belong to. */
IrFunctions opt_gather_routines(IrFunction *kernel, RoutineMaker *make, void *data);

/* Adds such a list to the functions of the module that it came from. */
void opt_return_routines(IrModule *module, IrFunctions *to, IrFunctions list);
