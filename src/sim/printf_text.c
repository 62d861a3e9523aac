#include "sim/printf_text.h"

#include <stdlib.h>

char sim_next_conversion(const char **at, unsigned *components)
{
    while ((*at = strchr(*at, '%')) && (*at)[1] == '%')
        *at += 2;
    if (!*at)
        return 0;
    size_t length = 1 + strspn(*at + 1, "-+ #.0123456789vhl");
    const char *vector = memchr(*at, 'v', length);
    *components = vector ? (unsigned)strtoul(vector + 1, NULL, 10) : 1;
    *at += length;
    return **at;
}

void sim_print(Arena *arena, Buffer *out, const IrPrintfFormat *format, const uint64_t *values)
{
    if (!ir_format_printf(out, format, values))
        diagnose(&arena->job->diagnostics, SEVERITY_WARNING, NO_LOC,
                 "the printf format \"%s\" does not fit its arguments", format->text);
}
