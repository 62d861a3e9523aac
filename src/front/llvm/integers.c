/* Integers of any width, one lane at a time. The bits above an integer's width are always zero. */
#include "front/llvm/reader.h"

static unsigned limb_bits(const Type *type, uint64_t limb)
{
    return MIN(type->bits - 64 * (unsigned)limb, 64);
}

static IrValue keep_bits(Reader *reader, IrValue value, IrType type, unsigned bits)
{
    IrBuilder *builder = &reader->builder;
    if (ir_type_of(builder->function, value) == IR_B1)
        return type == IR_B1 ? value : ir_convert(builder, IR_ZEXT, type, value);
    if (type == IR_B1)
        return ir_binary_const(builder, IR_NE, ir_binary_const(builder, IR_AND, value, 1), 0);
    value = ir_resize(builder, type, value, false);
    return bits == ir_type_bits(type) ? value
                                      : ir_binary_const(builder, IR_AND, value, low_mask(bits));
}

Value llvm_narrow(Reader *reader, const Type *type, IrValue value)
{
    return llvm_scalar(reader, type, keep_bits(reader, value, type->held_in, type->bits));
}

static IrValue widen_limb(Reader *reader, Value integer, uint64_t limb, bool is_signed)
{
    IrBuilder *builder = &reader->builder;
    IrValue value = integer.scalars[limb];
    if (integer.type->held_in == IR_B1)
        return ir_convert(builder, is_signed ? IR_SEXT : IR_ZEXT, IR_B32, value);
    unsigned spare = ir_type_bits(integer.type->held_in) - limb_bits(integer.type, limb);
    if (!is_signed || !spare)
        return value;
    return ir_binary_const(builder, IR_ASHR, ir_binary_const(builder, IR_SHL, value, spare), spare);
}

IrValue llvm_widen(Reader *reader, Value integer, bool is_signed)
{
    return widen_limb(reader, integer, 0, is_signed);
}

/* `count` bits of a scalar or vector, which has zeroes before its start and after its end. */
static IrValue take_bits(Reader *reader, Value from, int64_t start, unsigned count, IrType type)
{
    IrBuilder *builder = &reader->builder;
    const Type *element = from.type->element;
    IrType work = type == IR_B1 ? IR_B32 : type;
    int64_t end = MIN(start + count, (int64_t)element->bits * from.type->count);
    IrValue result = 0;
    for (int64_t at = MAX(start, 0); at < end;) {
        unsigned within = (unsigned)(at % element->bits), skipped = within % 64;
        Value lane = llvm_part(from, (uint32_t)(at / element->bits));
        IrValue piece = widen_limb(reader, lane, within / 64, false);
        if (skipped)
            piece = ir_binary_const(builder, IR_LSHR, piece, skipped);
        piece = ir_resize(builder, work, piece, false);
        if (at > start)
            piece = ir_binary_const(builder, IR_SHL, piece, (uint64_t)(at - start));
        result = result ? ir_binary(builder, IR_OR, result, piece) : piece;
        at += limb_bits(element, within / 64) - skipped;
    }
    return result ? keep_bits(reader, result, type, count) : ir_const(builder->function, type, 0);
}

static Value take_value(Reader *reader, Value from, int64_t start, const Type *type)
{
    Value result = llvm_new_value(reader, type);
    for (uint64_t i = 0; i < type->scalars; i++) {
        unsigned count = limb_bits(type->element, i % type->element->scalars);
        result.scalars[i] = take_bits(reader, from, start, count, type->held_in);
        start += count;
    }
    return result;
}

Value llvm_reinterpret(Reader *reader, Value value, const Type *type)
{
    return take_value(reader, value, 0, type);
}

Value llvm_select(Reader *reader, IrValue condition, Value if_true, Value if_false)
{
    Value result = llvm_new_value(reader, if_true.type);
    for (uint64_t i = 0; i < result.type->scalars; i++)
        result.scalars[i] = ir_ternary(&reader->builder, IR_SELECT, condition, if_true.scalars[i],
                                       if_false.scalars[i]);
    return result;
}

static IrValue bit_at(Reader *reader, Value integer, unsigned position)
{
    return take_bits(reader, integer, position, 1, IR_B1);
}

static Value invert_if(Reader *reader, IrValue condition, Value integer)
{
    Value inverse = llvm_new_value(reader, integer.type);
    for (uint64_t i = 0; i < integer.type->scalars; i++)
        inverse.scalars[i] = ir_binary_const(&reader->builder, IR_XOR, integer.scalars[i],
                                             low_mask(limb_bits(integer.type, i)));
    return llvm_select(reader, condition, inverse, integer);
}

Value llvm_resize(Reader *reader, Value integer, const Type *type, bool is_signed)
{
    IrBuilder *builder = &reader->builder;
    if (type == integer.type)
        return integer;
    is_signed &= type->bits > integer.type->bits;
    if (type->scalars == 1) {
        IrValue value = *integer.scalars;
        if (is_signed && integer.type->held_in != IR_B1)
            value = llvm_widen(reader, integer, true);
        return llvm_narrow(reader, type,
                           is_signed ? ir_resize(builder, type->held_in, value, true) : value);
    }
    if (!is_signed)
        return llvm_reinterpret(reader, integer, type);
    IrValue sign = bit_at(reader, integer, integer.type->bits - 1);
    return invert_if(reader, sign,
                     llvm_reinterpret(reader, invert_if(reader, sign, integer), type));
}

/* By each power of two that the count has. */
static Value shift_limbs(Reader *reader, IrOp op, Value value, Value count)
{
    if (op == IR_ASHR) {
        IrValue sign = bit_at(reader, value, value.type->bits - 1);
        return invert_if(reader, sign,
                         shift_limbs(reader, IR_LSHR, invert_if(reader, sign, value), count));
    }
    int64_t direction = op == IR_SHL ? -1 : 1;
    uint64_t known;
    if (llvm_is_constant(reader, *count.scalars, &known))
        return take_value(reader, value, direction * (int64_t)(known & UINT16_MAX), value.type);
    for (unsigned bit = 0; 1U << bit < value.type->bits; bit++) {
        Value shifted = take_value(reader, value, direction * (INT64_C(1) << bit), value.type);
        value = llvm_select(reader, bit_at(reader, count, bit), shifted, value);
    }
    return value;
}

/* Adds or subtracts one limb at `position`, and carries all the way up. */
static void accumulate(Reader *reader, IrOp op, Value total, uint64_t position, IrValue limb)
{
    IrBuilder *builder = &reader->builder;
    for (; position < total.type->scalars; position++) {
        IrValue before = total.scalars[position];
        total.scalars[position] = ir_binary(builder, op, before, limb);
        IrValue carries =
            ir_binary(builder, IR_ULT, op == IR_ADD ? total.scalars[position] : before, limb);
        limb = ir_convert(builder, IR_ZEXT, IR_B64, carries);
    }
}

static Value operate_on_limbs(Reader *reader, IrOp op, Value a, Value b)
{
    IrBuilder *builder = &reader->builder;
    if (ir_takes_count(op))
        return shift_limbs(reader, op, a, b);
    uint64_t limbs = a.type->scalars;
    Value result = op == IR_MUL ? llvm_zero(reader, a.type) : llvm_reinterpret(reader, a, a.type);
    for (uint64_t i = 0; i < limbs; i++) {
        if (op == IR_ADD || op == IR_SUB) {
            accumulate(reader, op, result, i, b.scalars[i]);
        } else if (op == IR_MUL) {
            for (uint64_t j = 0; i + j < limbs; j++) {
                IrValue x = a.scalars[i], y = b.scalars[j];
                accumulate(reader, IR_ADD, result, i + j, ir_binary(builder, IR_MUL, x, y));
                accumulate(reader, IR_ADD, result, i + j + 1, ir_binary(builder, IR_UMULHI, x, y));
            }
        } else {
            llvm_require(reader, op >= IR_AND && op <= IR_XOR,
                         "this operation is not supported on integers of more than 64 bits");
            result.scalars[i] = ir_binary(builder, op, a.scalars[i], b.scalars[i]);
        }
    }
    return llvm_reinterpret(reader, result, a.type);
}

Value llvm_integer_operation(Reader *reader, IrOp op, unsigned flags, Value a, Value b)
{
    IrBuilder *builder = &reader->builder;
    const Type *type = a.type;
    if (type->scalars > 1)
        return operate_on_limbs(reader, op, a, b);
    if (op >= IR_AND && op <= IR_XOR)
        return llvm_scalar(reader, type, ir_binary(builder, op, *a.scalars, *b.scalars));
    bool is_signed = op == IR_SDIV || op == IR_SREM || op == IR_SMIN || op == IR_SMAX;
    bool may_wrap = op == IR_ADD || op == IR_SUB || op == IR_MUL || op == IR_SHL;
    IrValue x = llvm_widen(reader, a, is_signed || op == IR_ASHR);
    IrValue y = llvm_widen(reader, b, is_signed);
    if (ir_takes_count(op))
        y = ir_resize(builder, IR_B32, y, false);
    flags &=
        may_wrap && llvm_scalar_kind(type, false) ? IR_NO_SIGNED_WRAP | IR_NO_UNSIGNED_WRAP : 0;
    return llvm_narrow(reader, type, ir_op_with(builder, op, flags, x, y, 0));
}

IrValue llvm_compare_integers(Reader *reader, IrOp op, Value a, Value b)
{
    IrBuilder *builder = &reader->builder;
    bool is_signed = op == IR_SLT || op == IR_SLE;
    IrValue result = 0;
    for (uint64_t i = 0; i < a.type->scalars; i++) {
        IrValue x = widen_limb(reader, a, i, is_signed), y = widen_limb(reader, b, i, is_signed);
        IrOp test = is_signed && i + 1 < a.type->scalars ? op - IR_SLT + IR_ULT : op;
        IrValue here = ir_binary(builder, test, x, y);
        result = i ? ir_ternary(builder, IR_SELECT, ir_binary(builder, IR_EQ, x, y), result, here)
                   : here;
    }
    return result;
}
