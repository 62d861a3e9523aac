/* Tokens and interned identifiers: what the preprocessor hands to the parser. */
#pragma once

#include "base/source.h"

/* clang-format off */
#define CLC_PUNCTUATORS(X)                                                  \
    X(LPAREN, "(")          X(RPAREN, ")")          X(LBRACKET, "[")        \
    X(RBRACKET, "]")        X(LBRACE, "{")          X(RBRACE, "}")          \
    X(DOT, ".")             X(ARROW, "->")          X(ELLIPSIS, "...")      \
    X(COMMA, ",")           X(SEMICOLON, ";")       X(COLON, ":")           \
    X(QUESTION, "?")        X(TILDE, "~")           X(BANG, "!")            \
    X(INCREMENT, "++")      X(DECREMENT, "--")      X(STAR, "*")            \
    X(SLASH, "/")           X(PERCENT, "%")         X(PLUS, "+")            \
    X(MINUS, "-")           X(SHL, "<<")            X(SHR, ">>")            \
    X(AMP, "&")             X(CARET, "^")           X(PIPE, "|")            \
    X(LT, "<")              X(GT, ">")              X(LE, "<=")             \
    X(GE, ">=")             X(EQ, "==")             X(NE, "!=")             \
    X(AND, "&&")            X(OR, "||")             X(ASSIGN, "=")          \
    X(STAR_ASSIGN, "*=")    X(SLASH_ASSIGN, "/=")   X(PERCENT_ASSIGN, "%=") \
    X(PLUS_ASSIGN, "+=")    X(MINUS_ASSIGN, "-=")   X(SHL_ASSIGN, "<<=")    \
    X(SHR_ASSIGN, ">>=")    X(AMP_ASSIGN, "&=")     X(CARET_ASSIGN, "^=")   \
    X(PIPE_ASSIGN, "|=")    X(HASH, "#")            X(PASTE, "##")
/* clang-format on */

typedef enum TokenKind {
    TOKEN_END,
    TOKEN_IDENTIFIER, /* keywords too */
    TOKEN_NUMBER,     /* any preprocessing number */
    TOKEN_CHARACTER,  /* spelt with its quotes and escapes */
    TOKEN_STRING,     /* likewise */
    TOKEN_OTHER,      /* a character that starts no token */
    TOKEN_PRAGMA,     /* the pragma's tokens follow, macros expanded where its kind allows, */
    TOKEN_PRAGMA_END, /* up to this */
#define X(name, spelling) TOKEN_##name,
    CLC_PUNCTUATORS(X)
#undef X
    TOKEN_KIND_COUNT
} TokenKind;

typedef struct Macro Macro;
typedef struct Symbol Symbol;

/* One for each spelling, so identifiers compare by address and no name is ever looked up twice. */
typedef struct Identifier {
    Macro *macro;         /* the preprocessor's */
    Symbol *symbol, *tag; /* the parser's: the innermost declarations */
    uint32_t length;
    uint16_t keyword; /* the parser's; starts as 0 */
    uint16_t special; /* the preprocessor's */
    char chars[];     /* terminated */
} Identifier;

typedef struct Token {
    uint8_t kind;    /* TokenKind */
    uint8_t flags;   /* the preprocessor's */
    uint16_t length; /* of `chars`; a longer literal is an error */
    SourceLoc loc;   /* from a macro's body: where the outermost macro was used */
    union {
        Identifier *identifier;
        const char *chars; /* of a literal or TOKEN_OTHER; lives as long as the job */
    };
} Token;

/* A punctuator's spelling, or a phrase such as "an identifier". */
const char *token_kind_text(TokenKind kind);
