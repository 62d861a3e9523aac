/* Calls, as machine/calls.h describes them. The return address arrives in s[0:1]. */
#include "amd/codegen/selector.h"
#include "machine/calls.h"

#define LINK_WORDS 2

/* With room for the link after them. */
static Word *argument_words(Selector *sel, const IrInst *inst)
{
    Word *words = ARENA_UNINIT(sel->scratch, Word, inst->arg_count + LINK_WORDS);
    for (uint32_t i = 0; i < inst->arg_count; i++)
        words[i] = sel_value(sel, ir_args(inst)[i]).low;
    return words;
}

/* Any callee may use VCC. Saying so just before the call, and not on it, lets a callee have all of
 * its caller's other SGPRs. */
static void vacate_vcc(Selector *sel)
{
    MachInst *inst = sel_append(sel, AMD_NO_OP, amd_mask_dwords(sel->chip), 0);
    inst->op = MACH_ENTRY;
    inst->flags = MACH_KEEP | MACH_PINNED;
    for (unsigned i = 0; i < inst->def_count; i++)
        inst->operands[i] = mach_at(mach_new_value(sel->function, AMD_CLASS_SGPR),
                                    i ? MACH_FOLLOWS : MACH_FIXED, AMD_VCC + i);
}

uint32_t sel_call(Selector *sel, const IrInst *call)
{
    Word *args = argument_words(sel, call), results[UINT8_MAX];
    for (uint32_t i = 0; i < call->arg_count; i++)
        if (!sel_is_vgpr(sel, args[i]))
            args[i] = sel_copy(sel, AMD_CLASS_VGPR, args[i]);
    if (!ir_callee(sel->ir, call)->is_quiet)
        sel_before_global_write(sel);
    vacate_vcc(sel);
    mach_add_call(sel->function, sel->block, call, AMD_CLASS_VGPR, args, results);
    memset(sel->recent_copies, 0, sizeof sel->recent_copies);

    uint32_t first = sel->components.count;
    for (unsigned i = 0; i < sel_last(sel)->def_count; i++)
        ARRAY_PUSH(sel->scratch, &sel->components, (Component){.value = narrow(results[i])});
    return first;
}

void sel_enter_routine(Selector *sel)
{
    uint32_t count = sel->ir->params.count;
    Word *words = ARENA_UNINIT(sel->scratch, Word, count + LINK_WORDS);
    for (uint32_t i = 0; i < count + LINK_WORDS; i++)
        words[i] = mach_new_value(sel->function, i < count ? AMD_CLASS_VGPR : AMD_CLASS_SGPR);
    for (uint32_t i = 0; i < count; i++)
        sel->values[sel->ir->params.items[i]] = narrow(words[i]);
    sel->link = (Wide){words[count], words[count + 1]};
    mach_add_routine_entry(sel->function, words, count, LINK_WORDS);
}

void sel_return(Selector *sel, const IrInst *inst)
{
    if (sel->ir->kernel) {
        sel_pinned(sel, AMD_S_ENDPGM, 0);
        return;
    }
    Word *words = argument_words(sel, inst);
    words[inst->arg_count] = sel->link.low;
    words[inst->arg_count + 1] = sel->link.high;
    mach_add_return(sel->function, sel->block, inst->loc, AMD_CLASS_VGPR, words, inst->arg_count,
                    LINK_WORDS);
}
