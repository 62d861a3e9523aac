/* Statements. Each is appended to the list that is open, so a block leaves no node of its own. */
#include "front/clc/parse/parser.h"

static void parse_statement(Parser *parser);
static void parse_block(Parser *parser);

Stmt *parser_append(Parser *parser, StmtKind kind, SourceLoc loc)
{
    Stmt *stmt = ARENA_UNINIT(parser->checker.arena, Stmt, 1);
    *stmt = (Stmt){.kind = kind, .loc = loc};
    *parser->tail = stmt;
    parser->tail = &stmt->next;
    return stmt;
}

static Stmt *append_control(Parser *parser, StmtKind kind, SourceLoc loc)
{
    Stmt *stmt = parser_append(parser, kind, loc);
    stmt->control = ARENA_NEW(parser->checker.arena, Control);
    return stmt;
}

static uint32_t entry_count(const Parser *parser)
{
    return parser->named_labels + parser->cases;
}

/* The statement that another controls, as a list of its own. */
static void parse_substatement(Parser *parser, Stmt **list)
{
    Stmt **outer = parser->tail;
    parser->tail = list;
    if (parser_at(parser, TOKEN_RBRACE) ||
        (parser_starts_type(parser, &parser->token) && !parser_at(parser, KEYWORD_ATTRIBUTE) &&
         parser_peek(parser)->kind != TOKEN_COLON))
        parser_fail_expected(parser, "a statement");
    uint32_t mark = scope_enter(&parser->checker, parser->token.loc);
    if (parser_at(parser, TOKEN_LBRACE)) {
        parse_block(parser); /* one level, not two */
    } else {
        PARSER_DESCEND(parser, statements);
        parse_statement(parser);
        PARSER_ASCEND(parser, statements);
    }
    scope_leave(&parser->checker, mark);
    parser->tail = outer;
}

/* In a scope that the caller has entered. Returns the place of the closing brace. */
static SourceLoc parse_braces(Parser *parser)
{
    bool may_contract = parser->checker.may_contract;
    parser_expect(parser, TOKEN_LBRACE);
    while (!parser_at(parser, TOKEN_RBRACE)) {
        if (parser_at(parser, TOKEN_END))
            parser_fail_expected_token(parser, TOKEN_RBRACE);
        parse_statement(parser);
    }
    parser->checker.may_contract = may_contract;
    return parser_advance(parser);
}

static void parse_block(Parser *parser)
{
    uint32_t mark = scope_enter(&parser->checker, parser->token.loc);
    PARSER_DESCEND(parser, statements);
    parse_braces(parser);
    PARSER_ASCEND(parser, statements);
    scope_leave(&parser->checker, mark);
}

static Expr *parse_condition(Parser *parser)
{
    SourceLoc loc = parser->token.loc;
    return check_condition(&parser->checker, parse_expression(parser), loc);
}

static Expr *parse_condition_in_parentheses(Parser *parser)
{
    parser_expect(parser, TOKEN_LPAREN);
    Expr *condition = parse_condition(parser);
    parser_expect(parser, TOKEN_RPAREN);
    return condition;
}

static void parse_if(Parser *parser)
{
    uint32_t entries = entry_count(parser);
    Stmt *first = append_control(parser, STMT_IF, parser_advance(parser));
    uint32_t links = 1;
    for (Control *control = first->control;; links++) {
        control->condition = parse_condition_in_parentheses(parser);
        parse_substatement(parser, &control->body);
        if (!parser_accept(parser, KEYWORD_ELSE))
            break;
        if (!parser_at(parser, KEYWORD_IF)) {
            parse_substatement(parser, &control->otherwise);
            break;
        }
        parser->tail = &control->otherwise;
        control = append_control(parser, STMT_IF, parser_advance(parser))->control;
    }
    parser->tail = &first->next;
    for (Stmt *link = first; links--; link = link->control->otherwise)
        link->has_label = entry_count(parser) != entries;
}

static void parse_loop_body(Parser *parser, Stmt *loop, uint16_t unroll)
{
    JumpContext outer = parser->jumps;
    uint32_t entries = entry_count(parser);
    parser->jumps.may_break = parser->jumps.may_continue = true;
    parse_substatement(parser, &loop->control->body);
    parser->jumps = outer;
    loop->has_label = entry_count(parser) != entries;
    loop->control->unroll = unroll;
}

/* A `break` or `continue` in a statement expression here would be ambiguous, so has no meaning. */
static Expr *parse_loop_clause(Parser *parser, bool is_condition)
{
    JumpContext outer = parser->jumps;
    parser->jumps.may_break = parser->jumps.may_continue = false;
    Expr *clause = is_condition ? parse_condition(parser) : parse_expression(parser);
    parser->jumps = outer;
    return clause;
}

static void parse_while_clause(Parser *parser, Control *control)
{
    parser_expect(parser, TOKEN_LPAREN);
    control->condition = parse_loop_clause(parser, true);
    parser_expect(parser, TOKEN_RPAREN);
}

static void parse_while(Parser *parser, uint16_t unroll)
{
    Stmt *loop = append_control(parser, STMT_WHILE, parser_advance(parser));
    parse_while_clause(parser, loop->control);
    parse_loop_body(parser, loop, unroll);
}

static void parse_do(Parser *parser, uint16_t unroll)
{
    Stmt *loop = append_control(parser, STMT_DO, parser_advance(parser));
    parse_loop_body(parser, loop, unroll);
    if (!parser_accept(parser, KEYWORD_WHILE))
        parser_fail_expected(parser, "'while'");
    parse_while_clause(parser, loop->control);
    parser_expect(parser, TOKEN_SEMICOLON);
}

static void parse_simple_statement(Parser *parser, const Attributes *attributes)
{
    SourceLoc loc = parser->token.loc;
    if (parser_starts_type(parser, &parser->token)) {
        parse_declaration(parser, attributes);
    } else if (!parser_accept(parser, TOKEN_SEMICOLON)) {
        if (parser_at(parser, TOKEN_IDENTIFIER) && !parser->token.identifier->symbol &&
            parser_peek(parser)->kind == TOKEN_IDENTIFIER)
            PARSE_FAIL(parser, loc, "unknown type name '%s'", parser_word(parser));
        Expr *expr = parse_expression(parser);
        parser_expect(parser, TOKEN_SEMICOLON);
        parser_append(parser, STMT_EXPRESSION, loc)->expr = expr;
    }
}

static void parse_for(Parser *parser, uint16_t unroll)
{
    Checker *checker = &parser->checker;
    SourceLoc loc = parser_advance(parser);
    uint32_t mark = scope_enter(checker, loc);
    parser_expect(parser, TOKEN_LPAREN);
    parse_simple_statement(parser, &(Attributes){0});
    Stmt *loop = append_control(parser, STMT_WHILE, loc);
    Control *control = loop->control;
    control->condition = parser_at(parser, TOKEN_SEMICOLON)
                             ? check_constant(checker, checker_scalar(checker, SCALAR_BOOL), true)
                             : parse_loop_clause(parser, true);
    parser_expect(parser, TOKEN_SEMICOLON);
    if (!parser_at(parser, TOKEN_RPAREN))
        control->step = parse_loop_clause(parser, false);
    parser_expect(parser, TOKEN_RPAREN);
    parse_loop_body(parser, loop, unroll);
    scope_leave(checker, mark);
}

static void parse_switch(Parser *parser)
{
    Checker *checker = &parser->checker;
    Stmt *stmt = append_control(parser, STMT_SWITCH, parser_advance(parser));
    parser_expect(parser, TOKEN_LPAREN);
    SourceLoc loc = parser->token.loc;
    Expr *selector = check_value(checker, parse_expression(parser), loc);
    if (!type_is_integer(selector->type))
        PARSE_FAIL(parser, loc, "a switch needs an integer, not '%s'",
                   checker_text(checker, selector->type));
    stmt->control->condition = check_promote(checker, selector, loc);
    parser_expect(parser, TOKEN_RPAREN);

    JumpContext outer = parser->jumps;
    uint32_t cases = parser->cases, named_labels = parser->named_labels;
    parser->jumps.selection = stmt->control;
    parser->jumps.may_break = true;
    parse_substatement(parser, &stmt->control->body);
    parser->jumps = outer;
    parser->cases = cases;
    stmt->has_label = parser->named_labels != named_labels;
    parser_check_cases(parser, stmt->control);
}

static void parse_break_or_continue(Parser *parser)
{
    bool is_break = parser_at(parser, KEYWORD_BREAK);
    if (!(is_break ? parser->jumps.may_break : parser->jumps.may_continue))
        PARSE_FAIL(parser, parser->token.loc, "'%s' is not in a loop%s", parser_word(parser),
                   is_break ? " or a switch" : "");
    parser_append(parser, is_break ? STMT_BREAK : STMT_CONTINUE, parser_advance(parser));
    parser_expect(parser, TOKEN_SEMICOLON);
}

static void parse_return(Parser *parser)
{
    Checker *checker = &parser->checker;
    const Function *function = checker->function;
    Type *result = function->type->base;
    SourceLoc loc = parser_advance(parser), value_loc = parser->token.loc;
    Expr *value = parser_at(parser, TOKEN_SEMICOLON) ? NULL : parse_expression(parser);
    if (result->kind == TYPE_VOID ? value && value->type->kind != TYPE_VOID : !value)
        PARSE_FAIL(parser, loc, "%s '%s' %s return a value",
                   function->is_kernel ? "kernel" : "function", function->name->chars,
                   value ? "cannot" : "must");
    if (result->kind != TYPE_VOID)
        value = check_implicit(checker, value, result, value_loc, "a return");
    parser_expect(parser, TOKEN_SEMICOLON);
    parser_append(parser, STMT_RETURN, loc)->expr = value;
}

static bool at_loop(const Parser *parser)
{
    return parser->token.kind >= KEYWORD_WHILE && parser->token.kind <= KEYWORD_FOR;
}

/* Labels, pragmas and attributes. Returns whether there was any. */
static bool parse_prefixes(Parser *parser, Attributes *attributes)
{
    for (bool found = false;; found = true) {
        if (parser_at(parser, TOKEN_PRAGMA)) {
            uint16_t unroll = parse_pragma(parser);
            attributes->unroll = unroll ? unroll : attributes->unroll;
        } else if (parser_at(parser, KEYWORD_ATTRIBUTE)) {
            parse_attribute_lists(parser, attributes);
        } else if (!parser_accept(parser, KEYWORD_EXTENSION) && !parse_labels(parser)) {
            return found;
        }
    }
}

static void parse_statement(Parser *parser)
{
    Attributes attributes = {0};
    if (parse_prefixes(parser, &attributes)) {
        if (attributes.unroll && !at_loop(parser))
            PARSE_FAIL(parser, parser->token.loc,
                       "a request to unroll must come just before a loop");
        if (parser_at(parser, TOKEN_RBRACE))
            return;
    }
    switch (parser->token.kind) {
    case TOKEN_LBRACE:
        parse_block(parser);
        break;
    case KEYWORD_IF:
        parse_if(parser);
        break;
    case KEYWORD_WHILE:
        parse_while(parser, attributes.unroll);
        break;
    case KEYWORD_DO:
        parse_do(parser, attributes.unroll);
        break;
    case KEYWORD_FOR:
        parse_for(parser, attributes.unroll);
        break;
    case KEYWORD_SWITCH:
        parse_switch(parser);
        break;
    case KEYWORD_BREAK:
    case KEYWORD_CONTINUE:
        parse_break_or_continue(parser);
        break;
    case KEYWORD_GOTO:
        parse_goto(parser);
        break;
    case KEYWORD_RETURN:
        parse_return(parser);
        break;
    case KEYWORD_STATIC_ASSERT:
        parse_static_assert(parser);
        break;
    default:
        parse_simple_statement(parser, &attributes);
    }
}

void parse_function_body(Parser *parser, Function *function)
{
    parser->tail = &function->body;
    parser_begin_labels(parser);
    function->end = parse_braces(parser);
    parser_end_labels(parser, function);
}

Expr *parse_statement_expression(Parser *parser)
{
    Checker *checker = &parser->checker;
    SourceLoc loc = parser->token.loc;
    if (!checker->function)
        PARSE_FAIL(parser, loc, "a statement expression must be inside a function");
    Expr *expr = expr_create(checker, EXPR_STATEMENTS, checker_scalar(checker, SCALAR_NONE), loc);

    Stmt **outer_tail = parser->tail;
    JumpContext outer = parser->jumps;
    Enclosure *enclosure = ARENA_NEW(checker->arena, Enclosure);
    enclosure->outer = outer.enclosure;
    parser->jumps.enclosure = enclosure;
    parser->jumps.selection = NULL;
    parser->tail = &expr->body;
    parse_block(parser);
    parser->tail = outer_tail;
    parser->jumps = outer;

    Stmt **last = &expr->body;
    while (*last && (*last)->next)
        last = &(*last)->next;
    if (*last && (*last)->kind == STMT_EXPRESSION) {
        expr->right = check_value(checker, (*last)->expr, (*last)->loc);
        expr->type = expr->right->type->plain;
        *last = NULL;
    }
    return expr;
}
