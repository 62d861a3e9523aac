/* What a kernel says of itself, of its arguments, and of its work-groups and sub-groups. */
#include "opencl/kernel.h"

#include <stdio.h>

#define ATTRIBUTE_CHARS 80

static const char *string_at(const void *strings, size_t index)
{
    const char *string = (const char *)strings + index * ATTRIBUTE_CHARS;
    return *string ? string : NULL;
}

static cl_int answer_attributes(Query query, cl_kernel kernel)
{
    const KernelSignature *signature = kernel->signature;
    const uint32_t *required = signature->required_group_size, *hint = signature->group_size_hint;
    char attributes[4][ATTRIBUTE_CHARS] = {""};
    size_t count = 0;
    if (kernel->program->origin == PROGRAM_FROM_BINARIES)
        return answer_string(query, "");
    if (required[0])
        snprintf(attributes[count++], ATTRIBUTE_CHARS, "reqd_work_group_size(%u,%u,%u)",
                 required[0], required[1], required[2]);
    if (hint[0])
        snprintf(attributes[count++], ATTRIBUTE_CHARS, "work_group_size_hint(%u,%u,%u)", hint[0],
                 hint[1], hint[2]);
    if (signature->vector_type_hint)
        snprintf(attributes[count], ATTRIBUTE_CHARS, "vec_type_hint(%s)",
                 signature->vector_type_hint);
    return answer_joined(query, ' ', string_at, attributes);
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info name, size_t room, void *value,
                       size_t *size)
{
    Query query = {room, value, size};
    if (!object_is(kernel, OBJECT_KERNEL))
        return CL_INVALID_KERNEL;
    switch (name) {
    case CL_KERNEL_FUNCTION_NAME:
        return answer_string(query, kernel->signature->name);
    case CL_KERNEL_NUM_ARGS:
        return ANSWER(query, cl_uint, kernel->signature->args.count);
    case CL_KERNEL_REFERENCE_COUNT:
        return ANSWER(query, cl_uint, kernel->object.references);
    case CL_KERNEL_CONTEXT:
        return ANSWER(query, cl_context, kernel->program->context);
    case CL_KERNEL_PROGRAM:
        return ANSWER(query, cl_program, kernel->program);
    case CL_KERNEL_ATTRIBUTES:
        return answer_attributes(query, kernel);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_kernel_arg_type_qualifier type_qualifiers(const KernelArg *arg)
{
    return (arg->is_const || arg->kind == ARG_CONSTANT_POINTER ? CL_KERNEL_ARG_TYPE_CONST : 0) |
           (arg->is_restrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
           (arg->is_volatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0);
}

/* Other drivers need the option, so an application that forgets it had better find out here. */
static bool describes_arguments(cl_program program)
{
    bool describes = program->origin == PROGRAM_FROM_BINARIES;
    for (cl_uint i = 0; i < program->device_count; i++)
        describes |= program->builds[i] && program->builds[i]->describes_arguments;
    return describes;
}

static cl_int answer_if_recorded(Query query, const char *string)
{
    return string ? answer_string(query, string) : CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t room,
                          void *value, size_t *size)
{
    static const cl_kernel_arg_address_qualifier spaces[] = {
        [ARG_GLOBAL_POINTER] = CL_KERNEL_ARG_ADDRESS_GLOBAL,
        [ARG_CONSTANT_POINTER] = CL_KERNEL_ARG_ADDRESS_CONSTANT,
        [ARG_LOCAL_POINTER] = CL_KERNEL_ARG_ADDRESS_LOCAL,
        [ARG_VALUE] = CL_KERNEL_ARG_ADDRESS_PRIVATE,
        [ARG_STRUCT] = CL_KERNEL_ARG_ADDRESS_PRIVATE};
    Query query = {room, value, size};
    if (!object_is(kernel, OBJECT_KERNEL))
        return CL_INVALID_KERNEL;
    if (index >= kernel->signature->args.count)
        return CL_INVALID_ARG_INDEX;
    if (!describes_arguments(kernel->program))
        return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    const KernelArg *arg = &kernel->signature->args.items[index];
    switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return ANSWER(query, cl_kernel_arg_address_qualifier, spaces[arg->kind]);
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return ANSWER(query, cl_kernel_arg_access_qualifier, CL_KERNEL_ARG_ACCESS_NONE);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return ANSWER(query, cl_kernel_arg_type_qualifier, type_qualifiers(arg));
    case CL_KERNEL_ARG_TYPE_NAME:
        return answer_if_recorded(query, arg->type_name);
    case CL_KERNEL_ARG_NAME:
        return answer_if_recorded(query, arg->name);
    default:
        return CL_INVALID_VALUE;
    }
}

/* The device may be left out where the program has only one. */
static cl_int find_compiled(cl_kernel kernel, cl_device_id device, const BinaryKernel **compiled)
{
    if (!object_is(kernel, OBJECT_KERNEL))
        return CL_INVALID_KERNEL;
    if (!device && kernel->program->device_count == 1)
        device = kernel->program->devices[0];
    *compiled = kernel_for_device(kernel, device);
    return *compiled ? CL_SUCCESS : CL_INVALID_DEVICE;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info name, size_t room, void *value,
                                size_t *size)
{
    Query query = {room, value, size};
    const BinaryKernel *compiled;
    cl_int status = find_compiled(kernel, device, &compiled);
    if (status != CL_SUCCESS)
        return status;
    const uint32_t *required = compiled->signature.required_group_size;
    size_t required_sizes[3] = {required[0], required[1], required[2]};
    switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE:
        return ANSWER(query, size_t, compiled->max_group_size);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return answer_bytes(query, required_sizes, sizeof required_sizes);
    case CL_KERNEL_LOCAL_MEM_SIZE:
        return ANSWER(query, cl_ulong, kernel_local_bytes(kernel, compiled));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return ANSWER(query, size_t, compiled->subgroup_width);
    case CL_KERNEL_SPILL_MEM_SIZE_INTEL:
        return ANSWER(query, cl_ulong,
                      compiled->stats.scratch_bytes - compiled->stats.private_bytes);
    case CL_KERNEL_PRIVATE_MEM_SIZE:
        return ANSWER(query, cl_ulong, compiled->stats.scratch_bytes);
    default:
        return CL_INVALID_VALUE;
    }
}

static size_t count_subgroups(const BinaryKernel *compiled, size_t items)
{
    return (items + compiled->subgroup_width - 1) / compiled->subgroup_width;
}

static cl_int answer_for_local_size(Query query, cl_kernel_sub_group_info name,
                                    const BinaryKernel *compiled, const size_t *local, size_t size)
{
    if (!local || !size || size % sizeof *local || size > 3 * sizeof *local)
        return CL_INVALID_VALUE;
    size_t items = 1;
    for (size_t axis = 0; axis < size / sizeof *local; axis++)
        items *= local[axis];
    return ANSWER(query, size_t,
                  name == CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE
                      ? compiled->subgroup_width
                      : count_subgroups(compiled, items));
}

/* All zeroes if no local size gives that many sub-groups. */
static cl_int answer_local_size(Query query, const BinaryKernel *compiled, const size_t *wanted,
                                size_t size)
{
    if (!wanted || size != sizeof *wanted)
        return CL_INVALID_VALUE;
    const uint32_t *required = compiled->signature.required_group_size;
    size_t local[3] = {0}, most = count_subgroups(compiled, compiled->max_group_size);
    size_t dimensions = query.value ? MAX(MIN(query.room / sizeof *local, 3), 1) : 3;
    bool is_possible = required[0] ? *wanted == most : *wanted && *wanted <= most;
    for (size_t axis = 0; is_possible && axis < 3; axis++)
        local[axis] = required[0] ? required[axis]
                      : axis      ? 1
                             : MIN(*wanted * compiled->subgroup_width, compiled->max_group_size);
    return answer_bytes(query, local, dimensions * sizeof *local);
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info name,
                               size_t input_size, const void *input, size_t room, void *value,
                               size_t *size)
{
    Query query = {room, value, size};
    const BinaryKernel *compiled;
    cl_int status = find_compiled(kernel, device, &compiled);
    if (status != CL_SUCCESS)
        return status;
    switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
        return answer_for_local_size(query, name, compiled, input, input_size);
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
        return answer_local_size(query, compiled, input, input_size);
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
        return ANSWER(query, size_t, count_subgroups(compiled, compiled->max_group_size));
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
        return ANSWER(query, size_t, compiled->signature.required_subgroup_size);
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
        return ANSWER(query, size_t, 0);
    default:
        return CL_INVALID_VALUE;
    }
}
