/* Writes .ze_info. The runtime reads it with a parser of its own, which knows little of YAML and
 * warns of any key that is new to it, so this keeps to the shapes that Intel's compiler writes. */
#include "intel/object/contents.h"

static void write_name(Buffer *out, const char *key, const char *name)
{
    for (const char *at = name; *at; at++)
        if (*at == '\'' || (unsigned char)*at < ' ')
            job_fail(out->arena->job, NO_LOC, "the name '%s' cannot be written in a zebin", name);
    buffer_printf(out, "%s: '%s'\n", key, name);
}

static void write_triple(Buffer *out, const char *key, const uint32_t size[3])
{
    if (size[0])
        buffer_printf(out, "      %s: [ %u, %u, %u ]\n", key, size[0], size[1], size[2]);
}

static void write_attributes(Buffer *out, const KernelSignature *signature)
{
    if (!signature->required_group_size[0] && !signature->group_size_hint[0] &&
        !signature->required_subgroup_size && !signature->vector_type_hint)
        return;
    buffer_puts(out, "    user_attributes:\n");
    if (signature->required_subgroup_size)
        buffer_printf(out, "      intel_reqd_sub_group_size: %u\n",
                      signature->required_subgroup_size);
    write_triple(out, "reqd_work_group_size", signature->required_group_size);
    if (signature->vector_type_hint)
        buffer_printf(out, "      vec_type_hint: %s\n", signature->vector_type_hint);
    write_triple(out, "work_group_size_hint", signature->group_size_hint);
}

static void write_environment(Buffer *out, const IntelKernel *kernel)
{
    const KernelStats *stats = &kernel->compiled.stats;
    buffer_printf(out, "    execution_env:\n%s      grf_count: %d\n      has_4gb_buffers: true\n%s",
                  kernel->has_barrier ? "      barrier_count: 1\n" : "", INTEL_GRF_COUNT,
                  kernel->has_global_atomics ? "      has_global_atomics: true\n" : "");
    write_triple(out, "required_work_group_size", kernel->compiled.signature->required_group_size);
    buffer_printf(out, "      simd_size: %u\n", stats->simd);
    if (stats->lds_bytes)
        buffer_printf(out, "      slm_size: %u\n", stats->lds_bytes);
    buffer_puts(out, "      subgroup_independent_forward_progress: true\n");
}

static void write_payload_entry(Buffer *out, const char *type, uint32_t offset, uint32_t size)
{
    buffer_printf(out, "      - arg_type: %s\n        offset: %u\n        size: %u\n", type, offset,
                  size);
}

static bool is_pointer(const KernelArg *arg)
{
    return arg->kind != ARG_VALUE && arg->kind != ARG_STRUCT;
}

static const char *space_name(const KernelArg *arg)
{
    return arg->kind == ARG_GLOBAL_POINTER     ? "global"
           : arg->kind == ARG_CONSTANT_POINTER ? "constant"
           : arg->kind == ARG_LOCAL_POINTER    ? "local"
                                               : "private";
}

static void write_argument(Buffer *out, const KernelArg *arg, uint32_t index, uint32_t offset)
{
    write_payload_entry(out, is_pointer(arg) ? "arg_bypointer" : "arg_byvalue", offset, arg->size);
    buffer_printf(out, "        arg_index: %u\n", index);
    if (is_pointer(arg))
        buffer_printf(out, "        addrmode: %s\n        addrspace: %s\n        access_type: %s\n",
                      arg->kind == ARG_LOCAL_POINTER ? "slm" : "stateless", space_name(arg),
                      arg->kind == ARG_CONSTANT_POINTER ? "readonly" : "readwrite");
    if (arg->kind == ARG_LOCAL_POINTER)
        buffer_printf(out, "        slm_alignment: %u\n", intel_local_argument_align(arg));
}

static void write_payload(Buffer *out, const IntelKernel *kernel)
{
    static const struct {
        char type[20];
        uint8_t size;
    } implicit[INTEL_IMPLICIT_ARG_COUNT] = {[INTEL_GLOBAL_OFFSET] = {"global_id_offset", 12},
                                            [INTEL_LOCAL_SIZE] = {"local_size", 12},
                                            [INTEL_GROUP_COUNT] = {"group_count", 12},
                                            [INTEL_WORK_DIMENSIONS] = {"work_dimensions", 4},
                                            [INTEL_PRINTF_BUFFER] = {"printf_buffer", 8}};
    const KernelSignature *signature = kernel->compiled.signature;
    size_t without = out->size;
    buffer_puts(out, "    payload_arguments:\n");
    size_t empty = out->size;
    for (unsigned i = 0; i < INTEL_IMPLICIT_ARG_COUNT; i++)
        if (kernel->implicit_offsets[i] != INTEL_NOT_WANTED)
            write_payload_entry(out, implicit[i].type, kernel->implicit_offsets[i],
                                implicit[i].size);
    for (uint32_t i = 0; i < signature->args.count; i++)
        write_argument(out, &signature->args.items[i], i, kernel->argument_offsets[i]);
    if (out->size == empty)
        out->size = without;
    if (kernel->wants_local_ids) {
        buffer_puts(out, "    per_thread_payload_arguments:\n");
        write_payload_entry(out, "local_id", 0,
                            3 * MAX(2 * kernel->compiled.stats.simd, INTEL_GRF_BYTES));
    }
}

/* The hardware gives each thread a power of two. */
static void write_scratch(Buffer *out, const KernelStats *stats)
{
    if (stats->scratch_bytes)
        buffer_printf(out,
                      "    per_thread_memory_buffers:\n      - type: scratch\n"
                      "        usage: single_space\n        size: %llu\n",
                      (unsigned long long)stats->simd * stats->scratch_bytes);
}

/* What clGetKernelArgInfo reports. */
static void write_argument_names(Buffer *out, const KernelSignature *signature)
{
    write_name(out, "  - name", signature->name);
    buffer_puts(out, "    args_info:\n");
    for (uint32_t i = 0; i < signature->args.count; i++) {
        const KernelArg *arg = &signature->args.items[i];
        buffer_printf(out, "      - index: %u\n", i);
        write_name(out, "        name", arg->name ? arg->name : "");
        buffer_printf(out, "        address_qualifier: __%s\n        access_qualifier: NONE\n",
                      space_name(arg));
        write_name(out, "        type_name",
                   arena_printf(out->arena, "%s;%u", arg->type_name ? arg->type_name : "",
                                is_pointer(arg) ? 8 : arg->size));
        bool is_qualified = arg->is_restrict || arg->is_const || arg->is_volatile;
        buffer_printf(out, "        type_qualifiers:%s%s%s%s\n",
                      arg->is_restrict ? " restrict" : "", arg->is_const ? " const" : "",
                      arg->is_volatile ? " volatile" : "", is_qualified ? "" : " NONE");
    }
}

void intel_write_ze_info(Buffer *out, const ProgramRequest *program)
{
    buffer_printf(out, "---\nversion: '" INTEL_ZE_INFO_VERSION "'\nkernels:%s\n",
                  program->kernel_count ? "" : " []");
    for (uint32_t i = 0; i < program->kernel_count; i++) {
        const IntelKernel *kernel = intel_program_kernel(program, i);
        write_name(out, "  - name", kernel->compiled.signature->name);
        write_attributes(out, kernel->compiled.signature);
        write_environment(out, kernel);
        write_payload(out, kernel);
        write_scratch(out, &kernel->compiled.stats);
    }
    const char *heading = "kernels_misc_info:\n";
    for (uint32_t i = 0; i < program->kernel_count; i++) {
        if (!program->kernels[i]->signature->args.count)
            continue;
        buffer_puts(out, heading);
        heading = "";
        write_argument_names(out, program->kernels[i]->signature);
    }
    buffer_puts(out, "...\n");
}
