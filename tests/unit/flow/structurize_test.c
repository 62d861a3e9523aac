#include "base/buffer.h"
#include "ir/validate.h"
#include "opt/share_phis.h"
#include "unit/flow/support.h"

#include <limits.h>

/* A kernel's start: per-lane conditions %a to %d, the lane's %id, and %row to store at. */
#define START                                                                             \
    "kernel @k(b64 %out global) {\n entry:\n"                                             \
    "%local = system b32 local_id.x\n %group = system b32 group_id.x\n"                   \
    "%id = add b32 %local, %group\n %bytes = mul b32 %id, 32\n %wide = zext b64 %bytes\n" \
    "%row = ptradd b64 %out, %wide\n %bit = and b32 %id, 1\n %a = eq b32 %bit, 0\n"       \
    "%b = ult b32 %id, 5\n %c = ult b32 1, %id\n %d = ne b32 %id, 6\n"
#define STORE(value) "store b32 global %row, " value "\n"

static WaveRun structurize_and_compare(IrFunction *kernel)
{
    WaveMemory expected = interpret_lanes(kernel);
    unsigned stores = count_ops(kernel, IR_STORE), products = count_ops(kernel, IR_MUL);
    const StructureBlock *structure = structurize_checked(kernel);
    assert_int_equal(count_ops(kernel, IR_STORE), stores);
    assert_int_equal(count_ops(kernel, IR_MUL), products);
    WaveMemory interpreted = interpret_lanes(kernel);
    assert_memory_equal(&interpreted, &expected, sizeof expected);

    Divergence divergence = divergence_analyse(
        kernel, structure, (DivergenceRules){.subgroup_width = WAVE_LANES}, kernel->arena);
    WaveRun run = run_wave(kernel, structure, &divergence);
    assert_memory_equal(&run.memory, &expected, sizeof expected);

    opt_share_phis(kernel, (DivergenceRules){.subgroup_width = WAVE_LANES});
    ir_validate_function(kernel, "sharing phis");
    structure = structure_describe(kernel, kernel->arena);
    Divergence shared = divergence_analyse(
        kernel, structure, (DivergenceRules){.subgroup_width = WAVE_LANES}, kernel->arena);
    IR_FOREACH_BLOCK (block, kernel)
        IR_FOREACH_INST (value, kernel, block)
            assert_true(!is_divergent(&shared, value) || is_divergent(&divergence, value));
    run = run_wave(kernel, structure, &shared);
    assert_memory_equal(&run.memory, &expected, sizeof expected);
    return run;
}

typedef struct RandomTrial {
    uint64_t seed;
    unsigned uniform_phis;
} RandomTrial;

static void try_random_kernel(Job *job, void *data)
{
    RandomTrial *trial = data;
    unsigned blocks = 2 + trial->seed % (trial->seed % 16 ? 17 : 90);
    IrFunction *kernel = random_kernel(job, trial->seed, blocks, trial->seed % 5 == 0);
    ir_validate_function(kernel, "generation");
    trial->uniform_phis += structurize_and_compare(kernel).uniform_phis;

    /* What is structured already gets no guard. */
    unsigned branches = count_ops(kernel, IR_BRANCH), phis = count_ops(kernel, IR_PHI);
    structurize_and_compare(kernel);
    assert_in_range(count_ops(kernel, IR_BRANCH), 0, branches);
    assert_in_range(count_ops(kernel, IR_PHI), 0, phis);
}

static void random_graphs_keep_their_results(void **state)
{
    (void)state;
    RandomTrial trial = {0};
    for (trial.seed = 1; trial.seed <= 4000; trial.seed++)
        run_job(try_random_kernel, &trial);
    assert_in_range(trial.uniform_phis, 1000, UINT_MAX);
}

typedef struct Shape {
    const char *name, *text;
    unsigned branches, phis, barriers;
} Shape;

static const Shape shapes[] = {
    {"if and else",
     START "branch %a, t, e\n t:\n %x = add b32 %id, 1\n jump j\n e:\n %y = add b32 %id, 2\n"
           "jump j\n j:\n %r = phi b32 t: %x, e: %y\n" STORE("%r") "return\n}\n",
     1, 1, 0},
    {"early returns nest",
     START "branch %d, one, end\n one:\n" STORE("1") "branch %b, two, end\n two:\n" STORE(
         "2") "branch %a, three, gone\n three:\n" STORE("3") "jump end\n gone:\n return\n"
                                                             "end:\n return\n}\n",
     4, 2, 0},
    {"a chain of conditions with one else has one guard",
     START "branch %a, second, e\n second:\n %p = ult b32 %id, 7\n branch %p, third, e\n"
           "third:\n %q = ne b32 %id, 2\n branch %q, t, e\n t:\n" STORE(
               "1") "jump j\n"
                    "e:\n" STORE("2") "jump j\n j:\n return\n}\n",
     4, 2, 0},
    {"two followers become an if and its else",
     START "branch %a, l, r\n l:\n %p = ult b32 %id, 3\n branch %p, t, e\n"
           "r:\n %q = ult b32 %id, 6\n branch %q, t, e\n t:\n" STORE(
               "1") "jump j\n"
                    "e:\n" STORE("2") "jump j\n j:\n return\n}\n",
     2, 1, 0},
    {"a loop tested at its end needs no if",
     START "jump h\n h:\n %i = phi b32 entry: 0, h: %n\n %n = add b32 %i, 1\n"
           "%more = ult b32 %n, %id\n branch %more, h, x\n x:\n" STORE("%n") "return\n}\n",
     1, 2, 0},
    {"a loop tested at its start reuses the condition",
     START "jump h\n h:\n %i = phi b32 entry: 0, body: %n\n %more = ult b32 %i, %id\n"
           "branch %more, body, x\n body:\n %n = add b32 %i, 1\n jump h\n"
           "x:\n" STORE("%i") "return\n}\n",
     2, 3, 0},
    {"the block before a break stays in its arm",
     START "jump h\n h:\n %i = phi b32 entry: 0, l: %n\n %hit = eq b32 %i, %id\n"
           "branch %hit, found, l\n found:\n" STORE(
               "%i") "jump x\n l:\n %n = add b32 %i, 1\n"
                     "%more = ult b32 %n, 5\n branch %more, h, x\n x:\n return\n}\n",
     2, 3, 0},
    {"a per-lane variable goes round a loop and out of it in one phi",
     START "jump h\n h:\n %v = phi b32 entry: %id, l: %w\n %u = add b32 %v, 3\n"
           "%hit = eq b32 %u, 9\n branch %hit, x, l\n l:\n %w = add b32 %u, 1\n"
           "%more = ult b32 %w, 20\n branch %more, h, x\n x:\n %r = phi b32 h: %u, l: %w\n" STORE(
               "%r") "return\n}\n",
     2, 4, 0},
    {"a loop with no exit",
     START "%never = eq b32 %id, 99\n branch %never, h, x\n h:\n jump h\n x:\n return\n}\n", 2, 0,
     0},
    {"an extract far from its load",
     "global @g constant size=8 {\n\"01000000 02000000\"\n}\n" START
     "%never = eq b32 %id, 99\n branch %never, h, end\n h:\n %pair = load b32x2 constant @g\n"
     "branch %never, h, x\n x:\n %y = extract b32 %pair index=1\n" STORE("%y") "jump end\n"
                                                                               "end:\n return\n}\n",
     2, 1, 0},
    {"lanes meet at a barrier after a loop with two exits",
     START "jump h\n h:\n %i = phi b32 entry: 0, l: %n\n %never = eq b32 %i, 99\n"
           "branch %never, gone, l\n gone:\n return\n l:\n %n = add b32 %i, 1\n"
           "%more = ult b32 %n, %id\n branch %more, h, x\n x:\n barrier local\n return\n}\n",
     3, 4, 1},
    {"lanes meet at a barrier in a loop that shares its header",
     START "jump h\n h:\n %i = phi b32 entry: 0, h: %n, meet: 0\n"
           "%round = phi b32 entry: 0, h: %round, meet: %next\n %n = add b32 %i, 1\n"
           "%more = ult b32 %n, %id\n branch %more, h, meet\n meet:\n barrier local\n"
           "%next = add b32 %round, 1\n %again = ult b32 %next, 3\n branch %again, h, x\n"
           "x:\n" STORE("%n") "return\n}\n",
     2, 7, 3},
    {"lanes meet at a barrier in a cycle that they enter at two places",
     START "branch %a, meet, other\n meet:\n %i = phi b32 entry: 0, other: %j\n barrier local\n"
           "%n = add b32 %i, 1\n %more = ult b32 %n, 3\n branch %more, other, x\n"
           "other:\n %j = phi b32 entry: 0, meet: %n\n" STORE("%j") "jump meet\n x:\n return\n}\n",
     9, 20, 3},
};

static void check_shape(Job *job, void *data)
{
    const Shape *shape = data;
    IrFunction *kernel = parse_function(job, shape->text);
    WaveRun run = structurize_and_compare(kernel);
    unsigned branches = count_ops(kernel, IR_BRANCH), phis = count_ops(kernel, IR_PHI);
    if (branches > shape->branches || phis > shape->phis || run.barriers != shape->barriers ||
        run.partial_barriers)
        job_fail(job, NO_LOC, "%s: %u branches, %u phis, %u whole and %u partial barriers",
                 shape->name, branches, phis, run.barriers, run.partial_barriers);
}

static void common_shapes_cost_little(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        run_job(check_shape, (void *)&shapes[i]);
}

static void check_while_loop(Job *job, void *data)
{
    (void)data;
    IrFunction *kernel = parse_function(
        job, START "jump h\n h:\n %i = phi b32 entry: 0, body: %n\n"
                   "%v = phi b32 entry: %id, body: %w\n %more = ult b32 %i, %id\n"
                   "branch %more, body, x\n body:\n %n = add b32 %i, 1\n %w = add b32 %v, %i\n"
                   "jump h\n x:\n %sum = add b32 %i, %v\n" STORE("%sum") "return\n}\n");
    structurize_and_compare(kernel);
    const StructureBlock *structure = structure_describe(kernel, kernel->arena);
    Divergence divergence = divergence_analyse(
        kernel, structure, (DivergenceRules){.subgroup_width = WAVE_LANES}, kernel->arena);
    const IrValue *carried = ir_block(kernel, IR_ENTRY_BLOCK + 1)->insts.items;
    const IrValue *leaving = ir_block(kernel, kernel->blocks.count - 1)->insts.items;
    assert_false(is_divergent(&divergence, carried[0]));
    assert_int_equal(ir_inst(kernel, leaving[0])->args[0], carried[0]);
    assert_int_equal(ir_inst(kernel, leaving[1])->args[0], ir_inst(kernel, carried[1])->args[1]);
}

static void a_while_loop_keeps_its_counter_uniform_and_its_sum_in_one_register(void **state)
{
    (void)state;
    run_job(check_while_loop, NULL);
}

/* Exit N goes to label N, and the labels fall through forwards or backwards. */
static void check_ladder(Job *job, void *data)
{
    enum {
        RUNGS = 1000
    };
    int step = *(const int *)data;
    Buffer text = {.arena = arena_create(job)};
    buffer_puts(&text, START "jump test0\n");
    for (int i = 0; i < RUNGS; i++) {
        buffer_printf(&text, "test%d:\n %%c%d = eq b32 %%id, %d\n branch %%c%d, label%d, test%d\n",
                      i, i, i / 100, i, i + 1, i + 1);
        buffer_printf(&text, "label%d:\n store b32 global %%row, %d\n jump label%d\n", i + 1, i,
                      i + 1 + step);
    }
    buffer_printf(&text, "test%d:\n jump label%d\n", RUNGS, step > 0 ? RUNGS + 1 : RUNGS);
    buffer_printf(&text, "label%d:\n return\n}\n", step > 0 ? RUNGS + 1 : 0);
    IrFunction *kernel = parse_function(job, buffer_string(&text));
    WaveMemory expected = interpret_lanes(kernel);
    structurize_checked(kernel);
    WaveMemory found = interpret_lanes(kernel);
    assert_memory_equal(&found, &expected, sizeof expected);
    assert_in_range(count_ops(kernel, IR_PHI), 0, step > 0 ? 2 * RUNGS + 20 : 0);
}

static void long_ladders_get_a_linear_number_of_phis(void **state)
{
    (void)state;
    run_job(check_ladder, &(int){-1});
    run_job(check_ladder, &(int){1});
}

/* A chain that runs both ways and is entered at both ends has a cycle inside each cycle. */
static void check_tangle(Job *job, void *data)
{
    (void)data;
    enum {
        LINKS = 200
    };
    Buffer text = {.arena = arena_create(job)};
    buffer_printf(&text, "%sbranch %%a, link0, link%d\n", START, LINKS);
    for (int i = 0; i <= LINKS; i++)
        buffer_printf(&text,
                      "link%d:\n %%old%d = load b32 global %%row\n %%new%d = add b32 %%old%d, 1\n"
                      "store b32 global %%row, %%new%d\n %%c%d = ult b32 %%new%d, %%bytes\n"
                      "branch %%c%d, link%d, link%d\n",
                      i, i, i, i, i, i, i, i, MAX(i - 1, 0), i + 1);
    buffer_printf(&text, "link%d:\n return\n}\n", LINKS + 1);
    IrFunction *kernel = parse_function(job, buffer_string(&text));
    WaveMemory expected = interpret_lanes(kernel);
    const StructureBlock *structure = structurize_checked(kernel);
    WaveMemory found = interpret_lanes(kernel);
    assert_memory_equal(&found, &expected, sizeof expected);
    unsigned loops = 0;
    IR_FOREACH_BLOCK (block, kernel)
        loops += structure[block].role == STRUCTURE_LATCH;
    assert_in_range(loops, 1, 5);
}

static void a_tangle_becomes_a_few_loops(void **state)
{
    (void)state;
    run_job(check_tangle, NULL);
}

static void check_returned_values(Job *job, void *data)
{
    (void)data;
    IrFunction *function = parse_function(job, "function @f(b1 %a, b1 %b) b32x2 {\n entry:\n"
                                               "branch %a, one, rest\n one:\n return 1, 7\n"
                                               "rest:\n branch %b, two, h\n two:\n return 2, 7\n"
                                               "h:\n jump h\n}\n");
    structurize_checked(function);
    const IrValue *results = ir_terminator(function, function->blocks.count - 1)->args;
    const IrInst *merged = ir_inst(function, results[0]);
    assert_int_equal(merged->op, IR_PHI);
    assert_int_equal(
        ir_inst(function, merged->args[0])->bits + ir_inst(function, merged->args[1])->bits, 3);
    assert_int_equal(results[1], ir_const(function, IR_B32, 7));
}

static void several_returns_become_one(void **state)
{
    (void)state;
    run_job(check_returned_values, NULL);
}

static void describe_text(Job *job, void *text)
{
    IrFunction *function = parse_function(job, text);
    structure_describe(function, function->arena);
}

static void unstructured_functions_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {START "branch %a, t, j\n t:\n jump j\n j:\n return\n}\n", "other predecessors"},
        {START "branch %a, t, e\n t:\n return\n e:\n return\n}\n", "other than the last returns"},
        {START "jump h\n h:\n branch %a, h, x\n x:\n return\n}\n", "aren't the ends"},
        {START "branch %a, t, e\n t:\n jump j\n e:\n jump j\n j: from e, t\n return\n}\n",
         "aren't the ends"},
        {START "jump h\n h:\n %x = add b32 %id, 1\n branch %a, back, x\n back:\n jump h\n"
               "x:\n" STORE("%x") "return\n}\n",
         "read outside"},
        {START "jump h\n h:\n branch %a, back, x\n back:\n" STORE("1") "jump h\n x:\n return\n}\n",
         "empty way back"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Job job;
        job_init(&job);
        assert_false(job_run(&job, describe_text, (void *)cases[i][0]));
        if (!strstr(diagnostics_text(&job.diagnostics), cases[i][1]))
            fail_msg("case %zu: %s", i, diagnostics_text(&job.diagnostics));
        job_release(&job);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(common_shapes_cost_little),
        cmocka_unit_test(random_graphs_keep_their_results),
        cmocka_unit_test(long_ladders_get_a_linear_number_of_phis),
        cmocka_unit_test(a_while_loop_keeps_its_counter_uniform_and_its_sum_in_one_register),
        cmocka_unit_test(a_tangle_becomes_a_few_loops),
        cmocka_unit_test(several_returns_become_one),
        cmocka_unit_test(unstructured_functions_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
