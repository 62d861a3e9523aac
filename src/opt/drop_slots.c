/* Leaves only the slots that still need memory, numbered from 0. */
#include "opt/passes.h"

typedef struct Renumbering {
    Arena *scratch;
    const IrSlot *old_slots;
    IrValue *addresses; /* for each old slot, its new address, or 0 */
    Map *by_origin;     /* the same; null if copies of one variable are kept apart */
} Renumbering;

static IrValue new_address(IrFunction *function, Renumbering *renumbering, uint32_t old_slot)
{
    const IrSlot *slot = &renumbering->old_slots[old_slot];
    IrValue *address = renumbering->by_origin && slot->origin
                           ? map_slot(renumbering->scratch, renumbering->by_origin, slot->origin)
                           : &renumbering->addresses[old_slot];
    if (!*address)
        *address = ir_slot_address(function, ir_add_slot(function, *slot));
    return *address;
}

static void renumber_args(IrFunction *function, IrValue value, Renumbering *renumbering)
{
    for (uint32_t i = 0; i < ir_inst(function, value)->arg_count; i++) {
        const IrInst *arg = ir_inst(function, ir_args(ir_inst(function, value))[i]);
        if (arg->op == IR_SLOT) {
            IrValue address = new_address(function, renumbering, arg->index);
            ir_args(ir_inst(function, value))[i] = address;
        }
    }
}

static void renumber_forgets(IrFunction *function, const Renumbering *renumbering)
{
    IR_FOREACH_BLOCK (block, function) {
        U32Array *insts = &ir_block(function, block)->insts;
        uint32_t kept = 0;
        ARRAY_FOREACH (const IrValue, value, insts) {
            IrInst *inst = ir_inst(function, *value);
            if (inst->op == IR_FORGET) {
                if (renumbering->by_origin || !renumbering->addresses[inst->index])
                    continue;
                inst->index = ir_inst(function, renumbering->addresses[inst->index])->index;
            }
            insts->items[kept++] = *value;
        }
        insts->count = kept;
    }
}

static bool renumber_slots(IrFunction *function, Map *by_origin)
{
    Arena *scratch = arena_create(ir_job(function));
    uint32_t old_count = function->slots.count;
    Renumbering renumbering = {
        scratch, arena_copy(scratch, function->slots.items, old_count * sizeof(IrSlot)),
        ARENA_ZEROED(scratch, IrValue, old_count), by_origin};
    function->slots.count = 0;
    IR_FOREACH_BLOCK (block, function)
        ARRAY_FOREACH (const IrValue, value, &ir_block(function, block)->insts)
            renumber_args(function, *value, &renumbering);
    renumber_forgets(function, &renumbering);
    arena_destroy(scratch);
    return function->slots.count != old_count;
}

bool opt_drop_unused_slots(IrFunction *function)
{
    return renumber_slots(function, NULL);
}

/* Nothing recurses, so two calls of one function never overlap, as long as no access has moved. */
bool opt_finish_slots(IrFunction *function)
{
    return renumber_slots(function, &(Map){0});
}
