/* What the optimiser's tests share. */
#pragma once

#include "opt/opt.h"
#include "unit/ir/support.h"

enum {
    TEST_BUFFER_BYTES = 256
};

/* A test kernel is its module's last function, and takes these. `a` and `b` are one buffer. */
#define KERNEL_HEAD "kernel @k(b64 %a global, b64 %b global, b64 %r global restrict, b32 %n)"

typedef struct TestMemory {
    uint8_t shared[TEST_BUFFER_BYTES], restricted[TEST_BUFFER_BYTES];
} TestMemory;

/* The values of `n` that optimise_checked() tries. */
extern const uint32_t test_inputs[5];

/* Runs one work-item, on buffers whose contents follow from `n`. */
TestMemory run_kernel(Job *job, const IrFunction *kernel, uint32_t n);

/* Optimises the module's kernel with every pass validated. Fails the job unless the result keeps
 * opt_kernel()'s promises, and computes what the original did for several values of `n`. */
IrFunction *optimise_checked(Job *job, IrModule *module, Options options);

/* A module of a few functions with loops, gotos and every kind of memory, which always ends and
 * reads nothing undefined. */
IrModule *random_module(Job *job, uint64_t seed);
