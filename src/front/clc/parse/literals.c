/* The values and types of numbers, characters and strings. */
#include "front/clc/parse/parser.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>

static _Noreturn void fail_number(Parser *parser, const char *problem)
{
    const Token *token = &parser->token;
    PARSE_FAIL(parser, token->loc, "'%.*s' is %s", token->length, token->chars, problem);
}

static char lower_case(char character)
{
    return (char)(character | 0x20);
}

static ScalarKind float_kind(const Parser *parser, char suffix)
{
    if (suffix == 'h')
        return SCALAR_F16;
    return suffix == 'f' || parser->checker.options->single_precision_constants ? SCALAR_F32
                                                                                : SCALAR_F64;
}

static Expr *float_literal(Parser *parser, bool is_hexadecimal)
{
    Checker *checker = &parser->checker;
    const Token *token = &parser->token;
    const char *text = arena_string(checker->arena, token->chars, token->length);
    ScalarKind kind = float_kind(parser, lower_case(text[token->length - 1]));

    const char *end;
    double value = text_to_float(checker->job, text, &end, kind == SCALAR_F32);

    if ((*end && (end[1] || !strchr("fFhHlL", *end))) || (is_hexadecimal && !strpbrk(text, "pP")))
        fail_number(parser, "not a valid number");
    if (kind == SCALAR_F16 && !checker->allows_half)
        fail_number(parser, "a 'half', which needs cl_khr_fp16 enabled");
    if (isinf(value))
        CHECK_WARN(checker, token->loc, "'%s' is too large for '%s'", text, scalar_name(kind));
    return check_float_constant(checker, kind, value);
}

static ScalarKind integer_kind(Parser *parser, uint64_t value, unsigned base, const char *suffix,
                               const char *end)
{
    bool is_unsigned = false, is_long = false;
    for (; suffix < end; suffix++) {
        if (lower_case(*suffix) == 'u' && !is_unsigned) {
            is_unsigned = true;
        } else if (lower_case(*suffix) == 'l' && !is_long) {
            is_long = true;
            suffix += suffix + 1 < end && suffix[1] == suffix[0];
        } else {
            fail_number(parser, "not a valid number");
        }
    }
    if (!is_long && !is_unsigned && value <= INT32_MAX)
        return SCALAR_I32;
    if (!is_long && (is_unsigned || base != 10) && value <= UINT32_MAX)
        return SCALAR_U32;
    return is_unsigned || value > INT64_MAX ? SCALAR_U64 : SCALAR_I64;
}

static bool has_fraction_or_exponent(const char *at, const char *end, unsigned base)
{
    while (at < end && digit_value(*at) < 10)
        at++;
    return at < end && base != 2 && (*at == '.' || lower_case(*at) == (base == 16 ? 'p' : 'e'));
}

static NOINLINE Expr *number_literal(Parser *parser)
{
    const char *at = parser->token.chars, *end = at + parser->token.length;
    unsigned base = *at == '0' ? 8 : 10;
    if (base == 8 && end - at > 2 && (lower_case(at[1]) == 'x' || lower_case(at[1]) == 'b')) {
        base = lower_case(at[1]) == 'x' ? 16 : 2;
        at += 2;
    }
    const char *first = at;
    uint64_t value = 0;
    bool overflows = false;
    for (unsigned digit; at < end && (digit = digit_value(*at)) < base; at++) {
        overflows |= __builtin_mul_overflow(value, base, &value);
        overflows |= __builtin_add_overflow(value, digit, &value);
    }
    if (has_fraction_or_exponent(at, end, base))
        return float_literal(parser, base == 16);
    if (overflows || at == first)
        fail_number(parser, overflows ? "too large for any integer type" : "not a valid number");
    ScalarKind kind = integer_kind(parser, value, base, at, end);
    return check_constant(&parser->checker, checker_scalar(&parser->checker, kind), value);
}

/* Most numbers are one or two decimal digits. Returns -1 for the others. */
static int short_decimal(const Token *token)
{
    unsigned first = (unsigned)(token->chars[0] - '0');
    if (token->length != 2)
        return token->length == 1 ? (int)first : -1;
    unsigned second = (unsigned)(token->chars[1] - '0');
    return first - 1 < 9 && second < 10 ? (int)(10 * first + second) : -1;
}

Expr *parse_number(Parser *parser)
{
    Checker *checker = &parser->checker;
    int value = short_decimal(&parser->token);
    Expr *number = value < 0 ? number_literal(parser)
                             : check_constant(checker, checker_scalar(checker, SCALAR_I32), value);
    parser_advance(parser);
    return number;
}

/* Appends the bytes of the literal at hand, and passes it. */
static void read_quoted(Parser *parser, Buffer *text)
{
    const Token *token = &parser->token;
    for (const char *at = token->chars + 1; at < token->chars + token->length - 1;)
        buffer_putc(text, (char)literal_next_character(parser->checker.job, token->loc, &at));
    parser_advance(parser);
}

Expr *parse_character(Parser *parser)
{
    Checker *checker = &parser->checker;
    SourceLoc loc = parser->token.loc;
    Buffer text = {.arena = checker->arena};
    read_quoted(parser, &text);
    if (!text.size)
        CHECK_FAIL(checker, loc, "empty character constant");
    if (text.size > 1)
        CHECK_WARN(checker, loc, "character constant has more than one character");
    uint64_t value = 0;
    for (size_t i = 0; i < text.size; i++)
        value = value << 8 | (uint8_t)text.bytes[i];
    return check_constant(checker, checker_scalar(checker, SCALAR_I32),
                          text.size == 1 ? (uint64_t)sign_extend(value, 8) : value);
}

Expr *parser_make_string(Parser *parser, const char *chars, size_t length, SourceLoc loc)
{
    Checker *checker = &parser->checker;
    Type *character = type_qualified(checker->types, checker_scalar(checker, SCALAR_I8),
                                     QUALIFIER_SPACE, IR_SPACE_CONSTANT);
    Expr *string = expr_create(checker, EXPR_STRING,
                               check_array_type(checker, character, length + 1, true, loc), loc);
    string->flags = EXPR_IS_LVALUE;
    string->chars = chars;
    return string;
}

Expr *parse_string(Parser *parser)
{
    SourceLoc loc = parser->token.loc;
    if (!parser_at(parser, TOKEN_STRING))
        parser_fail_expected_token(parser, TOKEN_STRING);
    Buffer text = {.arena = parser->checker.arena};
    while (parser_at(parser, TOKEN_STRING))
        read_quoted(parser, &text);
    return parser_make_string(parser, buffer_string(&text), text.size, loc);
}
