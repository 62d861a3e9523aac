#include "unit/opencl/host.h"

#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define PATIENCE_SECONDS 60

static void note_error(const char *message, const void *details, size_t size, void *data)
{
    (void)details, (void)size;
    Host *host = data;
    snprintf(host->notified, sizeof host->notified, "%s", message);
}

int host_start(void **state)
{
    Host *host = *state = calloc(1, sizeof *host);
    cl_int status;
    assert_ok(clGetPlatformIDs(1, &host->platform, NULL));
    assert_ok(clGetDeviceIDs(host->platform, CL_DEVICE_TYPE_DEFAULT, 1, &host->device, NULL));
    host->context = clCreateContext(NULL, 1, &host->device, note_error, host, &status);
    assert_ok(status);
    host->queue =
        clCreateCommandQueue(host->context, host->device, CL_QUEUE_PROFILING_ENABLE, &status);
    return status;
}

static void note_end(cl_context context, void *ended)
{
    (void)context;
    sem_post(ended);
}

int host_stop(void **state)
{
    Host *host = *state;
    static sem_t ended;
    sem_init(&ended, 0, 0);
    assert_ok(clSetContextDestructorCallback(host->context, note_end, &ended));
    assert_ok(clReleaseCommandQueue(host->queue));
    assert_ok(clReleaseContext(host->context));
    int status = sem_timedwait(&ended, &(struct timespec){time(NULL) + PATIENCE_SECONDS, 0});
    free(host);
    return status;
}

cl_program host_source(cl_context context, const char *source)
{
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    assert_ok(status);
    return program;
}

cl_kernel host_kernel_of(cl_program program)
{
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, "k", &status);
    assert_ok(status);
    assert_ok(clReleaseProgram(program));
    return kernel;
}

cl_kernel host_kernel(const Host *host, const char *source)
{
    cl_program program = host_source(host->context, source);
    assert_ok(clBuildProgram(program, 0, NULL, "--verify -cl-kernel-arg-info", NULL, NULL));
    return host_kernel_of(program);
}

cl_mem host_buffer(const Host *host, size_t count)
{
    cl_int status, *values = calloc(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (cl_int)i;
    cl_mem buffer = clCreateBuffer(host->context, CL_MEM_COPY_HOST_PTR, count * sizeof *values,
                                   values, &status);
    free(values);
    assert_ok(status);
    return buffer;
}

cl_int host_read(const Host *host, cl_mem buffer, size_t index)
{
    cl_int value;
    assert_ok(clEnqueueReadBuffer(host->queue, buffer, CL_TRUE, index * sizeof value, sizeof value,
                                  &value, 0, NULL, NULL));
    return value;
}

cl_int host_result(const Host *host, cl_kernel kernel)
{
    cl_mem buffer = host_buffer(host, 1);
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    assert_ok(clEnqueueTask(host->queue, kernel, 0, NULL, NULL));
    assert_ok(clReleaseKernel(kernel));
    cl_int result = host_read(host, buffer, 0);
    assert_ok(clReleaseMemObject(buffer));
    return result;
}

cl_int host_status(cl_event event)
{
    cl_int status;
    assert_ok(
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}
