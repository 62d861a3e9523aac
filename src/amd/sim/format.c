#include "amd/amd.h"
#include "amd/sim/code_object.h"

static Binary *open_code_object(Arena *arena, const char *name, const void *bytes, size_t size)
{
    CodeObject *object = ARENA_NEW(arena, CodeObject);
    object->file_name = arena_string(arena, name, strlen(name));
    ByteSpan note = code_object_load_elf(arena, object, (ByteSpan){bytes, size});
    code_object_read_metadata(arena, object, note);
    code_object_survey(arena, object);
    object->binary.format = &amd_binary_format;
    object->binary.target = object->chip->name;
    return &object->binary;
}

const BinaryFormat amd_binary_format = {
    .recognises = code_object_recognises,
    .open = open_code_object,
    .disassemble = code_object_disassemble,
    .run = code_object_run,
};
