#include "inspect/stats.h"

typedef enum Vendors {
    AMD = 1,
    INTEL = 2,
    BOTH = AMD | INTEL,
} Vendors;

typedef struct Figure {
    char key[16], heading[16];
    size_t offset;
    Vendors vendors;
} Figure;

#define FIGURE(field, heading, vendors)                        \
    {                                                          \
#field, heading, offsetof(KernelStats, field), vendors \
    }

static const Figure figures[] = {
    FIGURE(instructions, "instrs", BOTH),
    FIGURE(code_bytes, "bytes", BOTH),
    FIGURE(sgprs, "sgprs", AMD),
    FIGURE(vgprs, "vgprs", AMD),
    FIGURE(spilled_sgprs, "s-spills", AMD),
    FIGURE(spilled_vgprs, "v-spills", AMD),
    FIGURE(simd, "simd", INTEL),
    FIGURE(grfs, "grfs", INTEL),
    FIGURE(spilled_grfs, "r-spills", INTEL),
    FIGURE(spilled_flags, "f-spills", INTEL),
    FIGURE(lds_bytes, "lds", BOTH),
    FIGURE(private_bytes, "private", BOTH),
    FIGURE(scratch_bytes, "scratch", BOTH),
    FIGURE(max_waves, "waves", BOTH),
};

static bool has_figure(const StatsRow *row, const Figure *figure)
{
    return figure->vendors & (row->stats.simd ? INTEL : AMD);
}

static uint32_t figure_of(const StatsRow *row, const Figure *figure)
{
    uint32_t value;
    memcpy(&value, (const char *)&row->stats + figure->offset, sizeof value);
    return value;
}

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
        for (uint32_t rest = figure_of(row, figure); rest >= 10; rest /= 10)
            digits++;
        width = MAX(width, digits);
    }
    return (int)width;
}

void stats_print_table(Buffer *out, const StatsRows *rows)
{
    int name_width = (int)strlen("kernel"), widths[COUNT_OF(figures)];
    ARRAY_FOREACH (const StatsRow, row, rows)
        name_width = MAX(name_width, (int)strlen(row->kernel));
    for (size_t column = 0; column < COUNT_OF(figures); column++)
        widths[column] = column_width(rows, &figures[column]);

    ARRAY_FOREACH (const StatsRow, row, rows) {
        if (row == rows->items || row->file != row[-1].file) {
            buffer_printf(out, "%s%s (%s)\n%-*s", row == rows->items ? "" : "\n", row->file,
                          row->target, name_width, "kernel");
            for (size_t column = 0; column < COUNT_OF(figures); column++)
                if (has_figure(row, &figures[column]))
                    buffer_printf(out, "  %*s", widths[column], figures[column].heading);
            buffer_putc(out, '\n');
        }
        buffer_printf(out, "%-*s", name_width, row->kernel);
        for (size_t column = 0; column < COUNT_OF(figures); column++)
            if (has_figure(row, &figures[column]))
                buffer_printf(out, "  %*u", widths[column], figure_of(row, &figures[column]));
        buffer_putc(out, '\n');
    }
}

/* The size of the well-formed UTF-8 sequence at `at`, or 0. */
static size_t utf8_size(const uint8_t *at)
{
    if (at[0] < 0x80)
        return 1;
    size_t size = at[0] < 0xc2 ? 0 : at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : at[0] < 0xf5 ? 4 : 0;
    for (size_t index = 1; index < size; index++)
        if ((at[index] & 0xc0) != 0x80)
            return 0;
    bool is_out_of_range = (at[0] == 0xe0 && at[1] < 0xa0) || (at[0] == 0xed && at[1] > 0x9f) ||
                           (at[0] == 0xf0 && at[1] < 0x90) || (at[0] == 0xf4 && at[1] > 0x8f);
    return is_out_of_range ? 0 : size;
}

/* A file's name need not be UTF-8. Stray bytes are taken for Latin-1. */
static void print_json_string(Buffer *out, const char *key, const char *text)
{
    buffer_printf(out, "\"%s\": \"", key);
    for (const uint8_t *at = (const uint8_t *)text; *at;) {
        size_t size = *at < ' ' || *at == '"' || *at == '\\' ? 0 : utf8_size(at);
        if (size)
            buffer_append(out, at, size);
        else
            buffer_printf(out, "\\u%04x", *at);
        at += MAX(size, 1);
    }
    buffer_puts(out, "\", ");
}

void stats_print_json(Buffer *out, const StatsRows *rows)
{
    buffer_puts(out, "{\"version\": 1, \"kernels\": [");
    ARRAY_FOREACH (const StatsRow, row, rows) {
        buffer_puts(out, row == rows->items ? "\n  {" : ",\n  {");
        print_json_string(out, "file", row->file);
        print_json_string(out, "name", row->kernel);
        print_json_string(out, "target", row->target);
        for (size_t column = 0; column < COUNT_OF(figures); column++)
            if (has_figure(row, &figures[column]))
                buffer_printf(out, "%s\"%s\": %u", column ? ", " : "", figures[column].key,
                              figure_of(row, &figures[column]));
        buffer_putc(out, '}');
    }
    buffer_puts(out, "\n]}\n");
}
