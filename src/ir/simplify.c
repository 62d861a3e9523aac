/* The simplifications that depend on the kernel or the module, and so are no algebraic rules. */
#include "ir/simplify.h"

static IrValue fold_system_value(IrFunction *function, unsigned which)
{
    if (!function->kernel || which >= IR_GROUP_COUNT)
        return 0;
    uint32_t required = function->kernel->required_group_size[which % 3];
    if (which >= IR_LOCAL_SIZE && required)
        return ir_const(function, IR_B32, required);
    return which < IR_GROUP_ID && required == 1 ? ir_const(function, IR_B32, 0) : 0;
}

/* A component of a load from a constant global at a constant offset. */
static IrValue fold_load(IrFunction *function, const IrInst *load, unsigned component)
{
    if (load->op != IR_LOAD || load->access.space != IR_SPACE_CONSTANT || load->flags & IR_VOLATILE)
        return 0;
    const IrInst *base = ir_inst(function, load->args[0]);
    uint64_t offset = 0;
    if (base->op == IR_PTRADD && ir_is_const(function, base->args[1])) {
        offset = ir_inst(function, base->args[1])->bits;
        base = ir_inst(function, base->args[0]);
    }
    if (base->op != IR_GLOBAL)
        return 0;
    const IrGlobal *global = &function->module->globals.items[base->index];
    unsigned size = ir_type_bytes(load->type);
    if (global->space != IR_SPACE_CONSTANT || !global->bytes || global->relocations.count ||
        offset > global->size || offset + (component + 1) * size > global->size)
        return 0;
    uint64_t bits = 0;
    memcpy(&bits, global->bytes + offset + component * size, size);
    return ir_const(function, load->type, bits);
}

static IrValue undo_pointer_cast(const IrFunction *function, const IrInst *inst)
{
    const IrInst *source = ir_inst(function, inst->args[0]);
    return source->op == IR_TO_GENERIC && source->index == inst->index ? source->args[0] : 0;
}

IrValue simplify_inst(IrBuilder *builder, const IrInst *inst)
{
    IrFunction *function = builder->function;
    switch (inst->op) {
    case IR_SYSTEM:
        return fold_system_value(function, inst->index);
    case IR_LOAD:
        return inst->width == 1 ? fold_load(function, inst, 0) : 0;
    case IR_EXTRACT:
        return fold_load(function, ir_inst(function, inst->args[0]), inst->index);
    case IR_FROM_GENERIC:
        return undo_pointer_cast(function, inst);
    default: {
        unsigned rule;
        IrValue value = rules_apply(builder, inst, &rule);
        return value || inst->op != IR_OR ? value : bytes_regroup(builder, inst);
    }
    }
}
