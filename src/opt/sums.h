/* An address as root + terms + constant, found by looking a bounded way into its arithmetic. It
 * goes through an extension only what doesn't wrap, so the sum holds wherever an access vouches for
 * it. */
#pragma once

#include "ir/ir.h"

#define MAX_TERMS 10

/* A value, shifted right with zeroes, and brought to the pointer's type. */
typedef struct Operand {
    IrValue value;
    uint16_t extension; /* IR_NOP, IR_ZEXT or IR_SEXT */
    uint16_t shift;
} Operand;

/* factor * first * second, or without the second if its value is 0. */
typedef struct Term {
    Operand first, second;
    uint64_t factor;
} Term;

typedef struct Sum {
    IrValue root;
    uint32_t count, steps;
    uint64_t constant;
    Term terms[MAX_TERMS]; /* no two alike */
} Sum;

/* Returns false if there are too many terms. */
bool sum_of_pointer(const IrFunction *function, IrValue pointer, Sum *sum);

/* A sum's hash is that of its root plus those of its terms. */
uint64_t hash_term(const Term *term);
uint64_t hash_sum(const Sum *sum);

/* The factor that the sum has for a term like this one, or 0. */
uint64_t factor_in(const Sum *sum, const Term *term);

/* Makes the terms of `to` - `from` one, whose factor may be 0. Returns false if they are more. */
bool sums_differ_by(const Sum *from, const Sum *to, Term *difference);
