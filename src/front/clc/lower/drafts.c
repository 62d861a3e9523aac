/* Lowers many functions on several threads, with the result that one thread would give.
 *
 * Each is first a draft, in a module of its own that has only what the function names, in the order
 * in which it named them. The drafts are then taken in turn, and ask the real module for the same
 * things. A draft that failed is dropped, and the function is lowered again to report the error. */
#include "front/clc/lower/lower.h"

#include "base/parallel.h"
#include "ir/link.h"

/* With fewer instructions than this to make, a second thread costs more than it saves. */
#define INSTRUCTIONS_WORTH_THREADS 10000

typedef struct Draft {
    const ClcInput *input;
    PendingFunction pending;
    uint32_t epoch;
    Lowering lowering;
    bool is_done;
} Draft;

typedef struct Drafts {
    Draft *all;
    Job *jobs;
} Drafts;

static void write_draft(Job *job, void *data)
{
    Draft *draft = data;
    Lowering *lowering = &draft->lowering;
    *lowering = lowering_create(arena_create(job), draft->input);
    lowering->epoch = draft->epoch;
    const IrFunction *declared = draft->pending.function;
    lower_function(
        lowering, draft->pending.source,
        lower_declare(lowering, draft->pending.source, declared->name, declared->kernel));
}

static void work_on_draft(void *data, size_t item, unsigned worker)
{
    const Drafts *drafts = data;
    drafts->all[item].is_done = job_run(&drafts->jobs[worker], write_draft, &drafts->all[item]);
}

static void write_drafts(Lowering *lowering, Drafts *drafts, uint32_t count, unsigned threads)
{
    drafts->jobs = ARENA_UNINIT(lowering->arena, Job, threads);
    for (unsigned index = 0; index < threads; index++)
        job_init(&drafts->jobs[index]);
    parallel_for(count, threads, work_on_draft, drafts);
    for (unsigned index = 0; index < threads; index++) {
        arena_adopt_all(lowering->job, &drafts->jobs[index]);
        job_release(&drafts->jobs[index]);
    }
}

static void accept_draft(Lowering *lowering, const Draft *draft)
{
    const Lowering *from = &draft->lowering;
    IrModule *module = lowering->module;
    uint32_t *functions = ARENA_UNINIT(from->arena, uint32_t, from->module->functions.count);
    uint32_t *globals = ARENA_UNINIT(from->arena, uint32_t, from->origins.count);
    uint32_t next_callee = 0;
    for (uint32_t index = 0; index < from->module->functions.count; index++) {
        if (next_callee < from->functions.count &&
            from->functions.items[next_callee].index == index) {
            PendingFunction callee = from->functions.items[next_callee++];
            functions[index] = lower_callee(lowering, callee.source, NO_LOC);
            ir_function_destroy(callee.function);
        } else {
            functions[index] = std_library_adopt(lowering->library, from->library, index);
        }
    }
    for (uint32_t index = 0; index < from->origins.count; index++)
        globals[index] = lower_global_index(lowering, from->origins.items[index]);
    ir_move_function(from->function, module,
                     &(IrRenumbering){functions, globals, module->formats.count});
    ARRAY_FOREACH (const IrPrintfFormat, format, &from->module->formats)
        ARRAY_PUSH(module->arena, &module->formats, *format);
    ir_function_destroy(draft->pending.function);
    module->functions.items[draft->pending.index] = from->function;
    lowering->instructions += from->function->insts.count;
    arena_destroy(from->arena);
}

/* The functions so far are taken as a forecast. */
static unsigned threads_for(const Lowering *lowering, uint32_t first, uint32_t count)
{
    if (!first || lowering->instructions / first * count < INSTRUCTIONS_WORTH_THREADS)
        return 1;
    unsigned wanted = lowering->input->options->threads;
    return MIN(wanted ? wanted : parallel_processor_count(), count);
}

uint32_t lower_in_parallel(Lowering *lowering, uint32_t first)
{
    /* A function's variables belong to one lowering at a time, and a kernel may also be called. */
    uint32_t end =
        first < lowering->kernels_end ? lowering->kernels_end : lowering->functions.count;
    uint32_t count = end - first;
    unsigned threads = lowering->input->is_library ? 1 : threads_for(lowering, first, count);
    if (threads < 2)
        return 0;

    const PendingFunction *waiting = lowering->functions.items + first;
    Drafts drafts = {.all = ARENA_UNINIT(lowering->arena, Draft, count)};
    for (uint32_t index = 0; index < count; index++)
        drafts.all[index] = (Draft){
            .input = lowering->input, .pending = waiting[index], .epoch = lowering->epoch++};
    write_drafts(lowering, &drafts, count, threads);
    for (const Draft *draft = drafts.all; draft < drafts.all + count; draft++) {
        if (draft->is_done)
            accept_draft(lowering, draft);
        else
            lower_function(lowering, draft->pending.source, draft->pending.function);
    }
    return count;
}
