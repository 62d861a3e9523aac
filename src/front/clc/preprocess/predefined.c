/* The macros that a program starts with, as texts of directives. Bodies are not lexed until they
 * are used, so each line costs one interned name. */
#include "front/clc/preprocess/state.h"

#define MATH_CONSTANT(name, digits)      \
    "#define M_" name " " digits "\n"    \
    "#define M_" name "_F " digits "f\n" \
    "#define M_" name "_H " digits "h\n"

/* clang-format off */
static const char language_definitions[] =
    /* The language. */
    "#define __STDC__ 1\n"
    "#define __STDC_VERSION__ 199901L\n"
    "#define __STDC_HOSTED__ 0\n"
    "#define __ENDIAN_LITTLE__ 1\n"
    "#define __CRULLER__ 1\n"
    "#define __OPENCL_VERSION__ 300\n"
    "#define CL_VERSION_1_0 100\n"
    "#define CL_VERSION_1_1 110\n"
    "#define CL_VERSION_1_2 120\n"
    "#define CL_VERSION_2_0 200\n"
    "#define CL_VERSION_3_0 300\n"
    "#define __opencl_c_int64 1\n"
    "#define NULL ((void*)0)\n"
    "#define __kernel_exec(X, typen) __kernel __attribute__((work_group_size_hint(X, 1, 1))) \\\n"
    "    __attribute__((vec_type_hint(typen)))\n"
    "#define kernel_exec(X, typen) __kernel_exec(X, typen)\n"
    /* The same source always gives the same binary. */
    "#define __DATE__ \"Jan  1 1970\"\n"
    "#define __TIME__ \"00:00:00\"\n"
    /* Integers. */
    "#define CHAR_BIT 8\n"
    "#define CHAR_MAX SCHAR_MAX\n"
    "#define CHAR_MIN SCHAR_MIN\n"
    "#define SCHAR_MAX 127\n"
    "#define SCHAR_MIN (-128)\n"
    "#define UCHAR_MAX 255\n"
    "#define SHRT_MAX 32767\n"
    "#define SHRT_MIN (-32768)\n"
    "#define USHRT_MAX 65535\n"
    "#define INT_MAX 2147483647\n"
    "#define INT_MIN (-2147483647-1)\n"
    "#define UINT_MAX 0xffffffff\n"
    "#define LONG_MAX 0x7fffffffffffffffL\n"
    "#define LONG_MIN (-0x7fffffffffffffffL-1)\n"
    "#define ULONG_MAX 0xffffffffffffffffUL\n"
    /* Floating point. */
    "#define MAXFLOAT 0x1.fffffep127f\n"
    "#define INFINITY (__builtin_inff())\n"
    "#define HUGE_VALF (__builtin_inff())\n"
    "#define HUGE_VAL (__builtin_inf())\n"
    "#define NAN (__builtin_nanf(\"\"))\n"
    "#define FP_ILOGB0 INT_MIN\n"
    "#define FP_ILOGBNAN INT_MAX\n"
    "#define HALF_DIG 3\n"
    "#define HALF_MANT_DIG 11\n"
    "#define HALF_MAX_10_EXP +4\n"
    "#define HALF_MAX_EXP +16\n"
    "#define HALF_MIN_10_EXP -4\n"
    "#define HALF_MIN_EXP -13\n"
    "#define HALF_RADIX 2\n"
    "#define HALF_MAX 0x1.ffcp15h\n"
    "#define HALF_MIN 0x1.0p-14h\n"
    "#define HALF_EPSILON 0x1.0p-10h\n"
    "#define FLT_DIG 6\n"
    "#define FLT_MANT_DIG 24\n"
    "#define FLT_MAX_10_EXP +38\n"
    "#define FLT_MAX_EXP +128\n"
    "#define FLT_MIN_10_EXP -37\n"
    "#define FLT_MIN_EXP -125\n"
    "#define FLT_RADIX 2\n"
    "#define FLT_MAX 0x1.fffffep127f\n"
    "#define FLT_MIN 0x1.0p-126f\n"
    "#define FLT_EPSILON 0x1.0p-23f\n"
    "#define DBL_DIG 15\n"
    "#define DBL_MANT_DIG 53\n"
    "#define DBL_MAX_10_EXP +308\n"
    "#define DBL_MAX_EXP +1024\n"
    "#define DBL_MIN_10_EXP -307\n"
    "#define DBL_MIN_EXP -1021\n"
    "#define DBL_RADIX 2\n"
    "#define DBL_MAX 0x1.fffffffffffffp1023\n"
    "#define DBL_MIN 0x1.0p-1022\n"
    "#define DBL_EPSILON 0x1.0p-52\n"
    /* Fences. */
    "#define CLK_LOCAL_MEM_FENCE 0x01\n"
    "#define CLK_GLOBAL_MEM_FENCE 0x02\n"
    "#define CLK_IMAGE_MEM_FENCE 0x04\n"
    /* Samplers and image formats, so that a program which uses images is told why it is refused. */
    "#define CLK_ADDRESS_NONE 0\n"
    "#define CLK_ADDRESS_CLAMP_TO_EDGE 2\n"
    "#define CLK_ADDRESS_CLAMP 4\n"
    "#define CLK_ADDRESS_REPEAT 6\n"
    "#define CLK_ADDRESS_MIRRORED_REPEAT 8\n"
    "#define CLK_NORMALIZED_COORDS_FALSE 0\n"
    "#define CLK_NORMALIZED_COORDS_TRUE 1\n"
    "#define CLK_FILTER_NEAREST 0x10\n"
    "#define CLK_FILTER_LINEAR 0x20\n"
    "#define CLK_R 0x10B0\n"
    "#define CLK_A 0x10B1\n"
    "#define CLK_RG 0x10B2\n"
    "#define CLK_RA 0x10B3\n"
    "#define CLK_RGB 0x10B4\n"
    "#define CLK_RGBA 0x10B5\n"
    "#define CLK_BGRA 0x10B6\n"
    "#define CLK_ARGB 0x10B7\n"
    "#define CLK_INTENSITY 0x10B8\n"
    "#define CLK_LUMINANCE 0x10B9\n"
    "#define CLK_Rx 0x10BA\n"
    "#define CLK_RGx 0x10BB\n"
    "#define CLK_RGBx 0x10BC\n"
    "#define CLK_DEPTH 0x10BD\n"
    "#define CLK_DEPTH_STENCIL 0x10BE\n"
    "#define CLK_SNORM_INT8 0x10D0\n"
    "#define CLK_SNORM_INT16 0x10D1\n"
    "#define CLK_UNORM_INT8 0x10D2\n"
    "#define CLK_UNORM_INT16 0x10D3\n"
    "#define CLK_UNORM_SHORT_565 0x10D4\n"
    "#define CLK_UNORM_SHORT_555 0x10D5\n"
    "#define CLK_UNORM_INT_101010 0x10D6\n"
    "#define CLK_SIGNED_INT8 0x10D7\n"
    "#define CLK_SIGNED_INT16 0x10D8\n"
    "#define CLK_SIGNED_INT32 0x10D9\n"
    "#define CLK_UNSIGNED_INT8 0x10DA\n"
    "#define CLK_UNSIGNED_INT16 0x10DB\n"
    "#define CLK_UNSIGNED_INT32 0x10DC\n"
    "#define CLK_HALF_FLOAT 0x10DD\n"
    "#define CLK_FLOAT 0x10DE\n"
    "#define CLK_UNORM_INT24 0x10DF\n"
    /* Mathematical constants. */
    MATH_CONSTANT("E", "2.718281828459045235360")
    MATH_CONSTANT("LOG2E", "1.442695040888963407360")
    MATH_CONSTANT("LOG10E", "0.434294481903251827651")
    MATH_CONSTANT("LN2", "0.693147180559945309417")
    MATH_CONSTANT("LN10", "2.302585092994045684018")
    MATH_CONSTANT("PI", "3.141592653589793238463")
    MATH_CONSTANT("PI_2", "1.570796326794896619231")
    MATH_CONSTANT("PI_4", "0.785398163397448309616")
    MATH_CONSTANT("1_PI", "0.318309886183790671538")
    MATH_CONSTANT("2_PI", "0.636619772367581343076")
    MATH_CONSTANT("2_SQRTPI", "1.128379167095512573896")
    MATH_CONSTANT("SQRT2", "1.414213562373095048802")
    MATH_CONSTANT("SQRT1_2", "0.707106781186547524401");
/* clang-format on */

SourceFile pp_language_definitions(void)
{
    return (SourceFile){.path = "<built-in>",
                        .text = language_definitions,
                        .size = sizeof language_definitions - 1};
}

/* From "NAME" or "NAME=BODY". As in cc, a line break ends the body. */
static void add_definition(Buffer *text, const char *option)
{
    size_t length = strcspn(option, "\r\n"), name_length = strcspn(option, "=\r\n");
    buffer_puts(text, "#define ");
    buffer_append(text, option, name_length);
    buffer_puts(text, name_length == length ? " 1" : " ");
    if (name_length < length)
        buffer_append(text, option + name_length + 1, length - name_length - 1);
    /* The empty line is for a body that ends in a backslash. */
    buffer_puts(text, memchr(option, '\\', length) ? "\\\n\n" : "\n");
}

SourceFile pp_option_definitions(Preprocessor *pp)
{
    const Options *options = pp->input.options;
    Buffer text = {.arena = pp->arena};
    buffer_printf(&text, "#define __OPENCL_C_VERSION__ %u\n",
                  options->language_version ? options->language_version : 120);
    add_definition(&text, options->finite_math ? "__FINITE_MATH_ONLY__" : "__FINITE_MATH_ONLY__=0");
    if (options->fast_relaxed_math)
        add_definition(&text, "__FAST_RELAXED_MATH__");
    for (const char *const *name = pp->input.extensions; name && *name; name++)
        add_definition(&text, *name);
    for (const char *const *macro = pp->input.macros; macro && *macro; macro++)
        add_definition(&text, *macro);
    ARRAY_FOREACH (const MacroOption, macro, &options->macros) {
        if (macro->undefine)
            buffer_printf(&text, "#undef %.*s\n", (int)strcspn(macro->text, "\r\n"), macro->text);
        else
            add_definition(&text, macro->text);
    }
    return (SourceFile){.path = "<command line>", .text = text.bytes, .size = text.size};
}
