/* Growable text or bytes in an arena. Start one with `Buffer out = {.arena = arena}`. */
#pragma once

#include "base/arena.h"

typedef struct Buffer {
    Arena *arena;
    char *bytes;
    size_t size, capacity;
} Buffer;

/* Appends `size` uninitialised bytes and returns them. */
void *buffer_extend(Buffer *buffer, size_t size);

void buffer_append(Buffer *buffer, const void *bytes, size_t size);
void buffer_fill(Buffer *buffer, int byte, size_t count);
void buffer_putc(Buffer *buffer, char character);
void buffer_puts(Buffer *buffer, const char *string);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(Buffer *buffer, const char *format, va_list args);

/* The contents with a terminator, valid until the buffer grows. */
char *buffer_string(Buffer *buffer);

char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
