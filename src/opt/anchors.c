#include "opt/anchors.h"

#include "ir/known_bits.h"
#include "opt/alias.h"

enum {
    MAX_TERMS = 8,
    MAX_STEPS = 24,
};

/* factor * value, where the value is first brought to the pointer's type by `extension`. */
typedef struct Term {
    IrValue value;
    uint32_t extension; /* IR_NOP, IR_ZEXT or IR_SEXT */
    uint64_t factor;
} Term;

/* An address, as root + terms + constant. */
typedef struct Sum {
    IrValue root;
    uint32_t count, steps;
    uint64_t constant;
    Term terms[MAX_TERMS]; /* by value */
} Sum;

typedef struct Anchor {
    IrValue pointer;
    IrBlockId block; /* of the access, which vouches that the pointer's arithmetic didn't wrap */
    Sum sum;
} Anchor;

struct Anchors {
    IrBuilder *builder;
    Arena *arena;
    Map by_hash; /* plus 1 */
    ARRAY(Anchor *) all;
};

Anchors *anchors_create(IrBuilder *builder, Arena *arena)
{
    Anchors *anchors = ARENA_NEW(arena, Anchors);
    anchors->builder = builder;
    anchors->arena = arena;
    return anchors;
}

static uint64_t extended(const IrInst *constant, IrOp extension)
{
    return extension == IR_ZEXT
               ? constant->bits
               : (uint64_t)sign_extend(constant->bits, ir_type_bits(constant->type));
}

static uint64_t possible_bits(const IrFunction *function, IrValue value)
{
    return ~ir_known_bits(function, value).zeros;
}

/* Whether extending the result is the same as extending the arguments first. */
static bool commutes_with(const IrFunction *function, const IrInst *inst, IrOp extension)
{
    bool is_signed = extension == IR_SEXT;
    if (extension == IR_NOP ||
        (inst->flags & (is_signed ? IR_NO_SIGNED_WRAP : IR_NO_UNSIGNED_WRAP)))
        return true;
    uint64_t limit = low_mask(ir_type_bits(inst->type) - is_signed);
    uint64_t a = inst->op == IR_SUB ? UINT64_MAX : possible_bits(function, inst->args[0]);
    if (a > limit)
        return false;
    uint64_t b = possible_bits(function, inst->args[1]);
    if (inst->op == IR_SHL)
        return b < ir_type_bits(inst->type) && a << b <= limit;
    return b <= limit && (inst->op == IR_ADD ? a + b : a * b) <= limit;
}

static bool add_term(Sum *sum, Term term)
{
    uint32_t at = 0;
    while (at < sum->count && sum->terms[at].value < term.value)
        at++;
    if (at < sum->count && sum->terms[at].value == term.value &&
        sum->terms[at].extension == term.extension) {
        sum->terms[at].factor += term.factor;
        return true;
    }
    if (sum->count == MAX_TERMS)
        return false;
    for (uint32_t i = sum->count++; i > at; i--)
        sum->terms[i] = sum->terms[i - 1];
    sum->terms[at] = term;
    return true;
}

static bool add_expression(const IrFunction *function, Sum *sum, Term term);

static bool add_both_args(const IrFunction *function, Sum *sum, Term term, const IrInst *inst)
{
    uint64_t second_factor = inst->op == IR_SUB ? -term.factor : term.factor;
    return add_expression(function, sum, (Term){inst->args[0], term.extension, term.factor}) &&
           add_expression(function, sum, (Term){inst->args[1], term.extension, second_factor});
}

/* Returns false if there are too many terms. */
static bool add_expression(const IrFunction *function, Sum *sum, Term term)
{
    const IrInst *inst = ir_inst(function, term.value);
    if (inst->op == IR_CONST) {
        sum->constant += term.factor * extended(inst, term.extension);
        return true;
    }
    const IrInst *second = ir_inst(function, inst->arg_count == 2 ? inst->args[1] : 0);
    switch (sum->steps++ < MAX_STEPS ? inst->op : IR_NOP) {
    case IR_ZEXT:
    case IR_SEXT:
        if (inst->op == IR_SEXT && term.extension == IR_ZEXT)
            break;
        return add_expression(function, sum, (Term){inst->args[0], inst->op, term.factor});
    case IR_OR:
        if (second->op != IR_CONST || (possible_bits(function, inst->args[0]) & second->bits))
            break;
        return add_both_args(function, sum, term, inst);
    case IR_ADD:
    case IR_SUB:
        if (!commutes_with(function, inst, term.extension))
            break;
        return add_both_args(function, sum, term, inst);
    case IR_MUL:
    case IR_SHL:
        if (second->op != IR_CONST || !commutes_with(function, inst, term.extension))
            break;
        term.factor *= inst->op == IR_MUL ? extended(second, term.extension)
                                          : UINT64_C(1) << second->bits % ir_type_bits(inst->type);
        term.value = inst->args[0];
        return add_expression(function, sum, term);
    default:
        break;
    }
    return add_term(sum, term);
}

static bool analyse_pointer(const IrFunction *function, IrValue pointer, Sum *sum)
{
    sum->count = sum->steps = 0;
    sum->constant = 0;
    for (const IrInst *inst;
         (inst = ir_inst(function, pointer))->op == IR_PTRADD && sum->steps++ < MAX_STEPS;
         pointer = inst->args[0])
        if (!add_expression(function, sum, (Term){inst->args[1], IR_NOP, 1}))
            return false;
    sum->root = pointer;
    return true;
}

static uint64_t hash_sum(const Sum *sum)
{
    uint64_t hash = sum->root;
    for (uint32_t i = 0; i < sum->count; i++)
        hash = (hash * UINT64_C(0x100000001b3) + sum->terms[i].value) * 31 + sum->terms[i].factor;
    return hash;
}

static bool differ_by_constant(const Sum *a, const Sum *b)
{
    return a->root == b->root && a->count == b->count &&
           !memcmp(a->terms, b->terms, a->count * sizeof *a->terms);
}

IrValue anchor_address(Anchors *anchors, IrValue pointer)
{
    IrBuilder *builder = anchors->builder;
    Address address = address_split(builder->function, pointer);
    Sum sum;
    if (ir_inst(builder->function, address.base)->op != IR_PTRADD ||
        !analyse_pointer(builder->function, address.base, &sum))
        return pointer;

    uint32_t *id = map_slot(anchors->arena, &anchors->by_hash, hash_sum(&sum));
    if (!*id) {
        ARRAY_PUSH(anchors->arena, &anchors->all, ARENA_NEW(anchors->arena, Anchor));
        *id = anchors->all.count;
    }
    Anchor *anchor = anchors->all.items[*id - 1];
    if (!ir_is_available(builder, anchor->block) || !differ_by_constant(&anchor->sum, &sum))
        *anchor = (Anchor){address.base, builder->block, sum};
    if (anchor->pointer == address.base)
        return pointer;
    return ir_binary_const(builder, IR_PTRADD, anchor->pointer,
                           sum.constant - anchor->sum.constant + (uint64_t)(int64_t)address.offset);
}
