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
    AMD_FLAT_SCRATCH = 102, /* these two pairs are gfx9's; gfx11 has SGPRs there */
    AMD_XNACK_MASK = 104,
    AMD_VCC = 106,
    AMD_VCC_HI = 107,
    AMD_TTMP0 = 108,
    AMD_NULL = 124, /* on gfx9 only as a scalar load's absent offset */
    AMD_M0 = 125,
    AMD_EXEC = 126,
    AMD_EXEC_HI = 127,
    AMD_INLINE_ZERO = 128, /* the first inline constant */
    AMD_INLINE_LAST_INTEGER = 208,
    AMD_SHARED_BASE = 235, /* the apertures of flat addresses */
    AMD_SHARED_LIMIT = 236,
    AMD_PRIVATE_BASE = 237,
    AMD_PRIVATE_LIMIT = 238,
    AMD_INLINE_FIRST_FLOAT = 240,
    AMD_INLINE_LAST_FLOAT = 248,
    AMD_VCCZ = 251, /* these two are gfx9's */
    AMD_EXECZ = 252,
    AMD_SCC = 253,
    AMD_LITERAL = 255,
    AMD_VGPR0 = 256,
    AMD_NO_OPERAND = 512, /* absent, or "off" */
};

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
    AMD_SDWA = 1 << 11,
    AMD_NO_IMMEDIATE = 1 << 12, /* gfx9's scalar load with a register in the offset's place */
} AmdInstFlag;

/* The part of a register that an AMD_SDWA instruction reads or writes. */
enum {
    AMD_SELECT_BYTE0 = 0, /* and so on to 3 */
    AMD_SELECT_WORD0 = 4,
    AMD_SELECT_WORD1 = 5,
    AMD_SELECT_DWORD = 6,
    AMD_SELECT_SIGNED = 8, /* added for a source whose sign is extended */
};

/* What becomes of the rest of the result. */
enum {
    AMD_UNUSED_PAD,
    AMD_UNUSED_SEXT,
    AMD_UNUSED_PRESERVE
};

/* What an instruction lacks is zero: a compare's first two, or a second source. */
typedef struct AmdSdwa {
    uint8_t dst_select, dst_unused, src_select[2];
} AmdSdwa;

/* AMD_DPP16's controls. Those below the first are permutations within four lanes. The shifts, the
 * rotation and gfx11's two have a number of up to 15 added. */
enum {
    AMD_DPP_ROW_SHL = 0x100,
    AMD_DPP_ROW_SHR = 0x110,
    AMD_DPP_ROW_ROR = 0x120,
    AMD_DPP_WAVE_SHL = 0x130, /* these four, by one lane, are gfx9's */
    AMD_DPP_WAVE_ROL = 0x134,
    AMD_DPP_WAVE_SHR = 0x138,
    AMD_DPP_WAVE_ROR = 0x13c,
    AMD_DPP_ROW_MIRROR = 0x140,
    AMD_DPP_ROW_HALF_MIRROR = 0x141,
    AMD_DPP_ROW_BCAST15 = 0x142, /* gfx9's two */
    AMD_DPP_ROW_BCAST31 = 0x143,
    AMD_DPP_ROW_SHARE = 0x150, /* gfx11's two */
    AMD_DPP_ROW_XMASK = 0x160,
};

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
 * SCC, EXEC and v_div_fmas's VCC stay implicit; the table records them. The high half of a 16-bit
 * operand is chosen by `opsel` in every encoding. An atomic has its dst[0] only with AMD_GLC. */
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
    union {
        int32_t immediate; /* a 16-bit field, a memory offset, or DPP's control */
        AmdSdwa sdwa;
    };
} AmdInst;

/* In the opcode's own encoding, with every operand absent; but what is usually left out (a carry
 * out, a scalar offset, a wait's register) is AMD_NULL, and packed sources give their own halves.
 */
AmdInst amd_inst(AmdOp op);

/* The inline constant that reads as `bits` in an operand of 16, 32 or 64 bits, or AMD_LITERAL. */
AmdOperand amd_inline_constant(uint64_t bits, unsigned operand_bits, bool is_float);

/* What an inline constant reads as in an operand of 16, 32 or 64 bits. */
uint64_t amd_inline_value(AmdOperand operand, unsigned operand_bits, bool is_float);

static inline bool amd_is_vgpr(AmdOperand operand)
{
    return operand >= AMD_VGPR0 && operand < AMD_NO_OPERAND;
}

/* An SGPR, VCC, a trap register, M0 or EXEC. */
static inline bool amd_is_scalar_register(AmdOperand operand)
{
    return operand <= AMD_EXEC_HI && operand != AMD_NULL;
}

static inline bool amd_is_inline_constant(AmdOperand operand)
{
    return (operand >= AMD_INLINE_ZERO && operand <= AMD_INLINE_LAST_INTEGER) ||
           (operand >= AMD_INLINE_FIRST_FLOAT && operand <= AMD_INLINE_LAST_FLOAT);
}

static inline bool amd_has(const AmdInst *inst, uint32_t properties)
{
    return amd_ops[inst->op].properties & properties;
}

static inline bool amd_is_salu(const AmdInst *inst)
{
    return inst->encoding <= AMD_SOPC;
}

static inline bool amd_is_valu(const AmdInst *inst)
{
    return inst->encoding >= AMD_VOP1 && inst->encoding <= AMD_VOPD;
}

/* Flat, global, scratch or buffer. */
static inline bool amd_is_vmem(const AmdInst *inst)
{
    return inst->encoding >= AMD_FLAT;
}

/* Registers in a source. That is the table's figure, but for an address whose form decides it.
 * For a mask, see amd_operand_dwords. */
static inline unsigned amd_source_dwords(const AmdInst *inst, unsigned index)
{
    if (index == 0 && inst->encoding == AMD_GLOBAL)
        return inst->src[2] == AMD_NO_OPERAND ? 2 : 1;
    if (index == 0 && inst->encoding == AMD_MUBUF)
        return !!(inst->flags & AMD_OFFEN) + !!(inst->flags & AMD_IDXEN);
    return amd_ops[inst->op].src[index].dwords;
}

/* Exchanges the first two sources and their modifiers. The opcode must have a twin. */
void amd_exchange_sources(AmdInst *inst);

typedef struct AmdRange {
    AmdOperand first;
    uint16_t count;
} AmdRange;

static inline bool amd_ranges_overlap(AmdRange a, AmdRange b)
{
    return a.first < b.first + b.count && b.first < a.first + a.count;
}

/* The registers that an instruction touches, explicit ones first, then VCC, M0, EXEC and AMD_SCC.
 * Half a register counts as all of it. For AMD_OP_RELATIVE these are the ones that M0 is added to.
 */
typedef struct AmdAccesses {
    uint32_t read_count, write_count;
    AmdRange reads[8], writes[4];
} AmdAccesses;

void amd_accesses(const AmdChip *chip, const AmdInst *inst, AmdAccesses *accesses);

/* s_waitcnt: how many of each kind may stay outstanding. The highest value doesn't wait. */
typedef struct AmdWaitCounts {
    uint8_t vm, exp, lgkm;
} AmdWaitCounts;

AmdWaitCounts amd_no_wait(const AmdChip *chip);
uint16_t amd_pack_waitcnt(const AmdChip *chip, AmdWaitCounts counts);
AmdWaitCounts amd_unpack_waitcnt(const AmdChip *chip, uint32_t immediate);

/* s_waitcnt_depctr waits for each field that isn't all ones. */
enum {
    AMD_DEPCTR_NO_WAIT = 0xffff,
    AMD_DEPCTR_VA_VDST = 0xf000, /* VALU results in VGPRs */
    AMD_DEPCTR_VM_VSRC = 0x001c, /* VGPRs that memory instructions have yet to read */
    AMD_DEPCTR_SA_SDST = 0x0001, /* SALU results */
};

/* s_delay_alu names what the next instruction waits for, and perhaps a later one. A cause is one of
 * these plus how many such instructions (or cycles) back it lies. */
enum {
    AMD_DELAY_VALU = 0,
    AMD_DELAY_TRANSCENDENTAL = 4,
    AMD_DELAY_SALU = 8,
    AMD_DELAY_SKIP_SHIFT = 4,
    AMD_DELAY_SECOND_SHIFT = 7,
};

#define AMD_MESSAGE_DEALLOC_VGPRS 3 /* for s_sendmsg */

#define AMD_MAX_INST_WORDS 3

/* A VOPD is two instructions, X then Y, each with the opcode that it has alone and the encoding
 * AMD_VOPD. These four take and give both at once. */

/* Whether the encoding can hold these operands, and the hardware accepts them. */
bool amd_is_legal(const AmdChip *chip, const AmdInst *inst);

/* Returns the number of words, or 0 if the instruction isn't legal. */
unsigned amd_encode(const AmdChip *chip, const AmdInst *inst, uint32_t words[AMD_MAX_INST_WORDS]);

/* Returns the number of words read, or 0 if they are no instruction that we know. */
unsigned amd_decode(const AmdChip *chip, const uint32_t *words, size_t word_count, AmdInst inst[2]);

/* In llvm-mc's syntax, without a line end. A branch names `label` if that isn't null. */
void amd_print(Buffer *out, const AmdChip *chip, const AmdInst *inst, const char *label);

/* Registers or an inline constant: "v[4:5]", "vcc_lo", "-1". */
void amd_print_operand(Buffer *out, AmdOperand operand, unsigned dwords);
