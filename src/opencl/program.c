#include "opencl/program.h"

#include "inspect/formats.h"
#include "ir/text.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct Keeping {
    Build *build;
    const Target *target;
} Keeping;

static void copy_and_open(Job *job, void *data)
{
    const Keeping *keeping = data;
    Build *build = keeping->build;
    Arena *arena = arena_create(job);
    build->options = arena_string(arena, build->options, strlen(build->options));
    build->log = arena_string(arena, build->log, strlen(build->log));
    build->bytes = build->size ? arena_copy(arena, build->bytes, build->size) : NULL;
    if (build->type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
        return;
    const BinaryFormat *format = binary_format_of(build->bytes, build->size);
    if (!format)
        job_fail(job, NO_LOC, "there is no simulator for %s", keeping->target->name);
    build->binary = format->open(arena, "the program's binary", build->bytes, build->size);
    if (strcmp(build->binary->target, keeping->target->name) != 0)
        job_fail(job, NO_LOC, "the program's binary is for %s, but the device is %s",
                 build->binary->target, keeping->target->name);
}

static void destroy_build(void *build)
{
    job_release(&((Build *)build)->job);
}

cl_int build_keep(const Build *draft, cl_device_id device, Build **kept)
{
    Build *build = object_create(OBJECT_BUILD, sizeof *build, destroy_build);
    if (!build)
        return CL_OUT_OF_HOST_MEMORY;
    Object header = build->object;
    *build = *draft;
    build->object = header;
    job_init(&build->job);
    if (job_run(&build->job, copy_and_open, &(Keeping){build, device->target})) {
        *kept = build;
        return CL_SUCCESS;
    }
    fprintf(stderr, "cruller: %s", diagnostics_text(&build->job.diagnostics));
    cl_int status = build->job.out_of_memory ? CL_OUT_OF_HOST_MEMORY : CL_INVALID_BINARY;
    object_drop(build);
    return status;
}

cl_program_binary_type stored_type(const char *bytes, size_t size)
{
    size_t mark = strlen(LIBRARY_MARK);
    if (binary_format_of(bytes, size))
        return CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    if (!ir_is_text(bytes, size))
        return CL_PROGRAM_BINARY_TYPE_NONE;
    return size >= mark && !memcmp(bytes + size - mark, LIBRARY_MARK, mark)
               ? CL_PROGRAM_BINARY_TYPE_LIBRARY
               : CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
}

static void destroy_program(void *object)
{
    cl_program program = object;
    for (cl_uint i = 0; i < program->device_count; i++)
        if (program->builds[i])
            object_drop(program->builds[i]);
    free(program->input);
    free(program->specialisations);
    object_drop(program->context);
}

cl_program program_create(cl_context context, ProgramOrigin origin, cl_uint device_count,
                          const cl_device_id *devices)
{
    size_t lists = device_count * (sizeof(cl_device_id) + sizeof(Build *));
    cl_program program = object_create(OBJECT_PROGRAM, sizeof *program + lists, destroy_program);
    if (!program)
        return NULL;
    program->context = object_hold(context);
    program->origin = origin;
    program->device_count = device_count;
    program->devices = memcpy(program + 1, devices, device_count * sizeof *devices);
    program->builds = (Build **)(program->devices + device_count);
    return program;
}

cl_program program_with_input(cl_context context, ProgramOrigin origin, size_t size,
                              cl_int *status_out)
{
    cl_program program = program_create(context, origin, context->device_count, context->devices);
    if (!program)
        return not_created(CL_OUT_OF_HOST_MEMORY, status_out);
    program->input_size = size;
    program->input = calloc(size + 1, 1);
    if (program->input)
        return created(program, CL_SUCCESS, status_out);
    object_drop(program);
    return not_created(CL_OUT_OF_HOST_MEMORY, status_out);
}

/* Some applications count the terminator in a length. */
static size_t piece_length(const char **strings, const size_t *lengths, cl_uint index)
{
    size_t length = lengths && lengths[index] ? lengths[index] : strlen(strings[index]);
    while (length && !strings[index][length - 1])
        length--;
    return length;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *status_out)
{
    if (!object_is(context, OBJECT_CONTEXT))
        return not_created(CL_INVALID_CONTEXT, status_out);
    if (!count || !strings)
        return not_created(CL_INVALID_VALUE, status_out);
    size_t size = 0;
    for (cl_uint i = 0; i < count; i++) {
        if (!strings[i])
            return not_created(CL_INVALID_VALUE, status_out);
        size += piece_length(strings, lengths, i);
    }
    cl_program program = program_with_input(context, PROGRAM_FROM_SOURCE, size, status_out);
    if (!program)
        return NULL;
    char *end = program->input;
    for (cl_uint i = 0; i < count; i++)
        end = mempcpy(end, strings[i], piece_length(strings, lengths, i));
    return program;
}

static cl_int load_binary(cl_program program, cl_uint index, const char *bytes, size_t size)
{
    if (!bytes || !size)
        return CL_INVALID_VALUE;
    Build draft = {.status = CL_BUILD_NONE,
                   .type = stored_type(bytes, size),
                   .options = "",
                   .log = "",
                   .bytes = bytes,
                   .size = size};
    if (draft.type == CL_PROGRAM_BINARY_TYPE_NONE)
        return CL_INVALID_BINARY;
    return build_keep(&draft, program->devices[index], &program->builds[index]);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *sizes, const unsigned char **binaries,
                                     cl_int *statuses, cl_int *status_out)
{
    if (!object_is(context, OBJECT_CONTEXT))
        return not_created(CL_INVALID_CONTEXT, status_out);
    if (!count || !devices || !sizes || !binaries)
        return not_created(CL_INVALID_VALUE, status_out);
    for (cl_uint i = 0; i < count; i++)
        if (!context_has_device(context, devices[i]))
            return not_created(CL_INVALID_DEVICE, status_out);
    cl_program program = program_create(context, PROGRAM_FROM_BINARIES, count, devices);
    if (!program)
        return not_created(CL_OUT_OF_HOST_MEMORY, status_out);
    cl_int first_error = CL_SUCCESS;
    for (cl_uint i = 0; i < count; i++) {
        cl_int status = load_binary(program, i, (const char *)binaries[i], sizes[i]);
        if (statuses)
            statuses[i] = status;
        if (first_error == CL_SUCCESS)
            first_error = status;
    }
    if (first_error != CL_SUCCESS)
        object_drop(program);
    return created(program, first_error, status_out);
}

bool program_begin_use(cl_program program)
{
    context_lock(program->context);
    bool is_settled = !program->is_building;
    program->users += is_settled;
    context_unlock(program->context);
    if (is_settled)
        object_hold(program);
    return is_settled;
}

void program_end_use(cl_program program)
{
    context_lock(program->context);
    program->users--;
    context_unlock(program->context);
    object_drop(program);
}

const Build *program_build_for(cl_program program, cl_device_id device)
{
    cl_uint position = device_position(program->devices, program->device_count, device);
    return position < program->device_count ? program->builds[position] : NULL;
}

const Binary *program_any_binary(cl_program program)
{
    const Binary *binary = NULL;
    for (cl_uint i = 0; !binary && i < program->device_count; i++)
        binary = build_executable(program->builds[i]);
    return binary;
}

cl_int clRetainProgram(cl_program program)
{
    return object_retain(program, OBJECT_PROGRAM, CL_INVALID_PROGRAM);
}

cl_int clReleaseProgram(cl_program program)
{
    return object_release(program, OBJECT_PROGRAM, CL_INVALID_PROGRAM);
}
