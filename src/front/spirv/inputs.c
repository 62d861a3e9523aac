/* Built-in input variables. */
#include "front/spirv/reader.h"

#define MOST_COMPONENTS 4

/* The OpenCL C function that gives the input, and in `count` how many components it has. */
static const char *function_for(const Reader *reader, uint32_t input, unsigned *count)
{
    static const struct {
        uint8_t input, count;
        char function[28];
    } inputs[] = {
        {SpvBuiltInGlobalInvocationId, 3, "get_global_id"},
        {SpvBuiltInLocalInvocationId, 3, "get_local_id"},
        {SpvBuiltInWorkgroupId, 3, "get_group_id"},
        {SpvBuiltInNumWorkgroups, 3, "get_num_groups"},
        {SpvBuiltInWorkgroupSize, 3, "get_local_size"},
        {SpvBuiltInEnqueuedWorkgroupSize, 3, "get_enqueued_local_size"},
        {SpvBuiltInGlobalSize, 3, "get_global_size"},
        {SpvBuiltInGlobalOffset, 3, "get_global_offset"},
        {SpvBuiltInWorkDim, 1, "get_work_dim"},
        {SpvBuiltInLocalInvocationIndex, 1, "get_local_linear_id"},
        {SpvBuiltInGlobalLinearId, 1, "get_global_linear_id"},
        {SpvBuiltInSubgroupSize, 1, "get_sub_group_size"},
        {SpvBuiltInSubgroupMaxSize, 1, "get_max_sub_group_size"},
        {SpvBuiltInNumSubgroups, 1, "get_num_sub_groups"},
        {SpvBuiltInNumEnqueuedSubgroups, 1, "get_enqueued_num_sub_groups"},
        {SpvBuiltInSubgroupId, 1, "get_sub_group_id"},
        {SpvBuiltInSubgroupLocalInvocationId, 1, "get_sub_group_local_id"},
    };
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        if (inputs[i].input == input) {
            *count = inputs[i].count;
            return inputs[i].function;
        }
    }
    spv_refuse(reader, "built-in", "BuiltIn", input);
}

static IrValue lane_mask(Reader *reader, uint32_t input)
{
    IrBuilder *builder = spv_builder(reader);
    IrValue below = spv_lanes_below(reader), own = ir_binary_const(builder, IR_ADD, below, 1);
    if (input == SpvBuiltInSubgroupEqMask)
        return own;
    bool counts_own = input == SpvBuiltInSubgroupLeMask || input == SpvBuiltInSubgroupGtMask;
    IrValue low = counts_own ? ir_binary(builder, IR_OR, below, own) : below;
    if (input == SpvBuiltInSubgroupLtMask || input == SpvBuiltInSubgroupLeMask)
        return low;
    return ir_binary(builder, IR_XOR, low, spv_all_lanes(reader));
}

/* Vulkan has no global offset. */
static IrValue shader_global_id(Reader *reader, unsigned axis)
{
    IrBuilder *builder = spv_builder(reader);
    IrValue group = ir_system(builder, IR_GROUP_ID + axis);
    IrValue size = ir_system(builder, IR_LOCAL_SIZE + axis);
    IrValue start = ir_op_with(builder, IR_MUL, IR_NO_UNSIGNED_WRAP, group, size, 0);
    IrValue local = ir_system(builder, IR_LOCAL_ID + axis);
    return ir_op_with(builder, IR_ADD, IR_NO_UNSIGNED_WRAP, start, local, 0);
}

IrValue spv_input_along(Reader *reader, uint32_t input, IrValue dimension)
{
    unsigned count;
    const char *function = function_for(reader, input, &count);
    Argument arg = spv_scalar_argument(SCALAR_U32, &dimension);
    IrValue value;
    spv_call_builtin(reader, function, &arg, count > 1, &value, 1);
    return value;
}

static IrValue component(Reader *reader, uint32_t input, unsigned axis)
{
    if (reader->is_shader && input == SpvBuiltInGlobalInvocationId)
        return shader_global_id(reader, axis);
    if (reader->is_shader && input == SpvBuiltInSubgroupSize) /* even in a partial one */
        return ir_system(spv_builder(reader), IR_SUBGROUP_WIDTH);
    return spv_input_along(reader, input, spv_const(reader, IR_B32, axis));
}

void spv_load_input(Reader *reader, Place place, IrValue *items)
{
    IrBuilder *builder = spv_builder(reader);
    spv_check_sort(reader, place.type, SORT_INTEGER);
    uint32_t input = place.first;
    IrValue all[MOST_COMPONENTS], index = place.pointer.address;
    unsigned count = MOST_COMPONENTS;
    const char *function = NULL;
    if (input >= SpvBuiltInSubgroupEqMask && input <= SpvBuiltInSubgroupLtMask)
        spv_spread_mask(reader, lane_mask(reader, input), all);
    else
        function = function_for(reader, input, &count);
    spv_require(reader, index || place.type->scalars == count, "the built-in has the wrong type");

    if (function && index && ir_is_const(builder->function, index)) {
        unsigned axis = (unsigned)MIN(ir_inst(builder->function, index)->bits, count - 1);
        IrValue value = component(reader, input, axis);
        *items = ir_resize(builder, place.type->ir, value, false);
        return;
    }
    for (unsigned i = 0; i < count; i++) {
        IrValue value = function ? component(reader, input, i) : all[i];
        all[i] = ir_resize(builder, place.type->ir, value, false);
    }
    if (index)
        *items = spv_pick_component(reader, all, count, index);
    else
        memcpy(items, all, count * sizeof *all);
}
