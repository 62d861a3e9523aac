#include "unit/ir/support.h"

static void run_job(JobWork *work, void *data, const char *message)
{
    Job job;
    job_init(&job);
    bool succeeded = job_run(&job, work, data);
    const char *text = diagnostics_text(&job.diagnostics);
    bool as_expected = message ? !succeeded && strstr(text, message) : succeeded;
    if (!as_expected)
        print_error("wanted: %s\ngot: %s\n", message ? message : "success", text);
    job_release(&job);
    assert_true(as_expected);
}

void in_job(JobWork *work, void *data)
{
    run_job(work, data, NULL);
}

void fails_with(JobWork *work, void *data, const char *message)
{
    run_job(work, data, message);
}

IrModule *parse_text(Job *job, const char *text)
{
    SourceMap *sources = source_map_create(arena_create(job));
    job->diagnostics.sources = sources;
    size_t size = strlen(text);
    return ir_parse_module(job, text, size, source_map_add(sources, "test.ir", text, size));
}

const char *module_text(const IrModule *module)
{
    Buffer out = {.arena = module->arena};
    ir_print_module(&out, module);
    return buffer_string(&out);
}

uint64_t random_bits(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

IrFunction *new_function(Job *job, uint32_t count)
{
    IrModule *module = ir_module_create(job);
    IrFunction *function = ir_function_create(job, module, "f");
    ir_add_function(module, function);
    while (count--)
        ir_add_block(function);
    return function;
}
