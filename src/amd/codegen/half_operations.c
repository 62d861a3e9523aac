#include "amd/codegen/half_operations.h"

#include "ir/known_bits.h"

#define NO_OPERATION ((HalfOperation){0})

IrValue amd_strip_negation(const IrFunction *function, IrValue value, bool *negated)
{
    for (; ir_inst(function, value)->op == IR_FNEG; *negated = !*negated)
        value = ir_inst(function, value)->args[0];
    return value;
}

static IrValue strip_extension(const IrFunction *function, IrValue value)
{
    const IrInst *inst = ir_inst(function, value);
    bool extends = inst->op == IR_ZEXT || inst->op == IR_SEXT;
    return extends && ir_type_of(function, inst->args[0]) == IR_B16 ? inst->args[0] : value;
}

/* The other operand, if the value is `op` of that constant. Else 0, as also for a value of 0. */
static IrValue beside(const IrFunction *function, IrValue value, IrOp op, int32_t constant)
{
    if (!value || ir_inst(function, value)->op != op)
        return 0;
    const IrValue *args = ir_inst(function, value)->args;
    bool matches =
        ir_is_const(function, args[1]) && ir_inst(function, args[1])->bits == (uint32_t)constant;
    return matches ? args[0] : 0;
}

static bool fits(const IrFunction *function, IrValue value, bool is_signed)
{
    return (is_signed ? ir_fits_signed : ir_fits_unsigned)(function, value, 16);
}

static HalfOperation narrowed(const IrFunction *function, IrOp op, HalfOverflow overflow, IrValue a,
                              IrValue b)
{
    return (HalfOperation){
        op, overflow, 2, {strip_extension(function, a), strip_extension(function, b)}};
}

static HalfOperation of_halves(const IrFunction *function, const IrInst *wide,
                               HalfOverflow overflow, bool is_signed)
{
    if (!fits(function, wide->args[1], is_signed) || !fits(function, wide->args[0], is_signed))
        return NO_OPERATION;
    return narrowed(function, (IrOp)wide->op, overflow, wide->args[0], wide->args[1]);
}

static bool is_minus_a_half(const IrFunction *function, IrValue value)
{
    return ir_is_const(function, value) && -(uint32_t)ir_inst(function, value)->bits <= UINT16_MAX;
}

static HalfOperation saturating(const IrFunction *function, IrValue clamped)
{
    IrValue of_signed =
        beside(function, beside(function, clamped, IR_SMIN, INT16_MAX), IR_SMAX, INT16_MIN);
    IrValue capped = beside(function, clamped, IR_SMIN, UINT16_MAX);
    IrValue floored = beside(function, clamped, IR_SMAX, 0);
    if (!of_signed && !capped && !floored)
        return NO_OPERATION;
    const IrInst *exact = ir_inst(function, of_signed ? of_signed : capped ? capped : floored);
    if (exact->op != IR_ADD && exact->op != IR_SUB)
        return NO_OPERATION;
    if (of_signed)
        return of_halves(function, exact, HALF_SATURATES_SIGNED, true);
    if (exact->op == (capped ? IR_ADD : IR_SUB))
        return of_halves(function, exact, HALF_SATURATES_UNSIGNED, false);
    if (capped || !is_minus_a_half(function, exact->args[1]) ||
        !fits(function, exact->args[0], false))
        return NO_OPERATION;
    return narrowed(function, IR_SUB, HALF_STOPS_AT_ZERO, exact->args[0], exact->args[1]);
}

/* A packed shift reads four bits of its count. */
static HalfOperation shift(const IrFunction *function, const IrInst *wide)
{
    if (!ir_fits_unsigned(function, wide->args[1], 4) ||
        (wide->op != IR_SHL && !fits(function, wide->args[0], wide->op == IR_ASHR)))
        return NO_OPERATION;
    IrValue unmasked = beside(function, wide->args[1], IR_AND, 15);
    return narrowed(function, (IrOp)wide->op, HALF_WRAPS, wide->args[0],
                    unmasked ? unmasked : wide->args[1]);
}

/* What lowering, or C's promotions, made 32 bits wide. */
static HalfOperation low_half_of(const IrFunction *function, IrValue word)
{
    const IrInst *wide = ir_inst(function, word);
    if (wide->type != IR_B32)
        return NO_OPERATION;
    switch (wide->op) {
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
        return shift(function, wide);
    case IR_UMIN:
    case IR_UMAX:
        return of_halves(function, wide, HALF_WRAPS, false);
    case IR_SMIN:
    case IR_SMAX: {
        HalfOperation sum = saturating(function, word);
        return sum.op ? sum : of_halves(function, wide, HALF_WRAPS, true);
    }
    default:
        return NO_OPERATION;
    }
}

static bool is_packed_as_it_is(IrOp op)
{
    return op == IR_FADD || op == IR_FSUB || op == IR_FMUL || op == IR_FMA || op == IR_FMAD ||
           op == IR_FMIN || op == IR_FMAX || op == IR_ADD || op == IR_SUB || op == IR_MUL ||
           op == IR_AND || op == IR_OR || op == IR_XOR;
}

HalfOperation amd_half_operation(const IrFunction *function, IrValue value)
{
    const IrInst *inst = ir_inst(function, value);
    if (inst->type == IR_B16 && inst->op == IR_TRUNC)
        return low_half_of(function, inst->args[0]);
    if (inst->type != IR_B16 || !is_packed_as_it_is((IrOp)inst->op))
        return NO_OPERATION;
    HalfOperation operation = {(IrOp)inst->op, HALF_WRAPS, inst->arg_count, {0}};
    for (unsigned i = 0; i < inst->arg_count; i++)
        operation.args[i] = inst->args[i];
    return operation;
}
