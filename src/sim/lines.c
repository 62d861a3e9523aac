#include "sim/lines.h"

#include "base/buffer.h"
#include "base/dwarf.h"

#include <stdlib.h>

/* A read past the end gives zeroes and sets `broken`. */
typedef struct Reader {
    Arena *arena;
    const uint8_t *at, *end;
    const char *strings; /* with a terminator after the last */
    size_t strings_size;
    bool broken;
    LineTable table;
} Reader;

typedef struct Header {
    unsigned version, step, line_range, opcode_base;
    int line_base;
    const uint8_t *operand_counts;
    StringArray folders, files;
} Header;

typedef struct State {
    uint64_t address, file, line;
} State;

static const uint8_t *skip(Reader *reader, uint64_t size)
{
    const uint8_t *start = reader->at;
    reader->broken |= size > (uint64_t)(reader->end - start);
    reader->at = reader->broken ? reader->end : start + size;
    return start;
}

static uint64_t take(Reader *reader, uint64_t size)
{
    const uint8_t *bytes = skip(reader, size);
    uint64_t value = 0;
    if (!reader->broken)
        memcpy(&value, bytes, MIN(size, sizeof value));
    return value;
}

static uint64_t take_leb(Reader *reader, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned bits = 7; bits <= 70; bits += 7) {
        uint64_t byte = take(reader, 1);
        value |= (byte & 0x7f) << (bits - 7);
        if (byte < 0x80)
            return is_signed && bits < 64 ? (uint64_t)sign_extend(value, bits) : value;
    }
    reader->broken = true;
    return 0;
}

static const char *take_string(Reader *reader)
{
    size_t length = strnlen((const char *)reader->at, (size_t)(reader->end - reader->at));
    return arena_string(reader->arena, (const char *)skip(reader, length + 1), length);
}

/* Folder 0 is the compiler's own working folder, so names stay as the user gave them. */
static void add_file(Reader *reader, Header *header, const char *name, uint64_t folder)
{
    if (folder && folder < header->folders.count && *name != '/')
        name = arena_printf(reader->arena, "%.4096s/%.4096s", header->folders.items[folder], name);
    ARRAY_PUSH(reader->arena, &header->files, name);
}

static void read_old_names(Reader *reader, Header *header)
{
    ARRAY_PUSH(reader->arena, &header->folders, "");
    ARRAY_PUSH(reader->arena, &header->files, NULL);
    for (const char *name = take_string(reader); *name; name = take_string(reader))
        ARRAY_PUSH(reader->arena, &header->folders, name);
    for (const char *name = take_string(reader); *name; name = take_string(reader)) {
        add_file(reader, header, name, take_leb(reader, false));
        take_leb(reader, false);
        take_leb(reader, false);
    }
}

static uint64_t take_form(Reader *reader, uint64_t form, const char **text)
{
    static const uint8_t sizes[] = {
        [DW_FORM_DATA1] = 1, [DW_FORM_DATA2] = 2,   [DW_FORM_DATA4] = 4,
        [DW_FORM_DATA8] = 8, [DW_FORM_DATA16] = 16, [DW_FORM_LINE_STRP] = 4};
    if (form == DW_FORM_UDATA)
        return take_leb(reader, false);
    if (form == DW_FORM_STRING) {
        *text = take_string(reader);
        return 0;
    }
    reader->broken |= form >= COUNT_OF(sizes) || !sizes[form];
    uint64_t value = reader->broken ? 0 : take(reader, sizes[form]);
    if (form == DW_FORM_LINE_STRP && value < reader->strings_size)
        *text = reader->strings + value;
    return value;
}

/* Version 5 first says which fields an entry has. */
static void read_entries(Reader *reader, Header *header, bool are_files)
{
    uint64_t contents[UINT8_MAX], forms[UINT8_MAX], field_count = take(reader, 1);
    for (unsigned i = 0; i < field_count; i++) {
        contents[i] = take_leb(reader, false);
        forms[i] = take_leb(reader, false);
    }
    for (uint64_t left = take_leb(reader, false); left && field_count && !reader->broken; left--) {
        const char *name = "?";
        uint64_t folder = 0;
        for (unsigned i = 0; i < field_count; i++) {
            const char *text = name;
            uint64_t value = take_form(reader, forms[i], &text);
            name = contents[i] == DW_LNCT_PATH ? text : name;
            folder = contents[i] == DW_LNCT_DIRECTORY_INDEX ? value : folder;
        }
        if (are_files)
            add_file(reader, header, name, folder);
        else
            ARRAY_PUSH(reader->arena, &header->folders, name);
    }
}

static Header read_header(Reader *reader)
{
    Header header = {.version = take(reader, 2)};
    skip(reader, header.version >= 5 ? 2 : 0);
    uint64_t size = take(reader, 4);
    const uint8_t *start = reader->at;
    header.step = take(reader, 1);
    skip(reader, header.version >= 4 ? 2 : 1);
    header.line_base = (int)sign_extend(take(reader, 1), 8);
    header.line_range = take(reader, 1);
    header.opcode_base = take(reader, 1);
    reader->broken |= header.version < 2 || header.version > 5 || !header.line_range;
    header.operand_counts = skip(reader, header.opcode_base - UINT64_C(1));
    if (header.version >= 5) {
        read_entries(reader, &header, false);
        read_entries(reader, &header, true);
    } else {
        read_old_names(reader, &header);
    }
    reader->at = start;
    skip(reader, size);
    return header;
}

static void add_row(Reader *reader, const Header *header, State state)
{
    bool has_line = state.line && state.file < header->files.count;
    LineRow row = {state.address, has_line ? header->files.items[state.file] : NULL,
                   (uint32_t)state.line, reader->table.count};
    ARRAY_PUSH(reader->arena, &reader->table, row);
}

static void run_extended(Reader *reader, const Header *header, State *state)
{
    uint64_t size = take_leb(reader, false), opcode = take(reader, 1);
    uint64_t operand = take(reader, size - 1);
    if (opcode == DW_LNE_SET_ADDRESS)
        state->address = operand;
    if (opcode == DW_LNE_END_SEQUENCE) {
        add_row(reader, header, (State){.address = state->address});
        ARRAY_LAST(&reader->table).order = 0; /* before a sequence that starts at this address */
        *state = (State){.file = 1, .line = 1};
    }
}

static void run_opcode(Reader *reader, const Header *header, State *state, unsigned opcode)
{
    if (opcode >= header->opcode_base) {
        unsigned special = opcode - header->opcode_base;
        state->address += (uint64_t)(special / header->line_range) * header->step;
        state->line += (uint64_t)(int64_t)(header->line_base + (int)(special % header->line_range));
        add_row(reader, header, *state);
    } else if (opcode == DW_LNS_EXTENDED) {
        run_extended(reader, header, state);
    } else if (opcode == DW_LNS_COPY) {
        add_row(reader, header, *state);
    } else if (opcode == DW_LNS_ADVANCE_PC) {
        state->address += take_leb(reader, false) * header->step;
    } else if (opcode == DW_LNS_ADVANCE_LINE) {
        state->line += take_leb(reader, true);
    } else if (opcode == DW_LNS_SET_FILE) {
        state->file = take_leb(reader, false);
    } else if (opcode == DW_LNS_CONST_ADD_PC) {
        state->address +=
            (uint64_t)((UINT8_MAX - header->opcode_base) / header->line_range) * header->step;
    } else if (opcode == DW_LNS_FIXED_ADVANCE_PC) {
        state->address += take(reader, 2);
    } else {
        for (unsigned i = 0; i < header->operand_counts[opcode - 1]; i++)
            take_leb(reader, false);
    }
}

static int by_address(const void *left, const void *right)
{
    const LineRow *a = left, *b = right;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

LineTable lines_read(const ElfFile *file, ByteSpan lines)
{
    Arena *arena = file->arena;
    ByteSpan strings = elf_contents(file, elf_section_named(file, ".debug_line_str"));
    Reader reader = {.arena = arena,
                     .at = lines.bytes,
                     .strings = arena_string(arena, strings.size ? (const char *)strings.bytes : "",
                                             strings.size),
                     .strings_size = strings.size};
    while (reader.at != lines.bytes + lines.size && !reader.broken) {
        reader.end = lines.bytes + lines.size;
        const uint8_t *unit = skip(&reader, take(&reader, 4));
        reader.end = reader.at;
        reader.at = unit;
        Header header = read_header(&reader);
        State state = {.file = 1, .line = 1};
        while (reader.at != reader.end && !reader.broken)
            run_opcode(&reader, &header, &state, take(&reader, 1));
    }
    if (reader.broken) {
        diagnose(&arena->job->diagnostics, SEVERITY_WARNING, NO_LOC,
                 "%s: its line table cannot be read, and is ignored", file->name);
        return (LineTable){0};
    }
    if (reader.table.count)
        qsort(reader.table.items, reader.table.count, sizeof(LineRow), by_address);
    return reader.table;
}

const LineRow *lines_find(const LineTable *table, uint64_t address)
{
    uint32_t low = 0, high = table->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (table->items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && table->items[low - 1].file ? &table->items[low - 1] : NULL;
}
