/* The loader is opened only here, so that nothing else needs it. Handles are left to the end of
 * the process. */
#include "cli/run_opencl.h"

#include "opencl/api.h"

#include <dlfcn.h>

#define LOADER "libOpenCL.so.1"
#define MOST_HANDLES 64

/* clang-format off */
#define FUNCTIONS(X)                                                                          \
    X(clGetPlatformIDs) X(clGetDeviceIDs) X(clGetDeviceInfo) X(clCreateContext)               \
    X(clReleaseContext) X(clCreateProgramWithBinary) X(clBuildProgram) X(clReleaseProgram)    \
    X(clCreateKernel) X(clCreateCommandQueue) X(clCreateBuffer) X(clSetKernelArg)             \
    X(clEnqueueNDRangeKernel) X(clWaitForEvents) X(clEnqueueReadBuffer)
/* clang-format on */

typedef struct Client {
    Command *command;
#define DECLARE(name) __typeof__(name) *name;
    FUNCTIONS(DECLARE)
    cl_uint device_count;
    cl_device_id devices[MOST_HANDLES], device;
    cl_context context;
    cl_program program;
} Client;

static void *find_function(Command *command, void *loader, const char *name)
{
    void *function = loader ? dlsym(loader, name) : NULL;
    if (!function)
        job_fail(command->job, NO_LOC, "cannot use the OpenCL loader: %s", dlerror());
    return function;
}

static void find_devices(Client *client)
{
    void *loader = dlopen(LOADER, RTLD_NOW);
#define FIND(name) client->name = (__typeof__(name) *)find_function(client->command, loader, #name);
    FUNCTIONS(FIND)
    cl_platform_id platforms[MOST_HANDLES];
    cl_uint platform_count = 0;
    client->clGetPlatformIDs(MOST_HANDLES, platforms, &platform_count);
    for (cl_uint i = 0; i < MIN(platform_count, MOST_HANDLES); i++) {
        cl_uint room = MOST_HANDLES - client->device_count, count = 0;
        if (client->clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, room,
                                   client->devices + client->device_count, &count) == CL_SUCCESS)
            client->device_count += MIN(count, room);
    }
    if (!client->device_count)
        job_fail(client->command->job, NO_LOC, "no OpenCL device is installed");
}

static const char *device_name(const Client *client, cl_device_id device)
{
    char name[256] = "";
    client->clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
    return arena_string(client->command->arena, name, strlen(name));
}

static cl_int load_binary(Client *client, cl_device_id device, InputFile binary)
{
    cl_int status;
    const unsigned char *bytes = (const unsigned char *)binary.bytes;
    client->device = device;
    client->context = client->clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    if (!client->context)
        return status;
    client->program = client->clCreateProgramWithBinary(client->context, 1, &device, &binary.size,
                                                        &bytes, NULL, &status);
    if (client->program)
        status = client->clBuildProgram(client->program, 1, &device, "", NULL, NULL);
    if (status != CL_SUCCESS && client->program)
        client->clReleaseProgram(client->program);
    if (status != CL_SUCCESS)
        client->clReleaseContext(client->context);
    return status;
}

static void choose_device(Client *client, uint32_t wanted, InputFile binary)
{
    Buffer list = {.arena = client->command->arena};
    for (cl_uint i = 0; i < client->device_count; i++) {
        cl_device_type type = 0;
        client->clGetDeviceInfo(client->devices[i], CL_DEVICE_TYPE, sizeof type, &type, NULL);
        buffer_printf(&list, "\n    opencl:%u  %s", i, device_name(client, client->devices[i]));
        if (wanted == ANY_OPENCL_DEVICE ? !(type & CL_DEVICE_TYPE_GPU) : wanted != i)
            continue;
        cl_int status = load_binary(client, client->devices[i], binary);
        if (status == CL_SUCCESS)
            return;
        buffer_printf(&list, " (refuses the binary with error %d)", status);
    }
    job_fail(client->command->job, NO_LOC, "%s can run %s; the devices are:%s",
             wanted == ANY_OPENCL_DEVICE ? "no GPU" : "no such device", binary.name,
             buffer_string(&list));
}

static void check(const Client *client, const char *action, cl_int status)
{
    if (status != CL_SUCCESS)
        job_fail(client->command->job, NO_LOC, "%s: OpenCL error %d in %s",
                 device_name(client, client->device), status, action);
}

/* Returns the buffer that it made, if any. */
static cl_mem set_argument(const Client *client, cl_kernel kernel, cl_uint index,
                           KernelArgKind kind, const Launch *launch)
{
    const LaunchArg *arg = &launch->args[index];
    cl_int status = CL_SUCCESS;
    cl_mem memory = NULL;
    bool is_buffer = kind == ARG_GLOBAL_POINTER || kind == ARG_CONSTANT_POINTER;
    if (is_buffer && arg->buffer != LAUNCH_NULL_BUFFER && launch->buffers[arg->buffer].size)
        memory = client->clCreateBuffer(client->context, CL_MEM_COPY_HOST_PTR,
                                        launch->buffers[arg->buffer].size,
                                        launch->buffers[arg->buffer].bytes, &status);
    check(client, "making a buffer", status);
    const void *value = is_buffer ? &memory : kind == ARG_LOCAL_POINTER ? NULL : arg->bytes;
    check(client, "setting an argument",
          client->clSetKernelArg(kernel, index, is_buffer ? sizeof(cl_mem) : arg->size, value));
    return memory;
}

static void run_kernel(const Client *client, cl_command_queue queue, cl_kernel kernel,
                       const Launch *launch)
{
    size_t offset[3], global[3], local[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        offset[axis] = launch->global_offset[axis];
        global[axis] = launch->global_size[axis];
        local[axis] = launch->local_size[axis];
    }
    cl_event done;
    check(client, "starting the kernel",
          client->clEnqueueNDRangeKernel(queue, kernel, launch->dimensions, offset, global, local,
                                         0, NULL, &done));
    check(client, "running the kernel", client->clWaitForEvents(1, &done));
}

static void run_on_opencl(Command *command, uint32_t device, InputFile binary,
                          const KernelSignature *signature, const Launch *launch)
{
    Client client = {.command = command};
    cl_int status;
    find_devices(&client);
    choose_device(&client, device, binary);
    cl_command_queue queue = client.clCreateCommandQueue(client.context, client.device, 0, &status);
    check(&client, "making a queue", status);
    cl_kernel kernel = client.clCreateKernel(client.program, signature->name, &status);
    check(&client, "finding the kernel", status);

    cl_mem *memory = ARENA_ZEROED(command->arena, cl_mem, signature->args.count + 1);
    for (cl_uint i = 0; i < signature->args.count; i++)
        memory[i] = set_argument(&client, kernel, i, signature->args.items[i].kind, launch);
    run_kernel(&client, queue, kernel, launch);
    for (cl_uint i = 0; i < signature->args.count; i++) {
        if (!memory[i])
            continue;
        const LaunchBuffer *buffer = &launch->buffers[launch->args[i].buffer];
        check(&client, "reading a buffer",
              client.clEnqueueReadBuffer(queue, memory[i], CL_TRUE, 0, buffer->size, buffer->bytes,
                                         0, NULL, NULL));
    }
}

OpenclRunner *opencl_runner(Command *command, const char *const *words)
{
    (void)command, (void)words;
    return run_on_opencl;
}
