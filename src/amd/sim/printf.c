/* Decodes a printf buffer as AMD's runtime does. A record is a format's number and then its
 * arguments. The metadata gives each format as "number:count:size:...:size:text". */
#include "amd/sim/wave.h"
#include "sim/printf_text.h"

#include <stdlib.h>

typedef struct RecordFormat {
    U32Array sizes;
    const char *text;
} RecordFormat;

static bool read_field(const char **at, uint32_t *value)
{
    char *end;
    unsigned long number = strtoul(*at, &end, 10);
    if (end == *at || *end != ':' || number > UINT32_MAX)
        return false;
    *value = (uint32_t)number;
    *at = end + 1;
    return true;
}

/* LLVM escapes control characters as C does, and a colon as \72. */
static const char *unescape(Arena *arena, const char *at)
{
    static const char letters[] = "abfnrv", controls[] = "\a\b\f\n\r\v";
    Buffer text = {.arena = arena};
    for (; *at; at++) {
        const char *letter = *at == '\\' && at[1] ? strchr(letters, at[1]) : NULL;
        if (letter) {
            buffer_putc(&text, controls[letter - letters]);
            at++;
        } else if (!strncmp(at, "\\72", 3)) {
            buffer_putc(&text, ':');
            at += 2;
        } else {
            buffer_putc(&text, *at);
        }
    }
    return buffer_string(&text);
}

static bool find_format(Arena *arena, const CodeObject *object, uint32_t wanted,
                        RecordFormat *format)
{
    for (uint32_t i = 0; i < object->printf_formats.count; i++) {
        const char *at = object->printf_formats.items[i];
        uint32_t number, count, size;
        if (!read_field(&at, &number) || number != wanted || !read_field(&at, &count))
            continue;
        while (format->sizes.count < count && read_field(&at, &size))
            ARRAY_PUSH(arena, &format->sizes, size);
        format->text = unescape(arena, at);
        return format->sizes.count == count;
    }
    return false;
}

typedef ARRAY(uint64_t) Values;

static bool read_argument(Arena *arena, const char **text, ByteSpan data, IrPrintfArg *arg,
                          Values *values)
{
    unsigned components = 1;
    char letter = sim_next_conversion(text, &components);
    if (letter == 's') {
        arg->string = arena_string(arena, (const char *)data.bytes, data.size);
        return true;
    }
    size_t size = components ? data.size / (components == 3 ? 4 : components) : 0;
    bool is_float = letter && strchr("aAeEfFgG", letter);
    if (!letter || components > 16 || !is_power_of_two(size) || size > 8 || (is_float && size < 2))
        return false;
    *arg = (IrPrintfArg){.type = ir_type_of_bytes(size), .components = components};
    for (unsigned i = 0; i < components; i++) {
        uint64_t value = 0;
        memcpy(&value, data.bytes + i * size, size);
        ARRAY_PUSH(arena, values, value);
    }
    return true;
}

/* Gives the record's size, or 0 if it makes no sense. */
static size_t print_record(Arena *arena, const CodeObject *object, ByteSpan record, Buffer *out)
{
    RecordFormat recorded = {0};
    uint32_t number;
    size_t at = sizeof number;
    if (record.size < at)
        return 0;
    memcpy(&number, record.bytes, at);
    if (!find_format(arena, object, number, &recorded))
        return 0;

    IrPrintfFormat format = {.text = recorded.text};
    const char *unread = recorded.text;
    Values values = {0};
    bool understood = true;
    ARRAY_FOREACH (const uint32_t, size, &recorded.sizes) {
        IrPrintfArg arg = {0};
        if (*size > record.size - at)
            return 0;
        /* Arguments that no conversion takes are ignored. */
        understood =
            understood &&
            read_argument(arena, &unread, (ByteSpan){record.bytes + at, *size}, &arg, &values);
        if (understood)
            ARRAY_PUSH(arena, &format.args, arg);
        at += *size;
    }
    sim_print(arena, out, &format, values.items);
    return at;
}

void printf_buffer_decode(Arena *arena, const CodeObject *object, ByteSpan records, Buffer *out)
{
    while (records.size) {
        size_t size = print_record(arena, object, records, out);
        if (!size)
            job_fail(arena->job, NO_LOC, "the kernel left a malformed record in its printf buffer");
        records = (ByteSpan){records.bytes + size, records.size - size};
    }
}
