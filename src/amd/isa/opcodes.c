/* Expands opcodes.def into the tables, both from opcode to number and back. */
#include "amd/isa/opcodes.h"

/* clang-format off */
#define NONE {.kind = AMD_KIND_NONE}
#define MASK {.kind = AMD_KIND_MASK, .dwords = 1}
#define SGPRS(count) {.kind = AMD_KIND_SGPR, .dwords = count}
#define VGPRS(count) {.kind = AMD_KIND_VGPR, .dwords = count}
#define SOURCE(...) {.kind = AMD_KIND_ANY, .dwords = __VA_ARGS__}
#define S32 SGPRS(1)
#define S64 SGPRS(2)
#define S128 SGPRS(4)
#define S256 SGPRS(8)
#define S512 SGPRS(16)
#define C32 {.kind = AMD_KIND_SCALAR, .dwords = 1}
#define C64 {.kind = AMD_KIND_SCALAR, .dwords = 2}
#define CF16 {.kind = AMD_KIND_SCALAR, .dwords = 1, .is_half = true, .is_float = true}
#define V16 {.kind = AMD_KIND_VGPR, .dwords = 1, .is_half = true}
#define V32 VGPRS(1)
#define V64 VGPRS(2)
#define V96 VGPRS(3)
#define V128 VGPRS(4)
#define V256 VGPRS(8)
#define K16 {.kind = AMD_KIND_LITERAL, .dwords = 1, .is_half = true, .is_float = true}
#define K32 {.kind = AMD_KIND_LITERAL, .dwords = 1, .is_float = true}
#define B16 SOURCE(1, .is_half = true)
#define B32 SOURCE(1)
#define B64 SOURCE(2)
#define X16 SOURCE(1, .is_half = true, .takes_neg_abs = true)
#define X32 SOURCE(1, .takes_neg_abs = true)
#define F16 SOURCE(1, .is_half = true, .is_float = true, .takes_neg_abs = true)
#define F32 SOURCE(1, .is_float = true, .takes_neg_abs = true)
#define F64 SOURCE(2, .is_float = true, .takes_neg_abs = true)
#define PB16 SOURCE(1, .is_packed = true)
#define PF16 SOURCE(1, .is_packed = true, .is_float = true, .takes_neg_abs = true)
#define BRACED(...) {__VA_ARGS__}
/* clang-format on */

/* The table's short names for the properties. */
enum {
    READS_SCC = AMD_OP_READS_SCC,
    WRITES_SCC = AMD_OP_WRITES_SCC,
    READS_EXEC = AMD_OP_READS_EXEC,
    WRITES_EXEC = AMD_OP_WRITES_EXEC,
    READS_VCC = AMD_OP_READS_VCC,
    READS_M0 = AMD_OP_READS_M0,
    READS_RESULT = AMD_OP_READS_RESULT,
    TIED = AMD_OP_TIED,
    RESULT_APART = AMD_OP_RESULT_APART,
    RELATIVE = AMD_OP_RELATIVE,
    TRANSCENDENTAL = AMD_OP_TRANSCENDENTAL,
    LOAD = AMD_OP_LOAD,
    STORE = AMD_OP_STORE,
    ATOMIC = AMD_OP_ATOMIC,
    TWO_OFFSETS = AMD_OP_TWO_OFFSETS,
    BRANCH = AMD_OP_BRANCH,
    IMMEDIATE = AMD_OP_IMMEDIATE,
    SHORT_ONLY = AMD_OP_SHORT_ONLY,
    CLAMP = AMD_OP_CLAMP,
    OMOD = AMD_OP_OMOD,
    DPP = AMD_OP_DPP,
    MIXED = AMD_OP_MIXED,
    ONE_CONSTANT = AMD_OP_ONE_CONSTANT,
    SIGNED = AMD_OP_SIGNED,
    WRITES_M0 = AMD_OP_WRITES_M0,
};

/* No encoding's own numbers span more than this. */
#define NUMBER_SPAN 512
#define RIVAL 128 /* beyond VOP3P's field, where the rivals are */

/* A cell becomes (whether it is there, whether it is respelt, mnemonic, encoding, number, feature),
 * and CELL hands that to a macro, after the row's opcode and encoding. */
#define KEEP(...) __VA_ARGS__
#define DROP(...)
#define AT(number) (KEEP, DROP, "", OWN_ENCODING, number, 0)
#define IF(feature, number) (KEEP, DROP, "", OWN_ENCODING, number, AMD_FEATURE_##feature)
#define AS(name, encoding, number) (KEEP, KEEP, name, AMD_##encoding, number, 0)
#define NO (DROP, DROP, "", AMD_ENCODING_COUNT, 0, 0)
#define OWN_ENCODING (AMD_ENCODING_COUNT + 1)
#define ENCODING(row, cell) ((int)(cell) == OWN_ENCODING ? (int)(row) : (int)(cell))
#define UNWRAP(...) __VA_ARGS__
#define APPLY(macro, ...) macro(__VA_ARGS__)
#define CELL(macro, generation, op, encoding, cell) \
    APPLY(macro, generation, op, encoding, UNWRAP cell)
#define CELLS(macro, op, encoding, gfx11, gfx9) \
    CELL(macro, AMD_GFX11, op, encoding, gfx11) CELL(macro, AMD_GFX9, op, encoding, gfx9)

#define FORM(generation, op, own, if_there, if_respelt, name, encoding, number, needs) \
    [generation] = {number, ENCODING(own, encoding), needs},
#define NUMBERED(generation, op, own, if_there, if_respelt, name, encoding, number, needs) \
    if_there([generation][ENCODING(own, encoding)][(number) % NUMBER_SPAN] = (op), )
#define RESPELT(generation, op, own, if_there, if_respelt, name, ...) \
    if_respelt(case (op)*AMD_GENERATION_COUNT + (generation) : return name;)

/* clang-format off */
const AmdOpInfo amd_ops[AMD_OP_COUNT] = {
#define OP(id, name, encoding, gfx11, gfx9, results, sources, properties, twin)                 \
    [AMD_##id] = {properties, AMD_##twin, {CELLS(FORM, AMD_##id, AMD_##encoding, gfx11, gfx9)}, \
                  AMD_##encoding, BRACED results, BRACED sources, name},
#define DUAL(...)
#include "amd/isa/opcodes.def"
};
/* clang-format on */

static const uint16_t numbered[AMD_GENERATION_COUNT][AMD_ENCODING_COUNT][NUMBER_SPAN] = {
#define OP(id, name, encoding, gfx11, gfx9, ...) \
    CELLS(NUMBERED, AMD_##id, AMD_##encoding, gfx11, gfx9)
#define DUAL(id, gfx11) [AMD_GFX11][AMD_VOPD][gfx11] = AMD_##id,
#include "amd/isa/opcodes.def"
};

AmdOp amd_op_numbered(const AmdChip *chip, AmdEncoding encoding, unsigned number)
{
    const uint16_t *ops = numbered[chip->generation][encoding];
    AmdOp op = ops[number % NUMBER_SPAN];
    if (encoding == AMD_VOP3P && !amd_chip_has_op(chip, op))
        op = ops[(RIVAL + number) % NUMBER_SPAN];
    return amd_chip_has_op(chip, op) ? op : AMD_NO_OP;
}

const char *amd_mnemonic(const AmdChip *chip, AmdOp op)
{
    switch (op * AMD_GENERATION_COUNT + chip->generation) {
#define OP(id, name, encoding, gfx11, gfx9, ...) \
    CELLS(RESPELT, AMD_##id, AMD_##encoding, gfx11, gfx9)
#define DUAL(...)
#include "amd/isa/opcodes.def"
    default:
        return amd_ops[op].name;
    }
}

unsigned amd_dual_number(AmdOp op)
{
    switch (op) {
#define OP(...)
#define DUAL(id, gfx11) \
    case AMD_##id:      \
        return gfx11;
#include "amd/isa/opcodes.def"
    default:
        return AMD_NOT_DUAL;
    }
}
