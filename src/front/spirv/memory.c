/* Access chains, loads, stores and copies. A place follows a pointer through its chains, as the
 * pointer's type tells neither a matrix's layout nor what is known of the alignment. */
#include "front/spirv/reader.h"

#include "ir/expand.h"

Place spv_place(Reader *reader, uint32_t position)
{
    Value value = spv_value_of(reader, spv_id(reader, position));
    if (value.place)
        return *value.place;
    const Type *type = spv_pointee(reader, value.type);
    return (Place){.type = type, .pointer = {*value.items, value.type->space, type->align, false}};
}

void spv_point_at(Reader *reader, Value *pointer, Place place)
{
    IrBuilder *builder = spv_builder(reader);
    *pointer->items = place.kind == PLACE_MEMORY ? place.pointer.address
                                                 : ir_undef(builder->function, pointer->type->ir);
    pointer->place = arena_copy(builder->scratch, &place, sizeof place);
}

void spv_check_writable(const Reader *reader, Place place)
{
    spv_require(reader,
                place.kind != PLACE_INPUT && place.pointer.space != IR_SPACE_CONSTANT &&
                    place.pointer.space != IR_SPACE_ARGUMENT,
                "this writes to what is read only");
}

static Place place_of_part(Reader *reader, Place whole, uint32_t index)
{
    Member part = spv_part(whole.type, index);
    whole.type = part.type;
    if (whole.kind == PLACE_VARIABLES) {
        whole.first += part.first;
        return whole;
    }
    whole.pointer = ir_pointer_plus(spv_builder(reader), whole.pointer, part.offset);
    whole.pointer.is_volatile |= part.is_volatile;
    return whole;
}

/* An index into a shader's buffer is never negative, and the buffer is smaller than 4 GB. Saying so
 * lets a target add the offset in its addressing mode. */
static IrPointer step(Reader *reader, IrPointer pointer, IrValue index, uint32_t stride,
                      bool is_within_buffer)
{
    IrBuilder *builder = spv_builder(reader);
    const IrInst *known = ir_inst(builder->function, index);
    if (known->op == IR_CONST) {
        uint64_t count = (uint64_t)sign_extend(known->bits, ir_type_bits(known->type));
        return ir_pointer_plus(builder, pointer, (int64_t)(count * stride));
    }
    IrType type = ir_pointer_type(pointer.space), narrow = is_within_buffer ? IR_B32 : type;
    index = ir_resize(builder, narrow, index, true);
    IrValue offset = ir_op_with(builder, IR_MUL, is_within_buffer ? IR_NO_UNSIGNED_WRAP : 0, index,
                                spv_const(reader, narrow, stride), 0);
    offset = ir_resize(builder, type, offset, false);
    pointer.address = ir_binary(builder, IR_PTRADD, pointer.address, offset);
    pointer.align = stride ? MIN(pointer.align, 1u << trailing_zeros(stride)) : pointer.align;
    return pointer;
}

static Place follow_index(Reader *reader, Place place, uint32_t position, bool is_within_buffer)
{
    const Type *type = place.type;
    if (!type->length && type->sort != SORT_ARRAY)
        spv_fail(reader, "type %%%u has no parts", type->id);
    spv_check_sort(reader, type, ~(unsigned)SORT_FUNCTION);
    if (type->sort == SORT_STRUCT) {
        uint64_t index = spv_known_integer(reader, position);
        spv_require(reader, index < type->length, "there is no such member");
        return place_of_part(reader, place, (uint32_t)index);
    }
    if (place.kind == PLACE_VARIABLES) {
        spv_require(reader, type->length, "the array is empty");
        /* An access out of bounds is undefined, but may be in code that never runs. */
        uint64_t index = spv_known_integer(reader, position);
        return place_of_part(reader, place, (uint32_t)MIN(index, type->length - 1));
    }
    IrValue index = *spv_operand_of(reader, position, SORT_INTEGER, 1).items;
    if (place.kind == PLACE_INPUT)
        place.pointer.address = ir_resize(spv_builder(reader), IR_B32, index, false);
    else
        place.pointer = step(reader, place.pointer, index, type->stride, is_within_buffer);
    place.type = type->element;
    return place;
}

void spv_access_chain(Reader *reader, Value *result, unsigned has_element)
{
    Place place = spv_place(reader, 3);
    const Type *base = spv_id(reader, 3)->value.type;
    spv_require(reader, base->storage == result->type->storage, "the storage class changes");
    if (has_element) {
        IrValue element = *spv_operand_of(reader, 4, SORT_INTEGER, 1).items;
        const IrInst *known = ir_inst(spv_builder(reader)->function, element);
        spv_require(reader, place.kind == PLACE_MEMORY || (known->op == IR_CONST && !known->bits),
                    "the base is not an element of an array");
        if (place.kind == PLACE_MEMORY)
            place.pointer = step(reader, place.pointer, element, base->stride, false);
    }
    bool is_within_buffer = reader->is_shader && base->ir == IR_B64 &&
                            base->storage != SpvStorageClassPhysicalStorageBuffer;
    for (uint32_t position = 4 + has_element; position < reader->inst.count; position++)
        place = follow_index(reader, place, position, is_within_buffer);
    spv_point_at(reader, result, place);
}

void spv_pointer_difference(Reader *reader, Value *result, unsigned detail)
{
    (void)detail;
    IrBuilder *builder = spv_builder(reader);
    Value a = spv_operand_of(reader, 3, SORT_POINTER, 1);
    IrValue bytes = ir_binary(builder, IR_SUB, *a.items, *spv_operand_like(reader, 4, a.type));
    IrValue elements = ir_binary_const(builder, IR_SDIV, bytes, a.type->stride);
    *result->items = ir_resize(builder, result->type->ir, elements, true);
}

/* Whether one access of the IR moves all of it. */
static bool is_one_access(const Type *type)
{
    return type->sort == SORT_POINTER ||
           (type->sort & SORT_PLAIN && (!type->length || type->stride == type->element->size));
}

static IrType stored_type(const Type *type)
{
    return ir_type_of_bytes(type->length ? type->stride : type->size);
}

static void load_memory(Reader *reader, Place place, IrValue *items)
{
    IrBuilder *builder = spv_builder(reader);
    const Type *type = place.type;
    if (!is_one_access(type)) {
        job_check_stack(reader->job, NO_LOC, "types");
        for (uint32_t i = 0; type->scalars && i < type->length; i++)
            load_memory(reader, place_of_part(reader, place, i), items + spv_part(type, i).first);
        return;
    }
    ir_load(builder, place.pointer, stored_type(type), type->scalars, items);
    if (type->sort == SORT_POINTER)
        *items = spv_pointer_from_bits(reader, *items, type->space);
    for (uint32_t i = 0; type->sort == SORT_BOOL && i < type->scalars; i++)
        items[i] = ir_binary_const(builder, IR_NE, items[i], 0);
}

static void store_memory(Reader *reader, Place place, const IrValue *items)
{
    IrBuilder *builder = spv_builder(reader);
    const Type *type = place.type;
    if (!is_one_access(type)) {
        job_check_stack(reader->job, NO_LOC, "types");
        for (uint32_t i = 0; type->scalars && i < type->length; i++)
            store_memory(reader, place_of_part(reader, place, i), items + spv_part(type, i).first);
        return;
    }
    IrValue stored[IR_MAX_WIDTH];
    for (uint32_t i = 0; i < type->scalars; i++)
        stored[i] = type->sort == SORT_POINTER
                        ? spv_pointer_to_bits(reader, items[i], type->space)
                        : ir_resize(builder, stored_type(type), items[i], false);
    ir_store(builder, place.pointer, type->scalars, stored);
}

void spv_load_from(Reader *reader, Place place, IrValue *items)
{
    if (place.kind == PLACE_MEMORY)
        load_memory(reader, place, items);
    else if (place.kind == PLACE_INPUT)
        spv_load_input(reader, place, items);
    for (uint32_t i = 0; place.kind == PLACE_VARIABLES && i < place.type->scalars; i++)
        items[i] =
            ir_variable_read(reader->body->variables, place.first + i, spv_builder(reader)->block);
}

void spv_store_to(Reader *reader, Place place, const IrValue *items, uint32_t count)
{
    spv_check_writable(reader, place);
    spv_check_scalars(reader, place.type, items, count);
    if (place.kind == PLACE_MEMORY)
        store_memory(reader, place, items);
    for (uint32_t i = 0; place.kind == PLACE_VARIABLES && i < count; i++)
        ir_variable_write(reader->body->variables, place.first + i, spv_builder(reader)->block,
                          items[i]);
}

/* Applies the memory operands at a position, if there are any, and returns where they end. */
static uint32_t read_access(const Reader *reader, uint32_t position, IrPointer *pointer)
{
    if (position >= reader->inst.count)
        return position;
    uint32_t mask = spv_word(reader, position++);
    uint32_t scoped =
        mask & (SpvMemoryAccessMakePointerAvailableMask | SpvMemoryAccessMakePointerVisibleMask);
    pointer->is_volatile |= scoped || mask & SpvMemoryAccessVolatileMask;
    if (mask & SpvMemoryAccessAlignedMask) {
        pointer->align = spv_word(reader, position++);
        spv_require(reader, is_power_of_two(pointer->align), "the alignment is not a power of two");
    }
    return position + __builtin_popcount(scoped);
}

void spv_load(Reader *reader, Value *result, unsigned detail)
{
    (void)detail;
    Place place = spv_place(reader, 3);
    spv_require(reader, place.type->scalars == result->type->scalars,
                "the result's type is not what the pointer points at");
    read_access(reader, 4, &place.pointer);
    spv_load_from(reader, place, result->items);
    if (place.kind == PLACE_INPUT && place.type->scalars == 3 && !reader->is_shader) {
        spv_id(reader, 2)->is_input = true;
        spv_id(reader, 2)->index = place.first;
    }
}

void spv_store(Reader *reader, Value *result, unsigned detail)
{
    (void)result, (void)detail;
    Place place = spv_place(reader, 1);
    Value value = spv_operand(reader, 2);
    read_access(reader, 3, &place.pointer);
    spv_store_to(reader, place, value.items, value.type->scalars);
}

/* One set of memory operands serves both sides. */
static void read_copy_accesses(const Reader *reader, uint32_t position, Place *to, Place *from)
{
    uint32_t second = read_access(reader, position, &to->pointer);
    read_access(reader, second < reader->inst.count ? second : position, &from->pointer);
    spv_check_writable(reader, *to);
}

void spv_copy_memory(Reader *reader, Value *result, unsigned detail)
{
    (void)result, (void)detail;
    Place to = spv_place(reader, 1), from = spv_place(reader, 2);
    read_copy_accesses(reader, 3, &to, &from);
    Value value = spv_new_value(reader, from.type);
    spv_load_from(reader, from, value.items);
    spv_store_to(reader, to, value.items, from.type->scalars);
}

static void copy_bytes(Reader *reader, IrPointer to, IrPointer from, IrValue size)
{
    IrBuilder *builder = spv_builder(reader);
    IrFunction *function = builder->function;
    IrBlockId header = ir_add_block(function), body = ir_add_block(function);
    IrBlockId done = ir_add_block(function);
    ir_jump(builder, header);
    IrValue zero = spv_const(reader, IR_B64, 0), index = ir_add_phi(function, header, IR_B64);
    ir_begin_block(builder, header);
    ir_branch(builder, ir_binary(builder, IR_ULT, index, size), body, done);

    ir_begin_block(builder, body);
    IrValue byte;
    ir_load(builder, step(reader, from, index, 1, false), IR_B8, 1, &byte);
    ir_store(builder, step(reader, to, index, 1, false), 1, &byte);
    IrValue next = ir_binary_const(builder, IR_ADD, index, 1);
    ir_jump(builder, header);
    ir_set_args(function, index, (IrValue[]){zero, next}, 2);
    for (IrBlockId block = header; block <= done; block++)
        ir_variables_seal(reader->body->variables, block);
    ir_begin_block(builder, done);
}

void spv_copy_memory_sized(Reader *reader, Value *result, unsigned detail)
{
    (void)result, (void)detail;
    Place to = spv_place(reader, 1), from = spv_place(reader, 2);
    spv_require(reader, to.kind == PLACE_MEMORY && from.kind == PLACE_MEMORY,
                "a built-in input has no bytes");
    read_copy_accesses(reader, 4, &to, &from);
    IrValue size = spv_integer(reader, 3, IR_B64, false);
    const IrInst *known = ir_inst(spv_builder(reader)->function, size);
    if (known->op != IR_CONST || known->bits > INT32_MAX)
        copy_bytes(reader, to.pointer, from.pointer, size);
    else if (known->bits)
        ir_copy_memory(spv_builder(reader), reader->body->variables, to.pointer, from.pointer,
                       known->bits);
}
