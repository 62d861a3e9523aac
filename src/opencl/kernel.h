/* Kernels. One keeps its program's builds from changing for as long as it lives. */
#pragma once

#include "opencl/program.h"

/* As clSetKernelArg left it. The specification forbids holding the buffer. */
typedef struct ArgValue {
    bool is_set;
    cl_mem buffer;
    size_t local_bytes;
    size_t value_at; /* in the kernel's `values` */
} ArgValue;

struct _cl_kernel {
    Object object;
    cl_program program;
    const KernelSignature *signature; /* as the first device that has it says */
    char *values;
    size_t value_bytes;
    ArgValue args[];
};

static inline bool is_passed_by_value(const KernelArg *arg)
{
    return arg->kind == ARG_VALUE || arg->kind == ARG_STRUCT;
}

/* Null if the program was not built for the device. */
const BinaryKernel *kernel_for_device(cl_kernel kernel, cl_device_id device);

/* What a work-group needs, with the local arguments that have been set. */
uint64_t kernel_local_bytes(cl_kernel kernel, const BinaryKernel *compiled);
