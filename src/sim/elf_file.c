#include "sim/elf_file.h"

bool elf_is_for_machine(const void *bytes, size_t size, unsigned machine)
{
    uint16_t found;
    if (size < offsetof(Elf64_Ehdr, e_version) || memcmp(bytes, ELFMAG, SELFMAG) != 0)
        return false;
    memcpy(&found, (const char *)bytes + offsetof(Elf64_Ehdr, e_machine), sizeof found);
    return found == machine;
}

ElfFile elf_open(Arena *arena, const char *name, const char *kind, ByteSpan whole)
{
    ElfFile file = {.arena = arena, .name = name, .kind = kind, .whole = whole};
    elf_read_entry(&file, whole, 0, 0, &file.header, sizeof file.header, "the ELF header");
    return file;
}

void elf_malformed(const ElfFile *file, const char *format, ...)
{
    Buffer reason = {.arena = file->arena};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&reason, format, args);
    va_end(args);
    job_fail(file->arena->job, NO_LOC, "%s: malformed %s: %s", file->name, file->kind,
             buffer_string(&reason));
}

ByteSpan elf_part(const ElfFile *file, ByteSpan whole, uint64_t offset, uint64_t size,
                  const char *what)
{
    if (offset > whole.size || size > whole.size - offset)
        elf_malformed(file, "%s is cut short", what);
    return (ByteSpan){whole.bytes + offset, size};
}

void elf_read_entry(const ElfFile *file, ByteSpan whole, uint64_t offset, uint32_t index,
                    void *entry, size_t size, const char *what)
{
    ByteSpan table = elf_part(file, whole, offset, (index + UINT64_C(1)) * size, what);
    memcpy(entry, table.bytes + index * size, size);
}

Elf64_Shdr elf_section(const ElfFile *file, uint32_t index)
{
    Elf64_Shdr section;
    if (index >= file->header.e_shnum)
        elf_malformed(file, "there is no section %u", index);
    elf_read_entry(file, file->whole, file->header.e_shoff, index, &section, sizeof section,
                   "the table of sections");
    return section;
}

Elf64_Shdr elf_section_named(const ElfFile *file, const char *name)
{
    for (uint32_t i = 0; file->header.e_shstrndx && i < file->header.e_shnum; i++) {
        Elf64_Shdr section = elf_section(file, i);
        if (!strcmp(elf_string(file, file->header.e_shstrndx, section.sh_name), name))
            return section;
    }
    return (Elf64_Shdr){0};
}

ByteSpan elf_contents(const ElfFile *file, Elf64_Shdr section)
{
    return elf_part(file, file->whole, section.sh_offset, section.sh_size, "a section");
}

Elf64_Sym elf_symbol(const ElfFile *file, ByteSpan table, uint32_t index)
{
    Elf64_Sym symbol;
    elf_read_entry(file, table, 0, index, &symbol, sizeof symbol, "a symbol table");
    return symbol;
}

const char *elf_string(const ElfFile *file, uint32_t table, uint32_t offset)
{
    ByteSpan strings = elf_contents(file, elf_section(file, table));
    if (offset >= strings.size || !memchr(strings.bytes + offset, 0, strings.size - offset))
        elf_malformed(file, "a name is cut short");
    return (const char *)strings.bytes + offset;
}

bool elf_next_note(const ElfFile *file, ByteSpan *notes, const char *owner, uint32_t type,
                   ByteSpan *contents)
{
    while (notes->size) {
        Elf64_Nhdr note;
        elf_read_entry(file, *notes, 0, 0, &note, sizeof note, "a note");
        ByteSpan name = elf_part(file, *notes, sizeof note, note.n_namesz, "a note");
        uint64_t start = sizeof note + align_up(note.n_namesz, 4);
        *contents = elf_part(file, *notes, start, note.n_descsz, "a note");
        size_t size = MIN(start + align_up(note.n_descsz, 4), notes->size);
        *notes = (ByteSpan){notes->bytes + size, notes->size - size};
        if (note.n_type == type && name.size == strlen(owner) + 1 &&
            !memcmp(name.bytes, owner, name.size))
            return true;
    }
    return false;
}
