/* What the Intel tests share: iga64 and ocloc as the reference, and code written as their text. */
#pragma once

#include "intel/codegen/code.h"
#include "unit/support.h"

typedef struct TestChip {
    const char *name, *iga, *device;
} TestChip;

extern const TestChip test_chips[INTEL_GENERATION_COUNT];

const IntelChip *chip_of(IntelGeneration generation);

/* The bytes that a shell command writes to the file "$out", given `input` in the file "$in". It
 * must succeed, and say nothing. */
Buffer run_on_files(Arena *arena, const char *command, const char *input);

Buffer iga_assemble(Arena *arena, IntelGeneration generation, const char *options,
                    const char *text);

typedef struct Decoded {
    ARRAY(IntelInst) insts;
    U32Array offsets;
} Decoded;

/* Up to the end, or the zeroes that pad it. */
Decoded decode_all(Arena *arena, IntelGeneration generation, Buffer bytes);

/* Each instruction on a line, after its label. */
char *listing_of(Arena *arena, IntelGeneration generation, const Decoded *decoded);

/* Assembled by iga64, with indices for the branches' targets. */
IntelCode code_of(Arena *arena, IntelGeneration generation, const char *text);
