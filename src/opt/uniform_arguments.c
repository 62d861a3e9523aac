/* Arguments travel in per-lane registers. Where every call passes a uniform one, the routine reads
 * it from the first lane, and so knows that it is uniform too. */
#include "opt/lower_calls.h"

#include "opt/edit.h"

static void read_from_first_lane(IrFunction *routine, const bool *is_per_lane, Arena *scratch)
{
    U32Array rest = ir_block(routine, IR_ENTRY_BLOCK)->insts;
    U32Array reads = {0};
    Replacements replacements = {.arena = scratch};
    for (uint32_t i = 0; i < routine->params.count; i++) {
        if (is_per_lane[i])
            continue;
        IrInst read = {
            .op = IR_FIRST_LANE, .type = IR_B32, .width = 1, .arg_count = 1, .loc = routine->loc};
        ARRAY_PUSH(scratch, &reads, ir_add_inst(routine, &read, &routine->params.items[i]));
        replacements_add(&replacements, routine, routine->params.items[i], ARRAY_LAST(&reads));
    }
    replacements_apply(&replacements, routine);
    ir_block(routine, IR_ENTRY_BLOCK)->insts = (U32Array){0};
    ARRAY_FOREACH (const IrValue, read, &reads)
        append_inst(routine, IR_ENTRY_BLOCK, *read);
    ARRAY_FOREACH (const IrValue, value, &rest)
        append_inst(routine, IR_ENTRY_BLOCK, *value);
}

static void note_calls(const IrFunction *caller, DivergenceRules rules, bool **is_per_lane,
                       Arena *scratch)
{
    Divergence divergence =
        divergence_analyse(caller, structure_describe(caller, scratch), rules, scratch);
    IR_FOREACH_BLOCK (block, caller) {
        ARRAY_FOREACH (const IrValue, value, &ir_block(caller, block)->insts) {
            const IrInst *inst = ir_inst(caller, *value);
            for (uint32_t i = 0; inst->op == IR_CALL && i < inst->arg_count; i++)
                is_per_lane[inst->index][i] |= is_divergent(&divergence, ir_args(inst)[i]);
        }
    }
}

void opt_find_uniform_arguments(IrFunctions functions, DivergenceRules rules)
{
    Arena *scratch = arena_create(ir_job(functions.items[0]));
    bool **is_per_lane = ARENA_UNINIT(scratch, bool *, functions.count);
    for (uint32_t i = 0; i < functions.count; i++)
        is_per_lane[i] = ARENA_ZEROED(scratch, bool, functions.items[i]->params.count);
    for (uint32_t i = functions.count; i--;) {
        if (!functions.items[i]->kernel)
            read_from_first_lane(functions.items[i], is_per_lane[i], scratch);
        if (i)
            note_calls(functions.items[i], rules, is_per_lane, scratch);
    }
    arena_destroy(scratch);
}
