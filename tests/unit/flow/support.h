/* What the tests of the structurizer, the divergence analysis and lowering share. */
#pragma once

#include "opt/divergence.h"
#include "unit/test.h"

/* Runs `work` in a job of its own, and fails the test with the job's errors. */
void run_job(JobWork *work, void *data);

/* The last function of a module's text, which needs no first line. */
IrFunction *parse_function(Job *job, const char *text);

/* Structurizes, and has the validator and structure_describe() check the result. */
const StructureBlock *structurize_checked(IrFunction *function);

unsigned count_ops(const IrFunction *function, IrOp op);

uint64_t next_random(uint64_t *state);

/* Test kernels take one buffer, and number their lanes by local id plus group id. */
enum {
    WAVE_LANES = 8,
    WORDS_PER_LANE = 8,
};

typedef struct WaveMemory {
    uint32_t words[WAVE_LANES * WORDS_PER_LANE];
} WaveMemory;

/* A kernel of `block_count` blocks with edges anywhere, which ends and has no undefined result. */
IrFunction *random_kernel(Job *job, uint64_t seed, unsigned block_count, bool with_barriers);

/* Runs each lane as a group of its own, in the interpreter. */
WaveMemory interpret_lanes(const IrFunction *kernel);

typedef struct WaveRun {
    WaveMemory memory;
    unsigned barriers, partial_barriers; /* met by all lanes, and by only some */
    unsigned uniform_phis;               /* passed at divergent joins */
} WaveRun;

/* Runs a structured kernel as hardware would: under a mask, with one register for each uniform
 * value, and with rubbish wherever a value is undefined. */
WaveRun run_wave(const IrFunction *kernel, const StructureBlock *structure,
                 const Divergence *divergence);
