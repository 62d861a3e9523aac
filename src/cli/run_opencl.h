/* `cruller run --device opencl[:N]`: a launch on whatever OpenCL driver is installed. */
#pragma once

#include "cli/files.h"

/* Stands for the first GPU that takes the binary. */
#define ANY_OPENCL_DEVICE UINT32_MAX

/* Devices count from 0 through all platforms. Fails the job on any error. */
typedef void OpenclRunner(Command *command, uint32_t device, InputFile binary,
                          const KernelSignature *signature, const Launch *launch);

/* Call this before reading any input. A statically linked command cannot load a driver, so instead
 * of returning it starts its dynamic twin on `words`, which are those after "run". */
OpenclRunner *opencl_runner(Command *command, const char *const *words);
