/* Reads the MessagePack note, as LLVM's AMDGPUUsage describes it, into signatures and statistics,
 * and finds each kernel's descriptor. */
#include "amd/sim/code_object.h"

#include "sim/signature.h"

#include <errno.h>
#include <msgpack.h>

#define MAX_KERNARG_BYTES (1u << 24)

typedef struct Reader {
    Arena *arena;
    CodeObject *object;
    const msgpack_object *root;
} Reader;

/* Null if the map has no such key. */
static const msgpack_object *field(const Reader *reader, const msgpack_object *map, const char *key,
                                   msgpack_object_type type)
{
    if (map->type != MSGPACK_OBJECT_MAP)
        code_object_malformed(reader->arena, reader->object,
                              "the metadata has no map where '%s' belongs", key);
    size_t length = strlen(key);
    for (uint32_t i = 0; i < map->via.map.size; i++) {
        const msgpack_object_kv *pair = &map->via.map.ptr[i];
        if (pair->key.type != MSGPACK_OBJECT_STR || pair->key.via.str.size != length ||
            memcmp(pair->key.via.str.ptr, key, length) != 0)
            continue;
        if (pair->val.type != type)
            code_object_malformed(reader->arena, reader->object,
                                  "the metadata's '%s' has the wrong type", key);
        return &pair->val;
    }
    return NULL;
}

static const msgpack_object *required_field(const Reader *reader, const msgpack_object *map,
                                            const char *key, msgpack_object_type type)
{
    const msgpack_object *value = field(reader, map, key, type);
    if (!value)
        code_object_malformed(reader->arena, reader->object, "the metadata lacks '%s'", key);
    return value;
}

static uint32_t as_number(const Reader *reader, const msgpack_object *value, const char *key)
{
    if (!value)
        return 0;
    if (value->type != MSGPACK_OBJECT_POSITIVE_INTEGER || value->via.u64 > INT32_MAX)
        code_object_malformed(reader->arena, reader->object, "the metadata's '%s' is out of range",
                              key);
    return (uint32_t)value->via.u64;
}

static const char *as_string(const Reader *reader, const msgpack_object *value)
{
    return value ? arena_string(reader->arena, value->via.str.ptr, value->via.str.size) : NULL;
}

static uint32_t number(const Reader *reader, const msgpack_object *map, const char *key)
{
    return as_number(reader, field(reader, map, key, MSGPACK_OBJECT_POSITIVE_INTEGER), key);
}

static uint32_t required_number(const Reader *reader, const msgpack_object *map, const char *key)
{
    return as_number(reader, required_field(reader, map, key, MSGPACK_OBJECT_POSITIVE_INTEGER),
                     key);
}

static const char *string(const Reader *reader, const msgpack_object *map, const char *key)
{
    return as_string(reader, field(reader, map, key, MSGPACK_OBJECT_STR));
}

static const char *required_string(const Reader *reader, const msgpack_object *map, const char *key)
{
    return as_string(reader, required_field(reader, map, key, MSGPACK_OBJECT_STR));
}

static bool flag(const Reader *reader, const msgpack_object *map, const char *key)
{
    const msgpack_object *value = field(reader, map, key, MSGPACK_OBJECT_BOOLEAN);
    return value && value->via.boolean;
}

static msgpack_object_array list(const Reader *reader, const msgpack_object *map, const char *key)
{
    const msgpack_object *value = field(reader, map, key, MSGPACK_OBJECT_ARRAY);
    return value ? value->via.array : (msgpack_object_array){0};
}

static void read_sizes(const Reader *reader, const msgpack_object *map, const char *key,
                       uint32_t sizes[3])
{
    msgpack_object_array values = list(reader, map, key);
    for (uint32_t axis = 0; axis < MIN(values.size, 3); axis++)
        sizes[axis] = as_number(reader, &values.ptr[axis], key);
}

static KernelArgKind argument_kind(const Reader *reader, const msgpack_object *map,
                                   const char *value_kind)
{
    if (!strcmp(value_kind, "dynamic_shared_pointer"))
        return ARG_LOCAL_POINTER;
    if (!strcmp(value_kind, "global_buffer")) {
        const char *space = string(reader, map, ".address_space");
        return space && !strcmp(space, "constant") ? ARG_CONSTANT_POINTER : ARG_GLOBAL_POINTER;
    }
    if (strcmp(value_kind, "by_value") != 0)
        job_fail(reader->arena->job, NO_LOC, "%s: arguments of the kind '%s' are not supported",
                 reader->object->file_name, value_kind);
    return ARG_VALUE;
}

static void check_argument_size(const Reader *reader, KernelArg *arg)
{
    if (arg->kind == ARG_VALUE) {
        sim_classify_value(arg);
    } else if (arg->size != (arg->kind == ARG_LOCAL_POINTER ? 4 : 8)) {
        code_object_malformed(reader->arena, reader->object, "a pointer argument has %u bytes",
                              arg->size);
    }
}

static void read_argument(const Reader *reader, const msgpack_object *map, BinaryKernel *kernel,
                          LoadedKernel *loaded)
{
    const char *value_kind = required_string(reader, map, ".value_kind");
    uint32_t offset = required_number(reader, map, ".offset");
    uint32_t size = required_number(reader, map, ".size");
    if (offset + size > loaded->kernarg_bytes)
        code_object_malformed(reader->arena, reader->object,
                              "an argument of '%s' lies outside its kernarg segment",
                              kernel->signature.name);
    if (!strncmp(value_kind, "hidden_", 7)) {
        ARRAY_PUSH(reader->arena, &loaded->hidden_arguments,
                   (HiddenArgument){value_kind, offset, size});
        return;
    }
    KernelArg arg = {.name = string(reader, map, ".name"),
                     .type_name = string(reader, map, ".type_name"),
                     .size = size,
                     .align = 1u << trailing_zeros(offset | size | 128),
                     .components = 1,
                     .pointee_align = number(reader, map, ".pointee_align"),
                     .is_const = flag(reader, map, ".is_const"),
                     .is_restrict = flag(reader, map, ".is_restrict"),
                     .is_volatile = flag(reader, map, ".is_volatile")};
    if (arg.type_name)
        sim_read_type_name(&arg);
    arg.kind = argument_kind(reader, map, value_kind);
    check_argument_size(reader, &arg);
    ARRAY_PUSH(reader->arena, &kernel->signature.args, arg);
    ARRAY_PUSH(reader->arena, &loaded->argument_offsets, offset);
}

static void read_descriptor(const Reader *reader, const char *symbol_name, LoadedKernel *loaded)
{
    const CodeObject *object = reader->object;
    const LoadedSymbol *found = NULL;
    ARRAY_FOREACH (const LoadedSymbol, symbol, &object->symbols)
        if (symbol->is_dynamic && !strcmp(symbol->name, symbol_name))
            found = symbol;
    if (!found || found->size != sizeof loaded->descriptor || found->address % 64)
        code_object_malformed(reader->arena, object,
                              "'%s' is not an exported, aligned kernel descriptor", symbol_name);
    loaded->descriptor_address = found->address;
    memcpy(&loaded->descriptor, object->image + found->address, sizeof loaded->descriptor);

    uint64_t entry = found->address + (uint64_t)loaded->descriptor.entry_offset;
    if (entry < object->code.begin || entry >= object->code.end || object->code.end - entry < 4 ||
        entry % 256)
        code_object_malformed(reader->arena, object,
                              "'%s' does not point at code that is aligned to 256 bytes",
                              symbol_name);
    loaded->entry = (uint32_t)entry;
}

static void read_resources(const Reader *reader, const msgpack_object *map, BinaryKernel *kernel,
                           const LoadedDescriptor *descriptor)
{
    KernelStats *stats = &kernel->stats;
    kernel->max_group_size = required_number(reader, map, ".max_flat_workgroup_size");
    kernel->subgroup_width = required_number(reader, map, ".wavefront_size");
    stats->lds_bytes = descriptor->lds_bytes;
    stats->scratch_bytes = descriptor->scratch_bytes;
    stats->sgprs = number(reader, map, ".sgpr_count");
    stats->vgprs = number(reader, map, ".vgpr_count");
    stats->spilled_sgprs = number(reader, map, ".sgpr_spill_count");
    stats->spilled_vgprs = number(reader, map, ".vgpr_spill_count");
    /* A file records only the sum of variables and spills. */
    stats->private_bytes =
        stats->scratch_bytes - MIN(stats->scratch_bytes, UINT64_C(4) * stats->spilled_vgprs);
    if (!kernel->max_group_size || kernel->max_group_size > MAX_GROUP_SIZE ||
        stats->lds_bytes > reader->object->chip->max_lds_bytes || stats->vgprs > 256)
        code_object_malformed(
            reader->arena, reader->object,
            "'%s' asks for more work-items, local memory or registers than %s has",
            kernel->signature.name, reader->object->chip->name);
    stats->max_waves = amd_max_waves(
        reader->object->chip,
        (AmdResources){stats->vgprs, stats->sgprs, stats->lds_bytes, kernel->max_group_size});
}

static void read_kernel(const Reader *reader, const msgpack_object *map)
{
    BinaryKernel kernel = {.signature.name = required_string(reader, map, ".name")};
    LoadedKernel loaded = {.kernarg_bytes = required_number(reader, map, ".kernarg_segment_size")};
    if (loaded.kernarg_bytes > MAX_KERNARG_BYTES)
        code_object_malformed(reader->arena, reader->object, "the arguments of '%s' are too large",
                              kernel.signature.name);
    read_descriptor(reader, required_string(reader, map, ".symbol"), &loaded);
    read_resources(reader, map, &kernel, &loaded.descriptor);
    read_sizes(reader, map, ".reqd_workgroup_size", kernel.signature.required_group_size);
    read_sizes(reader, map, ".workgroup_size_hint", kernel.signature.group_size_hint);
    kernel.signature.vector_type_hint = string(reader, map, ".vec_type_hint");
    msgpack_object_array args = list(reader, map, ".args");
    for (uint32_t i = 0; i < args.size; i++)
        read_argument(reader, &args.ptr[i], &kernel, &loaded);
    ARRAY_PUSH(reader->arena, &reader->object->binary.kernels, kernel);
    ARRAY_PUSH(reader->arena, &reader->object->kernels, loaded);
}

static void read_root(Job *job, void *data)
{
    (void)job;
    const Reader *reader = data;
    msgpack_object_array kernels =
        required_field(reader, reader->root, "amdhsa.kernels", MSGPACK_OBJECT_ARRAY)->via.array;
    for (uint32_t i = 0; i < kernels.size; i++)
        read_kernel(reader, &kernels.ptr[i]);
    msgpack_object_array formats = list(reader, reader->root, "amdhsa.printf");
    for (uint32_t i = 0; i < formats.size; i++) {
        if (formats.ptr[i].type != MSGPACK_OBJECT_STR)
            code_object_malformed(reader->arena, reader->object, "a printf format is no string");
        ARRAY_PUSH(reader->arena, &reader->object->printf_formats,
                   as_string(reader, &formats.ptr[i]));
    }
}

/* msgpack-c makes room for a list before it sees whether the items are there. */
static bool may_claim_huge_list(ByteSpan note)
{
    enum {
        ARRAY_32 = 0xdd,
        MAP_32 = 0xdf
    };
    return memchr(note.bytes, ARRAY_32, note.size) || memchr(note.bytes, MAP_32, note.size);
}

void code_object_read_metadata(Arena *arena, CodeObject *object, ByteSpan note)
{
    /* The tree is on the heap, so an error must come back here before it unwinds further. */
    msgpack_unpacked tree;
    msgpack_unpacked_init(&tree);
    size_t used = 0;
    errno = 0;
    bool unpacked = msgpack_unpack_next(&tree, (const char *)note.bytes, note.size, &used) ==
                    MSGPACK_UNPACK_SUCCESS;
    bool lacks_memory = !unpacked && errno == ENOMEM && !may_claim_huge_list(note);
    Reader reader = {arena, object, &tree.data};
    bool read = unpacked && job_run(arena->job, read_root, &reader);
    msgpack_unpacked_destroy(&tree);
    if (lacks_memory)
        job_out_of_memory(arena->job);
    if (!unpacked)
        code_object_malformed(arena, object, "the metadata is not MessagePack");
    if (!read)
        job_abandon(arena->job);
}
