/* What a vendor's code generator offers to the compiler. */
#pragma once

#include "base/pass.h"
#include "machine/trace.h"
#include "opt/lower_calls.h"

typedef enum BackendView {
    BACKEND_VIEW_NONE,
    BACKEND_VIEW_LIVENESS, /* the grid of live values, before registers are assigned */
    BACKEND_VIEW_MACHINE,  /* the machine IR, with its registers */
} BackendView;

typedef struct KernelRequest {
    const void *chip; /* the vendor's description of the target */
    Passes *passes;
    IrFunctions
        functions; /* from opt_kernel(); the backend lowers and structurizes them in place */
    BackendView view;
    Buffer *view_text;
    KernelTrace *trace; /* null unless the options ask for lines or names */
} KernelRequest;

/* A vendor's own structure starts with this one. */
typedef struct CompiledKernel {
    const KernelSignature *signature;
    KernelStats stats;
    KernelTrace *trace; /* the request's */
} CompiledKernel;

typedef struct ProgramRequest {
    const void *chip;
    const IrModule *module;
    CompiledKernel *const *kernels;
    uint32_t kernel_count;
    bool line_table;
} ProgramRequest;

typedef struct Backend {
    /* Brings the functions to the form that selection reads: lowered and structured. */
    void (*prepare)(const KernelRequest *request);
    DivergenceRules (*divergence_rules)(const void *chip);
    /* Compiles a prepared kernel, in its job's memory. Kernels may be on separate threads. */
    CompiledKernel *(*compile)(const KernelRequest *request);
    void (*write_binary)(const ProgramRequest *program, Buffer *out);
    void (*write_assembly)(const ProgramRequest *program, Buffer *out);
} Backend;

static inline const IrFunction *requested_kernel(const KernelRequest *request)
{
    return ARRAY_LAST(&request->functions);
}

typedef struct Preparation {
    void (*lower_printf)(IrFunction *), (*lower_operations)(IrFunction *);
    CallRules calls;
    DivergenceRules divergence;
} Preparation;

/* A vendor's `prepare`. */
void backend_prepare(const KernelRequest *request, Preparation preparation);
