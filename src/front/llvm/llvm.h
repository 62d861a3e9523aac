/* The front end for LLVM IR text, as clang 15 to 22 print it for the spir64 and amdgcn triples. */
#pragma once

#include "base/options.h"
#include "ir/ir.h"

bool llvm_is_text(const char *text, size_t size);
bool llvm_is_bitcode(const char *bytes, size_t size);

/* `start` is the location of the text's first character. The module holds the kernels and what
 * they reach. */
IrModule *llvm_read_module(Job *job, const char *text, size_t size, SourceLoc start,
                           const Options *options);
