/* Rewrites operations that a GPU has no instruction for. It adds no control flow.
 *
 * Afterwards:
 * - there is no udiv, sdiv, urem or srem;
 * - umulhi, smulhi, clz, ctz, popcount, bitreverse and funnel are b32;
 * - b8 and b16 integers appear only in add, sub, mul, and, or, xor, not, select, phi, memory
 *   accesses and changes of size, so a target may leave anything in a register's upper bits;
 * - min and max of integers are b32;
 * - s2f, u2f, f2s and f2u are between a b32 integer and a b32 or b64 float;
 * - fconvert has a b32 on one side;
 * - fdiv and fsqrt are exact, and b32 or b64: the inexact and fast ones are made of native ops.
 *
 * It may read a loop's value from outside, so it runs before opt_structurize(). */
#pragma once

#include "ir/ir.h"

void opt_lower_operations(IrFunction *function);

/* The same, and more, for a processor with 32-bit integers and few float instructions:
 * - it keeps udiv, sdiv, urem and srem of b32;
 * - a b64 is only added, packed, taken apart, chosen, moved, or used as a double;
 * - there is no fdiv, fsqrt, fldexp, fmantissa or fexponent, and only a b32 is rounded to an
 *   integer or has a native_rsqrt;
 * - b16 floats are not compared. */
void opt_lower_for_plain_alu(IrFunction *function);

/* The same, but an inexact fdiv of b32 may stay, and there is no fma or fmad of b16. */
void opt_lower_for_dividing_alu(IrFunction *function);

/* Takes out of loops what lowering has made invariant, such as a divisor's reciprocal. */
void opt_hoist_lowered(IrFunction *function);
