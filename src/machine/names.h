/* The source variables behind machine values. Selection hands over the IR's names, and they spread
 * from there to the copies, phis and spill slots that later passes add. */
#pragma once

#include "machine/words.h"

static inline IrName mach_name_of(const MachFunction *function, MachValue value)
{
    return value < function->names.count ? function->names.items[value] : (IrName){0};
}

void mach_name_words(MachFunction *function, Wide words, IrName name);

/* Afterwards a value of no variable has, as its name's `loc`, the place where it is computed. */
void mach_spread_names(MachFunction *function);

/* The variables that an instruction defines: one name if they all agree, or else one for each
 * register, separated by ", " and with "_" for a temporary. Null if there is none. */
const char *mach_defined_names(Arena *arena, const MachFunction *function, const MachInst *inst);
