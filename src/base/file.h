/* Whole files, read into an arena. */
#pragma once

#include "base/arena.h"

/* Whether an errno value says that no file is there, and not that one could not be read. */
bool file_is_absent(int error);

/* Each returns false with the cause in errno. Pipes and devices are read to their end. */
bool file_read(Arena *arena, const char *path, const char **bytes, size_t *size);
bool file_read_descriptor(Arena *arena, int descriptor, const char **bytes, size_t *size);
