#include "intel/intel.h"
#include "intel/sim/zebin.h"

#define MACHINE_INTEL_GT 205

static bool is_zebin(const void *bytes, size_t size)
{
    return elf_is_for_machine(bytes, size, MACHINE_INTEL_GT);
}

static Binary *open_zebin(Arena *arena, const char *name, const void *bytes, size_t size)
{
    Zebin *zebin = ARENA_NEW(arena, Zebin);
    ElfFile file = elf_open(arena, name, "zebin", (ByteSpan){bytes, size});
    zebin_load_elf(&file, zebin);
    zebin_read_info(&file, zebin);
    zebin_survey(&file, zebin);
    zebin_read_lines(&file, zebin);
    zebin->binary.format = &intel_binary_format;
    zebin->binary.target = zebin->chip->name;
    return &zebin->binary;
}

const BinaryFormat intel_binary_format = {
    .recognises = is_zebin,
    .open = open_zebin,
    .disassemble = zebin_disassemble,
    .describe_code = zebin_describe_code,
    .run = zebin_run,
};
