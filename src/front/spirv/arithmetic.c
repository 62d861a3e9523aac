/* Operations that work on each component by itself. */
#include "front/spirv/reader.h"

static unsigned wrap_flags(const Reader *reader, IrOp op)
{
    const Id *id = spv_id(reader, 2);
    if (!id->decorations || (op != IR_ADD && op != IR_SUB && op != IR_MUL && op != IR_SHL))
        return 0;
    return (spv_decoration(id, SpvDecorationNoSignedWrap) ? IR_NO_SIGNED_WRAP : 0) |
           (spv_decoration(id, SpvDecorationNoUnsignedWrap) ? IR_NO_UNSIGNED_WRAP : 0);
}

/* Null for an operation of one argument. */
static const IrValue *second_operand(Reader *reader, IrOp op, const Type *like)
{
    return ir_ops[op].arg_count > 1 ? spv_operand_like(reader, 4, like) : NULL;
}

static IrValue negated_if(Reader *reader, unsigned detail, IrValue value)
{
    return detail & SPV_NEGATED ? ir_unary(spv_builder(reader), IR_NOT, value) : value;
}

/* On integers or booleans. */
void spv_integer_operation(Reader *reader, Value *result, unsigned detail)
{
    IrOp op = (uint8_t)detail;
    const IrValue *a = spv_operand_like(reader, 3, result->type);
    const IrValue *b = second_operand(reader, op, result->type);
    unsigned flags = wrap_flags(reader, op);
    for (uint32_t i = 0; i < result->type->scalars; i++)
        result->items[i] = negated_if(
            reader, detail, ir_op_with(spv_builder(reader), op, flags, a[i], b ? b[i] : 0, 0));
}

void spv_negate(Reader *reader, Value *result, unsigned op)
{
    const IrValue *a = spv_operand_like(reader, 3, result->type);
    IrValue zero = spv_const(reader, result->type->ir, 0);
    for (uint32_t i = 0; i < result->type->scalars; i++)
        result->items[i] = ir_binary(spv_builder(reader), op, zero, a[i]);
}

void spv_shift(Reader *reader, Value *result, unsigned op)
{
    IrBuilder *builder = spv_builder(reader);
    const IrValue *a = spv_operand_like(reader, 3, result->type);
    const IrValue *counts = spv_operand_of(reader, 4, SORT_INTEGER, result->type->scalars).items;
    for (uint32_t i = 0; i < result->type->scalars; i++) {
        IrValue count = ir_resize(builder, IR_B32, counts[i], false);
        result->items[i] = ir_op_with(builder, op, wrap_flags(reader, op), a[i], count, 0);
    }
}

/* Turns a remainder with the dividend's sign into one with the divisor's. */
static IrValue with_divisor_sign(Reader *reader, IrValue remainder, IrValue divisor, bool is_float)
{
    IrBuilder *builder = spv_builder(reader);
    IrValue signs = ir_binary(builder, IR_XOR, remainder, divisor);
    IrValue differ = ir_binary_const(builder, IR_SLT, signs, 0);
    IrValue is_left = ir_binary_const(builder, is_float ? IR_FNE : IR_NE, remainder, 0);
    IrValue moved = ir_binary(builder, is_float ? IR_FADD : IR_ADD, remainder, divisor);
    return spv_select(reader, ir_binary(builder, IR_AND, differ, is_left), moved, remainder);
}

void spv_signed_modulo(Reader *reader, Value *result, unsigned op)
{
    spv_integer_operation(reader, result, op);
    const IrValue *divisors = spv_operand_like(reader, 4, result->type);
    for (uint32_t i = 0; i < result->type->scalars; i++)
        result->items[i] = with_divisor_sign(reader, result->items[i], divisors[i], false);
}

/* The result is a struct of two members of the operands' type: the low part, then the high. */
void spv_two_part_operation(Reader *reader, Value *result, unsigned op)
{
    IrBuilder *builder = spv_builder(reader);
    spv_require(reader, !(result->type->scalars % 2), "the result must have two like members");
    uint32_t count = result->type->scalars / 2;
    Value a = spv_operand_of(reader, 3, SORT_INTEGER, 0);
    spv_require(reader, a.type->scalars == count, "the result must have two like members");
    const IrValue *b = spv_operand_like(reader, 4, a.type);
    for (uint32_t i = 0; i < count; i++) {
        bool is_product = op != IR_ADD && op != IR_SUB;
        IrValue low = ir_binary(builder, is_product ? IR_MUL : op, a.items[i], b[i]);
        IrValue high = is_product
                           ? ir_binary(builder, op, a.items[i], b[i])
                           : ir_binary(builder, IR_ULT, op == IR_ADD ? low : a.items[i], b[i]);
        result->items[i] = low;
        result->items[count + i] = ir_resize(builder, a.type->ir, high, false);
    }
}

void spv_bit_count(Reader *reader, Value *result, unsigned op)
{
    IrBuilder *builder = spv_builder(reader);
    const IrValue *a = spv_operand_of(reader, 3, SORT_INTEGER, result->type->scalars).items;
    for (uint32_t i = 0; i < result->type->scalars; i++)
        result->items[i] = ir_resize(builder, result->type->ir, ir_unary(builder, op, a[i]), false);
}

/* The bits of the type beyond a field of `count`, which may be none or all of them. */
static IrValue spare_bits(Reader *reader, const Type *type, IrValue count)
{
    IrValue width = spv_const(reader, IR_B32, ir_type_bits(type->ir));
    return ir_binary(spv_builder(reader), IR_SUB, width, count);
}

static IrValue zero_if_empty(Reader *reader, IrValue count, IrValue field)
{
    IrBuilder *builder = spv_builder(reader);
    IrValue zero = spv_const(reader, ir_type_of(builder->function, field), 0);
    return spv_select(reader, ir_binary_const(builder, IR_EQ, count, 0), zero, field);
}

static IrValue field_mask(Reader *reader, const Type *type, IrValue count)
{
    IrValue ones = spv_const(reader, type->ir, UINT64_MAX);
    IrValue mask = ir_binary(spv_builder(reader), IR_LSHR, ones, spare_bits(reader, type, count));
    return zero_if_empty(reader, count, mask);
}

void spv_bit_field_insert(Reader *reader, Value *result, unsigned detail)
{
    (void)detail;
    IrBuilder *builder = spv_builder(reader);
    const IrValue *base = spv_operand_like(reader, 3, result->type);
    const IrValue *field = spv_operand_like(reader, 4, result->type);
    IrValue offset = spv_integer(reader, 5, IR_B32, false);
    IrValue mask = field_mask(reader, result->type, spv_integer(reader, 6, IR_B32, false));
    mask = ir_binary(builder, IR_SHL, mask, offset);
    for (uint32_t i = 0; i < result->type->scalars; i++) {
        IrValue moved = ir_binary(builder, IR_SHL, field[i], offset);
        IrValue changes = ir_binary(builder, IR_XOR, moved, base[i]);
        changes = ir_binary(builder, IR_AND, changes, mask);
        result->items[i] = ir_binary(builder, IR_XOR, base[i], changes);
    }
}

void spv_bit_field_extract(Reader *reader, Value *result, unsigned is_signed)
{
    IrBuilder *builder = spv_builder(reader);
    const IrValue *base = spv_operand_like(reader, 3, result->type);
    IrValue offset = spv_integer(reader, 4, IR_B32, false);
    IrValue count = spv_integer(reader, 5, IR_B32, false);
    for (uint32_t i = 0; i < result->type->scalars; i++) {
        if (!is_signed) {
            IrValue low = ir_binary(builder, IR_LSHR, base[i], offset);
            result->items[i] =
                ir_binary(builder, IR_AND, low, field_mask(reader, result->type, count));
            continue;
        }
        IrValue spare = spare_bits(reader, result->type, count);
        IrValue top =
            ir_binary(builder, IR_SHL, base[i], ir_binary(builder, IR_SUB, spare, offset));
        result->items[i] = zero_if_empty(reader, count, ir_binary(builder, IR_ASHR, top, spare));
    }
}

IrValue spv_float_op(Reader *reader, IrOp op, IrValue a, IrValue b)
{
    IrBuilder *builder = spv_builder(reader);
    IrType type = ir_type_of(builder->function, a);
    unsigned flags = std_float_flags(&reader->options, op, type);
    if (spv_decoration(spv_id(reader, 2), SpvDecorationNoContraction))
        flags &= ~(unsigned)(IR_CONTRACT | IR_FAST);
    /* Vulkan promises nothing for a divisor whose reciprocal is not normal. */
    if (reader->is_shader && op == IR_FDIV && flags & IR_INEXACT)
        return spv_float_op(reader, IR_FMUL, a, ir_unary(builder, IR_NATIVE_RCP, b));
    return ir_op_with(builder, op, flags, a, b, 0);
}

void spv_float_operation(Reader *reader, Value *result, unsigned op)
{
    const IrValue *a = spv_operand_like(reader, 3, result->type);
    const IrValue *b = second_operand(reader, op, result->type);
    for (uint32_t i = 0; i < result->type->scalars; i++)
        result->items[i] = spv_float_op(reader, op, a[i], b ? b[i] : 0);
}

/* A shader's modulo is as exact as x - y * floor(x / y). */
void spv_float_remainder(Reader *reader, Value *result, unsigned is_modulo)
{
    const IrValue *x = spv_operand_like(reader, 3, result->type);
    const IrValue *y = spv_operand_like(reader, 4, result->type);
    if (!is_modulo || !reader->is_shader)
        spv_call_on_operands(reader, "fmod", 3, true, result);
    for (uint32_t i = 0; is_modulo && i < result->type->scalars; i++) {
        if (!reader->is_shader) {
            result->items[i] = with_divisor_sign(reader, result->items[i], y[i], true);
            continue;
        }
        IrValue whole =
            spv_float_op(reader, IR_FFLOOR, spv_float_op(reader, IR_FDIV, x[i], y[i]), 0);
        IrValue product = spv_float_op(reader, IR_FMUL, y[i], whole);
        result->items[i] = spv_float_op(reader, IR_FSUB, x[i], product);
    }
}

void spv_compare(Reader *reader, Value *result, unsigned detail)
{
    IrBuilder *builder = spv_builder(reader);
    IrOp op = (uint8_t)detail;
    bool of_pointers = reader->inst.op == SpvOpPtrEqual || reader->inst.op == SpvOpPtrNotEqual;
    Sort sort = of_pointers ? SORT_POINTER : ir_op_is(op, IR_FLOAT) ? SORT_FLOAT : SORT_INTEGER;
    Value first = spv_operand_of(reader, 3, sort, result->type->scalars);
    const IrValue *a = first.items, *b = spv_operand_like(reader, 4, first.type);
    if (detail & SPV_SWAPPED)
        SWAP(const IrValue *, a, b);
    for (uint32_t i = 0; i < result->type->scalars; i++) {
        IrValue holds = ir_binary(builder, op, a[i], b[i]);
        if (detail & SPV_EITHER_WAY)
            holds = ir_binary(builder, IR_OR, holds, ir_binary(builder, op, b[i], a[i]));
        result->items[i] = negated_if(reader, detail, holds);
    }
}

void spv_test_float(Reader *reader, Value *result, unsigned detail)
{
    (void)detail;
    static const char names[][9] = {"isnan", "isinf", "isfinite", "isnormal", "signbit"};
    Value x = spv_operand_of(reader, 3, SORT_FLOAT, result->type->scalars);
    for (uint32_t i = 0; i < result->type->scalars; i++) {
        Argument arg = spv_scalar_argument(x.type->scalar, &x.items[i]);
        IrValue answer;
        spv_call_builtin(reader, names[reader->inst.op - SpvOpIsNan], &arg, 1, &answer, 1);
        result->items[i] = ir_binary_const(spv_builder(reader), IR_NE, answer, 0);
    }
}

void spv_any_all(Reader *reader, Value *result, unsigned op)
{
    Value x = spv_operand_of(reader, 3, SORT_BOOL, 0);
    *result->items = x.items[0];
    for (uint32_t i = 1; i < x.type->scalars; i++)
        *result->items = ir_binary(spv_builder(reader), op, *result->items, x.items[i]);
}

void spv_choose(Reader *reader, Value *result, unsigned detail)
{
    (void)detail;
    Value condition = spv_operand_of(reader, 3, SORT_BOOL, 0);
    bool is_each = condition.type->length;
    spv_require(reader, !is_each || condition.type->scalars == result->type->scalars,
                "the condition's length is not the result's");
    const IrValue *yes = spv_operand_like(reader, 4, result->type);
    const IrValue *no = spv_operand_like(reader, 5, result->type);
    for (uint32_t i = 0; i < result->type->scalars; i++)
        result->items[i] = spv_select(reader, condition.items[is_each ? i : 0], yes[i], no[i]);
}
