/* The parser: recursive descent with one token of lookahead, straight from the preprocessor's
 * stream to the checker. Chains of operators, of else-ifs and of labels are read in loops. */
#pragma once

#include "front/clc/check/checker.h"
#include "front/clc/preprocess/preprocess.h"

/* The tree is made in `arena`. */
Program *parse_program(Arena *arena, const ClcInput *input);

/* These go on from TokenKind, and a keyword's token has one as its kind. */
typedef enum Keyword {
    /* Those that may start a declaration. */
    KEYWORD_VOID = TOKEN_KIND_COUNT,
    KEYWORD_BOOL,
    KEYWORD_CHAR,
    KEYWORD_INT,
    KEYWORD_HALF,
    KEYWORD_FLOAT,
    KEYWORD_DOUBLE,
    KEYWORD_SHORT,
    KEYWORD_LONG,
    KEYWORD_SIGNED,
    KEYWORD_UNSIGNED,
    KEYWORD_STRUCT,
    KEYWORD_UNION,
    KEYWORD_ENUM,
    KEYWORD_TYPEOF,
    KEYWORD_CONST,
    KEYWORD_VOLATILE,
    KEYWORD_RESTRICT,
    KEYWORD_PRIVATE,
    KEYWORD_LOCAL,
    KEYWORD_GLOBAL,
    KEYWORD_CONSTANT,
    KEYWORD_GENERIC,
    KEYWORD_IMAGE_ACCESS,
    KEYWORD_TYPEDEF,
    KEYWORD_EXTERN,
    KEYWORD_STATIC,
    KEYWORD_AUTOMATIC,
    KEYWORD_INLINE,
    KEYWORD_KERNEL,
    KEYWORD_ALIGNAS,
    KEYWORD_ATTRIBUTE,

    KEYWORD_STATIC_ASSERT,
    KEYWORD_EXTENSION,
    KEYWORD_ASM,
    KEYWORD_IF,
    KEYWORD_ELSE,
    KEYWORD_WHILE,
    KEYWORD_DO,
    KEYWORD_FOR,
    KEYWORD_SWITCH,
    KEYWORD_CASE,
    KEYWORD_DEFAULT,
    KEYWORD_BREAK,
    KEYWORD_CONTINUE,
    KEYWORD_GOTO,
    KEYWORD_RETURN,
    KEYWORD_SIZEOF,
    KEYWORD_ALIGNOF,
    KEYWORD_VEC_STEP,
    KEYWORD_TRUE,
    KEYWORD_FALSE,
    KEYWORD_FUNC,
    KEYWORD_SELECT_BY_TYPE,
} Keyword;

/* A statement expression, which no jump may enter. */
typedef struct Enclosure {
    const struct Enclosure *outer;
} Enclosure;

typedef struct Label {
    Identifier *name; /* null for a case */
    bool is_defined, is_backward;
    const Enclosure *enclosure;
} Label;

typedef struct Goto {
    uint32_t label;
    SourceLoc loc;
    const Enclosure *enclosure;
} Goto;

/* Where `break`, `continue` and `case` belong. */
typedef struct JumpContext {
    Control *selection;
    const Enclosure *enclosure;
    bool may_break, may_continue;
} JumpContext;

/* How deep the parser is in each kind of construct. */
typedef struct Depths {
    unsigned statements, expressions, declarations, declarators, initialisers;
} Depths;

typedef struct Parser {
    Token token, ahead;
    bool has_ahead;
    Preprocessor *preprocessor;
    const ClcInput *input;
    Checker checker;
    ARRAY(Argument) arguments; /* stacks, which nested lists share */
    ARRAY(ListItem) items;
    ARRAY(Symbol *) params;
    uint32_t pack;
    U32Array saved_packs;
    Depths depths;

    /* Of the function being defined. */
    Stmt **tail; /* where the next statement goes */
    JumpContext jumps;
    ARRAY(Label) labels;
    ARRAY(Goto) gotos;
    Map label_numbers;
    uint32_t named_labels, cases; /* so far, without the cases of finished switches */
} Parser;

#define PARSE_FAIL(parser, loc, ...) CHECK_FAIL(&(parser)->checker, loc, __VA_ARGS__)

/* tokens.c */

void parser_start(Parser *parser);
const Token *parser_peek(Parser *parser);
_Noreturn void parser_fail_expected(Parser *parser, const char *what);
_Noreturn void parser_fail_expected_token(Parser *parser, TokenKind kind);

static inline Token parser_read(Parser *parser)
{
    Token token = preprocessor_next(parser->preprocessor);
    if (token.kind == TOKEN_IDENTIFIER && token.identifier->keyword)
        token.kind = (uint8_t)token.identifier->keyword;
    return token;
}

/* Returns the location of the token that it passes. */
static inline SourceLoc parser_advance(Parser *parser)
{
    SourceLoc loc = parser->token.loc;
    parser->token = parser->has_ahead ? parser->ahead : parser_read(parser);
    parser->has_ahead = false;
    return loc;
}

static inline bool parser_at(const Parser *parser, unsigned kind)
{
    return parser->token.kind == kind;
}

static inline bool parser_accept(Parser *parser, unsigned kind)
{
    if (!parser_at(parser, kind))
        return false;
    parser_advance(parser);
    return true;
}

static inline SourceLoc parser_expect(Parser *parser, TokenKind kind)
{
    if (UNLIKELY(!parser_at(parser, kind)))
        parser_fail_expected_token(parser, kind);
    return parser_advance(parser);
}

Identifier *parser_expect_identifier(Parser *parser);

/* The spelling of an identifier or keyword; "" for any other token. */
const char *parser_word(const Parser *parser);

bool parser_accept_word(Parser *parser, const char *word);

/* Skips to the parenthesis that closes one already passed, and stops at it. */
void parser_skip_arguments(Parser *parser);

/* Around each construct that can hold another of its kind, which is a member of Depths. */
#define PARSER_DESCEND(parser, kind) \
    job_check_depth((parser)->checker.job, (parser)->token.loc, ++(parser)->depths.kind, #kind)
#define PARSER_ASCEND(parser, kind) ((parser)->depths.kind--)

/* literals.c */

Expr *parse_number(Parser *parser);
Expr *parse_character(Parser *parser);
Expr *parse_string(Parser *parser);
Expr *parser_make_string(Parser *parser, const char *chars, size_t length, SourceLoc loc);

/* expression.c and extensions.c */

Expr *parse_expression(Parser *parser);
Expr *parse_assignment(Parser *parser);
Argument parse_argument(Parser *parser);

/* `what` names the constant for errors. */
Expr *parse_integer_constant(Parser *parser, const char *what);
uint64_t parse_count(Parser *parser, const char *what);

/* The type of the operand of sizeof or the like. */
Type *parse_operand_type(Parser *parser);

/* At a __builtin_ name that nothing declares; null if it is none of ours. */
Expr *parse_compiler_builtin(Parser *parser);
Expr *parse_selection_by_type(Parser *parser);

/* specifiers.c, tags.c and declarator.c */

static inline bool parser_starts_type(Parser *parser, const Token *token)
{
    if (token->kind != TOKEN_IDENTIFIER)
        return token->kind >= KEYWORD_VOID && token->kind <= KEYWORD_ATTRIBUTE;
    const Symbol *symbol = scope_find(&parser->checker, token->identifier);
    return symbol && (symbol->kind == SYMBOL_TYPEDEF || symbol->kind == SYMBOL_UNSUPPORTED_TYPE);
}

typedef struct Qualifiers {
    uint8_t bits;  /* Qualifier */
    uint8_t space; /* IrSpace */
} Qualifiers;

bool parse_qualifier(Parser *parser, Qualifiers *qualifiers);
Type *parser_qualify(Parser *parser, Type *type, Qualifiers qualifiers, SourceLoc loc);

/* Adds to `declaration`, which may have attributes already. */
void parse_specifiers(Parser *parser, Declaration *declaration);

Type *parse_record(Parser *parser);
Type *parse_enum(Parser *parser);

typedef enum Naming {
    NAME_REQUIRED,
    NAME_OPTIONAL,
    NAME_ABSENT,
} Naming;

/* Completes a declaration that holds its specifiers. */
void parse_declarator(Parser *parser, Declaration *declaration, Naming naming);
Type *parse_type_name(Parser *parser);

/* attributes.c */

void parse_attribute_lists(Parser *parser, Attributes *attributes);

static inline void parse_attributes(Parser *parser, Attributes *attributes)
{
    if (UNLIKELY(parser_at(parser, KEYWORD_ATTRIBUTE)))
        parse_attribute_lists(parser, attributes);
}

uint32_t parse_alignment(Parser *parser);

/* As IrBlock has it. */
uint16_t parse_unroll_count(Parser *parser);

/* pragma.c */

/* Returns the pragma's wish for the next loop, or 0. */
uint16_t parse_pragma(Parser *parser);

/* initializer.c */

/* A value of the type, or an array of a known length if the type leaves that open. */
Expr *parse_initializer(Parser *parser, Type *type);

/* declaration.c */

void parse_declaration(Parser *parser, const Attributes *leading);
void parse_static_assert(Parser *parser);

/* statement.c and labels.c */

Stmt *parser_append(Parser *parser, StmtKind kind, SourceLoc loc);
void parse_function_body(Parser *parser, Function *function);

/* At the brace. */
Expr *parse_statement_expression(Parser *parser);

/* Any labels and cases; returns whether there was one. */
bool parse_labels(Parser *parser);
void parse_goto(Parser *parser);
void parser_check_cases(Parser *parser, Control *selection);
void parser_begin_labels(Parser *parser);
void parser_end_labels(Parser *parser, Function *function);
