/* A finished binary, from any compiler, opened for running and inspecting. */
#pragma once

#include "ir/launch.h"
#include "sim/kernel_code.h"
#include "sim/lines.h"

typedef struct BinaryKernel {
    KernelSignature signature;
    KernelStats stats;
    uint32_t max_group_size, subgroup_width;
    LineTable lines; /* by the addresses that a fault names; empty without -g */
} BinaryKernel;

typedef struct BinaryFormat BinaryFormat;

/* A vendor's own structure starts with this one. Read only once open, so threads may share it. */
typedef struct Binary {
    const BinaryFormat *format;
    const char *target; /* "gfx1100" */
    ARRAY(BinaryKernel) kernels;
} Binary;

struct BinaryFormat {
    bool (*recognises)(const void *bytes, size_t size);
    /* In `arena`; keeps no pointer to `bytes`. A malformed file fails the job. */
    Binary *(*open)(Arena *arena, const char *name, const void *bytes, size_t size);
    void (*disassemble)(const Binary *binary, Buffer *out);
    /* The kernel's own function, and then those that it calls. */
    KernelCode (*describe_code)(Arena *arena, const Binary *binary, uint32_t kernel);
    /* For a kernel with such needs. Null if its registers don't change how many waves fit. */
    uint32_t (*max_waves)(const Binary *binary, const BinaryKernel *kernel);
    /* A fault, or a launch that the kernel can't take, fails the job. */
    void (*run)(Job *job, const Binary *binary, uint32_t kernel, Launch *launch);
};
