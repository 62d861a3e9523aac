/* Address arithmetic and casts.
 *
 * Private and local memory start at address 0. amdgcn knows that, and spells its null pointers as
 * the IR does. spir64 takes null to be all zeroes in every space. So there, such a pointer has its
 * top bit flipped whenever it becomes an integer or goes to memory, which keeps its alignment and
 * its distance to others, and null is the pointer that this takes to zero. */
#include "front/llvm/reader.h"

#define TOP_BIT (UINT32_C(1) << 31)

uint64_t llvm_null(const Reader *reader, IrSpace space)
{
    return !reader->is_amdgcn && ir_pointer_type(space) == IR_B32 ? TOP_BIT : 0;
}

static IrValue flip(Reader *reader, IrValue address, IrSpace space)
{
    uint64_t null = llvm_null(reader, space);
    return null ? ir_binary_const(&reader->builder, IR_XOR, address, null) : address;
}

Value llvm_pointer_to_integer(Reader *reader, Value pointer)
{
    return llvm_narrow(reader, llvm_integer_type(reader, pointer.type->bits),
                       flip(reader, *pointer.scalars, pointer.type->space));
}

Value llvm_integer_to_pointer(Reader *reader, Value integer, const Type *type)
{
    const Type *address = llvm_integer_type(reader, ir_type_bits(type->held_in));
    IrValue bits = *llvm_resize(reader, integer, address, false).scalars;
    return llvm_scalar(reader, type, flip(reader, bits, type->space));
}

static bool is_inside_variable(const IrFunction *function, IrValue address)
{
    const IrInst *inst = ir_inst(function, address);
    if (inst->op == IR_PTRADD)
        inst = ir_inst(function, inst->args[0]);
    return inst->op == IR_SLOT || inst->op == IR_GLOBAL;
}

/* To the generic space, constant memory is global memory. */
static IrSpace castable_space(const Type *type)
{
    return type->space == IR_SPACE_CONSTANT ? IR_SPACE_GLOBAL : type->space;
}

Value llvm_cast_space(Reader *reader, Value pointer, const Type *type)
{
    IrBuilder *builder = &reader->builder;
    IrSpace from = castable_space(pointer.type), to = castable_space(type);
    llvm_require(reader, from == to || from == IR_SPACE_GENERIC || to == IR_SPACE_GENERIC,
                 "a pointer cannot be cast between these address spaces");
    IrValue address = *pointer.scalars, cast = ir_cast_pointer(builder, address, from, to);
    if (llvm_null(reader, from) != llvm_null(reader, to) &&
        !is_inside_variable(builder->function, address)) {
        IrValue is_null = ir_binary_const(builder, IR_EQ, address, llvm_null(reader, from));
        cast = ir_ternary(builder, IR_SELECT, is_null, *llvm_zero(reader, type).scalars, cast);
    }
    return llvm_scalar(reader, type, cast);
}

static void advance(Reader *reader, Value pointer, IrValue offset)
{
    IrFunction *function = reader->builder.function;
    uint64_t bytes;
    if (llvm_is_constant(reader, offset, &bytes) && !bytes)
        return;
    IrOp op = ir_is_const(function, *pointer.scalars) ? IR_ADD : IR_PTRADD;
    *pointer.scalars = ir_binary(&reader->builder, op, *pointer.scalars, offset);
}

Value llvm_read_element_pointer(Reader *reader)
{
    const Type *type = llvm_read_sized_type(reader);
    llvm_expect_mark(reader, ',');
    Value base = llvm_read_operand_or_view(reader);
    llvm_require(reader, base.type->kind == TYPE_POINTER,
                 "'getelementptr' is supported only on a single pointer");
    Value pointer = llvm_scalar(reader, base.type, *base.scalars);
    const Type *offset_type = llvm_integer_type(reader, ir_type_bits(base.type->held_in));
    for (bool is_first = true; llvm_accept(reader, ',') && reader->token.kind != TOKEN_METADATA;
         is_first = false) {
        Value index = llvm_read_operand(reader);
        llvm_require(reader, index.type->kind == TYPE_INTEGER, "an index must be a single integer");
        llvm_require(reader, is_first || type->kind >= TYPE_VECTOR, "there are too many indices");
        if (!is_first && type->kind == TYPE_STRUCT) {
            uint64_t number;
            llvm_require(reader,
                         llvm_is_constant(reader, *index.scalars, &number) && number < type->count,
                         "the structure has no such member");
            Member member = type->members[number];
            advance(reader, pointer,
                    ir_const(reader->builder.function, base.type->held_in, member.offset));
            type = member.type;
        } else {
            type = is_first ? type : type->element;
            IrValue steps = *llvm_resize(reader, index, offset_type, true).scalars;
            advance(reader, pointer, ir_binary_const(&reader->builder, IR_MUL, steps, type->size));
        }
    }
    return pointer;
}
