#include "unit/flow/support.h"

#include "ir/interpret.h"
#include "ir/text.h"
#include "ir/validate.h"

void run_job(JobWork *work, void *data)
{
    Job job;
    job_init(&job);
    bool succeeded = job_run(&job, work, data);
    if (!succeeded)
        print_error("%s", diagnostics_text(&job.diagnostics));
    job_release(&job);
    assert_true(succeeded);
}

IrFunction *parse_function(Job *job, const char *text)
{
    const char *whole = arena_printf(arena_create(job), "cruller-ir 1\n%s", text);
    return ARRAY_LAST(&ir_parse_module(job, whole, strlen(whole), NO_LOC)->functions);
}

const StructureBlock *structurize_checked(IrFunction *function)
{
    opt_structurize(function);
    ir_validate_function(function, "structurize");
    return structure_describe(function, function->arena);
}

unsigned count_ops(const IrFunction *function, IrOp op)
{
    unsigned count = 0;
    IR_FOREACH_BLOCK (block, function)
        IR_FOREACH_INST (value, function, block)
            count += ir_inst(function, value)->op == op;
    return count;
}

uint64_t next_random(uint64_t *state)
{
    uint64_t mixed = *state += UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ mixed >> 31;
}

WaveMemory interpret_lanes(const IrFunction *kernel)
{
    WaveMemory memory = {{0}};
    Launch launch = {.dimensions = 1,
                     .global_size = {WAVE_LANES, 1, 1},
                     .local_size = {1, 1, 1},
                     .args = &(LaunchArg){.buffer = 0},
                     .buffers = &(LaunchBuffer){&memory, sizeof memory},
                     .buffer_count = 1,
                     .threads = 1};
    ir_interpret(ir_job(kernel), kernel, &launch);
    return memory;
}
