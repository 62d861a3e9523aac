/* The low word of a product. The multiplier takes 32 by 16 bits in one step, and on Xe-LP adds to
 * that as well. There a whole product is a * low(b) + (a << 16) * high(b): for a uniform `a`, two
 * instructions for 16 lanes, where the accumulator would need four. */
#include "intel/codegen/selector.h"
#include "ir/known_bits.h"

#define SHORT_BITS 16

static bool is_short(Input input)
{
    return intel_type_bytes((IntelType)input.type) == 2;
}

/* Only an immediate of 16 bits fits in a three-source instruction. */
static Input addend_input(Word addend)
{
    bool fits = addend.kind == MACH_CONSTANT && (int16_t)addend.value == (int32_t)addend.value;
    return input_of(addend, fits ? INTEL_W : INTEL_D);
}

static Word step(IntelSelector *sel, Word addend, Input wide, Input factor)
{
    Operation operation = {
        .op = INTEL_MUL, .type = INTEL_D, .inputs = {wide, factor}, .result = true};
    if (addend.kind != MACH_ABSENT && !word_is(addend, 0)) {
        operation.op = INTEL_MAD;
        operation.inputs[0] = addend_input(addend);
        operation.inputs[1] = wide;
        operation.inputs[2] = factor;
    }
    return pick_operation(sel, &operation).low;
}

static Input short_or_whole(IntelSelector *sel, IrValue value)
{
    Input part = pick_part(sel, value, INTEL_D);
    return is_short(part) ? part : input_of(pick_word(sel, value), INTEL_D);
}

/* As 16 bits, if those are all that count. */
static Input as_factor(IntelSelector *sel, IrValue value)
{
    Input input = short_or_whole(sel, value);
    if (is_short(input))
        return input;
    if (ir_type_of(sel->ir, value) < IR_B32 || ir_fits_unsigned(sel->ir, value, SHORT_BITS))
        input.type = INTEL_UW;
    else if (ir_fits_signed(sel->ir, value, SHORT_BITS))
        input.type = INTEL_W;
    return input;
}

static Word multiply_by_halves(IntelSelector *sel, Word addend, Word a, Word b)
{
    if (pick_is_scalar(sel, b))
        SWAP(Word, a, b);
    Word count = mach_constant(SHORT_BITS);
    Word raised = pick_is_scalar(sel, a) ? pick_scalar(sel, INTEL_SHL, a, count)
                                         : pick_op2(sel, INTEL_SHL, INTEL_D, a, count);
    Input low = input_of(b, INTEL_UW), high = low;
    high.byte = 2;
    return step(sel, step(sel, addend, input_of(raised, INTEL_D), high), input_of(a, INTEL_D), low);
}

/* A shift by 16 or more leaves only the low half of the word, which is then the short factor. */
static Word shift_and_add(IntelSelector *sel, Input input, unsigned count, Word addend)
{
    Word factor = mach_constant(1u << count);
    if (count < SHORT_BITS)
        return step(sel, addend, input, input_of(factor, INTEL_UW));
    input.type = INTEL_UW;
    return step(sel, addend, input_of(factor, INTEL_D), input);
}

Word pick_shift_and_add(IntelSelector *sel, Word word, unsigned count, Word addend)
{
    if (sel->uniform || sel->unit->chip->generation < INTEL_XE_LP)
        return pick_add(sel, addend,
                        pick_op2(sel, INTEL_SHL, INTEL_UD, word, mach_constant(count)));
    return shift_and_add(sel, input_of(word, INTEL_D), count, addend);
}

Word pick_multiply(IntelSelector *sel, const IrInst *product, Word addend)
{
    if (product->op == IR_SHL)
        return shift_and_add(sel, short_or_whole(sel, product->args[0]),
                             pick_inst(sel, product->args[1])->bits % 32, addend);
    for (unsigned side = 2; side--;) {
        Input factor = as_factor(sel, product->args[side]);
        if (!is_short(factor))
            continue;
        IrValue other = product->args[!side]; /* only mul takes bytes */
        return step(sel, addend,
                    addend.kind == MACH_ABSENT ? pick_part(sel, other, INTEL_D)
                                               : short_or_whole(sel, other),
                    factor);
    }
    Word a = pick_word(sel, product->args[0]), b = pick_word(sel, product->args[1]);
    if (sel->unit->chip->has_64_bit)
        return pick_op2(sel, INTEL_MUL, INTEL_D, a, b);
    return sel->uniform ? pick_op2(sel, INTEL_MULTIPLY_LOW, INTEL_D, a, b)
                        : multiply_by_halves(sel, addend, a, b);
}

const IrInst *pick_absorbable_product(const IntelSelector *sel, IrValue value)
{
    if (sel->unit->chip->generation < INTEL_XE_LP || !is_divergent(&sel->divergence, value))
        return NULL;
    const IrInst *shift = pick_absorbable(sel, value, IR_SHL);
    if (!shift)
        return pick_absorbable(sel, value, IR_MUL);
    return ir_is_const(sel->ir, shift->args[1]) ? shift : NULL;
}
