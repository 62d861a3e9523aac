/* The Intel opcodes, and what the table in opcodes.def says of each. */
#pragma once

#include "intel/isa/chip.h"

typedef enum IntelOp {
    INTEL_NO_OP,
#define OP(id, ...) INTEL_##id,
#include "intel/isa/opcodes.def"
    INTEL_OP_COUNT
} IntelOp;

typedef enum IntelEncoding {
    INTEL_ENCODING_BARE,
    INTEL_ENCODING_WAIT, /* a source and no result */
    INTEL_ENCODING_ALU,
    INTEL_ENCODING_TERNARY,
    INTEL_ENCODING_SEND,
    INTEL_ENCODING_BRANCH, /* to `jip`, or through src[0] if it has one. A call has a dst */
} IntelEncoding;

typedef enum IntelOpProperty {
    INTEL_OP_INTEGER = 1 << 0,
    INTEL_OP_FLOAT = 1 << 1,
    INTEL_OP_WORDS = 1 << 2,         /* works on 32 bits only */
    INTEL_OP_LOGIC = 1 << 3,         /* `neg` inverts the bits */
    INTEL_OP_PLAIN_SOURCES = 1 << 4, /* takes neither `neg` nor `abs` */
    INTEL_OP_READS_ACC = 1 << 5,
    INTEL_OP_WRITES_ACC = 1 << 6, /* may, even without INTEL_WRITE_ACC */
    INTEL_OP_HAS_UIP = 1 << 7,
    INTEL_OP_UNCLAMPED = 1 << 8, /* takes no INTEL_SATURATE */
} IntelOpProperty;

#define INTEL_NO_NUMBER 0xff

typedef struct IntelOpInfo {
    char name[8];
    uint8_t encoding; /* IntelEncoding */
    uint8_t sources;  /* at most, for math */
    uint8_t number[INTEL_GENERATION_COUNT];
    uint16_t properties; /* IntelOpProperty */
} IntelOpInfo;

extern const IntelOpInfo intel_ops[INTEL_OP_COUNT];

/* The values of an instruction's `function` are the hardware's. */
typedef enum IntelMathFunction {
    INTEL_MATH_INV = 1,
    INTEL_MATH_LOG,
    INTEL_MATH_EXP,
    INTEL_MATH_SQT,
    INTEL_MATH_RSQT,
    INTEL_MATH_SIN,
    INTEL_MATH_COS,
    INTEL_MATH_FDIV = 9,
    INTEL_MATH_POW,
    INTEL_MATH_IDIV, /* the quotient, then the remainder in the next register */
    INTEL_MATH_IQOT,
    INTEL_MATH_IREM,
    INTEL_MATH_INVM,
    INTEL_MATH_RSQTM,
} IntelMathFunction;

typedef enum IntelSyncFunction {
    INTEL_SYNC_NOP,
    INTEL_SYNC_ALLRD = 2, /* these two await the tokens of an immediate mask, or all for null */
    INTEL_SYNC_ALLWR,
    INTEL_SYNC_BAR = 14,
    INTEL_SYNC_HOST,
} IntelSyncFunction;

typedef enum IntelSharedFunction {
    INTEL_SFID_NULL,
    INTEL_SFID_SAMPLER = 2,
    INTEL_SFID_GATEWAY,
    INTEL_SFID_DC2,
    INTEL_SFID_RENDER,
    INTEL_SFID_URB,
    INTEL_SFID_SPAWNER,
    INTEL_SFID_VME,
    INTEL_SFID_CONSTANT,
    INTEL_SFID_DC0,
    INTEL_SFID_PIXEL,
    INTEL_SFID_DC1,
    INTEL_SFID_CRE,
} IntelSharedFunction;
