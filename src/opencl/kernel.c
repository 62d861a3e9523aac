#include "opencl/kernel.h"

#include "opencl/buffer.h"

static const BinaryKernel *find_kernel(const Binary *binary, const char *name)
{
    for (uint32_t i = 0; binary && i < binary->kernels.count; i++)
        if (!strcmp(binary->kernels.items[i].signature.name, name))
            return &binary->kernels.items[i];
    return NULL;
}

const BinaryKernel *kernel_for_device(cl_kernel kernel, cl_device_id device)
{
    return find_kernel(build_executable(program_build_for(kernel->program, device)),
                       kernel->signature->name);
}

uint64_t kernel_local_bytes(cl_kernel kernel, const BinaryKernel *compiled)
{
    uint64_t bytes = compiled->stats.lds_bytes;
    for (uint32_t i = 0; i < compiled->signature.args.count; i++)
        if (kernel->args[i].local_bytes)
            bytes = align_up(bytes, MAX(compiled->signature.args.items[i].pointee_align, 1)) +
                    MIN(kernel->args[i].local_bytes, UINT32_MAX);
    return bytes;
}

static bool take_the_same_arguments(const KernelSignature *one, const KernelSignature *other)
{
    bool are_same = one->args.count == other->args.count;
    for (uint32_t i = 0; are_same && i < one->args.count; i++) {
        const KernelArg *arg = &one->args.items[i], *other_arg = &other->args.items[i];
        if (is_passed_by_value(arg))
            are_same = is_passed_by_value(other_arg) && arg->size == other_arg->size;
        else
            are_same = !is_passed_by_value(other_arg) &&
                       (arg->kind == ARG_LOCAL_POINTER) == (other_arg->kind == ARG_LOCAL_POINTER);
    }
    return are_same;
}

static bool is_alike_on_all_devices(cl_program program, const KernelSignature *signature)
{
    for (cl_uint i = 0; i < program->device_count; i++) {
        const Binary *binary = build_executable(program->builds[i]);
        const BinaryKernel *other = find_kernel(binary, signature->name);
        if (binary && (!other || !take_the_same_arguments(signature, &other->signature)))
            return false;
    }
    return true;
}

static void destroy_kernel(void *object)
{
    program_end_use(((cl_kernel)object)->program);
}

/* The caller has a use of the program, so another can't be refused. */
static cl_kernel create_kernel(cl_program program, const KernelSignature *signature,
                               cl_int *status_out)
{
    if (!is_alike_on_all_devices(program, signature))
        return not_created(CL_INVALID_KERNEL_DEFINITION, status_out);
    size_t arg_bytes = signature->args.count * sizeof(ArgValue), value_bytes = 0;
    ARRAY_FOREACH (const KernelArg, arg, &signature->args)
        value_bytes += arg->size;
    cl_kernel kernel =
        object_create(OBJECT_KERNEL, sizeof *kernel + arg_bytes + value_bytes, destroy_kernel);
    if (!kernel)
        return not_created(CL_OUT_OF_HOST_MEMORY, status_out);
    program_begin_use(program);
    kernel->program = program;
    kernel->signature = signature;
    kernel->values = (char *)kernel->args + arg_bytes;
    for (uint32_t i = 0; i < signature->args.count; i++) {
        kernel->args[i].value_at = kernel->value_bytes;
        kernel->value_bytes += signature->args.items[i].size;
    }
    return created(kernel, CL_SUCCESS, status_out);
}

/* On success the caller has a use of the program. */
static cl_int open_executable(cl_program program, const Binary **binary)
{
    if (!object_is(program, OBJECT_PROGRAM))
        return CL_INVALID_PROGRAM;
    if (!program_begin_use(program))
        return CL_INVALID_PROGRAM_EXECUTABLE;
    *binary = program_any_binary(program);
    if (*binary)
        return CL_SUCCESS;
    program_end_use(program);
    return CL_INVALID_PROGRAM_EXECUTABLE;
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *status_out)
{
    const Binary *binary;
    cl_int status = open_executable(program, &binary);
    if (status != CL_SUCCESS)
        return not_created(status, status_out);
    const BinaryKernel *found = name ? find_kernel(binary, name) : NULL;
    cl_kernel kernel =
        found ? create_kernel(program, &found->signature, status_out)
              : not_created(name ? CL_INVALID_KERNEL_NAME : CL_INVALID_VALUE, status_out);
    program_end_use(program);
    return kernel;
}

/* Kernels that differ between devices are left out. */
static cl_int create_all(cl_program program, const Binary *binary, cl_uint room, cl_kernel *kernels,
                         cl_uint *count)
{
    ARRAY_FOREACH (const BinaryKernel, kernel, &binary->kernels) {
        if (!is_alike_on_all_devices(program, &kernel->signature))
            continue;
        cl_int status = kernels && *count == room ? CL_INVALID_VALUE : CL_SUCCESS;
        if (kernels && status == CL_SUCCESS)
            kernels[*count] = create_kernel(program, &kernel->signature, &status);
        if (status != CL_SUCCESS) {
            while (*count)
                object_drop(kernels[--*count]);
            return status;
        }
        ++*count;
    }
    return CL_SUCCESS;
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel *kernels,
                                cl_uint *count_out)
{
    const Binary *binary;
    cl_int status = open_executable(program, &binary);
    if (status != CL_SUCCESS)
        return status;
    cl_uint count = 0;
    status = create_all(program, binary, room, kernels, &count);
    program_end_use(program);
    if (status == CL_SUCCESS && count_out)
        *count_out = count;
    return status;
}

cl_kernel clCloneKernel(cl_kernel original, cl_int *status_out)
{
    if (!object_is(original, OBJECT_KERNEL))
        return not_created(CL_INVALID_KERNEL, status_out);
    cl_kernel kernel = create_kernel(original->program, original->signature, status_out);
    if (kernel) {
        memcpy(kernel->args, original->args, kernel->signature->args.count * sizeof(ArgValue));
        memcpy(kernel->values, original->values, kernel->value_bytes);
    }
    return kernel;
}

static cl_int set_buffer(cl_kernel kernel, ArgValue *arg, size_t size, const void *value)
{
    cl_mem buffer = NULL;
    if (size != sizeof(cl_mem))
        return CL_INVALID_ARG_SIZE;
    if (value)
        memcpy(&buffer, value, sizeof(cl_mem));
    if (buffer &&
        (!object_is(buffer, OBJECT_BUFFER) || buffer->context != kernel->program->context))
        return CL_INVALID_MEM_OBJECT;
    arg->buffer = buffer;
    return CL_SUCCESS;
}

static cl_int set_local(ArgValue *arg, size_t size, const void *value)
{
    if (value)
        return CL_INVALID_ARG_VALUE;
    if (!size)
        return CL_INVALID_ARG_SIZE;
    arg->local_bytes = size;
    return CL_SUCCESS;
}

static cl_int set_value(char *to, const KernelArg *parameter, size_t size, const void *value)
{
    if (!value)
        return CL_INVALID_ARG_VALUE;
    if (size != parameter->size)
        return CL_INVALID_ARG_SIZE;
    memcpy(to, value, size);
    return CL_SUCCESS;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    if (!object_is(kernel, OBJECT_KERNEL))
        return CL_INVALID_KERNEL;
    if (index >= kernel->signature->args.count)
        return CL_INVALID_ARG_INDEX;
    const KernelArg *parameter = &kernel->signature->args.items[index];
    ArgValue *arg = &kernel->args[index];
    cl_int status;
    if (is_passed_by_value(parameter))
        status = set_value(kernel->values + arg->value_at, parameter, size, value);
    else if (parameter->kind == ARG_LOCAL_POINTER)
        status = set_local(arg, size, value);
    else
        status = set_buffer(kernel, arg, size, value);
    arg->is_set |= status == CL_SUCCESS;
    return status;
}

cl_int clRetainKernel(cl_kernel kernel)
{
    return object_retain(kernel, OBJECT_KERNEL, CL_INVALID_KERNEL);
}

cl_int clReleaseKernel(cl_kernel kernel)
{
    return object_release(kernel, OBJECT_KERNEL, CL_INVALID_KERNEL);
}
