#include "opt/summary.h"

#include "opt/edit.h"

#define MAX_COST (UINT32_C(1) << 30)

Summaries summaries_create(const IrModule *module, Arena *arena)
{
    return (Summaries){module, arena->job, ARENA_ZEROED(arena, Summary, module->functions.count)};
}

static AliasSet clobbered_for_caller(const IrFunction *function, const IrInst *inst)
{
    if (inst->op == IR_FORGET)
        return 0;
    AliasSet set = alias_clobbered_by(function, inst);
    return ((set & ALIAS_PRIVATE) == ALIAS_PRIVATE ? ALIAS_PRIVATE : 0) |
           (set & ALIAS_LOCAL ? ALIAS_LOCAL : 0) | (set & ALIAS_GLOBAL ? ALIAS_GLOBAL : 0);
}

static void add_inst(Summaries *summaries, Summary *summary, const IrFunction *function,
                     const IrInst *inst)
{
    if (inst->op == IR_CALL) {
        const Summary *callee = summary_of_callee(summaries, inst);
        summary->cost = MIN(summary->cost + callee->cost + 1, MAX_COST);
        summary->clobbers |= callee->clobbers;
        summary->has_calls = true;
        return;
    }
    summary->cost += inst_cost(function, inst);
    if (ir_op_is(inst->op, IR_EFFECT))
        summary->clobbers |= clobbered_for_caller(function, inst);
}

const Summary *summary_of_callee(Summaries *summaries, const IrInst *call)
{
    Summary *summary = &summaries->by_function[call->index];
    if (summary->is_known)
        return summary;
    job_check_stack(summaries->job, call->loc, "calls");
    const IrFunction *function = summaries->module->functions.items[call->index];
    IR_FOREACH_BLOCK (block, function)
        ARRAY_FOREACH (const IrValue, value, &ir_block(function, block)->insts)
            add_inst(summaries, summary, function, ir_inst(function, *value));
    summary->is_known = true;
    return summary;
}
