/* The scalar ALU. scalar_ops.def has what each instruction computes. */
#include "amd/sim/step.h"
#include "sim/bit_math.h"

#include <stdlib.h>

typedef enum ScalarOperand {
    OPERAND_NONE,
    OPERAND_U32,
    OPERAND_I32,
    OPERAND_IK,
    OPERAND_UK,
    OPERAND_OLD32,
    OPERAND_EXEC,
    OPERAND_SAVE,
    OPERAND_U64,
    OPERAND_I64,
    OPERAND_OLD64,
    OPERAND_EXEC64,
    OPERAND_SAVE64,
} ScalarOperand;

typedef uint32_t ValueNONE, ValueU32, ValueUK, ValueOLD32, ValueEXEC;
typedef int32_t ValueI32, ValueIK;
typedef uint64_t ValueU64, ValueOLD64, ValueEXEC64;
typedef int64_t ValueI64;

typedef struct ScalarSemantics {
    uint8_t poison_effect; /* PoisonEffect */
    uint8_t result, sources[2];
} ScalarSemantics;

static const ScalarSemantics semantics[AMD_OP_COUNT] = {
#define OP(id, effect, D, A, B, value, new_scc) \
    [AMD_##id] = {POISON_##effect, OPERAND_##D, {OPERAND_##A, OPERAND_##B}},
#include "amd/sim/scalar_ops.def"
};

/* Two words for each source, then SCC; and two for the result, then SCC. */
enum {
    INPUT_SCC = 4,
    INPUT_COUNT,
    OUTPUT_SCC = 2,
    OUTPUT_COUNT
};

typedef struct ScalarDetails {
    WordSource inputs[INPUT_COUNT];
} ScalarDetails;

static void compute(AmdOp op, const Word in[INPUT_COUNT], Word out[OUTPUT_COUNT])
{
    uint64_t first = in[0].value | (uint64_t)in[1].value << 32;
    uint64_t second = in[2].value | (uint64_t)in[3].value << 32, d = 0;
    bool scc = in[INPUT_SCC].value, scc_after = scc;
    switch (op) {
#define OP(id, effect, D, A, B, value, new_scc) \
    case AMD_##id: {                            \
        Value##A a = (Value##A)first;           \
        Value##B b = (Value##B)second;          \
        (void)a, (void)b;                       \
        d = (uint64_t)(value);                  \
        scc_after = (new_scc);                  \
        break;                                  \
    }
#include "amd/sim/scalar_ops.def"
    default:
        break;
    }
    out[0] = (Word){.value = (uint32_t)d};
    out[1] = (Word){.value = (uint32_t)(d >> 32)};
    out[OUTPUT_SCC] = (Word){.value = scc_after};
}

static void spread_poison(const Step *step, const Word in[INPUT_COUNT], Word out[OUTPUT_COUNT])
{
    const ScalarDetails *details = step->details;
    bool computed = semantics[step->inst.op].poison_effect == POISON_COMPUTES;
    for (unsigned i = 0; i < INPUT_SCC; i++)
        computed |= in[i].poison && in[i].computed;
    for (unsigned trial = 0; trial < SIM_POISON_TRIALS; trial++) {
        Word varied[INPUT_COUNT], result[OUTPUT_COUNT];
        for (unsigned i = 0; i < INPUT_COUNT; i++)
            varied[i].value = sim_trial_value(trial, in[i].value, in[i].poison,
                                              details->inputs[i].operand, in[(i ^ 2) & 3].value);
        compute(step->inst.op, varied, result);
        for (unsigned i = 0; i < OUTPUT_COUNT; i++) {
            out[i].poison |= out[i].value ^ result[i].value;
            out[i].computed = computed;
        }
    }
}

static inline void write_result(Wave *wave, AmdOperand destination, ScalarOperand kind,
                                unsigned index, Word word)
{
    bool saves = kind == OPERAND_SAVE || kind == OPERAND_SAVE64;
    if (destination != AMD_NULL)
        wave_set_sgpr(wave, destination + index, saves ? wave->sgprs[AMD_EXEC + index] : word);
    if (saves || kind == OPERAND_EXEC || kind == OPERAND_EXEC64)
        wave_set_sgpr(wave, AMD_EXEC + index, word);
}

static Step *run_scalar(Wave *wave, Step *step)
{
    const ScalarDetails *details = step->details;
    Word in[INPUT_COUNT], out[OUTPUT_COUNT];
    uint32_t poison = 0;
    for (unsigned i = 0; i < INPUT_COUNT; i++) {
        in[i] = wave_read_scalar(wave, details->inputs[i]);
        poison |= in[i].poison;
    }
    compute(step->inst.op, in, out);
    if (UNLIKELY(poison))
        spread_poison(step, in, out);

    ScalarOperand result = semantics[step->inst.op].result;
    if (result != OPERAND_NONE)
        write_result(wave, step->inst.dst[0], result, 0, out[0]);
    if (result >= OPERAND_U64)
        write_result(wave, step->inst.dst[0], result, 1, out[1]);
    wave->sgprs[AMD_SCC] = out[OUTPUT_SCC];
    return step_next(wave, step);
}

static void prepare_source(StepBuilder *builder, unsigned index, ScalarOperand kind,
                           WordSource words[2])
{
    const AmdInst *inst = builder->inst;
    ValueType type = kind == OPERAND_I64 ? TYPE_I64 : kind >= OPERAND_U64 ? TYPE_U64 : TYPE_U32;
    AmdOperand operand = inst->src[index];
    if (kind == OPERAND_OLD32 || kind == OPERAND_OLD64)
        operand = inst->dst[0];
    else if (kind == OPERAND_EXEC || kind == OPERAND_EXEC64)
        operand = AMD_EXEC;
    else if (kind == OPERAND_NONE || kind == OPERAND_IK || kind == OPERAND_UK)
        operand = AMD_NULL;
    step_source(builder, inst, operand, type, BOTH_HALVES, words);
    if (kind == OPERAND_IK)
        words[0].constant = (uint32_t)(int16_t)inst->immediate;
    else if (kind == OPERAND_UK)
        words[0].constant = (uint16_t)inst->immediate;
}

bool prepare_scalar(StepBuilder *builder)
{
    ScalarSemantics op = semantics[builder->inst->op];
    if (!op.poison_effect)
        return false;
    ScalarDetails *details = ARENA_NEW(builder->arena, ScalarDetails);
    for (unsigned i = 0; i < 2; i++)
        prepare_source(builder, i, op.sources[i], &details->inputs[2 * i]);
    details->inputs[INPUT_SCC].operand = AMD_SCC;
    if (op.result != OPERAND_NONE)
        step_use(builder, builder->inst->dst[0], op.result >= OPERAND_U64 ? 2 : 1, BOTH_HALVES,
                 USE_WRITE);
    builder->step->details = details;
    builder->step->run = run_scalar;
    return true;
}
