/* A dispatch block has a phi that says where to go on to, and phis that carry the arguments of the
 * targets' phis. A lane has one target, so the targets share these: the nth phi of a type in any
 * target uses the nth carrier of that type. */
#include "ir/expand.h"
#include "opt/flow/shape.h"

typedef struct Dispatch {
    IrFunction *function;
    Arena *arena;
    IrBuilder builder;
    IrBlockId block;
    uint32_t edge_count;
    U32Array carriers[IR_B64 + 1];
    ARRAY(IrCase) targets;
    Map target_numbers; /* from 1 */
} Dispatch;

static IrValue add_undefined_phi(Dispatch *dispatch, IrType type, SourceLoc loc)
{
    IrValue *args = ARENA_UNINIT(dispatch->arena, IrValue, dispatch->edge_count);
    IrValue undef = ir_undef(dispatch->function, type);
    for (uint32_t i = 0; i < dispatch->edge_count; i++)
        args[i] = undef;
    IrValue phi = ir_add_phi(dispatch->function, dispatch->block, type);
    ir_set_args(dispatch->function, phi, args, dispatch->edge_count);
    ir_inst(dispatch->function, phi)->loc = loc;
    return phi;
}

/* `taken` counts, by type, the carriers that the target's earlier phis use. */
static IrValue carrier_for(Dispatch *dispatch, IrValue phi, uint32_t *taken)
{
    IrInst inst = *ir_inst(dispatch->function, phi);
    U32Array *carriers = &dispatch->carriers[inst.type];
    if (taken[inst.type] == carriers->count)
        ARRAY_PUSH(dispatch->arena, carriers, add_undefined_phi(dispatch, inst.type, inst.loc));
    return carriers->items[taken[inst.type]++];
}

static void number_target(Dispatch *dispatch, IrBlockId target)
{
    uint32_t *number = map_slot(dispatch->arena, &dispatch->target_numbers, target);
    if (*number)
        return;
    IrCase entry = {dispatch->targets.count, target};
    ARRAY_PUSH(dispatch->arena, &dispatch->targets, entry);
    *number = dispatch->targets.count;
}

/* Each edge gets a block of its own, as both of a branch's may be redirected. */
static void redirect(Dispatch *dispatch, FlowEdge edge, uint32_t edge_number)
{
    IrFunction *function = dispatch->function;
    uint32_t pred_index = ir_pred_index(function, edge.to, edge.from);
    uint32_t taken[IR_B64 + 1] = {0};
    IR_FOREACH_PHI (phi, function, edge.to) {
        IrValue carrier = carrier_for(dispatch, phi, taken);
        ir_args(ir_inst(function, carrier))[edge_number] =
            ir_args(ir_inst(function, phi))[pred_index];
    }
    ir_remove_pred(function, edge.to, edge.from);

    IrBlockId between = ir_add_block(function);
    IrBlock *from = ir_block(function, edge.from);
    from->succs[from->succs[1] == edge.to] = between;
    ARRAY_PUSH(function->arena, &ir_block(function, between)->preds, edge.from);
    dispatch->builder.loc = ir_terminator(function, edge.from)->loc;
    ir_begin_block_under(&dispatch->builder, between, IR_ENTRY_BLOCK);
    ir_jump(&dispatch->builder, dispatch->block);
}

static IrValue add_selector(Dispatch *dispatch, const FlowEdges *edges, IrType type)
{
    IrValue selector = add_undefined_phi(dispatch, type, dispatch->builder.loc);
    for (uint32_t i = 0; i < edges->count; i++) {
        uint32_t number = map_get(&dispatch->target_numbers, edges->items[i].to) - 1;
        IrValue constant = ir_const(dispatch->function, type, number);
        ir_args(ir_inst(dispatch->function, selector))[i] = constant;
    }
    return selector;
}

static void branch_to_targets(Dispatch *dispatch, const FlowEdges *edges)
{
    IrBuilder *builder = &dispatch->builder;
    IrCase *targets = dispatch->targets.items;
    uint32_t count = dispatch->targets.count;
    ir_begin_block_under(builder, dispatch->block, IR_ENTRY_BLOCK);
    if (count == 1)
        ir_jump(builder, targets[0].block);
    else if (count == 2)
        ir_branch(builder, add_selector(dispatch, edges, IR_B1), targets[1].block,
                  targets[0].block);
    else
        ir_switch(builder, NULL, add_selector(dispatch, edges, IR_B32), targets, count - 1,
                  targets[count - 1].block);
}

static void complete_phis(Dispatch *dispatch, IrBlockId target)
{
    IrFunction *function = dispatch->function;
    uint32_t pred_count = ir_block(function, target)->preds.count;
    IrValue *args = ARENA_UNINIT(dispatch->arena, IrValue, pred_count);
    uint32_t taken[IR_B64 + 1] = {0};
    IR_FOREACH_PHI (phi, function, target) {
        IrValue carrier = carrier_for(dispatch, phi, taken);
        const IrInst *inst = ir_inst(function, phi);
        for (uint32_t i = 0; i < pred_count; i++)
            args[i] = i < inst->arg_count ? ir_args(inst)[i] : carrier;
        ir_set_args(function, phi, args, pred_count);
    }
}

void flow_dispatch(IrFunction *function, const FlowEdges *edges, Arena *arena)
{
    Dispatch dispatch = {.function = function,
                         .arena = arena,
                         .block = ir_add_block(function),
                         .edge_count = edges->count};
    dispatch.builder = ir_builder(function, arena, false);
    for (uint32_t i = 0; i < edges->count; i++) {
        number_target(&dispatch, edges->items[i].to);
        redirect(&dispatch, edges->items[i], i);
    }
    branch_to_targets(&dispatch, edges);
    ARRAY_FOREACH (IrCase, target, &dispatch.targets)
        complete_phis(&dispatch, target->block);
}
