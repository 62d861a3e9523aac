/* The public API, as a host program uses it. */
#include "cruller.h"

#include "unit/test.h"

#include <pthread.h>
#include <string.h>

static const char source[] = "kernel void first(global int *p) { p[get_global_id(0)] = VALUE; }\n"
                             "kernel void second(global float *p) { *p = sqrt(*p); }";

static CrullerResult *compile_with(const char *option)
{
    const char *options[] = {"-D", "VALUE=7", "-j2", "--verify", option, NULL};
    return cruller_compile("k.cl", source, strlen(source), options);
}

static void gives_a_binary_and_an_empty_log(void **state)
{
    (void)state;
    CrullerResult *result = compile_with("--target=gfx1100");
    assert_int_equal(cruller_result_status(result), CRULLER_SUCCESS);
    assert_string_equal(cruller_result_log(result), "");
    size_t size;
    const char *binary = cruller_result_output(result, &size);
    assert_memory_equal(binary, "\177ELF", 4);
    assert_non_null(memmem(binary, size, "second.kd", strlen("second.kd")));
    cruller_result_free(result);
}

static void reads_no_further_than_the_size(void **state)
{
    (void)state;
    const char *options[] = {"-E", NULL};
    CrullerResult *result = cruller_compile("k.cl", "__FILE__ cut_here", 12, options);
    size_t size;
    assert_string_equal(cruller_result_output(result, &size), "# 1 \"k.cl\"\n\"k.cl\" cut\n");
    cruller_result_free(result);
}

static void expect_failure(CrullerResult *result, CrullerStatus status, const char *message)
{
    assert_int_equal(cruller_result_status(result), status);
    assert_non_null(strstr(cruller_result_log(result), message));
    size_t size = 1;
    assert_null(cruller_result_output(result, &size));
    assert_int_equal(size, 0);
    cruller_result_free(result);
}

static void tells_failures_apart(void **state)
{
    (void)state;
    expect_failure(cruller_compile("k.cl", source, strlen(source), NULL), CRULLER_BAD_INPUT,
                   "k.cl:1:58: error: ");
    expect_failure(compile_with("-o"), CRULLER_BAD_OPTION, "unknown option '-o'");
    expect_failure(compile_with("-I"), CRULLER_BAD_OPTION, "-I needs a value");
    expect_failure(NULL, CRULLER_OUT_OF_MEMORY, "out of memory");
}

static void *compile_on_thread(void *data)
{
    (void)data;
    return compile_with(NULL);
}

static void threads_get_the_same_bytes(void **state)
{
    (void)state;
    pthread_t threads[6];
    for (size_t index = 0; index < 6; index++)
        assert_int_equal(pthread_create(&threads[index], NULL, compile_on_thread, NULL), 0);
    CrullerResult *expected = compile_with(NULL);
    size_t expected_size, size;
    const void *expected_bytes = cruller_result_output(expected, &expected_size);
    assert_non_null(expected_bytes);
    for (size_t index = 0; index < 6; index++) {
        void *result;
        pthread_join(threads[index], &result);
        const void *bytes = cruller_result_output(result, &size);
        assert_int_equal(size, expected_size);
        assert_memory_equal(bytes, expected_bytes, size);
        cruller_result_free(result);
    }
    cruller_result_free(expected);
}

static void every_listed_target_compiles(void **state)
{
    (void)state;
    assert_string_equal(cruller_target_name(0), "gfx1100");
    for (size_t index = 0; cruller_target_name(index); index++) {
        const char *options[] = {"-DVALUE", "--target", cruller_target_name(index), NULL};
        CrullerResult *result = cruller_compile(NULL, source, strlen(source), options);
        assert_int_equal(cruller_result_status(result), CRULLER_SUCCESS);
        cruller_result_free(result);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_a_binary_and_an_empty_log),
        cmocka_unit_test(reads_no_further_than_the_size),
        cmocka_unit_test(tells_failures_apart),
        cmocka_unit_test(threads_get_the_same_bytes),
        cmocka_unit_test(every_listed_target_compiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
