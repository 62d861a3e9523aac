/* The checked program, as the lowering gets it: every conversion is explicit, every operator is an
 * IR operation, and scalar constants are folded.
 *
 * Most of a large program is never lowered, so the tree is made to be small. Variables and small
 * constants are shared leaves without a location, an lvalue that stands where a value is wanted is
 * read with no node to say so, and blocks are flattened into lists of statements. */
#pragma once

#include "front/clc/type.h"

typedef struct Expr Expr;
typedef struct Stmt Stmt;
typedef struct Function Function;

typedef enum ExprKind {
    /* Designators of objects. Where `left` is a pointer, its pointee is meant. */
    EXPR_VARIABLE, /* symbol */
    EXPR_LITERAL,  /* symbol: a compound literal, initialised each time it is evaluated */
    EXPR_STRING,   /* chars, as many as the type says */
    EXPR_FIELD,    /* the part of left at offset */
    EXPR_INDEX,    /* left[right]; no right for *left */
    EXPR_SWIZZLE,  /* of left: lanes has four bits for each component */
    EXPR_LANE,     /* component right of left */

    EXPR_CONST,       /* bits of a scalar or pointer, zero-extended */
    EXPR_ADDRESS,     /* of left */
    EXPR_CONVERT,     /* left; a scalar of a vector's element type is repeated */
    EXPR_REINTERPRET, /* left */
    EXPR_UNARY,       /* op left */
    EXPR_BINARY,      /* left op right; comparing scalars gives a bool; ptradd counts elements */
    EXPR_LOGICAL,     /* the bools left and right, with IR_AND or IR_OR, cut short */
    EXPR_COMMA,       /* left, right */
    EXPR_CONDITIONAL, /* left ? operands[0] : operands[1], where left is a bool or a vector */
    EXPR_ASSIGN,      /* left = right */
    EXPR_UPDATE,      /* left = right, a binary operation whose left operand is left, converted */
    EXPR_VECTOR,      /* the components of count operands */
    EXPR_CALL,        /* callee with count operands */
    EXPR_BUILTIN,     /* builtin with count operands */
    EXPR_PRINTF,      /* format with count operands: those that aren't strings, then any extra */
    EXPR_STATEMENTS,  /* body, then right if there is one */
    EXPR_LIST,        /* an aggregate's initialiser: count items, and zeroes where there is none */
} ExprKind;

typedef enum ExprFlag {
    EXPR_IS_LVALUE = 1,
    EXPR_REPEATS_LANES = 2,    /* a swizzle that can't be assigned to */
    EXPR_SWAPPED = 4,          /* a binary operation that takes right as its first argument */
    EXPR_MAY_FUSE = 8,         /* a float sum or difference where contraction is on */
    EXPR_POSTFIX = 16,         /* an update that yields the old value */
    EXPR_NEVER_RETURNS = 32,   /* __builtin_unreachable() */
    EXPR_HAS_DESIGNATORS = 64, /* a list whose items may be out of order */
} ExprFlag;

/* The cost of what has an effect or may fault, and so is evaluated only where the source says. */
#define COST_UNSAFE UINT8_MAX

/* Later items overwrite earlier ones. */
typedef struct ListItem {
    Expr *value;
    uint32_t offset;
} ListItem;

struct Expr {
    uint8_t kind;  /* ExprKind */
    uint8_t op;    /* IrOp */
    uint8_t flags; /* ExprFlag */
    uint8_t cost;  /* roughly the operations that it takes */
    SourceLoc loc;
    Type *type; /* an lvalue's has the object's qualifiers and space */
    union {
        Expr *left;
        uint64_t bits;
        Symbol *symbol;
        const char *chars;
        Function *callee;
        const StdOverload *builtin;
        const IrPrintfFormat *format;
        Stmt *body;
        ListItem *items;
    };
    union {
        Expr *right;
        uint64_t lanes;
        uint32_t offset, count;
    };
    Expr *operands[];
};

static inline bool expr_is_designator(const Expr *expr)
{
    return expr->kind <= EXPR_LANE;
}

static inline unsigned swizzle_lane(uint64_t lanes, unsigned component)
{
    return (lanes >> (4 * component)) & 15;
}

typedef enum StmtKind {
    STMT_EXPRESSION,  /* expr */
    STMT_DECLARATION, /* variable, a private one */
    STMT_RETURN,      /* expr, or none */
    STMT_LABEL,       /* label; cases too */
    STMT_GOTO,        /* label */
    STMT_BREAK,
    STMT_CONTINUE,
    STMT_IF, /* the rest have a control */
    STMT_WHILE,
    STMT_DO,
    STMT_SWITCH,
} StmtKind;

typedef struct Case {
    uint64_t value;
    uint32_t label;
    SourceLoc loc;
} Case;

typedef struct Control {
    Expr *condition; /* a bool, but for a switch */
    Stmt *body;
    union {
        Stmt *otherwise;
        struct {
            Expr *step;
            uint16_t unroll; /* as IrBlock has it */
        };
        struct {
            ARRAY(Case) cases;
            uint32_t default_label; /* 0 for none */
        };
    };
} Control;

struct Stmt {
    uint8_t kind;   /* StmtKind */
    bool has_label; /* a jump from outside may land in it */
    SourceLoc loc;
    Stmt *next;
    union {
        Expr *expr;
        Symbol *variable;
        Control *control;
        uint32_t label; /* numbered from 1 in each function */
    };
};

typedef enum SymbolKind {
    SYMBOL_VARIABLE,
    SYMBOL_ENUMERATOR,
    SYMBOL_TYPEDEF,
    SYMBOL_TAG,
    SYMBOL_UNSUPPORTED_TYPE, /* image2d_t */
    /* What may be called. */
    SYMBOL_FUNCTION,
    SYMBOL_BUILTIN,
    SYMBOL_REINTERPRET, /* as_TYPE */
    SYMBOL_PRINTF,
} SymbolKind;

struct Symbol {
    uint8_t kind; /* SymbolKind */
    bool is_predeclared : 1;
    bool is_defined : 1;   /* a variable that isn't only `extern` */
    bool is_static : 1;    /* a variable of the file that other programs can't name */
    bool is_assigned : 1;  /* apart from its initialiser */
    bool is_exposed : 1;   /* a pointer to it, or into it, is made */
    bool is_foldable : 1;  /* its initialiser stands in for reads of it */
    bool is_table : 1;     /* a private aggregate whose initialiser is constant */
    bool is_size_type : 1; /* size_t and its kin, which kernels can't take */
    bool is_borrowed : 1;  /* the lowering's: a struct parameter that stays where it arrived */
    uint16_t depth;        /* of its scope; 0 for the file */
    SourceLoc loc;
    Identifier *name;
    Type *type;
    Symbol *shadowed;
    Expr *reference; /* the leaf that stands for a variable or enumerator */
    union {
        Expr *initializer;
        Symbol *spelt_with; /* the typedef in a parameter's declaration */
        Function *function; /* the first overload */
        StdName builtin;
        const char *feature; /* that an unsupported type belongs to */
    };
    /* The lowering's: a private variable's first IrVariable or its address, and for which of the
     * functions lowered that holds. */
    uint32_t storage, epoch;
};

typedef struct CallSite {
    Function *callee;
    SourceLoc loc;
} CallSite;

struct Function {
    Identifier *name;
    Type *type; /* the definition's, once there is one */
    SourceLoc loc;
    bool is_defined, is_kernel, is_overloadable, is_static, is_exported;
    uint8_t inlining; /* IrInlining */
    uint8_t visit;    /* the search for recursion's */
    Function *next_overload;
    Function *last_caller;
    ARRAY(CallSite) calls; /* the first of each callee */
    KernelSignature *signature;
    Stmt *body;
    SourceLoc end;
    uint32_t label_count;
    uint64_t *backward_labels; /* the set of those that a later goto names */
};

typedef Function *FunctionRef;

typedef Symbol *SymbolRef;

typedef struct Program {
    Types types;
    ARRAY(FunctionRef) definitions;
    ARRAY(SymbolRef) exported_variables;
} Program;
