/* Where a block only merges values and tests them, an edge that brings a constant goes straight to
 * the successor that the test would pick. This is what an inlined `return false` looks like.
 *
 * No instruction is copied. No edge into or out of a loop's header is touched, so no loop gains an
 * entry. */
#include "opt/passes.h"

#include "ir/evaluate.h"
#include "opt/edit.h"

enum {
    MAX_TEST_LENGTH = 3,
    MAX_PHIS = 16,
};

static bool is_only_a_test(const IrFunction *function, IrBlockId block)
{
    const IrBlock *contents = ir_block(function, block);
    if (!contents->succs[1] || !has_phis(function, block) ||
        contents->insts.count > MAX_PHIS + MAX_TEST_LENGTH || is_huge_join(function, block) ||
        is_reentered(function, block))
        return false;
    unsigned length = 0;
    for (uint32_t i = 0; i + 1 < contents->insts.count; i++) {
        IrOp op = ir_inst(function, contents->insts.items[i])->op;
        if (op != IR_PHI && (!can_evaluate(op) || ++length > MAX_TEST_LENGTH))
            return false;
    }
    return true;
}

/* An edge can't be sent round a block to a successor under which the block's values are read. */
static void close_needy_successors(const IrFunction *function, const IrDominance *dominance,
                                   const IrInst *user, uint8_t *open_succs)
{
    for (uint32_t i = 0; i < user->arg_count; i++) {
        IrBlockId home = ir_inst(function, ir_args(user)[i])->block;
        if (!open_succs[home])
            continue;
        IrBlockId use = ir_block_of_use(function, user, i);
        unsigned still_open = use == home ? 3 : 0;
        for (unsigned side = 0; side < 2; side++) {
            IrBlockId succ = ir_block(function, home)->succs[side];
            if (ir_block(function, succ)->preds.count == 1 && ir_dominates(dominance, succ, use))
                still_open |= 1u << !side;
        }
        open_succs[home] &= still_open;
    }
}

/* What a value is, for those who enter `block` by one edge; 0 if that would take an instruction. */
static IrValue value_on_edge(IrFunction *function, IrBlockId block, uint32_t edge, IrValue value)
{
    const IrInst inst = *ir_inst(function, value);
    if (inst.block != block)
        return value;
    if (inst.op == IR_PHI)
        return ir_args(&inst)[edge];
    uint64_t bits[IR_INLINE_ARGS] = {0};
    for (uint32_t i = 0; i < inst.arg_count; i++) {
        IrValue arg = value_on_edge(function, block, edge, inst.args[i]);
        if (!ir_is_const(function, arg))
            return 0;
        bits[i] = ir_inst(function, arg)->bits;
    }
    return ir_const(function, inst.type,
                    ir_evaluate(inst.op, inst.type, ir_type_of(function, inst.args[0]), bits));
}

static bool thread_edge(IrFunction *function, IrBlockId block, uint32_t edge, unsigned open_succs,
                        Arena *scratch)
{
    IrValue test = value_on_edge(function, block, edge, ir_terminator(function, block)->args[0]);
    if (!ir_is_const(function, test))
        return false;
    unsigned side = !ir_inst(function, test)->bits;
    IrBlockId pred = ir_block(function, block)->preds.items[edge];
    IrBlockId succ = ir_block(function, block)->succs[side];
    if (!(open_succs >> side & 1))
        return false;
    uint32_t position = ir_pred_index(function, succ, block);
    U32Array args = {0};
    IR_FOREACH_PHI (phi, function, succ) {
        IrValue arg =
            value_on_edge(function, block, edge, ir_args(ir_inst(function, phi))[position]);
        if (!arg)
            return false;
        ARRAY_PUSH(scratch, &args, arg);
    }

    if (has_succ(function, pred, succ))
        pred = ir_split_edge(function, pred, block);
    for (uint32_t i = 0; i < args.count; i++)
        append_phi_arg(function, ir_block(function, succ)->insts.items[i], args.items[i], scratch);
    ARRAY_PUSH(function->arena, &ir_block(function, succ)->preds, pred);
    replace_succ(function, pred, block, succ);
    ir_remove_pred(function, block, pred);
    return true;
}

/* For each block, a bit for each successor that its edges may be sent to. Null if none has any. */
static uint8_t *find_open_successors(const IrFunction *function, Arena *scratch)
{
    uint8_t *open_succs = ARENA_ZEROED(scratch, uint8_t, function->blocks.count);
    bool any = false;
    IR_FOREACH_BLOCK (block, function) {
        if (!is_only_a_test(function, block))
            continue;
        for (unsigned side = 0; side < 2; side++) {
            IrBlockId succ = ir_block(function, block)->succs[side];
            if (!is_huge_join(function, succ) && !is_reentered(function, succ))
                open_succs[block] |= 1u << side;
        }
        any = true;
    }
    if (!any)
        return NULL;
    IrDominance dominance = ir_dominance(function, scratch);
    IR_FOREACH_BLOCK (block, function)
        ARRAY_FOREACH (const IrValue, value, &ir_block(function, block)->insts)
            close_needy_successors(function, &dominance, ir_inst(function, *value), open_succs);
    return open_succs;
}

bool opt_thread_jumps(IrFunction *function)
{
    Arena *scratch = arena_create(ir_job(function));
    const uint8_t *open_succs = find_open_successors(function, scratch);
    bool changed = false;
    for (IrBlockId block = 0, count = function->blocks.count; open_succs && block < count; block++)
        for (uint32_t edge = ir_block(function, block)->preds.count; open_succs[block] && edge--;)
            changed |= thread_edge(function, block, edge, open_succs[block], scratch);
    if (changed)
        ir_sort_blocks(function);
    arena_destroy(scratch);
    return changed;
}
