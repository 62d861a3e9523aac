/* Correctly rounded division and square root: the hardware's estimate, refined by fused
 * multiply-adds. The argument is scaled first where a residual would otherwise be denormal. */
#include "amd/codegen/selector.h"
#include "base/float_bits.h"

/* The denormal mode has two bits for 32-bit floats, then two for the others. */
#define KEEP_ALL_DENORMALS 15
#define FLUSH_SINGLE_DENORMALS 12
#define DENORMAL_MODE_FIELD (1 | 4 << 6 | 3 << 11) /* for s_setreg: MODE, from bit 4, four bits */

/* v_cmp_class: both zeros, and positive infinity. */
#define OWN_SQUARE_ROOT 0x260
#define POSITIVE_NORMAL 0x100

typedef struct Arithmetic {
    Selector *sel;
    bool is_double;
} Arithmetic;

#define SIZED(arithmetic, name) ((arithmetic).is_double ? AMD_V_##name##_F64 : AMD_V_##name##_F32)

static Source number(Arithmetic in, double value)
{
    return plain(in.is_double ? wide_constant(double_to_bits(value))
                              : narrow(mach_constant(float_to_bits((float)value))));
}

static Source integer(int32_t value)
{
    return plain(narrow(mach_constant((uint32_t)value)));
}

static Source minus(Source source)
{
    source.neg = !source.neg;
    return source;
}

static Source apply(Arithmetic in, AmdOp op, Source a, Source b)
{
    Source sources[] = {a, b};
    return plain(sel_alu(in.sel, op, sources, NULL));
}

static Source fused(Arithmetic in, Source a, Source b, Source c)
{
    Source sources[] = {a, b, c};
    return plain(sel_alu(in.sel, SIZED(in, FMA), sources, NULL));
}

static Source choose(Arithmetic in, Source mask, Source if_true, Source if_false)
{
    return plain(sel_choose_by_mask(in.sel, mask.value, if_true, if_false));
}

/* v_div_scale has no `abs` modifier, and wants the same register twice. */
static Source in_vgprs(Arithmetic in, Source source)
{
    Word *top = in.is_double ? &source.value.high : &source.value.low;
    if (source.abs)
        *top = sel_binary(in.sel, IR_AND, *top, mach_constant(INT32_MAX));
    source.abs = false;
    source.value.low = sel_in_vgpr(in.sel, source.value.low);
    if (in.is_double)
        source.value.high = sel_in_vgpr(in.sel, source.value.high);
    return source;
}

static Source refine_reciprocal(Arithmetic in, Source estimate, Source of)
{
    return fused(in, fused(in, minus(of), estimate, number(in, 1)), estimate, estimate);
}

static void set_denormal_mode(Selector *sel, int32_t mode)
{
    if (sel_has_op(sel, AMD_S_DENORM_MODE))
        sel_pinned(sel, AMD_S_DENORM_MODE, mode);
    else
        sel_pinned(sel, AMD_S_SETREG_IMM32_B32, DENORMAL_MODE_FIELD)->operands[0] =
            mach_constant((uint32_t)mode);
}

Wide sel_exact_divide(Selector *sel, IrType type, Source numerator, Source denominator)
{
    Arithmetic in = {sel, type == IR_B64};
    bool flushes = !in.is_double && sel->ir->module->flush_denormals;
    numerator = in_vgprs(in, numerator);
    denominator = in_vgprs(in, denominator);

    Wide was_scaled;
    Source below[] = {denominator, denominator, numerator};
    Source above[] = {numerator, denominator, numerator};
    Source divisor = plain(sel_alu(sel, SIZED(in, DIV_SCALE), below, NULL));
    Source reciprocal = apply(in, SIZED(in, RCP), divisor, divisor);
    Source dividend = plain(sel_alu(sel, SIZED(in, DIV_SCALE), above, &was_scaled));

    if (flushes)
        set_denormal_mode(sel, KEEP_ALL_DENORMALS);
    reciprocal = refine_reciprocal(in, reciprocal, divisor);
    if (in.is_double)
        reciprocal = refine_reciprocal(in, reciprocal, divisor);
    Source quotient = apply(in, SIZED(in, MUL), dividend, reciprocal);
    if (!in.is_double)
        quotient = fused(in, fused(in, minus(divisor), quotient, dividend), reciprocal, quotient);
    Source residual = fused(in, minus(divisor), quotient, dividend);
    if (flushes)
        set_denormal_mode(sel, FLUSH_SINGLE_DENORMALS);

    Source last_step[] = {residual, reciprocal, quotient, plain(was_scaled)};
    Source special_cases[] = {plain(sel_alu(sel, SIZED(in, DIV_FMAS), last_step, NULL)),
                              denominator, numerator};
    return sel_alu(sel, SIZED(in, DIV_FIXUP), special_cases, NULL);
}

/* The estimate is within 1 ULP, so the root is it or a neighbour. The residuals' signs say which.
 */
static Source single_root(Arithmetic in, Source x)
{
    Source root = apply(in, AMD_V_SQRT_F32, x, x), zero = number(in, 0);
    Source below = apply(in, AMD_V_ADD_NC_U32, root, integer(-1));
    Source above = apply(in, AMD_V_ADD_NC_U32, root, integer(1));
    Source too_high = apply(in, AMD_V_CMP_GE_F32, zero, fused(in, minus(below), root, x));
    Source lowered = choose(in, too_high, below, root);
    Source too_low = apply(in, AMD_V_CMP_LT_F32, zero, fused(in, minus(above), root, x));
    return choose(in, too_low, above, lowered);
}

/* One step of Goldschmidt's iteration, then two of Newton's. */
static Source double_root(Arithmetic in, Source x)
{
    Source estimate = apply(in, AMD_V_RSQ_F64, x, x);
    Source root = apply(in, AMD_V_MUL_F64, x, estimate);
    Source half_inverse = apply(in, AMD_V_MUL_F64, estimate, number(in, 0.5));
    Source error = fused(in, minus(half_inverse), root, number(in, 0.5));
    root = fused(in, root, error, root);
    half_inverse = fused(in, half_inverse, error, half_inverse);
    for (unsigned step = 0; step < 2; step++)
        root = fused(in, fused(in, minus(root), root, x), half_inverse, root);
    return root;
}

Wide sel_exact_square_root(Selector *sel, IrType type, Source radicand)
{
    Arithmetic in = {sel, type == IR_B64};
    int32_t half_scale = in.is_double ? 128 : 32;
    Source tiny =
        apply(in, SIZED(in, CMP_GT), number(in, in.is_double ? 0x1p-767 : 0x1p-64), radicand);
    Source scale = choose(in, tiny, integer(2 * half_scale), integer(0));
    Source x = apply(in, SIZED(in, LDEXP), radicand, scale);
    Source root = in.is_double ? double_root(in, x) : single_root(in, x);
    root = apply(in, SIZED(in, LDEXP), root, choose(in, tiny, integer(-half_scale), integer(0)));
    return choose(in, apply(in, SIZED(in, CMP_CLASS), x, integer(OWN_SQUARE_ROOT)), x, root).value;
}

/* One step of third order. The estimate is right as it is for 0, infinity and what has no root. */
Wide sel_inverse_square_root(Selector *sel, Source radicand)
{
    Arithmetic in = {sel, true};
    Source estimate = apply(in, AMD_V_RSQ_F64, radicand, radicand);
    Source root = apply(in, AMD_V_MUL_F64, radicand, estimate);
    Source error = fused(in, minus(root), estimate, number(in, 1));
    Source series = fused(in, error, number(in, 0.375), number(in, 0.5));
    Source refined = fused(in, apply(in, AMD_V_MUL_F64, estimate, error), series, estimate);
    Source is_ordinary = apply(in, AMD_V_CMP_CLASS_F64, estimate, integer(POSITIVE_NORMAL));
    return choose(in, is_ordinary, refined, estimate).value;
}
