/* OpenCL's builtin functions, for every front end: their signatures, and the IR that a call makes.
 * Simple ones become instructions. The rest become calls to declared functions, whose bodies
 * src/builtins/ links in. */
#pragma once

#include "base/options.h"
#include "ir/variables.h"

/* A scalar or vector, or a pointer to one. Pointers to anything else have SCALAR_NONE. */
typedef struct StdType {
    uint8_t scalar;     /* ScalarKind; SCALAR_NONE without is_pointer is void */
    uint8_t components; /* 1 for a scalar */
    bool is_pointer;
    uint8_t space; /* IrSpace */
    bool is_const, is_volatile;
} StdType;

/* event_t is passed to and from builtins as this, and event_t * as a pointer to it. */
#define STD_EVENT_SCALAR SCALAR_U32

/* A builtin's name, with what its suffixes say. 0 is none. */
typedef uint32_t StdName;

/* Needs no set-up. printf and the as_type casts belong to the language and aren't here. */
StdName std_find(const char *chars, size_t length, const Options *options);

/* What the builtin belongs to ("images") if we don't support it; else null. */
const char *std_unsupported_feature(StdName name);

#define STD_MAX_PARAMS 6

typedef struct StdOverload {
    StdName name;
    StdType result, params[STD_MAX_PARAMS];
    unsigned param_count;
} StdOverload;

typedef enum StdMatch {
    STD_MATCHED,
    STD_NO_MATCH,
    STD_AMBIGUOUS,
} StdMatch;

/* Picks the overload as clang does. The caller then converts each argument to its parameter's
 * type, which may widen a scalar to a vector. */
StdMatch std_resolve(StdName name, const StdType *args, unsigned arg_count, StdOverload *overload);

/* A library function is declared as this, its name and its type: __cruller_sin_f32. It takes one
 * component. A second result, as sincos has, is returned with the first and has the same type. */
#define STD_LIBRARY_PREFIX "__cruller_"

/* Remembers which library functions a module has declared. */
typedef struct StdLibrary StdLibrary;
StdLibrary *std_library_create(IrModule *module, const Options *options);

/* The index in our module of what `other` declared as `index` in its own. May take that over. */
uint32_t std_library_adopt(StdLibrary *library, const StdLibrary *other, uint32_t index);

/* args[i] holds the components of argument i; a bool is a b1. May add blocks, which it seals, and
 * slots and functions. `variables` may be null. */
void std_emit_call(StdLibrary *library, IrBuilder *builder, IrVariables *variables,
                   const StdOverload *overload, const IrValue *const *args, IrValue *result);

/* C's conversion of one component between arithmetic types. */
IrValue std_convert(IrBuilder *builder, IrValue value, ScalarKind from, ScalarKind to);

/* The IrFlags that the options put on a float operation of this type. */
unsigned std_float_flags(const Options *options, IrOp op, IrType type);

static inline IrType std_ir_type(ScalarKind kind)
{
    if (kind <= SCALAR_BOOL)
        return kind == SCALAR_BOOL ? IR_B1 : IR_VOID;
    return ir_type_of_bytes(scalar_bytes(kind));
}
