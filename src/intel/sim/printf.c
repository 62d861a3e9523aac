/* Decodes a printf buffer as Intel's runtime does. A record is its format's address and then, for
 * each conversion, a word for the type, one for a vector's length, and the values, padded to a word
 * for each. */
#include "intel/sim/thread.h"

#include "sim/printf_text.h"

enum {
    TYPE_STRING = 5,
    TYPE_FIRST_VECTOR = 9,
};

typedef struct Decoder {
    Arena *arena;
    const SimMemory *memory;
    ByteSpan unread;
    bool is_cut_short;
    ARRAY(uint64_t) values;
} Decoder;

static uint64_t take(Decoder *decoder, unsigned size)
{
    ByteSpan unread = decoder->unread;
    decoder->is_cut_short |= unread.size < size;
    if (decoder->is_cut_short)
        return 0;
    decoder->unread = (ByteSpan){unread.bytes + size, unread.size - size};
    return load_bytes(unread.bytes, size);
}

/* Null if no string is there. */
static const char *take_string(Decoder *decoder)
{
    uint64_t address = take(decoder, 8);
    const SimRegion *region = sim_region_at(decoder->memory, address);
    const char *text = (const char *)sim_readable(decoder->memory, address, 1);
    return text && memchr(text, 0, region->size - (address - region->address)) ? text : NULL;
}

static bool take_argument(Decoder *decoder, IrPrintfArg *arg)
{
    /* char, short, int, float, string, long, pointer, double; vectors of the six numbers. */
    static const uint8_t sizes[] = {0, 1, 2, 4, 4, 8, 8, 8, 8, 1, 2, 4, 8, 4, 8};
    uint64_t type = take(decoder, 4);
    if (type == TYPE_STRING)
        return (arg->string = take_string(decoder)) != NULL;
    uint64_t components = type >= TYPE_FIRST_VECTOR ? take(decoder, 4) : 1;
    if (!type || type >= COUNT_OF(sizes) || components > 16)
        return false;
    *arg = (IrPrintfArg){.type = ir_type_of_bytes(sizes[type]), .components = components};
    for (unsigned i = 0; i < components; i++) {
        uint64_t value = take(decoder, sizes[type]);
        ARRAY_PUSH(decoder->arena, &decoder->values, value);
    }
    for (size_t size = components * sizes[type]; size < 4 * components; size++)
        take(decoder, 1);
    return !decoder->is_cut_short;
}

static bool print_record(Decoder *decoder, Buffer *out)
{
    IrPrintfFormat format = {.text = take_string(decoder)};
    unsigned components;
    decoder->values.count = 0;
    if (!format.text)
        return false;
    for (const char *at = format.text; sim_next_conversion(&at, &components);) {
        IrPrintfArg arg = {0};
        if (!take_argument(decoder, &arg))
            return false;
        ARRAY_PUSH(decoder->arena, &format.args, arg);
    }
    sim_print(decoder->arena, out, &format, decoder->values.items);
    return true;
}

void intel_decode_printf(Arena *arena, const SimMemory *memory, ByteSpan records, Buffer *out)
{
    Decoder decoder = {.arena = arena, .memory = memory, .unread = records};
    while (decoder.unread.size)
        if (!print_record(&decoder, out)) {
            diagnose(&arena->job->diagnostics, SEVERITY_WARNING, NO_LOC,
                     "the printf buffer is full, or has a malformed record; the rest is lost");
            return;
        }
}
