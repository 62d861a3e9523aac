#include "base/buffer.h"

#include <stdio.h>

/* Keeps one byte spare for a terminator. */
static void reserve(Buffer *buffer, size_t extra)
{
    if (extra < buffer->capacity - buffer->size)
        return;
    if (extra > SIZE_MAX / 4)
        job_out_of_memory(buffer->arena->job);
    size_t capacity = MAX(buffer->capacity * 2, buffer->size + extra + 64);
    char *moved = arena_alloc(buffer->arena, capacity);
    if (buffer->size)
        memcpy(moved, buffer->bytes, buffer->size);
    buffer->bytes = moved;
    buffer->capacity = capacity;
}

void *buffer_extend(Buffer *buffer, size_t size)
{
    reserve(buffer, size);
    buffer->size += size;
    return buffer->bytes + buffer->size - size;
}

void buffer_append(Buffer *buffer, const void *bytes, size_t size)
{
    if (size)
        memcpy(buffer_extend(buffer, size), bytes, size);
}

void buffer_fill(Buffer *buffer, int byte, size_t count)
{
    memset(buffer_extend(buffer, count), byte, count);
}

void buffer_putc(Buffer *buffer, char character)
{
    *(char *)buffer_extend(buffer, 1) = character;
}

void buffer_puts(Buffer *buffer, const char *string)
{
    buffer_append(buffer, string, strlen(string));
}

void buffer_vprintf(Buffer *buffer, const char *format, va_list args)
{
    reserve(buffer, 0);
    size_t room = buffer->capacity - buffer->size;
    va_list first_try;
    va_copy(first_try, args);
    int length = vsnprintf(buffer->bytes + buffer->size, room, format, first_try);
    va_end(first_try);
    JOB_ASSERT(buffer->arena->job, length >= 0);
    if ((size_t)length >= room) {
        reserve(buffer, (size_t)length);
        vsnprintf(buffer->bytes + buffer->size, (size_t)length + 1, format, args);
    }
    buffer->size += (size_t)length;
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buffer_vprintf(buffer, format, args);
    va_end(args);
}

char *buffer_string(Buffer *buffer)
{
    reserve(buffer, 0);
    buffer->bytes[buffer->size] = '\0';
    return buffer->bytes;
}

char *arena_printf(Arena *arena, const char *format, ...)
{
    Buffer buffer = {.arena = arena};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&buffer, format, args);
    va_end(args);
    return buffer_string(&buffer);
}
