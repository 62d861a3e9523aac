#include "machine/debug_lines.h"

#include "base/dwarf.h"

#define VERSION 4
#define EXTENDED_OPCODE_BYTES 3

static void put(Buffer *out, uint64_t value, unsigned bytes)
{
    for (unsigned i = 0; i < bytes; i++)
        buffer_putc(out, (char)(value >> 8 * i));
}

/* Signed LEB128. A number that isn't negative reads the same as unsigned. */
static void put_operation(Buffer *out, unsigned opcode, int64_t operand)
{
    put(out, opcode, 1);
    for (; operand < -64 || operand >= 64; operand >>= 7)
        put(out, (uint64_t)operand | 0x80, 1);
    put(out, (uint64_t)operand & 0x7f, 1);
}

static void put_string(Buffer *out, const char *text)
{
    buffer_append(out, text, strlen(text) + 1);
}

static void put_extended(Buffer *out, unsigned opcode, uint64_t operand, unsigned bytes)
{
    put_operation(out, DW_LNS_EXTENDED, 1 + bytes);
    put(out, opcode, 1);
    put(out, operand, bytes);
}

/* Files are numbered from 1. An empty name would end their list. */
static uint32_t file_number(Arena *arena, StringArray *files, const char *name)
{
    name = *name ? name : "?";
    for (uint32_t i = 0; i < files->count; i++)
        if (!strcmp(files->items[i], name))
            return i + 1;
    ARRAY_PUSH(arena, files, name);
    return files->count;
}

static void write_rows(Buffer *out, StringArray *files, const CompiledKernel *kernel,
                       uint64_t address)
{
    const SourceMap *sources = out->arena->job->diagnostics.sources;
    SourcePosition last = {.line = 1};
    uint32_t offset = 0;
    put_extended(out, DW_LNE_SET_ADDRESS, address, 8);
    ARRAY_FOREACH (const CodeMark, mark, &kernel->trace->marks) {
        SourcePosition position = source_map_position(sources, mark->loc);
        if (!position.file || (position.file == last.file && position.line == last.line))
            continue;
        if (position.file != last.file)
            put_operation(out, DW_LNS_SET_FILE, file_number(out->arena, files, position.file));
        put_operation(out, DW_LNS_ADVANCE_PC, mark->offset - offset);
        put_operation(out, DW_LNS_ADVANCE_LINE, (int64_t)position.line - last.line);
        put(out, DW_LNS_COPY, 1);
        last = position;
        offset = mark->offset;
    }
    put_operation(out, DW_LNS_ADVANCE_PC, kernel->stats.code_bytes - offset);
    put_extended(out, DW_LNE_END_SEQUENCE, 0, 0);
}

/* Returns where the address stands. */
static uint32_t write_line_table(Buffer *out, const CompiledKernel *kernel, uint64_t address)
{
    /* Steps of one byte; the usual special opcodes, unused; each standard opcode's operand count.
     */
    static const uint8_t fixed[] = {1, 1, 1, (uint8_t)-5, 14, 13, 0, 1, 1,
                                    1, 1, 0, 0,           0,  1,  0, 0, 1};
    Buffer header = {.arena = out->arena}, rows = header;
    StringArray files = {0};
    write_rows(&rows, &files, kernel, address);
    buffer_append(&header, fixed, sizeof fixed);
    put(&header, 0, 1); /* no folders */
    for (uint32_t i = 0; i < files.count; i++) {
        put_string(&header, files.items[i]);
        put(&header, 0, 3); /* its folder, time and size */
    }
    put(&header, 0, 1);

    put(out, 2 + 4 + header.size + rows.size, 4);
    put(out, VERSION, 2);
    put(out, header.size, 4);
    buffer_append(out, header.bytes, header.size);
    buffer_append(out, rows.bytes, rows.size);
    return (uint32_t)(out->size - rows.size + EXTENDED_OPCODE_BYTES);
}

void debug_sections_add(DebugSections *sections, const CompiledKernel *kernel, uint64_t address)
{
    static const uint8_t attributes[][2] = {{DW_AT_NAME, DW_FORM_STRING},
                                            {DW_AT_STMT_LIST, DW_FORM_SEC_OFFSET},
                                            {DW_AT_LOW_PC, DW_FORM_ADDR},
                                            {DW_AT_HIGH_PC, DW_FORM_DATA4},
                                            {0, 0}};
    if (!sections->abbrev.size) {
        put_operation(&sections->abbrev, 1, DW_TAG_COMPILE_UNIT);
        put(&sections->abbrev, 0, 1); /* no children */
        buffer_append(&sections->abbrev, attributes, sizeof attributes);
        put(&sections->abbrev, 0, 1);
    }
    Buffer unit = {.arena = sections->info.arena};
    put(&unit, VERSION, 2);
    put(&unit, 0, 4); /* where the abbreviations start */
    put(&unit, sizeof address, 1);
    put(&unit, 1, 1);
    put_string(&unit, kernel->signature->name);
    put(&unit, sections->line.size, 4);
    put(&unit, address, sizeof address);
    put(&unit, kernel->stats.code_bytes, 4);
    put(&sections->info, unit.size, 4);
    buffer_append(&sections->info, unit.bytes, unit.size);
    ARRAY_PUSH(unit.arena, &sections->info_addresses,
               (uint32_t)(sections->info.size - sizeof address - 4));
    ARRAY_PUSH(unit.arena, &sections->line_addresses,
               write_line_table(&sections->line, kernel, address));
}
