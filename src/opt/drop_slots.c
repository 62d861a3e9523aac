/* Leaves only the slots that still need memory, numbered from 0. */
#include "opt/passes.h"

typedef struct Renumbering {
    const IrSlot *old_slots;
    IrValue *addresses; /* for each old slot, its new address, or 0 */
} Renumbering;

static void renumber_args(IrFunction *function, IrValue value, Renumbering *renumbering)
{
    for (uint32_t i = 0; i < ir_inst(function, value)->arg_count; i++) {
        const IrInst *arg = ir_inst(function, ir_args(ir_inst(function, value))[i]);
        if (arg->op != IR_SLOT)
            continue;
        IrValue *address = &renumbering->addresses[arg->index];
        if (!*address)
            *address = ir_slot_address(function,
                                       ir_add_slot(function, renumbering->old_slots[arg->index]));
        ir_args(ir_inst(function, value))[i] = *address;
    }
}

/* `addresses` is null to remove them all. */
static void renumber_forgets(IrFunction *function, const IrValue *addresses)
{
    IR_FOREACH_BLOCK (block, function) {
        U32Array *insts = &ir_block(function, block)->insts;
        uint32_t kept = 0;
        ARRAY_FOREACH (const IrValue, value, insts) {
            IrInst *inst = ir_inst(function, *value);
            if (inst->op == IR_FORGET && (!addresses || !addresses[inst->index]))
                continue;
            if (inst->op == IR_FORGET)
                inst->index = ir_inst(function, addresses[inst->index])->index;
            insts->items[kept++] = *value;
        }
        insts->count = kept;
    }
}

bool opt_drop_unused_slots(IrFunction *function)
{
    Arena *scratch = arena_create(ir_job(function));
    uint32_t old_count = function->slots.count;
    Renumbering renumbering = {
        arena_copy(scratch, function->slots.items, old_count * sizeof(IrSlot)),
        ARENA_ZEROED(scratch, IrValue, old_count)};
    function->slots.count = 0;
    IR_FOREACH_BLOCK (block, function)
        ARRAY_FOREACH (const IrValue, value, &ir_block(function, block)->insts)
            renumber_args(function, *value, &renumbering);
    renumber_forgets(function, renumbering.addresses);
    arena_destroy(scratch);
    return function->slots.count != old_count;
}

bool opt_finish_slots(IrFunction *function)
{
    renumber_forgets(function, NULL);
    return opt_drop_unused_slots(function);
}
