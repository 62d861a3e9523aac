/* vload and vstore, atomics, and asynchronous copies. */
#include "front/stdlib/call.h"

/* A vector of three takes the room of four. */
static unsigned padded(unsigned length)
{
    return length == 3 ? 4 : length;
}

IrPointer std_pointer_arg(const StdCall *call, unsigned index)
{
    StdType type = call->overload->params[index];
    return (IrPointer){.address = call->args[index][0],
                       .space = type.space,
                       .align = scalar_bytes(type.scalar) * padded(type.components)};
}

/* The size must keep the pointer's alignment. */
static IrPointer indexed(IrBuilder *builder, IrPointer base, IrValue index, unsigned size)
{
    index = ir_resize(builder, ir_pointer_type(base.space), index, false);
    IrValue offset = ir_binary_const(builder, IR_MUL, index, size);
    base.address = ir_binary(builder, IR_PTRADD, base.address, offset);
    return base;
}

/* Where a vload or vstore goes. Its last two arguments are an offset and a pointer. */
static IrPointer vector_place(const StdCall *call)
{
    unsigned last = call->overload->param_count - 1;
    IrPointer base = std_pointer_arg(call, last);
    unsigned size = base.align * call->name.length;
    if (call->name.function == STD_vloada_half || call->name.function == STD_vstorea_half)
        size = base.align *= padded(call->name.length);
    return indexed(call->builder, base, call->args[last - 1][0], size);
}

void std_vload(const StdCall *call, IrValue *result)
{
    ScalarKind stored = call->overload->params[1].scalar;
    ir_load(call->builder, vector_place(call), std_ir_type(stored), call->name.length, result);
    for (unsigned i = 0; i < call->name.length; i++)
        result[i] = std_convert(call->builder, result[i], stored, call->overload->result.scalar);
}

void std_vstore(const StdCall *call)
{
    ScalarKind stored = call->overload->params[2].scalar;
    IrValue components[IR_MAX_WIDTH];
    for (unsigned i = 0; i < call->name.length; i++)
        components[i] = std_convert_as_named(call, call->args[0][i], call->kind, stored);
    ir_store(call->builder, vector_place(call), call->name.length, components);
}

IrValue std_atomic(const StdCall *call)
{
    IrAtomicOp op = call->detail;
    if (scalar_is_signed_integer(call->kind) && (op == IR_ATOMIC_UMIN || op == IR_ATOMIC_UMAX))
        op = op == IR_ATOMIC_UMIN ? IR_ATOMIC_SMIN : IR_ATOMIC_SMAX;
    unsigned last = call->overload->param_count - 1;
    IrValue operand =
        last ? call->args[last][0] : ir_const(call->builder->function, std_ir_type(call->kind), 1);
    IrValue expected = op == IR_ATOMIC_CMPXCHG ? call->args[1][0] : 0;
    return ir_atomic(call->builder, op, std_pointer_arg(call, 0), operand, expected);
}

static void seal(const StdCall *call, IrBlockId block)
{
    if (call->variables)
        ir_variables_seal(call->variables, block);
}

/* Element `index` on one side of a copy. A stride applies to the global side. */
static IrPointer copied_element(const StdCall *call, unsigned side, IrValue index)
{
    IrBuilder *builder = call->builder;
    IrPointer base = std_pointer_arg(call, side);
    if (call->name.function == STD_async_work_group_strided_copy && base.space == IR_SPACE_GLOBAL) {
        index = ir_resize(builder, IR_B64, index, false);
        index = ir_binary(builder, IR_MUL, index, call->args[3][0]);
    }
    return indexed(builder, base, index, base.align);
}

/* The group's work-items take the elements in turn. One side is local, so 32 bits count them. */
static void copy_together(const StdCall *call)
{
    IrBuilder *builder = call->builder;
    IrFunction *function = builder->function;
    IrValue count = ir_resize(builder, IR_B32, call->args[2][0], false);
    IrValue first = std_local_linear_id(builder), step = std_group_size(builder);
    IrBlockId header = ir_add_block(function), body = ir_add_block(function);
    IrBlockId done = ir_add_block(function);
    ir_jump(builder, header);

    IrValue index = ir_add_phi(function, header, IR_B32);
    ir_begin_block(builder, header);
    ir_branch(builder, ir_binary(builder, IR_ULT, index, count), body, done);

    ir_begin_block(builder, body);
    unsigned width = padded(call->overload->params[0].components);
    IrValue components[IR_MAX_WIDTH];
    ir_load(builder, copied_element(call, 1, index), std_ir_type(call->kind), width, components);
    ir_store(builder, copied_element(call, 0, index), width, components);
    IrValue next = ir_op_with(builder, IR_ADD, IR_NO_UNSIGNED_WRAP, index, step, 0);
    ir_jump(builder, header);
    ir_set_args(function, index, (IrValue[]){first, next}, 2);

    ir_begin_block(builder, done);
    seal(call, header);
    seal(call, body);
    seal(call, done);
}

/* A copy is made at once, so an event says nothing, and waiting for one is a barrier. */
void std_async(const StdCall *call, IrValue *result)
{
    if (call->name.function == STD_wait_group_events) {
        ir_marker(call->builder, IR_BARRIER, IR_FENCE_LOCAL | IR_FENCE_GLOBAL);
    } else if (call->name.function != STD_prefetch) {
        copy_together(call);
        *result = call->args[call->overload->param_count - 1][0];
    }
}
