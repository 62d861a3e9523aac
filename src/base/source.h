/* Source texts, laid end to end so that one 32-bit offset names any character of any of them. */
#pragma once

#include "base/util.h"

typedef uint32_t SourceLoc;
#define NO_LOC ((SourceLoc)0)

typedef struct Arena Arena;
typedef struct SourceMap SourceMap;

typedef struct SourcePosition {
    const char *file;      /* null for NO_LOC */
    uint32_t line, column; /* from 1 */
    const char *line_text;
    uint32_t line_length;
    /* The whole text, and the line in it, whatever #line says. */
    const char *text_name, *text;
    uint32_t text_size, text_line;
} SourcePosition;

SourceMap *source_map_create(Arena *arena);

/* Returns the location of the text's first character. The name and the text must outlive the map.
 */
SourceLoc source_map_add(SourceMap *map, const char *name, const char *text, size_t size);

/* A #line directive: the line that starts at `loc` is `line` of `name` (null keeps the name). */
void source_map_renumber(SourceMap *map, SourceLoc loc, const char *name, uint32_t line);

/* Finding a position reads the text up to it, until this has indexed the texts added so far. */
void source_map_index_lines(SourceMap *map);

/* Allocates nothing, so any thread may call it once the texts have been added. */
SourcePosition source_map_position(const SourceMap *map, SourceLoc loc);
