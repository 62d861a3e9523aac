#include "unit/opt/support.h"

#include "ir/interpret.h"
#include "ir/validate.h"

const uint32_t test_inputs[] = {0, 1, 2, 7, 13};

TestMemory run_kernel(Job *job, const IrFunction *kernel, uint32_t n)
{
    TestMemory memory;
    uint64_t state = n;
    for (size_t i = 0; i < TEST_BUFFER_BYTES; i++) {
        memory.shared[i] = (uint8_t)random_bits(&state);
        memory.restricted[i] = (uint8_t)random_bits(&state);
    }
    Launch launch = {
        .dimensions = 1,
        .global_size = {1, 1, 1},
        .local_size = {1, 1, 1},
        .args =
            (LaunchArg[]){{.buffer = 0}, {.buffer = 0}, {.buffer = 1}, {.size = 4, .bytes = &n}},
        .buffers = (LaunchBuffer[]){{memory.shared, TEST_BUFFER_BYTES},
                                    {memory.restricted, TEST_BUFFER_BYTES}},
        .buffer_count = 2};
    ir_interpret(job, kernel, &launch);
    return memory;
}

static void check_promises(Job *job, const IrFunction *kernel)
{
    IR_FOREACH_BLOCK (block, kernel) {
        IR_FOREACH_INST (value, kernel, block) {
            const IrInst *inst = ir_inst(kernel, value);
            JOB_ASSERT(job, inst->op != IR_CALL && inst->op != IR_FORGET &&
                                inst->op != IR_TO_GENERIC && inst->op != IR_FROM_GENERIC);
        }
    }
}

IrFunction *optimise_checked(Job *job, IrModule *module, Options options)
{
    TestMemory wanted[COUNT_OF(test_inputs)];
    ir_validate_module(module, "the test");
    for (size_t i = 0; i < COUNT_OF(test_inputs); i++)
        wanted[i] = run_kernel(job, ARRAY_LAST(&module->functions), test_inputs[i]);

    options.verify = true;
    Passes passes = passes_create(module->arena, &options);
    opt_prepare_module(job, &passes, module);
    IrFunctions functions = opt_kernel(job, &passes, ARRAY_LAST(&module->functions));
    IrFunction *kernel = ARRAY_LAST(&functions);
    check_promises(job, kernel);
    for (size_t i = 0; i < COUNT_OF(test_inputs); i++) {
        TestMemory got = run_kernel(job, kernel, test_inputs[i]);
        if (memcmp(&got, &wanted[i], sizeof got) != 0)
            job_fail(job, NO_LOC, "the optimised kernel computes something else for n = %u",
                     test_inputs[i]);
    }
    return kernel;
}
