/* Operands: named values and constants. `undef` and `poison` are taken as zero, which makes
 * `freeze` a copy and keeps unwritten registers out of results. */
#include "front/llvm/reader.h"

#include "base/float_bits.h"
#include "base/text.h"

#include <stdlib.h>

#define MAX_SCALARS 4096
#define MAX_WORDS 32 /* of 32 bits, in the widest integer */

Value llvm_new_value(Reader *reader, const Type *type)
{
    llvm_require(reader, type->kind != TYPE_OPAQUE, "a value's type must have a size");
    if (type->scalars > MAX_SCALARS || type->count > MAX_SCALARS)
        FAIL(reader, "a value of more than %d scalars is not supported", MAX_SCALARS);
    return (Value){type, ARENA_UNINIT(reader->body.arena, IrValue, type->scalars + 1)};
}

Value llvm_nothing(Reader *reader)
{
    return (Value){llvm_unsized_type(reader, TYPE_VOID), NULL};
}

Value llvm_scalar(Reader *reader, const Type *type, IrValue scalar)
{
    return (Value){type, arena_copy(reader->body.arena, &scalar, sizeof scalar)};
}

Value llvm_part(Value whole, uint32_t index)
{
    Member member = llvm_member(whole.type, index);
    return (Value){member.type, whole.scalars + member.first_scalar};
}

void llvm_set_part(Value whole, uint32_t index, Value part)
{
    memcpy(llvm_part(whole, index).scalars, part.scalars, part.type->scalars * sizeof(IrValue));
}

static void fill_with_zeroes(Reader *reader, Value value)
{
    const Type *type = value.type;
    job_check_stack(reader->job, reader->builder.loc, "types");
    if (llvm_is_aggregate(type)) {
        for (uint32_t i = 0; type->scalars && i < type->count; i++)
            fill_with_zeroes(reader, llvm_part(value, i));
        return;
    }
    uint64_t bits =
        llvm_is_made_of(type, TYPE_POINTER) ? llvm_null(reader, type->element->space) : 0;
    for (uint64_t i = 0; i < type->scalars; i++)
        value.scalars[i] = ir_const(reader->builder.function, type->held_in, bits);
}

Value llvm_zero(Reader *reader, const Type *type)
{
    Value value = llvm_new_value(reader, type);
    fill_with_zeroes(reader, value);
    return value;
}

bool llvm_is_constant(Reader *reader, IrValue value, uint64_t *bits)
{
    *bits = ir_inst(reader->builder.function, value)->bits;
    return ir_is_const(reader->builder.function, value);
}

void llvm_define(Reader *reader, Token name, Value value)
{
    Symbol *local = llvm_symbol(reader->body.arena, &reader->body.locals, name);
    if (local->value.type)
        FAIL_AT(reader, name, "'%.*s' is defined twice", SPELLING(name));
    if (value.type->kind == TYPE_VOID)
        FAIL_AT(reader, name, "'%.*s' names an instruction without a result", SPELLING(name));
    local->value = value;
    local->index = reader->body.current;
}

static Value read_local(Reader *reader)
{
    Body *body = &reader->body;
    Token name = llvm_next(reader);
    const Symbol *local = llvm_symbol(body->arena, &body->locals, name);
    if (!local->value.type || !ir_dominates(&body->dominance, local->index, body->current))
        FAIL_AT(reader, name, "'%.*s' is not defined on every path to here", SPELLING(name));
    return local->value;
}

static Value read_integer(Reader *reader, const Type *type)
{
    Token token = llvm_next(reader);
    bool is_negative = *token.text == '-';
    uint32_t words[MAX_WORDS] = {0};
    for (uint32_t i = is_negative; i < MAX(token.length, 1U + is_negative); i++) {
        uint64_t carry = i < token.length ? digit_value(token.text[i]) : 10;
        if (carry > 9)
            FAIL_AT(reader, token, "'%.*s' is not an integer", SPELLING(token));
        for (uint64_t word = 0; word < 2 * type->scalars; word++) {
            carry += (uint64_t)words[word] * 10;
            words[word] = (uint32_t)carry;
            carry >>= 32;
        }
    }
    Value value = llvm_new_value(reader, type);
    bool borrows = false;
    for (size_t limb = 0; limb < type->scalars; limb++) {
        uint64_t magnitude = (uint64_t)words[2 * limb + 1] << 32 | words[2 * limb];
        uint64_t bits = is_negative ? -magnitude - borrows : magnitude;
        borrows |= magnitude != 0;
        value.scalars[limb] = ir_const(reader->builder.function, type->held_in,
                                       bits & low_mask(type->bits - 64 * (unsigned)limb));
    }
    return value;
}

static bool parse_decimal(Reader *reader, Token token, double *number)
{
    Arena *arena = reader->body.arena;
    const char *text = arena_string(arena, token.text, token.length), *end;
    *number = text_to_float(arena->job, text, &end, false);
    return !*end && strchr(text, '.') && !strpbrk(text, "xXnN");
}

/* A NaN keeps its bits, which converting it would not promise. */
static IrValue float_constant(Reader *reader, const Type *type, uint64_t double_bits)
{
    IrFunction *function = reader->builder.function;
    bool is_nan = double_bits << 1 > UINT64_C(0x7ff) << 53;
    if (type->held_in == IR_B64)
        return ir_const(function, IR_B64, double_bits);
    if (type->held_in == IR_B32 && is_nan)
        return ir_const(function, IR_B32,
                        double_bits >> 63 << 31 | (double_bits >> 29 & INT32_MAX));
    return ir_float_const(function, type->held_in, double_from_bits(double_bits));
}

static Value read_float(Reader *reader, const Type *type)
{
    Token token = llvm_next(reader);
    bool is_half = type->bits == 16 && text_starts_with(token.text, token.length, "0xH");
    bool is_valid = token.length > 2U + is_half && token.length <= 18;
    uint64_t bits = 0;
    if (text_starts_with(token.text, token.length, "0x")) {
        for (uint32_t i = 2U + is_half; i < token.length; i++) {
            is_valid &= digit_value(token.text[i]) < 16;
            bits = bits << 4 | digit_value(token.text[i]);
        }
    } else {
        double number = 0;
        is_valid = parse_decimal(reader, token, &number);
        bits = double_to_bits(number);
    }
    if (!is_valid)
        FAIL_AT(reader, token, "'%.*s' is not a floating-point number", SPELLING(token));
    return llvm_scalar(reader, type,
                       is_half ? ir_const(reader->builder.function, IR_B16, bits)
                               : float_constant(reader, type, bits));
}

/* Returns whether it is that of a packed structure. */
bool llvm_open_list(Reader *reader, const Type *type)
{
    bool is_packed = type->kind == TYPE_STRUCT && llvm_accept(reader, '<');
    llvm_expect_mark(reader, "<[{"[type->kind - TYPE_VECTOR]);
    return is_packed;
}

void llvm_close_list(Reader *reader, const Type *type, bool is_packed)
{
    llvm_expect_mark(reader, ">]}"[type->kind - TYPE_VECTOR]);
    if (is_packed)
        llvm_expect_mark(reader, '>');
}

static Value read_part(Reader *reader, const Type *type)
{
    Value part = llvm_read_operand(reader);
    llvm_require(reader, part.type == type, "an element has the wrong type");
    return part;
}

static Value read_list(Reader *reader, const Type *type)
{
    Value value = llvm_new_value(reader, type);
    if (type->kind == TYPE_VECTOR && llvm_accept_word(reader, "splat")) {
        llvm_expect_mark(reader, '(');
        Value lane = read_part(reader, type->element);
        llvm_expect_mark(reader, ')');
        for (uint32_t i = 0; i < type->count; i++)
            llvm_set_part(value, i, lane);
    } else if (reader->token.kind == TOKEN_BYTES) {
        Buffer bytes = llvm_unescape(reader->body.arena, llvm_next(reader));
        llvm_require(reader,
                     type->kind == TYPE_ARRAY && llvm_is_integer(type->element, 8) &&
                         bytes.size == type->count,
                     "the string has the wrong type");
        for (uint32_t i = 0; i < type->count; i++)
            value.scalars[i] = ir_const(reader->builder.function, IR_B8, (uint8_t)bytes.bytes[i]);
    } else {
        bool is_packed = llvm_open_list(reader, type);
        for (uint32_t i = 0; i < type->count; i++) {
            if (i)
                llvm_expect_mark(reader, ',');
            llvm_set_part(value, i, read_part(reader, llvm_member(type, i).type));
        }
        llvm_close_list(reader, type, is_packed);
    }
    return value;
}

static Value read_constant(Reader *reader, const Type *type)
{
    static const Word zeroes[] = {"poison", "undef", "zeroinitializer", "null", "false"};
    Token token = reader->token;
    if (token.kind == TOKEN_GLOBAL)
        return llvm_global_address(reader, llvm_next(reader));
    if (token.kind == TOKEN_NUMBER && type->kind == TYPE_INTEGER)
        return read_integer(reader, type);
    if (token.kind == TOKEN_NUMBER && type->kind == TYPE_FLOAT)
        return read_float(reader, type);
    if (FIND_WORD(token, zeroes) >= 0) {
        llvm_next(reader);
        return llvm_zero(reader, type);
    }
    if (llvm_accept_word(reader, "true"))
        return llvm_scalar(reader, llvm_integer_type(reader, 1),
                           ir_const(reader->builder.function, IR_B1, 1));
    if (llvm_at_constant_expression(reader))
        return llvm_read_operation(reader, true);
    if (type->kind < TYPE_VECTOR)
        llvm_expected(reader, "a value of this type");
    return read_list(reader, type);
}

static Value read_unchecked(Reader *reader, const Type *type)
{
    if (reader->token.kind == TOKEN_LOCAL)
        return read_local(reader);
    job_check_depth(reader->job, llvm_loc(reader, reader->token), reader->constant_depth++,
                    "constants");
    Value value = read_constant(reader, type);
    reader->constant_depth--;
    return value;
}

Value llvm_read_value_or_view(Reader *reader, const Type *type)
{
    Token token = reader->token;
    Value value = read_unchecked(reader, type);
    bool is_view =
        value.type->view && type->kind == TYPE_POINTER && type->space == IR_SPACE_CONSTANT;
    if (value.type != type && !is_view)
        FAIL_AT(reader, token, "'%.*s' has the wrong type", SPELLING(token));
    return value;
}

Value llvm_read_value(Reader *reader, const Type *type)
{
    Token token = reader->token;
    Value value = llvm_read_value_or_view(reader, type);
    if (value.type->view)
        FAIL_AT(reader, token,
                "'%.*s' points into the kernel's arguments or dispatch packet; "
                "only reading through it is supported",
                SPELLING(token));
    return value;
}

Value llvm_read_operand(Reader *reader)
{
    return llvm_read_value(reader, llvm_read_sized_type(reader));
}

Value llvm_read_operand_or_view(Reader *reader)
{
    return llvm_read_value_or_view(reader, llvm_read_sized_type(reader));
}
