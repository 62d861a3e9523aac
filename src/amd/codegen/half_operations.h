/* The 16-bit values that a packed instruction can compute, seen as that instruction does. */
#pragma once

#include "ir/ir.h"

/* The IR has no saturation: it is found as a wider sum that is clamped and cut. */
typedef enum HalfOverflow {
    HALF_WRAPS,
    HALF_SATURATES_SIGNED,
    HALF_SATURATES_UNSIGNED,
    HALF_STOPS_AT_ZERO, /* an unsigned subtraction, of minus the constant in args[1] */
} HalfOverflow;

typedef struct HalfOperation {
    IrOp op; /* IR_NOP if the value is no such operation */
    HalfOverflow overflow;
    unsigned arg_count;
    IrValue args[IR_INLINE_ARGS]; /* some may be wider, but only their low 16 bits count */
} HalfOperation;

HalfOperation amd_half_operation(const IrFunction *function, IrValue value);

/* A packed instruction can negate each half of an operand. Flips `*negated` for each fneg. */
IrValue amd_strip_negation(const IrFunction *function, IrValue value, bool *negated);
