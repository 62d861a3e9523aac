/* The library as it is embedded: a sorted index, and one stream of bytes that holds each function
 * by itself, with nothing left to call. The tool in embed/ writes both, and link.c reads them.
 *
 * Every number in the stream takes seven bits a byte, lowest first. A function is:
 *
 *     return type, return width, parameter count, each parameter's type
 *     floating value count, and for each: op, type, then
 *         a constant's bits, or a global's name, alignment and contents, each string after its size
 *     block count, and for each: predecessor count, predecessors, both successors,
 *         instruction count, and for each: op, type, width, flags, index, argument count, arguments
 *
 * Values are numbered from 0 in that order: parameters, floating values, instructions. */
#pragma once

#include "base/util.h"

#define BUILTIN_MAX_ARGS 16

typedef struct BuiltinEntry {
    char name[16]; /* without STD_LIBRARY_PREFIX */
    uint32_t offset;
} BuiltinEntry;

extern const BuiltinEntry builtin_entries[];
extern const uint32_t builtin_entry_count;
extern const uint8_t builtin_stream[];
