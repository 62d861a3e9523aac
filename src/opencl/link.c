/* clCompileProgram and clLinkProgram. An object or a library is IR text; machine code is made only
 * by the last link, so a program that comes in parts is optimised as a whole. */
#include "ir/link.h"

#include "base/file.h"
#include "ir/text.h"
#include "opencl/build.h"

#include <errno.h>

typedef struct Programs {
    cl_uint count;
    const cl_program *items;
    const char *const *names; /* of headers */
} Programs;

static bool read_header(void *data, Arena *arena, const char *path, const char **text, size_t *size)
{
    const Programs *headers = data;
    for (cl_uint i = 0; i < headers->count; i++) {
        if (!strcmp(headers->names[i], path)) {
            *text = headers->items[i]->input;
            *size = headers->items[i]->input_size;
            return true;
        }
    }
    if (file_read(arena, path, text, size))
        return true;
    if (!file_is_absent(errno))
        job_fail(arena->job, NO_LOC, "cannot read '%s': %s", path, strerror(errno));
    return false;
}

static void compile_object(Making *making)
{
    /* A header is found under its bare name, before any folder of -I is tried. */
    Options *options = &making->settings.options;
    StringArray folders = {0};
    ARRAY_PUSH(making->arena, &folders, "");
    for (uint32_t i = 0; i < options->include_folders.count; i++)
        ARRAY_PUSH(making->arena, &folders, options->include_folders.items[i]);
    options->include_folders = folders;
    options->read_file = read_header;
    options->read_file_data = (void *)making->recipe->data;

    making->settings.product = PRODUCT_UNOPTIMISED_IR;
    making->compilation = (Compilation){.settings = &making->settings,
                                        .name = SOURCE_NAME,
                                        .text = making->program->input,
                                        .size = making->program->input_size,
                                        .is_part = true};
    compile(making->arena->job, &making->compilation);
    making->type = CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
}

static cl_int check_headers(const Programs *headers)
{
    if (!headers->count != !headers->items || !headers->count != !headers->names)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < headers->count; i++) {
        if (!object_is(headers->items[i], OBJECT_PROGRAM))
            return CL_INVALID_PROGRAM;
        if (!headers->names[i] || headers->items[i]->origin != PROGRAM_FROM_SOURCE)
            return CL_INVALID_VALUE;
    }
    return CL_SUCCESS;
}

cl_int clCompileProgram(cl_program program, cl_uint device_count, const cl_device_id *devices,
                        const char *options, cl_uint header_count, const cl_program *headers,
                        const char **header_names, ProgramNotify *notify, void *data)
{
    Programs given = {header_count, headers, header_names};
    Recipe recipe = {.make = compile_object,
                     .data = &given,
                     .if_bad_options = CL_INVALID_COMPILER_OPTIONS,
                     .if_failed = CL_COMPILE_PROGRAM_FAILURE,
                     .request = {device_count, devices, options, notify, data}};
    if (!object_is(program, OBJECT_PROGRAM))
        return CL_INVALID_PROGRAM;
    cl_int status = recipe_check(&recipe, program->device_count, program->devices);
    if (status == CL_SUCCESS)
        status = check_headers(&given);
    if (status != CL_SUCCESS)
        return status;
    return program->input ? recipe_follow(&recipe, program) : CL_INVALID_OPERATION;
}

static const Build *part_for(cl_program input, cl_device_id device)
{
    const Build *build = program_build_for(input, device);
    return build && build->size && build->type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE ? build : NULL;
}

static bool has_parts_for(const Recipe *recipe, cl_device_id device)
{
    return part_for(((const Programs *)recipe->data)->items[0], device);
}

static void link_parts(Making *making)
{
    const Programs *inputs = making->recipe->data;
    Job *job = making->arena->job;
    SourceMap *sources = source_map_create(making->arena);
    job->diagnostics.sources = sources;
    IrModule **modules = ARENA_UNINIT(making->arena, IrModule *, inputs->count);
    for (cl_uint i = 0; i < inputs->count; i++) {
        const Build *part = part_for(inputs->items[i], making->device);
        const char *name = arena_printf(making->arena, "<input %u>", i);
        modules[i] = ir_parse_module(job, part->bytes, part->size,
                                     source_map_add(sources, name, part->bytes, part->size));
        making->describes_arguments |= part->describes_arguments;
    }
    Buffer text = {.arena = making->arena};
    ir_link_modules(&text, modules, inputs->count);
    if (!making->creates_library) {
        make_executable(making, text.bytes, text.size);
        return;
    }
    buffer_puts(&text, LIBRARY_MARK);
    making->compilation.output = text;
    making->type = CL_PROGRAM_BINARY_TYPE_LIBRARY;
}

/* For each device, all of the inputs must be objects or libraries, or none; and all for one. */
static bool can_link(const Programs *inputs, cl_uint device_count, const cl_device_id *devices)
{
    bool has_any = false;
    for (cl_uint device = 0; device < device_count; device++) {
        cl_uint parts = 0;
        for (cl_uint i = 0; i < inputs->count; i++)
            parts += part_for(inputs->items[i], devices[device]) != NULL;
        if (parts && parts < inputs->count)
            return false;
        has_any |= parts;
    }
    return has_any;
}

/* A failed link still gives a program, for the sake of its log. */
static cl_program link_program(cl_context context, const Recipe *recipe, cl_int *status)
{
    const BuildRequest *request = &recipe->request;
    cl_uint count = request->devices ? request->device_count : context->device_count;
    const cl_device_id *devices = request->devices ? request->devices : context->devices;
    if (!can_link(recipe->data, count, devices))
        return not_created(CL_INVALID_OPERATION, status);
    cl_program program = program_create(context, PROGRAM_FROM_LINKING, count, devices);
    *status = program ? recipe_follow(recipe, program) : CL_OUT_OF_HOST_MEMORY;
    if (!program || *status == CL_SUCCESS || *status == CL_LINK_PROGRAM_FAILURE)
        return program;
    object_drop(program);
    return NULL;
}

cl_program clLinkProgram(cl_context context, cl_uint device_count, const cl_device_id *devices,
                         const char *options, cl_uint input_count, const cl_program *inputs,
                         ProgramNotify *notify, void *data, cl_int *status_out)
{
    Recipe recipe = {.make = link_parts,
                     .concerns = has_parts_for,
                     .data = &(Programs){input_count, inputs, NULL},
                     .takes_link_options = true,
                     .if_bad_options = CL_INVALID_LINKER_OPTIONS,
                     .if_failed = CL_LINK_PROGRAM_FAILURE,
                     .request = {device_count, devices, options, notify, data}};
    if (!object_is(context, OBJECT_CONTEXT))
        return not_created(CL_INVALID_CONTEXT, status_out);
    cl_int status = input_count && inputs
                        ? recipe_check(&recipe, context->device_count, context->devices)
                        : CL_INVALID_VALUE;
    cl_uint in_use = 0;
    while (status == CL_SUCCESS && in_use < input_count) {
        if (!object_is(inputs[in_use], OBJECT_PROGRAM))
            status = CL_INVALID_PROGRAM;
        else if (program_begin_use(inputs[in_use]))
            in_use++;
        else
            status = CL_INVALID_OPERATION;
    }
    cl_program program = status == CL_SUCCESS ? link_program(context, &recipe, &status) : NULL;
    while (in_use)
        program_end_use(inputs[--in_use]);
    if (status_out)
        *status_out = status;
    return program;
}
