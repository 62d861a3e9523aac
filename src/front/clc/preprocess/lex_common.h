/* The lexer's fast path, which settles nearly every token: short numbers, short names that have
 * been seen before, and punctuators of one character. It makes no call, and has no loop over a
 * token's characters. */
#pragma once

#include "front/clc/preprocess/lexer.h"

/* What a token is, going by its first character alone. TOKEN_END stands for anything else. */
extern const uint8_t first_character_kinds[256];

enum {
    IS_WORD = 1,      /* in an identifier or a number */
    EXTENDS_WORD = 2, /* after a run of those, the token may yet go on */
    EXTENDS_NUMBER = 4,
    /* A punctuator may be longer than one character if both it and the next have one of these. */
    JOINS_SYMBOLS = 8,
    JOINS_DIGITS = 16,
};

extern const uint8_t character_classes[256];

static inline unsigned class_of(char character)
{
    return character_classes[(uint8_t)character];
}

static inline unsigned word_length(Block block)
{
    Block letter = (block | 0x20) - 'a', digit = block - '0';
    return block_first(~((letter < 26) | (digit < 10) | (block == '_')));
}

/* Returns the end of the next token without moving the lexer, or null if it is not a common one. */
__attribute__((always_inline)) static inline const char *lex_common(const Lexer *lexer,
                                                                    Token *token)
{
    _Static_assert(TOKEN_AFTER_SPACE == true, "the flag doubles as a step");
    unsigned flags = *lexer->at == ' ', kind, length = 1;
    const char *at = lexer->at + flags;
    for (;;) {
        if (UNLIKELY(lexer->end - at <= BLOCK_SIZE + 1))
            return NULL;
        kind = first_character_kinds[(uint8_t)*at];
        if (kind != TOKEN_END)
            break;
        if (*at != ' ' && *at != '\t' && (*at != '\n' || lexer->in_directive))
            return NULL;
        flags = TOKEN_AFTER_SPACE;
        at += 1 + block_first(block_load(at + 1) != ' ');
    }

    const void *payload = at;
    if (kind > TOKEN_NUMBER) {
        if (UNLIKELY(class_of(at[0]) & class_of(at[1]) & (JOINS_SYMBOLS | JOINS_DIGITS)))
            return NULL;
    } else {
        Block block = block_load(at);
        length = word_length(block);
        unsigned next = class_of(at[length]);
        if (UNLIKELY(length == BLOCK_SIZE || (next & EXTENDS_WORD)))
            return NULL;
        if (kind == TOKEN_IDENTIFIER)
            payload = identifiers_find_short(lexer->identifiers, block_prefix(block, length));
        if (UNLIKELY(!payload || (kind == TOKEN_NUMBER && (next & EXTENDS_NUMBER))))
            return NULL;
    }
    *token = (Token){.kind = (uint8_t)kind,
                     .flags = (uint8_t)flags,
                     .length = (uint16_t)length,
                     .loc = lexer_loc(lexer, at),
                     .chars = payload};
    return at + length;
}
