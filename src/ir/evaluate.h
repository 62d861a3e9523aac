/* What each pure operation computes. Constant folding and the interpreter both ask here. */
#pragma once

#include "ir/ir.h"

/* `source` is the first argument's type. Arguments and result are zero-extended. Not for extract,
 * system values or the generic-pointer casts. */
uint64_t ir_evaluate(IrOp op, IrType type, IrType source, const uint64_t args[IR_INLINE_ARGS]);

/* A float of this type, exactly. */
double ir_float_value(IrType type, uint64_t bits);

/* Rounds to nearest even. Every NaN becomes the same one, whatever the host. */
uint64_t ir_float_bits(IrType type, double value);
