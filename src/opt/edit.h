/* Small edits and questions that several passes share. */
#pragma once

#include "ir/builder.h"
#include "ir/cfg.h"

/* Values that have given way to others. Their users are mended all at once at the end. */
typedef struct Replacements {
    Arena *arena;
    U32Array by_value;
} Replacements;

void replacements_add(Replacements *replacements, IrFunction *function, IrValue old_value,
                      IrValue new_value);

static inline IrValue replacements_resolve(const Replacements *replacements, IrValue value)
{
    while (value < replacements->by_value.count && replacements->by_value.items[value])
        value = replacements->by_value.items[value];
    return value;
}

/* Mends one instruction's arguments, and says whether any changed. */
static inline bool replacements_mend(const Replacements *replacements, IrInst *inst)
{
    bool changed = false;
    const IrValue *by_value = replacements->by_value.items;
    uint32_t count = replacements->by_value.count;
    IR_FOREACH_ARG (arg, inst) {
        if (UNLIKELY(*arg < count && by_value[*arg])) {
            *arg = replacements_resolve(replacements, *arg);
            changed = true;
        }
    }
    return changed;
}

void replacements_apply(const Replacements *replacements, IrFunction *function);

/* Puts an instruction that is in no list at the end of a block. */
static inline void append_inst(IrFunction *function, IrBlockId block, IrValue value)
{
    ir_inst(function, value)->block = block;
    ARRAY_PUSH(function->arena, &ir_block(function, block)->insts, value);
}

/* The same for a finished block. */
static inline void insert_before_terminator(IrFunction *function, IrBlockId block, IrValue value)
{
    IrValue terminator = ARRAY_POP(&ir_block(function, block)->insts);
    append_inst(function, block, value);
    append_inst(function, block, terminator);
}

/* Takes a block's terminator out, so that the builder can add to it. append_inst() puts it back. */
IrValue reopen_block(IrBuilder *builder, IrBlockId block);

/* Emits again at the builder's place, and notes it if a simpler value takes over. */
void move_inst(IrBuilder *builder, Replacements *replacements, IrValue value);

/* Emits a load or call, and gives each of its results. */
void emit_with_results(IrBuilder *builder, const IrInst *proto, const IrValue *args,
                       IrValue *results);

/* Makes the terminator a jump. The caller mends the predecessors. */
void make_jump(IrFunction *function, IrBlockId block, IrBlockId to);

/* Unlike ir_branch(), gives both blocks their predecessor whatever the condition. */
void branch_both_ways(IrBuilder *builder, IrValue condition, IrBlockId if_true, IrBlockId if_false);

/* For a block with two predecessors. */
IrValue add_join_phi(IrFunction *function, IrBlockId block, IrValue first, IrValue second);

/* For a phi that has just been made into another instruction. */
void move_after_phis(IrFunction *function, IrValue value);

/* These two change one end of an edge, and leave the other to the caller. */
void replace_succ(IrFunction *function, IrBlockId block, IrBlockId old_succ, IrBlockId new_succ);
void replace_pred(IrFunction *function, IrBlockId block, IrBlockId old_pred, IrBlockId new_pred);

void append_phi_arg(IrFunction *function, IrValue phi, IrValue arg, Arena *scratch);

/* The block jumps to one that has no other predecessor, which it takes in and leaves empty. */
void absorb_successor(IrFunction *function, IrBlockId block, Replacements *replacements);

static inline bool has_phis(const IrFunction *function, IrBlockId block)
{
    return ir_inst(function, ir_block(function, block)->insts.items[0])->op == IR_PHI;
}

static inline bool has_succ(const IrFunction *function, IrBlockId block, IrBlockId succ)
{
    return ir_block(function, block)->succs[0] == succ ||
           ir_block(function, block)->succs[1] == succ;
}

/* Finding one edge of such a block takes too long to do it for each, so they are left alone. */
static inline bool is_huge_join(const IrFunction *function, IrBlockId block)
{
    return ir_block(function, block)->preds.count > 512;
}

/* In a sorted function: whether an edge comes from the block itself or a later one. */
bool is_reentered(const IrFunction *function, IrBlockId block);
bool has_cycles(const IrFunction *function);

/* The loop's only predecessor outside it, or 0. */
IrBlockId block_before_loop(const IrFunction *function, const IrLoop *loop);

static inline bool meets_at_barrier(const IrFunction *function, const IrInst *inst)
{
    return inst->op == IR_BARRIER ||
           (inst->op == IR_CALL && ir_callee(function, inst)->has_barrier);
}

/* Whether ir_evaluate() knows the operation. */
bool can_evaluate(IrOp op);

/* Roughly how many machine instructions it takes. */
unsigned inst_cost(const IrFunction *function, const IrInst *inst);

/* A quick look, which may also see instructions that have been taken out of their blocks. */
static inline bool has_inst(const IrFunction *function,
                            bool matches(const IrFunction *, const IrInst *))
{
    ARRAY_FOREACH (const IrInst, inst, &function->insts)
        if (matches(function, inst))
            return true;
    return false;
}
