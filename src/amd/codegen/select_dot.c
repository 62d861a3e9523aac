/* A sum of the four products of two words' bytes, and of anything else, is one instruction. */
#include "amd/codegen/selector.h"

#define BYTES 4

typedef struct Dot {
    Word words[2];
    bool is_signed[2];
    unsigned count, bytes; /* a bit for each byte whose product has been met */
} Dot;

static bool add_factors(Dot *dot, Part first, Part second)
{
    if (dot->count && !mach_same(first.whole, dot->words[0]))
        SWAP(Part, first, second);
    Part parts[] = {first, second};
    unsigned byte = first.select & ~AMD_SELECT_SIGNED;
    if (byte >= BYTES || (second.select & ~AMD_SELECT_SIGNED) != byte || dot->bytes >> byte & 1)
        return false;
    for (unsigned i = 0; i < 2; i++) {
        bool is_signed = parts[i].select & AMD_SELECT_SIGNED;
        if (dot->count &&
            (!mach_same(parts[i].whole, dot->words[i]) || is_signed != dot->is_signed[i]))
            return false;
        dot->words[i] = parts[i].whole;
        dot->is_signed[i] = is_signed;
    }
    dot->bytes |= 1u << byte;
    dot->count++;
    return true;
}

/* Parts are noted only for VGPRs, so a uniform one is traced to its load. */
static Part part_of(Selector *sel, IrValue factor)
{
    const IrInst *inst = sel_inst(sel, factor);
    bool extends_byte =
        (inst->op == IR_ZEXT || inst->op == IR_SEXT) && ir_type_of(sel->ir, inst->args[0]) == IR_B8;
    const Component *loaded = extends_byte ? sel_component(sel, inst->args[0]) : NULL;
    if (!loaded)
        return sel_part(sel, sel_value(sel, factor).low);
    return (Part){loaded->word, loaded->shift / 8 + (inst->op == IR_SEXT ? AMD_SELECT_SIGNED : 0)};
}

/* Whether the value is a sum of such products alone. If not, `dot` is spoilt. */
static bool add_products(Selector *sel, Dot *dot, IrValue value, unsigned depth)
{
    const IrInst *sum = sel_absorbable(sel, value, IR_ADD);
    if (sum)
        return depth && add_products(sel, dot, sum->args[0], depth - 1) &&
               add_products(sel, dot, sum->args[1], depth - 1);
    const IrInst *product = sel_absorbable(sel, value, IR_MUL);
    if (!product)
        return false;
    Part first = part_of(sel, product->args[0]);
    return add_factors(dot, first, part_of(sel, product->args[1]));
}

static bool try_products(Selector *sel, Dot *dot, IrValue value)
{
    Dot more = *dot;
    if (!add_products(sel, &more, value, BYTES - 1))
        return false;
    *dot = more;
    return true;
}

static Word emit(Selector *sel, const Dot *dot, Word addend)
{
    bool takes_signs = sel_has_op(sel, AMD_V_DOT4_I32_IU8);
    AmdOp op = !dot->is_signed[0] && !dot->is_signed[1] ? AMD_V_DOT4_U32_U8
               : takes_signs                            ? AMD_V_DOT4_I32_IU8
                                                        : AMD_V_DOT4_I32_I8;
    if (!takes_signs && dot->is_signed[0] != dot->is_signed[1])
        return (Word){0};
    Source sources[3] = {[2] = plain(narrow(addend))};
    for (unsigned i = 0; i < 2; i++) /* there the bit for negation says "signed" */
        sources[i] = (Source){narrow(dot->words[i]), .neg = takes_signs && dot->is_signed[i]};
    return sel_alu(sel, op, sources, NULL).low;
}

Word sel_fuse_dot_product(Selector *sel, const IrInst *sum)
{
    if (!sel->parts.count || sum->type != IR_B32 || !sel_has_op(sel, AMD_V_DOT4_U32_U8))
        return (Word){0};
    Dot dot = {0};
    while (sum) {
        unsigned side = try_products(sel, &dot, sum->args[1]);
        if (!side && !try_products(sel, &dot, sum->args[0]))
            break;
        IrValue rest = sum->args[!side];
        if (dot.count == BYTES)
            return emit(sel, &dot, sel_value(sel, rest).low);
        Dot all = dot;
        if (try_products(sel, &all, rest) && all.count == BYTES)
            return emit(sel, &all, mach_constant(0));
        sum = sel_absorbable(sel, rest, IR_ADD);
    }
    return (Word){0};
}
