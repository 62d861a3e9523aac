/* Writes the zebin: a relocatable ELF file with a section of code for each kernel.
 *
 * Each section's bytes are appended in turn, and the headers come last. The runtime uploads the
 * constant and the global data as one buffer each, and keeps printf's strings on the host. It finds
 * a relocation's symbol by name, and only among the global ones. */
#include "intel/object/contents.h"
#include "intel/object/statistics.h"
#include "ir/globals.h"
#include "machine/debug_lines.h"

#include <elf.h>

#define INTELGT_MACHINE 205
#define ZE_INFO_SECTION 0xff000011
#define IMMEDIATE_OFFSET 12
#define CODE_LINE_BYTES 64
#define PREFETCH_BYTES 128 /* that the instruction fetcher may read beyond the end */

enum {
    RELOCATE_64 = 1,
    RELOCATE_LOW,
    RELOCATE_HIGH,
};

enum {
    NOTE_PRODUCT = 1,
    NOTE_VERSION = 4,
};

/* These come first, as other sections name them. The kernels' code follows, in order. */
enum {
    SECTION_NAMES = 1,
    SECTION_SYMBOLS,
    SECTION_FIRST_KERNEL,
};

typedef struct Writer {
    const ProgramRequest *program;
    Arena *scratch;
    Buffer *out;
    size_t start; /* of the file in `out` */
    Buffer names; /* of sections and symbols alike */
    ARRAY(Elf64_Shdr) sections;
    ARRAY(Elf64_Sym) symbols;
    U32Array globals;
    uint32_t *global_symbols; /* by the global's index */
    uint32_t strings_symbol;
} Writer;

static uint32_t add_name(Writer *writer, const char *prefix, const char *name)
{
    uint32_t offset = (uint32_t)writer->names.size;
    buffer_puts(&writer->names, prefix);
    buffer_append(&writer->names, name, strlen(name) + 1);
    return offset;
}

static uint64_t file_size(const Writer *writer)
{
    return writer->out->size - writer->start;
}

static Elf64_Shdr begin_section(Writer *writer, uint32_t name, uint32_t type, uint64_t flags)
{
    buffer_fill(writer->out, 0, -file_size(writer) % 8);
    return (Elf64_Shdr){.sh_name = name,
                        .sh_type = type,
                        .sh_flags = flags,
                        .sh_offset = file_size(writer),
                        .sh_addralign = type == SHT_NOTE ? 4 : 8};
}

static uint64_t size_so_far(const Writer *writer, const Elf64_Shdr *section)
{
    return file_size(writer) - section->sh_offset;
}

/* An empty one is left out. */
static void end_section(Writer *writer, Elf64_Shdr section)
{
    section.sh_size = size_so_far(writer, &section);
    if (section.sh_size)
        ARRAY_PUSH(writer->scratch, &writer->sections, section);
}

/* In the section that is being written. */
static uint32_t add_symbol(Writer *writer, const char *name, unsigned info, uint64_t offset,
                           uint64_t size)
{
    Elf64_Sym symbol = {.st_name = add_name(writer, "", name),
                        .st_info = (unsigned char)info,
                        .st_shndx = (uint16_t)writer->sections.count,
                        .st_value = offset,
                        .st_size = size};
    ARRAY_PUSH(writer->scratch, &writer->symbols, symbol);
    return writer->symbols.count - 1;
}

static void write_code(Writer *writer, const IntelKernel *kernel)
{
    const char *name = kernel->compiled.signature->name;
    size_t size = kernel->code.size;
    Elf64_Shdr section = begin_section(writer, add_name(writer, ".text.", name), SHT_PROGBITS,
                                       SHF_ALLOC | SHF_EXECINSTR);
    add_symbol(writer, name, ELF64_ST_INFO(STB_LOCAL, STT_FUNC), 0, size);
    buffer_append(writer->out, kernel->code.bytes, size);
    buffer_fill(writer->out, 0, -size % CODE_LINE_BYTES + PREFETCH_BYTES);
    end_section(writer, section);
}

static const char *data_section_name(IrSpace space)
{
    return space == IR_SPACE_CONSTANT ? ".data.const" : ".data.global";
}

/* Returns the section's index. */
static uint32_t write_data(Writer *writer, IrSpace space)
{
    const IrModule *module = writer->program->module;
    Elf64_Shdr section =
        begin_section(writer, add_name(writer, "", data_section_name(space)), SHT_PROGBITS,
                      SHF_ALLOC | (space == IR_SPACE_CONSTANT ? 0 : SHF_WRITE));
    ARRAY_FOREACH (const uint32_t, index, &writer->globals) {
        const IrGlobal *global = &module->globals.items[*index];
        if (global->space != space)
            continue;
        buffer_fill(writer->out, 0, -size_so_far(writer, &section) % MAX(global->align, 1));
        writer->global_symbols[*index] = add_symbol(
            writer, ir_global_symbol(writer->scratch, module, *index),
            ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT), size_so_far(writer, &section), global->size);
        if (global->size)
            buffer_append(writer->out, global->bytes, global->size);
        /* A uniform load reads whole words. */
        buffer_fill(writer->out, 0, global->size ? -global->size % 4 : 4);
    }
    uint32_t index = writer->sections.count;
    end_section(writer, section);
    return index;
}

static void write_strings(Writer *writer)
{
    Elf64_Shdr section =
        begin_section(writer, add_name(writer, "", ".data.const.string"), SHT_PROGBITS, SHF_ALLOC);
    intel_write_strings(writer->out, writer->program->module, NULL);
    uint64_t size = size_so_far(writer, &section);
    if (size)
        writer->strings_symbol = add_symbol(writer, INTEL_STRINGS_SYMBOL,
                                            ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT), 0, size);
    end_section(writer, section);
}

static Elf64_Shdr begin_relocations(Writer *writer, uint32_t name, uint32_t target)
{
    Elf64_Shdr section = begin_section(writer, name, SHT_REL, 0);
    section.sh_link = SECTION_SYMBOLS;
    section.sh_info = target;
    section.sh_entsize = sizeof(Elf64_Rel);
    return section;
}

static void add_relocation(Writer *writer, uint64_t offset, uint32_t symbol, unsigned type)
{
    buffer_append(writer->out, &(Elf64_Rel){offset, ELF64_R_INFO(symbol, type)}, sizeof(Elf64_Rel));
}

/* The runtime adds the address to what the data holds. */
static void relocate_data(Writer *writer, IrSpace space, uint32_t target)
{
    Elf64_Shdr section =
        begin_relocations(writer, add_name(writer, ".rel", data_section_name(space)), target);
    ARRAY_FOREACH (const uint32_t, index, &writer->globals) {
        const IrGlobal *global = &writer->program->module->globals.items[*index];
        if (global->space != space)
            continue;
        uint64_t base = writer->symbols.items[writer->global_symbols[*index]].st_value;
        ARRAY_FOREACH (const IrRelocation, relocation, &global->relocations)
            add_relocation(writer, base + relocation->offset,
                           writer->global_symbols[relocation->global], RELOCATE_64);
    }
    end_section(writer, section);
}

static void relocate_code(Writer *writer, uint32_t number)
{
    const IntelKernel *kernel = intel_program_kernel(writer->program, number);
    if (!kernel->fixups.count)
        return;
    Elf64_Shdr section =
        begin_relocations(writer, add_name(writer, ".rel.text.", kernel->compiled.signature->name),
                          SECTION_FIRST_KERNEL + number);
    ARRAY_FOREACH (const IntelAddressFixup, fixup, &kernel->fixups)
        add_relocation(writer, fixup->offset + IMMEDIATE_OFFSET,
                       intel_fixes_global(fixup) ? writer->global_symbols[fixup->index]
                                                 : writer->strings_symbol,
                       intel_fixes_high_half(fixup) ? RELOCATE_HIGH : RELOCATE_LOW);
    end_section(writer, section);
}

static void write_data_and_relocations(Writer *writer)
{
    const ProgramRequest *program = writer->program;
    U32Array roots = {0};
    for (uint32_t i = 0; i < program->kernel_count; i++)
        ARRAY_FOREACH (const IntelAddressFixup, fixup, &intel_program_kernel(program, i)->fixups)
            if (intel_fixes_global(fixup))
                ARRAY_PUSH(writer->scratch, &roots, fixup->index);
    writer->globals = ir_reachable_globals(writer->scratch, program->module, &roots);
    writer->global_symbols =
        ARENA_UNINIT(writer->scratch, uint32_t, program->module->globals.count);
    uint32_t constants = write_data(writer, IR_SPACE_CONSTANT);
    uint32_t variables = write_data(writer, IR_SPACE_GLOBAL);
    write_strings(writer);
    relocate_data(writer, IR_SPACE_CONSTANT, constants);
    relocate_data(writer, IR_SPACE_GLOBAL, variables);
    for (uint32_t i = 0; i < program->kernel_count; i++)
        relocate_code(writer, i);
}

/* Both owners' names take 8 bytes. */
static void add_note(Writer *writer, const char owner[8], uint32_t type, const void *bytes,
                     uint32_t size)
{
    buffer_append(writer->out, &(Elf64_Nhdr){8, size, type}, sizeof(Elf64_Nhdr));
    buffer_append(writer->out, owner, 8);
    buffer_append(writer->out, bytes, size);
    buffer_fill(writer->out, 0, -size % 4);
}

static void write_descriptions(Writer *writer)
{
    const ProgramRequest *program = writer->program;
    const IntelChip *chip = program->chip;
    Elf64_Shdr section =
        begin_section(writer, add_name(writer, "", ".ze_info"), ZE_INFO_SECTION, 0);
    intel_write_ze_info(writer->out, program);
    end_section(writer, section);

    section = begin_section(writer, add_name(writer, "", ".note.intelgt.compat"), SHT_NOTE, 0);
    add_note(writer, "IntelGT", NOTE_PRODUCT, &chip->product, sizeof chip->product);
    add_note(writer, "IntelGT", NOTE_VERSION, INTEL_ZE_INFO_VERSION, sizeof INTEL_ZE_INFO_VERSION);
    end_section(writer, section);

    section =
        begin_section(writer, add_name(writer, "", INTEL_STATISTICS_SECTION), SHT_PROGBITS, 0);
    for (uint32_t i = 0; i < program->kernel_count; i++) {
        const KernelStats *stats = &program->kernels[i]->stats;
        IntelStatisticsNote note = {stats->grfs, stats->spilled_grfs, stats->spilled_flags,
                                    stats->private_bytes};
        add_note(writer, INTEL_STATISTICS_OWNER, INTEL_STATISTICS_NOTE, &note, sizeof note);
    }
    end_section(writer, section);
}

/* The kernels' symbols are the first, in order. */
static void write_debug_section(Writer *writer, const char *name, const Buffer *contents,
                                const U32Array *addresses)
{
    Elf64_Shdr section = begin_section(writer, add_name(writer, "", name), SHT_PROGBITS, 0);
    buffer_append(writer->out, contents->bytes, contents->size);
    end_section(writer, section);
    section = begin_relocations(writer, add_name(writer, ".rel", name), writer->sections.count - 1);
    for (uint32_t i = 0; i < addresses->count; i++)
        add_relocation(writer, addresses->items[i], 1 + i, RELOCATE_64);
    end_section(writer, section);
}

static void write_line_tables(Writer *writer)
{
    DebugSections debug = debug_sections_create(writer->scratch);
    for (uint32_t i = 0; i < writer->program->kernel_count; i++)
        debug_sections_add(&debug, writer->program->kernels[i], 0);
    write_debug_section(writer, ".debug_line", &debug.line, &debug.line_addresses);
    write_debug_section(writer, ".debug_info", &debug.info, &debug.info_addresses);
    write_debug_section(writer, ".debug_abbrev", &debug.abbrev, &(U32Array){0});
}

static void write_tables(Writer *writer)
{
    Elf64_Shdr *symbols = &writer->sections.items[SECTION_SYMBOLS];
    *symbols = begin_section(writer, add_name(writer, "", ".symtab"), SHT_SYMTAB, 0);
    symbols->sh_link = SECTION_NAMES;
    symbols->sh_info = 1 + writer->program->kernel_count; /* the local ones */
    symbols->sh_entsize = sizeof(Elf64_Sym);
    symbols->sh_size = writer->symbols.count * sizeof(Elf64_Sym);
    buffer_append(writer->out, writer->symbols.items, symbols->sh_size);

    Elf64_Shdr *names = &writer->sections.items[SECTION_NAMES];
    *names = begin_section(writer, add_name(writer, "", ".strtab"), SHT_STRTAB, 0);
    names->sh_size = writer->names.size;
    buffer_append(writer->out, writer->names.bytes, names->sh_size);
}

static void write_headers(Writer *writer)
{
    if (writer->sections.count >= SHN_LORESERVE)
        job_fail(writer->scratch->job, NO_LOC,
                 "the program has more kernels than a zebin can hold");
    buffer_fill(writer->out, 0, -file_size(writer) % 8);
    Elf64_Ehdr header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
                                     EV_CURRENT, ELFOSABI_NONE, 1},
                         .e_type = ET_REL,
                         .e_machine = INTELGT_MACHINE,
                         .e_version = EV_CURRENT,
                         .e_shoff = file_size(writer),
                         .e_ehsize = sizeof header,
                         .e_shentsize = sizeof(Elf64_Shdr),
                         .e_shnum = (uint16_t)writer->sections.count,
                         .e_shstrndx = SECTION_NAMES};
    buffer_append(writer->out, writer->sections.items, writer->sections.count * sizeof(Elf64_Shdr));
    memcpy(writer->out->bytes + writer->start, &header, sizeof header);
}

void intel_write_zebin(const ProgramRequest *program, Buffer *out)
{
    Arena *scratch = arena_create(out->arena->job);
    Writer writer = {.program = program,
                     .scratch = scratch,
                     .out = out,
                     .start = out->size,
                     .names.arena = scratch};
    buffer_fill(out, 0, sizeof(Elf64_Ehdr));
    add_symbol(&writer, "", 0, 0, 0);
    while (writer.sections.count < SECTION_FIRST_KERNEL)
        ARRAY_PUSH(scratch, &writer.sections, (Elf64_Shdr){0});
    for (uint32_t i = 0; i < program->kernel_count; i++)
        write_code(&writer, intel_program_kernel(program, i));
    write_data_and_relocations(&writer);
    write_descriptions(&writer);
    if (program->line_table && program->kernel_count)
        write_line_tables(&writer);
    write_tables(&writer);
    write_headers(&writer);
    arena_destroy(scratch);
}
