/* Walks a structured function in order, and hands each instruction to the file for its kind. */
#include "intel/codegen/selector.h"
#include "ir/cfg.h"
#include "machine/names.h"

void pick_refuse(const IntelSelector *sel, const IrInst *inst)
{
    mach_refuse(sel->ir, inst, sel->unit->chip->name);
}

const IntelComponent *pick_component(const IntelSelector *sel, IrValue value)
{
    const IrInst *inst = pick_inst(sel, value);
    bool is_part = inst->op == IR_EXTRACT;
    if (!is_part && !has_components(inst))
        return NULL;
    uint32_t first = sel->values[is_part ? inst->args[0] : value].low.value;
    return &sel->components.items[first + (is_part ? inst->index : 0)];
}

Wide pick_value(IntelSelector *sel, IrValue value)
{
    const IntelComponent *loaded = pick_component(sel, value);
    if (!loaded && sel->values[value].low.kind == MACH_ABSENT)
        sel->values[value] = pick_floating(sel, pick_inst(sel, value));
    return loaded ? loaded->value : sel->values[value];
}

const IrInst *pick_absorbable(const IntelSelector *sel, IrValue value, IrOp op)
{
    return mach_absorbable(sel->ir, sel->use_counts, sel->ir_block, value, op);
}

static Wide select_pure(IntelSelector *sel, IrValue value, const IrInst *inst)
{
    if (inst->op == IR_EXTRACT)
        return pick_value(sel, value);
    if (inst->op == IR_SYSTEM)
        return pick_system(sel, inst);
    if (inst->type == IR_B1)
        return narrow(pick_boolean(sel, value));
    if (inst->op == IR_SELECT)
        return pick_select(sel, inst);
    if (ir_op_is(inst->op, IR_FLOAT))
        return pick_float(sel, inst);
    if (inst->type == IR_B64 && (inst->op == IR_ADD || inst->op == IR_PTRADD))
        return pick_wide_add(sel, inst);
    return ir_op_is(inst->op, IR_CONVERSION) ? pick_resize(sel, inst)
                                             : narrow(pick_integer(sel, inst));
}

static Wide select_inst(IntelSelector *sel, IrValue value, const IrInst *inst)
{
    if (ir_op_is(inst->op, IR_PURE))
        return select_pure(sel, value, inst);
    if (inst->op == IR_LOAD)
        return narrow(mach_constant(pick_load(sel, inst)));
    if (inst->op == IR_CALL)
        return narrow(mach_constant(pick_call(sel, inst)));
    if (inst->op == IR_ATOMIC)
        return narrow(pick_atomic(sel, value));
    if (inst->op == IR_BALLOT || inst->op == IR_SHUFFLE || inst->op == IR_FIRST_LANE)
        return pick_across_lanes(sel, inst);
    if (inst->op == IR_STORE)
        pick_store(sel, inst);
    else if (inst->op == IR_FENCE || inst->op == IR_BARRIER)
        pick_synchronise(sel, inst);
    else if (inst->op != IR_FORGET)
        pick_refuse(sel, inst);
    return (Wide){0};
}

static void select_block(IntelSelector *sel, IrBlockId block)
{
    sel->ir_block = block;
    sel->block = sel->block_of[block];
    pick_enter_block(sel);
    IR_FOREACH_INST (value, sel->ir, block) {
        const IrInst *inst = pick_inst(sel, value);
        sel->loc = inst->loc;
        sel->uniform = !is_divergent(&sel->divergence, value) && inst->op != IR_STORE;
        if (ir_op_is(inst->op, IR_TERMINATOR))
            pick_leave_block(sel);
        else if (inst->op != IR_PHI)
            sel->values[value] = select_inst(sel, value, inst);
    }
}

void intel_select(IntelUnit *unit, const IrFunction *ir, DivergenceRules rules)
{
    Arena *scratch = arena_create(ir_job(ir));
    IntelSelector sel = {.scratch = scratch,
                         .unit = unit,
                         .function = unit->function,
                         .ir = ir,
                         .structure = structure_describe(ir, scratch),
                         .use_counts = ir_count_uses(ir, scratch),
                         .values = ARENA_ZEROED(scratch, Wide, ir->insts.count)};
    sel.divergence = divergence_analyse(ir, sel.structure, rules, scratch);
    sel.block_of = mach_lay_out(unit->function, ir, sel.structure, &sel.divergence, scratch);
    if (!unit->function_count)
        pick_plan_inputs(&sel);
    if (!ir->kernel)
        pick_enter_routine(&sel);
    IR_FOREACH_BLOCK (block, ir)
        select_block(&sel, block);
    for (IrValue value = 1; value < ir->names.count; value++)
        if (sel.values[value].low.kind != MACH_ABSENT)
            mach_name_words(unit->function, pick_value(&sel, value), ir->names.items[value]);
    pick_finish_prologue(&sel);
    pick_finish_carry_flags(&sel);
    arena_destroy(scratch);
}
