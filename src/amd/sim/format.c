#include "amd/amd.h"
#include "amd/sim/code_object.h"

static Binary *open_code_object(Arena *arena, const char *name, const void *bytes, size_t size)
{
    CodeObject *object = ARENA_NEW(arena, CodeObject);
    object->file_name = arena_string(arena, name, strlen(name));
    ByteSpan note = code_object_load_elf(arena, object, (ByteSpan){bytes, size});
    code_object_read_metadata(arena, object, note);
    code_object_survey(arena, object);
    ARRAY_FOREACH (BinaryKernel, kernel, &object->binary.kernels)
        kernel->lines = object->lines;
    object->binary.format = &amd_binary_format;
    object->binary.target = object->chip->name;
    return &object->binary;
}

static uint32_t max_waves(const Binary *binary, const BinaryKernel *kernel)
{
    const KernelStats *stats = &kernel->stats;
    return amd_max_waves(
        ((const CodeObject *)binary)->chip,
        (AmdResources){stats->vgprs, stats->sgprs, stats->lds_bytes, kernel->max_group_size});
}

const BinaryFormat amd_binary_format = {
    .recognises = code_object_recognises,
    .open = open_code_object,
    .disassemble = code_object_disassemble,
    .describe_code = code_object_describe_code,
    .max_waves = max_waves,
    .run = code_object_run,
};
