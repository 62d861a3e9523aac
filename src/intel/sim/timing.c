/* A thread's clock. The figures are those by which Intel's compiler schedules (LatencyTable in its
 * vISA back end), for messages that hit the L3 cache. */

#include "intel/sim/thread.h"

#define PASS_BYTES 32 /* of its widest operand, that an ALU takes at a time */

typedef struct Timing {
    uint8_t alu_pass, math_pass; /* issue cycles */
    uint8_t alu, math, branch;   /* these and the rest are latencies */
    uint16_t local_memory, memory;
} Timing;

/* Intel gives no figure for Gen9's local memory, so it has Xe-LP's. */
static const Timing timings[INTEL_GENERATION_COUNT] = {
    [INTEL_GEN9] = {2, 4, 14, 22, 14, 28, 400},
    [INTEL_XE_LP] = {1, 4, 10, 17, 23, 28, 146},
};

void intel_timing_prepare(const IntelChip *chip, Step *step)
{
    const Timing *timing = &timings[chip->generation];
    const IntelInst *inst = &step->inst;
    const Footprints *footprints = &step->footprints;
    IntelEncoding encoding = intel_ops[inst->op].encoding;
    step->cycles = 1;
    if (encoding == INTEL_ENCODING_SEND)
        step->cycles =
            footprints->written.count + footprints->read[0].count + footprints->read[1].count;
    if (encoding != INTEL_ENCODING_ALU && encoding != INTEL_ENCODING_TERNARY)
        return;
    unsigned widest = intel_type_bytes(inst->dst.type);
    for (unsigned i = 0; i < step->sources; i++)
        widest = MAX(widest, intel_type_bytes(inst->src[i].type));
    bool is_math = inst->op == INTEL_MATH;
    unsigned pass = is_math ? timing->math_pass : timing->alu_pass;
    step->cycles = MAX(inst->lanes * widest / PASS_BYTES, 1) * pass;
    step->result_delay = (is_math ? timing->math : timing->alu) - pass;
}

static void stall_until(Thread *thread, uint64_t time)
{
    thread->stalled += time - thread->clock;
    thread->clock = time;
}

static void expect(Thread *thread, Footprint written, unsigned delay)
{
    for (unsigned i = 0; i < written.count; i++)
        thread->scoreboard.ready_at[written.reg + i] = thread->clock + delay;
}

void intel_timing_issue(Thread *thread, const Step *step)
{
    uint64_t ready = thread->clock;
    for (unsigned i = 0; i < step->sources; i++) {
        Footprint read = step->footprints.read[i];
        for (unsigned reg = read.reg; reg < read.reg + read.count; reg++)
            ready = MAX(ready, thread->scoreboard.ready_at[reg]);
    }
    stall_until(thread, ready);
    thread->clock += step->cycles;
    expect(thread, step->footprints.written, step->result_delay);
}

void intel_timing_expect_reply(Thread *thread, Footprint reply, bool is_local)
{
    const Timing *timing = &timings[thread->machine->chip->generation];
    expect(thread, reply, is_local ? timing->local_memory : timing->memory);
}

void intel_timing_take_branch(Thread *thread)
{
    stall_until(thread, thread->clock + timings[thread->machine->chip->generation].branch);
}
