/* Which bits of a value are the same on every run. */
#pragma once

#include "ir/ir.h"

typedef struct IrKnownBits {
    uint64_t zeros; /* includes the bits above the type */
    uint64_t ones;
} IrKnownBits;

/* Looks a bounded distance up the value's arguments, and keeps no state. */
IrKnownBits ir_known_bits(const IrFunction *function, IrValue value);

/* Whether the value survives being cut to `bits` and extended again. */
bool ir_fits_unsigned(const IrFunction *function, IrValue value, unsigned bits);
bool ir_fits_signed(const IrFunction *function, IrValue value, unsigned bits);

/* Whether an instruction is an add, sub, mul or shl that gives the true result wherever it counts,
 * by its flags or by the sizes of its arguments. */
bool ir_never_wraps(const IrFunction *function, const IrInst *inst, bool is_signed);
