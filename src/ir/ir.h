/* The SSA IR that every front end makes and every target takes. ops.def lists the operations.
 *
 * A value is a scalar, and its type is only a size: the operation says whether the bits are an
 * integer, a float or an address. Front ends take vectors apart. A load or call may have several
 * results of one type, which only `extract` reads. There are no use lists; a pass sweeps the
 * function in order, and maps old values to new. */
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "ir/kernel.h"

typedef uint32_t IrValue;   /* an instruction of a function; 0 is none */
typedef uint32_t IrBlockId; /* a block of a function; 0 is none */

#define IR_ENTRY_BLOCK ((IrBlockId)1) /* has no predecessor */
#define IR_MAX_WIDTH 16

typedef enum IrType {
    IR_VOID,
    IR_B1,
    IR_B8,
    IR_B16,
    IR_B32,
    IR_B64,
} IrType;

typedef enum IrOpProperty {
    IR_FLOATING = 1 << 0,   /* stands in no block, and is available everywhere */
    IR_PURE = 1 << 1,       /* may be numbered, moved, speculated and dropped */
    IR_EFFECT = 1 << 2,     /* stays, used or not */
    IR_CONVERGENT = 1 << 3, /* depends on which lanes run it together */
    IR_TERMINATOR = 1 << 4,
    IR_COMMUTATIVE = 1 << 5, /* in its first two arguments */
    IR_COMPARISON = 1 << 6,
    IR_CONVERSION = 1 << 7, /* the result's type doesn't follow from the arguments' */
    IR_FLOAT = 1 << 8,
} IrOpProperty;

typedef enum IrOp {
#define IR_OP(name, text, arguments, properties) IR_##name,
#include "ir/ops.def"
#undef IR_OP
    IR_OP_COUNT
} IrOp;

typedef struct IrOpInfo {
    char name[13];
    int8_t arg_count;
    uint16_t properties;
} IrOpInfo;

extern const IrOpInfo ir_ops[IR_OP_COUNT];

typedef enum IrFlag {
    /* add, sub, mul, shl: the result is some value if it would wrap, and that is never relied on.
     */
    IR_NO_SIGNED_WRAP = 1 << 0,
    IR_NO_UNSIGNED_WRAP = 1 << 1,
    IR_INEXACT = 1 << 2,   /* b32 fdiv and fsqrt: may be 2.5 and 3 ULP off */
    IR_FAST = 1 << 3,      /* floats: may be rearranged; no NaN, infinity or signed zero matters */
    IR_CONTRACT = 1 << 4,  /* fadd, fsub: may fuse with an fmul that has the flag too */
    IR_VOLATILE = 1 << 5,  /* load, store */
    IR_INVARIANT = 1 << 6, /* load: nothing that the kernel did before can have changed the bytes */
} IrFlag;

typedef enum IrSpace {
    IR_SPACE_PRIVATE,
    IR_SPACE_LOCAL,
    IR_SPACE_GLOBAL,
    IR_SPACE_CONSTANT,
    IR_SPACE_ARGUMENT, /* a kernel's vectors and structures passed by value; read only */
    IR_SPACE_GENERIC,  /* resolved to one of the first three before selection */
    IR_SPACE_COUNT
} IrSpace;

typedef enum IrAtomicOp {
    IR_ATOMIC_ADD,
    IR_ATOMIC_SUB,
    IR_ATOMIC_AND,
    IR_ATOMIC_OR,
    IR_ATOMIC_XOR,
    IR_ATOMIC_UMIN,
    IR_ATOMIC_UMAX,
    IR_ATOMIC_SMIN,
    IR_ATOMIC_SMAX,
    IR_ATOMIC_XCHG,
    IR_ATOMIC_CMPXCHG,
    IR_ATOMIC_OP_COUNT
} IrAtomicOp;

typedef enum IrFenceFlags {
    IR_FENCE_LOCAL = 1,
    IR_FENCE_GLOBAL = 2,
    IR_FENCE_DEVICE = 4, /* orders for the whole device, and not only the work-group */
} IrFenceFlags;

/* All b32 but the b64 offsets and addresses. A dimension is added to the first of three. Groups are
 * all of one size, and a launch has fewer than 2^32 work-items in each dimension. */
typedef enum IrSystemValue {
    IR_LOCAL_ID = 0,
    IR_GROUP_ID = 3,
    IR_LOCAL_SIZE = 6,
    IR_GROUP_COUNT = 9,
    IR_GLOBAL_OFFSET = 12,
    IR_WORK_DIMENSIONS = 15,
    IR_SUBGROUP_LANE,
    IR_SUBGROUP_WIDTH, /* a group's work-items fill subgroups of this size in order, x fastest */
    IR_PRINTF_BUFFER,
    IR_PRINTF_STRINGS, /* where the host has the formats, if its runtime wants addresses */
    IR_SYSTEM_VALUE_COUNT
} IrSystemValue;

typedef struct IrAccess {
    uint8_t space;      /* IrSpace */
    uint8_t align_log2; /* of the address */
    uint8_t atomic;     /* IrAtomicOp */
    uint8_t unused;
} IrAccess;

#define IR_INLINE_ARGS 3

typedef struct IrInst {
    uint8_t op;    /* IrOp */
    uint8_t type;  /* IrType of the result; IR_VOID if there is none */
    uint8_t width; /* components loaded, stored or returned by a call; 1 otherwise */
    uint8_t flags; /* IrFlag */
    uint32_t arg_count;
    IrBlockId block;
    SourceLoc loc;
    union {
        struct {
            IrValue args[IR_INLINE_ARGS]; /* direct only if arg_count allows; else see ir_args() */
            union {
                uint32_t index;
                IrAccess access;
            };
        };
        IrValue *many_args;
        uint64_t bits; /* of a constant, zero-extended */
    };
} IrInst;

#define IR_UNROLL_FULLY UINT16_MAX

typedef struct IrBlock {
    U32Array insts; /* phis first, a terminator last */
    U32Array preds; /* no block twice */
    IrBlockId succs[2];
    uint16_t
        unroll; /* on a loop's header, the source's wish: 0 for none, 1 for never, or a count */
} IrBlock;

#define IR_UNNAMED_SLOT "temporary"

typedef struct IrSlot {
    const char *name;
    uint32_t size, align;
    SourceLoc loc;
    uint32_t origin; /* if not 0, shared by the inlined copies of one variable */
} IrSlot;

/* A source variable. See names.h. */
typedef struct IrName {
    const char *text; /* null for none; the same pointer for each of the variable's values */
    SourceLoc loc;
    bool is_aggregate;
} IrName;

typedef enum IrInlining {
    IR_INLINE_DEFAULT,
    IR_INLINE_ALWAYS,
    IR_INLINE_NEVER,
} IrInlining;

typedef struct IrModule IrModule;

typedef struct IrFunction {
    Arena *arena; /* its own, so that a rewritten function's memory can go back */
    const IrModule *module;
    const char *name;
    SourceLoc loc;
    /* A kernel has one parameter for each argument: the pointer or scalar itself, or the address,
     * in IR_SPACE_ARGUMENT, of a vector or structure. Kernels are never called. */
    const KernelSignature *kernel;
    U32Array params;
    uint8_t return_type, return_width;
    uint8_t inlining; /* IrInlining */
    bool is_internal; /* other modules can't call it */
    /* The optimiser finds these two, which count its callees too. A quiet function writes only
     * private memory, and never synchronises. */
    bool is_quiet, has_barrier;
    ARRAY(IrInst) insts;   /* by IrValue; adding one moves them all */
    ARRAY(IrBlock) blocks; /* by IrBlockId; none for a function that is only declared */
    ARRAY(IrSlot) slots;
    ARRAY(IrName) names;      /* by IrValue; may be shorter */
    Map floating[IR_B64 + 2]; /* finds each floating value, so that equal ones are one */
} IrFunction;

typedef ARRAY(IrFunction *) IrFunctions;

/* The 8 bytes at `offset` hold the address of another global, plus what they hold in `bytes`. */
typedef struct IrRelocation {
    uint32_t offset, global;
} IrRelocation;

typedef enum IrLinkage {
    IR_INTERNAL,
    IR_EXPORTED,
    IR_IMPORTED, /* another module has it, and only linking can make this one whole */
} IrLinkage;

typedef struct IrGlobal {
    const char *name;
    IrSpace space; /* constant, global or local */
    uint32_t size, align;
    IrLinkage linkage;
    const uint8_t *bytes; /* null in local memory, or if imported */
    ARRAY(IrRelocation) relocations;
    SourceLoc loc;
} IrGlobal;

/* One conversion of a printf format. It takes `components` arguments, or none for a string. */
typedef struct IrPrintfArg {
    uint8_t type, components;
    const char *string; /* what %s prints, which OpenCL C requires to be a literal */
} IrPrintfArg;

typedef struct IrPrintfFormat {
    const char *text;
    ARRAY(IrPrintfArg) args;
} IrPrintfFormat;

struct IrModule {
    Arena *arena;
    IrFunctions functions; /* names are unique */
    ARRAY(IrGlobal) globals;
    ARRAY(IrPrintfFormat) formats;
    uint64_t content_bytes; /* that ir_allocate_contents() has given out */
    bool flush_denormals;   /* b32 arithmetic may take denormals as zero */
    bool keep_names;
};

IrModule *ir_module_create(Job *job);

/* A declaration, in no module's list yet. The name must outlive the module. */
IrFunction *ir_function_create(Job *job, const IrModule *module, const char *name);
void ir_function_destroy(IrFunction *function);

/* Zeroed memory for the variable's first value. Fails the job past a limit on their total. */
uint8_t *ir_allocate_contents(IrModule *module, const IrGlobal *global);

/* Each of these returns the new item's index or id. The first block is IR_ENTRY_BLOCK. */
uint32_t ir_add_function(IrModule *module, IrFunction *function);
uint32_t ir_add_global(IrModule *module, IrGlobal global);
uint32_t ir_add_slot(IrFunction *function, IrSlot slot);
IrValue ir_add_param(IrFunction *function, IrType type);
IrBlockId ir_add_block(IrFunction *function);

/* Floating values. A constant's bits are cut to its type. */
IrValue ir_const(IrFunction *function, IrType type, uint64_t bits);
IrValue ir_float_const(IrFunction *function, IrType type, double value);
IrValue ir_undef(IrFunction *function, IrType type);
IrValue ir_slot_address(IrFunction *function, uint32_t slot);
IrValue ir_global_address(IrFunction *function, uint32_t global);

/* Needed once the `index` of a global's address has been changed. */
void ir_reindex_addresses(IrFunction *function);

/* A copy of `proto` with proto->arg_count `args`, in no block's list yet. Folds nothing. */
IrValue ir_add_inst(IrFunction *function, const IrInst *proto, const IrValue *args);

/* Replaces all the arguments. `args` may be the instruction's own. */
void ir_set_args(IrFunction *function, IrValue value, const IrValue *args, uint32_t count);

static inline Job *ir_job(const IrFunction *function)
{
    return function->arena->job;
}

static inline IrInst *ir_inst(const IrFunction *function, IrValue value)
{
    return &function->insts.items[value];
}

static inline IrBlock *ir_block(const IrFunction *function, IrBlockId block)
{
    return &function->blocks.items[block];
}

static inline IrValue *ir_args(const IrInst *inst)
{
    return inst->arg_count > IR_INLINE_ARGS ? inst->many_args : (IrValue *)inst->args;
}

static inline IrType ir_type_of(const IrFunction *function, IrValue value)
{
    return (IrType)ir_inst(function, value)->type;
}

static inline bool ir_op_is(unsigned op, unsigned properties)
{
    return ir_ops[op].properties & properties;
}

static inline bool ir_is_const(const IrFunction *function, IrValue value)
{
    return ir_inst(function, value)->op == IR_CONST;
}

static inline bool ir_is_defined(const IrFunction *function)
{
    return function->blocks.count > IR_ENTRY_BLOCK;
}

/* Of two instructions whose arguments are inline. Flags make no difference. */
static inline bool ir_same_expression(const IrInst *a, const IrInst *b)
{
    return a->op == b->op && a->type == b->type && a->width == b->width && a->index == b->index &&
           a->args[0] == b->args[0] && a->args[1] == b->args[1] && a->args[2] == b->args[2];
}

static inline const IrFunction *ir_callee(const IrFunction *function, const IrInst *call)
{
    return function->module->functions.items[call->index];
}

static inline unsigned ir_result_count(const IrFunction *function)
{
    return function->return_type == IR_VOID ? 0 : function->return_width;
}

/* Whether the last argument is a b32 whatever the type. */
static inline bool ir_takes_count(unsigned op)
{
    return (op >= IR_SHL && op <= IR_FUNNEL) || op == IR_FLDEXP;
}

static inline IrType ir_system_type(unsigned system_value)
{
    bool is_offset = system_value >= IR_GLOBAL_OFFSET && system_value < IR_WORK_DIMENSIONS;
    return is_offset || system_value >= IR_PRINTF_BUFFER ? IR_B64 : IR_B32;
}

static inline IrInst *ir_terminator(const IrFunction *function, IrBlockId block)
{
    return ir_inst(function, ARRAY_LAST(&ir_block(function, block)->insts));
}

static inline unsigned ir_succ_count(const IrBlock *block)
{
    return (block->succs[0] != 0) + (block->succs[1] != 0);
}

static inline unsigned ir_type_bits(IrType type)
{
    return type <= IR_B1 ? (unsigned)type : 2u << type;
}

static inline unsigned ir_type_bytes(IrType type)
{
    return ir_type_bits(type) / 8;
}

/* For 1, 2, 4 or 8 bytes. */
static inline IrType ir_type_of_bytes(unsigned bytes)
{
    return (IrType)(IR_B8 + log2_floor(bytes));
}

static inline IrType ir_pointer_type(IrSpace space)
{
    return space <= IR_SPACE_LOCAL ? IR_B32 : IR_B64;
}

/* Private and local memory start at address 0, so their null is all ones. */
static inline uint64_t ir_null_pointer(IrSpace space)
{
    return space <= IR_SPACE_LOCAL ? UINT32_MAX : 0;
}

#define IR_FOREACH_BLOCK(block, function) \
    for (IrBlockId block = IR_ENTRY_BLOCK; block < (function)->blocks.count; block++)

/* These two read the list afresh at each step, so values and blocks may be added meanwhile. */
#define IR_FOREACH_INST(value, function, block)                        \
    for (IrValue value##_at = 0, value;                                \
         value##_at < ir_block(function, block)->insts.count &&        \
         (value = ir_block(function, block)->insts.items[value##_at]); \
         value##_at++)

#define IR_FOREACH_PHI(value, function, block)                           \
    for (IrValue value##_at = 0, value;                                  \
         value##_at < ir_block(function, block)->insts.count &&          \
         (value = ir_block(function, block)->insts.items[value##_at]) && \
         ir_inst(function, value)->op == IR_PHI;                         \
         value##_at++)

/* `arg` points at each argument. No instruction may be added meanwhile. */
#define IR_FOREACH_ARG(arg, inst)                                                              \
    for (IrValue *arg = ir_args(inst), *arg##_end = arg + (inst)->arg_count; arg != arg##_end; \
         arg++)
