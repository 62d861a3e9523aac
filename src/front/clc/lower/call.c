/* Calls to the program's functions, to builtins and to printf. */
#include "front/clc/lower/lower.h"

/* The components of all the operands, after `reserved` entries that the caller fills. */
static U32Array lower_arguments(Lowering *lowering, const Expr *call, uint32_t reserved)
{
    uint32_t count = reserved;
    for (uint32_t i = 0; i < call->count; i++) {
        const Type *type = call->operands[i]->type;
        count += type->kind == TYPE_RECORD ? 1 : type->components;
    }
    IrValue *args = ARENA_UNINIT(lowering->scratch, IrValue, count + IR_MAX_WIDTH);
    IrValue *next = args + reserved;
    for (uint32_t i = 0; i < call->count; i++) {
        const Expr *operand = call->operands[i];
        if (operand->type->kind == TYPE_RECORD) {
            IrPointer copy = lower_temporary(lowering, operand->type);
            lower_into(lowering, operand, copy);
            *next++ = copy.address;
        } else {
            lower_value(lowering, operand, next);
            next += operand->type->components;
        }
    }
    lowering->builder.loc = call->loc;
    return (U32Array){args, count, count};
}

void lower_call(Lowering *lowering, const Expr *call, IrValue *value)
{
    bool returns_record = call->type->kind == TYPE_RECORD;
    IrValue *args = lower_arguments(lowering, call, returns_record).items;
    if (returns_record)
        value[0] = args[0] = lower_temporary(lowering, call->type).address;
    ir_call(&lowering->builder, lower_callee(lowering, call->callee, call->loc), args, value);
}

void lower_builtin(Lowering *lowering, const Expr *call, IrValue *value)
{
    const IrValue *args[STD_MAX_PARAMS], *next = lower_arguments(lowering, call, 0).items;
    for (uint32_t i = 0; i < call->count; i++) {
        args[i] = next;
        next += call->operands[i]->type->components;
    }
    std_emit_call(lowering->library, &lowering->builder, lowering->variables, call->builtin, args,
                  value);
}

IrValue lower_printf(Lowering *lowering, const Expr *call)
{
    U32Array args = lower_arguments(lowering, call, 0);
    IrModule *module = lowering->module;
    IrPrintfFormat format = {.text = lower_keep(lowering, call->format->text)};
    ARRAY_FOREACH (const IrPrintfArg, source, &call->format->args) {
        IrPrintfArg arg = {source->type, source->components, lower_keep(lowering, source->string)};
        ARRAY_PUSH(module->arena, &format.args, arg);
    }
    IrInst print = {.op = IR_PRINTF, .type = IR_B32, .width = 1, .arg_count = args.count};
    print.index = module->formats.count;
    ARRAY_PUSH(module->arena, &module->formats, format);
    return ir_emit(&lowering->builder, &print, args.items);
}
