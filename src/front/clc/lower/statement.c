/* Statements and control flow. The builder works out dominators as blocks begin, which holds only
 * while every later edge is a natural loop's; where a goto can break that, it is told to assume
 * nothing. */
#include "front/clc/lower/lower.h"

#include "base/bitset.h"
#include "ir/expand.h"

bool lower_enter(Lowering *lowering, IrBlockId block)
{
    ir_variables_seal(lowering->variables, block);
    if (!ir_block(lowering->function, block)->preds.count)
        return false;
    ir_begin_block(&lowering->builder, block);
    return true;
}

void lower_jump(Lowering *lowering, IrBlockId to)
{
    if (lowering->builder.block)
        ir_jump(&lowering->builder, to);
}

void lower_ensure_block(Lowering *lowering)
{
    if (lowering->builder.block)
        return;
    IrBlockId block = ir_add_block(lowering->function);
    ir_variables_seal(lowering->variables, block);
    ir_begin_block_under(&lowering->builder, block, IR_ENTRY_BLOCK);
}

static IrBlockId label_block(Lowering *lowering, uint32_t label)
{
    if (!lowering->labels[label])
        lowering->labels[label] = ir_add_block(lowering->function);
    return lowering->labels[label];
}

static void lower_label(Lowering *lowering, uint32_t label)
{
    bool is_backward = bitset_has(lowering->source->backward_labels, label);
    if (!is_backward && !lowering->labels[label])
        return;
    IrBlockId block = label_block(lowering, label);
    lower_jump(lowering, block);
    if (is_backward)
        ir_begin_block_under(&lowering->builder, block, IR_ENTRY_BLOCK);
    else
        lower_enter(lowering, block);
}

static bool is_lone_if(const Stmt *list)
{
    return list && list->kind == STMT_IF && !list->next;
}

/* The links of an else-if chain share one join. */
static void lower_if(Lowering *lowering, const Stmt *stmt)
{
    IrBlockId join = 0;
    for (; stmt && (lowering->builder.block || stmt->has_label); stmt = stmt->control->otherwise) {
        const Control *control = stmt->control;
        const Expr *condition = control->condition;
        lowering->builder.loc = stmt->loc;
        if (condition->kind == EXPR_CONST && !stmt->has_label) {
            if (condition->bits) {
                lower_statements(lowering, control->body);
                break;
            }
        } else {
            IrBlockId then = ir_add_block(lowering->function);
            join = join ? join : ir_add_block(lowering->function);
            IrBlockId otherwise = control->otherwise ? ir_add_block(lowering->function) : join;
            if (lowering->builder.block)
                lower_branch(lowering, condition, then, otherwise);
            lower_enter(lowering, then);
            lower_statements(lowering, control->body);
            lower_jump(lowering, join);
            if (control->otherwise)
                lower_enter(lowering, otherwise);
        }
        if (!is_lone_if(control->otherwise)) {
            lower_statements(lowering, control->otherwise);
            break;
        }
    }
    if (join) {
        lower_jump(lowering, join);
        lower_enter(lowering, join);
    }
}

static void lower_loop_body(Lowering *lowering, const Control *control, IrBlockId exit)
{
    IrBlockId outer_break = lowering->break_target, outer_continue = lowering->continue_target;
    lowering->break_target = exit;
    lowering->continue_target = 0;
    lower_statements(lowering, control->body);
    if (lowering->continue_target) {
        lower_jump(lowering, lowering->continue_target);
        lower_enter(lowering, lowering->continue_target);
    }
    lowering->break_target = outer_break;
    lowering->continue_target = outer_continue;
}

static IrBlockId begin_loop(Lowering *lowering, const Stmt *stmt)
{
    IrBlockId header = ir_add_block(lowering->function);
    ir_block(lowering->function, header)->unroll = stmt->control->unroll;
    lower_jump(lowering, header);
    if (stmt->has_label)
        ir_begin_block_under(&lowering->builder, header, IR_ENTRY_BLOCK);
    else
        ir_begin_block(&lowering->builder, header);
    lowering->loop_depth++;
    return header;
}

static void end_loop(Lowering *lowering, IrBlockId header, IrBlockId exit)
{
    lowering->loop_depth--;
    ir_variables_seal(lowering->variables, header);
    lower_enter(lowering, exit);
}

static void lower_while(Lowering *lowering, const Stmt *stmt)
{
    const Control *control = stmt->control;
    IrBlockId header = begin_loop(lowering, stmt);
    IrBlockId body = ir_add_block(lowering->function), exit = ir_add_block(lowering->function);
    lower_branch(lowering, control->condition, body, exit);
    lower_enter(lowering, body);
    lower_loop_body(lowering, control, exit);
    lowering->builder.loc = stmt->loc;
    if (control->step && lowering->builder.block)
        lower_discard(lowering, control->step);
    lower_jump(lowering, header);
    end_loop(lowering, header, exit);
}

static void lower_do(Lowering *lowering, const Stmt *stmt)
{
    const Control *control = stmt->control;
    bool repeats = control->condition->kind != EXPR_CONST || control->condition->bits;
    IrBlockId header = repeats ? begin_loop(lowering, stmt) : 0;
    IrBlockId exit = ir_add_block(lowering->function);
    lower_loop_body(lowering, control, exit);
    if (repeats) {
        if (lowering->builder.block)
            lower_branch(lowering, control->condition, header, exit);
        end_loop(lowering, header, exit);
    } else if (ir_block(lowering->function, exit)->preds.count) {
        lower_jump(lowering, exit);
        lower_enter(lowering, exit);
    }
}

static void dispatch(Lowering *lowering, const Stmt *stmt, IrBlockId exit)
{
    const Control *control = stmt->control;
    IrValue selector = lower_scalar(lowering, control->condition);
    IrCase *cases = ARENA_UNINIT(lowering->scratch, IrCase, control->cases.count);
    for (uint32_t i = 0; i < control->cases.count; i++) {
        const Case *entry = &control->cases.items[i];
        cases[i] = (IrCase){entry->value, label_block(lowering, entry->label)};
    }
    lowering->builder.loc = stmt->loc;
    ir_switch(&lowering->builder, lowering->variables, selector, cases, control->cases.count,
              control->default_label ? label_block(lowering, control->default_label) : exit);
}

static void lower_switch(Lowering *lowering, const Stmt *stmt)
{
    IrBlockId outer = lowering->break_target, exit = ir_add_block(lowering->function);
    if (lowering->builder.block)
        dispatch(lowering, stmt, exit);
    lowering->break_target = exit;
    lower_statements(lowering, stmt->control->body);
    lowering->break_target = outer;
    lower_jump(lowering, exit);
    lower_enter(lowering, exit);
}

void lower_return(Lowering *lowering, const Expr *value)
{
    const Type *type = lowering->source->type->base;
    SourceLoc loc = lowering->builder.loc;
    IrValue results[IR_MAX_WIDTH];
    if (!value) {
        for (unsigned i = 0; i < type->components; i++)
            results[i] = ir_undef(lowering->function, type_to_ir(type));
    } else if (type->kind == TYPE_RECORD) {
        lower_into(lowering, value, lowering->result);
    } else {
        lower_value(lowering, value, results);
    }
    lowering->builder.loc = loc;
    ir_return(&lowering->builder, results);
}

static void lower_statement(Lowering *lowering, const Stmt *stmt)
{
    lowering->builder.loc = stmt->loc;
    switch (stmt->kind) {
    case STMT_EXPRESSION:
        lower_discard(lowering, stmt->expr);
        break;
    case STMT_DECLARATION:
        lower_declaration(lowering, stmt->variable);
        break;
    case STMT_RETURN:
        lower_return(lowering, stmt->expr);
        break;
    case STMT_LABEL:
        lower_label(lowering, stmt->label);
        break;
    case STMT_GOTO:
        lower_jump(lowering, label_block(lowering, stmt->label));
        break;
    case STMT_BREAK:
        lower_jump(lowering, lowering->break_target);
        break;
    case STMT_CONTINUE:
        if (!lowering->continue_target)
            lowering->continue_target = ir_add_block(lowering->function);
        lower_jump(lowering, lowering->continue_target);
        break;
    case STMT_IF:
        lower_if(lowering, stmt);
        break;
    case STMT_WHILE:
        lower_while(lowering, stmt);
        break;
    case STMT_DO:
        lower_do(lowering, stmt);
        break;
    default:
        lower_switch(lowering, stmt);
    }
}

void lower_statements(Lowering *lowering, const Stmt *first)
{
    job_check_stack(lowering->job, lowering->builder.loc, "statements");
    for (const Stmt *stmt = first; stmt; stmt = stmt->next) {
        if (lowering->builder.block || stmt->has_label)
            lower_statement(lowering, stmt);
    }
}
