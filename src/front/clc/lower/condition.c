/* &&, || and ?:. An operand that is cheap and safe is evaluated whatever the condition, because on
 * a GPU a branch costs more than a few operations. */
#include "front/clc/lower/lower.h"

#define CHEAP 8

/* Evaluates a chain of one logical operator up to its last operand, whose truth it returns. Where
 * an earlier operand settles the matter, control goes to `*settled`, which is made if it is 0. */
static IrValue lower_chain(Lowering *lowering, const Expr *expr, IrBlockId *settled)
{
    IrBuilder *builder = &lowering->builder;
    IrOp op = expr->op;
    uint32_t base = lowering->spine.count;
    for (; expr->kind == EXPR_LOGICAL && expr->op == op; expr = expr->left)
        ARRAY_PUSH(lowering->arena, &lowering->spine, expr);
    IrValue truth = lower_scalar(lowering, expr);
    while (lowering->spine.count > base) {
        const Expr *link = ARRAY_POP(&lowering->spine);
        if (ir_is_const(lowering->function, truth)) {
            if (ir_inst(lowering->function, truth)->bits == (op == IR_AND))
                truth = lower_scalar(lowering, link->right);
        } else if (link->right->cost <= CHEAP) {
            IrValue next = lower_scalar(lowering, link->right);
            builder->loc = link->loc;
            truth = ir_binary(builder, op, truth, next);
        } else {
            IrBlockId rest = ir_add_block(lowering->function);
            if (!*settled)
                *settled = ir_add_block(lowering->function);
            builder->loc = link->loc;
            ir_branch(builder, truth, op == IR_AND ? rest : *settled,
                      op == IR_AND ? *settled : rest);
            lower_enter(lowering, rest);
            lower_ensure_block(lowering);
            truth = lower_scalar(lowering, link->right);
        }
    }
    return truth;
}

void lower_branch(Lowering *lowering, const Expr *condition, IrBlockId if_true, IrBlockId if_false)
{
    for (; condition->kind == EXPR_UNARY; condition = condition->left)
        SWAP(IrBlockId, if_true, if_false);
    IrValue truth =
        condition->kind == EXPR_LOGICAL
            ? lower_chain(lowering, condition, condition->op == IR_AND ? &if_false : &if_true)
            : lower_scalar(lowering, condition);
    ir_branch(&lowering->builder, truth, if_true, if_false);
}

IrValue lower_logical(Lowering *lowering, const Expr *expr)
{
    IrBlockId join = 0;
    IrValue last = lower_chain(lowering, expr, &join);
    if (!join)
        return last;
    IrVariable result = ir_variables_add(lowering->variables, IR_B1, 1);
    IrValue settled = ir_const(lowering->function, IR_B1, expr->op == IR_OR);
    ARRAY_FOREACH (const IrBlockId, pred, &ir_block(lowering->function, join)->preds)
        ir_variable_write(lowering->variables, result, *pred, settled);
    ir_variable_write(lowering->variables, result, lowering->builder.block, last);
    lower_jump(lowering, join);
    lower_enter(lowering, join);
    return ir_variable_read(lowering->variables, result, join);
}

/* A vector chooses by the top bit of each component. */
static void lower_selection(Lowering *lowering, const Expr *expr, IrValue *value)
{
    IrBuilder *builder = &lowering->builder;
    IrValue condition[IR_MAX_WIDTH], other[IR_MAX_WIDTH];
    lower_value(lowering, expr->left, condition);
    lower_value(lowering, expr->operands[0], value);
    lower_value(lowering, expr->operands[1], other);
    builder->loc = expr->loc;
    for (unsigned i = 0; i < expr->type->components; i++) {
        IrValue truth = expr->left->type->kind == TYPE_VECTOR
                            ? ir_binary_const(builder, IR_SLT, condition[i], 0)
                            : condition[0];
        value[i] = ir_ternary(builder, IR_SELECT, truth, value[i], other[i]);
    }
}

static bool needs_no_branch(const Expr *expr)
{
    unsigned cost = MAX(expr->operands[0]->cost, expr->operands[1]->cost);
    return expr->left->type->kind == TYPE_VECTOR || (expr->type->components && cost <= CHEAP);
}

/* `value` is only room to work in. */
static void lower_arm(Lowering *lowering, const Expr *arm, const Place *result, IrBlockId join,
                      IrValue *value)
{
    if (arm->type->kind == TYPE_RECORD) {
        lower_into(lowering, arm, result->pointer);
    } else {
        lower_value(lowering, arm, value);
        lower_store(lowering, result, value);
    }
    lower_jump(lowering, join);
}

/* The links of a chain share one join. */
void lower_conditional(Lowering *lowering, const Expr *expr, IrValue *value)
{
    if (needs_no_branch(expr)) {
        lower_selection(lowering, expr, value);
        return;
    }
    const Type *type = expr->type;
    bool is_record = type->kind == TYPE_RECORD;
    Place result = is_record ? place_in_memory(lower_temporary(lowering, type), type)
                             : lower_new_variable(lowering, type);
    IrBlockId join = ir_add_block(lowering->function);
    do {
        IrBlockId then = ir_add_block(lowering->function);
        IrBlockId otherwise = ir_add_block(lowering->function);
        lower_branch(lowering, expr->left, then, otherwise);
        if (lower_enter(lowering, then))
            lower_arm(lowering, expr->operands[0], &result, join, value);
        expr = lower_enter(lowering, otherwise) ? expr->operands[1] : NULL;
    } while (expr && expr->kind == EXPR_CONDITIONAL && !needs_no_branch(expr));
    if (expr)
        lower_arm(lowering, expr, &result, join, value);
    lower_enter(lowering, join);
    if (is_record)
        value[0] = result.pointer.address;
    else
        lower_load(lowering, &result, value);
}
