/* Places: finding the object that an expression designates, and reading and writing it. */
#include "front/clc/lower/lower.h"

#define ALL_LANES UINT64_C(0xfedcba9876543210)

Place place_in_memory(IrPointer pointer, const Type *type)
{
    return (Place){
        .type = type, .pointer = pointer, .stored = type->components, .lanes = ALL_LANES};
}

/* The alignment that survives adding any multiple of `step`. */
static uint32_t alignment_after(uint32_t align, uint32_t step)
{
    return step ? MIN(align, step & -step) : align;
}

IrValue lower_step(Lowering *lowering, IrValue address, IrValue steps, const Type *steps_type,
                   uint32_t element_size)
{
    IrBuilder *builder = &lowering->builder;
    IrType type = ir_type_of(lowering->function, address);
    IrValue bytes = ir_resize(builder, type, steps, scalar_is_signed_integer(steps_type->scalar));
    if (element_size != 1)
        bytes = ir_op_with(builder, IR_MUL, IR_NO_SIGNED_WRAP, bytes,
                           ir_const(lowering->function, type, element_size), 0);
    return ir_binary(builder, IR_PTRADD, address, bytes);
}

static IrPointer index_pointer(Lowering *lowering, IrPointer base, const Expr *expr)
{
    const Expr *index = expr->right;
    uint32_t size = expr->type->size;
    if (index->kind == EXPR_CONST) {
        uint64_t steps = scalar_is_signed_integer(index->type->scalar)
                             ? (uint64_t)sign_extend(index->bits, 8 * index->type->size)
                             : index->bits;
        return ir_pointer_plus(&lowering->builder, base, (int64_t)(steps * size));
    }
    IrValue steps = lower_scalar(lowering, index);
    lowering->builder.loc = expr->loc;
    base.address = lower_step(lowering, base.address, steps, index->type, size);
    base.align = alignment_after(base.align, size);
    return base;
}

static Place part_in_memory(Lowering *lowering, const Expr *expr)
{
    const Expr *whole = expr->left;
    IrPointer pointer = whole->type->kind == TYPE_POINTER
                            ? pointer_to_type(lower_scalar(lowering, whole), whole->type->base)
                            : lower_aggregate(lowering, whole);
    lowering->builder.loc = expr->loc;
    if (expr->kind == EXPR_FIELD)
        pointer = ir_pointer_plus(&lowering->builder, pointer, expr->offset);
    else if (expr->right)
        pointer = index_pointer(lowering, pointer, expr);
    pointer.is_volatile = expr->type->qualifiers & QUALIFIER_VOLATILE;
    return place_in_memory(pointer, expr->type);
}

static Place lane_place(Lowering *lowering, const Expr *expr)
{
    Place place = lower_place(lowering, expr->left);
    IrValue chosen = lower_scalar(lowering, expr->right);
    bool is_whole = expr->left->kind != EXPR_SWIZZLE;
    /* Other work-items may own the other lanes, but a private vector is better kept whole. */
    if (!is_whole || place.pointer.space == IR_SPACE_PRIVATE) {
        place.chosen = chosen;
        return place;
    }
    IrPointer pointer = place.pointer;
    pointer.address =
        lower_step(lowering, pointer.address, chosen, expr->right->type, expr->type->size);
    pointer.align = alignment_after(pointer.align, expr->type->size);
    return place_in_memory(pointer, expr->type);
}

Place lower_new_variable(Lowering *lowering, const Type *type)
{
    Place place = place_in_memory((IrPointer){0}, type);
    if (type->components)
        place.variable = ir_variables_add(lowering->variables, type_to_ir(type), place.stored);
    return place;
}

/* A vector that is no object, held so that its components can be picked. */
static Place hold_value(Lowering *lowering, const Expr *expr)
{
    IrValue value[IR_MAX_WIDTH];
    lower_value(lowering, expr, value);
    Place place = lower_new_variable(lowering, expr->type);
    lower_store(lowering, &place, value);
    return place;
}

static bool lives_in_registers(const Symbol *variable)
{
    const Type *type = variable->type;
    return type->components && !variable->is_exposed && !(type->qualifiers & QUALIFIER_VOLATILE);
}

Place lower_variable(Lowering *lowering, Symbol *variable)
{
    const Type *type = variable->type;
    if (symbol_is_in_module(variable))
        return place_in_memory(lower_global(lowering, variable), type);
    bool is_new = variable->epoch != lowering->epoch;
    variable->epoch = lowering->epoch;
    Place place = place_in_memory((IrPointer){0}, type);
    if (lives_in_registers(variable)) {
        if (is_new)
            variable->storage = lower_new_variable(lowering, type).variable;
        if (is_new && variable->name && lowering->input->options->keep_names)
            ir_variables_name(
                lowering->variables, variable->storage,
                (IrName){lower_keep(lowering, variable->name->chars), variable->loc, false});
        place.variable = variable->storage;
        return place;
    }
    if (is_new)
        variable->storage = lower_slot(lowering, variable->name, type, variable->loc);
    place.pointer = pointer_to_type(variable->storage, type);
    if (variable->is_borrowed) {
        place.pointer.space = lowering->function->kernel ? IR_SPACE_ARGUMENT : IR_SPACE_PRIVATE;
        place.pointer.align = type->plain->align;
        place.pointer.is_volatile = false;
    }
    return place;
}

Place lower_place(Lowering *lowering, const Expr *designator)
{
    job_check_stack(lowering->job, designator->loc, "expressions");
    switch (designator->kind) {
    case EXPR_LITERAL:
        lower_declaration(lowering, designator->symbol);
        return lower_variable(lowering, designator->symbol);
    case EXPR_VARIABLE:
        return lower_variable(lowering, designator->symbol);
    case EXPR_STRING:
        return place_in_memory(lower_string(lowering, designator), designator->type);
    case EXPR_FIELD:
    case EXPR_INDEX:
        return part_in_memory(lowering, designator);
    case EXPR_SWIZZLE: {
        Place place = lower_place(lowering, designator->left);
        place.type = designator->type;
        place.lanes = designator->lanes;
        return place;
    }
    case EXPR_LANE:
        return lane_place(lowering, designator);
    default:
        return hold_value(lowering, designator);
    }
}

/* One load, from the first lane that is wanted to the last. */
static void load_lanes(Lowering *lowering, const Place *place, IrValue *stored)
{
    const Type *type = place->type;
    unsigned first = IR_MAX_WIDTH, last = 0, size = scalar_bytes(type->scalar);
    for (unsigned i = 0; i < type->components; i++) {
        unsigned lane = swizzle_lane(place->lanes, i);
        if (lane < place->stored) {
            first = MIN(first, lane);
            last = MAX(last, lane);
        }
    }
    if (first > last)
        return;
    IrBuilder *builder = &lowering->builder;
    IrPointer from =
        first ? ir_pointer_plus(builder, place->pointer, first * size) : place->pointer;
    ir_load(builder, from, ir_type_of_bytes(size), last - first + 1, stored + first);
    if (type->scalar == SCALAR_BOOL)
        stored[0] = ir_binary_const(builder, IR_NE, stored[0], 0);
}

static void load_whole(Lowering *lowering, const Place *place, IrValue *value)
{
    IrValue stored[IR_MAX_WIDTH];
    bool is_in_memory = place->pointer.address;
    if (is_in_memory)
        load_lanes(lowering, place, stored);
    for (unsigned i = 0; i < place->type->components; i++) {
        unsigned lane = swizzle_lane(place->lanes, i);
        if (lane >= place->stored)
            value[i] = ir_const(lowering->function, type_to_ir(place->type), 0);
        else if (is_in_memory)
            value[i] = stored[lane];
        else
            value[i] = ir_variable_read(lowering->variables, place->variable + lane,
                                        lowering->builder.block);
    }
}

/* A store for each run of adjacent lanes. */
static void store_lanes(Lowering *lowering, const Place *place, const IrValue *value)
{
    IrBuilder *builder = &lowering->builder;
    const Type *type = place->type;
    if (type->scalar == SCALAR_BOOL) {
        IrValue byte = ir_convert(builder, IR_ZEXT, IR_B8, value[0]);
        ir_store(builder, place->pointer, 1, &byte);
        return;
    }
    for (unsigned i = 0, run; i < type->components; i += run) {
        unsigned lane = swizzle_lane(place->lanes, i);
        for (run = 1; i + run < type->components && lane + run < place->stored; run++) {
            if (swizzle_lane(place->lanes, i + run) != lane + run)
                break;
        }
        if (lane < place->stored)
            ir_store(
                builder,
                lane ? ir_pointer_plus(builder, place->pointer, lane * scalar_bytes(type->scalar))
                     : place->pointer,
                run, value + i);
    }
}

static void store_whole(Lowering *lowering, const Place *place, const IrValue *value)
{
    if (place->pointer.address) {
        store_lanes(lowering, place, value);
        return;
    }
    for (unsigned i = 0; i < place->type->components; i++) {
        unsigned lane = swizzle_lane(place->lanes, i);
        if (lane < place->stored)
            ir_variable_write(lowering->variables, place->variable + lane, lowering->builder.block,
                              value[i]);
    }
}

static IrValue if_chosen(Lowering *lowering, const Place *place, unsigned component, IrValue a,
                         IrValue b)
{
    IrBuilder *builder = &lowering->builder;
    return ir_ternary(builder, IR_SELECT, ir_binary_const(builder, IR_EQ, place->chosen, component),
                      a, b);
}

void lower_load(Lowering *lowering, const Place *place, IrValue *value)
{
    if (!place->chosen) {
        load_whole(lowering, place, value);
        return;
    }
    IrValue whole[IR_MAX_WIDTH];
    load_whole(lowering, place, whole);
    value[0] = whole[0];
    for (unsigned i = 1; i < place->type->components; i++)
        value[0] = if_chosen(lowering, place, i, whole[i], value[0]);
}

void lower_store(Lowering *lowering, const Place *place, const IrValue *value)
{
    IrValue whole[IR_MAX_WIDTH];
    if (place->chosen) {
        load_whole(lowering, place, whole);
        for (unsigned i = 0; i < place->type->components; i++)
            whole[i] = if_chosen(lowering, place, i, value[0], whole[i]);
    }
    store_whole(lowering, place, place->chosen ? whole : value);
}

void lower_read(Lowering *lowering, const Expr *designator, IrValue *value)
{
    Place place = lower_place(lowering, designator);
    lower_load(lowering, &place, value);
}
