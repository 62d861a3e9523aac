/* Out of memory is an error return, at whichever request it happens, and nothing leaks. */
#include "cruller.h"

#include "unit/compiler/nested_spirv.h"
#include "unit/failing_memory.h"
#include "unit/test.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct Compile {
    const void *source;
    size_t size;
    const char *options[8];
    CrullerResult *expected;
} Compile;

static int lowest_free_descriptor(void)
{
    int descriptor = open("/dev/null", O_RDONLY | O_CLOEXEC);
    close(descriptor);
    return descriptor;
}

static bool gives_the_same(void *data)
{
    const Compile *compile = data;
    CrullerResult *result = cruller_compile("k", compile->source, compile->size, compile->options);
    bool had_memory = cruller_result_status(result) != CRULLER_OUT_OF_MEMORY;
    size_t size, expected_size;
    const void *output = cruller_result_output(result, &size);
    const void *expected = cruller_result_output(compile->expected, &expected_size);
    if (had_memory) {
        assert_int_equal(cruller_result_status(result), cruller_result_status(compile->expected));
        assert_string_equal(cruller_result_log(result), cruller_result_log(compile->expected));
        assert_int_equal(size, expected_size);
        assert_memory_equal(output, expected, size);
    } else {
        assert_null(output);
        assert_non_null(strstr(cruller_result_log(result), "out of memory"));
    }
    cruller_result_free(result);
    return had_memory;
}

static void check(const void *source, size_t size, const char *option, CrullerStatus status)
{
    static const char *const targets[] = {"gfx1100", "gfx900", "xe-lp", "gen9"};
    int descriptor = lowest_free_descriptor();
    unsigned attempts = 0;
    for (size_t i = 0; i < sizeof targets / sizeof *targets; i++) {
        Compile compile = {source, size, {"--target", targets[i], "-j3", "-I.", option}, NULL};
        compile.expected = cruller_compile("k", source, size, compile.options);
        assert_int_equal(cruller_result_status(compile.expected), status);
        attempts += refuse_each_request(gives_the_same, &compile);
        cruller_result_free(compile.expected);
    }
    assert_int_equal(lowest_free_descriptor(), descriptor);
    print_message("%u compiles had a request refused\n", attempts);
}

static const char examples[] = "#include \"../../../examples/histogram.cl\"\n"
                               "#include \"../../../examples/reduce.cl\"\n"
                               "#warning with a message\n"
                               "constant char table[3 << 20] = {1};\n"
                               "kernel void k(global float *p, int n) {\n"
                               "    printf(\"%f\", sin(*p) * 0.1f + table[n]); }";

static void opencl_c_on_threads(void **state)
{
    (void)state;
    check(examples, strlen(examples), "-g", CRULLER_SUCCESS);
}

static void refused_input(void **state)
{
    (void)state;
    static const char late[] = "#warning first\nkernel void a() {}\n"
                               "kernel void k(int n) { volatile local char a[1 << 20]; a[n] = 1; }";
    check(late, strlen(late), NULL, CRULLER_BAD_INPUT);
    check(late, strlen(late), "--no-such-option", CRULLER_BAD_OPTION);
}

static void ir_text(void **state)
{
    (void)state;
    static const char source[] = "#include \"../../../examples/collatz.cl\"";
    const char *options[] = {"--emit=unoptimised-ir", NULL};
    CrullerResult *result = cruller_compile("k", source, strlen(source), options);
    size_t size;
    const void *text = cruller_result_output(result, &size);
    check(text, size, "-S", CRULLER_SUCCESS);
    cruller_result_free(result);
}

static void llvm_ir(void **state)
{
    (void)state;
    static const char source[] = "target triple = \"spir64\"\n"
                                 "define spir_kernel void @k(ptr addrspace(1) %p, float %x) {\n"
                                 "%y = fdiv float 1.5, %x\n"
                                 "store float %y, ptr addrspace(1) %p\nret void\n}\n";
    check(source, strlen(source), "--verify", CRULLER_SUCCESS);
}

static void spirv_on_a_deep_stack(void **state)
{
    (void)state;
    Text module = nested_spirv(1000, false);
    check(module.bytes, module.size, NULL, CRULLER_SUCCESS);
    free(module.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(opencl_c_on_threads),
        cmocka_unit_test(refused_input),
        cmocka_unit_test(ir_text),
        cmocka_unit_test(llvm_ir),
        cmocka_unit_test(spirv_on_a_deep_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
