/* The language's rules. The parser hands each construct over as it is read, and gets back a checked
 * node. The first error fails the job. Leaves have no location, so callers give one. */
#pragma once

#include "front/clc/ast.h"

#define SHARED_INTEGERS 256

/* Keeps a rare path out of a hot function, which then has fewer registers to save. */
#define NOINLINE __attribute__((noinline))

typedef struct Checker {
    Job *job;
    Arena *arena;
    const Options *options;
    Program *program;
    Types *types;
    Function *function; /* the one being defined */
    ARRAY(Symbol *) bindings;
    uint16_t depth;
    bool may_contract, allows_half;
    Expr *integers[2][SHARED_INTEGERS]; /* int and uint */
} Checker;

#define CHECK_FAIL(checker, loc, ...) job_fail((checker)->job, loc, __VA_ARGS__)
#define CHECK_WARN(checker, loc, ...) \
    diagnose(&(checker)->job->diagnostics, SEVERITY_WARNING, loc, __VA_ARGS__)

static inline bool has_generic_space(const Checker *checker)
{
    return checker->options->language_version >= 200;
}

static inline Type *checker_scalar(const Checker *checker, ScalarKind kind)
{
    return type_scalar(checker->types, kind);
}

/* The text of a type without its outermost qualifiers. */
static inline const char *checker_text(const Checker *checker, const Type *type)
{
    return type_text(checker->types, type->plain);
}

static inline unsigned cost_sum(unsigned a, unsigned b)
{
    return MIN(a + b, COST_UNSAFE);
}

/* A node that is unsafe to speculate until the caller says otherwise. */
static inline Expr *expr_with_operands(Checker *checker, ExprKind kind, Type *type, SourceLoc loc,
                                       uint32_t count)
{
    Expr *expr = arena_alloc(checker->arena, sizeof(Expr) + count * sizeof(Expr *));
    *expr = (Expr){.kind = kind, .cost = COST_UNSAFE, .loc = loc, .type = type};
    return expr;
}

static inline Expr *expr_create(Checker *checker, ExprKind kind, Type *type, SourceLoc loc)
{
    return expr_with_operands(checker, kind, type, loc, 0);
}

/* A constant subscript within an array's bounds. */
static inline bool expr_is_fixed_element(const Expr *expr)
{
    return expr->kind == EXPR_INDEX && expr->left->type->kind == TYPE_ARRAY && expr->right &&
           expr->right->kind == EXPR_CONST && expr->right->bits < expr->left->type->length;
}

/* An expression and where it starts. */
typedef struct Argument {
    Expr *value;
    SourceLoc loc;
} Argument;

/* constant.c */

Expr *check_constant(Checker *checker, Type *type, uint64_t bits);
Expr *check_float_constant(Checker *checker, ScalarKind kind, double value);
Expr *check_fold_conversion(Checker *checker, const Expr *constant, Type *to);
bool expr_is_null_pointer(const Checker *checker, const Expr *expr);

/* A constant's value, extended as its type says. */
int64_t expr_integer(const Expr *constant);

/* The constant that the expression must be. `what` names it for the error. */
Expr *check_integer_constant(Checker *checker, Expr *expr, SourceLoc loc, const char *what);

/* The initial value of a constant variable or of a part of one, if that is plain to see; else the
 * expression itself. */
Expr *check_known_value(Expr *expr);

/* Whether the value is known before the program runs. */
bool check_is_static(Checker *checker, const Expr *expr);

/* convert.c */

Expr *check_value_slow(Checker *checker, Expr *expr, SourceLoc loc);

static inline bool expr_is_ready(const Expr *expr)
{
    return expr->type->components && expr->type->scalar != SCALAR_F16 &&
           expr->type->space != IR_SPACE_CONSTANT &&
           !(expr->kind == EXPR_VARIABLE && expr->symbol->is_foldable);
}

/* The expression as an operand: an array decays, and a named constant folds. */
static inline Expr *check_value(Checker *checker, Expr *expr, SourceLoc loc)
{
    return LIKELY(expr_is_ready(expr)) ? expr : check_value_slow(checker, expr, loc);
}

/* Converts a value, which the caller knows to be allowed. */
Expr *check_convert(Checker *checker, Expr *value, Type *to, SourceLoc loc);

Type *check_promoted_type(const Checker *checker, Type *type);
Expr *check_promote(Checker *checker, Expr *value, SourceLoc loc);

/* A scalar or pointer as a bool. */
Expr *check_condition(Checker *checker, Expr *expr, SourceLoc loc);

Expr *check_implicit_slow(Checker *checker, Expr *expr, Type *to, SourceLoc loc,
                          const char *action);

/* Converts as assignment does. `action` ends the message "cannot convert ... in". */
static inline Expr *check_implicit(Checker *checker, Expr *expr, Type *to, SourceLoc loc,
                                   const char *action)
{
    if (LIKELY(expr->type->plain == to->plain && expr_is_ready(expr)))
        return expr;
    return check_implicit_slow(checker, expr, to, loc, action);
}

Expr *check_cast(Checker *checker, Expr *expr, Type *to, SourceLoc loc);
Expr *check_reinterpret(Checker *checker, Expr *expr, Type *to, SourceLoc loc);
Expr *check_vector_literal(Checker *checker, Type *type, const Argument *parts, uint32_t count,
                           SourceLoc loc);

/* Best first, as overload resolution orders them. */
typedef enum Conversion {
    CONVERSION_EXACT,
    CONVERSION_ADDS_QUALIFIERS,
    CONVERSION_PROMOTES,
    CONVERSION_STANDARD,
    CONVERSION_WIDENS,
    CONVERSION_DROPS_QUALIFIERS,
    CONVERSION_CHANGES_SIGN,
    CONVERSION_CHANGES_POINTEE,
    CONVERSION_NONE,
} Conversion;

Conversion check_classify(const Checker *checker, const Expr *value, const Type *to);

static inline bool space_contains(IrSpace outer, IrSpace inner)
{
    return outer == inner || (outer == IR_SPACE_GENERIC && inner != IR_SPACE_CONSTANT);
}

/* operators.c */

Expr *check_unary(Checker *checker, TokenKind op, Expr *operand, SourceLoc loc);
Expr *check_binary(Checker *checker, TokenKind op, Expr *left, Expr *right, SourceLoc loc);
Expr *check_comma(Checker *checker, Expr *left, Expr *right, SourceLoc loc);
Expr *check_conditional(Checker *checker, Expr *condition, Expr *if_true, Expr *if_false,
                        SourceLoc loc);

/* access.c */

Expr *check_variable(Checker *checker, Symbol *variable);
Expr *check_address(Checker *checker, Expr *object, SourceLoc loc);
Expr *check_decay(Checker *checker, Expr *array, SourceLoc loc);
Expr *check_dereference(Checker *checker, Expr *pointer, SourceLoc loc);
Expr *check_subscript(Checker *checker, Expr *base, Expr *index, SourceLoc loc);
Expr *check_member(Checker *checker, Expr *base, bool is_arrow, Identifier *name, SourceLoc loc);
Expr *check_assign(Checker *checker, Expr *target, Expr *value, SourceLoc loc);

/* `target op= value`. */
Expr *check_update(Checker *checker, TokenKind op, Expr *target, Expr *value, SourceLoc loc);
Expr *check_increment(Checker *checker, TokenKind op, Expr *target, bool is_postfix, SourceLoc loc);

/* A pointer that arithmetic may be done on. */
void check_steppable(Checker *checker, const Type *pointer, SourceLoc loc);

/* swizzle.c */

Expr *check_swizzle(Checker *checker, Expr *vector, const Identifier *name, SourceLoc loc);
Expr *check_lane(Checker *checker, Expr *vector, Expr *index, SourceLoc loc);

/* call.c and printf.c */

Expr *check_call(Checker *checker, const Symbol *callee, Argument *args, uint32_t count,
                 SourceLoc loc);
Expr *check_printf(Checker *checker, const Argument *args, uint32_t count, SourceLoc loc);
void check_no_recursion(Checker *checker);

/* scope.c */

/* Returns what to give scope_leave(). */
uint32_t scope_enter(Checker *checker, SourceLoc loc);
void scope_leave(Checker *checker, uint32_t mark);

Symbol *symbol_create(Checker *checker, SymbolKind kind, Identifier *name, Type *type,
                      SourceLoc loc);

/* Makes the symbol visible in the innermost scope, which must not have its name yet. */
void scope_bind(Checker *checker, Symbol *symbol);

_Noreturn void check_fail_redeclared(Checker *checker, const Symbol *earlier, SourceLoc loc,
                                     const char *problem);

/* predeclared.c */

/* Declares the name if the language knows it, and returns its symbol or null. */
Symbol *scope_predeclare(Checker *checker, Identifier *name);

static inline Symbol *scope_find(Checker *checker, Identifier *name)
{
    return LIKELY(name->symbol) ? name->symbol : scope_predeclare(checker, name);
}

/* declare.c */

typedef enum StorageClass {
    STORAGE_NONE,
    STORAGE_TYPEDEF,
    STORAGE_EXTERN,
    STORAGE_STATIC,
} StorageClass;

typedef struct Attributes {
    KernelSignature *kernel; /* holds those that only a kernel may have */
    uint32_t align;
    uint16_t unroll;
    uint8_t vector_length;
    uint8_t inlining; /* IrInlining */
    bool is_packed, is_overloadable;
} Attributes;

typedef struct Declaration {
    Identifier *name;
    Type *type;
    Symbol *spelt_with; /* the typedef among the specifiers */
    SourceLoc loc;
    uint8_t storage; /* StorageClass */
    bool is_kernel, is_inline;
    bool is_printf; /* a prototype of it, which adds nothing */
    Attributes attributes;
} Declaration;

Type *check_array_type(Checker *checker, Type *element, uint64_t length, bool is_complete,
                       SourceLoc loc);
void check_typedef(Checker *checker, const Declaration *declaration);
Symbol *check_parameter(Checker *checker, const Declaration *declaration);
Function *check_function(Checker *checker, const Declaration *declaration);
void check_function_definition(Checker *checker, Function *function,
                               const Declaration *declaration);

/* A variable is in scope in its own initialiser, so it is declared in two steps. */
Symbol *check_variable_begin(Checker *checker, const Declaration *declaration);
void check_variable_end(Checker *checker, Symbol *variable, const Declaration *declaration,
                        Argument initializer);

Expr *check_compound_literal(Checker *checker, Type *type, Expr *initializer, SourceLoc loc);

/* record.c */

void check_field(Checker *checker, Record *record, const Declaration *declaration);

/* `pack` is the limit that #pragma pack sets on alignments, or 0. */
void check_record_layout(Checker *checker, Type *type, const Attributes *attributes, uint32_t pack,
                         SourceLoc loc);

/* The field of that name, or the anonymous one that has it. */
const Field *check_find_field(Checker *checker, const Type *type, const Identifier *name,
                              SourceLoc loc);

/* returns.c */

/* Warns of a function with a result that plainly may end without one. */
void check_returns(Checker *checker, const Function *function);

/* kernel.c */

/* Enforces the rules for kernels, and fills in the signature's name and arguments. */
void check_kernel(Checker *checker, Function *kernel, const Declaration *declaration);
