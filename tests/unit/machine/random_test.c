/* Properties, on seeded random input: the checker accepts whatever the allocator makes, within the
 * limits; and an ordered parallel copy moves what it should. */
#include "unit/test.h"

#include "machine/parallel_copy.h"
#include "toy.h"

#define PROGRAMS 1500
#define MAX_VISIBLE 4096

typedef struct Generator {
    Toy toy;
    uint64_t state;
    unsigned reach;                   /* how far back a use looks, which sets the pressure */
    MachOperand visible[MAX_VISIBLE]; /* the values that dominate the current point */
    unsigned visible_count;
} Generator;

static unsigned below(uint64_t *state, unsigned bound)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (unsigned)(*state >> 33) % bound;
}

static unsigned pick(Generator *generator, unsigned bound)
{
    return below(&generator->state, bound);
}

static unsigned any_class(Generator *generator)
{
    static const unsigned classes[] = {TOY_LANE, TOY_LANE, TOY_UNIFORM, TOY_UNIFORM, TOY_FLAG};
    return classes[pick(generator, COUNT_OF(classes))];
}

static MachOperand fresh(Generator *generator, unsigned class_id)
{
    MachOperand value = mach_new_value(generator->toy.function, class_id);
    assert_true(generator->visible_count < MAX_VISIBLE);
    return generator->visible[generator->visible_count++] = value;
}

static MachOperand existing(Generator *generator, unsigned class_id)
{
    unsigned at =
        generator->visible_count - pick(generator, MIN(generator->reach, generator->visible_count));
    while (at--)
        if (mach_class_of(generator->toy.function, generator->visible[at].value) == class_id)
            return generator->visible[at];
    return generator->visible[class_id == TOY_FLAG ? 0 : class_id == TOY_UNIFORM ? 1 : 2];
}

static unsigned add_window(Generator *generator, MachOperand *out, bool is_def, unsigned class_id)
{
    unsigned size = class_id == TOY_FLAG || pick(generator, 2) ? 1 : 2 + pick(generator, 3);
    if (class_id == TOY_UNIFORM && size == 3)
        size = 2;
    for (unsigned i = 0; i < size; i++)
        out[i] = mach_with(is_def ? fresh(generator, class_id) : existing(generator, class_id),
                           i ? MACH_FOLLOWS : 0);
    return size;
}

static void add_ordinary(Generator *generator)
{
    MachOperand uses[12], defs[4];
    unsigned use_count = 0, def_class = any_class(generator);
    for (unsigned windows = pick(generator, 3), has_flag = def_class == TOY_FLAG; windows--;) {
        unsigned class_id = any_class(generator);
        if (class_id != TOY_FLAG || !has_flag++)
            use_count += add_window(generator, uses + use_count, false, class_id);
    }
    unsigned def_count = pick(generator, 4) ? add_window(generator, defs, true, def_class) : 0;
    unsigned oddity = pick(generator, 12);
    for (unsigned i = 0; oddity == 0 && i < use_count; i++)
        uses[i].constraints |= MACH_LATE_KILL;
    bool first_is_ours =
        use_count && mach_class_of(generator->toy.function, uses[0].value) == def_class;
    if (oddity == 1 && def_count == 1 && first_is_ours &&
        mach_window_size(uses, uses + use_count) == 1)
        uses[0].constraints |= MACH_TIED;
    if (oddity == 2 && first_is_ours && def_class != TOY_FLAG)
        uses[0].constraints |= MACH_RANGED;

    MachInst *inst = toy_inst(&generator->toy, def_count, use_count);
    memcpy(inst->operands, defs, def_count * sizeof *defs);
    memcpy(mach_uses(inst), uses, use_count * sizeof *uses);
    if (oddity > 8) {
        inst->flags = 0;
        inst->latency = (uint8_t)(oddity * 3);
    }
}

/* Two arguments and a result in fixed registers, and four more that it clobbers. */
static void add_call(Generator *generator)
{
    MachInst *call = toy_inst(&generator->toy, 5, 2);
    mach_uses(call)[0] = mach_at(existing(generator, TOY_LANE), MACH_FIXED, 0);
    mach_uses(call)[1] = mach_with(existing(generator, TOY_LANE), MACH_FOLLOWS);
    call->operands[0] = mach_at(fresh(generator, TOY_LANE), MACH_FIXED, 0);
    for (unsigned i = 1; i < 5; i++)
        call->operands[i] =
            mach_with(mach_new_value(generator->toy.function, TOY_LANE), MACH_FOLLOWS);
}

static void add_constant(Generator *generator)
{
    MachOperand value = fresh(generator, pick(generator, 2) ? TOY_LANE : TOY_UNIFORM);
    *toy_inst(&generator->toy, 0, 0) =
        mach_copy(generator->toy.function, value, mach_constant(7), NO_LOC);
}

static MachOperand phi_source(Generator *generator, unsigned class_id)
{
    switch (pick(generator, 8)) {
    case 0:
        return mach_undef();
    case 1:
        return mach_constant(1);
    case 2:
        return existing(generator, class_id == TOY_LANE ? TOY_UNIFORM : class_id);
    default:
        return existing(generator, class_id);
    }
}

static void add_region(Generator *generator, unsigned depth);

#define MAX_PHIS 30

static void add_if(Generator *generator, unsigned depth, bool divergent)
{
    Toy *toy = &generator->toy;
    unsigned count = pick(generator, MAX_PHIS), visible = generator->visible_count,
             classes[MAX_PHIS];
    MachOperand sources[2][MAX_PHIS];
    for (unsigned i = 0; i < count; i++)
        classes[i] = any_class(generator);

    ToyIf shape = toy_if(toy);
    for (unsigned arm = 0; arm < 2; arm++) {
        add_region(generator, depth + 1);
        for (unsigned i = 0; i < count; i++)
            sources[arm][i] = phi_source(generator, classes[i]);
        generator->visible_count = visible;
        if (divergent) {
            (arm ? toy_end_if : toy_else)(toy, &shape);
        } else {
            *(arm ? &shape.second_end : &shape.first_end) = toy->block;
            MachBlockId pred = arm ? shape.first_end : shape.branch;
            toy_block(toy, pred, pred);
        }
    }
    for (MachCfg cfg = 0; !divergent && cfg < MACH_CFG_COUNT; cfg++)
        mach_add_edge(toy->function, cfg, shape.second_end, toy->block);
    for (unsigned i = 0; i < count; i++)
        mach_add_phi(toy->function, toy->block,
                     divergent || classes[i] == TOY_LANE ? MACH_LOGICAL : MACH_PHYSICAL,
                     fresh(generator, classes[i]), sources[0][i], sources[1][i]);
}

static void add_loop(Generator *generator, unsigned depth, bool divergent)
{
    Toy *toy = &generator->toy;
    MachBlockId header = toy_block(toy, toy->block, toy->block);
    unsigned count = pick(generator, MAX_PHIS), classes[MAX_PHIS];
    MachOperand sources[MAX_PHIS];
    for (unsigned i = 0; i < count; i++) {
        classes[i] = any_class(generator);
        sources[i] = phi_source(generator, classes[i]);
    }
    for (unsigned i = 0; i < count; i++)
        mach_add_phi(toy->function, header, classes[i] == TOY_LANE ? MACH_LOGICAL : MACH_PHYSICAL,
                     fresh(generator, classes[i]), sources[i], mach_undef());
    add_region(generator, depth + 1);
    for (unsigned i = 0; i < count; i++)
        mach_block(toy->function, header)->phis.items[i].operands[2] =
            phi_source(generator, classes[i]);

    MachBlockId latch = toy->block, back = toy_block(toy, latch, latch);
    for (MachCfg cfg = 0; cfg < MACH_CFG_COUNT; cfg++)
        mach_add_edge(toy->function, cfg, back, header);
    toy_block(toy, latch, divergent ? toy_block(toy, TOY_NONE, latch) : latch);
}

static void add_region(Generator *generator, unsigned depth)
{
    for (unsigned steps = pick(generator, depth ? 12 : 60); steps--;) {
        unsigned kind = pick(generator, 24);
        if (kind < 2 && depth < 3)
            add_if(generator, depth, kind);
        else if (kind < 4 && depth < 3)
            add_loop(generator, depth, kind % 2);
        else if (kind == 4)
            add_call(generator);
        else if (kind == 5)
            add_constant(generator);
        else
            add_ordinary(generator);
    }
}

static void allocations_pass_the_checker(void **state)
{
    static Generator generator;
    MachDemand spilled = {0};
    (void)state;
    for (unsigned seed = 0; seed < PROGRAMS; seed++) {
        Toy *toy = &generator.toy;
        generator.state = seed;
        generator.reach = 4 + pick(&generator, 150);
        unsigned limit = 20 + pick(&generator, 3) * pick(&generator, 20);
        toy_start(toy, limit);
        generator.visible[0] = toy_define(toy, TOY_FLAG);
        generator.visible[1] = toy_define(toy, TOY_UNIFORM);
        generator.visible[2] = toy_define(toy, TOY_LANE);
        generator.visible_count = 3;
        add_region(&generator, 0);
        if (!toy_allocate(toy))
            fail_msg("seed %u: %s", seed, diagnostics_text(&toy->job.diagnostics));
        assert_true(toy->function->used.of[TOY_LANE] + toy->function->set_aside.of[TOY_LANE] <=
                    limit);
        mach_raise(&spilled, &toy->function->spilled);
        toy_finish(toy);
    }
    assert_true(spilled.of[TOY_FLAG] && spilled.of[TOY_UNIFORM] && spilled.of[TOY_LANE]);
}

#define COPY_REGS 6

static uint32_t *cell(uint32_t contents[2][COPY_REGS], const Toy *toy, MachOperand operand)
{
    return &contents[mach_class_of(toy->function, operand.value) == TOY_LANE][operand.reg];
}

static void parallel_copies_move_everything_at_once(void **state)
{
    Toy toy;
    (void)state;
    toy_start(&toy, 20);
    MachOperand of_class[] = {toy_define(&toy, TOY_UNIFORM), toy_define(&toy, TOY_LANE)};
    CopyOrderer orderer = copy_orderer_create(toy.function, toy.function->arena);
    for (uint64_t seed = 0; seed < 20000; seed++) {
        uint64_t random = seed;
        uint32_t contents[2][COPY_REGS], expected[2][COPY_REGS];
        MachInst copy = mach_inst(toy.function, MACH_MOVES, 2 * COPY_REGS, 2 * COPY_REGS);
        for (unsigned i = 0; i < 2 * COPY_REGS; i++) {
            unsigned from = below(&random, 2 * COPY_REGS + 1);
            copy.operands[i] = mach_at(of_class[i / COPY_REGS], 0, i % COPY_REGS);
            mach_uses(&copy)[i] = from == 2 * COPY_REGS
                                      ? mach_constant(from)
                                      : mach_at(of_class[from / COPY_REGS], 0, from % COPY_REGS);
            *cell(contents, &toy, copy.operands[i]) = i;
            *cell(expected, &toy, copy.operands[i]) = from;
        }
        copy_orderer_order(&orderer, &copy);
        ARRAY_FOREACH (CopyStep, step, &orderer.steps) {
            uint32_t *to = cell(contents, &toy, step->to);
            uint32_t *from = step->from.kind == MACH_VALUE ? cell(contents, &toy, step->from)
                                                           : &step->from.value;
            if (step->exchange)
                SWAP(uint32_t, *to, *from);
            else
                *to = *from;
        }
        assert_memory_equal(contents, expected, sizeof contents);
    }
    toy_finish(&toy);
}

/* A word takes the place of a boolean, which goes to the flag, whose boolean replaces the word. */
static void no_word_passes_through_a_flag(void **state)
{
    Toy toy;
    (void)state;
    toy_start(&toy, 20);
    MachOperand word = toy_define(&toy, TOY_LANE), flag = toy_define(&toy, TOY_FLAG);
    MachOperand places[] = {mach_at(word, 0, 0), mach_at(flag, 0, 0), mach_at(word, 0, 1)};
    MachInst copy = mach_inst(toy.function, MACH_MOVES, 3, 3);
    for (unsigned i = 0; i < 3; i++) {
        copy.operands[i] = places[i];
        mach_uses(&copy)[i] = places[(i + 1) % 3];
    }
    CopyOrderer orderer = copy_orderer_create(toy.function, toy.function->arena);
    copy_orderer_order(&orderer, &copy);
    assert_int_equal(orderer.steps.count, 2);
    assert_true(mach_same(orderer.steps.items[0].to, flag));
    assert_true(mach_same(orderer.steps.items[1].to, word) &&
                mach_same(orderer.steps.items[1].from, word));
    toy_finish(&toy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(allocations_pass_the_checker),
        cmocka_unit_test(parallel_copies_move_everything_at_once),
        cmocka_unit_test(no_word_passes_through_a_flag),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
