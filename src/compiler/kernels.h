/* The part of the pipeline that takes each kernel of a linked module on its own. */
#pragma once

#include "compiler/compile.h"

/* Leaves the module with only its kernels, optimised. */
void kernels_optimise(Job *job, Compilation *compilation);

/* Optimises each kernel, takes it through the backend, and writes the product. */
void kernels_compile(Job *job, Compilation *compilation);
