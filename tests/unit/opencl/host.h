/* A host program's usual objects, on the first device. These tests run under `cruller exec`. */
#pragma once

#include "opencl/api.h"
#include "unit/test.h"

#define assert_ok(call) assert_int_equal(call, CL_SUCCESS)

typedef struct Host {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    char notified[512]; /* the context's last error message */
} Host;

/* For cmocka. Stopping checks that nothing keeps the context alive. */
int host_start(void **state);
int host_stop(void **state);

#define HOST_TEST(function) cmocka_unit_test_setup_teardown(function, host_start, host_stop)

cl_program host_source(cl_context context, const char *source);

/* The kernel named k. Both give up the program. */
cl_kernel host_kernel_of(cl_program program);
cl_kernel host_kernel(const Host *host, const char *source);

/* With `count` ints, 0, 1, 2... */
cl_mem host_buffer(const Host *host, size_t count);
cl_int host_read(const Host *host, cl_mem buffer, size_t index);

/* Runs one work-item on a buffer of one int, gives up the kernel, and returns that int. */
cl_int host_result(const Host *host, cl_kernel kernel);

cl_int host_status(cl_event event);
