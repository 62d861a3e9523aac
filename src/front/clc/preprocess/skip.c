/* Ways over comments, unused macro bodies and false conditionals. They look a block at a time for
 * the few characters that matter there, and make no tokens. */
#include "front/clc/preprocess/lexer.h"

/* As in other compilers, blanks may come between the backslash and the newline. */
const char *skip_splices(const char *at)
{
    while (*at == '\\') {
        const char *after = at + 1;
        while (is_blank(*after))
            after++;
        if (*after != '\n')
            break;
        at = after + 1;
    }
    return at;
}

/* The backslash that splices this newline, or null. */
static const char *splice_of(const Lexer *lexer, const char *newline)
{
    const char *at = newline;
    while (at > lexer->start && is_blank(at[-1]))
        at--;
    return at > lexer->start && at[-1] == '\\' ? at - 1 : NULL;
}

static const char *skip_line_comment(const Lexer *lexer, const char *at)
{
    for (;; at++) {
        at = memchr(at, '\n', (size_t)(lexer->end - at));
        if (!splice_of(lexer, at))
            return at;
    }
}

static const char *skip_block_comment(const Lexer *lexer, const char *slash, const char *inside)
{
    for (const char *at = inside; (at = memchr(at, '/', (size_t)(lexer->end - at))); at++) {
        const char *before = at;
        while (before > inside && before[-1] == '\n' && splice_of(lexer, before - 1))
            before = splice_of(lexer, before - 1);
        if (before > inside && before[-1] == '*')
            return at + 1;
    }
    job_fail(lexer_job(lexer), lexer_loc(lexer, slash), "unterminated comment");
}

const char *skip_comment(const Lexer *lexer, const char *slash)
{
    const char *second = skip_splices(slash + 1);
    if (*second == '/')
        return skip_line_comment(lexer, second);
    return *second == '*' ? skip_block_comment(lexer, slash, second + 1) : NULL;
}

const char *skip_to_closing_quote(const char *quote)
{
    bool escaped = false;
    for (const char *at = skip_splices(quote + 1);; at = skip_splices(at + 1)) {
        if (*at == '\n' || (*at == *quote && !escaped))
            return at;
        escaped = *at == '\\' && !escaped;
    }
}

/* The next character that may start a comment, a literal or a directive, or that is `also`. Gives
 * the last newline if there is none. */
static inline const char *find_notable(const Lexer *lexer, const char *at, char also)
{
    for (;; at += BLOCK_SIZE) {
        Block block = block_load_before(at, lexer->end);
        unsigned place = block_first((block == '#') | (block == '%') | (block == '/') |
                                     (block == '"') | (block == '\'') | (block == (uint8_t)also));
        if (place < BLOCK_SIZE)
            return at + place;
        if (lexer->end - at <= BLOCK_SIZE)
            return lexer->end - 1;
    }
}

/* Past the comment or literal that starts at `at`, or else past that one character. */
static const char *skip_notable(const Lexer *lexer, const char *at)
{
    if (*at == '"' || *at == '\'') {
        at = skip_to_closing_quote(at);
        return at + (*at != '\n');
    }
    const char *after = *at == '/' ? skip_comment(lexer, at) : NULL;
    return after ? after : at + 1;
}

/* If `#` or its digraph starts at `at`, the place after it, else null. */
static const char *skip_hash(const char *at)
{
    if (*at == '%' && *skip_splices(at + 1) == ':')
        return skip_splices(at + 1) + 1;
    return *at == '#' ? at + 1 : NULL;
}

bool lexer_skip_line(Lexer *lexer)
{
    bool passed_hash = false;
    for (const char *at = lexer->at;; at = skip_notable(lexer, at)) {
        at = find_notable(lexer, at, '\n');
        if (*at == '\n' && !splice_of(lexer, at)) {
            lexer->at = at;
            return passed_hash;
        }
        passed_hash |= skip_hash(at) != NULL;
    }
}

/* Whether only blanks lie between `at` and either the start of its line or `known_start`. */
static bool starts_line(const Lexer *lexer, const char *at, const char *known_start)
{
    while (at != known_start) {
        if (at[-1] == '\n') {
            at = splice_of(lexer, at - 1);
            if (!at)
                return true;
        } else if (!is_blank(*--at)) {
            return false;
        }
    }
    return true;
}

bool lexer_skip_to_directive(Lexer *lexer)
{
    const char *after_leading_comment = NULL;
    for (const char *at = lexer->at;;) {
        at = find_notable(lexer, at, '#');
        if (*at == '\n') {
            lexer->at = at;
            return false;
        }
        const char *after_hash = skip_hash(at);
        if (after_hash && starts_line(lexer, at, after_leading_comment)) {
            lexer->at = after_hash;
            return true;
        }
        const char *after = skip_notable(lexer, at);
        if (*at == '/' && after != at + 1 && starts_line(lexer, at, after_leading_comment))
            after_leading_comment = after;
        at = after;
    }
}
