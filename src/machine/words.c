#include "machine/words.h"

#include "machine/layout.h"

void mach_refuse(const IrFunction *ir, const IrInst *inst, const char *target)
{
    job_fail(ir_job(ir), inst->loc, "'%s' on %u bits is not supported on %s", ir_ops[inst->op].name,
             ir_type_bits((IrType)inst->type), target);
}

uint32_t mach_allot(const IrFunction *ir, IrSlot variable, uint32_t *size, uint32_t limit,
                    const char *memory, const char *target)
{
    uint64_t address = align_up(*size, variable.align), end = address + variable.size;
    if (end > limit)
        job_fail(ir_job(ir), variable.loc ? variable.loc : ir->loc,
                 "kernel '%s' needs more than the %u bytes of %s memory that %s has", ir->name,
                 limit, memory, target);
    *size = (uint32_t)end;
    return (uint32_t)address;
}

Wide mach_constant_words(const IrFunction *ir, const IrInst *inst, KernelStats *stats,
                         MemoryLimits limits)
{
    JOB_ASSERT(ir_job(ir), ir_op_is(inst->op, IR_FLOATING));
    uint64_t bits = inst->op == IR_CONST ? inst->bits : 0;
    if (inst->op == IR_SLOT)
        bits = mach_allot(ir, ir->slots.items[inst->index], &stats->private_bytes,
                          limits.private_bytes, "private", limits.target);
    if (inst->op == IR_GLOBAL) {
        const IrGlobal *global = &ir->module->globals.items[inst->index];
        IrSlot variable = {.size = global->size, .align = global->align, .loc = global->loc};
        bits =
            mach_allot(ir, variable, &stats->lds_bytes, limits.local_bytes, "local", limits.target);
    }
    if (inst->type == IR_B64)
        return wide_constant(bits);
    /* Extending the sign also makes more narrow constants short ones. */
    return narrow(mach_constant((uint32_t)sign_extend(bits, ir_type_bits((IrType)inst->type))));
}

IrValue mach_strip_sign(const IrFunction *ir, IrValue value, Source *modifiers)
{
    for (;; value = ir_inst(ir, value)->args[0]) {
        IrOp op = (IrOp)ir_inst(ir, value)->op;
        if (op != IR_FNEG && op != IR_FABS)
            return value;
        modifiers->neg ^= op == IR_FNEG && !modifiers->abs;
        modifiers->abs |= op == IR_FABS;
    }
}

IrValue mach_strip_not(const IrFunction *ir, IrValue value, bool *inverted)
{
    for (; ir_inst(ir, value)->op == IR_NOT; *inverted = !*inverted)
        value = ir_inst(ir, value)->args[0];
    return value;
}

Word mach_new_phi(MachFunction *function, MachBlockId block, unsigned class_id, Word first,
                  Word second)
{
    Word def = mach_new_value(function, class_id);
    MachCfg cfg = mach_reconverges(mach_block(function, block)) ? MACH_LOGICAL
                                                                : mach_cfg_of(function, def.value);
    mach_add_phi(function, block, cfg, def, first, second);
    return def;
}

Word mach_join(MachFunction *function, MachBlockId block, unsigned class_id, Word first,
               Word second)
{
    if (second.kind == MACH_UNDEF && first.kind != MACH_VALUE)
        return first.kind == MACH_UNDEF ? mach_constant(0) : first;
    if (mach_same(first, second) || (first.kind == MACH_UNDEF && second.kind != MACH_VALUE))
        return second;
    return mach_new_phi(function, block, class_id, first, second);
}

Word mach_renew(MachFunction *function, MachBlockId block, Word word)
{
    if (word.kind != MACH_VALUE)
        return word;
    Word copy = mach_new_value(function, mach_class_of(function, word.value));
    mach_append(function, block, mach_copy(function, copy, word, NO_LOC));
    return copy;
}
