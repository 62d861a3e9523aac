#include "base/diagnostics.h"

#include <stdio.h>
#include <stdlib.h>

/* Generated sources can have lines of megabytes; show this much on each side of the caret. */
#define EXCERPT_REACH 120

/* A macro can repeat a warning millions of times. */
#define MOST_MESSAGES 10000

static void append_v(Diagnostics *diagnostics, const char *format, va_list args)
{
    va_list measure;
    va_copy(measure, args);
    int length = vsnprintf(NULL, 0, format, measure);
    va_end(measure);
    if (length < 0)
        return;
    size_t needed = diagnostics->size + (size_t)length + 1;
    if (needed > diagnostics->capacity) {
        char *grown = realloc(diagnostics->text, needed * 2);
        diagnostics->is_incomplete |= !grown;
        if (!grown)
            return;
        diagnostics->text = grown;
        diagnostics->capacity = needed * 2;
    }
    vsnprintf(diagnostics->text + diagnostics->size, (size_t)length + 1, format, args);
    diagnostics->size += (size_t)length;
}

PRINTF_LIKE(2, 3) static void append(Diagnostics *diagnostics, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    append_v(diagnostics, format, args);
    va_end(args);
}

static void add_message(Diagnostics *diagnostics, Diagnostic message)
{
    if (diagnostics->message_count == diagnostics->message_capacity) {
        size_t capacity = 2 * diagnostics->message_capacity + 4;
        Diagnostic *grown = realloc(diagnostics->messages, capacity * sizeof *grown);
        diagnostics->is_incomplete |= !grown;
        if (!grown)
            return;
        diagnostics->messages = grown;
        diagnostics->message_capacity = capacity;
    }
    diagnostics->messages[diagnostics->message_count++] = message;
}

const char *severity_name(Severity severity)
{
    static const char names[][8] = {"note", "warning", "error"};
    return names[severity];
}

static const char *paint(const Diagnostics *diagnostics, const char *escape)
{
    return diagnostics->colour ? escape : "";
}

static void append_excerpt(Diagnostics *diagnostics, SourcePosition position)
{
    uint32_t caret = MIN(position.column - 1, position.line_length);
    uint32_t first = caret > EXCERPT_REACH ? caret - EXCERPT_REACH : 0;
    uint32_t end = MIN(position.line_length, caret + EXCERPT_REACH);
    char line[2 * EXCERPT_REACH + 1] = {0}, indent[EXCERPT_REACH + 1] = {0};
    for (uint32_t at = first, indented = 0; at < end; at++) {
        unsigned char byte = (unsigned char)position.line_text[at];
        line[at - first] = (char)(byte < ' ' && byte != '\t' ? ' ' : byte);
        bool continues_utf8 = (byte & 0xc0) == 0x80;
        if (at < caret && !continues_utf8)
            indent[indented++] = byte == '\t' ? '\t' : ' ';
    }
    append(diagnostics, "%s\n%s%s^%s\n", line, indent, paint(diagnostics, "\033[1;32m"),
           paint(diagnostics, "\033[0m"));
}

static void leave_out_warning(Diagnostics *diagnostics)
{
    static const char notice[] = "note: further warnings are left out\n";
    size_t tail = diagnostics->size - MIN(strlen(notice), diagnostics->size);
    if (strcmp(diagnostics_text(diagnostics) + tail, notice) != 0)
        append(diagnostics, "%s", notice);
    diagnostics->last_was_dropped = true;
}

void diagnose_v(Diagnostics *diagnostics, Severity severity, SourceLoc loc, const char *format,
                va_list args)
{
    static const char colours[][8] = {"\033[1;36m", "\033[1;35m", "\033[1;31m"};

    if (severity != SEVERITY_NOTE)
        diagnostics->last_was_dropped = severity == SEVERITY_WARNING && diagnostics->no_warnings;
    if (diagnostics->last_was_dropped)
        return;
    bool is_warning = severity == SEVERITY_WARNING;
    if (is_warning && diagnostics->warnings_are_errors)
        severity = SEVERITY_ERROR;
    diagnostics->errors += severity == SEVERITY_ERROR;
    if (is_warning && diagnostics->message_count >= MOST_MESSAGES) {
        leave_out_warning(diagnostics);
        return;
    }

    SourcePosition position = source_map_position(diagnostics->sources, loc);
    Diagnostic message = {.severity = severity, .line = position.line, .column = position.column};
    if (position.file) {
        append(diagnostics, "%s", paint(diagnostics, "\033[1m"));
        message.file_at = diagnostics->size;
        message.file_length = strlen(position.file);
        append(diagnostics, "%s:%u:%u: ", position.file, position.line, position.column);
    }
    append(diagnostics, "%s%s:%s ", paint(diagnostics, colours[severity]), severity_name(severity),
           paint(diagnostics, "\033[0m"));
    message.text_at = diagnostics->size;
    append_v(diagnostics, format, args);
    message.text_length = diagnostics->size - message.text_at;
    add_message(diagnostics, message);
    append(diagnostics, "\n");
    if (position.file)
        append_excerpt(diagnostics, position);
}

void diagnose(Diagnostics *diagnostics, Severity severity, SourceLoc loc, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    diagnose_v(diagnostics, severity, loc, format, args);
    va_end(args);
}

const char *diagnostics_text(const Diagnostics *diagnostics)
{
    return diagnostics->text ? diagnostics->text : "";
}

Diagnostics diagnostics_fork(const Diagnostics *parent)
{
    return (Diagnostics){.sources = parent->sources,
                         .colour = parent->colour,
                         .no_warnings = parent->no_warnings,
                         .warnings_are_errors = parent->warnings_are_errors};
}

void diagnostics_merge(Diagnostics *parent, const Diagnostics *child)
{
    parent->errors += child->errors;
    parent->is_incomplete |= child->is_incomplete;
    for (size_t index = 0; index < child->message_count; index++) {
        Diagnostic message = child->messages[index];
        message.file_at += parent->size;
        message.text_at += parent->size;
        add_message(parent, message);
    }
    if (child->size)
        append(parent, "%s", child->text);
}

void diagnostics_release(Diagnostics *diagnostics)
{
    free(diagnostics->text);
    free(diagnostics->messages);
    *diagnostics = diagnostics_fork(diagnostics);
}
