/* Each rule asks about its first argument only if the answer can still matter, so that the usual
 * query, of which nothing is known, stays short. */
#include "ir/known_bits.h"

#include "ir/evaluate.h"

enum {
    DEPTH = 6,
    LARGEST_SUBGROUP = 64,
};

static IrKnownBits known_bits(const IrFunction *function, IrValue value, int depth);

static const IrKnownBits unknown = {0};

static IrKnownBits exactly(uint64_t bits)
{
    return (IrKnownBits){~bits, bits};
}

static IrKnownBits at_most(uint64_t limit)
{
    return (IrKnownBits){.zeros = limit ? ~low_mask(log2_floor(limit) + 1) : UINT64_MAX};
}

static IrKnownBits either(IrKnownBits a, IrKnownBits b)
{
    return (IrKnownBits){a.zeros & b.zeros, a.ones & b.ones};
}

static unsigned low_zeros(IrKnownBits known)
{
    return ~known.zeros ? trailing_zeros(~known.zeros) : 64;
}

static bool says_nothing(IrKnownBits known, unsigned bits)
{
    return !((known.zeros & low_mask(bits)) | known.ones);
}

/* Makes the bits above the type copies of the sign, as far as that is known. */
static IrKnownBits extend_sign(IrKnownBits known, unsigned bits)
{
    return (IrKnownBits){(uint64_t)sign_extend(known.zeros, bits),
                         (uint64_t)sign_extend(known.ones, bits)};
}

static uint64_t system_limit(const IrFunction *function, unsigned which)
{
    if (which == IR_WORK_DIMENSIONS)
        return 3;
    if (which == IR_SUBGROUP_LANE || which == IR_SUBGROUP_WIDTH)
        return LARGEST_SUBGROUP - (which == IR_SUBGROUP_LANE);
    if (which >= IR_GLOBAL_OFFSET)
        return UINT64_MAX;
    const KernelSignature *kernel = function->kernel;
    uint32_t required = kernel ? kernel->required_group_size[which % 3] : 0;
    uint32_t size = required ? required : kernel ? kernel_max_group_size(kernel) : MAX_GROUP_SIZE;
    if (which < IR_GROUP_ID)
        return size - 1;
    if (which >= IR_LOCAL_SIZE && which < IR_GROUP_COUNT)
        return size;
    return UINT32_MAX / MAX(required, 1);
}

/* A bit of a sum is known if both arguments' are, and the least and greatest carries agree. */
static IrKnownBits sum(IrKnownBits a, IrKnownBits b, unsigned carry)
{
    uint64_t greatest = ~a.zeros + ~b.zeros + carry, least = a.ones + b.ones + carry;
    uint64_t carries = ~(greatest ^ a.zeros ^ b.zeros) | (least ^ a.ones ^ b.ones);
    uint64_t known = (a.zeros | a.ones) & (b.zeros | b.ones) & carries;
    return (IrKnownBits){~greatest & known, least & known};
}

static IrKnownBits product(IrKnownBits a, IrKnownBits b)
{
    uint64_t greatest;
    IrKnownBits known =
        __builtin_mul_overflow(~a.zeros, ~b.zeros, &greatest) ? unknown : at_most(greatest);
    known.zeros |= low_mask(low_zeros(a) + low_zeros(b));
    return known;
}

static IrKnownBits shifted(const IrFunction *function, const IrInst *inst, int depth)
{
    unsigned bits = ir_type_bits(inst->type);
    IrKnownBits a = known_bits(function, inst->args[0], depth);
    const IrInst *amount = ir_inst(function, inst->args[1]);
    bool is_positive = a.zeros >> (bits - 1) & 1;
    if (amount->op != IR_CONST) {
        if (inst->op != IR_SHL)
            return inst->op == IR_LSHR || is_positive ? at_most(~a.zeros) : unknown;
        uint64_t most = ~known_bits(function, inst->args[1], depth).zeros & (bits - 1);
        return product(a, at_most(UINT64_C(1) << most));
    }
    unsigned count = amount->bits & (bits - 1);
    if (inst->op == IR_LSHR)
        return (IrKnownBits){~(~a.zeros >> count), a.ones >> count};
    if (inst->op == IR_ASHR) {
        a = extend_sign(a, bits);
        return (IrKnownBits){(uint64_t)((int64_t)a.zeros >> count),
                             (uint64_t)((int64_t)a.ones >> count)};
    }
    IrKnownBits known = {~(~a.zeros << count), a.ones << count};
    if (inst->flags & IR_NO_SIGNED_WRAP && is_positive)
        known.zeros |= ~known.ones & UINT64_C(1) << (bits - 1);
    return known;
}

static IrKnownBits funnelled(const IrFunction *function, const IrInst *inst, int depth)
{
    const IrInst *amount = ir_inst(function, inst->args[2]);
    if (amount->op != IR_CONST)
        return unknown;
    IrKnownBits low = known_bits(function, inst->args[1], depth);
    IrKnownBits high =
        inst->args[0] == inst->args[1] ? low : known_bits(function, inst->args[0], depth);
    uint64_t possible[] = {~high.zeros, ~low.zeros, amount->bits};
    return (IrKnownBits){.zeros = ~ir_evaluate(IR_FUNNEL, inst->type, inst->type, possible)};
}

static IrKnownBits arithmetic(const IrInst *inst, IrKnownBits a, IrKnownBits b)
{
    unsigned bits = ir_type_bits(inst->type);
    uint64_t sign = UINT64_C(1) << (bits - 1), a_most = ~a.zeros, b_most = ~b.zeros;
    bool both_positive = a.zeros & b.zeros & sign;
    IrKnownBits known;
    switch (inst->op) {
    case IR_AND:
        return (IrKnownBits){a.zeros | b.zeros, a.ones & b.ones};
    case IR_OR:
        return (IrKnownBits){a.zeros & b.zeros, a.ones | b.ones};
    case IR_XOR:
        return (IrKnownBits){(a.zeros & b.zeros) | (a.ones & b.ones),
                             (a.zeros & b.ones) | (a.ones & b.zeros)};
    case IR_ADD:
    case IR_MUL:
        known = inst->op == IR_ADD ? sum(a, b, 0) : product(a, b);
        if (inst->flags & IR_NO_SIGNED_WRAP && both_positive)
            known.zeros |= sign & ~known.ones;
        return known;
    case IR_SUB:
        return sum(a, (IrKnownBits){b.ones, b.zeros}, 1);
    case IR_UMULHI:
        return at_most(ir_evaluate(IR_UMULHI, inst->type, inst->type,
                                   (uint64_t[IR_INLINE_ARGS]){a_most, b_most}));
    /* A division by zero may give any value, but nothing relies on it. */
    case IR_UDIV:
    case IR_SDIV:
        return inst->op == IR_UDIV || both_positive ? at_most(a_most / MAX(b.ones, 1)) : unknown;
    case IR_UREM:
    case IR_SREM:
        return inst->op == IR_UREM || both_positive ? at_most(MIN(a_most, b_most - 1)) : unknown;
    case IR_UMIN:
    case IR_SMIN:
        known = either(a, b);
        if (inst->op == IR_UMIN || both_positive)
            known.zeros |= at_most(MIN(a_most, b_most)).zeros;
        return known;
    case IR_SMAX:
        known = either(a, b);
        known.zeros |= (a.zeros | b.zeros) & sign;
        return known;
    case IR_PACK:
        return (IrKnownBits){(uint32_t)a.zeros | b.zeros << 32, a.ones | b.ones << 32};
    default:
        return either(a, b);
    }
}

static IrKnownBits resized(const IrFunction *function, const IrInst *inst, int depth)
{
    IrKnownBits a = known_bits(function, inst->args[0], depth);
    if (inst->op == IR_SEXT)
        return extend_sign(a, ir_type_bits(ir_type_of(function, inst->args[0])));
    if (inst->op == IR_NOT)
        return (IrKnownBits){a.ones, a.zeros};
    return inst->op == IR_HIGH ? (IrKnownBits){a.zeros >> 32, a.ones >> 32} : a;
}

/* What holds for a phi in every iteration, if `next` is the phi plus a constant. */
static IrKnownBits across_step(const IrFunction *function, const IrInst *next)
{
    uint64_t step = ir_inst(function, next->args[1])->bits;
    uint64_t sign = UINT64_C(1) << (ir_type_bits(next->type) - 1), kept = (step - 1) & ~step;
    bool stays_positive = next->flags & IR_NO_SIGNED_WRAP && step < sign;
    return (IrKnownBits){kept | (stays_positive ? sign : 0), kept};
}

/* The greatest that a counter which never falls below 0 can be when it comes round from `latch`, by
 * a test against a constant there. The latch may be unfinished. */
static uint64_t counter_limit(const IrFunction *function, const IrInst *phi, const IrInst *next,
                              uint64_t step, IrBlockId latch)
{
    const IrBlock *block = ir_block(function, latch);
    if (!block->insts.count || block->succs[0] != phi->block ||
        ir_terminator(function, latch)->op != IR_BRANCH)
        return UINT64_MAX;
    const IrInst *test = ir_inst(function, ir_terminator(function, latch)->args[0]);
    if ((test->op != IR_ULT && test->op != IR_SLT) || !ir_is_const(function, test->args[1]))
        return UINT64_MAX;
    const IrInst *tested = ir_inst(function, test->args[0]);
    uint64_t bound = ir_inst(function, test->args[1])->bits;
    uint64_t small = low_mask(ir_type_bits(phi->type) - 2);
    if (!bound || bound > small || step > small || (tested != phi && tested != next))
        return UINT64_MAX;
    return bound - 1 + (tested == phi ? step : 0);
}

/* For a phi of a first value and then of itself plus `step`. */
static IrKnownBits counted(const IrFunction *function, const IrInst *phi, IrValue step, int depth)
{
    const IrInst *next = ir_inst(function, phi->args[1]);
    IrKnownBits first = known_bits(function, phi->args[0], depth / 2);
    IrKnownBits known =
        ir_is_const(function, step) ? either(first, across_step(function, next)) : unknown;
    const U32Array *preds = &ir_block(function, phi->block)->preds;
    if (preds->count == 2 && ~first.zeros <= low_mask(ir_type_bits(phi->type) - 2)) {
        uint64_t longest = ~known_bits(function, step, depth / 2).zeros;
        uint64_t limit = counter_limit(function, phi, next, longest, preds->items[1]);
        known.zeros |= at_most(MAX(~first.zeros, limit)).zeros;
    }
    known.ones &= ~known.zeros;
    return known;
}

static bool is_step_of(const IrFunction *function, const IrInst *phi, IrValue value)
{
    const IrInst *inst = ir_inst(function, value);
    return inst->op == IR_ADD && ir_inst(function, inst->args[0]) == phi &&
           ir_is_const(function, inst->args[1]);
}

/* A phi that is still being built has no arguments, and a pass may have deleted one that it has. */
static IrKnownBits merged(const IrFunction *function, const IrInst *phi, int depth)
{
    if (phi->arg_count < 2 || phi->arg_count > IR_INLINE_ARGS)
        return unknown;
    IR_FOREACH_ARG (arg, phi)
        if (ir_type_of(function, *arg) != phi->type)
            return unknown;
    const IrInst *next = ir_inst(function, phi->args[1]);
    for (unsigned side = 0; side < 2 && phi->arg_count == 2 && next->op == IR_ADD; side++)
        if (ir_inst(function, next->args[side]) == phi)
            return counted(function, phi, next->args[!side], depth);
    IrKnownBits known = {UINT64_MAX, UINT64_MAX};
    for (uint32_t i = 0; i < phi->arg_count && !says_nothing(known, ir_type_bits(phi->type)); i++)
        known = either(known, is_step_of(function, phi, phi->args[i])
                                  ? across_step(function, ir_inst(function, phi->args[i]))
                                  : known_bits(function, phi->args[i], depth / 2));
    known.ones &= ~known.zeros;
    return known;
}

static IrKnownBits of_instruction(const IrFunction *function, const IrInst *inst, int depth)
{
    unsigned bits = ir_type_bits(inst->type);
    IrKnownBits last;
    switch (inst->op) {
    case IR_PHI:
        return merged(function, inst, depth);
    case IR_SYSTEM:
        return at_most(system_limit(function, inst->index));
    case IR_SELECT:
        last = known_bits(function, inst->args[2], depth);
        if (says_nothing(last, bits))
            return unknown;
        return either(known_bits(function, inst->args[1], depth), last);
    case IR_ADD:
    case IR_SUB:
    case IR_XOR:
    case IR_OR:
    case IR_UMAX:
        last = known_bits(function, inst->args[1], depth);
        if (says_nothing(last, bits))
            return unknown;
        return arithmetic(inst, known_bits(function, inst->args[0], depth), last);
    case IR_AND:
    case IR_MUL:
    case IR_UMULHI:
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM:
    case IR_UMIN:
    case IR_SMIN:
    case IR_SMAX:
    case IR_PACK:
        return arithmetic(inst, known_bits(function, inst->args[0], depth),
                          known_bits(function, inst->args[1], depth));
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
        return shifted(function, inst, depth);
    case IR_FUNNEL:
        return funnelled(function, inst, depth);
    case IR_NOT:
    case IR_ZEXT:
    case IR_SEXT:
    case IR_TRUNC:
    case IR_HIGH:
        return resized(function, inst, depth);
    case IR_CLZ:
    case IR_CTZ:
    case IR_POPCOUNT:
        return at_most(bits);
    default:
        return unknown;
    }
}

static IrKnownBits known_bits(const IrFunction *function, IrValue value, int depth)
{
    const IrInst *inst = ir_inst(function, value);
    if (inst->op == IR_CONST)
        return exactly(inst->bits);
    if (inst->op == IR_NOP)
        return unknown;
    uint64_t mask = low_mask(ir_type_bits(inst->type));
    IrKnownBits known = depth > 0 ? of_instruction(function, inst, depth - 1) : unknown;
    return (IrKnownBits){known.zeros | ~mask, known.ones & mask};
}

IrKnownBits ir_known_bits(const IrFunction *function, IrValue value)
{
    return known_bits(function, value, DEPTH);
}

bool ir_fits_unsigned(const IrFunction *function, IrValue value, unsigned bits)
{
    return ~ir_known_bits(function, value).zeros <= low_mask(bits);
}

/* How few bits hold the value as a signed number. */
static unsigned signed_size(const IrFunction *function, IrValue value, int depth)
{
    const IrInst *inst = ir_inst(function, value);
    unsigned bits = ir_type_bits(inst->type), size = bits;
    const IrValue *args = inst->args;
    switch (depth > 0 ? inst->op : IR_NOP) {
    case IR_SEXT:
    case IR_TRUNC:
    case IR_NOT:
        size = signed_size(function, args[0], depth - 1);
        break;
    case IR_ASHR:
    case IR_SHL:
        if (ir_is_const(function, args[1])) {
            unsigned count = ir_inst(function, args[1])->bits & (bits - 1);
            size = signed_size(function, args[0], depth - 1);
            size = inst->op == IR_SHL ? size + count : size - MIN(count, size - 1);
        }
        break;
    case IR_SELECT:
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_SMIN:
    case IR_SMAX: {
        args += inst->op == IR_SELECT;
        unsigned b = signed_size(function, args[1], depth - 1);
        unsigned a = b < bits ? signed_size(function, args[0], depth - 1) : bits;
        size = inst->op == IR_MUL ? a + b : MAX(a, b) + (inst->op == IR_ADD || inst->op == IR_SUB);
        break;
    }
    default:
        break;
    }
    IrKnownBits known = extend_sign(known_bits(function, value, 2 * depth), bits);
    uint64_t varying = MIN(~known.zeros, ~known.ones);
    unsigned by_bits = varying ? log2_floor(varying) + 2 : 1;
    return MIN(MIN(size, by_bits), bits);
}

bool ir_fits_signed(const IrFunction *function, IrValue value, unsigned bits)
{
    return signed_size(function, value, DEPTH / 2) <= bits;
}

bool ir_never_wraps(const IrFunction *function, const IrInst *inst, bool is_signed)
{
    if (inst->flags & (is_signed ? IR_NO_SIGNED_WRAP : IR_NO_UNSIGNED_WRAP))
        return true;
    if (inst->type == IR_B64 || (inst->op != IR_ADD && inst->op != IR_MUL && inst->op != IR_SHL))
        return false;
    uint64_t limit = low_mask(ir_type_bits(inst->type) - is_signed);
    uint64_t b = ~ir_known_bits(function, inst->args[1]).zeros;
    if (b == low_mask(ir_type_bits(inst->type)))
        return false;
    uint64_t a = ~ir_known_bits(function, inst->args[0]).zeros;
    if (inst->op == IR_ADD && !(a & b))
        return true;
    if (a > limit)
        return false;
    if (inst->op == IR_SHL)
        return b < ir_type_bits(inst->type) && a << b <= limit;
    return b <= limit && (inst->op == IR_ADD ? a + b : a * b) <= limit;
}
