/* The OpenCL C front end. */
#pragma once

#include "base/buffer.h"
#include "base/options.h"
#include "ir/ir.h"

typedef struct ClcInput {
    const char *name, *text; /* the text needs no terminator */
    size_t size;
    const Options *options;
    SourceMap *sources; /* the job's diagnostics read it; every file is added to it */
    /* The target's, each ended by null: extensions ("cl_khr_fp64") and other "NAME=BODY" macros. */
    const char *const *extensions, *const *macros;
    StringArray *included; /* if not null, gets the path of each file read, in the job's memory */
    /* Lower every function with external linkage, and leave undefined ones as declarations: for
     * the builtin library and for separate compilation. Otherwise only what a kernel reaches. */
    bool is_library;
} ClcInput;

/* Any error fails the job. Library functions that builtins need are left as declarations. */
IrModule *clc_compile(Job *job, const ClcInput *input);

/* Parses and checks, and makes no IR. */
void clc_check(Job *job, const ClcInput *input);

void clc_preprocess(Job *job, const ClcInput *input, Buffer *out);
