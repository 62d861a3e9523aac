/* Writes the HSA code object: an ELF shared object with a read-only, a code and a writable segment.
 *
 * Sizes are settled first, then addresses, and then each section is filled in place. The file is
 * packed, and each segment's addresses lie a page further on than the last one's, as with lld.
 *
 * The HSA runtime's loader shapes three things. It finds kernels in .symtab, so that is kept though
 * .dynsym says the same. It finds relocations by their section, which must name no target section.
 * And it takes the file's size from the section headers, so those come last. */
#include "amd/object/contents.h"

#include "machine/debug_lines.h"

#include <elf.h>

#define PAGE_BYTES 4096
#define HSA_OS_ABI 64
#define HSA_ABI_VERSION_5 3
#define METADATA_NOTE 32
#define RELATIVE_64_RELOCATION 13

typedef enum SectionId {
    SECTION_NOTE = 1,
    SECTION_DYNSYM,
    SECTION_HASH,
    SECTION_DYNSTR,
    SECTION_RELA,
    SECTION_RODATA,
    SECTION_TEXT,
    SECTION_DYNAMIC,
    SECTION_DATA,
    SECTION_SYMTAB,
    SECTION_SHSTRTAB,
    SECTION_STRTAB,
    SECTION_DEBUG_LINE, /* these are only there with -g */
    SECTION_DEBUG_INFO,
    SECTION_DEBUG_ABBREV,
    SECTION_COUNT
} SectionId;

static const struct {
    char name[14];
    uint8_t type, flags, link, align, entry_size;
} section_kinds[SECTION_COUNT] = {
    [SECTION_NOTE] = {".note", SHT_NOTE, SHF_ALLOC, 0, 4, 0},
    [SECTION_DYNSYM] = {".dynsym", SHT_DYNSYM, SHF_ALLOC, SECTION_DYNSTR, 8, sizeof(Elf64_Sym)},
    [SECTION_HASH] = {".hash", SHT_HASH, SHF_ALLOC, SECTION_DYNSYM, 4, 4},
    [SECTION_DYNSTR] = {".dynstr", SHT_STRTAB, SHF_ALLOC, 0, 1, 0},
    [SECTION_RELA] = {".rela.dyn", SHT_RELA, SHF_ALLOC, SECTION_DYNSYM, 8, sizeof(Elf64_Rela)},
    [SECTION_RODATA] = {".rodata", SHT_PROGBITS, SHF_ALLOC, 0, 1, 0},
    [SECTION_TEXT] = {".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, 0, 4, 0},
    [SECTION_DYNAMIC] = {".dynamic", SHT_DYNAMIC, SHF_ALLOC | SHF_WRITE, SECTION_DYNSTR, 8,
                         sizeof(Elf64_Dyn)},
    [SECTION_DATA] = {".data", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, 0, 1, 0},
    [SECTION_SYMTAB] = {".symtab", SHT_SYMTAB, 0, SECTION_STRTAB, 8, sizeof(Elf64_Sym)},
    [SECTION_SHSTRTAB] = {".shstrtab", SHT_STRTAB, 0, 0, 1, 0},
    [SECTION_STRTAB] = {".strtab", SHT_STRTAB, 0, 0, 1, 0},
    [SECTION_DEBUG_LINE] = {".debug_line", SHT_PROGBITS, 0, 0, 1, 0},
    [SECTION_DEBUG_INFO] = {".debug_info", SHT_PROGBITS, 0, 0, 1, 0},
    [SECTION_DEBUG_ABBREV] = {".debug_abbrev", SHT_PROGBITS, 0, 0, 1, 0},
};

/* The first also holds the file's headers. */
static const struct {
    uint8_t type, flags, first, last;
} segments[] = {
    {PT_LOAD, PF_R, SECTION_NOTE, SECTION_RODATA},
    {PT_LOAD, PF_R | PF_X, SECTION_TEXT, SECTION_TEXT},
    {PT_LOAD, PF_R | PF_W, SECTION_DYNAMIC, SECTION_DATA},
    {PT_DYNAMIC, PF_R | PF_W, SECTION_DYNAMIC, SECTION_DYNAMIC},
    {PT_NOTE, PF_R, SECTION_NOTE, SECTION_NOTE},
};

#define DYNAMIC_ENTRIES 9

typedef ARRAY(Elf64_Sym) Symbols;

typedef struct Writer {
    const ProgramRequest *program;
    Arena *scratch;
    Elf64_Shdr sections[SECTION_COUNT];
    SectionId section_count;
    DebugSections debug;
    Buffer note, names, section_names;
    U32Array globals;
    /* The null symbol, the globals, the routines, and then each kernel's code and descriptor. A
     * value is an offset in its section until the sections have addresses. */
    Symbols symbols;
    uint32_t first_kernel_symbol;
    uint32_t *global_symbols; /* by the global's index */
    char *file;
} Writer;

static uint32_t add_name(Buffer *table, const char *name)
{
    uint32_t offset = table->size;
    buffer_append(table, name, strlen(name) + 1);
    return offset;
}

static void add_symbol(Writer *writer, const char *name, unsigned info, SectionId id, uint64_t size,
                       uint64_t align)
{
    Elf64_Shdr *section = &writer->sections[id];
    Elf64_Sym symbol = {.st_name = add_name(&writer->names, name),
                        .st_info = info,
                        .st_other = ELF64_ST_BIND(info) == STB_GLOBAL ? STV_PROTECTED : STV_DEFAULT,
                        .st_shndx = id,
                        .st_value = align_up(section->sh_size, align),
                        .st_size = size};
    section->sh_size = symbol.st_value + size;
    section->sh_addralign = MAX(section->sh_addralign, align);
    ARRAY_PUSH(writer->scratch, &writer->symbols, symbol);
}

static void place_globals(Writer *writer)
{
    const IrModule *module = writer->program->module;
    writer->globals = amd_reachable_globals(writer->scratch, writer->program);
    writer->global_symbols = ARENA_UNINIT(writer->scratch, uint32_t, module->globals.count);
    ARRAY_FOREACH (const uint32_t, index, &writer->globals) {
        const IrGlobal *global = &module->globals.items[*index];
        writer->global_symbols[*index] = writer->symbols.count;
        add_symbol(writer, ir_global_symbol(writer->scratch, module, *index),
                   ELF64_ST_INFO(STB_LOCAL, STT_OBJECT),
                   amd_global_is_written(global) ? SECTION_DATA : SECTION_RODATA, global->size,
                   MAX(global->align, 1));
        writer->sections[SECTION_RELA].sh_size += global->relocations.count * sizeof(Elf64_Rela);
    }
}

/* Gives the routines their part of the kernel's symbol, which is the last. */
static void split_off_routines(Writer *writer, const AmdKernel *kernel, Elf64_Sym *next)
{
    Elf64_Sym *whole = &ARRAY_LAST(&writer->symbols);
    whole->st_size = amd_code_before(kernel, 0) * sizeof(uint32_t);
    for (uint32_t i = 0; i < kernel->routines.count; i++) {
        AmdRoutineSymbol routine = kernel->routines.items[i];
        *next++ = (Elf64_Sym){.st_name = add_name(&writer->names, routine.name),
                              .st_info = ELF64_ST_INFO(STB_LOCAL, STT_FUNC),
                              .st_shndx = SECTION_TEXT,
                              .st_value = whole->st_value + routine.word * sizeof(uint32_t),
                              .st_size = (amd_code_before(kernel, i + 1) - routine.word) *
                                         sizeof(uint32_t)};
    }
}

static void place_kernels(Writer *writer)
{
    uint32_t next_routine = writer->symbols.count;
    for (uint32_t i = 0; i < writer->program->kernel_count; i++)
        for (uint32_t left = amd_program_kernel(writer->program, i)->routines.count; left--;)
            ARRAY_PUSH(writer->scratch, &writer->symbols, (Elf64_Sym){0});
    writer->first_kernel_symbol = writer->symbols.count;
    for (uint32_t i = 0; i < writer->program->kernel_count; i++) {
        const AmdKernel *kernel = amd_program_kernel(writer->program, i);
        const char *name = kernel->compiled.signature->name;
        add_symbol(writer, name, ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), SECTION_TEXT,
                   kernel->code.count * sizeof(uint32_t), AMD_CODE_ALIGN);
        split_off_routines(writer, kernel, writer->symbols.items + next_routine);
        next_routine += kernel->routines.count;
        add_symbol(writer, arena_printf(writer->scratch, "%s.kd", name),
                   ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT), SECTION_RODATA, AMD_DESCRIPTOR_BYTES,
                   AMD_DESCRIPTOR_BYTES);
    }
    Elf64_Shdr *text = &writer->sections[SECTION_TEXT];
    text->sh_size = align_up(text->sh_size, AMD_CODE_LINE_BYTES) + AMD_CODE_END_BYTES;
}

static void build_note(Writer *writer)
{
    static const char owner[8] = "AMDGPU";
    Buffer *note = &writer->note;
    buffer_extend(note, sizeof(Elf64_Nhdr));
    buffer_append(note, owner, sizeof owner);
    size_t start = note->size;
    amd_write_metadata(&(Document){.out = note}, writer->scratch, writer->program);
    Elf64_Nhdr header = {strlen(owner) + 1, note->size - start, METADATA_NOTE};
    memcpy(note->bytes, &header, sizeof header);
    buffer_fill(note, 0, -note->size % 4);
}

static uint32_t dynamic_symbol_count(const Writer *writer)
{
    return 1 + writer->symbols.count - writer->first_kernel_symbol;
}

static void size_sections(Writer *writer)
{
    Elf64_Shdr *sections = writer->sections;
    for (SectionId id = 0; id < writer->section_count; id++)
        sections[id] =
            (Elf64_Shdr){.sh_name = add_name(&writer->section_names, section_kinds[id].name),
                         .sh_type = section_kinds[id].type,
                         .sh_flags = section_kinds[id].flags,
                         .sh_link = section_kinds[id].link,
                         .sh_addralign = section_kinds[id].align,
                         .sh_entsize = section_kinds[id].entry_size};
    ARRAY_PUSH(writer->scratch, &writer->symbols,
               (Elf64_Sym){.st_name = add_name(&writer->names, "")});
    place_globals(writer);
    place_kernels(writer);
    build_note(writer);
    sections[SECTION_NOTE].sh_size = writer->note.size;
    sections[SECTION_DYNSYM].sh_size = dynamic_symbol_count(writer) * sizeof(Elf64_Sym);
    sections[SECTION_DYNSYM].sh_info = 1;
    sections[SECTION_HASH].sh_size = (2 + 2 * dynamic_symbol_count(writer)) * sizeof(uint32_t);
    sections[SECTION_DYNSTR].sh_size = sections[SECTION_STRTAB].sh_size = writer->names.size;
    sections[SECTION_DYNAMIC].sh_size = DYNAMIC_ENTRIES * sizeof(Elf64_Dyn);
    sections[SECTION_SYMTAB].sh_size = writer->symbols.count * sizeof(Elf64_Sym);
    sections[SECTION_SYMTAB].sh_info = writer->first_kernel_symbol;
    sections[SECTION_SHSTRTAB].sh_size = writer->section_names.size;
}

/* Returns where the last of these sections ends. */
static uint64_t assign_addresses(Writer *writer)
{
    Elf64_Shdr *sections = writer->sections;
    uint64_t offset = sizeof(Elf64_Ehdr) + COUNT_OF(segments) * sizeof(Elf64_Phdr), gap = 0;
    uint64_t page = MAX(PAGE_BYTES, sections[SECTION_DATA].sh_addralign);
    for (SectionId id = SECTION_NOTE; id <= SECTION_STRTAB; id++) {
        Elf64_Shdr *section = &sections[id];
        if (id == SECTION_TEXT || id == SECTION_DYNAMIC)
            gap += page;
        section->sh_offset = align_up(offset, section->sh_addralign);
        section->sh_addr = section->sh_flags & SHF_ALLOC ? section->sh_offset + gap : 0;
        offset = section->sh_offset + section->sh_size;
    }
    ARRAY_FOREACH (Elf64_Sym, symbol, &writer->symbols)
        symbol->st_value += sections[symbol->st_shndx].sh_addr;
    return offset;
}

/* These hold the kernels' addresses, so they come after all else. Returns where they end. */
static uint64_t place_debug_sections(Writer *writer, uint64_t offset)
{
    DebugSections *debug = &writer->debug;
    *debug = debug_sections_create(writer->scratch);
    for (uint32_t i = 0; i < writer->program->kernel_count; i++)
        debug_sections_add(debug, writer->program->kernels[i],
                           writer->symbols.items[writer->first_kernel_symbol + 2 * i].st_value);
    const size_t sizes[] = {debug->line.size, debug->info.size, debug->abbrev.size};
    for (size_t i = 0; i < COUNT_OF(sizes); offset += sizes[i++]) {
        writer->sections[SECTION_DEBUG_LINE + i].sh_offset = offset;
        writer->sections[SECTION_DEBUG_LINE + i].sh_size = sizes[i];
    }
    return offset;
}

static char *section_bytes(const Writer *writer, SectionId id)
{
    return writer->file + writer->sections[id].sh_offset;
}

static void fill_section(const Writer *writer, SectionId id, const void *bytes)
{
    memcpy(section_bytes(writer, id), bytes, writer->sections[id].sh_size);
}

static char *symbol_bytes(const Writer *writer, const Elf64_Sym *symbol)
{
    return section_bytes(writer, symbol->st_shndx) +
           (symbol->st_value - writer->sections[symbol->st_shndx].sh_addr);
}

static const Elf64_Sym *global_symbol(const Writer *writer, uint32_t global)
{
    return &writer->symbols.items[writer->global_symbols[global]];
}

static void write_globals(const Writer *writer)
{
    char *next_entry = section_bytes(writer, SECTION_RELA);
    ARRAY_FOREACH (const uint32_t, index, &writer->globals) {
        const IrGlobal *global = &writer->program->module->globals.items[*index];
        const Elf64_Sym *symbol = global_symbol(writer, *index);
        char *bytes = symbol_bytes(writer, symbol);
        if (global->size)
            memcpy(bytes, global->bytes, global->size);
        ARRAY_FOREACH (const IrRelocation, relocation, &global->relocations) {
            Elf64_Rela entry = {symbol->st_value + relocation->offset,
                                ELF64_R_INFO(0, RELATIVE_64_RELOCATION),
                                global_symbol(writer, relocation->global)->st_value +
                                    amd_relocation_addend(global, *relocation)};
            memcpy(next_entry, &entry, sizeof entry);
            next_entry += sizeof entry;
        }
    }
}

static void write_descriptor(const Writer *writer, const AmdKernel *kernel, const Elf64_Sym *code,
                             const Elf64_Sym *descriptor)
{
    uint32_t words[AMD_DESCRIPTOR_BYTES / 4] = {0};
    AmdSettings settings = amd_descriptor_settings(writer->scratch, writer->program, kernel);
    ARRAY_FOREACH (const AmdSetting, setting, &settings)
        words[setting->bit / 32] |= setting->encoded << setting->bit % 32;
    uint64_t entry = code->st_value - descriptor->st_value;
    memcpy(&words[AMD_DESCRIPTOR_ENTRY_OFFSET / 4], &entry, sizeof entry);
    memcpy(symbol_bytes(writer, descriptor), words, sizeof words);
}

static void put_word(char *bytes, size_t index, uint32_t word)
{
    memcpy(bytes + index * sizeof word, &word, sizeof word);
}

static void pad_code(const Writer *writer, char *from, const char *to, AmdOp op)
{
    for (uint32_t word = amd_plain_word(writer->program->chip, op); from != to; from += sizeof word)
        put_word(from, 0, word);
}

static void write_kernels(const Writer *writer)
{
    char *text = section_bytes(writer, SECTION_TEXT), *end = text;
    const Elf64_Sym *code = &writer->symbols.items[writer->first_kernel_symbol];
    for (uint32_t i = 0; i < writer->program->kernel_count; i++, code += 2) {
        const AmdKernel *kernel = amd_program_kernel(writer->program, i);
        char *bytes = symbol_bytes(writer, code);
        pad_code(writer, end, bytes, AMD_S_NOP);
        end = bytes + kernel->code.count * sizeof(uint32_t);
        memcpy(bytes, kernel->code.items, (size_t)(end - bytes));
        ARRAY_FOREACH (const AmdAddressFixup, fixup, &kernel->fixups) {
            uint64_t pc = code->st_value + (fixup->word + 1) * sizeof(uint32_t);
            uint64_t distance = global_symbol(writer, fixup->global)->st_value - pc;
            put_word(bytes, fixup->word + AMD_FIXUP_LOW_WORD, distance);
            put_word(bytes, fixup->word + AMD_FIXUP_HIGH_WORD, distance >> 32);
        }
        write_descriptor(writer, kernel, code, code + 1);
    }
    pad_code(writer, end, text + writer->sections[SECTION_TEXT].sh_size,
             amd_code_end(writer->program->chip));
}

/* The System V ABI's. */
static uint32_t hash_name(const char *name)
{
    uint32_t hash = 0;
    for (; *name; name++) {
        hash = (hash << 4) + (unsigned char)*name;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    return hash;
}

static void write_dynamic_symbols(const Writer *writer)
{
    uint32_t count = dynamic_symbol_count(writer);
    const Elf64_Sym *symbols = &writer->symbols.items[writer->first_kernel_symbol];
    memcpy(section_bytes(writer, SECTION_DYNSYM) + sizeof *symbols, symbols,
           (count - 1) * sizeof *symbols);
    uint32_t *table = ARENA_ZEROED(writer->scratch, uint32_t, 2 + 2 * count);
    uint32_t *buckets = table + 2, *chains = buckets + count;
    table[0] = table[1] = count;
    for (uint32_t i = 1; i < count; i++) {
        uint32_t *bucket =
            &buckets[hash_name(writer->names.bytes + symbols[i - 1].st_name) % count];
        chains[i] = *bucket;
        *bucket = i;
    }
    fill_section(writer, SECTION_HASH, table);
}

static void write_tables(const Writer *writer)
{
    const Elf64_Shdr *sections = writer->sections;
    const Elf64_Dyn dynamic[DYNAMIC_ENTRIES] = {
        {DT_SYMTAB, {sections[SECTION_DYNSYM].sh_addr}},
        {DT_SYMENT, {sizeof(Elf64_Sym)}},
        {DT_STRTAB, {sections[SECTION_DYNSTR].sh_addr}},
        {DT_STRSZ, {sections[SECTION_DYNSTR].sh_size}},
        {DT_HASH, {sections[SECTION_HASH].sh_addr}},
        /* Without relocations, the table ends here. */
        {sections[SECTION_RELA].sh_size ? DT_RELA : DT_NULL, {sections[SECTION_RELA].sh_addr}},
        {DT_RELASZ, {sections[SECTION_RELA].sh_size}},
        {DT_RELAENT, {sizeof(Elf64_Rela)}},
        {DT_NULL, {0}},
    };
    fill_section(writer, SECTION_DYNAMIC, dynamic);
    fill_section(writer, SECTION_NOTE, writer->note.bytes);
    fill_section(writer, SECTION_DYNSTR, writer->names.bytes);
    fill_section(writer, SECTION_STRTAB, writer->names.bytes);
    fill_section(writer, SECTION_SHSTRTAB, writer->section_names.bytes);
    fill_section(writer, SECTION_SYMTAB, writer->symbols.items);
    write_dynamic_symbols(writer);
    if (writer->section_count == SECTION_COUNT) {
        fill_section(writer, SECTION_DEBUG_LINE, writer->debug.line.bytes);
        fill_section(writer, SECTION_DEBUG_INFO, writer->debug.info.bytes);
        fill_section(writer, SECTION_DEBUG_ABBREV, writer->debug.abbrev.bytes);
    }
}

static Elf64_Phdr program_header(const Writer *writer, size_t index)
{
    const Elf64_Shdr *first = &writer->sections[segments[index].first];
    const Elf64_Shdr *last = &writer->sections[segments[index].last];
    uint64_t offset = index ? first->sh_offset : 0, address = index ? first->sh_addr : 0;
    uint64_t size = last->sh_offset + last->sh_size - offset;
    return (Elf64_Phdr){.p_type = segments[index].type,
                        .p_flags = segments[index].flags,
                        .p_offset = offset,
                        .p_vaddr = address,
                        .p_paddr = address,
                        .p_filesz = size,
                        .p_memsz = size,
                        .p_align =
                            segments[index].type == PT_LOAD ? PAGE_BYTES : first->sh_addralign};
}

static void write_headers(const Writer *writer, uint64_t section_headers)
{
    const AmdChip *chip = writer->program->chip;
    Elf64_Ehdr header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
                                     EV_CURRENT, HSA_OS_ABI, HSA_ABI_VERSION_5},
                         .e_type = ET_DYN,
                         .e_machine = EM_AMDGPU,
                         .e_version = EV_CURRENT,
                         .e_phoff = sizeof header,
                         .e_shoff = section_headers,
                         .e_flags = chip->elf_flags,
                         .e_ehsize = sizeof header,
                         .e_phentsize = sizeof(Elf64_Phdr),
                         .e_phnum = COUNT_OF(segments),
                         .e_shentsize = sizeof(Elf64_Shdr),
                         .e_shnum = writer->section_count,
                         .e_shstrndx = SECTION_SHSTRTAB};
    memcpy(writer->file, &header, sizeof header);
    for (size_t i = 0; i < COUNT_OF(segments); i++) {
        Elf64_Phdr segment = program_header(writer, i);
        memcpy(writer->file + sizeof header + i * sizeof segment, &segment, sizeof segment);
    }
    memcpy(writer->file + section_headers, writer->sections,
           writer->section_count * sizeof(Elf64_Shdr));
}

void amd_write_code_object(const ProgramRequest *program, Buffer *out)
{
    Arena *scratch = arena_create(out->arena->job);
    bool has_lines = program->line_table && program->kernel_count;
    Writer writer = {.program = program,
                     .section_count = has_lines ? SECTION_COUNT : SECTION_DEBUG_LINE,
                     .scratch = scratch,
                     .note.arena = scratch,
                     .names.arena = scratch,
                     .section_names.arena = scratch};
    size_sections(&writer);
    uint64_t end = assign_addresses(&writer);
    uint64_t section_headers = align_up(has_lines ? place_debug_sections(&writer, end) : end, 8);
    size_t size = section_headers + writer.section_count * sizeof(Elf64_Shdr);
    writer.file = memset(buffer_extend(out, size), 0, size);
    write_headers(&writer, section_headers);
    write_tables(&writer);
    write_globals(&writer);
    write_kernels(&writer);
    arena_destroy(scratch);
}
