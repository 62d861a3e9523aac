/* One macro invocation: its arguments, and the body with them, `#` and `##` worked in. */
#include "front/clc/preprocess/state.h"

typedef struct Invocation {
    Preprocessor *pp;
    Token name;
    const Macro *macro;
    uint32_t first_argument; /* in the preprocessor's stack of them */
    bool omits_variadic_part;
    TokenList *written, *expanded, *out;
    /* Whether the left operand of a `##` that came next would be the last token of `out`. */
    bool has_left_operand;
    unsigned unused_space; /* that of a parameter which turned out empty */
} Invocation;

static void start_argument(Invocation *call)
{
    ARRAY_PUSH(call->pp->arena, &call->pp->arguments, (Argument){.first = call->written->count});
}

static uint32_t argument_count(const Invocation *call)
{
    return call->pp->arguments.count - call->first_argument;
}

static Argument *argument_at(const Invocation *call, uint32_t position)
{
    return &call->pp->arguments.items[call->first_argument + position];
}

static void read_arguments(Invocation *call)
{
    Preprocessor *pp = call->pp;
    uint32_t variadic_count = call->macro->is_variadic ? call->macro->parameter_count : 0;
    pp->open_invocations++;
    start_argument(call);
    for (uint32_t depth = 0;;) {
        Token token = pp_next_unexpanded(pp);
        if (token.kind == TOKEN_END)
            job_fail(pp->job, call->name.loc, "unterminated argument list of macro '%s'",
                     call->name.identifier->chars);
        if (token.kind == TOKEN_RPAREN && !depth)
            break;
        if (token.kind == TOKEN_COMMA && !depth && argument_count(call) != variadic_count) {
            start_argument(call);
            continue;
        }
        depth += token.kind == TOKEN_LPAREN || token.kind == TOKEN_PRAGMA;
        depth -= depth && (token.kind == TOKEN_RPAREN || token.kind == TOKEN_PRAGMA_END);
        ARRAY_PUSH(pp->arena, call->written, token);
        ARRAY_LAST(&pp->arguments).count++;
    }
    pp->open_invocations--;
    pp_charge(pp, call->name.loc, call->written->count);
}

static void check_argument_count(Invocation *call)
{
    const Macro *macro = call->macro;
    uint32_t given = argument_count(call), wanted = macro->parameter_count;
    if (given == 1 && !call->written->count && wanted == macro->is_variadic)
        given = 0;
    if (macro->is_variadic && given + 1 == wanted) {
        call->omits_variadic_part = true;
        start_argument(call);
    } else if (given != wanted) {
        wanted -= macro->is_variadic;
        job_fail(call->pp->job, call->name.loc, "macro '%s' takes %s%u argument%s, but is given %u",
                 call->name.identifier->chars, macro->is_variadic ? "at least " : "", wanted,
                 wanted == 1 ? "" : "s", given);
    }
}

static const Argument *expanded_argument(Invocation *call, uint32_t position)
{
    Argument argument = *argument_at(call, position);
    if (!argument.is_expanded) {
        argument.is_expanded = true;
        argument.expanded_first = call->expanded->count;
        pp_expand_into(call->pp, call->written->items + argument.first, argument.count,
                       call->expanded);
        argument.expanded_count = call->expanded->count - argument.expanded_first;
        *argument_at(call, position) = argument; /* the stack may have moved */
    }
    return argument_at(call, position);
}

Token pp_token_from_scratch(Preprocessor *pp, TokenKind kind, SourceLoc loc)
{
    if (pp->scratch.size > UINT16_MAX)
        job_fail(pp->job, loc, "token is longer than %d characters", UINT16_MAX);
    pp_charge(pp, loc, pp->scratch.size / sizeof(Token));
    return (Token){.kind = kind,
                   .length = (uint16_t)pp->scratch.size,
                   .loc = loc,
                   .chars = arena_string(pp->arena, pp->scratch.bytes, pp->scratch.size)};
}

static Token stringify(Invocation *call, const Argument *argument)
{
    Buffer *text = &call->pp->scratch;
    text->size = 0;
    buffer_putc(text, '"');
    for (uint32_t index = 0; index < argument->count && text->size <= UINT16_MAX; index++) {
        Token token = call->written->items[argument->first + index];
        Spelling spelling = token_spelling(token);
        if (index && (token.flags & TOKEN_AFTER_SPACE))
            buffer_putc(text, ' ');
        if (token.kind == TOKEN_STRING || token.kind == TOKEN_CHARACTER)
            append_escaped(text, spelling.chars, spelling.length);
        else
            buffer_append(text, spelling.chars, spelling.length);
    }
    size_t backslashes = 0;
    while (text->bytes[text->size - 1 - backslashes] == '\\')
        backslashes++;
    if (backslashes % 2)
        job_fail(call->pp->job, call->name.loc, "'#' makes a string that ends in a backslash");
    buffer_putc(text, '"');
    return pp_token_from_scratch(call->pp, TOKEN_STRING, call->name.loc);
}

static Token paste(Invocation *call, Token left, Token right)
{
    Preprocessor *pp = call->pp;
    Spelling first = token_spelling(left), second = token_spelling(right);
    pp->scratch.size = 0;
    buffer_append(&pp->scratch, first.chars, first.length);
    buffer_append(&pp->scratch, second.chars, second.length);
    size_t length = pp->scratch.size;
    Token token = {0};
    bool makes_comment = left.kind == TOKEN_SLASH && right.kind != TOKEN_ASSIGN;
    if (length <= UINT16_MAX && !makes_comment) {
        Lexer lexer = lexer_for_line(&pp->identifiers, &pp->scratch);
        token = lexer_next(&lexer);
    }
    if (token.length != length || token.kind == TOKEN_OTHER)
        job_fail(pp->job, call->name.loc, "pasting '%.*s' and '%.*s' does not give a token",
                 (int)MIN(first.length, 80), first.chars, (int)MIN(second.length, 80),
                 second.chars);
    pp_charge(pp, call->name.loc, length / sizeof(Token));
    if (token.kind != TOKEN_IDENTIFIER)
        token.chars = arena_string(pp->arena, token.chars, token.length);
    token.flags = left.flags & TOKEN_AFTER_SPACE;
    token.loc = call->name.loc;
    return token;
}

/* Adds what one item of the body stands for. `space` is that item's. */
static void emit(Invocation *call, const Token *tokens, uint32_t count, unsigned space,
                 bool is_pasted)
{
    TokenList *out = call->out;
    if (!is_pasted) {
        call->unused_space |= space;
        call->has_left_operand = false;
    }
    if (!count)
        return;
    if (call->has_left_operand) {
        ARRAY_LAST(out) = paste(call, ARRAY_LAST(out), tokens[0]);
    } else {
        Token first = tokens[0];
        first.flags = (uint8_t)((first.flags & ~TOKEN_AFTER_SPACE) | call->unused_space);
        ARRAY_PUSH(call->pp->arena, out, first);
    }
    if (count > 1) {
        pp_charge(call->pp, call->name.loc, count);
        ARRAY_RESERVE(call->pp->arena, out, (size_t)out->count + count);
        memcpy(out->items + out->count, tokens + 1, (count - 1) * sizeof(Token));
        out->count += count - 1;
    }
    call->unused_space = 0;
    call->has_left_operand = true;
}

/* GNU's `, ## __VA_ARGS__` pastes nothing, and drops the comma if the arguments are left out. */
static bool is_comma_elision(const Invocation *call, const Token *parameter)
{
    return call->macro->is_variadic && parameter->length + 1 == call->macro->parameter_count &&
           parameter[-2].kind == TOKEN_COMMA;
}

static void emit_argument(Invocation *call, const Token *parameter, bool is_pasted, bool as_written)
{
    unsigned space = parameter->flags & TOKEN_AFTER_SPACE;
    const Argument *argument = argument_at(call, parameter->length);
    if (is_pasted && is_comma_elision(call, parameter)) {
        call->out->count -= call->omits_variadic_part;
        is_pasted = false;
        space =
            argument->count ? call->written->items[argument->first].flags & TOKEN_AFTER_SPACE : 0;
    }
    if (!argument->count) {
        emit(call, NULL, 0, space, is_pasted);
    } else if (as_written) {
        emit(call, call->written->items + argument->first, argument->count, space, is_pasted);
    } else {
        argument = expanded_argument(call, parameter->length);
        uint32_t count = argument->expanded_count;
        emit(call, count ? call->expanded->items + argument->expanded_first : NULL, count, space,
             is_pasted);
    }
}

static void substitute(Invocation *call)
{
    const Macro *macro = call->macro;
    for (const Token *at = macro->tokens, *end = at + macro->body_size; at != end; at++) {
        bool is_pasted = at->kind == TOKEN_PASTE;
        at += is_pasted;
        if (at->kind == TOKEN_PARAMETER) {
            emit_argument(call, at, is_pasted,
                          is_pasted || (at + 1 != end && at[1].kind == TOKEN_PASTE));
            continue;
        }
        Token token = *at;
        unsigned space = token.flags & TOKEN_AFTER_SPACE;
        token.loc = call->name.loc;
        if (token.kind == TOKEN_HASH && macro->kind == MACRO_FUNCTION)
            token = stringify(call, argument_at(call, (++at)->length));
        emit(call, &token, 1, space, is_pasted);
    }
}

TokenList *pp_replace(Preprocessor *pp, Token name, const Macro *macro)
{
    Invocation call = {.pp = pp,
                       .name = name,
                       .macro = macro,
                       .first_argument = pp->arguments.count,
                       .out = pp_borrow_list(pp),
                       .written = pp_borrow_list(pp),
                       .expanded = pp_borrow_list(pp)};
    if (macro->kind == MACRO_FUNCTION) {
        read_arguments(&call);
        check_argument_count(&call);
    }
    substitute(&call);
    pp->arguments.count = call.first_argument;
    pp_return_list(pp, call.expanded);
    pp_return_list(pp, call.written);
    return call.out;
}
