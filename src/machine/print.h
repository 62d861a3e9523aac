/* Machine IR for people to read. */
#pragma once

#include "ir/kernel.h"
#include "machine/machine.h"

/* A value is `%7:v`, with its register once it has one (`%7:v3`), and `!` where it dies. */
void mach_print_operand(Buffer *out, const MachFunction *function, MachOperand operand);

/* Without a line end. A window is in brackets. */
void mach_print_inst(Buffer *out, const MachFunction *function, const MachInst *inst);

void mach_print_block_heading(Buffer *out, const MachFunction *function, MachBlockId id);
void mach_print_function(Buffer *out, const MachFunction *function);

/* A grid with a column for each value and a row for each instruction. Needs liveness. */
void mach_print_liveness(Buffer *out, MachFunction *function, const KernelSignature *signature);
