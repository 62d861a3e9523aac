/* Expressions from GNU C and C11 that real kernels use: __builtin_ forms and _Generic. Each parser
 * in the table starts after the opening parenthesis and stops at the closing one. */
#include "front/clc/parse/parser.h"

#include <math.h>

typedef enum Form {
    FORM_INFINITY,
    FORM_NAN,
    FORM_EXPECT,
    FORM_ASSUME,
    FORM_UNREACHABLE,
    FORM_IS_CONSTANT,
    FORM_OFFSET,
    FORM_REINTERPRET,
    FORM_COMPATIBLE,
} Form;

static const struct {
    char name[19];
    uint8_t form, scalar;
} forms[] = {
    {"inf", FORM_INFINITY, SCALAR_F64},
    {"inff", FORM_INFINITY, SCALAR_F32},
    {"huge_val", FORM_INFINITY, SCALAR_F64},
    {"huge_valf", FORM_INFINITY, SCALAR_F32},
    {"nan", FORM_NAN, SCALAR_F64},
    {"nanf", FORM_NAN, SCALAR_F32},
    {"expect", FORM_EXPECT, SCALAR_I64},
    {"assume", FORM_ASSUME, SCALAR_NONE},
    {"unreachable", FORM_UNREACHABLE, SCALAR_NONE},
    {"constant_p", FORM_IS_CONSTANT, SCALAR_I32},
    {"offsetof", FORM_OFFSET, SCALAR_U64},
    {"astype", FORM_REINTERPRET, SCALAR_NONE},
    {"types_compatible_p", FORM_COMPATIBLE, SCALAR_I32},
};

static Expr *parse_expectation(Parser *parser, Type *type)
{
    Argument value = parse_argument(parser);
    parser_expect(parser, TOKEN_COMMA);
    parse_integer_constant(parser, "the expected value");
    Expr *converted = check_implicit(&parser->checker, value.value, type, value.loc, "an argument");
    return check_cast(&parser->checker, converted, type, value.loc);
}

static uint64_t parse_offset(Parser *parser)
{
    Checker *checker = &parser->checker;
    const Type *type = parse_type_name(parser);
    parser_expect(parser, TOKEN_COMMA);
    uint64_t offset = 0;
    do {
        SourceLoc loc = parser->token.loc;
        const Identifier *name = parser_expect_identifier(parser);
        if (type->kind != TYPE_RECORD)
            PARSE_FAIL(parser, loc, "'%s' has no members", checker_text(checker, type));
        for (const Field *field = NULL; !field || !field->name; type = field->type) {
            field = check_find_field(checker, type, name, loc);
            offset += field->offset;
        }
        while (type->kind == TYPE_ARRAY && parser_accept(parser, TOKEN_LBRACKET)) {
            type = type->base;
            offset += type->size * parse_count(parser, "the subscript");
            parser_expect(parser, TOKEN_RBRACKET);
        }
    } while (parser_accept(parser, TOKEN_DOT));
    return offset;
}

static Expr *nothing(Checker *checker, unsigned flags, SourceLoc loc)
{
    Expr *expr = expr_create(checker, EXPR_STATEMENTS, checker_scalar(checker, SCALAR_NONE), loc);
    expr->flags = flags;
    return expr;
}

static Expr *parse_form(Parser *parser, Form form, Type *type, SourceLoc loc)
{
    Checker *checker = &parser->checker;
    switch (form) {
    case FORM_INFINITY:
        return check_float_constant(checker, type->scalar, INFINITY);
    case FORM_NAN:
        if (parse_string(parser)->chars[0])
            PARSE_FAIL(parser, loc, "a NaN's payload is not supported");
        return check_float_constant(checker, type->scalar, NAN);
    case FORM_EXPECT:
        return parse_expectation(parser, type);
    case FORM_ASSUME:
        check_condition(checker, parse_assignment(parser), loc);
        return nothing(checker, 0, loc);
    case FORM_UNREACHABLE:
        return nothing(checker, EXPR_NEVER_RETURNS, loc);
    case FORM_IS_CONSTANT:
        return check_constant(
            checker, type, check_value(checker, parse_assignment(parser), loc)->kind == EXPR_CONST);
    case FORM_OFFSET:
        return check_constant(checker, type, parse_offset(parser));
    case FORM_REINTERPRET: {
        Expr *value = parse_assignment(parser);
        parser_expect(parser, TOKEN_COMMA);
        return check_reinterpret(checker, value, parse_type_name(parser), loc);
    }
    default: {
        const Type *first = parse_type_name(parser);
        parser_expect(parser, TOKEN_COMMA);
        return check_constant(checker, type,
                              types_compatible(checker->types, first, parse_type_name(parser)));
    }
    }
}

Expr *parse_compiler_builtin(Parser *parser)
{
    static const char prefix[] = "__builtin_";
    const char *name = parser_word(parser);
    if (strncmp(name, prefix, strlen(prefix)) != 0)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (strcmp(name + strlen(prefix), forms[i].name) != 0)
            continue;
        SourceLoc loc = parser_advance(parser);
        parser_expect(parser, TOKEN_LPAREN);
        Expr *expr = parse_form(parser, forms[i].form,
                                checker_scalar(&parser->checker, forms[i].scalar), loc);
        parser_expect(parser, TOKEN_RPAREN);
        return expr;
    }
    PARSE_FAIL(parser, parser->token.loc, "'%s' is not supported", name);
}

Expr *parse_selection_by_type(Parser *parser)
{
    Checker *checker = &parser->checker;
    SourceLoc loc = parser_advance(parser);
    parser_expect(parser, TOKEN_LPAREN);
    const Type *wanted = check_value(checker, parse_assignment(parser), loc)->type;
    Expr *chosen = NULL, *fallback = NULL;
    while (parser_accept(parser, TOKEN_COMMA)) {
        const Type *type = parser_accept(parser, KEYWORD_DEFAULT) ? NULL : parse_type_name(parser);
        parser_expect(parser, TOKEN_COLON);
        Expr *choice = parse_assignment(parser);
        if (!type)
            fallback = choice;
        else if (!chosen && !type->qualifiers && types_compatible(checker->types, type, wanted))
            chosen = choice;
    }
    parser_expect(parser, TOKEN_RPAREN);
    if (!chosen && !fallback)
        PARSE_FAIL(parser, loc, "'_Generic' has no choice for '%s'", checker_text(checker, wanted));
    return chosen ? chosen : fallback;
}
