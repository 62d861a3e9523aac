/* What the decoders of printf buffers share. */
#pragma once

#include "ir/printf.h"

/* Moves past the next conversion and gives its letter, or 0 at the end of the text. */
char sim_next_conversion(const char **at, unsigned *components);

/* Appends the text, or warns that the format does not fit its arguments. */
void sim_print(Arena *arena, Buffer *out, const IrPrintfFormat *format, const uint64_t *values);
