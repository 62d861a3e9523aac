/* Checks the IR's rules: shapes of blocks, edges, types, and that definitions dominate uses. */
#pragma once

#include "ir/ir.h"

/* Fails the job, naming the instruction and `stage`, the pass that ran last. */
void ir_validate_function(const IrFunction *function, const char *stage);
void ir_validate_module(const IrModule *module, const char *stage);
