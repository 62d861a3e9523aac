/* Keeps a long chain of early exits, or of else-ifs, from nesting as deep as it is long. Each level
 * would hold a lane mask through all the levels below it, which costs the square of the length.
 *
 * A chain goes from each block to the part of it that runs last. Every so many levels, the next
 * block is lifted out, to follow the chain's head. So the open ifs close, and one opens again. */
#include "opt/flow/plan.h"

#include "opt/edit.h"

enum {
    MAX_LEVELS = 16,
    LEAST_BLOCKS_LIFTED = 16,
};

/* A block, with all that is nested in it. */
typedef struct Nest {
    IrBlockId parent;
    uint32_t depth, size;
    uint32_t escape;        /* the least depth that its edges lead to the followers of */
    uint32_t escape_before; /* likewise, leaving out its tail */
    IrBlockId tail;         /* the child that its chain goes on in, or 0 */
    IrBlockId head;         /* of its chain */
    uint32_t levels;        /* of ifs since the head, or since the last block lifted */
    IrBlockId lifted;       /* the nearest block above it, or itself, that has been lifted */
    IrBlockId *end;         /* for a head, where its list of last followers ends */
} Nest;

/* The list of the blocks that come last in this one. */
static IrBlockId *last_followers(Plan *plan, IrBlockId block)
{
    PlanBlock *planned = &plan->blocks[block];
    return plan_is_header(plan, block) ? &planned->first_after_loop : &planned->first_follower;
}

static IrBlockId *link_to(Plan *plan, IrBlockId *link, IrBlockId block)
{
    while (*link != block)
        link = &plan->blocks[*link].next_follower;
    return link;
}

static void find_parents(Plan *plan, const IrFunction *function, const FlowShape *shape,
                         Nest *nests)
{
    IR_FOREACH_BLOCK (block, function) {
        Nest *nest = &nests[block];
        if (!nest->parent)
            nest->parent = shape->dominance.parent[block];
        nest->depth = nests[nest->parent].depth + 1;
        nest->escape = nest->escape_before = UINT32_MAX;
        for (IrBlockId follower = *last_followers(plan, block); follower;
             follower = plan->blocks[follower].next_follower) {
            nests[follower].parent = block;
            nest->tail = follower;
        }
    }
}

static uint32_t escape_of_edges(const IrFunction *function, const Nest *nests, IrBlockId block)
{
    const IrBlock *contents = ir_block(function, block);
    uint32_t least = contents->succs[0] ? UINT32_MAX : 0;
    for (unsigned i = 0; i < ir_succ_count(contents); i++)
        least = MIN(least, nests[contents->succs[i]].depth - (contents->succs[i] > block));
    return least;
}

static void find_tails(const Plan *plan, const IrFunction *function, Nest *nests)
{
    for (IrBlockId block = function->blocks.count - 1; block; block--) {
        Nest *nest = &nests[block], *parent = &nests[nest->parent];
        nest->escape_before = MIN(nest->escape_before, escape_of_edges(function, nests, block));
        nest->escape = MIN(nest->escape, nest->escape_before);
        parent->size += ++nest->size;
        parent->escape = MIN(parent->escape, nest->escape);
        if (parent->tail != block)
            parent->escape_before = MIN(parent->escape_before, nest->escape);
        /* Where nothing follows a branch, the larger arm is the tail. */
        if (plan->blocks[block].on_edge && !plan_is_header(plan, nest->parent) &&
            !plan->blocks[nest->parent].first_follower &&
            (!parent->tail || nest->size > nests[parent->tail].size))
            parent->tail = block;
    }
}

/* An arm is in an if, and so is a follower that some lanes have gone past. */
static bool is_in_new_if(const Plan *plan, const IrFunction *function, const Nest *nests,
                         IrBlockId block)
{
    IrBlockId parent = nests[block].parent;
    return plan->blocks[block].on_edge ? ir_block(function, parent)->succs[1] != 0
                                       : nests[parent].escape_before < nests[parent].depth;
}

static void lift(Plan *plan, Nest *nests, IrBlockId block)
{
    Nest *nest = &nests[block], *head = &nests[nest->head];
    if (!plan->blocks[block].on_edge)
        *link_to(plan, last_followers(plan, nest->parent), block) = 0;
    plan->blocks[block].on_edge = false;
    *link_to(plan, head->end ? head->end : last_followers(plan, nest->head), 0) = block;
    head->end = &plan->blocks[block].next_follower;
    nest->lifted = block;
    nest->levels = 0;
}

static bool lift_blocks(Plan *plan, const IrFunction *function, Nest *nests)
{
    bool any = false;
    IR_FOREACH_BLOCK (block, function) {
        Nest *nest = &nests[block];
        const Nest *parent = &nests[nest->parent];
        nest->lifted = parent->lifted;
        nest->head = parent->tail == block ? parent->head : block;
        if (nest->head != block)
            nest->levels = parent->levels + is_in_new_if(plan, function, nests, block);
        if (nest->levels > MAX_LEVELS && nest->size >= LEAST_BLOCKS_LIFTED) {
            lift(plan, nests, block);
            any = true;
        }
    }
    return any;
}

/* A definition no longer comes before a use on every path if a block between them was lifted to a
 * head above it. */
static void note_use(Plan *plan, const Nest *nests, IrValue value, IrBlockId defined,
                     IrBlockId used)
{
    IrBlockId lifted = nests[used].lifted;
    while (lifted > defined && nests[lifted].head > defined)
        lifted = nests[nests[lifted].head].lifted;
    IrBlockId *head = &plan->carried_to[value];
    if (lifted > defined && (!*head || nests[lifted].head < *head))
        *head = nests[lifted].head;
}

static void find_carried(Plan *plan, const IrFunction *function, const Nest *nests, Arena *arena)
{
    plan->carried_to = ARENA_ZEROED(arena, IrBlockId, function->insts.count);
    IR_FOREACH_BLOCK (block, function) {
        ARRAY_FOREACH (const IrValue, value, &ir_block(function, block)->insts) {
            const IrInst *inst = ir_inst(function, *value);
            for (uint32_t i = 0; i < inst->arg_count; i++) {
                IrValue arg = ir_args(inst)[i];
                note_use(plan, nests, arg, ir_inst(function, arg)->block,
                         ir_block_of_use(function, inst, i));
            }
        }
    }
}

void plan_flatten_chains(Plan *plan, IrFunction *function, const FlowShape *shape, Arena *arena)
{
    if (function->blocks.count <= MAX_LEVELS + LEAST_BLOCKS_LIFTED)
        return;
    Nest *nests = ARENA_ZEROED(arena, Nest, function->blocks.count);
    find_parents(plan, function, shape, nests);
    find_tails(plan, function, nests);
    if (!lift_blocks(plan, function, nests))
        return;
    flow_gather_extracts(function);
    find_carried(plan, function, nests, arena);
}
