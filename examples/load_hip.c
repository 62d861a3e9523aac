/* Compiles a kernel with Cruller for the first AMD GPU, and runs it through HIP's module API. The
 * runtime must take code object version 5. This has been built against HIP, but never run on a GPU.
 *
 *   cc load_hip.c $(pkg-config --cflags --libs cruller) -lamdhip64 -o load_hip
 */
#define __HIP_PLATFORM_AMD__
#include <cruller.h>
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char source[] =
    "kernel void scale(global float *x, float by) { x[get_global_id(0)] *= by; }";

static void check(hipError_t status, const char *action)
{
    if (status != hipSuccess) {
        fprintf(stderr, "cannot %s: %s\n", action, hipGetErrorString(status));
        exit(1);
    }
}

int main(void)
{
    hipDeviceProp_t device;
    check(hipGetDeviceProperties(&device, 0), "find a GPU");
    /* Features may follow the name, as in gfx906:sramecc+:xnack-. The code suits any of them. */
    device.gcnArchName[strcspn(device.gcnArchName, ":")] = '\0';
    const char *options[] = {"--target", device.gcnArchName, NULL};
    CrullerResult *result = cruller_compile("scale.cl", source, strlen(source), options);
    fputs(cruller_result_log(result), stderr);
    if (cruller_result_status(result) != CRULLER_SUCCESS)
        return 1;

    hipModule_t module;
    hipFunction_t kernel;
    check(hipModuleLoadData(&module, cruller_result_output(result, NULL)), "load the binary");
    check(hipModuleGetFunction(&kernel, module, "scale"), "find the kernel");

    float values[] = {1, 2, 3, 4}, by = 0.5f;
    void *buffer, *arguments[] = {&buffer, &by};
    check(hipMalloc(&buffer, sizeof values), "allocate a buffer");
    check(hipMemcpy(buffer, values, sizeof values, hipMemcpyHostToDevice), "write the buffer");
    check(hipModuleLaunchKernel(kernel, 1, 1, 1, 4, 1, 1, 0, NULL, arguments, NULL), "launch");
    check(hipMemcpy(values, buffer, sizeof values, hipMemcpyDeviceToHost), "read the result");
    printf("%g %g %g %g\n", values[0], values[1], values[2], values[3]);

    check(hipFree(buffer), "free the buffer");
    check(hipModuleUnload(module), "unload the module");
    cruller_result_free(result);
    return 0;
}
