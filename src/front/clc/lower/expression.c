/* The values of expressions that fit in registers. */
#include "front/clc/lower/lower.h"

IrValue lower_scalar(Lowering *lowering, const Expr *expr)
{
    IrValue value[IR_MAX_WIDTH];
    lower_value(lowering, expr, value);
    return value[0];
}

void lower_discard(Lowering *lowering, const Expr *expr)
{
    IrValue ignored[IR_MAX_WIDTH];
    if (type_is_aggregate(expr->type))
        lower_aggregate(lowering, expr);
    else
        lower_value(lowering, expr, ignored);
}

const Expr *lower_leading_effects(Lowering *lowering, const Expr *sequence)
{
    if (sequence->kind == EXPR_STATEMENTS) {
        lower_statements(lowering, sequence->body);
        lower_ensure_block(lowering);
        return sequence->right;
    }
    uint32_t base = lowering->spine.count;
    const Expr *first = sequence->left;
    for (; first->kind == EXPR_COMMA; first = first->left)
        ARRAY_PUSH(lowering->arena, &lowering->spine, first->right);
    lower_discard(lowering, first);
    while (lowering->spine.count > base)
        lower_discard(lowering, ARRAY_POP(&lowering->spine));
    return sequence->right;
}

static IrValue convert_component(Lowering *lowering, const Type *from, const Type *to,
                                 IrValue value)
{
    IrBuilder *builder = &lowering->builder;
    if (from->kind == TYPE_POINTER && to->kind == TYPE_POINTER)
        return ir_cast_pointer(builder, value, from->base->space, to->base->space);
    if (from->kind == TYPE_POINTER && to->scalar == SCALAR_BOOL)
        return ir_binary_const(builder, IR_NE, value, ir_null_pointer(from->base->space));
    return std_convert(builder, value, from->scalar, to->scalar);
}

void lower_conversion(Lowering *lowering, const Type *from, const Type *to, IrValue *value)
{
    if (from->plain == to->plain)
        return;
    for (unsigned i = 0; i < to->components; i++)
        value[i] =
            i < from->components ? convert_component(lowering, from, to, value[i]) : value[0];
}

static void lower_cast(Lowering *lowering, const Expr *expr, IrValue *value)
{
    if (expr->type->kind == TYPE_VOID) {
        lower_discard(lowering, expr->left);
        return;
    }
    lower_value(lowering, expr->left, value);
    lowering->builder.loc = expr->loc;
    lower_conversion(lowering, expr->left->type, expr->type, value);
}

static void lower_unary(Lowering *lowering, const Expr *expr, IrValue *value)
{
    lower_value(lowering, expr->left, value);
    lowering->builder.loc = expr->loc;
    for (unsigned i = 0; i < expr->type->components; i++)
        value[i] = ir_unary(&lowering->builder, expr->op, value[i]);
}

static void lower_assignment(Lowering *lowering, const Expr *expr, IrValue *value)
{
    lower_value(lowering, expr->right, value);
    Place place = lower_place(lowering, expr->left);
    lowering->builder.loc = expr->loc;
    lower_store(lowering, &place, value);
}

static void lower_vector(Lowering *lowering, const Expr *expr, IrValue *value)
{
    for (uint32_t i = 0; i < expr->count; i++) {
        IrValue part[IR_MAX_WIDTH];
        unsigned components = expr->operands[i]->type->components;
        lower_value(lowering, expr->operands[i], part);
        memcpy(value, part, components * sizeof *part);
        value += components;
    }
}

void lower_value(Lowering *lowering, const Expr *expr, IrValue *value)
{
    job_check_stack(lowering->job, lowering->builder.loc, "expressions");
    switch (expr->kind) {
    case EXPR_CONST:
        value[0] = ir_const(lowering->function, type_to_ir(expr->type), expr->bits);
        break;
    case EXPR_ADDRESS:
        value[0] = lower_address(lowering, expr);
        break;
    case EXPR_CONVERT:
        lower_cast(lowering, expr, value);
        break;
    case EXPR_REINTERPRET:
        lower_reinterpretation(lowering, expr, value);
        break;
    case EXPR_UNARY:
        lower_unary(lowering, expr, value);
        break;
    case EXPR_BINARY:
        lower_binary(lowering, expr, value);
        break;
    case EXPR_LOGICAL:
        value[0] = lower_logical(lowering, expr);
        break;
    case EXPR_COMMA:
    case EXPR_STATEMENTS:
        expr = lower_leading_effects(lowering, expr);
        if (expr)
            lower_value(lowering, expr, value);
        break;
    case EXPR_CONDITIONAL:
        lower_conditional(lowering, expr, value);
        break;
    case EXPR_ASSIGN:
        lower_assignment(lowering, expr, value);
        break;
    case EXPR_UPDATE:
        lower_update(lowering, expr, value);
        break;
    case EXPR_VECTOR:
        lower_vector(lowering, expr, value);
        break;
    case EXPR_CALL:
        lower_call(lowering, expr, value);
        break;
    case EXPR_BUILTIN:
        lower_builtin(lowering, expr, value);
        break;
    case EXPR_PRINTF:
        value[0] = lower_printf(lowering, expr);
        break;
    default:
        JOB_ASSERT(lowering->job, expr_is_designator(expr));
        lower_read(lowering, expr, value);
    }
}
