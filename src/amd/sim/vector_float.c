/* Turns vector_float.def into loops over lanes. */
#include "amd/sim/float_math.h"
#include "sim/approximate.h"

#include <math.h>

SIM_INLINE uint32_t truncate_to(double value, double least, double most)
{
    return isnan(value) ? 0 : (uint32_t)(int64_t)(value < least ? least : MIN(value, most));
}

/* Whatever the rounding mode. */
static double round_to_even(double value)
{
    return fabs(value - trunc(value)) == 0.5 ? 2 * round(value / 2) : round(value);
}

static double dot_of_halves(uint32_t a, uint32_t b)
{
    return (double)half_from_bits(a) * half_from_bits(b) +
           (double)half_from_bits(a >> 16) * half_from_bits(b >> 16);
}

SIM_INLINE float flush32(float value)
{
    uint32_t bits = float_to_bits(value);
    return float_from_bits(bits & (uint32_t)float_infinity(FORMAT_32)
                               ? bits
                               : bits & (uint32_t)float_sign_bit(FORMAT_32));
}

static double flush16(const LaneContext *x, double value)
{
    return half_from_bits(float_flush(FORMAT_16, round_to_half(value, x->mode)));
}

/* GCN's v_mad rounds the product too, and knows no denormals whatever the mode. */
#define multiply_then_add32(x, a, b, c) flush32(flush32(flush32(a) * flush32(b)) + flush32(c))

static double multiply_then_add16(const LaneContext *x, double a, double b, double c)
{
    return flush16(x, flush16(x, flush16(x, a) * flush16(x, b)) + flush16(x, c));
}

/* The manual's bounds are 0.51 ULP for 16 bits, 1 ULP for 32 and 2^29 ULP for 64. Most of the
 * 32-bit instructions flush denormals whatever the mode. */
static double perturb16(const LaneContext *x, double exact)
{
    return sim_perturb(exact, fabs(exact) * 0x1p-11 * 0.01, x->perturb_seed);
}

static float perturb32(const LaneContext *x, double exact)
{
    return sim_perturb_float(exact, x->perturb_seed);
}

static double approximate64(const LaneContext *x, double exact)
{
    double near = sim_perturb(exact, fabs(exact) * 0x1p-24, x->perturb_seed);
    return isfinite(near) ? near : exact;
}

#define operand16(value) (value)
#define operand32(value) ((double)flush32(value))
#define operand64(value) (value)
#define approximate16 perturb16
#define approximate32(x, exact) flush32(perturb32(x, exact))

SIM_VECTORISED(compute, (const LaneContext *x, const Lanes *const *in, Lanes *restrict out),
               (x, in, out))
{
    switch (x->op) {
#define OP CASE_OP
#define OP_FLAG CASE_OP_FLAG
#include "amd/sim/vector_float.def"
    default:
        break;
    }
}

LaneFunction *vector_float_op(const LaneContext *context, VectorSemantics *semantics)
{
    static const VectorSemantics rows[AMD_OP_COUNT] = {
#define OP(id, kind, R, A, B, C, ...) SEMANTICS_ROW(id, kind, R, A, B, C, false)
#define OP_FLAG OP
#include "amd/sim/vector_float.def"
    };
    *semantics = rows[context->op];
    return semantics->kind ? compute : NULL;
}
