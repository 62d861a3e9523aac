/* #define. A body is lexed at its first use, unless it has a `#` whose misuse must be reported.
 * While parameters are being matched, each one's `special` field holds its position, from 1. */
#include "front/clc/preprocess/state.h"

static void number_parameters(const Macro *macro, bool on)
{
    for (uint16_t position = 0; position < macro->parameter_count; position++)
        macro->parameters[position]->special = on ? position + 1 : 0;
}

static void add_parameter(Preprocessor *pp, TokenList *parameters, Token token)
{
    if (token.kind != TOKEN_IDENTIFIER)
        job_fail(pp->job, token.loc, "expected the name of a macro parameter");
    if (token.identifier->special)
        job_fail(pp->job, token.loc, "duplicate macro parameter '%s'", token.identifier->chars);
    if (parameters->count == UINT16_MAX)
        job_fail(pp->job, token.loc, "too many macro parameters");
    token.identifier->special = 1;
    ARRAY_PUSH(pp->arena, parameters, token);
}

/* Reads up to the `)`, and says whether the last parameter is variadic. */
static bool read_parameters(Preprocessor *pp, TokenList *parameters)
{
    for (;;) {
        Token token = lexer_next(&pp->lexer);
        if (token.kind == TOKEN_RPAREN && !parameters->count)
            return false;
        bool is_variadic = token.kind == TOKEN_ELLIPSIS;
        if (is_variadic) {
            token.kind = TOKEN_IDENTIFIER;
            token.identifier = preprocessor_intern(pp, "__VA_ARGS__", strlen("__VA_ARGS__"));
        }
        add_parameter(pp, parameters, token);
        token = lexer_next(&pp->lexer);
        if (token.kind == TOKEN_ELLIPSIS && !is_variadic) {
            is_variadic = true;
            token = lexer_next(&pp->lexer);
        }
        if (token.kind == TOKEN_RPAREN)
            return is_variadic;
        if (token.kind != TOKEN_COMMA || is_variadic)
            job_fail(pp->job, token.loc, "expected ')' after the macro's parameters");
    }
}

static Macro *read_function_head(Preprocessor *pp)
{
    lexer_next(&pp->lexer);
    TokenList *parameters = pp_borrow_list(pp);
    bool is_variadic = read_parameters(pp, parameters);
    Macro *macro = arena_zalloc(pp->arena, sizeof(Macro) + parameters->count * sizeof(void *));
    macro->kind = MACRO_FUNCTION;
    macro->is_variadic = is_variadic;
    ARRAY_FOREACH (const Token, parameter, parameters)
        macro->parameters[macro->parameter_count++] = parameter->identifier;
    number_parameters(macro, false);
    pp_return_list(pp, parameters);
    return macro;
}

static void check_operators(Preprocessor *pp, Macro *macro)
{
    for (uint32_t index = 0; index < macro->body_size; index++) {
        const Token *token = &macro->tokens[index];
        unsigned next = index + 1 < macro->body_size ? token[1].kind : TOKEN_END;
        if (token->kind == TOKEN_PASTE && (!index || next == TOKEN_END || next == TOKEN_PASTE))
            job_fail(pp->job, token->loc, "'##' needs a token on each side");
        if (token->kind == TOKEN_HASH && macro->kind == MACRO_FUNCTION && next != TOKEN_PARAMETER)
            job_fail(pp->job, token->loc, "'#' is not followed by a macro parameter");
        macro->has_paste |= token->kind == TOKEN_PASTE;
    }
}

void pp_lex_body(Preprocessor *pp, Macro *macro)
{
    Lexer lexer = {.at = macro->text,
                   .start = macro->text,
                   .end = macro->text + macro->body_size,
                   .start_loc = macro->body_loc,
                   .in_directive = true,
                   .identifiers = &pp->identifiers};
    TokenList *body = pp_read_line(pp, &lexer);
    number_parameters(macro, true);
    ARRAY_FOREACH (Token, token, body) {
        token->flags = token == body->items ? 0 : token->flags & TOKEN_AFTER_SPACE;
        if (token->kind == TOKEN_IDENTIFIER && token->identifier->special) {
            token->kind = TOKEN_PARAMETER;
            token->length = token->identifier->special - 1;
        }
    }
    number_parameters(macro, false);
    macro->tokens = arena_copy(pp->arena, body->items, body->count * sizeof(Token));
    macro->body_size = body->count;
    macro->is_lexed = true;
    pp_return_list(pp, body);
    check_operators(pp, macro);
}

static bool same_token(Token a, Token b)
{
    if (a.kind != b.kind || a.flags != b.flags || a.length != b.length)
        return false;
    return a.kind == TOKEN_IDENTIFIER || a.kind == TOKEN_PARAMETER
               ? a.identifier == b.identifier
               : !memcmp(a.chars, b.chars, a.length);
}

static bool same_definition(Preprocessor *pp, Macro *a, Macro *b)
{
    if (a->kind != b->kind || a->is_variadic != b->is_variadic ||
        a->parameter_count != b->parameter_count ||
        memcmp(a->parameters, b->parameters, a->parameter_count * sizeof(void *)) != 0)
        return false;
    if (!a->is_lexed)
        pp_lex_body(pp, a);
    if (!b->is_lexed)
        pp_lex_body(pp, b);
    if (a->body_size != b->body_size)
        return false;
    for (uint32_t index = 0; index < a->body_size; index++)
        if (!same_token(a->tokens[index], b->tokens[index]))
            return false;
    return true;
}

void pp_define(Preprocessor *pp, Token name)
{
    Lexer *lexer = &pp->lexer;
    if (IDENTIFIER_IS(name.identifier, "defined"))
        job_fail(pp->job, name.loc, "'defined' cannot be the name of a macro");
    Macro *macro =
        *skip_splices(lexer->at) == '(' ? read_function_head(pp) : ARENA_NEW(pp->arena, Macro);
    macro->text = lexer->at;
    macro->body_loc = lexer_loc(lexer, lexer->at);
    bool has_hash = lexer_skip_line(lexer);
    macro->body_size = (uint32_t)(lexer->at + 1 - macro->text);
    if (has_hash)
        pp_lex_body(pp, macro);

    Macro *old = name.identifier->macro;
    if (old && !same_definition(pp, old, macro)) {
        diagnose(&pp->job->diagnostics, SEVERITY_WARNING, name.loc, "macro '%s' is redefined",
                 name.identifier->chars);
        if (old->body_loc)
            diagnose(&pp->job->diagnostics, SEVERITY_NOTE, old->body_loc, "it was defined here");
    }
    name.identifier->macro = macro;
}
