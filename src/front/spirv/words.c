/* Instructions, strings, names and decorations, and messages that say where a fault is. */
#include "front/spirv/reader.h"

#include "base/buffer.h"

/* " NUMBER:NAME" for each enumerator. */
static const char enumerators[] =
#include "generated/spirv_names.inc"
    " ";

const char *spv_enum_name(const Reader *reader, const char *enumeration, uint32_t number)
{
    const char *key = arena_printf(reader->arena, " %u:%s", number, enumeration);
    const char *name = strstr(enumerators, key);
    /* One enumeration's name may start another's, but each enumerator starts a new word. */
    while (name && name[strlen(key)] >= 'a')
        name = strstr(name + 1, key);
    if (!name)
        return arena_printf(reader->arena, "%u", number);
    name += strlen(key);
    return arena_string(reader->arena, name, strcspn(name, " "));
}

void spv_fail(const Reader *reader, const char *format, ...)
{
    Buffer message = {.arena = reader->arena};
    if (reader->inst.at) {
        const char *op = spv_enum_name(reader, "Op", reader->inst.op);
        buffer_printf(&message, "%s%s at byte 0x%zx: ", *op <= '9' ? "opcode " : "Op", op,
                      reader->inst.at * sizeof(uint32_t));
    }
    va_list args;
    va_start(args, format);
    buffer_vprintf(&message, format, args);
    va_end(args);
    job_fail(reader->job, NO_LOC, "%s: %s", reader->name, buffer_string(&message));
}

void spv_refuse(const Reader *reader, const char *what, const char *enumeration, uint32_t number)
{
    spv_fail(reader, "the %s %s is not supported", what,
             spv_enum_name(reader, enumeration, number));
}

uint32_t spv_seek(Reader *reader, uint32_t at)
{
    spv_require(reader, at < reader->word_count, "the module is cut short after this");
    uint32_t first = reader->words[at], count = first >> SpvWordCountShift;
    reader->inst = (Instruction){reader->words + at, count, at, first & SpvOpCodeMask};
    spv_require(reader, count, "the instruction's length is zero");
    spv_require(reader, count <= reader->word_count - at, "the module is cut short here");
    return at + count;
}

const char *spv_string(const Reader *reader, uint32_t position)
{
    spv_word(reader, position);
    const char *text = (const char *)&reader->inst.words[position];
    spv_require(reader, memchr(text, 0, (reader->inst.count - position) * sizeof(uint32_t)),
                "a string has no end");
    return text;
}

size_t spv_identifier_length(const char *text)
{
    const char *letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    return *text > '9' ? strspn(text, letters) : 0;
}

const char *spv_name(Reader *reader, uint32_t id)
{
    if (!reader->ids[id].name_at)
        return NULL;
    const char *text = (const char *)&reader->words[reader->ids[id].name_at + 2];
    size_t length = spv_identifier_length(text);
    return length ? arena_string(reader->module->arena, text, length) : NULL;
}

const char *spv_unique_name(Reader *reader, uint32_t id)
{
    const char *name = spv_name(reader, id);
    return arena_printf(reader->module->arena, "%s.%u", name ? name : "id", id);
}

const Decoration *spv_decoration(const Id *id, SpvDecoration kind)
{
    const Decoration *decoration = id->decorations;
    while (decoration && (decoration->kind != kind || decoration->member != SPV_NO_MEMBER))
        decoration = decoration->next;
    return decoration;
}

uint32_t spv_decoration_or(const Id *id, SpvDecoration kind, uint32_t otherwise)
{
    const Decoration *decoration = spv_decoration(id, kind);
    return decoration ? decoration->value : otherwise;
}
