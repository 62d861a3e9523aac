/* Applies rules/algebra.rules, which the build turns into a function for each rule.
 *
 * The operations of an instruction's arguments each select a set of its rules, and only those in
 * all the sets are tried. So an instruction that no rule matches costs a few table look-ups. */
#include "base/float_bits.h"
#include "ir/evaluate.h"
#include "ir/known_bits.h"
#include "ir/numbering.h"
#include "ir/simplify.h"

#include <math.h>

enum {
    MOST_NESTED_RULES = 12, /* bounds the stack and the work, whatever the input */
    MOST_SETS = 32,
    REMEMBERED = 4,
    NSW = IR_NO_SIGNED_WRAP,
    NUW = IR_NO_UNSIGNED_WRAP,
};

/* One operation's rules. A set has a bit for each. */
typedef struct RuleFamily {
    uint16_t first;
    uint8_t set_of[IR_INLINE_ARGS][IR_OP_COUNT];
    uint64_t twins; /* those that want one value as the first two arguments */
    uint64_t sets[MOST_SETS];
} RuleFamily;

typedef struct Match {
    IrBuilder *builder;
    IrFunction *function;
    const IrInst *inst;
    unsigned bits, flags;
    uint64_t mask, sign;
    IrValue asked[REMEMBERED]; /* known bits are dear, and many rules ask for the same */
    IrKnownBits known[REMEMBERED];
} Match;

/* For the generated code. */

#define RULE __attribute__((noinline)) static IrValue

static bool is_integer(const IrInst *constant, int64_t value)
{
    return constant->bits == ((uint64_t)value & low_mask(ir_type_bits(constant->type)));
}

static bool is_float(const IrInst *constant, double value)
{
    return constant->bits == ir_float_bits(constant->type, value);
}

static IrType type_of(const Match *match, IrValue value)
{
    return ir_type_of(match->function, value);
}

/* For the rules' conditions and constants. */

static uint64_t bit(unsigned number)
{
    return UINT64_C(1) << number;
}

static int64_t as_signed(uint64_t constant, unsigned bits)
{
    return sign_extend(constant, bits);
}

static uint64_t up_to_highest(uint64_t constant)
{
    return low_mask(log2_floor(constant | 1) + 1);
}

static unsigned width(const Match *match, IrValue value)
{
    return ir_type_bits(type_of(match, value));
}

static unsigned flags_of(const Match *match, IrValue value)
{
    return ir_inst(match->function, value)->flags;
}

static IrKnownBits known_bits(Match *match, IrValue value)
{
    unsigned slot = value % REMEMBERED;
    if (match->asked[slot] != value) {
        match->asked[slot] = value;
        match->known[slot] = ir_known_bits(match->function, value);
    }
    return match->known[slot];
}

/* The greatest that a value can be, which has every bit that it can have. */
static uint64_t most(Match *match, IrValue value)
{
    return ~known_bits(match, value).zeros;
}

/* The least that a value can be, which has the bits that it must have. */
static uint64_t least(Match *match, IrValue value)
{
    return known_bits(match, value).ones;
}

static int64_t signed_most(Match *match, IrValue value)
{
    return sign_extend(most(match, value) & (~match->sign | least(match, value)), match->bits);
}

static int64_t signed_least(Match *match, IrValue value)
{
    return sign_extend(least(match, value) | (most(match, value) & match->sign), match->bits);
}

static bool fits_signed(const Match *match, IrValue value, unsigned bits)
{
    return ir_fits_signed(match->function, value, bits);
}

/* The flags that hold when the constants of the root and of `inner` are added first. */
static unsigned sum_flags(const Match *match, IrValue inner, uint64_t a, uint64_t b)
{
    bool overflows = ~(a ^ b) & (a ^ (a + b)) & match->sign;
    return match->flags & flags_of(match, inner) & (overflows ? NUW : NSW | NUW);
}

/* The same where they are multiplied first. */
static unsigned product_flags(const Match *match, IrValue inner, uint64_t a, uint64_t b)
{
    uint64_t product;
    bool is_small = !__builtin_mul_overflow(a, b, &product) && product < match->sign;
    return is_small ? match->flags & flags_of(match, inner) : 0;
}

/* Whether a sum may be taken apart. One in another block may be outside a loop, and the flags of
 * one that has any are what lets the optimiser find the constant part of an index. */
static bool may_regroup(const Match *match, IrValue sum)
{
    const IrInst *inst = ir_inst(match->function, sum);
    return inst->block == match->builder->block && !inst->flags;
}

static bool is_any_word(const IrFunction *function, IrValue value)
{
    const IrInst *inst = ir_inst(function, value);
    return (inst->op == IR_ZEXT || inst->op == IR_SEXT) &&
           ir_inst(function, inst->args[0])->op != IR_SYSTEM;
}

static bool is_index_within(const IrFunction *function, IrValue value, unsigned depth)
{
    const IrInst *inst = ir_inst(function, value);
    switch (inst->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_SHL:
        return depth && is_index_within(function, inst->args[1], depth - 1) &&
               is_index_within(function, inst->args[0], depth - 1);
    case IR_MUL: /* two words are widened for the sake of their product's upper half */
        return !is_any_word(function, inst->args[0]) || !is_any_word(function, inst->args[1]);
    case IR_ZEXT:
    case IR_SEXT:
    case IR_SYSTEM:
    case IR_PHI:
        return true;
    default:
        return ir_op_is(inst->op, IR_FLOATING);
    }
}

/* Whether a b64 is a short sum of simple terms. Any other is likely to be wanted whole as well. */
static bool is_index(const Match *match, IrValue value)
{
    return is_index_within(match->function, value, 3);
}

/* A bit for each number below 64 that makes an `or` of equality tests on `subject` true. */
static uint64_t accepted(const IrFunction *function, IrValue test, IrValue subject, unsigned depth)
{
    const IrInst *inst = ir_inst(function, test);
    if (inst->op == IR_OR && depth)
        return accepted(function, inst->args[0], subject, depth - 1) |
               accepted(function, inst->args[1], subject, depth - 1);
    if (inst->op != IR_EQ || inst->args[0] != subject)
        return 0;
    const IrInst *number = ir_inst(function, inst->args[1]);
    return number->op == IR_CONST && number->bits < 64 ? bit(number->bits) : 0;
}

/* Whether two conditions between them test for every value that some small number can have. */
static bool one_always_holds(Match *match, IrValue first, IrValue second)
{
    const IrInst *test = ir_inst(match->function, first);
    if (test->op != IR_EQ)
        return false;
    IrValue subject = test->args[0];
    uint64_t numbers = accepted(match->function, first, subject, 0) |
                       accepted(match->function, second, subject, 4);
    return numbers & 1 && most(match, subject) < 64 &&
           !(low_mask(most(match, subject) + 1) & ~numbers);
}

static bool has_normal_reciprocal(const Match *match, IrValue sibling, uint64_t constant)
{
    IrType type = type_of(match, sibling);
    double size = fabs(ir_float_value(type, constant));
    double limit = type == IR_B16 ? 0x1p14 : type == IR_B32 ? 0x1p126 : 0x1p1022;
    return size <= limit && size >= 1 / limit;
}

static bool has_exact_reciprocal(const Match *match, IrValue sibling, uint64_t constant)
{
    int exponent;
    return has_normal_reciprocal(match, sibling, constant) &&
           fabs(frexp(ir_float_value(type_of(match, sibling), constant), &exponent)) == 0.5;
}

/* Whether a double rounds to a normal float, or is zero. */
static bool is_in_single_range(uint64_t constant)
{
    double value = double_from_bits(constant);
    return value == 0 || isnormal((float)value);
}

static bool is_single(uint64_t constant)
{
    double value = double_from_bits(constant);
    return is_in_single_range(constant) && (float)value == value;
}

/* The least float that isn't below a double. */
static uint32_t single_above(uint64_t constant)
{
    double value = double_from_bits(constant);
    float nearest = (float)value;
    return float_to_bits(nearest < value ? nextafterf(nearest, INFINITY) : nearest);
}

static uint32_t single_below(uint64_t constant)
{
    return single_above(constant ^ bit(63)) ^ bit(31);
}

#include "generated/rule_matchers.inc"

/* Out of line, so that the usual way through rules_apply() saves no registers. */
__attribute__((noinline)) static IrValue try_candidates(IrBuilder *builder, const IrInst *inst,
                                                        unsigned first, uint64_t candidates,
                                                        unsigned *applied)
{
    IrFunction *function = builder->function;
    bool compares = ir_op_is(inst->op, IR_COMPARISON);
    Match match;
    match.builder = builder;
    match.function = function;
    match.inst = inst;
    match.bits = ir_type_bits(compares ? ir_type_of(function, inst->args[0]) : inst->type);
    match.flags = inst->flags;
    match.sign = bit(match.bits - 1);
    match.mask = match.sign * 2 - 1;
    memset(match.asked, 0, sizeof match.asked);

    IrValue value = 0;
    builder->numbering->rule_depth++;
    for (; candidates && !value; candidates &= candidates - 1) {
        *applied = first + trailing_zeros(candidates);
        value = try_rule(&match, *applied);
    }
    builder->numbering->rule_depth--;
    return value;
}

IrValue rules_apply(IrBuilder *builder, const IrInst *inst, unsigned *applied)
{
    const RuleFamily *family = &families[family_of[inst->op]];
    const IrInst *insts = builder->function->insts.items;
    const uint64_t *sets = family->sets;
    unsigned first = insts[inst->args[0]].op, second = insts[inst->args[1]].op;
    uint64_t candidates = sets[family->set_of[0][first]] & sets[family->set_of[1][second]];
    if (ir_op_is(inst->op, IR_COMMUTATIVE))
        candidates |= sets[family->set_of[0][second]] & sets[family->set_of[1][first]];
    candidates &= sets[family->set_of[2][insts[inst->args[2]].op]];
    if (inst->args[0] != inst->args[1])
        candidates &= ~family->twins;
    if (!candidates || builder->numbering->rule_depth == MOST_NESTED_RULES)
        return 0;
    return try_candidates(builder, inst, family->first, candidates, applied);
}
