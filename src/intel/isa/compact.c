/* The 64-bit form of an instruction. Each of its pieces is either some bits of the 128-bit form as
 * they are, or an index into one of the hardware's tables of common values for those bits. */
#include "intel/isa/fields.h"

static const uint64_t gen9_controls[] = {
    0x2,    0x4000, 0x4001, 0x4002, 0x4003,  0x4004,  0x4005,  0x4007,  0x4008,  0x4009, 0x400d,
    0x6000, 0x6001, 0x6002, 0x6003, 0x6004,  0x6005,  0x6007,  0x6009,  0x600d,  0x6010, 0x6100,
    0x8000, 0x8002, 0x8004, 0x8100, 0x16000, 0x16010, 0x18000, 0x18100, 0x28000, 0x28100};
static const uint64_t gen9_types[] = {0x40001, 0x40040, 0x40041, 0x400c1, 0x4015d, 0x405dd, 0x40741,
                                      0x40745, 0x4075d, 0x41041, 0x43040, 0x43041, 0x45145, 0x47144,
                                      0x47145, 0x5c75d, 0x5d71d, 0x5d75c, 0x5d75d, 0x5f75c, 0x40c,
                                      0x4005d, 0x40145, 0x41040, 0x45144, 0x47104, 0x49209, 0x5775d,
                                      0x5f75d, 0x4f34c, 0x49248, 0x4b248};
static const uint64_t gen9_bytes[] = {
    0x0,    0x1,    0x8,    0xf,    0x10,   0x80,   0x100,  0x180,  0x200,  0x210,  0x280,
    0x1000, 0x1001, 0x1081, 0x1082, 0x1083, 0x1084, 0x1087, 0x1088, 0x108e, 0x108f, 0x1180,
    0x11e8, 0x2000, 0x2180, 0x3000, 0x3c87, 0x4000, 0x5000, 0x6000, 0x7000, 0x701c};
static const uint64_t gen9_regions[] = {0x0,   0x2,   0x10,  0x12,  0x18,  0x20,  0x28,  0x48,
                                        0x50,  0x70,  0x78,  0x300, 0x302, 0x308, 0x310, 0x312,
                                        0x320, 0x328, 0x338, 0x340, 0x342, 0x348, 0x350, 0x360,
                                        0x368, 0x370, 0x371, 0x378, 0x468, 0x469, 0x46a, 0x588};
static const uint64_t gen9_ternary_controls[] = {0x806001, 0x6001, 0x8001, 0x8021};
static const uint64_t gen9_ternary_sources[] = {0x7272720f000, 0x7272720f002, 0x7272720f008,
                                                0x7272720f020};
static const uint64_t xe_controls[] = {
    0x4,     0x3,     0x2000,  0x2004,  0x2003,  0x80004, 0x24,    0xa0004,
    0x0,     0x10004, 0x13,    0x60004, 0x20004, 0x22004, 0x40004, 0x104,
    0xa0003, 0x184,   0x2001,  0x144,   0x1c4,   0x82004, 0x23,    0x33,
    0xa2004, 0x80003, 0x22000, 0x10003, 0xa0084, 0x20003, 0x8003,  0x2024};
static const uint64_t xe_types[] = {0xd6954, 0x6954,  0x2b54,  0x56d54, 0xd4954, 0xd2954, 0x54d54,
                                    0x800,   0xd0954, 0x2eccc, 0xb68cc, 0x52d54, 0x96844, 0x50d54,
                                    0x36ccc, 0x16c44, 0x7154,  0x2cccc, 0x822,   0x2844,  0x26c2a,
                                    0xec22,  0x97044, 0x694c,  0x8c8cc, 0x6854,  0x2ec4c, 0x2822,
                                    0x6834,  0x6814,  0x68d4,  0x2954};
static const uint64_t xe_bytes[] = {0x0,   0x4000, 0x1000, 0x3000, 0x80,  0x2000, 0x5000, 0x8,
                                    0x100, 0x6000, 0x7000, 0x200,  0x4,   0x300,  0x280,  0x180,
                                    0x380, 0x1c,   0x10,   0xc,    0x18,  0x14,   0x2,    0x140,
                                    0x40,  0x84,   0x5c,   0x42,   0x18c, 0x20,   0x60,   0x6300};
static const uint64_t xe_first_regions[] = {0x464, 0x0,   0x466, 0x465, 0x2,   0x200, 0x240, 0x340,
                                            0x224, 0x300, 0x226, 0x344, 0x467, 0x100, 0x1,   0xf10};
static const uint64_t xe_second_regions[] = {0x119, 0x0,  0x919, 0x800, 0x519, 0x8d0, 0x80,  0x89,
                                             0x889, 0xd0, 0xd1,  0xc0,  0xd19, 0x400, 0xc00, 0x8d1};
static const uint64_t xe_ternary_controls[] = {
    0x4a540004, 0x4a540003, 0x48540003, 0x4a542003, 0x48542003, 0x48540013, 0x4a540013, 0x48542013,
    0x4a542013, 0x4a542004, 0x48540004, 0x4a550004, 0x4a540024, 0x48542004, 0x4a542000, 0x4a550003,
    0x48542033, 0x48542023, 0x4a542033, 0x4a542023, 0x48540023, 0x48540033, 0x4a540023, 0x4a540033,
    0x48550004, 0x4a552004, 0x4a542024, 0x4a442000, 0x48540024, 0x4a550024, 0x4a542002, 0x48550003};
static const uint64_t xe_ternary_sources[] = {
    0x12c300, 0x12c242, 0x16c343, 0x12c343, 0x160143, 0x16c34b, 0x14c343, 0x10c300,
    0x16c300, 0x16cb43, 0x16e343, 0x160100, 0x10c343, 0x12e300, 0x12e343, 0x12c34b,
    0x120143, 0x12c308, 0x120100, 0x16e300, 0x12cb00, 0x14c300, 0x12cb43, 0x16cb4b,
    0x14c34b, 0x16e34b, 0x162143, 0x160943, 0x16c308, 0x16cb00, 0x120943, 0x14cb43};
static const uint64_t xe_ternary_bytes[] = {
    0x0,     0x20000, 0x180,   0xa0000, 0x80380, 0x60000, 0x40000, 0x2000,
    0x1000,  0xc0000, 0x80000, 0xe0000, 0x6000,  0x80,    0x4000,  0x3000,
    0x5000,  0x7000,  0x100,   0x200,   0x300,   0x280,   0x380,   0xc0380,
    0x20100, 0x20180, 0x40180, 0x80300, 0x80280, 0x60080, 0xa0380, 0x40080};

#define PIECE_RANGES 9
#define LAYOUT_PIECES 7

typedef struct Piece {
    BitRange place; /* in the 64-bit form */
    const uint64_t *table;
    BitRange ranges[PIECE_RANGES];
} Piece;

typedef struct Layout {
    Piece pieces[LAYOUT_PIECES];
    Piece second_source[2]; /* where an immediate goes instead, its low bits first */
} Layout;

/* clang-format off */
static const Layout gen9_plain = {
    {{BITS(6, 0), NULL, {BITS(6, 0)}},
     {BITS(12, 8), gen9_controls, {BIT(8), BIT(34), BITS(10, 9), BITS(23, 12), BITS(33, 31)}},
     {BITS(17, 13), gen9_types, {BITS(46, 35), BITS(94, 89), BITS(63, 61)}},
     {BITS(22, 18), gen9_bytes, {BITS(52, 48), BITS(68, 64), BITS(100, 96)}},
     {BITS(27, 23), NULL, {BIT(28), BITS(27, 24)}},
     {BITS(34, 30), gen9_regions, {BITS(88, 77)}},
     {BITS(55, 40), NULL, {BITS(60, 53), BITS(76, 69)}}},
    {{BITS(63, 56), NULL, {BITS(108, 101)}},
     {BITS(39, 35), gen9_regions, {BITS(120, 109)}}}};

static const Layout gen9_ternary = {.pieces =
    {{BITS(6, 0), NULL, {BITS(6, 0)}},
     {BITS(9, 8), gen9_ternary_controls, {BITS(28, 8), BITS(36, 32)}},
     {BITS(11, 10), gen9_ternary_sources, {BITS(55, 37), BITS(72, 65), BITS(93, 86),
                                           BITS(114, 107), BITS(84, 83), BITS(105, 104),
                                           BITS(126, 125)}},
     {BITS(18, 12), NULL, {BITS(62, 56)}},
     {BIT(28), NULL, {BIT(64)}},
     {BITS(63, 31), NULL, {BIT(31), BIT(85), BIT(106), BITS(75, 73), BITS(96, 94), BITS(117, 115),
                           BITS(82, 76), BITS(103, 97), BITS(124, 118)}}}};

static const Layout xe_plain = {
    {{BITS(6, 0), NULL, {BITS(6, 0)}},
     {BITS(23, 8), NULL, {BITS(15, 8), BITS(63, 56)}},
     {BITS(28, 24), xe_controls, {BITS(28, 16), BITS(34, 31), BITS(95, 92)}},
     {BITS(34, 30), xe_types, {BITS(43, 35), BITS(50, 46), BIT(66), BITS(91, 88), BIT(98)}},
     {BITS(39, 35), xe_bytes, {BITS(55, 51), BITS(71, 67), BITS(103, 99)}},
     {BITS(47, 40), NULL, {BITS(79, 72)}},
     {BITS(51, 48), xe_first_regions, {BITS(45, 44), BITS(65, 64), BITS(87, 80)}}},
    {{BITS(55, 52), xe_second_regions, {BITS(97, 96), BITS(121, 112)}},
     {BITS(63, 56), NULL, {BITS(111, 104)}}}};

static const Layout xe_ternary = {.pieces =
    {{BITS(6, 0), NULL, {BITS(6, 0)}},
     {BITS(23, 8), NULL, {BITS(15, 8), BITS(63, 56)}},
     {BITS(28, 24), xe_ternary_controls, {BITS(28, 16), BITS(34, 31), BITS(42, 36), BIT(48),
                                          BIT(50), BITS(82, 80), BITS(90, 88), BITS(95, 92)}},
     {BITS(34, 30), xe_ternary_sources, {BIT(35), BITS(47, 43), BITS(66, 64), BITS(87, 83),
                                         BIT(91), BITS(98, 96), BITS(114, 112)}},
     {BITS(39, 35), xe_ternary_bytes, {BITS(55, 51), BITS(71, 67), BITS(103, 99), BITS(119, 115)}},
     {BITS(63, 40), NULL, {BITS(79, 72), BITS(127, 120), BITS(111, 104)}}}};
/* clang-format on */

/* The type of the instruction's immediate, or INTEL_TYPE_COUNT if it has none. */
SPECIALISED IntelType immediate_type(IntelGeneration generation, const InstBits *bits)
{
    if (field_of(bits, generation, FIELD_SRC0_IS_IMMEDIATE))
        return type_with_code(generation, OF_IMMEDIATE,
                              field_of(bits, generation, FIELD_SRC0_TYPE));
    if (field_of(bits, generation, FIELD_SRC1_IS_IMMEDIATE))
        return type_with_code(generation, OF_IMMEDIATE,
                              field_of(bits, generation, FIELD_SRC1_TYPE));
    return INTEL_TYPE_COUNT;
}

/* Gen9 keeps 13 bits with their sign. Xe-LP keeps 12, and which they are goes by the type. */
static uint32_t shorten_immediate(IntelGeneration generation, IntelType type, uint32_t value)
{
    if (generation == INTEL_GEN9)
        return value & 0x1fff;
    return type == INTEL_F || type == INTEL_HF ? value >> 20 : value & 0xfff;
}

static uint32_t lengthen_immediate(IntelGeneration generation, IntelType type, uint32_t value)
{
    if (generation == INTEL_GEN9)
        return (uint32_t)sign_extend(value, 13);
    if (type == INTEL_D || type == INTEL_W)
        value = (uint32_t)sign_extend(value, 12);
    else if (type == INTEL_F || type == INTEL_HF)
        value <<= type == INTEL_F ? 20 : 4;
    return intel_is_short(type) ? (value & UINT16_MAX) * 0x10001 : value;
}

/* Moves a piece out of `bits` and into `word`. A table's entry may differ in `ignored` bits. */
SPECIALISED bool take_piece(const Piece *piece, InstBits *bits, const InstBits *ignored,
                            uint64_t *word)
{
    uint64_t value = gather_bits(bits, piece->ranges, PIECE_RANGES);
    InstBits taken = {{0}};
    scatter_bits(&taken, piece->ranges, PIECE_RANGES, UINT64_MAX);
    bits->words[0] &= ~taken.words[0];
    bits->words[1] &= ~taken.words[1];
    if (piece->table) {
        uint64_t wanted = value, matters = ~gather_bits(ignored, piece->ranges, PIECE_RANGES);
        for (value = 0; (piece->table[value] & matters) != wanted;)
            if (++value >> piece->place.count)
                return false;
    }
    *word |= value << piece->place.low;
    return true;
}

SPECIALISED bool compact(IntelGeneration generation, const Layout *layout, InstBits bits,
                         uint64_t *word)
{
    const Piece *second = layout->second_source;
    IntelType type = second->place.count ? immediate_type(generation, &bits) : INTEL_TYPE_COUNT;
    InstBits ignored = {{0}}, result = {{0}};
    scatter_bits(&result, field_ranges[FIELD_COMPACTED][generation], 1, 1);
    if (type != INTEL_TYPE_COUNT) {
        uint32_t value = field_of(&bits, generation, FIELD_IMMEDIATE);
        uint32_t shortened = shorten_immediate(generation, type, value);
        if (intel_type_bytes(type) == 8 || lengthen_immediate(generation, type, shortened) != value)
            return false;
        scatter_bits(&result, (const BitRange[]){second[0].place, second[1].place}, 2, shortened);
        ignored.words[1] = ~(uint64_t)UINT32_MAX;
        bits.words[1] &= UINT32_MAX;
    }
    *word = result.words[0];
    UNROLLED
    for (unsigned i = 0; i < LAYOUT_PIECES; i++)
        if (!take_piece(&layout->pieces[i], &bits, &ignored, word))
            return false;
    if (type == INTEL_TYPE_COUNT && !(take_piece(&second[0], &bits, &ignored, word) &&
                                      take_piece(&second[1], &bits, &ignored, word)))
        return false;
    return !(bits.words[0] | bits.words[1]);
}

bool intel_compact_bits(IntelGeneration generation, bool is_ternary, InstBits bits, uint64_t *word)
{
    if (generation == INTEL_GEN9)
        return is_ternary ? compact(INTEL_GEN9, &gen9_ternary, bits, word)
                          : compact(INTEL_GEN9, &gen9_plain, bits, word);
    return is_ternary ? compact(INTEL_XE_LP, &xe_ternary, bits, word)
                      : compact(INTEL_XE_LP, &xe_plain, bits, word);
}

SPECIALISED void expand_piece(const Piece *piece, uint64_t word, InstBits *bits)
{
    uint64_t value = word >> piece->place.low & low_mask(piece->place.count);
    scatter_bits(bits, piece->ranges, PIECE_RANGES, piece->table ? piece->table[value] : value);
}

SPECIALISED void expand(IntelGeneration generation, const Layout *layout, uint64_t word,
                        InstBits *bits)
{
    const Piece *second = layout->second_source;
    *bits = (InstBits){{0}};
    UNROLLED
    for (unsigned i = 0; i < LAYOUT_PIECES; i++)
        expand_piece(&layout->pieces[i], word, bits);
    IntelType type = second->place.count ? immediate_type(generation, bits) : INTEL_TYPE_COUNT;
    if (type == INTEL_TYPE_COUNT) {
        expand_piece(&second[0], word, bits);
        expand_piece(&second[1], word, bits);
        return;
    }
    uint32_t shortened = (uint32_t)gather_bits(
        &(InstBits){{word}}, (const BitRange[]){second[0].place, second[1].place}, 2);
    bits->words[1] &= UINT32_MAX;
    bits->words[1] |= (uint64_t)lengthen_immediate(generation, type, shortened) << 32;
}

InstBits intel_expand_bits(IntelGeneration generation, bool is_ternary, uint64_t word)
{
    InstBits bits;
    if (generation == INTEL_GEN9 && is_ternary)
        expand(INTEL_GEN9, &gen9_ternary, word, &bits);
    else if (generation == INTEL_GEN9)
        expand(INTEL_GEN9, &gen9_plain, word, &bits);
    else if (is_ternary)
        expand(INTEL_XE_LP, &xe_ternary, word, &bits);
    else
        expand(INTEL_XE_LP, &xe_plain, word, &bits);
    return bits;
}
