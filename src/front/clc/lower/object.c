/* Objects in memory: slots, the values of structs and arrays, and initialisation. */
#include "front/clc/lower/lower.h"

#include "ir/expand.h"

IrValue lower_slot(Lowering *lowering, const Identifier *name, const Type *type, SourceLoc loc)
{
    IrSlot slot = {.name = name ? lower_keep(lowering, name->chars) : IR_UNNAMED_SLOT,
                   .size = MAX(type->size, 1),
                   .align = MAX(type->align, type->plain->align),
                   .loc = loc};
    return ir_slot_address(lowering->function, ir_add_slot(lowering->function, slot));
}

/* Says that the slot carries nothing from one iteration to the next. */
static void begin_lifetime(Lowering *lowering, IrValue slot_address)
{
    if (lowering->loop_depth)
        ir_marker(&lowering->builder, IR_FORGET, ir_inst(lowering->function, slot_address)->index);
}

IrPointer lower_temporary(Lowering *lowering, const Type *type)
{
    IrValue address = lower_slot(lowering, NULL, type, lowering->builder.loc);
    begin_lifetime(lowering, address);
    return (IrPointer){address, IR_SPACE_PRIVATE, type->plain->align, false};
}

void lower_copy(Lowering *lowering, IrPointer to, IrPointer from, const Type *type)
{
    if (type->size)
        ir_copy_memory(&lowering->builder, lowering->variables, to, from, type->size);
}

static IrPointer assign_aggregate(Lowering *lowering, const Expr *assignment)
{
    IrPointer from = lower_aggregate(lowering, assignment->right);
    IrPointer to = lower_place(lowering, assignment->left).pointer;
    lowering->builder.loc = assignment->loc;
    lower_copy(lowering, to, from, assignment->type);
    return to;
}

IrPointer lower_aggregate(Lowering *lowering, const Expr *expr)
{
    job_check_stack(lowering->job, expr->loc, "expressions");
    IrValue address;
    switch (expr->kind) {
    case EXPR_ASSIGN:
        return assign_aggregate(lowering, expr);
    case EXPR_CONVERT:
        return lower_aggregate(lowering, expr->left);
    case EXPR_COMMA:
    case EXPR_STATEMENTS:
        return lower_aggregate(lowering, lower_leading_effects(lowering, expr));
    case EXPR_CALL:
        lower_call(lowering, expr, &address);
        return pointer_to_type(address, expr->type);
    case EXPR_CONDITIONAL:
        lower_conditional(lowering, expr, &address);
        return pointer_to_type(address, expr->type);
    default:
        JOB_ASSERT(lowering->job, expr_is_designator(expr));
        return lower_place(lowering, expr).pointer;
    }
}

static void zero_range(Lowering *lowering, IrPointer object, uint32_t from, uint32_t to)
{
    IrBuilder *builder = &lowering->builder;
    if (from < to)
        ir_zero_memory(builder, lowering->variables, ir_pointer_plus(builder, object, from),
                       to - from);
}

/* Gaps are zeroed as they are passed, so an item that goes back finds everything initialised. */
static void lower_list(Lowering *lowering, const Expr *list, IrPointer to)
{
    job_check_stack(lowering->job, list->loc, "initialisers");
    uint32_t reached = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        const ListItem *item = &list->items[i];
        zero_range(lowering, to, reached, item->offset);
        lower_into(lowering, item->value, ir_pointer_plus(&lowering->builder, to, item->offset));
        reached = MAX(reached, item->offset + item->value->type->size);
    }
    zero_range(lowering, to, reached, list->type->size);
}

void lower_into(Lowering *lowering, const Expr *expr, IrPointer to)
{
    if (expr->kind == EXPR_LIST) {
        lower_list(lowering, expr, to);
    } else if (type_is_aggregate(expr->type)) {
        lower_copy(lowering, to, lower_aggregate(lowering, expr), expr->type);
    } else {
        IrValue value[IR_MAX_WIDTH];
        lower_value(lowering, expr, value);
        Place place = place_in_memory(to, expr->type);
        lower_store(lowering, &place, value);
    }
}

IrValue lower_address(Lowering *lowering, const Expr *address)
{
    const Expr *object = address->left;
    IrPointer pointer = lower_place(lowering, object).pointer;
    if (pointer.space == address->type->base->space)
        return pointer.address;
    /* An array in a struct that is a value, and not an object, is private wherever it came from. */
    IrPointer copy = lower_temporary(lowering, object->type);
    lower_copy(lowering, copy, pointer, object->type);
    return copy.address;
}

void lower_declaration(Lowering *lowering, Symbol *variable)
{
    if (symbol_is_in_module(variable))
        return;
    Place place = lower_variable(lowering, variable);
    if (place.pointer.address) {
        begin_lifetime(lowering, place.pointer.address);
        if (variable->initializer)
            lower_into(lowering, variable->initializer, place.pointer);
        return;
    }
    IrValue value[IR_MAX_WIDTH];
    if (variable->initializer) {
        lower_value(lowering, variable->initializer, value);
    } else {
        for (unsigned i = 0; i < place.stored; i++)
            value[i] = ir_undef(lowering->function, type_to_ir(variable->type));
    }
    lower_store(lowering, &place, value);
}
