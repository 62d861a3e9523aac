/* What the IR can tell: why variables stay in memory, and why branches diverge. */
#include "ir/names.h"
#include "machine/layout.h"
#include "machine/trace.h"
#include "opt/slot_uses.h"

/* How many operations may lie between an index and the variable that it is named after. */
#define INDEX_SEARCH_DEPTH 4

static const char *variable_behind(const IrFunction *function, IrValue value, unsigned depth)
{
    const IrInst *inst = ir_inst(function, value);
    const char *name = ir_name_of(function, value).text;
    if (depth && (ir_op_is(inst->op, IR_PURE) || inst->op == IR_LOAD))
        IR_FOREACH_ARG (arg, inst)
            if (!name)
                name = variable_behind(function, *arg, depth - 1);
    return name;
}

static PrivateCause cause_of_use(const IrFunction *function, const IrInst *user, uint32_t position)
{
    if (position == 0 && user->op == IR_PTRADD)
        return ir_is_const(function, user->args[1]) ? PRIVATE_NOT_PROMOTED : PRIVATE_INDEXED;
    if (position == 0 && (user->op == IR_LOAD || user->op == IR_STORE))
        return PRIVATE_NOT_PROMOTED;
    return user->op == IR_PHI || user->op == IR_SELECT ? PRIVATE_CHOSEN : PRIVATE_ESCAPES;
}

static void note_private_use(PrivateVariable *variable, const IrFunction *function,
                             const IrInst *user, uint32_t position)
{
    if (variable->cause != PRIVATE_NOT_PROMOTED)
        return;
    variable->cause = cause_of_use(function, user, position);
    if (variable->cause != PRIVATE_NOT_PROMOTED)
        variable->cause_loc = user->loc;
    if (variable->cause == PRIVATE_INDEXED)
        variable->index = variable_behind(function, user->args[1], INDEX_SEARCH_DEPTH);
}

static void note_local(KernelTrace *trace, const IrGlobal *global)
{
    /* What follows a dot only keeps names apart in the module. */
    size_t length = strcspn(global->name, ".");
    IrName name = {.text = arena_string(trace->arena, global->name, length), .loc = global->loc};
    ARRAY_FOREACH (const Holder, known, &trace->local_variables)
        if (global->loc && known->name.loc == global->loc && known->count == global->size)
            return; /* a routine uses it too */
    if (global->space == IR_SPACE_LOCAL)
        ARRAY_PUSH(trace->arena, &trace->local_variables, (Holder){name, global->size, 0});
}

void trace_memory(KernelTrace *trace, IrFunction *function)
{
    Arena *scratch = arena_create(ir_job(function));
    SlotUses found = find_slot_uses(function, scratch);
    bool *is_noted = ARENA_ZEROED(scratch, bool, function->insts.count);
    uint32_t first = trace->private_variables.count;
    ARRAY_FOREACH (const IrSlot, slot, &function->slots)
        ARRAY_PUSH(trace->arena, &trace->private_variables, (PrivateVariable){.slot = *slot});
    IR_FOREACH_BLOCK (block, function) {
        IR_FOREACH_INST (value, function, block) {
            const IrInst *user = ir_inst(function, value);
            for (uint32_t i = 0; i < user->arg_count; i++) {
                IrValue arg = ir_args(user)[i];
                uint32_t slot = found.pointers[arg].slot_plus_one;
                if (slot)
                    note_private_use(&trace->private_variables.items[first + slot - 1], function,
                                     user, i);
                if (ir_inst(function, arg)->op == IR_GLOBAL && !is_noted[arg])
                    note_local(trace,
                               &function->module->globals.items[ir_inst(function, arg)->index]);
                is_noted[arg] = true;
            }
        }
    }
    holders_sort(&trace->local_variables);
    arena_destroy(scratch);
}

static const char *describe_source(Arena *arena, const IrInst *inst)
{
    if (inst->op == IR_SYSTEM && inst->index < IR_GROUP_ID)
        return arena_printf(arena, "the work-item's id in dimension %u", inst->index);
    if (inst->op == IR_SYSTEM)
        return "the work-item's place in its subgroup";
    if (inst->op == IR_PARAM)
        return "a parameter of a function that isn't inlined";
    if (inst->op == IR_ATOMIC)
        return "the result of an atomic operation";
    if (inst->op == IR_LOAD)
        return inst->access.space == IR_SPACE_PRIVATE ? "a load from private memory"
                                                      : "a load that each lane makes for itself";
    return arena_printf(arena, "the result of '%s'", ir_ops[inst->op].name);
}

/* For each value, where the chain of its causes ends, and the first variable on the way. */
typedef struct Causes {
    const IrFunction *function;
    Divergence divergence;
    IrValue *source;
    const char **variable;
    IrValue *chain;
} Causes;

static void follow_causes(Causes *causes, IrValue value)
{
    uint32_t length = 0;
    for (; !causes->source[value]; value = causes->divergence.cause[value]) {
        causes->chain[length++] = causes->source[value] = value;
        if (!causes->divergence.cause[value])
            break;
    }
    while (length) {
        IrValue effect = causes->chain[--length];
        const char *name = ir_name_of(causes->function, effect).text;
        causes->source[effect] = causes->source[value];
        causes->variable[effect] = name ? name : causes->variable[value];
        value = effect;
    }
}

static void note_branch(KernelTrace *trace, Causes *causes, const IrInst *branch, bool is_loop,
                        uint32_t *known)
{
    if (!*known) {
        IrValue condition = branch->args[0];
        follow_causes(causes, condition);
        const IrInst *source = ir_inst(causes->function, causes->source[condition]);
        SourceLoc loc = ir_inst(causes->function, condition)->loc;
        ARRAY_PUSH(trace->arena, &trace->branches,
                   (DivergentBranch){.loc = branch->loc ? branch->loc : loc,
                                     .is_loop = is_loop,
                                     .value = causes->variable[condition],
                                     .source = describe_source(trace->arena, source),
                                     .source_loc = source->loc});
        *known = trace->branches.count;
    }
    trace->branches.items[*known - 1].copies++;
}

void trace_branches(KernelTrace *trace, const IrFunction *function, DivergenceRules rules)
{
    Arena *scratch = arena_create(ir_job(function));
    const StructureBlock *structure = structure_describe(function, scratch);
    Causes causes = {function, divergence_analyse(function, structure, rules, scratch),
                     ARENA_ZEROED(scratch, IrValue, function->insts.count),
                     ARENA_ZEROED(scratch, const char *, function->insts.count),
                     ARENA_UNINIT(scratch, IrValue, function->insts.count)};
    Map known = {0};
    IR_FOREACH_BLOCK (block, function) {
        const IrInst *branch = ir_terminator(function, block);
        bool is_loop = structure[block].role == STRUCTURE_LATCH;
        if (branch->op == IR_BRANCH && is_divergent(&causes.divergence, branch->args[0]))
            note_branch(trace, &causes, branch, is_loop,
                        map_slot(scratch, &known, map_pair(branch->loc, is_loop)));
    }
    arena_destroy(scratch);
}
