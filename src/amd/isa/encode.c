/* Packs an instruction that legal.c has accepted into its words. */
#include "amd/isa/fields.h"

/* clang-format off */
#define LASTING_ENCODINGS \
    [AMD_SOP1] = {0xbe800000, 0xff800000, FIELD(8, 8), 1}, \
    [AMD_SOP2] = {0x80000000, 0xc0000000, FIELD(23, 7), 1}, \
    [AMD_SOPK] = {0xb0000000, 0xf0000000, FIELD(23, 5), 1}, \
    [AMD_SOPC] = {0xbf000000, 0xff800000, FIELD(16, 7), 1}, \
    [AMD_SOPP] = {0xbf800000, 0xff800000, FIELD(16, 7), 1}, \
    [AMD_VOP1] = {0x7e000000, 0xfe000000, FIELD(9, 8), 1}, \
    [AMD_VOP2] = {0x00000000, 0x80000000, FIELD(25, 6), 1}, \
    [AMD_VOPC] = {0x7c000000, 0xfe000000, FIELD(17, 8), 1}

const GenerationLayout amd_layouts[AMD_GENERATION_COUNT] = {
    [AMD_GFX11] = {
        .encodings = {
            LASTING_ENCODINGS,
            [AMD_SMEM] = {0xf4000000, 0xfc000000, FIELD(18, 8), 2},
            [AMD_VOP3] = {0xd4000000, 0xfc000000, FIELD(16, 10), 2},
            [AMD_VOP3P] = {0xcc000000, 0xff000000, FIELD(16, 7), 2},
            [AMD_VOPD] = {0xc8000000, 0xfc000000, FIELD(22, 4), 2},
            [AMD_DS] = {0xd8000000, 0xfc000000, FIELD(18, 8), 2},
            [AMD_FLAT] = {0xdc000000, 0xfc030000, FIELD(18, 7), 2},
            [AMD_GLOBAL] = {0xdc020000, 0xfc030000, FIELD(18, 7), 2},
            [AMD_SCRATCH] = {0xdc010000, 0xfc030000, FIELD(18, 7), 2},
            [AMD_MUBUF] = {0xe0000000, 0xfc000000, FIELD(18, 8), 2},
        },
        .glc = FIELD(14, 1), .dlc = FIELD(13, 1), .gds = FIELD(17, 1), .flat_slc = FIELD(15, 1),
        .scratch_has_address = FIELD(55, 1), .buffer_glc = FIELD(14, 1), .buffer_slc = FIELD(12, 1),
        .offen = FIELD(54, 1), .idxen = FIELD(55, 1), .first_vop1 = 384, .first_vop3 = 512,
        .no_scalar_address = {AMD_NULL, AMD_NULL},
    },
    [AMD_GFX9] = {
        .encodings = {
            LASTING_ENCODINGS,
            [AMD_SMEM] = {0xc0000000, 0xfc000000, FIELD(18, 8), 2},
            [AMD_VOP3] = {0xd0000000, 0xfc000000, FIELD(16, 10), 2},
            [AMD_VOP3P] = {0xd3800000, 0xff800000, FIELD(16, 7), 2},
            [AMD_DS] = {0xd8000000, 0xfc000000, FIELD(17, 8), 2},
            [AMD_FLAT] = {0xdc000000, 0xfc00c000, FIELD(18, 7), 2},
            [AMD_GLOBAL] = {0xdc008000, 0xfc00c000, FIELD(18, 7), 2},
            [AMD_SCRATCH] = {0xdc004000, 0xfc00c000, FIELD(18, 7), 2},
            [AMD_MUBUF] = {0xe0000000, 0xfc000000, FIELD(18, 7), 2},
        },
        .glc = FIELD(16, 1), .gds = FIELD(16, 1), .flat_slc = FIELD(17, 1),
        .buffer_glc = FIELD(14, 1), .buffer_slc = FIELD(17, 1),
        .offen = FIELD(12, 1), .idxen = FIELD(13, 1), .first_vop1 = 320, .first_vop3 = 448,
        .no_scalar_address = {AMD_EXEC_HI, 0},
    },
};
/* clang-format on */

static uint64_t put_flag(Field field, const AmdInst *inst, AmdInstFlag flag)
{
    return field_put(field, !!(inst->flags & flag));
}

static uint64_t pack_scalar(const AmdInst *inst, const AmdOpInfo *info)
{
    bool has_immediate = info->properties & (AMD_OP_IMMEDIATE | AMD_OP_BRANCH);
    uint64_t bits = field_put(SOP_DST, inst->dst[0]);
    if (!has_immediate)
        return bits | field_put(SOP_SRC0, inst->src[0]) |
               field_put(SOP_SRC1, inst->src[short_second_source(info)]);
    if (info->src[0].kind == AMD_KIND_SGPR)
        bits |= field_put(SOP_DST, inst->src[0]);
    else if (inst->encoding == AMD_SOPC)
        bits |= field_put(SOP_SRC0, inst->src[0]);
    return bits | field_put(immediate_field(inst), inst->immediate);
}

static uint64_t pack_gfx9_offsets(const AmdInst *inst)
{
    const AmdOperand renumbered_null = AMD_M0;
    if (inst->src[1] == AMD_NO_OPERAND || (inst->flags & AMD_NO_IMMEDIATE))
        return field_put(SMEM_OFFSET, inst->src[1] % AMD_NO_OPERAND);
    uint64_t bits = field_put(SMEM_HAS_IMMEDIATE, 1);
    if (inst->src[1] == renumbered_null)
        return bits;
    return bits | field_put(SMEM_HAS_BOTH, 1) | field_put(SMEM_SOFFSET, inst->src[1]);
}

static uint64_t pack_smem(const AmdChip *chip, const AmdInst *inst)
{
    const GenerationLayout *layout = &amd_layouts[chip->generation];
    return field_put(SMEM_BASE, inst->src[0] / 2) | field_put(SMEM_DST, inst->dst[0]) |
           field_put(SMEM_OFFSET, inst->immediate) |
           (chip->generation == AMD_GFX9 ? pack_gfx9_offsets(inst)
                                         : field_put(SMEM_SOFFSET, inst->src[1])) |
           put_flag(layout->glc, inst, AMD_GLC) | put_flag(layout->dlc, inst, AMD_DLC);
}

static unsigned with_half(const AmdInst *inst, AmdOperand operand, unsigned opsel_bit)
{
    return operand + (inst->opsel >> opsel_bit & 1) * SHORT_HIGH_HALF;
}

static unsigned first_source(const AmdInst *inst, unsigned without_dpp)
{
    if (LIKELY(!(inst->flags & (AMD_DPP16 | AMD_DPP8 | AMD_SDWA))))
        return without_dpp;
    if (inst->flags & AMD_SDWA)
        return SOURCE_SDWA;
    if (inst->flags & AMD_DPP16)
        return SOURCE_DPP16;
    return inst->flags & AMD_DPP_FETCH_INACTIVE ? SOURCE_DPP8_FETCH_INACTIVE : SOURCE_DPP8;
}

static uint64_t pack_short(const AmdInst *inst, const AmdOpInfo *info)
{
    unsigned second = short_second_source(info);
    uint64_t bits = field_put(VOP_SRC0, first_source(inst, with_half(inst, inst->src[0], 0))) |
                    field_put(VOP_SRC1, with_half(inst, inst->src[second], second));
    if (inst->encoding != AMD_VOPC)
        bits |= field_put(VOP_DST, with_half(inst, inst->dst[0], OPSEL_RESULT));
    return bits;
}

static uint64_t pack_long(const AmdInst *inst, const AmdOpInfo *info)
{
    bool is_tied = info->properties & AMD_OP_TIED;
    uint64_t bits =
        field_put(VOP3_DST, info->properties & AMD_OP_WRITES_EXEC ? AMD_EXEC : inst->dst[0]) |
        field_put(VOP3_SRC0, first_source(inst, inst->src[0])) |
        field_put(VOP3_SRC1, inst->src[1]) | field_put(VOP3_SRC2, is_tied ? 0 : inst->src[2]) |
        field_put(VOP3_NEG, inst->neg) | field_put(VOP3_ABS, inst->abs) |
        put_flag(VOP3_CLAMP, inst, AMD_CLAMP);
    if (inst->encoding == AMD_VOP3)
        return bits | field_put(VOP3_OMOD, inst->omod) | field_put(VOP3_CARRY, inst->dst[1]) |
               field_put(VOP3_OPSEL, is_tied ? inst->opsel & ~4 : inst->opsel);
    return bits | field_put(VOP3P_NEG_HI, inst->neg_hi) | field_put(VOP3P_OPSEL, inst->opsel) |
           field_put(VOP3P_OPSEL_HI01, inst->opsel_hi) |
           field_put(VOP3P_OPSEL_HI2, info->src[2].kind ? inst->opsel_hi >> 2 : 1);
}

static uint64_t pack_pair(const AmdInst *x, const AmdInst *y)
{
    return field_put(VOP_SRC0, x->src[0]) |
           field_put(VOP_SRC1, x->src[short_second_source(&amd_ops[x->op])]) |
           field_put(VOPD_X_DST, x->dst[0]) | field_put(VOPD_Y_OPCODE, amd_dual_number(y->op)) |
           field_put(VOPD_Y_SRC0, y->src[0]) |
           field_put(VOPD_Y_SRC1, y->src[short_second_source(&amd_ops[y->op])]) |
           field_put(VOPD_Y_DST, y->dst[0] / 2);
}

static uint32_t pack_dpp(const AmdInst *inst)
{
    bool is_short = inst->encoding < AMD_VOP3;
    uint32_t bits = field_put(DPP_SRC0, is_short ? with_half(inst, inst->src[0], 0) : inst->src[0]);
    if (inst->flags & AMD_DPP8)
        return bits | field_put(DPP8_LANES, inst->immediate);
    if (is_short)
        bits |= field_put(DPP16_NEG0, inst->neg) | field_put(DPP16_NEG1, inst->neg >> 1) |
                field_put(DPP16_ABS0, inst->abs) | field_put(DPP16_ABS1, inst->abs >> 1);
    return bits | field_put(DPP16_CONTROL, inst->immediate) |
           field_put(DPP16_MASKS, inst->dpp_masks) |
           put_flag(DPP16_BOUND_CTRL, inst, AMD_DPP_BOUND_CTRL) |
           put_flag(DPP16_FETCH_INACTIVE, inst, AMD_DPP_FETCH_INACTIVE);
}

static uint32_t pack_sdwa(const AmdInst *inst)
{
    uint32_t bits = field_put(SDWA_SRC0, inst->src[0]);
    for (unsigned i = 0; i < 2; i++)
        bits |= (field_put(SDWA_SELECT, inst->sdwa.src_select[i]) |
                 field_put(SDWA_NEG, inst->neg >> i) | field_put(SDWA_ABS, inst->abs >> i) |
                 field_put(SDWA_IS_SCALAR, inst->src[i] < AMD_VGPR0))
                << 8 * i;
    if (inst->encoding == AMD_VOPC && inst->dst[0] != AMD_VCC)
        return bits | field_put(SDWA_MASK, inst->dst[0]) | field_put(SDWA_HAS_MASK, 1);
    return bits | field_put(SDWA_DST_SELECT, inst->sdwa.dst_select) |
           field_put(SDWA_DST_UNUSED, inst->sdwa.dst_unused) |
           put_flag(SDWA_CLAMP, inst, AMD_CLAMP) | field_put(SDWA_OMOD, inst->omod);
}

static uint64_t pack_vector_memory(const GenerationLayout *layout, const AmdInst *inst)
{
    uint64_t bits = field_put(MEMORY_ADDRESS, inst->src[0]) | field_put(MEMORY_DATA, inst->src[1]) |
                    put_flag(layout->dlc, inst, AMD_DLC);
    if (inst->encoding == AMD_MUBUF)
        return bits | field_put(MEMORY_DATA, inst->dst[0]) |
               field_put(MUBUF_OFFSET, inst->immediate) |
               field_put(MUBUF_DESCRIPTOR, inst->src[2] / 4) |
               field_put(MUBUF_SOFFSET, inst->src[3]) |
               put_flag(layout->buffer_glc, inst, AMD_GLC) |
               put_flag(layout->buffer_slc, inst, AMD_SLC) |
               put_flag(layout->offen, inst, AMD_OFFEN) | put_flag(layout->idxen, inst, AMD_IDXEN);
    bits |= field_put(MEMORY_DST, inst->dst[0]);
    if (inst->encoding == AMD_DS)
        return bits | field_put(DS_OFFSET, inst->immediate) | field_put(DS_DATA1, inst->src[2]) |
               put_flag(layout->gds, inst, AMD_GDS);
    AmdOperand off = layout->no_scalar_address[inst->encoding == AMD_FLAT];
    return bits | field_put(FLAT_OFFSET, inst->immediate) | put_flag(layout->glc, inst, AMD_GLC) |
           put_flag(layout->flat_slc, inst, AMD_SLC) |
           field_put(FLAT_SADDRESS, inst->src[2] == AMD_NO_OPERAND ? off : inst->src[2]) |
           field_put(layout->scratch_has_address,
                     inst->encoding == AMD_SCRATCH && inst->src[0] != AMD_NO_OPERAND);
}

static uint64_t pack_operands(const AmdChip *chip, const AmdInst *inst, const AmdOpInfo *info)
{
    switch (inst->encoding) {
    case AMD_VOP1:
    case AMD_VOP2:
    case AMD_VOPC:
        return pack_short(inst, info);
    case AMD_VOP3:
    case AMD_VOP3P:
        return pack_long(inst, info);
    case AMD_VOPD:
        return pack_pair(inst, inst + 1);
    case AMD_SMEM:
        return pack_smem(chip, inst);
    default:
        return inst->encoding >= AMD_DS ? pack_vector_memory(&amd_layouts[chip->generation], inst)
                                        : pack_scalar(inst, info);
    }
}

static unsigned opcode_number(const AmdChip *chip, const AmdInst *inst, const AmdOpInfo *info)
{
    AmdOpForm form = info->forms[chip->generation];
    if (inst->encoding == AMD_VOPD)
        return amd_dual_number(inst->op);
    if (inst->encoding == form.encoding || form.encoding == AMD_VOPC)
        return form.number;
    return form.number +
           (form.encoding == AMD_VOP2 ? VOP3_FIRST_VOP2 : amd_layouts[chip->generation].first_vop1);
}

unsigned amd_encode(const AmdChip *chip, const AmdInst *inst, uint32_t words[AMD_MAX_INST_WORDS])
{
    if (!amd_is_legal(chip, inst))
        return 0;
    const AmdOpInfo *info = &amd_ops[inst->op];
    const EncodingLayout *layout = &amd_layouts[chip->generation].encodings[inst->encoding];
    AmdInst renumbered = *inst;
    renumber_operands(chip, &renumbered);
    if (inst->encoding != AMD_VOPD)
        inst = &renumbered;
    uint64_t bits = layout->marker | field_put(layout->opcode, opcode_number(chip, inst, info)) |
                    pack_operands(chip, inst, info);
    unsigned count = layout->words;
    words[0] = (uint32_t)bits;
    words[1] = bits >> 32;
    if (has_literal(inst))
        words[count++] = inst->literal;
    else if (inst->encoding == AMD_VOPD && has_literal(inst + 1))
        words[count++] = inst[1].literal;
    else if (inst->flags & (AMD_DPP16 | AMD_DPP8))
        words[count++] = pack_dpp(inst);
    else if (inst->flags & AMD_SDWA)
        words[count++] = pack_sdwa(inst);
    return count;
}
