/* Whole launches, with results worked out by hand. */
#include "ir/interpret.h"
#include "unit/ir/support.h"

/* Every kernel takes a buffer of 256 words, 512 bytes of local memory and a uint2 {5, 6}. */
#define KERNEL(declarations, slots, body)                                         \
    HEADER declarations "kernel @k(b64 %out global, b32 %shared local,\n"         \
                        "          b64 %pair components=2) {\n" slots "entry:\n"  \
                        "%id = system b32 local_id.x\n %bytes = shl b32 %id, 2\n" \
                        "%wide = zext b64 %bytes\n %mine = ptradd b64 %out, %wide\n" body "}\n"

typedef struct Run {
    const char *text;
    uint32_t groups, group_size;
    uint32_t out[256];
    char printed[128];
    uint64_t instructions;
} Run;

static void run_work(Job *job, void *data)
{
    Run *run = data;
    IrModule *module = parse_text(job, run->text);
    Buffer printed = {.arena = module->arena};
    Launch launch = {
        .dimensions = 1,
        .global_size = {run->groups * run->group_size, 1, 1},
        .local_size = {run->group_size, 1, 1},
        .global_offset = {1000},
        .args = (LaunchArg[]){{.buffer = 0}, {.size = 512}, {.size = 8, .bytes = (int[]){5, 6}}},
        .buffers = &(LaunchBuffer){run->out, sizeof run->out},
        .buffer_count = 1,
        .instruction_limit = 10000,
        .printed = &printed};
    ir_interpret(job, ARRAY_LAST(&module->functions), &launch);
    assert_true(printed.size < sizeof run->printed);
    memcpy(run->printed, buffer_string(&printed), printed.size);
    run->instructions = launch.instructions;
}

static Run run(const char *text, uint32_t groups, uint32_t group_size)
{
    Run result = {.text = text, .groups = groups, .group_size = group_size};
    in_job(run_work, &result);
    return result;
}

static void barriers_order_local_memory(void **state)
{
    (void)state;
    Run result = run(KERNEL("", "",
                            "%group = system b32 group_id.x\n %value = add b32 %id, %group\n"
                            "%to = ptradd b32 %shared, %bytes\n store b32 local %to, %value\n"
                            "barrier local\n"
                            "%mirror = sub b32 396, %bytes\n %from = ptradd b32 %shared, %mirror\n"
                            "%got = load b32 local %from\n atomic b32 global add %mine, %got\n"
                            "return\n"),
                     3, 100);
    for (uint32_t i = 0; i < 100; i++)
        assert_int_equal(result.out[i], 3 * (99 - i) + 0 + 1 + 2);
    assert_int_equal(result.instructions, 300 * 14);
}

static void phis_swap_and_calls_return_components(void **state)
{
    (void)state;
    Run result = run(KERNEL("function @swap(b32 %a, b32 %b, b32 %n) b32x2 {\n"
                            "entry:\n jump head\n head:\n"
                            "%x = phi b32 entry: %a, head: %y\n %y = phi b32 entry: %b, head: %x\n"
                            "%i = phi b32 entry: 0, head: %next\n %next = add b32 %i, 1\n"
                            "%more = ult b32 %i, %n\n branch %more, head, exit\n"
                            "exit:\n return %x, %y\n}\n",
                            "",
                            "%v = load b32x2 argument %pair\n"
                            "%a = extract b32 %v index=0\n %b = extract b32 %v index=1\n"
                            "%first = call b32x2 @swap %a, %b, %id\n"
                            "%second = call b32x2 @swap 0, 0, 0\n"
                            "%y = extract b32 %first index=1\n store b32 global %mine, %y\n"
                            "return\n"),
                     1, 4);
    assert_memory_equal(result.out, ((uint32_t[]){6, 5, 6, 5, 0}), 20);
}

static void generic_pointers_reach_every_space(void **state)
{
    (void)state;
    Run result =
        run(KERNEL("global @data constant size=8 align=4 {\n\"00000000 07\"\n}\n"
                   "global @pointer constant size=8 align=8 {\n\"04\"\n0: @data\n}\n"
                   "function @put(b64 %p, b32 %v) {\na:\n store b32 generic %p, %v\n return\n}\n",
                   "slot $s size=4 align=4\n",
                   "%p = to_generic b64 private $s\n call @put %p, 1\n %a = load b32 private $s\n"
                   "%l = to_generic b64 local %shared\n call @put %l, 2\n"
                   "%back = from_generic b32 local %l\n %b = load b32 local %back\n"
                   "%q = load b64 constant @pointer\n %c = load b32 constant %q\n"
                   "%null = from_generic b32 private 0\n"
                   "%old = atomic b32 local cmpxchg %shared, 8, 3\n"
                   "atomic b32 local cmpxchg %shared, -9, 2\n atomic b32 local smin %shared, 4\n"
                   "%d = load b32 local %shared\n"
                   "store b32x6 generic %out, %a, %b, %c, %null, %old, %d\n return\n"),
            1, 1);
    assert_memory_equal(result.out, ((int32_t[]){1, 2, 7, -1, 2, -9}), 24);
}

/* In iteration i only lanes with bit i set vote, so a lane that ran ahead would spoil the ballot.
 */
static void lanes_meet_by_iteration_and_reconverge(void **state)
{
    (void)state;
    Run result = run(KERNEL("function @vote() b32 {\na:\n"
                            "%all = ballot b64 true\n %low = trunc b32 %all\n return %low\n}\n",
                            "",
                            "jump head\n"
                            "exit:\n %other = xor b32 %id, 1\n %lane = and b32 %other, 31\n"
                            "%got = shuffle b32 %new, %lane\n %first = first_lane b32 %id\n"
                            "%total = add b32 %got, %first\n store b32 global %mine, %total\n"
                            "return\n"
                            "head:\n %bit = phi b32 entry: 1, latch: %next\n"
                            "%sum = phi b32 entry: 0, latch: %new\n %set = and b32 %id, %bit\n"
                            "%votes = ne b32 %set, 0\n branch %votes, vote, latch\n"
                            "vote:\n %mask = call b32 @vote\n %mixed = xor b32 %sum, %mask\n"
                            "jump latch\n"
                            "latch:\n %new = phi b32 head: %sum, vote: %mixed\n"
                            "%next = shl b32 %bit, 1\n %more = ult b32 %next, 4\n"
                            "branch %more, head, exit\n"),
                     1, 40);
    static const uint32_t masks[] = {0, 0xaaaaaaaa, 0xcccccccc, 0x66666666};
    for (uint32_t i = 0; i < 40; i++) {
        uint32_t mask = masks[(i ^ 1) % 4];
        assert_int_equal(result.out[i], i < 32 ? mask : (mask & 0xff) + 32);
    }
}

static void lanes_pass_a_fence_together_even_under_a_lock(void **state)
{
    (void)state;
    Run result =
        run(KERNEL("", "",
                   "%to = ptradd b32 %shared, %bytes\n store b32 local %to, %id\n fence local\n"
                   "%next = xor b32 %bytes, 4\n %from = ptradd b32 %shared, %next\n"
                   "%got = load b32 local %from\n %sum = ptradd b64 %out, 4\n jump spin\n"
                   "spin:\n %old = atomic b32 global cmpxchg %out, 1, 0\n %won = eq b32 %old, 0\n"
                   "branch %won, locked, latch\n"
                   "locked:\n %a = load b32 global %sum\n fence global\n %b = add b32 %a, %got\n"
                   "store b32x2 global %out, 0, %b\n jump latch\n"
                   "latch:\n branch %won, exit, spin\n exit:\n return\n"),
            1, 40);
    assert_int_equal(result.out[1], 39 * 40 / 2);
}

static void printf_follows_opencl(void **state)
{
    (void)state;
    Run result =
        run(KERNEL("format @a \"%v2hhd|%#6x|%-4s|%.2v2hlf|%c|%hu|%lu|%e|%%\\n\", b8x2, b32,"
                   "\"ab\", b32x2, b32, b32, b64, b64\n"
                   "format @b \"x%d%d\", b32\n",
                   "",
                   "%a = printf b32 @a -1, 2, 255, 1.5, -0.25, 65, 65537, -1, 1234.5\n"
                   "%b = printf b32 @b 1\n store b32x2 global %out, %a, %b\n return\n"),
            1, 1);
    assert_string_equal(result.printed,
                        "-1,2|  0xff|ab  |1.50,-0.25|A|1|18446744073709551615|1.234500e+03|%\n");
    assert_memory_equal(result.out, ((int32_t[]){0, -1}), 8);
}

static void faults_say_who_where_and_why(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {KERNEL("", "slot $s size=8\n",
                "%p = ptradd b32 $s, %bytes\n store b32 private %p, 0\n return\n"),
         "test.ir:11:2: error: kernel 'k', work-item (1002,0,0), at 'store b32 private %9, 0 "
         "align=4' in k: out-of-bounds access: 4 bytes at offset 8 of s, which has 8"},
        {KERNEL("", "", "%p = ptradd b64 %out, -4\n load b32 global %p\n return\n"),
         "at offset -4 of out, which has 1024"},
        {KERNEL("", "", "%p = ptradd b32 %shared, 510\n load b8x3 local %p\n return\n"),
         "3 bytes at offset 510 of shared"},
        {KERNEL("", "", "load b32 global 0\n return\n"), "nothing is at global address 0x0"},
        {KERNEL("", "", "load b32x2 global %mine align=8\n return\n"), "misaligned access"},
        {KERNEL("global @c constant size=4\n", "", "store b8 global @c, 0\n return\n"),
         "write to c, which is read only"},
        {KERNEL("", "",
                "%c = eq b32 %id, 3\n branch %c, b, a\n a:\n barrier\n jump b\n b:\n return\n"),
         "not all reach this barrier: number 3 of the group has ended"},
        {KERNEL("function @wait() {\na:\n barrier\n return\n}\n", "",
                "%c = eq b32 %id, 3\n branch %c, b, a\n a:\n call @wait\n return\n"
                "b:\n call @wait\n return\n"),
         "number 3 of the group waits at another"},
        {KERNEL("", "", "jump a\n a:\n jump a\n"), "limit of 10000 instructions"},
        {KERNEL("function @f() {\na:\n call @f\n return\n}\n", "", "call @f\n return\n"),
         "'f' is recursive"},
        {KERNEL("function @f()\n", "", "call @f\n return\n"), "'f' is not defined"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        fails_with(run_work, &(Run){.text = cases[i][0], .groups = 1, .group_size = 4},
                   cases[i][1]);
    fails_with(run_work, &(Run){.text = KERNEL("", "", "return\n"), .groups = 1, .group_size = 257},
               "can't run in groups of 257,1,1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(barriers_order_local_memory),
        cmocka_unit_test(phis_swap_and_calls_return_components),
        cmocka_unit_test(generic_pointers_reach_every_space),
        cmocka_unit_test(lanes_meet_by_iteration_and_reconverge),
        cmocka_unit_test(lanes_pass_a_fence_together_even_under_a_lock),
        cmocka_unit_test(printf_follows_opencl),
        cmocka_unit_test(faults_say_who_where_and_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
