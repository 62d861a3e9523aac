/* Conversions of numbers, of bits and of pointers. */
#include "front/spirv/reader.h"

#include "base/buffer.h"

const char *spv_rounding_suffix(const Reader *reader, uint32_t mode)
{
    static const char suffixes[][5] = {"_rte", "_rtz", "_rtp", "_rtn"};
    spv_require(reader, mode < COUNT_OF(suffixes), "there is no such rounding mode");
    return suffixes[mode];
}

void spv_convert(Reader *reader, Value *result, unsigned detail)
{
    SpvOp op = reader->inst.op;
    bool is_from_float = op == SpvOpConvertFToU || op == SpvOpConvertFToS || op == SpvOpFConvert;
    Value x =
        spv_operand_of(reader, 3, is_from_float ? SORT_FLOAT : SORT_INTEGER, result->type->scalars);
    ScalarKind from = spv_kind_with_sign(x.type->scalar, detail & SPV_FROM_SIGNED);
    ScalarKind to = spv_kind_with_sign(result->type->scalar, detail & SPV_TO_SIGNED);
    const Id *id = spv_id(reader, 2);
    const Decoration *rounding = spv_decoration(id, SpvDecorationFPRoundingMode);
    bool saturates = detail & SPV_SATURATED || spv_decoration(id, SpvDecorationSaturatedConversion);
    const char *name = NULL;
    if (rounding || saturates)
        name = arena_printf(spv_builder(reader)->scratch, "convert_%s%s%s", scalar_name(to),
                            saturates ? "_sat" : "",
                            rounding ? spv_rounding_suffix(reader, rounding->value) : "");
    for (uint32_t i = 0; i < result->type->scalars; i++) {
        Argument arg = spv_scalar_argument(from, &x.items[i]);
        if (name)
            spv_call_builtin(reader, name, &arg, 1, &result->items[i], 1);
        else
            result->items[i] = std_convert(spv_builder(reader), x.items[i], from, to);
    }
}

/* What is too small for a normal half becomes a zero of its sign. */
void spv_quantize(Reader *reader, Value *result, unsigned detail)
{
    (void)detail;
    IrBuilder *builder = spv_builder(reader);
    spv_require(reader, result->type->ir == IR_B32, "the result must have 32 bits");
    const IrValue *x = spv_operand_like(reader, 3, result->type);
    for (uint32_t i = 0; i < result->type->scalars; i++) {
        IrValue half = ir_convert(builder, IR_FCONVERT, IR_B16, x[i]);
        IrValue exponent = ir_binary_const(builder, IR_AND, half, 0x7c00);
        IrValue sign = ir_binary_const(builder, IR_AND, half, 0x8000);
        half = spv_select(reader, ir_binary_const(builder, IR_EQ, exponent, 0), sign, half);
        result->items[i] = ir_convert(builder, IR_FCONVERT, IR_B32, half);
    }
}

/* SPIR-V's pointers all have 64 bits and a null of 0, which is an address in the IR's small spaces.
 * So there the upper word is 1 unless the pointer is null. */
IrValue spv_pointer_to_bits(Reader *reader, IrValue pointer, IrSpace space)
{
    IrBuilder *builder = spv_builder(reader);
    if (ir_pointer_type(space) == IR_B64)
        return pointer;
    IrValue is_null = ir_binary_const(builder, IR_EQ, pointer, ir_null_pointer(space));
    IrValue bits = ir_binary_const(builder, IR_PACK, pointer, 1);
    return spv_select(reader, is_null, spv_const(reader, IR_B64, 0), bits);
}

IrValue spv_pointer_from_bits(Reader *reader, IrValue bits, IrSpace space)
{
    IrBuilder *builder = spv_builder(reader);
    if (ir_pointer_type(space) == IR_B64)
        return bits;
    IrValue is_null = ir_binary_const(builder, IR_EQ, bits, 0);
    IrValue low = ir_resize(builder, IR_B32, bits, false);
    return spv_select(reader, is_null, spv_const(reader, IR_B32, ir_null_pointer(space)), low);
}

void spv_pointer_integer(Reader *reader, Value *result, unsigned detail)
{
    (void)detail;
    if (result->type->sort == SORT_POINTER) {
        IrValue bits = spv_integer(reader, 3, IR_B64, false);
        *result->items = spv_pointer_from_bits(reader, bits, result->type->space);
        return;
    }
    Value pointer = spv_operand_of(reader, 3, SORT_POINTER, 1);
    IrValue bits = spv_pointer_to_bits(reader, *pointer.items, pointer.type->space);
    *result->items = ir_resize(spv_builder(reader), result->type->ir, bits, false);
}

static IrValue join(IrBuilder *builder, const IrValue *parts, unsigned count, IrType type)
{
    if (count == 1)
        return *parts;
    IrValue low = join(builder, parts, count / 2, type - 1);
    IrValue high = join(builder, parts + count / 2, count / 2, type - 1);
    if (type == IR_B64)
        return ir_binary(builder, IR_PACK, low, high);
    low = ir_resize(builder, type, low, false);
    high = ir_resize(builder, type, high, false);
    high = ir_binary_const(builder, IR_SHL, high, ir_type_bits(type) / 2);
    return ir_binary(builder, IR_OR, low, high);
}

void spv_regroup_bits(Reader *reader, const IrValue *from, uint32_t count, IrType type, IrValue *to)
{
    IrBuilder *builder = spv_builder(reader);
    unsigned from_bits = ir_type_bits(ir_type_of(builder->function, *from));
    unsigned to_bits = ir_type_bits(type);
    for (unsigned bit = 0; bit < count * from_bits; bit += to_bits) {
        IrValue part = from[bit / from_bits];
        if (to_bits >= from_bits) {
            *to++ = join(builder, &from[bit / from_bits], to_bits / from_bits, type);
            continue;
        }
        if (from_bits == 64)
            part = ir_convert(builder, bit % 64 < 32 ? IR_TRUNC : IR_HIGH, IR_B32, part);
        if (bit % MIN(from_bits, 32))
            part = ir_binary_const(builder, IR_LSHR, part, bit % MIN(from_bits, 32));
        *to++ = ir_resize(builder, type, part, false);
    }
}

void spv_bitcast(Reader *reader, Value *result, unsigned detail)
{
    (void)detail;
    Value x = spv_operand_of(reader, 3, SORT_NUMBER | SORT_POINTER, 0);
    const Type *from = x.type, *to = result->type;
    if (from->sort == SORT_POINTER && to->sort == SORT_POINTER) {
        spv_require(reader, from->space == to->space, "the pointer's storage class changes");
        Place place = spv_place(reader, 3);
        place.type = spv_pointee(reader, to);
        spv_point_at(reader, result, place);
        return;
    }
    spv_require(reader,
                from->scalars * scalar_bytes(from->scalar) ==
                    to->scalars * scalar_bytes(to->scalar),
                "the result's size is not the operand's");
    IrValue bits;
    if (from->sort == SORT_POINTER) {
        bits = spv_pointer_to_bits(reader, *x.items, from->space);
        x.items = &bits;
    }
    spv_regroup_bits(reader, x.items, from->scalars, std_ir_type(to->scalar), result->items);
    if (to->sort == SORT_POINTER)
        *result->items = spv_pointer_from_bits(reader, *result->items, to->space);
}

void spv_cast_space(Reader *reader, Value *result, unsigned detail)
{
    (void)detail;
    Value pointer = spv_operand_of(reader, 3, SORT_POINTER, 1);
    IrSpace from = pointer.type->space, to = result->type->space;
    spv_require(reader, MAX(from, to) == IR_SPACE_GENERIC && MIN(from, to) <= IR_SPACE_GLOBAL,
                "the storage classes don't fit the cast");
    *result->items = ir_cast_pointer(spv_builder(reader), *pointer.items, from, to);
}
