/* The token stream: contexts, and the decision to expand a name. */
#include "front/clc/preprocess/lex_common.h"
#include "front/clc/preprocess/state.h"

/* A few lines can ask for more tokens than any machine holds. */
#define EXPANSION_LIMIT 10000000

Preprocessor *preprocessor_create(Job *job, const ClcInput *input)
{
    Arena *arena = arena_create(job);
    Preprocessor *pp = ARENA_NEW(arena, Preprocessor);
    pp->job = job;
    pp->arena = pp->scratch.arena = arena;
    pp->input = *input;
    pp->identifiers = identifiers_create(arena);
    pp_define_computed_macros(pp);
    pp_next_file(pp);
    return pp;
}

Identifier *preprocessor_intern(Preprocessor *preprocessor, const char *chars, size_t length)
{
    return identifiers_intern(&preprocessor->identifiers, chars, length);
}

TokenList *pp_borrow_list(Preprocessor *pp)
{
    TokenList *list = pp->spare_lists;
    if (!list)
        return ARENA_NEW(pp->arena, TokenList);
    pp->spare_lists = list->next_spare;
    list->count = 0;
    return list;
}

void pp_return_list(Preprocessor *pp, TokenList *list)
{
    list->next_spare = pp->spare_lists;
    pp->spare_lists = list;
}

void pp_charge(Preprocessor *pp, SourceLoc loc, size_t tokens)
{
    pp->expansion_work += tokens;
    if (UNLIKELY(pp->expansion_work > EXPANSION_LIMIT))
        job_fail(pp->job, loc, "macros expand to more than %d tokens", EXPANSION_LIMIT);
}

static Context *push_context(Preprocessor *pp, const Token *tokens, size_t count, Macro *macro)
{
    ARRAY_PUSH(pp->arena, &pp->contexts,
               (Context){.at = tokens, .end = count ? tokens + count : tokens, .macro = macro});
    if (macro)
        macro->is_active = true;
    return &ARRAY_LAST(&pp->contexts);
}

static void pop_context(Preprocessor *pp)
{
    const Context *context = &ARRAY_POP(&pp->contexts);
    if (context->macro)
        context->macro->is_active = false;
    if (context->borrowed)
        pp_return_list(pp, context->borrowed);
}

void pp_push_list(Preprocessor *pp, TokenList *list, Macro *macro)
{
    push_context(pp, list->items, list->count, macro)->borrowed = list;
}

void pp_isolate(Preprocessor *pp, const Token *tokens, size_t count, SourceLoc end_loc)
{
    push_context(pp, NULL, 0, NULL);
    ARRAY_LAST(&pp->contexts).is_isolated = true;
    ARRAY_LAST(&pp->contexts).loc = end_loc;
    push_context(pp, tokens, count, NULL);
    pp->isolation_depth++;
    pp->pending_space = 0;
}

void pp_end_isolation(Preprocessor *pp)
{
    while (!ARRAY_LAST(&pp->contexts).is_isolated)
        pop_context(pp);
    pop_context(pp);
    pp->isolation_depth--;
}

void pp_expand_into(Preprocessor *pp, const Token *tokens, size_t count, TokenList *out)
{
    if (!count)
        return;
    job_check_depth(pp->job, tokens->loc, pp->isolation_depth + 1, "macro arguments");
    pp_isolate(pp, tokens, count, tokens[count - 1].loc);
    for (Token token; (token = preprocessor_next(pp)).kind != TOKEN_END;)
        ARRAY_PUSH(pp->arena, out, token);
    pp_end_isolation(pp);
}

/* The context that the next token comes from, or null if it comes from a file. */
static inline Context *live_context(Preprocessor *pp)
{
    for (; pp->contexts.count; pop_context(pp)) {
        Context *context = &ARRAY_LAST(&pp->contexts);
        if (context->at != context->end || context->is_isolated)
            return context;
    }
    return NULL;
}

static inline Token take_token(Preprocessor *pp, Context *context)
{
    if (context->is_isolated)
        return (Token){.kind = TOKEN_END, .loc = context->loc};
    Token token = *context->at++;
    if (context->loc)
        token.loc = context->loc;
    token.flags |= pp->pending_space;
    pp->pending_space = 0;
    if (token.kind == TOKEN_IDENTIFIER && token.identifier->macro &&
        token.identifier->macro->is_active)
        token.flags |= TOKEN_PAINTED;
    return token;
}

/* Deals with a directive or the end of a file, and says whether to go on reading. */
static bool get_past(Preprocessor *pp, Token token)
{
    if (token.kind == TOKEN_DIRECTIVE) {
        pp_obey_directive(pp, token.loc);
        return true;
    }
    return token.kind == TOKEN_END && !pp->open_invocations && pp_next_file(pp);
}

Token pp_next_unexpanded(Preprocessor *pp)
{
    for (;;) {
        Context *context = live_context(pp);
        if (context)
            return take_token(pp, context);
        Token token = lexer_next(&pp->lexer);
        if (!get_past(pp, token))
            return token;
    }
}

/* An invocation does not reach over a directive or the end of a file to find its `(`. */
static bool accept_open_parenthesis(Preprocessor *pp)
{
    Context *context = live_context(pp);
    if (context) {
        bool found = !context->is_isolated && context->at->kind == TOKEN_LPAREN;
        if (found)
            context->at++;
        return found;
    }
    const char *before = pp->lexer.at;
    if (lexer_next(&pp->lexer).kind == TOKEN_LPAREN)
        return true;
    pp->lexer.at = before;
    return false;
}

/* Returns false if `name`, which may have changed, stands for itself. */
static bool expand(Preprocessor *pp, Token *name)
{
    Macro *macro = name->identifier->macro;
    if (macro->kind == MACRO_PRAGMA) {
        /* In an argument it waits for the rescan, so it is obeyed once for each use. */
        if (!pp->isolation_depth)
            pp_obey_pragma_operator(pp, name->loc);
        return !pp->isolation_depth;
    }
    if (macro->kind > MACRO_FUNCTION) {
        pp_compute_macro(pp, name);
        return false;
    }
    if (macro->kind == MACRO_FUNCTION && !accept_open_parenthesis(pp))
        return false;
    if (!macro->is_lexed)
        pp_lex_body(pp, macro);
    pp_charge(pp, name->loc, (size_t)macro->body_size + 1);
    if (macro->kind == MACRO_FUNCTION || macro->has_paste)
        pp_push_list(pp, pp_replace(pp, *name, macro), macro);
    else
        push_context(pp, macro->tokens, macro->body_size, macro)->loc = name->loc;
    pp->pending_space = name->flags & TOKEN_AFTER_SPACE;
    return true;
}

static inline bool names_macro(Token token)
{
    return token.kind == TOKEN_IDENTIFIER && token.identifier->macro &&
           !(token.flags & TOKEN_PAINTED);
}

__attribute__((noinline)) Token pp_expand_from(Preprocessor *pp, Token token)
{
    while (names_macro(token) && expand(pp, &token))
        token = pp_next_unexpanded(pp);
    return token;
}

__attribute__((noinline)) static Token next_expanded(Preprocessor *pp)
{
    Token token = pp_next_unexpanded(pp);
    return names_macro(token) ? pp_expand_from(pp, token) : token;
}

Token preprocessor_next(Preprocessor *preprocessor)
{
    if (preprocessor->contexts.count)
        return next_expanded(preprocessor);
    Token token;
    const char *after = lex_common(&preprocessor->lexer, &token);
    if (!after || (token.kind == TOKEN_IDENTIFIER && token.identifier->macro))
        return next_expanded(preprocessor);
    preprocessor->lexer.at = after;
    return token;
}
