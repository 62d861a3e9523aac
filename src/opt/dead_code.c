/* Dead code: marks from the effects and terminators up through the arguments, then sweeps. */
#include "opt/opt.h"

static bool must_stay(const IrInst *inst)
{
    return ir_op_is(inst->op, IR_EFFECT | IR_TERMINATOR) ||
           (inst->op == IR_LOAD && (inst->flags & IR_VOLATILE));
}

static bool *find_live_values(const IrFunction *function, Arena *scratch)
{
    bool *live = ARENA_ZEROED(scratch, bool, function->insts.count);
    IrValue *pending = ARENA_UNINIT(scratch, IrValue, function->insts.count);
    uint32_t pending_count = 0;
    IR_FOREACH_BLOCK (block, function) {
        ARRAY_FOREACH (const IrValue, value, &ir_block(function, block)->insts) {
            if (must_stay(ir_inst(function, *value))) {
                live[*value] = true;
                pending[pending_count++] = *value;
            }
        }
    }
    while (pending_count) {
        const IrInst *inst = ir_inst(function, pending[--pending_count]);
        IR_FOREACH_ARG (arg, inst) {
            if (!live[*arg]) {
                live[*arg] = true;
                pending[pending_count++] = *arg;
            }
        }
    }
    return live;
}

void opt_remove_dead_code(IrFunction *function)
{
    Arena *scratch = arena_create(ir_job(function));
    const bool *live = find_live_values(function, scratch);
    IR_FOREACH_BLOCK (block, function) {
        U32Array *insts = &ir_block(function, block)->insts;
        uint32_t kept = 0;
        ARRAY_FOREACH (const IrValue, value, insts) {
            if (live[*value])
                insts->items[kept++] = *value;
            else
                *ir_inst(function, *value) = (IrInst){.op = IR_NOP};
        }
        insts->count = kept;
    }
    arena_destroy(scratch);
}
