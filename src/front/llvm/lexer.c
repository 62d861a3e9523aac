/* Tokens, made on demand from any place in the text, and the tables that find things by name. */
#include "front/llvm/reader.h"

#include "base/text.h"

#define MAX_ALIGNMENT (1U << 16)

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static bool is_name_character(char character)
{
    return (unsigned)((character | 0x20) - 'a') < 26 || is_digit(character) || character == '.' ||
           character == '_' || character == '-' || character == '$';
}

static const char *line_end(const Reader *reader, const char *at)
{
    const char *newline = memchr(at, '\n', (size_t)(reader->end - at));
    return newline ? newline : reader->end;
}

/* A name or a quoted string. */
static void scan_text(Reader *reader, Token *token, const char *at)
{
    if (at < reader->end && *at == '"') {
        token->text = ++at;
        at = memchr(at, '"', (size_t)(reader->end - at));
        if (!at)
            FAIL_AT(reader, *token, "the string has no end");
        token->end = at + 1;
    } else {
        token->text = at;
        while (at < reader->end &&
               (is_name_character(*at) || (*at == '+' && token->kind == TOKEN_NUMBER)))
            at++;
        token->end = at;
    }
    token->length = (uint32_t)(at - token->text);
}

static void scan_token(Reader *reader, Token *token)
{
    static const char sigils[] = "%@!#";
    const char *at = token->start;
    if (*at == 'c' && at + 1 < reader->end && at[1] == '"') {
        token->kind = TOKEN_BYTES;
        scan_text(reader, token, at + 1);
    } else if (is_name_character(*at) || *at == '"') {
        token->kind = is_digit(*at) || *at == '-' ? TOKEN_NUMBER : TOKEN_WORD;
        if (*at == '"')
            token->kind = TOKEN_STRING;
        scan_text(reader, token, at);
        if (token->end < reader->end && *token->end == ':') {
            token->kind = TOKEN_LABEL;
            token->end++;
        }
    } else {
        const char *sigil = memchr(sigils, *at, sizeof sigils - 1);
        token->kind = sigil ? TOKEN_LOCAL + (unsigned)(sigil - sigils) : (unsigned char)*at;
        token->end = at + 1;
        if (sigil)
            scan_text(reader, token, at + 1);
    }
}

static void scan_from(Reader *reader, const char *at, bool starts_line)
{
    for (; at < reader->end; at++) {
        if (*at == ';')
            at = line_end(reader, at) - 1;
        else if (*at == '\n')
            starts_line = true;
        else if (*at != ' ' && *at != '\t' && *at != '\f')
            break;
    }
    reader->token = (Token){TOKEN_END, starts_line, at, at, at, 0};
    if (at < reader->end)
        scan_token(reader, &reader->token);
}

Token llvm_next(Reader *reader)
{
    Token left = reader->token;
    scan_from(reader, left.end, false);
    return left;
}

const char *llvm_seek(Reader *reader, const char *to)
{
    const char *from = reader->token.start, *before = to;
    while (before > reader->text && (before[-1] == ' ' || before[-1] == '\t' || before[-1] == '\f'))
        before--;
    scan_from(reader, to, before == reader->text || before[-1] == '\n');
    return from;
}

void llvm_skip_line(Reader *reader)
{
    scan_from(reader, line_end(reader, reader->token.end), true);
}

void llvm_skip_item(Reader *reader)
{
    size_t depth = 0;
    do {
        unsigned kind = reader->token.kind;
        if (kind == TOKEN_END)
            FAIL_AT(reader, reader->token, "the module ends too soon");
        if (kind == '(' || kind == '[' || kind == '{' || kind == '<')
            depth++;
        else if (depth && (kind == ')' || kind == ']' || kind == '}' || kind == '>'))
            depth--;
        llvm_next(reader);
    } while (depth);
}

bool llvm_accept(Reader *reader, unsigned kind)
{
    bool found = reader->token.kind == kind;
    if (found)
        llvm_next(reader);
    return found;
}

bool llvm_accept_word(Reader *reader, const char *word)
{
    return llvm_at_word(reader, word) && llvm_accept(reader, TOKEN_WORD);
}

void llvm_expected(Reader *reader, const char *what)
{
    if (reader->token.kind == TOKEN_END)
        FAIL_AT(reader, reader->token, "expected %s, but the module ends", what);
    FAIL_AT(reader, reader->token, "expected %s, not '%.*s'", what, SPELLING(reader->token));
}

Token llvm_expect(Reader *reader, unsigned kind, const char *what)
{
    if (reader->token.kind != kind)
        llvm_expected(reader, what);
    return llvm_next(reader);
}

void llvm_expect_mark(Reader *reader, char mark)
{
    llvm_expect(reader, (unsigned)mark, (char[]){'\'', mark, '\'', 0});
}

void llvm_expect_word(Reader *reader, const char *word)
{
    if (!llvm_accept_word(reader, word))
        llvm_expected(reader, arena_printf(reader->arena, "'%s'", word));
}

uint64_t llvm_read_count(Reader *reader, uint64_t limit)
{
    Token token = llvm_expect(reader, TOKEN_NUMBER, "a number");
    uint64_t count = 0;
    for (uint32_t i = 0; i < token.length; i++) {
        count = count * 10 + digit_value(token.text[i]);
        if (!is_digit(token.text[i]) || count > limit)
            FAIL_AT(reader, token, "expected a number from 0 to %ju", (uintmax_t)limit);
    }
    return count;
}

uint32_t llvm_read_alignment(Reader *reader)
{
    Token token = reader->token;
    uint64_t align = llvm_read_count(reader, UINT64_C(1) << 32);
    if (!is_power_of_two(align))
        FAIL_AT(reader, token, "an alignment must be a power of two");
    return (uint32_t)MIN(align, MAX_ALIGNMENT);
}

int llvm_find_word(Token token, const Word *words, size_t count)
{
    if (token.kind != TOKEN_WORD || token.length >= sizeof(Word))
        return -1;
    for (size_t i = 0; i < count; i++) {
        if (words[i][0] == token.text[0] && !words[i][token.length] &&
            !memcmp(words[i], token.text, token.length))
            return (int)i;
    }
    return -1;
}

Buffer llvm_unescape(Arena *arena, Token token)
{
    Buffer out = {.arena = arena};
    for (const char *at = token.text, *end = at + token.length; at < end; at++) {
        if (*at == '\\' && end - at > 2 && digit_value(at[1]) < 16 && digit_value(at[2]) < 16) {
            buffer_putc(&out, (char)(digit_value(at[1]) << 4 | digit_value(at[2])));
            at += 2;
        } else {
            buffer_putc(&out, *at);
            at += *at == '\\' && end - at > 1 && at[1] == '\\';
        }
    }
    buffer_string(&out);
    return out;
}

Symbol *llvm_symbol(Arena *arena, Table *table, Token name)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < name.length; i++)
        hash = (hash + (unsigned char)name.text[i]) * UINT64_C(0x100000001b3);
    for (;; hash++) {
        uint32_t *known = map_slot(arena, &table->by_hash, hash);
        if (!*known) {
            Symbol *added = ARENA_NEW(arena, Symbol);
            added->name = name;
            ARRAY_PUSH(arena, &table->symbols, added);
            *known = table->symbols.count;
        }
        Symbol *symbol = table->symbols.items[*known - 1];
        if (symbol->name.length == name.length &&
            !memcmp(symbol->name.text, name.text, name.length))
            return symbol;
    }
}
