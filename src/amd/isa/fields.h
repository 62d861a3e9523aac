/* Where gfx11 keeps each field, in an instruction's first two words taken as one 64-bit number. */
#pragma once

#include "amd/isa/inst.h"

#define FIELD(first_bit, width) ((first_bit) << 8 | (width))

typedef enum Field {
    SOP_SRC0 = FIELD(0, 8),
    SOP_SRC1 = FIELD(8, 8),
    SOP_DST = FIELD(16, 7),
    SOP_IMMEDIATE = FIELD(0, 16),

    SMEM_BASE = FIELD(0, 6),
    SMEM_DST = FIELD(6, 7),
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

    MEMORY_DLC = FIELD(13, 1),
    MEMORY_GLC = FIELD(14, 1),
    MEMORY_ADDRESS = FIELD(32, 8),
    MEMORY_DATA = FIELD(40, 8),
    MEMORY_DST = FIELD(56, 8),

    DS_OFFSET = FIELD(0, 16),
    DS_GDS = FIELD(17, 1),
    DS_DATA1 = FIELD(48, 8),

    FLAT_OFFSET = FIELD(0, 13),
    FLAT_SLC = FIELD(15, 1),
    FLAT_SADDRESS = FIELD(48, 7),
    SCRATCH_HAS_ADDRESS = FIELD(55, 1),

    MUBUF_OFFSET = FIELD(0, 12),
    MUBUF_SLC = FIELD(12, 1),
    MUBUF_DESCRIPTOR = FIELD(48, 5),
    MUBUF_OFFEN = FIELD(54, 1),
    MUBUF_IDXEN = FIELD(55, 1),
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

extern const EncodingLayout amd_layouts[AMD_ENCODING_COUNT];

enum {
    /* Where the short encodings' opcodes lie among VOP3's. VOPC's come first. */
    VOP3_FIRST_VOP2 = 256,
    VOP3_FIRST_VOP1 = 384,
    VOP3_FIRST_OWN = 512,

    /* As the first source, these say that a DPP word follows. */
    SOURCE_DPP8 = 233,
    SOURCE_DPP8_FETCH_INACTIVE = 234,
    SOURCE_DPP16 = 250,

    SHORT_HIGH_HALF = 128, /* added to the VGPR's number in a short encoding */
    OPSEL_RESULT = 3,
};

/* Which source a short encoding has in VOP_SRC1: v_fmamk's constant stands between the two. */
static inline unsigned short_second_source(const AmdOpInfo *info)
{
    return info->src[1].kind == AMD_KIND_LITERAL ? 2 : 1;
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
