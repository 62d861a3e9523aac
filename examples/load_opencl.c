/* Compiles a kernel with Cruller, and runs the binary on the first GPU of the first OpenCL
 * platform. The options must name that GPU's target. With none at hand, use the simulator:
 *
 *   cc load_opencl.c $(pkg-config --cflags --libs cruller) -lOpenCL -o load_opencl
 *   cruller exec --target xe-lp -- ./load_opencl --target=xe-lp
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <cruller.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char source[] =
    "kernel void square(global float *x) { x += get_global_id(0); *x *= *x; }";

static void check(cl_int status, const char *action)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "cannot %s: OpenCL error %d\n", action, status);
        exit(1);
    }
}

static cl_program load(cl_context context, cl_device_id device, const char *const *options)
{
    CrullerResult *result = cruller_compile("square.cl", source, strlen(source), options);
    fputs(cruller_result_log(result), stderr);
    size_t size;
    const unsigned char *binary = cruller_result_output(result, &size);
    if (!binary)
        exit(1);
    cl_int status;
    cl_program program =
        clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, &status);
    cruller_result_free(result);
    check(status, "load the binary");
    check(clBuildProgram(program, 1, &device, NULL, NULL, NULL), "build the program");
    return program;
}

int main(int argc, char **argv)
{
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL), "find a GPU");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "create a context");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "create a queue");

    cl_program program = load(context, device, (const char *const *)argv + (argc > 0));
    cl_kernel kernel = clCreateKernel(program, "square", &status);
    check(status, "find the kernel");

    float values[] = {1, 2, 3, 4};
    size_t count = sizeof values / sizeof *values;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, &status);
    check(status, "create a buffer");
    check(clSetKernelArg(kernel, 0, sizeof buffer, &buffer), "set the argument");
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL), "launch");
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL),
          "read the result");
    printf("%g %g %g %g\n", values[0], values[1], values[2], values[3]);

    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
