/* Finding builtins and choosing among their overloads. The expected choices are clang's. */
#include "unit/test.h"

#include "front/stdlib/functions.h"

#include <stdlib.h>

static StdName find_in(unsigned version, const char *name)
{
    return std_find(name, strlen(name), &(Options){.language_version = version});
}

static StdName find(const char *name)
{
    return find_in(120, name);
}

static void test_every_name_in_the_table_is_found(void **state)
{
    (void)state;
    for (unsigned i = 1; i < STD_FUNCTION_COUNT; i++) {
        const StdFunctionInfo *info = &std_functions[i];
        assert_true(strcmp(info[-1].name, info->name) < 0);
        bool needs_suffix = i == STD_convert_ || i == STD_vload || i == STD_vstore;
        assert_int_equal(std_name_parts(find_in(300, info->name)).function, needs_suffix ? 0 : i);
    }
}

static void test_names(void **state)
{
    (void)state;
    static const char *const known[] = {"convert_uchar16_sat_rtn", "convert_half_rtz", "vload3",
                                        "vloada_half16", "vstore_half_rtp"};
    static const char *const unknown[] = {
        "",
        "si",
        "sinn",
        "convert_float_sat",
        "convert_int5",
        "convert_bool",
        "vload1",
        "vload_half_rte",
        "vstore4_rtz",
        "convert_int_rte_sat",
        "ctz",
        "printf",
        "get_enqueued_num_sub_groups_and_then_much_more_than_any_name"};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        assert_true(find(known[i]));
        assert_null(std_unsupported_feature(find(known[i])));
    }
    for (size_t i = 0; i < COUNT_OF(unknown); i++)
        assert_false(find(unknown[i]));
    assert_true(find_in(200, "ctz"));
    assert_string_equal(std_unsupported_feature(find("read_imagef")), "images");
    assert_string_equal(std_unsupported_feature(find_in(200, "atomic_load")), "C11 atomics");
}

/* "float4", or "uint*g" for a pointer to global memory: p, l, g or c, and ! if it is const. */
static StdType parse_type(const char **text)
{
    StdType type = {.components = 1};
    while (strncmp(*text, scalar_name(type.scalar), strlen(scalar_name(type.scalar))) != 0)
        type.scalar++;
    char *end;
    const char *digits = *text + strlen(scalar_name(type.scalar));
    unsigned long length = strtoul(digits, &end, 10);
    type.components = MAX(length, 1);
    if (*end == '*') {
        type.is_pointer = true;
        type.space = strcspn("plgc", (char[]){end[1], 0});
        type.is_const = end[2] == '!';
        end += 2 + type.is_const;
    }
    *text = end + strspn(end, " ");
    return type;
}

static void assert_resolves(const char *name, const char *args, const char *expected)
{
    StdType types[STD_MAX_PARAMS];
    unsigned count = 0;
    while (*args)
        types[count++] = parse_type(&args);
    StdOverload overload;
    StdMatch match = std_resolve(find(name), types, count, &overload);
    if (!strcmp(expected, "ambiguous") || !strcmp(expected, "none")) {
        assert_int_equal(match, *expected == 'a' ? STD_AMBIGUOUS : STD_NO_MATCH);
        return;
    }
    assert_int_equal(match, STD_MATCHED);
    for (unsigned i = 0; i <= count; i++) {
        StdType wanted = parse_type(&expected), got = i ? overload.params[i - 1] : overload.result;
        assert_int_equal(got.scalar, wanted.scalar);
        assert_int_equal(got.components, wanted.components);
        assert_int_equal(got.is_pointer, wanted.is_pointer);
        assert_int_equal(got.space, wanted.space);
    }
}

static void test_overloads(void **state)
{
    (void)state;
    /* The name, the arguments, and the result and parameters that are chosen. */
    static const char *const cases[][3] = {
        {"get_global_id", "int", "ulong uint"},
        {"get_work_dim", "", "uint"},
        {"max", "uint int", "ambiguous"},
        {"max", "uchar int", "ambiguous"},
        {"max", "bool int", "int int int"},
        {"max", "uint4 int", "uint4 uint4 uint"},
        {"max", "int uint4", "uint4 uint4 uint4"},
        {"max", "int4 uint4", "none"},
        {"max", "int", "none"},
        {"clamp", "float4 float double", "float4 float4 float float"},
        {"pow", "float int", "float float float"},
        {"pow", "float double", "ambiguous"},
        {"sqrt", "int", "ambiguous"},
        {"abs", "bool", "uint int"},
        {"abs", "float", "ambiguous"},
        {"select", "float float bool", "float float float int"},
        {"select", "float float short", "ambiguous"},
        {"select", "double2 double2 int2", "none"},
        {"isnan", "double", "int double"},
        {"isnan", "double2", "long2 double2"},
        {"upsample", "short3 ushort3", "int3 short3 ushort3"},
        {"shuffle2", "float4 float4 uint8", "float8 float4 float4 uint8"},
        {"shuffle", "float4 uint3", "none"},
        {"cross", "float2 float2", "none"},
        {"native_sin", "double", "float float"},
        {"convert_int4", "half4", "int4 half4"},
        {"convert_int4", "float2", "none"},
        {"atomic_add", "uint*g int", "uint uint*g uint"},
        {"atomic_add", "void*l int", "int int*l int"},
        {"atomic_add", "int*p int", "none"},
        {"atom_inc", "ulong*l", "ulong ulong*l"},
        {"vload4", "int short*c", "short4 ulong short*c"},
        {"vload4", "int void*g", "ambiguous"},
        {"vstore2", "int2 int int*c", "none"},
        {"vstore_half", "double int half*g", "void double ulong half*g"},
        {"frexp", "float2 int2*l", "float2 float2 int2*l"},
        {"async_work_group_copy", "char2*g char2*l! int int", "uint char2*g char2*l ulong uint"},
        {"async_work_group_copy", "char2*g char2*g int int", "none"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_resolves(cases[i][0], cases[i][1], cases[i][2]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_name_in_the_table_is_found),
        cmocka_unit_test(test_names),
        cmocka_unit_test(test_overloads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
