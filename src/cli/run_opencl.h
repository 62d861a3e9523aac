/* `cruller run --device opencl[:N]`: a launch on whatever OpenCL driver is installed. */
#pragma once

#include "cli/files.h"

/* Stands for the first GPU that takes the binary. */
#define ANY_OPENCL_DEVICE UINT32_MAX

/* Devices count from 0 through all platforms. Fails the job on any error. */
void run_on_opencl(Command *command, uint32_t device, InputFile binary,
                   const KernelSignature *signature, const Launch *launch);
