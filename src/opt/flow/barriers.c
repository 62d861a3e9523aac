/* A wave runs a loop's iterations in step, so its lanes meet at a barrier only if they get there in
 * the same iteration. A loop that the source wrote as one promises that. Cycles made of gotos
 * don't, and are reshaped here until an iteration can't end between two meetings. */
#include "opt/edit.h"
#include "opt/flow/shape.h"

const bool *flow_find_barriers(const IrFunction *function, Arena *arena)
{
    bool *has_barrier = NULL;
    IR_FOREACH_BLOCK (block, function) {
        ARRAY_FOREACH (uint32_t, value, &ir_block(function, block)->insts) {
            if (!meets_at_barrier(function, ir_inst(function, *value)))
                continue;
            if (!has_barrier)
                has_barrier = ARENA_ZEROED(arena, bool, function->blocks.count);
            has_barrier[block] = true;
        }
    }
    return has_barrier;
}

void flow_run_in_phases(IrFunction *function, const bool *has_barrier, Arena *arena)
{
    FlowEdges edges = {0};
    IR_FOREACH_BLOCK (block, function) {
        if (!has_barrier[block] && block != IR_ENTRY_BLOCK)
            continue;
        const IrBlock *from = ir_block(function, block);
        for (unsigned i = 0; i < ir_succ_count(from); i++)
            ARRAY_PUSH(arena, &edges, (FlowEdge){block, from->succs[i]});
    }
    flow_dispatch(function, &edges, arena);
    flow_repair_ssa(function, arena);
}

/* How one iteration can have come to the end of a block. */
enum {
    WITHOUT_BARRIER = 1,
    WITH_BARRIER = 2,
};

/* The result is indexed from the loop's header. */
static const uint8_t *trace_iteration(const IrFunction *function, const IrLoop *loop,
                                      const bool *has_barrier, Arena *arena)
{
    uint8_t *ways = ARENA_ZEROED(arena, uint8_t, loop->last - loop->header + 1);
    ways[0] = has_barrier[loop->header] ? WITH_BARRIER : WITHOUT_BARRIER;
    U32Array changed = {0};
    ARRAY_PUSH(arena, &changed, loop->header);
    while (changed.count) {
        IrBlockId block = ARRAY_POP(&changed);
        for (unsigned i = 0; i < 2; i++) {
            IrBlockId succ = ir_block(function, block)->succs[i];
            if (succ == loop->header || !ir_loop_contains(loop, succ))
                continue;
            uint8_t arriving = has_barrier[succ] ? WITH_BARRIER : ways[block - loop->header];
            if (arriving & ~ways[succ - loop->header]) {
                ways[succ - loop->header] |= arriving;
                ARRAY_PUSH(arena, &changed, succ);
            }
        }
    }
    return ways;
}

/* The edges that an outer header should take over, or none. If some back edge is reached both with
 * a barrier and without, lanes that are in step now would not stay so. */
static FlowEdges outer_edges(const IrFunction *function, const IrLoop *loop,
                             const bool *has_barrier, Arena *arena)
{
    const U32Array *preds = &ir_block(function, loop->header)->preds;
    FlowEdges edges = {0};
    if (preds->count < 3)
        return edges;
    const uint8_t *ways = trace_iteration(function, loop, has_barrier, arena);
    unsigned seen = 0;
    ARRAY_FOREACH (uint32_t, pred, preds) {
        unsigned way = ir_loop_contains(loop, *pred) ? ways[*pred - loop->header] : 0;
        if (way == (WITH_BARRIER | WITHOUT_BARRIER))
            return (FlowEdges){0};
        if (way != WITHOUT_BARRIER)
            ARRAY_PUSH(arena, &edges, (FlowEdge){*pred, loop->header});
        seen |= way;
    }
    return seen == (WITH_BARRIER | WITHOUT_BARRIER) ? edges : (FlowEdges){0};
}

bool flow_nest_barrier_free_cycles(IrFunction *function, const IrLoops *loops,
                                   const bool *has_barrier, Arena *arena)
{
    ARRAY(FlowEdges) dispatches = {0};
    for (uint32_t loop = 1; loop < loops->all.count; loop++) {
        FlowEdges edges = outer_edges(function, &loops->all.items[loop], has_barrier, arena);
        if (edges.count)
            ARRAY_PUSH(arena, &dispatches, edges);
    }
    ARRAY_FOREACH (FlowEdges, edges, &dispatches)
        flow_dispatch(function, edges, arena);
    return dispatches.count > 0;
}
