/* The metadata note: what a runtime needs to set a kernel's arguments and to decode its printf
 * records. Keys are in alphabetical order, as LLVM writes them, so its note has the same bytes. */
#include "amd/object/contents.h"

static const struct {
    char kind[23];
    uint8_t offset, size;
} hidden_args[] = {
    {"hidden_block_count_x", AMD_HIDDEN_GROUP_COUNTS, 4},
    {"hidden_block_count_y", AMD_HIDDEN_GROUP_COUNTS + 4, 4},
    {"hidden_block_count_z", AMD_HIDDEN_GROUP_COUNTS + 8, 4},
    {"hidden_group_size_x", AMD_HIDDEN_GROUP_SIZES, 2},
    {"hidden_group_size_y", AMD_HIDDEN_GROUP_SIZES + 2, 2},
    {"hidden_group_size_z", AMD_HIDDEN_GROUP_SIZES + 4, 2},
    {"hidden_remainder_x", AMD_HIDDEN_REMAINDERS, 2},
    {"hidden_remainder_y", AMD_HIDDEN_REMAINDERS + 2, 2},
    {"hidden_remainder_z", AMD_HIDDEN_REMAINDERS + 4, 2},
    {"hidden_global_offset_x", AMD_HIDDEN_GLOBAL_OFFSETS, 8},
    {"hidden_global_offset_y", AMD_HIDDEN_GLOBAL_OFFSETS + 8, 8},
    {"hidden_global_offset_z", AMD_HIDDEN_GLOBAL_OFFSETS + 16, 8},
    {"hidden_grid_dims", AMD_HIDDEN_DIMENSIONS, 2},
    {"hidden_printf_buffer", AMD_HIDDEN_PRINTF_BUFFER, 8},
};

static const struct {
    char address_space[9], value_kind[23];
} arg_kinds[] = {
    [ARG_GLOBAL_POINTER] = {"global", "global_buffer"},
    [ARG_CONSTANT_POINTER] = {"constant", "global_buffer"},
    [ARG_LOCAL_POINTER] = {"local", "dynamic_shared_pointer"},
    [ARG_VALUE] = {"", "by_value"},
    [ARG_STRUCT] = {"", "by_value"},
};

static void write_if_true(Document *document, const char *key, bool value)
{
    if (value)
        document_boolean(document, key, true);
}

static void write_numbers(Document *document, const char *key, const uint32_t *values,
                          unsigned count)
{
    document_open_list(document, key);
    for (unsigned i = 0; i < count; i++)
        document_number(document, NULL, values[i]);
    document_close(document);
}

static void write_explicit_arg(Document *document, const KernelArg *arg, uint32_t offset)
{
    const char *address_space = arg_kinds[arg->kind].address_space;
    document_open_map(document, NULL);
    document_string(document, ".address_space", *address_space ? address_space : NULL);
    write_if_true(document, ".is_const", arg->is_const);
    write_if_true(document, ".is_restrict", arg->is_restrict);
    write_if_true(document, ".is_volatile", arg->is_volatile);
    document_string(document, ".name", arg->name);
    document_number(document, ".offset", offset);
    if (arg->kind == ARG_LOCAL_POINTER)
        document_number(document, ".pointee_align", MAX(arg->pointee_align, 1));
    document_number(document, ".size", arg->size);
    document_string(document, ".type_name", arg->type_name);
    document_string(document, ".value_kind", arg_kinds[arg->kind].value_kind);
    document_close(document);
}

static void write_args(Document *document, const AmdKernel *kernel, AmdArgumentLayout layout)
{
    const KernelSignature *signature = kernel->compiled.signature;
    document_open_list(document, ".args");
    for (uint32_t i = 0; i < signature->args.count; i++)
        write_explicit_arg(document, &signature->args.items[i], layout.offsets[i]);
    for (size_t i = 0; layout.size > layout.hidden_offset && i < COUNT_OF(hidden_args); i++) {
        if (hidden_args[i].offset == AMD_HIDDEN_PRINTF_BUFFER && !kernel->uses_printf)
            continue;
        document_open_map(document, NULL);
        document_number(document, ".offset", layout.hidden_offset + hidden_args[i].offset);
        document_number(document, ".size", hidden_args[i].size);
        document_string(document, ".value_kind", hidden_args[i].kind);
        document_close(document);
    }
    document_close(document);
}

static void write_kernel(Document *document, Arena *scratch, const AmdChip *chip,
                         const AmdKernel *kernel)
{
    const KernelSignature *signature = kernel->compiled.signature;
    const KernelStats *stats = &kernel->compiled.stats;
    AmdArgumentLayout layout = amd_argument_layout(scratch, kernel);
    document_open_map(document, NULL);
    write_args(document, kernel, layout);
    document_number(document, ".group_segment_fixed_size", stats->lds_bytes);
    document_number(document, ".kernarg_segment_align", layout.align);
    document_number(document, ".kernarg_segment_size", layout.size);
    document_string(document, ".language", "OpenCL C");
    write_numbers(document, ".language_version", (uint32_t[]){1, 2}, 2);
    document_number(document, ".max_flat_workgroup_size", kernel_max_group_size(signature));
    document_string(document, ".name", signature->name);
    document_number(document, ".private_segment_fixed_size", stats->scratch_bytes);
    if (signature->required_group_size[0])
        write_numbers(document, ".reqd_workgroup_size", signature->required_group_size, 3);
    document_number(document, ".sgpr_count", stats->sgprs);
    document_number(document, ".sgpr_spill_count", stats->spilled_sgprs);
    document_string(document, ".symbol", arena_printf(scratch, "%s.kd", signature->name));
    document_number(document, ".uniform_work_group_size", 1);
    document_boolean(document, ".uses_dynamic_stack", false);
    document_string(document, ".vec_type_hint", signature->vector_type_hint);
    document_number(document, ".vgpr_count", stats->vgprs);
    document_number(document, ".vgpr_spill_count", stats->spilled_vgprs);
    document_number(document, ".wavefront_size", chip->wave_size);
    if (chip->generation == AMD_GFX11)
        document_number(document, ".workgroup_processor_mode", 1);
    if (signature->group_size_hint[0])
        write_numbers(document, ".workgroup_size_hint", signature->group_size_hint, 3);
    document_close(document);
}

/* "ID:COUNT:SIZE:...:TEXT". The runtime splits it at colons, then undoes the escapes. */
static char *describe_format(Arena *scratch, const IrPrintfFormat *format, uint32_t id)
{
    static const char escaped[] = "\a\b\f\n\r\v", letters[] = "abfnrv";
    Buffer text = {.arena = scratch};
    buffer_printf(&text, "%u:%u:", id, format->args.count);
    ARRAY_FOREACH (const IrPrintfArg, arg, &format->args)
        buffer_printf(&text, "%u:", amd_printf_arg_bytes(arg));
    for (const char *at = format->text; *at; at++) {
        const char *special = strchr(escaped, *at);
        if (special)
            buffer_printf(&text, "\\%c", letters[special - escaped]);
        else if (*at == ':')
            buffer_puts(&text, "\\72");
        else
            buffer_putc(&text, *at);
    }
    return buffer_string(&text);
}

void amd_write_metadata(Document *document, Arena *scratch, const ProgramRequest *program)
{
    const IrModule *module = program->module;
    document_open_map(document, NULL);
    document_open_list(document, "amdhsa.kernels");
    for (uint32_t i = 0; i < program->kernel_count; i++)
        write_kernel(document, scratch, program->chip, amd_program_kernel(program, i));
    document_close(document);
    if (module->formats.count) {
        document_open_list(document, "amdhsa.printf");
        for (uint32_t i = 0; i < module->formats.count; i++)
            document_string(document, NULL,
                            describe_format(scratch, &module->formats.items[i], i + 1));
        document_close(document);
    }
    document_string(document, "amdhsa.target", amd_target_name(scratch, program->chip));
    write_numbers(document, "amdhsa.version", (uint32_t[]){1, 2}, 2);
    document_close(document);
}
