/* Integer instructions. Each source counts for its true value, whatever the others' types, and the
 * exact result is then cut or clamped to the destination. */
#include "intel/sim/evaluate.h"

#include "sim/bit_math.h"

static Exact value_of(IntelType type, uint64_t bits)
{
    unsigned width = 8 * intel_type_bytes(type);
    return type_is_signed(type) ? (Exact)sign_extend(bits, width) : (Exact)(bits & low_mask(width));
}

static Exact read_source(const IntelInst *inst, unsigned index, uint64_t bits)
{
    const IntelOperand *source = &inst->src[index];
    Exact value = value_of(source->type, bits);
    if (source->abs && value < 0)
        value = -value;
    if (source->neg)
        value = intel_ops[inst->op].properties & INTEL_OP_LOGIC ? ~value : -value;
    return value;
}

static int order_of(Exact a, Exact b)
{
    return (a > b) - (a < b);
}

Outcome finish_integer(const Evaluation *evaluation, Exact value)
{
    const IntelInst *inst = evaluation->inst;
    IntelType type = inst->dst.type;
    /* Straight to a float, since going through a double would round twice. */
    if (intel_is_float(type))
        return finish_float(evaluation, type == INTEL_F ? (float)value : (double)value);
    Exact clamped = MAX(type_least(type), MIN(value, type_greatest(type)));
    Exact kept = inst->flags & INTEL_SATURATE ? clamped : value;
    bool flag = inst->condition == INTEL_OVERFLOW
                    ? clamped != value
                    : condition_holds(inst->condition, order_of(value_of(type, (uint64_t)kept), 0));
    return (Outcome){(uint64_t)kept, (uint64_t)kept, flag};
}

static Exact shift(const IntelInst *inst, Exact value, unsigned count)
{
    unsigned own_width = 8 * intel_type_bytes(inst->src[0].type);
    unsigned width = own_width == 64 || intel_type_bytes(inst->dst.type) == 8 ? 64 : 32;
    uint64_t own = (uint64_t)value & low_mask(own_width);
    switch (inst->op) {
    case INTEL_SHL:
        return value * ((Exact)1 << count % width);
    case INTEL_SHR:
        return ((uint64_t)value & low_mask(MAX(own_width, 32))) >> count % width;
    case INTEL_ASR:
        return value >> count % width;
    default:
        count = (inst->op == INTEL_ROL ? count : -count) % own_width;
        return (own << count | own >> (own_width - count) % own_width) & low_mask(own_width);
    }
}

static Exact extract_field(unsigned width, unsigned offset, Exact value, bool is_signed)
{
    if (is_signed)
        return signed_field((int32_t)value, offset, width);
    return (uint32_t)value >> offset & low_mask(width);
}

static Exact dot_product(const IntelInst *inst, Exact sum, uint32_t a, uint32_t b)
{
    IntelType a_type = type_is_signed(inst->src[1].type) ? INTEL_B : INTEL_UB;
    IntelType b_type = type_is_signed(inst->src[2].type) ? INTEL_B : INTEL_UB;
    for (unsigned at = 0; at < 32; at += 8)
        sum += value_of(a_type, a >> at) * value_of(b_type, b >> at);
    return sum;
}

/* The product of two 64-bit sources needs only its low half. */
static Exact multiply(Exact a, Exact b)
{
    Exact product;
    (void)__builtin_mul_overflow(a, b, &product);
    return product;
}

static Exact compute(const IntelInst *inst, Exact a, Exact b, Exact c, const uint64_t *inputs)
{
    uint32_t word = (uint32_t)a;
    switch (inst->op) {
    case INTEL_SEL:
        return (inst->condition ? condition_holds(inst->condition, order_of(a, b))
                                : inputs[INPUT_CHOICE] & 1)
                   ? a
                   : b;
    case INTEL_CSEL:
        return condition_holds(inst->condition, order_of(c, 0)) ? a : b;
    case INTEL_NOT:
        return ~a;
    case INTEL_AND:
        return a & b;
    case INTEL_OR:
        return a | b;
    case INTEL_XOR:
        return a ^ b;
    case INTEL_SHL:
    case INTEL_SHR:
    case INTEL_ASR:
    case INTEL_ROL:
    case INTEL_ROR:
        return shift(inst, a, (unsigned)b);
    case INTEL_BFREV:
        return reverse_bits(word);
    case INTEL_BFE:
        return extract_field(word % 32, (unsigned)b % 32, c, type_is_signed(inst->dst.type));
    case INTEL_BFI1:
        return (uint32_t)(low_mask(word % 32) << (unsigned)b % 32);
    case INTEL_BFI2:
        return word ? ((uint32_t)b << trailing_zeros(word) & word) | ((uint32_t)c & ~word) : c;
    case INTEL_LZD:
        return word ? first_one_from_top(word, 32) : 32;
    case INTEL_FBH:
        return type_is_signed(inst->src[0].type) ? first_unlike_sign((int32_t)word, 32)
                                                 : first_one_from_top(word, 32);
    case INTEL_FBL:
        return first_one_from_bottom(word);
    case INTEL_CBIT:
        return count_ones(inputs[0]);
    case INTEL_ADD:
    case INTEL_ADDC:
        return a + b;
    case INTEL_SUBB:
        return a - b;
    case INTEL_AVG:
        return (a + b + 1) >> 1;
    case INTEL_MUL:
        return multiply(a, b);
    case INTEL_MAC:
        return multiply(a, b) + (int64_t)inputs[INPUT_ACCUMULATOR];
    case INTEL_MAD:
        return a + multiply(b, c);
    case INTEL_DP4A:
        return dot_product(inst, a, (uint32_t)b, (uint32_t)c);
    default:
        return a;
    }
}

/* The accumulator holds the product with the low 16 bits of `b`, which this completes. */
static Outcome multiply_high(const Evaluation *evaluation, Exact a, Exact b, uint64_t partial)
{
    Exact product = (int64_t)partial + multiply(a, b & ~(Exact)UINT16_MAX);
    bool low = evaluation->has_low_mach && !(evaluation->inst->flags & INTEL_WRITE_ACC);
    Outcome outcome = finish_integer(evaluation, low ? product : product >> 32);
    outcome.extra = (uint64_t)product;
    return outcome;
}

static Outcome divide(const Evaluation *evaluation, Exact a, Exact b)
{
    const IntelInst *inst = evaluation->inst;
    IntelType type = inst->src[0].type;
    Exact by_zero = a < 0 ? type_least(type) : type_greatest(type);
    Exact quotient = b ? a / b : by_zero, remainder = b ? a % b : by_zero;
    Outcome outcome =
        finish_integer(evaluation, inst->function == INTEL_MATH_IREM ? remainder : quotient);
    outcome.extra = (uint64_t)remainder;
    return outcome;
}

Outcome evaluate_integers(const Evaluation *evaluation, const uint64_t inputs[INPUT_COUNT])
{
    const IntelInst *inst = evaluation->inst;
    Exact values[3] = {0};
    for (unsigned i = 0; i < evaluation->sources; i++)
        values[i] = read_source(inst, i, inputs[i]);
    Exact a = values[0], b = values[1];
    if (inst->op == INTEL_CMP || inst->op == INTEL_CMPN)
        return comparison_outcome(condition_holds(inst->condition, order_of(a, b)));
    if (inst->op == INTEL_MACH)
        return multiply_high(evaluation, a, b, inputs[INPUT_ACCUMULATOR]);
    if (inst->op == INTEL_MATH)
        return divide(evaluation, a, b);
    Exact result = compute(inst, a, b, values[2], inputs);
    Outcome outcome = finish_integer(evaluation, result);
    if (inst->op == INTEL_ADDC || inst->op == INTEL_SUBB)
        outcome.extra = result >> 32 & 1;
    return outcome;
}
