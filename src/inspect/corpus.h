/* The folder of programs that `cruller exec --dump` gathers. docs/opencl.md has the format. */
#pragma once

#include "base/array.h"

#define CORPUS_ENDING ".program"

typedef struct CorpusProgram {
    const char *source;  /* its path */
    StringArray options; /* followed by a null, as Arguments wants */
} CorpusProgram;

/* The paths in the folder but hidden ones, sorted. Each function here fails the job on any error.
 */
StringArray corpus_list(Arena *arena, const char *folder);

CorpusProgram corpus_read(Arena *arena, const char *manifest);

/* Saves a program, unless it is there already. Several processes may add to a folder at once. */
void corpus_add(Arena *arena, const char *folder, const char *source, size_t size,
                const StringArray *options);
