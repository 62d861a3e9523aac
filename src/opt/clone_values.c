/* The cloner's work on single values. */
#include "opt/cloner.h"

IrValue copy_of_slot(Cloner *cloner, Frame *frame, uint32_t slot)
{
    if (!frame->slots[slot]) {
        uint32_t index = ir_add_slot(cloner->copy, frame->source->slots.items[slot]);
        frame->slots[slot] = ir_slot_address(cloner->copy, index);
    }
    return frame->slots[slot];
}

static IrValue read_variable(Cloner *cloner, const Frame *frame, IrValue value, unsigned component)
{
    return ir_variable_read(cloner->variables, frame->variables[value] - 1 + component,
                            cloner->builder.block);
}

IrValue copy_of_uncommon(Cloner *cloner, Frame *frame, IrValue value)
{
    if (frame->copies[value])
        return read_variable(cloner, frame, value, 0);
    const IrInst *inst = ir_inst(frame->source, value);
    switch (inst->op) {
    case IR_SLOT:
        return copy_of_slot(cloner, frame, inst->index);
    case IR_CONST:
        return frame->copies[value] = ir_const(cloner->copy, inst->type, inst->bits);
    case IR_GLOBAL:
        return frame->copies[value] = ir_global_address(cloner->copy, inst->index);
    default: /* an undef, or a value that only unreachable blocks read before it is made */
        return ir_undef(cloner->copy, inst->type);
    }
}

void set_results(Cloner *cloner, Frame *frame, IrValue value, const IrValue *results)
{
    const IrInst *inst = ir_inst(frame->source, value);
    if (inst->type == IR_VOID)
        return;
    frame->copies[value] = inst->width > 1 ? cloner->results.count : results[0];
    for (unsigned i = 0; inst->width > 1 && i < inst->width; i++)
        ARRAY_PUSH(cloner->scratch, &cloner->results, results[i]);
}

static IrValue copy_of_component(Cloner *cloner, Frame *frame, IrValue value, unsigned component)
{
    const IrInst *inst = ir_inst(frame->source, value);
    IrValue at = frame->copies[value];
    if (inst->width == 1 || !at)
        return copy_of(cloner, frame, value);
    return at == COPY_IS_VARIABLE ? read_variable(cloner, frame, value, component)
                                  : cloner->results.items[at + component];
}

IrValue decide_condition(Cloner *cloner, IrValue condition)
{
    for (unsigned truth = 0; truth < 2; truth++) {
        IrBlockId block = map_get(&cloner->deciding_block, map_pair(condition, truth));
        if (block && ir_is_available(&cloner->builder, block))
            return ir_const(cloner->copy, IR_B1, truth);
    }
    return condition;
}

static IrValue clone_pure(Cloner *cloner, Frame *frame, const IrInst *inst)
{
    if (inst->op == IR_EXTRACT)
        return copy_of_component(cloner, frame, inst->args[0], inst->index);
    IrValue args[IR_INLINE_ARGS] = {0};
    for (unsigned i = 0; i < inst->arg_count; i++)
        args[i] = copy_of(cloner, frame, inst->args[i]);
    if (inst->op == IR_SELECT)
        args[0] = decide_condition(cloner, args[0]);
    return ir_emit(&cloner->builder, inst, args);
}

/* What a pointer of the source may point at, when only the blocks before `first_unseen` have been
 * copied. */
static AliasSet pointed_at(Cloner *cloner, Frame *frame, IrSpace space, IrValue pointer,
                           IrBlockId first_unseen)
{
    IrValue root = address_root(frame->source, pointer);
    bool is_copied = ir_inst(frame->source, root)->block < first_unseen;
    return alias_set(cloner->copy, space, is_copied ? copy_of(cloner, frame, root) : 0);
}

static AliasSet clobbered_by(Cloner *cloner, Frame *frame, const IrInst *inst,
                             IrBlockId first_unseen)
{
    if (is_memory_access(inst))
        return pointed_at(cloner, frame, inst->access.space, ir_args(inst)[0], first_unseen) |
               (inst->op == IR_ATOMIC ? ALIAS_LOCAL | ALIAS_GLOBAL : 0);
    if (inst->op != IR_CALL)
        return alias_clobbered_by(frame->source, inst);
    const Summary *callee = summary_of_callee(cloner->summaries, inst);
    AliasSet set = callee->clobbers;
    for (uint64_t rest = callee->written_params; rest; rest &= rest - 1)
        set |= pointed_at(cloner, frame, IR_SPACE_PRIVATE, ir_args(inst)[trailing_zeros(rest)],
                          first_unseen);
    return set;
}

static void clone_impure(Cloner *cloner, Frame *frame, IrValue value)
{
    IrInst inst = *ir_inst(frame->source, value);
    cloner->args.count = 0;
    IR_FOREACH_ARG (arg, &inst)
        ARRAY_PUSH(cloner->scratch, &cloner->args, copy_of(cloner, frame, *arg));
    if (cloner->anchors && is_memory_access(&inst))
        cloner->args.items[0] = anchor_address(cloner->anchors, cloner->args.items[0]);
    if (inst.op == IR_FORGET) {
        IrValue slot = copy_of_slot(cloner, frame, inst.index);
        inst.index = ir_inst(cloner->copy, slot)->index;
    }

    IrValue results[UINT8_MAX];
    if (inst.op == IR_LOAD && cloner->memory) {
        known_memory_load(cloner->memory, &inst, cloner->args.items[0], results);
    } else if (inst.type != IR_VOID) {
        emit_with_results(&cloner->builder, &inst, cloner->args.items, results);
    } else {
        results[0] = ir_emit(&cloner->builder, &inst, cloner->args.items);
    }
    set_results(cloner, frame, value, results);
    if (!cloner->memory || !ir_op_is(inst.op, IR_EFFECT))
        return;
    if (inst.op == IR_STORE)
        known_memory_store(cloner->memory, ir_inst(cloner->copy, results[0]));
    else
        known_memory_clobber(
            cloner->memory, clobbered_by(cloner, frame, ir_inst(frame->source, value), UINT32_MAX));
}

void clone_inst(Cloner *cloner, Frame *frame, IrValue value)
{
    const IrInst *inst = ir_inst(frame->source, value);
    follow_loc(cloner, inst);
    if (ir_op_is(inst->op, IR_PURE))
        frame->copies[value] = clone_pure(cloner, frame, inst);
    else
        clone_impure(cloner, frame, value);
}

void copy_names(Cloner *cloner, const Frame *frame, IrBlockId block)
{
    const IrFunction *source = frame->source;
    IR_FOREACH_INST (value, source, block) {
        const IrInst *inst = ir_inst(source, value);
        IrName name = ir_name_of(source, value);
        /* A result goes by its caller's name for it. */
        bool is_result =
            (inst->op == IR_EXTRACT ? ir_inst(source, inst->args[0]) : inst)->op == IR_CALL;
        if (name.text && inst->width == 1)
            (is_result ? ir_set_name : ir_offer_name)(cloner->copy, frame->copies[value], name);
    }
}

static void list_effects(Cloner *cloner, Frame *frame)
{
    const IrFunction *source = frame->source;
    frame->first_effect = ARENA_ZEROED(cloner->scratch, uint32_t, source->blocks.count + 1);
    IR_FOREACH_BLOCK (block, source) {
        ARRAY_FOREACH (const IrValue, value, &ir_block(source, block)->insts)
            if (ir_op_is(ir_inst(source, *value)->op, IR_EFFECT))
                ARRAY_PUSH(cloner->scratch, &frame->effects, *value);
        frame->first_effect[block + 1] = frame->effects.count;
    }
}

void announce_loop_writes(Cloner *cloner, Frame *frame, const IrLoop *loop)
{
    if (!frame->first_effect)
        list_effects(cloner, frame);
    AliasSet set = 0;
    for (uint32_t at = frame->first_effect[loop->header]; at < frame->first_effect[loop->last + 1];
         at++)
        set |= clobbered_by(cloner, frame, ir_inst(frame->source, frame->effects.items[at]),
                            loop->header);
    known_memory_clobber(cloner->memory, set);
}

void write_leaking_values(Cloner *cloner, Frame *frame, IrBlockId block)
{
    if (!frame->last_use) {
        frame->last_use = ir_find_last_uses(frame->source, cloner->scratch);
        frame->variables = ARENA_ZEROED(cloner->scratch, IrVariable, frame->source->insts.count);
    }
    IR_FOREACH_INST (value, frame->source, block) {
        if (frame->last_use[value] <= frame->leaky_loop_end)
            continue;
        const IrInst *inst = ir_inst(frame->source, value);
        if (!frame->variables[value])
            frame->variables[value] =
                ir_variables_add(cloner->variables, inst->type, inst->width) + 1;
        cloner->has_variables = true;
        for (unsigned i = 0; i < inst->width; i++)
            ir_variable_write(cloner->variables, frame->variables[value] - 1 + i,
                              cloner->builder.block, copy_of_component(cloner, frame, value, i));
    }
}

void redirect_leaking_values(Frame *frame, const IrLoop *loop)
{
    for (IrBlockId block = loop->header; frame->last_use && block <= loop->last; block++)
        IR_FOREACH_INST (value, frame->source, block)
            if (frame->variables[value] && frame->last_use[value] > loop->last)
                frame->copies[value] = COPY_IS_VARIABLE;
}
