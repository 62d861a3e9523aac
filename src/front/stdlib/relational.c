/* Tests of floats, and the functions that choose between components: select and shuffle. */
#include "front/stdlib/call.h"

static IrValue either_is_nan(IrBuilder *builder, IrValue x, IrValue y)
{
    IrValue first = ir_binary(builder, IR_FNE, x, x);
    return ir_binary(builder, IR_OR, first, ir_binary(builder, IR_FNE, y, y));
}

static IrValue is_normal(IrBuilder *builder, IrValue x)
{
    IrType type = std_type_of(builder, x);
    uint64_t least = UINT64_C(1) << (std_precision(type) - 1);
    IrValue exponent = ir_binary_const(builder, IR_AND, x, std_infinity_bits(type));
    IrValue above_least = ir_binary_const(builder, IR_SUB, exponent, least);
    return ir_binary_const(builder, IR_ULT, above_least, std_infinity_bits(type) - least);
}

static IrValue condition(IrBuilder *builder, StdFunction function, IrValue x, IrValue y)
{
    switch (function) {
    case STD_isequal:
        return ir_binary(builder, IR_FEQ, x, y);
    case STD_isnotequal:
        return ir_binary(builder, IR_FNE, x, y);
    case STD_isless:
        return ir_binary(builder, IR_FLT, x, y);
    case STD_islessequal:
        return ir_binary(builder, IR_FLE, x, y);
    case STD_isgreater:
        return ir_binary(builder, IR_FLT, y, x);
    case STD_isgreaterequal:
        return ir_binary(builder, IR_FLE, y, x);
    case STD_islessgreater: {
        IrValue less = ir_binary(builder, IR_FLT, x, y);
        return ir_binary(builder, IR_OR, less, ir_binary(builder, IR_FLT, y, x));
    }
    case STD_isordered:
        return ir_unary(builder, IR_NOT, either_is_nan(builder, x, y));
    case STD_isunordered:
        return either_is_nan(builder, x, y);
    case STD_isfinite:
        return std_binary_float(builder, IR_FLT, ir_unary(builder, IR_FABS, x), INFINITY);
    case STD_isinf:
        return std_is_infinite(builder, x);
    case STD_isnan:
        return ir_binary(builder, IR_FNE, x, x);
    case STD_isnormal:
        return is_normal(builder, x);
    default:
        return std_is_negative(builder, x);
    }
}

IrValue std_test(const StdCall *call, const IrValue *x)
{
    StdType result = call->overload->result;
    IrValue holds = condition(call->builder, call->name.function, x[0], x[1]);
    return ir_resize(call->builder, std_ir_type(result.scalar), holds, result.components > 1);
}

IrValue std_select(const StdCall *call, const IrValue *x)
{
    IrBuilder *builder = call->builder;
    if (call->name.function == STD_bitselect) {
        IrValue differing = ir_binary(builder, IR_XOR, x[0], x[1]);
        return ir_binary(builder, IR_XOR, x[0], ir_binary(builder, IR_AND, differing, x[2]));
    }
    IrOp is_set = call->overload->result.components > 1 ? IR_SLT : IR_NE;
    return std_pick(builder, ir_binary_const(builder, is_set, x[2], 0), x[1], x[0]);
}

IrValue std_any_all(const StdCall *call)
{
    IrBuilder *builder = call->builder;
    IrOp op = call->name.function == STD_any ? IR_OR : IR_AND;
    IrValue holds = std_is_negative(builder, call->args[0][0]);
    for (unsigned i = 1; i < call->overload->params[0].components; i++)
        holds = ir_binary(builder, op, holds, std_is_negative(builder, call->args[0][i]));
    return ir_convert(builder, IR_ZEXT, IR_B32, holds);
}

/* Halves the choices by each bit of the index in turn. */
static IrValue pick_component(IrBuilder *builder, const IrValue *choices, unsigned count,
                              IrValue index)
{
    if (ir_is_const(builder->function, index))
        return choices[ir_inst(builder->function, index)->bits % count];
    index = ir_resize(builder, IR_B32, index, false);
    IrValue left[IR_MAX_WIDTH] = {0};
    for (unsigned bit = 1; bit < count; bit *= 2, choices = left) {
        IrValue is_odd = ir_binary_const(builder, IR_AND, index, bit);
        is_odd = ir_binary_const(builder, IR_NE, is_odd, 0);
        for (unsigned i = 0; i < count / bit / 2; i++)
            left[i] = std_pick(builder, is_odd, choices[2 * i + 1], choices[2 * i]);
    }
    return left[0];
}

void std_shuffle(const StdCall *call, IrValue *result)
{
    unsigned length = call->overload->params[0].components;
    unsigned sources = call->overload->param_count - 1;
    IrValue choices[2 * IR_MAX_WIDTH];
    for (unsigned i = 0; i < sources; i++)
        memcpy(choices + i * length, call->args[i], length * sizeof *choices);
    const IrValue *mask = call->args[sources];
    for (unsigned i = 0; i < call->overload->result.components; i++)
        result[i] = pick_component(call->builder, choices, sources * length, mask[i]);
}
