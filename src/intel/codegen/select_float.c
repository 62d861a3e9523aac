/* Floating point: what is left once the operations that Intel lacks have been lowered. */
#include "base/float_bits.h"
#include "intel/codegen/selector.h"

#include <float.h>

typedef struct FloatForm {
    uint8_t op, condition, function;
    bool takes_all_sizes;
} FloatForm;

static const FloatForm forms[IR_OP_COUNT] = {
    [IR_FADD] = {INTEL_ADD, 0, 0, true},
    [IR_FSUB] = {INTEL_ADD, 0, 0, true},
    [IR_FMUL] = {INTEL_MUL, 0, 0, true},
    [IR_FDIV] = {INTEL_MATH, 0, INTEL_MATH_FDIV, false},
    [IR_FMA] = {INTEL_MAD, 0, 0, true},
    [IR_FMAD] = {INTEL_MAD, 0, 0, true},
    [IR_FMIN] = {INTEL_SEL, INTEL_LT, 0, true},
    [IR_FMAX] = {INTEL_SEL, INTEL_GE, 0, true},
    [IR_FFLOOR] = {INTEL_RNDD, 0, 0, false},
    [IR_FCEIL] = {INTEL_RNDU, 0, 0, false},
    [IR_FTRUNC] = {INTEL_RNDZ, 0, 0, false},
    [IR_FRINT] = {INTEL_RNDE, 0, 0, false},
    [IR_NATIVE_RCP] = {INTEL_MATH, 0, INTEL_MATH_INV, false},
    [IR_NATIVE_RSQRT] = {INTEL_MATH, 0, INTEL_MATH_RSQT, false},
    [IR_NATIVE_SQRT] = {INTEL_MATH, 0, INTEL_MATH_SQT, false},
    [IR_NATIVE_EXP2] = {INTEL_MATH, 0, INTEL_MATH_EXP, false},
    [IR_NATIVE_LOG2] = {INTEL_MATH, 0, INTEL_MATH_LOG, false},
    [IR_NATIVE_SIN] = {INTEL_MATH, 0, INTEL_MATH_SIN, false},
    [IR_NATIVE_COS] = {INTEL_MATH, 0, INTEL_MATH_COS, false},
};

static IntelType float_type(IntelSelector *sel, const IrInst *inst, IrType type)
{
    if (type == IR_B64 && !sel->unit->chip->has_64_bit)
        job_fail(sel->scratch->job, inst->loc, "double precision is not supported on %s",
                 sel->unit->chip->name);
    sel->unit->has_floats = true;
    return type == IR_B16 ? INTEL_HF : type == IR_B32 ? INTEL_F : INTEL_DF;
}

Input pick_float_input(IntelSelector *sel, const IrInst *inst, unsigned index)
{
    Source sign = {0};
    IrValue value = mach_strip_sign(sel->ir, inst->args[index], &sign);
    return (Input){.value = pick_value(sel, value),
                   .type = float_type(sel, inst, ir_type_of(sel->ir, value)),
                   .neg = sign.neg,
                   .abs = sign.abs};
}

static Wide change_sign(IntelSelector *sel, const IrInst *inst)
{
    Wide value = pick_value(sel, inst->args[0]);
    Word *top = inst->type == IR_B64 ? &value.high : &value.low;
    uint32_t sign = inst->type == IR_B16 ? 0x8000 : 0x80000000;
    bool negates = inst->op == IR_FNEG;
    *top = pick_op2(sel, negates ? INTEL_XOR : INTEL_AND, INTEL_UD, *top,
                    mach_constant(sign - !negates));
    return value;
}

static Wide convert(IntelSelector *sel, const IrInst *inst)
{
    IntelType integer = inst->op == IR_S2F || inst->op == IR_F2S ? INTEL_D : INTEL_UD;
    bool from_integer = inst->op == IR_S2F || inst->op == IR_U2F;
    bool to_integer = inst->op == IR_F2S || inst->op == IR_F2U;
    if (!from_integer && !to_integer && inst->op != IR_FCONVERT)
        pick_refuse(sel, inst);
    Operation move = {.op = INTEL_MOV,
                      .type = to_integer ? integer : float_type(sel, inst, (IrType)inst->type),
                      .result = true};
    move.inputs[0] =
        from_integer ? pick_part(sel, inst->args[0], integer) : pick_float_input(sel, inst, 0);
    if (move.type == INTEL_DF && from_integer) /* bytes don't convert to 64 bits */
        move.inputs[0] = input_of(pick_word(sel, inst->args[0]), integer);
    return pick_operation(sel, &move);
}

/* The other factor of a product with `*condition ? scale : 1`, or 0. Sets a condition that is 0. */
static IrValue unscaled(const IntelSelector *sel, const IrInst *product, float scale,
                        IrValue *condition)
{
    for (unsigned side = 0; product->op == IR_FMUL && side < 2; side++) {
        const IrInst *choice = pick_inst(sel, product->args[side]);
        if (choice->op == IR_SELECT && (!*condition || *condition == choice->args[0]) &&
            pick_is_constant(sel, choice->args[1], float_to_bits(scale)) &&
            pick_is_constant(sel, choice->args[2], float_to_bits(1))) {
            *condition = choice->args[0];
            return product->args[!side];
        }
    }
    return 0;
}

/* The IR's native roots may flush denormals, so those are scaled up first, and the root back again.
 * Intel's take them, as its own compiler counts on. Returns the root without that, or absent. */
static Word unscaled_root(IntelSelector *sel, const IrInst *product, IrOp op, float scale_back)
{
    IrValue condition = 0, root = unscaled(sel, product, scale_back, &condition);
    if (!root || pick_inst(sel, root)->op != op)
        return (Word){0};
    IrValue x = unscaled(sel, pick_inst(sel, pick_inst(sel, root)->args[0]), 0x1p32F, &condition);
    const IrInst *test = pick_inst(sel, condition);
    if (!x || test->op != IR_FLT || test->args[0] != x ||
        !pick_is_constant(sel, test->args[1], float_to_bits(FLT_MIN)))
        return (Word){0};
    Operation math = {.op = INTEL_MATH,
                      .type = INTEL_F,
                      .function = forms[op].function,
                      .inputs = {pick_float_input(sel, test, 0)},
                      .result = true};
    return pick_operation(sel, &math).low;
}

Wide pick_float(IntelSelector *sel, const IrInst *inst)
{
    if (inst->op == IR_FMUL && inst->type == IR_B32) {
        Word root = unscaled_root(sel, inst, IR_NATIVE_SQRT, 0x1p-16F);
        if (root.kind == MACH_ABSENT)
            root = unscaled_root(sel, inst, IR_NATIVE_RSQRT, 0x1p16F);
        if (root.kind != MACH_ABSENT)
            return narrow(root);
    }
    if (inst->op == IR_FNEG || inst->op == IR_FABS)
        return change_sign(sel, inst);
    if (ir_op_is(inst->op, IR_CONVERSION))
        return convert(sel, inst);
    IntelType type = float_type(sel, inst, (IrType)inst->type);
    FloatForm form = forms[inst->op];
    if (!form.op || (type != INTEL_F && !form.takes_all_sizes))
        pick_refuse(sel, inst);

    Operation operation = {.op = form.op,
                           .type = type,
                           .condition = form.condition,
                           .function = form.function,
                           .result = true};
    for (unsigned i = 0; i < inst->arg_count; i++) /* mad has its addend first */
        operation.inputs[inst->arg_count == 3 ? (i + 1) % 3 : i] = pick_float_input(sel, inst, i);
    operation.inputs[1].neg ^= inst->op == IR_FSUB;
    return pick_operation(sel, &operation);
}
