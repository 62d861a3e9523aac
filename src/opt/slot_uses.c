#include "opt/slot_uses.h"

static void note_use(SlotUses *found, const IrFunction *function, IrValue user, uint32_t position,
                     Arena *arena)
{
    const IrInst *inst = ir_inst(function, user);
    SlotPointer pointer = found->pointers[ir_args(inst)[position]];
    uint8_t *uses = &found->uses[pointer.slot_plus_one - 1];
    if (position == 0 && inst->op == IR_PTRADD) {
        const IrInst *offset = ir_inst(function, inst->args[1]);
        if (offset->op == IR_CONST)
            pointer.offset += (uint32_t)offset->bits;
        else
            pointer.is_indexed = true;
        found->pointers[user] = pointer;
    } else if (position == 0 && (inst->op == IR_LOAD || inst->op == IR_STORE) &&
               inst->access.space == IR_SPACE_PRIVATE) {
        *uses |= inst->op == IR_LOAD ? SLOT_READ : SLOT_WRITTEN;
        *uses |= pointer.is_indexed ? SLOT_INDEXED : 0;
        ARRAY_PUSH(arena, &found->accesses, user);
    } else {
        *uses |= SLOT_ESCAPES;
    }
}

static void note_uses(SlotUses *found, const IrFunction *function, IrValue user, Arena *arena)
{
    const IrInst *inst = ir_inst(function, user);
    const IrValue *args = ir_args(inst);
    for (uint32_t i = 0; i < inst->arg_count; i++)
        if (found->pointers[args[i]].slot_plus_one)
            note_use(found, function, user, i, arena);
}

SlotUses find_slot_uses(IrFunction *function, Arena *arena)
{
    SlotUses found = {.uses = ARENA_ZEROED(arena, uint8_t, function->slots.count),
                      .value_count = function->insts.count + function->slots.count};
    found.pointers = ARENA_ZEROED(arena, SlotPointer, found.value_count);
    for (uint32_t slot = 0; slot < function->slots.count; slot++)
        found.pointers[ir_slot_address(function, slot)].slot_plus_one = slot + 1;
    IR_FOREACH_BLOCK (block, function)
        ARRAY_FOREACH (const IrValue, value, &ir_block(function, block)->insts)
            note_uses(&found, function, *value, arena);
    /* What a back edge brings wasn't known the first time. */
    IR_FOREACH_BLOCK (block, function)
        IR_FOREACH_PHI (phi, function, block)
            note_uses(&found, function, phi, arena);
    return found;
}
