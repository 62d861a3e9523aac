/* Finds a trip count by running the few instructions that an exit test depends on. So a counter may
 * step, shift or multiply, and the test may be anything that folds. */
#include "opt/unroll.h"

#include "ir/evaluate.h"
#include "opt/edit.h"

enum {
    MAX_NODES = 48,
    MAX_TESTS = 4,
    UNKNOWN_NODE = 0,
};

typedef struct Node {
    IrValue value;
    uint8_t op;                   /* IR_CONST for what never changes */
    uint8_t args[IR_INLINE_ARGS]; /* nodes; for a phi, the first is its next value */
    bool is_known;
    uint64_t bits;
} Node;

/* Each node stands after its arguments, phis apart. */
typedef struct Slice {
    const LoopSite *site;
    const IrLoop *loop;
    bool is_inner;
    unsigned count, visits;
    Node nodes[MAX_NODES];
} Slice;

IrValue loop_phi_input(const IrFunction *function, IrValue phi, bool from_inside)
{
    const IrInst *inst = ir_inst(function, phi);
    const U32Array *preds = &ir_block(function, inst->block)->preds;
    IrValue input = 0;
    for (uint32_t i = 0; i < preds->count; i++) {
        if ((preds->items[i] >= inst->block) != from_inside)
            continue;
        if (input && input != ir_args(inst)[i])
            return 0;
        input = ir_args(inst)[i];
    }
    return input;
}

static bool is_known_on_entry(const Slice *slice, IrValue value, uint64_t *bits)
{
    const LoopSite *site = slice->site;
    const IrInst *inst = ir_inst(site->function, value);
    bool is_inside = !ir_op_is(inst->op, IR_FLOATING) &&
                     ir_loop_contains(&site->loops->all.items[site->loop], inst->block);
    return value && !is_inside && site->oracle(site->oracle_data, value, bits);
}

static uint8_t add_node(Slice *slice, IrValue value)
{
    for (unsigned i = 0; i < slice->count; i++)
        if (slice->nodes[i].value == value)
            return (uint8_t)i;
    if (++slice->visits >= MAX_NODES)
        return UNKNOWN_NODE;
    const LoopSite *site = slice->site;
    const IrInst *inst = ir_inst(site->function, value);
    Node node = {.value = value, .op = inst->op};
    if (inst->op == IR_PHI && inst->block == slice->loop->header) {
        node.is_known =
            slice->is_inner
                ? is_known_on_entry(slice, loop_phi_input(site->function, value, false), &node.bits)
                : site->oracle(site->oracle_data, value, &node.bits);
    } else if (is_known_on_entry(slice, value, &node.bits)) {
        node.op = IR_CONST;
        node.is_known = true;
    } else if (can_evaluate(inst->op) && ir_loop_contains(slice->loop, inst->block)) {
        for (unsigned i = 0; i < inst->arg_count; i++)
            node.args[i] = add_node(slice, inst->args[i]);
    } else {
        return UNKNOWN_NODE;
    }
    slice->nodes[slice->count] = node;
    return (uint8_t)slice->count++;
}

static void evaluate(const Slice *slice, Node *node)
{
    const IrFunction *function = slice->site->function;
    const IrInst *inst = ir_inst(function, node->value);
    uint64_t args[IR_INLINE_ARGS] = {0};
    node->is_known = true;
    for (unsigned i = 0; i < inst->arg_count; i++) {
        const Node *arg = &slice->nodes[node->args[i]];
        bool decides = inst->type == IR_B1 && arg->is_known &&
                       (inst->op == IR_AND ? !arg->bits : inst->op == IR_OR && arg->bits);
        if (decides) {
            node->is_known = true;
            node->bits = arg->bits;
            return;
        }
        node->is_known &= arg->is_known;
        args[i] = arg->bits;
    }
    if (node->is_known)
        node->bits = ir_evaluate(inst->op, inst->type, ir_type_of(function, inst->args[0]), args);
}

/* Returns whether any phi is still known. */
static bool advance_phis(Slice *slice)
{
    Node before[MAX_NODES];
    memcpy(before, slice->nodes, slice->count * sizeof *before);
    bool any_known = false;
    for (Node *node = slice->nodes; node < slice->nodes + slice->count; node++) {
        if (node->op == IR_PHI) {
            node->is_known = before[node->args[0]].is_known;
            node->bits = before[node->args[0]].bits;
            any_known |= node->is_known;
        }
    }
    return any_known;
}

static TripCount run_test(const LoopSite *site, uint32_t loop, IrBlockId test, uint32_t limit)
{
    Slice slice = {.site = site,
                   .loop = &site->loops->all.items[loop],
                   .is_inner = loop != site->loop,
                   .count = UNKNOWN_NODE + 1,
                   .nodes = {{.op = IR_CONST}}};
    const Node *condition =
        &slice.nodes[add_node(&slice, ir_terminator(site->function, test)->args[0])];
    for (Node *node = slice.nodes; node < slice.nodes + slice.count; node++)
        if (node->op == IR_PHI)
            node->args[0] = add_node(&slice, loop_phi_input(site->function, node->value, true));

    bool leaves_if = !ir_loop_contains(slice.loop, ir_block(site->function, test)->succs[0]);
    bool may_become_known = condition->op == IR_AND || condition->op == IR_OR;
    TripCount count = {.test = test, .is_certain = true};
    while (++count.trips <= limit) {
        for (Node *node = slice.nodes; node < slice.nodes + slice.count; node++)
            if (node->op != IR_CONST && node->op != IR_PHI)
                evaluate(&slice, node);
        if (condition->is_known && condition->bits == leaves_if)
            return count;
        count.is_certain &= condition->is_known;
        if ((!condition->is_known && !may_become_known) || !advance_phis(&slice))
            break;
    }
    return (TripCount){0};
}

/* Whether the block may leave the loop, and runs exactly once on each whole trip. */
static bool is_exit_test(const LoopSite *site, uint32_t index, IrBlockId block)
{
    const IrLoop *loop = &site->loops->all.items[index];
    const IrBlockId *succs = ir_block(site->function, block)->succs;
    if (site->loops->innermost[block] != index || !succs[1] ||
        ir_loop_contains(loop, succs[0]) == ir_loop_contains(loop, succs[1]))
        return false;
    ARRAY_FOREACH (const IrBlockId, pred, &ir_block(site->function, loop->header)->preds)
        if (*pred >= loop->header && !ir_dominates(site->dominance, block, *pred))
            return false;
    return true;
}

TripCount count_trips(const LoopSite *site, uint32_t loop, uint32_t limit)
{
    const IrLoop *blocks = &site->loops->all.items[loop];
    TripCount best = {0};
    unsigned tests = 0;
    for (IrBlockId block = blocks->header; block <= blocks->last; block++) {
        if (!is_exit_test(site, loop, block) || (++tests > MAX_TESTS && block != blocks->last))
            continue;
        TripCount count = run_test(site, loop, block, best.trips ? best.trips - 1 : limit);
        if (count.trips)
            best = count;
    }
    return best;
}
