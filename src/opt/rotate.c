/* Turns a loop that tests at the top into a guarded loop that tests at the bottom, which is the
 * only kind that a wave can run. The header is copied in front of the loop as the guard, and the
 * original is left as the latch. Its values then have two definitions, which variables join. */
#include "opt/passes.h"

#include "ir/variables.h"
#include "opt/edit.h"

enum {
    MAX_HEADER_COST = 24
};

typedef struct Rotation {
    IrBlockId header, guard;
    uint32_t entry_edge; /* among the header's predecessors */
    unsigned body_side;
} Rotation;

typedef struct Rotator {
    IrFunction *function;
    Arena *scratch;
    IrVariables *variables;
    IrValue *copy_of;        /* for each value of an old header, the guard's */
    IrVariable *variable_of; /* for the same values */
    uint32_t old_value_count;
} Rotator;

static bool leaves_loop(const IrFunction *function, const IrLoop *loop, IrBlockId block)
{
    const IrBlockId *succs = ir_block(function, block)->succs;
    return succs[1] && ir_loop_contains(loop, succs[0]) != ir_loop_contains(loop, succs[1]);
}

static bool should_rotate(const IrFunction *function, const IrLoop *loop, Summaries *summaries)
{
    if (!leaves_loop(function, loop, loop->header) || !block_before_loop(function, loop))
        return false;
    ARRAY_FOREACH (const IrBlockId, pred, &ir_block(function, loop->header)->preds)
        if (ir_loop_contains(loop, *pred) && leaves_loop(function, loop, *pred))
            return false;
    uint64_t cost = 0;
    IR_FOREACH_INST (value, function, loop->header) {
        const IrInst *inst = ir_inst(function, value);
        if (inst->op == IR_CALL)
            cost += summary_of_callee(summaries, inst)->cost;
        else if (ir_op_is(inst->op, IR_CONVERGENT))
            return false;
        if (inst->width > 1)
            return false; /* no phi can carry it */
        cost += inst_cost(function, inst);
    }
    return cost <= MAX_HEADER_COST;
}

static bool is_plain_load(const IrInst *inst)
{
    return inst->op == IR_LOAD && inst->width == 1 && !(inst->flags & IR_VOLATILE);
}

static IrValue same_load_in(const IrFunction *function, IrBlockId block, const IrInst *load)
{
    ARRAY_FOREACH (const IrValue, value, &ir_block(function, block)->insts) {
        const IrInst *inst = ir_inst(function, *value);
        if (is_plain_load(inst) && inst->args[0] == load->args[0] && inst->type == load->type &&
            inst->access.space == load->access.space)
            return *value;
    }
    return 0;
}

/* The body often loads again what the test did. Afterwards their addresses would be two values. */
static void reuse_tested_loads(IrFunction *function, const IrLoop *loop, Replacements *replacements)
{
    unsigned loads = 0;
    for (IrBlockId block = loop->header; block <= loop->last; block++) {
        if (block != loop->header && ir_block(function, block)->preds.count != 1)
            return;
        ARRAY_FOREACH (const IrValue, value, &ir_block(function, block)->insts) {
            const IrInst *inst = ir_inst(function, *value);
            if (ir_op_is(inst->op, IR_EFFECT) ||
                (inst->op == IR_LOAD && (inst->flags & IR_VOLATILE)) ||
                (loads += inst->op == IR_LOAD) > MAX_HEADER_COST)
                return;
            IrValue tested = block != loop->header && is_plain_load(inst)
                                 ? same_load_in(function, loop->header, inst)
                                 : 0;
            if (tested)
                replacements_add(replacements, function, *value, tested);
        }
    }
}

/* Adds an empty block for the guard, and one for the new header. */
static void make_room(IrFunction *function, Rotation *rotation)
{
    IrBlockId header = rotation->header;
    rotation->guard = ir_split_edge(
        function, ir_block(function, header)->preds.items[rotation->entry_edge], header);
    IrBlockId new_header =
        ir_split_edge(function, header, ir_block(function, header)->succs[rotation->body_side]);
    SWAP(uint16_t, ir_block(function, new_header)->unroll, ir_block(function, header)->unroll);
}

static IrValue copy_into_guard(Rotator *rotator, const Rotation *rotation, IrValue value)
{
    IrFunction *function = rotator->function;
    IrInst inst = *ir_inst(function, value);
    bool is_phi = inst.op == IR_PHI;
    uint32_t count = is_phi ? ir_block(function, rotation->guard)->preds.count : inst.arg_count;
    IrValue *args = ARENA_UNINIT(rotator->scratch, IrValue, count);
    for (uint32_t i = 0; i < count; i++) {
        args[i] = ir_args(&inst)[is_phi ? rotation->entry_edge : i];
        if (!is_phi && ir_inst(function, args[i])->block == rotation->header)
            args[i] = rotator->copy_of[args[i]];
    }
    inst.arg_count = count;
    IrValue copy = ir_add_inst(function, &inst, args);
    append_inst(function, rotation->guard, copy);
    return copy;
}

static void fill_guard(Rotator *rotator, const Rotation *rotation)
{
    IrFunction *function = rotator->function;
    IrBlockId header = rotation->header, guard = rotation->guard;
    ir_block(function, guard)->insts.count = 0;
    IR_FOREACH_INST (value, function, header) {
        IrValue copy = copy_into_guard(rotator, rotation, value);
        if (ir_type_of(function, value) != IR_VOID)
            rotator->copy_of[value] = copy;
    }
    ir_remove_pred(function, header, guard);
    for (unsigned side = 0; side < 2; side++) {
        IrBlockId succ = ir_block(function, header)->succs[side];
        uint32_t position = ir_pred_index(function, succ, header);
        IR_FOREACH_PHI (phi, function, succ)
            append_phi_arg(function, phi, ir_args(ir_inst(function, phi))[position],
                           rotator->scratch);
        ir_block(function, guard)->succs[side] = succ;
        ARRAY_PUSH(function->arena, &ir_block(function, succ)->preds, guard);
    }
}

static void mend_args(Rotator *rotator, IrValue user)
{
    IrFunction *function = rotator->function;
    for (uint32_t i = 0; i < ir_inst(function, user)->arg_count; i++) {
        IrValue arg = ir_args(ir_inst(function, user))[i];
        if (arg >= rotator->old_value_count || !rotator->copy_of[arg])
            continue;
        IrValue joined = ir_variable_read(rotator->variables, rotator->variable_of[arg],
                                          ir_block_of_use(function, ir_inst(function, user), i));
        ir_args(ir_inst(function, user))[i] = joined;
    }
}

static void join_definitions(Rotator *rotator)
{
    IrFunction *function = rotator->function;
    for (IrValue value = 1; value < rotator->old_value_count; value++) {
        IrValue copy = rotator->copy_of[value];
        if (!copy)
            continue;
        IrVariable variable = ir_variables_add(rotator->variables, ir_type_of(function, value), 1);
        rotator->variable_of[value] = variable;
        ir_variable_write(rotator->variables, variable, ir_inst(function, copy)->block, copy);
        ir_variable_write(rotator->variables, variable, ir_inst(function, value)->block, value);
    }
    ir_variables_seal_all(rotator->variables);
    IR_FOREACH_BLOCK (block, function)
        IR_FOREACH_INST (user, function, block)
            mend_args(rotator, user);
    ir_variables_finish(rotator->variables);
}

bool opt_rotate_loops(IrFunction *function, Summaries *summaries)
{
    if (!has_cycles(function))
        return false;
    Arena *scratch = arena_create(ir_job(function));
    IrDominance dominance = ir_dominance(function, scratch);
    IrLoops loops = ir_loops(function, &dominance, scratch);
    ARRAY(Rotation) rotations = {0};
    for (const IrLoop *loop = loops.all.items + 1; loop < loops.all.items + loops.all.count; loop++)
        if (should_rotate(function, loop, summaries))
            ARRAY_PUSH(scratch, &rotations,
                       (Rotation){.header = loop->header,
                                  .entry_edge = ir_pred_index(function, loop->header,
                                                              block_before_loop(function, loop)),
                                  .body_side = !ir_loop_contains(
                                      loop, ir_block(function, loop->header)->succs[0])});
    if (rotations.count) {
        Replacements replacements = {.arena = scratch};
        ARRAY_FOREACH (const Rotation, rotation, &rotations)
            reuse_tested_loads(function, &loops.all.items[loops.innermost[rotation->header]],
                               &replacements);
        replacements_apply(&replacements, function);
        ARRAY_FOREACH (Rotation, rotation, &rotations)
            make_room(function, rotation);
        Rotator rotator = {.function = function,
                           .scratch = scratch,
                           .variables = ir_variables_create(function, scratch),
                           .copy_of = ARENA_ZEROED(scratch, IrValue, function->insts.count),
                           .variable_of = ARENA_UNINIT(scratch, IrVariable, function->insts.count),
                           .old_value_count = function->insts.count};
        ARRAY_FOREACH (const Rotation, rotation, &rotations)
            fill_guard(&rotator, rotation);
        ir_sort_blocks(function);
        join_definitions(&rotator);
    }
    arena_destroy(scratch);
    return rotations.count;
}
