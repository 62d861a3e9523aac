/* What the builder makes of small functions: evaluation, numbering, canonical forms, expansions. */
#include "ir/cfg.h"
#include "ir/evaluate.h"
#include "ir/expand.h"
#include "ir/interpret.h"
#include "ir/known_bits.h"
#include "ir/validate.h"
#include "unit/ir/support.h"

static void operations_give_known_values(void **state)
{
    (void)state;
    static const struct {
        IrOp op;
        IrType type, source;
        uint64_t args[IR_INLINE_ARGS], result;
    } cases[] = {
        {IR_UMULHI, IR_B64, IR_B64, {UINT64_MAX, UINT64_MAX}, UINT64_MAX - 1},
        {IR_SMULHI, IR_B64, IR_B64, {UINT64_C(1) << 63, 6}, -UINT64_C(3)},
        {IR_SMULHI, IR_B8, IR_B8, {0x80, 0x80}, 0x40},
        {IR_SDIV, IR_B64, IR_B64, {UINT64_C(1) << 63, UINT64_MAX}, UINT64_C(1) << 63},
        {IR_SREM, IR_B16, IR_B16, {0xfff9, 4}, 0xfffd},
        {IR_ASHR, IR_B8, IR_B8, {0x90, 12}, 0xf9},
        {IR_FUNNEL, IR_B32, IR_B32, {0x11223344, 0x55667788, 40}, 0x44556677},
        {IR_CLZ, IR_B16, IR_B16, {0x00f0}, 8},
        {IR_CTZ, IR_B64, IR_B64, {0}, 64},
        {IR_BITREVERSE, IR_B16, IR_B16, {0x1234}, 0x2c48},
        {IR_SEXT, IR_B32, IR_B1, {1}, UINT32_MAX},
        {IR_FADD, IR_B16, IR_B16, {0x6800, 0x3c00}, 0x6800}, /* 2048 + 1 ties to even */
        {IR_FDIV, IR_B32, IR_B32, {0x3f800000, 0x40400000}, 0x3eaaaaab},
        {IR_FMA, IR_B32, IR_B32, {0x3f800001, 0x3f800001, 0xbf800002}, 0x28800000}, /* 2^-46 */
        {IR_FSUB, IR_B32, IR_B32, {0x7f800000, 0x7f800000}, 0x7fc00000},
        {IR_FMIN, IR_B32, IR_B32, {0, 0x80000000}, 0x80000000},
        {IR_FMAX, IR_B32, IR_B32, {0x80000000, 0}, 0},
        {IR_FMAX, IR_B32, IR_B32, {0x7fc00000, 0xbf800000}, 0xbf800000},
        {IR_FRINT, IR_B32, IR_B32, {0x40200000}, 0x40000000},
        {IR_FLDEXP, IR_B32, IR_B32, {0x40400000, (uint32_t)-150}, 2}, /* 1.5 denormal steps */
        {IR_FMANTISSA, IR_B32, IR_B32, {1}, 0x3f000000},
        {IR_FEXPONENT, IR_B32, IR_B32, {1}, (uint32_t)-148},
        {IR_FEXPONENT, IR_B32, IR_B32, {0x7f800000}, 0},
        {IR_FNE, IR_B1, IR_B16, {0x7e00, 0x7e00}, 1},
        {IR_U2F, IR_B32, IR_B64, {0x8000008000000001}, 0x5f000001}, /* a double would tie */
        {IR_S2F, IR_B64, IR_B32, {0x80000000}, 0xc1e0000000000000},
        {IR_F2S, IR_B32, IR_B32, {0x4f000000}, INT32_MAX},
        {IR_F2S, IR_B32, IR_B32, {0xff800000}, 0x80000000},
        {IR_F2U, IR_B32, IR_B32, {0xbfc00000}, 0},
        {IR_F2U, IR_B32, IR_B32, {0x7fc00000}, 0},
        {IR_FCONVERT, IR_B16, IR_B64, {0x3ff0020000000001}, 0x3c01},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(ir_evaluate(cases[i].op, cases[i].type, cases[i].source, cases[i].args),
                         cases[i].result);
}

/* Emits each instruction afresh, in place. */
static void simplify(IrFunction *function)
{
    IrBuilder builder = ir_builder(function, function->arena, true);
    uint32_t count = function->insts.count;
    IrValue *replacement = ARENA_ZEROED(function->arena, IrValue, count);
    IR_FOREACH_BLOCK (block, function) {
        U32Array old = ir_block(function, block)->insts;
        ir_block(function, block)->insts = (U32Array){0};
        ir_begin_block(&builder, block);
        ARRAY_FOREACH (const IrValue, value, &old) {
            IR_FOREACH_ARG (arg, ir_inst(function, *value))
                *arg = ir_follow_replacements(replacement, count, *arg);
            IrValue simpler = ir_reemit(&builder, *value);
            replacement[*value] = simpler == *value ? 0 : simpler;
        }
    }
    ir_validate_function(function, "simplifying");
}

/* As nested calls: parameters are a, b, c and so on. */
static void spell(Buffer *out, const IrFunction *function, IrValue value)
{
    const IrInst *inst = ir_inst(function, value);
    if (inst->op == IR_PARAM)
        buffer_putc(out, (char)('a' + inst->index));
    else if (inst->op == IR_CONST)
        buffer_printf(out, "%llx", (unsigned long long)inst->bits);
    else
        buffer_puts(out, ir_ops[inst->op].name);
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        buffer_putc(out, i ? ' ' : '(');
        spell(out, function, inst->args[i]);
    }
    buffer_puts(out, inst->arg_count ? ")" : "");
}

#define SWAP_BYTES_OF_A                                                        \
    "%1 = lshr b32 %a, 24\n %2 = and b32 %a, 0xff0000\n %3 = lshr b32 %2, 8\n" \
    "%4 = and b32 %a, 0xff00\n %5 = shl b32 %4, 8\n %6 = shl b32 %a, 24\n"     \
    "%7 = or b32 %1, %3\n %8 = or b32 %7, %5\n %s = or b32 %8, %6\n"

JOB_TEST(expressions_take_their_canonical_forms)
{
    static const char *const cases[][2] = {
        {"%1 = sub b32 %a, 3\n %r = add b32 5, %1", "add(a 2)"},
        {"%1 = mul b32 8, %a\n %r = udiv b32 %1, 8", "and(a 1fffffff)"},
        {"%1 = ptradd b64 %c, 4\n %2 = add b64 %d, 8\n %r = ptradd b64 %1, %2",
         "ptradd(ptradd(c d) c)"},
        {"%1 = zext b64 %a\n %2 = add b64 %1, %c\n %r = trunc b32 %2", "add(a trunc(c))"},
        {"%1 = slt b32 %a, %b\n %2 = zext b32 %1\n %r = eq b32 %2, 0", "sle(b a)"},
        {"%1 = ult b32 %a, %b\n %r = select b32 %1, %b, %a", "umax(a b)"},
        {"%1 = shl b64 %c, 5\n %2 = lshr b64 %c, 59\n %r = or b64 %2, %1", "funnel(c c 3b)"},
        {"%1 = lshr b64 %c, 32\n %2 = trunc b32 %1\n %3 = trunc b32 %c\n %4 = zext b64 %2\n"
         "%5 = shl b64 %4, 32\n %6 = zext b64 %3\n %r = or b64 %5, %6",
         "c"},
        {SWAP_BYTES_OF_A, "or(and(funnel(a a 18) ff00ff) and(funnel(a a 8) ff00ff00))"},
        {SWAP_BYTES_OF_A
         "%t = funnel b32 %s, %s, 8\n %u = and b32 %t, 0xff00ff00\n"
         "%v = funnel b32 %s, %s, 24\n %w = and b32 %v, 0xff00ff\n %r = or b32 %u, %w",
         "a"},
        {"%1 = and b32 %a, 0xff\n %2 = and b32 %b, 0xffffff00\n %r = or b32 %1, %2",
         "or(and(a ff) and(b ffffff00))"},
        {"%r = fadd b32 %a, 0.0", "fadd(a 0)"},
        {"%1 = fmul b32 %a, %b\n %r = fadd contract b32 %1, %a", "fadd(a fmul(a b))"},
        {"%1 = fmul contract b32 %a, %b\n %r = fadd contract b32 %1, %a", "fmad(a b a)"},
        {"%1 = system b32 local_size.x\n %2 = system b32 local_id.y\n %r = add b32 %1, %2", "30"},
        {"%1 = system b32 local_id.x\n %r = lshr b32 %1, 6", "0"},
        {"%1 = system b32 local_id.x\n %r = lshr b32 %1, 5", "lshr(system 5)"},
        {"%1 = ptradd b64 @g, 2\n %2 = load b16x3 constant %1\n %r = extract b16 %2 index=2",
         "706"},
        {"%1 = ptradd b64 @g, 6\n %r = load b32 constant %1", "load(ptradd(global 6))"},
        {"%1 = to_generic b64 local %a\n %r = from_generic b32 local %1", "a"},
        {"%r = to_generic b64 private -1", "0"},
    };
    Arena *arena = arena_create(job);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text = arena_printf(
            arena,
            HEADER "global @g constant size=8 {\n\"0001020304050607\"\n}\n"
                   "kernel @k(b32 %%a, b32 %%b, b64 %%c, b64 %%d) required_group_size=48,1,1 {\n"
                   "entry:\n%s\n and b1 true, true\n return\n}\n",
            cases[i][0]);
        IrFunction *function = parse_text(job, text)->functions.items[0];
        /* The `and` stands in for a user of the last result, whatever its type. */
        const U32Array *insts = &ir_block(function, IR_ENTRY_BLOCK)->insts;
        IrValue user = insts->items[insts->count - 2], last = insts->items[insts->count - 3];
        ir_inst(function, user)->op = IR_SELECT;
        ir_inst(function, user)->type = ir_type_of(function, last);
        ir_set_args(function, user, (IrValue[]){ir_inst(function, user)->args[0], last, last}, 3);
        simplify(function);
        Buffer out = {.arena = arena};
        spell(&out, function, ir_inst(function, user)->args[1]);
        assert_string_equal(buffer_string(&out), cases[i][1]);
    }
}

JOB_TEST(values_are_shared_only_from_dominators_and_lose_flags)
{
    IrModule *module =
        parse_text(job, HEADER "function @f(b32 %a, b32 %b, b1 %c) b32x2 {\n"
                               "top:\n %1 = add nsw nuw b32 %a, %b\n branch %c, left, right\n"
                               "left:\n %2 = add nsw b32 %b, %a\n %3 = not b32 %2\n return %2, %3\n"
                               "right:\n %4 = not b32 %1\n %5 = not b32 %1\n return %4, %5\n}\n");
    simplify(module->functions.items[0]);
    assert_non_null(strstr(module_text(module),
                           "    %4 = add nsw b32 %1, %2\n    branch %3, b2, b3\n"
                           "b2: from b1\n    %5 = not b32 %4\n    return %4, %5\n"
                           "b3: from b1\n    %6 = not b32 %4\n    return %6, %6\n"));
}

JOB_TEST(a_counter_keeps_its_low_bits_and_with_nsw_its_sign)
{
    IrFunction *function =
        parse_text(job, HEADER "function @f() {\na:\n jump b\n"
                               "b:\n %i = phi b32 a: 2, b: %j\n %k = phi b32 a: 2, b: %l\n"
                               "%j = add nsw b32 %i, 12\n %l = add b32 %k, 8\n jump b\n}\n")
            ->functions.items[0];
    const IrValue *phis = ir_block(function, 2)->insts.items;
    assert_int_equal((uint32_t)ir_known_bits(function, phis[0]).zeros, 0x80000001);
    assert_int_equal(ir_known_bits(function, phis[0]).ones, 2);
    assert_int_equal((uint32_t)ir_known_bits(function, phis[1]).zeros, 5);
}

/* A kernel whose argument is a buffer, with its entry block begun. */
static IrBuilder start_kernel(Job *job, IrPointer *buffer)
{
    static KernelArg arg = {.kind = ARG_GLOBAL_POINTER, .size = 8, .align = 8};
    static const KernelSignature signature = {.name = "f", .args = {&arg, 1, 1}};
    IrFunction *function = new_function(job, 1);
    function->kernel = &signature;
    *buffer = (IrPointer){ir_add_param(function, IR_B64), IR_SPACE_GLOBAL, 128, false};
    IrBuilder builder = ir_builder(function, function->arena, true);
    ir_begin_block(&builder, IR_ENTRY_BLOCK);
    return builder;
}

static void run_kernel(IrFunction *function, void *bytes, size_t size, uint32_t items)
{
    ir_validate_function(function, "expanding");
    Launch launch = {.dimensions = 1,
                     .global_size = {items, 1, 1},
                     .local_size = {items, 1, 1},
                     .args = &(LaunchArg){0},
                     .buffers = &(LaunchBuffer){bytes, size},
                     .buffer_count = 1};
    ir_interpret(ir_job(function), function, &launch);
}

JOB_TEST(a_switch_reaches_the_right_block_for_every_selector)
{
    enum {
        TARGETS = 4
    };
    for (uint64_t round = 0; round < 100; round++) {
        uint64_t seed = round;
        IrPointer out;
        IrBuilder builder = start_kernel(job, &out);
        IrValue id = ir_system(&builder, IR_LOCAL_ID);
        out.address =
            ir_binary(&builder, IR_PTRADD, out.address, ir_resize(&builder, IR_B64, id, false));
        out.align = 1;
        for (unsigned i = 0; i < TARGETS; i++)
            ir_add_block(builder.function);
        IrCase cases[256];
        uint8_t wanted[256], got[256];
        uint32_t count = 0, mask = round % 2 ? 255 : 63;
        for (unsigned value = 256; value-- > 0;) {
            wanted[value] = 2;
            if (random_below(&seed, 100) < round) {
                wanted[value] += random_below(&seed, TARGETS);
                cases[count++] = (IrCase){(uint64_t)sign_extend(value, 8), wanted[value]};
            }
        }
        IrValue selector =
            ir_resize(&builder, IR_B8, ir_binary_const(&builder, IR_AND, id, mask), false);
        ir_switch(&builder, NULL, selector, cases, count, 2);
        for (IrBlockId block = 2; block < 2 + TARGETS; block++) {
            ir_begin_block(&builder, block);
            ir_store(&builder, out, 1, &(IrValue){ir_const(builder.function, IR_B8, block)});
            ir_return(&builder, NULL);
        }
        ir_sort_blocks(builder.function);
        run_kernel(builder.function, got, sizeof got, 256);
        for (unsigned value = 0; value < 256; value++)
            assert_int_equal(got[value], wanted[value & mask]);
    }
}

JOB_TEST(copying_and_zeroing_touch_exactly_their_bytes)
{
    enum {
        PART = 1536
    };
    static const uint32_t sizes[] = {0, 1, 3, 7, 16, 29, 300, 1024, 1531};
    for (unsigned i = 0; i < 3 * COUNT_OF(sizes); i++) {
        uint32_t size = sizes[i / 3], shift = 1u << i % 3;
        uint8_t wanted[3 * PART], got[3 * PART];
        for (unsigned at = 0; at < sizeof got; at++)
            wanted[at] = got[at] = at % 251 + 1;
        memcpy(wanted + PART, wanted + shift, size);
        memset(wanted + 2 * PART + shift, 0, size);

        IrPointer start;
        IrBuilder builder = start_kernel(job, &start);
        IrPointer from = ir_pointer_plus(&builder, start, shift);
        ir_copy_memory(&builder, NULL, ir_pointer_plus(&builder, start, PART), from, size);
        ir_zero_memory(&builder, NULL, ir_pointer_plus(&builder, from, 2 * PART), size);
        ir_return(&builder, NULL);
        run_kernel(builder.function, got, sizeof got, 1);
        assert_memory_equal(got, wanted, sizeof got);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operations_give_known_values),
        cmocka_unit_test(expressions_take_their_canonical_forms),
        cmocka_unit_test(values_are_shared_only_from_dominators_and_lose_flags),
        cmocka_unit_test(a_counter_keeps_its_low_bits_and_with_nsw_its_sign),
        cmocka_unit_test(a_switch_reaches_the_right_block_for_every_selector),
        cmocka_unit_test(copying_and_zeroing_touch_exactly_their_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
