/* The one platform, and its devices: one for each target. None of them ever changes. */
#pragma once

#include "compiler/target.h"
#include "opencl/object.h"

#define DRIVER_OPENCL_VERSION CL_MAKE_VERSION(3, 0, 0)
#define DRIVER_PROFILE "FULL_PROFILE"

/* Of every buffer and sub-buffer: the size of the largest type, long16. */
#define BUFFER_ALIGNMENT 128
#define GLOBAL_MEMORY_BYTES (UINT64_C(4) << 30)
#define MAX_BUFFER_BYTES (GLOBAL_MEMORY_BYTES / 4)

#define QUEUE_PROPERTIES (CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE)

struct _cl_device_id {
    Object object;
    const Target *target;
};

struct _cl_platform_id {
    Object object;
    char version[48];
    cl_device_id devices;
    cl_uint device_count;
    bool lacked_memory; /* to be set up, so it offers no device */
    /* From the environment, as it was at the first call. */
    const char *extra_options, *dump_folder; /* null if not set */
    uint64_t instruction_limit;
};

cl_platform_id driver_platform(void);

/* Null stands for this platform too. */
bool platform_is_ours(cl_platform_id platform);

/* The devices of a type are always the first so many. */
cl_int platform_count_devices(cl_device_type type, cl_uint *count);

/* Where the device stands in the list, or `count` if it is not there. */
cl_uint device_position(const cl_device_id *devices, cl_uint count, cl_device_id device);
