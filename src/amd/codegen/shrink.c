/* Chooses each ALU instruction's shortest form. Candidates are built freely and kept only if
 * amd_is_legal() accepts them, so the encodings' rules are not repeated here. */
#include "amd/codegen/code.h"

/* Keeps `candidate` in its opcode's own encoding, with its sources exchanged if it must be. */
static bool try_short(const AmdChip *chip, AmdInst *inst, AmdInst candidate)
{
    const AmdOpInfo *info = &amd_ops[candidate.op];
    if (!amd_is_vgpr(candidate.src[1]) && info->twin != AMD_NO_OP)
        amd_exchange_sources(&candidate);
    candidate.encoding = amd_shortest_encoding(chip, candidate.op);
    if (!amd_is_legal(chip, &candidate))
        return false;
    *inst = candidate;
    return true;
}

static AmdInst as_op(AmdInst inst, AmdOp op)
{
    inst.op = op;
    return inst;
}

typedef struct MultiplyAddForms {
    uint16_t general, tied, constant_addend, constant_factor;
} MultiplyAddForms;

static const MultiplyAddForms multiply_adds[] = {
    {AMD_V_FMA_F32, AMD_V_FMAC_F32, AMD_V_FMAAK_F32, AMD_V_FMAMK_F32},
    {AMD_V_FMA_F16, AMD_V_FMAC_F16, AMD_V_FMAAK_F16, AMD_V_FMAMK_F16},
    {AMD_V_MAD_F32, AMD_V_MAC_F32, AMD_V_MADAK_F32, AMD_V_MADMK_F32},
};

static void shrink_multiply_add(const AmdChip *chip, AmdInst *inst, MultiplyAddForms forms,
                                bool tie)
{
    if (tie && inst->src[2] == inst->dst[0] && try_short(chip, inst, as_op(*inst, forms.tied)))
        return;
    if (inst->src[2] == AMD_LITERAL) {
        try_short(chip, inst, as_op(*inst, forms.constant_addend));
    } else if (inst->src[0] == AMD_LITERAL || inst->src[1] == AMD_LITERAL) {
        AmdInst candidate = *inst;
        if (candidate.src[1] != AMD_LITERAL)
            amd_exchange_sources(&candidate);
        try_short(chip, inst, as_op(candidate, forms.constant_factor));
    }
}

static uint32_t reverse_bits(uint32_t bits)
{
    bits = (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
    bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
    bits = (bits & 0x0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f);
    return __builtin_bswap32(bits);
}

/* Makes a move of a literal into `op` of an inline constant, if `value` is one. */
static bool try_inline(AmdInst *inst, AmdOp op, uint32_t value)
{
    AmdOperand constant = amd_inline_constant(value, 32, false);
    if (constant == AMD_LITERAL)
        return false;
    inst->op = op;
    inst->src[0] = constant;
    return true;
}

static void shrink_vector(const AmdChip *chip, AmdInst *inst, bool tie_multiply_add)
{
    for (size_t i = 0; i < COUNT_OF(multiply_adds); i++) {
        if (inst->op == multiply_adds[i].general) {
            shrink_multiply_add(chip, inst, multiply_adds[i], tie_multiply_add);
            return;
        }
    }
    if (inst->op == AMD_V_MOV_B32 && inst->src[0] == AMD_LITERAL &&
        !try_inline(inst, AMD_V_BFREV_B32, reverse_bits(inst->literal)))
        try_inline(inst, AMD_V_NOT_B32, ~inst->literal);
    if (amd_shortest_encoding(chip, inst->op) != AMD_VOP3)
        try_short(chip, inst, *inst);
}

/* Moves the literal into the 16-bit field of `op`, which reads `source` beside it. */
static bool try_sopk(AmdInst *inst, AmdOp op, AmdOperand source)
{
    AmdInst candidate = amd_inst(op);
    bool is_signed = amd_has(&candidate, AMD_OP_SIGNED);
    candidate.immediate = is_signed ? (int16_t)inst->literal : (uint16_t)inst->literal;
    if ((uint32_t)candidate.immediate != inst->literal)
        return false;
    candidate.dst[0] = inst->dst[0];
    candidate.src[0] = source;
    *inst = candidate;
    return true;
}

/* The twelve 32-bit comparisons stand in one order in both encodings: signed, then unsigned. */
static void shrink_scalar_compare(AmdInst *inst)
{
    enum {
        TO_UNSIGNED = AMD_S_CMP_EQ_U32 - AMD_S_CMP_EQ_I32
    };
    unsigned place = inst->op - AMD_S_CMP_EQ_I32;
    bool tests_equality = place % TO_UNSIGNED <= AMD_S_CMP_LG_I32 - AMD_S_CMP_EQ_I32;
    if (!try_sopk(inst, AMD_S_CMPK_EQ_I32 + place, inst->src[0]) && tests_equality)
        try_sopk(inst, AMD_S_CMPK_EQ_I32 + (place + TO_UNSIGNED) % (2 * TO_UNSIGNED), inst->src[0]);
}

/* For an instruction that has a literal. */
static void shrink_scalar(AmdInst *inst)
{
    if (inst->op == AMD_S_MOV_B32) {
        if (!try_sopk(inst, AMD_S_MOVK_I32, AMD_NO_OPERAND))
            try_inline(inst, AMD_S_BREV_B32, reverse_bits(inst->literal));
        return;
    }
    bool compares = inst->op >= AMD_S_CMP_EQ_I32 && inst->op <= AMD_S_CMP_LE_U32;
    if (!compares && inst->op != AMD_S_ADD_I32 && inst->op != AMD_S_MUL_I32)
        return;
    if (inst->src[0] == AMD_LITERAL)
        amd_exchange_sources(inst);
    if (!amd_is_scalar_register(inst->src[0]))
        return;
    if (compares)
        shrink_scalar_compare(inst);
    else if (inst->dst[0] == inst->src[0])
        try_sopk(inst, inst->op == AMD_S_ADD_I32 ? AMD_S_ADDK_I32 : AMD_S_MULK_I32, inst->src[0]);
}

void amd_shrink(AmdCode *code, bool tie_multiply_add)
{
    ARRAY_FOREACH (AmdCodeList, block, &code->blocks) {
        ARRAY_FOREACH (AmdCodeInst, item, block) {
            AmdInst *inst = &item->inst;
            if (inst->encoding == AMD_VOP3)
                shrink_vector(code->chip, inst, tie_multiply_add);
            else if (amd_is_salu(inst) &&
                     (inst->src[0] == AMD_LITERAL || inst->src[1] == AMD_LITERAL))
                shrink_scalar(inst);
        }
    }
}
