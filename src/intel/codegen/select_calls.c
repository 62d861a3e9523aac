/* Calls, as machine/calls.h describes them. The hardware keeps the mask of the lanes that call. */
#include "intel/codegen/selector.h"
#include "machine/calls.h"

static const Word *argument_words(IntelSelector *sel, const IrInst *inst)
{
    Word *words = ARENA_UNINIT(sel->scratch, Word, inst->arg_count);
    for (uint32_t i = 0; i < inst->arg_count; i++)
        words[i] = pick_word(sel, ir_args(inst)[i]);
    return words;
}

uint32_t pick_call(IntelSelector *sel, const IrInst *call)
{
    Word results[UINT8_MAX];
    mach_add_call(sel->function, sel->block, call, INTEL_CLASS_LANE, argument_words(sel, call),
                  results);
    uint32_t first = sel->components.count;
    for (unsigned i = 0; i < ir_result_count(ir_callee(sel->ir, call)); i++)
        ARRAY_PUSH(sel->scratch, &sel->components, (IntelComponent){.value = narrow(results[i])});
    return first;
}

void pick_enter_routine(IntelSelector *sel)
{
    uint32_t count = sel->ir->params.count;
    Word *words = ARENA_UNINIT(sel->scratch, Word, count);
    for (uint32_t i = 0; i < count; i++) {
        words[i] = mach_new_value(sel->function, INTEL_CLASS_LANE);
        sel->values[sel->ir->params.items[i]] = narrow(words[i]);
    }
    mach_add_routine_entry(sel->function, words, count, 0);
    sel->divergent_depth = 1; /* as its call may be */
}

void pick_return(IntelSelector *sel, const IrInst *inst)
{
    if (sel->ir->kernel)
        pick_append(sel, INTEL_END, 0, 0)->flags = MACH_KEEP | MACH_PINNED;
    else
        mach_add_return(sel->function, sel->block, inst->loc, INTEL_CLASS_LANE,
                        argument_words(sel, inst), inst->arg_count, 0);
}
