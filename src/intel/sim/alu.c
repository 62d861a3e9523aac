/* Runs any ALU instruction, a lane at a time: all types, regions and register files, with poison.
 * Every lane is read before any is written. */
#include "intel/sim/evaluate.h"

#include "base/float_bits.h"

#include <fenv.h>

typedef struct LaneResult {
    Element value, extra;
    bool flag, flag_is_poison;
} LaneResult;

static unsigned indirect_place(Thread *thread, const IntelOperand *operand, unsigned lane,
                               bool writes)
{
    unsigned size = intel_type_bytes(operand->type), row = 0,
             item = thread->step->inst.first_lane + lane;
    if (operand->vertical == INTEL_PER_ROW_ADDRESS) {
        row = lane / operand->width;
        lane %= operand->width;
    }
    if (operand->reg + row >= 16)
        thread_fault(thread, item, "the operand needs more addresses than a0 has");
    unsigned holder = AT_ADDRESS + 2 * (operand->reg + row);
    Element base = cells_get(&thread->registers, holder, 2);
    unsigned at = (uint16_t)(base.bits + operand->byte) + region_offset(operand, lane);
    if (base.poison || at % size || at >= AT_ACCUMULATOR) {
        /* What is read with no lane on is of no use, so it may be wild. */
        if (!writes && !thread->active)
            return AT_NOWHERE;
        thread_read_defined(thread, item, holder, 2, "the register's address");
        thread_fault(thread, item, "the register's address, %u, is misaligned or out of bounds",
                     at);
    }

    intel_scoreboard_touch(thread, at, size, writes);
    return at;
}

/* A sign, three bits of exponent and four of fraction. */
static uint32_t expand_tiny_float(uint32_t byte)
{
    uint32_t magnitude = byte & 0x7f;
    return (byte & 0x80) << 24 | (magnitude ? (magnitude << 19) + (124u << 23) : 0);
}

static uint64_t immediate(const IntelInst *inst, const IntelOperand *source, unsigned lane)
{
    /* Packed integers are eight words, and a lane gets the one that lies like its destination. */
    unsigned word = MAX(lane, region_offset(&inst->dst, lane) / 2);
    uint32_t nibble = source->bits >> word % 8 * 4 & 15;
    switch (source->type) {
    case INTEL_UV:
        return nibble;
    case INTEL_V:
        return (uint16_t)sign_extend(nibble, 4);
    case INTEL_VF:
        return expand_tiny_float(source->bits >> lane % 4 * 8);
    default:
        return source->bits |
               (intel_type_bytes(source->type) == 8 ? (uint64_t)inst->upper_bits << 32 : 0);
    }
}

static unsigned source_place(Thread *thread, const Step *step, unsigned index, unsigned lane)
{
    const IntelOperand *source = &step->inst.src[index];
    if (source->file == INTEL_INDIRECT)
        return indirect_place(thread, source, lane, false);
    return step->src_at[index] +
           (step->src_at[index] == AT_NOWHERE ? 0 : region_offset(source, lane));
}

/* An instruction that doesn't name the accumulator uses the part that lies like its destination. */
static unsigned accumulator_place(const IntelInst *inst, unsigned lane)
{
    unsigned start = inst->dst.file == INTEL_INDIRECT ? 0 : inst->dst.byte;
    return AT_ACCUMULATOR + (start + region_offset(&inst->dst, lane)) % 64;
}

static unsigned top_place(unsigned at)
{
    return AT_ACCUMULATOR_TOP + (at - AT_ACCUMULATOR) / 2 * 4;
}

static bool has_top(IntelType type)
{
    return !intel_is_float(type) && intel_type_bytes(type) <= 4;
}

static Element read_accumulator(const Thread *thread, IntelType type, unsigned at)
{
    unsigned size = intel_type_bytes(type);
    Element element = cells_get(&thread->registers, at, size);
    if (has_top(type)) {
        Element top = cells_get(&thread->registers, top_place(at), 4);
        element.bits |= (uint64_t)sign_extend(top.bits, 32) << 8 * size;
        element.poison |= top.poison << 8 * size;
    }
    return element;
}

/* Where poison decides whether the lane is on, it spoils each bit that the write would change. */
static void write_element(Thread *thread, unsigned lane, unsigned at, unsigned size,
                          Element element)
{
    if (thread->doubtful >> lane & 1) {
        Element old = cells_get(&thread->registers, at, size);
        element.poison |= old.poison | (old.bits ^ element.bits);
        element.computed |= old.computed;
    }
    cells_set(&thread->registers, at, size, element);
}

static void write_accumulator(Thread *thread, unsigned lane, IntelType type, unsigned at,
                              Element wide)
{
    unsigned size = intel_type_bytes(type);
    write_element(thread, lane, at, size, wide);
    if (has_top(type))
        write_element(thread, lane, top_place(at), 4,
                      (Element){wide.bits >> 8 * size, wide.poison >> 8 * size, wide.computed});
}

static bool only_moves_bits(const IntelInst *inst)
{
    if (inst->op == INTEL_MOV || inst->op == INTEL_SMOV || inst->op == INTEL_SEL ||
        inst->op == INTEL_CSEL)
        return inst->src[0].type == inst->dst.type ||
               (!intel_is_float(inst->src[0].type) && !intel_is_float(inst->dst.type));
    return inst->op == INTEL_AND || inst->op == INTEL_OR || inst->op == INTEL_SHL ||
           inst->op == INTEL_SHR || inst->op == INTEL_ASR || inst->op == INTEL_BFE ||
           inst->op == INTEL_BFI2;
}

static Outcome evaluate(const Evaluation *evaluation, const uint64_t inputs[INPUT_COUNT])
{
    return intel_is_float(evaluation->inst->src[0].type) ? evaluate_floats(evaluation, inputs)
                                                         : evaluate_integers(evaluation, inputs);
}

static uint64_t trial_input(unsigned trial, Element input, unsigned place, uint64_t other)
{
    uint64_t high =
        sim_trial_value(trial, input.bits >> 32, input.poison >> 32, place + 4, other >> 32);
    return high << 32 | sim_trial_value(trial, input.bits, input.poison, place, other);
}

static void spread_poison(const Evaluation *evaluation, const Element *inputs,
                          const unsigned *places, LaneResult *result)
{
    bool computed = !only_moves_bits(evaluation->inst);
    for (unsigned trial = 0; trial < SIM_POISON_TRIALS; trial++) {
        uint64_t values[INPUT_COUNT];
        for (unsigned i = 0; i < INPUT_COUNT; i++) {
            values[i] = inputs[i].poison
                            ? trial_input(trial, inputs[i], places[i], inputs[i ^ 1].bits)
                            : inputs[i].bits;
            computed |= inputs[i].computed != 0;
        }
        Outcome outcome = evaluate(evaluation, values);
        result->value.poison |= outcome.bits ^ result->value.bits;
        result->extra.poison |= outcome.extra ^ result->extra.bits;
        result->flag_is_poison |= outcome.flag != result->flag;
    }
    result->value.computed = result->extra.computed = computed ? UINT64_MAX : 0;
}

static LaneResult run_lane(Thread *thread, const Step *step, const Evaluation *evaluation,
                           LaneBits choice, unsigned lane)
{
    const IntelInst *inst = &step->inst;
    Element inputs[INPUT_COUNT] = {
        [INPUT_CHOICE] = {choice.value >> lane & 1, choice.poison >> lane & 1, 0}};
    unsigned places[INPUT_COUNT] = {0};
    for (unsigned i = 0; i < step->sources; i++) {
        if (inst->src[i].file == INTEL_IMMEDIATE) {
            inputs[i] = (Element){.bits = immediate(inst, &inst->src[i], lane)};
            continue;
        }
        places[i] = source_place(thread, step, i, lane);
        inputs[i] = cells_get(&thread->registers, places[i], intel_type_bytes(inst->src[i].type));
    }
    if (intel_ops[inst->op].properties & INTEL_OP_READS_ACC)
        inputs[INPUT_ACCUMULATOR] =
            read_accumulator(thread, inst->dst.type, accumulator_place(inst, lane));
    Outcome outcome = evaluate(
        evaluation, (uint64_t[]){inputs[0].bits, inputs[1].bits, inputs[2].bits, inputs[3].bits});
    LaneResult result = {
        .value.bits = outcome.bits, .extra.bits = outcome.extra, .flag = outcome.flag};
    if (inputs[0].poison | inputs[1].poison | inputs[2].poison | inputs[3].poison)
        spread_poison(evaluation, inputs, places, &result);
    return result;
}

static void write_lane(Thread *thread, const Step *step, unsigned lane, const LaneResult *result)
{
    const IntelInst *inst = &step->inst;
    unsigned size = intel_type_bytes(inst->dst.type);
    unsigned at = inst->dst.file == INTEL_INDIRECT ? indirect_place(thread, &inst->dst, lane, true)
                                                   : step->dst_at + region_offset(&inst->dst, lane);
    if (inst->flags & INTEL_WRITE_ACC)
        write_accumulator(thread, lane, inst->dst.type, accumulator_place(inst, lane),
                          result->extra);
    if (intel_is_null(&inst->dst))
        return;
    if (at >= AT_ACCUMULATOR && at < AT_ACCUMULATOR_TOP)
        write_accumulator(thread, lane, inst->dst.type, at, result->value);
    else
        write_element(thread, lane, at, size, result->value);
    if (inst->op == INTEL_MATH && inst->function == INTEL_MATH_IDIV)
        write_element(thread, lane, at + INTEL_GRF_BYTES, size, result->extra);
}

static void check_control(Thread *thread)
{
    if (thread_read_defined(thread, ANY_LANE, AT_CONTROL, 4, "cr0") & CONTROL_ALTERNATIVE_FLOATS)
        thread_fault(thread, ANY_LANE, "the alternative floating-point mode is not supported");
}

const Step *intel_run_alu(Thread *thread, const Step *step)
{
    static const int host_roundings[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    const IntelInst *inst = &step->inst;
    Evaluation evaluation = {inst, step->sources, thread_control(thread),
                             thread->machine->launch->perturb_seed,
                             thread->machine->chip->generation == INTEL_XE_LP};
    unsigned rounding = (evaluation.control & CONTROL_ROUNDING) >> CONTROL_ROUNDING_SHIFT;
    LaneBits choice = {UINT32_MAX, 0}, flags = {0};
    LaneResult results[MAX_LANES];
    uint32_t enabled = thread->enabled;
    if (inst->op == INTEL_SEL && inst->predicate)
        choice = thread_predicate(thread, inst);
    uint32_t live[] = {thread->active, step->offset, thread->clock, thread->clock >> 32};
    cells_write(&thread->registers, AT_ENABLES, live, sizeof live); /* ce, ip and tm0 */

    if (rounding)
        fesetround(host_roundings[rounding]);
    FOREACH_LANE (lane, enabled)
        results[lane] = run_lane(thread, step, &evaluation, choice, lane);
    if (rounding)
        fesetround(FE_TONEAREST);

    FOREACH_LANE (lane, enabled) {
        write_lane(thread, step, lane, &results[lane]);
        flags.value |= (uint32_t)results[lane].flag << lane;
        flags.poison |= (uint32_t)results[lane].flag_is_poison << lane;
    }
    if (writes_flag(inst))
        thread_write_flag(thread, inst, flags);
    if (step->dst_at == AT_CONTROL)
        check_control(thread);
    return step + 1;
}
