/* The state that assign.c and windows.c share. */
#pragma once

#include "base/bitset.h"
#include "machine/affinity.h"

typedef struct RegisterFile {
    const MachClass *class;
    uint32_t count;    /* all registers */
    uint32_t limit;    /* those open to any value: the budget */
    uint32_t latest;   /* the register of the last definition */
    MachValue *holder; /* for each register, or 0 */
    uint64_t *free;
    uint64_t *promised; /* kept, if others will do, for a window's other parts or a loop's phi */
} RegisterFile;

typedef struct Move {
    MachValue value;
    uint16_t from, to;
} Move;

typedef struct Assigner {
    MachFunction *function;
    Arena *scratch;
    RegisterFile files[MACH_MAX_CLASSES];
    uint16_t *reg_of; /* for each value; stale once it is dead */
    Affinity affinity;
    ARRAY(Move) moves; /* to be made at once, before the current instruction or on the edge */
} Assigner;

static inline RegisterFile *file_of(Assigner *assigner, MachValue value)
{
    return &assigner->files[mach_class_of(assigner->function, value)];
}

static inline void file_occupy(RegisterFile *file, unsigned reg, MachValue value)
{
    file->holder[reg] = value;
    bitset_remove(file->free, reg);
}

static inline void file_release(RegisterFile *file, unsigned reg)
{
    file->holder[reg] = 0;
    bitset_add(file->free, reg);
}

static inline void assigner_place(Assigner *assigner, RegisterFile *file, MachValue value,
                                  unsigned reg)
{
    file_occupy(file, reg, value);
    assigner->reg_of[value] = (uint16_t)reg;
}

/* Where a value's web would like it, or MACH_NO_REG. The register may be taken. */
unsigned assigner_hint(Assigner *assigner, MachValue value);

/* Finds a place for each window of the instruction, and sets `reg` on their operands. Adds the
 * moves that bring the uses there and clear the way for the definitions, and updates the files for
 * them. A use may get a passing copy, which holds its register without being the value's home. */
void assigner_place_windows(Assigner *assigner, MachInst *inst);
