/* The SPIR-V front end: OpenCL kernels and Vulkan compute shaders. See docs/spirv.md. */
#pragma once

#include "base/options.h"
#include "ir/ir.h"

/* Whether the bytes start with SPIR-V's magic number, in either byte order. */
bool spirv_is_module(const void *bytes, size_t size);

/* A kernel for each entry point, and the functions that they reach. `name` is for messages. */
IrModule *spirv_compile(Job *job, const char *name, const void *bytes, size_t size,
                        const Options *options);

/* The bytes in the specialisation constant with this id; 0 if the module has none. */
uint32_t spirv_specialisation_size(Job *job, const void *bytes, size_t size, uint32_t id);
