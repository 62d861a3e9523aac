/* Runs short arms whatever the condition, where that removes a branch.
 *
 * - A triangle or diamond becomes straight code with selects.
 * - Two tests with a target in common, as && and || make them, become one.
 *
 * Only pure instructions move. Blocks are taken last to first, so inner ifs go before outer ones.
 */
#include "opt/passes.h"

#include "opt/rewrite.h"

enum {
    MAX_IF_COST = 12,  /* of both arms and the selects; a divergent if costs about six itself */
    MAX_TEST_COST = 5, /* of a second test */
    MAX_ARM_LENGTH = 32,
    TOO_COSTLY = 1000,
};

typedef struct Converter {
    IrFunction *function;
    IrBuilder builder;
    Replacements replacements;
} Converter;

/* Of running the block as part of its predecessor. */
static unsigned arm_cost(const IrFunction *function, IrBlockId arm)
{
    const IrBlock *block = ir_block(function, arm);
    if (block->preds.count != 1 || block->insts.count > MAX_ARM_LENGTH)
        return TOO_COSTLY;
    unsigned cost = 0;
    for (uint32_t i = 0; i + 1 < block->insts.count; i++) {
        const IrInst *inst = ir_inst(function, block->insts.items[i]);
        if (!ir_op_is(inst->op, IR_PURE))
            return TOO_COSTLY;
        cost += inst_cost(function, inst);
    }
    return cost;
}

/* Of making one edge out of two that go to `join`. */
static unsigned select_cost(const IrFunction *function, IrBlockId join, IrBlockId a, IrBlockId b)
{
    if (is_huge_join(function, join))
        return TOO_COSTLY;
    uint32_t first = ir_pred_index(function, join, a), second = ir_pred_index(function, join, b);
    unsigned cost = 0;
    IR_FOREACH_PHI (phi, function, join) {
        const IrInst *inst = ir_inst(function, phi);
        if (ir_args(inst)[first] != ir_args(inst)[second])
            cost += inst->type == IR_B64 ? 2 : 1;
    }
    return cost;
}

static IrValue resolved(const Converter *converter, IrValue value)
{
    return replacements_resolve(&converter->replacements, value);
}

static void hoist_arm(Converter *converter, IrBlockId arm)
{
    const U32Array *insts = &ir_block(converter->function, arm)->insts;
    SourceLoc loc = converter->builder.loc;
    for (uint32_t i = 0; i + 1 < insts->count; i++)
        move_inst(&converter->builder, &converter->replacements, insts->items[i]);
    converter->builder.loc = loc;
}

/* Two edges into `join` become one from the builder's block. */
static void merge_edges(Converter *converter, IrBlockId join, IrValue condition,
                        const IrBlockId from[2])
{
    IrFunction *function = converter->function;
    uint32_t if_true = ir_pred_index(function, join, from[0]);
    uint32_t if_false = ir_pred_index(function, join, from[1]);
    IR_FOREACH_PHI (phi, function, join) {
        const IrValue *args = ir_args(ir_inst(function, phi));
        IrValue select =
            ir_ternary(&converter->builder, IR_SELECT, condition,
                       resolved(converter, args[if_true]), resolved(converter, args[if_false]));
        ir_args(ir_inst(function, phi))[if_true] = select;
    }
    ir_remove_pred(function, join, from[1]);
    replace_pred(function, join, from[0], converter->builder.block);
}

static bool is_jump_to(const IrFunction *function, IrBlockId block, IrBlockId to)
{
    return ir_block(function, block)->succs[0] == to && !ir_block(function, block)->succs[1];
}

static bool flatten(Converter *converter, IrBlockId head, IrBlockId join)
{
    IrFunction *function = converter->function;
    IrBlockId from[2];
    unsigned cost = 0;
    for (unsigned side = 0; side < 2; side++) {
        IrBlockId succ = ir_block(function, head)->succs[side];
        if (succ != join && !is_jump_to(function, succ, join))
            return false;
        from[side] = succ == join ? head : succ;
        cost += succ == join ? 0 : arm_cost(function, succ);
    }
    if (cost > MAX_IF_COST || cost + select_cost(function, join, from[0], from[1]) > MAX_IF_COST)
        return false;

    IrValue branch = reopen_block(&converter->builder, head);
    for (unsigned side = 0; side < 2; side++) {
        if (from[side] != head) {
            hoist_arm(converter, from[side]);
            *ir_block(function, from[side]) = (IrBlock){0};
        }
    }
    merge_edges(converter, join, resolved(converter, ir_inst(function, branch)->args[0]), from);
    append_inst(function, head, branch);
    make_jump(function, head, join);
    /* A long one is left for later, or a row of ifs would be copied over and over. */
    const IrBlock *rest = ir_block(function, join);
    if (rest->preds.count == 1 && rest->insts.count <= MAX_ARM_LENGTH)
        absorb_successor(function, head, &converter->replacements);
    return true;
}

static bool merge_tests(Converter *converter, IrBlockId head, unsigned side)
{
    IrFunction *function = converter->function;
    IrBlockId *succs = ir_block(function, head)->succs;
    IrBlockId second = succs[side], common = succs[!side];
    const IrBlockId *targets = ir_block(function, second)->succs;
    if (!targets[1] || !has_succ(function, second, common))
        return false;
    unsigned cost = arm_cost(function, second);
    if (cost > MAX_TEST_COST || cost + select_cost(function, common, head, second) > MAX_TEST_COST)
        return false;

    IrBuilder *builder = &converter->builder;
    IrValue branch = reopen_block(builder, head);
    hoist_arm(converter, second);
    IrValue first_test = resolved(converter, ir_inst(function, branch)->args[0]);
    IrValue second_test = resolved(converter, ir_terminator(function, second)->args[0]);
    if (targets[side] == common)
        second_test = ir_unary(builder, IR_NOT, second_test);
    IrValue test = ir_binary(builder, side ? IR_OR : IR_AND, first_test, second_test);
    IrBlockId from[2] = {side ? head : second, side ? second : head};
    merge_edges(converter, common, first_test, from);

    succs[side] = targets[targets[0] == common];
    replace_pred(function, succs[side], second, head);
    *ir_block(function, second) = (IrBlock){0};
    ir_inst(function, branch)->args[0] = test;
    append_inst(function, head, branch);
    return true;
}

static bool convert_branch(Converter *converter, IrBlockId head)
{
    const IrFunction *function = converter->function;
    const IrBlockId *succs = ir_block(function, head)->succs;
    for (unsigned side = 0; side < 2 && succs[1]; side++) {
        const IrBlock *arm = ir_block(function, succs[side]);
        if (arm->preds.count == 1 &&
            (ir_succ_count(arm) == 1 ? flatten(converter, head, arm->succs[0])
                                     : merge_tests(converter, head, side)))
            return true;
    }
    return false;
}

bool opt_convert_ifs(IrFunction *function)
{
    Arena *scratch = arena_create(ir_job(function));
    Converter converter = {function, ir_builder(function, scratch, true), {.arena = scratch}};
    bool changed = false;
    for (IrBlockId head = function->blocks.count - 1; head; head--)
        while (convert_branch(&converter, head))
            changed = true;
    if (changed) {
        ir_sort_blocks(function);
        rewrite_users(function, &converter.replacements);
    }
    arena_destroy(scratch);
    return changed;
}
