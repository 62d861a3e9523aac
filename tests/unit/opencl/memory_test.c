/* The driver and its host's memory: a lack of it is an error, and no kernel can reach it. */
#include "unit/failing_memory.h"
#include "unit/opencl/host.h"

#include <stdio.h>
#include <string.h>

enum {
    ITEMS = 8
};

typedef struct Session {
    cl_device_id device;
    cl_int status;
    cl_context context;
    cl_command_queue queue;
    cl_program part, program;
    cl_kernel kernel;
    cl_mem buffer;
    cl_event event;
} Session;

static cl_device_id device_named(const Host *host, const char *target)
{
    cl_device_id devices[32];
    cl_uint count;
    assert_ok(clGetDeviceIDs(host->platform, CL_DEVICE_TYPE_ALL, 32, devices, &count));
    char name[128] = "";
    while (!strstr(name, target)) {
        assert_int_not_equal(count--, 0);
        assert_ok(clGetDeviceInfo(devices[count], CL_DEVICE_NAME, sizeof name, name, NULL));
    }
    return devices[count];
}

/* Each step is taken only if all before it went well. */
#define STEP(session, action) ((session)->status == CL_SUCCESS ? (void)(action) : (void)0)
#define CALL(session, call) STEP(session, (session)->status = (call))

static void build(Session *self, const char *source)
{
    cl_int *status = &self->status;
    self->context = clCreateContext(NULL, 1, &self->device, NULL, NULL, status);
    STEP(self, self->queue = clCreateCommandQueue(self->context, self->device, 0, status));
    STEP(self, self->part = clCreateProgramWithSource(self->context, 1, &source, NULL, status));
    CALL(self, clCompileProgram(self->part, 0, NULL, "-DN=3", 0, NULL, NULL, NULL, NULL));
    STEP(self, self->program =
                   clLinkProgram(self->context, 0, NULL, "", 1, &self->part, NULL, NULL, status));
    STEP(self, self->kernel = clCreateKernel(self->program, "k", status));
    STEP(self, self->buffer = clCreateBuffer(self->context, 0, ITEMS * sizeof(int), NULL, status));
    CALL(self, clSetKernelArg(self->kernel, 0, sizeof(cl_mem), &self->buffer));
}

/* Leaves the kernel's own status. */
static void launch(Session *self, cl_ulong argument)
{
    size_t global = ITEMS, local = 2;
    if (self->event)
        assert_ok(clReleaseEvent(self->event));
    self->event = NULL;
    CALL(self, clSetKernelArg(self->kernel, 1, sizeof argument, &argument));
    CALL(self, clEnqueueNDRangeKernel(self->queue, self->kernel, 1, NULL, &global, &local, 0, NULL,
                                      &self->event));
    STEP(self, clWaitForEvents(1, &self->event));
    CALL(self, host_status(self->event));
}

#define RELEASE(kind, object) assert_ok((object) ? clRelease##kind(object) : CL_SUCCESS)

static void release(const Session *self)
{
    RELEASE(Event, self->event);
    RELEASE(MemObject, self->buffer);
    RELEASE(Kernel, self->kernel);
    RELEASE(Program, self->program);
    RELEASE(Program, self->part);
    RELEASE(CommandQueue, self->queue);
    RELEASE(Context, self->context);
}

static bool builds_and_runs(void *device)
{
    Session session = {.device = device}, *self = &session;
    build(self, "kernel void k(global int *p, ulong n) { p[get_global_id(0)] = N * n; }");
    launch(self, 5);
    int *mapped = NULL;
    STEP(self, mapped = clEnqueueMapBuffer(self->queue, self->buffer, true, CL_MAP_READ, 0,
                                           ITEMS * sizeof(int), 0, NULL, NULL, &self->status));
    STEP(self, assert_int_equal(mapped[ITEMS - 1], 15));
    CALL(self, clEnqueueUnmapMemObject(self->queue, self->buffer, mapped, 0, NULL, NULL));
    CALL(self, clFinish(self->queue));
    release(self);
    if (self->status != CL_SUCCESS && self->status != CL_MEM_OBJECT_ALLOCATION_FAILURE)
        assert_int_equal(self->status, CL_OUT_OF_HOST_MEMORY);
    return self->status == CL_SUCCESS;
}

static void a_lack_of_memory_is_an_error(void **state)
{
    print_message("%u sessions had a request refused\n",
                  refuse_each_request(builds_and_runs, device_named(*state, "gfx1100")) +
                      refuse_each_request(builds_and_runs, device_named(*state, "xe-lp")));
}

static void a_host_address_means_nothing_to_a_kernel(void **state)
{
    static const char *const targets[] = {"gfx1100", "gfx900", "xe-lp", "gen9"};
    static const char *const accesses[] = {"*(global int *)n = 1;",
                                           "*p = *(global int *)n;",
                                           "*p = *(constant int *)n;",
                                           "atomic_inc((global int *)n + get_global_id(0));",
                                           "((global int *)n)[get_global_id(0)] = 1;",
                                           "*p = ((global int *)n)[get_global_id(0)];"};
    static const int zeroes[ITEMS];
    static int secret[ITEMS];
    for (size_t target = 0; target < sizeof targets / sizeof *targets; target++) {
        for (size_t access = 0; access < sizeof accesses / sizeof *accesses; access++) {
            char source[200];
            snprintf(source, sizeof source, "kernel void k(global int *p, ulong n) { %s }",
                     accesses[access]);
            Session session = {.device = device_named(*state, targets[target])};
            build(&session, source);
            assert_ok(session.status);
            launch(&session, (uintptr_t)secret);
            assert_int_equal(session.status, CL_OUT_OF_RESOURCES);
            assert_memory_equal(secret, zeroes, sizeof secret);
            release(&session);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOST_TEST(a_lack_of_memory_is_an_error),
        HOST_TEST(a_host_address_means_nothing_to_a_kernel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
