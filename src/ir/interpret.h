/* Runs a kernel's IR directly: the reference that optimised and compiled code is held against. */
#pragma once

#include "ir/ir.h"
#include "ir/launch.h"

#define IR_INTERPRETER_SUBGROUP_WIDTH 32
#define IR_INTERPRETER_DEFAULT_LIMIT 100000000 /* instructions of one work-item */

/* A stray or misaligned access, a barrier that not all reach, or the instruction limit fails the
 * job. It uses one thread, models no cycles, and never perturbs approximate operations. */
void ir_interpret(Job *job, const IrFunction *kernel, Launch *launch);
