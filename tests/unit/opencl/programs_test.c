/* The driver's programs and kernels. */
#include "unit/opencl/host.h"

#include "compiler/target.h"

#include <stdlib.h>

static void assert_log_has(const Host *host, cl_program program, const char *text)
{
    char log[1024];
    assert_ok(
        clGetProgramBuildInfo(program, host->device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    if (!strstr(log, text))
        fail_msg("'%s' is not in: %s", text, log);
}

static cl_program compile_part(const Host *host, const char *source)
{
    cl_program program = host_source(host->context, source);
    assert_ok(clCompileProgram(program, 0, NULL, "--verify", 0, NULL, NULL, NULL, NULL));
    return program;
}

/* Gives up the two. */
static cl_program link_parts(const Host *host, const char *options, cl_program one,
                             cl_program other, cl_int expected)
{
    cl_int status;
    cl_program linked = clLinkProgram(host->context, 0, NULL, options, 2,
                                      (cl_program[]){one, other}, NULL, NULL, &status);
    assert_int_equal(status, expected);
    assert_ok(clReleaseProgram(one));
    assert_ok(clReleaseProgram(other));
    return linked;
}

/* Gives up the original. */
static cl_program save_and_load(const Host *host, cl_program original, cl_program_binary_type type)
{
    size_t size;
    assert_ok(clGetProgramInfo(original, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *bytes = malloc(size);
    assert_ok(clGetProgramInfo(original, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL));
    assert_ok(clReleaseProgram(original));
    cl_program loaded = clCreateProgramWithBinary(host->context, 1, &host->device, &size,
                                                  (const unsigned char **)&bytes, NULL, NULL);
    free(bytes);
    cl_program_binary_type found;
    assert_ok(clGetProgramBuildInfo(loaded, host->device, CL_PROGRAM_BINARY_TYPE, sizeof found,
                                    &found, NULL));
    assert_int_equal(found, type);
    return loaded;
}

static void a_failed_build_has_a_log_and_can_be_repeated(void **state)
{
    Host *host = *state;
    cl_program program = host_source(host->context, "kernel void k(global int *p)\n{ *p = N; }");
    assert_int_equal(clBuildProgram(program, 0, NULL, "-DN='1", NULL, NULL),
                     CL_INVALID_BUILD_OPTIONS);
    assert_int_equal(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    assert_log_has(host, program, "<source>:2:8: error:");
    assert_ok(clBuildProgram(program, 0, NULL, " -D \"N=2 + 3\"\n-w", NULL, NULL));
    program = save_and_load(host, program, CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    assert_ok(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = host_kernel_of(program);
    assert_int_equal(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_INVALID_OPERATION);
    assert_int_equal(host_result(host, kernel), 5);
}

static void parts_share_what_is_not_static(void **state)
{
    Host *host = *state;
    cl_program table =
        compile_part(host, "static constant int own[] = {7, 300};\n"
                           "constant int table[] = {1, 20, 3};\n"
                           "constant int *constant pointer = own + 1;\n"
                           "static int pick(int i) { return own[i]; }\n"
                           "int from_table(int i) { return pick(i) + sin(0.f * i); }");
    cl_program other = compile_part(host, "kernel void inner(global int *p) { *p += 50000; }");
    cl_program library = link_parts(host, "-create-library", table, other, CL_SUCCESS);
    cl_program user =
        compile_part(host, "static constant int own[] = {4000};\n"
                           "extern constant int table[]; extern constant int *constant pointer;\n"
                           "int from_table(int); kernel void inner(global int *);\n"
                           "static int pick(int i) { return own[i] + sin(0.f * i); }\n"
                           "kernel void k(global int *p)\n"
                           "{ *p = from_table(*p) + table[1] + *pointer + pick(*p); inner(p); }");
    cl_program linked = link_parts(
        host, "--verify", save_and_load(host, user, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT),
        save_and_load(host, library, CL_PROGRAM_BINARY_TYPE_LIBRARY), CL_SUCCESS);
    assert_int_equal(host_result(host, host_kernel_of(linked)), 54327);
}

static void a_failed_link_says_why(void **state)
{
    static const char *const cases[][2] = {
        {"static int f(int x) { return x; } constant int v = 1;", "call to 'f', which is declared"},
        {"int f(int x) { return x; } static constant int v = 1;", "variable 'v' is declared"},
        {"int f(long x) { return x; } constant int v = 1;", "'f' has different types"},
        {"kernel void k(global int *p) {}", "'k' is defined in two"},
    };
    Host *host = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cl_program user = compile_part(
            host, "int f(int); extern constant int v; kernel void k(global int *p) { *p = f(v); }");
        cl_program linked =
            link_parts(host, "", user, compile_part(host, cases[i][0]), CL_LINK_PROGRAM_FAILURE);
        assert_log_has(host, linked, cases[i][1]);
        assert_ok(clReleaseProgram(linked));
    }
}

static void headers_come_from_other_programs(void **state)
{
    Host *host = *state;
    cl_program headers[] = {host_source(host->context, "#include \"b.h\"\n#define A 40"),
                            host_source(host->context, "#define B 2")};
    cl_program program = host_source(
        host->context, "#include <lib/a.h>\nkernel void k(global int *p) { *p = A + B; }");
    assert_ok(clCompileProgram(program, 0, NULL, NULL, 2, headers,
                               (const char *[]){"lib/a.h", "lib/b.h"}, NULL, NULL));
    program = link_parts(host, NULL, program, compile_part(host, "int unused(void);"), CL_SUCCESS);
    assert_int_equal(host_result(host, host_kernel_of(program)), 42);
    assert_ok(clReleaseProgram(headers[0]));
    assert_ok(clReleaseProgram(headers[1]));
}

static void a_kernel_describes_itself(void **state)
{
    Host *host = *state;
    cl_kernel kernel = host_kernel(
        host, "kernel __attribute__((vec_type_hint(float4), reqd_work_group_size(50, 2, 1)))\n"
              "void k(global int *out, local const volatile uint4 *restrict in) {}");
    char text[80];
    assert_ok(clGetKernelInfo(kernel, CL_KERNEL_ATTRIBUTES, sizeof text, text, NULL));
    assert_string_equal(text, "reqd_work_group_size(50,2,1) vec_type_hint(float4)");
    assert_ok(clGetKernelArgInfo(kernel, 1, CL_KERNEL_ARG_TYPE_NAME, sizeof text, text, NULL));
    assert_string_equal(text, "uint4*");
    cl_kernel_arg_type_qualifier qualifiers;
    assert_ok(clGetKernelArgInfo(kernel, 1, CL_KERNEL_ARG_TYPE_QUALIFIER, 8, &qualifiers, NULL));
    assert_int_equal(qualifiers, CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT |
                                     CL_KERNEL_ARG_TYPE_VOLATILE);
    size_t local[3] = {50, 2}, count, found[2];
    assert_ok(clGetKernelSubGroupInfo(kernel, NULL, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE,
                                      2 * sizeof *local, local, sizeof count, &count, NULL));
    assert_int_equal(count, 4);
    assert_ok(clGetKernelSubGroupInfo(kernel, NULL, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT,
                                      sizeof count, &count, sizeof found, found, NULL));
    assert_memory_equal(found, local, sizeof found);
    assert_ok(clReleaseKernel(kernel));
}

static void a_clone_has_arguments_of_its_own(void **state)
{
    Host *host = *state;
    cl_kernel kernel =
        host_kernel(host, "kernel void k(global int *p, int3 v) { *p = v.x + v.z; }");
    assert_ok(clSetKernelArg(kernel, 1, sizeof(cl_int3), (cl_int[4]){1, 2, 30}));
    cl_kernel clone = clCloneKernel(kernel, NULL);
    assert_ok(clSetKernelArg(kernel, 1, sizeof(cl_int3), (cl_int[4]){4, 5, 60}));
    assert_int_equal(host_result(host, clone), 31);
    assert_int_equal(host_result(host, kernel), 64);
}

static void bad_arguments_get_the_specified_errors(void **state)
{
    Host *host = *state;
    cl_kernel kernel = host_kernel(host, "kernel void k(global int *p, local int *q, short s) {}");
    cl_long value = 0;
    assert_int_equal(clSetKernelArg(kernel, 3, 2, &value), CL_INVALID_ARG_INDEX);
    assert_int_equal(clSetKernelArg(kernel, 0, 4, &value), CL_INVALID_ARG_SIZE);
    assert_int_equal(clSetKernelArg(kernel, 0, sizeof(cl_mem), &host->queue),
                     CL_INVALID_MEM_OBJECT);
    assert_int_equal(clSetKernelArg(kernel, 1, 4, &value), CL_INVALID_ARG_VALUE);
    assert_int_equal(clSetKernelArg(kernel, 1, 0, NULL), CL_INVALID_ARG_SIZE);
    assert_int_equal(clSetKernelArg(kernel, 2, 4, &value), CL_INVALID_ARG_SIZE);
    assert_int_equal(clSetKernelArg(kernel, 2, 2, NULL), CL_INVALID_ARG_VALUE);
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), NULL));
    assert_ok(clReleaseKernel(kernel));
}

static void a_waiting_launch_outlasts_a_rebuild(void **state)
{
    Host *host = *state;
    cl_program program = host_source(host->context, "kernel void k(global int *p) { *p = N; }");
    assert_ok(clBuildProgram(program, 0, NULL, "-DN=1", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    cl_mem buffer = host_buffer(host, 1);
    cl_event gate = clCreateUserEvent(host->context, NULL);
    assert_ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    assert_ok(clEnqueueTask(host->queue, kernel, 1, &gate, NULL));
    assert_ok(clReleaseKernel(kernel));
    assert_ok(clBuildProgram(program, 0, NULL, "-DN=2", NULL, NULL));
    assert_ok(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_int_equal(host_read(host, buffer, 0), 1);
    assert_int_equal(host_result(host, host_kernel_of(program)), 2);
    assert_ok(clReleaseEvent(gate));
    assert_ok(clReleaseMemObject(buffer));
}

static void assert_refused_by(cl_context context, cl_device_id device, const void *bytes,
                              size_t size)
{
    cl_int status, binary_status;
    assert_null(clCreateProgramWithBinary(context, 1, &device, &size,
                                          (const unsigned char **)&bytes, &binary_status, &status));
    assert_int_equal(status, CL_INVALID_BINARY);
    assert_int_equal(binary_status, CL_INVALID_BINARY);
}

static void each_target_is_a_device_with_its_own_binary(void **state)
{
    enum {
        MOST = 32
    };
    Host all = {.context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_GPU, NULL, NULL, NULL)};
    cl_device_id devices[MOST] = {0};
    assert_ok(clGetContextInfo(all.context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL));
    cl_kernel kernel = host_kernel(&all, "kernel void k(global int *p, local int *q)"
                                         "{ *q = 9; barrier(CLK_LOCAL_MEM_FENCE); *p = *q; }");
    assert_ok(clSetKernelArg(kernel, 1, sizeof(cl_int), NULL));
    for (size_t i = 0; target_at(i); i++) {
        char name[32];
        assert_ok(clGetDeviceInfo(devices[i], CL_DEVICE_NAME, sizeof name, name, NULL));
        assert_string_equal(name, target_at(i)->name);
        all.queue = clCreateCommandQueue(all.context, devices[i], 0, NULL);
        assert_int_equal(host_result(&all, clCloneKernel(kernel, NULL)), 9);
        assert_ok(clReleaseCommandQueue(all.queue));
    }

    cl_program program;
    static unsigned char first[65536];
    size_t sizes[MOST];
    unsigned char *binaries[MOST] = {first};
    assert_ok(clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL));
    assert_ok(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL));
    assert_in_range(sizes[0], 1, sizeof first);
    assert_ok(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binaries, binaries, NULL));
    assert_refused_by(all.context, devices[1], first, sizes[0]);
    assert_refused_by(((Host *)*state)->context, devices[0], first, sizes[0] / 2);
    assert_ok(clReleaseKernel(kernel));
    assert_ok(clReleaseContext(all.context));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOST_TEST(a_failed_build_has_a_log_and_can_be_repeated),
        HOST_TEST(parts_share_what_is_not_static),
        HOST_TEST(a_failed_link_says_why),
        HOST_TEST(headers_come_from_other_programs),
        HOST_TEST(a_kernel_describes_itself),
        HOST_TEST(a_clone_has_arguments_of_its_own),
        HOST_TEST(bad_arguments_get_the_specified_errors),
        HOST_TEST(a_waiting_launch_outlasts_a_rebuild),
        HOST_TEST(each_target_is_a_device_with_its_own_binary),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
