/* Loads the ELF file as the HSA loader does: segments are copied to their addresses, and dynamic
 * relocations applied for the place where kernels will see them. */
#include "amd/sim/code_object.h"

#define MAX_IMAGE_BYTES ((uint32_t)ELF_MOST_LOADED_MEGABYTES << 20)

enum {
    OS_ABI_HSA = 64,
    ABI_VERSION_V4 = 2,
    ABI_VERSION_V6 = 4,
    NOTE_METADATA = 32,
    MACHINE_MASK = 0xff,
};

enum {
    RELOCATION_NONE = 0,
    RELOCATION_ABS32_LO = 1,
    RELOCATION_ABS32_HI = 2,
    RELOCATION_ABS64 = 3,
    RELOCATION_RELATIVE64 = 13,
};

typedef struct Loader {
    Arena *arena;
    CodeObject *object;
    ElfFile elf;
} Loader;

void code_object_malformed(Arena *arena, const CodeObject *object, const char *format, ...)
{
    Buffer reason = {.arena = arena};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&reason, format, args);
    va_end(args);
    job_fail(arena->job, NO_LOC, "%s: malformed code object: %s", object->file_name,
             buffer_string(&reason));
}

bool code_object_recognises(const void *bytes, size_t size)
{
    return elf_is_for_machine(bytes, size, EM_AMDGPU);
}

static Elf64_Phdr segment_at(const Loader *loader, uint32_t index)
{
    Elf64_Phdr segment;
    elf_read_entry(&loader->elf, loader->elf.whole, loader->elf.header.e_phoff, index, &segment,
                   sizeof segment, "the table of segments");
    return segment;
}

static void read_header(Loader *loader)
{
    Job *job = loader->arena->job;
    CodeObject *object = loader->object;
    const Elf64_Ehdr *header = &loader->elf.header;
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB ||
        header->e_ident[EI_OSABI] != OS_ABI_HSA)
        job_fail(job, NO_LOC, "%s: not a code object for the amdhsa system", object->file_name);
    unsigned version = header->e_ident[EI_ABIVERSION];
    if (version < ABI_VERSION_V4 || version > ABI_VERSION_V6)
        job_fail(job, NO_LOC, "%s: code object version %u is not supported, only 4 to 6",
                 object->file_name, version + 2);
    if (header->e_type != ET_DYN)
        job_fail(job, NO_LOC, "%s: the code object is not linked; link it with 'ld.lld -shared'",
                 object->file_name);
    if (header->e_phentsize != sizeof(Elf64_Phdr) || header->e_shentsize != sizeof(Elf64_Shdr))
        code_object_malformed(loader->arena, object, "its tables have entries of the wrong size");
    object->elf_flags = header->e_flags;
    object->chip = amd_chip_with_elf_flags(header->e_flags);
    if (!object->chip)
        job_fail(job, NO_LOC, "%s: the code object is for an unsupported GPU (ELF machine 0x%x)",
                 object->file_name, header->e_flags & MACHINE_MASK);
}

static void widen_range(AddressRange *range, Elf64_Phdr segment)
{
    range->begin = range->end ? MIN(range->begin, segment.p_vaddr) : segment.p_vaddr;
    range->end = MAX(range->end, segment.p_vaddr + segment.p_memsz);
}

static void load_segments(const Loader *loader)
{
    CodeObject *object = loader->object;
    for (uint32_t i = 0; i < loader->elf.header.e_phnum; i++) {
        Elf64_Phdr segment = segment_at(loader, i);
        if (segment.p_type != PT_LOAD)
            continue;
        if (segment.p_filesz > segment.p_memsz)
            code_object_malformed(loader->arena, object, "segment %u is too large", i);
        if (segment.p_vaddr > MAX_IMAGE_BYTES ||
            segment.p_memsz > MAX_IMAGE_BYTES - segment.p_vaddr)
            code_object_malformed(loader->arena, object, "segment %u ends past the limit of %d MiB",
                                  i, ELF_MOST_LOADED_MEGABYTES);
        object->image_size = MAX(object->image_size, segment.p_vaddr + segment.p_memsz);
        if (segment.p_flags & PF_X)
            widen_range(&object->code, segment);
        if (segment.p_flags & PF_W)
            widen_range(&object->writable, segment);
    }
    /* Decoded code takes many times its size. */
    if (object->code.end - object->code.begin > loader->elf.whole.size)
        code_object_malformed(loader->arena, object, "it has more code than the file has bytes");
    object->image = arena_zalloc(loader->arena, object->image_size + 1);
    for (uint32_t i = 0; i < loader->elf.header.e_phnum; i++) {
        Elf64_Phdr segment = segment_at(loader, i);
        if (segment.p_type != PT_LOAD)
            continue;
        ByteSpan data = elf_part(&loader->elf, loader->elf.whole, segment.p_offset,
                                 segment.p_filesz, "a segment");
        memcpy(object->image + segment.p_vaddr, data.bytes, data.size);
    }
}

static void read_symbols(const Loader *loader, Elf64_Shdr section)
{
    CodeObject *object = loader->object;
    ByteSpan table = elf_contents(&loader->elf, section);
    ByteSpan strings = elf_contents(&loader->elf, elf_section(&loader->elf, section.sh_link));
    const char *names = arena_string(loader->arena, (const char *)strings.bytes, strings.size);
    for (uint32_t i = 0; i < table.size / sizeof(Elf64_Sym); i++) {
        Elf64_Sym symbol = elf_symbol(&loader->elf, table, i);
        unsigned type = ELF64_ST_TYPE(symbol.st_info);
        if ((type != STT_FUNC && type != STT_OBJECT) || symbol.st_shndx == SHN_UNDEF ||
            symbol.st_shndx == SHN_ABS)
            continue;
        if (symbol.st_name >= strings.size || symbol.st_value > object->image_size ||
            symbol.st_size > object->image_size - symbol.st_value)
            code_object_malformed(loader->arena, object, "symbol %u lies outside the file", i);
        ARRAY_PUSH(loader->arena, &object->symbols,
                   (LoadedSymbol){names + symbol.st_name, symbol.st_value, symbol.st_size,
                                  type == STT_FUNC, section.sh_type == SHT_DYNSYM});
    }
}

static uint64_t symbol_address(const Loader *loader, Elf64_Shdr relocations, uint32_t index)
{
    Elf64_Shdr table = elf_section(&loader->elf, relocations.sh_link);
    Elf64_Sym symbol = elf_symbol(&loader->elf, elf_contents(&loader->elf, table), index);
    if (symbol.st_shndx == SHN_UNDEF)
        job_fail(loader->arena->job, NO_LOC, "%s: undefined symbol '%.200s'",
                 loader->object->file_name,
                 elf_string(&loader->elf, table.sh_link, symbol.st_name));
    return symbol.st_value + (symbol.st_shndx == SHN_ABS ? 0 : AMD_IMAGE_ADDRESS);
}

static void relocate(const Loader *loader, Elf64_Shdr section, Elf64_Rela relocation)
{
    CodeObject *object = loader->object;
    unsigned type = ELF64_R_TYPE(relocation.r_info);
    if (type == RELOCATION_NONE)
        return;
    if (type > RELOCATION_ABS64 && type != RELOCATION_RELATIVE64)
        code_object_malformed(loader->arena, object, "a loader knows no relocation of type %u",
                              type);
    uint64_t value = type == RELOCATION_RELATIVE64
                         ? AMD_IMAGE_ADDRESS
                         : symbol_address(loader, section, ELF64_R_SYM(relocation.r_info));
    value += (uint64_t)relocation.r_addend;
    if (type == RELOCATION_ABS32_HI)
        value >>= 32;
    size_t size = type == RELOCATION_ABS32_LO || type == RELOCATION_ABS32_HI ? 4 : 8;
    elf_part(&loader->elf, (ByteSpan){object->image, object->image_size}, relocation.r_offset, size,
             "the place of a relocation");
    memcpy(object->image + relocation.r_offset, &value, size);
}

static void apply_relocations(const Loader *loader, Elf64_Shdr section)
{
    ByteSpan table = elf_contents(&loader->elf, section);
    for (uint32_t i = 0; i < table.size / sizeof(Elf64_Rela); i++) {
        Elf64_Rela relocation;
        elf_read_entry(&loader->elf, table, 0, i, &relocation, sizeof relocation, "a relocation");
        relocate(loader, section, relocation);
    }
}

static ByteSpan find_metadata(const Loader *loader)
{
    for (uint32_t i = 0; i < loader->elf.header.e_phnum; i++) {
        Elf64_Phdr segment = segment_at(loader, i);
        if (segment.p_type != PT_NOTE)
            continue;
        ByteSpan notes =
            elf_part(&loader->elf, loader->elf.whole, segment.p_offset, segment.p_filesz, "a note");
        ByteSpan contents;
        if (elf_next_note(&loader->elf, &notes, "AMDGPU", NOTE_METADATA, &contents))
            return contents;
    }
    code_object_malformed(loader->arena, loader->object, "it has no metadata note");
}

ByteSpan code_object_load_elf(Arena *arena, CodeObject *object, ByteSpan file)
{
    Loader loader = {.arena = arena,
                     .object = object,
                     .elf = elf_open(arena, object->file_name, "code object", file)};
    read_header(&loader);
    load_segments(&loader);
    for (uint32_t i = 0; i < loader.elf.header.e_shnum; i++) {
        Elf64_Shdr section = elf_section(&loader.elf, i);
        if (section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM)
            read_symbols(&loader, section);
        else if (section.sh_type == SHT_RELA && (section.sh_flags & SHF_ALLOC))
            apply_relocations(&loader, section);
    }
    object->lines = lines_read(
        &loader.elf, elf_contents(&loader.elf, elf_section_named(&loader.elf, ".debug_line")));
    return find_metadata(&loader);
}
