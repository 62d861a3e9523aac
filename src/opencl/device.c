/* What a device says of itself: a table of what all have in common, and the rest from its target.
 */
#include "base/parallel.h"
#include "cruller.h"
#include "opencl/platform.h"

#define MOST_NAMES 64

#define IEEE_ARITHMETIC                                                                        \
    (CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA | CL_FP_ROUND_TO_ZERO | \
     CL_FP_ROUND_TO_INF)

typedef struct FixedAnswer {
    cl_device_info name;
    uint8_t size;
    uint64_t value;
} FixedAnswer;

/* clang-format off */
#define UINT(name, value) {CL_DEVICE_##name, sizeof(cl_uint), value}
#define ULONG(name, value) {CL_DEVICE_##name, sizeof(cl_ulong), value}
#define SIZE(name, value) {CL_DEVICE_##name, sizeof(size_t), value}
#define NO_TEXT(name) {CL_DEVICE_##name, 1, 0}
#define NO_LIST(name) {CL_DEVICE_##name, 0, 0}
#define SCALAR(type) UINT(PREFERRED_VECTOR_WIDTH_##type, 1), UINT(NATIVE_VECTOR_WIDTH_##type, 1)

static const FixedAnswer fixed_answers[] = {
    ULONG(TYPE, CL_DEVICE_TYPE_GPU),
    UINT(NUMERIC_VERSION, DRIVER_OPENCL_VERSION),
    UINT(AVAILABLE, CL_TRUE), UINT(COMPILER_AVAILABLE, CL_TRUE), UINT(LINKER_AVAILABLE, CL_TRUE),
    UINT(REFERENCE_COUNT, 1),
    UINT(MAX_CLOCK_FREQUENCY, 1000),
    ULONG(EXECUTION_CAPABILITIES, CL_EXEC_KERNEL),
    ULONG(QUEUE_ON_HOST_PROPERTIES, QUEUE_PROPERTIES),
    SIZE(PROFILING_TIMER_RESOLUTION, 1),
    UINT(PREFERRED_INTEROP_USER_SYNC, CL_TRUE),

    UINT(MAX_WORK_ITEM_DIMENSIONS, 3),
    SIZE(MAX_WORK_GROUP_SIZE, DEFAULT_MAX_GROUP_SIZE),
    UINT(SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, CL_FALSE),
    SCALAR(CHAR), SCALAR(SHORT), SCALAR(INT), SCALAR(LONG), SCALAR(FLOAT),
    ULONG(SINGLE_FP_CONFIG, IEEE_ARITHMETIC | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),

    UINT(ADDRESS_BITS, 64), UINT(ENDIAN_LITTLE, CL_TRUE),
    ULONG(GLOBAL_MEM_SIZE, GLOBAL_MEMORY_BYTES), ULONG(MAX_MEM_ALLOC_SIZE, MAX_BUFFER_BYTES),
    UINT(GLOBAL_MEM_CACHE_TYPE, CL_NONE), UINT(GLOBAL_MEM_CACHELINE_SIZE, 0),
    ULONG(GLOBAL_MEM_CACHE_SIZE, 0),
    ULONG(MAX_CONSTANT_BUFFER_SIZE, MAX_BUFFER_BYTES), UINT(MAX_CONSTANT_ARGS, 128),
    UINT(LOCAL_MEM_TYPE, CL_LOCAL),
    UINT(MEM_BASE_ADDR_ALIGN, 8 * BUFFER_ALIGNMENT),
    UINT(MIN_DATA_TYPE_ALIGN_SIZE, BUFFER_ALIGNMENT),
    UINT(ERROR_CORRECTION_SUPPORT, CL_FALSE), UINT(HOST_UNIFIED_MEMORY, CL_FALSE),
    SIZE(MAX_PARAMETER_SIZE, 1024), SIZE(PRINTF_BUFFER_SIZE, 1024 * 1024),
    UINT(PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, 0), UINT(PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, 0),
    UINT(PREFERRED_LOCAL_ATOMIC_ALIGNMENT, 0),
    ULONG(ATOMIC_MEMORY_CAPABILITIES,
          CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP),
    ULONG(ATOMIC_FENCE_CAPABILITIES,
          CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
          CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP),

    /* The optional features that are absent. */
    UINT(IMAGE_SUPPORT, CL_FALSE), UINT(MAX_SAMPLERS, 0),
    UINT(MAX_READ_IMAGE_ARGS, 0), UINT(MAX_WRITE_IMAGE_ARGS, 0), UINT(MAX_READ_WRITE_IMAGE_ARGS, 0),
    SIZE(IMAGE2D_MAX_WIDTH, 0), SIZE(IMAGE2D_MAX_HEIGHT, 0),
    SIZE(IMAGE3D_MAX_WIDTH, 0), SIZE(IMAGE3D_MAX_HEIGHT, 0), SIZE(IMAGE3D_MAX_DEPTH, 0),
    SIZE(IMAGE_MAX_BUFFER_SIZE, 0), SIZE(IMAGE_MAX_ARRAY_SIZE, 0),
    UINT(IMAGE_PITCH_ALIGNMENT, 0), UINT(IMAGE_BASE_ADDRESS_ALIGNMENT, 0),
    UINT(PIPE_SUPPORT, CL_FALSE), UINT(MAX_PIPE_ARGS, 0), UINT(PIPE_MAX_ACTIVE_RESERVATIONS, 0),
    UINT(PIPE_MAX_PACKET_SIZE, 0),
    ULONG(DEVICE_ENQUEUE_CAPABILITIES, 0), ULONG(QUEUE_ON_DEVICE_PROPERTIES, 0),
    UINT(QUEUE_ON_DEVICE_PREFERRED_SIZE, 0), UINT(QUEUE_ON_DEVICE_MAX_SIZE, 0),
    UINT(MAX_ON_DEVICE_QUEUES, 0), UINT(MAX_ON_DEVICE_EVENTS, 0),
    SIZE(PARENT_DEVICE, 0), UINT(PARTITION_MAX_SUB_DEVICES, 0), SIZE(PARTITION_PROPERTIES, 0),
    ULONG(PARTITION_AFFINITY_DOMAIN, 0), NO_LIST(PARTITION_TYPE),
    SIZE(MAX_GLOBAL_VARIABLE_SIZE, 0), SIZE(GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, 0),
    ULONG(SVM_CAPABILITIES, 0),
    UINT(NON_UNIFORM_WORK_GROUP_SUPPORT, CL_FALSE), UINT(GENERIC_ADDRESS_SPACE_SUPPORT, CL_FALSE),
    UINT(WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, CL_FALSE),
    NO_TEXT(BUILT_IN_KERNELS), NO_LIST(BUILT_IN_KERNELS_WITH_VERSION),
};
/* clang-format on */

static bool has_extension(const Target *target, const char *name)
{
    for (const char *const *extension = target->extensions; *extension; extension++)
        if (!strcmp(*extension, name))
            return true;
    return false;
}

/* The compiler's extensions, after those that concern only the API. */
static const char *extension_at(const void *target, size_t index)
{
    static const char of_api[][16] = {"cl_khr_icd"};
    return index < COUNT_OF(of_api)
               ? of_api[index]
               : ((const Target *)target)->extensions[index - COUNT_OF(of_api)];
}

static cl_int answer_extensions_with_versions(Query query, const Target *target)
{
    cl_name_version all[MOST_NAMES] = {0};
    size_t count = 0;
    for (; count < MOST_NAMES && extension_at(target, count); count++) {
        all[count].version = CL_MAKE_VERSION(1, 0, 0);
        strncpy(all[count].name, extension_at(target, count), sizeof all->name - 1);
    }
    return answer_bytes(query, all, count * sizeof *all);
}

static cl_int answer_language_features(Query query, const Target *target)
{
    cl_name_version all[3] = {{DRIVER_OPENCL_VERSION, "__opencl_c_int64"}};
    size_t count = 1;
    if (has_extension(target, "cl_khr_fp64"))
        all[count++] = (cl_name_version){DRIVER_OPENCL_VERSION, "__opencl_c_fp64"};
    if (has_extension(target, "cl_khr_subgroups"))
        all[count++] = (cl_name_version){DRIVER_OPENCL_VERSION, "__opencl_c_subgroups"};
    return answer_bytes(query, all, count * sizeof *all);
}

static unsigned least_subgroup_width(const Target *target)
{
    return target->least_subgroup_width ? target->least_subgroup_width : target->subgroup_width;
}

static cl_int answer_subgroup_widths(Query query, const Target *target)
{
    size_t widths[8], count = 0;
    for (size_t width = least_subgroup_width(target); width <= target->subgroup_width; width *= 2)
        widths[count++] = width;
    return answer_bytes(query, widths, count * sizeof *widths);
}

static cl_int answer_versions(Query query, cl_device_info name)
{
    static const cl_name_version languages[] = {{CL_MAKE_VERSION(1, 0, 0), "OpenCL C"},
                                                {CL_MAKE_VERSION(1, 1, 0), "OpenCL C"},
                                                {CL_MAKE_VERSION(1, 2, 0), "OpenCL C"},
                                                {CL_MAKE_VERSION(3, 0, 0), "OpenCL C"}};
    static const cl_name_version modules[] = {
        {CL_MAKE_VERSION(1, 0, 0), "SPIR-V"}, {CL_MAKE_VERSION(1, 1, 0), "SPIR-V"},
        {CL_MAKE_VERSION(1, 2, 0), "SPIR-V"}, {CL_MAKE_VERSION(1, 3, 0), "SPIR-V"},
        {CL_MAKE_VERSION(1, 4, 0), "SPIR-V"}, {CL_MAKE_VERSION(1, 5, 0), "SPIR-V"},
        {CL_MAKE_VERSION(1, 6, 0), "SPIR-V"}};
    switch (name) {
    case CL_DEVICE_IL_VERSION:
        return answer_string(
            query, "SPIR-V_1.0 SPIR-V_1.1 SPIR-V_1.2 SPIR-V_1.3 SPIR-V_1.4 SPIR-V_1.5 SPIR-V_1.6");
    case CL_DEVICE_ILS_WITH_VERSION:
        return answer_bytes(query, modules, sizeof modules);
    case CL_DRIVER_VERSION:
        return answer_string(query, cruller_version());
    case CL_DEVICE_VERSION:
        return answer_string(query, driver_platform()->version);
    case CL_DEVICE_PROFILE:
        return answer_string(query, DRIVER_PROFILE);
    case CL_DEVICE_OPENCL_C_VERSION:
        return answer_string(query, "OpenCL C 1.2 Cruller");
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
        return answer_bytes(query, languages, sizeof languages);
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: /* none */
        return answer_string(query, "v0000-01-01-00");
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_int answer_for_target(Query query, cl_device_info name, const Target *target)
{
    static const size_t item_sizes[3] = {DEFAULT_MAX_GROUP_SIZE, DEFAULT_MAX_GROUP_SIZE,
                                         DEFAULT_MAX_GROUP_SIZE};

    bool has_half = has_extension(target, "cl_khr_fp16");
    bool has_double = has_extension(target, "cl_khr_fp64");
    switch (name) {
    case CL_DEVICE_PLATFORM:
        return ANSWER(query, cl_platform_id, driver_platform());
    case CL_DEVICE_NAME:
        return answer_string(query, target->name);
    case CL_DEVICE_VENDOR:
        return answer_string(query, "Cruller");
    case CL_DEVICE_VENDOR_ID:
        return ANSWER(query, cl_uint, 0);
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return ANSWER(query, cl_uint, parallel_processor_count());
    case CL_DEVICE_LOCAL_MEM_SIZE:
        return ANSWER(query, cl_ulong, target->local_memory_bytes);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return answer_bytes(query, item_sizes, sizeof item_sizes);
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return ANSWER(query, size_t, target->subgroup_width);
    case CL_DEVICE_MAX_NUM_SUB_GROUPS:
        return ANSWER(query, cl_uint, DEFAULT_MAX_GROUP_SIZE / least_subgroup_width(target));
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL:
        return answer_subgroup_widths(query, target);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF:
        return ANSWER(query, cl_uint, has_half);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE:
        return ANSWER(query, cl_uint, has_double);
    case CL_DEVICE_HALF_FP_CONFIG:
        return ANSWER(query, cl_device_fp_config, has_half ? IEEE_ARITHMETIC : 0);
    case CL_DEVICE_DOUBLE_FP_CONFIG:
        return ANSWER(query, cl_device_fp_config, has_double ? IEEE_ARITHMETIC : 0);
    case CL_DEVICE_EXTENSIONS:
        return answer_joined(query, ' ', extension_at, target);
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
        return answer_extensions_with_versions(query, target);
    case CL_DEVICE_OPENCL_C_FEATURES:
        return answer_language_features(query, target);
    default:
        return answer_versions(query, name);
    }
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void *value,
                       size_t *size)
{
    Query query = {room, value, size};
    if (!object_is(device, OBJECT_DEVICE))
        return CL_INVALID_DEVICE;
    /* Hosts are little-endian, so a value's first bytes are that value in a narrower type. */
    for (size_t i = 0; i < COUNT_OF(fixed_answers); i++)
        if (fixed_answers[i].name == name)
            return answer_bytes(query, &fixed_answers[i].value, fixed_answers[i].size);
    return answer_for_target(query, name, device->target);
}

cl_int clRetainDevice(cl_device_id device)
{
    return object_is(device, OBJECT_DEVICE) ? CL_SUCCESS : CL_INVALID_DEVICE;
}

cl_int clReleaseDevice(cl_device_id device)
{
    return clRetainDevice(device);
}
