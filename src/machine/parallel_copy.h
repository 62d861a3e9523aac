/* Orders a parallel copy into single moves and exchanges, across all classes at once. */
#pragma once

#include "machine/machine.h"

typedef struct CopyStep {
    MachOperand to, from;
    bool exchange;
    SourceLoc loc;
} CopyStep;

typedef struct CopyOrderer {
    const MachFunction *function;
    Arena *arena;
    uint32_t first_place[MACH_MAX_CLASSES]; /* registers of all classes are numbered together */
    uint32_t *readers, *writer;             /* for each; zero between copies */
    ARRAY(CopyStep) steps;
} CopyOrderer;

/* For a function that has its registers. */
CopyOrderer copy_orderer_create(const MachFunction *function, Arena *arena);

/* Fills `steps` for a MACH_COPY, MACH_MOVES or MACH_EDGE. What is dead, undefined or already in
 * place takes no step. */
void copy_orderer_order(CopyOrderer *orderer, const MachInst *copy);
