/* A kernel and its routines become one body of code, so that the passes for waits and hazards
 * follow the calls as they do any branch, and a call need wait for nothing. */
#include "amd/codegen/lower.h"

static void append_pieces(AmdCode *whole, AmdCodeList list)
{
    uint32_t first = 0;
    for (uint32_t end = 1; end <= list.count; end++) {
        const AmdInst *inst = &list.items[end - 1].inst;
        if (!amd_is_call(inst))
            continue;
        ARRAY_PUSH(whole->arena, &whole->blocks,
                   (AmdCodeList){list.items + first, end - first, end - first});
        ARRAY_PUSH(whole->arena, &whole->routines.items[inst->immediate].return_sites,
                   whole->blocks.count);
        first = end;
    }
    if (first)
        list = (AmdCodeList){list.items + first, list.count - first, list.count - first};
    ARRAY_PUSH(whole->arena, &whole->blocks, list);
}

void lower_append_function(AmdCode *whole, const AmdCode *part)
{
    uint32_t *moved_to = ARENA_UNINIT(whole->arena, uint32_t, part->blocks.count);
    for (uint32_t block = 0; block < part->blocks.count; block++) {
        moved_to[block] = whole->blocks.count;
        append_pieces(whole, part->blocks.items[block]);
    }
    ARRAY_FOREACH (const AmdCodeList, list, &part->blocks) {
        AmdInst *last = list->count ? &ARRAY_LAST(list).inst : NULL;
        if (last && amd_has(last, AMD_OP_BRANCH))
            last->immediate = (int32_t)moved_to[last->immediate];
    }
}
