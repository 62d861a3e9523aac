/* What a zebin holds, in the form that both its writers take: the binary's and the text's. */
#pragma once

#include "intel/object/kernel.h"
#include "intel/object/strings.h"

#define INTEL_ZE_INFO_VERSION "1.8"

static inline const IntelKernel *intel_program_kernel(const ProgramRequest *program, uint32_t index)
{
    return (const IntelKernel *)program->kernels[index];
}

static inline bool intel_fixes_global(const IntelAddressFixup *fixup)
{
    return fixup->kind == INTEL_GLOBAL_LOW || fixup->kind == INTEL_GLOBAL_HIGH;
}

static inline bool intel_fixes_high_half(const IntelAddressFixup *fixup)
{
    return fixup->kind == INTEL_GLOBAL_HIGH || fixup->kind == INTEL_STRING_HIGH;
}

/* The YAML that tells the runtime how to start each kernel. */
void intel_write_ze_info(Buffer *out, const ProgramRequest *program);
