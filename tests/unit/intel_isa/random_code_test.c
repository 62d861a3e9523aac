/* Random programs get their scoreboard, and then a thread of two lanes walks random paths through
 * them. As on fused EUs it may go on with no lane on, and then ignores what is masked, waits and
 * all. No instruction may touch a word before the wait that it needs. */
#include "intel/isa/message.h"
#include "unit/intel_isa/fixture.h"

#define PROGRAMS 1500
#define WALKS 12
#define MOST_STEPS 1500
#define MOST_DEPTH 4
#define REGISTERS 24
#define WORDS (REGISTERS * 8)
#define PIPELINE_DEPTH 10

typedef struct Maker {
    IntelCode code;
    uint64_t seed;
    unsigned registers;
} Maker;

static int32_t append(Maker *maker, IntelInst inst)
{
    ARRAY_PUSH(maker->code.arena, &maker->code.insts, (IntelCodeInst){.inst = inst});
    return (int32_t)maker->code.insts.count - 1;
}

static IntelOperand random_register(Maker *maker, unsigned lanes)
{
    return (IntelOperand){.file = INTEL_GRF,
                          .reg = (uint8_t)random_below(&maker->seed, maker->registers),
                          .byte = (int16_t)(lanes == 1 ? 4 * random_below(&maker->seed, 2) : 0),
                          .vertical = lanes > 1,
                          .width = 1,
                          .horizontal = 1};
}

static void append_work(Maker *maker)
{
    static const uint8_t ops[] = {INTEL_MOV, INTEL_MOV, INTEL_MOV, INTEL_MATH, INTEL_SEND};
    IntelInst inst = {.op = ops[random_below(&maker->seed, COUNT_OF(ops))],
                      .function = INTEL_MATH_INV};
    inst.flags = random_below(&maker->seed, 3) ? 0 : INTEL_NO_MASK;
    inst.lanes = inst.flags && inst.op != INTEL_SEND ? 1 : 8;
    inst.dst = random_register(maker, inst.lanes);
    inst.src[0] = random_register(maker, inst.lanes);
    if (inst.op == INTEL_SEND)
        intel_describe_message(maker->code.chip, &inst,
                               (IntelMessage){INTEL_READ_WORDS, INTEL_SURFACE_SLM, 1, 0});
    append(maker, inst);
}

static int32_t append_branch(Maker *maker, IntelOp op, int32_t target)
{
    return append(maker, (IntelInst){.op = op,
                                     .lanes = 8,
                                     .predicate = op != INTEL_ELSE && op != INTEL_ENDIF,
                                     .flags = op == INTEL_JMPI ? INTEL_NO_MASK : 0,
                                     .jip = target});
}

static void aim(const Maker *maker, int32_t branch, int32_t jip, int32_t uip)
{
    maker->code.insts.items[branch].inst.jip = jip;
    maker->code.insts.items[branch].inst.uip = uip;
}

static void append_sequence(Maker *maker, unsigned depth);

static void append_structure(Maker *maker, unsigned depth)
{
    static const uint8_t openers[] = {INTEL_IF, INTEL_IF, INTEL_BREAK, INTEL_JMPI};
    IntelOp op = (IntelOp)openers[random_below(&maker->seed, COUNT_OF(openers))];
    int32_t start = (int32_t)maker->code.insts.count;
    append_sequence(maker, depth);
    int32_t opener = append_branch(maker, op, start), middle = 0;
    append_sequence(maker, depth);
    if (op == INTEL_IF && random_below(&maker->seed, 2)) {
        middle = append_branch(maker, INTEL_ELSE, 0);
        append_sequence(maker, depth);
    }
    int32_t end = (int32_t)maker->code.insts.count;
    if (op != INTEL_JMPI)
        append_branch(maker, op == INTEL_IF ? INTEL_ENDIF : INTEL_WHILE,
                      op == INTEL_IF ? end + 1 : start);
    if (op != INTEL_JMPI || random_below(&maker->seed, 2))
        aim(maker, opener, middle ? middle + 1 : end, end);
    if (middle)
        aim(maker, middle, end, end);
}

static void append_sequence(Maker *maker, unsigned depth)
{
    append_work(maker);
    for (unsigned count = random_below(&maker->seed, depth ? 6 : 60); count--;) {
        if (depth < MOST_DEPTH && !random_below(&maker->seed, 6))
            append_structure(maker, depth + 1);
        else
            append_work(maker);
    }
}

typedef struct Word {
    uint32_t written, read;    /* the numbers of the in-order instructions that last did */
    unsigned writers, readers; /* tokens */
} Word;

typedef struct Walk {
    Word words[WORDS];
    uint32_t issued, settled;
    unsigned mask;
} Walk;

static void await(Walk *walk, unsigned tokens, bool results)
{
    for (Word *word = walk->words; word < walk->words + WORDS; word++) {
        word->readers &= ~tokens;
        word->writers &= results ? ~tokens : ~0u;
    }
}

static void touch(Walk *walk, const IntelInst *inst, const IntelOperand *operand, bool is_checking)
{
    bool writes = operand == &inst->dst, is_late = intel_is_out_of_order(inst);
    unsigned first = operand->reg * 8u + (unsigned)operand->byte / 4;
    for (unsigned i = 0; operand->file == INTEL_GRF && first < WORDS &&
                         i < (inst->op == INTEL_CSEL ? 2 : inst->lanes);
         i++) {
        Word *word = &walk->words[first + i];
        if (is_checking) {
            assert_false(word->writers || (writes && word->readers));
            assert_false((!writes || is_late) && word->written > walk->settled);
            assert_false(writes && is_late && word->read > walk->settled);
        } else if (is_late) {
            *(writes ? &word->writers : &word->readers) |= 1u << inst->token;
        } else {
            *(writes ? &word->written : &word->read) = walk->issued + 1;
        }
    }
}

static void execute(Walk *walk, const IntelInst *inst)
{
    walk->settled =
        MAX(walk->settled, walk->issued - (inst->distance ? inst->distance - 1u : PIPELINE_DEPTH));
    if (inst->token_use)
        await(walk, 1u << inst->token, inst->token_use != INTEL_AWAITS_SOURCES);
    if (inst->op == INTEL_SYNC && inst->function)
        await(walk, inst->src[0].bits, inst->function == INTEL_SYNC_ALLWR);
    for (unsigned step = 0; step < 4; step++)
        touch(walk, inst, step % 2 ? &inst->dst : inst->src, step < 2);
}

/* `parked` has the lanes that wait at each instruction. Returns where the thread goes on. */
static uint32_t branch(Walk *walk, const IntelInst *inst, uint32_t index, uint8_t *parked,
                       uint64_t *seed)
{
    unsigned leaving = walk->mask & (inst->op == INTEL_ELSE ? 3 : random_below(seed, 4));
    bool is_dragged = !random_below(seed, 3);
    if (inst->op == INTEL_ENDIF || inst->op == INTEL_JMPI)
        return is_dragged ? (uint32_t)inst->jip : index + 1;
    walk->mask &= ~leaving;
    if (inst->op == INTEL_WHILE) {
        parked[index + 1] |= leaving;
        return walk->mask || is_dragged ? (uint32_t)inst->jip : index + 1;
    }
    parked[inst->jip + (inst->op == INTEL_BREAK)] |= leaving;
    return walk->mask || parked[index + 1] || is_dragged ? index + 1 : (uint32_t)inst->jip;
}

static void walk_through(const IntelCode *code, uint64_t *seed)
{
    Walk walk = {.issued = PIPELINE_DEPTH, .mask = 3};
    uint8_t *parked = ARENA_ZEROED(code->arena, uint8_t, code->insts.count);
    for (uint32_t index = 0, steps = 0; index < code->insts.count && steps < MOST_STEPS; steps++) {
        const IntelInst *inst = &code->insts.items[index].inst;
        walk.mask |= parked[index];
        parked[index] = 0;
        if (walk.mask || inst->flags & INTEL_NO_MASK)
            execute(&walk, inst);
        walk.issued += !intel_is_out_of_order(inst) && inst->op != INTEL_SYNC;
        index = intel_is_branch(inst) ? branch(&walk, inst, index, parked, seed) : index + 1;
    }
}

static void no_path_lacks_a_wait(void **state)
{
    Job *job = ((Arena *)*state)->job;
    uint64_t seed = 1;
    for (unsigned program = 0; program < PROGRAMS; program++) {
        Maker maker = {
            {arena_create(job), chip_of(INTEL_XE_LP), {0}}, seed, 3 + program % (REGISTERS - 2)};
        append_sequence(&maker, 0);
        append(&maker,
               (IntelInst){.op = INTEL_SEND, .lanes = 8, .flags = INTEL_EOT | INTEL_NO_MASK});
        intel_resolve_dependencies(&maker.code, program % 16 == 0);
        seed = maker.seed;
        for (unsigned i = 0; i < WALKS; i++)
            walk_through(&maker.code, &seed);
        arena_destroy(maker.code.arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(no_path_lacks_a_wait)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
