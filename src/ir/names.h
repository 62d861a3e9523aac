/* Which source variable each value belongs to, for views and explanations. Names never change the
 * code. Unless the module keeps them, a function's table is empty and each hook costs one test. */
#pragma once

#include "ir/ir.h"

static inline IrName ir_name_of(const IrFunction *function, IrValue value)
{
    return value < function->names.count ? function->names.items[value] : (IrName){0};
}

/* Constants and addresses are shared by all who use them, and so stay unnamed. */
void ir_set_name(IrFunction *function, IrValue value, IrName name);

/* A value keeps its first name, but an array or a structure takes it over from a scalar. */
void ir_offer_name(IrFunction *function, IrValue value, IrName name);

/* For a value that takes another's place. */
static inline void ir_pass_name(IrFunction *function, IrValue from, IrValue to)
{
    if (UNLIKELY(from < function->names.count))
        ir_offer_name(function, to, function->names.items[from]);
}
