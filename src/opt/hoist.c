/* Loop-invariant motion, inner loops first.
 *
 * Whatever is hoisted holds a register for the whole loop. So an instruction that costs nothing
 * moves only along with one that does, and cheap work stays in blocks that seldom run. A load moves
 * if the loop can't end without running it and can't change what it reads. */
#include "opt/passes.h"

#include "opt/edit.h"
#include "opt/lower.h"

enum {
    WORTH_HOISTING_ANYWHERE = 10
};

typedef enum Motion {
    MOTION_NONE,
    MOTION_POSSIBLE,
    MOTION_CHOSEN,
} Motion;

typedef struct Hoister {
    IrFunction *function;
    Arena *scratch;
    IrBuilder builder;
    Replacements replacements;
    IrDominance dominance;
    IrLoops loops;
    AliasSet *clobbers; /* for each loop */
    uint8_t *motions;   /* for each value below `value_count` */
    uint32_t value_count;
    const uint32_t *uses; /* for each value below `counted_values` */
    uint32_t counted_values;
    U32Array possible;
} Hoister;

typedef struct LoopFacts {
    const IrLoop *loop;
    AliasSet clobbers;
    IrBlockId above_latches; /* the last block that every whole trip runs */
    IrBlockId above_exits;   /* the last that every trip runs, whole or not */
} LoopFacts;

/* Inner loops come after those around them. */
static AliasSet *find_clobbers(const IrFunction *function, const IrLoops *loops, Arena *arena)
{
    AliasSet *clobbers = ARENA_ZEROED(arena, AliasSet, loops->all.count);
    IR_FOREACH_BLOCK (block, function) {
        uint32_t loop = loops->innermost[block];
        if (!loop)
            continue;
        ARRAY_FOREACH (const IrValue, value, &ir_block(function, block)->insts)
            if (ir_op_is(ir_inst(function, *value)->op, IR_EFFECT))
                clobbers[loop] |= alias_clobbered_by(function, ir_inst(function, *value));
    }
    for (uint32_t loop = loops->all.count - 1; loop; loop--)
        clobbers[loops->all.items[loop].parent] |= clobbers[loop];
    return clobbers;
}

static LoopFacts study_loop(const Hoister *hoister, uint32_t index)
{
    const IrLoop *loop = &hoister->loops.all.items[index];
    LoopFacts facts = {.loop = loop, .clobbers = hoister->clobbers[index]};
    for (IrBlockId block = loop->header; block <= loop->last; block++) {
        const IrBlock *contents = ir_block(hoister->function, block);
        for (unsigned i = 0; i < ir_succ_count(contents); i++) {
            if (contents->succs[i] == loop->header)
                facts.above_latches =
                    ir_common_dominator(&hoister->dominance, facts.above_latches, block);
            if (contents->succs[i] == loop->header || !ir_loop_contains(loop, contents->succs[i]))
                facts.above_exits =
                    ir_common_dominator(&hoister->dominance, facts.above_exits, block);
        }
    }
    return facts;
}

static Motion motion_of(const Hoister *hoister, IrValue value)
{
    return value < hoister->value_count ? hoister->motions[value] : MOTION_NONE;
}

static bool can_move(const Hoister *hoister, const LoopFacts *facts, const IrInst *inst)
{
    const IrFunction *function = hoister->function;
    if (!ir_op_is(inst->op, IR_PURE) && inst->op != IR_LOAD)
        return false;
    IR_FOREACH_ARG (arg, inst)
        if (ir_loop_contains(facts->loop, ir_inst(function, *arg)->block) &&
            motion_of(hoister, *arg) == MOTION_NONE)
            return false;
    if (inst->op != IR_LOAD)
        return true;
    return !(inst->flags & IR_VOLATILE) &&
           ir_dominates(&hoister->dominance, inst->block, facts->above_exits) &&
           ((inst->flags & IR_INVARIANT) || !(alias_accessed_by(function, inst) & facts->clobbers));
}

static bool is_worth_moving(const Hoister *hoister, const LoopFacts *facts, const IrInst *inst)
{
    if (inst->op == IR_EXTRACT)
        return true;
    /* A constant often rides along in the next instruction, and the sum needs one more register. */
    if (inst->op == IR_ADD && ir_is_const(hoister->function, inst->args[1]) &&
        inst->args[0] < hoister->counted_values && hoister->uses[inst->args[0]] > 1)
        return false;
    unsigned cost = inst_cost(hoister->function, inst);
    /* It runs on every trip, or one test away from that. */
    bool runs_often = ir_dominates(&hoister->dominance, hoister->dominance.parent[inst->block],
                                   facts->above_latches);
    return cost >= (runs_often ? 1 : WORTH_HOISTING_ANYWHERE);
}

/* Returns whether there are any. */
static bool choose_values(Hoister *hoister, const LoopFacts *facts, uint32_t index)
{
    const IrFunction *function = hoister->function;
    hoister->possible.count = 0;
    bool any = false;
    for (IrBlockId block = facts->loop->header; block <= facts->loop->last; block++) {
        if (hoister->loops.innermost[block] != index)
            continue;
        ARRAY_FOREACH (const IrValue, value, &ir_block(function, block)->insts) {
            IrInst *inst = ir_inst(function, *value);
            replacements_mend(&hoister->replacements, inst);
            if (*value >= hoister->value_count || !can_move(hoister, facts, inst))
                continue;
            bool is_chosen = is_worth_moving(hoister, facts, inst);
            hoister->motions[*value] = is_chosen ? MOTION_CHOSEN : MOTION_POSSIBLE;
            ARRAY_PUSH(hoister->scratch, &hoister->possible, *value);
            any |= is_chosen;
        }
    }
    for (uint32_t i = hoister->possible.count; i--;)
        if (hoister->motions[hoister->possible.items[i]] == MOTION_CHOSEN)
            IR_FOREACH_ARG (arg, ir_inst(function, hoister->possible.items[i]))
                if (motion_of(hoister, *arg) == MOTION_POSSIBLE)
                    hoister->motions[*arg] = MOTION_CHOSEN;
    return any;
}

static void move_chosen(Hoister *hoister, const IrLoop *loop, IrBlockId before)
{
    IrFunction *function = hoister->function;
    IrValue jump = reopen_block(&hoister->builder, before);
    for (IrBlockId block = loop->header; block <= loop->last; block++) {
        if (&hoister->loops.all.items[hoister->loops.innermost[block]] != loop)
            continue;
        U32Array *insts = &ir_block(function, block)->insts;
        uint32_t kept = 0;
        ARRAY_FOREACH (const IrValue, value, insts) {
            if (motion_of(hoister, *value) == MOTION_CHOSEN)
                move_inst(&hoister->builder, &hoister->replacements, *value);
            else
                insts->items[kept++] = *value;
        }
        insts->count = kept;
    }
    append_inst(function, before, jump);
}

static bool hoist_from(Hoister *hoister, uint32_t index)
{
    const IrLoop *loop = &hoister->loops.all.items[index];
    IrBlockId before = block_before_loop(hoister->function, loop);
    if (!before || ir_block(hoister->function, before)->succs[1])
        return false;
    LoopFacts facts = study_loop(hoister, index);
    bool any = choose_values(hoister, &facts, index);
    if (any)
        move_chosen(hoister, loop, before);
    ARRAY_FOREACH (const IrValue, value, &hoister->possible)
        hoister->motions[*value] = MOTION_NONE;
    return any;
}

static bool hoist(IrFunction *function, bool without_rules)
{
    if (!has_cycles(function))
        return false;
    Arena *scratch = arena_create(ir_job(function));
    Hoister hoister = {.function = function,
                       .scratch = scratch,
                       .builder = ir_builder(function, scratch, true),
                       .replacements = {.arena = scratch},
                       .dominance = ir_dominance(function, scratch),
                       .uses = ir_count_uses(function, scratch),
                       .counted_values = function->insts.count,
                       .value_count = function->insts.count * 2};
    hoister.builder.without_rules = without_rules;
    hoister.motions = ARENA_ZEROED(scratch, uint8_t, hoister.value_count);
    hoister.loops = ir_loops(function, &hoister.dominance, scratch);
    hoister.clobbers = find_clobbers(function, &hoister.loops, scratch);
    bool changed = false;
    for (uint32_t index = hoister.loops.all.count - 1; index; index--)
        changed |= hoist_from(&hoister, index);
    replacements_apply(&hoister.replacements, function);
    arena_destroy(scratch);
    return changed;
}

bool opt_hoist_invariants(IrFunction *function)
{
    return hoist(function, false);
}

void opt_hoist_lowered(IrFunction *function)
{
    hoist(function, true);
}
