/* Bytes and half-words of a VGPR. Selection remembers which values are such a part, because some
 * instructions can read it straight from the whole register: the byte conversions, gfx11's 16-bit
 * instructions, and on gfx9 any short one in its SDWA form. The extraction is then dead, unless
 * something else reads it. */
#include "amd/codegen/selector.h"

static bool constant_is(Source source, uint32_t *bits)
{
    *bits = source.value.low.value;
    return source.value.low.kind == MACH_CONSTANT;
}

static void note(Selector *sel, Word result, Word whole, unsigned shift, unsigned bits,
                 bool is_signed)
{
    if ((bits != 8 && bits != 16) || shift % bits || shift > 31 || !sel_is_vgpr(sel, whole))
        return;
    unsigned select = (bits == 8 ? AMD_SELECT_BYTE0 : AMD_SELECT_WORD0) + shift / bits;
    ARRAY_PUSH(sel->scratch, &sel->parts,
               (Part){whole, (uint8_t)(select + (is_signed ? AMD_SELECT_SIGNED : 0))});
    *map_slot(sel->scratch, &sel->part_of, result.value) = sel->parts.count;
}

void sel_note_part(Selector *sel, AmdOp op, const Source *sources, Word result)
{
    uint32_t first, second;
    switch (op) {
    case AMD_V_BFE_U32:
    case AMD_V_BFE_I32:
        if (constant_is(sources[1], &first) && constant_is(sources[2], &second))
            note(sel, result, sources[0].value.low, first, second, op == AMD_V_BFE_I32);
        break;
    case AMD_V_AND_B32:
        if (constant_is(sources[1], &first) && (first == 0xff || first == 0xffff))
            note(sel, result, sources[0].value.low, 0, log2_floor(first + 1), false);
        break;
    case AMD_V_LSHRREV_B32:
    case AMD_V_ASHRREV_I32:
        if (constant_is(sources[0], &first))
            note(sel, result, sources[1].value.low, first, 32 - first, op == AMD_V_ASHRREV_I32);
        break;
    default:
        break;
    }
}

Part sel_part(const Selector *sel, Word word)
{
    uint32_t place = word.kind == MACH_VALUE ? map_get(&sel->part_of, word.value) : 0;
    return place ? sel->parts.items[place - 1] : (Part){word, AMD_SELECT_DWORD};
}

static bool has_sdwa_form(const Selector *sel, AmdOp op)
{
    const AmdOpInfo *info = &amd_ops[op];
    AmdEncoding encoding = amd_shortest_encoding(sel->chip, op);
    return encoding >= AMD_VOP1 && encoding <= AMD_VOPC && (info->properties & AMD_OP_DPP) &&
           !info->dst[1].kind && !info->src[2].kind;
}

static bool is_literal(AmdOperandInfo info, Word word)
{
    unsigned bits = amd_operand_bits(info);
    return word.kind == MACH_CONSTANT &&
           amd_inline_constant(word.value & low_mask(bits), bits, info.is_float) == AMD_LITERAL;
}

/* Gfx11 can name only the upper half of a 16-bit operand. */
static Part readable_part(const Selector *sel, AmdOperandInfo info, Word word)
{
    Part part = sel_part(sel, word);
    bool is_readable = info.is_half ? part.select == AMD_SELECT_WORD1
                                    : sel->chip->generation == AMD_GFX9 && !info.takes_neg_abs;
    return is_readable ? part : (Part){word, AMD_SELECT_DWORD};
}

uint32_t sel_read_parts(const Selector *sel, AmdOp op, const Source *sources, Source wholes[3])
{
    const AmdOpInfo *info = &amd_ops[op];
    bool is_sdwa = sel->chip->generation == AMD_GFX9;
    if (is_sdwa ? !has_sdwa_form(sel, op) : !info->src[0].is_half)
        return 0;
    uint32_t selects = 0;
    for (unsigned i = 0; i < 3 && info->src[i].kind; i++) {
        /* SDWA has no literal, and a move of one would cost what was saved. */
        if (is_sdwa && is_literal(info->src[i], sources[i].value.low))
            return 0;
        Part part = readable_part(sel, info->src[i], sources[i].value.low);
        wholes[i] = sources[i];
        wholes[i].value.low = part.whole;
        selects |= part.select << 8 * i | (part.select == AMD_SELECT_DWORD ? 0 : AMD_READS_PARTS);
    }
    return selects & AMD_READS_PARTS ? selects : 0;
}
