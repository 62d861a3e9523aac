/* dot, cross, length, distance and normalize. A sum of squares must neither overflow nor underflow,
 * so floats and doubles are first scaled by a power of two, and halves are widened. */
#include "front/stdlib/call.h"

#include <float.h>

#define EXPONENT_UNIT (UINT64_C(1) << (FLT_MANT_DIG - 1))

typedef struct Vector {
    IrValue at[4];
    unsigned length;
} Vector;

static Vector vector_arg(const StdCall *call, unsigned index)
{
    Vector vector = {.length = call->overload->params[index].components};
    memcpy(vector.at, call->args[index], vector.length * sizeof(IrValue));
    return vector;
}

static ScalarKind working_kind(const StdCall *call)
{
    return MAX(call->kind, SCALAR_F32);
}

static Vector widened_arg(const StdCall *call, unsigned index)
{
    Vector vector = vector_arg(call, index);
    for (unsigned i = 0; i < vector.length; i++)
        vector.at[i] = std_convert(call->builder, vector.at[i], call->kind, working_kind(call));
    return vector;
}

static IrValue dot(const StdCall *call, Vector a, Vector b)
{
    IrValue sum = std_relaxed(call, IR_FMUL, a.at[0], b.at[0], 0);
    for (unsigned i = 1; i < a.length; i++)
        sum = std_relaxed(call, IR_FMAD, a.at[i], b.at[i], sum);
    return sum;
}

static void cross(const StdCall *call, Vector a, Vector b, IrValue *result)
{
    for (unsigned i = 0; i < 3; i++) {
        unsigned next = (i + 1) % 3, last = (i + 2) % 3;
        IrValue taken = std_relaxed(call, IR_FMUL, a.at[last], b.at[next], 0);
        taken = ir_unary(call->builder, IR_FNEG, taken);
        result[i] = std_relaxed(call, IR_FMAD, a.at[next], b.at[last], taken);
    }
    if (a.length == 4)
        result[3] = std_float(call->builder, a.at[0], 0);
}

static IrValue largest_magnitude(IrBuilder *builder, Vector vector)
{
    IrValue largest = ir_unary(builder, IR_FABS, vector.at[0]);
    for (unsigned i = 1; i < vector.length; i++)
        largest = ir_binary(builder, IR_FMAX, largest, ir_unary(builder, IR_FABS, vector.at[i]));
    return largest;
}

/* A float's power is the number itself, as Intel has no quick ldexp. A double's is the exponent. */
static IrValue times_power(IrBuilder *builder, IrValue x, IrValue power)
{
    return ir_binary(builder, std_type_of(builder, x) == IR_B32 ? IR_FMUL : IR_FLDEXP, x, power);
}

/* Brings the largest component near 1, and returns the power of two that was taken out. */
static IrValue scale_down(IrBuilder *builder, Vector *vector)
{
    IrValue largest = largest_magnitude(builder, *vector), power, inverse;
    if (std_type_of(builder, largest) == IR_B32) {
        /* With an odd exponent field below 255, both it and its inverse are normal. */
        power = ir_binary_const(builder, IR_AND, largest, 254 * EXPONENT_UNIT);
        power = ir_binary_const(builder, IR_OR, power, EXPONENT_UNIT);
        power = ir_binary_const(builder, IR_UMIN, power, 253 * EXPONENT_UNIT);
        inverse = ir_binary(builder, IR_SUB, std_int(builder, power, 254 * EXPONENT_UNIT), power);
    } else {
        power = ir_convert(builder, IR_FEXPONENT, IR_B32, largest);
        inverse = std_negate(builder, power);
    }
    for (unsigned i = 0; i < vector->length; i++)
        vector->at[i] = times_power(builder, vector->at[i], inverse);
    return power;
}

static IrValue norm(const StdCall *call, Vector vector, bool is_fast)
{
    IrBuilder *builder = call->builder;
    IrValue length = ir_unary(builder, IR_FABS, vector.at[0]);
    if (vector.length > 1) {
        IrValue power = is_fast || call->kind == SCALAR_F16 ? 0 : scale_down(builder, &vector);
        IrOp root = call->kind == SCALAR_F64 ? IR_FSQRT : IR_NATIVE_SQRT;
        length = ir_unary(builder, root, dot(call, vector, vector));
        if (power)
            length = times_power(builder, length, power);
    }
    return std_convert(builder, length, working_kind(call), call->kind);
}

/* If any component is infinite, those that are become 1 and the others 0, signs kept. */
static void tame_infinities(IrBuilder *builder, Vector *vector)
{
    IrValue largest = largest_magnitude(builder, *vector);
    IrValue any_infinite = std_binary_float(builder, IR_FEQ, largest, INFINITY);
    for (unsigned i = 0; i < vector->length; i++) {
        IrValue x = vector->at[i];
        IrValue unit = std_copysign(builder, std_float(builder, x, 1), x);
        IrValue zero = std_binary_float(builder, IR_FMUL, x, 0);
        IrValue tamed = std_pick(builder, std_is_infinite(builder, x), unit, zero);
        vector->at[i] = std_pick(builder, any_infinite, tamed, x);
    }
}

static void normalize(const StdCall *call, Vector vector, bool is_fast, IrValue *result)
{
    IrBuilder *builder = call->builder;
    if (!is_fast) {
        scale_down(builder, &vector);
        tame_infinities(builder, &vector);
    }
    IrValue square = dot(call, vector, vector);
    IrValue factor = call->kind == SCALAR_F64 ? std_call_library(call, STD_rsqrt, &square, NULL)
                                              : ir_unary(builder, IR_NATIVE_RSQRT, square);
    IrValue is_null = std_binary_float(builder, IR_FLT, square, FLT_MIN);
    factor = std_pick(builder, is_null, std_float(builder, factor, 1), factor);
    for (unsigned i = 0; i < vector.length; i++) {
        IrValue unit = ir_binary(builder, IR_FMUL, vector.at[i], factor);
        result[i] = std_convert(builder, unit, working_kind(call), call->kind);
    }
}

static Vector difference(const StdCall *call)
{
    Vector a = widened_arg(call, 0), b = widened_arg(call, 1);
    for (unsigned i = 0; i < a.length; i++)
        a.at[i] = std_relaxed(call, IR_FSUB, a.at[i], b.at[i], 0);
    return a;
}

void std_geometric(const StdCall *call, IrValue *result)
{
    StdFunction function = call->name.function;
    bool is_fast = function == STD_fast_distance || function == STD_fast_length ||
                   function == STD_fast_normalize;
    switch (function) {
    case STD_dot:
        *result = dot(call, vector_arg(call, 0), vector_arg(call, 1));
        break;
    case STD_cross:
        cross(call, vector_arg(call, 0), vector_arg(call, 1), result);
        break;
    case STD_length:
    case STD_fast_length:
        *result = norm(call, widened_arg(call, 0), is_fast);
        break;
    case STD_distance:
    case STD_fast_distance:
        *result = norm(call, difference(call), is_fast);
        break;
    default:
        normalize(call, widened_arg(call, 0), is_fast, result);
    }
}
