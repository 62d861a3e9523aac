#include "opt/summary.h"

#include "opt/edit.h"

#define MAX_COST (UINT32_C(1) << 30)

Summaries summaries_create(const IrModule *module, Arena *arena)
{
    return (Summaries){module, arena->job, ARENA_ZEROED(arena, Summary, module->functions.count)};
}

static void add_private_write(Summary *summary, const IrFunction *function, IrValue pointer)
{
    const IrInst *root = ir_inst(function, address_root(function, pointer));
    if (root->op == IR_PARAM && root->index < 64)
        summary->written_params |= UINT64_C(1) << root->index;
    else if (root->op != IR_SLOT)
        summary->clobbers |= ALIAS_PRIVATE;
}

static void add_call(Summaries *summaries, Summary *summary, const IrFunction *function,
                     const IrInst *call)
{
    const Summary *callee = summary_of_callee(summaries, call);
    summary->cost = MIN(summary->cost + callee->cost, MAX_COST);
    summary->clobbers |= callee->clobbers;
    summary->has_calls = true;
    summary->has_generic_pointers |= callee->has_generic_pointers;
    for (uint64_t rest = callee->written_params; rest; rest &= rest - 1)
        add_private_write(summary, function, ir_args(call)[trailing_zeros(rest)]);
}

static void add_inst(Summaries *summaries, Summary *summary, const IrFunction *function,
                     const IrInst *inst)
{
    summary->cost += inst_cost(function, inst);
    summary->has_generic_pointers |= uses_generic_space(inst);
    if (!ir_op_is(inst->op, IR_EFFECT))
        return;
    if (inst->op == IR_CALL) {
        add_call(summaries, summary, function, inst);
    } else if (inst->op == IR_STORE && inst->access.space == IR_SPACE_PRIVATE) {
        add_private_write(summary, function, ir_args(inst)[0]);
    } else {
        AliasSet set = alias_clobbered_by(function, inst);
        summary->clobbers |= (set & ALIAS_PRIVATE ? ALIAS_PRIVATE : 0) |
                             (set & ALIAS_LOCAL ? ALIAS_LOCAL : 0) |
                             (set & ALIAS_GLOBAL ? ALIAS_GLOBAL : 0);
    }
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
