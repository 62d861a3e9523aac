/* Integer operations that exist only on b32: narrower ones are widened, and b64 ones put together
 * from their halves. */
#include "opt/lower/lowering.h"

static bool reads_signed(IrOp op)
{
    switch (op) {
    case IR_SMULHI:
    case IR_SDIV:
    case IR_SREM:
    case IR_SMIN:
    case IR_SMAX:
    case IR_ASHR:
    case IR_SLT:
    case IR_SLE:
        return true;
    default:
        return false;
    }
}

static IrValue widen(Lowering *self, const IrInst *inst, unsigned arg)
{
    return ir_resize(&self->builder, IR_B32, inst->args[arg], reads_signed(inst->op));
}

/* The result may have anything in its upper bits. */
static IrValue compute_widened(Lowering *self, const IrInst *inst)
{
    unsigned bits = ir_type_bits(inst->type);
    IrValue a = widen(self, inst, 0);
    switch (inst->op) {
    case IR_UMULHI:
    case IR_SMULHI:
        return op_const(self, IR_LSHR, op2(self, IR_MUL, a, widen(self, inst, 1)), bits);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
        return op2(self, inst->op, a, op_const(self, IR_AND, inst->args[1], bits - 1));
    case IR_FUNNEL:
        a = op_const(self, IR_SHL, a, bits);
        a = op2(self, IR_OR, a, widen(self, inst, 1));
        return op2(self, IR_LSHR, a, op_const(self, IR_AND, inst->args[2], bits - 1));
    case IR_CLZ:
        return op_const(self, IR_SUB, op1(self, IR_CLZ, a), 32 - bits);
    case IR_CTZ:
        return op1(self, IR_CTZ, op_const(self, IR_OR, a, 1u << bits));
    case IR_POPCOUNT:
        return op1(self, IR_POPCOUNT, a);
    case IR_BITREVERSE:
        return op_const(self, IR_LSHR, op1(self, IR_BITREVERSE, a), 32 - bits);
    default:
        return lower_emit(self, inst->op, IR_B32, a, widen(self, inst, 1), 0);
    }
}

IrValue lower_narrow_integer(Lowering *self, const IrInst *inst)
{
    if (!ir_op_is(inst->op, IR_COMPARISON))
        return convert(self, IR_TRUNC, inst->type, compute_widened(self, inst));
    IrValue a = widen(self, inst, 0);
    return op2(self, inst->op, a, widen(self, inst, 1));
}

typedef struct Halves {
    IrValue low, high;
} Halves;

static Halves halves_of(Lowering *self, IrValue value)
{
    IrValue low = lower_half(self, value, 0);
    return (Halves){low, lower_half(self, value, 1)};
}

static IrValue extend(Lowering *self, IrValue value)
{
    return convert(self, IR_ZEXT, IR_B64, value);
}

/* Of three b32s, to a b64, which can't overflow. GPUs have this as one instruction. */
static IrValue multiply_add(Lowering *self, IrValue a, IrValue b, IrValue addend)
{
    IrValue wide_a = extend(self, a), product = op2(self, IR_MUL, wide_a, extend(self, b));
    return op2(self, IR_ADD, product, extend(self, addend));
}

static IrValue unsigned_high_product(Lowering *self, IrValue left, IrValue right)
{
    Halves a = halves_of(self, left), b = halves_of(self, right);
    Halves first =
        halves_of(self, multiply_add(self, a.high, b.low, op2(self, IR_UMULHI, a.low, b.low)));
    IrValue carry = op1(self, IR_HIGH, multiply_add(self, a.low, b.high, first.low));
    IrValue top = multiply_add(self, a.high, b.high, first.high);
    return op2(self, IR_ADD, top, extend(self, carry));
}

/* Read as unsigned, a negative factor is 2^64 too large, which adds the other to the result. */
static IrValue signed_high_product(Lowering *self, IrValue a, IrValue b)
{
    IrValue product = unsigned_high_product(self, a, b);
    product = op2(self, IR_SUB, product, op2(self, IR_AND, lower_sign_of(self, a), b));
    return op2(self, IR_SUB, product, op2(self, IR_AND, lower_sign_of(self, b), a));
}

/* The zeroes of the half counted first, and then of the other if that was all zeroes. */
static IrValue count_zeroes(Lowering *self, IrOp op, IrValue first, IrValue second)
{
    IrValue within = op1(self, op, first);
    IrValue beyond = op_const(self, IR_ADD, op1(self, op, second), 32);
    return extend(self, op3(self, IR_SELECT, op_const(self, IR_EQ, first, 0), beyond, within));
}

static IrValue wide_funnel(Lowering *self, const IrInst *inst)
{
    IrValue count = inst->args[2];
    IrValue skips_word = op_const(self, IR_NE, op_const(self, IR_AND, count, 32), 0);
    bool is_known = ir_is_const(self->function, skips_word);
    unsigned skipped = is_known && ir_inst(self->function, skips_word)->bits;
    IrValue words[4];
    for (unsigned i = 0; i < 4; i++)
        words[i] = lower_half(self, inst->args[i < 2], i % 2);
    for (unsigned i = 0; i < 3; i++)
        words[i] = is_known ? words[i + skipped]
                            : op3(self, IR_SELECT, skips_word, words[i + 1], words[i]);
    if (is_known && ir_inst(self->function, count)->bits % 32 == 0)
        return op2(self, IR_PACK, words[0], words[1]);
    IrValue low = op3(self, IR_FUNNEL, words[1], words[0], count);
    return op2(self, IR_PACK, low, op3(self, IR_FUNNEL, words[2], words[1], count));
}

static IrValue wide_bit_operation(Lowering *self, IrOp op, Halves a)
{
    if (op == IR_CLZ)
        return count_zeroes(self, op, a.high, a.low);
    if (op == IR_CTZ)
        return count_zeroes(self, op, a.low, a.high);
    IrValue of_low = op1(self, op, a.low), of_high = op1(self, op, a.high);
    if (op == IR_POPCOUNT)
        return extend(self, op2(self, IR_ADD, of_low, of_high));
    return op2(self, IR_PACK, of_high, of_low);
}

IrValue lower_wide_integer(Lowering *self, const IrInst *inst)
{
    IrValue a = inst->args[0], b = inst->args[1];
    IrOp less = reads_signed(inst->op) ? IR_SLT : IR_ULT;
    switch (inst->op) {
    case IR_UMULHI:
        return unsigned_high_product(self, a, b);
    case IR_SMULHI:
        return signed_high_product(self, a, b);
    case IR_UMIN:
    case IR_SMIN:
        return op3(self, IR_SELECT, op2(self, less, a, b), a, b);
    case IR_UMAX:
    case IR_SMAX:
        return op3(self, IR_SELECT, op2(self, less, a, b), b, a);
    case IR_FUNNEL:
        return wide_funnel(self, inst);
    default:
        return wide_bit_operation(self, inst->op, halves_of(self, a));
    }
}
