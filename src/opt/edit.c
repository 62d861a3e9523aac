#include "opt/edit.h"

#include "ir/names.h"

void replacements_add(Replacements *replacements, IrFunction *function, IrValue old_value,
                      IrValue new_value)
{
    U32Array *by_value = &replacements->by_value;
    if (old_value >= by_value->count) {
        uint32_t count = function->insts.count;
        ARRAY_RESERVE(replacements->arena, by_value, count);
        memset(by_value->items + by_value->count, 0, (count - by_value->count) * sizeof(IrValue));
        by_value->count = count;
    }
    by_value->items[old_value] = new_value;
    ir_pass_name(function, old_value, new_value);
}

void replacements_apply(const Replacements *replacements, IrFunction *function)
{
    if (replacements->by_value.count)
        ir_replace_values(function, replacements->by_value.items, replacements->by_value.count);
}

IrValue reopen_block(IrBuilder *builder, IrBlockId block)
{
    IrValue terminator = ARRAY_POP(&ir_block(builder->function, block)->insts);
    ir_begin_block_under(builder, block, IR_ENTRY_BLOCK);
    builder->loc = ir_inst(builder->function, terminator)->loc;
    return terminator;
}

void move_inst(IrBuilder *builder, Replacements *replacements, IrValue value)
{
    IrInst *inst = ir_inst(builder->function, value);
    replacements_mend(replacements, inst);
    builder->loc = inst->loc;
    IrValue result = ir_reemit(builder, value);
    if (result != value)
        replacements_add(replacements, builder->function, value, result);
}

void emit_with_results(IrBuilder *builder, const IrInst *proto, const IrValue *args,
                       IrValue *results)
{
    IrInst extract = {.op = IR_EXTRACT, .type = proto->type, .width = 1, .arg_count = 1};
    unsigned width = proto->width;
    IrValue whole = ir_emit(builder, proto, args);
    results[0] = whole;
    for (; width > 1 && extract.index < width; extract.index++)
        results[extract.index] = ir_emit(builder, &extract, &whole);
}

void make_jump(IrFunction *function, IrBlockId block, IrBlockId to)
{
    IrInst *terminator = ir_terminator(function, block);
    *terminator = (IrInst){.op = IR_JUMP, .width = 1, .block = block, .loc = terminator->loc};
    ir_block(function, block)->succs[0] = to;
    ir_block(function, block)->succs[1] = 0;
}

void branch_both_ways(IrBuilder *builder, IrValue condition, IrBlockId if_true, IrBlockId if_false)
{
    IrBlockId block = builder->block;
    ir_branch(builder, ir_undef(builder->function, IR_B1), if_true, if_false);
    ir_terminator(builder->function, block)->args[0] = condition;
}

IrValue add_join_phi(IrFunction *function, IrBlockId block, IrValue first, IrValue second)
{
    IrValue phi = ir_add_phi(function, block, ir_type_of(function, first));
    ir_set_args(function, phi, (IrValue[]){first, second}, 2);
    ir_inst(function, phi)->loc = ir_terminator(function, block)->loc;
    return phi;
}

void move_after_phis(IrFunction *function, IrValue value)
{
    IrValue *at = ir_block(function, ir_inst(function, value)->block)->insts.items;
    while (*at != value)
        at++;
    for (; ir_inst(function, at[1])->op == IR_PHI; at++)
        SWAP(IrValue, at[0], at[1]);
}

void replace_succ(IrFunction *function, IrBlockId block, IrBlockId old_succ, IrBlockId new_succ)
{
    IrBlockId *succs = ir_block(function, block)->succs;
    succs[succs[0] != old_succ] = new_succ;
}

void replace_pred(IrFunction *function, IrBlockId block, IrBlockId old_pred, IrBlockId new_pred)
{
    ir_block(function, block)->preds.items[ir_pred_index(function, block, old_pred)] = new_pred;
}

void append_phi_arg(IrFunction *function, IrValue phi, IrValue arg, Arena *scratch)
{
    const IrInst *inst = ir_inst(function, phi);
    IrValue *args = ARENA_UNINIT(scratch, IrValue, inst->arg_count + 1);
    memcpy(args, ir_args(inst), inst->arg_count * sizeof *args);
    args[inst->arg_count] = arg;
    ir_set_args(function, phi, args, inst->arg_count + 1);
}

void absorb_successor(IrFunction *function, IrBlockId block, Replacements *replacements)
{
    IrBlock *first = ir_block(function, block);
    IrBlockId succ = first->succs[0];
    IrBlock *second = ir_block(function, succ);
    first->insts.count--;
    ARRAY_FOREACH (const IrValue, value, &second->insts) {
        const IrInst *inst = ir_inst(function, *value);
        if (inst->op != IR_PHI) {
            append_inst(function, block, *value);
            continue;
        }
        /* Only in a cycle that nothing reaches can a phi's one argument be itself. */
        IrValue only = replacements_resolve(replacements, inst->args[0]);
        only = only == *value ? ir_undef(function, inst->type) : only;
        replacements_add(replacements, function, *value, only);
    }
    for (unsigned i = 0; i < 2; i++) {
        first->succs[i] = second->succs[i];
        if (first->succs[i])
            replace_pred(function, first->succs[i], succ, block);
    }
    *second = (IrBlock){0};
}

bool is_reentered(const IrFunction *function, IrBlockId block)
{
    ARRAY_FOREACH (const IrBlockId, pred, &ir_block(function, block)->preds)
        if (*pred >= block)
            return true;
    return false;
}

bool has_cycles(const IrFunction *function)
{
    IR_FOREACH_BLOCK (block, function)
        if (is_reentered(function, block))
            return true;
    return false;
}

IrBlockId block_before_loop(const IrFunction *function, const IrLoop *loop)
{
    IrBlockId before = 0;
    ARRAY_FOREACH (const IrBlockId, pred, &ir_block(function, loop->header)->preds) {
        if (ir_loop_contains(loop, *pred))
            continue;
        if (before)
            return 0;
        before = *pred;
    }
    return before;
}

bool can_evaluate(IrOp op)
{
    return ir_op_is(op, IR_PURE) && op != IR_EXTRACT && op != IR_SYSTEM && op != IR_TO_GENERIC &&
           op != IR_FROM_GENERIC;
}

unsigned inst_cost(const IrFunction *function, const IrInst *inst)
{
    unsigned words = inst->type == IR_B64 ? 2 : 1;
    switch (inst->op) {
    case IR_PHI:
    case IR_EXTRACT:
    case IR_TRUNC:
    case IR_HIGH:
    case IR_PACK:
    case IR_FNEG:
    case IR_FABS:
    case IR_FORGET:
    case IR_JUMP:
    case IR_RETURN:
        return 0;
    case IR_PTRADD:
        return ir_is_const(function, inst->args[1]) ? 0 : words;
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM:
        return (ir_is_const(function, inst->args[1]) ? 4 : 24) * words * words;
    case IR_FDIV:
    case IR_FSQRT:
        return 10 * words;
    case IR_MUL:
    case IR_UMULHI:
    case IR_SMULHI:
        return words * words;
    case IR_ZEXT:
    case IR_SEXT:
    case IR_LOAD:
        return 1;
    default:
        return words;
    }
}
