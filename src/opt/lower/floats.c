/* Division and square root that needn't be exact, and those of halves. The native operations flush
 * denormals, so an argument or a reciprocal that might be one is scaled out of that range first. */
#include "base/float_bits.h"
#include "opt/lower/lowering.h"

#include <math.h>

static IrValue fast_quotient(Lowering *self, IrValue x, IrValue y, unsigned flags)
{
    IrValue reciprocal = op1(self, IR_NATIVE_RCP, y);
    if (x == real(self, IR_B32, 1))
        return reciprocal;
    return ir_op_with(&self->builder, IR_FMUL, flags & IR_FAST, x, reciprocal, 0);
}

/* The divisor is brought to where its reciprocal is normal, and the quotient back again. */
static IrValue scaled_quotient(Lowering *self, IrValue x, IrValue y)
{
    IrValue magnitude = op1(self, IR_FABS, y);
    IrValue is_huge = op2(self, IR_FLT, real(self, IR_B32, 0x1p96), magnitude);
    IrValue scale =
        op3(self, IR_SELECT, is_huge, real(self, IR_B32, 0x1p-32), real(self, IR_B32, 1));
    if (!self->function->module->flush_denormals) {
        IrValue is_tiny = op2(self, IR_FLT, magnitude, real(self, IR_B32, 0x1p-126));
        scale = op3(self, IR_SELECT, is_tiny, real(self, IR_B32, 0x1p32), scale);
    }
    return op2(self, IR_FMUL, fast_quotient(self, x, op2(self, IR_FMUL, y, scale), 0), scale);
}

/* Divides the mantissas, and subtracts the exponents. */
static IrValue full_range_quotient(Lowering *self, IrValue x, IrValue y)
{
    bool is_reciprocal = x == real(self, IR_B32, 1);
    IrValue mantissa = is_reciprocal ? x : op1(self, IR_FMANTISSA, x);
    IrValue exponent = is_reciprocal ? word(self, 0) : op1(self, IR_FEXPONENT, x);
    IrValue quotient = fast_quotient(self, mantissa, op1(self, IR_FMANTISSA, y), 0);
    return op2(self, IR_FLDEXP, quotient, op2(self, IR_SUB, exponent, op1(self, IR_FEXPONENT, y)));
}

static bool has_normal_reciprocal(const Lowering *self, IrValue value)
{
    const IrInst *inst = ir_inst(self->function, value);
    return inst->op == IR_CONST && isnormal(1 / float_from_bits((uint32_t)inst->bits));
}

static IrValue inexact_quotient(Lowering *self, const IrInst *inst)
{
    IrValue x = inst->args[0], y = inst->args[1];
    if (inst->flags & IR_FAST || has_normal_reciprocal(self, y))
        return fast_quotient(self, x, y, inst->flags);
    bool flushes = self->function->module->flush_denormals;
    if (flushes && x == real(self, IR_B32, 1))
        return op1(self, IR_NATIVE_RCP, y);
    return flushes || self->style != LOWER_USUALLY ? scaled_quotient(self, x, y)
                                                   : full_range_quotient(self, x, y);
}

static IrValue inexact_root(Lowering *self, const IrInst *inst)
{
    IrValue x = inst->args[0];
    if (inst->flags & IR_FAST || self->function->module->flush_denormals)
        return op1(self, IR_NATIVE_SQRT, x);
    IrValue is_tiny = op2(self, IR_FLT, x, real(self, IR_B32, 0x1p-126));
    IrValue one = real(self, IR_B32, 1);
    IrValue scaled =
        op2(self, IR_FMUL, x, op3(self, IR_SELECT, is_tiny, real(self, IR_B32, 0x1p32), one));
    IrValue root = op1(self, IR_NATIVE_SQRT, scaled);
    return op2(self, IR_FMUL, root,
               op3(self, IR_SELECT, is_tiny, real(self, IR_B32, 0x1p-16), one));
}

/* A float has more than twice a half's digits, so rounding twice does no harm. */
static IrValue half_operation(Lowering *self, const IrInst *inst)
{
    IrInst wide = *inst;
    wide.type = IR_B32;
    wide.flags &= IR_FAST;
    for (uint32_t i = 0; i < wide.arg_count; i++)
        wide.args[i] = convert(self, IR_FCONVERT, IR_B32, inst->args[i]);
    IrValue result =
        wide.flags ? lower_float_operation(self, &wide) : ir_emit(&self->builder, &wide, wide.args);
    return convert(self, IR_FCONVERT, IR_B16, result);
}

IrValue lower_float_operation(Lowering *self, const IrInst *inst)
{
    if (inst->type == IR_B16)
        return half_operation(self, inst);
    return inst->op == IR_FDIV ? inexact_quotient(self, inst) : inexact_root(self, inst);
}
