#include "machine/names.h"

#define MOST_LISTED_NAMES 16

static void cover_values(MachFunction *function)
{
    while (function->names.count < function->class_of.count)
        ARRAY_PUSH(function->arena, &function->names, (IrName){0});
}

static void offer(MachFunction *function, MachOperand operand, IrName name)
{
    if (operand.kind != MACH_VALUE)
        return;
    IrName *old = &function->names.items[operand.value];
    if (!old->text && (name.text || !old->loc))
        *old = name;
}

void mach_name_words(MachFunction *function, Wide words, IrName name)
{
    cover_values(function);
    offer(function, words.low, name);
    offer(function, words.high, name);
}

static void spread_through(MachFunction *function, const MachInst *inst)
{
    if (inst->op == MACH_COPY || inst->op <= MACH_PHYSICAL_PHI) {
        MACH_FOREACH_USE (use, inst) {
            offer(function, inst->operands[0], function->names.items[use->value]);
            offer(function, *use, mach_name_of(function, inst->operands[0].value));
        }
    }
    MACH_FOREACH_DEF (def, inst)
        offer(function, *def, (IrName){.loc = inst->loc});
}

void mach_spread_names(MachFunction *function)
{
    cover_values(function);
    /* The second sweep takes on what came round a back edge. */
    for (unsigned sweep = 0; sweep < 2; sweep++) {
        ARRAY_FOREACH (MachBlock, block, &function->blocks) {
            MACH_FOREACH_PHI (phi, block)
                spread_through(function, phi);
            MACH_FOREACH_INST (inst, block)
                spread_through(function, inst);
        }
    }
}

const char *mach_defined_names(Arena *arena, const MachFunction *function, const MachInst *inst)
{
    const char *names[MOST_LISTED_NAMES], *named = NULL;
    unsigned count = 0;
    bool differ = false;
    MACH_FOREACH_DEF (def, inst) {
        const char *name = mach_name_of(function, def->value).text;
        named = named ? named : name;
        differ |= name && strcmp(name, named) != 0;
        if (count < MOST_LISTED_NAMES)
            names[count] = name ? name : "_";
        count++;
    }
    if (!differ || count > MOST_LISTED_NAMES)
        return differ ? NULL : named;
    Buffer list = {.arena = arena};
    for (unsigned i = 0; i < count; i++)
        buffer_printf(&list, "%s%s", i ? ", " : "", names[i]);
    return buffer_string(&list);
}
