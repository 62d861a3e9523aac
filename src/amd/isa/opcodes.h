/* The AMD opcodes, and what the table in opcodes.def says of each. */
#pragma once

#include "amd/isa/chip.h"

typedef enum AmdOp {
    AMD_NO_OP,
#define OP(id, ...) AMD_##id,
#define DUAL(...)
#include "amd/isa/opcodes.def"
    AMD_OP_COUNT
} AmdOp;

typedef enum AmdEncoding {
    AMD_SOP1,
    AMD_SOP2,
    AMD_SOPK,
    AMD_SOPC,
    AMD_SOPP,
    AMD_SMEM,
    AMD_VOP1,
    AMD_VOP2,
    AMD_VOPC,
    AMD_VOP3, /* also the long form of the three above, and the form with a scalar result */
    AMD_VOP3P,
    AMD_VOPD,
    AMD_DS,
    AMD_FLAT,
    AMD_GLOBAL,
    AMD_SCRATCH,
    AMD_MUBUF,
    AMD_ENCODING_COUNT
} AmdEncoding;

typedef enum AmdOperandKind {
    AMD_KIND_NONE,
    AMD_KIND_SGPR,   /* any scalar register, or null */
    AMD_KIND_MASK,   /* the same, holding a bit for each lane */
    AMD_KIND_SCALAR, /* a scalar register or a constant */
    AMD_KIND_VGPR,
    AMD_KIND_ANY,     /* a register of either file, or a constant */
    AMD_KIND_LITERAL, /* always AMD_LITERAL */
} AmdOperandKind;

typedef struct AmdOperandInfo {
    uint8_t kind;       /* AmdOperandKind */
    uint8_t dwords;     /* registers; for a mask, in a wave of 32 */
    bool is_half : 1;   /* 16 bits of a register */
    bool is_packed : 1; /* two 16-bit values */
    bool is_float : 1;  /* of sources only */
    bool takes_neg_abs : 1;
} AmdOperandInfo;

static inline unsigned amd_operand_dwords(const AmdChip *chip, AmdOperandInfo operand)
{
    return operand.kind == AMD_KIND_MASK ? amd_mask_dwords(chip) : operand.dwords;
}

/* The width of one value, as constants are read: 16, 32 or 64. */
static inline unsigned amd_operand_bits(AmdOperandInfo operand)
{
    return operand.is_half || operand.is_packed ? 16 : operand.dwords == 2 ? 64 : 32;
}

typedef enum AmdOpProperty {
    AMD_OP_READS_SCC = 1 << 0,
    AMD_OP_WRITES_SCC = 1 << 1,
    AMD_OP_READS_EXEC = 1 << 2, /* of scalar instructions; vector ones all do */
    AMD_OP_WRITES_EXEC = 1 << 3,
    AMD_OP_READS_VCC = 1 << 4,
    AMD_OP_READS_M0 = 1 << 5,
    AMD_OP_READS_RESULT = 1 << 6, /* some or all of dst[0] may stay as it was */
    AMD_OP_TIED = 1 << 7,         /* src[2] is dst[0] */
    AMD_OP_RESULT_APART = 1 << 8, /* dst[0] may not overlap a source */
    AMD_OP_RELATIVE = 1 << 9,     /* M0 is added to a register's number */
    AMD_OP_TRANSCENDENTAL = 1 << 10,
    AMD_OP_LOAD = 1 << 11,
    AMD_OP_STORE = 1 << 12,
    AMD_OP_ATOMIC = 1 << 13,
    AMD_OP_TWO_OFFSETS = 1 << 14,
    AMD_OP_BRANCH = 1 << 15,       /* `immediate` counts words from the next instruction */
    AMD_OP_IMMEDIATE = 1 << 16,    /* any other scalar instruction that has `immediate` */
    AMD_OP_SHORT_ONLY = 1 << 17,   /* a VOP1 or VOP2 without a VOP3 form */
    AMD_OP_CLAMP = 1 << 18,        /* takes AMD_CLAMP */
    AMD_OP_OMOD = 1 << 19,         /* takes an output multiplier */
    AMD_OP_DPP = 1 << 20,          /* takes AMD_DPP16 and AMD_DPP8 */
    AMD_OP_MIXED = 1 << 21,        /* v_fma_mix: opsel_hi marks 16-bit sources, and `abs` counts */
    AMD_OP_ONE_CONSTANT = 1 << 22, /* reads one scalar value at most */
    AMD_OP_SIGNED = 1 << 23,       /* `immediate` is sign-extended */
    AMD_OP_WRITES_M0 = 1 << 24,
} AmdOpProperty;

/* An opcode in one generation. */
typedef struct AmdOpForm {
    uint16_t number;
    uint8_t
        encoding;  /* AmdEncoding: the shortest that it has; AMD_ENCODING_COUNT if it is absent */
    uint8_t needs; /* AmdFeature */
} AmdOpForm;

typedef struct AmdOpInfo {
    uint32_t properties; /* AmdOpProperty */
    /* Gives the same result with the first two sources exchanged: the opcode itself if it
     * commutes, or AMD_NO_OP if there is none. */
    uint16_t twin;
    AmdOpForm forms[AMD_GENERATION_COUNT];
    uint8_t encoding; /* AmdEncoding: the shortest in the first generation that has it */
    AmdOperandInfo dst[2], src[4];
    char name[36];
} AmdOpInfo;

extern const AmdOpInfo amd_ops[AMD_OP_COUNT];

static inline bool amd_chip_has_op(const AmdChip *chip, AmdOp op)
{
    AmdOpForm form = amd_ops[op].forms[chip->generation];
    return op != AMD_NO_OP && form.encoding != AMD_ENCODING_COUNT &&
           !(form.needs & ~chip->features);
}

static inline AmdEncoding amd_shortest_encoding(const AmdChip *chip, AmdOp op)
{
    return amd_ops[op].forms[chip->generation].encoding;
}

/* As the chip's assembler spells it. */
const char *amd_mnemonic(const AmdChip *chip, AmdOp op);

/* AMD_NO_OP if there is none. */
AmdOp amd_op_numbered(const AmdChip *chip, AmdEncoding encoding, unsigned number);

#define AMD_NOT_DUAL 32
#define AMD_DUAL_X_NUMBERS 16 /* higher ones can only be a VOPD's second half */

/* The opcode's number in a VOPD, or AMD_NOT_DUAL. */
unsigned amd_dual_number(AmdOp op);
