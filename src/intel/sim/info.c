/* Reads .ze_info, as IGC's zeinfo.md describes it, into signatures and the layout of payloads. */
#include "intel/sim/zebin.h"

#include "sim/signature.h"

#include <stdlib.h>
#include <yaml.h>

#define MAX_ARGUMENTS 4096
#define MAX_THREAD_MEMORY (UINT32_C(1) << 26)
#define FILE_BYTES (INTEL_GRF_COUNT * INTEL_GRF_BYTES)

/* IGC lists the functions that kernels share as one more kernel. */
#define FUNCTIONS_PSEUDO_KERNEL "Intel_Symbol_Table_Void_Program"

typedef struct Reader {
    const ElfFile *file;
    Zebin *zebin;
    yaml_document_t *document;
} Reader;

typedef const yaml_node_t *Node;

#define FOREACH_ITEM(item, reader, list)                                   \
    for (Node item, *item##_once = &item; item##_once; item##_once = NULL) \
        for (size_t item##_at = 0; (item = item_at(reader, list, item##_at)); item##_at++)

static const char *text_of(Node node)
{
    return (const char *)node->data.scalar.value;
}

/* Null if there is no map, or it has no such key. */
static Node field(const Reader *reader, Node map, const char *key, yaml_node_type_t type)
{
    if (!map)
        return NULL;
    if (map->type != YAML_MAPPING_NODE)
        elf_malformed(reader->file, ".ze_info has no map where '%s' belongs", key);
    for (const yaml_node_pair_t *pair = map->data.mapping.pairs.start;
         pair < map->data.mapping.pairs.top; pair++) {
        Node name = yaml_document_get_node(reader->document, pair->key);
        Node value = yaml_document_get_node(reader->document, pair->value);
        if (name->type != YAML_SCALAR_NODE || strcmp(text_of(name), key) != 0)
            continue;
        if (value->type != type)
            elf_malformed(reader->file, "'%s' in .ze_info has the wrong type", key);
        return value;
    }
    return NULL;
}

static Node list(const Reader *reader, Node map, const char *key)
{
    return field(reader, map, key, YAML_SEQUENCE_NODE);
}

/* Null past the end. */
static Node item_at(const Reader *reader, Node items, size_t index)
{
    if (!items ||
        index >= (size_t)(items->data.sequence.items.top - items->data.sequence.items.start))
        return NULL;
    return yaml_document_get_node(reader->document, items->data.sequence.items.start[index]);
}

/* Empty if it is absent. It lasts as long as the document. */
static const char *word(const Reader *reader, Node map, const char *key)
{
    Node value = field(reader, map, key, YAML_SCALAR_NODE);
    return value ? text_of(value) : "";
}

static bool says(const Reader *reader, Node map, const char *key, const char *text)
{
    return !strcmp(word(reader, map, key), text);
}

/* Null if it is absent. */
static const char *string(const Reader *reader, Node map, const char *key)
{
    const char *text = word(reader, map, key);
    return *text ? arena_string(reader->file->arena, text, strlen(text)) : NULL;
}

static const char *required_string(const Reader *reader, Node map, const char *key)
{
    const char *text = string(reader, map, key);
    if (!text)
        elf_malformed(reader->file, ".ze_info lacks '%s'", key);
    return text;
}

static uint32_t parse_number(const Reader *reader, const char *text, const char *key, uint32_t most)
{
    char *end;
    unsigned long long value = strtoull(text, &end, 10);
    if (end == text || *end || value > most)
        elf_malformed(reader->file, "'%s' in .ze_info is not a number from 0 to %u", key, most);
    return (uint32_t)value;
}

static uint32_t number_or(const Reader *reader, Node map, const char *key, uint32_t most,
                          uint32_t otherwise)
{
    const char *text = word(reader, map, key);
    return *text ? parse_number(reader, text, key, most) : otherwise;
}

static uint32_t number(const Reader *reader, Node map, const char *key, uint32_t most)
{
    return number_or(reader, map, key, most, 0);
}

static void read_sizes(const Reader *reader, Node map, const char *key, uint32_t sizes[3])
{
    for (unsigned axis = 0; axis < 3; axis++) {
        Node size = item_at(reader, list(reader, map, key), axis);
        if (size)
            sizes[axis] = parse_number(reader, size->type == YAML_SCALAR_NODE ? text_of(size) : "",
                                       key, MAX_GROUP_SIZE);
    }
}

static KernelArg *argument_at(const Reader *reader, KernelSignature *signature, uint32_t index)
{
    while (signature->args.count <= index)
        ARRAY_PUSH(reader->file->arena, &signature->args,
                   (KernelArg){.kind = ARG_VALUE, .components = 1});
    return &signature->args.items[index];
}

static void set_address_space(KernelArg *arg, const char *space)
{
    if (!strcmp(space, "global"))
        arg->kind = ARG_GLOBAL_POINTER;
    else if (!strcmp(space, "constant"))
        arg->kind = ARG_CONSTANT_POINTER;
    else if (!strcmp(space, "local"))
        arg->kind = ARG_LOCAL_POINTER;
}

static void read_field(const Reader *reader, Node map, KernelSignature *signature,
                       ZebinKernel *loaded)
{
    PayloadField piece = {.kind = required_string(reader, map, "arg_type"),
                          .offset = number(reader, map, "offset", FILE_BYTES),
                          .size = number(reader, map, "size", FILE_BYTES),
                          .argument =
                              number_or(reader, map, "arg_index", MAX_ARGUMENTS, NO_ARGUMENT)};
    if (piece.argument != NO_ARGUMENT) {
        KernelArg *arg = argument_at(reader, signature, piece.argument);
        set_address_space(arg, word(reader, map, "addrspace"));
        arg->pointee_align =
            number_or(reader, map, "slm_alignment", FILE_BYTES, arg->pointee_align);
        if (says(reader, map, "addrspace", "image") || says(reader, map, "addrspace", "sampler"))
            loaded->unsupported = "images and samplers are not supported";
        /* A piece that doesn't say where it comes from follows the last. */
        if (!strcmp(piece.kind, "arg_byvalue")) {
            piece.source_offset = number_or(reader, map, "source_offset", FILE_BYTES, arg->size);
            arg->size = MAX(arg->size, piece.source_offset + piece.size);
        }
    }
    ARRAY_PUSH(reader->file->arena, &loaded->fields, piece);
}

/* A type is written with its size: "float4*;8". */
static void read_declaration(const Reader *reader, Node map, KernelSignature *signature)
{
    KernelArg *arg = argument_at(reader, signature, number(reader, map, "index", MAX_ARGUMENTS));
    const char *type = word(reader, map, "type_name"), *size = strchr(type, ';');
    const char *qualifiers = word(reader, map, "type_qualifiers");
    const char *space = word(reader, map, "address_qualifier");
    set_address_space(arg, space + strspn(space, "_"));
    arg->name = string(reader, map, "name");
    arg->is_const = strstr(qualifiers, "const");
    arg->is_restrict = strstr(qualifiers, "restrict");
    arg->is_volatile = strstr(qualifiers, "volatile");
    if (size)
        arg->size = parse_number(reader, size + 1, "type_name", MAX_THREAD_MEMORY);
    if (*type && type != size) {
        arg->type_name = arena_string(reader->file->arena, type, strcspn(type, ";"));
        sim_read_type_name(arg);
    }
}

static void read_signature(const Reader *reader, Node map, Node declared,
                           KernelSignature *signature)
{
    Node attributes = field(reader, map, "user_attributes", YAML_MAPPING_NODE);
    read_sizes(reader, attributes, "reqd_work_group_size", signature->required_group_size);
    read_sizes(reader, attributes, "work_group_size_hint", signature->group_size_hint);
    signature->vector_type_hint = string(reader, attributes, "vec_type_hint");
    signature->required_subgroup_size = number(reader, attributes, "intel_reqd_sub_group_size", 32);
    FOREACH_ITEM (declaration, reader, list(reader, declared, "args_info"))
        read_declaration(reader, declaration, signature);
    ARRAY_FOREACH (KernelArg, arg, &signature->args) {
        if (arg->kind == ARG_VALUE)
            sim_classify_value(arg);
        else
            arg->size = arg->kind == ARG_LOCAL_POINTER ? 4 : 8;
        arg->align = 1u << trailing_zeros(arg->size | 128);
    }
}

static void read_environment(const Reader *reader, Node map, BinaryKernel *kernel,
                             ZebinKernel *loaded)
{
    Node environment = field(reader, map, "execution_env", YAML_MAPPING_NODE);
    uint32_t simd = number(reader, environment, "simd_size", 32);
    if (simd != 8 && simd != 16 && simd != 32)
        elf_malformed(reader->file, "'%s' is not SIMD8, 16 or 32", kernel->signature.name);
    if (number(reader, environment, "grf_count", INTEL_GRF_COUNT) != INTEL_GRF_COUNT)
        elf_malformed(reader->file, "'%s' does not ask for 128 registers", kernel->signature.name);
    kernel->stats.simd = kernel->subgroup_width = simd;
    kernel->stats.lds_bytes =
        number(reader, environment, "slm_size", reader->zebin->chip->max_slm_bytes);
    loaded->has_barrier = number(reader, environment, "barrier_count", 32);
    read_sizes(reader, environment, "required_work_group_size",
               kernel->signature.required_group_size);
    kernel->max_group_size = MIN(kernel_max_group_size(&kernel->signature), MAX_GROUP_SIZE);
}

static void read_thread_resources(const Reader *reader, Node map, uint32_t simd,
                                  ZebinKernel *loaded)
{
    FOREACH_ITEM (piece, reader, list(reader, map, "per_thread_payload_arguments")) {
        if (!says(reader, piece, "arg_type", "local_id") ||
            number(reader, piece, "offset", FILE_BYTES))
            loaded->unsupported = "its threads ask for a payload other than local ids";
        loaded->local_id_bytes = number(reader, piece, "size", 6 * INTEL_GRF_BYTES);
    }
    FOREACH_ITEM (memory, reader, list(reader, map, "per_thread_memory_buffers")) {
        bool for_each_lane = says(reader, memory, "is_simt_thread", "true");
        uint32_t lanes = for_each_lane ? simd : 1;
        uint32_t size = number(reader, memory, "size", MAX_THREAD_MEMORY / lanes) * lanes;
        if (says(reader, memory, "type", "scratch") && !number(reader, memory, "slot", 1))
            loaded->scratch_bytes = size;
        else if (says(reader, memory, "type", "global"))
            loaded->private_bytes = size;
        else
            loaded->unsupported = "it asks for a kind of private memory that this GPU lacks";
    }
}

static void read_bindings(const Reader *reader, Node map, const KernelSignature *signature,
                          ZebinKernel *loaded)
{
    FOREACH_ITEM (entry, reader, list(reader, map, "binding_table_indices")) {
        Binding binding = {number(reader, entry, "bti_value", BINDING_TABLE_SIZE - 1),
                           number(reader, entry, "arg_index", MAX_ARGUMENTS)};
        if (binding.argument >= signature->args.count)
            elf_malformed(reader->file, "'%s' binds an argument that it lacks", signature->name);
        ARRAY_PUSH(reader->file->arena, &loaded->bindings, binding);
    }
}

static void read_kernel(const Reader *reader, Node map, Node declarations)
{
    Zebin *zebin = reader->zebin;
    BinaryKernel kernel = {.signature.name = required_string(reader, map, "name")};
    ZebinKernel loaded = {0};
    Node declared = NULL;
    ARRAY_FOREACH (const ZebinCode, code, &zebin->codes)
        if (!strcmp(code->name, kernel.signature.name))
            loaded.code = code;
    if (!loaded.code || !loaded.code->size)
        elf_malformed(reader->file, "'%s' has no code", kernel.signature.name);
    FOREACH_ITEM (candidate, reader, declarations)
        if (says(reader, candidate, "name", kernel.signature.name))
            declared = candidate;
    FOREACH_ITEM (piece, reader, list(reader, map, "payload_arguments"))
        read_field(reader, piece, &kernel.signature, &loaded);
    read_signature(reader, map, declared, &kernel.signature);
    read_environment(reader, map, &kernel, &loaded);
    read_thread_resources(reader, map, kernel.subgroup_width, &loaded);
    read_bindings(reader, map, &kernel.signature, &loaded);
    ARRAY_PUSH(reader->file->arena, &zebin->binary.kernels, kernel);
    ARRAY_PUSH(reader->file->arena, &zebin->kernels, loaded);
}

static void read_root(Job *job, void *data)
{
    (void)job;
    const Reader *reader = data;
    Node root = yaml_document_get_root_node(reader->document);
    if (strncmp(word(reader, root, "version"), "1.", 2) != 0)
        elf_malformed(reader->file, ".ze_info is not of version 1");
    FOREACH_ITEM (kernel, reader, list(reader, root, "kernels"))
        if (!says(reader, kernel, "name", FUNCTIONS_PSEUDO_KERNEL))
            read_kernel(reader, kernel, list(reader, root, "kernels_misc_info"));
}

void zebin_read_info(const ElfFile *file, Zebin *zebin)
{
    ByteSpan text;
    if (!zebin_find_section(file, ".ze_info", &text))
        elf_malformed(file, "it has no .ze_info");
    /* The tree is on the heap, so an error must come back here before it unwinds further. */
    yaml_parser_t parser;
    yaml_document_t document;
    if (!yaml_parser_initialize(&parser))
        job_out_of_memory(file->arena->job);
    yaml_parser_set_input_string(&parser, text.bytes, strnlen((const char *)text.bytes, text.size));
    bool parsed = yaml_parser_load(&parser, &document);
    size_t line = parser.problem_mark.line + 1;
    bool lacks_memory = !parsed && parser.error <= YAML_MEMORY_ERROR; /* some set no error */
    yaml_parser_delete(&parser);
    if (lacks_memory)
        job_out_of_memory(file->arena->job);
    if (!parsed)
        elf_malformed(file, "line %zu of .ze_info is not YAML", line);
    Reader reader = {file, zebin, &document};
    bool read = job_run(file->arena->job, read_root, &reader);
    yaml_document_delete(&document);
    if (!read)
        job_abandon(file->arena->job);
}
