/* One call of a builtin while it becomes IR, and the short forms that this folder builds it with.
 *
 * C leaves the order of a function's arguments open, so no argument list here holds two calls that
 * emit: the IR must not depend on which compiler built Cruller. */
#pragma once

#include "front/stdlib/functions.h"

#include <math.h>

typedef struct StdCall {
    StdLibrary *library;
    IrBuilder *builder;
    IrVariables *variables;
    const Options *options;
    const StdOverload *overload;
    const IrValue *const *args;
    StdNameParts name;
    unsigned detail; /* see StdGroup */
    ScalarKind kind; /* of the first parameter, or of what it points at */
} StdCall;

/* These give one component of the result from that of each argument, x[0] and so on. A function
 * whose last parameter is a pointer leaves in `second` what is to be stored there. */
IrValue std_integer(const StdCall *call, const IrValue *x);
IrValue std_common(const StdCall *call, const IrValue *x);
IrValue std_math(const StdCall *call, const IrValue *x, IrValue *second);
IrValue std_native(const StdCall *call, StdFunction function, const IrValue *x);
IrValue std_call_library(const StdCall *call, StdFunction function, const IrValue *x,
                         IrValue *second);
IrValue std_test(const StdCall *call, const IrValue *x);
IrValue std_select(const StdCall *call, const IrValue *x);

/* These do a whole call. */
void std_geometric(const StdCall *call, IrValue *result);
IrValue std_any_all(const StdCall *call);
void std_shuffle(const StdCall *call, IrValue *result);
void std_vload(const StdCall *call, IrValue *result);
void std_vstore(const StdCall *call);
IrValue std_atomic(const StdCall *call);
void std_async(const StdCall *call, IrValue *result);
IrValue std_work_item(const StdCall *call);
void std_barrier(const StdCall *call);
IrValue std_subgroup(const StdCall *call);
IrValue std_collective(const StdCall *call, StdGroup group);

/* The conversion with the rounding and saturation that the call's name asks for. */
IrValue std_convert_as_named(const StdCall *call, IrValue value, ScalarKind from, ScalarKind to);

/* The form for `kind` of IR_ADD, IR_UMIN or IR_UMAX; of IR_UMULHI or IR_LSHR for an integer. */
IrOp std_op_for(IrOp unsigned_op, ScalarKind kind);

/* What a pointer argument points at, aligned as its type is. */
IrPointer std_pointer_arg(const StdCall *call, unsigned index);

/* Both b32. */
IrValue std_local_linear_id(IrBuilder *builder);
IrValue std_group_size(IrBuilder *builder);

IrValue std_copysign(IrBuilder *builder, IrValue magnitude, IrValue sign);
IrValue std_is_infinite(IrBuilder *builder, IrValue value);

static inline IrType std_type_of(const IrBuilder *builder, IrValue value)
{
    return ir_type_of(builder->function, value);
}

static inline unsigned std_bits_of(const IrBuilder *builder, IrValue value)
{
    return ir_type_bits(std_type_of(builder, value));
}

static inline uint64_t std_sign_bit(const IrBuilder *builder, IrValue value)
{
    return UINT64_C(1) << (std_bits_of(builder, value) - 1);
}

/* Significant bits of a float, the hidden one included. */
static inline unsigned std_precision(IrType type)
{
    return type == IR_B16 ? 11 : type == IR_B32 ? 24 : 53;
}

static inline uint64_t std_infinity_bits(IrType type)
{
    return low_mask(ir_type_bits(type) - 1) & ~low_mask(std_precision(type) - 1);
}

static inline uint64_t std_integer_max(ScalarKind kind)
{
    return low_mask(8 * scalar_bytes(kind) - scalar_is_signed_integer(kind));
}

/* Constants of the type that `like` has. */
static inline IrValue std_int(IrBuilder *builder, IrValue like, uint64_t bits)
{
    return ir_const(builder->function, std_type_of(builder, like), bits);
}

static inline IrValue std_float(IrBuilder *builder, IrValue like, double value)
{
    return ir_float_const(builder->function, std_type_of(builder, like), value);
}

static inline IrValue std_binary_float(IrBuilder *builder, IrOp op, IrValue a, double b)
{
    return ir_binary(builder, op, a, std_float(builder, a, b));
}

static inline IrValue std_pick(IrBuilder *builder, IrValue condition, IrValue yes, IrValue no)
{
    return ir_ternary(builder, IR_SELECT, condition, yes, no);
}

static inline IrValue std_negate(IrBuilder *builder, IrValue value)
{
    return ir_binary(builder, IR_SUB, std_int(builder, value, 0), value);
}

/* Whether the top bit is set. */
static inline IrValue std_is_negative(IrBuilder *builder, IrValue value)
{
    return ir_binary_const(builder, IR_SLT, value, 0);
}

/* An operation that the options may relax. Absent arguments are 0. */
static inline IrValue std_relaxed(const StdCall *call, IrOp op, IrValue a, IrValue b, IrValue c)
{
    unsigned flags = std_float_flags(call->options, op, std_type_of(call->builder, a));
    return ir_op_with(call->builder, op, flags, a, b, c);
}
