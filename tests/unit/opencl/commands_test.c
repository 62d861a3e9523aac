/* The driver's queues, events and buffers. */
#include "unit/opencl/host.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

static cl_event fill_after(cl_command_queue queue, cl_mem buffer, cl_int value, cl_event awaited)
{
    cl_event event;
    assert_ok(clEnqueueFillBuffer(queue, buffer, &value, sizeof value, 0, sizeof value,
                                  awaited != NULL, awaited ? &awaited : NULL, &event));
    return event;
}

static void release_events(size_t count, const cl_event *events)
{
    for (size_t i = 0; i < count; i++)
        assert_ok(clReleaseEvent(events[i]));
}

/* Appends a digit for the status. */
static void note_status(cl_event event, cl_int status, void *digits)
{
    (void)event;
    *(int *)digits = *(int *)digits * 10 + (status < 0 ? 9 : status + 1);
}

static void a_user_event_holds_back_the_queue(void **state)
{
    Host *host = *state;
    cl_mem buffer = host_buffer(host, 1);
    cl_event gate = clCreateUserEvent(host->context, NULL);
    cl_event first = fill_after(host->queue, buffer, 5, gate);
    cl_event second = fill_after(host->queue, buffer, 6, NULL);
    int digits = 0;
    for (cl_int status = CL_COMPLETE; status <= CL_SUBMITTED; status++)
        assert_ok(clSetEventCallback(first, status, note_status, &digits));
    cl_ulong times[4];
    assert_int_equal(clGetEventProfilingInfo(first, CL_PROFILING_COMMAND_END, 8, times, NULL),
                     CL_PROFILING_INFO_NOT_AVAILABLE);
    assert_int_equal(host_status(second), CL_QUEUED);

    assert_ok(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_int_equal(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
    assert_int_equal(host_read(host, buffer, 0), 6);
    assert_ok(clSetEventCallback(first, CL_RUNNING, note_status, &digits));
    assert_int_equal(digits, 3212);
    for (cl_uint i = 0; i < 4; i++) {
        assert_ok(
            clGetEventProfilingInfo(first, CL_PROFILING_COMMAND_QUEUED + i, 8, &times[i], NULL));
        assert_true(times[i] >= (i ? times[i - 1] : 1));
    }
    release_events(3, (cl_event[]){gate, first, second});
    assert_ok(clReleaseMemObject(buffer));
}

static void a_failed_event_fails_what_waits_for_it(void **state)
{
    Host *host = *state;
    cl_mem buffer = host_buffer(host, 1);
    cl_event gate = clCreateUserEvent(host->context, NULL);
    cl_event fill = fill_after(host->queue, buffer, 5, gate);
    int digits = 0;
    assert_ok(clSetEventCallback(fill, CL_COMPLETE, note_status, &digits));
    assert_ok(clSetUserEventStatus(gate, -1));
    assert_int_equal(clWaitForEvents(1, &fill), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_int_equal(host_read(host, buffer, 0), 0);
    assert_int_equal(digits, 9);
    release_events(2, (cl_event[]){gate, fill});
    assert_ok(clReleaseMemObject(buffer));
}

static void commands_overtake_out_of_order_but_not_past_a_barrier(void **state)
{
    Host *host = *state;
    cl_queue_properties list[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    cl_command_queue queue =
        clCreateCommandQueueWithProperties(host->context, host->device, list, NULL);
    cl_mem buffer = host_buffer(host, 1);
    cl_event gate = clCreateUserEvent(host->context, NULL);
    cl_event held = fill_after(queue, buffer, 1, gate), quick = fill_after(queue, buffer, 2, NULL);
    assert_ok(clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL));
    cl_event last = fill_after(queue, buffer, 3, NULL);
    assert_ok(clReleaseCommandQueue(queue));
    assert_ok(clWaitForEvents(1, &quick));
    assert_int_equal(host_read(host, buffer, 0), 2);
    assert_ok(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_ok(clWaitForEvents(2, (cl_event[]){held, last}));
    assert_int_equal(host_read(host, buffer, 0), 3);
    release_events(4, (cl_event[]){gate, held, quick, last});
    assert_ok(clReleaseMemObject(buffer));
}

static void note_freed(cl_mem buffer, void *count)
{
    (void)buffer;
    ++*(atomic_int *)count;
}

static void a_command_keeps_its_buffer(void **state)
{
    Host *host = *state;
    cl_int value = 0;
    atomic_int freed = 0;
    cl_mem buffer = clCreateBuffer(host->context, CL_MEM_USE_HOST_PTR, sizeof value, &value, NULL);
    cl_event gate = clCreateUserEvent(host->context, NULL);
    cl_event fill = fill_after(host->queue, buffer, 7, gate);
    assert_ok(clSetMemObjectDestructorCallback(buffer, note_freed, &freed));
    assert_ok(clReleaseMemObject(buffer));
    assert_int_equal(clReleaseMemObject(buffer), CL_INVALID_MEM_OBJECT);
    assert_int_equal(freed, 0);
    assert_ok(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_ok(clWaitForEvents(1, &fill));
    assert_int_equal(freed, 1);
    assert_int_equal(value, 7);
    release_events(2, (cl_event[]){gate, fill});
}

static void a_fault_beyond_a_sub_buffer_fails_only_its_event(void **state)
{
    Host *host = *state;
    cl_kernel kernel =
        host_kernel(host, "kernel void k(global int *p) { p[get_global_id(0)] *= -1; }");
    cl_mem whole = host_buffer(host, 96);
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){128, 16}, NULL);
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &part));
    cl_event events[2];
    assert_ok(clEnqueueNDRangeKernel(host->queue, kernel, 1, &(size_t){4}, &(size_t){1}, NULL, 0,
                                     NULL, &events[0]));
    assert_ok(clEnqueueNDRangeKernel(host->queue, kernel, 1, &(size_t){1}, &(size_t){3}, NULL, 0,
                                     NULL, &events[1]));
    assert_ok(clFinish(host->queue));
    assert_int_equal(host_status(events[0]), CL_OUT_OF_RESOURCES);
    assert_int_equal(host_status(events[1]), CL_COMPLETE);
    assert_non_null(strstr(host->notified, "out-of-bounds"));
    for (cl_int i = 31; i < 38; i++)
        assert_int_equal(host_read(host, whole, i), i > 32 && i < 36 ? -i : i);
    release_events(2, events);
    assert_ok(clReleaseMemObject(whole));
    assert_ok(clReleaseMemObject(part));
    assert_ok(clReleaseKernel(kernel));
}

static void rectangles_may_interleave_but_not_overlap(void **state)
{
    Host *host = *state;
    cl_mem buffer = host_buffer(host, 64); /* 4 slices of 4 rows of 4 */
    size_t corner[] = {0, 0, 0}, beside[] = {8, 0, 0}, region[] = {8, 2, 2};
    assert_int_equal(clEnqueueCopyBufferRect(host->queue, buffer, buffer, corner,
                                             (size_t[]){4, 1, 1}, region, 16, 64, 16, 64, 0, NULL,
                                             NULL),
                     CL_MEM_COPY_OVERLAP);
    assert_ok(clEnqueueCopyBufferRect(host->queue, buffer, buffer, corner, beside, region, 16, 64,
                                      16, 64, 0, NULL, NULL));
    cl_int box[8], expected[8] = {1, 0, 5, 4, 17, 16, 21, 20};
    assert_ok(clEnqueueReadBufferRect(host->queue, buffer, CL_TRUE, (size_t[]){4, 0, 0}, corner,
                                      region, 16, 64, 0, 0, box, 0, NULL, NULL));
    assert_memory_equal(box, expected, sizeof box);
    assert_ok(clEnqueueWriteBufferRect(host->queue, buffer, CL_TRUE, (size_t[]){8, 2, 2}, corner,
                                       region, 16, 64, 0, 0, box, 0, NULL, NULL));
    assert_int_equal(host_read(host, buffer, 63), 20);
    for (size_t z = 3; z; z = z == 3 ? SIZE_MAX / 64 + 1 : 0)
        assert_int_equal(clEnqueueReadBufferRect(host->queue, buffer, CL_TRUE, (size_t[]){0, 0, z},
                                                 corner, region, 16, 64, 0, 0, box, 0, NULL, NULL),
                         CL_INVALID_VALUE);
    assert_ok(clReleaseMemObject(buffer));
}

static void a_mapping_is_unmapped_once(void **state)
{
    Host *host = *state;
    cl_mem buffer = host_buffer(host, 8);
    cl_int *mapped = clEnqueueMapBuffer(host->queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 8,
                                        8, 0, NULL, NULL, NULL);
    mapped[1] += 10 * mapped[0];
    assert_ok(clEnqueueUnmapMemObject(host->queue, buffer, mapped, 0, NULL, NULL));
    assert_int_equal(clEnqueueUnmapMemObject(host->queue, buffer, mapped, 0, NULL, NULL),
                     CL_INVALID_VALUE);
    assert_int_equal(host_read(host, buffer, 3), 23);
    assert_ok(clReleaseMemObject(buffer));
}

static void bad_launches_get_the_specified_errors(void **state)
{
    Host *host = *state;
    cl_kernel kernel = host_kernel(host, "kernel __attribute__((reqd_work_group_size(4, 1, 1)))"
                                         "void k(local int *p) { *p = 1; }");
    static const struct {
        size_t local_bytes, dimensions, offset, global, local;
        cl_int status;
    } launches[] = {
        {0, 1, 0, 8, 4, CL_INVALID_KERNEL_ARGS},
        {1 << 20, 1, 0, 8, 4, CL_OUT_OF_RESOURCES},
        {4, 4, 0, 8, 4, CL_INVALID_WORK_DIMENSION},
        {4, 1, SIZE_MAX, 8, 4, CL_INVALID_GLOBAL_OFFSET},
        {4, 1, 0, (size_t)1 << 32, 4, CL_INVALID_GLOBAL_WORK_SIZE},
        {4, 1, 0, 6, 4, CL_INVALID_WORK_GROUP_SIZE},
        {4, 1, 0, 8, 8, CL_INVALID_WORK_GROUP_SIZE},
        {4, 1, 0, 4096, 4096, CL_INVALID_WORK_ITEM_SIZE},
        {4, 1, 0, 0, 4, CL_SUCCESS},
        {4, 1, 0, 8, 4, CL_SUCCESS},
    };
    for (size_t i = 0; i < sizeof launches / sizeof *launches; i++) {
        clSetKernelArg(kernel, 0, launches[i].local_bytes, NULL);
        assert_int_equal(clEnqueueNDRangeKernel(host->queue, kernel, launches[i].dimensions,
                                                &launches[i].offset, &launches[i].global,
                                                &launches[i].local, 0, NULL, NULL),
                         launches[i].status);
    }
    assert_ok(clReleaseKernel(kernel));
}

enum {
    THREADS = 4,
    ROUNDS = 25
};

typedef struct Shared {
    const Host *host;
    cl_mem total;
    atomic_int errors;
} Shared;

/* Builds, and adds to the total through the shared queue after a command on its own. */
static void *build_and_add(void *data)
{
    Shared *shared = data;
    const Host *host = shared->host;
    const char *source = "kernel void k(global int *total, int step) { *total += step; }";
    cl_command_queue own = clCreateCommandQueue(host->context, host->device, 0, NULL);
    for (cl_int step = 1; step <= ROUNDS; step++) {
        cl_program program = clCreateProgramWithSource(host->context, 1, &source, NULL, NULL);
        cl_int status = clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
        cl_kernel kernel = clCreateKernel(program, "k", NULL);
        cl_event marker;
        status |= clSetKernelArg(kernel, 0, sizeof(cl_mem), &shared->total);
        status |= clSetKernelArg(kernel, 1, sizeof step, &step);
        status |= clEnqueueMarker(own, &marker);
        status |= clEnqueueTask(host->queue, kernel, 1, &marker, NULL);
        status |= clReleaseEvent(marker) | clReleaseKernel(kernel) | clReleaseProgram(program);
        shared->errors += status != CL_SUCCESS;
    }
    clReleaseCommandQueue(own);
    return NULL;
}

static void threads_share_a_context_and_a_queue(void **state)
{
    Shared shared = {*state, host_buffer(*state, 1), 0};
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, build_and_add, &shared), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(shared.errors, 0);
    assert_int_equal(host_read(*state, shared.total, 0), THREADS * ROUNDS * (ROUNDS + 1) / 2);
    assert_ok(clReleaseMemObject(shared.total));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOST_TEST(a_user_event_holds_back_the_queue),
        HOST_TEST(a_failed_event_fails_what_waits_for_it),
        HOST_TEST(commands_overtake_out_of_order_but_not_past_a_barrier),
        HOST_TEST(a_command_keeps_its_buffer),
        HOST_TEST(a_fault_beyond_a_sub_buffer_fails_only_its_event),
        HOST_TEST(rectangles_may_interleave_but_not_overlap),
        HOST_TEST(a_mapping_is_unmapped_once),
        HOST_TEST(bad_launches_get_the_specified_errors),
        HOST_TEST(threads_share_a_context_and_a_queue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
