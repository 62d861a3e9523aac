/* Block order, dominance and natural loops.
 *
 * Dominators come from the Semi-NCA algorithm of Georgiadis, "Linear-Time Algorithms for Dominators
 * and Related Problems" (2005), which needs one sweep however tangled the graph is. Loops
 * are found innermost first, by walking back from each back edge and stepping over inner loops. */
#include "ir/cfg.h"

/* A block of a depth-first walk. Other blocks are named by their place in the walk. */
typedef struct Visit {
    IrBlockId block;
    uint32_t dominator; /* at first its parent in the walk */
    uint32_t semidominator;
    uint32_t ancestor, least; /* the least semidominator from here up to just below the ancestor */
} Visit;

typedef struct Order {
    IrBlockId *blocks; /* the reachable ones, in reverse postorder */
    uint32_t count;
    uint32_t *place; /* of each block in the walk: from 1, and 0 if it is unreachable */
    Visit *visits;
    bool has_cycle;
} Order;

static Order reverse_postorder(const IrFunction *function, Arena *arena)
{
    uint32_t total = function->blocks.count, first = total;
    Order order = {.blocks = ARENA_UNINIT(arena, IrBlockId, total),
                   .place = ARENA_ZEROED(arena, uint32_t, total),
                   .visits = ARENA_UNINIT(arena, Visit, total)};
    bool *finished = ARENA_ZEROED(arena, bool, total);
    finished[0] = true;
    for (uint32_t at = 0, next = IR_ENTRY_BLOCK; at || next;) {
        if (next) {
            uint32_t place = order.place[next] = ++order.count;
            order.visits[place] = (Visit){next, at, at, at, place};
            at = place;
        }
        IrBlockId block = order.visits[at].block;
        const IrBlockId *succs = ir_block(function, block)->succs;
        /* What is visited last comes first in the order. */
        next = succs[1] && !order.place[succs[1]] ? succs[1] : order.place[succs[0]] ? 0 : succs[0];
        if (!next) {
            order.has_cycle |= !finished[succs[0]] || !finished[succs[1]];
            finished[block] = true;
            order.blocks[--first] = block;
            at = order.visits[at].dominator;
        }
    }
    order.blocks += first;
    return order;
}

/* The least semidominator on the walk's path up from `from`, among the places after `current`. It
 * halves the path as it goes. */
static uint32_t least_on_path(Visit *visits, uint32_t from, uint32_t current)
{
    uint32_t least = from;
    for (uint32_t at = from; at > current; at = visits[at].ancestor) {
        Visit *visit = &visits[at];
        if (visit->ancestor > current) {
            visit->least = MIN(visit->least, visits[visit->ancestor].least);
            visit->ancestor = visits[visit->ancestor].ancestor;
        }
        least = MIN(least, visit->least);
    }
    return least;
}

static void find_dominators(const IrFunction *function, const Order *order, IrBlockId *parent)
{
    Visit *visits = order->visits;
    for (uint32_t at = order->count; at > 1; at--) {
        Visit *visit = &visits[at];
        ARRAY_FOREACH (const IrBlockId, pred, &ir_block(function, visit->block)->preds) {
            uint32_t least = least_on_path(visits, order->place[*pred], at);
            if (least && least < visit->semidominator)
                visit->semidominator = least;
        }
        visit->least = visit->semidominator;
    }
    for (Visit *visit = &visits[2]; visit <= &visits[order->count]; visit++) {
        while (visit->dominator > visit->semidominator)
            visit->dominator = visits[visit->dominator].dominator;
        parent[visit->block] = visits[visit->dominator].block;
    }
}

static void number_tree(IrDominance *dominance, const Order *order, uint32_t total)
{
    uint32_t *enter = dominance->enter, *leave = dominance->leave;
    memset(enter, 0xff, total * sizeof *enter);
    memset(leave, 0, total * sizeof *leave);
    /* `leave` first counts a block's descendants, and then the numbers handed out under it. */
    for (uint32_t i = order->count - 1; i > 0; i--)
        leave[dominance->parent[order->blocks[i]]] += leave[order->blocks[i]] + 1;
    enter[IR_ENTRY_BLOCK] = leave[IR_ENTRY_BLOCK] = 1;
    for (uint32_t i = 1; i < order->count; i++) {
        IrBlockId block = order->blocks[i], parent = dominance->parent[block];
        enter[block] = leave[parent] + 1;
        leave[parent] = enter[block] + leave[block];
        leave[block] = enter[block];
    }
}

static IrDominance dominance_in_order(const IrFunction *function, const Order *order, Arena *arena)
{
    uint32_t total = function->blocks.count;
    IrDominance dominance = {.parent = ARENA_ZEROED(arena, IrBlockId, total),
                             .enter = ARENA_UNINIT(arena, uint32_t, total),
                             .leave = ARENA_UNINIT(arena, uint32_t, total)};
    find_dominators(function, order, dominance.parent);
    number_tree(&dominance, order, total);
    return dominance;
}

IrDominance ir_dominance(const IrFunction *function, Arena *arena)
{
    Order order = reverse_postorder(function, arena);
    return dominance_in_order(function, &order, arena);
}

typedef struct LoopNest {
    const IrFunction *function;
    const IrDominance *dominance;
    Arena *arena;
    IrBlockId *around;    /* the header of the nearest loop that holds a block, its own aside */
    IrBlockId *outermost; /* the same, shortened as loops are found */
    uint32_t *size;       /* of a header: the blocks in its loop. 0 for other blocks */
    U32Array work;
} LoopNest;

static LoopNest loop_nest(const IrFunction *function, const IrDominance *dominance, Arena *arena)
{
    uint32_t total = function->blocks.count;
    return (LoopNest){.function = function,
                      .dominance = dominance,
                      .arena = arena,
                      .around = ARENA_ZEROED(arena, IrBlockId, total),
                      .outermost = ARENA_ZEROED(arena, IrBlockId, total),
                      .size = ARENA_ZEROED(arena, uint32_t, total)};
}

static void push_preds_under(LoopNest *nest, IrBlockId block, IrBlockId header)
{
    ARRAY_FOREACH (IrBlockId, pred, &ir_block(nest->function, block)->preds)
        if (ir_dominates(nest->dominance, header, *pred) && ir_is_reachable(nest->dominance, *pred))
            ARRAY_PUSH(nest->arena, &nest->work, *pred);
}

/* The loops inside must have been gathered. */
static void gather_loop(LoopNest *nest, IrBlockId header)
{
    push_preds_under(nest, header, header);
    nest->size[header] = nest->work.count != 0;
    while (nest->work.count) {
        IrBlockId block = ir_follow_replacements(nest->outermost, nest->function->blocks.count,
                                                 ARRAY_POP(&nest->work));
        if (block == header)
            continue;
        nest->around[block] = nest->outermost[block] = header;
        nest->size[header] += MAX(nest->size[block], 1);
        push_preds_under(nest, block, header);
    }
}

/* Gives each loop a run of places where its header stood, and fills the runs in order. */
static const IrBlockId *order_by_loops(const IrFunction *function, const Order *order, Arena *arena)
{
    IrDominance dominance = dominance_in_order(function, order, arena);
    LoopNest nest = loop_nest(function, &dominance, arena);
    for (uint32_t i = order->count; i-- > 0;)
        gather_loop(&nest, order->blocks[i]);

    IrBlockId *sorted = ARENA_UNINIT(arena, IrBlockId, order->count);
    uint32_t *next_place = ARENA_ZEROED(arena, uint32_t, function->blocks.count);
    for (uint32_t i = 0; i < order->count; i++) {
        IrBlockId block = order->blocks[i];
        uint32_t place = next_place[nest.around[block]];
        sorted[place] = block;
        next_place[nest.around[block]] += MAX(nest.size[block], 1);
        next_place[block] = place + 1;
    }
    return sorted;
}

void ir_sort_blocks(IrFunction *function)
{
    Arena *scratch = arena_create(ir_job(function));
    Order order = reverse_postorder(function, scratch);
    ir_reorder_blocks(function,
                      order.has_cycle ? order_by_loops(function, &order, scratch) : order.blocks,
                      order.count);
    arena_destroy(scratch);
}

IrLoops ir_loops(const IrFunction *function, const IrDominance *dominance, Arena *arena)
{
    IrBlockId last = function->blocks.count - 1;
    IrLoops loops = {.innermost = ARENA_ZEROED(arena, uint32_t, last + 1)};
    LoopNest nest = loop_nest(function, dominance, arena);
    for (IrBlockId block = last; block >= IR_ENTRY_BLOCK; block--)
        gather_loop(&nest, block);

    ARRAY_PUSH(arena, &loops.all, (IrLoop){.header = IR_ENTRY_BLOCK, .last = last});
    IR_FOREACH_BLOCK (block, function) {
        uint32_t around = loops.innermost[nest.around[block]];
        JOB_ASSERT(ir_job(function), ir_loop_contains(&loops.all.items[around], block));
        loops.innermost[block] = around;
        if (nest.size[block]) {
            IrLoop loop = {.header = block,
                           .last = block + nest.size[block] - 1,
                           .parent = around,
                           .depth = loops.all.items[around].depth + 1};
            if (loop.depth > MAX_NESTING)
                job_nested_too_deeply(ir_job(function), function->loc, "loops");
            loops.innermost[block] = loops.all.count;
            ARRAY_PUSH(arena, &loops.all, loop);
        }
        ARRAY_FOREACH (IrBlockId, pred, &ir_block(function, block)->preds)
            loops.irreducible |= *pred >= block && !ir_dominates(dominance, block, *pred);
    }
    return loops;
}
