/* The optimiser: from a front end's module to the functions that each kernel is made of. */
#pragma once

#include "base/pass.h"
#include "ir/ir.h"

/* Work shared by all kernels: refuses recursion and calls to undefined functions, and simplifies
 * each function that a kernel reaches, callees first. */
void opt_prepare_module(Job *job, Passes *passes, IrModule *module);

/* New functions in `job`'s memory, with no generic pointer left: the routines that the kernel still
 * calls (see routines.h), and last the kernel. Only reads the module, so kernels may be done on
 * separate threads. */
IrFunctions opt_kernel(Job *job, Passes *passes, const IrFunction *kernel);

/* Removes instructions that nothing with an effect needs, cycles of phis included. */
void opt_remove_dead_code(IrFunction *function);

/* Ends a pass over `function`: prints and validates it if the options say so. */
void opt_end_pass(Passes *passes, const IrFunction *function);
