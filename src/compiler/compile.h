/* The pipeline, from a source's bytes to a binary or a view of one of its stages. */
#pragma once

#include "compiler/settings.h"

typedef struct KernelSummary {
    const KernelSignature *signature;
    KernelStats stats;
} KernelSummary;

/* The caller fills in the first part and zeroes the rest, which is in the job's memory. */
typedef struct Compilation {
    const Settings *settings;
    const char *name, *text;
    size_t size;
    bool is_part; /* of a program that is yet to be linked; only for PRODUCT_UNOPTIMISED_IR */

    Buffer output;
    SourceMap *sources;
    IrModule *module;                  /* for PRODUCT_UNOPTIMISED_IR and PRODUCT_IR */
    StringArray included;              /* the files that the preprocessor read */
    ARRAY(KernelSummary) kernels;      /* that became machine code */
    ARRAY(const KernelTrace *) traces; /* of each kernel, for Options.explain */
    Passes passes; /* `dump` has what --print-after and --time-passes wrote, come what may */
} Compilation;

/* Makes the settings' product. Any error fails the job. */
void compile(Job *job, Compilation *compilation);

/* Stops at `module`, which is optimised unless the product is PRODUCT_UNOPTIMISED_IR. */
void compile_to_module(Job *job, Compilation *compilation);

/* job_run(), for work that compiles inside another program. That one may round otherwise, flush
 * denormals or trap, none of which may reach constant folding. */
bool compile_in_host(Job *job, JobWork *work, void *data);
