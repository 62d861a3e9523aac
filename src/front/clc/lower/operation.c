/* Binary operations, updates and reinterpretation. A chain that leans left is lowered in a loop,
 * however long it is. A float product that feeds a sum in the same expression fuses with it. */
#include "front/clc/lower/lower.h"

/* A right operand, or the two factors of one that is to be fused. */
typedef struct Operand {
    IrValue value[IR_MAX_WIDTH], factor[IR_MAX_WIDTH];
    bool is_product;
} Operand;

static bool is_product(const Expr *expr)
{
    return expr->kind == EXPR_BINARY && expr->op == IR_FMUL;
}

static void lower_right_operand(Lowering *lowering, const Expr *operation, Operand *operand)
{
    const Expr *right = operation->right;
    operand->is_product = (operation->flags & EXPR_MAY_FUSE) && is_product(right);
    lower_value(lowering, operand->is_product ? right->left : right, operand->value);
    if (operand->is_product)
        lower_value(lowering, right->right, operand->factor);
}

static unsigned flags_for(const Lowering *lowering, IrOp op, const Type *type)
{
    if (ir_op_is(op, IR_FLOAT))
        return std_float_flags(lowering->input->options, op, type_to_ir(type));
    bool cannot_wrap = type->kind == TYPE_SCALAR && scalar_is_signed_integer(type->scalar);
    return cannot_wrap && (op == IR_ADD || op == IR_SUB || op == IR_MUL) ? IR_NO_SIGNED_WRAP : 0;
}

static IrValue negate_if(Lowering *lowering, bool negates, IrValue value)
{
    return negates ? ir_unary(&lowering->builder, IR_FNEG, value) : value;
}

static IrValue multiply_add(Lowering *lowering, const Type *type, IrValue a, IrValue b, IrValue c)
{
    return ir_op_with(&lowering->builder, IR_FMAD, flags_for(lowering, IR_FMAD, type), a, b, c);
}

/* `value` holds the left operand, and gets the result. */
static void apply(Lowering *lowering, const Expr *operation, IrValue *value, const Operand *right)
{
    IrBuilder *builder = &lowering->builder;
    const Type *type = operation->type;
    IrOp op = operation->op;
    builder->loc = operation->loc;
    if (op == IR_PTRADD) {
        value[0] = lower_step(lowering, value[0], right->value[0], operation->right->type,
                              type->base->size);
        return;
    }
    unsigned flags = flags_for(lowering, op, operation->left->type);
    for (unsigned i = 0; i < type->components; i++) {
        IrValue a = value[i], b = right->value[i];
        if (operation->flags & EXPR_SWAPPED)
            SWAP(IrValue, a, b);
        if (right->is_product)
            value[i] = multiply_add(lowering, type, negate_if(lowering, op == IR_FSUB, b),
                                    right->factor[i], a);
        else
            value[i] = ir_op_with(builder, op, flags, a, b, 0);
        if (type->kind == TYPE_VECTOR && ir_op_is(op, IR_COMPARISON))
            value[i] = ir_convert(builder, IR_SEXT, type_to_ir(type), value[i]);
    }
}

/* value * factor + or - the sum's right operand. */
static void fuse_on_left(Lowering *lowering, const Expr *sum, IrValue *value, Operand *operand)
{
    lower_value(lowering, sum->left->right, operand->factor);
    lower_value(lowering, sum->right, operand->value);
    lowering->builder.loc = sum->loc;
    for (unsigned i = 0; i < sum->type->components; i++)
        value[i] = multiply_add(lowering, sum->type, value[i], operand->factor[i],
                                negate_if(lowering, sum->op == IR_FSUB, operand->value[i]));
}

static bool fuses_on_left(const Expr *operation)
{
    return (operation->flags & EXPR_MAY_FUSE) && is_product(operation->left);
}

void lower_binary(Lowering *lowering, const Expr *expr, IrValue *value)
{
    uint32_t base = lowering->spine.count;
    for (; expr->kind == EXPR_BINARY; expr = fuses_on_left(expr) ? expr->left->left : expr->left)
        ARRAY_PUSH(lowering->arena, &lowering->spine, expr);
    lower_value(lowering, expr, value);
    while (lowering->spine.count > base) {
        const Expr *operation = ARRAY_POP(&lowering->spine);
        Operand operand;
        if (fuses_on_left(operation)) {
            fuse_on_left(lowering, operation, value, &operand);
        } else {
            lower_right_operand(lowering, operation, &operand);
            apply(lowering, operation, value, &operand);
        }
    }
}

/* The right operand comes first, as it may change the target. */
void lower_update(Lowering *lowering, const Expr *expr, IrValue *value)
{
    const Expr *operation = expr->right;
    Operand operand;
    lower_right_operand(lowering, operation, &operand);
    Place place = lower_place(lowering, expr->left);
    lowering->builder.loc = expr->loc;
    lower_load(lowering, &place, value);

    IrValue result[IR_MAX_WIDTH];
    size_t size = expr->type->components * sizeof *value;
    memcpy(result, value, size);
    lower_conversion(lowering, expr->type, operation->type, result);
    apply(lowering, operation, result, &operand);
    lower_conversion(lowering, operation->type, expr->type, result);
    lower_store(lowering, &place, result);
    if (!(expr->flags & EXPR_POSTFIX))
        memcpy(value, result, size);
}

static IrValue piece_of(IrBuilder *builder, IrValue whole, unsigned first_byte, IrType type)
{
    if (ir_type_of(builder->function, whole) == IR_B64)
        whole = ir_convert(builder, first_byte < 4 ? IR_TRUNC : IR_HIGH, IR_B32, whole);
    if (first_byte % 4)
        whole = ir_binary_const(builder, IR_LSHR, whole, 8 * (first_byte % 4));
    return ir_resize(builder, type, whole, false);
}

static IrValue join_pieces(IrBuilder *builder, const IrValue *pieces, unsigned size, IrType type)
{
    if (type == IR_B64) {
        IrValue low = join_pieces(builder, pieces, size, IR_B32);
        IrValue halves[] = {low, join_pieces(builder, pieces + 4 / size, size, IR_B32)};
        IrInst pack = {.op = IR_PACK, .type = IR_B64, .width = 1, .arg_count = 2};
        return ir_emit(builder, &pack, halves);
    }
    IrValue whole = ir_resize(builder, type, pieces[0], false);
    for (unsigned i = 1; i * size < ir_type_bytes(type); i++) {
        IrValue piece = ir_resize(builder, type, pieces[i], false);
        whole =
            ir_binary(builder, IR_OR, whole, ir_binary_const(builder, IR_SHL, piece, 8 * i * size));
    }
    return whole;
}

void lower_reinterpretation(Lowering *lowering, const Expr *expr, IrValue *value)
{
    IrBuilder *builder = &lowering->builder;
    const Type *from = expr->left->type, *to = expr->type;
    IrValue source[IR_MAX_WIDTH];
    lower_value(lowering, expr->left, source);
    if (from->components == 3)
        source[3] = ir_const(lowering->function, type_to_ir(from), 0);
    builder->loc = expr->loc;
    unsigned old_size = scalar_bytes(from->scalar), new_size = scalar_bytes(to->scalar);
    for (unsigned i = 0; i < to->components; i++) {
        const IrValue *first = source + i * new_size / old_size;
        if (old_size == new_size)
            value[i] = *first;
        else if (old_size > new_size)
            value[i] = piece_of(builder, *first, i * new_size % old_size, type_to_ir(to));
        else
            value[i] = join_pieces(builder, first, old_size, type_to_ir(to));
    }
}
