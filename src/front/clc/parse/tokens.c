/* Keywords, lookahead, and complaints about the token at hand. */
#include "front/clc/parse/parser.h"

#include "base/buffer.h"

/* Which other spellings a keyword has. */
enum {
    BARE = 1,       /* name */
    PREFIXED = 2,   /* __name */
    SURROUNDED = 4, /* __name__ */
    OPENCL = BARE | PREFIXED,
    GNU = BARE | PREFIXED | SURROUNDED,
};

static const struct {
    char name[16];
    uint8_t keyword, spellings;
} keywords[] = {
    {"void", KEYWORD_VOID, BARE},
    {"bool", KEYWORD_BOOL, BARE},
    {"_Bool", KEYWORD_BOOL, BARE},
    {"char", KEYWORD_CHAR, BARE},
    {"int", KEYWORD_INT, BARE},
    {"half", KEYWORD_HALF, BARE},
    {"_Float16", KEYWORD_HALF, BARE},
    {"float", KEYWORD_FLOAT, BARE},
    {"double", KEYWORD_DOUBLE, BARE},
    {"short", KEYWORD_SHORT, BARE},
    {"long", KEYWORD_LONG, BARE},
    {"signed", KEYWORD_SIGNED, GNU},
    {"unsigned", KEYWORD_UNSIGNED, BARE},
    {"struct", KEYWORD_STRUCT, BARE},
    {"union", KEYWORD_UNION, BARE},
    {"enum", KEYWORD_ENUM, BARE},
    {"typeof", KEYWORD_TYPEOF, GNU},
    {"const", KEYWORD_CONST, GNU},
    {"volatile", KEYWORD_VOLATILE, GNU},
    {"restrict", KEYWORD_RESTRICT, GNU},
    {"private", KEYWORD_PRIVATE, OPENCL},
    {"local", KEYWORD_LOCAL, OPENCL},
    {"global", KEYWORD_GLOBAL, OPENCL},
    {"constant", KEYWORD_CONSTANT, OPENCL},
    {"generic", KEYWORD_GENERIC, OPENCL},
    {"read_only", KEYWORD_IMAGE_ACCESS, OPENCL},
    {"write_only", KEYWORD_IMAGE_ACCESS, OPENCL},
    {"read_write", KEYWORD_IMAGE_ACCESS, OPENCL},
    {"typedef", KEYWORD_TYPEDEF, BARE},
    {"extern", KEYWORD_EXTERN, BARE},
    {"static", KEYWORD_STATIC, BARE},
    {"auto", KEYWORD_AUTOMATIC, BARE},
    {"register", KEYWORD_AUTOMATIC, BARE},
    {"inline", KEYWORD_INLINE, GNU},
    {"kernel", KEYWORD_KERNEL, OPENCL},
    {"_Alignas", KEYWORD_ALIGNAS, BARE},
    {"attribute", KEYWORD_ATTRIBUTE, PREFIXED | SURROUNDED},
    {"_Static_assert", KEYWORD_STATIC_ASSERT, BARE},
    {"extension", KEYWORD_EXTENSION, SURROUNDED},
    {"asm", KEYWORD_ASM, PREFIXED | SURROUNDED},
    {"if", KEYWORD_IF, BARE},
    {"else", KEYWORD_ELSE, BARE},
    {"while", KEYWORD_WHILE, BARE},
    {"do", KEYWORD_DO, BARE},
    {"for", KEYWORD_FOR, BARE},
    {"switch", KEYWORD_SWITCH, BARE},
    {"case", KEYWORD_CASE, BARE},
    {"default", KEYWORD_DEFAULT, BARE},
    {"break", KEYWORD_BREAK, BARE},
    {"continue", KEYWORD_CONTINUE, BARE},
    {"goto", KEYWORD_GOTO, BARE},
    {"return", KEYWORD_RETURN, BARE},
    {"sizeof", KEYWORD_SIZEOF, BARE},
    {"_Alignof", KEYWORD_ALIGNOF, BARE},
    {"alignof", KEYWORD_ALIGNOF, PREFIXED | SURROUNDED},
    {"vec_step", KEYWORD_VEC_STEP, BARE},
    {"true", KEYWORD_TRUE, BARE},
    {"false", KEYWORD_FALSE, BARE},
    {"func", KEYWORD_FUNC, SURROUNDED},
    {"FUNCTION", KEYWORD_FUNC, SURROUNDED},
    {"_Generic", KEYWORD_SELECT_BY_TYPE, BARE},
};

void parser_start(Parser *parser)
{
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        char text[sizeof keywords[i].name + 4] = "__";
        size_t length = strlen(keywords[i].name);
        memcpy(text + 2, keywords[i].name, length);
        memset(text + 2 + length, '_', 2);
        Preprocessor *preprocessor = parser->preprocessor;
        if (keywords[i].spellings & BARE)
            preprocessor_intern(preprocessor, text + 2, length)->keyword = keywords[i].keyword;
        if (keywords[i].spellings & PREFIXED)
            preprocessor_intern(preprocessor, text, length + 2)->keyword = keywords[i].keyword;
        if (keywords[i].spellings & SURROUNDED)
            preprocessor_intern(preprocessor, text, length + 4)->keyword = keywords[i].keyword;
    }
    parser_advance(parser);
}

const Token *parser_peek(Parser *parser)
{
    if (!parser->has_ahead)
        parser->ahead = parser_read(parser);
    parser->has_ahead = true;
    return &parser->ahead;
}

const char *parser_word(const Parser *parser)
{
    bool is_word = parser_at(parser, TOKEN_IDENTIFIER) || parser->token.kind >= TOKEN_KIND_COUNT;
    return is_word ? parser->token.identifier->chars : "";
}

bool parser_accept_word(Parser *parser, const char *word)
{
    return strcmp(parser_word(parser), word) == 0 && parser_accept(parser, parser->token.kind);
}

static const char *describe_token(const Parser *parser, TokenKind kind)
{
    const char *text = token_kind_text(kind);
    return kind > TOKEN_PRAGMA_END ? arena_printf(parser->checker.arena, "'%s'", text) : text;
}

void parser_fail_expected(Parser *parser, const char *what)
{
    const Token *token = &parser->token;
    if (token->kind == KEYWORD_ASM)
        PARSE_FAIL(parser, token->loc, "inline assembly is not supported");
    if (*parser_word(parser))
        PARSE_FAIL(parser, token->loc, "expected %s before '%s'", what, parser_word(parser));
    if (token->kind == TOKEN_OTHER || token->kind == TOKEN_NUMBER)
        PARSE_FAIL(parser, token->loc, "expected %s before '%.*s'", what, token->length,
                   token->chars);
    PARSE_FAIL(parser, token->loc, "expected %s before %s", what,
               describe_token(parser, token->kind));
}

void parser_fail_expected_token(Parser *parser, TokenKind kind)
{
    parser_fail_expected(parser, describe_token(parser, kind));
}

Identifier *parser_expect_identifier(Parser *parser)
{
    Identifier *identifier = parser->token.identifier;
    parser_expect(parser, TOKEN_IDENTIFIER);
    return identifier;
}

void parser_skip_arguments(Parser *parser)
{
    for (size_t depth = 0; depth || !parser_at(parser, TOKEN_RPAREN); parser_advance(parser)) {
        if (parser_at(parser, TOKEN_END) || parser_at(parser, TOKEN_PRAGMA_END))
            parser_fail_expected_token(parser, TOKEN_RPAREN);
        depth += parser_at(parser, TOKEN_LPAREN);
        depth -= parser_at(parser, TOKEN_RPAREN);
    }
}
