#include "ir/syntax.h"

const IrWord ir_type_names[] = {"void", "b1", "b8", "b16", "b32", "b64"};
const IrWord ir_flag_names[] = {"nsw",      "nuw",      "inexact",  "fast",
                                "contract", "volatile", "invariant"};
const IrWord ir_space_names[] = {"private", "local", "global", "constant", "argument", "generic"};
const IrWord ir_atomic_names[] = {"add",  "sub",  "and",  "or",   "xor",    "umin",
                                  "umax", "smin", "smax", "xchg", "cmpxchg"};
const IrWord ir_fence_names[] = {"local", "global", "device"};
const IrWord ir_system_names[] = {
    "local_id.x",      "local_id.y",    "local_id.z",      "group_id.x",      "group_id.y",
    "group_id.z",      "local_size.x",  "local_size.y",    "local_size.z",    "group_count.x",
    "group_count.y",   "group_count.z", "global_offset.x", "global_offset.y", "global_offset.z",
    "work_dimensions", "subgroup_lane", "subgroup_width",  "printf_buffer",   "printf_strings"};
const IrWord ir_inlining_names[] = {"default", "always", "never"};
const IrWord ir_arg_kind_names[] = {"global", "constant", "local", "value", "struct"};

IrType ir_written_type(const IrFunction *function, const IrInst *inst)
{
    if (inst->op == IR_STORE && inst->arg_count > 1)
        return ir_type_of(function, ir_args(inst)[1]);
    if (ir_op_is(inst->op, IR_COMPARISON) && inst->arg_count)
        return ir_type_of(function, ir_args(inst)[0]);
    return inst->type;
}

static IrType parameter_type(const IrFunction *callee, uint32_t position)
{
    return position < callee->params.count ? ir_type_of(callee, callee->params.items[position])
                                           : IR_VOID;
}

static IrType printed_type(const IrPrintfFormat *format, uint32_t position)
{
    ARRAY_FOREACH (const IrPrintfArg, arg, &format->args) {
        if (arg->string)
            continue;
        if (position < arg->components)
            return arg->type;
        position -= arg->components;
    }
    return IR_VOID;
}

IrType ir_argument_type(const IrFunction *function, const IrInst *inst, IrType written,
                        uint32_t position)
{
    if (ir_is_access(inst->op) && position == 0)
        return ir_pointer_type(inst->access.space);
    if (ir_takes_count(inst->op) && position + 1 == (uint32_t)ir_ops[inst->op].arg_count)
        return IR_B32;
    switch (inst->op) {
    case IR_SELECT:
        return position ? written : IR_B1;
    case IR_BRANCH:
    case IR_BALLOT:
        return IR_B1;
    case IR_PACK:
        return IR_B32;
    case IR_HIGH:
    case IR_FROM_GENERIC:
        return IR_B64;
    case IR_TO_GENERIC:
        return ir_pointer_type(inst->index);
    case IR_RETURN:
        return function->return_type;
    case IR_CALL:
        return parameter_type(function->module->functions.items[inst->index], position);
    case IR_PRINTF:
        return printed_type(&function->module->formats.items[inst->index], position);
    default:
        return ir_op_is(inst->op, IR_CONVERSION) ? IR_VOID : written;
    }
}

KernelArg ir_default_kernel_arg(KernelArgKind kind, IrType type)
{
    uint32_t size = ir_type_bytes(type);
    return (KernelArg){.kind = kind,
                       .size = size,
                       .align = size,
                       .components = 1,
                       .pointee_align = kind <= ARG_LOCAL_POINTER ? 4 : 0};
}
