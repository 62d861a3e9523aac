/* Where a work-item stands in its launch, and barriers and fences. */
#include "front/stdlib/call.h"

#define DIMENSIONS 3

/* The language's values of cl_mem_fence_flags and memory_scope. */
enum {
    CLK_LOCAL_MEM_FENCE = 1,
    CLK_GLOBAL_MEM_FENCE = 2,
    MEMORY_SCOPE_DEVICE = 2,
    MEMORY_SCOPE_ALL_DEVICES = 3,
};

static IrValue widen(IrBuilder *builder, IrValue value)
{
    return ir_resize(builder, IR_B64, value, false);
}

static IrValue times_local_size(IrBuilder *builder, IrValue value, unsigned dimension)
{
    IrValue size = ir_system(builder, IR_LOCAL_SIZE + dimension);
    return ir_op_with(builder, IR_MUL, IR_NO_UNSIGNED_WRAP, value, size, 0);
}

/* `groups` whole groups along the dimension, and then the work-item's place in its own. */
static IrValue id_after(IrBuilder *builder, IrValue groups, unsigned dimension)
{
    IrValue start = times_local_size(builder, groups, dimension);
    IrValue local_id = ir_system(builder, IR_LOCAL_ID + dimension);
    return ir_op_with(builder, IR_ADD, IR_NO_UNSIGNED_WRAP, start, local_id, 0);
}

IrValue std_local_linear_id(IrBuilder *builder)
{
    return id_after(builder, id_after(builder, ir_system(builder, IR_LOCAL_ID + 2), 1), 0);
}

IrValue std_group_size(IrBuilder *builder)
{
    IrValue row = ir_system(builder, IR_LOCAL_SIZE);
    return times_local_size(builder, times_local_size(builder, row, 1), 2);
}

static IrValue id_without_offset(IrBuilder *builder, unsigned dimension)
{
    IrValue group = ir_system(builder, IR_GROUP_ID + dimension);
    return widen(builder, id_after(builder, group, dimension));
}

static IrValue global_size(IrBuilder *builder, unsigned dimension)
{
    IrValue groups = ir_system(builder, IR_GROUP_COUNT + dimension);
    return widen(builder, times_local_size(builder, groups, dimension));
}

static IrValue global_linear_id(IrBuilder *builder)
{
    IrValue id = id_without_offset(builder, DIMENSIONS - 1);
    for (unsigned dimension = DIMENSIONS - 1; dimension-- > 0;) {
        id = ir_binary(builder, IR_MUL, id, global_size(builder, dimension));
        id = ir_binary(builder, IR_ADD, id, id_without_offset(builder, dimension));
    }
    return id;
}

static IrValue query(IrBuilder *builder, StdFunction function, uint64_t dimension)
{
    if (dimension >= DIMENSIONS) {
        bool is_size = function == STD_get_global_size || function == STD_get_num_groups ||
                       function == STD_get_local_size || function == STD_get_enqueued_local_size;
        return ir_const(builder->function, IR_B64, is_size);
    }
    switch (function) {
    case STD_get_global_id: {
        IrValue id = id_without_offset(builder, dimension);
        return ir_binary(builder, IR_ADD, id, ir_system(builder, IR_GLOBAL_OFFSET + dimension));
    }
    case STD_get_global_size:
        return global_size(builder, dimension);
    case STD_get_global_offset:
        return ir_system(builder, IR_GLOBAL_OFFSET + dimension);
    case STD_get_local_id:
        return widen(builder, ir_system(builder, IR_LOCAL_ID + dimension));
    case STD_get_group_id:
        return widen(builder, ir_system(builder, IR_GROUP_ID + dimension));
    case STD_get_num_groups:
        return widen(builder, ir_system(builder, IR_GROUP_COUNT + dimension));
    default:
        return widen(builder, ir_system(builder, IR_LOCAL_SIZE + dimension));
    }
}

IrValue std_work_item(const StdCall *call)
{
    IrBuilder *builder = call->builder;
    StdFunction function = call->name.function;
    if (function == STD_get_work_dim)
        return ir_system(builder, IR_WORK_DIMENSIONS);
    if (function == STD_get_local_linear_id)
        return widen(builder, std_local_linear_id(builder));
    if (function == STD_get_global_linear_id)
        return global_linear_id(builder);

    IrValue wanted = call->args[0][0];
    if (ir_is_const(builder->function, wanted))
        return query(builder, function, ir_inst(builder->function, wanted)->bits);
    IrValue result = query(builder, function, DIMENSIONS);
    for (unsigned dimension = 0; dimension < DIMENSIONS; dimension++) {
        IrValue is_wanted = ir_binary_const(builder, IR_EQ, wanted, dimension);
        result = std_pick(builder, is_wanted, query(builder, function, dimension), result);
    }
    return result;
}

static uint64_t constant_arg_or(const StdCall *call, unsigned index, uint64_t otherwise)
{
    const IrInst *arg = ir_inst(call->builder->function, call->args[index][0]);
    return arg->op == IR_CONST ? arg->bits : otherwise;
}

/* Programs use mem_fence to hand data to other groups, so it orders for the whole device. */
static bool reaches_device(const StdCall *call)
{
    if (call->overload->param_count == 1)
        return call->detail == IR_FENCE && call->name.function != STD_sub_group_barrier;
    uint64_t scope = constant_arg_or(call, 1, MEMORY_SCOPE_DEVICE);
    return scope == MEMORY_SCOPE_DEVICE || scope == MEMORY_SCOPE_ALL_DEVICES;
}

/* Flags or a scope that aren't known yet count as the strongest. */
void std_barrier(const StdCall *call)
{
    uint64_t asked = constant_arg_or(call, 0, CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    uint32_t flags = asked & CLK_LOCAL_MEM_FENCE ? IR_FENCE_LOCAL : 0;
    if (asked & CLK_GLOBAL_MEM_FENCE)
        flags |= IR_FENCE_GLOBAL | (reaches_device(call) ? IR_FENCE_DEVICE : 0);
    ir_marker(call->builder, call->detail, flags);
}
