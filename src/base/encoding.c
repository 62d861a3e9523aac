#include "base/encoding.h"

#include "base/text.h"

#include <errno.h>
#include <iconv.h>

/* Null for text that is not UTF-16. Without a mark, ASCII shows as a zero in every other byte. */
static const char *utf16_form(const char *text, size_t size)
{
    bool alternates = size >= 4 && !text[0] == !text[2] && !text[1] == !text[3];
    if (text_starts_with(text, size, "\xff\xfe") || (alternates && text[0] && !text[1]))
        return "UTF-16LE";
    if (text_starts_with(text, size, "\xfe\xff") || (alternates && !text[0] && text[1]))
        return "UTF-16BE";
    return NULL;
}

static void convert(Arena *arena, const char *name, const char *form, const char **text,
                    size_t *size)
{
    size_t left = *size - (*size % 2 && !(*text)[*size - 1]), room = left / 2 * 3;
    char *from = (char *)*text, *converted = arena_alloc(arena, room + 1), *to = converted;
    iconv_t converter = iconv_open("UTF-8", form);
    bool is_open = (intptr_t)converter != -1;
    if (!is_open && errno == ENOMEM)
        job_out_of_memory(arena->job);
    if (!is_open)
        job_fail(arena->job, NO_LOC, "%s is in UTF-16; save it as UTF-8", name);
    iconv(converter, &from, &left, &to, &room);
    iconv_close(converter);
    if (left)
        job_fail(arena->job, NO_LOC, "%s starts as UTF-16, but is not that from byte %zu on", name,
                 (size_t)(from - *text));
    *text = converted;
    *size = (size_t)(to - converted);
}

static void unify_line_ends(Arena *arena, const char **text, size_t *size)
{
    char *copy = arena_alloc(arena, *size), *to = copy;
    for (const char *at = *text, *end = at + *size; at < end; at++) {
        *to++ = (char)(*at == '\r' ? '\n' : *at);
        at += *at == '\r' && at + 1 < end && at[1] == '\n';
    }
    *text = copy;
    *size = (size_t)(to - copy);
}

void text_decode(Arena *arena, const char *name, const char **text, size_t *size)
{
    static const char mark[] = "\xef\xbb\xbf";
    const char *form = utf16_form(*text, *size);
    if (form)
        convert(arena, name, form, text, size);
    while (text_starts_with(*text, *size, mark)) {
        *text += strlen(mark);
        *size -= strlen(mark);
    }
    /* Host programs often count the terminator in a source's length. */
    while (*size && !(*text)[*size - 1])
        --*size;
    if (*size && memchr(*text, '\r', *size))
        unify_line_ends(arena, text, size);
}
