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

void append_printable(Buffer *out, const char *chars, size_t length)
{
    for (const char *end = chars + length; chars != end; chars++)
        buffer_putc(out, (char)((unsigned char)*chars < ' ' || *chars == 0x7f ? ' ' : *chars));
}

void append_source_line(Buffer *out, SourcePosition position)
{
    enum {
        MOST_SHOWN = 100
    };
    const char *text = position.line_text;
    size_t length = position.line_length;
    for (; length && (*text == ' ' || *text == '\t'); length--)
        text++;
    size_t shown = MIN(length, (size_t)MOST_SHOWN);
    while (shown && shown < length && (text[shown] & 0xc0) == 0x80)
        shown--;
    append_printable(out, position.file, strlen(position.file));
    buffer_printf(out, ":%u%s", position.line, length ? ": " : "");
    if (length)
        append_printable(out, text, shown);
    buffer_puts(out, shown < length ? "..." : "");
}
