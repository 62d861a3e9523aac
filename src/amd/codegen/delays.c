/* Adds s_delay_alu before ALU instructions that read a result still in the pipeline. Without it the
 * hardware is still right, but stalls the whole ALU and not only this wave.
 *
 * Each instruction is taken to issue a cycle after the one before, or when its sources are ready,
 * so one delay also covers whatever else finishes meanwhile. As this is only a hint, a block is
 * taken to be entered from the one that stands before it. */
#include "amd/codegen/edits.h"

enum {
    SALU_LATENCY = 2,
    VALU_LATENCY = 5,
    WIDE_LATENCY = 6,
    QUARTER_RATE_LATENCY = 8,
    TRANSCENDENTAL_LATENCY = 10,
    DOUBLE_LATENCY = 38,

    /* How far back a delay can point, and how far on its second half can apply. */
    FARTHEST_VALU = 4,
    FARTHEST_TRANSCENDENTAL = 3,
    FARTHEST_SKIP = 5,
};

typedef enum Pipeline {
    PIPELINE_VALU,
    PIPELINE_TRANSCENDENTAL,
    PIPELINE_SALU,
    PIPELINE_COUNT
} Pipeline;

typedef struct Result {
    uint32_t ready;     /* a cycle */
    uint32_t pipeline;  /* Pipeline */
    uint32_t issued[2]; /* into the two vector pipelines, before its own instruction */
} Result;

typedef struct Delays {
    uint32_t cycle;
    uint32_t issued[PIPELINE_COUNT];
    Result results[AMD_NO_OPERAND + 1];
} Delays;

/* The nearest producers that an instruction waits for; 0 for none. */
typedef struct Wanted {
    uint32_t back[PIPELINE_COUNT];
    uint32_t valus_since_transcendental;
    uint32_t until; /* the cycle when all of them are done */
} Wanted;

static unsigned latency_of(const AmdInst *inst, Pipeline pipeline)
{
    const AmdOpInfo *info = &amd_ops[inst->op];
    if (pipeline == PIPELINE_SALU)
        return SALU_LATENCY;
    if (info->src[0].dwords == 2 && info->src[0].is_float)
        return DOUBLE_LATENCY;
    if (pipeline == PIPELINE_TRANSCENDENTAL)
        return TRANSCENDENTAL_LATENCY;
    if ((inst->op >= AMD_V_MUL_LO_U32 && inst->op <= AMD_V_MUL_HI_I32) ||
        inst->op == AMD_V_MAD_U64_U32 || inst->op == AMD_V_MAD_I64_I32)
        return QUARTER_RATE_LATENCY;
    return info->dst[0].dwords == 2 ? WIDE_LATENCY : VALU_LATENCY;
}

static void want_result(Delays *delays, const Result *result, Wanted *wanted)
{
    Pipeline pipeline = result->pipeline;
    uint32_t back = pipeline == PIPELINE_SALU ? result->ready - delays->cycle
                                              : delays->issued[pipeline] - result->issued[pipeline];
    wanted->until = MAX(wanted->until, result->ready);
    if (back > (pipeline == PIPELINE_VALU ? FARTHEST_VALU : FARTHEST_TRANSCENDENTAL) ||
        (wanted->back[pipeline] && wanted->back[pipeline] <= back))
        return;
    wanted->back[pipeline] = back;
    if (pipeline == PIPELINE_TRANSCENDENTAL)
        wanted->valus_since_transcendental =
            delays->issued[PIPELINE_VALU] - result->issued[PIPELINE_VALU];
}

static inline void want_source(Delays *delays, AmdOperand operand, unsigned dwords, Wanted *wanted)
{
    if (operand == AMD_NO_OPERAND) /* as a call's target is until it is assembled */
        return;
    Result *result = &delays->results[operand];
    if (result[0].ready > delays->cycle)
        want_result(delays, &result[0], wanted);
    if (dwords > 1 && operand != AMD_LITERAL && operand != AMD_NULL &&
        result[1].ready > delays->cycle)
        want_result(delays, &result[1], wanted);
}

static inline void want_sources(Delays *delays, const AmdInst *inst, Wanted *wanted)
{
    const AmdOpInfo *info = &amd_ops[inst->op];
    want_source(delays, inst->src[0], info->src[0].dwords, wanted);
    want_source(delays, inst->src[1], info->src[1].dwords, wanted);
    if (info->src[2].kind)
        want_source(delays, inst->src[2], info->src[2].dwords, wanted);
}

static inline void note_results(Delays *delays, const AmdInst *inst, Pipeline pipeline)
{
    const AmdOpInfo *info = &amd_ops[inst->op];
    Result result = {delays->cycle + latency_of(inst, pipeline),
                     pipeline,
                     {delays->issued[PIPELINE_VALU], delays->issued[PIPELINE_TRANSCENDENTAL]}};
    for (unsigned i = 0; i < info->dst[0].dwords && inst->dst[0] != AMD_NULL; i++)
        delays->results[inst->dst[0] + i] = result;
    if (info->dst[1].kind && inst->dst[1] != AMD_NULL)
        delays->results[inst->dst[1]] = result;
}

/* Up to two causes, the second in s_delay_alu's second field. A VALU instruction that is older than
 * the transcendental will be done before it. */
static unsigned encode_causes(const Wanted *wanted)
{
    uint32_t valu = wanted->back[PIPELINE_VALU], slow = wanted->back[PIPELINE_TRANSCENDENTAL];
    unsigned causes =
        wanted->back[PIPELINE_SALU] ? AMD_DELAY_SALU + wanted->back[PIPELINE_SALU] : 0;
    if (valu && (!slow || valu <= wanted->valus_since_transcendental))
        causes = causes << AMD_DELAY_SECOND_SHIFT | (AMD_DELAY_VALU + valu);
    if (slow)
        causes = causes << AMD_DELAY_SECOND_SHIFT | (AMD_DELAY_TRANSCENDENTAL + slow);
    return causes & low_mask(2 * AMD_DELAY_SECOND_SHIFT);
}

/* Returns the causes that the instruction, or pair, waits for. */
static unsigned issue(Delays *delays, const AmdCodeInst *item)
{
    const AmdInst *inst = &item->inst;
    bool drains = inst->encoding >= AMD_DS ||
                  (inst->op == AMD_S_WAITCNT_DEPCTR && !(inst->immediate & AMD_DEPCTR_VA_VDST));
    if (!amd_is_valu(inst) && !amd_is_salu(inst)) {
        delays->cycle += drains ? DOUBLE_LATENCY : 1;
        return 0;
    }
    Pipeline pipeline = amd_is_salu(inst)                      ? PIPELINE_SALU
                        : amd_has(inst, AMD_OP_TRANSCENDENTAL) ? PIPELINE_TRANSCENDENTAL
                                                               : PIPELINE_VALU;
    Wanted wanted = {0};
    want_sources(delays, inst, &wanted);
    if (inst->encoding == AMD_VOPD)
        want_sources(delays, &item[1].inst, &wanted);
    delays->cycle = MAX(delays->cycle, wanted.until);
    if (inst->encoding == AMD_VOPD)
        note_results(delays, &item[1].inst, pipeline);
    note_results(delays, inst, pipeline);
    delays->issued[pipeline]++;
    delays->cycle++;
    /* A scalar instruction waits for a vector one's result by itself. */
    if (pipeline == PIPELINE_SALU)
        wanted = (Wanted){.back[PIPELINE_SALU] = wanted.back[PIPELINE_SALU]};
    return encode_causes(&wanted);
}

static void delay_block(Delays *delays, const AmdCodeList *block, Arena *arena, AmdEdits *edits)
{
    unsigned skip = FARTHEST_SKIP + 1; /* instructions since a delay whose second half is free */
    uint32_t address_end = 0;
    for (uint32_t index = 0; index < block->count; index += amd_code_width(&block->items[index])) {
        const AmdCodeInst *item = &block->items[index];
        unsigned causes = issue(delays, item);
        bool is_single = !(causes >> AMD_DELAY_SECOND_SHIFT);
        if (causes && is_single && skip <= FARTHEST_SKIP) {
            ARRAY_LAST(edits).inst.immediate |=
                skip << AMD_DELAY_SKIP_SHIFT | causes << AMD_DELAY_SECOND_SHIFT;
            skip = FARTHEST_SKIP;
        } else if (causes && index >= address_end) {
            ARRAY_PUSH(arena, edits, (AmdEdit){index, amd_with_immediate(AMD_S_DELAY_ALU, causes)});
            skip = is_single ? 0 : FARTHEST_SKIP;
        }
        skip++;
        if (item->address_of)
            address_end = index + 3;
    }
}

void amd_insert_delays(AmdCode *code)
{
    Arena *scratch = arena_create(code->arena->job);
    Delays *delays = ARENA_NEW(scratch, Delays);
    AmdEdits edits = {0};
    ARRAY_FOREACH (AmdCodeList, block, &code->blocks) {
        edits.count = 0;
        delay_block(delays, block, scratch, &edits);
        amd_apply_edits(code, block, &edits);
    }
    arena_destroy(scratch);
}
