/* Adds instructions to finished code, and keeps its branches right. */
#pragma once

#include "intel/codegen/code.h"

typedef struct Insertion {
    uint32_t before;
    IntelInst inst;
} Insertion;

/* In the order of the code. */
typedef ARRAY(Insertion) Insertions;

/* A branch to an instruction comes to what was put before it, but a break keeps to its while. */
void intel_insert(IntelCode *code, const Insertions *insertions);
