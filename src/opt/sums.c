#include "opt/sums.h"

#include "ir/known_bits.h"

enum {
    MAX_STEPS = 28,
};

static uint64_t extended(const IrInst *constant, IrOp extension)
{
    return extension == IR_ZEXT
               ? constant->bits
               : (uint64_t)sign_extend(constant->bits, ir_type_bits(constant->type));
}

/* Whether extending the result is the same as extending the arguments first. */
static bool commutes_with(const IrFunction *function, const IrInst *inst, IrOp extension)
{
    return extension == IR_NOP || ir_never_wraps(function, inst, extension == IR_SEXT);
}

static uint32_t find_like(const Sum *sum, const Term *term)
{
    uint32_t at = 0;
    while (at < sum->count && memcmp(&sum->terms[at], term, 2 * sizeof(Operand)) != 0)
        at++;
    return at;
}

static bool add_term(Sum *sum, Term term)
{
    if (term.second.value > term.first.value)
        SWAP(Operand, term.first, term.second);
    uint32_t at = find_like(sum, &term);
    if (at == MAX_TERMS)
        return false;
    if (at == sum->count)
        sum->terms[sum->count++] = term;
    else if (!(sum->terms[at].factor += term.factor))
        sum->terms[at] = sum->terms[--sum->count];
    return true;
}

static bool add_expression(const IrFunction *function, Sum *sum, Term term);

static bool add_both_args(const IrFunction *function, Sum *sum, Term term, const IrInst *inst)
{
    Term other = term;
    term.first.value = inst->args[0];
    other.first.value = inst->args[1];
    other.factor = inst->op == IR_SUB ? -term.factor : term.factor;
    return add_expression(function, sum, term) && add_expression(function, sum, other);
}

/* The higher, the likelier an operand is to differ between neighbouring accesses. */
static uint64_t variety(const IrFunction *function, IrValue value)
{
    const IrInst *inst = ir_inst(function, value);
    bool is_sum = inst->op == IR_ADD || inst->op == IR_SUB;
    return (uint64_t)(is_sum + (is_sum && ir_is_const(function, inst->args[1]))) << 32 | value;
}

static bool add_product(const IrFunction *function, Sum *sum, Term term, const IrInst *inst)
{
    const IrInst *second = ir_inst(function, inst->args[1]);
    term.first.value = inst->args[0];
    if (second->op == IR_CONST) {
        term.factor *= inst->op == IR_MUL ? extended(second, term.first.extension)
                                          : UINT64_C(1) << second->bits % ir_type_bits(inst->type);
    } else {
        unsigned side = variety(function, inst->args[1]) > variety(function, inst->args[0]);
        term.second = (Operand){inst->args[!side], term.first.extension, 0};
        term.first.value = inst->args[side];
    }
    return add_expression(function, sum, term);
}

static bool add_constant(const IrFunction *function, Sum *sum, Term term, const IrInst *constant)
{
    uint64_t factor = term.factor * extended(constant, term.first.extension);
    if (term.second.value)
        return add_expression(function, sum, (Term){.first = term.second, .factor = factor});
    sum->constant += factor;
    return true;
}

/* The rules spell (x >> k) << k as a mask, and its neighbours (x >> k) + 1 with the shift. */
static Term as_shifted(const IrFunction *function, Term term, const IrInst *inst, uint64_t constant)
{
    unsigned bits = ir_type_bits(inst->type);
    unsigned shift = inst->op == IR_LSHR ? constant % bits : trailing_zeros(constant | 1ull << 63);
    if (!shift || shift >= bits)
        return term;
    if (inst->op == IR_AND) {
        if (constant != (low_mask(bits) & ~low_mask(shift)) ||
            (term.first.extension == IR_SEXT &&
             !ir_fits_unsigned(function, inst->args[0], bits - 1)))
            return term;
        term.factor <<= shift;
    }
    term.first.value = inst->args[0];
    term.first.shift = (uint16_t)shift;
    return term;
}

/* Takes the term's first operand apart. Returns false if there are too many terms. */
static bool add_expression(const IrFunction *function, Sum *sum, Term term)
{
    const IrInst *inst = ir_inst(function, term.first.value);
    IrOp extension = (IrOp)term.first.extension;
    if (inst->op == IR_CONST)
        return add_constant(function, sum, term, inst);
    const IrInst *second = ir_inst(function, inst->arg_count == 2 ? inst->args[1] : 0);
    switch (sum->steps++ < MAX_STEPS ? inst->op : IR_NOP) {
    case IR_ZEXT:
    case IR_SEXT:
        if (inst->op == IR_SEXT && extension == IR_ZEXT)
            break;
        term.first = (Operand){inst->args[0], inst->op, 0};
        return add_expression(function, sum, term);
    case IR_OR:
        if (second->op != IR_CONST ||
            (~ir_known_bits(function, inst->args[0]).zeros & second->bits))
            break;
        return add_both_args(function, sum, term, inst);
    case IR_ADD:
    case IR_SUB:
        if (!commutes_with(function, inst, extension))
            break;
        return add_both_args(function, sum, term, inst);
    case IR_MUL:
    case IR_SHL:
        if ((second->op != IR_CONST && (inst->op == IR_SHL || term.second.value)) ||
            !commutes_with(function, inst, extension))
            break;
        return add_product(function, sum, term, inst);
    case IR_AND:
    case IR_LSHR:
        if (second->op == IR_CONST)
            term = as_shifted(function, term, inst, second->bits);
        break;
    default:
        break;
    }
    return add_term(sum, term);
}

bool sum_of_pointer(const IrFunction *function, IrValue pointer, Sum *sum)
{
    sum->count = sum->steps = 0;
    sum->constant = 0;
    for (const IrInst *inst;
         (inst = ir_inst(function, pointer))->op == IR_PTRADD && sum->steps++ < MAX_STEPS;
         pointer = inst->args[0])
        if (!add_expression(function, sum,
                            (Term){.first = {inst->args[1], IR_NOP, 0}, .factor = 1}))
            return false;
    sum->root = pointer;
    return true;
}

uint64_t hash_term(const Term *term)
{
    uint64_t operands = (uint64_t)term->second.value << 32 | term->first.value;
    uint64_t mixed =
        (operands * UINT64_C(0xff51afd7ed558ccd) + term->factor) * UINT64_C(0xc4ceb9fe1a85ec53);
    return mixed ^ mixed >> 29;
}

uint64_t hash_sum(const Sum *sum)
{
    uint64_t hash = sum->root;
    for (uint32_t i = 0; i < sum->count; i++)
        hash += hash_term(&sum->terms[i]);
    return hash;
}

uint64_t factor_in(const Sum *sum, const Term *term)
{
    uint32_t at = find_like(sum, term);
    return at < sum->count ? sum->terms[at].factor : 0;
}

bool sums_differ_by(const Sum *from, const Sum *to, Term *difference)
{
    unsigned count = 0;
    difference->factor = 0;
    for (uint32_t i = 0; i < to->count + from->count; i++) {
        Term term = i < to->count ? to->terms[i] : from->terms[i - to->count];
        if (i < to->count)
            term.factor -= factor_in(from, &term);
        else
            term.factor = find_like(to, &term) < to->count ? 0 : -term.factor;
        if (term.factor) {
            *difference = term;
            count++;
        }
    }
    return from->root == to->root && count <= 1;
}
