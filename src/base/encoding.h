/* Text files as people save them, brought to the one form that every reader takes. */
#pragma once

#include "base/arena.h"

/* Leaves UTF-8 (or whatever single bytes the file had) with LF line ends, and with no byte-order
 * mark or trailing NUL. Text that is so already is not copied. Broken UTF-16 fails the job. */
void text_decode(Arena *arena, const char *name, const char **text, size_t *size);
