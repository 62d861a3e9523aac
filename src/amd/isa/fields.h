/* Where each field lies, in an instruction's first two words taken as one 64-bit number. */
#pragma once

#include "amd/isa/inst.h"

#define FIELD(first_bit, width) ((first_bit) << 8 | (width))

typedef enum Field {
    NO_FIELD = FIELD(0, 0),

    SOP_SRC0 = FIELD(0, 8),
    SOP_SRC1 = FIELD(8, 8),
    SOP_DST = FIELD(16, 7),
    SOP_IMMEDIATE = FIELD(0, 16),

    SMEM_BASE = FIELD(0, 6),
    SMEM_DST = FIELD(6, 7),
    SMEM_HAS_BOTH = FIELD(14, 1), /* these two are gfx9's */
    SMEM_HAS_IMMEDIATE = FIELD(17, 1),
    SMEM_OFFSET = FIELD(32, 21),
    SMEM_SOFFSET = FIELD(57, 7),

    VOP_SRC0 = FIELD(0, 9),
    VOP_SRC1 = FIELD(9, 8),
    VOP_DST = FIELD(17, 8),

    VOP3_DST = FIELD(0, 8),
    VOP3_ABS = FIELD(8, 3),
    VOP3_OPSEL = FIELD(11, 4),
    VOP3_CARRY = FIELD(8, 7), /* in place of those two */
    VOP3_CLAMP = FIELD(15, 1),
    VOP3_SRC0 = FIELD(32, 9),
    VOP3_SRC1 = FIELD(41, 9),
    VOP3_SRC2 = FIELD(50, 9),
    VOP3_OMOD = FIELD(59, 2),
    VOP3_NEG = FIELD(61, 3),

    VOP3P_NEG_HI = FIELD(8, 3),
    VOP3P_OPSEL = FIELD(11, 3),
    VOP3P_OPSEL_HI2 = FIELD(14, 1),
    VOP3P_OPSEL_HI01 = FIELD(59, 2),

    VOPD_Y_OPCODE = FIELD(17, 5),
    VOPD_Y_SRC0 = FIELD(32, 9),
    VOPD_Y_SRC1 = FIELD(41, 8),
    VOPD_Y_DST = FIELD(49, 7), /* its lowest bit is the opposite of X's */
    VOPD_X_DST = FIELD(56, 8),

    /* In the word that follows. */
    DPP_SRC0 = FIELD(0, 8),
    DPP8_LANES = FIELD(8, 24),
    DPP16_CONTROL = FIELD(8, 9),
    DPP16_FETCH_INACTIVE = FIELD(18, 1),
    DPP16_BOUND_CTRL = FIELD(19, 1),
    DPP16_NEG0 = FIELD(20, 1),
    DPP16_ABS0 = FIELD(21, 1),
    DPP16_NEG1 = FIELD(22, 1),
    DPP16_ABS1 = FIELD(23, 1),
    DPP16_MASKS = FIELD(24, 8),

    SDWA_SRC0 = FIELD(0, 8),
    SDWA_DST_SELECT = FIELD(8, 3),
    SDWA_DST_UNUSED = FIELD(11, 2),
    SDWA_CLAMP = FIELD(13, 1),
    SDWA_OMOD = FIELD(14, 2),
    SDWA_MASK = FIELD(8, 7), /* a compare has these two in place of those four */
    SDWA_HAS_MASK = FIELD(15, 1),
    SDWA_SELECT = FIELD(16, 4), /* these four are the first source's; the second's are a byte on */
    SDWA_NEG = FIELD(20, 1),
    SDWA_ABS = FIELD(21, 1),
    SDWA_IS_SCALAR = FIELD(23, 1),

    MEMORY_ADDRESS = FIELD(32, 8),
    MEMORY_DATA = FIELD(40, 8),
    MEMORY_DST = FIELD(56, 8),

    DS_OFFSET = FIELD(0, 16),
    DS_DATA1 = FIELD(48, 8),

    FLAT_OFFSET = FIELD(0, 13),
    FLAT_SADDRESS = FIELD(48, 7),

    MUBUF_OFFSET = FIELD(0, 12),
    MUBUF_DESCRIPTOR = FIELD(48, 5),
    MUBUF_SOFFSET = FIELD(56, 8),
} Field;

static inline unsigned field_width(Field field)
{
    return field & 0xff;
}

/* Drops the bits that don't fit: an operand's AMD_VGPR0, and all of AMD_NO_OPERAND. */
static inline uint64_t field_put(Field field, uint64_t value)
{
    return (value & ((UINT64_C(1) << field_width(field)) - 1)) << (field >> 8);
}

static inline uint32_t field_get(Field field, uint64_t bits)
{
    return bits >> (field >> 8) & ((UINT64_C(1) << field_width(field)) - 1);
}

/* An instruction is of the encoding with the longest marker that its first word has. */
typedef struct EncodingLayout {
    uint32_t marker, marker_mask;
    Field opcode;
    uint32_t words; /* without a literal or DPP's word */
} EncodingLayout;

/* What moves between generations. */
typedef struct GenerationLayout {
    EncodingLayout encodings[AMD_ENCODING_COUNT];
    Field glc, dlc; /* of scalar and flat instructions */
    Field gds, flat_slc, scratch_has_address;
    Field buffer_glc, buffer_slc, offen, idxen;
    uint16_t first_vop1, first_vop3; /* where these lie among VOP3's opcodes */
    AmdOperand
        no_scalar_address[2]; /* "off" in a global or scratch instruction, and in a flat one */
} GenerationLayout;

extern const GenerationLayout amd_layouts[AMD_GENERATION_COUNT];

/* Between our numbering and the chip's, in either direction: gfx9 has M0 where gfx11 has null. */
static inline void renumber_operands(const AmdChip *chip, AmdInst *inst)
{
    for (unsigned i = 0; chip->generation == AMD_GFX9 && i < 6; i++) {
        AmdOperand *operand = i < 2 ? &inst->dst[i] : &inst->src[i - 2];
        if (*operand == AMD_M0 || *operand == AMD_NULL)
            *operand ^= AMD_M0 ^ AMD_NULL;
    }
}

enum {
    VOP3_FIRST_VOP2 = 256, /* among VOP3's opcodes, after VOPC's */

    /* As the first source, these say that a DPP word follows. */
    SOURCE_DPP8 = 233,
    SOURCE_DPP8_FETCH_INACTIVE = 234,
    SOURCE_DPP16 = 250,
    SOURCE_SDWA = 249, /* or an SDWA word */

    SHORT_HIGH_HALF = 128, /* added to the VGPR's number in a short encoding */
    OPSEL_RESULT = 3,
};

/* Which source a short encoding has in VOP_SRC1: v_fmamk's constant stands between the two. */
static inline unsigned short_second_source(const AmdOpInfo *info)
{
    return info->src[1].kind == AMD_KIND_LITERAL ? 2 : 1;
}

/* Where a scalar instruction keeps `immediate`. */
static inline Field immediate_field(const AmdInst *inst)
{
    return inst->encoding == AMD_SOP1   ? SOP_SRC0
           : inst->encoding == AMD_SOPC ? SOP_SRC1
                                        : SOP_IMMEDIATE;
}

static inline bool has_literal(const AmdInst *inst)
{
    return inst->src[0] == AMD_LITERAL || inst->src[1] == AMD_LITERAL ||
           inst->src[2] == AMD_LITERAL;
}

static inline unsigned source_count(const AmdOpInfo *info)
{
    return !!info->src[0].kind + !!info->src[1].kind + !!info->src[2].kind;
}
