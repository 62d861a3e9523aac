/* A finished Intel kernel, and the zebin or assembly text that holds it. */
#pragma once

#include "intel/isa/chip.h"
#include "machine/backend.h"

/* What the runtime can put in the payload besides the arguments. */
typedef enum IntelImplicitArg {
    INTEL_GLOBAL_OFFSET, /* these three are three 32-bit words each */
    INTEL_LOCAL_SIZE,
    INTEL_GROUP_COUNT,
    INTEL_WORK_DIMENSIONS, /* 32 bits */
    INTEL_PRINTF_BUFFER,   /* 64 bits */
    INTEL_IMPLICIT_ARG_COUNT
} IntelImplicitArg;

#define INTEL_NOT_WANTED UINT32_MAX

typedef enum IntelAddressKind {
    INTEL_NO_ADDRESS,
    INTEL_GLOBAL_LOW, /* of the module's global of that index */
    INTEL_GLOBAL_HIGH,
    INTEL_STRING_LOW, /* of printf's strings */
    INTEL_STRING_HIGH,
} IntelAddressKind;

/* The loader writes half an address over the immediate of the uncompacted mov at `offset`. */
typedef struct IntelAddressFixup {
    uint32_t offset;
    IntelAddressKind kind;
    uint32_t index;
} IntelAddressFixup;

/* A thread starts with r0, then the local ids if it wants them (x, y and z, each as 16-bit words in
 * a register, or two in SIMD32), then the cross-thread payload. The statistics have the SIMD width,
 * the local memory, and each lane's share of the thread's scratch. */
typedef struct IntelKernel {
    CompiledKernel compiled;
    Buffer code;
    ARRAY(IntelAddressFixup) fixups;
    uint32_t *argument_offsets; /* in the cross-thread payload */
    uint32_t implicit_offsets[INTEL_IMPLICIT_ARG_COUNT];
    uint32_t payload_bytes;
    bool wants_local_ids, has_barrier, has_global_atomics;
} IntelKernel;

/* What the runtime is asked to align a local pointer argument to. */
static inline uint32_t intel_local_argument_align(const KernelArg *arg)
{
    return MAX(arg->pointee_align, 4u);
}

void intel_write_zebin(const ProgramRequest *program, Buffer *out);
void intel_write_assembly(const ProgramRequest *program, Buffer *out);
