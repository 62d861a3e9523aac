/* One sweep in block order decides each value from its arguments. Inside a loop, "uniform" is only
 * an assumption until the back edge has been seen, so there each uniform value is listed under what
 * it depends on, and follows if that turns out per-lane. Each list is walked at most once.
 *
 * A uniform value has one register for the wave. That holds for a phi of one value and undef too:
 * the lanes that need the value all got it from one execution of its definition. But the register
 * is not kept for them when the loop goes round again, so such a phi is never invariant. */
#include "opt/divergence.h"

/* From so many results on, the registers saved are worth the steps that make them uniform again. */
#define FEWEST_GATHERED_RESULTS 6

typedef struct Dependent {
    IrValue value;
    uint32_t next;
} Dependent;

typedef struct Analysis {
    const IrFunction *function;
    const StructureBlock *structure;
    DivergenceRules rules;
    IrValue controller;        /* the branch of the innermost if or loop that the sweep is in */
    IrValue *outer_controller; /* for each block that ends in such a branch, the next one out */
    Arena *scratch;
    IrValue *cause;
    uint32_t loop_depth;
    bool
        gathers_results; /* the block is a loop's exit, whose phis mind only the loop's condition */
    /* These three exist from the first loop on. */
    uint32_t *first_dependent;
    ARRAY(Dependent) dependents; /* from 1 */
    IrBlockId *varies_from;      /* the last block whose running again may change the value */
    U32Array changed;
} Analysis;

static void make_divergent(Analysis *analysis, IrValue value, IrValue cause)
{
    analysis->cause[value] = cause;
    if (!analysis->loop_depth || !analysis->first_dependent[value])
        return;
    ARRAY_PUSH(analysis->scratch, &analysis->changed, value);
    while (analysis->changed.count) {
        IrValue source = ARRAY_POP(&analysis->changed);
        for (uint32_t at = analysis->first_dependent[source]; at;) {
            Dependent dependent = analysis->dependents.items[at];
            at = dependent.next;
            if (analysis->cause[dependent.value])
                continue;
            analysis->cause[dependent.value] = source;
            ARRAY_PUSH(analysis->scratch, &analysis->changed, dependent.value);
        }
    }
}

/* `value` is per-lane if any of `sources` is. */
static void depend(Analysis *analysis, IrValue value, const IrValue *sources, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (analysis->cause[sources[i]]) {
            make_divergent(analysis, value, sources[i]);
            return;
        }
    }
    for (uint32_t i = 0; analysis->loop_depth && i < count; i++) {
        uint32_t *first = &analysis->first_dependent[sources[i]];
        ARRAY_PUSH(analysis->scratch, &analysis->dependents, (Dependent){value, *first});
        *first = analysis->dependents.count - 1;
    }
}

/* Subgroups are filled x fastest, so a coordinate changes within one only if the lower dimensions
 * don't make up whole subgroups. */
static bool is_local_id_uniform(const Analysis *analysis, unsigned dimension)
{
    const KernelSignature *kernel = analysis->function->kernel;
    if (!kernel || !kernel->required_group_size[0])
        return false;
    uint64_t stride = 1;
    for (unsigned lower = 0; lower < dimension; lower++)
        stride *= kernel->required_group_size[lower];
    return kernel->required_group_size[dimension] == 1 ||
           (analysis->rules.subgroup_width && stride % analysis->rules.subgroup_width == 0);
}

static bool is_source(const Analysis *analysis, const IrInst *inst)
{
    switch (inst->op) {
    case IR_SYSTEM:
        if (inst->index < IR_GROUP_ID)
            return !is_local_id_uniform(analysis, inst->index - IR_LOCAL_ID);
        return inst->index == IR_SUBGROUP_LANE;
    case IR_LOAD:
        return analysis->rules.no_uniform_loads || inst->access.space == IR_SPACE_PRIVATE ||
               inst->access.space == IR_SPACE_GENERIC;
    case IR_BALLOT:
    case IR_SHUFFLE:
    case IR_FIRST_LANE:
        return analysis->rules.uniform_for_whole_group;
    case IR_ATOMIC:
    case IR_CALL:
    case IR_PRINTF:
        return true;
    default:
        return false;
    }
}

/* Whether the phi's value depends on which way a lane came, or on when it left a loop. */
static bool depends_on_path(const Analysis *analysis, const IrInst *phi, IrBlockId decided_by)
{
    const IrFunction *function = analysis->function;
    const StructureBlock *decider = &analysis->structure[decided_by];
    if (decided_by >= phi->block)
        return false;
    if (decider->role == STRUCTURE_LATCH && analysis->rules.uniform_for_whole_group)
        return ir_inst(function, phi->args[0])->block >= decider->header;
    if (decider->role == STRUCTURE_LATCH)
        return analysis->varies_from[phi->args[0]] >= decider->header;
    return phi->args[0] != phi->args[1] && ir_inst(function, phi->args[0])->op != IR_UNDEF &&
           ir_inst(function, phi->args[1])->op != IR_UNDEF;
}

static IrValue branch_ending(const Analysis *analysis, IrBlockId block)
{
    return ARRAY_LAST(&ir_block(analysis->function, block)->insts);
}

static void visit_phi(Analysis *analysis, IrValue value, const IrInst *phi)
{
    IrBlockId decided_by = analysis->structure[phi->block].decided_by;
    IrValue sources[4] = {phi->args[0], phi->args[1]};
    uint32_t count = phi->arg_count;
    if (depends_on_path(analysis, phi, decided_by)) {
        sources[count++] = ir_terminator(analysis->function, decided_by)->args[0];
        if (analysis->rules.uniform_for_whole_group && !analysis->gathers_results)
            sources[count++] = branch_ending(analysis, decided_by);
    }
    depend(analysis, value, sources, count);
}

static IrBlockId varies_from(const Analysis *analysis, const IrInst *inst)
{
    if (!ir_op_is(inst->op, IR_PURE))
        return inst->block;
    IrBlockId latest = 0;
    IR_FOREACH_ARG (arg, inst)
        latest = MAX(latest, analysis->varies_from[*arg]);
    return latest;
}

static void visit(Analysis *analysis, IrValue value)
{
    const IrInst *inst = ir_inst(analysis->function, value);
    bool minds_control = analysis->rules.waves_run_in_step && inst->op == IR_BRANCH;
    bool may_be_under_divergence = minds_control && !analysis->function->kernel;
    if (analysis->rules.nothing_uniform || may_be_under_divergence || is_source(analysis, inst))
        make_divergent(analysis, value, value);
    else if (inst->op == IR_PHI)
        visit_phi(analysis, value, inst);
    else if (minds_control)
        depend(analysis, value, (IrValue[]){inst->args[0], analysis->controller}, 2);
    else if (inst->op == IR_SHUFFLE)
        depend(analysis, value, &inst->args[1], 1);
    else if (inst->op != IR_BALLOT && inst->op != IR_FIRST_LANE)
        depend(analysis, value, ir_args(inst), inst->arg_count);
    if (analysis->loop_depth)
        analysis->varies_from[value] = varies_from(analysis, inst);
}

static void enter_loop(Analysis *analysis)
{
    analysis->loop_depth++;
    if (analysis->first_dependent)
        return;
    uint32_t count = analysis->function->insts.count;
    analysis->first_dependent = ARENA_ZEROED(analysis->scratch, uint32_t, count);
    analysis->varies_from = ARENA_ZEROED(analysis->scratch, IrBlockId, count);
    ARRAY_PUSH(analysis->scratch, &analysis->dependents, (Dependent){0});
}

static void take_control(Analysis *analysis, IrBlockId branch_block)
{
    analysis->outer_controller[branch_block] = analysis->controller;
    analysis->controller = branch_ending(analysis, branch_block);
}

static bool has_many_uniform_results(const Analysis *analysis, IrBlockId block)
{
    IrBlockId latch = analysis->structure[block].decided_by;
    if (!latch || latch >= block || analysis->structure[latch].role != STRUCTURE_LATCH)
        return false;
    unsigned count = 0;
    IR_FOREACH_PHI (value, analysis->function, block) {
        const IrInst *phi = ir_inst(analysis->function, value);
        count += !analysis->cause[phi->args[0]] && depends_on_path(analysis, phi, latch);
    }
    return count >= FEWEST_GATHERED_RESULTS;
}

static void visit_block(Analysis *analysis, IrBlockId block)
{
    const StructureBlock *shape = &analysis->structure[block];
    if (shape->decided_by >= block) {
        enter_loop(analysis);
        take_control(analysis, shape->decided_by);
    } else if (shape->decided_by) {
        analysis->controller = analysis->outer_controller[shape->decided_by];
    }
    analysis->gathers_results =
        analysis->rules.waves_run_in_step && has_many_uniform_results(analysis, block);
    const U32Array *insts = &ir_block(analysis->function, block)->insts;
    for (uint32_t at = 0; at < insts->count; at++) {
        if (at + 1 == insts->count && shape->role == STRUCTURE_LATCH)
            analysis->controller = analysis->outer_controller[block];
        visit(analysis, insts->items[at]);
    }
    if (shape->role == STRUCTURE_IF)
        take_control(analysis, block);
    analysis->loop_depth -= shape->role == STRUCTURE_LATCH;
}

Divergence divergence_analyse(const IrFunction *function, const StructureBlock *structure,
                              DivergenceRules rules, Arena *arena)
{
    Arena *scratch = arena_create(ir_job(function));
    Analysis analysis = {.function = function,
                         .structure = structure,
                         .rules = rules,
                         .outer_controller = ARENA_UNINIT(scratch, IrValue, function->blocks.count),
                         .scratch = scratch,
                         .cause = ARENA_ZEROED(arena, IrValue, function->insts.count)};
    if (!function->kernel)
        ARRAY_FOREACH (uint32_t, param, &function->params)
            analysis.cause[*param] = *param;
    IR_FOREACH_BLOCK (block, function)
        visit_block(&analysis, block);
    arena_destroy(scratch);
    return (Divergence){analysis.cause};
}
