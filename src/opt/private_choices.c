/* A private access that may go to one of a few known places is made at all of them, with selects.
 * That frees a variable whose address goes through a select or a phi, and a very small array that
 * is indexed at run time. Arrays of middling size are freed too, if then none is left in memory. */
#include "opt/passes.h"

#include "opt/lanes.h"
#include "opt/rewrite.h"
#include "opt/slot_uses.h"

enum {
    FEW_PLACES = 8,
    FEW_SELECTS = 16, /* for one access */
    /* Where the lanes agree on the index, memory is at its best and selects at their worst. */
    MAX_UNIFORM_PLACES = 16,
    MAX_PLACES = 32,
    MAX_BYTES = 128,
    MAX_SELECTS = 800, /* in all, for arrays of middling size */
};

/* Place i is taken if `selector` equals i * `step`. */
typedef struct Choice {
    IrValue selector;
    uint32_t step, count;
    SlotPointer places[MAX_PLACES];
} Choice;

typedef struct Expander {
    IrFunction *function;
    SlotUses found;
    bool *must_stay; /* for each slot */
    bool changed;
} Expander;

static SlotPointer pointer_of(const Expander *expander, IrValue value)
{
    return value < expander->found.value_count ? expander->found.pointers[value] : (SlotPointer){0};
}

static const IrSlot *slot_of(const Expander *expander, SlotPointer pointer)
{
    return &expander->function->slots.items[pointer.slot_plus_one - 1];
}

static bool are_few(uint32_t places, const IrInst *access)
{
    return places <= FEW_PLACES && places * access->width <= FEW_SELECTS;
}

/* An indexed access may go to offset `first`, and to each `step` further. */
typedef struct Elements {
    uint32_t first, step, count; /* the count is 0 if they are too many */
    IrValue row;                 /* if not 0, the place's number is this plus `rows_before` */
    uint32_t rows_before;
} Elements;

/* Finds that an address is a slot plus row * step plus a constant. */
static void find_rows(const IrFunction *function, IrValue pointer, Elements *elements)
{
    Address address = address_split(function, pointer);
    const IrInst *base = ir_inst(function, address.base),
                 *offset = ir_inst(function, base->args[1]);
    if (base->op != IR_PTRADD || ir_inst(function, base->args[0])->op != IR_SLOT ||
        (offset->op != IR_MUL && offset->op != IR_SHL) || !(offset->flags & IR_NO_SIGNED_WRAP) ||
        !ir_is_const(function, offset->args[1]))
        return;
    uint64_t factor = ir_inst(function, offset->args[1])->bits;
    int64_t step = offset->op == IR_MUL ? (int64_t)factor : INT64_C(1) << factor % 32;
    if (step < elements->step || step > MAX_BYTES)
        return;
    int64_t first = (address.offset % step + step) % step;
    *elements = (Elements){.first = (uint32_t)first,
                           .step = (uint32_t)step,
                           .row = offset->args[0],
                           .rows_before = (uint32_t)((address.offset - first) / step)};
}

static Elements elements_of(const Expander *expander, const IrInst *access)
{
    const IrSlot *slot = slot_of(expander, pointer_of(expander, ir_args(access)[0]));
    uint32_t bytes = access_bytes(expander->function, access);
    Elements elements = {.step = MIN(1u << access->access.align_log2, slot->align)};
    find_rows(expander->function, ir_args(access)[0], &elements);
    if (slot->size > MAX_BYTES || elements.first + bytes > slot->size)
        return elements;
    uint32_t count = (slot->size - elements.first - bytes) / elements.step + 1;
    elements.count = count <= MAX_PLACES ? count : 0;
    return elements;
}

static bool choose_element(const Expander *expander, IrBuilder *builder, const IrInst *access,
                           Choice *choice)
{
    IrFunction *function = expander->function;
    IrValue address = ir_args(access)[0];
    SlotPointer pointer = pointer_of(expander, address);
    if (!pointer.is_indexed || expander->must_stay[pointer.slot_plus_one - 1])
        return false;
    Elements elements = elements_of(expander, access);
    choice->count = elements.count;
    for (uint32_t i = 0; i < choice->count; i++)
        choice->places[i] =
            (SlotPointer){pointer.slot_plus_one, false, elements.first + i * elements.step};
    choice->step = elements.row ? 1 : elements.step;
    if (elements.row) {
        choice->selector = ir_binary_const(builder, IR_ADD, elements.row, elements.rows_before);
        return choice->count;
    }
    choice->selector = ir_const(function, IR_B32, 0);
    for (; ir_inst(function, address)->op == IR_PTRADD;
         address = ir_inst(function, address)->args[0])
        choice->selector =
            ir_binary(builder, IR_ADD, ir_inst(function, address)->args[1], choice->selector);
    return choice->count;
}

/* The places of an access through a select or phi of fixed places, or none. */
static void list_alternatives(const Expander *expander, const IrInst *access, Choice *choice)
{
    Address address = address_split(expander->function, ir_args(access)[0]);
    const IrInst *base = ir_inst(expander->function, address.base);
    uint32_t first = base->op == IR_SELECT, count = base->arg_count - first;
    uint32_t bytes = access_bytes(expander->function, access);
    choice->count = 0;
    if ((base->op != IR_SELECT && base->op != IR_PHI) || !are_few(count, access))
        return;
    for (uint32_t i = 0; i < count; i++) {
        SlotPointer place = pointer_of(expander, ir_args(base)[first + i]);
        place.offset += (uint32_t)address.offset;
        if (!place.slot_plus_one || place.is_indexed ||
            (uint64_t)place.offset + bytes > slot_of(expander, place)->size)
            return;
        choice->places[i] = place;
    }
    choice->count = count;
}

static bool choose_alternative(const Expander *expander, IrBuilder *builder, const IrInst *access,
                               Choice *choice)
{
    IrFunction *function = expander->function;
    list_alternatives(expander, access, choice);
    if (!choice->count)
        return false;
    const IrInst base = *ir_inst(function, address_split(function, ir_args(access)[0]).base);
    choice->step = 1;
    if (base.op == IR_SELECT) {
        choice->selector =
            ir_resize(builder, IR_B32, ir_unary(builder, IR_NOT, base.args[0]), false);
        return true;
    }
    IrValue numbers[MAX_PLACES];
    for (uint32_t i = 0; i < choice->count; i++)
        numbers[i] = ir_const(function, IR_B32, i);
    choice->selector = ir_add_phi(function, base.block, IR_B32);
    ir_set_args(function, choice->selector, numbers, choice->count);
    return true;
}

static IrPointer place_of(IrBuilder *builder, const Choice *choice, uint32_t i)
{
    uint32_t slot = choice->places[i].slot_plus_one - 1;
    IrPointer start = {ir_slot_address(builder->function, slot), IR_SPACE_PRIVATE,
                       builder->function->slots.items[slot].align, false};
    return ir_pointer_plus(builder, start, choice->places[i].offset);
}

static IrValue is_taken(IrBuilder *builder, const Choice *choice, uint32_t i)
{
    return ir_binary_const(builder, IR_EQ, choice->selector, i * choice->step);
}

/* Of `count` places from `first`, which is a multiple of the next power of two. Many are halved by
 * one bit of the selector after another, which saves their comparisons. */
static void load_one_of(IrBuilder *builder, const IrInst *load, const Choice *choice,
                        uint32_t first, uint32_t count, IrValue *results)
{
    if (count == 1) {
        ir_load(builder, place_of(builder, choice, first), load->type, load->width, results);
        return;
    }
    bool halves = choice->count > FEW_PLACES;
    uint32_t lower = halves ? 1u << log2_floor(count - 1) : count - 1;
    IrValue others[IR_MAX_WIDTH];
    load_one_of(builder, load, choice, first, lower, results);
    load_one_of(builder, load, choice, first + lower, count - lower, others);
    IrValue is_other =
        halves ? ir_binary_const(
                     builder, IR_NE,
                     ir_binary_const(builder, IR_AND, choice->selector, lower * choice->step), 0)
               : is_taken(builder, choice, lower);
    for (unsigned i = 0; i < load->width; i++)
        results[i] = ir_ternary(builder, IR_SELECT, is_other, others[i], results[i]);
}

static void store_to_all(IrBuilder *builder, const IrInst *store, const Choice *choice)
{
    IrValue values[IR_MAX_WIDTH];
    for (uint32_t i = 0; i < choice->count; i++) {
        IrPointer place = place_of(builder, choice, i);
        IrValue condition = is_taken(builder, choice, i);
        ir_load(builder, place, access_type(builder->function, store), store->width, values);
        for (unsigned j = 0; j < store->width; j++)
            values[j] = ir_ternary(builder, IR_SELECT, condition, ir_args(store)[1 + j], values[j]);
        ir_store(builder, place, store->width, values);
    }
}

static bool is_plain_private_access(const IrInst *inst)
{
    return (inst->op == IR_LOAD || inst->op == IR_STORE) &&
           inst->access.space == IR_SPACE_PRIVATE && !(inst->flags & IR_VOLATILE);
}

static bool expand_access(Rewriter *rewriter, IrValue value, void *data)
{
    Expander *expander = data;
    const IrInst access = *ir_inst(rewriter->function, value);
    Choice choice;
    if (!is_plain_private_access(&access) ||
        (!choose_element(expander, &rewriter->builder, &access, &choice) &&
         !choose_alternative(expander, &rewriter->builder, &access, &choice)))
        return false;
    if (access.op == IR_STORE) {
        store_to_all(&rewriter->builder, &access, &choice);
    } else {
        IrValue results[IR_MAX_WIDTH];
        load_one_of(&rewriter->builder, &access, &choice, 0, choice.count, results);
        rewrite_replace(rewriter, value, results);
    }
    return expander->changed = true;
}

static bool can_free_all(const Expander *expander)
{
    const IrFunction *function = expander->function;
    for (uint32_t slot = 0; slot < function->slots.count; slot++)
        if (expander->found.uses[slot] & SLOT_ESCAPES)
            return false;
    uint32_t selects = 0, most_places = 0;
    bool lanes_differ = false;
    ARRAY_FOREACH (const IrValue, value, &expander->found.accesses) {
        const IrInst *access = ir_inst(function, *value);
        if (!pointer_of(expander, ir_args(access)[0]).is_indexed)
            continue;
        uint32_t places = elements_of(expander, access).count;
        selects += places * access->width;
        if (!places || !is_plain_private_access(access) || selects > MAX_SELECTS)
            return false;
        most_places = MAX(most_places, places);
        lanes_differ = lanes_differ || !seems_uniform(function, ir_args(access)[0]);
    }
    return lanes_differ || most_places <= MAX_UNIFORM_PLACES;
}

/* Returns whether the pass may find something to do. */
static bool find_slots_that_stay(Expander *expander)
{
    bool frees_all = can_free_all(expander);
    ARRAY_FOREACH (const IrValue, value, &expander->found.accesses) {
        const IrInst *access = ir_inst(expander->function, *value);
        SlotPointer pointer = pointer_of(expander, ir_args(access)[0]);
        if (!pointer.is_indexed || frees_all)
            continue;
        uint32_t places = elements_of(expander, access).count;
        if (!is_plain_private_access(access) || !places || !are_few(places, access) ||
            slot_of(expander, pointer)->size > FEW_SELECTS * sizeof(uint32_t))
            expander->must_stay[pointer.slot_plus_one - 1] = true;
    }
    bool any = false;
    for (uint32_t slot = 0; slot < expander->function->slots.count; slot++) {
        unsigned uses = expander->found.uses[slot];
        any |= !expander->must_stay[slot] && (uses & (SLOT_INDEXED | SLOT_ESCAPES));
        expander->must_stay[slot] |= (uses & SLOT_ESCAPES) != 0;
    }
    return any;
}

bool opt_expand_private_choices(IrFunction *function)
{
    Arena *scratch = arena_create(ir_job(function));
    Expander expander = {function, find_slot_uses(function, scratch),
                         ARENA_ZEROED(scratch, bool, function->slots.count), false};
    if (find_slots_that_stay(&expander))
        rewrite_function(function, scratch, expand_access, &expander);
    arena_destroy(scratch);
    return expander.changed;
}
