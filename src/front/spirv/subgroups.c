/* Subgroup operations. Any set of lanes may be active, and only active lanes are ever read. */
#include "front/spirv/reader.h"

#include <math.h>

#define WIDEST_SUBGROUP 64
#define MASK_WORDS 4

static void require_subgroup(Reader *reader)
{
    spv_require(reader, spv_known_integer(reader, 3) == SpvScopeSubgroup,
                "collective operations on more than a subgroup are not supported");
}

static IrValue own_lane(Reader *reader)
{
    return ir_system(spv_builder(reader), IR_SUBGROUP_LANE);
}

static IrValue active_lanes(Reader *reader)
{
    return ir_unary(spv_builder(reader), IR_BALLOT, spv_const(reader, IR_B1, true));
}

IrValue spv_lanes_below(Reader *reader)
{
    IrBuilder *builder = spv_builder(reader);
    IrValue lane = own_lane(reader);
    IrValue own = ir_binary(builder, IR_SHL, spv_const(reader, IR_B64, 1), lane);
    return ir_binary_const(builder, IR_SUB, own, 1);
}

IrValue spv_all_lanes(Reader *reader)
{
    IrBuilder *builder = spv_builder(reader);
    IrValue width = ir_system(builder, IR_SUBGROUP_WIDTH);
    IrValue spare = ir_binary(builder, IR_SUB, spv_const(reader, IR_B32, WIDEST_SUBGROUP), width);
    return ir_binary(builder, IR_LSHR, spv_const(reader, IR_B64, UINT64_MAX), spare);
}

static IrValue lowest_lane(Reader *reader, IrValue lanes)
{
    IrBuilder *builder = spv_builder(reader);
    return ir_resize(builder, IR_B32, ir_unary(builder, IR_CTZ, lanes), false);
}

static IrValue highest_lane(Reader *reader, IrValue lanes)
{
    IrBuilder *builder = spv_builder(reader);
    IrValue zeros = ir_resize(builder, IR_B32, ir_unary(builder, IR_CLZ, lanes), false);
    return ir_binary_const(builder, IR_XOR, zeros, WIDEST_SUBGROUP - 1);
}

void spv_spread_mask(Reader *reader, IrValue mask, IrValue *words)
{
    spv_regroup_bits(reader, &mask, 1, IR_B32, words);
    words[2] = words[3] = spv_const(reader, IR_B32, 0);
}

static IrValue mask_operand(Reader *reader, uint32_t position)
{
    Value words = spv_operand_of(reader, position, SORT_INTEGER, MASK_WORDS);
    spv_require(reader, words.type->ir == IR_B32, "a ballot is four words");
    return ir_binary(spv_builder(reader), IR_PACK, words.items[0], words.items[1]);
}

/* A scalar as another lane has it. If all ask the same lane, the IR is told so. */
static IrValue from_lane(Reader *reader, IrValue value, IrValue lane, bool is_uniform)
{
    IrBuilder *builder = spv_builder(reader);
    IrType type = ir_type_of(builder->function, value);
    value = ir_resize(builder, MAX(type, IR_B32), value, false);
    Argument args[] = {spv_scalar_argument(type == IR_B64 ? SCALAR_U64 : SCALAR_U32, &value),
                       spv_scalar_argument(SCALAR_U32, &lane)};
    IrValue read;
    spv_call_builtin(reader, is_uniform ? "sub_group_broadcast" : "sub_group_shuffle", args, 2,
                     &read, 1);
    return type == IR_B1 ? ir_binary_const(builder, IR_NE, read, 0)
                         : ir_resize(builder, type, read, false);
}

void spv_elect(Reader *reader, Value *result, unsigned detail)
{
    (void)detail;
    require_subgroup(reader);
    IrValue lane = own_lane(reader), first = ir_unary(spv_builder(reader), IR_FIRST_LANE, lane);
    *result->items = ir_binary(spv_builder(reader), IR_EQ, lane, first);
}

/* With IR_NE, whether it holds in some lane; with IR_EQ, whether it fails in none. */
static IrValue vote(Reader *reader, IrValue condition, IrOp test)
{
    IrBuilder *builder = spv_builder(reader);
    if (test == IR_EQ)
        condition = ir_unary(builder, IR_NOT, condition);
    return ir_binary_const(builder, test, ir_unary(builder, IR_BALLOT, condition), 0);
}

void spv_vote(Reader *reader, Value *result, unsigned test)
{
    require_subgroup(reader);
    *result->items = vote(reader, *spv_operand_of(reader, 4, SORT_BOOL, 1).items, test);
}

void spv_all_equal(Reader *reader, Value *result, unsigned detail)
{
    (void)detail;
    require_subgroup(reader);
    IrBuilder *builder = spv_builder(reader);
    Value x = spv_operand_of(reader, 4, SORT_PLAIN, 0);
    IrValue first = lowest_lane(reader, active_lanes(reader)), same = spv_const(reader, IR_B1, 1);
    for (uint32_t i = 0; i < x.type->scalars; i++) {
        IrValue own = ir_resize(builder, MAX(x.type->ir, IR_B8), x.items[i], false);
        IrValue equal = ir_binary(builder, x.type->sort == SORT_FLOAT ? IR_FEQ : IR_EQ, own,
                                  from_lane(reader, own, first, true));
        same = ir_binary(builder, IR_AND, same, equal);
    }
    *result->items = vote(reader, same, IR_EQ);
}

void spv_ballot(Reader *reader, Value *result, unsigned detail)
{
    (void)detail;
    require_subgroup(reader);
    spv_require(reader, result->type->scalars == MASK_WORDS, "a ballot is four words");
    IrValue condition = *spv_operand_of(reader, 4, SORT_BOOL, 1).items;
    spv_spread_mask(reader, ir_unary(spv_builder(reader), IR_BALLOT, condition), result->items);
}

void spv_read_ballot(Reader *reader, Value *result, unsigned has_lane)
{
    require_subgroup(reader);
    IrBuilder *builder = spv_builder(reader);
    IrValue mask = mask_operand(reader, 4);
    IrValue lane = has_lane ? spv_integer(reader, 5, IR_B32, false) : own_lane(reader);
    IrValue bit = ir_binary_const(builder, IR_AND, ir_binary(builder, IR_LSHR, mask, lane), 1);
    *result->items = ir_binary_const(builder, IR_NE, bit, 0);
}

void spv_count_ballot(Reader *reader, Value *result, unsigned op)
{
    require_subgroup(reader);
    IrBuilder *builder = spv_builder(reader);
    uint32_t kind = op == IR_POPCOUNT ? spv_word(reader, 4) : SpvGroupOperationReduce;
    spv_require(reader, kind <= SpvGroupOperationExclusiveScan, "there is no such group operation");
    IrValue mask = mask_operand(reader, 4 + (op == IR_POPCOUNT));
    IrValue counted =
        kind == SpvGroupOperationReduce ? spv_all_lanes(reader) : spv_lanes_below(reader);
    if (kind == SpvGroupOperationInclusiveScan)
        counted = ir_binary_const(builder, IR_OR, ir_binary_const(builder, IR_SHL, counted, 1), 1);
    mask = ir_binary(builder, IR_AND, mask, counted);
    IrValue answer = op == IR_CLZ ? highest_lane(reader, mask) : ir_unary(builder, op, mask);
    *result->items = ir_resize(builder, result->type->ir, answer, false);
}

static IrValue lane_to_read(Reader *reader)
{
    IrBuilder *builder = spv_builder(reader);
    if (reader->inst.op == SpvOpGroupNonUniformBroadcastFirst)
        return lowest_lane(reader, active_lanes(reader));
    IrValue given = spv_integer(reader, 5, IR_B32, false), lane = own_lane(reader);
    switch (reader->inst.op) {
    case SpvOpGroupNonUniformShuffleXor:
        return ir_binary(builder, IR_XOR, lane, given);
    case SpvOpGroupNonUniformShuffleUp:
        return ir_binary(builder, IR_SUB, lane, given);
    case SpvOpGroupNonUniformShuffleDown:
        return ir_binary(builder, IR_ADD, lane, given);
    case SpvOpGroupNonUniformQuadBroadcast:
        return ir_binary(builder, IR_OR, ir_binary_const(builder, IR_AND, lane, ~3u), given);
    case SpvOpGroupNonUniformQuadSwap:
        return ir_binary(builder, IR_XOR, lane, ir_binary_const(builder, IR_ADD, given, 1));
    default:
        return given;
    }
}

void spv_read_lane(Reader *reader, Value *result, unsigned is_uniform)
{
    require_subgroup(reader);
    const IrValue *x = spv_operand_like(reader, 4, result->type);
    IrValue lane = lane_to_read(reader);
    for (uint32_t i = 0; i < result->type->scalars; i++)
        result->items[i] = from_lane(reader, x[i], lane, is_uniform);
}

static IrValue identity(Reader *reader, IrOp op, IrType type)
{
    IrFunction *function = spv_builder(reader)->function;
    uint64_t ones = low_mask(ir_type_bits(type));
    switch (op) {
    case IR_FMUL:
        return ir_float_const(function, type, 1);
    case IR_FMIN:
    case IR_FMAX:
        return ir_float_const(function, type, op == IR_FMIN ? INFINITY : -INFINITY);
    case IR_SMIN:
    case IR_SMAX:
        return ir_const(function, type, op == IR_SMIN ? ones >> 1 : ~(ones >> 1));
    default:
        return ir_const(function, type, op == IR_AND || op == IR_UMIN ? ones : op == IR_MUL);
    }
}

/* An inclusive scan by pointer jumping. `before` is the nearest earlier lane that takes part, or
 * the lane's own number. Steps beyond the target's width fold away once that is known. */
static void scan(Reader *reader, IrOp op, Value *values, IrValue before, unsigned most_lanes)
{
    IrBuilder *builder = spv_builder(reader);
    IrValue lane = own_lane(reader), width = ir_system(builder, IR_SUBGROUP_WIDTH);
    for (unsigned reach = 1; reach < most_lanes; reach *= 2) {
        IrValue is_needed = ir_binary(builder, IR_ULT, spv_const(reader, IR_B32, reach), width);
        IrValue exists = ir_binary(builder, IR_NE, before, lane);
        exists = ir_binary(builder, IR_AND, exists, is_needed);
        for (uint32_t i = 0; i < values->type->scalars; i++) {
            IrValue own = values->items[i];
            IrValue both = ir_binary(builder, op, from_lane(reader, own, before, false), own);
            values->items[i] = spv_select(reader, exists, both, own);
        }
        IrValue further = from_lane(reader, before, before, false);
        before = spv_select(reader, ir_binary(builder, IR_EQ, further, before), lane, further);
    }
}

static IrValue cluster_lanes(Reader *reader, unsigned size)
{
    IrBuilder *builder = spv_builder(reader);
    IrValue start = ir_binary_const(builder, IR_AND, own_lane(reader), ~(size - 1));
    return ir_binary(builder, IR_SHL, spv_const(reader, IR_B64, low_mask(size)), start);
}

void spv_collective(Reader *reader, Value *result, unsigned op)
{
    require_subgroup(reader);
    IrBuilder *builder = spv_builder(reader);
    uint32_t kind = spv_word(reader, 4);
    spv_require(reader, kind <= SpvGroupOperationClusteredReduce,
                "there is no such group operation");
    memcpy(result->items, spv_operand_like(reader, 5, result->type),
           result->type->scalars * sizeof(IrValue));
    IrValue lanes = active_lanes(reader), lane = own_lane(reader);
    uint64_t size = WIDEST_SUBGROUP;
    if (kind == SpvGroupOperationClusteredReduce) {
        size = spv_known_integer(reader, 6);
        spv_require(reader, is_power_of_two(size), "a cluster's size must be a power of two");
        size = MIN(size, WIDEST_SUBGROUP);
        lanes = ir_binary(builder, IR_AND, lanes, cluster_lanes(reader, size));
    }
    IrValue earlier = ir_binary(builder, IR_AND, lanes, spv_lanes_below(reader));
    IrValue is_first = ir_binary_const(builder, IR_EQ, earlier, 0);
    IrValue before = spv_select(reader, is_first, lane, highest_lane(reader, earlier));
    scan(reader, op, result, before, size);
    for (uint32_t i = 0; kind != SpvGroupOperationInclusiveScan && i < result->type->scalars; i++) {
        IrValue *item = &result->items[i];
        if (kind != SpvGroupOperationExclusiveScan) {
            *item = from_lane(reader, *item, highest_lane(reader, lanes), size == WIDEST_SUBGROUP);
            continue;
        }
        *item = from_lane(reader, *item, before, false);
        *item = spv_select(reader, is_first, identity(reader, op, result->type->ir), *item);
    }
}
