/* The text form and the validator. */
#include "ir/validate.h"
#include "unit/ir/support.h"

#include <stdio.h>

static char *read_file(Job *job, const char *path)
{
    enum {
        MOST = 1 << 16
    };
    char *text = arena_zalloc(arena_create(job), MOST);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    assert_in_range(fread(text, 1, MOST, file), 1, MOST - 1);
    fclose(file);
    return text;
}

JOB_TEST(printed_text_reads_back_unchanged)
{
    const char *text = read_file(job, "everything.ir");
    assert_true(ir_is_text(text, strlen(text)));
    assert_false(ir_is_text("kernel void f() {}", 18));
    IrModule *module = parse_text(job, text);
    assert_string_equal(module_text(module), text);
    assert_string_equal(module->globals.items[1].name, "a string");
    assert_int_equal(module->globals.items[0].bytes[33], 0xff);
}

JOB_TEST(the_manuals_example_reads)
{
    static const char fence[] = "```ir\n";
    char *text = strstr(read_file(job, "../../../docs/ir.md"), fence);
    assert_non_null(text);
    text += strlen(fence);
    *strstr(text, "```") = '\0';
    IrModule *module = parse_text(job, text);
    const KernelArg *count = &module->functions.items[1]->kernel->args.items[1];
    assert_string_equal(count->name, "count");
    assert_int_equal(count->size, 4);
    const char *printed = module_text(module);
    assert_non_null(strstr(printed, "b2: from b1, b3\n    %4 = phi b32 b1: %3, b3: %14\n"));
    assert_string_equal(module_text(parse_text(job, printed)), printed);
}

static void parse_work(Job *job, void *text)
{
    parse_text(job, text);
}

static void bad_modules_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"cruller-ir 2\n", "test.ir:1:12: error: IR version 2 is not supported"},
        {HEADER "what", "2:1: error: expected 'kernel'"},
        {HEADER "function @f() {\na:\n", "2:15: error: this '{' is not closed"},
        {HEADER "function @f()\nfunction @f()", "3:10: error: '@f' is defined twice"},
        {HEADER "format @0 \"abc\n", "2:11: error: unterminated string"},
        {HEADER "format @0 \"\\q\"", "2:12: error: invalid escape"},
        {HEADER "global @g constant size=1 {\n\"0102\"\n}", "3:1: error: more bytes"},
        {HEADER "global @g constant size=8 {\n1: @g\n}", "relocation lies outside"},
        {HEADER "global @g private size=1", "must be in local, global or constant"},
        {HEADER "global @g local size=1 align=3", "2:30: error: an alignment"},
        {HEADER "kernel @k()", "a kernel has no body"},
        {HEADER "kernel @k(b32 %p global) {\na:\nreturn\n}", "doesn't fit its kind"},
        {HEADER "kernel @k() b32 {\na:\nreturn 0\n}", "a kernel returns a value"},
        {HEADER "kernel @k() {\na:\ncall @k\nreturn\n}", "4:1: error: invalid IR after parsing"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        fails_with(parse_work, (void *)cases[i][0], cases[i][1]);
}

static void bad_bodies_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"%y = frob b32 %x", "4:6: error: expected an operation"},
        {"%y = add b32 %x", "4:16: error: expected ',' and another"},
        {"%y = add b32 %x, %z", "4:18: error: '%z' is not defined"},
        {"%x = not b32 1", "4:1: error: '%x' is defined twice"},
        {"%y = not b8 256", "4:13: error: invalid b8 constant"},
        {"%y = zext b64 1", "4:15: error: expected a value, or a constant with its type"},
        {"%y = not b32 #", "4:14: error: unexpected character"},
        {"%y = eq b64 %x, %x", "4:1: error: the arguments are not of type b64"},
        {"%y = fence", "no result to name"},
        {"jump nowhere\nz:", "4:6: error: 'nowhere' is not defined"},
        {"y:", "3:1: error: this block is empty"},
        {"jump z\nz:\n%y = phi b32 z: 1", "6:1: error: a phi needs one argument"},
        {"%y = add b64 %x, 1", "4:1: error: invalid IR after parsing: an argument has the wrong"},
        {"%y = add b1 %c, %c", "doesn't take this type"},
        {"%y = trunc b32 %x", "doesn't take this type"},
        {"%y = s2f b32 b8 1", "doesn't take this type"},
        {"%y = system b64 local_id.x", "doesn't take this type"},
        {"%y = load b32 global %x", "wrong type"},
        {"%y = not b32x2 %x", "has a width"},
        {"%y = not b32 %y", "doesn't dominate"},
        {"branch %c, y, z\ny:\n%y = not b32 %x\njump z\nz:\nnot b32 %y", "doesn't dominate"},
        {"%y = load b32x2 local %x\nnot b32 %y", "only extract"},
        {"%y = load b32x2 local %x\nextract b32 %y index=2", "no such component"},
        {"store b32 constant 0, %x", "read only"},
        {"store b32x2 local %x, %x", "number of arguments"},
        {"call b32 @f %x, %c", "isn't what the function returns"},
        {"return", "only terminator"},
        {"not b32 %x\nz:", "only terminator"},
        {"jump z\nz:\nnot b32 %x\nphi b32 a: 1", "phis must come first"},
        {"jump a\nz:", "leads to the entry"},
        {"branch %c, z, z\nz:", "both ways"},
        {"jump z\nz: from z", "doesn't lead to the block"},
        {"branch %c, y, z\ny:\njump z\nz: from y", "doesn't list the block"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[256];
        snprintf(text, sizeof text, HEADER "function @f(b32 %%x, b1 %%c) {\na:\n%s\nreturn\n}\n",
                 cases[i][0]);
        fails_with(parse_work, text, cases[i][1]);
    }
}

static void parse_and_reprint(Job *job, void *text)
{
    const char *printed = module_text(parse_text(job, text));
    assert_string_equal(module_text(parse_text(job, printed)), printed);
}

/* Each copy has one character changed, or ends early. It must read, or be refused with a place. */
JOB_TEST(damaged_text_is_survived)
{
    char *text = read_file(job, "everything.ir");
    uint64_t seed = 1;
    for (size_t at = 0, size = strlen(text); at < size * 3; at++) {
        static const char changes[] = "0139%@$\"\\{}(),:=\n ;x-";
        char kept = text[at / 3];
        text[at / 3] = changes[random_below(&seed, sizeof changes)];
        Job inner;
        job_init(&inner);
        if (!job_run(&inner, parse_and_reprint, text))
            assert_memory_equal(diagnostics_text(&inner.diagnostics), "test.ir:", 8);
        job_release(&inner);
        text[at / 3] = kept;
    }
}

static void validate_after_losing_a_value(Job *job, void *unused)
{
    (void)unused;
    IrModule *module =
        parse_text(job, HEADER "function @f() b8 {\na:\n%x = not b8 1\nreturn %x\n}");
    U32Array *insts = &ir_block(module->functions.items[0], IR_ENTRY_BLOCK)->insts;
    insts->items[0] = insts->items[--insts->count];
    ir_validate_module(module, "a test");
}

static void the_validator_names_stage_and_instruction(void **state)
{
    (void)state;
    fails_with(validate_after_losing_a_value, NULL,
               "invalid IR after a test: an argument is in no block, in f at 'return %1'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(printed_text_reads_back_unchanged),
        cmocka_unit_test(the_manuals_example_reads),
        cmocka_unit_test(bad_modules_are_refused),
        cmocka_unit_test(bad_bodies_are_refused),
        cmocka_unit_test(damaged_text_is_survived),
        cmocka_unit_test(the_validator_names_stage_and_instruction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
