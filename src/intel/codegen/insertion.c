#include "intel/codegen/insertion.h"

/* The new index of the first instruction that was put at or after `index`. */
static int32_t moved(const Insertions *insertions, uint32_t index)
{
    uint32_t low = 0, high = insertions->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (insertions->items[middle].before < index)
            low = middle + 1;
        else
            high = middle;
    }
    return (int32_t)(index + low);
}

static int32_t new_target(const IntelCode *code, const Insertions *insertions,
                          const IntelInst *branch, int32_t target)
{
    bool is_kept = branch->op == INTEL_BREAK && code->insts.items[target].inst.op == INTEL_WHILE;
    return moved(insertions, (uint32_t)target + is_kept) - is_kept;
}

void intel_insert(IntelCode *code, const Insertions *insertions)
{
    if (!insertions->count)
        return;
    ARRAY_FOREACH (IntelCodeInst, item, &code->insts) {
        IntelInst *inst = &item->inst;
        if (intel_is_branch(inst))
            inst->jip = new_target(code, insertions, inst, inst->jip);
        if (intel_has_uip(inst))
            inst->uip = new_target(code, insertions, inst, inst->uip);
    }
    ARRAY_RESERVE(code->arena, &code->insts, (size_t)code->insts.count + insertions->count);
    IntelCodeInst *items = code->insts.items;
    uint32_t end = code->insts.count;
    for (uint32_t left = insertions->count; left; left--) {
        const Insertion *insertion = &insertions->items[left - 1];
        IntelCodeInst *place = &items[insertion->before + left];
        memmove(place, &items[insertion->before], (end - insertion->before) * sizeof *items);
        place[-1] = (IntelCodeInst){.inst = insertion->inst, .loc = place->loc};
        end = insertion->before;
    }
    code->insts.count += insertions->count;
}
