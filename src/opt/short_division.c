/* A division of 64 bits takes five times as long as one of 32, and its operands are mostly indexes
 * that would fit. So a branch picks the short one when both upper halves are 0. Each arm makes the
 * quotient and the remainder, for a later instruction that wants the other. */
#include "opt/passes.h"

#include "ir/known_bits.h"
#include "opt/edit.h"

enum {
    MAX_BRANCHES = 64 /* each costs a copy of the rest of its block */
};

static bool is_signed(const IrInst *inst)
{
    return inst->op == IR_SDIV || inst->op == IR_SREM;
}

static bool is_long_division(const IrFunction *function, const IrInst *inst)
{
    return inst->op >= IR_UDIV && inst->op <= IR_SREM && inst->type == IR_B64 &&
           !ir_is_const(function, inst->args[1]);
}

/* A product of two variables is made in 64 bits because it needs them. */
static bool may_gain(const IrFunction *function, const IrInst *inst)
{
    bool (*fits)(const IrFunction *, IrValue, unsigned) =
        is_signed(inst) ? ir_fits_signed : ir_fits_unsigned;
    const IrInst *dividend = ir_inst(function, inst->args[0]);
    return !(fits(function, inst->args[0], 32) && fits(function, inst->args[1], 32)) &&
           !(dividend->op == IR_MUL && !ir_is_const(function, dividend->args[1]));
}

/* Moves the block's instructions from `at` on, and its successors, to a new block. */
static IrBlockId split_block(IrFunction *function, IrBlockId block, uint32_t at)
{
    IrBlockId rest = ir_add_block(function);
    IrBlock *first = ir_block(function, block);
    for (uint32_t i = at; i < first->insts.count; i++)
        append_inst(function, rest, first->insts.items[i]);
    first->insts.count = at;
    for (unsigned i = 0; i < 2 && first->succs[i]; i++) {
        ir_block(function, rest)->succs[i] = first->succs[i];
        replace_pred(function, first->succs[i], block, rest);
    }
    return rest;
}

static void emit_arm(IrBuilder *builder, const IrInst *division, bool is_short, IrValue results[2])
{
    IrType type = is_short ? IR_B32 : IR_B64;
    IrValue x = ir_resize(builder, type, division->args[0], false);
    IrValue y = ir_resize(builder, type, division->args[1], false);
    bool has_sign = !is_short && is_signed(division);
    results[0] =
        ir_resize(builder, IR_B64, ir_binary(builder, has_sign ? IR_SDIV : IR_UDIV, x, y), false);
    results[1] =
        ir_resize(builder, IR_B64, ir_binary(builder, has_sign ? IR_SREM : IR_UREM, x, y), false);
}

static void replace_divisions(IrFunction *function, IrBlockId block, const IrInst *division,
                              const IrValue phis[2], Replacements *replacements)
{
    U32Array *insts = &ir_block(function, block)->insts;
    uint32_t kept = 0;
    ARRAY_FOREACH (const IrValue, value, insts) {
        const IrInst *inst = ir_inst(function, *value);
        if (is_long_division(function, inst) && is_signed(inst) == is_signed(division) &&
            inst->args[0] == division->args[0] && inst->args[1] == division->args[1])
            replacements_add(replacements, function, *value, phis[inst->op >= IR_UREM]);
        else
            insts->items[kept++] = *value;
    }
    insts->count = kept;
}

/* Returns the block where the rest goes on. */
static IrBlockId branch_round(IrBuilder *builder, IrBlockId block, uint32_t at,
                              Replacements *replacements)
{
    IrFunction *function = builder->function;
    const IrInst division = *ir_inst(function, ir_block(function, block)->insts.items[at]);
    IrBlockId rest = split_block(function, block, at);
    IrBlockId arms[2] = {ir_add_block(function), 0};
    arms[1] = ir_add_block(function);
    ir_begin_block_under(builder, block, IR_ENTRY_BLOCK);
    builder->loc = division.loc;
    IrValue upper = ir_unary(builder, IR_HIGH, division.args[0]);
    upper = ir_binary(builder, IR_OR, upper, ir_unary(builder, IR_HIGH, division.args[1]));
    branch_both_ways(builder, ir_binary_const(builder, IR_EQ, upper, 0), arms[0], arms[1]);
    IrValue results[2][2], phis[2];
    for (unsigned i = 0; i < 2; i++) {
        ir_begin_block(builder, arms[i]);
        emit_arm(builder, &division, i == 0, results[i]);
        ir_jump(builder, rest);
    }
    for (unsigned i = 0; i < 2; i++)
        phis[i] = add_join_phi(function, rest, results[0][i], results[1][i]);
    replace_divisions(function, rest, &division, phis, replacements);
    return rest;
}

static bool find_division(const IrFunction *function, IrBlockId block, uint32_t *at)
{
    const U32Array *insts = &ir_block(function, block)->insts;
    for (*at = 0; *at < insts->count; ++*at) {
        const IrInst *inst = ir_inst(function, insts->items[*at]);
        if (is_long_division(function, inst) && may_gain(function, inst))
            return true;
    }
    return false;
}

bool opt_shorten_divisions(IrFunction *function)
{
    if (!has_inst(function, is_long_division))
        return false;
    Arena *scratch = arena_create(ir_job(function));
    IrBuilder builder = ir_builder(function, scratch, true);
    Replacements replacements = {.arena = scratch};
    uint32_t block_count = function->blocks.count, branches = 0, at;
    for (IrBlockId first = IR_ENTRY_BLOCK; first < block_count; first++)
        for (IrBlockId block = first;
             branches < MAX_BRANCHES && find_division(function, block, &at); branches++)
            block = branch_round(&builder, block, at, &replacements);
    if (branches) {
        replacements_apply(&replacements, function);
        ir_sort_blocks(function);
    }
    arena_destroy(scratch);
    return branches;
}
