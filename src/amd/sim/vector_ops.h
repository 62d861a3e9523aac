/* What vector ALU instructions compute, on a bank of lanes at once and with no regard to registers,
 * masks, modifiers or poison: vector.c sees to those.
 *
 * A family's table has a row for each instruction:
 *
 *     OP(opcode, kind, result type, three source types, value)
 *     OP_FLAG(..., value, the lane's bit of the mask result)
 *     OP_CLAMP(..., value)      an exact integer, which saturates if the instruction says so
 *
 * The sources are `a`, `b` and `c`, and the LaneContext is `x`. */
#pragma once

#include "amd/sim/step.h"
#include "base/float_bits.h"
#include "sim/vectorise.h"

typedef enum VectorKind {
    KIND_UNKNOWN,
    KIND_MOVE, /* POISON_MOVES; the others compute */
    KIND_PLAIN,
    KIND_QUARTER_RATE,
    KIND_TRANSCENDENTAL,
} VectorKind;

typedef struct VectorSemantics {
    uint8_t kind;               /* VectorKind */
    uint8_t result, sources[3]; /* ValueType */
    bool can_saturate;
} VectorSemantics;

enum {
    RELATION_LESS = 1,
    RELATION_EQUAL = 2,
    RELATION_GREATER = 4,
    RELATION_UNORDERED = 8,
    RELATION_CLASS = 16,
};

typedef struct LaneContext {
    uint16_t op;
    uint8_t compared_type, relation; /* of a comparison */
    uint8_t signed_sources;          /* of a dot product */
    bool clamps;
    uint32_t mode, bank;
    uint64_t perturb_seed;
} LaneContext;

/* Source n has the slots 2n and, for its high word, 2n + 1. Results have three rows. */
enum {
    SLOT_VCC = 6,
    SLOT_COUNT,
    ROW_LOW = 0,
    ROW_HIGH,
    ROW_FLAG,
    ROW_COUNT
};

typedef void LaneFunction(const LaneContext *x, const Lanes *const *in, Lanes *restrict out);

/* Each gives its family's function, or null if the instruction is not in the family. */
LaneFunction *vector_integer_op(const LaneContext *context, VectorSemantics *semantics);
LaneFunction *vector_float_op(const LaneContext *context, VectorSemantics *semantics);
LaneFunction *vector_compare_op(LaneContext *context, VectorSemantics *semantics);

/* Obeys the mode's rounding for 16 and 64 bits. */
uint16_t round_to_half(double value, uint32_t mode);

/* How the tables' types look to their expressions. Halves are worked on as doubles. */
typedef uint32_t LaneNONE, LaneBIT, LaneU16, LaneU32, LanePAIR, LaneX16, LaneX32, LaneFB16,
    LaneFB32;
typedef int32_t LaneI16, LaneI32;
typedef uint64_t LaneU64, LaneX64, LaneFB64;
typedef int64_t LaneI64;
typedef float LaneF32;
typedef double LaneF16, LaneF64;

#define READ_NONE(n) 0
#define READ_U32(n) in[2 * (n)]->lane[lane]
#define READ_BIT READ_U32
#define READ_PAIR READ_U32
#define READ_X32 READ_U32
#define READ_FB32 READ_U32
#define READ_I32(n) (int32_t) READ_U32(n)
#define READ_U16(n) (uint16_t) READ_U32(n)
#define READ_X16 READ_U16
#define READ_FB16 READ_U16
#define READ_I16(n) (int16_t) READ_U32(n)
#define READ_U64(n) (READ_U32(n) | (uint64_t)in[2 * (n) + 1]->lane[lane] << 32)
#define READ_X64 READ_U64
#define READ_FB64 READ_U64
#define READ_I64(n) (int64_t) READ_U64(n)
#define READ_F16(n) half_from_bits(READ_U16(n))
#define READ_F32(n) float_from_bits(READ_U32(n))
#define READ_F64(n) double_from_bits(READ_U64(n))

#define BITS_U32(value) (uint32_t)(value)
#define BITS_I32 BITS_U32
#define BITS_U16 BITS_U32
#define BITS_I16 BITS_U32
#define BITS_FB16 BITS_U32
#define BITS_FB32 BITS_U32
#define BITS_U64(value) (uint64_t)(value)
#define BITS_FB64 BITS_U64
#define BITS_F16(value) round_to_half(value, x->mode)
#define BITS_F32(value) float_to_bits((float)(value))
#define BITS_F64(value) double_to_bits(value)

#define FOR_ALL_LANES(R, A, B, C, value, also)                 \
    for (unsigned lane = 0; lane < BANK_LANES; lane++) {       \
        Lane##A a = READ_##A(0);                               \
        Lane##B b = READ_##B(1);                               \
        Lane##C c = READ_##C(2);                               \
        (void)a, (void)b, (void)c;                             \
        uint64_t bits = BITS_##R(value);                       \
        out[ROW_LOW].lane[lane] = (uint32_t)bits;              \
        if (TYPE_##R == TYPE_U64 || TYPE_##R == TYPE_F64)      \
            out[ROW_HIGH].lane[lane] = (uint32_t)(bits >> 32); \
        also;                                                  \
    }

#define CASE_OP(id, kind, R, A, B, C, value)      \
    case AMD_##id:                                \
        FOR_ALL_LANES(R, A, B, C, value, (void)0) \
        break;
#define CASE_OP_FLAG(id, kind, R, A, B, C, value, flag)                     \
    case AMD_##id:                                                          \
        FOR_ALL_LANES(R, A, B, C, value, out[ROW_FLAG].lane[lane] = (flag)) \
        break;

#define SEMANTICS_ROW(id, kind, R, A, B, C, can_saturate) \
    [AMD_##id] = {KIND_##kind, TYPE_##R, {TYPE_##A, TYPE_##B, TYPE_##C}, can_saturate},
