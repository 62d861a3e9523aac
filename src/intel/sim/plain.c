/* A short cut for the commonest instructions: up to 16 lanes of integers or floats of at most 32
 * bits, evenly spaced. It gives way to intel_run_alu() when it meets poison or another float mode.
 */
#include "intel/sim/evaluate.h"

#include "sim/vectorise.h"

#include <math.h>

#define PLAIN_LANES 16
#define SIGN UINT32_C(0x80000000)
#define EACH_LANE for (unsigned lane = 0; lane < PLAIN_LANES; lane++)

typedef union Lanes {
    uint32_t bits[PLAIN_LANES];
    int32_t ints[PLAIN_LANES];
    float floats[PLAIN_LANES];
} Lanes;

/* The others for integers are the opcodes. From FLOAT_ADD on, they heed the float mode. */
enum {
    SIGNED_CMP = INTEL_OP_COUNT,
    SIGNED_MIN,
    SIGNED_MAX,
    UNSIGNED_MIN,
    UNSIGNED_MAX,
    FLOAT_ADD,
    FLOAT_MUL,
    FLOAT_MAD,
    FLOAT_CMP,
};

static const uint32_t lane_bits[PLAIN_LANES] = {1,   2,   4,    8,    16,   32,   64,    128,
                                                256, 512, 1024, 2048, 4096, 8192, 16384, 32768};

static bool is_plain_operand(const IntelOperand *operand, bool floats)
{
    bool is_accumulator = operand->file == INTEL_ARF && (operand->reg & ~1u) == INTEL_ACC;
    bool is_near = operand->file == INTEL_GRF || operand->file == INTEL_IMMEDIATE ||
                   (is_accumulator && floats);
    return is_near &&
           (floats ? operand->type == INTEL_F : operand->type <= INTEL_B && !operand->abs);
}

/* INTEL_NO_OP if the sources can't both be taken as signed, or both as unsigned. */
static unsigned by_signedness(const IntelInst *inst, unsigned if_signed, unsigned if_unsigned)
{
    const IntelOperand *a = &inst->src[0], *b = &inst->src[1];
    if (a->neg || b->neg)
        return INTEL_NO_OP;
    if (a->type != INTEL_UD && b->type != INTEL_UD)
        return if_signed;
    return type_is_signed(a->type) || type_is_signed(b->type) ? INTEL_NO_OP : if_unsigned;
}

static bool has_plain_condition(const IntelInst *inst, bool floats)
{
    if (inst->op == INTEL_CMP || !inst->condition)
        return inst->condition <= INTEL_LE;
    if (inst->op == INTEL_CSEL)
        return inst->condition == INTEL_EQ;
    if (floats || intel_type_bytes(inst->dst.type) != 4)
        return false;
    if (inst->op == INTEL_SEL)
        return inst->condition == INTEL_LT || inst->condition == INTEL_GE;
    if (inst->condition == INTEL_OVERFLOW)
        return inst->op == INTEL_ADD && inst->dst.type == INTEL_UD &&
               by_signedness(inst, INTEL_NO_OP, INTEL_ADD) != INTEL_NO_OP;
    return inst->condition <= INTEL_NE;
}

/* INTEL_NO_OP if 32 bits aren't enough to get it right. */
static unsigned integer_operation(const IntelInst *inst)
{
    const IntelOperand *a = inst->src;
    switch (inst->op) {
    case INTEL_CMP:
        return by_signedness(inst, SIGNED_CMP, INTEL_CMP);
    case INTEL_SEL:
        return !inst->condition              ? INTEL_SEL
               : inst->condition == INTEL_LT ? by_signedness(inst, SIGNED_MIN, UNSIGNED_MIN)
                                             : by_signedness(inst, SIGNED_MAX, UNSIGNED_MAX);
    case INTEL_ASR:
        return a->neg || a->type == INTEL_UD ? INTEL_NO_OP : INTEL_ASR;
    case INTEL_ROL:
    case INTEL_ROR:
        return intel_type_bytes(a->type) == 4 ? inst->op : INTEL_NO_OP;
    case INTEL_MOV:
    case INTEL_CSEL:
    case INTEL_NOT:
    case INTEL_AND:
    case INTEL_OR:
    case INTEL_XOR:
    case INTEL_SHL:
    case INTEL_SHR:
    case INTEL_ADD:
    case INTEL_MUL:
    case INTEL_MAD:
        return inst->op;
    default:
        return INTEL_NO_OP;
    }
}

static unsigned float_operation(const IntelInst *inst)
{
    static const uint8_t operations[INTEL_OP_COUNT] = {
        [INTEL_MOV] = INTEL_MOV, [INTEL_SEL] = INTEL_SEL, [INTEL_ADD] = FLOAT_ADD,
        [INTEL_MUL] = FLOAT_MUL, [INTEL_MAD] = FLOAT_MAD, [INTEL_CMP] = FLOAT_CMP};
    return operations[inst->op];
}

bool plain_prepare(Step *step)
{
    const IntelInst *inst = &step->inst;
    bool floats = inst->src[0].type == INTEL_F;
    if (inst->lanes > PLAIN_LANES || inst->flags & (INTEL_SATURATE | INTEL_WRITE_ACC) ||
        !has_plain_condition(inst, floats) ||
        !(is_plain_operand(&inst->dst, floats) || (writes_flag(inst) && intel_is_null(&inst->dst))))
        return false;
    for (unsigned i = 0; i < step->sources; i++) {
        step->plain.strides[i] = intel_source_stride(&inst->src[i], inst->lanes);
        if (!is_plain_operand(&inst->src[i], floats) || step->plain.strides[i] == INTEL_UNEVEN)
            return false;
    }
    step->plain.operation = floats ? float_operation(inst) : integer_operation(inst);
    return step->plain.operation != INTEL_NO_OP;
}

/* Gives the poison that it met in lanes that are `on`. */
SIM_INLINE uint32_t gather(const Thread *thread, const Step *step, unsigned index, const Lanes *on,
                           Lanes *to)
{
    const IntelOperand *source = &step->inst.src[index];
    const uint8_t *values = thread->registers.value + step->src_at[index];
    const uint8_t *poisons = thread->registers.poison + step->src_at[index];
    unsigned size = intel_type_bytes(source->type), stride = step->plain.strides[index] * size;
    uint32_t poison = 0;
    if (source->file == INTEL_IMMEDIATE || !stride) {
        bool is_immediate = source->file == INTEL_IMMEDIATE;
        uint32_t bits = is_immediate ? source->bits : load_bytes(values, size);
        poison = is_immediate ? 0 : load_bytes(poisons, size);
        EACH_LANE to->bits[lane] = bits;
    } else if (stride == 4) {
        Lanes spoilt;
        uint32_t own = (uint32_t)low_mask(8 * size);
        memcpy(to, values, sizeof *to);
        memcpy(&spoilt, poisons, sizeof spoilt);
        EACH_LANE to->bits[lane] &= own;
        EACH_LANE poison |= spoilt.bits[lane] & on->bits[lane] & own;
    } else {
        *to = (Lanes){0};
        FOREACH_LANE (lane, thread->enabled) {
            to->bits[lane] = load_bytes(values + lane * stride, size);
            poison |= load_bytes(poisons + lane * stride, size);
        }
    }
    return poison;
}

SIM_INLINE void modify(const IntelInst *inst, const IntelOperand *source, Lanes *lanes)
{
    if (source->type == INTEL_W)
        EACH_LANE lanes->ints[lane] = (int16_t)lanes->bits[lane];
    else if (source->type == INTEL_B)
        EACH_LANE lanes->bits[lane] = (lanes->bits[lane] ^ 0x80) - 0x80;
    if (source->abs)
        EACH_LANE lanes->bits[lane] &= ~SIGN;
    if (!source->neg)
        return;
    uint32_t flipped = source->type == INTEL_F ? SIGN : UINT32_MAX;
    uint32_t added = source->type != INTEL_F && !(intel_ops[inst->op].properties & INTEL_OP_LOGIC);
    EACH_LANE lanes->bits[lane] = (lanes->bits[lane] ^ flipped) + added;
}

#define COMPARE(field)                                                       \
    EACH_LANE out->bits[lane] = a->field[lane] < b->field[lane]    ? less    \
                                : a->field[lane] == b->field[lane] ? equal   \
                                : a->field[lane] > b->field[lane]  ? greater \
                                                                   : unordered

SIM_INLINE void compare(const Step *step, const Lanes *a, const Lanes *b, Lanes *out)
{
    IntelCondition condition = step->inst.condition;
    uint32_t less = -condition_holds(condition, -1), equal = -condition_holds(condition, 0);
    uint32_t greater = -condition_holds(condition, 1);
    uint32_t unordered = -condition_holds(condition, UNORDERED);
    if (step->plain.operation == FLOAT_CMP)
        COMPARE(floats);
    else if (step->plain.operation == SIGNED_CMP)
        COMPARE(ints);
    else
        COMPARE(bits);
}

#define OPERATION(name, field, result)         \
    case name:                                 \
        EACH_LANE out->field[lane] = (result); \
        break
#define A a->bits[lane]
#define B b->bits[lane]

SIM_INLINE void compute(const Step *step, const Lanes in[3], uint32_t choice, Lanes *out)
{
    const Lanes *a = &in[0], *b = &in[1], *c = &in[2];
    switch (step->plain.operation) {
        OPERATION(INTEL_MOV, bits, A);
        OPERATION(INTEL_SEL, bits, choice & lane_bits[lane] ? A : B);
        OPERATION(INTEL_CSEL, bits, c->bits[lane] ? B : A);
        OPERATION(INTEL_NOT, bits, ~A);
        OPERATION(INTEL_AND, bits, A & B);
        OPERATION(INTEL_OR, bits, A | B);
        OPERATION(INTEL_XOR, bits, A ^ B);
        OPERATION(INTEL_SHL, bits, A << B % 32);
        OPERATION(INTEL_SHR, bits, A >> B % 32);
        OPERATION(INTEL_ASR, ints, a->ints[lane] >> B % 32);
        OPERATION(INTEL_ROL, bits, A << B % 32 | A >> -B % 32);
        OPERATION(INTEL_ROR, bits, A >> B % 32 | A << -B % 32);
        OPERATION(INTEL_ADD, bits, A + B);
        OPERATION(INTEL_MUL, bits, A * B);
        OPERATION(INTEL_MAD, bits, A + B * c->bits[lane]);
        OPERATION(SIGNED_MIN, ints, MIN(a->ints[lane], b->ints[lane]));
        OPERATION(SIGNED_MAX, ints, MAX(a->ints[lane], b->ints[lane]));
        OPERATION(UNSIGNED_MIN, bits, MIN(A, B));
        OPERATION(UNSIGNED_MAX, bits, MAX(A, B));
        OPERATION(FLOAT_ADD, floats, a->floats[lane] + b->floats[lane]);
        OPERATION(FLOAT_MUL, floats, a->floats[lane] * b->floats[lane]);
        OPERATION(FLOAT_MAD, floats, fmaf(b->floats[lane], c->floats[lane], a->floats[lane]));
    default:
        compare(step, a, b, out);
    }
}

SIM_INLINE void scatter(Thread *thread, const Step *step, const Lanes *on, const Lanes *result)
{
    const IntelOperand *dst = &step->inst.dst;
    unsigned size = intel_type_bytes(dst->type);
    if (size != 4 || dst->horizontal != 1 || step->inst.lanes == 1) {
        FOREACH_LANE (lane, thread->enabled)
            cells_set(&thread->registers, step->dst_at + lane * dst->horizontal * size, size,
                      (Element){.bits = result->bits[lane]});
        return;
    }
    Lanes values, poisons;
    memcpy(&values, thread->registers.value + step->dst_at, sizeof values);
    memcpy(&poisons, thread->registers.poison + step->dst_at, sizeof poisons);
    EACH_LANE values.bits[lane] ^= (values.bits[lane] ^ result->bits[lane]) & on->bits[lane];
    EACH_LANE poisons.bits[lane] &= ~on->bits[lane];
    memcpy(thread->registers.value + step->dst_at, &values, sizeof values);
    memcpy(thread->registers.poison + step->dst_at, &poisons, sizeof poisons);
}

SIM_INLINE uint32_t flags_of(const Step *step, const Lanes *first, const Lanes *result)
{
    uint32_t holds = 0;
    if (step->inst.condition == INTEL_OVERFLOW) {
        EACH_LANE holds |= result->bits[lane] < first->bits[lane] ? lane_bits[lane] : 0;
        return holds;
    }
    EACH_LANE holds |= result->bits[lane] ? lane_bits[lane] : 0;
    return step->inst.op != INTEL_CMP && step->inst.condition == INTEL_EQ ? ~holds : holds;
}

SIM_VECTORISED(try_lanes, (Thread * thread, const Step *step, uint32_t choice, bool *done),
               (thread, step, choice, done))
{
    Lanes on, in[3], result;
    uint32_t enabled = thread->enabled;
    EACH_LANE on.bits[lane] = enabled & lane_bits[lane] ? UINT32_MAX : 0;
    for (unsigned i = 0; i < step->sources; i++) {
        if (gather(thread, step, i, &on, &in[i]))
            return;
        modify(&step->inst, &step->inst.src[i], &in[i]);
    }
    compute(step, in, choice, &result);
    if (step->dst_at != AT_NOWHERE)
        scatter(thread, step, &on, &result);
    if (step->flags_written)
        thread_write_flag(thread, &step->inst, (LaneBits){flags_of(step, in, &result), 0});
    *done = true;
}

const Step *intel_run_plain(Thread *thread, const Step *step)
{
    bool done = !thread->enabled;
    LaneBits choice = {UINT32_MAX, 0};
    if (step->inst.op == INTEL_SEL && step->inst.predicate)
        choice = thread_predicate(thread, &step->inst);
    bool has_usual_mode = step->plain.operation < FLOAT_ADD ||
                          (thread_control(thread) & (CONTROL_ROUNDING | CONTROL_FLOAT_DENORMALS)) ==
                              CONTROL_FLOAT_DENORMALS;
    if (!done && has_usual_mode && !thread->doubtful && !(choice.poison & thread->enabled))
        try_lanes(thread, step, choice.value, &done);
    return done ? step + 1 : intel_run_alu(thread, step);
}
