/* What the writers of binaries need to know of a module's globals. */
#pragma once

#include "ir/ir.h"

/* The indices, in order, of `roots` and of the globals whose addresses those hold, and so on. */
U32Array ir_reachable_globals(Arena *arena, const IrModule *module, const U32Array *roots);

/* Unique, as a global's own name need not be. */
char *ir_global_symbol(Arena *arena, const IrModule *module, uint32_t global);
