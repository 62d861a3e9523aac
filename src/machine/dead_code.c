/* Selection emits each IR instruction before it knows whether a later one will absorb it, and both
 * halves of each wide value. This removes what went unread. */
#include "base/bitset.h"
#include "machine/passes.h"

static bool is_needed(const MachInst *inst, const uint64_t *needed)
{
    if (inst->flags & MACH_KEEP)
        return true;
    MACH_FOREACH_DEF (def, inst)
        if (bitset_has(needed, def->value))
            return true;
    return false;
}

/* Marks from the instructions that are kept to the definitions of what they read. */
static uint64_t *find_needed(const MachFunction *function, Arena *scratch)
{
    uint64_t *needed = bitset_create(scratch, function->class_of.count);
    const MachInst **definer = ARENA_ZEROED(scratch, const MachInst *, function->class_of.count);
    ARRAY(const MachInst *) pending = {0};
    ARRAY_FOREACH (MachBlock, block, &function->blocks) {
        MACH_FOREACH_PHI (phi, block)
            definer[phi->operands[0].value] = phi;
        MACH_FOREACH_INST (inst, block) {
            if (inst->flags & MACH_KEEP) {
                ARRAY_PUSH(scratch, &pending, inst);
                continue;
            }
            MACH_FOREACH_DEF (def, inst)
                definer[def->value] = inst;
        }
    }
    while (pending.count) {
        const MachInst *inst = ARRAY_POP(&pending);
        MACH_FOREACH_USE (use, inst) {
            if (!bitset_has(needed, use->value) && definer[use->value])
                ARRAY_PUSH(scratch, &pending, definer[use->value]);
            bitset_add(needed, use->value);
        }
    }
    return needed;
}

static void sweep(MachInstList *list, const uint64_t *needed)
{
    uint32_t kept = 0;
    ARRAY_FOREACH (MachInst, inst, list)
        if (is_needed(inst, needed))
            list->items[kept++] = *inst;
    list->count = kept;
}

void mach_remove_dead_code(MachFunction *function)
{
    Arena *scratch = arena_create(function->arena->job);
    const uint64_t *needed = find_needed(function, scratch);
    ARRAY_FOREACH (MachBlock, block, &function->blocks) {
        sweep(&block->phis, needed);
        sweep(&block->insts, needed);
    }
    arena_destroy(scratch);
}
