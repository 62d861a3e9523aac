/* Expressions, with binary operators by precedence climbing. */
#include "front/clc/parse/parser.h"

static const uint8_t precedences[UINT8_MAX + 1] = {
    [TOKEN_OR] = 1,     [TOKEN_AND] = 2,      [TOKEN_PIPE] = 3,  [TOKEN_CARET] = 4,
    [TOKEN_AMP] = 5,    [TOKEN_EQ] = 6,       [TOKEN_NE] = 6,    [TOKEN_LT] = 7,
    [TOKEN_GT] = 7,     [TOKEN_LE] = 7,       [TOKEN_GE] = 7,    [TOKEN_SHL] = 8,
    [TOKEN_SHR] = 8,    [TOKEN_PLUS] = 9,     [TOKEN_MINUS] = 9, [TOKEN_STAR] = 10,
    [TOKEN_SLASH] = 10, [TOKEN_PERCENT] = 10,
};

static const uint8_t updating_operators[UINT8_MAX + 1] = {
    [TOKEN_STAR_ASSIGN] = TOKEN_STAR,       [TOKEN_SLASH_ASSIGN] = TOKEN_SLASH,
    [TOKEN_PERCENT_ASSIGN] = TOKEN_PERCENT, [TOKEN_PLUS_ASSIGN] = TOKEN_PLUS,
    [TOKEN_MINUS_ASSIGN] = TOKEN_MINUS,     [TOKEN_SHL_ASSIGN] = TOKEN_SHL,
    [TOKEN_SHR_ASSIGN] = TOKEN_SHR,         [TOKEN_AMP_ASSIGN] = TOKEN_AMP,
    [TOKEN_CARET_ASSIGN] = TOKEN_CARET,     [TOKEN_PIPE_ASSIGN] = TOKEN_PIPE,
};

static inline Expr *parse_unary(Parser *parser);

Argument parse_argument(Parser *parser)
{
    SourceLoc loc = parser->token.loc;
    return (Argument){parse_assignment(parser), loc};
}

/* Reads a list up to its closing parenthesis. It stays valid until the next list is read. */
static Argument *parse_arguments(Parser *parser, uint32_t *count)
{
    uint32_t first = parser->arguments.count;
    if (!parser_at(parser, TOKEN_RPAREN)) {
        do {
            Argument argument = parse_argument(parser);
            ARRAY_PUSH(parser->checker.arena, &parser->arguments, argument);
        } while (parser_accept(parser, TOKEN_COMMA));
    }
    parser_expect(parser, TOKEN_RPAREN);
    *count = parser->arguments.count - first;
    parser->arguments.count = first;
    return *count ? parser->arguments.items + first : NULL;
}

/* Just after the function's name. */
static Expr *parse_call(Parser *parser, const Symbol *callee, SourceLoc loc)
{
    const char *feature =
        callee->kind == SYMBOL_BUILTIN ? std_unsupported_feature(callee->builtin) : NULL;
    if (feature)
        PARSE_FAIL(parser, loc, "%s are not supported ('%s')", feature, callee->name->chars);
    if (!parser_accept(parser, TOKEN_LPAREN))
        PARSE_FAIL(parser, loc, "function pointers are not supported: '%s' can only be called",
                   callee->name->chars);
    uint32_t count;
    Argument *args = parse_arguments(parser, &count);
    return check_call(&parser->checker, callee, args, count, loc);
}

static Expr *parse_undeclared(Parser *parser)
{
    Token token = parser->token;
    PARSER_DESCEND(parser, expressions);
    Expr *builtin = parse_compiler_builtin(parser);
    PARSER_ASCEND(parser, expressions);
    if (builtin)
        return builtin;
    const char *name = token.identifier->chars;
    if (strcmp(name, "asm") == 0)
        PARSE_FAIL(parser, token.loc, "inline assembly is not supported");
    PARSE_FAIL(parser, token.loc, "use of undeclared %s '%s'",
               parser_peek(parser)->kind == TOKEN_LPAREN ? "function" : "identifier", name);
}

static NOINLINE Expr *parse_other_name(Parser *parser, const Symbol *symbol)
{
    if (!symbol)
        return parse_undeclared(parser);
    if (symbol->kind < SYMBOL_FUNCTION)
        parser_fail_expected(parser, "an expression");
    PARSER_DESCEND(parser, expressions);
    Expr *call = parse_call(parser, symbol, parser_advance(parser));
    PARSER_ASCEND(parser, expressions);
    return call;
}

static inline Expr *parse_name(Parser *parser)
{
    const Symbol *symbol = scope_find(&parser->checker, parser->token.identifier);
    if (!symbol || symbol->kind > SYMBOL_ENUMERATOR)
        return parse_other_name(parser, symbol);
    parser_advance(parser);
    return symbol->reference;
}

static Expr *parse_subscript(Parser *parser, Expr *base)
{
    SourceLoc loc = parser_advance(parser);
    Expr *index = parse_expression(parser);
    parser_expect(parser, TOKEN_RBRACKET);
    return check_subscript(&parser->checker, base, index, loc);
}

static Expr *parse_member(Parser *parser, Expr *base)
{
    bool is_arrow = parser_at(parser, TOKEN_ARROW);
    parser_advance(parser);
    SourceLoc loc = parser->token.loc;
    return check_member(&parser->checker, base, is_arrow, parser_expect_identifier(parser), loc);
}

static inline bool at_postfix_operator(const Parser *parser)
{
    static const bool is_postfix[UINT8_MAX + 1] = {
        [TOKEN_LBRACKET] = true,  [TOKEN_DOT] = true,       [TOKEN_ARROW] = true,
        [TOKEN_INCREMENT] = true, [TOKEN_DECREMENT] = true, [TOKEN_LPAREN] = true};
    return is_postfix[parser->token.kind];
}

/* Each holds those before it. */
static Expr *parse_postfix_operators(Parser *parser, Expr *expr)
{
    unsigned outer = parser->depths.expressions;
    do {
        TokenKind kind = parser->token.kind;
        PARSER_DESCEND(parser, expressions);
        if (kind == TOKEN_LBRACKET)
            expr = parse_subscript(parser, expr);
        else if (kind == TOKEN_DOT || kind == TOKEN_ARROW)
            expr = parse_member(parser, expr);
        else if (kind == TOKEN_INCREMENT || kind == TOKEN_DECREMENT)
            expr = check_increment(&parser->checker, kind, expr, true, parser_advance(parser));
        else
            PARSE_FAIL(parser, parser->token.loc, "a value of type '%s' cannot be called",
                       checker_text(&parser->checker, expr->type));
    } while (at_postfix_operator(parser));
    parser->depths.expressions = outer;
    return expr;
}

static inline Expr *parse_postfix(Parser *parser, Expr *expr)
{
    return at_postfix_operator(parser) ? parse_postfix_operators(parser, expr) : expr;
}

/* After `(type)(`. One scalar is repeated. */
static Expr *parse_vector_literal(Parser *parser, Type *type, SourceLoc loc)
{
    uint32_t count;
    const Argument *parts = parse_arguments(parser, &count);
    if (count == 1)
        return check_cast(&parser->checker, parts[0].value, type, loc);
    return check_vector_literal(&parser->checker, type, parts, count, loc);
}

static Expr *parse_compound_literal(Parser *parser, Type *type, SourceLoc loc)
{
    Expr *initializer = parse_initializer(parser, type);
    return parse_postfix(parser, check_compound_literal(&parser->checker, type, initializer, loc));
}

/* After the opening parenthesis: a cast, or a compound or vector literal. */
static Expr *parse_cast(Parser *parser, SourceLoc loc)
{
    Type *type = parse_type_name(parser);
    parser_expect(parser, TOKEN_RPAREN);
    if (parser_at(parser, TOKEN_LBRACE))
        return parse_compound_literal(parser, type, loc);
    if (type->kind == TYPE_VECTOR && parser_at(parser, TOKEN_LPAREN) &&
        !parser_starts_type(parser, parser_peek(parser)) && parser->ahead.kind != TOKEN_LBRACE) {
        parser_advance(parser);
        return parse_postfix(parser, parse_vector_literal(parser, type, loc));
    }
    return check_cast(&parser->checker, parse_unary(parser), type, loc);
}

/* After the opening parenthesis. */
static Expr *parse_parenthesised(Parser *parser)
{
    const Symbol *symbol =
        parser_at(parser, TOKEN_IDENTIFIER) ? parser->token.identifier->symbol : NULL;
    if (symbol && symbol->kind >= SYMBOL_FUNCTION && parser_peek(parser)->kind == TOKEN_RPAREN) {
        SourceLoc loc = parser_advance(parser);
        parser_advance(parser);
        return parse_call(parser, symbol, loc);
    }
    Expr *expr = parser_at(parser, TOKEN_LBRACE) ? parse_statement_expression(parser)
                                                 : parse_expression(parser);
    parser_expect(parser, TOKEN_RPAREN);
    return expr;
}

Type *parse_operand_type(Parser *parser)
{
    if (!parser_at(parser, TOKEN_LPAREN) || !parser_starts_type(parser, parser_peek(parser)))
        return parse_unary(parser)->type;
    SourceLoc loc = parser_advance(parser);
    Type *type = parse_type_name(parser);
    parser_expect(parser, TOKEN_RPAREN);
    return parser_at(parser, TOKEN_LBRACE) ? parse_compound_literal(parser, type, loc)->type : type;
}

/* sizeof, alignof or vec_step. */
static Expr *parse_type_query(Parser *parser)
{
    Checker *checker = &parser->checker;
    Token query = parser->token;
    parser_advance(parser);
    const Type *type = parse_operand_type(parser);
    bool is_step = query.kind == KEYWORD_VEC_STEP;
    if (!type->is_complete || (is_step && !type_is_arithmetic(type)))
        PARSE_FAIL(parser, query.loc, "'%s' does not apply to %stype '%s'", query.identifier->chars,
                   type->is_complete ? "" : "incomplete ", checker_text(checker, type));
    if (is_step)
        return check_constant(checker, checker_scalar(checker, SCALAR_I32),
                              type->size / scalar_bytes(type->scalar));
    return check_constant(checker, checker_scalar(checker, SCALAR_U64),
                          query.kind == KEYWORD_SIZEOF ? type->size : type->align);
}

static Expr *parse_prefixed(Parser *parser)
{
    Checker *checker = &parser->checker;
    TokenKind op = parser->token.kind;
    SourceLoc loc = parser_advance(parser);
    Expr *operand = parse_unary(parser);
    if (op == TOKEN_AMP)
        return check_address(checker, operand, loc);
    if (op == TOKEN_STAR)
        return check_dereference(checker, operand, loc);
    if (op == TOKEN_INCREMENT || op == TOKEN_DECREMENT)
        return check_increment(checker, op, operand, false, loc);
    return check_unary(checker, op, operand, loc);
}

static Expr *parse_rare_primary(Parser *parser)
{
    Checker *checker = &parser->checker;
    Token token = parser->token;
    switch (token.kind) {
    case TOKEN_CHARACTER:
        return parse_character(parser);
    case TOKEN_STRING:
        return parse_string(parser);
    case KEYWORD_TRUE:
    case KEYWORD_FALSE:
        parser_advance(parser);
        return check_constant(checker, checker_scalar(checker, SCALAR_BOOL),
                              token.kind == KEYWORD_TRUE);
    case KEYWORD_FUNC: {
        const char *name = checker->function ? checker->function->name->chars : "";
        return parser_make_string(parser, name, strlen(name), parser_advance(parser));
    }
    case KEYWORD_SELECT_BY_TYPE:
        return parse_selection_by_type(parser);
    case TOKEN_CARET:
        PARSE_FAIL(parser, token.loc, "blocks are not supported");
    default:
        parser_fail_expected(parser, "an expression");
    }
}

static NOINLINE Expr *parse_compound_unary(Parser *parser)
{
    switch (parser->token.kind) {
    case TOKEN_LPAREN: {
        SourceLoc loc = parser_advance(parser);
        if (parser_starts_type(parser, &parser->token))
            return parse_cast(parser, loc);
        return parse_postfix(parser, parse_parenthesised(parser));
    }
    case TOKEN_AMP:
    case TOKEN_STAR:
    case TOKEN_PLUS:
    case TOKEN_MINUS:
    case TOKEN_TILDE:
    case TOKEN_BANG:
    case TOKEN_INCREMENT:
    case TOKEN_DECREMENT:
        return parse_prefixed(parser);
    case KEYWORD_SIZEOF:
    case KEYWORD_ALIGNOF:
    case KEYWORD_VEC_STEP:
        return parse_type_query(parser);
    case KEYWORD_EXTENSION:
        parser_advance(parser);
        return parse_unary(parser);
    default:
        return parse_postfix(parser, parse_rare_primary(parser));
    }
}

static inline Expr *parse_unary(Parser *parser)
{
    if (parser_at(parser, TOKEN_IDENTIFIER))
        return parse_postfix(parser, parse_name(parser));
    if (parser_at(parser, TOKEN_NUMBER))
        return parse_postfix(parser, parse_number(parser));
    PARSER_DESCEND(parser, expressions);
    Expr *expr = parse_compound_unary(parser);
    PARSER_ASCEND(parser, expressions);
    return expr;
}

/* Takes the operators that bind more tightly than `floor`. */
static Expr *parse_binary(Parser *parser, Expr *left, unsigned floor)
{
    for (unsigned precedence; (precedence = precedences[parser->token.kind]) > floor;) {
        TokenKind op = parser->token.kind;
        SourceLoc loc = parser_advance(parser);
        Expr *right = parse_unary(parser);
        if (precedences[parser->token.kind] > precedence)
            right = parse_binary(parser, right, precedence);
        left = check_binary(&parser->checker, op, left, right, loc);
    }
    return left;
}

static inline Expr *parse_operators(Parser *parser)
{
    Expr *expr = parse_unary(parser);
    return precedences[parser->token.kind] ? parse_binary(parser, expr, 0) : expr;
}

/* At the question mark. The links of a chain wait on a stack until its last value is known. */
static NOINLINE Expr *parse_choices(Parser *parser, Expr *expr)
{
    Checker *checker = &parser->checker;
    uint32_t first = parser->arguments.count;
    while (parser_at(parser, TOKEN_QUESTION)) {
        Argument condition = {expr, parser_advance(parser)};
        ARRAY_PUSH(checker->arena, &parser->arguments, condition);
        PARSER_DESCEND(parser, expressions);
        Argument if_true = {parse_expression(parser), condition.loc};
        PARSER_ASCEND(parser, expressions);
        ARRAY_PUSH(checker->arena, &parser->arguments, if_true);
        parser_expect(parser, TOKEN_COLON);
        expr = parse_operators(parser);
    }
    while (parser->arguments.count > first) {
        Argument if_true = ARRAY_POP(&parser->arguments);
        Argument condition = ARRAY_POP(&parser->arguments);
        expr = check_conditional(checker, condition.value, if_true.value, expr, condition.loc);
    }
    return expr;
}

static inline Expr *parse_conditional(Parser *parser)
{
    Expr *expr = parse_operators(parser);
    return parser_at(parser, TOKEN_QUESTION) ? parse_choices(parser, expr) : expr;
}

Expr *parse_assignment(Parser *parser)
{
    Expr *target = parse_conditional(parser);
    TokenKind op = updating_operators[parser->token.kind];
    if (!op && !parser_at(parser, TOKEN_ASSIGN))
        return target;
    SourceLoc loc = parser_advance(parser);
    PARSER_DESCEND(parser, expressions);
    Expr *value = parse_assignment(parser);
    PARSER_ASCEND(parser, expressions);
    return op ? check_update(&parser->checker, op, target, value, loc)
              : check_assign(&parser->checker, target, value, loc);
}

Expr *parse_expression(Parser *parser)
{
    Expr *expr = parse_assignment(parser);
    while (parser_at(parser, TOKEN_COMMA)) {
        SourceLoc loc = parser_advance(parser);
        expr = check_comma(&parser->checker, expr, parse_assignment(parser), loc);
    }
    return expr;
}

Expr *parse_integer_constant(Parser *parser, const char *what)
{
    SourceLoc loc = parser->token.loc;
    return check_integer_constant(&parser->checker, parse_conditional(parser), loc, what);
}

uint64_t parse_count(Parser *parser, const char *what)
{
    SourceLoc loc = parser->token.loc;
    const Expr *count = parse_integer_constant(parser, what);
    if (expr_integer(count) < 0 && count->type->scalar != SCALAR_U64)
        PARSE_FAIL(parser, loc, "%s is negative", what);
    return count->bits;
}
