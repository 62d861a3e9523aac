/* A wave's execution of a structured kernel. It takes the analysis at its word: a uniform value is
 * computed once, from the first active lane, and overwrites what inactive lanes may still need. */
#include "ir/evaluate.h"
#include "unit/flow/support.h"

#define ALL_LANES ((1u << WAVE_LANES) - 1)
#define FOREACH_LANE(lane, mask)                       \
    for (unsigned lane = 0; lane < WAVE_LANES; lane++) \
        if ((mask) >> lane & 1)

typedef struct Register {
    uint64_t lanes[WAVE_LANES];
} Register;

typedef struct Wave {
    const IrFunction *kernel;
    const StructureBlock *structure;
    const Divergence *divergence;
    Register *registers, *incoming; /* by value; the second for phis, before they take effect */
    uint64_t rubbish;
    WaveRun run;
} Wave;

static uint64_t rubbish(Wave *wave, IrValue value)
{
    return next_random(&wave->rubbish) & low_mask(ir_type_bits(ir_type_of(wave->kernel, value)));
}

static uint64_t read_lane(Wave *wave, IrValue value, unsigned lane)
{
    const IrInst *inst = ir_inst(wave->kernel, value);
    if (inst->op == IR_CONST)
        return inst->bits;
    return inst->op == IR_UNDEF ? rubbish(wave, value) : wave->registers[value].lanes[lane];
}

static uint64_t compute(Wave *wave, const IrInst *inst, unsigned lane)
{
    uint64_t args[IR_INLINE_ARGS] = {0};
    for (uint32_t i = 0; i < inst->arg_count; i++)
        args[i] = read_lane(wave, inst->args[i], lane);
    if (inst->op == IR_SYSTEM)
        return inst->index == IR_LOCAL_ID ? lane : 0;
    if (inst->op == IR_STORE)
        return wave->run.memory.words[args[0] / 4] = (uint32_t)args[1];
    return ir_evaluate(inst->op, inst->type, ir_type_of(wave->kernel, inst->args[0]), args);
}

static void fill(Register *target, uint64_t bits)
{
    FOREACH_LANE (lane, ALL_LANES)
        target->lanes[lane] = bits;
}

static void run_block(Wave *wave, IrBlockId block, unsigned mask)
{
    IR_FOREACH_PHI (phi, wave->kernel, block) {
        FOREACH_LANE (lane, is_divergent(wave->divergence, phi) ? mask : ALL_LANES)
            wave->registers[phi].lanes[lane] = wave->incoming[phi].lanes[lane];
        fill(&wave->incoming[phi], rubbish(wave, phi));
    }
    IR_FOREACH_INST (value, wave->kernel, block) {
        const IrInst *inst = ir_inst(wave->kernel, value);
        if (inst->op == IR_PHI || ir_op_is(inst->op, IR_TERMINATOR))
            continue;
        if (inst->op == IR_BARRIER)
            ++*(mask == ALL_LANES ? &wave->run.barriers : &wave->run.partial_barriers);
        else if (!is_divergent(wave->divergence, value))
            fill(&wave->registers[value], compute(wave, inst, trailing_zeros(mask)));
        else
            FOREACH_LANE (lane, mask)
                wave->registers[value].lanes[lane] = compute(wave, inst, lane);
    }
}

static void take_edge(Wave *wave, IrBlockId to, unsigned pred_index, unsigned mask)
{
    IR_FOREACH_PHI (phi, wave->kernel, to) {
        IrValue source = ir_inst(wave->kernel, phi)->args[pred_index];
        if (is_divergent(wave->divergence, phi)) {
            FOREACH_LANE (lane, mask)
                wave->incoming[phi].lanes[lane] = read_lane(wave, source, lane);
        } else if (mask && ir_inst(wave->kernel, source)->op != IR_UNDEF) {
            fill(&wave->incoming[phi], read_lane(wave, source, trailing_zeros(mask)));
        }
    }
}

/* The lanes that go on to the next block. */
static unsigned branch(Wave *wave, IrBlockId block, unsigned mask)
{
    IrValue terminator = ARRAY_LAST(&ir_block(wave->kernel, block)->insts);
    IrValue condition = ir_inst(wave->kernel, terminator)->args[0];
    bool next_if = ir_block(wave->kernel, block)->succs[0] == block + 1;
    unsigned taken = 0;
    FOREACH_LANE (lane, mask)
        taken |= (unsigned)(read_lane(wave, condition, lane) == next_if) << lane;
    assert_true(is_divergent(wave->divergence, terminator) || !taken || taken == mask);
    return taken;
}

static void run_region(Wave *wave, IrBlockId block, IrBlockId last, unsigned mask);

static IrBlockId run_if(Wave *wave, IrBlockId head, unsigned mask)
{
    const StructureBlock *shape = &wave->structure[head];
    unsigned first = branch(wave, head, mask), second = mask & ~first;
    run_region(wave, head + 1, shape->second_arm - 1, first);
    take_edge(wave, shape->join, 0, first);
    run_region(wave, shape->second_arm, shape->join - 1, second);
    take_edge(wave, shape->join, 1, second);
    IR_FOREACH_PHI (phi, wave->kernel, shape->join)
        wave->run.uniform_phis += first && second && !is_divergent(wave->divergence, phi);
    return shape->join;
}

static IrBlockId run_loop(Wave *wave, IrBlockId header, unsigned mask)
{
    IrBlockId latch = wave->structure[header].decided_by;
    for (unsigned pred_index = 0; mask; pred_index = 1) {
        take_edge(wave, header, pred_index, mask);
        run_region(wave, header, latch, mask);
        unsigned staying = branch(wave, latch, mask);
        take_edge(wave, latch + 2, 0, mask & ~staying);
        mask = staying;
    }
    return latch + 2;
}

static void run_region(Wave *wave, IrBlockId block, IrBlockId last, unsigned mask)
{
    while (mask) {
        run_block(wave, block, mask);
        if (block == last)
            return;
        if (wave->structure[block].role == STRUCTURE_IF)
            block = run_if(wave, block, mask);
        else if (wave->structure[block + 1].decided_by > block)
            block = run_loop(wave, block + 1, mask);
        else
            block++;
    }
}

WaveRun run_wave(const IrFunction *kernel, const StructureBlock *structure,
                 const Divergence *divergence)
{
    Wave wave = {.kernel = kernel,
                 .structure = structure,
                 .divergence = divergence,
                 .registers = ARENA_ZEROED(kernel->arena, Register, kernel->insts.count),
                 .incoming = ARENA_ZEROED(kernel->arena, Register, kernel->insts.count)};
    run_region(&wave, IR_ENTRY_BLOCK, kernel->blocks.count - 1, ALL_LANES);
    return wave.run;
}
