/* Brings the constant part of an address to the outside. */
#pragma once

#include "ir/builder.h"

/* Emits a ptradd, as ptradd(ptradd(base, variable), constant) where the arithmetic allows. Then
 * neighbouring accesses share a base: they can be told apart and merged, and a target has the
 * constant for its instruction's offset field. */
IrValue emit_pointer_sum(IrBuilder *builder, IrValue pointer, IrValue offset);
