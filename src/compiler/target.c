#include "compiler/target.h"

#include "amd/amd.h"

static const char *const amd_extensions[] = {
    "cl_khr_byte_addressable_store",
    "cl_khr_fp16",
    "cl_khr_fp64",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    "cl_khr_subgroups",
    "cl_khr_subgroup_shuffle",
    "cl_khr_subgroup_shuffle_relative",
    NULL,
};

/* Not __AMDGCN__ or __gfx1100__: programs take those to promise clang's builtins and assembly. */
static const char *const gfx1100_macros[] = {
    "__CRULLER_AMD__", "__CRULLER_GFX1100__", "FP_FAST_FMA",
    "FP_FAST_FMAF",    "FP_FAST_FMA_HALF",    NULL,
};

static const void *find_amd_chip(const char *name)
{
    return amd_chip_named(name);
}

static const Target targets[] = {
    {.name = "gfx1100",
     .description = "AMD RDNA 3 (Radeon RX 7900), wave32, HSA code object v5",
     .binary_ending = ".hsaco",
     .backend = &amd_backend,
     .find_chip = find_amd_chip,
     .extensions = amd_extensions,
     .macros = gfx1100_macros,
     .subgroup_width = 32,
     .least_registers = AMD_LEAST_REGISTERS,
     .most_registers = AMD_MAX_VGPRS},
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
