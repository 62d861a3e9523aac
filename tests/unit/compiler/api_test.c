/* The public API, as a host program uses it. */
#include "cruller.h"

#include "unit/test.h"

#include <fenv.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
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

static CrullerResult *compile_text(const char *text, const char *option)
{
    return cruller_compile("k.cl", text, strlen(text), (const char *[]){"-j2", option, NULL});
}

static void expect_record(const CrullerRecord *record, const char *expected)
{
    char text[512] = "";
    const char *key;
    for (size_t index = 0; (key = cruller_record_key(record, index)); index++) {
        size_t used = strlen(text);
        const char *value = cruller_record_text(record, key);
        long long number = cruller_record_number(record, key);
        assert_true(value ? number == -1 : number >= 0);
        if (value)
            snprintf(text + used, sizeof text - used, "%s='%s' ", key, value);
        else
            snprintf(text + used, sizeof text - used, "%s=%lld ", key, number);
    }
    assert_string_equal(text, expected);
}

static void diagnostics_come_in_parts(void **state)
{
    (void)state;
    CrullerResult *result = compile_text("#warning odd\nconstant int x = 1;\n"
                                         "#line 70 \"a:b\"\n  constant int x = 2;",
                                         NULL);
    expect_record(cruller_result_diagnostic(result, 0),
                  "severity='warning' message='#warning odd' file='k.cl' line=1 column=2 ");
    expect_record(cruller_result_diagnostic(result, 1),
                  "severity='error' message='redefinition of 'x'' file='a:b' line=70 column=16 ");
    expect_record(cruller_result_diagnostic(result, 2),
                  "severity='note' message='it was declared here' file='k.cl' line=2 column=14 ");
    assert_null(cruller_result_diagnostic(result, 3));
    assert_null(cruller_result_kernel(result, 0));
    cruller_result_free(result);

    result = compile_text("", "-x");
    expect_record(cruller_result_diagnostic(result, 0),
                  "severity='error' message='unknown option '-x'' ");
    cruller_result_free(result);
    expect_record(cruller_result_diagnostic(NULL, 0), "severity='error' message='out of memory' ");
    expect_record(cruller_kernel_argument(cruller_result_kernel(NULL, 0), 0), "");
}

static void each_kernels_thread_keeps_its_diagnostic(void **state)
{
    (void)state;
    CrullerResult *result =
        compile_text("#warning first\n"
                     "#define K(name) kernel void name(global int *p) { local int a[1 << 20]; \\\n"
                     "    a[p[0]] = 1; barrier(CLK_LOCAL_MEM_FENCE); p[1] = a[p[2]]; }\n"
                     "K(one)\nK(two)\n",
                     NULL);
    for (size_t index = 1; index <= 2; index++) {
        const CrullerRecord *error = cruller_result_diagnostic(result, index);
        assert_non_null(error);
        char line[256];
        snprintf(line, sizeof line, "\n%s:%zu:%d: error: %s\n", cruller_record_text(error, "file"),
                 index + 3, (int)cruller_record_number(error, "column"),
                 cruller_record_text(error, "message"));
        assert_non_null(strstr(cruller_result_log(result), line));
    }
    cruller_result_free(result);
}

static void describes_kernels_and_arguments(void **state)
{
    (void)state;
    CrullerResult *result = compile_text(
        "typedef float4 real4; typedef struct { char c; long l; } Pair;\n"
        "kernel void none(void) {}\n"
        "kernel __attribute__((reqd_work_group_size(8, 4, 2))) void all(\n"
        "    global const real4 *restrict g, constant uchar *c, volatile local int *l, short3 v,\n"
        "    Pair s) {}",
        "--target=gen9");
    const CrullerRecord *none = cruller_result_kernel(result, 0);
    const CrullerRecord *all = cruller_result_kernel(result, 1);
    assert_null(cruller_result_kernel(result, 2));
    assert_string_equal(cruller_record_text(none, "name"), "none");
    assert_null(cruller_kernel_argument(none, 0));
    assert_int_equal(cruller_record_number(none, "group_size_x"), -1);
    assert_int_equal(cruller_record_number(none, "max_group_size"), 256);
    assert_string_equal(cruller_record_text(all, "target"), "gen9");
    assert_int_equal(cruller_record_number(all, "group_size_y"), 4);
    assert_int_equal(cruller_record_number(all, "max_group_size"), 64);
    assert_int_equal(cruller_record_number(all, "vgprs"), -1);
    static const char *const arguments[] = {
        ("kind='global' name='g' type='real4*' element='float' components=4 size=8 alignment=8 "
         "const=1 restrict=1 volatile=0 "),
        ("kind='constant' name='c' type='uchar*' element='uchar' components=1 size=8 alignment=8 "
         "const=1 restrict=0 volatile=0 "),
        ("kind='local' name='l' type='int*' element='int' components=1 size=4 alignment=4 "
         "const=0 restrict=0 volatile=1 "),
        ("kind='value' name='v' type='short3' element='short' components=3 size=8 alignment=8 "
         "const=0 restrict=0 volatile=0 "),
        "kind='value' name='s' type='Pair' size=16 alignment=8 const=0 restrict=0 volatile=0 ",
        ""};
    for (size_t index = 0; index < sizeof arguments / sizeof *arguments; index++)
        expect_record(cruller_kernel_argument(all, index), arguments[index]);
    cruller_result_free(result);
}

typedef struct Host {
    char asked[256], contents[64];
} Host;

/* Each answer overwrites the one before. */
static const void *read_include(void *data, const char *path, size_t *size)
{
    Host *host = data;
    size_t used = strlen(host->asked);
    snprintf(host->asked + used, sizeof host->asked - used, "%s ", path);
    const char *text = !strcmp(path, "in/a.h")   ? "#include \"b.h\"\n#define VALUE (B + 1)"
                       : !strcmp(path, "in/b.h") ? "#define B 6"
                                                 : NULL;
    *size = (size_t)snprintf(host->contents, sizeof host->contents, "%s", text ? text : "");
    return text ? host->contents : NULL;
}

static void includes_come_from_the_host_alone(void **state)
{
    (void)state;
    Host host = {0};
    const char *text = "#include \"a.h\"\n#include <a.h>\nVALUE", *options[] = {"-Iin", "-E", NULL};
    CrullerResult *result =
        cruller_compile_with_includes("src/k.cl", text, strlen(text), options, read_include, &host);
    assert_string_equal(host.asked, "src/a.h in/a.h in/b.h ");
    assert_non_null(strstr(cruller_result_output(result, NULL), "(6 + 1)"));
    cruller_result_free(result);

    text = "#include \"/dev/null\"";
    expect_failure(
        cruller_compile_with_includes(NULL, text, strlen(text), NULL, read_include, &host),
        CRULLER_BAD_INPUT, "file not found");
    result = compile_text(text, NULL);
    assert_int_equal(cruller_result_status(result), CRULLER_SUCCESS);
    cruller_result_free(result);
}

static void includes_survive_a_second_start_on_a_deeper_stack(void **state)
{
    (void)state;
    enum {
        DEPTH = 1000
    };
    char opening[DEPTH + 1] = {0}, closing[DEPTH + 1] = {0}, text[3 * DEPTH];
    memset(opening, '(', DEPTH);
    memset(closing, ')', DEPTH);
    snprintf(text, sizeof text,
             "#include <a.h>\r\nkernel void k(global int *p) { *p = %sVALUE%s; }", opening,
             closing);
    Host host = {0};
    CrullerResult *result = cruller_compile_with_includes(
        "k.cl", text, strlen(text), (const char *[]){"-Iin", NULL}, read_include, &host);
    assert_int_equal(cruller_result_status(result), CRULLER_SUCCESS);
    assert_null(cruller_result_kernel(result, 1));
    assert_memory_equal(host.asked, "in/a.h in/b.h in/a.h in/b.h ", strlen(host.asked));
    cruller_result_free(result);
}

static bool are_alike(const CrullerResult *one, const CrullerResult *other)
{
    size_t size, other_size;
    const void *bytes = cruller_result_output(one, &size);
    const void *other_bytes = cruller_result_output(other, &other_size);
    return size == other_size && (!size || !memcmp(bytes, other_bytes, size)) &&
           !strcmp(cruller_result_log(one), cruller_result_log(other));
}

static void ignores_the_hosts_floating_point_modes(void **state)
{
    (void)state;
    const char *text = "kernel void k(global float *p) { p[0] = 0.7f; p[1] = 1.0f + 1e-9f;"
                       " p[2] = 1.0f / 0.0f; p[3] = 16777217; }";
    CrullerResult *expected = compile_text(text, NULL);
    fesetround(FE_UPWARD);
    feenableexcept(FE_DIVBYZERO);
    CrullerResult *result = compile_text(text, NULL);
    int rounding = fegetround();
    fesetenv(FE_DFL_ENV);
    assert_int_equal(rounding, FE_UPWARD);
    assert_true(are_alike(result, expected));
    cruller_result_free(result);
    cruller_result_free(expected);
}

/* Between them they reach each front end for text, the builtins, spills and both kinds of message.
 */
static const char *const programs[] = {
    "#include <a.h>\n#warning seen\n"
    "kernel void math(global float *p) { p += get_global_id(0); *p = pow(sin(*p), 2.5f); }\n"
    "kernel void loop(global uint *p) { while (*p % VALUE) p += *p; printf(\"%u\", *p); }\n"
    "kernel void wide(global int16 *p) { p += get_global_id(0); *p = p[1] / p[2] + p[3]; }",
    "kernel void bad(global int *p) { *p = missing; }",
    "target triple = \"spir64\"\n"
    "define spir_kernel void @k(ptr addrspace(1) %p) {\n"
    "  store float 1.5, ptr addrspace(1) %p, align 4\n  ret void\n}\n",
    "cruller-ir 1\n",
    /* Enough functions to be lowered on several threads. */
    "#define FOUR(m, n) m(n##0) m(n##1) m(n##2) m(n##3)\n"
    "#define SIXTEEN(m, n) FOUR(m, n##0) FOUR(m, n##1) FOUR(m, n##2) FOUR(m, n##3)\n"
    "#define ALL(m) SIXTEEN(m, 1) SIXTEEN(m, 2) SIXTEEN(m, 3) SIXTEEN(m, 4)\n"
    "#define DEFINE(n) int f##n(int x) { return max(shared(x), table[n % 2]); }\n"
    "#define CALL(n) p[n] = f##n(p[n + 1] * p[n + 2]);\n"
    "constant int table[] = {3, 5}; int shared(int x) { return x ^ 9; }\n"
    "ALL(DEFINE) kernel void many(global int *p) { ALL(CALL) }"};
static const char *const families[] = {"gfx1100", "gfx900", "xe-lp", "gen9"};

enum {
    PROGRAM_COUNT = sizeof programs / sizeof *programs,
    BUILD_COUNT = PROGRAM_COUNT * sizeof families / sizeof *families,
    THREAD_COUNT = 8
};

typedef struct Racer {
    pthread_t thread;
    size_t first_build, differences;
    CrullerResult *const *expected;
} Racer;

static CrullerResult *make_build(size_t build)
{
    const char *text = programs[build % PROGRAM_COUNT];
    const char *options[] = {"-Iin",
                             "-j3",
                             "-g",
                             "--verify",
                             "--max-registers=40",
                             "--target",
                             families[build / PROGRAM_COUNT],
                             NULL};
    return cruller_compile_with_includes("k", text, strlen(text), options, read_include,
                                         &(Host){0});
}

static void *race(void *data)
{
    Racer *racer = data;
    for (size_t step = 0; step < BUILD_COUNT; step++) {
        size_t build = (racer->first_build + step) % BUILD_COUNT;
        CrullerResult *result = make_build(build);
        racer->differences += !are_alike(result, racer->expected[build]);
        cruller_result_free(result);
    }
    return NULL;
}

/* `make tsan` runs this under ThreadSanitizer. */
static void threads_get_the_same_bytes(void **state)
{
    (void)state;
    CrullerResult *expected[BUILD_COUNT];
    for (size_t build = 0; build < BUILD_COUNT; build++) {
        expected[build] = make_build(build);
        assert_int_equal(cruller_result_status(expected[build]),
                         build % PROGRAM_COUNT == 1 ? CRULLER_BAD_INPUT : CRULLER_SUCCESS);
    }
    Racer racers[THREAD_COUNT];
    for (size_t index = 0; index < THREAD_COUNT; index++) {
        racers[index] = (Racer){.first_build = index * 3, .expected = expected};
        assert_int_equal(pthread_create(&racers[index].thread, NULL, race, &racers[index]), 0);
    }
    for (size_t index = 0; index < THREAD_COUNT; index++)
        pthread_join(racers[index].thread, NULL);
    for (size_t index = 0; index < THREAD_COUNT; index++)
        assert_int_equal(racers[index].differences, 0);
    for (size_t build = 0; build < BUILD_COUNT; build++)
        cruller_result_free(expected[build]);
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
        cmocka_unit_test(diagnostics_come_in_parts),
        cmocka_unit_test(each_kernels_thread_keeps_its_diagnostic),
        cmocka_unit_test(describes_kernels_and_arguments),
        cmocka_unit_test(includes_come_from_the_host_alone),
        cmocka_unit_test(includes_survive_a_second_start_on_a_deeper_stack),
        cmocka_unit_test(ignores_the_hosts_floating_point_modes),
        cmocka_unit_test(threads_get_the_same_bytes),
        cmocka_unit_test(every_listed_target_compiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
