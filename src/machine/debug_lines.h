/* The DWARF 4 sections of -g: for each kernel a line table, and the compile unit by which other
 * tools find it. */
#pragma once

#include "machine/backend.h"

typedef struct DebugSections {
    Buffer line, info, abbrev;
    U32Array line_addresses, info_addresses; /* where each kernel's stands, for relocating it */
} DebugSections;

static inline DebugSections debug_sections_create(Arena *arena)
{
    return (DebugSections){.line.arena = arena, .info.arena = arena, .abbrev.arena = arena};
}

/* The kernel must have a trace. */
void debug_sections_add(DebugSections *sections, const CompiledKernel *kernel, uint64_t address);
