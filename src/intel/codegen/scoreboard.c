/* Runs the two analyses, and puts each wait on its instruction or on a sync before it. */
#include "intel/codegen/scoreboard.h"

#include "intel/codegen/insertion.h"

/* How many instructions early a wait may come, to save a sync. */
#define EARLIEST_WAIT 3

static const IntelSpan every_register = {0, INTEL_GRF_COUNT, UINT64_MAX};

/* Marks the targets, and returns for each instruction how many divergent regions begin there, less
 * those that end. */
static int32_t *mark_branches(const IntelCode *code, ScoreboardStep *steps, Arena *scratch)
{
    int32_t *nesting = ARENA_ZEROED(scratch, int32_t, code->insts.count + 1);
    for (uint32_t i = 0; i < code->insts.count; i++) {
        const IntelInst *inst = &code->insts.items[i].inst;
        if (!intel_is_branch(inst))
            continue;
        steps[inst->jip].is_target = true;
        if (intel_has_uip(inst))
            steps[inst->uip].is_target = true;
        if (inst->op == INTEL_IF || inst->op == INTEL_WHILE) {
            nesting[inst->op == INTEL_IF ? i : (uint32_t)inst->jip]++;
            nesting[(inst->op == INTEL_IF ? (uint32_t)inst->uip : i) + 1]--;
        }
        if (inst->op == INTEL_RET) { /* any call may be in a divergent region */
            nesting[inst->jip]++;
            nesting[i + 1]--;
        }
        if (inst->op == INTEL_WHILE || inst->op == INTEL_CALL)
            steps[i + 1].is_target = true;
    }
    return nesting;
}

static ScoreboardStep *describe_steps(const IntelCode *code, bool force, Arena *scratch)
{
    ScoreboardStep *steps = ARENA_ZEROED(scratch, ScoreboardStep, code->insts.count);
    const int32_t *nesting = mark_branches(code, steps, scratch);
    int32_t depth = 0;
    for (uint32_t i = 0; i < code->insts.count; i++) {
        const IntelInst *inst = &code->insts.items[i].inst;
        IntelFootprint *footprint = &steps[i].footprint;
        depth += nesting[i];
        steps[i].may_be_skipped = depth && !(inst->flags & INTEL_NO_MASK);
        if (intel_is_branch(inst) || inst->op == INTEL_NOP)
            continue;
        *footprint = intel_footprint(inst);
        if (force)
            footprint->written = every_register;
        if (inst->flags & INTEL_EOT) /* no reply may come after the registers are given up */
            footprint->read[2] = every_register;
    }
    return steps;
}

static void await_on(IntelInst *inst, unsigned tokens, IntelTokenUse use)
{
    inst->token = (uint8_t)trailing_zeros(tokens);
    inst->token_use = use;
}

static IntelInst sync_for(unsigned tokens, IntelTokenUse use)
{
    IntelInst sync = {
        .op = INTEL_SYNC, .lanes = 1, .flags = INTEL_NO_MASK, .src = {{.file = INTEL_ARF}}};
    if (is_power_of_two(tokens)) {
        await_on(&sync, tokens, use);
    } else {
        sync.function = use == INTEL_AWAITS_RESULT ? INTEL_SYNC_ALLWR : INTEL_SYNC_ALLRD;
        sync.src[0] = (IntelOperand){.file = INTEL_IMMEDIATE, .type = INTEL_UD, .bits = tokens};
    }
    return sync;
}

/* Puts waits that would need a sync on the arithmetic just before, and returns those left. That
 * must be as sure to run as the analysis took the wait to be. */
static unsigned await_earlier(IntelCode *code, const ScoreboardStep *steps, uint32_t index,
                              unsigned tokens, IntelTokenUse use)
{
    const IntelInst *waiter = &code->insts.items[index].inst;
    bool must_be_sure = !steps[index].may_be_skipped || intel_is_out_of_order(waiter) ||
                        intel_changes_function(waiter);
    for (uint32_t at = index; tokens && at && index - at < EARLIEST_WAIT && !steps[at].is_target;) {
        IntelInst *inst = &code->insts.items[--at].inst;
        IntelEncoding encoding = intel_ops[inst->op].encoding;
        if ((encoding != INTEL_ENCODING_ALU && encoding != INTEL_ENCODING_TERNARY) ||
            intel_is_out_of_order(inst))
            break;
        if (inst->token_use || (must_be_sure && steps[at].may_be_skipped) ||
            (use == INTEL_AWAITS_SOURCES && inst->distance))
            continue;
        await_on(inst, tokens, use);
        tokens &= tokens - 1;
    }
    return tokens;
}

/* An instruction has room for one token. With a distance too, that must be for a result. */
static void place_waits(IntelCode *code, const ScoreboardStep *steps, Arena *scratch)
{
    Insertions syncs = {0};
    for (uint32_t i = 0; i < code->insts.count; i++) {
        IntelInst *inst = &code->insts.items[i].inst;
        unsigned results = steps[i].results, sources = steps[i].sources;
        if (!intel_is_out_of_order(inst) && !intel_changes_function(inst) && results) {
            await_on(inst, results, INTEL_AWAITS_RESULT);
            results &= results - 1;
        } else if (!intel_is_out_of_order(inst) && sources && !inst->distance) {
            await_on(inst, sources, INTEL_AWAITS_SOURCES);
            sources &= sources - 1;
        }
        sources = await_earlier(code, steps, i, sources, INTEL_AWAITS_SOURCES);
        results = await_earlier(code, steps, i, results, INTEL_AWAITS_RESULT);
        if (sources)
            ARRAY_PUSH(scratch, &syncs, (Insertion){i, sync_for(sources, INTEL_AWAITS_SOURCES)});
        if (results)
            ARRAY_PUSH(scratch, &syncs, (Insertion){i, sync_for(results, INTEL_AWAITS_RESULT)});
    }
    intel_insert(code, &syncs);
}

void intel_set_scoreboard(IntelCode *code, bool force)
{
    Arena *scratch = arena_create(code->arena->job);
    ScoreboardStep *steps = describe_steps(code, force, scratch);
    intel_set_distances(code, steps, force);
    intel_find_token_waits(code, steps, scratch);
    place_waits(code, steps, scratch);
    arena_destroy(scratch);
}
