#include "inspect/stats.h"

#include "inspect/json.h"

void stats_add_binary(Arena *arena, StatsRows *rows, const char *file, const Binary *binary)
{
    const char *target = arena_printf(arena, "%s", binary->target);
    ARRAY_FOREACH (const BinaryKernel, kernel, &binary->kernels) {
        const char *name = arena_printf(arena, "%s", kernel->signature.name);
        ARRAY_PUSH(arena, rows, (StatsRow){file, name, target, kernel->stats});
    }
}

static int column_width(const StatsRows *rows, const Figure *figure)
{
    size_t width = strlen(figure->heading);
    ARRAY_FOREACH (const StatsRow, row, rows) {
        size_t digits = 1;
        for (uint32_t rest = stats_get(&row->stats, figure); rest >= 10; rest /= 10)
            digits++;
        width = MAX(width, digits);
    }
    return (int)width;
}

void stats_print_table(Buffer *out, const StatsRows *rows)
{
    int name_width = (int)strlen("kernel"), widths[FIGURE_COUNT];
    ARRAY_FOREACH (const StatsRow, row, rows)
        name_width = MAX(name_width, (int)strlen(row->kernel));
    for (size_t column = 0; column < FIGURE_COUNT; column++)
        widths[column] = column_width(rows, &stats_figures[column]);

    ARRAY_FOREACH (const StatsRow, row, rows) {
        if (row == rows->items || row->file != row[-1].file) {
            buffer_printf(out, "%s%s (%s)\n%-*s", row == rows->items ? "" : "\n", row->file,
                          row->target, name_width, "kernel");
            for (size_t column = 0; column < FIGURE_COUNT; column++)
                if (stats_has(&row->stats, &stats_figures[column]))
                    buffer_printf(out, "  %*s", widths[column], stats_figures[column].heading);
            buffer_putc(out, '\n');
        }
        buffer_printf(out, "%-*s", name_width, row->kernel);
        for (size_t column = 0; column < FIGURE_COUNT; column++)
            if (stats_has(&row->stats, &stats_figures[column]))
                buffer_printf(out, "  %*u", widths[column],
                              stats_get(&row->stats, &stats_figures[column]));
        buffer_putc(out, '\n');
    }
}

void stats_put_json_figures(Buffer *out, const KernelStats *stats)
{
    FOREACH_FIGURE (figure)
        if (stats_has(stats, figure))
            buffer_printf(out, ", \"%s\": %u", figure->key, stats_get(stats, figure));
}

void stats_print_json(Buffer *out, const StatsRows *rows)
{
    buffer_printf(out, "{\"version\": %d, \"kernels\": [", STATS_VERSION);
    ARRAY_FOREACH (const StatsRow, row, rows) {
        buffer_printf(out, "%s\n  {\"file\": ", row == rows->items ? "" : ",");
        json_put_string(out, row->file);
        buffer_puts(out, ", \"name\": ");
        json_put_string(out, row->kernel);
        buffer_puts(out, ", \"target\": ");
        json_put_string(out, row->target);
        stats_put_json_figures(out, &row->stats);
        buffer_putc(out, '}');
    }
    buffer_puts(out, "\n]}\n");
}

/* An apostrophe keeps a spreadsheet from taking a name for a formula. One that expects another
 * separator than the comma may also start a cell in the middle of the name. */
static void print_csv_text(Buffer *out, const char *text)
{
    buffer_putc(out, '"');
    for (const char *at = text; *at; at++) {
        if (at == text || strchr(";\t\r\n", at[-1])) {
            char first = at[strspn(at, " \"")];
            buffer_puts(out, first && strchr("=+-@\t\r\n", first) ? "'" : "");
        }
        buffer_fill(out, *at, *at == '"' ? 2 : 1);
    }
    buffer_putc(out, '"');
}

void stats_print_csv(Buffer *out, const StatsRows *rows)
{
    buffer_puts(out, "file,name,target");
    FOREACH_FIGURE (figure)
        buffer_printf(out, ",%s", figure->key);
    ARRAY_FOREACH (const StatsRow, row, rows) {
        buffer_putc(out, '\n');
        print_csv_text(out, row->file);
        buffer_putc(out, ',');
        print_csv_text(out, row->kernel);
        buffer_printf(out, ",%s", row->target);
        FOREACH_FIGURE (figure)
            buffer_printf(out, stats_has(&row->stats, figure) ? ",%u" : ",",
                          stats_get(&row->stats, figure));
    }
    buffer_putc(out, '\n');
}
