/* Floating point: what is left once the operations that Intel lacks have been lowered. */
#include "intel/codegen/selector.h"

typedef struct FloatForm {
    uint8_t op, condition, function;
    bool takes_doubles;
} FloatForm;

static const FloatForm forms[IR_OP_COUNT] = {
    [IR_FADD] = {INTEL_ADD, 0, 0, true},
    [IR_FSUB] = {INTEL_ADD, 0, 0, true},
    [IR_FMUL] = {INTEL_MUL, 0, 0, true},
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

IntelType pick_float_type(const IntelSelector *sel, const IrInst *inst, IrType type)
{
    if (type == IR_B64 && !sel->unit->chip->has_64_bit)
        job_fail(sel->scratch->job, inst->loc, "double precision is not supported on %s",
                 sel->unit->chip->name);
    return type == IR_B16 ? INTEL_HF : type == IR_B32 ? INTEL_F : INTEL_DF;
}

Source pick_float_source(IntelSelector *sel, IrValue value)
{
    Source source = {0};
    source.value = pick_value(sel, mach_strip_sign(sel->ir, value, &source));
    return source;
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
    IrType from = ir_type_of(sel->ir, inst->args[0]);
    IntelType integer = inst->op == IR_S2F || inst->op == IR_F2S ? INTEL_D : INTEL_UD;
    bool from_integer = inst->op == IR_S2F || inst->op == IR_U2F;
    bool to_integer = inst->op == IR_F2S || inst->op == IR_F2U;
    if (!from_integer && !to_integer && inst->op != IR_FCONVERT)
        pick_refuse(sel, inst);
    Operation move = {.op = INTEL_MOV, .source_count = 1, .result = true};
    move.form.type = to_integer ? integer : pick_float_type(sel, inst, (IrType)inst->type);
    move.form.first_type = from_integer ? integer : pick_float_type(sel, inst, from);
    move.sources[0] = from_integer ? plain(pick_value(sel, inst->args[0]))
                                   : pick_float_source(sel, inst->args[0]);
    return pick_operation(sel, &move);
}

Wide pick_float(IntelSelector *sel, const IrInst *inst)
{
    if (inst->op == IR_FNEG || inst->op == IR_FABS)
        return change_sign(sel, inst);
    if (ir_op_is(inst->op, IR_CONVERSION))
        return convert(sel, inst);
    IntelType type = pick_float_type(sel, inst, (IrType)inst->type);
    FloatForm form = forms[inst->op];
    if (!form.op || type == INTEL_HF || (type == INTEL_DF && !form.takes_doubles))
        pick_refuse(sel, inst);

    Operation operation = {
        .op = form.op, .form = form_of(type), .source_count = inst->arg_count, .result = true};
    operation.form.condition = form.condition;
    operation.form.function = form.function;
    for (unsigned i = 0; i < inst->arg_count; i++) /* mad has its addend first */
        operation.sources[inst->arg_count == 3 ? (i + 1) % 3 : i] =
            pick_float_source(sel, inst->args[i]);
    operation.sources[1].neg ^= inst->op == IR_FSUB;
    return pick_operation(sel, &operation);
}
