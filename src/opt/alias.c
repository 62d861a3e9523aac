#include "opt/alias.h"

enum {
    MAX_ROOT_DISTANCE = 32,
    MAX_ROOT_LOOPS = 3,
    MAX_OFFSET = 1 << 30, /* leaves room to add an access's size */
};

Address address_split(const IrFunction *function, IrValue pointer)
{
    const IrInst *inst = ir_inst(function, pointer);
    if (inst->op == IR_PTRADD && ir_is_const(function, inst->args[1])) {
        int64_t offset =
            sign_extend(ir_inst(function, inst->args[1])->bits, ir_type_bits(inst->type));
        if (offset > -MAX_OFFSET && offset < MAX_OFFSET)
            return (Address){inst->args[0], (int32_t)offset};
    }
    return (Address){pointer, 0};
}

static IrValue without_offsets(const IrFunction *function, IrValue pointer)
{
    for (unsigned i = 0; i < MAX_ROOT_DISTANCE && ir_inst(function, pointer)->op == IR_PTRADD; i++)
        pointer = ir_inst(function, pointer)->args[0];
    return pointer;
}

IrValue address_root(const IrFunction *function, IrValue pointer)
{
    for (unsigned loops = 0;; loops++) {
        pointer = without_offsets(function, pointer);
        const IrInst *phi = ir_inst(function, pointer);
        if (phi->op != IR_PHI || phi->arg_count != 2 || loops == MAX_ROOT_LOOPS)
            return pointer;
        unsigned back = without_offsets(function, phi->args[1]) == pointer;
        if (!back && without_offsets(function, phi->args[0]) != pointer)
            return pointer;
        pointer = phi->args[!back];
    }
}

/* One bit of a run of adjacent bits. */
static AliasSet member(AliasSet run, uint32_t number)
{
    unsigned first = trailing_zeros(run);
    return UINT64_C(1) << (first + number % (log2_floor(run) - first + 1));
}

static const KernelArg *kernel_arg(const IrFunction *function, const IrInst *root,
                                   KernelArgKind kind)
{
    if (root->op != IR_PARAM || !function->kernel)
        return NULL;
    const KernelArg *arg = &function->kernel->args.items[root->index];
    return arg->kind == kind ? arg : NULL;
}

static AliasSet global_set(const IrFunction *function, const IrInst *root)
{
    const AliasSet unrestricted = member(ALIAS_GLOBAL, 0);
    const KernelArg *arg = kernel_arg(function, root, ARG_GLOBAL_POINTER);
    if (arg && arg->is_restrict)
        return member(ALIAS_GLOBAL & ~unrestricted, root->index);
    return arg || root->op == IR_GLOBAL ? unrestricted : ALIAS_GLOBAL;
}

AliasSet alias_set(const IrFunction *function, IrSpace space, IrValue pointer)
{
    const IrInst *root = ir_inst(function, address_root(function, pointer));
    switch (space) {
    case IR_SPACE_PRIVATE:
        return root->op == IR_SLOT ? member(ALIAS_PRIVATE, root->index) : ALIAS_PRIVATE;
    case IR_SPACE_LOCAL:
        if (root->op == IR_GLOBAL)
            return member(ALIAS_LOCAL, root->index);
        if (kernel_arg(function, root, ARG_LOCAL_POINTER))
            return member(ALIAS_LOCAL, function->module->globals.count + root->index);
        return ALIAS_LOCAL;
    case IR_SPACE_GLOBAL:
        return global_set(function, root);
    case IR_SPACE_GENERIC:
        return ALIAS_ANYTHING;
    default:
        return 0;
    }
}

/* Real kernels often name the wrong space in a fence, or lock with a bare atomic, and other
 * compilers let them. So each of those stands for a change to all shared memory. */
AliasSet alias_clobbered_by(const IrFunction *function, const IrInst *inst)
{
    switch (inst->op) {
    case IR_STORE:
        return alias_accessed_by(function, inst);
    case IR_ATOMIC:
        return alias_accessed_by(function, inst) | ALIAS_LOCAL | ALIAS_GLOBAL;
    case IR_FENCE:
    case IR_BARRIER:
        return ALIAS_LOCAL | ALIAS_GLOBAL;
    case IR_CALL:
        return ir_callee(function, inst)->is_quiet ? ALIAS_PRIVATE : ALIAS_ANYTHING;
    default: /* after an IR_FORGET, the old contents are as good as any */
        return 0;
    }
}
