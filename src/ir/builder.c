/* An instruction meets, in this order: constant folding, simplify.c, and numbering.c. */
#include "ir/builder.h"

#include "ir/evaluate.h"
#include "ir/numbering.h"
#include "ir/simplify.h"

IrBuilder ir_builder(IrFunction *function, Arena *scratch, bool simplify)
{
    IrNumbering *numbering = ARENA_NEW(scratch, IrNumbering);
    numbering->arena = scratch;
    return (IrBuilder){
        .function = function, .simplify = simplify, .scratch = scratch, .numbering = numbering};
}

void ir_begin_block(IrBuilder *builder, IrBlockId block)
{
    ir_begin_block_under(builder, block, 0);
}

void ir_begin_block_under(IrBuilder *builder, IrBlockId block, IrBlockId dominator)
{
    builder->block = block;
    numbering_enter(builder->numbering, builder->function, block, dominator);
}

/* Puts `inst` at the end of the block, as the value `reused` if that isn't 0. */
static IrValue place(IrBuilder *builder, const IrInst *inst, IrValue reused)
{
    IrFunction *function = builder->function;
    JOB_ASSERT(ir_job(function), builder->block);
    IrValue value = reused;
    if (!value) {
        ARRAY_RESERVE(function->arena, &function->insts, (size_t)function->insts.count + 1);
        value = function->insts.count++;
    }
    IrInst *placed = ir_inst(function, value);
    *placed = *inst;
    placed->block = builder->block;
    if (!reused)
        placed->loc = builder->loc;
    U32Array *insts = &ir_block(function, builder->block)->insts;
    ARRAY_PUSH(function->arena, insts, value);
    return value;
}

static IrValue fold_constants(IrFunction *function, const IrInst *inst)
{
    uint64_t bits[IR_INLINE_ARGS] = {0};
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        const IrInst *arg = ir_inst(function, inst->args[i]);
        if (arg->op != IR_CONST)
            return 0;
        bits[i] = arg->bits;
    }
    if (inst->op == IR_TO_GENERIC || inst->op == IR_FROM_GENERIC) {
        IrSpace from = inst->op == IR_TO_GENERIC ? inst->index : IR_SPACE_GENERIC;
        IrSpace to = inst->op == IR_TO_GENERIC ? IR_SPACE_GENERIC : inst->index;
        bool is_null = bits[0] == ir_null_pointer(from);
        return is_null ? ir_const(function, inst->type, ir_null_pointer(to)) : 0;
    }
    IrType source = ir_type_of(function, inst->args[0]);
    return ir_const(function, inst->type, ir_evaluate(inst->op, inst->type, source, bits));
}

/* A constant goes second, and otherwise the older value first. */
static void order_arguments(const IrFunction *function, IrInst *inst)
{
    IrValue first = inst->args[0], second = inst->args[1];
    if (!ir_is_const(function, second) && (first > second || ir_is_const(function, first))) {
        inst->args[0] = second;
        inst->args[1] = first;
    }
}

/* For an instruction whose result depends on nothing but its arguments. */
static IrValue emit_expression(IrBuilder *builder, IrInst *inst, IrValue reused)
{
    IrFunction *function = builder->function;
    IrValue value;
    if (ir_is_const(function, inst->args[0]) && ir_op_is(inst->op, IR_PURE) &&
        (value = fold_constants(function, inst)))
        return value;
    if (!builder->simplify)
        return place(builder, inst, reused);

    if (ir_op_is(inst->op, IR_COMMUTATIVE))
        order_arguments(function, inst);
    if (!builder->without_rules && (value = simplify_inst(builder, inst)))
        return value;
    IrValue *known = numbering_find(builder->numbering, function, inst);
    if (*known && *known != reused)
        ir_inst(function, *known)->flags &= inst->flags;
    else
        *known = place(builder, inst, reused);
    return *known;
}

static bool is_expression(const IrInst *inst)
{
    if (inst->op != IR_LOAD)
        return ir_op_is(inst->op, IR_PURE) || (inst->op == IR_CALL && (inst->flags & IR_INVARIANT));
    return !(inst->flags & IR_VOLATILE) &&
           (inst->access.space == IR_SPACE_CONSTANT || inst->access.space == IR_SPACE_ARGUMENT);
}

IrValue ir_emit(IrBuilder *builder, const IrInst *proto, const IrValue *args)
{
    IrInst inst = *proto;
    if (inst.arg_count > IR_INLINE_ARGS) {
        inst.many_args = arena_copy(builder->function->arena, args, inst.arg_count * sizeof *args);
        return place(builder, &inst, 0);
    }
    for (uint32_t i = 0; i < IR_INLINE_ARGS; i++)
        inst.args[i] = i < inst.arg_count ? args[i] : 0;
    inst.width += !inst.width && inst.op != IR_CALL;
    return is_expression(&inst) ? emit_expression(builder, &inst, 0) : place(builder, &inst, 0);
}

IrValue ir_reemit(IrBuilder *builder, IrValue value)
{
    IrInst inst = *ir_inst(builder->function, value);
    builder->loc = inst.loc;
    return inst.op != IR_CALL && is_expression(&inst) ? emit_expression(builder, &inst, value)
                                                      : place(builder, &inst, value);
}

IrValue ir_op_with(IrBuilder *builder, IrOp op, unsigned flags, IrValue a, IrValue b, IrValue c)
{
    IrType type = ir_type_of(builder->function, op == IR_SELECT ? b : a);
    if (ir_op_is(op, IR_COMPARISON | IR_CONVERSION))
        type = ir_op_is(op, IR_COMPARISON) ? IR_B1 : op == IR_PACK ? IR_B64 : IR_B32;
    IrInst inst = {.op = op,
                   .type = type,
                   .width = 1,
                   .flags = flags,
                   .arg_count = ir_ops[op].arg_count,
                   .args = {a, b, c}};
    if (LIKELY(ir_op_is(op, IR_PURE)))
        return emit_expression(builder, &inst, 0);
    if (op == IR_BALLOT)
        inst.type = IR_B64;
    return place(builder, &inst, 0);
}

IrValue ir_binary_const(IrBuilder *builder, IrOp op, IrValue a, uint64_t bits)
{
    IrType type = ir_takes_count(op) ? IR_B32 : ir_type_of(builder->function, a);
    return ir_binary(builder, op, a, ir_const(builder->function, type, bits));
}

static IrValue emit_indexed(IrBuilder *builder, IrOp op, IrType type, IrValue arg, uint32_t index)
{
    IrInst inst = {
        .op = op, .type = type, .width = 1, .arg_count = arg != 0, .args = {arg}, .index = index};
    return ir_op_is(op, IR_PURE) ? emit_expression(builder, &inst, 0) : place(builder, &inst, 0);
}

IrValue ir_convert(IrBuilder *builder, IrOp op, IrType to, IrValue value)
{
    return emit_indexed(builder, op, to, value, 0);
}

IrValue ir_resize(IrBuilder *builder, IrType to, IrValue value, bool is_signed)
{
    IrType from = ir_type_of(builder->function, value);
    if (from == to)
        return value;
    return ir_convert(builder, to < from ? IR_TRUNC : is_signed ? IR_SEXT : IR_ZEXT, to, value);
}

IrValue ir_cast_pointer(IrBuilder *builder, IrValue pointer, IrSpace from, IrSpace to)
{
    if (from == to)
        return pointer;
    if (to == IR_SPACE_GENERIC)
        return emit_indexed(builder, IR_TO_GENERIC, ir_pointer_type(to), pointer, from);
    JOB_ASSERT(ir_job(builder->function), from == IR_SPACE_GENERIC);
    return emit_indexed(builder, IR_FROM_GENERIC, ir_pointer_type(to), pointer, to);
}

IrValue ir_system(IrBuilder *builder, unsigned system_value)
{
    return emit_indexed(builder, IR_SYSTEM, ir_system_type(system_value), 0, system_value);
}

IrPointer ir_pointer_plus(IrBuilder *builder, IrPointer pointer, int64_t bytes)
{
    if (!bytes)
        return pointer;
    pointer.address = ir_binary_const(builder, IR_PTRADD, pointer.address, (uint64_t)bytes);
    pointer.align = MIN(pointer.align, UINT64_C(1) << trailing_zeros((uint64_t)bytes));
    return pointer;
}

static IrInst access_proto(IrOp op, IrPointer pointer)
{
    return (IrInst){
        .op = op,
        .width = 1,
        .flags = pointer.is_volatile ? IR_VOLATILE : 0,
        .access = {.space = pointer.space, .align_log2 = log2_floor(MAX(pointer.align, 1))}};
}

static void take_apart(IrBuilder *builder, IrValue whole, IrType type, unsigned width,
                       IrValue *components)
{
    for (unsigned i = 0; i < width; i++)
        components[i] = width == 1 ? whole : emit_indexed(builder, IR_EXTRACT, type, whole, i);
}

void ir_load(IrBuilder *builder, IrPointer from, IrType type, unsigned width, IrValue *components)
{
    IrInst proto = access_proto(IR_LOAD, from);
    proto.type = type;
    proto.width = width;
    proto.arg_count = 1;
    take_apart(builder, ir_emit(builder, &proto, &from.address), type, width, components);
}

void ir_store(IrBuilder *builder, IrPointer to, unsigned width, const IrValue *components)
{
    JOB_ASSERT(ir_job(builder->function), width <= IR_MAX_WIDTH);
    IrValue args[1 + IR_MAX_WIDTH];
    args[0] = to.address;
    memcpy(args + 1, components, width * sizeof *components);
    IrInst proto = access_proto(IR_STORE, to);
    proto.width = width;
    proto.arg_count = 1 + width;
    ir_emit(builder, &proto, args);
}

IrValue ir_atomic(IrBuilder *builder, IrAtomicOp op, IrPointer at, IrValue operand,
                  IrValue expected)
{
    IrInst proto = access_proto(IR_ATOMIC, at);
    proto.type = ir_type_of(builder->function, operand);
    proto.flags = 0;
    proto.access.atomic = op;
    proto.arg_count = op == IR_ATOMIC_CMPXCHG ? 3 : 2;
    return ir_emit(builder, &proto, (IrValue[]){at.address, operand, expected});
}

void ir_marker(IrBuilder *builder, IrOp op, uint32_t index)
{
    emit_indexed(builder, op, IR_VOID, 0, index);
}

void ir_call(IrBuilder *builder, uint32_t callee, const IrValue *args, IrValue *results)
{
    const IrFunction *target = builder->function->module->functions.items[callee];
    IrInst proto = {.op = IR_CALL,
                    .type = target->return_type,
                    .width = target->return_width,
                    .arg_count = target->params.count,
                    .index = callee};
    take_apart(builder, ir_emit(builder, &proto, args), proto.type, ir_result_count(target),
               results);
}

IrValue ir_add_phi(IrFunction *function, IrBlockId block, IrType type)
{
    IrInst proto = {.op = IR_PHI, .type = type, .width = 1, .block = block};
    IrValue phi = ir_add_inst(function, &proto, NULL);
    U32Array *insts = &ir_block(function, block)->insts;
    ARRAY_RESERVE(function->arena, insts, insts->count + 1);
    uint32_t at = insts->count++;
    for (; at && ir_inst(function, insts->items[at - 1])->op != IR_PHI; at--)
        insts->items[at] = insts->items[at - 1];
    insts->items[at] = phi;
    return phi;
}

static void end_block(IrBuilder *builder, IrBlockId first, IrBlockId second)
{
    IrFunction *function = builder->function;
    IrBlockId *succs = ir_block(function, builder->block)->succs;
    succs[0] = first;
    succs[1] = second;
    for (unsigned i = 0; i < 2 && succs[i]; i++)
        ARRAY_PUSH(function->arena, &ir_block(function, succs[i])->preds, builder->block);
    builder->block = 0;
}

void ir_jump(IrBuilder *builder, IrBlockId to)
{
    emit_indexed(builder, IR_JUMP, IR_VOID, 0, 0);
    end_block(builder, to, 0);
}

void ir_branch(IrBuilder *builder, IrValue condition, IrBlockId if_true, IrBlockId if_false)
{
    const IrInst *inst = ir_inst(builder->function, condition);
    if (inst->op == IR_CONST || if_true == if_false) {
        ir_jump(builder, inst->bits ? if_true : if_false);
        return;
    }
    emit_indexed(builder, IR_BRANCH, IR_VOID, condition, 0);
    end_block(builder, if_true, if_false);
}

void ir_return(IrBuilder *builder, const IrValue *results)
{
    IrInst proto = {.op = IR_RETURN, .width = 1, .arg_count = ir_result_count(builder->function)};
    ir_emit(builder, &proto, results);
    end_block(builder, 0, 0);
}
