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

typedef struct Marker {
    Arena *scratch;
    uint64_t *needed;
    uint64_t *passed_over;    /* the values of instructions that seemed unneeded in their turn */
    const MachInst **definer; /* for those */
    ARRAY(const MachInst *) pending;
} Marker;

static inline void mark_uses(Marker *marker, const MachInst *inst)
{
    MACH_FOREACH_USE (use, inst) {
        bitset_add(marker->needed, use->value);
        if (UNLIKELY(bitset_has(marker->passed_over, use->value))) {
            bitset_remove(marker->passed_over, use->value);
            ARRAY_PUSH(marker->scratch, &marker->pending, marker->definer[use->value]);
        }
    }
}

static void mark_backwards(Marker *marker, const MachInstList *list)
{
    for (uint32_t at = list->count; at--;) {
        const MachInst *inst = &list->items[at];
        if (is_needed(inst, marker->needed)) {
            mark_uses(marker, inst);
            continue;
        }
        MACH_FOREACH_DEF (def, inst) {
            bitset_add(marker->passed_over, def->value);
            marker->definer[def->value] = inst;
        }
    }
}

/* One sweep backwards, which reads memory in order, finds all but what only a back edge needs. */
static uint64_t *find_needed(const MachFunction *function, Arena *scratch)
{
    uint32_t value_count = function->class_of.count;
    Marker marker = {.scratch = scratch,
                     .needed = bitset_create(scratch, value_count),
                     .passed_over = bitset_create(scratch, value_count),
                     .definer = ARENA_UNINIT(scratch, const MachInst *, value_count)};
    for (MachBlockId block = function->blocks.count; block--;) {
        mark_backwards(&marker, &mach_block(function, block)->insts);
        mark_backwards(&marker, &mach_block(function, block)->phis);
        while (marker.pending.count)
            mark_uses(&marker, ARRAY_POP(&marker.pending));
    }
    return marker.needed;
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
