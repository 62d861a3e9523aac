/* A depth-first walk of the calls, from each kernel. */
#include "opt/passes.h"

#include "opt/edit.h"

typedef enum Visit {
    VISIT_NOT_YET,
    VISIT_UNDER_WAY,
    VISIT_DONE,
} Visit;

typedef struct Walk {
    const IrModule *module;
    Arena *arena;
    uint8_t *visits;
    uint16_t *heights; /* the longest chain of calls from a function */
    unsigned depth;
    U32Array order;
} Walk;

static void visit_function(Walk *walk, uint32_t index);

/* Returns the longest chain of calls that starts with this one. */
static unsigned visit_call(Walk *walk, const IrInst *call)
{
    Job *job = walk->arena->job;
    const IrFunction *callee = walk->module->functions.items[call->index];
    if (walk->visits[call->index] == VISIT_UNDER_WAY)
        job_fail(job, call->loc, "recursive call to '%s': kernels can't use recursion",
                 callee->name);
    if (!ir_is_defined(callee))
        job_fail(job, call->loc, "call to '%s', which is declared but never defined", callee->name);
    job_check_depth(job, call->loc, ++walk->depth + walk->heights[call->index], "calls");
    if (walk->visits[call->index] == VISIT_NOT_YET)
        visit_function(walk, call->index);
    walk->depth--;
    return walk->heights[call->index] + 1;
}

static bool is_quiet(const IrFunction *function, const IrInst *inst)
{
    if (inst->op == IR_CALL)
        return ir_callee(function, inst)->is_quiet;
    if (inst->op == IR_LOAD)
        return !(inst->flags & IR_VOLATILE);
    return !(alias_clobbered_by(function, inst) & ~ALIAS_PRIVATE);
}

static void visit_function(Walk *walk, uint32_t index)
{
    IrFunction *function = walk->module->functions.items[index];
    walk->visits[index] = VISIT_UNDER_WAY;
    function->is_quiet = true;
    IR_FOREACH_BLOCK (block, function) {
        ARRAY_FOREACH (const IrValue, value, &ir_block(function, block)->insts) {
            const IrInst *inst = ir_inst(function, *value);
            if (ir_op_is(inst->op, IR_PURE))
                continue;
            unsigned height = inst->op == IR_CALL ? visit_call(walk, inst) : 0;
            walk->heights[index] = MAX(walk->heights[index], height);
            function->is_quiet = function->is_quiet && is_quiet(function, inst);
            function->has_barrier |= meets_at_barrier(function, inst);
        }
    }
    walk->visits[index] = VISIT_DONE;
    ARRAY_PUSH(walk->arena, &walk->order, index);
}

U32Array opt_order_functions(const IrModule *module, Arena *arena)
{
    Walk walk = {.module = module,
                 .arena = arena,
                 .visits = ARENA_ZEROED(arena, uint8_t, module->functions.count),
                 .heights = ARENA_ZEROED(arena, uint16_t, module->functions.count)};
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const IrFunction *function = module->functions.items[i];
        if (function->kernel && ir_is_defined(function) && walk.visits[i] == VISIT_NOT_YET)
            visit_function(&walk, i);
    }
    return walk.order;
}
