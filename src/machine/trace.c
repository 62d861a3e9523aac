/* The marks of finished code. */
#include "machine/trace.h"

#include "base/text.h"
#include "machine/names.h"

#define NAMES_COLUMN 56

void trace_issue_tickets(KernelTrace *trace, MachFunction *function)
{
    SourceLoc loc = function->loc;
    ARRAY_FOREACH (MachBlock, block, &function->blocks) {
        MACH_FOREACH_INST (inst, block) {
            loc = inst->loc ? inst->loc : loc;
            inst->loc = UINT32_MAX - trace->tickets.count;
            bool is_parallel = inst->op == MACH_MOVES || inst->op == MACH_EDGE;
            for (unsigned i = 0; i < (is_parallel ? inst->def_count : 1u); i++) {
                const char *names = is_parallel
                                        ? mach_name_of(function, inst->operands[i].value).text
                                        : mach_defined_names(trace->arena, function, inst);
                ARRAY_PUSH(trace->arena, &trace->tickets, (CodeMark){.loc = loc, .names = names});
            }
        }
    }
    function->has_tickets = true;
}

static void join_halves(Arena *arena, CodeMark *first, const char *names)
{
    if (first->names != names && !(names && first->names && !strcmp(names, first->names)))
        first->names =
            arena_printf(arena, "%s, %s", first->names ? first->names : "_", names ? names : "_");
}

void trace_mark(KernelTrace *trace, uint32_t offset, SourceLoc ticket, bool has_result)
{
    CodeMark *last = trace->marks.count ? &ARRAY_LAST(&trace->marks) : NULL;
    CodeMark mark = {.loc = last ? last->loc : trace->loc};
    if (UINT32_MAX - ticket < trace->tickets.count)
        mark = trace->tickets.items[UINT32_MAX - ticket];
    mark.offset = offset;
    if (!has_result)
        mark.names = NULL;
    if (last && last->offset == offset)
        join_halves(trace->arena, last, mark.names);
    else
        ARRAY_PUSH(trace->arena, &trace->marks, mark);
}

const CodeMark *trace_find_mark(const KernelTrace *trace, uint32_t offset)
{
    const CodeMark *found = NULL;
    for (uint32_t first = 0, count = trace ? trace->marks.count : 0; count; count /= 2) {
        const CodeMark *middle = &trace->marks.items[first + count / 2];
        if (middle->offset <= offset) {
            found = middle;
            first += count-- / 2 + 1;
        }
    }
    return found;
}

void trace_print_line(Buffer *out, TraceCursor *cursor, uint32_t offset, const char *comment)
{
    cursor->mark = trace_find_mark(cursor->trace, offset);
    SourcePosition position = source_map_position(out->arena->job->diagnostics.sources,
                                                  cursor->mark ? cursor->mark->loc : NO_LOC);
    if (!position.file || position.line_text == cursor->shown.line_text)
        return;
    cursor->shown = position;
    buffer_printf(out, "%s ", comment);
    append_source_line(out, position);
    buffer_putc(out, '\n');
}

void trace_print_names(Buffer *out, const TraceCursor *cursor, const char *comment)
{
    const char *names = cursor->mark ? cursor->mark->names : NULL;
    if (!names)
        return;
    size_t column = 0;
    while (column < MIN(out->size, NAMES_COLUMN) && out->bytes[out->size - column - 1] != '\n')
        column++;
    buffer_fill(out, ' ', NAMES_COLUMN - column);
    buffer_printf(out, " %s ", comment);
    append_printable(out, names, strlen(names));
}
