/* The structurizer gives a variable one phi on its way round a loop and another on its way out,
 * each undefined on the other's paths, as it can't know yet whether the first is uniform. Where
 * both turn out alike, one can stand for both: undef may be any value. */
#include "opt/share_phis.h"

#include "ir/cfg.h"
#include "opt/divergence.h"

#define MOST_ANCESTORS 32

typedef struct Sharing {
    IrFunction *function;
    const StructureBlock *structure;
    const Divergence *divergence;
    Arena *arena;
    IrValue *replacement;
    Map full_phis; /* by an arm's last block, and the argument from it */
} Sharing;

/* Which of a join's phi's arguments is the only defined one, or -1. */
static int only_defined_arm(const IrFunction *function, IrValue phi)
{
    const IrValue *args = ir_inst(function, phi)->args;
    bool first = ir_inst(function, args[0])->op != IR_UNDEF;
    bool second = ir_inst(function, args[1])->op != IR_UNDEF;
    return first == second ? -1 : second;
}

static bool has_partial_phi(const IrFunction *function, IrBlockId block)
{
    IR_FOREACH_PHI (phi, function, block)
        if (ir_inst(function, phi)->arg_count == 2 && only_defined_arm(function, phi) >= 0)
            return true;
    return false;
}

static uint64_t key_of(const Sharing *self, IrValue phi, unsigned arm)
{
    const IrInst *inst = ir_inst(self->function, phi);
    IrValue arg = inst->args[arm];
    if (self->replacement[arg])
        arg = self->replacement[arg];
    IrBlockId arm_end = ir_block(self->function, inst->block)->preds.items[arm];
    return map_pair(arm_end * 2 + is_divergent(self->divergence, phi), arg);
}

/* Replaces phi(x, undef) by phi(x, y). */
static void share_at_join(Sharing *self, IrBlockId join)
{
    IrFunction *function = self->function;
    IR_FOREACH_PHI (phi, function, join)
        for (unsigned arm = 0; arm < 2 && only_defined_arm(function, phi) < 0; arm++)
            *map_slot(self->arena, &self->full_phis, key_of(self, phi, arm)) = phi;
    IR_FOREACH_PHI (phi, function, join) {
        int arm = only_defined_arm(function, phi);
        if (arm >= 0)
            self->replacement[phi] = map_get(&self->full_phis, key_of(self, phi, (unsigned)arm));
    }
}

/* The exit's phi that reads `value` or something near that it is computed from, or 0. Any would be
 * right, but an earlier state of the same variable needs no copy. */
static IrValue take_exit_phi(const Sharing *self, Map *exit_phis, IrValue value, IrValue carrier)
{
    IrValue queue[MOST_ANCESTORS] = {carrier, value};
    IrType type = ir_type_of(self->function, value);
    for (unsigned at = 0, count = 2; at < count; at++) {
        IrValue found = map_get(exit_phis, queue[at]);
        if (found) {
            *map_slot(self->arena, exit_phis, queue[at]) = 0;
            return found;
        }
        IR_FOREACH_ARG (arg, ir_inst(self->function, queue[at]))
            if (at && count < MOST_ANCESTORS && ir_type_of(self->function, *arg) == type)
                queue[count++] = *arg;
    }
    return 0;
}

/* If the lanes that leave a loop are those of one arm of the if before its latch: that arm. */
static int leaving_arm(const Sharing *self, IrBlockId latch)
{
    const IrFunction *function = self->function;
    IrBlockId head = self->structure[latch].decided_by;
    if (!head || self->structure[head].join != latch ||
        ir_terminator(function, head)->args[0] != ir_terminator(function, latch)->args[0])
        return -1;
    bool stays_if_true = ir_block(function, latch)->succs[0] == latch + 1;
    return ir_block(function, head)->succs[stays_if_true] != head + 1;
}

/* A value from before that if would stay alive beside its successor until the exit. It can go
 * through the undefined side of the successor's phi instead. */
static void share_with_exit(Sharing *self, IrBlockId latch)
{
    IrFunction *function = self->function;
    int leaving = leaving_arm(self, latch);
    if (leaving < 0)
        return;
    IrBlockId header = self->structure[latch].header;
    Map exit_phis = {0};
    IR_FOREACH_PHI (phi, function, latch + 2) {
        IrValue input = ir_inst(function, phi)->args[0];
        IrBlockId defined_in = ir_inst(function, input)->block;
        if (defined_in >= header && defined_in < latch && is_divergent(self->divergence, input))
            *map_slot(self->arena, &exit_phis, input) = phi;
    }
    IR_FOREACH_PHI (carrier, function, header) {
        IrValue next = ir_inst(function, carrier)->args[1];
        IrInst *merge = ir_inst(function, next);
        if (merge->op != IR_PHI || merge->block != latch || !is_divergent(self->divergence, next) ||
            only_defined_arm(function, next) != !leaving)
            continue;
        IrValue exit_phi = take_exit_phi(self, &exit_phis, merge->args[!leaving], carrier);
        if (exit_phi) {
            merge->args[leaving] = ir_inst(function, exit_phi)->args[0];
            ir_inst(function, exit_phi)->args[0] = next;
        }
    }
}

static bool is_join(const StructureBlock *structure, IrBlockId block)
{
    return structure[structure[block].decided_by].join == block;
}

void opt_share_phis(IrFunction *function, DivergenceRules rules)
{
    bool has_candidate = false;
    IR_FOREACH_BLOCK (block, function)
        has_candidate |= has_partial_phi(function, block);
    if (!has_candidate)
        return;
    Arena *arena = arena_create(ir_job(function));
    const StructureBlock *structure = structure_describe(function, arena);
    Divergence divergence = divergence_analyse(function, structure, rules, arena);
    Sharing self = {.function = function,
                    .structure = structure,
                    .divergence = &divergence,
                    .arena = arena,
                    .replacement = ARENA_ZEROED(arena, IrValue, function->insts.count)};
    IR_FOREACH_BLOCK (block, function)
        if (is_join(structure, block) && has_partial_phi(function, block))
            share_at_join(&self, block);
    ir_replace_values(function, self.replacement, function->insts.count);
    IR_FOREACH_BLOCK (block, function)
        if (structure[block].role == STRUCTURE_LATCH)
            share_with_exit(&self, block);
    arena_destroy(arena);
}
