/* Declarators. They read inside out, so each is first made a list of the steps that derive its type
 * from the specifiers' type. */
#include "front/clc/parse/parser.h"

typedef struct Derivation {
    struct Derivation *next;
    uint8_t kind; /* TypeKind */
    bool has_length;
    Qualifiers qualifiers;
    SourceLoc loc;
    uint64_t length; /* of an array, or of `params` */
    Symbol **params;
} Derivation;

static Derivation *add_derivation(Parser *parser, TypeKind kind, SourceLoc loc, Derivation *next)
{
    Derivation *step = ARENA_UNINIT(parser->checker.arena, Derivation, 1);
    *step = (Derivation){.next = next, .kind = kind, .loc = loc};
    return step;
}

static void parse_array_length(Parser *parser, Derivation *array)
{
    Checker *checker = &parser->checker;
    while (parser_accept(parser, KEYWORD_STATIC) || parse_qualifier(parser, &array->qualifiers))
        continue;
    if (parser_accept(parser, TOKEN_RBRACKET))
        return;
    Argument size = parse_argument(parser);
    Expr *length = check_value(checker, size.value, size.loc);
    if (length->kind != EXPR_CONST && type_is_integer(length->type))
        PARSE_FAIL(parser, size.loc, "variable-length arrays are not supported");
    if (expr_integer(check_integer_constant(checker, length, size.loc, "an array's size")) < 0)
        PARSE_FAIL(parser, size.loc, "an array's size is negative");
    array->has_length = true;
    array->length = length->bits;
    parser_expect(parser, TOKEN_RBRACKET);
}

static void parse_parameter(Parser *parser, bool is_first)
{
    Declaration declaration = {0};
    parse_specifiers(parser, &declaration);
    if (is_first && declaration.type->kind == TYPE_VOID && parser_at(parser, TOKEN_RPAREN))
        return;
    parse_declarator(parser, &declaration, NAME_OPTIONAL);
    Symbol *param = check_parameter(&parser->checker, &declaration);
    ARRAY_PUSH(parser->checker.arena, &parser->params, param);
}

static bool is_printf(const Identifier *name)
{
    return name && strcmp(name->chars, "printf") == 0;
}

static void parse_parameters(Parser *parser, Derivation *function, Declaration *declaration)
{
    Checker *checker = &parser->checker;
    uint32_t first = parser->params.count, mark = scope_enter(checker, function->loc);
    if (!parser_at(parser, TOKEN_RPAREN)) {
        do {
            if (!parser_at(parser, TOKEN_ELLIPSIS))
                parse_parameter(parser, parser->params.count == first);
            else if (is_printf(declaration->name))
                declaration->is_printf = parser_accept(parser, TOKEN_ELLIPSIS);
            else
                PARSE_FAIL(parser, parser->token.loc, "variadic functions are not supported");
        } while (parser_accept(parser, TOKEN_COMMA));
    }
    parser_expect(parser, TOKEN_RPAREN);
    scope_leave(checker, mark);
    function->length = parser->params.count - first;
    if (function->length)
        function->params = arena_copy(checker->arena, parser->params.items + first,
                                      function->length * sizeof(Symbol *));
    parser->params.count = first;
}

/* Whether the parenthesis at hand holds a declarator, and not parameters. */
static bool opens_nested_declarator(Parser *parser, Naming naming)
{
    const Token *next = parser_peek(parser);
    return naming == NAME_REQUIRED ||
           (next->kind != TOKEN_RPAREN && !parser_starts_type(parser, next));
}

static Derivation *parse_suffixes(Parser *parser, Declaration *declaration, Derivation *steps)
{
    for (;;) {
        if (parser_at(parser, TOKEN_LBRACKET)) {
            steps = add_derivation(parser, TYPE_ARRAY, parser_advance(parser), steps);
            parse_array_length(parser, steps);
        } else if (parser_at(parser, TOKEN_LPAREN)) {
            steps = add_derivation(parser, TYPE_FUNCTION, parser_advance(parser), steps);
            PARSER_DESCEND(parser, declarators);
            parse_parameters(parser, steps, declaration);
            PARSER_ASCEND(parser, declarators);
        } else {
            return steps;
        }
    }
}

static Derivation *parse_derivations(Parser *parser, Declaration *declaration, Naming naming)
{
    parse_attributes(parser, &declaration->attributes);
    if (parser_at(parser, TOKEN_STAR)) {
        Derivation *pointer = add_derivation(parser, TYPE_POINTER, parser_advance(parser), NULL);
        do {
            parse_attributes(parser, &declaration->attributes);
        } while (parse_qualifier(parser, &pointer->qualifiers));
        PARSER_DESCEND(parser, declarators);
        pointer->next = parse_derivations(parser, declaration, naming);
        PARSER_ASCEND(parser, declarators);
        return pointer;
    }
    Derivation *nested = NULL;
    if (parser_at(parser, TOKEN_LPAREN) && opens_nested_declarator(parser, naming)) {
        parser_advance(parser);
        PARSER_DESCEND(parser, declarators);
        nested = parse_derivations(parser, declaration, naming);
        PARSER_ASCEND(parser, declarators);
        parser_expect(parser, TOKEN_RPAREN);
    } else if (parser_at(parser, TOKEN_CARET)) {
        PARSE_FAIL(parser, parser->token.loc, "blocks are not supported");
    } else if (naming == NAME_REQUIRED ||
               (naming == NAME_OPTIONAL && parser_at(parser, TOKEN_IDENTIFIER))) {
        declaration->loc = parser->token.loc;
        declaration->name = parser_expect_identifier(parser);
    }
    return parse_suffixes(parser, declaration, nested);
}

static Type *derive(Parser *parser, Type *type, const Derivation *step)
{
    Checker *checker = &parser->checker;
    if (step->kind == TYPE_ARRAY)
        return check_array_type(checker, type, step->length, step->has_length, step->loc);
    if (step->kind == TYPE_FUNCTION) {
        if (type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION)
            PARSE_FAIL(parser, step->loc, "a function cannot return an array or a function");
        if (type->space != IR_SPACE_PRIVATE)
            PARSE_FAIL(parser, step->loc, "a function's result cannot have an address space");
        return type_function(checker->types, type, step->params, (uint32_t)step->length);
    }
    if (type->kind == TYPE_FUNCTION)
        PARSE_FAIL(parser, step->loc, "function pointers are not supported");
    if (has_generic_space(checker) && !(type->qualifiers & QUALIFIER_SPACE))
        type = type_qualified(checker->types, type, QUALIFIER_SPACE, IR_SPACE_GENERIC);
    return parser_qualify(parser, type_pointer_to(checker->types, type), step->qualifiers,
                          step->loc);
}

static Type *apply_vector_attribute(Parser *parser, const Declaration *declaration)
{
    Types *types = parser->checker.types;
    const Type *element = declaration->type;
    if (element->kind != TYPE_SCALAR || element->scalar == SCALAR_BOOL)
        PARSE_FAIL(parser, declaration->loc, "a vector cannot have elements of type '%s'",
                   checker_text(&parser->checker, element));
    Type *vector = type_vector(types, element->scalar, declaration->attributes.vector_length);
    return type_qualified(types, vector, element->qualifiers, element->space);
}

void parse_declarator(Parser *parser, Declaration *declaration, Naming naming)
{
    const Derivation *steps = parse_derivations(parser, declaration, naming);
    parse_attributes(parser, &declaration->attributes);
    if (declaration->attributes.vector_length)
        declaration->type = apply_vector_attribute(parser, declaration);
    for (; steps; steps = steps->next) {
        declaration->type = derive(parser, declaration->type, steps);
        job_check_depth(parser->checker.job, steps->loc, declaration->type->depth, "types");
    }
}

Type *parse_type_name(Parser *parser)
{
    Declaration declaration = {0};
    parse_specifiers(parser, &declaration);
    if (declaration.storage || declaration.is_kernel || declaration.is_inline)
        PARSE_FAIL(parser, declaration.loc, "a type name cannot have a storage class");
    parse_declarator(parser, &declaration, NAME_ABSENT);
    return declaration.type;
}
