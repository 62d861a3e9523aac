/* Marks the global loads that nothing in the kernel can have preceded with a write to their bytes.
 *
 * A work-item's own writes are those on some path to the load. Another's count only where the two
 * have synchronised, as anything else is a race. At a barrier the others have come by the same
 * paths, so it adds nothing. At a fence, an atomic or a volatile load they may be anywhere, so
 * every write of the kernel counts from there on. */
#include "opt/passes.h"

#include "opt/edit.h"

/* One of the private bits, which are otherwise unused here. */
#define SYNCHRONISED UINT64_C(1)

static AliasSet effect_of(const IrFunction *kernel, const IrInst *inst)
{
    if (inst->op == IR_FENCE)
        return SYNCHRONISED;
    if (inst->op == IR_CALL)
        return ir_callee(kernel, inst)->is_quiet ? 0 : SYNCHRONISED | ALIAS_GLOBAL;
    if (!is_memory_access(inst) || inst->access.space == IR_SPACE_PRIVATE)
        return 0;
    bool synchronises =
        inst->op == IR_ATOMIC || (inst->op == IR_LOAD && (inst->flags & IR_VOLATILE));
    return (synchronises ? SYNCHRONISED : 0) |
           (inst->op == IR_LOAD ? 0 : alias_accessed_by(kernel, inst) & ALIAS_GLOBAL);
}

static AliasSet written_before(const IrFunction *kernel, IrBlockId block, const AliasSet *after)
{
    AliasSet written = 0;
    ARRAY_FOREACH (const IrBlockId, pred, &ir_block(kernel, block)->preds)
        written |= after[*pred];
    return written;
}

bool opt_mark_invariant_loads(IrFunction *kernel)
{
    Arena *scratch = arena_create(ir_job(kernel));
    AliasSet *after = ARENA_ZEROED(scratch, AliasSet, kernel->blocks.count), anywhere = 0;
    U32Array accesses = {0};
    IR_FOREACH_BLOCK (block, kernel) {
        ARRAY_FOREACH (const IrValue, value, &ir_block(kernel, block)->insts) {
            const IrInst *inst = ir_inst(kernel, *value);
            if (!is_memory_access(inst) && inst->op != IR_FENCE && inst->op != IR_CALL)
                continue;
            ARRAY_PUSH(scratch, &accesses, *value);
            after[block] |= effect_of(kernel, inst);
        }
        anywhere |= after[block];
    }
    for (bool changed = true; changed;) {
        changed = false;
        IR_FOREACH_BLOCK (block, kernel) {
            AliasSet written = after[block] | written_before(kernel, block, after);
            changed |= written != after[block];
            after[block] = written;
        }
    }

    bool marked = false;
    IrBlockId block = 0;
    AliasSet written = 0;
    ARRAY_FOREACH (const IrValue, value, &accesses) {
        IrInst *inst = ir_inst(kernel, *value);
        if (inst->block != block) {
            block = inst->block;
            written = written_before(kernel, block, after);
        }
        if (inst->op == IR_LOAD && !(inst->flags & IR_VOLATILE) &&
            inst->access.space >= IR_SPACE_GLOBAL &&
            !(alias_accessed_by(kernel, inst) & (written & SYNCHRONISED ? anywhere : written))) {
            inst->flags |= IR_INVARIANT;
            marked = true;
        }
        written |= effect_of(kernel, inst);
    }
    arena_destroy(scratch);
    return marked;
}
