/* What happens around a vector operation: parts are picked, signs changed, denormals flushed, the
 * rounding mode set, and results scaled, clamped and padded. */
#include "amd/sim/float_math.h"
#include "amd/sim/vector.h"

#include <fenv.h>
#include <math.h>

static unsigned mode_field(uint32_t mode, unsigned shift, ValueType type)
{
    return mode >> (shift + (type == TYPE_F32 ? 0 : 2)) & 3;
}

static void flush_denormals(ValueType type, Lanes *words)
{
    for (unsigned lane = 0; lane < BANK_LANES; lane++) {
        uint32_t *low = &words[0].lane[lane];
        if (type == TYPE_F32) {
            *low = float_flush(FORMAT_32, *low);
        } else if (type == TYPE_F16) {
            *low = float_flush(FORMAT_16, *low & 0xffff);
        } else if (!(words[1].lane[lane] & float_infinity(FORMAT_64) >> 32)) {
            *low = 0;
            words[1].lane[lane] &= float_sign_bit(FORMAT_32);
        }
    }
}

/* Flipping this bit and taking it away again extends the sign. */
SIM_INLINE uint32_t sign_to_extend(Part part)
{
    return (uint32_t)part.is_signed << (part.bits - 1);
}

SIM_VECTORISED(pick_and_sign, (const VectorInput *input, const Lanes *raw, Lanes *restrict out),
               (input, raw, out))
{
    uint32_t mask = part_mask(input->part), sign = sign_to_extend(input->part);
    for (unsigned lane = 0; lane < BANK_LANES; lane++) {
        uint32_t picked = ((raw->lane[lane] & mask) >> input->part.shift ^ sign) - sign;
        out->lane[lane] = (picked & ~input->clear) ^ input->flip;
    }
}

SIM_VECTORISED(pad, (Part part, Lanes *restrict words), (part, words))
{
    uint32_t mask = part_mask(part) >> part.shift, sign = sign_to_extend(part);
    for (unsigned lane = 0; lane < BANK_LANES; lane++)
        words->lane[lane] = (((words->lane[lane] & mask) ^ sign) - sign) << part.shift;
}

static void modify_input(const VectorInput *input, uint32_t mode, const Lanes *raw, Lanes *slots)
{
    Lanes *own = &slots[input->slot];
    pick_and_sign(input, raw, own);
    bool is_last_word = input->type != TYPE_F64 || input->slot % 2;
    if (input->type >= TYPE_F16 && is_last_word &&
        !(mode_field(mode, MODE_DENORM_SHIFT, input->type) & MODE_KEEP_DENORMAL_INPUTS))
        flush_denormals(input->type, own - input->slot % 2);
    if (input->widens)
        for (unsigned lane = 0; lane < BANK_LANES; lane++)
            own->lane[lane] = float_to_bits(half_from_bits(own->lane[lane]));
}

static double read_result(ValueType type, const Lanes *out, unsigned lane)
{
    uint32_t low = out[ROW_LOW].lane[lane];
    if (type == TYPE_F64)
        return double_from_bits(low | (uint64_t)out[ROW_HIGH].lane[lane] << 32);
    return type == TYPE_F32 ? float_from_bits(low) : half_from_bits(low);
}

static void scale_and_clamp(ValueType type, const LaneContext *context, unsigned omod, Lanes *out)
{
    static const double factors[] = {1, 2, 4, 0.5};
    for (unsigned lane = 0; lane < BANK_LANES; lane++) {
        double value = read_result(type, out, lane) * factors[omod];
        if (omod && value == 0)
            value = 0;
        if (context->clamps && (!isnan(value) || (context->mode & MODE_CLAMP_NAN_TO_ZERO)))
            value = value > 0 ? MIN(value, 1) : 0;
        uint64_t bits = type == TYPE_F64   ? double_to_bits(value)
                        : type == TYPE_F32 ? float_to_bits((float)value)
                                           : round_to_half(value, context->mode);
        out[ROW_LOW].lane[lane] = (uint32_t)bits;
        out[ROW_HIGH].lane[lane] = (uint32_t)(bits >> 32);
    }
}

static void modify_result(const VectorOperation *operation, const LaneContext *context, Lanes *out)
{
    ValueType type = operation->result_type;
    bool flushes =
        !(mode_field(context->mode, MODE_DENORM_SHIFT, type) & MODE_KEEP_DENORMAL_RESULTS);
    /* The hardware ignores the multiplier otherwise. */
    unsigned omod = flushes && !(context->mode & MODE_IEEE) ? operation->omod : 0;
    if (omod || context->clamps)
        scale_and_clamp(type, context, omod, out);
    if (flushes)
        flush_denormals(type, out);
}

void vector_compute_modified(const VectorOperation *operation, const LaneContext *context,
                             const Lanes *const *raw, Lanes *out)
{
    static const int host_roundings[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    Lanes slots[SLOT_COUNT];
    const Lanes *in[SLOT_COUNT];
    for (unsigned i = 0; i < operation->input_count; i++) {
        const VectorInput *input = &operation->inputs[i];
        modify_input(input, context->mode, raw[input->slot], slots);
        in[input->slot] = &slots[input->slot];
    }
    bool gives_float = operation->result_type >= TYPE_F16;
    unsigned rounding = gives_float && !operation->is_transcendental
                            ? mode_field(context->mode, MODE_ROUND_SHIFT, operation->result_type)
                            : 0;
    if (rounding)
        fesetround(host_roundings[rounding]);
    operation->compute(context, in, out);
    if (rounding)
        fesetround(FE_TONEAREST);
    if (gives_float)
        modify_result(operation, context, out);
    if (operation->padded.bits)
        pad(operation->padded, &out[ROW_LOW]);
}
