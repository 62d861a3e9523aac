#include "base/text.h"

#include <locale.h>
#include <stdlib.h>

double text_to_float(Job *job, const char *text, const char **end, bool is_single)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        job_out_of_memory(job);
    double value =
        is_single ? strtof_l(text, (char **)end, plain) : strtod_l(text, (char **)end, plain);
    freelocale(plain);
    return value;
}

void append_escaped(Buffer *out, const char *chars, size_t length)
{
    for (size_t at = 0; at < length; at++) {
        if (chars[at] == '\n') {
            buffer_puts(out, "\\n");
            continue;
        }
        if (chars[at] == '"' || chars[at] == '\\')
            buffer_putc(out, '\\');
        buffer_putc(out, chars[at]);
    }
}
