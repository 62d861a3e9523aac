#include "compiler/compile.h"

#include "base/encoding.h"
#include "base/text.h"
#include "builtins/builtins.h"
#include "compiler/kernels.h"
#include "compiler/views.h"
#include "front/clc/clc.h"
#include "front/llvm/llvm.h"
#include "front/spirv/spirv.h"
#include "ir/text.h"
#include "ir/validate.h"

#include <fenv.h>

#define MOST_ARGUMENT_BYTES (1 << 20)

static void refuse_other_languages(Job *job, const Compilation *compilation)
{
    static const struct {
        char start[12], what[24];
    } signatures[] = {{"\177ELF", "a compiled binary"}, {"; SPIR-V", "SPIR-V assembly"}};
    for (size_t index = 0; index < COUNT_OF(signatures); index++)
        if (text_starts_with(compilation->text, compilation->size, signatures[index].start))
            job_fail(job, NO_LOC,
                     "%s is %s; only OpenCL C, binary SPIR-V, LLVM IR text and Cruller IR can be "
                     "compiled",
                     compilation->name, signatures[index].what);
    if (llvm_is_bitcode(compilation->text, compilation->size))
        job_fail(job, NO_LOC,
                 "%s is LLVM bitcode; turn it into text with llvm-dis, or give clang -S -emit-llvm",
                 compilation->name);
    if (compilation->settings->product == PRODUCT_PREPROCESSED &&
        llvm_is_text(compilation->text, compilation->size))
        job_fail(job, NO_LOC, "%s is LLVM IR, which can't be preprocessed", compilation->name);
}

static void check_spirv_options(Job *job, const Compilation *compilation)
{
    bool is_spirv = spirv_is_module(compilation->text, compilation->size);
    if (is_spirv && compilation->settings->product == PRODUCT_PREPROCESSED)
        job_fail(job, NO_LOC, "%s is SPIR-V, which can't be preprocessed", compilation->name);
    if (!is_spirv && compilation->settings->options.specialisations.count)
        job_fail(job, NO_LOC, "--spec is for SPIR-V, which %s is not", compilation->name);
}

/* `work` may be started twice, so it begins with start(). */
static void run(Job *job, Compilation *compilation, JobWork *work)
{
    const Settings *settings = compilation->settings;
    Arena *arena = arena_create(job);
    compilation->output.arena = arena;
    job->diagnostics.sources = compilation->sources = source_map_create(arena);
    job->diagnostics.no_warnings = settings->no_warnings;
    job->diagnostics.warnings_are_errors = settings->warnings_are_errors;
    if (!spirv_is_module(compilation->text, compilation->size))
        text_decode(arena, compilation->name, &compilation->text, &compilation->size);
    refuse_other_languages(job, compilation);
    check_spirv_options(job, compilation);
    job_run_deep(job, work, compilation);
}

/* Returns the input as the OpenCL C front end takes it. */
static ClcInput start(Compilation *compilation)
{
    const Settings *settings = compilation->settings;
    compilation->output.size = 0;
    compilation->included.count = compilation->kernels.count = compilation->traces.count = 0;
    compilation->passes = passes_create(compilation->output.arena, &settings->options);
    return (ClcInput){.name = compilation->name,
                      .text = compilation->text,
                      .size = compilation->size,
                      .options = &settings->options,
                      .sources = compilation->sources,
                      .extensions = settings->target->extensions,
                      .macros = settings->target->macros,
                      .included = &compilation->included,
                      .is_library = compilation->is_part};
}

static void end_module_pass(Job *job, Compilation *compilation)
{
    if (job->diagnostics.errors)
        job_abandon(job);
    if (pass_end(&compilation->passes))
        ir_print_module(&compilation->passes.dump, compilation->module);
    if (compilation->settings->options.verify)
        ir_validate_module(compilation->module, compilation->passes.running);
}

static void check_argument_bytes(Job *job, const IrFunction *function)
{
    uint64_t bytes = 0;
    ARRAY_FOREACH (const KernelArg, arg, &function->kernel->args)
        bytes = align_up(bytes, MAX(arg->align, 1)) + arg->size;
    if (bytes > MOST_ARGUMENT_BYTES)
        job_fail(job, function->loc, "the arguments of kernel '%s' exceed the limit of %d bytes",
                 function->name, MOST_ARGUMENT_BYTES);
}

static void check_group_size(Job *job, const IrFunction *function)
{
    const uint32_t *size = function->kernel->required_group_size;
    if ((double)size[0] * size[1] * size[2] > MAX_GROUP_SIZE)
        job_fail(job, function->loc,
                 "kernel '%s' requires groups of %u,%u,%u: the limit is %d work-items",
                 function->name, size[0], size[1], size[2], MAX_GROUP_SIZE);
}

static void read_module(Job *job, Compilation *compilation, const ClcInput *input)
{
    pass_begin_required(&compilation->passes, "front-end");
    if (spirv_is_module(input->text, input->size))
        compilation->module =
            spirv_compile(job, input->name, input->text, input->size, input->options);
    else if (llvm_is_text(input->text, input->size))
        compilation->module = llvm_read_module(
            job, input->text, input->size,
            source_map_add(input->sources, input->name, input->text, input->size), input->options);
    else if (ir_is_text(input->text, input->size))
        compilation->module =
            ir_parse_module(job, input->text, input->size,
                            source_map_add(input->sources, input->name, input->text, input->size));
    else
        compilation->module = clc_compile(job, input);
    compilation->module->flush_denormals |= input->options->denorms_are_zero;
    compilation->module->keep_names = input->options->keep_names;
    if (input->options->keep_names || input->options->line_table)
        source_map_index_lines(input->sources);
    end_module_pass(job, compilation);

    if (compilation->is_part)
        return;
    for (uint32_t index = 0; index < compilation->module->functions.count; index++) {
        const IrFunction *function = compilation->module->functions.items[index];
        if (function->kernel) {
            check_argument_bytes(job, function);
            check_group_size(job, function);
        }
    }
    ARRAY_FOREACH (const IrGlobal, global, &compilation->module->globals)
        if (global->linkage == IR_IMPORTED)
            job_fail(job, global->loc, "variable '%s' is declared but never defined", global->name);

    pass_begin_required(&compilation->passes, "builtins");
    builtins_link(job, compilation->module);
    end_module_pass(job, compilation);
}

static void make_module(Job *job, void *data)
{
    Compilation *compilation = data;
    ClcInput input = start(compilation);
    read_module(job, compilation, &input);
    if (compilation->settings->product != PRODUCT_UNOPTIMISED_IR)
        kernels_optimise(job, compilation);
}

void compile_to_module(Job *job, Compilation *compilation)
{
    run(job, compilation, make_module);
}

static void make_product(Job *job, void *data)
{
    Compilation *compilation = data;
    Product product = compilation->settings->product;
    if (product == PRODUCT_UNOPTIMISED_IR || product == PRODUCT_IR || product == PRODUCT_CFG) {
        make_module(job, compilation);
        (product == PRODUCT_CFG ? view_cfg : ir_print_module)(&compilation->output,
                                                              compilation->module);
        return;
    }
    ClcInput input = start(compilation);
    if (product == PRODUCT_PREPROCESSED) {
        clc_preprocess(job, &input, &compilation->output);
    } else if (product == PRODUCT_NOTHING && !ir_is_text(input.text, input.size) &&
               !spirv_is_module(input.text, input.size) && !llvm_is_text(input.text, input.size)) {
        clc_check(job, &input);
    } else {
        read_module(job, compilation, &input);
        if (product != PRODUCT_NOTHING)
            kernels_compile(job, compilation);
    }
}

static void print_times(Passes *passes)
{
    uint64_t total = 0;
    ARRAY_FOREACH (const PassTime, spent, &passes->times)
        total += spent->nanoseconds;
    buffer_printf(&passes->dump, "%-24s %12s %6s\n", "pass", "CPU time", "share");
    for (uint32_t index = 0; index <= passes->times.count; index++) {
        PassTime spent =
            index < passes->times.count ? passes->times.items[index] : (PassTime){"total", total};
        buffer_printf(&passes->dump, "%-24s %9ju us %5ju%%\n", spent.name,
                      (uintmax_t)spent.nanoseconds / 1000,
                      (uintmax_t)(spent.nanoseconds * 100 + total / 2) / MAX(total, 1));
    }
}

void compile(Job *job, Compilation *compilation)
{
    run(job, compilation, make_product);
    if (compilation->passes.times.count)
        print_times(&compilation->passes);
}

bool compile_in_host(Job *job, JobWork *work, void *data)
{
    fenv_t host_environment;
    fegetenv(&host_environment);
    fesetenv(FE_DFL_ENV);
    bool succeeded = job_run(job, work, data);
    fesetenv(&host_environment);
    return succeeded;
}
