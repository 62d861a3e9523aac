#include "opt/offsets.h"

#include "ir/known_bits.h"
#include "opt/alias.h"

enum {
    MAX_DEPTH = 6
};

/* An expression is read in the pointer's type, through the extension that it stands under. */
typedef struct Context {
    IrBuilder *builder;
    IrType type;
    IrOp extension; /* IR_NOP, IR_ZEXT or IR_SEXT */
    unsigned depth;
} Context;

/* variable + constant. With no constant found, nothing was emitted and `variable` is 0. */
typedef struct Sum {
    IrValue variable;
    uint64_t constant;
    bool found;
} Sum;

static Sum split(Context context, IrValue value);

static IrValue widen(Context context, IrValue value)
{
    return ir_resize(context.builder, context.type, value, context.extension == IR_SEXT);
}

static uint64_t widen_constant(Context context, const IrInst *constant)
{
    return context.extension == IR_SEXT
               ? (uint64_t)sign_extend(constant->bits, ir_type_bits(constant->type))
               : constant->bits;
}

static uint64_t upper_bound(const IrFunction *function, IrValue value)
{
    return ~ir_known_bits(function, value).zeros;
}

/* Whether extending the result is the same as extending the arguments first. */
static bool commutes_with_extension(Context context, const IrInst *inst)
{
    bool is_signed = context.extension == IR_SEXT;
    if (context.extension == IR_NOP ||
        (inst->flags & (is_signed ? IR_NO_SIGNED_WRAP : IR_NO_UNSIGNED_WRAP)))
        return true;
    if (inst->op == IR_SUB)
        return false;
    const IrFunction *function = context.builder->function;
    uint64_t limit = low_mask(ir_type_bits(inst->type) - is_signed);
    uint64_t a = upper_bound(function, inst->args[0]), b = upper_bound(function, inst->args[1]);
    if (a > limit || b > limit)
        return false;
    if (inst->op == IR_SHL)
        return b < ir_type_bits(inst->type) && a << b <= limit;
    return (inst->op == IR_ADD ? a + b : a * b) <= limit;
}

static Sum split_sum(Context context, IrOp op, IrValue a, IrValue b)
{
    Sum left = split(context, a), right = split(context, b);
    if (!left.found && !right.found)
        return (Sum){0};
    IrValue first = left.found ? left.variable : widen(context, a);
    IrValue second = right.found ? right.variable : widen(context, b);
    return (Sum){ir_binary(context.builder, op, first, second),
                 op == IR_ADD ? left.constant + right.constant : left.constant - right.constant,
                 true};
}

static Sum split_product(Context context, IrValue value, uint64_t factor)
{
    Sum sum = split(context, value);
    if (sum.found) {
        sum.variable = ir_binary_const(context.builder, IR_MUL, sum.variable, factor);
        sum.constant *= factor;
    }
    return sum;
}

static Sum split(Context context, IrValue value)
{
    IrFunction *function = context.builder->function;
    const IrInst inst = *ir_inst(function, value);
    if (inst.op == IR_CONST)
        return (Sum){ir_const(function, context.type, 0), widen_constant(context, &inst), true};
    if (context.depth++ == MAX_DEPTH)
        return (Sum){0};
    switch (inst.op) {
    case IR_ZEXT:
    case IR_SEXT:
        if (inst.op == IR_SEXT && context.extension == IR_ZEXT)
            break;
        context.extension = inst.op;
        return split(context, inst.args[0]);
    case IR_OR:
        if (inst.type != IR_B1 && ir_is_const(function, inst.args[1]) &&
            !(upper_bound(function, inst.args[0]) & ir_inst(function, inst.args[1])->bits))
            return split_sum(context, IR_ADD, inst.args[0], inst.args[1]);
        break;
    case IR_ADD:
    case IR_SUB:
        if (commutes_with_extension(context, &inst))
            return split_sum(context, inst.op, inst.args[0], inst.args[1]);
        break;
    case IR_MUL:
    case IR_SHL:
        if (ir_is_const(function, inst.args[1]) && commutes_with_extension(context, &inst)) {
            const IrInst *factor = ir_inst(function, inst.args[1]);
            return split_product(context, inst.args[0],
                                 inst.op == IR_MUL
                                     ? widen_constant(context, factor)
                                     : UINT64_C(1) << (factor->bits % ir_type_bits(inst.type)));
        }
        break;
    default:
        break;
    }
    return (Sum){0};
}

IrValue emit_pointer_sum(IrBuilder *builder, IrValue pointer, IrValue offset)
{
    const IrFunction *function = builder->function;
    Address address = address_split(function, pointer);
    uint64_t constant = (uint64_t)(int64_t)address.offset;
    if (ir_is_const(function, offset)) {
        constant += ir_inst(function, offset)->bits;
    } else {
        Sum sum = split((Context){builder, ir_type_of(function, pointer), IR_NOP, 0}, offset);
        address.base =
            ir_binary(builder, IR_PTRADD, address.base, sum.found ? sum.variable : offset);
        constant += sum.constant;
    }
    return constant ? ir_binary_const(builder, IR_PTRADD, address.base, constant) : address.base;
}
