/* Waits for the instructions that finish in order.
 *
 * They are numbered as they issue. To await one is to await all before it, so one number says how
 * far everything has settled. They read and write in order too, so among them only a read after a
 * write needs a wait; a send or math must also wait before it overwrites what they use.
 *
 * Any instruction may have come before a branch, so at its target one that writes everything is
 * taken to stand two back. That costs nothing where the branch was taken, which is slower. */
#include "intel/codegen/scoreboard.h"

#define LONGEST_DISTANCE 7
#define PIPELINE_DEPTH 10 /* anything further back has finished */
#define RECENT 16

typedef struct Pipeline {
    const IntelFootprint *recent[RECENT]; /* by their numbers */
    uint32_t next;
    uint32_t unknown;                    /* the latest that may have touched anything */
    uint32_t settled, settled_if_masked; /* all up to these have been awaited */
} Pipeline;

static bool reads_any(const IntelFootprint *reader, IntelSpan span)
{
    return intel_spans_overlap(reader->read[0], span) ||
           intel_spans_overlap(reader->read[1], span) || intel_spans_overlap(reader->read[2], span);
}

/* The number of the latest that the instruction must wait for, or 0. */
static uint32_t find_awaited(const Pipeline *pipeline, const IntelFootprint *own,
                             bool is_out_of_order, uint32_t settled)
{
    IntelSpan overwritten = is_out_of_order ? own->written : (IntelSpan){0};
    if (!(own->read[0].count | own->read[1].count | own->read[2].count | overwritten.count))
        return 0;
    settled = MAX(settled, pipeline->next - PIPELINE_DEPTH - 1);
    for (uint32_t number = pipeline->next - 1; number > settled; number--) {
        const IntelFootprint *earlier = pipeline->recent[number % RECENT];
        if (number <= pipeline->unknown || reads_any(own, earlier->written) ||
            (overwritten.count && (intel_spans_overlap(earlier->written, overwritten) ||
                                   reads_any(earlier, overwritten))))
            return number;
    }
    return 0;
}

/* Nothing tracks the control register, so what is on either side of its use must wait. */
static bool uses_control_register(const IntelInst *inst)
{
    return (inst->dst.file == INTEL_ARF && inst->dst.reg >= INTEL_CE) ||
           (inst->src[0].file == INTEL_ARF && inst->src[0].reg >= INTEL_CE);
}

void intel_set_distances(IntelCode *code, const ScoreboardStep *steps, bool force)
{
    static const IntelFootprint nothing;
    Pipeline pipeline = {.next = RECENT, .settled = RECENT - 1, .settled_if_masked = RECENT - 1};
    pipeline.recent[RECENT - 1] = &nothing;
    bool must_drain = false;
    for (uint32_t i = 0; i < code->insts.count; i++) {
        IntelInst *inst = &code->insts.items[i].inst;
        const ScoreboardStep *step = &steps[i];
        if (step->is_target) {
            pipeline.unknown = pipeline.next - 2;
            pipeline.settled_if_masked = pipeline.settled =
                MIN(pipeline.settled, pipeline.next - PIPELINE_DEPTH - 1);
        }
        if (inst->op == INTEL_NOP || inst->op == INTEL_SYNC)
            continue;
        bool is_out_of_order = intel_is_out_of_order(inst),
             is_control = uses_control_register(inst);
        uint32_t awaited =
            find_awaited(&pipeline, &step->footprint, is_out_of_order,
                         step->may_be_skipped ? pipeline.settled_if_masked : pipeline.settled);
        if (force || must_drain || is_control)
            awaited = pipeline.next - 1;
        if (awaited) {
            inst->distance = (uint8_t)MIN(pipeline.next - awaited, LONGEST_DISTANCE);
            awaited = pipeline.next - inst->distance;
            pipeline.settled_if_masked = MAX(pipeline.settled_if_masked, awaited);
            pipeline.settled = step->may_be_skipped ? pipeline.settled : awaited;
        }
        /* After an indirect read, this is another of the errata of reused sources. */
        must_drain = is_control || inst->src[0].file == INTEL_INDIRECT;
        if (!is_out_of_order)
            pipeline.recent[pipeline.next++ % RECENT] = &step->footprint;
    }
}
