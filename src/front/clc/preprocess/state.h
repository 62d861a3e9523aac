/* What the files of the preprocessor share.
 *
 * Tokens come from the innermost context, or from the innermost open file when there is none. A
 * context holds a macro's replacement, and that macro is not expanded while it is on the stack. It
 * leaves the stack only when a token is wanted after its last one, which is what makes rescanning
 * come out as the standard has it. */
#pragma once

#include "base/map.h"
#include "front/clc/preprocess/lexer.h"
#include "front/clc/preprocess/preprocess.h"

/* Token lists are borrowed from a pool and handed back, so expansion stays in warm memory. */
typedef struct TokenList {
    Token *items;
    uint32_t count, capacity;
    struct TokenList *next_spare;
} TokenList;

typedef enum MacroKind {
    MACRO_OBJECT,
    MACRO_FUNCTION,
    /* Those that are computed. */
    MACRO_FILE,
    MACRO_LINE,
    MACRO_COUNTER,
    MACRO_INCLUDE_LEVEL,
    MACRO_PRAGMA,
    MACRO_HAS_INCLUDE,
    MACRO_HAS_BUILTIN,
    MACRO_HAS_ATTRIBUTE,
    MACRO_HAS_FEATURE,
} MacroKind;

/* Most macros are never used, so a body stays text until it is needed. */
struct Macro {
    uint8_t kind; /* MacroKind */
    bool is_variadic : 1, is_active : 1, is_lexed : 1, has_paste : 1;
    uint16_t parameter_count;
    SourceLoc body_loc;
    uint32_t body_size; /* in characters with the newline, then in tokens */
    union {
        const char *text;
        const Token *tokens;
    };
    Identifier *parameters[];
};

typedef struct Context {
    const Token *at, *end;
    Macro *macro;
    TokenList *borrowed;
    SourceLoc loc;    /* if not NO_LOC, it replaces the tokens' own */
    bool is_isolated; /* gives TOKEN_END at its end, and stays until it is left */
} Context;

typedef struct SourceFile {
    const char *path, *text; /* no text if the file is absent */
    size_t size;
    Identifier *guard; /* while this is a macro, including the file gives nothing */
    bool is_once, is_listed;
} SourceFile;

typedef struct OpenFile {
    SourceFile *file;
    Lexer suspended;             /* while a file that it includes is being read */
    uint32_t outer_conditionals; /* how many were open at its start */
    Identifier *likely_guard;
    /* The name and line that the file claims at `counted_to`. */
    const char *name, *counted_to;
    uint32_t line;
} OpenFile;

typedef struct Conditional {
    SourceLoc loc;
    bool was_taken, had_else;
} Conditional;

typedef struct Argument {
    uint32_t first, count;                   /* as written */
    uint32_t expanded_first, expanded_count; /* once `is_expanded` */
    bool is_expanded;
} Argument;

typedef struct SavedMacro {
    Identifier *name;
    Macro *macro;
} SavedMacro;

struct Preprocessor {
    Lexer lexer; /* of the innermost open file */
    ARRAY(Context) contexts;
    unsigned pending_space; /* the next token from a context stands where a macro's name stood */
    unsigned isolation_depth, open_invocations, operator_depth;
    ARRAY(Argument) arguments; /* of the invocations being replaced, innermost last */
    TokenList *spare_lists;
    uint64_t expansion_work, repeated_bytes;

    Job *job;
    Arena *arena;
    ClcInput input;
    IdentifierTable identifiers;
    Buffer scratch;

    ARRAY(SourceFile *) files;
    Map file_numbers; /* from an interned path to a place in `files`, from 1 */
    ARRAY(OpenFile) open_files;
    uint32_t inputs_opened, inclusions;
    ARRAY(Conditional) conditionals;
    ARRAY(SavedMacro) saved_macros;
    uint32_t counter;
    bool keeps_every_pragma;
};

/* expand.c */

TokenList *pp_borrow_list(Preprocessor *pp);
void pp_return_list(Preprocessor *pp, TokenList *list);

/* Obeys directives, and expands nothing. */
Token pp_next_unexpanded(Preprocessor *pp);

/* What preprocessor_next() would have given in place of `token`, which was just read. */
Token pp_expand_from(Preprocessor *pp, Token token);

/* The list's tokens come next. It goes back to the pool after them. */
void pp_push_list(Preprocessor *pp, TokenList *list, Macro *macro);

/* Until the matching call, these tokens are the whole input. */
void pp_isolate(Preprocessor *pp, const Token *tokens, size_t count, SourceLoc end_loc);
void pp_end_isolation(Preprocessor *pp);

/* Appends what the tokens expand to on their own. */
void pp_expand_into(Preprocessor *pp, const Token *tokens, size_t count, TokenList *out);

/* Counts tokens against the limit on expansion. */
void pp_charge(Preprocessor *pp, SourceLoc loc, size_t tokens);

/* replace.c */

/* The body with arguments, `#` and `##` worked in. Reads the arguments, after the `(`. */
TokenList *pp_replace(Preprocessor *pp, Token name, const Macro *macro);

/* A token whose spelling is what `scratch` holds. */
Token pp_token_from_scratch(Preprocessor *pp, TokenKind kind, SourceLoc loc);

/* define.c */

void pp_define(Preprocessor *pp, Token name);
void pp_lex_body(Preprocessor *pp, Macro *macro);

/* computed.c */

void pp_define_computed_macros(Preprocessor *pp);

/* Replaces `token` by its value, reading any operand. */
void pp_compute_macro(Preprocessor *pp, Token *token);

/* directives.c */

void pp_obey_directive(Preprocessor *pp, SourceLoc loc);

/* The rest of the directive as written, in a borrowed list. */
TokenList *pp_read_line(Preprocessor *pp, Lexer *lexer);

/* condition.c */

bool pp_evaluate_condition(Preprocessor *pp, SourceLoc loc);

/* pragma.c */

/* Takes over the list, which holds the tokens after `#pragma`. */
void pp_obey_pragma(Preprocessor *pp, TokenList *line, SourceLoc loc);
void pp_obey_pragma_operator(Preprocessor *pp, SourceLoc loc);

/* files.c */

typedef struct HeaderName {
    const char *path;
    bool is_angled;
    SourceLoc loc;
} HeaderName;

/* Goes on to the including file or the next input. False when there is neither. */
bool pp_next_file(Preprocessor *pp);

/* Null if it is nowhere. */
SourceFile *pp_find_header(Preprocessor *pp, HeaderName name);
void pp_include(Preprocessor *pp, HeaderName name);

/* Reads `"name"` or `<name>`, or macros that expand to one. */
HeaderName pp_read_header_name(Preprocessor *pp, SourceLoc loc);

/* The line that the innermost file claims at `loc`. Costs the distance from the last call. */
uint32_t pp_line_at(Preprocessor *pp, SourceLoc loc);

/* text.c */

/* Makes the file's text what the lexer asks for, copying it only if it must. */
void pp_prepare_text(Preprocessor *pp, SourceFile *file);

/* predefined.c */

/* The definitions of the language, and those of the target and the options. */
SourceFile pp_language_definitions(void);
SourceFile pp_option_definitions(Preprocessor *pp);
