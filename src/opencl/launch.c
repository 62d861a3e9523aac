/* Running a kernel: a task takes a copy of the arguments, and hands them to the simulator. */
#include "opencl/buffer.h"
#include "opencl/kernel.h"
#include "sim/dispatch.h"

#include <stdio.h>

typedef struct LaunchTask {
    Task task;
    const Binary *binary;
    uint32_t kernel;
    Launch launch;
    Buffer printed;
    LaunchArg args[]; /* then as many buffers, then the values */
} LaunchTask;

static void simulate(Job *job, void *data)
{
    LaunchTask *task = data;
    task->printed.arena = arena_create(job);
    task->launch.printed = &task->printed;
    task->binary->format->run(job, task->binary, task->kernel, &task->launch);
}

static cl_int run_kernel(Task *task)
{
    const Buffer *printed = &((LaunchTask *)task)->printed;
    cl_context context = task->event->context;
    Job job;
    job_init(&job);
    bool finished = job_run(&job, simulate, task);
    if (printed->size) {
        fwrite(printed->bytes, 1, printed->size, stdout);
        fflush(stdout);
    }
    const char *messages = diagnostics_text(&job.diagnostics);
    if (*messages)
        fprintf(stderr, "cruller: %s", messages);
    if (!finished && context->notify)
        context->notify(messages, NULL, 0, context->notify_data);
    cl_int failure = job.out_of_memory ? CL_OUT_OF_HOST_MEMORY : CL_OUT_OF_RESOURCES;
    job_release(&job);
    return finished ? CL_COMPLETE : failure;
}

static cl_int set_range(Launch *launch, cl_uint dimensions, const size_t *offset,
                        const size_t *global)
{
    if (dimensions < 1 || dimensions > 3)
        return CL_INVALID_WORK_DIMENSION;
    launch->dimensions = dimensions;
    for (cl_uint axis = 0; axis < 3; axis++) {
        size_t size = axis >= dimensions ? 1 : global ? global[axis] : 0;
        size_t first = axis < dimensions && offset ? offset[axis] : 0;
        if (size > UINT32_MAX)
            return CL_INVALID_GLOBAL_WORK_SIZE;
        if (first > SIZE_MAX - size)
            return CL_INVALID_GLOBAL_OFFSET;
        launch->global_size[axis] = (uint32_t)size;
        launch->global_offset[axis] = first;
    }
    return CL_SUCCESS;
}

static cl_int set_groups(Launch *launch, const BinaryKernel *compiled, const size_t *local)
{
    const uint32_t *required = compiled->signature.required_group_size;
    uint64_t items = 1;
    sim_choose_local_size(compiled, launch);
    for (cl_uint axis = 0; axis < 3; axis++) {
        size_t size = axis >= launch->dimensions ? 1
                      : local                    ? local[axis]
                                                 : launch->local_size[axis];
        if (size > MAX(compiled->max_group_size, DEFAULT_MAX_GROUP_SIZE))
            return CL_INVALID_WORK_ITEM_SIZE;
        items *= size;
        if (!size || launch->global_size[axis] % size || items > compiled->max_group_size ||
            (required[0] && size != required[axis]))
            return CL_INVALID_WORK_GROUP_SIZE;
        launch->local_size[axis] = (uint32_t)size;
    }
    return CL_SUCCESS;
}

static cl_int check_arguments(cl_kernel kernel, const BinaryKernel *compiled, const Target *target)
{
    for (uint32_t i = 0; i < kernel->signature->args.count; i++) {
        const ArgValue *arg = &kernel->args[i];
        if (!arg->is_set)
            return CL_INVALID_KERNEL_ARGS;
        if (arg->buffer && !object_is(arg->buffer, OBJECT_BUFFER))
            return CL_INVALID_MEM_OBJECT;
    }
    return kernel_local_bytes(kernel, compiled) > target->local_memory_bytes ? CL_OUT_OF_RESOURCES
                                                                             : CL_SUCCESS;
}

/* Arguments that name one buffer get one address. A sub-buffer has bounds of its own. */
static uint32_t add_buffer(LaunchTask *task, LaunchBuffer *buffers, cl_mem buffer)
{
    if (!buffer)
        return LAUNCH_NULL_BUFFER;
    task_hold(&task->task, buffer);
    uint32_t index = 0;
    while (index < task->launch.buffer_count &&
           (buffers[index].bytes != buffer->bytes || buffers[index].size != buffer->size))
        index++;
    buffers[index] = (LaunchBuffer){buffer->bytes, buffer->size};
    task->launch.buffer_count += index == task->launch.buffer_count;
    return index;
}

static Task *create_task(const Submission *submission, cl_kernel kernel,
                         const BinaryKernel *compiled, const Launch *launch)
{
    uint32_t count = kernel->signature->args.count;
    size_t size = count * (sizeof(LaunchArg) + sizeof(LaunchBuffer)) + kernel->value_bytes;
    LaunchTask *task = task_create(submission, run_kernel, sizeof *task + size, count + 1);
    if (!task)
        return NULL;
    const Build *build = program_build_for(kernel->program, submission->queue->device);
    task_hold(&task->task, (Build *)build);
    LaunchBuffer *buffers = (LaunchBuffer *)(task->args + count);
    const char *values = memcpy(buffers + count, kernel->values, kernel->value_bytes);
    task->binary = build->binary;
    task->kernel = (uint32_t)(compiled - task->binary->kernels.items);
    task->launch = *launch;
    task->launch.args = task->args;
    task->launch.buffers = buffers;
    for (uint32_t i = 0; i < count; i++) {
        const ArgValue *arg = &kernel->args[i];
        task->args[i] = (LaunchArg){
            .buffer = add_buffer(task, buffers, arg->buffer),
            .size = arg->local_bytes ? arg->local_bytes : kernel->signature->args.items[i].size,
            .bytes = values + arg->value_at};
    }
    return &task->task;
}

static cl_int enqueue_kernel(const Submission *submission, cl_kernel kernel, cl_uint dimensions,
                             const size_t *offset, const size_t *global, const size_t *local)
{
    cl_int status = submission_check(submission);
    if (status != CL_SUCCESS)
        return status;
    if (!object_is(kernel, OBJECT_KERNEL))
        return CL_INVALID_KERNEL;
    if (kernel->program->context != submission->queue->context)
        return CL_INVALID_CONTEXT;
    cl_device_id device = submission->queue->device;
    const BinaryKernel *compiled = kernel_for_device(kernel, device);
    if (!compiled)
        return CL_INVALID_PROGRAM_EXECUTABLE;

    Launch launch = {.instruction_limit = driver_platform()->instruction_limit};
    status = check_arguments(kernel, compiled, device->target);
    if (status == CL_SUCCESS)
        status = set_range(&launch, dimensions, offset, global);
    if (status != CL_SUCCESS)
        return status;
    if (!launch.global_size[0] || !launch.global_size[1] || !launch.global_size[2])
        return submit_without_work(submission);
    status = set_groups(&launch, compiled, local);
    if (status != CL_SUCCESS)
        return status;
    return task_submit(submission, create_task(submission, kernel, compiled, &launch));
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    Submission submission = {queue, CL_COMMAND_NDRANGE_KERNEL, wait_count, waits, event, false};
    return enqueue_kernel(&submission, kernel, dimensions, offset, global, local);
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                     const cl_event *waits, cl_event *event)
{
    static const size_t one = 1;
    Submission submission = {queue, CL_COMMAND_TASK, wait_count, waits, event, false};
    return enqueue_kernel(&submission, kernel, 1, NULL, &one, &one);
}
