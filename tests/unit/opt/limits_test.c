/* What the optimiser refuses, inputs of awkward size, and division at the edges of its range. */
#include "unit/opt/support.h"

#include "ir/evaluate.h"

static IrFunction *optimise(Job *job, const char *text, bool fully)
{
    IrModule *module = parse_text(job, text);
    Options options = {.optimise = fully};
    Passes passes = passes_create(module->arena, &options);
    opt_prepare_module(job, &passes, module);
    IrFunctions functions = opt_kernel(job, &passes, ARRAY_LAST(&module->functions));
    return ARRAY_LAST(&functions);
}

static void optimise_text(Job *job, void *text)
{
    optimise(job, text, true);
}

#define CALLS_F KERNEL_HEAD " {\nentry:\n call @f %a\n return\n}\n"

static void recursion_is_refused(void **state)
{
    (void)state;
    fails_with(optimise_text,
               HEADER "function @f(b64 %a) {\nentry:\n call @g %a\n return\n}\n"
                      "function @g(b64 %a) {\nentry:\n call @f %a\n return\n}\n" CALLS_F,
               "test.ir:9:2: error: recursive call to 'f'");
}

static void an_undefined_callee_is_refused(void **state)
{
    (void)state;
    fails_with(optimise_text, HEADER "function @f(b64 %a)\n" CALLS_F,
               "test.ir:5:2: error: call to 'f', which is declared but never defined");
}

static void a_pointer_into_two_spaces_is_refused(void **state)
{
    (void)state;
    fails_with(optimise_text,
               HEADER "global @l local size=4\n" KERNEL_HEAD " {\nentry:\n"
                      "%p = to_generic b64 local @l\n%q = to_generic b64 global %a\n"
                      "%c = eq b32 %n, 0\n%s = select b64 %c, %p, %q\n"
                      "store b32 generic %s, 1\n return\n}\n",
               "test.ir:9:1: error: can't tell at compile time which address space");
}

/* Each function calls the next twice, and must be inlined. */
static const char *doubling_calls(Job *job, unsigned depth, const char *leaf)
{
    Buffer text = {.arena = arena_create(job)};
    buffer_printf(&text, HEADER "function @f%u(b64 %%a) inline=always {\nentry:\n%s return\n}\n",
                  depth, leaf);
    while (depth--)
        buffer_printf(
            &text,
            "function @f%.0u(b64 %%a) inline=always {\nentry:\n call @f%u %%a\n call @f%u %%a\n"
            " return\n}\n",
            depth, depth + 1, depth + 1);
    buffer_puts(&text, CALLS_F);
    return buffer_string(&text);
}

static void inline_without_end(Job *job, void *data)
{
    (void)data;
    optimise(job, doubling_calls(job, 60, ""), false);
}

static void endless_growth_is_refused(void **state)
{
    (void)state;
    fails_with(inline_without_end, NULL, "error: 'k' grows past 8388608 instructions");
}

JOB_TEST(a_callee_is_simplified_once)
{
    const IrFunction *kernel = optimise(job, doubling_calls(job, 60, ""), true);
    assert_int_equal(ir_block(kernel, IR_ENTRY_BLOCK)->insts.count, 1);
}

JOB_TEST(thousands_of_calls_with_branches_are_inlined)
{
    const char *leaf = "%x = load volatile b32 global %a\n %c = eq b32 %x, 0\n"
                       "branch %c, then, end\nthen:\n store b32 global %a, 1\n jump end\nend:\n";
    const IrFunction *kernel = optimise(job, doubling_calls(job, 15, leaf), true);
    assert_int_equal(kernel->blocks.count, 2 + (2 << 15));
}

/* Of a kernel of one block that ends by storing a function of its last parameter. */
static uint64_t stored_value(const IrFunction *kernel, uint64_t x)
{
    uint64_t values[256];
    assert_true(kernel->insts.count <= COUNT_OF(values));
    for (IrValue value = 0; value < kernel->insts.count; value++)
        values[value] = ir_is_const(kernel, value) ? ir_inst(kernel, value)->bits : x;
    IR_FOREACH_INST (value, kernel, IR_ENTRY_BLOCK) {
        const IrInst *inst = ir_inst(kernel, value);
        assert_false(inst->op >= IR_UDIV && inst->op <= IR_SREM);
        if (inst->op == IR_STORE)
            return values[inst->args[1]];
        uint64_t args[] = {values[inst->args[0]], values[inst->args[1]], values[inst->args[2]]};
        values[value] = ir_evaluate(inst->op, inst->type, ir_type_of(kernel, inst->args[0]), args);
    }
    fail();
    return 0;
}

static uint64_t host_division(IrOp op, unsigned bits, uint64_t x, uint64_t divisor)
{
    __int128 a = sign_extend(x, bits), b = sign_extend(divisor, bits);
    if (op == IR_UDIV || op == IR_UREM)
        return op == IR_UDIV ? x / divisor : x % divisor;
    return (uint64_t)(op == IR_SDIV ? a / b : a % b) & low_mask(bits);
}

typedef struct Division {
    IrOp op;
    unsigned bits;
    uint64_t divisor, mask; /* of the dividend */
} Division;

static void check_division(Job *job, void *data)
{
    const Division *test = data;
    unsigned bits = test->bits;
    const IrFunction *kernel =
        optimise(job,
                 arena_printf(arena_create(job),
                              HEADER "kernel @k(b64 %%a global, b%u %%x) {\nentry:\n"
                                     "%%y = and b%u %%x, %llu\n %%z = %s b%u %%y, %llu\n"
                                     "store b%u global %%a, %%z\n return\n}\n",
                              bits, bits, (unsigned long long)test->mask, ir_ops[test->op].name,
                              bits, (unsigned long long)test->divisor, bits),
                 true);
    uint64_t random = test->divisor, top = test->mask, half = top / 2;
    uint64_t last_multiple = top - top % test->divisor, half_multiple = half - half % test->divisor;
    uint64_t centres[] = {0, test->divisor, half, last_multiple, half_multiple, -half_multiple, 0};
    for (unsigned i = 0; i < 6 * COUNT_OF(centres); i++) {
        uint64_t x =
            i / 6 + 1 < COUNT_OF(centres) ? centres[i / 6] + i % 6 - 3 : random_bits(&random);
        x &= top;
        assert_int_equal(stored_value(kernel, x), host_division(test->op, bits, x, test->divisor));
    }
}

static void division_by_constants_is_exact(void **state)
{
    (void)state;
    uint64_t random = 1;
    for (unsigned i = 0; i < 12000; i++) {
        Division test = {.op = IR_UDIV + i % 4, .bits = 8u << (i / 4 % 4)};
        uint64_t all = low_mask(test.bits), n = i / 16;
        uint64_t near_power = (UINT64_C(1) << n / 3 % test.bits) + n % 3 - 1;
        uint64_t any = random_bits(&random) >> random_below(&random, 64);
        test.divisor = n < 192 ? near_power : n < 320 ? n - 192 : any;
        test.divisor = (random_below(&random, 4) ? test.divisor : -test.divisor) & all;
        test.mask = random_below(&random, 3) ? all : all >> random_below(&random, test.bits);
        if (test.divisor)
            in_job(check_division, &test);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recursion_is_refused),
        cmocka_unit_test(an_undefined_callee_is_refused),
        cmocka_unit_test(a_pointer_into_two_spaces_is_refused),
        cmocka_unit_test(endless_growth_is_refused),
        cmocka_unit_test(a_callee_is_simplified_once),
        cmocka_unit_test(thousands_of_calls_with_branches_are_inlined),
        cmocka_unit_test(division_by_constants_is_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
