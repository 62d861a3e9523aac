/* Lowering the checked tree to IR. Only what a kernel reaches is lowered. Vectors are taken apart
 * into components, variables that no pointer leads to go straight to SSA, and structs and arrays
 * are handled by their addresses.
 *
 * Between statements the builder may have no block, which means that the code is dead. It is then
 * skipped unless it holds a label. Inside an expression there is always a block. */
#pragma once

#include "front/clc/ast.h"
#include "front/clc/clc.h"

IrModule *lower_program(const ClcInput *input, Program *program);

typedef struct PendingFunction {
    const Function *source;
    IrFunction *function;
    uint32_t index; /* in the module */
} PendingFunction;

/* What a global of the module stands for: one of these two. */
typedef struct GlobalOrigin {
    const Symbol *variable;
    const Expr *string;
} GlobalOrigin;

typedef struct Lowering {
    Job *job;
    Arena *arena; /* for what the module doesn't keep */
    const ClcInput *input;
    Types *types; /* null in a draft, which must not change them */
    IrModule *module;
    StdLibrary *library;
    ARRAY(PendingFunction) functions;
    uint32_t kernels_end;        /* among those */
    ARRAY(GlobalOrigin) origins; /* by global */
    Map indices;               /* from the address of a callee or an origin, to its index plus 1 */
    size_t instructions;       /* made so far */
    ARRAY(const Expr *) spine; /* a stack of the left-leaning chains being lowered */

    /* Of the function being lowered. */
    const Function *source;
    IrFunction *function;
    uint32_t epoch;
    Arena *scratch;
    IrBuilder builder;
    IrVariables *variables;
    IrBlockId *labels;
    IrBlockId break_target, continue_target;
    unsigned loop_depth;
    IrPointer result; /* where a struct is returned */
} Lowering;

/* Where an object is kept. */
typedef struct Place {
    const Type *type;
    IrPointer pointer; /* with no address, the place is `variable` and those after it */
    IrVariable variable;
    uint8_t stored; /* the components that are kept there */
    uint64_t lanes; /* which of them make the value, as a swizzle has it */
    IrValue chosen; /* if not 0, the place is only the value's component of this number */
} Place;

/* module.c */

/* With an empty module. */
Lowering lowering_create(Arena *arena, const ClcInput *input);

/* A function with parameters and no body, in no module's list yet. `kernel` is null for a callee.
 */
IrFunction *lower_declare(Lowering *lowering, const Function *source, const char *name,
                          const KernelSignature *kernel);

void lower_function(Lowering *lowering, const Function *source, IrFunction *function);

/* The index of the function in the module, which gets its body later. */
uint32_t lower_callee(Lowering *lowering, const Function *callee, SourceLoc loc);

void lower_begin_function(Lowering *lowering, IrFunction *function, bool simplify);

/* A copy that outlives the tree; null stays null. */
const char *lower_keep(Lowering *lowering, const char *text);

/* drafts.c */

/* Lowers some of `functions` from `first` on, if threads would pay. Returns how many. */
uint32_t lower_in_parallel(Lowering *lowering, uint32_t first);

/* globals.c */

/* A private table that never changes is made a constant of the module. */
static inline bool symbol_is_in_module(const Symbol *variable)
{
    return variable->type->space != IR_SPACE_PRIVATE ||
           (variable->is_table && !variable->is_assigned && !variable->is_exposed);
}

/* Adds the global to the module if it is new. */
uint32_t lower_global_index(Lowering *lowering, GlobalOrigin origin);

IrPointer lower_global(Lowering *lowering, const Symbol *variable);
void lower_export_global(Lowering *lowering, const Symbol *variable);
IrPointer lower_string(Lowering *lowering, const Expr *string);
void lower_fill_globals(Lowering *lowering);

/* place.c */

Place lower_place(Lowering *lowering, const Expr *designator);
Place lower_variable(Lowering *lowering, Symbol *variable);
Place lower_new_variable(Lowering *lowering, const Type *type);
Place place_in_memory(IrPointer pointer, const Type *type);
void lower_load(Lowering *lowering, const Place *place, IrValue *value);
void lower_store(Lowering *lowering, const Place *place, const IrValue *value);

/* The value of a designator. */
void lower_read(Lowering *lowering, const Expr *designator, IrValue *value);

/* `address` plus `steps` elements. */
IrValue lower_step(Lowering *lowering, IrValue address, IrValue steps, const Type *steps_type,
                   uint32_t element_size);

/* object.c */

/* The address of a new slot. The name may be null. */
IrValue lower_slot(Lowering *lowering, const Identifier *name, const Type *type, SourceLoc loc);
IrPointer lower_temporary(Lowering *lowering, const Type *type);

/* Where the value of a struct, union or array is. It may be anywhere, and must not be changed. */
IrPointer lower_aggregate(Lowering *lowering, const Expr *expr);

/* Evaluates an expression or initialiser of any type into memory. */
void lower_into(Lowering *lowering, const Expr *expr, IrPointer to);

void lower_copy(Lowering *lowering, IrPointer to, IrPointer from, const Type *type);
IrValue lower_address(Lowering *lowering, const Expr *address);
void lower_declaration(Lowering *lowering, Symbol *variable);

/* expression.c, operation.c and call.c. `value` gets as many components as the type has. */

void lower_value(Lowering *lowering, const Expr *expr, IrValue *value);
IrValue lower_scalar(Lowering *lowering, const Expr *expr);
void lower_discard(Lowering *lowering, const Expr *expr);

/* The effects of a comma or statement expression. Returns what gives its value, or null. */
const Expr *lower_leading_effects(Lowering *lowering, const Expr *sequence);

void lower_conversion(Lowering *lowering, const Type *from, const Type *to, IrValue *value);
void lower_reinterpretation(Lowering *lowering, const Expr *expr, IrValue *value);
void lower_binary(Lowering *lowering, const Expr *expr, IrValue *value);
void lower_update(Lowering *lowering, const Expr *expr, IrValue *value);

/* A call that returns a struct gives its address as the value. */
void lower_call(Lowering *lowering, const Expr *call, IrValue *value);
void lower_builtin(Lowering *lowering, const Expr *call, IrValue *value);
IrValue lower_printf(Lowering *lowering, const Expr *call);

/* condition.c */

/* Ends the block. */
void lower_branch(Lowering *lowering, const Expr *condition, IrBlockId if_true, IrBlockId if_false);
IrValue lower_logical(Lowering *lowering, const Expr *expr);

/* A choice of structs gives an address as the value. */
void lower_conditional(Lowering *lowering, const Expr *expr, IrValue *value);

/* statement.c */

void lower_statements(Lowering *lowering, const Stmt *first);

/* Goes on in a block that has all its predecessors. Returns false, dead, if that is none. */
bool lower_enter(Lowering *lowering, IrBlockId block);

/* Does nothing in dead code. */
void lower_jump(Lowering *lowering, IrBlockId to);

/* Gives dead code a block that nothing reaches. */
void lower_ensure_block(Lowering *lowering);

/* With no value, what the function returns is undefined. */
void lower_return(Lowering *lowering, const Expr *value);

static inline IrPointer pointer_to_type(IrValue address, const Type *type)
{
    return (IrPointer){.address = address,
                       .space = (IrSpace)type->space,
                       .align = MAX(type->align, 1),
                       .is_volatile = type->qualifiers & QUALIFIER_VOLATILE};
}
