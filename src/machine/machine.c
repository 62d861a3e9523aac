#include "machine/machine.h"

#define BUDGET_MARGIN 4

#define ROUTINE_SLACK 6

_Static_assert(sizeof(MachOperand) == 8 && sizeof(MachInst) <= 32, "machine IR stays compact");

MachFunction *mach_function_create(Arena *arena, const MachTarget *target, const char *name)
{
    MachFunction *function = ARENA_NEW(arena, MachFunction);
    function->arena = arena;
    function->target = *target;
    function->name = name;
    ARRAY_PUSH(arena, &function->class_of, 0);
    return function;
}

MachBlockId mach_add_block(MachFunction *function)
{
    ARRAY_PUSH(function->arena, &function->blocks, (MachBlock){0});
    return function->blocks.count - 1;
}

void mach_add_edge(MachFunction *function, MachCfg cfg, MachBlockId from, MachBlockId to)
{
    MachEdges *succs = &mach_block(function, from)->succs[cfg];
    MachEdges *preds = &mach_block(function, to)->preds[cfg];
    JOB_ASSERT(function->arena->job, MAX(succs->count, preds->count) < COUNT_OF(succs->items));
    succs->items[succs->count++] = to;
    preds->items[preds->count++] = from;
}

uint32_t mach_pred_index(const MachBlock *block, MachCfg cfg, MachBlockId pred)
{
    uint32_t index = 0;
    while (block->preds[cfg].items[index] != pred)
        index++;
    return index;
}

MachBlockId mach_loop_end(const MachFunction *function, MachBlockId block)
{
    MachBlockId end = 0;
    ARRAY_FOREACH (const uint32_t, pred, &mach_block(function, block)->preds[MACH_PHYSICAL])
        if (*pred >= block)
            end = MAX(end, *pred);
    return end;
}

MachInst mach_copy(MachFunction *function, MachOperand to, MachOperand from, SourceLoc loc)
{
    MachInst copy = mach_inst(function, MACH_COPY, 1, 1);
    copy.operands[0] = to;
    copy.operands[1] = from;
    copy.loc = loc;
    return copy;
}

MachInst *mach_add_phi(MachFunction *function, MachBlockId block, MachCfg cfg, MachOperand def,
                       MachOperand first, MachOperand second)
{
    MachInst phi = mach_inst(function, cfg, 1, 2);
    phi.operands[0] = def;
    phi.operands[1] = first;
    phi.operands[2] = second;
    MachInstList *phis = &mach_block(function, block)->phis;
    ARRAY_PUSH(function->arena, phis, phi);
    return &ARRAY_LAST(phis);
}

void mach_fail_registers(const MachFunction *function, const MachClass *class)
{
    job_fail(function->arena->job, function->loc,
             "kernel '%s' can't be fitted into the '%s' registers that it may use", function->name,
             class->name);
}

MachEdgePhis mach_edge_phis(const MachFunction *function, MachBlockId from, MachCfg cfg)
{
    /* With no critical edges, only a lone successor can have phis. */
    const MachEdges *succs = &mach_block(function, from)->succs[cfg];
    const MachBlock *to = succs->count == 1 ? mach_block(function, succs->items[0]) : NULL;
    if (!to || !to->phis.count)
        return (MachEdgePhis){0};
    return (MachEdgePhis){.next = to->phis.items,
                          .end = to->phis.items + to->phis.count,
                          .pred_index = mach_pred_index(to, cfg, from),
                          .cfg = cfg};
}

uint32_t mach_budget(const MachFunction *function, unsigned class_id)
{
    uint32_t demand = function->peak.of[class_id];
    uint32_t budget = MAX(demand, function->target.budget(function, class_id, demand));
    if (function->is_routine) /* its callers pay for each register that it takes */
        budget = MIN(budget, demand + ROUTINE_SLACK);
    return MIN(budget, (uint32_t)function->target.classes[class_id].limit);
}

MachDemand mach_budget_with_margin(const MachFunction *function)
{
    MachDemand budgets = {0};
    for (unsigned id = 0; id < function->target.class_count; id++) {
        uint32_t budget = mach_budget(function, id);
        budgets.of[id] = budget > BUDGET_MARGIN ? budget - BUDGET_MARGIN : budget;
    }
    return budgets;
}

uint32_t mach_free_registers(const MachFunction *function, unsigned class_id)
{
    return MIN(function->target.budget(function, class_id, 1),
               (uint32_t)function->target.classes[class_id].limit);
}

uint32_t mach_longest_block(const MachFunction *function)
{
    uint32_t longest = 0;
    ARRAY_FOREACH (MachBlock, block, &function->blocks)
        longest = MAX(longest, block->insts.count);
    return longest;
}

uint32_t mach_number_registers(const MachFunction *function, uint32_t first[MACH_MAX_CLASSES])
{
    uint32_t total = 0;
    for (unsigned class_id = 0; class_id < function->target.class_count; class_id++) {
        first[class_id] = total;
        total += mach_file_size(&function->target.classes[class_id]);
    }
    return total;
}
