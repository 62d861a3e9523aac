/* Floating-point instructions. They work in doubles, where rounding a sum or a product a second
 * time, to a float or a half, changes nothing. */
#include "intel/sim/evaluate.h"

#include "sim/approximate.h"
#include "sim/rounding.h"

#include <float.h>

#define LOGARITHM_ERROR 0x1p-21
#define SINE_ERROR 0.0008

static uint64_t sign_bit(IntelType type)
{
    return UINT64_C(1) << (8 * intel_type_bytes(type) - 1);
}

static uint64_t flush(IntelType type, uint32_t control, uint64_t bits)
{
    unsigned keeps = type == INTEL_DF   ? CONTROL_DOUBLE_DENORMALS
                     : type == INTEL_HF ? CONTROL_HALF_DENORMALS
                                        : CONTROL_FLOAT_DENORMALS;
    unsigned fraction_bits = type == INTEL_DF ? 52 : type == INTEL_HF ? 10 : 23;
    bool is_tiny = !((bits & ~sign_bit(type)) >> fraction_bits);
    return is_tiny && !(control & keeps) ? bits & sign_bit(type) : bits;
}

static double value_of(IntelType type, uint64_t bits)
{
    return type == INTEL_DF   ? double_from_bits(bits)
           : type == INTEL_HF ? half_from_bits((uint16_t)bits)
                              : float_from_bits((uint32_t)bits);
}

static uint64_t modified(const IntelOperand *source, uint64_t bits)
{
    uint64_t sign = sign_bit(source->type);
    return (source->abs ? bits & ~sign : bits) ^ (source->neg ? sign : 0);
}

static int order_of(double a, double b)
{
    return isunordered(a, b) ? UNORDERED : (a > b) - (a < b);
}

Outcome finish_float(const Evaluation *evaluation, double value)
{
    const IntelInst *inst = evaluation->inst;
    IntelType type = inst->dst.type;
    if (!intel_is_float(type)) {
        Exact whole = isnan(value) ? 0 : (Exact)fmax(-0x1p65, fmin(value, 0x1p65));
        return finish_integer(evaluation, MAX(type_least(type), MIN(whole, type_greatest(type))));
    }
    if (inst->flags & INTEL_SATURATE)
        value = value > 0 ? fmin(value, 1) : 0;
    SimRounding rounding = (evaluation->control & CONTROL_ROUNDING) >> CONTROL_ROUNDING_SHIFT;
    uint64_t bits = type == INTEL_DF   ? double_to_bits(value)
                    : type == INTEL_HF ? sim_round_to_half(value, rounding)
                                       : float_to_bits((float)value);
    bits = flush(type, evaluation->control, bits);
    return (Outcome){bits, bits,
                     condition_holds(inst->condition, order_of(value_of(type, bits), 0))};
}

static double multiply_add(const IntelInst *inst, double a, double b, double c)
{
    return inst->dst.type == INTEL_F ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
}

static double round_to_even(double value)
{
    return isfinite(value) ? copysign(value - remainder(value, 1), value) : value;
}

/* Never 1. */
static double fraction(const IntelInst *inst, double value)
{
    double below_one = inst->dst.type == INTEL_DF ? 1 - DBL_EPSILON / 2 : 1 - FLT_EPSILON / 2;
    double rest = value - floor(value);
    return rest > below_one ? below_one : rest;
}

static double approximate(const Evaluation *evaluation, double a, double b)
{
    uint64_t seed = evaluation->seed;
    switch (evaluation->inst->function) {
    case INTEL_MATH_INV:
        return sim_perturb_float(1 / a, seed);
    case INTEL_MATH_LOG:
        return a >= 0.5 && a <= 2 ? sim_perturb(log2(a), LOGARITHM_ERROR, seed)
                                  : sim_perturb_float(log2(a), seed);
    case INTEL_MATH_EXP:
        return sim_perturb_float(exp2(a), seed);
    case INTEL_MATH_SQT:
        return sim_perturb_float(sqrt(a), seed);
    case INTEL_MATH_RSQT:
        return sim_perturb_float(1 / sqrt(a), seed);
    case INTEL_MATH_SIN:
        return sim_perturb(sin(a), SINE_ERROR, seed);
    case INTEL_MATH_COS:
        return sim_perturb(cos(a), SINE_ERROR, seed);
    case INTEL_MATH_FDIV:
        return sim_perturb_float(a / b, seed);
    default:
        return sim_perturb_float(pow(fabs(a), b), seed);
    }
}

/* invm and rsqtm give either a first guess, for madm to refine, or the final result and a flag. The
 * hardware refines with wider exponents. We have none, so wherever they could matter we give the
 * final result. */
static Outcome start_macro(const Evaluation *evaluation, double a, double b)
{
    bool divides = evaluation->inst->function == INTEL_MATH_INVM;
    double limit = evaluation->inst->dst.type == INTEL_DF ? 0x1p120 : 0x1p30;
    double divisor = divides ? b : sqrt(a);
    bool refines = fabs(a) < limit && fabs(a) * limit > 1 && fabs(divisor) < limit &&
                   fabs(divisor) * limit > 1;
    Outcome outcome = finish_float(evaluation, refines   ? (float)(1 / divisor)
                                               : divides ? a / b
                                                         : divisor);
    outcome.flag = !refines;
    return outcome;
}

/* The source that a move or a selection copies. A minimum or a maximum passes over a NaN, and puts
 * -0 before +0. */
static unsigned chosen_source(const IntelInst *inst, const double values[3], const uint64_t *inputs)
{
    double a = values[0], b = values[1];
    if (inst->op == INTEL_MOV || inst->op == INTEL_SMOV)
        return 0;
    if (inst->op == INTEL_CSEL)
        return !condition_holds(inst->condition, order_of(values[2], 0));
    if (!inst->condition)
        return !(inputs[INPUT_CHOICE] & 1);
    int order = a == b ? !signbit(a) - !signbit(b) : order_of(a, b);
    return !isnan(b) && !condition_holds(inst->condition, order);
}

static Outcome copy(const Evaluation *evaluation, const double values[3], const uint64_t *inputs)
{
    const IntelInst *inst = evaluation->inst;
    unsigned index = chosen_source(inst, values, inputs);
    Outcome outcome = finish_float(evaluation, values[index]);
    bool is_raw = inst->src[index].type == inst->dst.type && !(inst->flags & INTEL_SATURATE) &&
                  !(inst->op == INTEL_SEL && inst->condition);
    if (is_raw)
        outcome.bits = outcome.extra = modified(&inst->src[index], inputs[index]);
    return outcome;
}

Outcome evaluate_floats(const Evaluation *evaluation, const uint64_t inputs[INPUT_COUNT])
{
    const IntelInst *inst = evaluation->inst;
    double values[3] = {0};
    for (unsigned i = 0; i < evaluation->sources; i++) {
        const IntelOperand *source = &inst->src[i];
        values[i] = value_of(source->type,
                             flush(source->type, evaluation->control, modified(source, inputs[i])));
    }
    double a = values[0], b = values[1], c = values[2];
    switch (inst->op) {
    case INTEL_CMP:
    case INTEL_CMPN:
        if (inst->op == INTEL_CMPN && isnan(b))
            return comparison_outcome(inst->condition != INTEL_NE);
        return comparison_outcome(condition_holds(inst->condition, order_of(a, b)));
    case INTEL_ADD:
        return finish_float(evaluation, a + b);
    case INTEL_MUL:
        return finish_float(evaluation, a * b);
    case INTEL_MAC:
        return finish_float(
            evaluation,
            multiply_add(inst, a, b, value_of(inst->dst.type, inputs[INPUT_ACCUMULATOR])));
    case INTEL_MAD:
    case INTEL_MADM:
        return finish_float(evaluation, multiply_add(inst, b, c, a));
    case INTEL_FRC:
        return finish_float(evaluation, fraction(inst, a));
    case INTEL_RNDU:
        return finish_float(evaluation, ceil(a));
    case INTEL_RNDD:
        return finish_float(evaluation, floor(a));
    case INTEL_RNDE:
        return finish_float(evaluation, round_to_even(a));
    case INTEL_RNDZ:
        return finish_float(evaluation, trunc(a));
    case INTEL_MATH:
        return intel_is_math_macro(inst) ? start_macro(evaluation, a, b)
                                         : finish_float(evaluation, approximate(evaluation, a, b));
    default:
        return copy(evaluation, values, inputs);
    }
}
