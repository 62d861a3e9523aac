#include "ir/scan.h"

#include "base/text.h"
#include "ir/evaluate.h"

#include <stdlib.h>

static char peek(const Scanner *scanner)
{
    return scanner->at < scanner->size ? scanner->text[scanner->at] : '\0';
}

static SourceLoc here(const Scanner *scanner)
{
    return scanner->start + (SourceLoc)scanner->at;
}

unsigned scan_digit(char c)
{
    if (c >= '0' && c <= '9')
        return c - '0';
    return (c | 32) >= 'a' && (c | 32) <= 'f' ? (c | 32) - 'a' + 10 : 16;
}

static void skip_space(Scanner *scanner)
{
    for (bool in_comment = false; scanner->at < scanner->size; scanner->at++) {
        char c = peek(scanner);
        in_comment = c == ';' || (in_comment && c != '\n');
        if (c == '\n' ? !scanner->open_parentheses : !in_comment && !text_is_space(c))
            return;
    }
}

static char read_escape(Scanner *scanner)
{
    SourceLoc loc = here(scanner) - 1;
    char c = peek(scanner);
    scanner->at++;
    if (c == '"' || c == '\\' || c == 'n')
        return c == 'n' ? '\n' : c;
    unsigned code = 0, digits = 0;
    for (; c == 'x' && digits < 2 && scan_digit(peek(scanner)) < 16; digits++, scanner->at++)
        code = code * 16 + scan_digit(peek(scanner));
    if (digits < 2 || !code)
        SCAN_FAIL(scanner, loc, "invalid escape sequence");
    return (char)code;
}

static void read_quoted(Scanner *scanner, ScanToken *token)
{
    Buffer text = {.arena = scanner->arena};
    scanner->at++;
    for (char c; (c = peek(scanner)) != '"';) {
        if (c == '\n' || !c)
            SCAN_FAIL(scanner, token->loc, "unterminated string");
        scanner->at++;
        buffer_putc(&text, c == '\\' ? read_escape(scanner) : c);
    }
    scanner->at++;
    token->text = buffer_string(&text);
    token->length = text.size;
}

static void read_word(Scanner *scanner, ScanToken *token)
{
    token->text = scanner->text + scanner->at;
    scanner->at += peek(scanner) == '-';
    while (ir_is_name_character(peek(scanner)) || peek(scanner) == '-')
        scanner->at++;
    token->length = scanner->text + scanner->at - token->text;
    if (!token->length)
        SCAN_FAIL(scanner, token->loc, "expected a name after '%c'", token->kind);
}

ScanToken scan_next(Scanner *scanner)
{
    ScanToken previous = scanner->token, *token = &scanner->token;
    skip_space(scanner);
    char c = peek(scanner);
    *token = (ScanToken){.kind = c, .loc = here(scanner)};
    if (scanner->at >= scanner->size)
        return previous;
    if (c == '%' || c == '@' || c == '$') {
        scanner->at++;
        (peek(scanner) == '"' ? read_quoted : read_word)(scanner, token);
    } else if (c == '"') {
        read_quoted(scanner, token);
    } else if (ir_is_name_character(c) || c == '-') {
        token->kind = SCAN_WORD;
        read_word(scanner, token);
    } else if (c && strchr("\n(){},:=", c)) {
        scanner->at++;
        scanner->open_parentheses += (c == '(') - (c == ')' && scanner->open_parentheses);
    } else {
        SCAN_FAIL(scanner, token->loc, "unexpected character");
    }
    return previous;
}

void scan_expected(const Scanner *scanner, const char *what)
{
    SCAN_FAIL(scanner, scanner->token.loc, "expected %s", what);
}

bool scan_accept(Scanner *scanner, char kind)
{
    if (scanner->token.kind != kind)
        return false;
    scan_next(scanner);
    return true;
}

ScanToken scan_expect(Scanner *scanner, char kind, const char *what)
{
    if (scanner->token.kind != kind)
        scan_expected(scanner, what);
    return scan_next(scanner);
}

bool scan_accept_word(Scanner *scanner, const char *word)
{
    const ScanToken *token = &scanner->token;
    return token->kind == SCAN_WORD && token->text[0] == word[0] &&
           strncmp(word, token->text, token->length) == 0 && !word[token->length] &&
           scan_accept(scanner, SCAN_WORD);
}

bool scan_accept_key(Scanner *scanner, const char *key)
{
    if (!scan_accept_word(scanner, key))
        return false;
    scan_expect(scanner, '=', "'='");
    return true;
}

int scan_accept_one_of(Scanner *scanner, const IrWord *words, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (scan_accept_word(scanner, words[i]))
            return (int)i;
    return -1;
}

unsigned scan_one_of(Scanner *scanner, const IrWord *words, unsigned count, const char *what)
{
    int found = scan_accept_one_of(scanner, words, count);
    if (found < 0)
        scan_expected(scanner, what);
    return found;
}

/* False if the text is not all one decimal or hexadecimal number that fits. */
static bool read_unsigned(const char *text, uint32_t length, uint64_t *number)
{
    unsigned base = length > 2 && text[0] == '0' && text[1] == 'x' ? 16 : 10;
    *number = 0;
    for (uint32_t i = base == 16 ? 2 : 0; i < length; i++)
        if (scan_digit(text[i]) >= base || __builtin_mul_overflow(*number, base, number) ||
            __builtin_add_overflow(*number, scan_digit(text[i]), number))
            return false;
    return length;
}

IrType scan_accept_type(Scanner *scanner, uint8_t *width)
{
    ScanToken token = scanner->token;
    for (IrType type = IR_B1; token.kind == SCAN_WORD && type <= IR_B64; type++) {
        uint32_t length = strlen(ir_type_names[type]);
        uint64_t count = 1;
        if (token.length < length || memcmp(token.text, ir_type_names[type], length) != 0)
            continue;
        if (token.length > length &&
            !(width && token.text[length] == 'x' &&
              read_unsigned(token.text + length + 1, token.length - length - 1, &count)))
            continue;
        if (count < 1 || count > IR_MAX_WIDTH)
            SCAN_FAIL(scanner, token.loc, "a width must be from 1 to %d", IR_MAX_WIDTH);
        if (width)
            *width = count;
        scan_next(scanner);
        return type;
    }
    return IR_VOID;
}

IrType scan_type(Scanner *scanner, uint8_t *width)
{
    IrType type = scan_accept_type(scanner, width);
    if (type == IR_VOID)
        scan_expected(scanner, "a type");
    return type;
}

uint32_t scan_count(Scanner *scanner, uint32_t most)
{
    ScanToken token = scan_expect(scanner, SCAN_WORD, "a number");
    uint64_t count;
    if (!read_unsigned(token.text, token.length, &count) || count > most)
        SCAN_FAIL(scanner, token.loc, "expected a number from 0 to %u", most);
    return count;
}

uint32_t scan_alignment(Scanner *scanner)
{
    SourceLoc loc = scanner->token.loc;
    uint32_t align = scan_count(scanner, UINT32_MAX);
    if (!is_power_of_two(align))
        SCAN_FAIL(scanner, loc, "an alignment must be a power of two");
    return align;
}

/* strtod() gets the digits and an exponent, as it would take the locale's decimal point. */
static uint64_t read_fraction(Scanner *scanner, ScanToken token, const char *point, IrType type)
{
    int before = (int)(point - token.text), after = (int)token.length - before - 1;
    char *digits =
        arena_printf(scanner->arena, "%.*s%.*se-%d", before, token.text, after, point + 1, after);
    char *end;
    double value = strtod(digits, &end);
    if (*end || strchr(digits, 'x') || strchr(digits, 'X') || type < IR_B16)
        SCAN_FAIL(scanner, token.loc, "invalid %s constant", ir_type_names[type]);
    return ir_float_bits(type, value);
}

uint64_t scan_constant(Scanner *scanner, IrType type)
{
    static const IrWord truths[] = {"false", "true"};
    if (type == IR_B1)
        return scan_one_of(scanner, truths, 2, "a value, 'true' or 'false'");
    ScanToken token = scan_expect(scanner, SCAN_WORD, "a value");
    const char *point = memchr(token.text, '.', token.length);
    if (point)
        return read_fraction(scanner, token, point, type);
    bool negative = token.text[0] == '-';
    uint64_t magnitude, mask = low_mask(ir_type_bits(type));
    if (!read_unsigned(token.text + negative, token.length - negative, &magnitude) ||
        magnitude > (negative ? mask / 2 + 1 : mask))
        SCAN_FAIL(scanner, token.loc, "invalid %s constant", ir_type_names[type]);
    return negative ? -magnitude : magnitude;
}

const char *scan_string(Scanner *scanner, Arena *arena)
{
    ScanToken token = scan_expect(scanner, SCAN_STRING, "a string");
    return arena_string(arena, token.text, token.length);
}

const char *scan_name_of_label(Arena *arena, ScanToken label)
{
    uint32_t length = label.length;
    while (length && scan_digit(label.text[length - 1]) < 10)
        length--;
    bool has_suffix = length && length < label.length && label.text[length - 1] == '.';
    return arena_string(arena, label.text, has_suffix ? length - 1 : label.length);
}

void scan_line_end(Scanner *scanner)
{
    if (scanner->token.kind != SCAN_END)
        scan_expect(scanner, '\n', "the end of the line");
    while (scan_accept(scanner, '\n'))
        continue;
}

ScanName *scan_mention(Scanner *scanner, ScanNames *names, ScanToken token)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < token.length; i++)
        hash = (hash ^ hash >> 32 ^ (uint8_t)token.text[i]) * UINT64_C(0x9e3779b97f4a7c15);
    for (;; hash++) {
        uint32_t *slot = map_slot(scanner->arena, &names->by_hash, hash);
        if (!*slot) {
            ARRAY_PUSH(scanner->arena, &names->all, (ScanName){.token = token});
            *slot = names->all.count;
        }
        ScanName *name = &names->all.items[*slot - 1];
        if (name->token.length == token.length &&
            memcmp(name->token.text, token.text, token.length) == 0)
            return name;
    }
}

static _Noreturn void fail_on_name(const Scanner *scanner, ScanToken token, const char *problem)
{
    SCAN_FAIL(scanner, token.loc, "'%.*s%.*s' is %s", token.kind != SCAN_WORD, &token.kind,
              (int)token.length, token.text, problem);
}

ScanName *scan_define(Scanner *scanner, ScanNames *names, ScanToken token)
{
    ScanName *name = scan_mention(scanner, names, token);
    if (name->defined)
        fail_on_name(scanner, token, "defined twice");
    name->defined = true;
    return name;
}

uint32_t scan_look_up(Scanner *scanner, ScanNames *names, ScanToken token)
{
    const ScanName *name = scan_mention(scanner, names, token);
    if (!name->defined)
        fail_on_name(scanner, token, "not defined");
    return name->meaning;
}
