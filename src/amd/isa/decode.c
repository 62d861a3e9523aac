/* Unpacks words into an instruction. Words count as one only if it encodes back to them, so a bit
 * that we don't understand is never ignored, and legal.c's rules hold for whatever comes out. */
#include "amd/isa/fields.h"

typedef struct Words {
    uint64_t bits;  /* the encoding's own one or two */
    uint32_t extra; /* the next one: a literal, DPP's word, or nothing of ours */
} Words;

static AmdEncoding encoding_of(const GenerationLayout *generation, uint32_t word)
{
    AmdEncoding found = AMD_ENCODING_COUNT;
    uint32_t longest = 0;
    for (AmdEncoding encoding = 0; encoding < AMD_ENCODING_COUNT; encoding++) {
        const EncodingLayout *layout = &generation->encodings[encoding];
        if ((word & layout->marker_mask) == layout->marker && layout->marker_mask > longest) {
            found = encoding;
            longest = layout->marker_mask;
        }
    }
    return found;
}

static AmdOp opcode_of(const AmdChip *chip, AmdEncoding encoding, unsigned number)
{
    const GenerationLayout *layout = &amd_layouts[chip->generation];
    if (encoding != AMD_VOP3 || number >= layout->first_vop3)
        return amd_op_numbered(chip, encoding, number);
    if (number >= layout->first_vop1)
        return amd_op_numbered(chip, AMD_VOP1, number - layout->first_vop1);
    if (number >= VOP3_FIRST_VOP2)
        return amd_op_numbered(chip, AMD_VOP2, number - VOP3_FIRST_VOP2);
    return amd_op_numbered(chip, AMD_VOPC, number);
}

/* The operand in a field that is too narrow to say which file it is in. */
static AmdOperand narrow_operand(AmdOperandInfo info, unsigned number)
{
    if (!info.kind)
        return AMD_NO_OPERAND;
    return info.kind == AMD_KIND_VGPR || info.kind == AMD_KIND_ANY ? AMD_VGPR0 + number : number;
}

static AmdOperand wide_operand(AmdOperandInfo info, unsigned number)
{
    return info.kind ? number : AMD_NO_OPERAND;
}

static void get_flag(AmdInst *inst, AmdInstFlag flag, Field field, uint64_t bits)
{
    if (field_get(field, bits))
        inst->flags |= flag;
}

static int32_t get_signed(Field field, uint64_t bits)
{
    return sign_extend(field_get(field, bits), field_width(field));
}

static void tie_addend(AmdInst *inst)
{
    if (amd_has(inst, AMD_OP_TIED)) {
        inst->src[2] = inst->dst[0];
        inst->opsel |= (inst->opsel >> OPSEL_RESULT) << 2;
    }
}

static void unpack_scalar(AmdInst *inst, const AmdOpInfo *info, uint64_t bits)
{
    inst->dst[0] = narrow_operand(info->dst[0], field_get(SOP_DST, bits));
    if (!amd_has(inst, AMD_OP_IMMEDIATE | AMD_OP_BRANCH)) {
        inst->src[0] = narrow_operand(info->src[0], field_get(SOP_SRC0, bits));
        unsigned second = short_second_source(info);
        inst->src[second] = narrow_operand(info->src[second], field_get(SOP_SRC1, bits));
        tie_addend(inst);
        return;
    }
    Field source = inst->encoding == AMD_SOPC ? SOP_SRC0 : SOP_DST;
    inst->src[0] = narrow_operand(info->src[0], field_get(source, bits));
    if (amd_has(inst, AMD_OP_BRANCH | AMD_OP_SIGNED))
        inst->immediate = get_signed(SOP_IMMEDIATE, bits);
    else
        inst->immediate = field_get(immediate_field(inst), bits);
}

static void unpack_gfx9_offsets(AmdInst *inst, uint64_t bits)
{
    const AmdOperand renumbered_null = AMD_M0;
    if (!field_get(SMEM_HAS_IMMEDIATE, bits)) {
        inst->flags |= AMD_NO_IMMEDIATE;
        inst->src[1] = inst->immediate & 127;
        inst->immediate = 0;
    } else if (!field_get(SMEM_HAS_BOTH, bits)) {
        inst->src[1] = renumbered_null;
    }
}

static void unpack_smem(const AmdChip *chip, AmdInst *inst, const AmdOpInfo *info, uint64_t bits)
{
    inst->dst[0] = narrow_operand(info->dst[0], field_get(SMEM_DST, bits));
    inst->src[0] = narrow_operand(info->src[0], field_get(SMEM_BASE, bits) * 2);
    inst->src[1] = narrow_operand(info->src[1], field_get(SMEM_SOFFSET, bits));
    inst->immediate = get_signed(SMEM_OFFSET, bits);
    get_flag(inst, AMD_GLC, amd_layouts[chip->generation].glc, bits);
    get_flag(inst, AMD_DLC, amd_layouts[chip->generation].dlc, bits);
    if (chip->generation == AMD_GFX9 && info->src[1].kind)
        unpack_gfx9_offsets(inst, bits);
}

static void unpack_sdwa(AmdInst *inst, uint32_t word)
{
    inst->flags |= AMD_SDWA;
    inst->src[0] = AMD_VGPR0 + field_get(SDWA_SRC0, word);
    for (unsigned i = 0; i < 2 && inst->src[i] != AMD_NO_OPERAND; i++) {
        uint32_t fields = word >> 8 * i;
        inst->sdwa.src_select[i] = field_get(SDWA_SELECT, fields);
        inst->neg |= field_get(SDWA_NEG, fields) << i;
        inst->abs |= field_get(SDWA_ABS, fields) << i;
        if (field_get(SDWA_IS_SCALAR, fields))
            inst->src[i] %= AMD_VGPR0;
    }
    if (inst->encoding == AMD_VOPC) {
        if (field_get(SDWA_HAS_MASK, word))
            inst->dst[0] = field_get(SDWA_MASK, word);
        return;
    }
    inst->sdwa.dst_select = field_get(SDWA_DST_SELECT, word);
    inst->sdwa.dst_unused = field_get(SDWA_DST_UNUSED, word);
    inst->omod = field_get(SDWA_OMOD, word);
    get_flag(inst, AMD_CLAMP, SDWA_CLAMP, word);
}

static void unpack_dpp(AmdInst *inst, uint32_t word)
{
    if (inst->src[0] == SOURCE_DPP16) {
        inst->flags |= AMD_DPP16;
        inst->immediate = field_get(DPP16_CONTROL, word);
        inst->dpp_masks = field_get(DPP16_MASKS, word);
        get_flag(inst, AMD_DPP_BOUND_CTRL, DPP16_BOUND_CTRL, word);
        get_flag(inst, AMD_DPP_FETCH_INACTIVE, DPP16_FETCH_INACTIVE, word);
        inst->neg |= field_get(DPP16_NEG0, word) | field_get(DPP16_NEG1, word) << 1;
        inst->abs |= field_get(DPP16_ABS0, word) | field_get(DPP16_ABS1, word) << 1;
    } else if (inst->src[0] == SOURCE_DPP8 || inst->src[0] == SOURCE_DPP8_FETCH_INACTIVE) {
        inst->flags |= AMD_DPP8 | (inst->src[0] == SOURCE_DPP8 ? 0 : AMD_DPP_FETCH_INACTIVE);
        inst->immediate = field_get(DPP8_LANES, word);
    } else {
        return;
    }
    inst->src[0] = AMD_VGPR0 + field_get(DPP_SRC0, word);
}

static void split_half(AmdInst *inst, AmdOperand *operand, AmdOperandInfo info, unsigned opsel_bit)
{
    if (info.is_half && *operand >= AMD_VGPR0 + SHORT_HIGH_HALF) {
        *operand -= SHORT_HIGH_HALF;
        inst->opsel |= 1 << opsel_bit;
    }
}

/* Also half of a VOPD. */
static void unpack_short(const AmdChip *chip, AmdInst *inst, unsigned dst, unsigned src0,
                         unsigned src1, uint32_t extra)
{
    const AmdOpInfo *info = &amd_ops[inst->op];
    unsigned second = short_second_source(info);
    inst->dst[0] = info->dst[0].kind == AMD_KIND_MASK ? AMD_VCC : narrow_operand(info->dst[0], dst);
    inst->dst[1] = wide_operand(info->dst[1], AMD_VCC);
    inst->src[0] = wide_operand(info->src[0], src0);
    inst->src[second] = narrow_operand(info->src[second], src1);
    if (src0 == SOURCE_SDWA)
        unpack_sdwa(inst, extra);
    else
        unpack_dpp(inst, extra);
    if (info->src[2].kind == AMD_KIND_MASK)
        inst->src[2] = AMD_VCC;
    if (chip->generation != AMD_GFX9) {
        split_half(inst, &inst->src[0], info->src[0], 0);
        split_half(inst, &inst->src[second], info->src[second], second);
        split_half(inst, &inst->dst[0], info->dst[0], OPSEL_RESULT);
    }
    tie_addend(inst);
}

static void unpack_long(AmdInst *inst, const AmdOpInfo *info, Words words)
{
    uint64_t bits = words.bits;
    inst->dst[0] = narrow_operand(info->dst[0], field_get(VOP3_DST, bits));
    inst->src[0] = wide_operand(info->src[0], field_get(VOP3_SRC0, bits));
    inst->src[1] = wide_operand(info->src[1], field_get(VOP3_SRC1, bits));
    inst->src[2] = wide_operand(info->src[2], field_get(VOP3_SRC2, bits));
    inst->neg = field_get(VOP3_NEG, bits);
    get_flag(inst, AMD_CLAMP, VOP3_CLAMP, bits);
    if (inst->encoding == AMD_VOP3P) {
        *(amd_has(inst, AMD_OP_MIXED) ? &inst->abs : &inst->neg_hi) = field_get(VOP3P_NEG_HI, bits);
        inst->opsel = field_get(VOP3P_OPSEL, bits);
        inst->opsel_hi = field_get(VOP3P_OPSEL_HI01, bits) | field_get(VOP3P_OPSEL_HI2, bits) << 2;
    } else {
        inst->omod = field_get(VOP3_OMOD, bits);
        inst->dst[1] = narrow_operand(info->dst[1], field_get(VOP3_CARRY, bits));
        if (!info->dst[1].kind) {
            inst->abs = field_get(VOP3_ABS, bits);
            inst->opsel = field_get(VOP3_OPSEL, bits);
        }
    }
    unpack_dpp(inst, words.extra);
    tie_addend(inst);
}

static void take_literal(AmdInst *inst, Words words)
{
    for (unsigned i = 0; i < 3; i++)
        if (amd_ops[inst->op].src[i].kind == AMD_KIND_LITERAL)
            inst->src[i] = AMD_LITERAL;
    if (has_literal(inst))
        inst->literal = words.extra;
}

static void unpack_pair(const AmdChip *chip, AmdInst inst[2], Words words)
{
    uint64_t bits = words.bits;
    unsigned x_dst = field_get(VOPD_X_DST, bits);
    unpack_short(chip, &inst[0], x_dst, field_get(VOP_SRC0, bits), field_get(VOP_SRC1, bits), 0);
    inst[1] = amd_inst(amd_op_numbered(chip, AMD_VOPD, field_get(VOPD_Y_OPCODE, bits)));
    inst[1].encoding = AMD_VOPD;
    unpack_short(chip, &inst[1], field_get(VOPD_Y_DST, bits) * 2 + !(x_dst & 1),
                 field_get(VOPD_Y_SRC0, bits), field_get(VOPD_Y_SRC1, bits), 0);
    take_literal(&inst[1], words);
}

static void unpack_flat(const GenerationLayout *layout, AmdInst *inst, uint64_t bits)
{
    unsigned scalar_address = field_get(FLAT_SADDRESS, bits);
    bool is_off = scalar_address == layout->no_scalar_address[inst->encoding == AMD_FLAT];
    inst->src[2] = is_off ? AMD_NO_OPERAND : scalar_address;
    inst->immediate = get_signed(FLAT_OFFSET, bits);
    get_flag(inst, AMD_GLC, layout->glc, bits);
    get_flag(inst, AMD_SLC, layout->flat_slc, bits);
    /* Without a bit to say so, a scratch address is the one kind or the other. */
    if (inst->encoding == AMD_SCRATCH &&
        !(layout->scratch_has_address ? field_get(layout->scratch_has_address, bits) : is_off))
        inst->src[0] = AMD_NO_OPERAND;
}

static void unpack_mubuf(const GenerationLayout *layout, AmdInst *inst, const AmdOpInfo *info,
                         uint64_t bits)
{
    inst->dst[0] = narrow_operand(info->dst[0], field_get(MEMORY_DATA, bits));
    inst->src[2] = narrow_operand(info->src[2], field_get(MUBUF_DESCRIPTOR, bits) * 4);
    inst->src[3] = narrow_operand(info->src[3], field_get(MUBUF_SOFFSET, bits));
    inst->immediate = field_get(MUBUF_OFFSET, bits);
    get_flag(inst, AMD_GLC, layout->buffer_glc, bits);
    get_flag(inst, AMD_SLC, layout->buffer_slc, bits);
    get_flag(inst, AMD_OFFEN, layout->offen, bits);
    get_flag(inst, AMD_IDXEN, layout->idxen, bits);
    if (!amd_source_dwords(inst, 0))
        inst->src[0] = AMD_NO_OPERAND;
}

static void unpack_vector_memory(const GenerationLayout *layout, AmdInst *inst,
                                 const AmdOpInfo *info, uint64_t bits)
{
    inst->dst[0] = narrow_operand(info->dst[0], field_get(MEMORY_DST, bits));
    inst->src[0] = narrow_operand(info->src[0], field_get(MEMORY_ADDRESS, bits));
    inst->src[1] = narrow_operand(info->src[1], field_get(MEMORY_DATA, bits));
    if (inst->encoding == AMD_DS) {
        inst->src[2] = narrow_operand(info->src[2], field_get(DS_DATA1, bits));
        inst->immediate = field_get(DS_OFFSET, bits);
        get_flag(inst, AMD_GDS, layout->gds, bits);
        return;
    }
    get_flag(inst, AMD_DLC, layout->dlc, bits);
    if (inst->encoding == AMD_MUBUF)
        unpack_mubuf(layout, inst, info, bits);
    else
        unpack_flat(layout, inst, bits);
    if (amd_has(inst, AMD_OP_ATOMIC) && !(inst->flags & AMD_GLC))
        inst->dst[0] = AMD_NO_OPERAND;
}

static void unpack_operands(const AmdChip *chip, AmdInst inst[2], Words words)
{
    const AmdOpInfo *info = &amd_ops[inst->op];
    if (inst->encoding == AMD_VOPD)
        unpack_pair(chip, inst, words);
    else if (inst->encoding >= AMD_DS)
        unpack_vector_memory(&amd_layouts[chip->generation], inst, info, words.bits);
    else if (inst->encoding >= AMD_VOP3)
        unpack_long(inst, info, words);
    else if (inst->encoding >= AMD_VOP1)
        unpack_short(chip, inst, field_get(VOP_DST, words.bits), field_get(VOP_SRC0, words.bits),
                     field_get(VOP_SRC1, words.bits), words.extra);
    else if (inst->encoding == AMD_SMEM)
        unpack_smem(chip, inst, info, words.bits);
    else
        unpack_scalar(inst, info, words.bits);
    take_literal(inst, words);
    renumber_operands(chip, inst);
}

unsigned amd_decode(const AmdChip *chip, const uint32_t *words, size_t word_count, AmdInst inst[2])
{
    uint32_t padded[AMD_MAX_INST_WORDS] = {0};
    if (!word_count)
        return 0;
    memcpy(padded, words, MIN(word_count, COUNT_OF(padded)) * sizeof *words);
    const GenerationLayout *generation = &amd_layouts[chip->generation];
    AmdEncoding encoding = encoding_of(generation, padded[0]);
    if (encoding == AMD_ENCODING_COUNT)
        return 0;
    const EncodingLayout *layout = &generation->encodings[encoding];
    *inst = amd_inst(opcode_of(chip, encoding, field_get(layout->opcode, padded[0])));
    inst->encoding = encoding;
    uint64_t second = layout->words == 2 ? padded[1] : 0;
    unpack_operands(chip, inst, (Words){second << 32 | padded[0], padded[layout->words]});

    uint32_t again[AMD_MAX_INST_WORDS];
    unsigned count = amd_encode(chip, inst, again);
    return count <= word_count && !memcmp(again, padded, count * sizeof *again) ? count : 0;
}
