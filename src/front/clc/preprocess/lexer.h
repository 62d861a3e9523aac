/* Characters to preprocessing tokens, and ways over text that make no tokens.
 *
 * A text's lines end in '\n' alone, and its last character is a newline that is not spliced. The
 * lexer never moves past that one, so only newlines are checked against the end of the text. */
#pragma once

#include "base/text.h"
#include "front/clc/preprocess/identifiers.h"

/* Kinds of token that never leave the preprocessor. */
enum {
    TOKEN_DIRECTIVE = TOKEN_KIND_COUNT, /* a `#` that starts a line */
    TOKEN_PARAMETER,                    /* in a macro's body; `length` is its position */
};

/* Token.flags */
enum {
    TOKEN_AFTER_SPACE = 1,
    TOKEN_PAINTED = 2, /* an identifier that must never be expanded */
};

typedef struct Lexer {
    const char *at, *start, *end;
    SourceLoc start_loc;
    bool in_directive; /* a newline gives TOKEN_END, and is not consumed */
    IdentifierTable *identifiers;
} Lexer;

static inline bool is_blank(char character)
{
    return character == ' ' || character == '\t' || character == '\f' || character == '\v';
}

static inline SourceLoc lexer_loc(const Lexer *lexer, const char *at)
{
    return lexer->start_loc + (SourceLoc)(at - lexer->start);
}

static inline Job *lexer_job(const Lexer *lexer)
{
    return lexer->identifiers->arena->job;
}

Token lexer_next(Lexer *lexer);

/* A lexer for one line that the preprocessor made up. It adds a newline to `line`, and its tokens
 * point there. Their locations mean nothing. */
Lexer lexer_for_line(IdentifierTable *identifiers, Buffer *line);

/* In skip.c. Each returns where what it skips ends. */

/* Any number of backslash-newline pairs. */
const char *skip_splices(const char *at);

/* If a comment starts at this '/', the place after it, else null. */
const char *skip_comment(const Lexer *lexer, const char *slash);

/* From an opening quote to the closing one, or to the newline if there is none. */
const char *skip_to_closing_quote(const char *quote);

/* Moves to the newline that ends the directive, and says whether a `#` may have been passed. */
bool lexer_skip_line(Lexer *lexer);

/* From a newline, moves past the `#` of the next directive. False at the end of the text. */
bool lexer_skip_to_directive(Lexer *lexer);

/* In spelling.c. */

typedef struct Spelling {
    const char *chars;
    size_t length;
} Spelling;

Spelling token_spelling(Token token);
