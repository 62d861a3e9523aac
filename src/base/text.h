/* Characters and strings, the same in every locale. */
#pragma once

#include "base/buffer.h"

/* Of a hexadecimal digit; 16 for any other character. */
static inline unsigned digit_value(char character)
{
    if (character >= '0' && character <= '9')
        return (unsigned)(character - '0');
    unsigned letter = (unsigned)((character | 0x20) - 'a');
    return letter < 6 ? letter + 10 : 16;
}

static inline bool text_is_space(char character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

static inline bool text_starts_with(const char *text, size_t size, const char *prefix)
{
    return size >= strlen(prefix) && !memcmp(text, prefix, strlen(prefix));
}

/* strtod(), or strtof() for a single-precision result. */
double text_to_float(Job *job, const char *text, const char **end, bool is_single);

/* Appends `chars` as the inside of a quoted string. */
void append_escaped(Buffer *out, const char *chars, size_t length);

/* Appends `chars` with a space for each control character, so that they stay on their line. */
void append_printable(Buffer *out, const char *chars, size_t length);

/* Appends `file:line`, and then the start of that line's text if it is known. */
void append_source_line(Buffer *out, SourcePosition position);
