#include "opt/flow/plan.h"

/* A block on the way out of a loop runs once for each iteration in which some lane leaves. */
#define MAX_INSTS_KEPT_IN_LOOP 16

static bool loop_holds(const Plan *plan, uint32_t outer, uint32_t inner)
{
    return !outer || (inner && ir_loop_contains(&plan->loops[outer], plan->loops[inner].header));
}

static void count_edges(Plan *plan, const IrFunction *function)
{
    IR_FOREACH_BLOCK (block, function) {
        const U32Array *preds = &ir_block(function, block)->preds;
        for (uint32_t i = 0; i < preds->count; i++) {
            IrBlockId pred = preds->items[i];
            plan->blocks[pred].pred_index[ir_block(function, pred)->succs[1] == block] = i;
            plan->blocks[block].forward_edges += pred < block;
        }
    }
}

#define SEVERAL_EXITS UINT32_MAX

/* For each loop, the block that it leaves to, or SEVERAL_EXITS. */
static const IrBlockId *find_exits(const Plan *plan, const IrFunction *function,
                                   const IrLoops *loops, Arena *arena)
{
    IrBlockId *exits = ARENA_ZEROED(arena, IrBlockId, loops->all.count);
    IR_FOREACH_BLOCK (block, function) {
        for (unsigned i = 0; i < ir_succ_count(ir_block(function, block)); i++) {
            IrBlockId succ = ir_block(function, block)->succs[i];
            for (uint32_t loop = loops->innermost[block];
                 loop && !ir_loop_contains(&plan->loops[loop], succ);
                 loop = plan->loops[loop].parent)
                exits[loop] = !exits[loop] || exits[loop] == succ ? succ : SEVERAL_EXITS;
        }
    }
    return exits;
}

/* The short block before a `break` or `return` fits in the arm that leaves the loop, which is there
 * anyway. After the loop it would need a guard to tell it from the other exits. */
static bool fits_in_leaving_arm(const IrFunction *function, IrBlockId block, IrBlockId header)
{
    const IrBlock *exit = ir_block(function, block);
    if (exit->preds.count != 1 || exit->succs[1] || exit->insts.count > MAX_INSTS_KEPT_IN_LOOP)
        return false;
    const IrBlock *from = ir_block(function, exit->preds.items[0]);
    bool is_latch = from->succs[0] == header || from->succs[1] == header;
    if (!from->succs[1] || (is_latch && exit->insts.count > 1))
        return false;
    ARRAY_FOREACH (uint32_t, value, &exit->insts)
        if (ir_op_is(ir_inst(function, *value)->op, IR_CONVERGENT))
            return false;
    return true;
}

static void choose_loops(Plan *plan, const IrFunction *function, const FlowShape *shape,
                         Arena *arena)
{
    const IrLoops *loops = &shape->loops;
    const IrBlockId *exits = find_exits(plan, function, loops, arena);
    for (IrBlockId block = IR_ENTRY_BLOCK + 1; block < function->blocks.count; block++) {
        uint32_t above = loops->innermost[shape->dominance.parent[block]];
        bool is_kept = exits[above] == SEVERAL_EXITS &&
                       !ir_loop_contains(&plan->loops[above], block) &&
                       fits_in_leaving_arm(function, block, plan->loops[above].header);
        plan->blocks[block].loop = is_kept ? above : loops->innermost[block];
    }
}

/* The outermost loop that holds `from` but not `to`, or 0. */
static uint32_t outermost_left(const Plan *plan, uint32_t from, uint32_t to)
{
    uint32_t left = 0;
    for (; !loop_holds(plan, from, to); from = plan->loops[from].parent)
        left = from;
    return left;
}

static void place_block(Plan *plan, IrBlockId block, IrBlockId dominator)
{
    PlanBlock *placed = &plan->blocks[block];
    uint32_t left = outermost_left(plan, plan->blocks[dominator].loop, placed->loop);
    if (!left && placed->forward_edges == 1) {
        placed->on_edge = true;
        return;
    }
    IrBlockId *list = left ? &plan->blocks[plan->loops[left].header].first_after_loop
                           : &plan->blocks[dominator].first_follower;
    placed->next_follower = *list;
    *list = block;
}

static void note_use(Plan *plan, const IrFunction *function, IrValue value, uint32_t reading_loop)
{
    uint32_t loop = plan->blocks[ir_inst(function, value)->block].loop;
    if (LIKELY(!loop || loop == reading_loop))
        return;
    uint32_t left = outermost_left(plan, loop, reading_loop);
    if (left && (!plan->escapes[value] || plan->loops[left].depth < plan->escapes[value]))
        plan->escapes[value] = plan->loops[left].depth;
}

static void find_escapes(Plan *plan, const IrFunction *function, Arena *arena)
{
    plan->escapes = ARENA_ZEROED(arena, uint32_t, function->insts.count);
    IR_FOREACH_BLOCK (block, function) {
        ARRAY_FOREACH (uint32_t, value, &ir_block(function, block)->insts) {
            const IrInst *inst = ir_inst(function, *value);
            const IrValue *args = ir_args(inst);
            for (uint32_t i = 0; i < inst->arg_count; i++) {
                IrBlockId at = ir_block_of_use(function, inst, i);
                note_use(plan, function, args[i], plan->blocks[at].loop);
            }
        }
    }
}

Plan plan_nesting(const IrFunction *function, const FlowShape *shape, Arena *arena)
{
    Plan plan = {.blocks = ARENA_ZEROED(arena, PlanBlock, function->blocks.count),
                 .loops = shape->loops.all.items};
    count_edges(&plan, function);
    if (shape->loops.all.count > 1) {
        choose_loops(&plan, function, shape, arena);
        find_escapes(&plan, function, arena);
    }
    for (IrBlockId block = function->blocks.count - 1; block > IR_ENTRY_BLOCK; block--)
        place_block(&plan, block, shape->dominance.parent[block]);
    return plan;
}
