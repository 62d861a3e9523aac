/* Finds a builtin by its name: a binary search, or for conversions, vload and vstore, whose names
 * run into thousands, a parse of the suffixes. */
#include "front/stdlib/functions.h"

const StdFunctionInfo std_functions[STD_FUNCTION_COUNT] = {
    {"", STD_FAMILY_NONE, STD_GROUP_UNSUPPORTED, 0, 0},
#define STD_FUNCTION(name, family, group, detail, since) \
    {#name, STD_FAMILY_##family, STD_GROUP_##group, detail, since},
#include "front/stdlib/functions.def"
#undef STD_FUNCTION
};

typedef struct Cursor {
    const char *at, *end;
} Cursor;

static bool take(Cursor *cursor, const char *word)
{
    const char *at = cursor->at;
    for (; *word; word++, at++) {
        if (at == cursor->end || *at != *word)
            return false;
    }
    cursor->at = at;
    return true;
}

static ScalarKind take_scalar(Cursor *cursor)
{
    for (ScalarKind kind = SCALAR_I8; kind < SCALAR_KIND_COUNT; kind++) {
        if (take(cursor, scalar_name(kind)))
            return kind;
    }
    return SCALAR_NONE;
}

static unsigned take_length(Cursor *cursor)
{
    static const struct {
        char digits[3];
        uint8_t length;
    } lengths[] = {{"2", 2}, {"3", 3}, {"4", 4}, {"8", 8}, {"16", 16}};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        if (take(cursor, lengths[i].digits))
            return lengths[i].length;
    }
    return 1;
}

static StdRounding take_rounding(Cursor *cursor)
{
    static const char suffixes[][5] = {"", "_rte", "_rtz", "_rtp", "_rtn"};
    for (StdRounding rounding = STD_ROUND_NEAREST; rounding <= STD_ROUND_DOWN; rounding++) {
        if (take(cursor, suffixes[rounding]))
            return rounding;
    }
    return STD_ROUND_DEFAULT;
}

/* What follows the name of `function`. */
static StdName parse_suffixes(StdFunction function, Cursor cursor)
{
    StdFamily family = std_functions[function].family;
    StdNameParts parts = {.name = 0};
    parts.function = function;
    if (family == STD_FAMILY_CONVERT) {
        parts.scalar = take_scalar(&cursor);
        if (parts.scalar == SCALAR_NONE)
            return 0;
    }
    parts.length = take_length(&cursor);
    if (parts.length == 1 && (family == STD_FAMILY_VLOAD || family == STD_FAMILY_VSTORE))
        return 0;
    if (family == STD_FAMILY_CONVERT && !scalar_is_float(parts.scalar))
        parts.saturate = take(&cursor, "_sat");
    if (family == STD_FAMILY_CONVERT || family == STD_FAMILY_VSTORE_HALF)
        parts.rounding = take_rounding(&cursor);
    return cursor.at == cursor.end ? parts.name : 0;
}

static StdFunction search(const char *chars, size_t length)
{
    if (length >= sizeof std_functions[0].name)
        return STD_NO_FUNCTION;
    unsigned low = 1, high = STD_FUNCTION_COUNT;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        const char *name = std_functions[middle].name;
        int order = memcmp(name, chars, length);
        if (order == 0 && !name[length])
            return middle;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return STD_NO_FUNCTION;
}

StdName std_find(const char *chars, size_t length, const Options *options)
{
    /* A stem comes before any that it starts with. */
    static const uint16_t stems[] = {STD_convert_,     STD_vloada_half, STD_vload_half, STD_vload,
                                     STD_vstorea_half, STD_vstore_half, STD_vstore};
    for (size_t i = 0; i < COUNT_OF(stems); i++) {
        Cursor cursor = {chars, chars + length};
        if (take(&cursor, std_functions[stems[i]].name))
            return parse_suffixes(stems[i], cursor);
    }
    StdNameParts parts = {.name = 0};
    parts.function = search(chars, length);
    return std_functions[parts.function].since <= options->language_version ? parts.name : 0;
}

const char *std_unsupported_feature(StdName name)
{
    static const char features[][32] = {
        [STD_IMAGES] = "images",
        [STD_C11_ATOMICS] = "C11 atomics",
        [STD_WORK_GROUP_FUNCTIONS] = "work-group collective functions",
        [STD_PIPES] = "pipes",
        [STD_DEVICE_ENQUEUE] = "device-side queues",
        [STD_SPACE_QUERIES] = "address space queries",
    };
    const StdFunctionInfo *info = &std_functions[std_name_parts(name).function];
    return info->group == STD_GROUP_UNSUPPORTED ? features[info->detail] : NULL;
}
