/* Kernels are shared out among threads, each of which has a job. A kernel keeps its messages and
 * dumps to itself until all are done, so nothing depends on which thread took it or when. */
#include "compiler/kernels.h"

#include "base/parallel.h"
#include "compiler/views.h"
#include "opt/opt.h"
#include "opt/routines.h"

/* With fewer instructions than this in the module, a second thread costs more than it saves. */
#define INSTRUCTIONS_WORTH_THREADS 5000

typedef struct KernelTask {
    const Settings *settings;
    const IrFunction *kernel;
    Diagnostics diagnostics;
    Passes passes;
    Buffer view;
    CompiledKernel *compiled;
} KernelTask;

typedef struct Crew {
    Compilation *compilation;
    ARRAY(KernelTask) tasks;
    Job *first_job, *other_jobs;
} Crew;

void kernels_optimise(Job *job, Compilation *compilation)
{
    IrModule *module = compilation->module;
    opt_prepare_module(job, &compilation->passes, module);
    IrFunctions optimised = {0};
    for (uint32_t index = 0; index < module->functions.count; index++)
        if (module->functions.items[index]->kernel)
            opt_return_routines(
                module, &optimised,
                opt_kernel(job, &compilation->passes, module->functions.items[index]));
    module->functions = optimised;
}

static KernelTrace *start_trace(const KernelTask *task)
{
    const Options *options = &task->settings->options;
    KernelTrace trace = {
        .arena = task->view.arena, .name = task->kernel->name, .loc = task->kernel->loc};
    bool is_wanted = options->keep_names || options->line_table;
    return is_wanted ? arena_copy(trace.arena, &trace, sizeof trace) : NULL;
}

static void compile_kernel(Job *job, void *data)
{
    KernelTask *task = data;
    const Target *target = task->settings->target;
    Product product = task->settings->product;
    task->view.arena = arena_create(job);
    task->passes = passes_create(task->view.arena, &task->settings->options);
    KernelRequest request = {.chip = target->find_chip(target->name),
                             .passes = &task->passes,
                             .functions = opt_kernel(job, &task->passes, task->kernel),
                             .view = product == PRODUCT_LIVENESS  ? BACKEND_VIEW_LIVENESS
                                     : product == PRODUCT_MACHINE ? BACKEND_VIEW_MACHINE
                                                                  : BACKEND_VIEW_NONE,
                             .view_text = &task->view,
                             .trace = start_trace(task)};
    bool explains = task->settings->options.explain;
    DivergenceRules rules = target->backend->divergence_rules(request.chip);
    for (uint32_t index = 0; explains && index < request.functions.count; index++)
        trace_memory(request.trace, request.functions.items[index]);
    target->backend->prepare(&request);
    for (uint32_t index = 0; index < request.functions.count; index++) {
        if (explains)
            trace_branches(request.trace, request.functions.items[index], rules);
        if (product == PRODUCT_DIVERGENCE)
            view_divergence(&task->view, request.functions.items[index], rules);
    }
    if (product != PRODUCT_DIVERGENCE)
        task->compiled = target->backend->compile(&request);
}

static void work_on_kernel(void *data, size_t item, unsigned worker)
{
    Crew *crew = data;
    KernelTask *task = &crew->tasks.items[item];
    Job *job = worker ? &crew->other_jobs[worker - 1] : crew->first_job;
    SWAP(Diagnostics, job->diagnostics, task->diagnostics);
    job_run(job, compile_kernel, task);
    SWAP(Diagnostics, job->diagnostics, task->diagnostics);
}

static void write_program(const Crew *crew)
{
    Compilation *compilation = crew->compilation;
    const Target *target = compilation->settings->target;
    CompiledKernel **kernels =
        ARENA_UNINIT(compilation->output.arena, CompiledKernel *, crew->tasks.count);
    for (uint32_t index = 0; index < crew->tasks.count; index++)
        kernels[index] = crew->tasks.items[index].compiled;
    ProgramRequest program = {.chip = target->find_chip(target->name),
                              .module = compilation->module,
                              .kernels = kernels,
                              .kernel_count = crew->tasks.count,
                              .line_table = compilation->settings->options.line_table};
    pass_begin_required(&compilation->passes, "write");
    if (compilation->settings->product == PRODUCT_BINARY)
        target->backend->write_binary(&program, &compilation->output);
    else
        target->backend->write_assembly(&program, &compilation->output);
    if (pass_end(&compilation->passes))
        target->backend->write_assembly(&program, &compilation->passes.dump);
}

static void gather(Job *job, void *data)
{
    Crew *crew = data;
    Compilation *compilation = crew->compilation;
    ARRAY_FOREACH (const KernelTask, task, &crew->tasks) {
        passes_merge(&compilation->passes, &task->passes);
        if (compilation->output.size)
            buffer_putc(&compilation->output, '\n');
        buffer_append(&compilation->output, task->view.bytes, task->view.size);
        if (task->compiled)
            ARRAY_PUSH(compilation->output.arena, &compilation->kernels,
                       (KernelSummary){task->kernel->kernel, task->compiled->stats});
        if (task->compiled && task->settings->options.explain)
            ARRAY_PUSH(compilation->output.arena, &compilation->traces, task->compiled->trace);
    }
    Product product = compilation->settings->product;
    if (!job->diagnostics.errors && (product == PRODUCT_BINARY || product == PRODUCT_ASSEMBLY))
        write_program(crew);
}

static unsigned thread_count_for(const Crew *crew)
{
    const IrModule *module = crew->compilation->module;
    unsigned wanted = crew->compilation->settings->options.threads;
    if (crew->compilation->settings->options.explain)
        return 1; /* the traces must outlive the other threads' jobs */
    if (!wanted) {
        size_t instructions = 0;
        for (uint32_t index = 0; index < module->functions.count; index++)
            instructions += module->functions.items[index]->insts.count;
        wanted = instructions < INSTRUCTIONS_WORTH_THREADS ? 1 : parallel_processor_count();
    }
    return MAX(MIN(wanted, crew->tasks.count), 1);
}

void kernels_compile(Job *job, Compilation *compilation)
{
    IrModule *module = compilation->module;
    opt_prepare_module(job, &compilation->passes, module);
    Crew crew = {.compilation = compilation, .first_job = job};
    for (uint32_t index = 0; index < module->functions.count; index++)
        if (module->functions.items[index]->kernel)
            ARRAY_PUSH(module->arena, &crew.tasks,
                       (KernelTask){.settings = compilation->settings,
                                    .kernel = module->functions.items[index],
                                    .diagnostics = diagnostics_fork(&job->diagnostics)});
    unsigned other_count = thread_count_for(&crew) - 1;
    crew.other_jobs = ARENA_UNINIT(module->arena, Job, other_count);

    /* From here until the other jobs are released, nothing may unwind. */
    for (unsigned index = 0; index < other_count; index++) {
        job_init(&crew.other_jobs[index]);
        crew.other_jobs[index].has_deep_stack = true;
    }
    parallel_for(crew.tasks.count, other_count + 1, work_on_kernel, &crew);
    ARRAY_FOREACH (KernelTask, task, &crew.tasks) {
        diagnostics_merge(&job->diagnostics, &task->diagnostics);
        diagnostics_release(&task->diagnostics);
    }
    job_run(job, gather, &crew);
    for (unsigned index = 0; index < other_count; index++) {
        job->out_of_memory |= crew.other_jobs[index].out_of_memory;
        job_release(&crew.other_jobs[index]);
    }
}
