#include "inspect/report.h"

#include "inspect/explain.h"
#include "inspect/json.h"
#include "inspect/occupancy.h"
#include "inspect/stats.h"

/* The build makes these from the files of page/. */
extern const char report_html[], report_css[], report_js[];

typedef struct Reporter {
    Buffer *out;
    const ReportSources *given;
    ReportSources sources; /* those that a place has named */
    Map source_numbers;    /* by the address of the name, plus 1 */
} Reporter;

static uint32_t add_source(Reporter *reporter, SourcePosition place)
{
    for (uint32_t i = 0; i < reporter->sources.count; i++)
        if (!strcmp(reporter->sources.items[i].name, place.text_name))
            return i;
    ReportSource source = {place.text_name, place.text, place.text_size};
    ARRAY_FOREACH (const ReportSource, given, reporter->given)
        if (!source.text && !strcmp(basename(given->name), basename(source.name)))
            source = (ReportSource){source.name, given->text, given->size};
    ARRAY_PUSH(reporter->out->arena, &reporter->sources, source);
    return reporter->sources.count - 1;
}

/* [source, line], or null. */
static void put_place(Reporter *reporter, SourcePosition place)
{
    if (!place.file) {
        buffer_puts(reporter->out, "null");
        return;
    }
    uint32_t *number =
        map_slot(reporter->out->arena, &reporter->source_numbers, (uintptr_t)place.text_name);
    if (!*number)
        *number = 1 + add_source(reporter, place);
    buffer_printf(reporter->out, "[%u,%u]", *number - 1, place.text_line);
}

static void begin(Buffer *out, const char *key, char bracket)
{
    if (key)
        json_key(out, key);
    else
        json_next(out);
    buffer_putc(out, bracket);
}

static void put_text(Buffer *out, const char *key, const char *text)
{
    json_key(out, key);
    json_put_string(out, text);
}

static void put_number(Buffer *out, uint32_t number)
{
    json_next(out);
    buffer_printf(out, "%u", number);
}

static void put_statement(Reporter *reporter, const char *text, SourcePosition place)
{
    put_text(reporter->out, "text", text);
    json_key(reporter->out, "place");
    put_place(reporter, place);
}

static void put_findings(Reporter *reporter, const Findings *findings)
{
    Buffer *out = reporter->out;
    begin(out, "findings", '[');
    ARRAY_FOREACH (const Finding, finding, findings) {
        begin(out, NULL, '{');
        put_text(out, "topic", finding->topic);
        put_statement(reporter, finding->text, finding->place);
        begin(out, "shares", '[');
        ARRAY_FOREACH (const Share, share, &finding->shares) {
            begin(out, NULL, '{');
            buffer_printf(out, "\"count\":%u", share->count);
            put_statement(reporter, share->text, share->place);
            buffer_putc(out, '}');
        }
        buffer_puts(out, "]}");
    }
    buffer_putc(out, ']');
}

static void put_written_registers(Buffer *out, const CodeLine *line, uint32_t width)
{
    uint32_t last = UINT32_MAX;
    begin(out, NULL, '[');
    ARRAY_FOREACH (const CodeAccess, access, &line->accesses) {
        if (access->kind == CODE_READ)
            continue;
        for (uint32_t reg = access->first / width; reg * width < access->first + access->count;
             last = reg++)
            if (reg != last)
                put_number(out, reg);
    }
    buffer_putc(out, ']');
}

/* Each is [address, text, place, names, written registers]. */
static void put_lines(Reporter *reporter, const Inspection *inspection)
{
    Buffer *out = reporter->out;
    begin(out, "lines", '[');
    for (uint32_t at = 0; at < inspection->code.lines.count; at++) {
        const CodeLine *line = &inspection->code.lines.items[at];
        begin(out, NULL, '[');
        buffer_printf(out, "%u,", line->address);
        json_put_string(out, line->text);
        json_next(out);
        put_place(reporter, inspection_place(inspection, at));
        json_next(out);
        json_put_string(out, inspection_names(inspection, at));
        put_written_registers(out, line, inspection->code.units_per_register);
        buffer_putc(out, ']');
    }
    buffer_putc(out, ']');
}

/* For each register, the lines at which it turns live, dead, live, and so on. */
static void put_ranges(Buffer *out, const Inspection *inspection)
{
    uint32_t count = inspection->code.lines.count;
    begin(out, "ranges", '[');
    for (uint32_t reg = 0; reg < inspection->live.register_count; reg++) {
        bool was_live = false;
        begin(out, NULL, '[');
        for (uint32_t at = 0; at <= count; at++) {
            bool is_live = at < count && bitset_has(live_registers_at(&inspection->live, at), reg);
            if (is_live != was_live)
                put_number(out, at);
            was_live = is_live;
        }
        buffer_putc(out, ']');
    }
    buffer_putc(out, ']');
}

static void put_files_and_blocks(Buffer *out, const KernelCode *code)
{
    begin(out, "files", '[');
    for (const CodeFile *file = code->files; file != code->files + code->file_count; file++) {
        begin(out, NULL, '{');
        put_text(out, "prefix", file->prefix);
        put_text(out, "title", file->title);
        buffer_printf(out, ",\"count\":%u,\"allocated\":%u}", file->count, file->allocated);
    }
    buffer_puts(out, "],\"blocks\":[");
    ARRAY_FOREACH (const CodeBlock, block, &code->blocks) {
        begin(out, NULL, '{');
        buffer_printf(out, "\"first\":%u,\"end\":%u,\"divergent\":%d,\"succs\":[", block->first,
                      block->end, block->is_divergent);
        ARRAY_FOREACH (const uint32_t, succ, &block->succs)
            put_number(out, *succ);
        buffer_puts(out, "]}");
    }
    buffer_putc(out, ']');
}

static void put_kernel(Reporter *reporter, const Subject *subject, uint32_t index)
{
    Buffer *out = reporter->out;
    Arena *arena = arena_create(out->arena->job);
    Inspection inspection = inspection_create(arena, subject, index);
    begin(out, NULL, '{');
    put_text(out, "name", inspection.kernel->signature.name);
    stats_put_json_figures(out, &inspection.kernel->stats);
    Findings findings = explain_kernel(arena, &inspection);
    put_findings(reporter, &findings);
    begin(out, "steps", '[');
    OccupancySteps steps =
        occupancy_steps(arena, subject->binary, inspection.kernel, inspection.code.files[0].count);
    ARRAY_FOREACH (const OccupancyStep, step, &steps) {
        begin(out, NULL, '{');
        buffer_printf(out, "\"registers\":%u,\"waves\":%u}", step->registers, step->waves);
    }
    buffer_putc(out, ']');
    put_files_and_blocks(out, &inspection.code);
    put_lines(reporter, &inspection);
    put_ranges(out, &inspection);
    buffer_putc(out, '}');
    arena_destroy(arena);
}

static void put_data(Reporter *reporter, const Subject *subject)
{
    Buffer *out = reporter->out;
    buffer_putc(out, '{');
    put_text(out, "name", subject->name);
    put_text(out, "target", subject->binary->target);
    begin(out, "kernels", '[');
    for (uint32_t index = 0; index < subject->binary->kernels.count; index++)
        put_kernel(reporter, subject, index);
    buffer_puts(out, "],\"sources\":[");
    ARRAY_FOREACH (const ReportSource, source, &reporter->sources) {
        begin(out, NULL, '{');
        put_text(out, "name", source->name);
        json_key(out, "text");
        json_put_chars(out, source->text, source->size);
        buffer_putc(out, '}');
    }
    buffer_puts(out, "]}");
}

/* Copies the page up to the mark, and returns what follows that. */
static const char *copy_up_to(Buffer *out, const char *page, const char *mark)
{
    const char *found = strstr(page, mark);
    JOB_ASSERT(out->arena->job, found);
    buffer_append(out, page, (size_t)(found - page));
    return found + strlen(mark);
}

void report_write(Buffer *out, const Subject *subject, const ReportSources *given)
{
    const char *rest = copy_up_to(out, report_html, "/* report.css */");
    buffer_puts(out, report_css);
    rest = copy_up_to(out, rest, "/* data */");
    put_data(&(Reporter){.out = out, .given = given}, subject);
    rest = copy_up_to(out, rest, "/* report.js */");
    buffer_puts(out, report_js);
    buffer_puts(out, rest);
}
