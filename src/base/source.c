#include "base/source.h"

#include "base/array.h"

typedef struct Renumbering {
    uint32_t offset, line;
    const char *name;
} Renumbering;

typedef struct SourceText {
    const char *name, *text;
    SourceLoc start;
    uint32_t size;
    ARRAY(Renumbering) renumberings;
} SourceText;

struct SourceMap {
    Arena *arena;
    ARRAY(SourceText) texts;
    SourceLoc next;
};

SourceMap *source_map_create(Arena *arena)
{
    SourceMap *map = ARENA_NEW(arena, SourceMap);
    map->arena = arena;
    map->next = 1;
    return map;
}

SourceLoc source_map_add(SourceMap *map, const char *name, const char *text, size_t size)
{
    SourceLoc start = map->next;
    if (size >= UINT32_MAX - start)
        job_fail(map->arena->job, NO_LOC, "%s: more than 4 GB of source", name);
    ARRAY_PUSH(map->arena, &map->texts,
               (SourceText){.name = name, .text = text, .start = start, .size = (uint32_t)size});
    map->next += (uint32_t)size + 1; /* the end of the text has a location too */
    return start;
}

static SourceText *text_at(const SourceMap *map, SourceLoc loc)
{
    uint32_t low = 0, high = map->texts.count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        if (map->texts.items[middle].start <= loc)
            low = middle;
        else
            high = middle;
    }
    return &map->texts.items[low];
}

void source_map_renumber(SourceMap *map, SourceLoc loc, const char *name, uint32_t line)
{
    SourceText *text = text_at(map, loc);
    if (!name)
        name = text->renumberings.count ? ARRAY_LAST(&text->renumberings).name : text->name;
    ARRAY_PUSH(map->arena, &text->renumberings, (Renumbering){loc - text->start, line, name});
}

static bool ends_line(const SourceText *text, uint32_t at)
{
    if (text->text[at] == '\r')
        return at + 1 == text->size || text->text[at + 1] != '\n';
    return text->text[at] == '\n';
}

SourcePosition source_map_position(const SourceMap *map, SourceLoc loc)
{
    if (!map || loc == NO_LOC || loc >= map->next)
        return (SourcePosition){0};
    const SourceText *text = text_at(map, loc);
    uint32_t offset = loc - text->start;

    Renumbering from = {.line = 1, .name = text->name};
    ARRAY_FOREACH (const Renumbering, renumbering, &text->renumberings)
        if (renumbering->offset <= offset)
            from = *renumbering;

    uint32_t line = from.line, start = from.offset;
    for (uint32_t at = start; at < offset; at++) {
        if (ends_line(text, at)) {
            line++;
            start = at + 1;
        }
    }
    uint32_t end = start;
    while (end < text->size && text->text[end] != '\n' && text->text[end] != '\r')
        end++;
    return (SourcePosition){from.name, line, offset - start + 1, text->text + start, end - start};
}
