/* A private access that may go to one of a few known places is made at all of them, with selects.
 * That frees a variable whose address goes through a select or a phi, and a very small array that
 * is indexed at run time. */
#include "opt/passes.h"

#include "opt/rewrite.h"
#include "opt/slot_uses.h"

enum {
    MAX_PLACES = 8,
    MAX_SELECTS = 16, /* for one access */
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

/* The places that an indexed access may go to, or 0 if they are too many. */
static uint32_t count_elements(const Expander *expander, const IrInst *access, uint32_t *step)
{
    const IrSlot *slot = slot_of(expander, pointer_of(expander, ir_args(access)[0]));
    uint32_t bytes = access_bytes(expander->function, access);
    *step = MIN(1u << access->access.align_log2, slot->align);
    if (bytes > slot->size)
        return 0;
    uint32_t count = (slot->size - bytes) / *step + 1;
    return count <= MAX_PLACES && count * access->width <= MAX_SELECTS ? count : 0;
}

static bool choose_element(const Expander *expander, IrBuilder *builder, const IrInst *access,
                           Choice *choice)
{
    IrFunction *function = expander->function;
    IrValue address = ir_args(access)[0];
    SlotPointer pointer = pointer_of(expander, address);
    if (!pointer.is_indexed || expander->must_stay[pointer.slot_plus_one - 1])
        return false;
    choice->count = count_elements(expander, access, &choice->step);
    for (uint32_t i = 0; i < choice->count; i++)
        choice->places[i] = (SlotPointer){pointer.slot_plus_one, false, i * choice->step};
    choice->selector = ir_const(function, IR_B32, 0);
    for (; ir_inst(function, address)->op == IR_PTRADD;
         address = ir_inst(function, address)->args[0])
        choice->selector =
            ir_binary(builder, IR_ADD, ir_inst(function, address)->args[1], choice->selector);
    return true;
}

/* The places of an access through a select or phi of fixed places, or none. */
static void list_alternatives(const Expander *expander, const IrInst *access, Choice *choice)
{
    Address address = address_split(expander->function, ir_args(access)[0]);
    const IrInst *base = ir_inst(expander->function, address.base);
    uint32_t first = base->op == IR_SELECT, count = base->arg_count - first;
    uint32_t bytes = access_bytes(expander->function, access);
    choice->count = 0;
    if ((base->op != IR_SELECT && base->op != IR_PHI) || count > MAX_PLACES ||
        count * access->width > MAX_SELECTS)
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

static void access_all(Rewriter *rewriter, IrValue value, const IrInst *access,
                       const Choice *choice)
{
    IrBuilder *builder = &rewriter->builder;
    IrFunction *function = rewriter->function;
    IrValue results[IR_MAX_WIDTH] = {0}, old[IR_MAX_WIDTH];
    for (uint32_t i = 0; i < choice->count; i++) {
        uint32_t slot = choice->places[i].slot_plus_one - 1;
        IrPointer start = {ir_slot_address(function, slot), IR_SPACE_PRIVATE,
                           function->slots.items[slot].align, false};
        IrPointer place = ir_pointer_plus(builder, start, choice->places[i].offset);
        IrValue is_taken = ir_binary_const(builder, IR_EQ, choice->selector, i * choice->step);
        ir_load(builder, place, access_type(function, access), access->width, old);
        for (unsigned j = 0; j < access->width; j++) {
            if (access->op == IR_STORE)
                results[j] =
                    ir_ternary(builder, IR_SELECT, is_taken, ir_args(access)[1 + j], old[j]);
            else
                results[j] =
                    i ? ir_ternary(builder, IR_SELECT, is_taken, old[j], results[j]) : old[j];
        }
        if (access->op == IR_STORE)
            ir_store(builder, place, access->width, results);
    }
    if (access->op == IR_LOAD)
        rewrite_replace(rewriter, value, results);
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
    access_all(rewriter, value, &access, &choice);
    return expander->changed = true;
}

/* Returns whether the pass may find something to do. */
static bool find_slots_that_stay(Expander *expander)
{
    ARRAY_FOREACH (const IrValue, value, &expander->found.accesses) {
        const IrInst *access = ir_inst(expander->function, *value);
        SlotPointer pointer = pointer_of(expander, ir_args(access)[0]);
        uint32_t step;
        if (pointer.is_indexed &&
            (!is_plain_private_access(access) || !count_elements(expander, access, &step)))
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
