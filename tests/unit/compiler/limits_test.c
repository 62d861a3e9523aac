/* The limits of docs/limits.md, met through the library by a host with little to spare: a thread
 * with 512 kB of stack, in a process with 1 GB of address space. */
#include "cruller.h"

#include "unit/compiler/nested_spirv.h"
#include "unit/test.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* A program is its five parts in order, with the second and the fourth repeated. In each, `^` is
 * the number of repeats before it, and `$` is one more. The fourth part counts down instead. */
typedef struct Shape {
    const char *parts[5];
    unsigned under, over, far_over; /* repeats; 0 for no such case */
    const char *message;
} Shape;

#define KERNEL "kernel void k(global int *p, int n) { int x = p[get_global_id(0)]; "
#define END " p[get_global_id(0)] = x; }"
#define LLVM "target triple = \"spir64\"\n"
#define LLVM_KERNEL \
    "define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {\n%c = icmp eq i32 %n, 0\n"
#define LLVM_END "\nret void\n}\n"
#define NESTED(what) 1020, 1025, 50000, what " nested too deeply: the limit is 1024 levels"

/* NOLINTBEGIN(bugprone-suspicious-missing-comma) */
/* clang-format off */
static const Shape statements[] = {
    {{KERNEL, "{", "x++;", "}", END}, NESTED("statements")},
    {{KERNEL, "if (x > ^) {", "p[1] = x;", "}", END}, NESTED("statements")},
    {{KERNEL, "if (n > ^) ", "p[1] = x;", "", END}, NESTED("statements")},
    {{KERNEL, "switch (n) { case 1: x++; default: ", "x++;", "}", END}, NESTED("statements")},
    {{KERNEL, "do {", "x++;", "} while (0);", END}, NESTED("statements")},
    {{KERNEL "x = ", "({", "x", ";})", ";" END}, NESTED("expressions")},
};

static const Shape expressions[] = {
    {{KERNEL "x = ", "(x + ", "n", ")", ";" END}, NESTED("expressions")},
    {{KERNEL "x = ", "~", "x", "", ";" END}, NESTED("expressions")},
    {{KERNEL, "x = ", "n", "", ";" END}, NESTED("expressions")},
    {{KERNEL "x = ", "p[", "x", "]", ";" END}, NESTED("expressions")},
    {{KERNEL "x = ", "max(n, ", "x", ")", ";" END}, NESTED("expressions")},
    {{KERNEL "x = ", "(short)", "x", "", ";" END}, NESTED("expressions")},
    {{KERNEL "x = ", "n > ^ ? ", "x", " : 1", ";" END}, NESTED("expressions")},
    {{KERNEL "int2 v = x; x = v", ".yx", ".x", "", ";" END}, NESTED("expressions")},
    {{KERNEL "int y = ", "{", "n", "}", "; x += y;" END}, NESTED("initialisers")},
    /* Chains are not nesting. */
    {{KERNEL "x = n", " + x * ^", "", "", ";" END}, 5000, 0, 0, NULL},
    {{KERNEL, "if (n == ^) x += $; else ", ";", "", END}, 1500, 0, 0, NULL},
};

static const Shape types[] = {
    {{KERNEL "int ", "(", "y", ")", ";" END}, NESTED("declarators")},
    {{KERNEL "int ", "*", "y", "", ";" END}, NESTED("declarators")},
    {{KERNEL "const int y", "[1]", " = {n}; x = y", "[0]", ";" END}, NESTED("types")},
    {{KERNEL, "struct {", "int a;", "} a;", END}, NESTED("declarations")},
    {{"typedef int t0;", "typedef struct { t^ a; } t$;",
      "kernel void k(t^ a, global t^ *p) { t^ b = {1}; p[0] = a; p[1] = b; }", "", ""},
     NESTED("types")},
    {{LLVM LLVM_KERNEL "store ", "[1 x ", "i32", "]",
      " zeroinitializer, ptr addrspace(1) %p" LLVM_END}, NESTED("types")},
    {{LLVM "%t0 = type {i32}\n", "%t$ = type {%t^}\n",
      LLVM_KERNEL "store %t^ zeroinitializer, ptr addrspace(1) %p" LLVM_END, "", ""},
     NESTED("types")},
    {{LLVM LLVM_KERNEL "store i32 ", "add (i32 1, i32 ", "1", ")",
      ", ptr addrspace(1) %p" LLVM_END}, NESTED("constants")},
    {{LLVM "@g0 = addrspace(2) constant ptr addrspace(2) null\n",
      "@g$ = addrspace(2) constant ptr addrspace(2) @g^\n",
      LLVM_KERNEL "store ptr addrspace(2) @g^, ptr addrspace(1) %p" LLVM_END, "", ""},
     NESTED("constants")},
};

static const Shape preprocessing[] = {
    {{"#define F(a) a\n" KERNEL "x = ", "F(", "n", ")", ";" END}, 1020, 1025, 0,
     "macro arguments nested too deeply: the limit is 1024 levels"},
    {{"#define F(a) a\n", "F(", "n", ")", ""}, 0, 50000, 0, "more than 10000000 tokens"},
    {{"#if ", "(", "1", ")", "\n#endif\n" KERNEL END}, NESTED("preprocessor conditions")},
    {{"#if ", "0 ? 1 : ", "1", "", "\n#endif\n" KERNEL END}, NESTED("preprocessor conditions")},
    {{"", "#if 1\n", KERNEL END "\n", "#endif\n", ""}, 50000, 0, 0, NULL},
    {{"#define a0 x\n", "#define a$ a^\n", KERNEL "a^++;" END, "", ""}, 50000, 0, 0, NULL},
    /* Each doubling charges three tokens, and the last level five: 8 << 20 in all for 20. */
    {{"#define a0 x = n;\n", "#define a$ a^ a^\n", KERNEL "a^" END, "", ""}, 20, 21, 60,
     "macros expand to more than 10000000 tokens"},
    {{"", "", "#if __INCLUDE_LEVEL__ < ^\n#include __FILE__\n#else\n" KERNEL END "\n#endif\n", "",
      ""}, 200, 201, 50000, "#include nested more than 200 deep"},
    {{"", "", "#if __INCLUDE_LEVEL__ < ^\n#include __FILE__\n#include __FILE__\n#endif\n"
      "#if !__INCLUDE_LEVEL__\n" KERNEL END "\n#endif\n", "", ""}, 15, 16, 100,
     "files that are included again come to more than 16 MiB"},
};

static const Shape sizes[] = {
    {{"", "", "constant char a[^ << 20] = {1};" KERNEL "x = a[x];" END, "", ""}, 64, 65, 2000,
     "variables exceed the limit of 64 MiB"},
    {{"", "", "typedef char big[^ul << 20];" KERNEL "x = sizeof(big);" END, "", ""}, 2047, 2048,
     50000, "an object must be under 2 GiB"},
    {{"", "", KERNEL "char a[^ << 10] = {1}; a[n] = 2; x = a[x];" END, "", ""}, 31, 300, 2000000,
     "bytes of private memory"},
    {{"", "", KERNEL "local char a[^ << 10]; a[n] = 2; x = a[x];" END, "", ""}, 64, 65, 2000000,
     "bytes of local memory"},
    {{"", "", "typedef struct { char a[^]; } t; kernel void k(t a, global char *p) { *p = a.a[9]; }",
      "", ""}, 2000, 1 << 20, 1 << 30, "exceed the limit of 1048576 bytes"},
    {{"", "", "__attribute__((reqd_work_group_size(^, 1, 1))) " KERNEL END, "", ""}, 256, 1025,
     50000, "must be from 1 to 1024"},
    {{"", "", "__attribute__((reqd_work_group_size(^, 2, 16))) " KERNEL END, "", ""}, 32, 33, 1024,
     "the limit is 1024 work-items"},
    {{"", "", "cruller-ir 1\nkernel @k() required_group_size=8,^,1 {\nb1:\nreturn\n}\n", "", ""},
     128, 129, 5000000, "the limit is 1024 work-items"},
    {{"", "", "constant int a[2] __attribute__((aligned(1 << ^))) = {1};" KERNEL "x = a[x];" END, "",
      ""}, 16, 17, 30, "a power of two up to 65536"},
    {{"", "", KERNEL "switch (n) { case 1 ... ^: x++; }" END, "", ""}, 4096, 4097, 1 << 30,
     "from 1 to 4096 values"},
    {{KERNEL "int ", "a", " = 1;" END, "", ""}, 65535, 65536, 1 << 20,
     "longer than 65535 characters"},
    {{LLVM LLVM_KERNEL, "", "store [^ x i8] zeroinitializer, ptr addrspace(1) %p" LLVM_END, "", ""},
     4096, 4097, 1 << 30, "more than 4096 scalars"},
};

static const Shape loops[] = {
    {{KERNEL, "while (--x) {", "p[1] = x;", "}", END}, NESTED("statements")},
    {{KERNEL, "l^: x += n; ", "", "if (p[x]) goto l^; ", END}, NESTED("loops")},
    {{LLVM LLVM_KERNEL, "br label %h^\nh^:\n", "store volatile i32 1, ptr addrspace(1) %p\n",
      "br i1 %c, label %h^, label %e^\ne^:\n", LLVM_END}, NESTED("loops")},
    /* What is too much to unroll stays a loop. */
    {{"", "", KERNEL "\n#pragma unroll\nfor (int i = 0; i < ^; i++) x = x * x + i;" END, "", ""},
     4096, 0, 0, NULL},
    {{KERNEL, "\n#pragma unroll\nfor (int i = 0; i < 1000; i++)", " x = x * x + i;", "", END},
     10, 0, 0, NULL},
};

#define LEAF "int f0(int a) { return a * a + 1; }\n"
static const Shape calls[] = {
    {{LEAF, "int f$(int a) { return f^(a) + a; }\n", KERNEL "x = f^(x);" END, "", ""},
     NESTED("calls")},
    /* What is too much to inline stays a call, unless it is forced. */
    {{LEAF, "int f$(int a) { return f^(f^(a)); }\n", KERNEL "x = f^(x);" END, "", ""}, 24, 0, 0,
     NULL},
    {{LEAF, "__attribute__((always_inline)) int f$(int a) { return f^(f^(a)); }\n",
      KERNEL "x = f^(f^(f^(x)));" END, "", ""}, 16, 17, 60, "grows past 400000 instructions"},
};
/* clang-format on */
/* NOLINTEND(bugprone-suspicious-missing-comma) */

typedef struct Request {
    const char *name, *target;
    Text text;
    CrullerResult *result;
} Request;

static void *compile(void *data)
{
    Request *request = data;
    const char *options[] = {"--target", request->target, "-j64", "-w", NULL};
    request->result =
        cruller_compile(request->name, request->text.bytes, request->text.size, options);
    return NULL;
}

/* A null `message` asks for success. */
static void expect_from(Request request, const char *message)
{
    pthread_attr_t attributes;
    pthread_t thread;
    assert_int_equal(pthread_attr_init(&attributes), 0);
    assert_int_equal(pthread_attr_setstacksize(&attributes, 512 << 10), 0);
    assert_int_equal(pthread_create(&thread, &attributes, compile, &request), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    pthread_attr_destroy(&attributes);
    const char *log = cruller_result_log(request.result);
    if (cruller_result_status(request.result) != (message ? CRULLER_BAD_INPUT : CRULLER_SUCCESS) ||
        (message && !strstr(log, message)))
        fail_msg("%.300s\n(%zu bytes, for %s) should give '%s', not: %.300s", request.text.bytes,
                 request.text.size, request.target, message ? message : "a binary", log);
    cruller_result_free(request.result);
}

/* The text is saved too, so that it can include itself. */
static void expect(Text text, const char *message)
{
    char name[] = "/tmp/cruller-test-XXXXXX";
    int file = mkstemp(name);
    assert_int_equal(write(file, text.bytes, text.size), text.size);
    close(file);
    expect_from((Request){name, "gfx1100", text, NULL}, message);
    expect_from((Request){name, "xe-lp", text, NULL}, message);
    unlink(name);
    free(text.bytes);
}

static void put_part(FILE *out, const char *part, unsigned number)
{
    for (; *part; part++) {
        if (*part == '^' || *part == '$')
            fprintf(out, "%u", number + (*part == '$'));
        else
            fputc(*part, out);
    }
}

static Text text_of(const Shape *shape, unsigned repeats)
{
    Text text;
    FILE *out = open_memstream(&text.bytes, &text.size);
    put_part(out, shape->parts[0], 0);
    for (unsigned i = 0; *shape->parts[1] && i < repeats; i++)
        put_part(out, shape->parts[1], i);
    put_part(out, shape->parts[2], repeats);
    for (unsigned i = repeats; *shape->parts[3] && i-- > 0;)
        put_part(out, shape->parts[3], i);
    put_part(out, shape->parts[4], repeats);
    fclose(out);
    return text;
}

static void check_shapes(const Shape *shapes, size_t bytes)
{
    for (const Shape *shape = shapes; shape != shapes + bytes / sizeof *shapes; shape++) {
        if (shape->under)
            expect(text_of(shape, shape->under), NULL);
        if (shape->over)
            expect(text_of(shape, shape->over), shape->message);
        if (shape->far_over)
            expect(text_of(shape, shape->far_over), shape->message);
    }
}

#define TEST_OF(shapes)                          \
    static void limits_on_##shapes(void **state) \
    {                                            \
        (void)state;                             \
        check_shapes(shapes, sizeof(shapes));    \
    }

TEST_OF(statements)
TEST_OF(expressions)
TEST_OF(types)
TEST_OF(preprocessing)
TEST_OF(sizes)
TEST_OF(loops)
TEST_OF(calls)

static void every_kind_of_nesting_fits_at_once(void **state)
{
    (void)state;
    Text text = text_of(&(Shape){.parts = {"", "F(", "n", ")", ""}}, 300);
    static const char *const layers[][3] = {
        {"", "(int2)(n, ", ").y"}, {"int y = ", "{", "}"}, {"", "if (n) {", ";}"}};
    for (size_t i = 0; i < sizeof layers / sizeof *layers; i++) {
        Shape shape = {.parts = {layers[i][0], layers[i][1], text.bytes, layers[i][2], ""}};
        Text outer = text_of(&shape, i ? 1020 : 500);
        free(text.bytes);
        text = outer;
    }
    expect(text_of(&(Shape){.parts = {"#define F(a) a\n", KERNEL, text.bytes, "", END}}, 1), NULL);
    free(text.bytes);
}

static void many_threads_leave_room_for_the_work(void **state)
{
    (void)state;
    const char *kernel = "kernel void k^(global float *p) { p[0] = tgamma(p[1]) + tan(p[2]); }";
    expect(text_of(&(Shape){.parts = {"", kernel, "", "", ""}}, 64), NULL);
}

static void endless_warnings_are_cut_short(void **state)
{
    (void)state;
    Text text = text_of(&(Shape){.parts = {"", "#warning w\n", "#error last", "", ""}}, 10100);
    CrullerResult *result = cruller_compile("k", text.bytes, text.size, NULL);
    assert_non_null(strstr(cruller_result_log(result),
                           "^\nnote: further warnings are left out\nk:10101:2: error: #error"));
    assert_non_null(cruller_result_diagnostic(result, 10000));
    assert_null(cruller_result_diagnostic(result, 10001));
    cruller_result_free(result);
    free(text.bytes);
}

static void limits_on_spirv(void **state)
{
    (void)state;
    expect(nested_spirv(1024, true), NULL);
    expect(nested_spirv(1024, false), NULL);
    for (unsigned depth = 1025; depth < 200000; depth *= 100) {
        expect(nested_spirv(depth, true), "types nested too deeply: the limit is 1024");
        expect(nested_spirv(depth, false), "constants nested too deeply: the limit is 1024");
    }
}

int main(void)
{
#if !defined __SANITIZE_ADDRESS__ && !defined __SANITIZE_THREAD__ /* these reserve terabytes */
    if (setrlimit(RLIMIT_AS, &(struct rlimit){1000000000, 1000000000}))
        return 1;
#endif
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(limits_on_statements),
        cmocka_unit_test(limits_on_expressions),
        cmocka_unit_test(limits_on_types),
        cmocka_unit_test(limits_on_preprocessing),
        cmocka_unit_test(limits_on_sizes),
        cmocka_unit_test(limits_on_loops),
        cmocka_unit_test(limits_on_calls),
        cmocka_unit_test(endless_warnings_are_cut_short),
        cmocka_unit_test(limits_on_spirv),
        cmocka_unit_test(every_kind_of_nesting_fits_at_once),
        cmocka_unit_test(many_threads_leave_room_for_the_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
