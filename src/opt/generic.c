/* Generic pointers. Where all that a pointer can come from lies in one space, it gets a twin in
 * that space, and its accesses use the twin. What is still compared or kept as a number at the end
 * is given the form of a tag for its space above its 32 bits. */
#include "opt/passes.h"

#include "opt/rewrite.h"

/* Besides the spaces themselves, of which IR_SPACE_GENERIC stands for "several, or unknown". */
enum {
    ANY_SPACE = IR_SPACE_COUNT
};

/* No buffer lies in the last 2^33 bytes of the address space. */
#define SPACE_TAG(space) (UINT32_MAX - (uint32_t)(space))

typedef struct Resolver {
    IrFunction *function;
    uint8_t *spaces;
    IrValue *twins;
    Replacements casts;
    bool changed;
} Resolver;

static bool needs_resolving(const IrFunction *function, const IrInst *inst)
{
    (void)function;
    return inst->op == IR_FROM_GENERIC || is_generic_access(inst);
}

static bool involves_generic(const IrFunction *function, const IrInst *inst)
{
    (void)function;
    return uses_generic_space(inst);
}

/* The arguments from which a pointer takes its space are `first` up to `end`. */
static bool passes_pointers_on(const IrInst *inst, uint32_t *first, uint32_t *end)
{
    *first = inst->op == IR_SELECT;
    *end = inst->op == IR_PTRADD ? 1 : inst->arg_count;
    return inst->type == IR_B64 &&
           (inst->op == IR_PTRADD || inst->op == IR_SELECT || inst->op == IR_PHI);
}

static unsigned space_of(const Resolver *resolver, const IrInst *inst)
{
    uint32_t first, end;
    if (inst->op == IR_TO_GENERIC)
        return inst->index;
    if (inst->op == IR_UNDEF || (inst->op == IR_CONST && !inst->bits))
        return ANY_SPACE;
    if (!passes_pointers_on(inst, &first, &end))
        return IR_SPACE_GENERIC;
    unsigned space = ANY_SPACE;
    for (uint32_t i = first; i < end; i++) {
        unsigned other = resolver->spaces[ir_args(inst)[i]];
        if (other != ANY_SPACE)
            space = space == ANY_SPACE || space == other ? other : IR_SPACE_GENERIC;
    }
    return space;
}

static void find_spaces(Resolver *resolver)
{
    const IrFunction *function = resolver->function;
    for (IrValue value = 0; value < function->insts.count; value++) {
        const IrInst *inst = ir_inst(function, value);
        resolver->spaces[value] =
            ir_op_is(inst->op, IR_FLOATING) ? space_of(resolver, inst) : ANY_SPACE;
    }
    for (bool changed = true; changed;) {
        changed = false;
        IR_FOREACH_BLOCK (block, function) {
            ARRAY_FOREACH (const IrValue, value, &ir_block(function, block)->insts) {
                unsigned space = space_of(resolver, ir_inst(function, *value));
                changed |= space != resolver->spaces[*value];
                resolver->spaces[*value] = space;
            }
        }
    }
}

static bool has_twin(const Resolver *resolver, IrValue value)
{
    return resolver->spaces[value] < IR_SPACE_GENERIC;
}

static IrValue pointer_in(const Resolver *resolver, IrValue generic, IrSpace space)
{
    if (resolver->spaces[generic] == space)
        return resolver->twins[generic];
    return ir_const(resolver->function, ir_pointer_type(space), ir_null_pointer(space));
}

static IrValue make_twin(const Resolver *resolver, IrBuilder *builder, IrInst inst, IrSpace space)
{
    if (inst.op == IR_TO_GENERIC)
        return inst.args[0];
    if (inst.op == IR_SELECT)
        return ir_ternary(builder, IR_SELECT, inst.args[0],
                          pointer_in(resolver, inst.args[1], space),
                          pointer_in(resolver, inst.args[2], space));
    return ir_binary(builder, IR_PTRADD, pointer_in(resolver, inst.args[0], space),
                     ir_resize(builder, ir_pointer_type(space), inst.args[1], true));
}

static bool resolve_inst(Rewriter *rewriter, IrValue value, void *data)
{
    Resolver *resolver = data;
    IrFunction *function = resolver->function;
    const IrInst inst = *ir_inst(function, value);
    if (has_twin(resolver, value))
        resolver->twins[value] =
            make_twin(resolver, &rewriter->builder, inst, resolver->spaces[value]);
    if (!needs_resolving(function, &inst))
        return false;
    IrValue pointer = ir_args(&inst)[0];
    unsigned space = resolver->spaces[pointer];
    if (space == IR_SPACE_GENERIC)
        return false;
    resolver->changed = true;
    if (inst.op == IR_FROM_GENERIC) {
        replacements_add(&resolver->casts, function, value,
                         pointer_in(resolver, pointer, inst.index));
    } else if (space != ANY_SPACE) {
        ir_args(ir_inst(function, value))[0] = resolver->twins[pointer];
        ir_inst(function, value)->access.space = space;
    } else {
        ir_inst(function, value)->access.space = IR_SPACE_GLOBAL;
    }
    return false;
}

static void complete_twin_phi(const Resolver *resolver, IrValue phi, Arena *scratch)
{
    IrFunction *function = resolver->function;
    uint32_t count = ir_inst(function, phi)->arg_count;
    IrValue *args = arena_copy(scratch, ir_args(ir_inst(function, phi)), count * sizeof *args);
    for (uint32_t i = 0; i < count; i++)
        args[i] = pointer_in(resolver, args[i], resolver->spaces[phi]);
    ir_set_args(function, resolver->twins[phi], args, count);
}

bool opt_resolve_generic_pointers(IrFunction *function)
{
    if (!has_inst(function, needs_resolving))
        return false;
    Arena *scratch = arena_create(ir_job(function));
    uint32_t count = function->insts.count;
    Resolver resolver = {.function = function,
                         .spaces = ARENA_UNINIT(scratch, uint8_t, count),
                         .twins = ARENA_ZEROED(scratch, IrValue, count),
                         .casts = {.arena = scratch}};
    find_spaces(&resolver);
    U32Array phis = {0};
    IR_FOREACH_BLOCK (block, function)
        IR_FOREACH_PHI (phi, function, block)
            if (has_twin(&resolver, phi))
                ARRAY_PUSH(scratch, &phis, phi);
    ARRAY_FOREACH (const IrValue, phi, &phis)
        resolver.twins[*phi] = ir_add_phi(function, ir_inst(function, *phi)->block,
                                          ir_pointer_type(resolver.spaces[*phi]));
    rewrite_function(function, scratch, resolve_inst, &resolver);
    ARRAY_FOREACH (const IrValue, phi, &phis)
        complete_twin_phi(&resolver, *phi, scratch);
    replacements_apply(&resolver.casts, function);
    arena_destroy(scratch);
    return resolver.changed;
}

static IrValue add_tag(IrBuilder *builder, IrValue pointer, IrSpace space)
{
    if (space == IR_SPACE_GLOBAL)
        return pointer;
    IrValue tagged = ir_binary_const(builder, IR_OR, ir_resize(builder, IR_B64, pointer, false),
                                     (uint64_t)SPACE_TAG(space) << 32);
    IrValue is_null = ir_binary_const(builder, IR_EQ, pointer, ir_null_pointer(space));
    return ir_ternary(builder, IR_SELECT, is_null, ir_const(builder->function, IR_B64, 0), tagged);
}

static IrValue remove_tag(IrBuilder *builder, IrValue generic, IrSpace space)
{
    IrValue tag = ir_convert(builder, IR_HIGH, IR_B32, generic);
    IrValue is_in_space = space == IR_SPACE_GLOBAL
                              ? ir_binary_const(builder, IR_ULT, tag, SPACE_TAG(IR_SPACE_LOCAL))
                              : ir_binary_const(builder, IR_EQ, tag, SPACE_TAG(space));
    IrType type = ir_pointer_type(space);
    IrValue pointer = ir_resize(builder, type, generic, false);
    return ir_ternary(builder, IR_SELECT, is_in_space, pointer,
                      ir_const(builder->function, type, ir_null_pointer(space)));
}

static bool finish_inst(Rewriter *rewriter, IrValue value, void *data)
{
    (void)data;
    const IrInst *inst = ir_inst(rewriter->function, value);
    if (is_generic_access(inst))
        job_fail(ir_job(rewriter->function), inst->loc,
                 "can't tell at compile time which address space this generic pointer is in; "
                 "declare it global, local or private");
    if (!uses_generic_space(inst))
        return false;
    IrValue result = inst->op == IR_TO_GENERIC
                         ? add_tag(&rewriter->builder, inst->args[0], inst->index)
                         : remove_tag(&rewriter->builder, inst->args[0], inst->index);
    rewrite_replace(rewriter, value, &result);
    return true;
}

bool opt_has_generic_access(const IrFunction *function)
{
    return has_inst(function, needs_resolving);
}

bool opt_finish_generic_pointers(IrFunction *function)
{
    if (!has_inst(function, involves_generic))
        return false;
    Arena *scratch = arena_create(ir_job(function));
    rewrite_function(function, scratch, finish_inst, NULL);
    arena_destroy(scratch);
    return true;
}
