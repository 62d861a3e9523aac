/* All that is known of one kernel: what its binary shows, and what its compile traced, if we were
 * the compiler. */
#pragma once

#include "inspect/live_registers.h"
#include "machine/trace.h"
#include "sim/binary.h"

typedef struct Subject {
    const char *name;
    const Binary *binary;
    const SourceMap *sources;
    const KernelTrace *const *traces; /* null, or one for each kernel */
} Subject;

typedef struct Inspection {
    const Subject *subject;
    const BinaryKernel *kernel;
    const KernelTrace *trace; /* or null */
    KernelCode code;
    LiveRegisters live;
} Inspection;

Inspection inspection_create(Arena *arena, const Subject *subject, uint32_t kernel);

/* Of a line of the code. A place from a binary's line table has no text. */
SourcePosition inspection_place(const Inspection *inspection, uint32_t line);
const char *inspection_names(const Inspection *inspection, uint32_t line);
