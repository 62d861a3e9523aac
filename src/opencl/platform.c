#include "opencl/platform.h"

#include "cruller.h"
#include "opencl/environment.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static struct _cl_platform_id the_platform = {
    .object = {.dispatch = &driver_dispatch, .kind = OBJECT_PLATFORM}};

static const char *read_variable(const char *name)
{
    const char *value = getenv(name);
    if (!value || !*value)
        return NULL;
    const char *copy = strdup(value);
    the_platform.lacked_memory |= !copy;
    return copy;
}

static void add_devices(cl_platform_id platform)
{
    const char *only = getenv(ENVIRONMENT_TARGET);
    size_t targets = 0;
    while (target_at(targets))
        targets++;
    platform->devices = calloc(targets, sizeof *platform->devices);
    platform->lacked_memory |= !platform->devices;
    for (size_t i = 0; !platform->lacked_memory && i < targets; i++)
        if (!only || !*only || !strcmp(only, target_at(i)->name))
            platform->devices[platform->device_count++] =
                (struct _cl_device_id){{&driver_dispatch, OBJECT_DEVICE, 1, 1, NULL}, target_at(i)};
    if (only && *only && !target_named(only))
        fprintf(stderr, "cruller: %s=%s names no target; see 'cruller targets'\n",
                ENVIRONMENT_TARGET, only);
}

static uint64_t read_instruction_limit(void)
{
    const char *text = getenv(ENVIRONMENT_MAX_INSTRUCTIONS);
    if (!text)
        return 0;
    if (!text[strspn(text, "0123456789")])
        return strtoull(text, NULL, 10);
    fprintf(stderr, "cruller: %s=%s is not a number, and is ignored\n",
            ENVIRONMENT_MAX_INSTRUCTIONS, text);
    return 0;
}

static void set_up(void)
{
    snprintf(the_platform.version, sizeof the_platform.version, "OpenCL 3.0 Cruller %s",
             cruller_version());
    the_platform.extra_options = read_variable(ENVIRONMENT_OPTIONS);
    the_platform.dump_folder = read_variable(ENVIRONMENT_DUMP);
    the_platform.instruction_limit = read_instruction_limit();
    add_devices(&the_platform);
}

cl_platform_id driver_platform(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    return &the_platform;
}

bool platform_is_ours(cl_platform_id platform)
{
    return !platform || platform == &the_platform;
}

cl_uint device_position(const cl_device_id *devices, cl_uint count, cl_device_id device)
{
    cl_uint position = 0;
    while (position < count && devices[position] != device)
        position++;
    return position;
}

cl_int platform_count_devices(cl_device_type type, cl_uint *count)
{
    cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                           CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    if (!type || (type != CL_DEVICE_TYPE_ALL && (type & ~known)))
        return CL_INVALID_DEVICE_TYPE;
    if (driver_platform()->lacked_memory)
        return CL_OUT_OF_HOST_MEMORY;
    *count = driver_platform()->device_count;
    if (!(type & CL_DEVICE_TYPE_GPU))
        *count = type & CL_DEVICE_TYPE_DEFAULT ? MIN(*count, 1) : 0;
    return *count ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    if (platforms ? !room : !count)
        return CL_INVALID_VALUE;
    if (platforms)
        *platforms = driver_platform();
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                      cl_device_id *devices, cl_uint *count)
{
    if (!platform_is_ours(platform))
        return CL_INVALID_PLATFORM;
    if (devices ? !room : !count)
        return CL_INVALID_VALUE;
    cl_uint found = 0;
    cl_int status = platform_count_devices(type, &found);
    for (cl_uint i = 0; devices && i < MIN(found, room); i++)
        devices[i] = &driver_platform()->devices[i];
    if (count)
        *count = found;
    return status;
}

CRULLER_API cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t room,
                                     void *value, size_t *size)
{
    static const cl_name_version extension = {CL_MAKE_VERSION(1, 0, 0), "cl_khr_icd"};
    Query query = {room, value, size};
    if (!platform_is_ours(platform))
        return CL_INVALID_PLATFORM;
    switch (name) {
    case CL_PLATFORM_PROFILE:
        return answer_string(query, DRIVER_PROFILE);
    case CL_PLATFORM_VERSION:
        return answer_string(query, driver_platform()->version);
    case CL_PLATFORM_NUMERIC_VERSION:
        return ANSWER(query, cl_version, DRIVER_OPENCL_VERSION);
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR:
    case CL_PLATFORM_ICD_SUFFIX_KHR:
        return answer_string(query, "Cruller");
    case CL_PLATFORM_EXTENSIONS:
        return answer_string(query, extension.name);
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
        return answer_bytes(query, &extension, sizeof extension);
    case CL_PLATFORM_HOST_TIMER_RESOLUTION:
        return ANSWER(query, cl_ulong, 0);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clUnloadCompiler(void)
{
    return CL_SUCCESS;
}

cl_int clUnloadPlatformCompiler(cl_platform_id platform)
{
    return object_is(platform, OBJECT_PLATFORM) ? CL_SUCCESS : CL_INVALID_PLATFORM;
}
