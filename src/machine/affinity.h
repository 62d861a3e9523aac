/* Which registers would save a copy. Nothing here binds assignment; it only hints.
 *
 * Values joined by phis, by copies and by ties make a web, which would best stay in one register.
 * A web may also have a place in the first window that reads one of its values. */
#pragma once

#include "machine/machine.h"

typedef struct WindowWish {
    const MachOperand *operands;
    uint16_t size;
    uint16_t base; /* where it was last planned, or MACH_NO_REG */
} WindowWish;

typedef struct Web {
    MachValue parent; /* itself for the value that stands for the web; the rest is only set there */
    uint32_t window;  /* index of a wish, or 0 */
    uint16_t index;   /* in that window */
    uint16_t reg;     /* the last one that a value of the web got, or MACH_NO_REG */
} Web;

typedef struct Affinity {
    Web *webs; /* for each value */
    ARRAY(WindowWish) windows;
    /* Null without calls. A web that lives across one had best lie above all that calls clobber. */
    bool *crosses_call;
    MachDemand clobbered;
} Affinity;

/* Needs the kill flags. */
Affinity affinity_create(const MachFunction *function, Arena *arena);

static inline Web *affinity_web(const Affinity *affinity, MachValue value)
{
    Web *webs = affinity->webs;
    while (webs[value].parent != value)
        value = webs[value].parent = webs[webs[value].parent].parent;
    return &webs[value];
}

/* The lowest register in which a value would not have to move out of a call's way. */
static inline unsigned affinity_floor(const Affinity *affinity, const MachFunction *function,
                                      MachValue value)
{
    return affinity->crosses_call && affinity->crosses_call[affinity_web(affinity, value)->parent]
               ? affinity->clobbered.of[mach_class_of(function, value)]
               : 0;
}

/* The dying use whose register the instruction's first definition must or should take, or null. */
static inline const MachOperand *mach_reused_operand(const MachFunction *function,
                                                     const MachInst *inst)
{
    MACH_FOREACH_USE (use, inst)
        if ((inst->op == MACH_COPY || (use->constraints & (MACH_TIED | MACH_REUSE))) && use->kill &&
            !use->held &&
            mach_class_of(function, use->value) == mach_class_of(function, inst->operands[0].value))
            return use;
    return NULL;
}
