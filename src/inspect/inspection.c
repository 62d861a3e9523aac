#include "inspect/inspection.h"

Inspection inspection_create(Arena *arena, const Subject *subject, uint32_t kernel)
{
    const Binary *binary = subject->binary;
    Inspection inspection = {.subject = subject,
                             .kernel = &binary->kernels.items[kernel],
                             .trace = subject->traces ? subject->traces[kernel] : NULL,
                             .code = binary->format->describe_code(arena, binary, kernel)};
    inspection.live = live_registers_find(arena, &inspection.code);
    return inspection;
}

static const CodeMark *mark_of(const Inspection *inspection, uint32_t line)
{
    const CodeLine *lines = inspection->code.lines.items;
    return trace_find_mark(inspection->trace, lines[line].address - lines[0].address);
}

SourcePosition inspection_place(const Inspection *inspection, uint32_t line)
{
    const CodeMark *mark = mark_of(inspection, line);
    if (mark)
        return source_map_position(inspection->subject->sources, mark->loc);
    const LineRow *row =
        lines_find(&inspection->kernel->lines, inspection->code.lines.items[line].address);
    if (!row)
        return (SourcePosition){0};
    return (SourcePosition){
        .file = row->file, .line = row->line, .text_name = row->file, .text_line = row->line};
}

const char *inspection_names(const Inspection *inspection, uint32_t line)
{
    const CodeMark *mark = mark_of(inspection, line);
    return mark ? mark->names : NULL;
}
