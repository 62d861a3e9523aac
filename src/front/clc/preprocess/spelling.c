/* How tokens are written, and what the escape sequences of literals mean. */
#include "front/clc/preprocess/lexer.h"
#include "front/clc/preprocess/preprocess.h"

const char *token_kind_text(TokenKind kind)
{
    static const char phrases[][24] = {
        [TOKEN_END] = "the end of the input", [TOKEN_IDENTIFIER] = "an identifier",
        [TOKEN_NUMBER] = "a number",          [TOKEN_CHARACTER] = "a character constant",
        [TOKEN_STRING] = "a string",          [TOKEN_OTHER] = "a stray character",
        [TOKEN_PRAGMA] = "a pragma",          [TOKEN_PRAGMA_END] = "the end of the pragma",
    };
#define X(name, spelling) [TOKEN_##name] = {spelling},
    static const char punctuators[TOKEN_KIND_COUNT][4] = {CLC_PUNCTUATORS(X)};
#undef X
    return kind < COUNT_OF(phrases) ? phrases[kind] : punctuators[kind];
}

Spelling token_spelling(Token token)
{
    if (token.kind == TOKEN_IDENTIFIER)
        return (Spelling){token.identifier->chars, token.identifier->length};
    return (Spelling){token.chars, token.length};
}

static uint32_t read_escape_digits(Job *job, SourceLoc loc, const char **at, unsigned base,
                                   unsigned fewest, unsigned most)
{
    uint32_t value = 0;
    unsigned count = 0;
    for (; count < most && digit_value(**at) < base; count++, ++*at)
        value = MIN(value * base + digit_value(**at), 0x100);
    if (count < fewest)
        job_fail(job, loc, "escape sequence has too few digits");
    return value;
}

static uint32_t read_numeric_escape(Job *job, SourceLoc loc, const char **at, char letter)
{
    if (letter == 'u' || letter == 'U') {
        unsigned digits = letter == 'u' ? 4 : 8;
        uint32_t code_point = read_escape_digits(job, loc, at, 16, digits, digits);
        if (code_point > 0x7f)
            job_fail(job, loc, "universal character names are not supported; write UTF-8");
        return code_point;
    }
    uint32_t value = letter == 'x' ? read_escape_digits(job, loc, at, 16, 1, UINT32_MAX)
                                   : read_escape_digits(job, loc, at, 8, 1, 3);
    if (value > 0xff)
        job_fail(job, loc, "escape sequence is out of range");
    return value;
}

uint32_t literal_next_character(Job *job, SourceLoc loc, const char **at)
{
    static const char letters[] = "abefnrtv\\'\"?", meanings[] = "\a\b\033\f\n\r\t\v\\'\"?";
    char character = *(*at)++;
    if (character != '\\')
        return (uint8_t)character;
    if (digit_value(**at) < 8)
        return read_numeric_escape(job, loc, at, '0');
    character = *(*at)++;
    if (character == 'x' || character == 'u' || character == 'U')
        return read_numeric_escape(job, loc, at, character);
    const char *letter = memchr(letters, character, sizeof letters - 1);
    if (letter)
        return (uint8_t)meanings[letter - letters];
    diagnose(&job->diagnostics, SEVERITY_WARNING, loc, "unknown escape sequence '\\%c'", character);
    return (uint8_t)character;
}
