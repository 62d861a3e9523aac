/* Edits of the control-flow graph, and sweeps over all of a function's values. */
#include "ir/cfg.h"

#include "ir/names.h"

uint32_t ir_pred_index(const IrFunction *function, IrBlockId block, IrBlockId pred)
{
    const U32Array *preds = &ir_block(function, block)->preds;
    uint32_t at = 0;
    while (at < preds->count && preds->items[at] != pred)
        at++;
    JOB_ASSERT(ir_job(function), at < preds->count);
    return at;
}

/* Keeps the first `count` arguments, without copying a long list. */
static void cut_args(IrFunction *function, IrValue value, uint32_t count)
{
    IrInst *inst = ir_inst(function, value);
    if (count > IR_INLINE_ARGS)
        inst->arg_count = count;
    else
        ir_set_args(function, value, ir_args(inst), count);
}

static void close_gap(uint32_t *items, uint32_t count, uint32_t at)
{
    memmove(items + at, items + at + 1, (count - at - 1) * sizeof *items);
}

void ir_remove_pred(IrFunction *function, IrBlockId block, IrBlockId pred)
{
    uint32_t at = ir_pred_index(function, block, pred);
    U32Array *preds = &ir_block(function, block)->preds;
    close_gap(preds->items, preds->count--, at);
    IR_FOREACH_PHI (phi, function, block) {
        IrInst *inst = ir_inst(function, phi);
        if (at >= inst->arg_count)
            continue;
        close_gap(ir_args(inst), inst->arg_count, at);
        cut_args(function, phi, inst->arg_count - 1);
    }
}

IrBlockId ir_split_edge(IrFunction *function, IrBlockId from, IrBlockId to)
{
    IrBlockId middle = ir_add_block(function);
    IrInst proto = {
        .op = IR_JUMP, .width = 1, .block = middle, .loc = ir_terminator(function, from)->loc};
    IrValue jump = ir_add_inst(function, &proto, NULL);

    IrBlock *block = ir_block(function, middle);
    ARRAY_PUSH(function->arena, &block->insts, jump);
    ARRAY_PUSH(function->arena, &block->preds, from);
    block->succs[0] = to;
    IrBlockId *succs = ir_block(function, from)->succs;
    succs[succs[0] != to] = middle;
    ir_block(function, to)->preds.items[ir_pred_index(function, to, from)] = middle;
    return middle;
}

/* Keeps the items whose predecessor has a new number, and returns how many they are. */
static uint32_t keep_listed(uint32_t *items, const U32Array *preds, const IrBlockId *renumbered)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < preds->count; i++)
        if (renumbered[preds->items[i]])
            items[kept++] = items[i];
    return kept;
}

static void renumber_block(IrFunction *function, IrBlockId id, const IrBlockId *renumbered)
{
    IrBlock *block = ir_block(function, id);
    bool loses_pred = false;
    ARRAY_FOREACH (IrBlockId, pred, &block->preds)
        loses_pred |= !renumbered[*pred];
    if (loses_pred) {
        IR_FOREACH_PHI (phi, function, id)
            cut_args(function, phi,
                     keep_listed(ir_args(ir_inst(function, phi)), &block->preds, renumbered));
        block->preds.count = keep_listed(block->preds.items, &block->preds, renumbered);
    }
    ARRAY_FOREACH (IrBlockId, pred, &block->preds)
        *pred = renumbered[*pred];
    block->succs[0] = renumbered[block->succs[0]];
    block->succs[1] = renumbered[block->succs[1]];
    if (renumbered[id] != id) {
        ARRAY_FOREACH (IrValue, value, &block->insts)
            ir_inst(function, *value)->block = renumbered[id];
    }
}

void ir_reorder_blocks(IrFunction *function, const IrBlockId *order, uint32_t count)
{
    uint32_t in_place = 0;
    while (in_place < count && order[in_place] == IR_ENTRY_BLOCK + in_place)
        in_place++;
    if (IR_ENTRY_BLOCK + in_place == function->blocks.count)
        return;

    Arena *scratch = arena_create(ir_job(function));
    IrBlockId *renumbered = ARENA_ZEROED(scratch, IrBlockId, function->blocks.count);
    IrBlock *moved = ARENA_UNINIT(scratch, IrBlock, count);
    for (uint32_t i = 0; i < count; i++)
        renumbered[order[i]] = IR_ENTRY_BLOCK + i;
    for (uint32_t i = 0; i < count; i++) {
        renumber_block(function, order[i], renumbered);
        moved[i] = *ir_block(function, order[i]);
    }
    memcpy(ir_block(function, IR_ENTRY_BLOCK), moved, count * sizeof *moved);
    function->blocks.count = IR_ENTRY_BLOCK + count;
    arena_destroy(scratch);
}

IrValue ir_follow_replacements(IrValue *replacement, uint32_t count, IrValue value)
{
    IrValue last = value;
    while (last < count && replacement[last])
        last = replacement[last];
    while (value != last) {
        IrValue next = replacement[value];
        replacement[value] = last;
        value = next;
    }
    return last;
}

void ir_replace_values(IrFunction *function, IrValue *replacement, uint32_t count)
{
    for (IrValue value = 1; value < MIN(count, function->names.count); value++)
        if (replacement[value])
            ir_pass_name(function, value, ir_follow_replacements(replacement, count, value));
    IR_FOREACH_BLOCK (block, function) {
        U32Array *insts = &ir_block(function, block)->insts;
        uint32_t kept = 0;
        ARRAY_FOREACH (IrValue, value, insts) {
            IrInst *inst = ir_inst(function, *value);
            if (*value < count && replacement[*value]) {
                *inst = (IrInst){.op = IR_NOP};
                continue;
            }
            IR_FOREACH_ARG (arg, inst)
                if (*arg < count && replacement[*arg])
                    *arg = ir_follow_replacements(replacement, count, *arg);
            insts->items[kept++] = *value;
        }
        insts->count = kept;
    }
}

uint32_t *ir_count_uses(const IrFunction *function, Arena *arena)
{
    uint32_t *uses = ARENA_ZEROED(arena, uint32_t, function->insts.count);
    IR_FOREACH_BLOCK (block, function) {
        ARRAY_FOREACH (IrValue, value, &ir_block(function, block)->insts) {
            const IrInst *inst = ir_inst(function, *value);
            IR_FOREACH_ARG (arg, inst)
                uses[*arg]++;
        }
    }
    return uses;
}

IrBlockId *ir_find_last_uses(const IrFunction *function, Arena *arena)
{
    IrBlockId *last_uses = ARENA_ZEROED(arena, IrBlockId, function->insts.count);
    IR_FOREACH_BLOCK (block, function) {
        ARRAY_FOREACH (IrValue, value, &ir_block(function, block)->insts) {
            const IrInst *inst = ir_inst(function, *value);
            for (uint32_t i = 0; i < inst->arg_count; i++) {
                IrBlockId use = ir_block_of_use(function, inst, i);
                IrBlockId *last = &last_uses[ir_args(inst)[i]];
                *last = MAX(*last, use);
            }
        }
    }
    return last_uses;
}
