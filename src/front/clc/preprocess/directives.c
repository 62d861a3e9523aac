/* Directives. Each handler leaves the lexer at the newline that ends its line. */
#include "front/clc/preprocess/state.h"

#define DIRECTIVES(X)       \
    X(IF, "if")             \
    X(IFDEF, "ifdef")       \
    X(IFNDEF, "ifndef")     \
    X(ELIF, "elif")         \
    X(ELIFDEF, "elifdef")   \
    X(ELIFNDEF, "elifndef") \
    X(ELSE, "else")         \
    X(ENDIF, "endif")       \
    X(DEFINE, "define")     \
    X(UNDEF, "undef")       \
    X(INCLUDE, "include")   \
    X(PRAGMA, "pragma")     \
    X(LINE, "line")         \
    X(ERROR, "error")       \
    X(WARNING, "warning")

typedef enum Directive {
#define X(name, spelling) DIRECTIVE_##name,
    DIRECTIVES(X)
#undef X
    DIRECTIVE_UNKNOWN
} Directive;

#define X(name, spelling) {spelling},
static const char directive_names[][BLOCK_SIZE] = {DIRECTIVES(X)};
#undef X

static Directive directive_named(Token name)
{
    if (name.kind != TOKEN_IDENTIFIER)
        return DIRECTIVE_UNKNOWN;
    Directive directive = 0;
    while (directive < DIRECTIVE_UNKNOWN &&
           memcmp(directive_names[directive], name.identifier->chars, BLOCK_SIZE) != 0)
        directive++;
    return directive;
}

TokenList *pp_read_line(Preprocessor *pp, Lexer *lexer)
{
    TokenList *line = pp_borrow_list(pp);
    for (Token token; (token = lexer_next(lexer)).kind != TOKEN_END;)
        ARRAY_PUSH(pp->arena, line, token);
    return line;
}

static void warn_if_extra(Preprocessor *pp, Token token, Directive directive)
{
    if (token.kind != TOKEN_END)
        diagnose(&pp->job->diagnostics, SEVERITY_WARNING, token.loc, "extra tokens after #%s",
                 directive_names[directive]);
}

static void finish_line(Preprocessor *pp, Directive directive)
{
    if (*pp->lexer.at == '\n')
        return;
    warn_if_extra(pp, lexer_next(&pp->lexer), directive);
    lexer_skip_line(&pp->lexer);
}

static Token read_macro_name(Preprocessor *pp, Directive directive)
{
    Token name = lexer_next(&pp->lexer);
    if (name.kind != TOKEN_IDENTIFIER)
        job_fail(pp->job, name.loc, "#%s needs the name of a macro", directive_names[directive]);
    return name;
}

static bool condition_holds(Preprocessor *pp, Directive directive, SourceLoc loc)
{
    if (directive == DIRECTIVE_IF || directive == DIRECTIVE_ELIF)
        return pp_evaluate_condition(pp, loc);
    bool holds = true;
    if (directive != DIRECTIVE_ELSE) {
        bool is_defined = read_macro_name(pp, directive).identifier->macro;
        holds = is_defined == (directive == DIRECTIVE_IFDEF || directive == DIRECTIVE_ELIFDEF);
    }
    finish_line(pp, directive);
    return holds;
}

static void close_conditional(Preprocessor *pp)
{
    finish_line(pp, DIRECTIVE_ENDIF);
    OpenFile *open = &ARRAY_LAST(&pp->open_files);
    if (--pp->conditionals.count != open->outer_conditionals || !open->likely_guard)
        return;
    Lexer ahead = pp->lexer;
    ahead.in_directive = false;
    if (lexer_next(&ahead).kind == TOKEN_END)
        open->file->guard = open->likely_guard;
    open->likely_guard = NULL;
}

/* Obeys #elif, #else or #endif, and says whether the lines after it count. */
static bool continue_conditional(Preprocessor *pp, Directive directive, SourceLoc loc)
{
    OpenFile *open = &ARRAY_LAST(&pp->open_files);
    if (pp->conditionals.count == open->outer_conditionals)
        job_fail(pp->job, loc, "#%s without #if", directive_names[directive]);
    if (directive == DIRECTIVE_ENDIF) {
        close_conditional(pp);
        return true;
    }
    if (pp->conditionals.count == open->outer_conditionals + 1)
        open->likely_guard = NULL;
    Conditional *conditional = &ARRAY_LAST(&pp->conditionals);
    if (conditional->had_else)
        job_fail(pp->job, loc, "#%s after #else", directive_names[directive]);
    conditional->had_else = directive == DIRECTIVE_ELSE;
    if (conditional->was_taken) {
        lexer_skip_line(&pp->lexer);
        return false;
    }
    conditional->was_taken = condition_holds(pp, directive, loc);
    return conditional->was_taken;
}

/* Skips until lines count again. A missing #endif is reported when the file is closed. */
static void skip_group(Preprocessor *pp)
{
    for (size_t depth = 0; lexer_skip_to_directive(&pp->lexer);) {
        Token name = lexer_next(&pp->lexer);
        Directive directive = directive_named(name);
        if (directive <= DIRECTIVE_IFNDEF)
            depth++;
        else if (depth)
            depth -= directive == DIRECTIVE_ENDIF;
        else if (directive <= DIRECTIVE_ENDIF && continue_conditional(pp, directive, name.loc))
            return;
    }
}

static void open_conditional(Preprocessor *pp, Directive directive, SourceLoc loc)
{
    bool holds = condition_holds(pp, directive, loc);
    ARRAY_PUSH(pp->arena, &pp->conditionals, (Conditional){.loc = loc, .was_taken = holds});
    if (!holds)
        skip_group(pp);
}

/* A `<name>` that is written out is not made of tokens: it may hold `//` or a macro's name. */
static bool read_angled_name(Preprocessor *pp, HeaderName *name)
{
    Lexer ahead = pp->lexer;
    Token open = lexer_next(&ahead);
    if (open.kind != TOKEN_LT)
        return false;
    Buffer path = {.arena = pp->arena};
    const char *at = skip_splices(ahead.at);
    for (; *at != '>'; at = skip_splices(at + 1)) {
        if (*at == '\n')
            job_fail(pp->job, open.loc, "missing '>' after the file's name");
        buffer_putc(&path, *at);
    }
    pp->lexer.at = at + 1;
    *name = (HeaderName){buffer_string(&path), true, open.loc};
    return true;
}

static void obey_include(Preprocessor *pp, SourceLoc loc)
{
    if (pp->open_invocations)
        job_fail(pp->job, loc, "#include among a macro's arguments");
    HeaderName name;
    if (read_angled_name(pp, &name)) {
        finish_line(pp, DIRECTIVE_INCLUDE);
    } else {
        TokenList *line = pp_read_line(pp, &pp->lexer);
        pp_isolate(pp, line->items, line->count, loc);
        name = pp_read_header_name(pp, loc);
        warn_if_extra(pp, preprocessor_next(pp), DIRECTIVE_INCLUDE);
        pp_end_isolation(pp);
        pp_return_list(pp, line);
    }
    pp->lexer.in_directive = false;
    pp_include(pp, name);
}

static uint32_t line_number(Preprocessor *pp, Token token)
{
    uint64_t line = token.kind == TOKEN_NUMBER ? 0 : UINT64_MAX;
    for (uint32_t at = 0; at < token.length && line <= INT32_MAX; at++)
        line = digit_value(token.chars[at]) < 10 ? line * 10 + digit_value(token.chars[at])
                                                 : UINT64_MAX;
    if (line > INT32_MAX)
        job_fail(pp->job, token.loc, "#line needs a decimal number up to %d", INT32_MAX);
    return (uint32_t)line;
}

static const char *file_name(Preprocessor *pp, Token token)
{
    if (token.kind != TOKEN_STRING)
        job_fail(pp->job, token.loc, "the file's name in #line must be a string");
    Buffer name = {.arena = pp->arena};
    for (const char *at = token.chars + 1; at < token.chars + token.length - 1;)
        buffer_putc(&name, (char)literal_next_character(pp->job, token.loc, &at));
    return buffer_string(&name);
}

/* Also `# 12 "file" 2`, whose flags are ignored. */
static void obey_line(Preprocessor *pp, SourceLoc loc)
{
    TokenList *tokens = pp_read_line(pp, &pp->lexer);
    pp_isolate(pp, tokens->items, tokens->count, loc);
    uint32_t line = line_number(pp, preprocessor_next(pp));
    Token name = preprocessor_next(pp);
    OpenFile *open = &ARRAY_LAST(&pp->open_files);
    if (name.kind != TOKEN_END)
        open->name = file_name(pp, name);
    pp_end_isolation(pp);
    pp_return_list(pp, tokens);
    open->counted_to = pp->lexer.at + 1;
    open->line = line;
    source_map_renumber(pp->input.sources, lexer_loc(&pp->lexer, open->counted_to), open->name,
                        line);
}

static void obey_message(Preprocessor *pp, Directive directive, SourceLoc loc)
{
    Buffer message = {.arena = pp->arena};
    for (Token token; (token = lexer_next(&pp->lexer)).kind != TOKEN_END;) {
        Spelling spelling = token_spelling(token);
        if (token.flags & TOKEN_AFTER_SPACE)
            buffer_putc(&message, ' ');
        buffer_append(&message, spelling.chars, spelling.length);
    }
    if (directive == DIRECTIVE_ERROR)
        job_fail(pp->job, loc, "#error%s", buffer_string(&message));
    diagnose(&pp->job->diagnostics, SEVERITY_WARNING, loc, "#warning%s", buffer_string(&message));
}

static void obey_unnamed(Preprocessor *pp, Token name, const char *before_name)
{
    if (name.kind == TOKEN_NUMBER) {
        pp->lexer.at = before_name;
        obey_line(pp, name.loc);
    } else if (name.kind != TOKEN_END) {
        Spelling spelling = token_spelling(name);
        job_fail(pp->job, name.loc, "unknown directive '#%.*s'", (int)spelling.length,
                 spelling.chars);
    }
}

void pp_obey_directive(Preprocessor *pp, SourceLoc loc)
{
    pp->lexer.in_directive = true;
    const char *before_name = pp->lexer.at;
    Token name = lexer_next(&pp->lexer);
    Directive directive = directive_named(name);
    switch (directive) {
    case DIRECTIVE_IF:
    case DIRECTIVE_IFDEF:
    case DIRECTIVE_IFNDEF:
        open_conditional(pp, directive, name.loc);
        break;
    case DIRECTIVE_ELIF:
    case DIRECTIVE_ELIFDEF:
    case DIRECTIVE_ELIFNDEF:
    case DIRECTIVE_ELSE:
    case DIRECTIVE_ENDIF:
        if (!continue_conditional(pp, directive, name.loc))
            skip_group(pp);
        break;
    case DIRECTIVE_DEFINE:
        pp_define(pp, read_macro_name(pp, directive));
        break;
    case DIRECTIVE_UNDEF:
        read_macro_name(pp, directive).identifier->macro = NULL;
        finish_line(pp, directive);
        break;
    case DIRECTIVE_INCLUDE:
        obey_include(pp, name.loc);
        break;
    case DIRECTIVE_PRAGMA:
        pp_obey_pragma(pp, pp_read_line(pp, &pp->lexer), loc);
        break;
    case DIRECTIVE_LINE:
        obey_line(pp, name.loc);
        break;
    case DIRECTIVE_ERROR:
    case DIRECTIVE_WARNING:
        obey_message(pp, directive, name.loc);
        break;
    case DIRECTIVE_UNKNOWN:
        obey_unnamed(pp, name, before_name);
        break;
    }
    pp->lexer.in_directive = false;
}
