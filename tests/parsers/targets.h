/* What libFuzzer drives: each parser, and all that works on what it has read.
 *
 * A target runs in a job that may fail, as bad input should make it. Where an input can be taken in
 * several ways its size picks one, so a saved input is a plain file that `cruller` takes too. */
#pragma once

#include "sim/binary.h"

typedef struct Input {
    const char *bytes;
    size_t size;
    const char *way; /* set by the target: the options that repeat what it did */
} Input;

typedef void FuzzTarget(Arena *arena, Input *input);

FuzzTarget fuzz_source, fuzz_binary, fuzz_data, fuzz_statistics;
