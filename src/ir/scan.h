/* The tokens of the text form, and the names that it defines. Private to the parser. */
#pragma once

#include "ir/syntax.h"

/* Punctuation, the line end and the sigils of names are their own kinds. */
enum {
    SCAN_END = 0,
    SCAN_WORD = 'w', /* a keyword, a label or a number */
    SCAN_STRING = '"',
};

typedef struct ScanToken {
    char kind;
    const char *text; /* without sigil, quotes or escapes; not terminated */
    uint32_t length;
    SourceLoc loc;
} ScanToken;

/* A copy of a scanner goes on from the same place. */
typedef struct Scanner {
    Arena *arena;
    const char *text;
    size_t size, at;
    SourceLoc start;
    unsigned open_parentheses; /* inside which lines don't end */
    ScanToken token;
} Scanner;

#define SCAN_FAIL(scanner, loc, ...) job_fail((scanner)->arena->job, loc, __VA_ARGS__)

/* Moves on, and returns the token that was current. */
ScanToken scan_next(Scanner *scanner);

_Noreturn void scan_expected(const Scanner *scanner, const char *what);
bool scan_accept(Scanner *scanner, char kind);
ScanToken scan_expect(Scanner *scanner, char kind, const char *what);
bool scan_accept_word(Scanner *scanner, const char *word);

/* Accepts `key=`. */
bool scan_accept_key(Scanner *scanner, const char *key);

/* The index of the word that was accepted, or -1. */
int scan_accept_one_of(Scanner *scanner, const IrWord *words, unsigned count);
unsigned scan_one_of(Scanner *scanner, const IrWord *words, unsigned count, const char *what);

/* Accepts `b32`, or `b32x4` if `width` isn't null. IR_VOID if there is no type. */
IrType scan_accept_type(Scanner *scanner, uint8_t *width);
IrType scan_type(Scanner *scanner, uint8_t *width);

uint32_t scan_count(Scanner *scanner, uint32_t most);
uint32_t scan_alignment(Scanner *scanner);

/* An integer, a decimal fraction, `true` or `false`. */
uint64_t scan_constant(Scanner *scanner, IrType type);

const char *scan_string(Scanner *scanner, Arena *arena);

/* The name of a global or a slot: its label without the printer's suffix. */
const char *scan_name_of_label(Arena *arena, ScanToken label);

/* Wants the end of a line or of the text, and skips empty lines. */
void scan_line_end(Scanner *scanner);

/* The value of a hexadecimal digit, or 16. */
unsigned scan_digit(char c);

typedef struct ScanName {
    ScanToken token; /* the first mention */
    uint32_t meaning;
    bool defined;
} ScanName;

typedef struct ScanNames {
    ARRAY(ScanName) all;
    Map by_hash;
} ScanNames;

/* Adds the name if it is new. The result is valid until the next call. */
ScanName *scan_mention(Scanner *scanner, ScanNames *names, ScanToken token);

/* These fail for a name that is defined twice, or not defined. */
ScanName *scan_define(Scanner *scanner, ScanNames *names, ScanToken token);
uint32_t scan_look_up(Scanner *scanner, ScanNames *names, ScanToken token);

/* What a module's bodies can name, by index. */
typedef struct ModuleNames {
    ScanNames functions, globals, formats;
} ModuleNames;

/* From the line after the opening brace to the closing one. `values` has the parameters. */
void ir_parse_body(Scanner *scanner, ModuleNames *names, ScanNames *values, IrFunction *function);
