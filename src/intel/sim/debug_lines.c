/* Each section of code starts at address 0, and only a relocation says which one a line table is
 * for. So a section is taken to lie at its index times 2^32, and the table is cut up afterwards. */
#include "intel/sim/zebin.h"

#define RELOCATION_ADDRESS 1

/* IGC's symbol has the name of its section, and the index of another. */
static uint32_t section_of(const Zebin *zebin, Elf64_Sym symbol, const char *name)
{
    static const char prefix[] = ".text.";
    ARRAY_FOREACH (const ZebinCode, code, &zebin->codes)
        if (!strncmp(name, prefix, strlen(prefix)) && !strcmp(name + strlen(prefix), code->name))
            return code->section;
    return symbol.st_shndx;
}

static void relocate_lines(const ElfFile *file, const Zebin *zebin, Elf64_Shdr section,
                           uint8_t *bytes, size_t size)
{
    ByteSpan table = elf_contents(file, section);
    Elf64_Shdr symbols = elf_section(file, section.sh_link);
    size_t entry_size = section.sh_type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
    for (uint32_t i = 0; i < table.size / entry_size; i++) {
        Elf64_Rela entry = {0};
        elf_read_entry(file, table, 0, i, &entry, entry_size, "a relocation");
        if (ELF64_R_TYPE(entry.r_info) != RELOCATION_ADDRESS)
            continue;
        Elf64_Sym symbol = elf_symbol(file, elf_contents(file, symbols), ELF64_R_SYM(entry.r_info));
        uint64_t target =
            section_of(zebin, symbol, elf_string(file, symbols.sh_link, symbol.st_name));
        uint64_t address = (target << 32) + symbol.st_value + (uint64_t)entry.r_addend;
        elf_part(file, (ByteSpan){bytes, size}, entry.r_offset, sizeof address, "the line table");
        memcpy(bytes + entry.r_offset, &address, sizeof address);
    }
}

void zebin_read_lines(const ElfFile *file, Zebin *zebin)
{
    ByteSpan lines = elf_contents(file, elf_section_named(file, ".debug_line"));
    if (!lines.size)
        return;
    uint8_t *bytes = arena_copy(file->arena, lines.bytes, lines.size);
    relocate_lines(file, zebin, elf_section_named(file, ".rel.debug_line"), bytes, lines.size);
    relocate_lines(file, zebin, elf_section_named(file, ".rela.debug_line"), bytes, lines.size);
    LineTable table = lines_read(file, (ByteSpan){bytes, lines.size});
    for (uint32_t i = 0; i < zebin->kernels.count; i++)
        ARRAY_FOREACH (const LineRow, row, &table)
            if (row->address >> 32 == zebin->kernels.items[i].code->section)
                ARRAY_PUSH(file->arena, &zebin->binary.kernels.items[i].lines,
                           (LineRow){(uint32_t)row->address, row->file, row->line, row->order});
}
