#include "ir/names.h"

void ir_set_name(IrFunction *function, IrValue value, IrName name)
{
    IrOp op = (IrOp)ir_inst(function, value)->op;
    if (!name.text || (ir_op_is(op, IR_FLOATING) && op != IR_PARAM))
        return;
    while (function->names.count <= value)
        ARRAY_PUSH(function->arena, &function->names, (IrName){0});
    function->names.items[value] = name;
}

void ir_offer_name(IrFunction *function, IrValue value, IrName name)
{
    IrName old = ir_name_of(function, value);
    if (!old.text || (name.is_aggregate && !old.is_aggregate))
        ir_set_name(function, value, name);
}
