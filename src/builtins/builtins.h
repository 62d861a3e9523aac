/* The builtin library: OpenCL C in this folder, turned into IR when Cruller is built. */
#pragma once

#include "ir/ir.h"

/* Gives a body to each declared function that the library has, and to whatever those need. */
void builtins_link(Job *job, IrModule *module);
