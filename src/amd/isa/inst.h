/* One AMD instruction, as the encoder takes it and the decoder gives it. One table (opcodes.h)
 * drives both, and the printer. */
#pragma once

#include "amd/isa/chip.h"
#include "amd/isa/opcodes.h"
#include "base/buffer.h"

/* An operand is the hardware's 9-bit source code, numbered as on gfx11. For several registers it
 * names the first, and the table says how many. */
typedef uint16_t AmdOperand;

enum {
    AMD_SGPR0 = 0,
    AMD_VCC = 106,
    AMD_VCC_HI = 107,
    AMD_NULL = 124,
    AMD_M0 = 125,
    AMD_EXEC = 126,
    AMD_EXEC_HI = 127,
    AMD_INLINE_ZERO = 128, /* the first inline constant */
    AMD_SCC = 253,
    AMD_LITERAL = 255,
    AMD_VGPR0 = 256,
    AMD_NO_OPERAND = 512, /* absent, or "off" */
};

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
} AmdEncoding;

typedef enum AmdInstFlag {
    AMD_CLAMP = 1 << 0,
    AMD_GLC = 1 << 1,
    AMD_SLC = 1 << 2,
    AMD_DLC = 1 << 3,
    AMD_GDS = 1 << 4,
    AMD_OFFEN = 1 << 5,
    AMD_IDXEN = 1 << 6,
    AMD_DPP16 = 1 << 7,
    AMD_DPP8 = 1 << 8,
    AMD_DPP_BOUND_CTRL = 1 << 9,
    AMD_DPP_FETCH_INACTIVE = 1 << 10,
} AmdInstFlag;

/* Operands stand in the assembler's order for the long form, whatever the encoding, so VCC is spelt
 * out where the short form implies it:
 *
 *     ALU      dst[0] the result (a compare's mask), dst[1] a carry out; src[] in order, with a
 *              carry in or selecting mask in src[2]. v_fmac's src[2] is its destination, and the
 *              constant of v_fmaak or v_fmamk is an AMD_LITERAL in its place.
 *     SOPK     dst[0] if it is written, src[0] if it is read; `immediate`
 *     SMEM     dst[0]; src[0] the base, src[1] an offset register or AMD_NULL; `immediate`
 *     DS       dst[0]; src[0] the address, src[1] and src[2] data; `immediate` (two offsets as
 *              offset0 | offset1 << 8)
 *     FLAT...  dst[0]; src[0] the vector address, src[1] data, src[2] the scalar address
 *     MUBUF    the same, with src[2] the descriptor and src[3] the scalar offset
 *
 * SCC, EXEC and v_div_fmas's VCC stay implicit; the table records them. */
typedef struct AmdInst {
    uint16_t op;      /* AmdOp: LLVM's gfx11 mnemonic in capitals, as AMD_V_ADD_F32 */
    uint8_t encoding; /* AmdEncoding */
    uint8_t omod;
    uint8_t neg, abs, opsel; /* a bit for each source; opsel's bit 3 is the result's */
    uint8_t neg_hi, opsel_hi;
    uint8_t dpp_masks; /* row << 4 | bank */
    uint16_t flags;    /* AmdInstFlag */
    AmdOperand dst[2], src[4];
    uint32_t literal;
    int32_t immediate; /* a 16-bit field, a memory offset, or DPP's control */
} AmdInst;

/* Every operand absent, in the opcode's own encoding. */
AmdInst amd_inst(AmdOp op);

/* The inline constant that reads as `bits` in an operand of 16, 32 or 64 bits, or AMD_LITERAL. */
AmdOperand amd_inline_constant(uint64_t bits, unsigned operand_bits, bool is_float);

#define AMD_MAX_INST_WORDS 3

/* A VOPD is two instructions, X then Y, each with the opcode that it has alone and the encoding
 * AMD_VOPD. These three take and give both at once. */

/* Returns the number of words, or 0 if the encoding can't hold these operands. */
unsigned amd_encode(const AmdChip *chip, const AmdInst *inst, uint32_t words[AMD_MAX_INST_WORDS]);

/* Returns the number of words read, or 0 if they are no instruction that we know. */
unsigned amd_decode(const AmdChip *chip, const uint32_t *words, size_t word_count, AmdInst inst[2]);

/* In llvm-mc's syntax, without a line end. A branch names `label` if that isn't null. */
void amd_print(Buffer *out, const AmdChip *chip, const AmdInst *inst, const char *label);
