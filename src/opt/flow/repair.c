/* Keeps SSA whole where a dispatch block takes dominance away. */
#include "opt/flow/shape.h"

#include "ir/variables.h"

typedef struct DistantUse {
    IrValue user;
    uint32_t arg;
    IrBlockId block; /* where it is read: for a phi, the predecessor */
} DistantUse;

typedef ARRAY(DistantUse) DistantUses;

static DistantUses find_distant_uses(const IrFunction *function, Arena *arena)
{
    DistantUses uses = {0};
    IR_FOREACH_BLOCK (block, function) {
        IR_FOREACH_INST (value, function, block) {
            const IrInst *inst = ir_inst(function, value);
            for (uint32_t i = 0; i < inst->arg_count; i++) {
                const IrInst *definition = ir_inst(function, ir_args(inst)[i]);
                IrBlockId at = ir_block_of_use(function, inst, i);
                if (!ir_op_is(definition->op, IR_FLOATING) && definition->block != at &&
                    definition->block != IR_ENTRY_BLOCK)
                    ARRAY_PUSH(arena, &uses, (DistantUse){value, i, at});
            }
        }
    }
    return uses;
}

typedef struct Repair {
    IrFunction *function;
    Arena *arena;
    IrVariables *variables;
    uint32_t *variable_after; /* for each value, its variable plus 1 */
    DistantUses uses;
} Repair;

static Repair start_repair(IrFunction *function, Arena *arena)
{
    Repair repair = {function, arena, ir_variables_create(function, arena),
                     ARENA_ZEROED(arena, uint32_t, function->insts.count),
                     find_distant_uses(function, arena)};
    ir_variables_seal_all(repair.variables);
    return repair;
}

static IrValue value_read(const Repair *repair, const DistantUse *use)
{
    return ir_args(ir_inst(repair->function, use->user))[use->arg];
}

static IrVariable variable_of(Repair *repair, IrValue value)
{
    if (!repair->variable_after[value]) {
        const IrInst *inst = ir_inst(repair->function, value);
        IrVariable added = ir_variables_add(repair->variables, (IrType)inst->type, 1);
        ir_variable_write(repair->variables, added, inst->block, value);
        repair->variable_after[value] = added + 1;
    }
    return repair->variable_after[value] - 1;
}

/* Each use of a value that has a variable takes the definition that reaches it. */
static void finish_repair(Repair *repair)
{
    ARRAY_FOREACH (DistantUse, use, &repair->uses) {
        uint32_t after = repair->variable_after[value_read(repair, use)];
        if (!after)
            continue;
        IrValue reaching = ir_variable_read(repair->variables, after - 1, use->block);
        ir_args(ir_inst(repair->function, use->user))[use->arg] = reaching;
    }
    ir_variables_finish(repair->variables);
}

void flow_repair_ssa(IrFunction *function, Arena *arena)
{
    Repair repair = start_repair(function, arena);
    ARRAY_FOREACH (DistantUse, use, &repair.uses)
        variable_of(&repair, value_read(&repair, use));
    finish_repair(&repair);
}

static void define_again(Repair *repair, IrValue value, IrBlockId block)
{
    IrFunction *function = repair->function;
    IrValue phi = ir_add_phi(function, block, ir_type_of(function, value));
    ir_inst(function, phi)->loc = ir_inst(function, value)->loc;
    const U32Array *preds = &ir_block(function, block)->preds;
    IrValue *args = ARENA_UNINIT(repair->arena, IrValue, preds->count);
    for (uint32_t i = 0; i < preds->count; i++) {
        args[i] = value;
        ARRAY_PUSH(repair->arena, &repair->uses, (DistantUse){phi, i, preds->items[i]});
    }
    ir_set_args(function, phi, args, preds->count);
    ir_variable_write(repair->variables, variable_of(repair, value), block, phi);
}

/* For each target, a block that dominates the edges' sources; 0 for other blocks. */
static void mark_targets(const FlowEdges *edges, const IrDominance *dominance, IrBlockId *above)
{
    IrBlockId common = edges->items[0].from;
    ARRAY_FOREACH (const FlowEdge, edge, edges)
        common = ir_common_dominator(dominance, common, edge->from);
    ARRAY_FOREACH (const FlowEdge, edge, edges)
        above[edge->to] = common;
}

/* Walks back from the `pending` blocks, which read the value, through all that it is live into. */
static void define_at_targets(Repair *repair, IrValue value, U32Array *pending, IrValue *seen,
                              const IrBlockId *above, const IrDominance *dominance)
{
    IrBlockId home = ir_inst(repair->function, value)->block;
    seen[home] = value;
    while (pending->count) {
        IrBlockId block = ARRAY_POP(pending);
        if (seen[block] == value)
            continue;
        seen[block] = value;
        if (above[block] && !ir_dominates(dominance, home, above[block]))
            define_again(repair, value, block);
        ARRAY_FOREACH (const IrBlockId, pred, &ir_block(repair->function, block)->preds)
            ARRAY_PUSH(repair->arena, pending, *pred);
    }
}

void flow_pass_live_values(IrFunction *function, const FlowEdges *dispatches, uint32_t count,
                           const IrDominance *dominance, Arena *arena)
{
    IrBlockId *above = ARENA_ZEROED(arena, IrBlockId, function->blocks.count);
    for (uint32_t i = 0; i < count; i++)
        mark_targets(&dispatches[i], dominance, above);
    uint32_t value_count = function->insts.count;
    Repair repair = start_repair(function, arena);
    U32Array *readers = ARENA_ZEROED(arena, U32Array, value_count);
    ARRAY_FOREACH (const DistantUse, use, &repair.uses)
        ARRAY_PUSH(arena, &readers[value_read(&repair, use)], use->block);
    IrValue *seen = ARENA_ZEROED(arena, IrValue, function->blocks.count);
    for (IrValue value = 1; value < value_count; value++)
        if (readers[value].count)
            define_at_targets(&repair, value, &readers[value], seen, above, dominance);
    finish_repair(&repair);
}
