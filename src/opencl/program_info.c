/* What a program and its builds say of themselves. Answers are copied out under the lock. */
#include "opencl/program.h"

static const char *kernel_name_at(const void *list, size_t index)
{
    const Binary *binary = list;
    return index < binary->kernels.count ? binary->kernels.items[index].signature.name : NULL;
}

/* For each device: the binary's size, or its bytes through a pointer that the caller gave. */
static cl_int answer_binaries(Query query, cl_program program, bool wants_bytes)
{
    size_t size = program->device_count * sizeof(size_t);
    if (query.value && query.room < size)
        return CL_INVALID_VALUE;
    if (query.size)
        *query.size = size;
    for (cl_uint i = 0; query.value && i < program->device_count; i++) {
        const Build *build = program->builds[i];
        if (!wants_bytes)
            ((size_t *)query.value)[i] = build ? build->size : 0;
        else if (build && build->size && ((char **)query.value)[i])
            memcpy(((char **)query.value)[i], build->bytes, build->size);
    }
    return CL_SUCCESS;
}

static cl_int answer_from_executable(Query query, cl_program_info name, const Binary *binary)
{
    if (!binary)
        return CL_INVALID_PROGRAM_EXECUTABLE;
    return name == CL_PROGRAM_NUM_KERNELS ? ANSWER(query, size_t, binary->kernels.count)
                                          : answer_joined(query, ';', kernel_name_at, binary);
}

static cl_int answer_for_program(Query query, cl_program_info name, cl_program program)
{
    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT:
        return ANSWER(query, cl_uint, program->object.references);
    case CL_PROGRAM_CONTEXT:
        return ANSWER(query, cl_context, program->context);
    case CL_PROGRAM_NUM_DEVICES:
        return ANSWER(query, cl_uint, program->device_count);
    case CL_PROGRAM_DEVICES:
        return answer_bytes(query, program->devices, program->device_count * sizeof(cl_device_id));
    case CL_PROGRAM_SOURCE:
        return answer_string(query, program->origin == PROGRAM_FROM_SOURCE ? program->input : "");
    case CL_PROGRAM_IL:
        return answer_bytes(query, program->input,
                            program->origin == PROGRAM_FROM_IL ? program->input_size : 0);
    case CL_PROGRAM_BINARY_SIZES:
    case CL_PROGRAM_BINARIES:
        return answer_binaries(query, program, name == CL_PROGRAM_BINARIES);
    case CL_PROGRAM_NUM_KERNELS:
    case CL_PROGRAM_KERNEL_NAMES:
        return answer_from_executable(query, name, program_any_binary(program));
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
        return ANSWER(query, cl_bool, CL_FALSE);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t room, void *value,
                        size_t *size)
{
    if (!object_is(program, OBJECT_PROGRAM))
        return CL_INVALID_PROGRAM;
    context_lock(program->context);
    cl_int status = answer_for_program((Query){room, value, size}, name, program);
    context_unlock(program->context);
    return status;
}

static cl_int answer_for_build(Query query, cl_program_build_info name, cl_program program,
                               const Build *build)
{
    switch (name) {
    case CL_PROGRAM_BUILD_STATUS:
        return ANSWER(query, cl_build_status,
                      program->is_building ? CL_BUILD_IN_PROGRESS : build->status);
    case CL_PROGRAM_BUILD_OPTIONS:
        return answer_string(query, build->options);
    case CL_PROGRAM_BUILD_LOG:
        return answer_string(query, build->log);
    case CL_PROGRAM_BINARY_TYPE:
        return ANSWER(query, cl_program_binary_type, build->type);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
        return ANSWER(query, size_t, 0);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name,
                             size_t room, void *value, size_t *size)
{
    static const Build none = {.status = CL_BUILD_NONE, .options = "", .log = ""};
    if (!object_is(program, OBJECT_PROGRAM))
        return CL_INVALID_PROGRAM;
    if (device_position(program->devices, program->device_count, device) == program->device_count)
        return CL_INVALID_DEVICE;
    context_lock(program->context);
    const Build *build = program_build_for(program, device);
    cl_int status =
        answer_for_build((Query){room, value, size}, name, program, build ? build : &none);
    context_unlock(program->context);
    return status;
}
