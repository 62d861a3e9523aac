/* Variables on the stack, loads and stores of any type, and memcpy, memmove and memset. */
#include "front/llvm/reader.h"

#include "ir/expand.h"

#define MAX_SLOT_SIZE (UINT32_C(1) << 28)

IrPointer llvm_pointer(Reader *reader, Value pointer, uint32_t align)
{
    llvm_require(reader, pointer.type->kind == TYPE_POINTER && pointer.type->view <= VIEW_ARGUMENT,
                 "expected a pointer to memory");
    return (IrPointer){*pointer.scalars, pointer.type->space, MAX(align, 1), false};
}

IrPointer llvm_writable_pointer(Reader *reader, Value pointer, uint32_t align)
{
    IrPointer to = llvm_pointer(reader, pointer, align);
    llvm_require(reader, to.space != IR_SPACE_CONSTANT && to.space != IR_SPACE_ARGUMENT,
                 "constant memory cannot be written");
    return to;
}

IrPointer llvm_new_slot(Reader *reader, uint64_t size, uint32_t align)
{
    IrFunction *function = reader->builder.function;
    llvm_require(reader, size <= MAX_SLOT_SIZE, "the variable is too large");
    IrSlot slot = {.name = arena_printf(reader->module->arena, "stack.%u", function->slots.count),
                   .size = MAX((uint32_t)size, 1),
                   .align = align,
                   .loc = reader->builder.loc};
    IrValue address = ir_slot_address(function, ir_add_slot(function, slot));
    return (IrPointer){address, IR_SPACE_PRIVATE, align, false};
}

/* The type, of whole bytes, that a scalar or vector is moved as. */
static const Type *stored_type(Reader *reader, const Type *type)
{
    if (llvm_is_made_of(type, TYPE_POINTER))
        return llvm_shaped_like(reader, type, llvm_integer_type(reader, type->element->bits));
    if (llvm_scalar_kind(type, false))
        return type;
    uint32_t bytes = (type->element->bits * type->count + 7) / 8;
    uint32_t unit = MIN(1U << trailing_zeros(bytes), 4);
    return llvm_vector_type(reader, llvm_integer_type(reader, unit * 8), bytes / unit);
}

static void move_lanes(Reader *reader, IrPointer at, Value value, bool stores)
{
    IrBuilder *builder = &reader->builder;
    for (uint32_t done = 0; done < value.type->count; done += IR_MAX_WIDTH) {
        unsigned width = MIN(value.type->count - done, IR_MAX_WIDTH);
        IrPointer part =
            ir_pointer_plus(builder, at, (int64_t)llvm_member(value.type, done).offset);
        if (stores)
            ir_store(builder, part, width, value.scalars + done);
        else
            ir_load(builder, part, value.type->held_in, width, value.scalars + done);
    }
}

/* Between a scalar or vector and its stored type, either way. */
static Value convert_stored(Reader *reader, Value value, const Type *type)
{
    if (type == value.type)
        return value;
    bool to_pointers = llvm_is_made_of(type, TYPE_POINTER);
    if (!to_pointers && !llvm_is_made_of(value.type, TYPE_POINTER))
        return llvm_reinterpret(reader, value, type);
    Value result = llvm_new_value(reader, type);
    for (uint32_t i = 0; i < type->count; i++) {
        Value lane = llvm_part(value, i);
        llvm_set_part(result, i,
                      to_pointers ? llvm_integer_to_pointer(reader, lane, type->element)
                                  : llvm_pointer_to_integer(reader, lane));
    }
    return result;
}

static void move_value(Reader *reader, IrPointer at, Value value, bool stores)
{
    const Type *type = value.type;
    job_check_stack(reader->job, reader->builder.loc, "types");
    if (llvm_is_aggregate(type)) {
        for (uint32_t i = 0; type->scalars && i < type->count; i++) {
            int64_t offset = (int64_t)llvm_member(type, i).offset;
            move_value(reader, ir_pointer_plus(&reader->builder, at, offset), llvm_part(value, i),
                       stores);
        }
    } else if (stores) {
        move_lanes(reader, at, convert_stored(reader, value, stored_type(reader, type)), true);
    } else {
        Value stored = llvm_new_value(reader, stored_type(reader, type));
        move_lanes(reader, at, stored, false);
        memcpy(value.scalars, convert_stored(reader, stored, type).scalars,
               type->scalars * sizeof(IrValue));
    }
}

Value llvm_load(Reader *reader, IrPointer from, const Type *type)
{
    Value value = llvm_new_value(reader, type);
    move_value(reader, from, value, false);
    return value;
}

void llvm_store(Reader *reader, IrPointer to, Value value)
{
    move_value(reader, to, value, true);
}

Value llvm_read_alloca(Reader *reader)
{
    const Type *type = llvm_read_sized_type(reader);
    uint64_t count = 1;
    bool is_static = reader->body.current == IR_ENTRY_BLOCK;
    if (llvm_accept(reader, ',') && llvm_at_type(reader)) {
        Value given = llvm_read_operand(reader);
        is_static &=
            given.type->kind == TYPE_INTEGER && llvm_is_constant(reader, *given.scalars, &count);
    }
    llvm_require(reader, is_static,
                 "'alloca' is supported only in the entry block, with a constant size");
    uint64_t size;
    if (__builtin_mul_overflow(count, type->size, &size))
        size = UINT64_MAX;
    uint32_t align = llvm_read_tail(reader).align;
    return llvm_scalar(reader, llvm_pointer_type(reader, IR_SPACE_PRIVATE, VIEW_MEMORY),
                       llvm_new_slot(reader, size, align ? align : type->align).address);
}

static uint32_t read_access_alignment(Reader *reader, const Type *type)
{
    uint32_t align = llvm_read_tail(reader).align;
    return align ? align : type->align;
}

Value llvm_read_load(Reader *reader)
{
    bool is_atomic = llvm_accept_word(reader, "atomic");
    bool is_volatile = llvm_accept_word(reader, "volatile");
    const Type *type = llvm_read_sized_type(reader);
    llvm_expect_mark(reader, ',');
    Value pointer = llvm_read_operand_or_view(reader);
    if (pointer.type->view > VIEW_ARGUMENT)
        return llvm_load_launch_field(reader, pointer, type);
    if (is_atomic)
        return llvm_atomic(reader, IR_ATOMIC_OR, pointer, llvm_zero(reader, type),
                           llvm_read_ordering(reader));
    IrPointer from = llvm_pointer(reader, pointer, read_access_alignment(reader, type));
    from.is_volatile = is_volatile;
    return llvm_load(reader, from, type);
}

void llvm_read_store(Reader *reader)
{
    bool is_atomic = llvm_accept_word(reader, "atomic");
    bool is_volatile = llvm_accept_word(reader, "volatile");
    Value value = llvm_read_operand(reader);
    llvm_expect_mark(reader, ',');
    Value pointer = llvm_read_operand(reader);
    if (is_atomic) {
        llvm_atomic(reader, IR_ATOMIC_XCHG, pointer, value, llvm_read_ordering(reader));
        return;
    }
    IrPointer to =
        llvm_writable_pointer(reader, pointer, read_access_alignment(reader, value.type));
    to.is_volatile = is_volatile;
    llvm_store(reader, to, value);
}

typedef struct Transfer {
    IrPointer to, from;
    IrValue fill;      /* a byte, if there is no source */
    IrValue size;      /* in bytes */
    IrValue downwards; /* a b1, or none */
} Transfer;

static IrPointer unit_at(IrBuilder *builder, IrPointer base, IrValue offset, unsigned unit)
{
    offset = ir_resize(builder, ir_pointer_type(base.space), offset, false);
    return (IrPointer){ir_binary(builder, IR_PTRADD, base.address, offset), base.space, unit,
                       base.is_volatile};
}

static void move_unit(IrBuilder *builder, const Transfer *transfer, IrValue done, unsigned unit)
{
    if (transfer->downwards) {
        IrValue last = ir_binary_const(builder, IR_SUB, transfer->size, unit);
        done = ir_ternary(builder, IR_SELECT, transfer->downwards,
                          ir_binary(builder, IR_SUB, last, done), done);
    }
    IrType type = ir_type_of_bytes(unit);
    IrValue data;
    if (transfer->fill)
        data = ir_binary_const(builder, IR_MUL, ir_resize(builder, type, transfer->fill, false),
                               UINT32_MAX / UINT8_MAX);
    else
        ir_load(builder, unit_at(builder, transfer->from, done, unit), type, 1, &data);
    ir_store(builder, unit_at(builder, transfer->to, done, unit), 1, &data);
}

static void transfer_in_loop(Reader *reader, const Transfer *transfer)
{
    IrBuilder *builder = &reader->builder;
    IrFunction *function = builder->function;
    IrVariables *variables = reader->body.variables;
    uint64_t known;
    if (!llvm_is_constant(reader, transfer->size, &known))
        known = 1;
    unsigned unit = 1U << trailing_zeros(known | transfer->to.align | transfer->from.align | 4);
    IrType type = ir_type_of(function, transfer->size);
    IrVariable counter = ir_variables_add(variables, type, 1);
    IrBlockId test = ir_add_block(function), step = ir_add_block(function);
    IrBlockId after = ir_add_block(function);
    ir_variable_write(variables, counter, builder->block, ir_const(function, type, 0));
    ir_jump(builder, test);

    ir_begin_block(builder, test);
    IrValue done = ir_variable_read(variables, counter, test);
    ir_branch(builder, ir_binary(builder, IR_ULT, done, transfer->size), step, after);

    ir_begin_block(builder, step);
    move_unit(builder, transfer, done, unit);
    ir_variable_write(variables, counter, step, ir_binary_const(builder, IR_ADD, done, unit));
    ir_jump(builder, test);
    ir_begin_block_under(builder, after, test);
}

/* Whether a copy must start at its end. Only the generic space overlaps another. */
static IrValue is_downwards(Reader *reader, Value to, Value from)
{
    if (to.type != from.type) {
        if (from.type->view ||
            (to.type->space != IR_SPACE_GENERIC && from.type->space != IR_SPACE_GENERIC))
            return 0;
        const Type *generic = llvm_pointer_type(reader, IR_SPACE_GENERIC, VIEW_MEMORY);
        to = llvm_cast_space(reader, to, generic);
        from = llvm_cast_space(reader, from, generic);
    }
    return ir_binary(&reader->builder, IR_ULT, *from.scalars, *to.scalars);
}

/* The arguments are a destination, a source or a byte, a size, and whether it is volatile. */
void llvm_move_memory(Reader *reader, const Call *call, bool may_overlap)
{
    const Argument *given = call->arguments.items;
    llvm_check_call(reader, call,
                    call->arguments.count == 4 && call->result->kind == TYPE_VOID &&
                        (llvm_is_integer(given[2].value.type, 32) ||
                         llvm_is_integer(given[2].value.type, 64)) &&
                        llvm_is_integer(given[3].value.type, 1));
    Transfer transfer = {.to = llvm_writable_pointer(reader, given[0].value, given[0].align),
                         .size = *given[2].value.scalars};
    if (llvm_is_integer(given[1].value.type, 8))
        transfer.fill = *given[1].value.scalars;
    else
        transfer.from = llvm_pointer(reader, given[1].value, given[1].align);
    if (may_overlap && !transfer.fill)
        transfer.downwards = is_downwards(reader, given[0].value, given[1].value);
    uint64_t flag, size, byte;
    transfer.to.is_volatile = transfer.from.is_volatile =
        !llvm_is_constant(reader, *given[3].value.scalars, &flag) || flag;

    bool is_plain = llvm_is_constant(reader, transfer.size, &size) && !transfer.downwards;
    if (is_plain && !transfer.fill)
        ir_copy_memory(&reader->builder, reader->body.variables, transfer.to, transfer.from, size);
    else if (is_plain && llvm_is_constant(reader, transfer.fill, &byte) && !byte)
        ir_zero_memory(&reader->builder, reader->body.variables, transfer.to, size);
    else
        transfer_in_loop(reader, &transfer);
}
