/* clEnqueueFillBuffer */
#include "opencl/buffer.h"

typedef struct FillTask {
    Task task;
    char *start;
    size_t size, pattern_size;
    char pattern[sizeof(cl_long16)];
} FillTask;

/* What has been filled is the pattern for as much again. */
static cl_int fill_range(Task *task)
{
    const FillTask *fill = (const FillTask *)task;
    size_t done = MIN(fill->pattern_size, fill->size);
    memcpy(fill->start, fill->pattern, done);
    for (; done < fill->size; done *= 2)
        memcpy(fill->start + done, fill->start, MIN(done, fill->size - done));
    return CL_COMPLETE;
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, cl_uint wait_count,
                           const cl_event *waits, cl_event *event)
{
    Submission submission = {queue, CL_COMMAND_FILL_BUFFER, wait_count, waits, event, false};
    cl_int status = buffer_check_use(&submission, buffer);
    if (status != CL_SUCCESS)
        return status;
    if (!pattern || !is_power_of_two(pattern_size) || pattern_size > sizeof(cl_long16) ||
        (offset | size) % pattern_size || !buffer_has_range(buffer, offset, size))
        return CL_INVALID_VALUE;
    FillTask *fill = task_create(&submission, fill_range, sizeof *fill, 1);
    if (!fill)
        return CL_OUT_OF_HOST_MEMORY;
    task_hold(&fill->task, buffer);
    fill->start = buffer->bytes + offset;
    fill->size = size;
    fill->pattern_size = pattern_size;
    memcpy(fill->pattern, pattern, pattern_size);
    return task_submit(&submission, &fill->task);
}
