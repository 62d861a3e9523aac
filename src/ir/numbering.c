#include "ir/numbering.h"

enum {
    FIRST_CAPACITY = 64
};

static IrBlockId dominator_of_preds(NumberingNode *nodes, const U32Array *preds, IrBlockId block)
{
    IrBlockId common = 0;
    ARRAY_FOREACH (IrBlockId, pred, preds) {
        IrBlockId at = *pred;
        if (!nodes[at].depth)
            continue;
        if (!common)
            common = at;
        while (at != common && nodes[at].passed != block) {
            if (nodes[at].depth > nodes[common].depth) {
                nodes[at].passed = block;
                at = nodes[at].parent;
            } else {
                common = nodes[common].parent;
            }
        }
    }
    return common;
}

static void follow_path(IrNumbering *numbering, IrBlockId block)
{
    const NumberingNode *nodes = numbering->nodes.items;
    U32Array *path = &numbering->path;
    uint32_t depth = nodes[block].depth, old_count = path->count;
    ARRAY_RESERVE(numbering->arena, path, depth + 1);
    path->count = depth + 1;
    path->items[0] = IR_ENTRY_BLOCK; /* so that a block at depth 0, not begun, is never on it */
    for (; depth && (depth >= old_count || path->items[depth] != block); depth--) {
        path->items[depth] = block;
        block = nodes[block].parent;
    }
}

void numbering_enter(IrNumbering *numbering, const IrFunction *function, IrBlockId block,
                     IrBlockId dominator)
{
    ARRAY_RESERVE(numbering->arena, &numbering->nodes, function->blocks.count);
    NumberingNode *nodes = numbering->nodes.items;
    while (numbering->nodes.count < function->blocks.count)
        nodes[numbering->nodes.count++] = (NumberingNode){0};
    nodes[IR_ENTRY_BLOCK].depth = 1;

    if (!nodes[block].depth) {
        if (!dominator)
            dominator = dominator_of_preds(nodes, &ir_block(function, block)->preds, block);
        if (!nodes[dominator].depth)
            dominator = IR_ENTRY_BLOCK;
        nodes[block].parent = dominator;
        nodes[block].depth = nodes[dominator].depth + 1;
    }
    follow_path(numbering, block);
}

static bool dominates_current(const IrNumbering *numbering, IrBlockId block)
{
    if (block >= numbering->nodes.count)
        return false;
    uint32_t depth = numbering->nodes.items[block].depth;
    return depth < numbering->path.count && numbering->path.items[depth] == block;
}

bool ir_is_available(const IrBuilder *builder, IrBlockId block)
{
    return dominates_current(builder->numbering, block);
}

__attribute__((noinline)) static void grow(IrNumbering *numbering)
{
    uint32_t capacity = numbering->capacity ? numbering->capacity * 4 : FIRST_CAPACITY;
    if (capacity > UINT32_MAX / 8)
        job_out_of_memory(numbering->arena->job);
    uint32_t mask = capacity - 1;
    NumberingEntry *entries = ARENA_ZEROED(numbering->arena, NumberingEntry, capacity);
    for (uint32_t i = 0; i < numbering->capacity; i++) {
        NumberingEntry entry = numbering->entries[i];
        if (!entry.value)
            continue;
        uint32_t at = entry.hash & mask;
        while (entries[at].value)
            at = (at + 1) & mask;
        entries[at] = entry;
    }
    numbering->entries = entries;
    numbering->capacity = capacity;
}

static uint32_t hash_inst(const IrInst *inst)
{
    uint64_t first = (uint64_t)inst->args[1] << 32 | inst->args[0];
    uint64_t second = (uint64_t)inst->index << 32 | inst->args[2];
    uint64_t mixed = first * UINT64_C(0xff51afd7ed558ccd) + second * UINT64_C(0xc4ceb9fe1a85ec53);
    return hash_u64(mixed + (inst->op << 8 | inst->type));
}

/* The expression's entry, or the empty one where it belongs. */
static inline NumberingEntry *probe(const IrNumbering *numbering, const IrFunction *function,
                                    const IrInst *inst, uint32_t hash)
{
    uint32_t mask = numbering->capacity - 1;
    for (uint32_t at = hash & mask;; at = (at + 1) & mask) {
        NumberingEntry *entry = &numbering->entries[at];
        if (!entry->value ||
            (entry->hash == hash && ir_same_expression(ir_inst(function, entry->value), inst)))
            return entry;
    }
}

static IrValue *find_in_table(IrNumbering *numbering, const IrFunction *function,
                              const IrInst *inst)
{
    if (UNLIKELY(numbering->count >= numbering->capacity / 2))
        grow(numbering);
    uint32_t hash = hash_inst(inst);
    NumberingEntry *entry = probe(numbering, function, inst, hash);
    if (!entry->value) {
        entry->hash = hash;
        numbering->count++;
    }
    return &entry->value;
}

__attribute__((noinline)) static void cover_values(IrNumbering *numbering, uint32_t count)
{
    U32Array *users = &numbering->first_user;
    ARRAY_RESERVE(numbering->arena, users, count);
    memset(users->items + users->count, 0, (count - users->count) * sizeof *users->items);
    users->count = count;
}

IrValue *numbering_find(IrNumbering *numbering, const IrFunction *function, const IrInst *inst)
{
    IrValue newest = MAX(inst->args[0], MAX(inst->args[1], inst->args[2]));
    if (UNLIKELY(newest >= numbering->first_user.count))
        cover_values(numbering, function->insts.capacity);
    IrValue *known = &numbering->first_user.items[newest];
    if (*known && !ir_same_expression(ir_inst(function, *known), inst))
        known = find_in_table(numbering, function, inst);
    if (*known && !dominates_current(numbering, ir_inst(function, *known)->block))
        *known = 0;
    return known;
}
