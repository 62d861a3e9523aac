/* Every token that lex_common() leaves. Tokens are measured as if there were no line splices; one
 * that touches a splice is measured again on a copy of the text without them. */
#include "front/clc/preprocess/lex_common.h"

const uint8_t first_character_kinds[256] = {
    ['a' ... 'z'] = TOKEN_IDENTIFIER,
    ['A' ... 'Z'] = TOKEN_IDENTIFIER,
    ['_'] = TOKEN_IDENTIFIER,
    ['0' ... '9'] = TOKEN_NUMBER,
    ['('] = TOKEN_LPAREN,
    [')'] = TOKEN_RPAREN,
    ['['] = TOKEN_LBRACKET,
    [']'] = TOKEN_RBRACKET,
    ['{'] = TOKEN_LBRACE,
    ['}'] = TOKEN_RBRACE,
    ['.'] = TOKEN_DOT,
    [','] = TOKEN_COMMA,
    [';'] = TOKEN_SEMICOLON,
    [':'] = TOKEN_COLON,
    ['?'] = TOKEN_QUESTION,
    ['~'] = TOKEN_TILDE,
    ['!'] = TOKEN_BANG,
    ['*'] = TOKEN_STAR,
    ['/'] = TOKEN_SLASH,
    ['%'] = TOKEN_PERCENT,
    ['+'] = TOKEN_PLUS,
    ['-'] = TOKEN_MINUS,
    ['&'] = TOKEN_AMP,
    ['^'] = TOKEN_CARET,
    ['|'] = TOKEN_PIPE,
    ['<'] = TOKEN_LT,
    ['>'] = TOKEN_GT,
    ['='] = TOKEN_ASSIGN,
};

const uint8_t character_classes[256] = {
    ['a' ... 'z'] = IS_WORD,
    ['A' ... 'Z'] = IS_WORD,
    ['_'] = IS_WORD,
    ['0' ... '9'] = IS_WORD | JOINS_DIGITS,
    ['$'] = EXTENDS_WORD,
    [0x80 ... 0xff] = EXTENDS_WORD,
    ['\\'] = EXTENDS_WORD | JOINS_SYMBOLS,
    ['.'] = EXTENDS_NUMBER | JOINS_SYMBOLS | JOINS_DIGITS,
    ['+'] = EXTENDS_NUMBER | JOINS_SYMBOLS,
    ['-'] = EXTENDS_NUMBER | JOINS_SYMBOLS,
    [':'] = JOINS_SYMBOLS,
    ['!'] = JOINS_SYMBOLS,
    ['*'] = JOINS_SYMBOLS,
    ['/'] = JOINS_SYMBOLS,
    ['%'] = JOINS_SYMBOLS,
    ['&'] = JOINS_SYMBOLS,
    ['^'] = JOINS_SYMBOLS,
    ['|'] = JOINS_SYMBOLS,
    ['<'] = JOINS_SYMBOLS,
    ['>'] = JOINS_SYMBOLS,
    ['='] = JOINS_SYMBOLS,
};

/* The most characters beyond a token's end that decide where it ends. */
#define LOOKAHEAD 4

typedef struct Shape {
    uint8_t kind;
    size_t length;
} Shape;

static size_t utf8_length(const char *at)
{
    size_t length = 1;
    if ((uint8_t)*at >= 0xc0)
        while (length < 4 && ((uint8_t)at[length] & 0xc0) == 0x80)
            length++;
    return length;
}

/* The size of the identifier character at `at`, or 0. Beyond ASCII, all but the blocks of spaces,
 * quotes and symbols count, as those get into programs by way of a word processor. */
static size_t word_character_length(const char *at)
{
    uint8_t first = (uint8_t)*at;
    if (first < 0x80)
        return (class_of(*at) & IS_WORD) || first == '$';
    size_t length = utf8_length(at);
    return length == 1 || first == 0xc2 || first == 0xe2 || first == 0xef ? 0 : length;
}

static Shape measure_word(const char *start, TokenKind kind)
{
    for (const char *at = start;;) {
        while (class_of(*at) & IS_WORD)
            at++;
        size_t step = word_character_length(at);
        if (!step && kind == TOKEN_NUMBER && (class_of(*at) & EXTENDS_NUMBER))
            step = *at == '.' || (at[-1] | 0x20) == 'e' || (at[-1] | 0x20) == 'p';
        if (!step)
            return (Shape){.kind = kind, .length = (size_t)(at - start)};
        at += step;
    }
}

static Shape measure_punctuator(const char *at)
{
#define PAIR(first, second) ((first) << 8 | (second))
    static const uint8_t with_equals[TOKEN_KIND_COUNT] = {
        [TOKEN_STAR] = TOKEN_STAR_ASSIGN,
        [TOKEN_SLASH] = TOKEN_SLASH_ASSIGN,
        [TOKEN_PERCENT] = TOKEN_PERCENT_ASSIGN,
        [TOKEN_PLUS] = TOKEN_PLUS_ASSIGN,
        [TOKEN_MINUS] = TOKEN_MINUS_ASSIGN,
        [TOKEN_AMP] = TOKEN_AMP_ASSIGN,
        [TOKEN_CARET] = TOKEN_CARET_ASSIGN,
        [TOKEN_PIPE] = TOKEN_PIPE_ASSIGN,
        [TOKEN_LT] = TOKEN_LE,
        [TOKEN_GT] = TOKEN_GE,
        [TOKEN_ASSIGN] = TOKEN_EQ,
        [TOKEN_BANG] = TOKEN_NE,
    };
    switch (PAIR((uint8_t)at[0], (uint8_t)at[1])) {
    case PAIR('<', '<'):
        return at[2] == '=' ? (Shape){TOKEN_SHL_ASSIGN, 3} : (Shape){TOKEN_SHL, 2};
    case PAIR('>', '>'):
        return at[2] == '=' ? (Shape){TOKEN_SHR_ASSIGN, 3} : (Shape){TOKEN_SHR, 2};
    case PAIR('.', '.'):
        return at[2] == '.' ? (Shape){TOKEN_ELLIPSIS, 3} : (Shape){TOKEN_DOT, 1};
    case PAIR('-', '>'):
        return (Shape){TOKEN_ARROW, 2};
    case PAIR('+', '+'):
        return (Shape){TOKEN_INCREMENT, 2};
    case PAIR('-', '-'):
        return (Shape){TOKEN_DECREMENT, 2};
    case PAIR('&', '&'):
        return (Shape){TOKEN_AND, 2};
    case PAIR('|', '|'):
        return (Shape){TOKEN_OR, 2};
    case PAIR('#', '#'):
        return (Shape){TOKEN_PASTE, 2};
    case PAIR('<', ':'):
        return (Shape){TOKEN_LBRACKET, 2};
    case PAIR(':', '>'):
        return (Shape){TOKEN_RBRACKET, 2};
    case PAIR('<', '%'):
        return (Shape){TOKEN_LBRACE, 2};
    case PAIR('%', '>'):
        return (Shape){TOKEN_RBRACE, 2};
    case PAIR('%', ':'):
        return at[2] == '%' && at[3] == ':' ? (Shape){TOKEN_PASTE, 4} : (Shape){TOKEN_HASH, 2};
    default:
        break;
    }
#undef PAIR
    uint8_t kind = *at == '#' ? TOKEN_HASH : first_character_kinds[(uint8_t)*at];
    return at[1] == '=' && with_equals[kind] ? (Shape){with_equals[kind], 2} : (Shape){kind, 1};
}

static Shape measure(const char *at)
{
    uint8_t kind = first_character_kinds[(uint8_t)*at];
    if (kind == TOKEN_NUMBER || (kind == TOKEN_DOT && at[1] >= '0' && at[1] <= '9'))
        return measure_word(at, TOKEN_NUMBER);
    if (kind > TOKEN_NUMBER || *at == '#')
        return measure_punctuator(at);
    if (word_character_length(at))
        return measure_word(at, TOKEN_IDENTIFIER);
    if (*at != '"' && *at != '\'')
        return (Shape){.kind = TOKEN_OTHER, .length = utf8_length(at)};
    const char *close = skip_to_closing_quote(at);
    if (*close == '\n')
        return (Shape){.kind = TOKEN_OTHER, .length = (size_t)(close - at)};
    return (Shape){.kind = *at == '"' ? TOKEN_STRING : TOKEN_CHARACTER,
                   .length = (size_t)(close + 1 - at)};
}

static bool touches_splice(const char *start, Shape shape)
{
    const char *after = start + shape.length;
    if (*start == '"' || *start == '\'')
        return memchr(start, '\n', shape.length);
    /* Two dots, or `%:%`, are only the start of a longer token. */
    if ((shape.kind == TOKEN_DOT && *after == '.') || (shape.kind == TOKEN_HASH && *after == '%'))
        after++;
    return *after == '\\';
}

/* Measures the token at `*at` on a copy without splices, which it returns, and moves past it. */
static const char *measure_spliced(Arena *arena, const char **at, Shape *shape)
{
    for (size_t window = 4 * LOOKAHEAD;; window *= 2) {
        char *copy = arena_alloc(arena, window + 2);
        size_t size = 0;
        for (const char *from = *at; size < window && *from != '\n'; from = skip_splices(from + 1))
            copy[size++] = *from;
        copy[size] = copy[size + 1] = '\n'; /* a backslash may splice the first */
        *shape = measure(copy);
        if (size == window && shape->length + LOOKAHEAD > window)
            continue;
        for (size_t taken = 0; taken < shape->length; taken++)
            *at = skip_splices(*at) + 1;
        return copy;
    }
}

/* Moves over white space and comments, and notes a line break and whether there was any at all. */
static const char *skip_space(const Lexer *lexer, const char *at, bool *starts_line, bool *any)
{
    for (;;) {
        const char *after = NULL;
        if (is_blank(*at)) {
            after = at + 1;
        } else if (*at == '/') {
            after = skip_comment(lexer, at);
        } else if (*at == '\n' && !lexer->in_directive && at + 1 != lexer->end) {
            after = at + 1;
            *starts_line = true;
        } else if (*at == '\\' && skip_splices(at) != at) {
            at = skip_splices(at);
            continue;
        }
        if (!after)
            return at;
        at = after;
        *any = true;
    }
}

__attribute__((noinline)) static Token lex_rare(Lexer *lexer)
{
    bool starts_line = lexer->at == lexer->start, after_space = false;
    const char *at = skip_space(lexer, lexer->at, &starts_line, &after_space);
    Token token = {.loc = lexer_loc(lexer, at)};
    lexer->at = at;
    if (*at == '\n')
        return token;

    const char *chars = at;
    Shape shape = measure(at);
    if (touches_splice(at, shape))
        chars = measure_spliced(lexer->identifiers->arena, &lexer->at, &shape);
    else
        lexer->at += shape.length;
    if (shape.length > UINT16_MAX)
        job_fail(lexer_job(lexer), token.loc, "token is longer than %d characters", UINT16_MAX);
    if (!lexer->in_directive && shape.kind == TOKEN_OTHER && (*at == '"' || *at == '\''))
        job_fail(lexer_job(lexer), token.loc, "missing terminating %c character", *at);

    bool is_directive = shape.kind == TOKEN_HASH && starts_line && !lexer->in_directive;
    token.kind = is_directive ? TOKEN_DIRECTIVE : shape.kind;
    token.flags = after_space ? TOKEN_AFTER_SPACE : 0;
    token.length = (uint16_t)shape.length;
    if (shape.kind == TOKEN_IDENTIFIER)
        token.identifier = identifiers_intern(lexer->identifiers, chars, shape.length);
    else
        token.chars = chars;
    return token;
}

Token lexer_next(Lexer *lexer)
{
    Token token;
    const char *after = lex_common(lexer, &token);
    if (!after)
        return lex_rare(lexer);
    lexer->at = after;
    return token;
}

Lexer lexer_for_line(IdentifierTable *identifiers, Buffer *line)
{
    /* After a backslash, the first newline is only a splice. */
    buffer_puts(line, "\n\n");
    return (Lexer){.at = line->bytes,
                   .start = line->bytes,
                   .end = line->bytes + line->size,
                   .in_directive = true,
                   .identifiers = identifiers};
}
