/* Floats of every size are computed as doubles and rounded afterwards. A double has more than twice
 * a float's digits, so that rounds the basic operations correctly. */
#include "ir/evaluate.h"

#include "base/float_bits.h"

#include <math.h>

double ir_float_value(IrType type, uint64_t bits)
{
    if (type == IR_B32)
        return float_from_bits((uint32_t)bits);
    return type == IR_B64 ? double_from_bits(bits) : half_from_bits((uint16_t)bits);
}

uint64_t ir_float_bits(IrType type, double value)
{
    if (isnan(value))
        value = double_from_bits(UINT64_C(0x7ff8000000000000));
    if (type == IR_B32)
        return float_to_bits((float)value);
    return type == IR_B64 ? double_to_bits(value) : half_to_bits(value);
}

static double minimum(double a, double b)
{
    return isnan(b) || a < b || (a == b && signbit(a)) ? a : b;
}

static double float_arithmetic(IrOp op, IrType type, const uint64_t *args)
{
    double a = ir_float_value(type, args[0]), b = ir_float_value(type, args[1]);
    int exponent;
    switch (op) {
    case IR_FADD:
        return a + b;
    case IR_FSUB:
        return a - b;
    case IR_FMUL:
        return a * b;
    case IR_FDIV:
        return a / b;
    case IR_FMA:
    case IR_FMAD:
        if (type == IR_B32)
            return fmaf((float)a, (float)b, float_from_bits((uint32_t)args[2]));
        return fma(a, b, ir_float_value(type, args[2]));
    case IR_FMIN:
        return minimum(a, b);
    case IR_FMAX:
        return -minimum(-a, -b);
    case IR_FFLOOR:
        return floor(a);
    case IR_FCEIL:
        return ceil(a);
    case IR_FTRUNC:
        return trunc(a);
    case IR_FRINT:
        return rint(a);
    case IR_FLDEXP:
        return ldexp(a, (int)sign_extend(args[1], 32));
    case IR_FMANTISSA:
        return frexp(a, &exponent);
    case IR_FSQRT:
    case IR_NATIVE_SQRT:
        return sqrt(a);
    case IR_NATIVE_RCP:
        return 1 / a;
    case IR_NATIVE_RSQRT:
        return 1 / sqrt(a);
    case IR_NATIVE_EXP2:
        return exp2(a);
    case IR_NATIVE_LOG2:
        return log2(a);
    case IR_NATIVE_SIN:
        return sin(a);
    default:
        return cos(a);
    }
}

static uint64_t float_to_integer(double value, unsigned bits, bool is_signed)
{
    uint64_t largest = low_mask(bits - is_signed);
    double limit = (bits == 32 ? 0x1p32 : 0x1p64) / (is_signed ? 2 : 1);
    if (isnan(value))
        return 0;
    if (value >= limit)
        return largest;
    if (!is_signed)
        return value > 0 ? (uint64_t)value : 0;
    return value <= -limit ? ~largest : (uint64_t)(int64_t)value;
}

/* Straight to a float, as a b64 rounded to a double first could be rounded twice. */
static uint64_t integer_to_float(IrType type, uint64_t magnitude, bool is_negative)
{
    double value = type == IR_B32 ? (float)magnitude : (double)magnitude;
    return ir_float_bits(type, is_negative ? -value : value);
}

static uint64_t evaluate_float(IrOp op, IrType type, IrType source, const uint64_t *args)
{
    unsigned bits = ir_type_bits(source);
    uint64_t sign = UINT64_C(1) << (bits - 1);
    double a = ir_float_value(source, args[0]);
    int exponent = 0;
    switch (op) {
    case IR_FEQ:
        return a == ir_float_value(source, args[1]);
    case IR_FNE:
        return a != ir_float_value(source, args[1]);
    case IR_FLT:
        return a < ir_float_value(source, args[1]);
    case IR_FLE:
        return a <= ir_float_value(source, args[1]);
    case IR_FNEG:
        return args[0] ^ sign;
    case IR_FABS:
        return args[0] & ~sign;
    case IR_FEXPONENT:
        if (isfinite(a))
            frexp(a, &exponent);
        return (uint32_t)exponent;
    case IR_FCONVERT:
        return ir_float_bits(type, a);
    case IR_S2F:
        if (args[0] & sign)
            return integer_to_float(type, -args[0] & low_mask(bits), true);
        return integer_to_float(type, args[0], false);
    case IR_U2F:
        return integer_to_float(type, args[0], false);
    case IR_F2S:
    case IR_F2U:
        return float_to_integer(a, ir_type_bits(type), op == IR_F2S);
    default:
        return ir_float_bits(type, float_arithmetic(op, type, args));
    }
}

static uint64_t unsigned_high_product(uint64_t a, uint64_t b, unsigned bits)
{
    if (bits < 64)
        return a * b >> bits;
    uint64_t a_low = (uint32_t)a, a_high = a >> 32, b_low = (uint32_t)b, b_high = b >> 32;
    uint64_t middle = a_high * b_low + (a_low * b_low >> 32);
    return a_high * b_high + (middle >> 32) + ((a_low * b_high + (uint32_t)middle) >> 32);
}

static uint64_t reverse_bits(uint64_t value)
{
    static const uint64_t masks[] = {0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f};
    for (unsigned i = 0; i < COUNT_OF(masks); i++)
        value = (value >> (1u << i) & masks[i]) | (value & masks[i]) << (1u << i);
    return __builtin_bswap64(value);
}

static uint64_t evaluate_integer(IrOp op, unsigned bits, const uint64_t *args)
{
    uint64_t a = args[0], b = args[1];
    int64_t signed_a = sign_extend(a, bits), signed_b = sign_extend(b, bits);
    switch (op) {
    case IR_SELECT:
        return a ? b : args[2];
    case IR_ADD:
    case IR_PTRADD:
        return a + b;
    case IR_SUB:
        return a - b;
    case IR_MUL:
        return a * b;
    case IR_UMULHI:
        return unsigned_high_product(a, b, bits);
    case IR_SMULHI:
        return unsigned_high_product(a, b, bits) - (signed_a < 0 ? b : 0) - (signed_b < 0 ? a : 0);
    case IR_UDIV:
        return b ? a / b : UINT64_MAX;
    case IR_SDIV:
        if (signed_b == -1)
            return -a;
        return b ? (uint64_t)(signed_a / signed_b) : UINT64_MAX;
    case IR_UREM:
        return b ? a % b : a;
    case IR_SREM:
        if (signed_b == -1)
            return 0;
        return b ? (uint64_t)(signed_a % signed_b) : a;
    case IR_UMIN:
        return MIN(a, b);
    case IR_UMAX:
        return MAX(a, b);
    case IR_SMIN:
        return signed_a < signed_b ? a : b;
    case IR_SMAX:
        return signed_a > signed_b ? a : b;
    case IR_AND:
        return a & b;
    case IR_OR:
        return a | b;
    case IR_XOR:
        return a ^ b;
    case IR_NOT:
        return ~a;
    case IR_SHL:
        return a << (b & (bits - 1));
    case IR_LSHR:
        return a >> (b & (bits - 1));
    case IR_ASHR:
        return (uint64_t)(signed_a >> (b & (bits - 1)));
    case IR_FUNNEL: {
        unsigned count = args[2] & (bits - 1);
        return count ? a << (bits - count) | b >> count : b;
    }
    case IR_CLZ:
        return a ? bits - 1 - log2_floor(a) : bits;
    case IR_CTZ:
        return a ? trailing_zeros(a) : bits;
    case IR_POPCOUNT:
        return (uint64_t)__builtin_popcountll(a);
    case IR_BITREVERSE:
        return reverse_bits(a) >> (64 - bits);
    case IR_SEXT:
        return (uint64_t)signed_a;
    case IR_PACK:
        return a | b << 32;
    case IR_HIGH:
        return a >> 32;
    case IR_EQ:
        return a == b;
    case IR_NE:
        return a != b;
    case IR_ULT:
        return a < b;
    case IR_ULE:
        return a <= b;
    case IR_SLT:
        return signed_a < signed_b;
    case IR_SLE:
        return signed_a <= signed_b;
    default: /* zext and trunc */
        return a;
    }
}

uint64_t ir_evaluate(IrOp op, IrType type, IrType source, const uint64_t args[IR_INLINE_ARGS])
{
    uint64_t result = ir_op_is(op, IR_FLOAT) ? evaluate_float(op, type, source, args)
                                             : evaluate_integer(op, ir_type_bits(source), args);
    return result & low_mask(ir_type_bits(type));
}
