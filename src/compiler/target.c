#include "compiler/target.h"

#include "amd/amd.h"
#include "intel/intel.h"

#define COMMON_EXTENSIONS                                                                     \
    "cl_khr_byte_addressable_store", "cl_khr_fp16", "cl_khr_global_int32_base_atomics",       \
        "cl_khr_global_int32_extended_atomics", "cl_khr_local_int32_base_atomics",            \
        "cl_khr_local_int32_extended_atomics", "cl_khr_subgroups", "cl_khr_subgroup_shuffle", \
        "cl_khr_subgroup_shuffle_relative"

static const char *const amd_extensions[] = {
    COMMON_EXTENSIONS,
    "cl_khr_fp64",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    NULL,
};
static const char *const xe_lp_extensions[] = {COMMON_EXTENSIONS, "cl_intel_required_subgroup_size",
                                               NULL};
static const char *const gen9_extensions[] = {COMMON_EXTENSIONS, "cl_intel_required_subgroup_size",
                                              "cl_khr_fp64", NULL};

static const char *const xe_lp_macros[] = {"__CRULLER_INTEL__", "__CRULLER_XE_LP__", "FP_FAST_FMAF",
                                           NULL};
static const char *const gen9_macros[] = {"__CRULLER_INTEL__", "__CRULLER_GEN9__", "FP_FAST_FMA",
                                          "FP_FAST_FMAF", NULL};

static const void *find_intel_chip(const char *name)
{
    return intel_chip_named(name);
}

#define INTEL_TARGET                                                                           \
    .binary_ending = ".zebin", .backend = &intel_backend, .find_chip = find_intel_chip,        \
    .subgroup_width = 32, .least_subgroup_width = 8, .least_registers = INTEL_LEAST_REGISTERS, \
    .most_registers = INTEL_GRF_COUNT, .flags = INTEL_FLAG_COUNT, .local_memory_bytes = 64 * 1024

static const void *find_amd_chip(const char *name)
{
    return amd_chip_named(name);
}

/* Not __AMDGCN__ or __gfx1100__: programs take those to promise clang's builtins and assembly. */
#define AMD_TARGET(number, lanes, products)                                                       \
    {                                                                                             \
        .name = "gfx" #number, .description = "AMD " products ", wave" #lanes,                    \
        .macros = (const char *const[]){"__CRULLER_AMD__",  ("__CRULLER_GFX" #number "__"),       \
                                        "FP_FAST_FMA",      "FP_FAST_FMAF",                       \
                                        "FP_FAST_FMA_HALF", NULL},                                \
        .binary_ending = ".hsaco", .backend = &amd_backend, .find_chip = find_amd_chip,           \
        .extensions = amd_extensions, .subgroup_width = (lanes), .local_memory_bytes = 64 * 1024, \
        .least_registers = AMD_LEAST_REGISTERS, .most_registers = AMD_MAX_VGPRS                   \
    }

static const Target targets[] = {
    AMD_TARGET(1100, 32, "RDNA 3 (Radeon RX 7900, Pro W7800 and W7900)"),
    AMD_TARGET(1101, 32, "RDNA 3 (Radeon RX 7700 XT and 7800 XT, Pro W7700)"),
    AMD_TARGET(1102, 32, "RDNA 3 (Radeon RX 7600, Pro W7500 and W7600)"),
    AMD_TARGET(1103, 32, "RDNA 3 (Radeon 740M, 760M and 780M)"),
    AMD_TARGET(1150, 32, "RDNA 3.5 (Radeon 880M and 890M)"),
    AMD_TARGET(1151, 32, "RDNA 3.5 (Radeon 8040S, 8050S and 8060S)"),
    AMD_TARGET(900, 64, "Vega 10 (Radeon RX Vega 56 and 64, Instinct MI25)"),
    AMD_TARGET(906, 64, "Vega 20 (Radeon VII, Instinct MI50 and MI60)"),
    {.name = "xe-lp",
     .description = "Intel Xe-LP (Tiger Lake to Raptor Lake), SIMD8 to 32, zebin",
     .extensions = xe_lp_extensions,
     .macros = xe_lp_macros,
     INTEL_TARGET},
    {.name = "gen9",
     .description = "Intel Gen9 (Skylake to Comet Lake), SIMD8 to 32, zebin",
     .extensions = gen9_extensions,
     .macros = gen9_macros,
     INTEL_TARGET},
};

const Target *target_at(size_t index)
{
    return index < COUNT_OF(targets) ? &targets[index] : NULL;
}

const Target *target_named(const char *name)
{
    for (size_t index = 0; index < COUNT_OF(targets); index++)
        if (!strcmp(targets[index].name, name))
            return &targets[index];
    return NULL;
}
