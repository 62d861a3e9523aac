/* Understands a vector memory instruction from its mnemonic, whose words say all that it does:
 * ds_load_2addr_stride64_b32, global_load_d16_hi_i8, flat_atomic_cmpswap_b64. */
#include "amd/sim/memory_ops.h"
#include "amd/sim/scoreboard.h"

#include <stdlib.h>

typedef struct Mnemonic {
    MemoryDetails access;
    unsigned stride;
    bool has_verb;
} Mnemonic;

static bool is_word(const char *word, size_t length, const char *wanted)
{
    return strlen(wanted) == length && !memcmp(word, wanted, length);
}

static bool read_atomic_verb(Mnemonic *mnemonic, const char *word, size_t length)
{
    static const struct {
        char name[10];
        uint8_t op;
    } verbs[] = {{"add", ATOMIC_ADD},         {"sub", ATOMIC_SUB},
                 {"rsub", ATOMIC_RSUB},       {"csub", ATOMIC_CSUB},
                 {"inc", ATOMIC_INC},         {"dec", ATOMIC_DEC},
                 {"min", ATOMIC_MIN},         {"max", ATOMIC_MAX},
                 {"and", ATOMIC_AND},         {"or", ATOMIC_OR},
                 {"xor", ATOMIC_XOR},         {"mskor", ATOMIC_MSKOR},
                 {"swap", ATOMIC_SWAP},       {"storexchg", ATOMIC_SWAP},
                 {"cmpswap", ATOMIC_CMPSWAP}, {"cmpstore", ATOMIC_CMPSWAP},
                 {"cmpst", ATOMIC_CMPSWAP}};
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        if (is_word(word, length, verbs[i].name)) {
            mnemonic->access.kind = ACCESS_ATOMIC;
            mnemonic->access.atomic = verbs[i].op;
            return mnemonic->has_verb = true;
        }
    }
    return false;
}

static bool read_word(Mnemonic *mnemonic, const char *word, size_t length)
{
    MemoryDetails *access = &mnemonic->access;
    if (is_word(word, length, "load") || is_word(word, length, "store")) {
        access->kind = *word == 'l' ? ACCESS_LOAD : ACCESS_STORE;
        mnemonic->has_verb = true;
    } else if (is_word(word, length, "d16") || is_word(word, length, "hi")) {
        access->halves = *word == 'd' ? LOW_HALF : HIGH_HALF;
    } else if (is_word(word, length, "2addr")) {
        access->part_count = 2;
    } else if (is_word(word, length, "stride64")) {
        mnemonic->stride = 64;
    } else if (strchr("buif", *word) && word[1] >= '1' && word[1] <= '9') {
        access->bytes = strtoul(word + 1, NULL, 10) / 8;
        access->is_signed = *word == 'i';
        access->is_float = *word == 'f';
    } else {
        return is_word(word, length, "atomic") || is_word(word, length, "rtn") ||
               read_atomic_verb(mnemonic, word, length);
    }
    return true;
}

static bool read_mnemonic(const AmdInst *inst, MemoryDetails *access)
{
    Mnemonic mnemonic = {.access = {.halves = BOTH_HALVES, .part_count = 1}, .stride = 1};
    for (const char *word = amd_ops[inst->op].name; (word = strchr(word, '_'));) {
        word++;
        if (!read_word(&mnemonic, word, strcspn(word, "_")))
            return false;
    }
    *access = mnemonic.access;
    access->words = (access->bytes + 3) / 4;
    access->offsets[0] = inst->immediate;
    for (unsigned i = 0; i < 2 && access->part_count == 2; i++)
        access->offsets[i] = (inst->immediate >> (8 * i) & 0xff) * access->bytes * mnemonic.stride;
    if (access->kind == ACCESS_STORE && access->bytes < 4 && access->halves == BOTH_HALVES)
        access->halves = LOW_HALF;
    return mnemonic.has_verb && access->bytes &&
           (access->kind != ACCESS_ATOMIC || access->part_count == 1);
}

static void use_address(StepBuilder *builder, MemoryDetails *access)
{
    const AmdInst *inst = builder->inst;
    bool has_base = inst->encoding == AMD_GLOBAL && inst->src[2] != AMD_NO_OPERAND;
    bool is_wide = inst->encoding == AMD_FLAT || (inst->encoding == AMD_GLOBAL && !has_base);
    step_use(builder, inst->src[0], is_wide ? 2 : 1, BOTH_HALVES, USE_READ);
    if (inst->encoding == AMD_MUBUF) {
        WordSource offset[2];
        step_use(builder, inst->src[2], 4, BOTH_HALVES, USE_READ);
        step_source(builder, inst, inst->src[3], TYPE_U32, BOTH_HALVES, offset);
        access->buffer_offset = offset[0];
    } else if (inst->encoding != AMD_DS) {
        step_use(builder, inst->src[2], has_base ? 2 : 1, BOTH_HALVES, USE_READ);
    }
}

static void use_data(StepBuilder *builder, MemoryDetails *access)
{
    const AmdInst *inst = builder->inst;
    bool is_lds = inst->encoding == AMD_DS;
    access->data[0] = inst->src[1];
    access->data[1] = is_lds ? inst->src[2] : AMD_NO_OPERAND;
    if (!is_lds && access->kind == ACCESS_ATOMIC && access->atomic == ATOMIC_CMPSWAP)
        access->data[1] = inst->src[1] + access->words;
    if (is_lds && builder->model->is_gcn && access->atomic == ATOMIC_CMPSWAP)
        SWAP(AmdOperand, access->data[0], access->data[1]); /* there the comparand comes first */
    for (unsigned i = 0; i < 2; i++)
        step_use(builder, access->data[i], access->words, access->halves, USE_READ);
    /* A flat load may come back by either path, so it keeps order with neither. */
    UseKind kind = is_lds ? USE_LDS_RESULT : inst->encoding == AMD_FLAT ? USE_WRITE : USE_VM_RESULT;
    access->spoils_other_half = builder->model->may_use_ecc;
    step_use(builder, inst->dst[0], access->words * access->part_count,
             access->spoils_other_half ? BOTH_HALVES : access->halves, kind);
}

static Step *run_invalidate(Wave *wave, Step *step)
{
    if (step->inst.op == AMD_BUFFER_GL0_INV)
        wave->scoreboard.cache_invalidated_in_phase = wave->group->stores.phase;
    scoreboard_drain_valu(&wave->scoreboard);
    return step_next(wave, step);
}

bool prepare_memory(StepBuilder *builder)
{
    const AmdInst *inst = builder->inst;
    Step *step = builder->step;
    if (inst->op == AMD_BUFFER_GL0_INV || inst->op == AMD_BUFFER_GL1_INV ||
        inst->op == AMD_BUFFER_WBINVL1 || inst->op == AMD_BUFFER_WBINVL1_VOL) {
        step->run = run_invalidate;
        return true;
    }
    MemoryDetails *access = ARENA_NEW(builder->arena, MemoryDetails);
    if ((inst->encoding == AMD_MUBUF && !builder->model->is_gcn) ||
        (inst->flags & (AMD_GDS | AMD_IDXEN)) || !read_mnemonic(inst, access))
        return false;
    use_address(builder, access);
    use_data(builder, access);
    /* The LDS and the L0 cache each move one word a lane in a cycle. */
    step->cycles = access->words * access->part_count;
    step->details = access;
    step->run = run_memory;
    return true;
}
