/* What the builder asks before it adds an instruction. Private to this folder. */
#pragma once

#include "ir/builder.h"

/* A simpler value for a pure instruction or a load, which it may emit; else 0. `inst` must not
 * point into the function, and has a commutative operation's constant second. */
IrValue simplify_inst(IrBuilder *builder, const IrInst *inst);

/* Its parts, which return the same. `applied` gets the number of the rule. */
IrValue rules_apply(IrBuilder *builder, const IrInst *inst, unsigned *applied);
IrValue bytes_regroup(IrBuilder *builder, const IrInst *inst);
