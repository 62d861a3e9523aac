/* Where each field of a 128-bit instruction lies, for the encoder and the decoder alike. A field is
 * a list of bit ranges, least significant first, and is empty where a generation lacks it. Callers
 * name the generation with a constant, so that each access compiles to a few shifts. */
#pragma once

#include "intel/isa/inst.h"

typedef struct InstBits {
    uint64_t words[2];
} InstBits;

typedef struct BitRange {
    uint8_t low, count; /* never across the two words */
} BitRange;

#define FIELD_RANGES 5

/* clang-format off */
#define BITS(high, low) {low, (high) - (low) + 1}
#define BIT(at) {at, 1}
#define ABSENT {0, 0}

/* FIELD(name, Gen9, Xe-LP). Each operand's fields are in the order of OperandField. */
#define INTEL_FIELDS(FIELD)                                                                      \
    FIELD(OPCODE,           (BITS(6, 0)),      (BITS(6, 0)))                                     \
    FIELD(ALIGN16,          (BIT(8)),          (ABSENT))                                         \
    FIELD(SCOREBOARD,       (ABSENT),          (BITS(15, 8)))                                    \
    FIELD(LANES,            (BITS(23, 21)),    (BITS(18, 16)))                                   \
    FIELD(FIRST_LANE,       (BITS(13, 11)),    (BITS(21, 19)))                                   \
    FIELD(FLAG,             (BITS(33, 32)),    (BITS(23, 22)))                                   \
    FIELD(PREDICATE,        (BITS(19, 16)),    (BITS(27, 24)))                                   \
    FIELD(FUNCTION,         (BITS(27, 24)),    (BITS(95, 92))) /* or the condition */            \
    FIELD(INVERT,           (BIT(20)),         (BIT(28)))                                        \
    FIELD(COMPACTED,        (BIT(29)),         (BIT(29)))                                        \
    FIELD(NO_MASK,          (BIT(34)),         (BIT(31)))                                        \
    FIELD(SATURATE,         (BIT(31)),         (BIT(34)))                                        \
    FIELD(OPTION,           (BIT(28)),         (BIT(33))) /* see option_flag() */                \
    FIELD(KEEP_THREAD,      (BIT(14)),         (BIT(32)))                                        \
    FIELD(SWITCH_THREAD,    (BIT(15)),         (ABSENT))                                         \
    FIELD(NO_CLEAR,         (BIT(9)),          (ABSENT))                                         \
    FIELD(NO_CHECK,         (BIT(10)),         (ABSENT))                                         \
    FIELD(IMMEDIATE,        (BITS(127, 96)),   (BITS(127, 96))) /* or the JIP */                 \
    FIELD(SECOND_IMMEDIATE, (BITS(95, 64)),    (BITS(95, 64))) /* or the UIP */                  \
                                                                                                 \
    FIELD(DST_IS_GRF,       (BIT(35)),         (BIT(50)))                                        \
    FIELD(DST_IS_IMMEDIATE, (ABSENT),          (ABSENT))                                         \
    FIELD(DST_TYPE,         (BITS(40, 37)),    (BITS(39, 36)))                                   \
    FIELD(DST_REG,          (BITS(60, 53)),    (BITS(63, 56)))                                   \
    FIELD(DST_BYTE,         (BITS(52, 48)),    (BITS(55, 51)))                                   \
    FIELD(DST_HORIZONTAL,   (BITS(62, 61)),    (BITS(49, 48)))                                   \
    FIELD(DST_VERTICAL,     (ABSENT),          (ABSENT))                                         \
    FIELD(DST_MODIFIERS,    (ABSENT),          (ABSENT))                                         \
    FIELD(DST_WIDTH,        (ABSENT),          (ABSENT))                                         \
    FIELD(DST_IS_INDIRECT,  (BIT(63)),         (BIT(35)))                                        \
    FIELD(DST_ADDRESS,      (BITS(60, 57)),    (BITS(63, 60)))                                   \
    FIELD(DST_OFFSET,       (BITS(56, 48), BIT(47)), (BITS(59, 50)))                             \
                                                                                                 \
    FIELD(SRC0_IS_GRF,      (BIT(41)),         (BIT(66)))                                        \
    FIELD(SRC0_IS_IMMEDIATE, (BIT(42)),        (BIT(46)))                                        \
    FIELD(SRC0_TYPE,        (BITS(46, 43)),    (BITS(43, 40)))                                   \
    FIELD(SRC0_REG,         (BITS(76, 69)),    (BITS(79, 72)))                                   \
    FIELD(SRC0_BYTE,        (BITS(68, 64)),    (BITS(71, 67)))                                   \
    FIELD(SRC0_HORIZONTAL,  (BITS(81, 80)),    (BITS(65, 64)))                                   \
    FIELD(SRC0_VERTICAL,    (BITS(88, 85)),    (BITS(87, 84)))                                   \
    FIELD(SRC0_MODIFIERS,   (BITS(78, 77)),    (BITS(45, 44)))                                   \
    FIELD(SRC0_WIDTH,       (BITS(84, 82)),    (BITS(83, 81)))                                   \
    FIELD(SRC0_IS_INDIRECT, (BIT(79)),         (BIT(80)))                                        \
    FIELD(SRC0_ADDRESS,     (BITS(76, 73)),    (BITS(79, 76)))                                   \
    FIELD(SRC0_OFFSET,      (BITS(72, 64), BIT(95)), (BITS(75, 66)))                             \
                                                                                                 \
    FIELD(SRC1_IS_GRF,      (BIT(89)),         (BIT(98)))                                        \
    FIELD(SRC1_IS_IMMEDIATE, (BIT(90)),        (BIT(47)))                                        \
    FIELD(SRC1_TYPE,        (BITS(94, 91)),    (BITS(91, 88)))                                   \
    FIELD(SRC1_REG,         (BITS(108, 101)),  (BITS(111, 104)))                                 \
    FIELD(SRC1_BYTE,        (BITS(100, 96)),   (BITS(103, 99)))                                  \
    FIELD(SRC1_HORIZONTAL,  (BITS(113, 112)),  (BITS(97, 96)))                                   \
    FIELD(SRC1_VERTICAL,    (BITS(120, 117)),  (BITS(119, 116)))                                 \
    FIELD(SRC1_MODIFIERS,   (BITS(110, 109)),  (BITS(121, 120)))                                 \
    FIELD(SRC1_WIDTH,       (BITS(116, 114)),  (BITS(115, 113)))                                 \
    FIELD(SRC1_IS_INDIRECT, (BIT(111)),        (BIT(112)))                                       \
    FIELD(SRC1_ADDRESS,     (BITS(108, 105)),  (BITS(111, 108)))                                 \
    FIELD(SRC1_OFFSET,      (BITS(104, 96), BIT(121)), (BITS(107, 98)))                          \
                                                                                                 \
    /* Three sources. Gen9's are Align16: four channels, with swizzles and a write mask. */      \
    FIELD(TERNARY_IS_FLOAT, (ABSENT),          (BIT(39)))                                        \
    FIELD(TERNARY_IS_GRF,   (ABSENT),          (BIT(50)))                                        \
    FIELD(TERNARY_TYPE,     (BITS(48, 46)),    (BITS(38, 36)))                                   \
    FIELD(TERNARY_REG,      (BITS(63, 56)),    (BITS(63, 56)))                                   \
    FIELD(TERNARY_BYTE,     (BITS(55, 53)),    (BITS(55, 54))) /* in fours, and in eights */     \
    FIELD(TERNARY_SPACED,   (ABSENT),          (BIT(48)))                                        \
    FIELD(TERNARY_CHANNELS, (BITS(52, 49)),    (ABSENT))                                         \
                                                                                                 \
    FIELD(A_IS_GRF,         (ABSENT),          (BIT(66)))                                        \
    FIELD(A_IS_IMMEDIATE,   (ABSENT),          (BIT(46)))                                        \
    FIELD(A_TYPE,           (BITS(45, 43)),    (BITS(42, 40)))                                   \
    FIELD(A_REG,            (BITS(83, 76)),    (BITS(79, 72)))                                   \
    FIELD(A_BYTE,           (BIT(84), BITS(75, 73)), (BITS(71, 67))) /* Gen9's in twos */        \
    FIELD(A_HORIZONTAL,     (ABSENT),          (BITS(65, 64)))                                   \
    FIELD(A_VERTICAL,       (ABSENT),          (BIT(35), BIT(43)))                               \
    FIELD(A_MODIFIERS,      (BITS(38, 37)),    (BITS(45, 44)))                                   \
    FIELD(A_SWIZZLE,        (BITS(72, 65)),    (ABSENT))                                         \
    FIELD(A_REPLICATE,      (BIT(64)),         (ABSENT))                                         \
    FIELD(A_VALUE,          (ABSENT),          (BITS(79, 64)))                                   \
                                                                                                 \
    FIELD(B_IS_GRF,         (ABSENT),          (BIT(98)))                                        \
    FIELD(B_IS_IMMEDIATE,   (ABSENT),          (ABSENT))                                         \
    FIELD(B_TYPE,           (BIT(36)),         (BITS(90, 88))) /* Gen9's: is it a half? */       \
    FIELD(B_REG,            (BITS(104, 97)),   (BITS(111, 104)))                                 \
    FIELD(B_BYTE,           (BIT(105), BITS(96, 94)), (BITS(103, 99)))                           \
    FIELD(B_HORIZONTAL,     (ABSENT),          (BITS(97, 96)))                                   \
    FIELD(B_VERTICAL,       (ABSENT),          (BIT(83), BIT(91)))                               \
    FIELD(B_MODIFIERS,      (BITS(40, 39)),    (BITS(87, 86)))                                   \
    FIELD(B_SWIZZLE,        (BITS(93, 86)),    (ABSENT))                                         \
    FIELD(B_REPLICATE,      (BIT(85)),         (ABSENT))                                         \
    FIELD(B_VALUE,          (ABSENT),          (ABSENT))                                         \
                                                                                                 \
    FIELD(C_IS_GRF,         (ABSENT),          (BIT(114)))                                       \
    FIELD(C_IS_IMMEDIATE,   (ABSENT),          (BIT(47)))                                        \
    FIELD(C_TYPE,           (BIT(35)),         (BITS(82, 80)))                                   \
    FIELD(C_REG,            (BITS(125, 118)),  (BITS(127, 120)))                                 \
    FIELD(C_BYTE,           (BIT(126), BITS(117, 115)), (BITS(119, 115)))                        \
    FIELD(C_HORIZONTAL,     (ABSENT),          (BITS(113, 112)))                                 \
    FIELD(C_VERTICAL,       (ABSENT),          (ABSENT))                                         \
    FIELD(C_MODIFIERS,      (BITS(42, 41)),    (BITS(85, 84)))                                   \
    FIELD(C_SWIZZLE,        (BITS(114, 107)),  (ABSENT))                                         \
    FIELD(C_REPLICATE,      (BIT(106)),        (ABSENT))                                         \
    FIELD(C_VALUE,          (ABSENT),          (BITS(127, 112)))                                 \
                                                                                                 \
    /* Sends. Gen9's are those of sends, as its plain send has ordinary operands. */             \
    FIELD(EOT,              (BIT(127)),        (BIT(34)))                                        \
    FIELD(DATA_IS_GRF,      (BIT(36)),         (BIT(98)))                                        \
    FIELD(DATA_REG,         (BITS(51, 44)),    (BITS(111, 104)))                                 \
    FIELD(DESCRIPTOR_IN_A0, (BIT(77)),         (BIT(48)))                                        \
    FIELD(EXTENDED_IN_A0,   (BIT(61)),         (BIT(49)))                                        \
    FIELD(EXTENDED_WORD,    (BITS(82, 80)),    (BITS(42, 40)))                                   \
    FIELD(DESCRIPTOR,       (BITS(126, 96)),                                                     \
          (BITS(91, 81), BITS(121, 113), BITS(55, 51), BITS(71, 67), BITS(123, 122)))            \
    FIELD(DATA_LENGTH,      (BITS(67, 64)),    (BITS(103, 99)))                                  \
    FIELD(EXTENDED_REST,    (BITS(95, 80)), /* from bit 16, and from bit 11 */                   \
          (BITS(47, 35), BITS(65, 64), BITS(97, 96), BITS(127, 124)))                            \
    FIELD(UNSPLIT_EXTENDED, (BITS(67, 64), BITS(83, 80), BITS(88, 85), BITS(94, 91)), (ABSENT))
/* clang-format on */

typedef enum Field {
#define NAME(name, gen9, xe_lp) FIELD_##name,
    INTEL_FIELDS(NAME)
#undef NAME
    FIELD_COUNT
} Field;

/* Added to an operand's first field. */
typedef enum OperandField {
    IS_GRF,
    IS_IMMEDIATE,
    TYPE,
    REG,
    BYTE,
    HORIZONTAL,
    VERTICAL,
    MODIFIERS, /* abs, then neg */
    WIDTH,
    IS_INDIRECT,
    ADDRESS,
    OFFSET,
    SWIZZLE = WIDTH, /* these are a three-source instruction's */
    REPLICATE,
    VALUE,
} OperandField;

static const BitRange field_ranges[FIELD_COUNT][INTEL_GENERATION_COUNT][FIELD_RANGES] = {
#define LIST(...) __VA_ARGS__
#define RANGES(name, gen9, xe_lp) {{LIST gen9}, {LIST xe_lp}},
    INTEL_FIELDS(RANGES)
#undef RANGES
#undef LIST
};

/* With a sanitizer's checks in every copy, the encoder would take minutes to compile. */
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define UNROLLED _Pragma("GCC unroll 16")
#define SPECIALISED static inline __attribute__((always_inline))
#else
#define UNROLLED
#define SPECIALISED static inline
#endif

SPECIALISED uint64_t gather_bits(const InstBits *bits, const BitRange *ranges, unsigned count)
{
    uint64_t value = 0;
    unsigned shift = 0;
    UNROLLED
    for (unsigned i = 0; i < count; i++) {
        BitRange range = ranges[i];
        value |= (bits->words[range.low / 64] >> range.low % 64 & low_mask(range.count)) << shift;
        shift += range.count;
    }
    return value;
}

/* The ranges must be clear. Returns what is left of the value. */
SPECIALISED uint64_t scatter_bits(InstBits *bits, const BitRange *ranges, unsigned count,
                                  uint64_t value)
{
    UNROLLED
    for (unsigned i = 0; i < count; i++) {
        BitRange range = ranges[i];
        bits->words[range.low / 64] |= (value & low_mask(range.count)) << range.low % 64;
        value >>= range.count;
    }
    return value;
}

SPECIALISED uint32_t field_of(const InstBits *bits, IntelGeneration generation, unsigned field)
{
    return (uint32_t)gather_bits(bits, field_ranges[field][generation], FIELD_RANGES);
}

/* The flag of an instruction that FIELD_OPTION holds. */
static inline unsigned option_flag(IntelGeneration generation, IntelEncoding encoding)
{
    if (encoding == INTEL_ENCODING_SEND)
        return generation == INTEL_GEN9 ? 0 : INTEL_SERIALIZE;
    return encoding == INTEL_ENCODING_BRANCH ? INTEL_BRANCH_CONTROL : INTEL_WRITE_ACC;
}

#define GEN9_SENDS 51
#define PER_ROW_ADDRESS_CODE 15
#define NO_TYPE_CODE 0xff

/* How the scoreboard's byte says what a token is for. */
enum {
    SCOREBOARD_RESULT = 0x20,
    SCOREBOARD_SOURCES = 0x30,
    SCOREBOARD_SET = 0x40,
    SCOREBOARD_BOTH = 0x80, /* a distance too */
};

/* Align16 swizzles. A double takes two channels. */
enum {
    SWIZZLE_XYZW = 0xe4,
    SWIZZLE_XYXY = 0x44,
    SWIZZLE_ZWZW = 0xee,
};

typedef enum TypeCoding {
    OF_REGISTER,
    OF_IMMEDIATE,
    OF_TERNARY,
    TYPE_CODING_COUNT
} TypeCoding;

#define NO NO_TYPE_CODE
static const uint8_t type_codes[INTEL_GENERATION_COUNT][TYPE_CODING_COUNT][INTEL_TYPE_COUNT] = {
    /* ud, d, uw, w, ub, b, uq, q, f, hf, df, uv, v, vf */
    {{0, 1, 2, 3, 4, 5, 8, 9, 7, 10, 6, NO, NO, NO},
     {0, 1, 2, 3, NO, NO, 8, 9, 7, 11, 10, 4, 6, 5},
     {2, 1, NO, NO, NO, NO, NO, NO, 0, 4, 3, NO, NO, NO}},
    {{2, 6, 1, 5, 0, 4, NO, NO, 10, 9, NO, NO, NO, NO},
     {2, 6, 1, 5, NO, NO, NO, NO, 10, 9, NO, 0, 4, 8},
     {2, 6, 1, 5, 0, 4, NO, NO, 10, 9, NO, NO, NO, NO}},
};
#undef NO

/* INTEL_TYPE_COUNT if there is none. */
static inline IntelType type_with_code(IntelGeneration generation, TypeCoding coding, unsigned code)
{
    unsigned type = 0;
    while (type < INTEL_TYPE_COUNT && type_codes[generation][coding][type] != code)
        type++;
    return (IntelType)type;
}

/* The 64-bit form. Not every instruction has one. */
bool intel_compact_bits(IntelGeneration generation, bool is_ternary, InstBits bits, uint64_t *word);
InstBits intel_expand_bits(IntelGeneration generation, bool is_ternary, uint64_t word);
