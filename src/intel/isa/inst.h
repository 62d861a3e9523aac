/* One Intel instruction, as the encoder takes it and the decoder gives it. It has the shape of
 * iga64's syntax on both generations, so Gen9's Align16 is the encoder's business. */
#pragma once

#include "base/buffer.h"
#include "intel/isa/chip.h"
#include "intel/isa/opcodes.h"

typedef enum IntelType {
    INTEL_UD,
    INTEL_D,
    INTEL_UW,
    INTEL_W,
    INTEL_UB,
    INTEL_B,
    INTEL_UQ,
    INTEL_Q,
    INTEL_F,
    INTEL_HF,
    INTEL_DF,
    INTEL_UV, /* these three are packed immediates */
    INTEL_V,
    INTEL_VF,
    INTEL_TYPE_COUNT
} IntelType;

/* Of one element, for a packed immediate. */
static inline unsigned intel_type_bytes(IntelType type)
{
    static const uint8_t bytes[INTEL_TYPE_COUNT] = {4, 4, 2, 2, 1, 1, 8, 8, 4, 2, 8, 2, 2, 4};
    return bytes[type];
}

static inline bool intel_is_float(IntelType type)
{
    return type == INTEL_F || type == INTEL_HF || type == INTEL_DF || type == INTEL_VF;
}

/* An immediate of such a type has 16 `bits`, which the encoding repeats. */
static inline bool intel_is_short(IntelType type)
{
    return type == INTEL_UW || type == INTEL_W || type == INTEL_HF;
}

typedef enum IntelFile {
    INTEL_NO_OPERAND,
    INTEL_GRF,
    INTEL_INDIRECT, /* r[a0.reg, offset]: `reg` counts 16-bit words, `byte` is signed */
    INTEL_IMMEDIATE,
    INTEL_ARF, /* `reg` is an IntelArf, plus its number */
} IntelFile;

typedef enum IntelArf {
    INTEL_NULL = 0x00,
    INTEL_A0 = 0x10,
    INTEL_ACC = 0x20,
    INTEL_FLAG = 0x30,
    INTEL_CE = 0x40,
    INTEL_SR = 0x70,
    INTEL_CR = 0x80,
    INTEL_N = 0x90,
    INTEL_IP = 0xa0,
} IntelArf;

#define INTEL_PER_ROW_ADDRESS UINT8_MAX /* as `vertical`: each row has its own part of a0 */
#define INTEL_NO_MME 8

/* A region is <vertical;width,horizontal>, in elements. A destination has only `horizontal`. The
 * sources of a three-source instruction have full regions too: <0;1,0>, <8;8,1> and so on. */
typedef struct IntelOperand {
    uint8_t file; /* IntelFile */
    uint8_t type; /* IntelType */
    uint8_t reg;
    uint8_t vertical, width, horizontal;
    int16_t byte : 12; /* within the register */
    bool neg : 1, abs : 1;
    union {
        uint32_t bits;  /* of an immediate; IntelInst has the upper half of a 64-bit one */
        uint32_t macro; /* in madm, invm and rsqtm: 0 to 7 for mme0 to mme7, or INTEL_NO_MME */
    };
} IntelOperand;

typedef enum IntelCondition {
    INTEL_ALWAYS,
    INTEL_EQ,
    INTEL_NE,
    INTEL_GT,
    INTEL_GE,
    INTEL_LT,
    INTEL_LE,
    INTEL_OVERFLOW = 8,
    INTEL_UNORDERED,
} IntelCondition;

typedef enum IntelPredicate {
    INTEL_UNPREDICATED,
    INTEL_EACH,
    INTEL_ANYV,
    INTEL_ALLV,
    INTEL_ANY2H,
    INTEL_ALL2H,
    INTEL_ANY4H,
    INTEL_ALL4H,
    INTEL_ANY8H,
    INTEL_ALL8H,
    INTEL_ANY16H,
    INTEL_ALL16H,
    INTEL_ANY32H,
    INTEL_ALL32H,
} IntelPredicate;

typedef enum IntelInstFlag {
    INTEL_NO_MASK = 1 << 0,
    INTEL_INVERT = 1 << 1, /* the predicate */
    INTEL_SATURATE = 1 << 2,
    INTEL_WRITE_ACC = 1 << 3,
    INTEL_EOT = 1 << 4,
    INTEL_COMPACTED = 1 << 5,
    INTEL_UNSPLIT = 1 << 6, /* Gen9's send with one payload; without it, sends */
    INTEL_DESCRIPTOR_IN_A0 = 1 << 7,
    INTEL_EXTENDED_IN_A0 = 1 << 8, /* `extended_descriptor` says in which 32-bit word */
    INTEL_BRANCH_CONTROL = 1 << 9,
    INTEL_KEEP_THREAD = 1 << 10, /* {Atomic} */
    INTEL_SWITCH_THREAD = 1 << 11,
    INTEL_NO_DEPENDENCY_CLEAR = 1 << 12,
    INTEL_NO_DEPENDENCY_CHECK = 1 << 13,
    INTEL_SERIALIZE = 1 << 14, /* a send that fused EUs issue apart */
} IntelInstFlag;

typedef enum IntelTokenUse {
    INTEL_NO_TOKEN,
    INTEL_SETS_TOKEN,
    INTEL_AWAITS_SOURCES,
    INTEL_AWAITS_RESULT,
} IntelTokenUse;

/* A send has its address payload in src[0] and its data in src[1], each a GRF or null. */
typedef struct IntelInst {
    uint8_t
        op; /* IntelOp: iga64's mnemonic in capitals, as INTEL_ADD; Gen9's sends is INTEL_SEND */
    uint8_t function; /* of math (INTEL_MATH_INV...) and sync; a send's shared function */
    uint8_t lanes, first_lane;
    uint8_t predicate;                  /* IntelPredicate */
    uint8_t condition;                  /* IntelCondition */
    uint8_t flag;                       /* that both of those use: 0 to 3 */
    uint8_t distance, token, token_use; /* the software scoreboard */
    uint16_t flags;                     /* IntelInstFlag */
    IntelOperand dst, src[3];
    union {
        uint32_t upper_bits;
        struct {
            uint32_t descriptor, extended_descriptor; /* the latter without function and EOT */
        };
        struct {
            int32_t jip,
                uip; /* in bytes, from this instruction's start; for jmpi too, not for calla */
        };
    };
} IntelInst;

#define INTEL_MAX_INST_BYTES 16

/* Each returns the size in bytes, or 0 on failure. The encoder compacts only if the flag is set. */
unsigned intel_encode(const IntelChip *chip, const IntelInst *inst,
                      uint8_t bytes[INTEL_MAX_INST_BYTES]);
unsigned intel_decode(const IntelChip *chip, const uint8_t *bytes, size_t size, IntelInst *inst);

/* Compacts, whatever the flag, if it can. Like Intel's compiler it leaves sends and branches whole.
 */
unsigned intel_encode_shortest(const IntelChip *chip, const IntelInst *inst,
                               uint8_t bytes[INTEL_MAX_INST_BYTES]);

/* How many of `src` it has. A branch has one if it goes through a register. */
unsigned intel_source_count(const IntelInst *inst);

/* madm, math.invm and math.rsqtm, whose operands have a `macro`. The last two also write `flag`. */
static inline bool intel_is_math_macro(const IntelInst *inst)
{
    return inst->op == INTEL_MADM || (inst->op == INTEL_MATH && inst->function >= INTEL_MATH_INVM);
}

/* Whether, on Xe-LP, it finishes in its own time and so takes a token. */
static inline bool intel_is_out_of_order(const IntelInst *inst)
{
    return inst->op == INTEL_SEND || inst->op == INTEL_MATH;
}

static inline bool intel_is_branch(const IntelInst *inst)
{
    return intel_ops[inst->op].encoding == INTEL_ENCODING_BRANCH;
}

static inline bool intel_has_uip(const IntelInst *inst)
{
    return intel_ops[inst->op].properties & INTEL_OP_HAS_UIP;
}

static inline bool intel_is_null(const IntelOperand *operand)
{
    return operand->file == INTEL_ARF && operand->reg == INTEL_NULL;
}

#define INTEL_UNEVEN UINT8_MAX

/* How many elements each lane of a source is from the last, or INTEL_UNEVEN. */
unsigned intel_source_stride(const IntelOperand *source, unsigned lanes);

/* The source with the `vertical` and `horizontal` that Xe-LP's three-source form has for it. */
IntelOperand intel_ternary_region(IntelOperand source, unsigned index, unsigned lanes);

/* Null, or which of the hardware's rules on regions, types and messages the instruction breaks. */
const char *intel_validate(const IntelChip *chip, const IntelInst *inst);

/* In iga64's syntax, without a line end. A branch names labels L<offset>, from its own `offset`. */
void intel_print(Buffer *out, const IntelChip *chip, const IntelInst *inst, uint32_t offset);
