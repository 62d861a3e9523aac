/* Inlining is what keeps a GPU's variables in registers, so a kernel takes in all its callees while
 * it can afford to. When it can't, a function that is large and has several call sites stays one
 * piece of code. Every other is small or has one site, so the kernel's size is linear in the
 * source's.
 *
 * A function that handles generic pointers is always inlined, as only its caller knows their space.
 */
#include "opt/inlining.h"

#include "opt/edit.h"

enum {
    SMALL_LEAF_COST = 48,
    SHARED_COST = 600,
    CALL_COST = 16,
};

static bool may_stay(const Inlining *inlining, const IrInst *call)
{
    return !summary_of_callee(inlining->summaries, call)->has_generic_pointers;
}

bool inlining_takes(const Inlining *inlining, const IrInst *call)
{
    bool is_asked =
        inlining->summaries->module->functions.items[call->index]->inlining == IR_INLINE_NEVER;
    if (inlining->policy == INLINE_SMALL_LEAVES) {
        const Summary *callee = summary_of_callee(inlining->summaries, call);
        return !is_asked && !callee->has_calls && callee->cost <= SMALL_LEAF_COST;
    }
    bool is_shared = inlining->is_shared && inlining->is_shared[call->index];
    return inlining->policy == INLINE_EVERYTHING || !(is_asked || is_shared) ||
           !may_stay(inlining, call);
}

typedef struct Census {
    Inlining *inlining;
    uint32_t *sites;
    uint32_t *costs; /* with the callees that are inlined, plus 1; 0 until it is known */
    bool *is_shared;
} Census;

static void count_sites(Census *census, const IrFunction *function)
{
    job_check_stack(census->inlining->summaries->job, function->loc, "calls");
    IR_FOREACH_BLOCK (block, function) {
        ARRAY_FOREACH (const IrValue, value, &ir_block(function, block)->insts) {
            const IrInst *inst = ir_inst(function, *value);
            if (inst->op == IR_CALL && !census->sites[inst->index]++)
                count_sites(census, ir_callee(function, inst));
        }
    }
}

static uint32_t cost_of_call(Census *census, const IrFunction *caller, const IrInst *call);

/* Only whether it reaches SHARED_COST matters. */
static uint32_t cost_of_function(Census *census, const IrFunction *function)
{
    job_check_stack(census->inlining->summaries->job, function->loc, "calls");
    uint32_t cost = 0;
    IR_FOREACH_BLOCK (block, function) {
        ARRAY_FOREACH (const IrValue, value, &ir_block(function, block)->insts) {
            const IrInst *inst = ir_inst(function, *value);
            cost += inst->op == IR_CALL ? cost_of_call(census, function, inst)
                                        : inst_cost(function, inst);
            cost = MIN(cost, (uint32_t)SHARED_COST);
        }
    }
    return cost;
}

static uint32_t cost_of_call(Census *census, const IrFunction *caller, const IrInst *call)
{
    uint32_t *cost = &census->costs[call->index];
    if (!*cost) {
        const IrFunction *callee = ir_callee(caller, call);
        *cost = cost_of_function(census, callee) + 1;
        census->is_shared[call->index] = *cost > SHARED_COST && census->sites[call->index] > 1 &&
                                         callee->inlining != IR_INLINE_ALWAYS;
    }
    return inlining_takes(census->inlining, call) ? *cost : CALL_COST;
}

void inlining_turn_sparing(Inlining *inlining, const IrFunction *kernel, Arena *arena)
{
    uint32_t count = kernel->module->functions.count;
    Census census = {inlining, ARENA_ZEROED(arena, uint32_t, count),
                     ARENA_ZEROED(arena, uint32_t, count), ARENA_ZEROED(arena, bool, count)};
    inlining->policy = INLINE_SPARINGLY;
    inlining->is_shared = census.is_shared;
    count_sites(&census, kernel);
    cost_of_function(&census, kernel);
}
