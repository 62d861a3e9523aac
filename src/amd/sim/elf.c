/* Loads the ELF file as the HSA loader does: segments are copied to their addresses, and dynamic
 * relocations applied for the place where kernels will see them. */
#include "amd/sim/code_object.h"

#include <elf.h>

#define MAX_IMAGE_BYTES (UINT32_C(1) << 30)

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
    ByteSpan file;
    Elf64_Ehdr header;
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
    uint16_t machine;
    if (size < offsetof(Elf64_Ehdr, e_version) || memcmp(bytes, ELFMAG, SELFMAG) != 0)
        return false;
    memcpy(&machine, (const char *)bytes + offsetof(Elf64_Ehdr, e_machine), sizeof machine);
    return machine == EM_AMDGPU;
}

static ByteSpan part_of(const Loader *loader, ByteSpan whole, uint64_t offset, uint64_t size,
                        const char *what)
{
    if (offset > whole.size || size > whole.size - offset)
        code_object_malformed(loader->arena, loader->object, "%s is cut short", what);
    return (ByteSpan){whole.bytes + offset, size};
}

/* Copies entry `index` of the table at `offset`, which need not be aligned. */
static void read_entry(const Loader *loader, ByteSpan whole, uint64_t offset, uint32_t index,
                       void *entry, size_t size, const char *what)
{
    ByteSpan table = part_of(loader, whole, offset, (index + UINT64_C(1)) * size, what);
    memcpy(entry, table.bytes + index * size, size);
}

static Elf64_Phdr segment_at(const Loader *loader, uint32_t index)
{
    Elf64_Phdr segment;
    read_entry(loader, loader->file, loader->header.e_phoff, index, &segment, sizeof segment,
               "the table of segments");
    return segment;
}

static Elf64_Shdr section_at(const Loader *loader, uint32_t index)
{
    Elf64_Shdr section;
    if (index >= loader->header.e_shnum)
        code_object_malformed(loader->arena, loader->object, "there is no section %u", index);
    read_entry(loader, loader->file, loader->header.e_shoff, index, &section, sizeof section,
               "the table of sections");
    return section;
}

static ByteSpan contents_of(const Loader *loader, Elf64_Shdr section)
{
    return part_of(loader, loader->file, section.sh_offset, section.sh_size, "a section");
}

static void read_header(Loader *loader)
{
    Job *job = loader->arena->job;
    CodeObject *object = loader->object;
    const Elf64_Ehdr *header = &loader->header;
    read_entry(loader, loader->file, 0, 0, &loader->header, sizeof *header, "the ELF header");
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
    for (uint32_t i = 0; i < loader->header.e_phnum; i++) {
        Elf64_Phdr segment = segment_at(loader, i);
        if (segment.p_type != PT_LOAD)
            continue;
        if (segment.p_filesz > segment.p_memsz || segment.p_vaddr > MAX_IMAGE_BYTES ||
            segment.p_memsz > MAX_IMAGE_BYTES - segment.p_vaddr)
            code_object_malformed(loader->arena, object, "segment %u is too large", i);
        object->image_size = MAX(object->image_size, segment.p_vaddr + segment.p_memsz);
        if (segment.p_flags & PF_X)
            widen_range(&object->code, segment);
        if (segment.p_flags & PF_W)
            widen_range(&object->writable, segment);
    }
    object->image = arena_zalloc(loader->arena, object->image_size + 1);
    for (uint32_t i = 0; i < loader->header.e_phnum; i++) {
        Elf64_Phdr segment = segment_at(loader, i);
        if (segment.p_type != PT_LOAD)
            continue;
        ByteSpan data =
            part_of(loader, loader->file, segment.p_offset, segment.p_filesz, "a segment");
        memcpy(object->image + segment.p_vaddr, data.bytes, data.size);
    }
}

static Elf64_Sym symbol_at(const Loader *loader, ByteSpan table, uint32_t index)
{
    Elf64_Sym symbol;
    read_entry(loader, table, 0, index, &symbol, sizeof symbol, "a symbol table");
    return symbol;
}

static void read_symbols(const Loader *loader, Elf64_Shdr section)
{
    CodeObject *object = loader->object;
    ByteSpan table = contents_of(loader, section);
    ByteSpan strings = contents_of(loader, section_at(loader, section.sh_link));
    const char *names = arena_string(loader->arena, (const char *)strings.bytes, strings.size);
    for (uint32_t i = 0; i < table.size / sizeof(Elf64_Sym); i++) {
        Elf64_Sym symbol = symbol_at(loader, table, i);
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
    Elf64_Shdr table = section_at(loader, relocations.sh_link);
    Elf64_Sym symbol = symbol_at(loader, contents_of(loader, table), index);
    if (symbol.st_shndx == SHN_UNDEF) {
        ByteSpan strings = contents_of(loader, section_at(loader, table.sh_link));
        const char *name =
            (const char *)part_of(loader, strings, symbol.st_name, 1, "a name").bytes;
        job_fail(loader->arena->job, NO_LOC, "%s: undefined symbol '%.*s'",
                 loader->object->file_name, (int)MIN(strings.size - symbol.st_name, 200), name);
    }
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
    part_of(loader, (ByteSpan){object->image, object->image_size}, relocation.r_offset, size,
            "the place of a relocation");
    memcpy(object->image + relocation.r_offset, &value, size);
}

static void apply_relocations(const Loader *loader, Elf64_Shdr section)
{
    ByteSpan table = contents_of(loader, section);
    for (uint32_t i = 0; i < table.size / sizeof(Elf64_Rela); i++) {
        Elf64_Rela relocation;
        read_entry(loader, table, 0, i, &relocation, sizeof relocation, "a relocation");
        relocate(loader, section, relocation);
    }
}

static ByteSpan find_metadata(const Loader *loader)
{
    static const char owner[] = "AMDGPU";
    for (uint32_t i = 0; i < loader->header.e_phnum; i++) {
        Elf64_Phdr segment = segment_at(loader, i);
        if (segment.p_type != PT_NOTE)
            continue;
        ByteSpan notes =
            part_of(loader, loader->file, segment.p_offset, segment.p_filesz, "a note");
        for (uint64_t at = 0; at < notes.size;) {
            Elf64_Nhdr note;
            read_entry(loader, notes, at, 0, &note, sizeof note, "a note");
            ByteSpan name = part_of(loader, notes, at + sizeof note, note.n_namesz, "a note");
            at += sizeof note + align_up(note.n_namesz, 4);
            if (note.n_type == NOTE_METADATA && name.size == sizeof owner &&
                !memcmp(name.bytes, owner, sizeof owner))
                return part_of(loader, notes, at, note.n_descsz, "the metadata note");
            at += align_up(note.n_descsz, 4);
        }
    }
    code_object_malformed(loader->arena, loader->object, "it has no metadata note");
}

ByteSpan code_object_load_elf(Arena *arena, CodeObject *object, ByteSpan file)
{
    Loader loader = {.arena = arena, .object = object, .file = file};
    read_header(&loader);
    load_segments(&loader);
    for (uint32_t i = 0; i < loader.header.e_shnum; i++) {
        Elf64_Shdr section = section_at(&loader, i);
        if (section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM)
            read_symbols(&loader, section);
        else if (section.sh_type == SHT_RELA && (section.sh_flags & SHF_ALLOC))
            apply_relocations(&loader, section);
    }
    return find_metadata(&loader);
}
