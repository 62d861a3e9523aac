/* Once dead code is gone, a useless loop is one block that only counts. If it is sure to end, it
 * needn't go round. One that may not end stays, so that a kernel which hangs still does. */
#include "opt/passes.h"

#include "opt/edit.h"

enum {
    PHI,
    STEP,
    TEST,
    BRANCH,
    LENGTH
};

/* Whether a counter's test must fail some time. `goes_on_if` is the truth that repeats the loop. */
static bool comes_to_an_end(const IrFunction *function, const IrInst *step, const IrInst *test,
                            bool goes_on_if)
{
    bool is_signed = test->op == IR_SLT || test->op == IR_SLE;
    uint64_t stride = ir_inst(function, step->args[1])->bits;
    if (stride && (step->flags & (is_signed ? IR_NO_SIGNED_WRAP : IR_NO_UNSIGNED_WRAP)))
        return true;
    /* An odd stride meets every value, the bound too, and these fail for equal arguments. */
    bool holds_if_equal = test->op == IR_EQ || test->op == IR_ULE || test->op == IR_SLE;
    return stride % 2 && holds_if_equal != goes_on_if;
}

static bool only_counts(const IrFunction *function, IrBlockId block)
{
    const IrBlock *loop = ir_block(function, block);
    if (loop->insts.count != LENGTH || !loop->succs[1] || !has_succ(function, block, block))
        return false;
    const IrValue *values = loop->insts.items;
    const IrInst *phi = ir_inst(function, values[PHI]), *step = ir_inst(function, values[STEP]);
    const IrInst *test = ir_inst(function, values[TEST]);
    if (phi->op != IR_PHI || step->op != IR_ADD || test->op < IR_EQ || test->op > IR_SLE)
        return false;
    unsigned counters = 0;
    IR_FOREACH_ARG (arg, test)
        counters += *arg == values[PHI] || *arg == values[STEP];
    return counters == 1 && ir_args(phi)[ir_pred_index(function, block, block)] == values[STEP] &&
           step->args[0] == values[PHI] && ir_is_const(function, step->args[1]) &&
           ir_terminator(function, block)->args[0] == values[TEST] &&
           comes_to_an_end(function, step, test, loop->succs[0] == block);
}

bool opt_remove_dead_loops(IrFunction *function)
{
    Arena *scratch = arena_create(ir_job(function));
    const uint32_t *uses = NULL;
    bool changed = false;
    IR_FOREACH_BLOCK (block, function) {
        if (!only_counts(function, block))
            continue;
        if (!uses)
            uses = ir_count_uses(function, scratch);
        const IrBlock *loop = ir_block(function, block);
        const IrValue *values = loop->insts.items;
        /* The phi and the step read each other, and the test reads one of them. */
        if (uses[values[PHI]] + uses[values[STEP]] != 3 || uses[values[TEST]] != 1)
            continue;
        ir_remove_pred(function, block, block);
        make_jump(function, block, loop->succs[loop->succs[0] == block]);
        changed = true;
    }
    if (changed)
        ir_sort_blocks(function);
    arena_destroy(scratch);
    return changed;
}
