/* Gives each cycle with several entries a dispatch header.
 *
 * Without the natural loops' back edges, the strongly connected components are exactly those
 * cycles. The edges into a component, and those that go back to one of its entries, are sent
 * through a new header. Every path that this adds had a counterpart inside the component, so
 * definitions still dominate their uses. Cycles that remain inside wait for the next round.
 *
 * A tangle could take a round for each of its blocks. So after a few, every edge that goes back to
 * a block of a component is dispatched, which leaves no cycle but takes more phis. */
#include "opt/flow/shape.h"

#include "opt/edit.h"

#define CAREFUL_ROUNDS 3

typedef struct Components {
    IrFunction *function;
    const FlowShape *shape;
    Arena *arena;
    bool flatten;           /* this is the last round */
    IrBlockId *leader;      /* for each block, the first of its component */
    IrBlockId *next_member; /* links a component's blocks, from the leader on */
} Components;

static bool is_back_edge(const Components *components, IrBlockId from, IrBlockId to)
{
    return ir_dominates(&components->shape->dominance, to, from);
}

/* The second half of Kosaraju's algorithm; the order of the blocks stands for the first. */
static void find_components(Components *components)
{
    const IrFunction *function = components->function;
    IrBlockId *leader = ARENA_ZEROED(components->arena, IrBlockId, function->blocks.count);
    IrBlockId *next = ARENA_ZEROED(components->arena, IrBlockId, function->blocks.count);
    IR_FOREACH_BLOCK (first, function) {
        if (leader[first])
            continue;
        leader[first] = first;
        for (IrBlockId block = first, last = first; block; block = next[block]) {
            ARRAY_FOREACH (uint32_t, pred, &ir_block(function, block)->preds) {
                if (leader[*pred] || is_back_edge(components, *pred, block))
                    continue;
                leader[*pred] = first;
                next[last] = *pred;
                last = *pred;
            }
        }
    }
    components->leader = leader;
    components->next_member = next;
}

static bool is_entry(const Components *components, IrBlockId block)
{
    ARRAY_FOREACH (uint32_t, pred, &ir_block(components->function, block)->preds)
        if (components->leader[*pred] != components->leader[block] &&
            !is_back_edge(components, *pred, block))
            return true;
    return false;
}

static bool is_dispatched(const Components *components, IrBlockId from, IrBlockId to)
{
    if (is_back_edge(components, from, to))
        return components->flatten;
    return from > to || components->leader[from] != components->leader[to];
}

static FlowEdges edges_to_dispatch(const Components *components, IrBlockId leader)
{
    FlowEdges edges = {0};
    for (IrBlockId block = leader; block; block = components->next_member[block]) {
        if (!components->flatten && !is_entry(components, block))
            continue;
        ARRAY_FOREACH (uint32_t, pred, &ir_block(components->function, block)->preds)
            if (is_dispatched(components, *pred, block))
                ARRAY_PUSH(components->arena, &edges, (FlowEdge){*pred, block});
    }
    return edges;
}

static void add_dispatch_headers(const Components *components)
{
    ARRAY(FlowEdges) dispatches = {0};
    IR_FOREACH_BLOCK (block, components->function)
        if (components->leader[block] == block && components->next_member[block])
            ARRAY_PUSH(components->arena, &dispatches, edges_to_dispatch(components, block));
    JOB_ASSERT(ir_job(components->function), dispatches.count > 0);
    if (components->flatten)
        flow_pass_live_values(components->function, dispatches.items, dispatches.count,
                              &components->shape->dominance, components->arena);
    ARRAY_FOREACH (FlowEdges, edges, &dispatches)
        flow_dispatch(components->function, edges, components->arena);
    if (components->flatten)
        flow_repair_ssa(components->function, components->arena);
}

static bool is_in_component(const Components *components, IrBlockId block)
{
    return components->leader[block] != block || components->next_member[block];
}

/* Counts the natural loops that a component passes through as part of it. */
static bool has_barrier_in_component(const Components *components, const bool *has_barrier)
{
    const IrLoops *loops = &components->shape->loops;
    IR_FOREACH_BLOCK (block, components->function) {
        if (!has_barrier[block])
            continue;
        if (is_in_component(components, block))
            return true;
        for (uint32_t loop = loops->innermost[block]; loop; loop = loops->all.items[loop].parent)
            if (is_in_component(components, loops->all.items[loop].header))
                return true;
    }
    return false;
}

static void reduce_once(IrFunction *function, const FlowShape *shape, bool flatten)
{
    Arena *arena = arena_create(ir_job(function));
    Components components = {
        .function = function, .shape = shape, .arena = arena, .flatten = flatten};
    find_components(&components);
    const bool *has_barrier = flow_find_barriers(function, arena);
    if (has_barrier && has_barrier_in_component(&components, has_barrier))
        flow_run_in_phases(function, has_barrier, arena);
    else
        add_dispatch_headers(&components);
    arena_destroy(arena);
}

void flow_gather_extracts(IrFunction *function)
{
    IR_FOREACH_BLOCK (block, function) {
        U32Array *insts = &ir_block(function, block)->insts;
        uint32_t kept = 0;
        ARRAY_FOREACH (uint32_t, value, insts) {
            IrInst *inst = ir_inst(function, *value);
            if (inst->op != IR_EXTRACT || ir_inst(function, inst->args[0])->block == block) {
                insts->items[kept++] = *value;
                continue;
            }
            insert_before_terminator(function, ir_inst(function, inst->args[0])->block, *value);
        }
        insts->count = kept;
    }
}

static FlowShape measure(IrFunction *function, Arena *arena)
{
    ir_sort_blocks(function);
    FlowShape shape = {.dominance = ir_dominance(function, arena)};
    shape.loops = ir_loops(function, &shape.dominance, arena);
    return shape;
}

FlowShape flow_shape_loops(IrFunction *function, Arena *arena)
{
    FlowShape shape = measure(function, arena);
    if (shape.loops.all.count == 1 && !shape.loops.irreducible)
        return shape;
    flow_gather_extracts(function);
    for (int round = 0; shape.loops.irreducible; round++) {
        reduce_once(function, &shape, round >= CAREFUL_ROUNDS);
        shape = measure(function, arena);
    }
    const bool *has_barrier = flow_find_barriers(function, arena);
    if (has_barrier && flow_nest_barrier_free_cycles(function, &shape.loops, has_barrier, arena))
        shape = measure(function, arena);
    return shape;
}
