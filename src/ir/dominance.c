/* Block order, dominance and natural loops.
 *
 * Dominators follow Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm" (2001). Loops
 * are found innermost first, by walking back from each back edge and stepping over inner loops. */
#include "ir/cfg.h"

/* The reachable blocks, in reverse postorder. */
typedef struct Order {
    IrBlockId *blocks;
    uint32_t count;
    uint32_t *rank; /* of each block: from 1, and 0 if it is unreachable */
    bool has_cycle;
} Order;

static Order reverse_postorder(const IrFunction *function, Arena *arena)
{
    uint32_t total = function->blocks.count, depth = 0, first = total;
    Order order = {.rank = ARENA_ZEROED(arena, uint32_t, total)};
    /* The walk's stack grows up from the start, and the finished blocks down from the end. */
    IrBlockId *blocks = ARENA_UNINIT(arena, IrBlockId, total);
    enum {
        OPEN = 1,
        FINISHED
    };
    blocks[depth++] = IR_ENTRY_BLOCK;
    order.rank[0] = FINISHED;
    order.rank[IR_ENTRY_BLOCK] = OPEN;
    while (depth) {
        IrBlockId block = blocks[depth - 1];
        const IrBlockId *succs = ir_block(function, block)->succs;
        /* What is visited last comes first in the order. */
        IrBlockId next = order.rank[succs[1]] ? succs[0] : succs[1];
        if (!order.rank[next]) {
            order.rank[next] = OPEN;
            blocks[depth++] = next;
            continue;
        }
        order.has_cycle |= order.rank[succs[0]] == OPEN || order.rank[succs[1]] == OPEN;
        order.rank[block] = FINISHED;
        depth--;
        blocks[--first] = block;
    }
    order.blocks = blocks + first;
    order.count = total - first;
    order.rank[0] = 0;
    for (uint32_t i = 0; i < order.count; i++)
        order.rank[order.blocks[i]] = i + 1;
    return order;
}

/* `passed` marks what is known to lie under the result, so a wide join costs one walk in all. */
static IrBlockId common_dominator(const U32Array *preds, const uint32_t *rank,
                                  const IrBlockId *parent, uint32_t *passed, uint32_t mark)
{
    IrBlockId common = 0;
    ARRAY_FOREACH (IrBlockId, pred, preds) {
        IrBlockId at = *pred;
        if (!parent[at] && at != IR_ENTRY_BLOCK)
            continue;
        if (!common)
            common = at;
        while (at != common && passed[at] != mark) {
            if (rank[at] > rank[common]) {
                passed[at] = mark;
                at = parent[at];
            } else {
                common = parent[common];
            }
        }
    }
    return common;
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
    uint32_t total = function->blocks.count, mark = 0;
    IrDominance dominance = {.parent = ARENA_ZEROED(arena, IrBlockId, total),
                             .enter = ARENA_ZEROED(arena, uint32_t, total),
                             .leave = ARENA_UNINIT(arena, uint32_t, total)};
    uint32_t *passed = dominance.enter;
    bool changed;
    do {
        changed = false;
        for (uint32_t i = 1; i < order->count; i++) {
            IrBlockId block = order->blocks[i];
            IrBlockId parent = common_dominator(&ir_block(function, block)->preds, order->rank,
                                                dominance.parent, passed, ++mark);
            changed |= parent != dominance.parent[block];
            dominance.parent[block] = parent;
        }
    } while (changed && order->has_cycle);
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
            loops.innermost[block] = loops.all.count;
            ARRAY_PUSH(arena, &loops.all, loop);
        }
        ARRAY_FOREACH (IrBlockId, pred, &ir_block(function, block)->preds)
            loops.irreducible |= *pred >= block && !ir_dominates(dominance, block, *pred);
    }
    return loops;
}
