/* Loads the sections as Intel's runtime does: constants and variables each go into one segment, and
 * relocations are applied for the place where kernels will see them. */
#include "intel/sim/zebin.h"

#include "base/text.h"

#define MAX_SEGMENT_BYTES ((uint32_t)ELF_MOST_LOADED_MEGABYTES << 20)
#define SECTION_ALIGNMENT 128
#define NOTE_PRODUCT 1

enum {
    RELOCATION_NONE,
    RELOCATION_ADDRESS,
    RELOCATION_LOW_HALF,
    RELOCATION_HIGH_HALF,
};

typedef struct Placement {
    unsigned slot; /* 0 for code, and for what isn't loaded */
    uint32_t offset, size;
    uint8_t *bytes; /* null for what isn't loaded */
} Placement;

typedef struct Loader {
    const ElfFile *file;
    Zebin *zebin;
    Placement *placements; /* by section */
} Loader;

static const char *section_name(const ElfFile *file, Elf64_Shdr section)
{
    return elf_string(file, file->header.e_shstrndx, section.sh_name);
}

static bool starts_with(const char *name, const char *prefix)
{
    return text_starts_with(name, strlen(name), prefix);
}

bool zebin_find_section(const ElfFile *file, const char *name, ByteSpan *contents)
{
    Elf64_Shdr section = elf_section_named(file, name);
    if (section.sh_type != SHT_NULL)
        *contents = elf_contents(file, section);
    return section.sh_type != SHT_NULL;
}

static const IntelChip *read_chip(const ElfFile *file)
{
    ByteSpan notes, note;
    uint32_t product;
    if (file->header.e_ident[EI_CLASS] != ELFCLASS64 ||
        file->header.e_ident[EI_DATA] != ELFDATA2LSB ||
        file->header.e_shentsize != sizeof(Elf64_Shdr))
        elf_malformed(file, "it is not a 64-bit little-endian ELF file");
    if (!zebin_find_section(file, ".note.intelgt.compat", &notes) ||
        !elf_next_note(file, &notes, "IntelGT", NOTE_PRODUCT, &note))
        elf_malformed(file, "no note names its GPU");
    elf_read_entry(file, note, 0, 0, &product, sizeof product, "a note");
    const IntelChip *chip = intel_chip_with_product(product);
    if (!chip)
        job_fail(file->arena->job, NO_LOC, "%s: the zebin is for an unsupported GPU (product %u)",
                 file->name, product);
    return chip;
}

/* Padding is zeroes, with which no instruction starts, though one may end with them. */
static uint32_t size_without_padding(ByteSpan code)
{
    enum {
        COMPACTED_BIT_OF_FOURTH_BYTE = 0x20
    };
    size_t end = 0;
    for (size_t at = 0, size; at + 8 <= code.size; at += size) {
        size = code.bytes[at + 3] & COMPACTED_BIT_OF_FOURTH_BYTE ? 8 : 16;
        if (code.bytes[at])
            end = MIN(at + size, code.size & ~(size_t)7);
    }
    return (uint32_t)end;
}

static void load_code(const Loader *loader, uint32_t index, const char *name, ByteSpan contents)
{
    Arena *arena = loader->file->arena;
    if (contents.size > MAX_SEGMENT_BYTES)
        elf_malformed(loader->file, "section %u ends past the limit of %d MiB", index,
                      ELF_MOST_LOADED_MEGABYTES);
    ZebinCode code = {
        .name = arena_string(arena, name, strlen(name)),
        .section = index,
        .size = size_without_padding(contents),
        .bytes = (uint8_t *)arena_string(arena, (const char *)contents.bytes, contents.size),
        .patched = (uint8_t *)arena_string(arena, (const char *)contents.bytes, contents.size)};
    ARRAY_PUSH(arena, &loader->zebin->codes, code);
    loader->placements[index] = (Placement){.size = contents.size, .bytes = code.patched};
}

static ByteSpan load_segment(const Loader *loader, unsigned slot, const char *data,
                             const char *zeroes)
{
    const ElfFile *file = loader->file;
    uint64_t size = 0;
    for (uint32_t i = 0; i < file->header.e_shnum; i++) {
        Elf64_Shdr section = elf_section(file, i);
        const char *name = section_name(file, section);
        if (!starts_with(name, data) && !starts_with(name, zeroes))
            continue;
        size = align_up(size, SECTION_ALIGNMENT);
        if (section.sh_size > MAX_SEGMENT_BYTES - size)
            elf_malformed(file, "section %u ends past the limit of %d MiB", i,
                          ELF_MOST_LOADED_MEGABYTES);
        loader->placements[i] = (Placement){.slot = slot, .offset = size, .size = section.sh_size};
        size += section.sh_size;
    }
    uint8_t *bytes = arena_zalloc(file->arena, size + 1);
    for (uint32_t i = 0; i < file->header.e_shnum; i++) {
        Placement *placement = &loader->placements[i];
        Elf64_Shdr section = elf_section(file, i);
        if (placement->slot != slot)
            continue;
        placement->bytes = bytes + placement->offset;
        if (section.sh_type != SHT_NOBITS)
            memcpy(placement->bytes, elf_contents(file, section).bytes, placement->size);
    }
    return (ByteSpan){bytes, size};
}

/* A function's address is 0, as a call out of a kernel's own section is a fault. */
static uint64_t symbol_address(const Loader *loader, Elf64_Shdr relocations, uint32_t index)
{
    const ElfFile *file = loader->file;
    Elf64_Shdr table = elf_section(file, relocations.sh_link);
    Elf64_Sym symbol = elf_symbol(file, elf_contents(file, table), index);
    if (symbol.st_shndx >= file->header.e_shnum || !loader->placements[symbol.st_shndx].bytes)
        job_fail(file->arena->job, NO_LOC, "%s: undefined symbol '%.200s'", file->name,
                 elf_string(file, table.sh_link, symbol.st_name));
    const Placement *placement = &loader->placements[symbol.st_shndx];
    return placement->slot ? sim_slot_address(placement->slot) + placement->offset + symbol.st_value
                           : 0;
}

/* In data the address is added to what is there; in code it takes its place. */
static void relocate(const Loader *loader, Elf64_Shdr section, Elf64_Rela relocation)
{
    const Placement *target = &loader->placements[section.sh_info];
    unsigned type = ELF64_R_TYPE(relocation.r_info);
    if (type == RELOCATION_NONE)
        return;
    if (type > RELOCATION_HIGH_HALF)
        elf_malformed(loader->file, "a loader knows no relocation of type %u", type);
    size_t size = type == RELOCATION_ADDRESS ? 8 : 4;
    elf_part(loader->file, (ByteSpan){target->bytes, target->size}, relocation.r_offset, size,
             "the place of a relocation");
    uint64_t old = 0, value = symbol_address(loader, section, ELF64_R_SYM(relocation.r_info)) +
                              (uint64_t)relocation.r_addend;
    if (target->slot)
        memcpy(&old, target->bytes + relocation.r_offset, size);
    value = old + (type == RELOCATION_HIGH_HALF ? value >> 32 : value);
    memcpy(target->bytes + relocation.r_offset, &value, size);
}

static void apply_relocations(const Loader *loader, Elf64_Shdr section)
{
    ByteSpan table = elf_contents(loader->file, section);
    size_t size = section.sh_type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
    if (section.sh_info >= loader->file->header.e_shnum)
        elf_malformed(loader->file, "there is no section %u to relocate", section.sh_info);
    for (uint32_t i = 0; loader->placements[section.sh_info].bytes && i < table.size / size; i++) {
        Elf64_Rela relocation = {0};
        elf_read_entry(loader->file, table, 0, i, &relocation, size, "a relocation");
        relocate(loader, section, relocation);
    }
}

void zebin_load_elf(const ElfFile *file, Zebin *zebin)
{
    static const char code_prefix[] = ".text.";
    zebin->chip = read_chip(file);
    Loader loader = {file, zebin, ARENA_ZEROED(file->arena, Placement, file->header.e_shnum)};
    zebin->constants = load_segment(&loader, INTEL_SLOT_CONSTANTS, ".data.const", ".bss.const");
    zebin->variables = load_segment(&loader, INTEL_SLOT_VARIABLES, ".data.global", ".bss.global");
    for (uint32_t i = 0; i < file->header.e_shnum; i++) {
        Elf64_Shdr section = elf_section(file, i);
        const char *name = section_name(file, section);
        if (starts_with(name, code_prefix))
            load_code(&loader, i, name + strlen(code_prefix), elf_contents(file, section));
    }
    for (uint32_t i = 0; i < file->header.e_shnum; i++) {
        Elf64_Shdr section = elf_section(file, i);
        if (section.sh_type == SHT_REL || section.sh_type == SHT_RELA)
            apply_relocations(&loader, section);
    }
}
