/* Runs a kernel's IR directly: the reference that optimised and compiled code is held against. */
#pragma once

#include "ir/ir.h"
#include "ir/launch.h"

#define IR_INTERPRETER_SUBGROUP_WIDTH 32

/* A stray access, a barrier that not all reach, or the instruction limit fails the job. */
void ir_interpret(Job *job, const IrFunction *kernel, Launch *launch);
