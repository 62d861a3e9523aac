/* What the files of this folder share. There is no syntax tree: one sweep notes where each
 * definition starts, and the text of those that a kernel reaches goes straight to the IR builder.
 *
 * A value is a flat list of IR scalars. An integer of an odd width sits zero-extended in the next
 * larger IR type, and one of more than 64 bits is a list of b64 limbs, lowest first. */
#pragma once

#include "base/buffer.h"
#include "front/stdlib/stdlib.h"
#include "ir/cfg.h"

/* Any other character is a token whose kind is that character. */
typedef enum TokenKind {
    TOKEN_END = 256,
    TOKEN_WORD,
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_BYTES,    /* c"..." */
    TOKEN_LABEL,    /* name: */
    TOKEN_LOCAL,    /* %name */
    TOKEN_GLOBAL,   /* @name */
    TOKEN_METADATA, /* !name, or the ! alone */
    TOKEN_GROUP,    /* #name */
} TokenKind;

typedef struct Token {
    unsigned kind;
    bool starts_line;
    const char *start, *end;
    const char *text; /* without sigil, quotes or colon */
    uint32_t length;
} Token;

typedef char Word[24];

typedef enum TypeKind {
    TYPE_VOID,
    TYPE_OPAQUE, /* anything else without a size */
    TYPE_INTEGER,
    TYPE_FLOAT,
    TYPE_POINTER,
    TYPE_VECTOR,
    TYPE_ARRAY,
    TYPE_STRUCT,
} TypeKind;

/* amdgcn's constant pointers also reach things that aren't plain memory to us. Such a pointer has
 * a type of its own, and can only be moved and read through. */
typedef enum View {
    VIEW_MEMORY,
    VIEW_ARGUMENT,        /* a kernel's byref argument */
    VIEW_DISPATCH_PACKET, /* in these two, the pointer's value is an offset */
    VIEW_IMPLICIT_ARGUMENTS,
} View;

typedef struct Type Type;

typedef struct Member {
    const Type *type;
    uint64_t offset, first_scalar;
} Member;

/* Equal types are one object. Pointers differ only by their space and view. */
struct Type {
    TypeKind kind;
    uint32_t id;
    uint32_t bits;  /* of an integer, float or pointer, as LLVM sees it */
    uint32_t count; /* of elements or members; 1 for a scalar */
    uint32_t align;
    unsigned depth; /* of arrays and structures in each other */
    uint64_t size, scalars;
    IrType held_in; /* for a scalar or a vector */
    IrSpace space;
    View view;
    const Type *element; /* of a vector or array; a scalar is its own */
    const Member *members;
};

typedef struct Value {
    const Type *type;
    IrValue *scalars;
} Value;

typedef struct Attributes {
    uint32_t align;
    const Type *by_value, *by_reference;
} Attributes;

typedef struct Parameter {
    const Type *type;
    Attributes attributes;
    Token name;
} Parameter;

typedef struct Header {
    Token name;
    const Type *result;
    ARRAY(Parameter) parameters;
    IrInlining inlining;
    bool flushes_denormals;
    const char *attachments, *body;
} Header;

/* Whatever has a name. Each table uses the fields that concern it. */
typedef struct Symbol {
    Token name;
    const char *definition; /* where its text starts */
    bool is_function, has_body;
    uint32_t index; /* of the IR global or function plus one, or of the block */
    const Header *header;
    Value value; /* of a local, which `index` says the block of; a named type is `value.type` */
} Symbol;

typedef struct Table {
    Map by_hash;
    ARRAY(Symbol *) symbols;
} Table;

typedef struct PendingFunction {
    const Header *header;
    IrFunction *function;
} PendingFunction;

/* What follows an instruction's operands. */
typedef struct Tail {
    uint32_t align;
    bool is_inexact;
    Token loop;
} Tail;

typedef struct Block Block;

/* The function being read. */
typedef struct Body {
    Arena *arena;
    const Header *header;
    IrVariables *variables;
    IrValue result_address;
    Table locals, labels;
    ARRAY(Block *) blocks; /* by the numbers that the IR has for them too */
    IrDominance dominance;
    IrBlockId current;
} Body;

typedef struct Reader {
    Job *job;
    Arena *arena;
    const char *text, *end;
    SourceLoc start;
    Token token;
    unsigned type_depth, constant_depth; /* of what is being read */

    bool is_amdgcn;
    Options options;
    Table named_types, globals, groups, metadata;
    Map type_ids, member_lists;
    ARRAY(const Type *) types;

    IrModule *module;
    StdLibrary *library;
    ARRAY(PendingFunction) pending;
    Body body;
    IrBuilder builder;
} Reader;

typedef struct Argument {
    Value value;
    uint32_t align;
} Argument;

typedef struct Call {
    Token callee;
    const Type *result;
    ARRAY(Argument) arguments;
    unsigned flags; /* IrFlag */
} Call;

/* lexer.c */
Token llvm_next(Reader *reader);                       /* returns the token that it leaves */
const char *llvm_seek(Reader *reader, const char *to); /* returns where to seek to come back */
void llvm_skip_line(Reader *reader);
void llvm_skip_item(Reader *reader); /* a token, or brackets with all that they hold */
bool llvm_accept(Reader *reader, unsigned kind);
bool llvm_accept_word(Reader *reader, const char *word);
Token llvm_expect(Reader *reader, unsigned kind, const char *what);
void llvm_expect_mark(Reader *reader, char mark);
void llvm_expect_word(Reader *reader, const char *word);
_Noreturn void llvm_expected(Reader *reader, const char *what);
uint64_t llvm_read_count(Reader *reader, uint64_t limit);
uint32_t llvm_read_alignment(Reader *reader);
int llvm_find_word(Token token, const Word *words, size_t count); /* -1 if absent */
Buffer llvm_unescape(Arena *arena, Token token);
Symbol *llvm_symbol(Arena *arena, Table *table, Token name); /* added if new */

#define FIND_WORD(token, words) llvm_find_word(token, words, COUNT_OF(words))
#define SPELLING(token) (int)MIN((token).end - (token).start, 200), (token).start /* for %.*s */
#define FAIL_AT(reader, token, ...) job_fail((reader)->job, llvm_loc(reader, token), __VA_ARGS__)

/* At the instruction being read. */
#define FAIL(reader, ...) job_fail((reader)->job, (reader)->builder.loc, __VA_ARGS__)

static inline SourceLoc llvm_loc(const Reader *reader, Token token)
{
    return reader->start + (SourceLoc)(token.start - reader->text);
}

static inline bool llvm_spells(Token token, const char *text)
{
    return token.length == strlen(text) && !memcmp(token.text, text, token.length);
}

static inline bool llvm_at_word(const Reader *reader, const char *word)
{
    return reader->token.kind == TOKEN_WORD && llvm_spells(reader->token, word);
}

static inline bool llvm_at_line_end(const Reader *reader)
{
    return reader->token.starts_line || reader->token.kind == TOKEN_END;
}

static inline void llvm_require(Reader *reader, bool holds, const char *problem)
{
    if (!holds)
        FAIL(reader, "%s", problem);
}

/* types.c */
const Type *llvm_unsized_type(Reader *reader, TypeKind kind);
const Type *llvm_integer_type(Reader *reader, uint32_t bits);
const Type *llvm_pointer_type(Reader *reader, IrSpace space, View view);
const Type *llvm_vector_type(Reader *reader, const Type *element, uint64_t count);
const Type *llvm_struct_type(Reader *reader, const Type *const *members, uint32_t count,
                             bool is_packed);
const Type *llvm_shaped_like(Reader *reader, const Type *shape, const Type *element);
bool llvm_at_type(const Reader *reader);
const Type *llvm_read_type(Reader *reader);
const Type *llvm_read_sized_type(Reader *reader);
IrSpace llvm_read_space(Reader *reader); /* an optional addrspace(N) */
Member llvm_member(const Type *type, uint32_t index);
IrType llvm_scalar_type(const Type *type, uint64_t index);
ScalarKind llvm_scalar_kind(const Type *type, bool is_signed); /* none for an odd width */

static inline bool llvm_is_aggregate(const Type *type)
{
    return type->kind >= TYPE_ARRAY;
}

/* Whether it is a scalar of that kind, or a vector of such. */
static inline bool llvm_is_made_of(const Type *type, TypeKind kind)
{
    return (type->kind == TYPE_VECTOR ? type->element : type)->kind == kind;
}

static inline bool llvm_is_integer(const Type *type, uint32_t bits)
{
    return type->kind == TYPE_INTEGER && type->bits == bits;
}

/* module.c */
const char *llvm_definition(Reader *reader, Table *table, Token name);
const char *llvm_enter_node(Reader *reader, Token name); /* seeks to its first operand */
Attributes llvm_read_attributes(Reader *reader);
unsigned llvm_read_flags(Reader *reader);
Tail llvm_read_tail(Reader *reader);

/* values.c */
Value llvm_new_value(Reader *reader, const Type *type);
Value llvm_nothing(Reader *reader); /* of type void */
Value llvm_zero(Reader *reader, const Type *type);
Value llvm_scalar(Reader *reader, const Type *type, IrValue scalar);
Value llvm_part(Value whole, uint32_t index); /* a member or lane; a scalar is its only lane */
void llvm_set_part(Value whole, uint32_t index, Value part);
void llvm_define(Reader *reader, Token name, Value value);
Value llvm_read_value(Reader *reader, const Type *type);
Value llvm_read_value_or_view(Reader *reader, const Type *type);
Value llvm_read_operand(Reader *reader); /* a type and a value */
Value llvm_read_operand_or_view(Reader *reader);
bool llvm_is_constant(Reader *reader, IrValue value, uint64_t *bits);
bool llvm_open_list(Reader *reader, const Type *type);
void llvm_close_list(Reader *reader, const Type *type, bool is_packed);

/* globals.c */
Value llvm_global_address(Reader *reader, Token name);
const char *llvm_constant_string(Reader *reader, Value pointer); /* null if it isn't one */

/* functions.c and kernels.c */
const Header *llvm_header(Reader *reader, Symbol *function);
void llvm_add_kernel(Reader *reader, Symbol *kernel);
KernelSignature *llvm_kernel_signature(Reader *reader, const Header *header);
Value llvm_call_function(Reader *reader, Symbol *callee, const Call *call);
void llvm_return(Reader *reader, Value result);
void llvm_read_function(Reader *reader, PendingFunction pending);

/* blocks.c */
void llvm_find_blocks(Reader *reader);
void llvm_read_blocks(Reader *reader);

/* instructions.c. A constant expression has its operands in parentheses. */
Value llvm_read_operation(Reader *reader, bool is_constant);
bool llvm_at_constant_expression(const Reader *reader);
IrValue llvm_float_operation(Reader *reader, IrOp op, unsigned flags, IrValue a, IrValue b,
                             IrValue c);

/* integers.c */
IrValue llvm_widen(Reader *reader, Value integer, bool is_signed); /* fills its IR type; not b1 */
Value llvm_narrow(Reader *reader, const Type *type, IrValue value);
Value llvm_reinterpret(Reader *reader, Value value, const Type *type); /* cuts, or adds zeroes */
Value llvm_resize(Reader *reader, Value integer, const Type *type, bool is_signed);
Value llvm_integer_operation(Reader *reader, IrOp op, unsigned flags, Value a, Value b);
IrValue llvm_compare_integers(Reader *reader, IrOp op, Value a, Value b);
Value llvm_select(Reader *reader, IrValue condition, Value if_true, Value if_false);

/* pointers.c */
uint64_t llvm_null(const Reader *reader, IrSpace space);
Value llvm_pointer_to_integer(Reader *reader, Value pointer);
Value llvm_integer_to_pointer(Reader *reader, Value integer, const Type *type);
Value llvm_cast_space(Reader *reader, Value pointer, const Type *type);
Value llvm_read_element_pointer(Reader *reader);

/* memory.c */
IrPointer llvm_pointer(Reader *reader, Value pointer, uint32_t align);
IrPointer llvm_writable_pointer(Reader *reader, Value pointer, uint32_t align);
IrPointer llvm_new_slot(Reader *reader, uint64_t size, uint32_t align);
Value llvm_load(Reader *reader, IrPointer from, const Type *type);
void llvm_store(Reader *reader, IrPointer to, Value value);
Value llvm_read_alloca(Reader *reader);
Value llvm_read_load(Reader *reader);
void llvm_read_store(Reader *reader);
void llvm_move_memory(Reader *reader, const Call *call, bool may_overlap);

/* atomics.c */
typedef struct Ordering {
    bool acquires, releases;
    uint32_t fence; /* IrFenceFlags */
} Ordering;

Ordering llvm_read_ordering(Reader *reader);
Value llvm_atomic(Reader *reader, IrAtomicOp op, Value pointer, Value operand, Ordering ordering);
Value llvm_read_atomic_update(Reader *reader);
Value llvm_read_compare_exchange(Reader *reader);
void llvm_read_fence(Reader *reader);

/* calls.c, builtins.c, intrinsics.c and amdgcn.c */
Value llvm_read_call(Reader *reader, unsigned flags);
Value llvm_call_on_lanes(Reader *reader, const Call *call, const char *builtin);
void llvm_check_call(Reader *reader, const Call *call, bool fits);
Value llvm_call_mangled(Reader *reader, const Call *call);
Value llvm_call_intrinsic(Reader *reader, const Call *call);
Value llvm_call_amdgcn(Reader *reader, const Call *call);
Value llvm_load_launch_field(Reader *reader, Value pointer, const Type *type);
int llvm_find_intrinsic(const Call *call, const char *prefix, const void *rows, size_t row_size,
                        size_t count);
_Noreturn void llvm_unknown_intrinsic(Reader *reader, const Call *call);

/* Each row starts with its name. */
#define FIND_INTRINSIC(call, prefix, rows) \
    llvm_find_intrinsic(call, prefix, rows, sizeof(rows)[0], COUNT_OF(rows))

static inline Value llvm_argument(const Call *call, uint32_t index)
{
    return call->arguments.items[index].value;
}
