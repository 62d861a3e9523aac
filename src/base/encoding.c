#include "base/encoding.h"

#include "base/text.h"

typedef enum TextForm {
    BYTES,
    UTF16_LITTLE_ENDIAN,
    UTF16_BIG_ENDIAN
} TextForm;

/* In UTF-16 without a mark, ASCII shows as a zero in every other byte. */
static TextForm form_of(const char *text, size_t size)
{
    bool alternates = size >= 4 && !text[0] == !text[2] && !text[1] == !text[3];
    if (text_starts_with(text, size, "\xff\xfe") || (alternates && text[0] && !text[1]))
        return UTF16_LITTLE_ENDIAN;
    if (text_starts_with(text, size, "\xfe\xff") || (alternates && !text[0] && text[1]))
        return UTF16_BIG_ENDIAN;
    return BYTES;
}

static uint32_t utf16_unit(const char *at, TextForm form)
{
    bool high_first = form == UTF16_BIG_ENDIAN;
    return (uint32_t)(uint8_t)at[!high_first] << 8 | (uint8_t)at[high_first];
}

/* Returns the character's size in bytes, or 0 if it is malformed. */
static size_t read_utf16(const char *at, size_t left, TextForm form, uint32_t *character)
{
    if (left < 2)
        return 0;
    *character = utf16_unit(at, form);
    if (*character < 0xd800 || *character > 0xdfff)
        return 2;
    uint32_t high = *character - 0xd800, low = (left < 4 ? 0 : utf16_unit(at + 2, form)) - 0xdc00;
    if (high >= 0x400 || low >= 0x400)
        return 0;
    *character = 0x10000 + (high << 10 | low);
    return 4;
}

static char *write_utf8(char *to, uint32_t character)
{
    static const uint8_t lead[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    *to++ = (char)(lead[more] | character >> 6 * more);
    while (more--)
        *to++ = (char)(0x80 | (character >> 6 * more & 0x3f));
    return to;
}

/* Not by iconv, which loads modules: a statically linked program cannot do that safely. */
static void convert(Arena *arena, const char *name, TextForm form, const char **text, size_t *size)
{
    size_t end = *size - (*size % 2 && !(*text)[*size - 1]);
    char *converted = arena_alloc(arena, end / 2 * 3 + 1), *to = converted;
    for (size_t at = 0; at < end;) {
        uint32_t character;
        size_t taken = read_utf16(*text + at, end - at, form, &character);
        if (!taken)
            job_fail(arena->job, NO_LOC, "%s starts as UTF-16, but is not that from byte %zu on",
                     name, at);
        to = write_utf8(to, character);
        at += taken;
    }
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
    TextForm form = form_of(*text, *size);
    if (form != BYTES)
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
