#include "opt/rewrite.h"

void rewrite_replace(Rewriter *rewriter, IrValue value, const IrValue *results)
{
    Arena *scratch = rewriter->replacements.arena;
    unsigned width = ir_inst(rewriter->function, value)->width;
    if (width == 1) {
        replacements_add(&rewriter->replacements, rewriter->function, value, results[0]);
        return;
    }
    *map_slot(scratch, &rewriter->results_at, value) = rewriter->results.count + 1;
    for (unsigned i = 0; i < width; i++)
        ARRAY_PUSH(scratch, &rewriter->results, results[i]);
}

static bool replace_extract(Rewriter *rewriter, IrValue value)
{
    const IrInst *inst = ir_inst(rewriter->function, value);
    uint32_t at = map_get(&rewriter->results_at, inst->args[0]);
    if (at)
        rewrite_replace(rewriter, value, &rewriter->results.items[at - 1 + inst->index]);
    return at;
}

static void rewrite_inst(Rewriter *rewriter, IrValue value, RewriteVisitor *visit, void *data)
{
    IrInst *inst = ir_inst(rewriter->function, value);
    if (inst->op == IR_EXTRACT && replace_extract(rewriter, value))
        return;
    bool may_simplify =
        replacements_mend(&rewriter->replacements, inst) && ir_op_is(inst->op, IR_PURE);
    rewriter->builder.loc = inst->loc;
    if (visit && visit(rewriter, value, data))
        return;
    if (may_simplify)
        move_inst(&rewriter->builder, &rewriter->replacements, value);
    else
        append_inst(rewriter->function, rewriter->builder.block, value);
}

static void sweep(IrFunction *function, Replacements replacements, RewriteVisitor *visit,
                  void *data)
{
    Arena *scratch = replacements.arena;
    Rewriter rewriter = {.function = function,
                         .builder = ir_builder(function, scratch, true),
                         .replacements = replacements};
    IrDominance dominance = ir_dominance(function, scratch);
    U32Array old = {0};
    IR_FOREACH_BLOCK (block, function) {
        U32Array *insts = &ir_block(function, block)->insts;
        uint32_t phi_count = 0;
        while (ir_inst(function, insts->items[phi_count])->op == IR_PHI)
            phi_count++;
        uint32_t count = insts->count - phi_count;
        ARRAY_RESERVE(scratch, &old, count);
        memcpy(old.items, insts->items + phi_count, count * sizeof *old.items);
        insts->count = phi_count;

        ir_begin_block_under(&rewriter.builder, block, dominance.parent[block]);
        for (uint32_t i = 0; i < count; i++)
            rewrite_inst(&rewriter, old.items[i], visit, data);
    }
    IR_FOREACH_BLOCK (block, function)
        IR_FOREACH_PHI (phi, function, block)
            replacements_mend(&rewriter.replacements, ir_inst(function, phi));
}

void rewrite_function(IrFunction *function, Arena *scratch, RewriteVisitor *visit, void *data)
{
    sweep(function, (Replacements){.arena = scratch}, visit, data);
}

void rewrite_users(IrFunction *function, const Replacements *replacements)
{
    if (replacements->by_value.count)
        sweep(function, *replacements, NULL, NULL);
}
