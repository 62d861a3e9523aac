/* The simplifications that no algebraic rule can say, such as those that depend on the module. */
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

/* A local array's address is a constant, which an access can hold only if it is added last. */
static IrValue regroup_local_offsets(IrBuilder *builder, const IrInst *inst)
{
    const IrFunction *function = builder->function;
    const IrInst *inner = ir_inst(function, inst->args[0]);
    if (inst->type != IR_B32 || inner->op != IR_PTRADD || ir_is_const(function, inst->args[1]) ||
        ir_inst(function, inner->args[0])->op != IR_GLOBAL)
        return 0;
    IrValue array = inner->args[0];
    return ir_binary(builder, IR_PTRADD, array,
                     ir_binary(builder, IR_ADD, inner->args[1], inst->args[1]));
}

static bool is_low_part(const IrFunction *function, IrValue narrow, IrValue wide)
{
    const IrInst *part = ir_inst(function, narrow), *whole = ir_inst(function, wide);
    return (part->op == IR_TRUNC && part->args[0] == wide) ||
           ((whole->op == IR_ZEXT || whole->op == IR_SEXT) && whole->args[0] == narrow);
}

/* C compares chars and shorts as ints. Choosing between those makes a minimum or a maximum. */
static IrValue select_as_compared(IrBuilder *builder, const IrInst *inst)
{
    const IrFunction *function = builder->function;
    const IrInst test = *ir_inst(function, inst->args[0]);
    if ((inst->type != IR_B8 && inst->type != IR_B16) || test.op < IR_ULT || test.op > IR_SLE ||
        ir_type_of(function, test.args[0]) != IR_B32)
        return 0;
    for (unsigned side = 0; side < 2; side++) {
        IrValue a = test.args[side], b = test.args[!side];
        if (is_low_part(function, inst->args[1], a) && is_low_part(function, inst->args[2], b))
            return ir_convert(builder, IR_TRUNC, inst->type,
                              ir_ternary(builder, IR_SELECT, inst->args[0], a, b));
    }
    return 0;
}

static IrValue simplify_beyond_rules(IrBuilder *builder, const IrInst *inst)
{
    switch (inst->op) {
    case IR_OR:
        return bytes_regroup(builder, inst);
    case IR_PTRADD:
        return regroup_local_offsets(builder, inst);
    case IR_SELECT:
        return select_as_compared(builder, inst);
    default:
        return 0;
    }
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
        return value ? value : simplify_beyond_rules(builder, inst);
    }
    }
}
