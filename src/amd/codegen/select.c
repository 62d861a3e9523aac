/* Walks a structured function in order, and hands each instruction to the file for its kind. */
#include "amd/codegen/selector.h"
#include "base/bitset.h"
#include "ir/cfg.h"
#include "machine/names.h"
#include "opt/edit.h"

void sel_refuse(const Selector *sel, const IrInst *inst)
{
    mach_refuse(sel->ir, inst, sel->chip->name);
}

const Component *sel_component(const Selector *sel, IrValue value)
{
    const IrInst *inst = sel_inst(sel, value);
    if (inst->op == IR_EXTRACT)
        return &sel->components.items[sel->values[inst->args[0]].low.value + inst->index];
    return has_components(inst) ? &sel->components.items[sel->values[value].low.value] : NULL;
}

Wide sel_value(Selector *sel, IrValue value)
{
    const IrInst *inst = sel_inst(sel, value);
    if (has_components(inst))
        return sel_component(sel, value)->value;
    if (sel->values[value].low.kind == MACH_ABSENT)
        sel->values[value] = sel_floating(sel, inst);
    return sel->values[value];
}

Wide sel_operand(Selector *sel, IrValue value)
{
    Wide wide = sel_value(sel, value);
    return sel->uniform ? sel_scalar_wide(sel, wide) : wide;
}

const IrInst *sel_absorbable(const Selector *sel, IrValue value, IrOp op)
{
    return mach_absorbable(sel->ir, sel->use_counts, sel->ir_block, value, op);
}

static Wide select_arithmetic(Selector *sel, IrValue value, const IrInst *inst)
{
    if (inst->type == IR_B1) {
        Wide carry = sel->uniform ? (Wide){0} : sel_carry(sel, value);
        return carry.low.kind != MACH_ABSENT ? carry : sel_boolean(sel, value);
    }
    if (inst->op == IR_SELECT)
        return sel_select(sel, inst);
    if (ir_op_is(inst->op, IR_FLOAT))
        return sel_float(sel, inst);
    if (ir_op_is(inst->op, IR_CONVERSION))
        return sel_resize(sel, inst);
    return inst->type == IR_B64 ? sel_wide_integer(sel, inst) : narrow(sel_integer(sel, inst));
}

static Wide select_inst(Selector *sel, IrValue value, const IrInst *inst)
{
    switch (inst->op) {
    case IR_LOAD:
        return narrow(mach_constant(sel_load(sel, value)));
    case IR_CALL:
        return narrow(mach_constant(sel_call(sel, inst)));
    case IR_EXTRACT:
        return sel_component(sel, value)->value;
    case IR_STORE:
        sel_store(sel, inst);
        return (Wide){0};
    case IR_ATOMIC:
        return sel_atomic(sel, value);
    case IR_FENCE:
    case IR_BARRIER:
        sel_synchronise(sel, inst);
        return (Wide){0};
    case IR_FORGET:
        return (Wide){0};
    case IR_SYSTEM:
        return sel_system(sel, inst);
    case IR_BALLOT:
    case IR_SHUFFLE:
    case IR_FIRST_LANE:
        return sel_across_lanes(sel, inst);
    default:
        if (!ir_op_is(inst->op, IR_PURE))
            sel_refuse(sel, inst);
        return select_arithmetic(sel, value, inst);
    }
}

/* A twin serves every later reader of its VGPR, so only the block that defines that may make one.
 */
static void settle_uniform(Selector *sel, Wide *result, MachValue first_new)
{
    for (unsigned index = 0; index < 2; index++) {
        Word *word = wide_half(result, index);
        if (sel_is_vgpr(sel, *word) && word->value < first_new &&
            !map_get(&sel->twins, word->value))
            *word = sel_scalar(sel, *word);
    }
    sel_add_twins(sel, *result);
}

static void select_block(Selector *sel, IrBlockId block)
{
    const U32Array *insts = &ir_block(sel->ir, block)->insts;
    sel->ir_block = block;
    sel->block = sel->block_of[block];
    if (insts->count > 1)
        ARRAY_RESERVE(sel->function->arena, &mach_block(sel->function, sel->block)->insts,
                      insts->count + insts->count / 4);
    sel->scalar_load_may_be_pending = sel->has_scalar_global_load;
    sel_enter_block(sel);
    for (uint32_t at = 0; at + 1 < insts->count; at++) {
        IrValue value = insts->items[at];
        const IrInst *inst = sel_inst(sel, value);
        if (inst->op == IR_PHI)
            continue;
        sel->loc = inst->loc;
        sel->current = value;
        sel->place = at;
        sel->uniform = sel_is_uniform(sel, value);
        MachValue first_new = sel->function->class_of.count;
        sel->values[value] = select_inst(sel, value, inst);
        if (sel->uniform)
            settle_uniform(sel, &sel->values[value], first_new);
        else if (sel->pairs)
            sel_complete_pair(sel, value);
    }
    sel_leave_block(sel);
}

static void find_readers(Selector *sel)
{
    sel->sign_extended = bitset_create(sel->scratch, sel->ir->insts.count);
    sel->offsets = bitset_create(sel->scratch, sel->ir->insts.count);
    ARRAY_FOREACH (const IrInst, inst, &sel->ir->insts) {
        if (inst->op == IR_SEXT)
            bitset_add(sel->sign_extended, inst->args[0]);
        else if (inst->op == IR_PTRADD)
            bitset_add(sel->offsets, inst->args[1]);
    }
}

static bool is_half(const IrFunction *function, const IrInst *inst)
{
    (void)function;
    return inst->type == IR_B16;
}

static void find_pairs(Selector *sel)
{
    if (!has_inst(sel->ir, is_half))
        return;
    sel->pairs = amd_find_pairs(sel->ir, &sel->divergence, sel->scratch);
    sel->packed_inputs = ARENA_ZEROED(sel->scratch, Wide, sel->ir->insts.count);
}

void amd_select(MachFunction *function, const AmdChip *chip, const IrFunction *ir,
                DivergenceRules rules, bool tie_multiply_add, AmdKernel *kernel)
{
    Arena *scratch = arena_create(function->arena->job);
    Selector sel = {.scratch = scratch,
                    .chip = chip,
                    .tie_multiply_add = tie_multiply_add,
                    .kernel = kernel,
                    .function = function,
                    .ir = ir,
                    .structure = structure_describe(ir, scratch),
                    .use_counts = ir_count_uses(ir, scratch),
                    .values = ARENA_ZEROED(scratch, Wide, ir->insts.count),
                    .saved_exec = ARENA_ZEROED(scratch, Wide, ir->blocks.count)};
    find_readers(&sel);
    sel.divergence = divergence_analyse(ir, sel.structure, rules, scratch);
    find_pairs(&sel);
    sel.block_of = mach_lay_out(function, ir, sel.structure, &sel.divergence, scratch);
    function->loc = ir->loc;
    (ir->kernel ? sel_plan_inputs : sel_enter_routine)(&sel);
    IR_FOREACH_BLOCK (block, ir)
        select_block(&sel, block);
    if (sel.uses_lds)
        sel_pair_lds_accesses(&sel);
    for (IrValue value = 1; value < ir->names.count; value++)
        if (sel.values[value].low.kind != MACH_ABSENT)
            mach_name_words(function, sel_value(&sel, value), ir->names.items[value]);
    if (ir->kernel)
        sel_finish_prologue(&sel);
    arena_destroy(scratch);
}
