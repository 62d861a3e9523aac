#include "base/text.h"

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
