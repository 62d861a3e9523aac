/* GLSL.std.450. Most of it is OpenCL C's builtins. Vulkan asks less precision of 32-bit floats than
 * OpenCL does, so those take the hardware's approximations where it allows them. */
#include "front/spirv/reader.h"

#include <spirv/unified1/GLSL.std.450.h>

#define FIRST SPV_FIRST_EXTENDED_OPERAND

static const struct {
    char builtin[11], for_floats[15];
    bool is_unsigned;
} builtins[GLSLstd450Count] = {
#define SAME(instruction, name) [GLSLstd450##instruction] = {name, "", false}
#define LOOSE(instruction, name, loose) [GLSLstd450##instruction] = {name, loose, false}
#define UNSIGNED(instruction, name) [GLSLstd450##instruction] = {name, "", true}
    /* clang-format off */
    SAME(Round, "rint"), SAME(RoundEven, "rint"), SAME(Trunc, "trunc"), SAME(Floor, "floor"),
    SAME(Ceil, "ceil"), SAME(FAbs, "fabs"), SAME(SAbs, "abs"), SAME(FSign, "sign"),
    SAME(Radians, "radians"), SAME(Degrees, "degrees"), SAME(Fma, "fma"), SAME(Ldexp, "ldexp"),
    SAME(Asin, "asin"), SAME(Acos, "acos"), SAME(Atan, "atan"), SAME(Atan2, "atan2"),
    SAME(Sinh, "sinh"), SAME(Cosh, "cosh"), SAME(Tanh, "tanh"),
    SAME(Asinh, "asinh"), SAME(Acosh, "acosh"), SAME(Atanh, "atanh"),
    SAME(FMin, "fmin"), SAME(NMin, "fmin"), SAME(SMin, "min"), UNSIGNED(UMin, "min"),
    SAME(FMax, "fmax"), SAME(NMax, "fmax"), SAME(SMax, "max"), UNSIGNED(UMax, "max"),
    SAME(FClamp, "clamp"), SAME(NClamp, "clamp"), SAME(SClamp, "clamp"), UNSIGNED(UClamp, "clamp"),
    SAME(FMix, "mix"), SAME(Step, "step"), SAME(SmoothStep, "smoothstep"), SAME(Cross, "cross"),
    /* clang-format on */
    LOOSE(Sin, "sin", "native_sin"),
    LOOSE(Cos, "cos", "native_cos"),
    LOOSE(Tan, "tan", "native_tan"),
    LOOSE(Pow, "powr", "native_powr"),
    LOOSE(Exp, "exp", "native_exp"),
    LOOSE(Log, "log", "native_log"),
    LOOSE(Exp2, "exp2", "native_exp2"),
    LOOSE(Log2, "log2", "native_log2"),
    LOOSE(Sqrt, "sqrt", "native_sqrt"),
    LOOSE(InverseSqrt, "rsqrt", "native_rsqrt"),
    LOOSE(Length, "length", "fast_length"),
    LOOSE(Distance, "distance", "fast_distance"),
    LOOSE(Normalize, "normalize", "fast_normalize"),
};

static IrValue float_const(Reader *reader, IrType type, double value)
{
    return ir_float_const(spv_builder(reader)->function, type, value);
}

static const IrValue *float_operand(Reader *reader, unsigned index, const Value *result)
{
    spv_check_sort(reader, result->type, SORT_FLOAT);
    return spv_operand_like(reader, FIRST + index, result->type);
}

static void fraction(Reader *reader, Value *result)
{
    const IrValue *x = float_operand(reader, 0, result);
    for (uint32_t i = 0; i < result->type->scalars; i++) {
        IrValue whole = spv_float_op(reader, IR_FFLOOR, x[i], 0);
        result->items[i] = spv_float_op(reader, IR_FSUB, x[i], whole);
    }
}

static IrValue integer_function(IrBuilder *builder, uint32_t number, IrValue x, unsigned top_bit)
{
    if (number == GLSLstd450SSign)
        return ir_binary_const(builder, IR_SMAX, ir_binary_const(builder, IR_SMIN, x, 1), -1);
    if (number == GLSLstd450FindILsb) {
        IrValue none = ir_const(builder->function, ir_type_of(builder->function, x), -1);
        IrValue lowest = ir_unary(builder, IR_CTZ, x);
        return ir_ternary(builder, IR_SELECT, ir_binary_const(builder, IR_EQ, x, 0), none, lowest);
    }
    if (number == GLSLstd450FindSMsb)
        x = ir_binary(builder, IR_XOR, x, ir_binary_const(builder, IR_ASHR, x, top_bit));
    IrValue top = ir_const(builder->function, ir_type_of(builder->function, x), top_bit);
    return ir_binary(builder, IR_SUB, top, ir_unary(builder, IR_CLZ, x));
}

static void on_integers(Reader *reader, uint32_t number, Value *result)
{
    IrBuilder *builder = spv_builder(reader);
    spv_check_sort(reader, result->type, SORT_INTEGER);
    Value x = spv_operand_of(reader, FIRST, SORT_INTEGER, result->type->scalars);
    for (uint32_t i = 0; i < result->type->scalars; i++) {
        IrValue answer =
            integer_function(builder, number, x.items[i], ir_type_bits(x.type->ir) - 1);
        result->items[i] = ir_resize(builder, result->type->ir, answer, true);
    }
}

/* modf and frexp. The second result goes through a pointer, or follows the first in a struct. */
static void split(Reader *reader, Value *result, bool is_modf, bool has_pointer)
{
    IrBuilder *builder = spv_builder(reader);
    Value x = spv_operand_of(reader, FIRST, SORT_FLOAT, 0);
    uint32_t count = x.type->scalars;
    spv_require(reader, result->type->scalars == (has_pointer ? count : 2 * count),
                "the result's size doesn't fit the operand's");
    IrValue through_pointer[IR_MAX_WIDTH];
    IrValue *second = has_pointer ? through_pointer : result->items + count;
    for (uint32_t i = 0; i < count; i++) {
        if (is_modf) {
            second[i] = ir_unary(builder, IR_FTRUNC, x.items[i]);
            result->items[i] = ir_binary(builder, IR_FSUB, x.items[i], second[i]);
            continue;
        }
        ScalarKind wide = MAX(x.type->scalar, SCALAR_F32);
        IrValue widened = std_convert(builder, x.items[i], x.type->scalar, wide);
        IrValue mantissa = ir_unary(builder, IR_FMANTISSA, widened);
        result->items[i] = std_convert(builder, mantissa, wide, x.type->scalar);
        second[i] = ir_convert(builder, IR_FEXPONENT, IR_B32, widened);
    }
    if (has_pointer)
        spv_store_to(reader, spv_place(reader, FIRST + 1), second, count);
}

typedef struct Packing {
    uint32_t count;
    IrType field;
    bool is_signed;
    double scale; /* 0 for halves */
} Packing;

static Packing packing_of(uint32_t number)
{
    switch (number) {
    case GLSLstd450PackSnorm4x8:
    case GLSLstd450UnpackSnorm4x8:
        return (Packing){4, IR_B8, true, INT8_MAX};
    case GLSLstd450PackUnorm4x8:
    case GLSLstd450UnpackUnorm4x8:
        return (Packing){4, IR_B8, false, UINT8_MAX};
    case GLSLstd450PackSnorm2x16:
    case GLSLstd450UnpackSnorm2x16:
        return (Packing){2, IR_B16, true, INT16_MAX};
    case GLSLstd450PackUnorm2x16:
    case GLSLstd450UnpackUnorm2x16:
        return (Packing){2, IR_B16, false, UINT16_MAX};
    default:
        return (Packing){2, IR_B16, false, 0};
    }
}

static IrValue with_float(Reader *reader, IrOp op, IrValue x, double constant)
{
    return ir_binary(spv_builder(reader), op, x, float_const(reader, IR_B32, constant));
}

static void pack(Reader *reader, Packing packing, Value *result)
{
    IrBuilder *builder = spv_builder(reader);
    Value x = spv_operand_of(reader, FIRST, SORT_FLOAT, packing.count);
    spv_require(reader, x.type->ir == IR_B32, "the floats must have 32 bits");
    IrValue fields[4];
    for (uint32_t i = 0; i < packing.count; i++) {
        if (!packing.scale) {
            fields[i] = ir_convert(builder, IR_FCONVERT, IR_B16, x.items[i]);
            continue;
        }
        IrValue unit = with_float(reader, IR_FMAX, x.items[i], packing.is_signed ? -1 : 0);
        IrValue scaled =
            with_float(reader, IR_FMUL, with_float(reader, IR_FMIN, unit, 1), packing.scale);
        IrValue whole = ir_convert(builder, IR_F2S, IR_B32, ir_unary(builder, IR_FRINT, scaled));
        fields[i] = ir_resize(builder, packing.field, whole, false);
    }
    spv_regroup_bits(reader, fields, packing.count, IR_B32, result->items);
}

static void unpack(Reader *reader, Packing packing, Value *result)
{
    IrBuilder *builder = spv_builder(reader);
    spv_require(reader, result->type->scalars == packing.count, "the result's length is wrong");
    IrValue word = spv_integer(reader, FIRST, IR_B32, false), *items = result->items;
    spv_regroup_bits(reader, &word, 1, packing.field, items);
    for (uint32_t i = 0; i < packing.count; i++) {
        if (!packing.scale) {
            items[i] = ir_convert(builder, IR_FCONVERT, IR_B32, items[i]);
            continue;
        }
        IrValue whole = ir_resize(builder, IR_B32, items[i], packing.is_signed);
        items[i] = ir_convert(builder, IR_S2F, IR_B32, whole);
        items[i] = with_float(reader, IR_FMUL, items[i], 1 / packing.scale);
        if (packing.is_signed)
            items[i] = with_float(reader, IR_FMAX, items[i], -1);
    }
}

static void regroup_double(Reader *reader, Value *result)
{
    spv_check_sort(reader, result->type, SORT_NUMBER);
    Value x = spv_operand_of(reader, FIRST, SORT_NUMBER, 0);
    spv_require(reader, x.type->size == result->type->size && x.type->size == sizeof(double),
                "the operand and the result must have 64 bits");
    spv_require(reader, x.type->scalars + result->type->scalars == 3, "the shapes don't fit");
    spv_regroup_bits(reader, x.items, x.type->scalars, result->type->ir, result->items);
}

static void face_forward(Reader *reader, Value *result)
{
    const IrValue *normal = float_operand(reader, 0, result);
    const IrValue *incident = float_operand(reader, 1, result);
    const IrValue *reference = float_operand(reader, 2, result);
    IrValue cosine = spv_dot_product(reader, reference, incident, result->type->scalars);
    IrValue faces = ir_binary_const(spv_builder(reader), IR_FLT, cosine, 0);
    for (uint32_t i = 0; i < result->type->scalars; i++)
        result->items[i] =
            spv_select(reader, faces, normal[i], spv_float_op(reader, IR_FNEG, normal[i], 0));
}

static IrValue less_product(Reader *reader, IrValue from, IrValue a, IrValue b)
{
    return spv_float_op(reader, IR_FSUB, from, spv_float_op(reader, IR_FMUL, a, b));
}

static void reflect(Reader *reader, Value *result)
{
    const IrValue *incident = float_operand(reader, 0, result);
    const IrValue *normal = float_operand(reader, 1, result);
    IrValue cosine = spv_dot_product(reader, normal, incident, result->type->scalars);
    IrValue twice = spv_float_op(reader, IR_FADD, cosine, cosine);
    for (uint32_t i = 0; i < result->type->scalars; i++)
        result->items[i] = less_product(reader, incident[i], twice, normal[i]);
}

static void refract(Reader *reader, Value *result)
{
    IrBuilder *builder = spv_builder(reader);
    const Type *type = result->type;
    const IrValue *incident = float_operand(reader, 0, result);
    const IrValue *normal = float_operand(reader, 1, result);
    Value given = spv_operand_of(reader, FIRST + 2, SORT_FLOAT, 1);
    IrValue ratio = std_convert(builder, *given.items, given.type->scalar, type->scalar);
    IrValue cosine = spv_dot_product(reader, normal, incident, type->scalars);
    IrValue one = float_const(reader, type->ir, 1), zero = spv_const(reader, type->ir, 0);
    IrValue sine_squared = less_product(reader, one, cosine, cosine);
    IrValue k =
        less_product(reader, one, spv_float_op(reader, IR_FMUL, ratio, ratio), sine_squared);
    IrValue along = spv_float_op(reader, IR_FMUL, ratio, cosine);
    along = spv_float_op(reader, IR_FADD, along, spv_float_op(reader, IR_FSQRT, k, 0));
    IrValue is_reflected = ir_binary(builder, IR_FLT, k, zero);
    for (uint32_t i = 0; i < type->scalars; i++) {
        IrValue scaled = spv_float_op(reader, IR_FMUL, ratio, incident[i]);
        result->items[i] =
            spv_select(reader, is_reflected, zero, less_product(reader, scaled, along, normal[i]));
    }
}

static void without_builtin(Reader *reader, uint32_t number, Value *result)
{
    if (number == GLSLstd450Fract)
        fraction(reader, result);
    else if (number == GLSLstd450SSign ||
             (number >= GLSLstd450FindILsb && number <= GLSLstd450FindUMsb))
        on_integers(reader, number, result);
    else if (number == GLSLstd450Determinant)
        spv_determinant(reader, result);
    else if (number == GLSLstd450MatrixInverse)
        spv_inverse(reader, result);
    else if (number == GLSLstd450Modf || number == GLSLstd450ModfStruct)
        split(reader, result, true, number == GLSLstd450Modf);
    else if (number == GLSLstd450Frexp || number == GLSLstd450FrexpStruct)
        split(reader, result, false, number == GLSLstd450Frexp);
    else if (number >= GLSLstd450PackSnorm4x8 && number <= GLSLstd450PackHalf2x16)
        pack(reader, packing_of(number), result);
    else if (number >= GLSLstd450UnpackSnorm2x16 && number <= GLSLstd450UnpackUnorm4x8)
        unpack(reader, packing_of(number), result);
    else if (number == GLSLstd450PackDouble2x32 || number == GLSLstd450UnpackDouble2x32)
        regroup_double(reader, result);
    else if (number == GLSLstd450FaceForward)
        face_forward(reader, result);
    else if (number == GLSLstd450Reflect)
        reflect(reader, result);
    else if (number == GLSLstd450Refract)
        refract(reader, result);
    else
        spv_fail(reader, "instruction %u of GLSL.std.450 is not supported", number);
}

void spv_glsl_instruction(Reader *reader, Value *result)
{
    uint32_t number = spv_word(reader, 4);
    if (number >= GLSLstd450Count || !*builtins[number].builtin) {
        without_builtin(reader, number, result);
        return;
    }
    bool is_loose = *builtins[number].for_floats && result->type->scalar == SCALAR_F32;
    spv_call_on_operands(reader, is_loose ? builtins[number].for_floats : builtins[number].builtin,
                         FIRST, !builtins[number].is_unsigned, result);
}
