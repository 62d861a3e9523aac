/* Which registers of a finished kernel hold a value at each instruction.
 *
 * A register is live as an instruction starts if some part of it may have been written and may yet
 * be read. A partial write ends no life, and asking for an earlier write keeps it from reaching
 * back to the kernel's start. */
#pragma once

#include "base/bitset.h"
#include "base/buffer.h"
#include "sim/kernel_code.h"

typedef struct FilePressure {
    uint32_t first;   /* registers of all files are numbered in one sequence */
    uint16_t *counts; /* for each line */
    uint32_t peak, peak_line;
} FilePressure;

typedef struct LiveRegisters {
    FilePressure files[CODE_MAX_FILES];
    uint32_t register_count;
    uint64_t *sets;
} LiveRegisters;

LiveRegisters live_registers_find(Arena *arena, const KernelCode *code);

static inline uint64_t *live_registers_at(const LiveRegisters *live, uint32_t line)
{
    return live->sets + line * bitset_words(live->register_count);
}

/* The listing of `cruller disasm --live`. */
void live_registers_print(Buffer *out, const char *kernel, const KernelCode *code);
