/* cl_khr_subgroups and its shuffles. A group's last subgroup may be partial, so votes count only
 * active lanes, and scans and reductions read only lanes below their own or the last one. */
#include "front/stdlib/call.h"

#define WIDEST_SUBGROUP 64

static IrValue across_lanes(IrBuilder *builder, IrOp op, IrValue value, IrValue lane)
{
    IrInst proto = {
        .op = op, .type = op == IR_BALLOT ? IR_B64 : IR_B32, .width = 1, .arg_count = lane ? 2 : 1};
    return ir_emit(builder, &proto, (IrValue[]){value, lane});
}

/* A value of any size, as `lane` has it. If all ask the same lane, the IR is told so. */
static IrValue read_lane(IrBuilder *builder, IrValue value, IrValue lane, bool is_uniform)
{
    IrType type = std_type_of(builder, value);
    IrValue words[2] = {ir_resize(builder, IR_B32, value, false), 0};
    if (type == IR_B64)
        words[1] = ir_convert(builder, IR_HIGH, IR_B32, value);
    for (unsigned i = 0; i < 2 && words[i]; i++) {
        words[i] = across_lanes(builder, IR_SHUFFLE, words[i], lane);
        if (is_uniform)
            words[i] = across_lanes(builder, IR_FIRST_LANE, words[i], 0);
    }
    if (type != IR_B64)
        return ir_resize(builder, type, words[0], false);
    IrInst pack = {.op = IR_PACK, .type = IR_B64, .width = 1, .arg_count = 2};
    return ir_emit(builder, &pack, words);
}

static IrValue up_to_width(IrBuilder *builder, IrValue count)
{
    return ir_binary(builder, IR_UMIN, count, ir_system(builder, IR_SUBGROUP_WIDTH));
}

static IrValue whole_subgroups(IrBuilder *builder, IrValue work_items)
{
    return ir_binary(builder, IR_UDIV, work_items, ir_system(builder, IR_SUBGROUP_WIDTH));
}

static IrValue subgroup_size(IrBuilder *builder)
{
    IrValue id = std_local_linear_id(builder);
    IrValue before = ir_binary(builder, IR_SUB, id, ir_system(builder, IR_SUBGROUP_LANE));
    return up_to_width(builder, ir_binary(builder, IR_SUB, std_group_size(builder), before));
}

/* sub_group_any, or sub_group_all as "none is zero". */
static IrValue vote(IrBuilder *builder, IrValue predicate, IrOp test)
{
    IrValue lanes =
        across_lanes(builder, IR_BALLOT, ir_binary_const(builder, test, predicate, 0), 0);
    return ir_convert(builder, IR_ZEXT, IR_B32, ir_binary_const(builder, test, lanes, 0));
}

static IrValue read_relative(const StdCall *call, IrOp op)
{
    IrBuilder *builder = call->builder;
    IrValue lane = ir_binary(builder, op, ir_system(builder, IR_SUBGROUP_LANE), call->args[1][0]);
    return read_lane(builder, call->args[0][0], lane, false);
}

IrValue std_subgroup(const StdCall *call)
{
    IrBuilder *builder = call->builder;
    switch (call->name.function) {
    case STD_get_sub_group_local_id:
        return ir_system(builder, IR_SUBGROUP_LANE);
    case STD_get_sub_group_id:
        return whole_subgroups(builder, std_local_linear_id(builder));
    case STD_get_sub_group_size:
        return subgroup_size(builder);
    case STD_get_max_sub_group_size:
        return up_to_width(builder, std_group_size(builder));
    case STD_get_num_sub_groups:
    case STD_get_enqueued_num_sub_groups: {
        IrValue last = ir_binary_const(builder, IR_SUB, std_group_size(builder), 1);
        return ir_binary_const(builder, IR_ADD, whole_subgroups(builder, last), 1);
    }
    case STD_sub_group_any:
        return vote(builder, call->args[0][0], IR_NE);
    case STD_sub_group_all:
        return vote(builder, call->args[0][0], IR_EQ);
    case STD_sub_group_shuffle_xor:
        return read_relative(call, IR_XOR);
    case STD_sub_group_shuffle_up:
        return read_relative(call, IR_SUB);
    case STD_sub_group_shuffle_down:
        return read_relative(call, IR_ADD);
    default:
        return read_lane(builder, call->args[0][0], call->args[1][0],
                         call->name.function == STD_sub_group_broadcast);
    }
}

/* The value `distance` lanes down. A lane with none there gets its own, and `exists` false. */
static IrValue read_below(IrBuilder *builder, IrValue value, unsigned distance, IrValue *exists)
{
    IrValue lane = ir_system(builder, IR_SUBGROUP_LANE);
    *exists = ir_binary(builder, IR_ULE, std_int(builder, lane, distance), lane);
    IrValue below = ir_binary_const(builder, IR_SUB, lane, distance);
    return read_lane(builder, value, std_pick(builder, *exists, below, lane), false);
}

static IrValue identity(const StdCall *call, IrValue like)
{
    IrBuilder *builder = call->builder;
    if (call->detail == IR_ADD)
        return std_int(builder, like, 0);
    if (scalar_is_float(call->kind))
        return std_float(builder, like, call->detail == IR_UMIN ? INFINITY : -INFINITY);
    uint64_t most = std_integer_max(call->kind);
    return std_int(builder, like, call->detail == IR_UMIN ? most : ~most);
}

/* The scan of Hillis and Steele. Steps beyond the target's width fold away once that is known. */
IrValue std_collective(const StdCall *call, StdGroup group)
{
    IrBuilder *builder = call->builder;
    IrValue value = call->args[0][0], exists;
    for (unsigned distance = 1; distance < WIDEST_SUBGROUP; distance *= 2) {
        IrValue earlier = read_below(builder, value, distance, &exists);
        IrValue combined = ir_binary(builder, std_op_for(call->detail, call->kind), earlier, value);
        value = std_pick(builder, exists, combined, value);
    }
    if (group == STD_GROUP_REDUCE) {
        IrValue last = ir_binary_const(builder, IR_SUB, subgroup_size(builder), 1);
        return read_lane(builder, value, last, true);
    }
    if (group == STD_GROUP_SCAN)
        return value;
    IrValue earlier = read_below(builder, value, 1, &exists);
    return std_pick(builder, exists, earlier, identity(call, value));
}
