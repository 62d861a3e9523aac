#include "amd/codegen/edits.h"

#include "base/bitset.h"

/* Returns the number of insertions that are left to do. */
static uint32_t apply_removals(AmdCodeList *block, const AmdEdits *edits)
{
    uint32_t kept = 0, next = 0, insertions = 0;
    ARRAY_FOREACH (const AmdEdit, edit, edits) {
        if (edit->inst.op != AMD_NO_OP) {
            insertions++;
            continue;
        }
        if (kept != next)
            memmove(block->items + kept, block->items + next,
                    (edit->index - next) * sizeof *block->items);
        kept += edit->index - next;
        next = edit->index + 1;
    }
    if (kept != next)
        memmove(block->items + kept, block->items + next,
                (block->count - next) * sizeof *block->items);
    block->count -= next - kept;
    return insertions;
}

void amd_apply_edits(AmdCode *code, AmdCodeList *block, const AmdEdits *edits)
{
    if (!edits->count)
        return;
    SourceLoc last_loc = block->count ? ARRAY_LAST(block).loc : NO_LOC;
    uint32_t insertions = apply_removals(block, edits);
    uint32_t removals = edits->count - insertions, unmoved = block->count;
    ARRAY_RESERVE(code->arena, block, block->count + insertions);
    block->count += insertions;

    /* From the end, so that each item moves once. */
    for (const AmdEdit *edit = &ARRAY_LAST(edits) + 1; insertions;) {
        if ((--edit)->inst.op == AMD_NO_OP) {
            removals--;
            continue;
        }
        uint32_t index = edit->index - removals;
        AmdCodeInst *moved = block->items + index + insertions;
        memmove(moved, block->items + index, (unmoved - index) * sizeof *moved);
        bool is_last = index + insertions == block->count;
        moved[-1] = (AmdCodeInst){.inst = edit->inst, .loc = is_last ? last_loc : moved->loc};
        unmoved = index;
        insertions--;
    }
}

/* A return leads to all of its routine's callers. `room` may hold the result. */
static U32Array find_successors(const AmdCode *code, uint32_t block, uint32_t room[2])
{
    const AmdCodeList *list = &code->blocks.items[block];
    const AmdInst *last = list->count ? &ARRAY_LAST(list).inst : NULL;
    if (last && amd_is_return(last))
        return code->routines.items[last->immediate].return_sites;
    uint32_t count = 0;
    if (last && amd_is_call(last))
        room[count++] = code->routines.items[last->immediate].entry;
    if (last && amd_has(last, AMD_OP_BRANCH))
        room[count++] = last->immediate;
    bool runs_on =
        !last || (last->op != AMD_S_BRANCH && last->op != AMD_S_ENDPGM && !amd_is_call(last));
    if (runs_on && block + 1 < code->blocks.count)
        room[count++] = block + 1;
    return (U32Array){room, count, count};
}

/* The earliest stale block goes first, so a loop settles before what follows it is visited. */
void amd_solve_and_edit(AmdCode *code, Arena *scratch, AmdDataflow flow)
{
    uint32_t count = code->blocks.count;
    AmdEdits *edits = ARENA_ZEROED(scratch, AmdEdits, count);
    uint64_t *stale = bitset_create(scratch, count);
    memset(stale, 0xff, bitset_words(count) * sizeof *stale);

    for (uint32_t from = 0, block; (block = bitset_next(stale, from, count)) < count;) {
        bitset_remove(stale, block);
        edits[block].count = 0;
        flow.visit(flow.data, block, &edits[block]);
        from = block + 1;
        uint32_t room[2];
        U32Array successors = find_successors(code, block, room);
        ARRAY_FOREACH (const uint32_t, successor, &successors) {
            if (flow.join(flow.data, *successor)) {
                bitset_add(stale, *successor);
                from = MIN(from, *successor);
            }
        }
    }
    for (uint32_t block = 0; block < count; block++)
        amd_apply_edits(code, &code->blocks.items[block], &edits[block]);
}
