/* Putting values together and taking them apart, which mostly only moves scalars between lists. */
#include "front/spirv/reader.h"

#define UNDEFINED_COMPONENT UINT32_MAX

void spv_undefined(Reader *reader, Value *result, unsigned detail)
{
    (void)detail;
    const uint8_t *types = spv_scalar_types(reader, result->type);
    for (uint32_t i = 0; i < result->type->scalars; i++)
        result->items[i] = ir_undef(spv_builder(reader)->function, types[i]);
}

void spv_copy(Reader *reader, Value *result, unsigned detail)
{
    (void)detail;
    Value from = spv_value_of(reader, spv_id(reader, 3));
    spv_copy_into(reader, result, from);
    spv_require(reader, !from.place || from.type == result->type, "the pointer's type changes");
    result->place = from.place;
}

void spv_construct(Reader *reader, Value *result, unsigned detail)
{
    (void)detail;
    uint32_t count = 0;
    for (uint32_t position = 3; position < reader->inst.count; position++) {
        Value part = spv_operand(reader, position);
        spv_require(reader, part.type->scalars <= result->type->scalars - count,
                    "the parts don't fit the type");
        memcpy(result->items + count, part.items, part.type->scalars * sizeof(IrValue));
        count += part.type->scalars;
    }
}

/* The part of a value that the literals from a position on pick. */
static Value part_of(const Reader *reader, Value whole, uint32_t position)
{
    for (; position < reader->inst.count; position++) {
        uint32_t index = spv_word(reader, position);
        if (index >= whole.type->length || whole.type->sort == SORT_FUNCTION)
            spv_fail(reader, "type %%%u has no part %u", whole.type->id, index);
        Member part = spv_part(whole.type, index);
        whole = (Value){part.type, whole.items + part.first, NULL};
    }
    return whole;
}

void spv_extract(Reader *reader, Value *result, unsigned detail)
{
    (void)detail;
    spv_copy_into(reader, result, part_of(reader, spv_operand(reader, 3), 4));
}

void spv_insert(Reader *reader, Value *result, unsigned detail)
{
    (void)detail;
    spv_copy_into(reader, result, spv_operand(reader, 4));
    Value part = part_of(reader, *result, 5);
    spv_copy_into(reader, &part, spv_operand(reader, 3));
}

IrValue spv_pick_component(Reader *reader, const IrValue *items, uint32_t count, IrValue index)
{
    IrValue picked = items[0];
    for (uint32_t i = 1; i < count; i++) {
        IrValue is_wanted = ir_binary_const(spv_builder(reader), IR_EQ, index, i);
        picked = spv_select(reader, is_wanted, items[i], picked);
    }
    return picked;
}

void spv_extract_dynamic(Reader *reader, Value *result, unsigned detail)
{
    (void)detail;
    Value vector = spv_operand_of(reader, 3, SORT_PLAIN, 0);
    IrValue index = spv_integer(reader, 4, IR_B32, false);
    /* llvm-spirv makes get_global_size(n) into this, and OpenCL C defines that for any n. */
    const Id *id = spv_id(reader, 3);
    if (id->is_input)
        *result->items = ir_resize(spv_builder(reader), vector.type->ir,
                                   spv_input_along(reader, id->index, index), false);
    else
        *result->items = spv_pick_component(reader, vector.items, vector.type->scalars, index);
}

void spv_insert_dynamic(Reader *reader, Value *result, unsigned detail)
{
    (void)detail;
    spv_require(reader, result->type->length, "the result must be a vector");
    const IrValue *vector = spv_operand_like(reader, 3, result->type);
    IrValue component = *spv_operand_like(reader, 4, result->type->element);
    IrValue index = spv_integer(reader, 5, IR_B32, false);
    for (uint32_t i = 0; i < result->type->scalars; i++) {
        IrValue is_wanted = ir_binary_const(spv_builder(reader), IR_EQ, index, i);
        result->items[i] = spv_select(reader, is_wanted, component, vector[i]);
    }
}

void spv_shuffle(Reader *reader, Value *result, unsigned detail)
{
    (void)detail;
    Value a = spv_operand_of(reader, 3, SORT_PLAIN, 0);
    Value b = spv_operand_of(reader, 4, SORT_PLAIN, 0);
    for (uint32_t i = 0; i < result->type->scalars; i++) {
        uint32_t index = spv_word(reader, 5 + i), in_b = index - a.type->scalars;
        if (index == UNDEFINED_COMPONENT)
            result->items[i] = ir_undef(spv_builder(reader)->function, result->type->ir);
        else if (index < a.type->scalars || in_b < b.type->scalars)
            result->items[i] = index < a.type->scalars ? a.items[index] : b.items[in_b];
        else
            spv_fail(reader, "there is no component %u", index);
    }
}
