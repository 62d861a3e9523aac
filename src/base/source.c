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
    U32Array line_starts; /* empty until indexed */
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

void source_map_index_lines(SourceMap *map)
{
    ARRAY_FOREACH (SourceText, text, &map->texts) {
        text->line_starts.count = 0;
        ARRAY_PUSH(map->arena, &text->line_starts, 0);
        for (uint32_t at = 0; at < text->size; at++)
            if (text->text[at] <= '\r' && ends_line(text, at))
                ARRAY_PUSH(map->arena, &text->line_starts, at + 1);
    }
}

/* Returns how many lines end before `offset`, and sets where the next one starts. */
static uint32_t lines_before(const SourceText *text, uint32_t offset, uint32_t *start)
{
    uint32_t low = 0, high = text->line_starts.count;
    *start = 0;
    for (uint32_t at = 0; !high && at < offset; at++) {
        if (ends_line(text, at)) {
            low++;
            *start = at + 1;
        }
    }
    while (low + 1 < high) {
        uint32_t middle = (low + high) / 2;
        if (text->line_starts.items[middle] <= offset) {
            low = middle;
            *start = text->line_starts.items[middle];
        } else {
            high = middle;
        }
    }
    return low;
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

    uint32_t start, skipped = lines_before(text, from.offset, &start);
    uint32_t before = lines_before(text, offset, &start), end = start;
    if (before + 1 < text->line_starts.count)
        end = MAX(text->line_starts.items[before + 1], start + 2) - 2;
    else if (text->line_starts.count)
        end = text->size;
    while (end < text->size && text->text[end] != '\n' && text->text[end] != '\r')
        end++;
    return (SourcePosition){.file = from.name,
                            .line = from.line + before - skipped,
                            .column = offset - start + 1,
                            .line_text = text->text + start,
                            .line_length = end - start,
                            .text_name = text->name,
                            .text = text->text,
                            .text_size = text->size,
                            .text_line = before + 1};
}
