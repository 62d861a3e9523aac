/* #pragma and _Pragma. Ours are obeyed here, the parser's are passed on, and the rest dropped. */
#include "front/clc/preprocess/state.h"

static bool word_is(const TokenList *line, uint32_t index, const char *word)
{
    return index < line->count && line->items[index].kind == TOKEN_IDENTIFIER &&
           !strcmp(line->items[index].identifier->chars, word);
}

/* The first `fixed` tokens stay as written, and macros are expanded in the others. */
static void pass_on(Preprocessor *pp, const TokenList *line, uint32_t fixed, SourceLoc loc)
{
    TokenList *out = pp_borrow_list(pp);
    ARRAY_PUSH(pp->arena, out, (Token){.kind = TOKEN_PRAGMA, .loc = loc, .chars = ""});
    for (uint32_t index = 0; index < fixed; index++)
        ARRAY_PUSH(pp->arena, out, line->items[index]);
    pp_expand_into(pp, line->items + fixed, line->count - fixed, out);
    ARRAY_PUSH(pp->arena, out, (Token){.kind = TOKEN_PRAGMA_END, .loc = loc, .chars = ""});
    ARRAY_FOREACH (Token, token, out)
        token->flags |= TOKEN_PAINTED;
    pp_push_list(pp, out, NULL);
}

static Identifier *quoted_macro_name(Preprocessor *pp, const TokenList *line)
{
    const Token *tokens = line->items;
    if (line->count != 4 || tokens[1].kind != TOKEN_LPAREN || tokens[2].kind != TOKEN_STRING ||
        tokens[3].kind != TOKEN_RPAREN)
        job_fail(pp->job, tokens->loc, "#pragma %s takes one string in parentheses",
                 tokens->identifier->chars);
    return preprocessor_intern(pp, tokens[2].chars + 1, tokens[2].length - 2U);
}

static void restore_macro(Preprocessor *pp, Identifier *name)
{
    SavedMacro *saved = pp->saved_macros.items;
    for (uint32_t index = pp->saved_macros.count; index--;) {
        if (saved[index].name == name) {
            name->macro = saved[index].macro;
            memmove(saved + index, saved + index + 1,
                    (--pp->saved_macros.count - index) * sizeof *saved);
            return;
        }
    }
}

void pp_obey_pragma(Preprocessor *pp, TokenList *line, SourceLoc loc)
{
    if (word_is(line, 0, "unroll") || word_is(line, 0, "nounroll") || word_is(line, 0, "pack")) {
        pass_on(pp, line, 1, loc);
    } else if (word_is(line, 0, "clang") && word_is(line, 1, "loop")) {
        pass_on(pp, line, 2, loc);
    } else if (word_is(line, 0, "once")) {
        ARRAY_LAST(&pp->open_files).file->is_once = true;
    } else if (word_is(line, 0, "push_macro")) {
        Identifier *name = quoted_macro_name(pp, line);
        ARRAY_PUSH(pp->arena, &pp->saved_macros, (SavedMacro){name, name->macro});
    } else if (word_is(line, 0, "pop_macro")) {
        restore_macro(pp, quoted_macro_name(pp, line));
    } else if (word_is(line, 0, "OPENCL") ||
               (word_is(line, 0, "STDC") && word_is(line, 1, "FP_CONTRACT")) ||
               (pp->keeps_every_pragma && line->count)) {
        pass_on(pp, line, line->count, loc);
    }
    pp_return_list(pp, line);
}

static Token expect(Preprocessor *pp, TokenKind kind, SourceLoc loc)
{
    Token token = preprocessor_next(pp);
    if (token.kind != kind)
        job_fail(pp->job, loc, "_Pragma takes one string in parentheses");
    return token;
}

void pp_obey_pragma_operator(Preprocessor *pp, SourceLoc loc)
{
    job_check_depth(pp->job, loc, ++pp->operator_depth, "pragmas");
    expect(pp, TOKEN_LPAREN, loc);
    Token string = expect(pp, TOKEN_STRING, loc);
    expect(pp, TOKEN_RPAREN, loc);

    Buffer text = {.arena = pp->arena};
    for (const char *at = string.chars + 1; at < string.chars + string.length - 1; at++) {
        at += *at == '\\' && (at[1] == '"' || at[1] == '\\');
        buffer_putc(&text, *at);
    }
    Lexer lexer = lexer_for_line(&pp->identifiers, &text);
    lexer.start_loc = loc;
    TokenList *line = pp_read_line(pp, &lexer);
    ARRAY_FOREACH (Token, token, line)
        token->loc = loc;
    pp_obey_pragma(pp, line, loc);
    pp->operator_depth--;
}
