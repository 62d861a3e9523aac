/* Turns a kernel's code into steps. What is wrong with an instruction becomes a step that faults,
 * so code that never runs does no harm. */
#include "intel/sim/thread.h"

/* tm0. IGC writes to it for a pause in a spin lock. */
#define TIMESTAMP 0xc0

static const Step *run_refusal(Thread *thread, const Step *step)
{
    thread_fault(thread, ANY_LANE, "%s", step->refusal);
}

static const Step *run_nothing(Thread *thread, const Step *step)
{
    (void)thread;
    return step + 1;
}

static Footprint region_footprint(const IntelOperand *operand, unsigned lanes)
{
    if (operand->file != INTEL_GRF)
        return (Footprint){0};
    Footprint footprint = {.reg = operand->reg};
    for (unsigned lane = 0; lane < lanes; lane++) {
        unsigned at = operand->byte + region_offset(operand, lane);
        footprint.count = MAX(footprint.count, at / INTEL_GRF_BYTES + 1);
        if (at < 64)
            footprint.bytes |= low_mask(intel_type_bytes(operand->type)) << at;
    }
    return footprint;
}

static Footprint payload_footprint(const IntelOperand *operand, unsigned count)
{
    return whole_registers(operand->reg, operand->file == INTEL_GRF ? count : 0);
}

Footprints footprints_of(const IntelInst *inst)
{
    Footprints footprints = {0};
    if (inst->op == INTEL_SEND) {
        footprints.written =
            payload_footprint(&inst->dst, descriptor_reply_length(inst->descriptor));
        footprints.read[0] =
            payload_footprint(&inst->src[0], descriptor_payload_length(inst->descriptor));
        footprints.read[1] =
            payload_footprint(&inst->src[1], descriptor_data_length(inst->extended_descriptor));
        return footprints;
    }
    bool is_branch = intel_ops[inst->op].encoding == INTEL_ENCODING_BRANCH;
    footprints.written = region_footprint(&inst->dst, is_branch ? 2 : inst->lanes);
    if (inst->op == INTEL_MATH && inst->function == INTEL_MATH_IDIV)
        footprints.written = payload_footprint(&inst->dst, 2);
    for (unsigned i = 0; i < intel_source_count(inst); i++)
        footprints.read[i] = region_footprint(&inst->src[i], inst->lanes);
    return footprints;
}

/* Says whether the operand's first `extent` bytes lie in registers that we have. */
static bool locate(const IntelOperand *operand, unsigned extent, uint16_t *at)
{
    static const struct {
        uint16_t at, size, spacing;
    } files[16] = {
        [INTEL_A0 / 16] = {AT_ADDRESS, 32, 32},        [INTEL_ACC / 16] = {AT_ACCUMULATOR, 64, 32},
        [INTEL_FLAG / 16] = {AT_FLAG_REGISTERS, 8, 4}, [INTEL_CE / 16] = {AT_ENABLES, 4, 4},
        [INTEL_SR / 16] = {AT_STATE, 16, 16},          [INTEL_CR / 16] = {AT_CONTROL, 12, 12},
        [INTEL_N / 16] = {AT_NOTIFICATION, 12, 12},    [INTEL_IP / 16] = {AT_IP, 4, 4},
        [TIMESTAMP / 16] = {AT_TIMESTAMP, 20, 20}};
    if (operand->file == INTEL_GRF) {
        *at = operand->reg * INTEL_GRF_BYTES + operand->byte;
        return *at + extent <= AT_ACCUMULATOR;
    }
    *at = AT_NOWHERE;
    if (operand->file != INTEL_ARF || intel_is_null(operand))
        return true;
    unsigned file = operand->reg / 16;
    unsigned start = operand->reg % 16 * files[file].spacing + operand->byte;
    *at = files[file].at + start;
    return start + extent <= files[file].size;
}

static unsigned extent_of(const IntelOperand *operand, unsigned lanes)
{
    unsigned last = 0;
    for (unsigned lane = 0; lane < lanes; lane++)
        last = MAX(last, region_offset(operand, lane));
    return last + intel_type_bytes(operand->type);
}

static bool locate_operands(Step *step)
{
    const IntelInst *inst = &step->inst;
    bool is_branch = intel_ops[inst->op].encoding == INTEL_ENCODING_BRANCH;
    bool found =
        locate(&inst->dst, is_branch ? 8 : extent_of(&inst->dst, inst->lanes), &step->dst_at);
    for (unsigned i = 0; i < step->sources; i++)
        found &=
            locate(&inst->src[i], inst->op == INTEL_RET ? 8 : extent_of(&inst->src[i], inst->lanes),
                   &step->src_at[i]);
    return found && step->dst_at != AT_IP &&
           step->footprints.written.reg + step->footprints.written.count <= INTEL_GRF_COUNT;
}

static unsigned flags_named(const IntelOperand *operand, unsigned lanes)
{
    if (operand->file != INTEL_ARF || (operand->reg & ~1u) != INTEL_FLAG)
        return 0;
    return low_mask((extent_of(operand, lanes) + 1) / 2)
           << (operand->reg % 2 * 2 + operand->byte / 2);
}

static void note_flags(Step *step)
{
    const IntelInst *inst = &step->inst;
    unsigned own = (inst->lanes == MAX_LANES ? 3u : 1u) << (inst->flag + inst->first_lane / 16);
    step->flags_read = inst->predicate ? own : 0;
    step->flags_written = (writes_flag(inst) ? own : 0) | flags_named(&inst->dst, inst->lanes);
    for (unsigned i = 0; i < step->sources; i++) {
        step->flags_read |= flags_named(&inst->src[i], inst->lanes);
        step->reads_vector |= inst->src[i].file != INTEL_IMMEDIATE && inst->lanes > 1 &&
                              intel_source_stride(&inst->src[i], inst->lanes);
    }
}

const Step *program_step_at(const Program *program, uint32_t offset)
{
    uint32_t low = 0, high = program->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (program->steps[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return program->steps[low].offset == offset ? &program->steps[low] : NULL;
}

static const char *prepare_branch(const Program *program, Step *step)
{
    const IntelInst *inst = &step->inst;
    step->run = intel_run_branch;
    step->jip = program_step_at(program, step->offset + (uint32_t)inst->jip);
    step->uip = program_step_at(program, step->offset + (uint32_t)inst->uip);
    if (inst->op == INTEL_CALLA || (inst->op == INTEL_CALL && step->sources))
        return "calls out of a kernel's own code are not supported";
    if (!step->jip || !step->uip)
        return "the branch leads to no instruction";
    if ((inst->op == INTEL_BREAK || inst->op == INTEL_CONT) && step->uip->inst.op != INTEL_WHILE)
        return "the UIP of a break or cont must name a while";
    if (inst->op == INTEL_ELSE && step->uip->inst.op != INTEL_ENDIF)
        return "the UIP of an else must name an endif";
    if (inst->op == INTEL_IF && step->jip->inst.op != INTEL_ENDIF &&
        (inst->jip <= 0 || step->jip[-1].inst.op != INTEL_ELSE))
        return "the JIP of an if must name an endif, or what follows an else";
    return NULL;
}

static const char *prepare_send(Program *program, Step *step)
{
    const IntelInst *inst = &step->inst;
    step->run = intel_run_send;
    if (inst->flags & (INTEL_DESCRIPTOR_IN_A0 | INTEL_EXTENDED_IN_A0)) {
        step->footprints = (Footprints){0};
        program->has_global_atomics = true;
        return NULL;
    }
    const char *refusal = send_prepare(step);
    program->has_global_atomics |=
        !refusal && step->message.action == ACTION_ATOMIC && step->message.surface != SURFACE_SLM;
    return refusal;
}

/* A move to nowhere is how code waits for a fence's reply. */
static bool only_waits(const IntelInst *inst)
{
    return inst->op == INTEL_MOV && intel_is_null(&inst->dst) && inst->src->file == INTEL_GRF &&
           !inst->condition && !(inst->flags & INTEL_WRITE_ACC);
}

/* Null, or why the instruction can't run. */
static const char *prepare(Arena *arena, const IntelChip *chip, Program *program, Step *step)
{
    const IntelInst *inst = &step->inst;
    if (inst->op == INTEL_NO_OP || inst->op == INTEL_ILLEGAL)
        return "unknown instruction";
    const char *broken_rule = intel_validate(chip, inst);
    if (broken_rule)
        return arena_printf(arena, "invalid instruction: %s", broken_rule);
    if (inst->first_lane + inst->lanes > MAX_LANES)
        return "invalid instruction: it has lanes past the 32nd";
    step->lanes = (uint32_t)low_mask(inst->lanes) << inst->first_lane;
    step->sources = intel_source_count(inst);
    step->footprints = footprints_of(inst);
    intel_timing_prepare(chip, step);
    step->is_in_order =
        !intel_is_out_of_order(inst) && inst->op != INTEL_SYNC && inst->op != INTEL_NOP;
    note_flags(step);
    if (inst->op == INTEL_SEND)
        return prepare_send(program, step);
    if (!locate_operands(step))
        return "an operand is in a register that the simulator does not have";
    switch (intel_ops[inst->op].encoding) {
    case INTEL_ENCODING_BRANCH:
        return prepare_branch(program, step);
    case INTEL_ENCODING_BARE:
        step->run = run_nothing;
        return NULL;
    case INTEL_ENCODING_WAIT:
        step->run = inst->op == INTEL_WAIT || inst->function == INTEL_SYNC_BAR ? intel_run_wait
                                                                               : run_nothing;
        return inst->function == INTEL_SYNC_HOST ? "there is no host to wait for" : NULL;
    default:
        step->run = only_waits(inst)      ? run_nothing
                    : plain_prepare(step) ? intel_run_plain
                                          : intel_run_alu;
        return NULL;
    }
}

static void refuse(Step *step, const char *refusal)
{
    step->run = run_refusal;
    step->refusal = refusal;
    step->footprints = (Footprints){0};
}

Program program_prepare(Arena *arena, const IntelChip *chip, const ZebinCode *code)
{
    DecodedCode decoded = zebin_decode(arena, chip, (ByteSpan){code->patched, code->size});
    Program program = {.steps = ARENA_ZEROED(arena, Step, decoded.insts.count + 1),
                       .count = decoded.insts.count};
    for (uint32_t i = 0; i < program.count; i++) {
        program.steps[i].inst = decoded.insts.items[i];
        program.steps[i].offset = decoded.offsets.items[i];
    }
    program.steps[program.count].offset = code->size;
    refuse(&program.steps[program.count], "the thread ran off the end of the code without an EOT");
    for (Step *step = program.steps; step < program.steps + program.count; step++) {
        const char *refusal = prepare(arena, chip, &program, step);
        if (refusal)
            refuse(step, refusal);
    }
    return program;
}
