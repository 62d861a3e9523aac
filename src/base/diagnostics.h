/* Errors and warnings, gathered as text: `file:line:col: error: ...`, the source line, a caret. */
#pragma once

#include "base/source.h"

#include <stdarg.h>

typedef enum Severity {
    SEVERITY_NOTE,
    SEVERITY_WARNING,
    SEVERITY_ERROR,
} Severity;

/* One diagnostic's parts. Its strings lie in the text of them all. */
typedef struct Diagnostic {
    Severity severity;
    uint32_t line, column; /* the column is 0 if there is no position */
    size_t file_at, file_length, text_at, text_length;
} Diagnostic;

typedef struct Diagnostics {
    const SourceMap *sources;
    bool colour, no_warnings, warnings_are_errors;
    bool last_was_dropped; /* notes go the way of the warning that they belong to */
    unsigned errors;
    /* On the heap and not in an arena, so that reporting never unwinds. */
    char *text;
    size_t size, capacity;
    Diagnostic *messages;
    size_t message_count, message_capacity;
    bool is_incomplete; /* for want of memory; the error count still holds */
} Diagnostics;

const char *severity_name(Severity severity);

void diagnose(Diagnostics *diagnostics, Severity severity, SourceLoc loc, const char *format, ...)
    PRINTF_LIKE(4, 5);
void diagnose_v(Diagnostics *diagnostics, Severity severity, SourceLoc loc, const char *format,
                va_list args);

/* Never null. */
const char *diagnostics_text(const Diagnostics *diagnostics);

/* Empty diagnostics with the same sources and settings, for another thread's job. */
Diagnostics diagnostics_fork(const Diagnostics *parent);
void diagnostics_merge(Diagnostics *parent, const Diagnostics *child);

void diagnostics_release(Diagnostics *diagnostics);
