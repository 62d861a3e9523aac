/* Which operands, modifiers and offsets each encoding can hold and the hardware accepts. */
#include "amd/isa/fields.h"

#define DPP_FLAGS (AMD_DPP16 | AMD_DPP8 | AMD_DPP_BOUND_CTRL | AMD_DPP_FETCH_INACTIVE)
#define CACHE_FLAGS (AMD_GLC | AMD_SLC | AMD_DLC)

static inline bool fits_scalar_registers(AmdOperand operand, unsigned dwords)
{
    if (dwords == 1)
        return operand <= AMD_EXEC_HI;
    if (operand & (dwords == 2 ? 1 : 3))
        return false;
    if (operand + dwords <= AMD_VCC)
        return true;
    if (operand == AMD_VCC || operand == AMD_NULL || operand == AMD_EXEC)
        return dwords == 2;
    return operand >= AMD_TTMP0 && operand + dwords <= AMD_NULL;
}

static inline bool fits_scalar_source(AmdOperand operand, AmdOperandInfo info)
{
    if (operand <= AMD_EXEC_HI)
        return fits_scalar_registers(operand, info.dwords);
    if (operand >= AMD_INLINE_FIRST_FLOAT && operand <= AMD_INLINE_LAST_FLOAT)
        return !info.is_half || info.is_float;
    return operand <= AMD_INLINE_LAST_INTEGER || operand == AMD_LITERAL ||
           (operand >= AMD_VCCZ && operand <= AMD_SCC) ||
           (operand >= AMD_SHARED_BASE && operand <= AMD_PRIVATE_LIMIT);
}

static inline bool fits_vgprs(AmdOperand operand, unsigned dwords)
{
    return operand >= AMD_VGPR0 && operand + dwords <= AMD_NO_OPERAND;
}

static bool fits_scalar(AmdOperand operand, const AmdOperandInfo *info)
{
    if (info->kind == AMD_KIND_ANY || info->kind == AMD_KIND_SCALAR)
        return fits_scalar_source(operand, *info);
    if (info->kind == AMD_KIND_SGPR || info->kind == AMD_KIND_MASK)
        return fits_scalar_registers(operand, info->dwords);
    return info->kind == AMD_KIND_LITERAL && operand == AMD_LITERAL;
}

static inline bool fits(AmdOperand operand, const AmdOperandInfo *info)
{
    if (operand == AMD_NO_OPERAND)
        return info->kind == AMD_KIND_NONE;
    if (operand < AMD_VGPR0)
        return fits_scalar(operand, info);
    return (info->kind == AMD_KIND_VGPR || info->kind == AMD_KIND_ANY) &&
           fits_vgprs(operand, info->dwords);
}

static inline bool operands_fit(const AmdInst *inst, const AmdOpInfo *info)
{
    return fits(inst->dst[0], &info->dst[0]) && fits(inst->dst[1], &info->dst[1]) &&
           fits(inst->src[0], &info->src[0]) && fits(inst->src[1], &info->src[1]) &&
           fits(inst->src[2], &info->src[2]) && inst->src[3] == AMD_NO_OPERAND;
}

static bool has_modifiers(const AmdInst *inst)
{
    return inst->omod | inst->neg | inst->abs | inst->opsel | inst->neg_hi | inst->opsel_hi;
}

static bool in_range(int32_t value, int32_t least, int32_t most)
{
    return value >= least && value <= most;
}

static bool is_exec(AmdOperand operand)
{
    return operand == AMD_EXEC || operand == AMD_EXEC_HI;
}

static bool scalar_is_legal(const AmdInst *inst, const AmdOpInfo *info)
{
    if (inst->flags || !operands_fit(inst, info) ||
        (amd_has(inst, AMD_OP_TIED) && inst->src[2] != inst->dst[0]))
        return false;
    if (info->properties & AMD_OP_BRANCH)
        return in_range(inst->immediate, INT16_MIN, INT16_MAX);
    if (!(info->properties & AMD_OP_IMMEDIATE))
        return true;
    if (inst->encoding == AMD_SOP1)
        return in_range(inst->immediate, 0, UINT8_MAX);
    if (inst->op == AMD_S_SET_GPR_IDX_ON || inst->op == AMD_S_SET_GPR_IDX_MODE)
        return in_range(inst->immediate, 0, 15);
    if (info->dst[0].kind && info->src[0].kind && inst->dst[0] != inst->src[0])
        return false;
    if (inst->op >= AMD_S_WAITCNT_VSCNT && inst->op <= AMD_S_WAITCNT_LGKMCNT &&
        inst->src[0] != AMD_NULL)
        return false;
    return in_range(inst->immediate, INT16_MIN, UINT16_MAX);
}

static bool smem_is_legal(const AmdInst *inst, const AmdOpInfo *info)
{
    if (!operands_fit(inst, info))
        return false;
    if (!info->dst[0].kind)
        return !inst->flags && !inst->immediate;
    int32_t reach = 1 << (field_width(SMEM_OFFSET) - 1);
    bool through_descriptor = info->src[0].dwords == 4;
    if ((inst->flags & AMD_NO_IMMEDIATE) && (inst->immediate || inst->src[1] == AMD_NULL))
        return false;
    return !(inst->flags & ~(AMD_GLC | AMD_DLC | AMD_NO_IMMEDIATE)) && inst->dst[0] <= AMD_NULL &&
           inst->src[0] != AMD_NULL &&
           in_range(inst->immediate, through_descriptor ? 0 : -reach, reach - 1);
}

/* LLVM's assembler counts an implied VCC apart from a vcc_lo that is spelt out. */
#define IMPLIED_VCC_DWORDS 2

/* The distinct scalar values that a VALU instruction, or a pair, reads. */
typedef struct ConstantBus {
    unsigned count;
    uint32_t values[7];
} ConstantBus;

static inline void read_on_bus(ConstantBus *bus, AmdOperand operand, unsigned dwords)
{
    if (operand >= AMD_VGPR0 || operand == AMD_NULL || amd_is_inline_constant(operand))
        return;
    uint32_t value = operand | dwords << 16;
    for (unsigned i = 0; i < bus->count; i++)
        if (bus->values[i] == value)
            return;
    bus->values[bus->count++] = value;
}

static inline void read_sources_on_bus(const AmdChip *chip, ConstantBus *bus, const AmdInst *inst)
{
    const AmdOpInfo *info = &amd_ops[inst->op];
    read_on_bus(bus, inst->src[0], info->src[0].dwords);
    read_on_bus(bus, inst->src[1], info->src[1].dwords);
    bool implies_vcc = inst->encoding == AMD_VOPD && inst->src[2] == AMD_VCC;
    read_on_bus(bus, inst->src[2],
                implies_vcc ? IMPLIED_VCC_DWORDS : amd_operand_dwords(chip, info->src[2]));
}

static bool constant_bus_suffices(const AmdChip *chip, const AmdInst *inst, const AmdOpInfo *info)
{
    unsigned limit = info->properties & AMD_OP_ONE_CONSTANT ? 1 : chip->constant_bus_reads;
    bool reads_vcc = info->properties & AMD_OP_READS_VCC;
    unsigned at_most = reads_vcc + (inst->src[0] < AMD_VGPR0) + (inst->src[1] < AMD_VGPR0) +
                       (inst->src[2] < AMD_VGPR0);
    if (LIKELY(at_most <= limit))
        return true;
    ConstantBus bus = {0};
    read_sources_on_bus(chip, &bus, inst);
    if (reads_vcc)
        read_on_bus(&bus, AMD_VCC, IMPLIED_VCC_DWORDS);
    return bus.count <= limit;
}

/* Clang lets a 64-bit multiply-add's result overlap a half of the addend that holds no value. */
static bool result_overlaps_source(const AmdChip *chip, const AmdInst *inst, const AmdOpInfo *info)
{
    bool multiplies = inst->op == AMD_V_MAD_U64_U32 || inst->op == AMD_V_MAD_I64_I32;
    if (multiplies && !amd_chip_has(chip, AMD_ERRATUM_WIDE_MAD_OVERLAP))
        return false;
    for (unsigned i = 0; i < (multiplies ? 2 : 3); i++)
        if (amd_ranges_overlap((AmdRange){inst->src[i], info->src[i].dwords},
                               (AmdRange){inst->dst[0], info->dst[0].dwords}))
            return true;
    return false;
}

static bool dpp_control_is_legal(const AmdChip *chip, int32_t control)
{
    if (control < AMD_DPP_ROW_SHL)
        return control >= 0;
    if (control < AMD_DPP_ROW_ROR + 16)
        return control & 15;
    if (chip->generation == AMD_GFX9)
        return control < AMD_DPP_ROW_MIRROR ? control % 4 == 0 : control <= AMD_DPP_ROW_BCAST31;
    return control == AMD_DPP_ROW_MIRROR || control == AMD_DPP_ROW_HALF_MIRROR ||
           in_range(control, AMD_DPP_ROW_SHARE, AMD_DPP_ROW_XMASK + 15);
}

static bool dpp_is_legal(const AmdChip *chip, const AmdInst *inst, const AmdOpInfo *info)
{
    if (!(info->properties & AMD_OP_DPP) || !amd_is_vgpr(inst->src[0]) ||
        (inst->src[1] < AMD_VGPR0 &&
         !(inst->encoding == AMD_VOP3 && amd_chip_has(chip, AMD_FEATURE_DPP_SCALAR_SOURCE))) ||
        has_literal(inst))
        return false;
    if (chip->generation == AMD_GFX9 && inst->encoding > AMD_VOP2)
        return false;
    if (inst->flags & AMD_DPP16)
        return !(inst->flags & AMD_DPP8) && dpp_control_is_legal(chip, inst->immediate);
    return (inst->flags & AMD_DPP8) && !(inst->flags & AMD_DPP_BOUND_CTRL) &&
           in_range(inst->immediate, 0, low_mask(field_width(DPP8_LANES)));
}

static unsigned sources_that_negate(const AmdOpInfo *info)
{
    return info->src[0].takes_neg_abs | info->src[1].takes_neg_abs << 1 |
           info->src[2].takes_neg_abs << 2;
}

static unsigned halves(const AmdOpInfo *info)
{
    return info->src[0].is_half | info->src[1].is_half << 1 | info->src[2].is_half << 2 |
           info->dst[0].is_half << OPSEL_RESULT;
}

/* On gfx9 only the instructions that it added take opsel, and they are numbered after the rest. */
static unsigned selectable_halves(const AmdChip *chip, const AmdOpInfo *info)
{
    bool is_older =
        chip->generation == AMD_GFX9 &&
        info->forms[AMD_GFX9].number < amd_ops[AMD_V_MAD_U32_U16].forms[AMD_GFX9].number;
    return is_older ? 0 : halves(info);
}

static bool vop3_modifiers_are_legal(const AmdChip *chip, const AmdInst *inst,
                                     const AmdOpInfo *info)
{
    /* The lane permutations use opsel for DPP's two flags. */
    bool permutes = inst->op == AMD_V_PERMLANE16_B32 || inst->op == AMD_V_PERMLANEX16_B32;
    return !((inst->neg | inst->abs) & ~sources_that_negate(info)) &&
           !(inst->opsel & ~(permutes ? 3 : selectable_halves(chip, info))) && !inst->neg_hi &&
           !inst->opsel_hi && inst->omod <= (info->properties & AMD_OP_OMOD ? 3 : 0) &&
           !(inst->abs && info->dst[1].kind);
}

static bool vop3p_modifiers_are_legal(const AmdInst *inst, const AmdOpInfo *info)
{
    unsigned used = inst->neg | inst->abs | inst->neg_hi | inst->opsel;
    bool takes_bytes =
        info->src[0].kind == AMD_KIND_ANY && !info->src[0].is_packed && !info->src[0].takes_neg_abs;
    if (takes_bytes && (inst->opsel || inst->opsel_hi != 7))
        return false;
    return !inst->omod && !(used >> source_count(info)) && inst->opsel_hi < 8 &&
           !(info->properties & AMD_OP_MIXED ? inst->neg_hi : inst->abs);
}

/* A short encoding names a half by the top bit of its VGPR's number. */
static bool short_halves_are_legal(const AmdInst *inst, const AmdOpInfo *info)
{
    unsigned selectable = 0;
    for (unsigned rest = halves(info); rest; rest &= rest - 1) {
        unsigned i = trailing_zeros(rest);
        AmdOperand operand = i == OPSEL_RESULT ? inst->dst[0] : inst->src[i];
        if (operand >= AMD_VGPR0 + SHORT_HIGH_HALF)
            return false;
        selectable |= (unsigned)amd_is_vgpr(operand) << i;
    }
    return !(inst->opsel & ~selectable);
}

static bool carries_are_vcc(const AmdInst *inst, const AmdOpInfo *info)
{
    return (!info->dst[1].kind || inst->dst[1] == AMD_VCC) &&
           (info->src[2].kind != AMD_KIND_MASK || inst->src[2] == AMD_VCC);
}

static bool sdwa_source_is_legal(const AmdInst *inst, AmdOperandInfo info, unsigned index)
{
    unsigned select = inst->sdwa.src_select[index];
    if (!info.kind)
        return !select;
    if (info.takes_neg_abs && (select & AMD_SELECT_SIGNED))
        return false;
    return (select & ~AMD_SELECT_SIGNED) <= AMD_SELECT_DWORD;
}

static bool sdwa_is_legal(const AmdInst *inst, const AmdOpInfo *info)
{
    AmdSdwa sdwa = inst->sdwa;
    bool has_clamp = inst->flags & AMD_CLAMP;
    if (inst->encoding > AMD_VOPC || !amd_has(inst, AMD_OP_DPP) || amd_has(inst, AMD_OP_TIED) ||
        (inst->flags & ~(AMD_SDWA | AMD_CLAMP)) || has_literal(inst) || inst->opsel ||
        inst->neg_hi || inst->opsel_hi || ((inst->neg | inst->abs) & ~sources_that_negate(info)) ||
        inst->omod > (inst->encoding == AMD_VOP2 && amd_has(inst, AMD_OP_OMOD) ? 3 : 0))
        return false;
    if (inst->encoding == AMD_VOPC
            ? sdwa.dst_select || sdwa.dst_unused || has_clamp
            : sdwa.dst_select > AMD_SELECT_DWORD || sdwa.dst_unused > AMD_UNUSED_PRESERVE)
        return false;
    return carries_are_vcc(inst, info) && sdwa_source_is_legal(inst, info->src[0], 0) &&
           sdwa_source_is_legal(inst, info->src[1], 1);
}

static bool short_form_is_legal(const AmdChip *chip, const AmdInst *inst, const AmdOpInfo *info)
{
    if (inst->src[short_second_source(info)] < AMD_VGPR0 || !carries_are_vcc(inst, info) ||
        (info->dst[0].kind == AMD_KIND_MASK && inst->dst[0] != AMD_VCC))
        return false;
    if (has_modifiers(inst) || inst->flags) {
        unsigned negatable = inst->flags & AMD_DPP16 ? sources_that_negate(info) & 3 : 0;
        if (((inst->neg | inst->abs) & ~negatable) || inst->omod || inst->neg_hi ||
            inst->opsel_hi || (inst->flags & AMD_CLAMP))
            return false;
    }
    if (chip->generation == AMD_GFX9)
        return !inst->opsel && constant_bus_suffices(chip, inst, info);
    /* If any operand is a half, so is the result or the first source. */
    return info->dst[0].is_half || info->src[0].is_half ? short_halves_are_legal(inst, info)
                                                        : !inst->opsel;
}

/* The hardware reads these lane numbers from a register or an inline constant only. */
static bool lane_is_literal(const AmdInst *inst)
{
    return (inst->op == AMD_V_READLANE_B32 || inst->op == AMD_V_WRITELANE_B32) &&
           inst->src[1] == AMD_LITERAL;
}

/* A lane number in M0 has a path of its own. */
static bool bus_is_free(const AmdInst *inst)
{
    return inst->op == AMD_V_WRITELANE_B32 && inst->src[1] == AMD_M0;
}

static bool valu_is_legal(const AmdChip *chip, const AmdInst *inst, const AmdOpInfo *info)
{
    uint32_t properties = info->properties;
    if (!operands_fit(inst, info) || (info->dst[0].kind == AMD_KIND_SGPR && inst->dst[0] >= AMD_M0))
        return false;
    if (UNLIKELY(inst->flags)) {
        if (inst->flags & AMD_SDWA)
            return sdwa_is_legal(inst, info) && constant_bus_suffices(chip, inst, info);
        if (inst->flags & ~(DPP_FLAGS | (properties & AMD_OP_CLAMP ? AMD_CLAMP : 0)))
            return false;
        if ((inst->flags & DPP_FLAGS) && !dpp_is_legal(chip, inst, info))
            return false;
    }
    if ((properties & AMD_OP_TIED) &&
        (inst->src[2] != inst->dst[0] || (inst->opsel >> 2 & 1) != inst->opsel >> OPSEL_RESULT))
        return false;
    if (inst->encoding != AMD_VOP3 && inst->encoding != AMD_VOP3P)
        return short_form_is_legal(chip, inst, info);
    if (!(bus_is_free(inst) || constant_bus_suffices(chip, inst, info)) || lane_is_literal(inst) ||
        ((properties & AMD_OP_RESULT_APART) && result_overlaps_source(chip, inst, info)) ||
        (info->src[2].kind == AMD_KIND_MASK && is_exec(inst->src[2])))
        return false;
    if (inst->encoding == AMD_VOP3P)
        return vop3p_modifiers_are_legal(inst, info);
    return !has_modifiers(inst) || vop3_modifiers_are_legal(chip, inst, info);
}

static bool is_dual_half(const AmdChip *chip, const AmdInst *inst, unsigned number_limit)
{
    return inst->encoding == AMD_VOPD && amd_dual_number(inst->op) < number_limit && !inst->flags &&
           valu_is_legal(chip, inst, &amd_ops[inst->op]);
}

static bool share_bank(AmdOperand x, AmdOperand y, unsigned banks)
{
    return amd_is_vgpr(x) && amd_is_vgpr(y) && x % banks == y % banks;
}

static bool pair_is_legal(const AmdChip *chip, const AmdInst *x, const AmdInst *y)
{
    if (share_bank(x->dst[0], y->dst[0], 2) || share_bank(x->src[0], y->src[0], 4) ||
        share_bank(x->src[1], y->src[1], 4) || share_bank(x->src[2], y->src[2], 2) ||
        !is_dual_half(chip, x, AMD_DUAL_X_NUMBERS) || !is_dual_half(chip, y, AMD_NOT_DUAL))
        return false;
    if (has_literal(x) && has_literal(y) && x->literal != y->literal)
        return false;
    ConstantBus bus = {0};
    read_sources_on_bus(chip, &bus, x);
    read_sources_on_bus(chip, &bus, y);
    return bus.count <= chip->constant_bus_reads;
}

static bool ds_is_legal(const AmdInst *inst, const AmdOpInfo *info)
{
    /* An instruction that only moves values between lanes has no GDS form. */
    bool permutes = inst->op == AMD_DS_PERMUTE_B32 || inst->op == AMD_DS_BPERMUTE_B32;
    return !(inst->flags & ~(permutes ? 0 : AMD_GDS)) && operands_fit(inst, info) &&
           in_range(inst->immediate, 0, UINT16_MAX);
}

static bool vmem_address_is_legal(const AmdInst *inst, const AmdOpInfo *info)
{
    unsigned dwords = amd_source_dwords(inst, 0);
    bool absent = inst->src[0] == AMD_NO_OPERAND;
    if (absent ? dwords && inst->encoding != AMD_SCRATCH
               : !dwords || !fits_vgprs(inst->src[0], dwords))
        return false;
    if (inst->encoding == AMD_MUBUF)
        return fits(inst->src[2], &info->src[2]) && fits(inst->src[3], &info->src[3]) &&
               inst->src[3] != AMD_LITERAL;
    /* "Off" is encoded as null. */
    return inst->src[3] == AMD_NO_OPERAND &&
           (inst->src[2] == AMD_NO_OPERAND || (fits(inst->src[2], &info->src[2]) &&
                                               inst->src[2] != AMD_NULL && !is_exec(inst->src[2])));
}

static bool vmem_is_legal(const AmdInst *inst, const AmdOpInfo *info)
{
    if (!info->src[0].kind)
        return !inst->flags && !inst->immediate && operands_fit(inst, info);
    bool is_buffer = inst->encoding == AMD_MUBUF;
    if (inst->flags & ~(CACHE_FLAGS | (is_buffer ? AMD_OFFEN | AMD_IDXEN : 0)))
        return false;
    if ((info->properties & AMD_OP_ATOMIC) && !(inst->flags & AMD_GLC)) {
        bool always_returns =
            inst->op == AMD_GLOBAL_ATOMIC_CSUB_U32 || inst->op == AMD_BUFFER_ATOMIC_CSUB_U32;
        if (inst->dst[0] != AMD_NO_OPERAND || always_returns)
            return false;
    } else if (!fits(inst->dst[0], &info->dst[0]) ||
               (is_buffer && (info->properties & AMD_OP_ATOMIC) && inst->dst[0] != inst->src[1])) {
        return false;
    }
    int32_t reach = 1 << field_width(MUBUF_OFFSET);
    bool is_signed = inst->encoding == AMD_GLOBAL || inst->encoding == AMD_SCRATCH;
    return inst->dst[1] == AMD_NO_OPERAND && fits(inst->src[1], &info->src[1]) &&
           vmem_address_is_legal(inst, info) &&
           in_range(inst->immediate, is_signed ? -reach : 0, reach - 1);
}

static bool has_encoding(const AmdChip *chip, const AmdInst *inst)
{
    AmdEncoding shortest = amd_shortest_encoding(chip, inst->op);
    return inst->encoding == shortest ||
           (inst->encoding == AMD_VOP3 && shortest >= AMD_VOP1 && shortest <= AMD_VOPC &&
            !amd_has(inst, AMD_OP_SHORT_ONLY));
}

/* A mask is an aligned pair, and a range of SGPRs ends before the special ones. */
static bool gfx9_has_operand(const AmdChip *chip, AmdOperand operand, AmdOperandInfo info)
{
    unsigned dwords = amd_operand_dwords(chip, info);
    if (operand > AMD_EXEC_HI)
        return true;
    return operand != AMD_NULL && fits_scalar_registers(operand, dwords) &&
           (dwords <= 2 || operand + dwords <= chip->sgprs || operand >= AMD_TTMP0);
}

static bool gfx9_can_express(const AmdChip *chip, const AmdInst *inst, const AmdOpInfo *info)
{
    for (unsigned i = 0; i < COUNT_OF(inst->src); i++)
        if (!gfx9_has_operand(chip, inst->src[i], info->src[i]) &&
            !(inst->encoding == AMD_SMEM && i == 1))
            return false;
    if (inst->op == AMD_V_CMP_CLASS_F16 && ((inst->neg | inst->abs) & 2))
        return false;
    if (inst->encoding == AMD_SCRATCH &&
        (inst->src[0] == AMD_NO_OPERAND) == (inst->src[2] == AMD_NO_OPERAND))
        return false;
    return gfx9_has_operand(chip, inst->dst[0], info->dst[0]) &&
           gfx9_has_operand(chip, inst->dst[1], info->dst[1]) &&
           !(inst->flags & (AMD_DLC | AMD_DPP8 | AMD_DPP_FETCH_INACTIVE)) &&
           !(inst->encoding >= AMD_VOP3 && has_literal(inst));
}

static bool gfx11_can_express(const AmdInst *inst)
{
    for (unsigned i = 0; i < COUNT_OF(inst->src); i++)
        if (inst->src[i] == AMD_VCCZ || inst->src[i] == AMD_EXECZ)
            return false;
    return !(inst->flags & (AMD_SDWA | AMD_NO_IMMEDIATE));
}

bool amd_is_legal(const AmdChip *chip, const AmdInst *inst)
{
    const AmdOpInfo *info = &amd_ops[inst->op];
    if (!amd_chip_has_op(chip, inst->op) ||
        !(chip->generation == AMD_GFX9 ? gfx9_can_express(chip, inst, info)
                                       : gfx11_can_express(inst)))
        return false;
    if (inst->encoding == AMD_VOPD)
        return chip->generation == AMD_GFX11 && gfx11_can_express(inst + 1) &&
               pair_is_legal(chip, inst, inst + 1);
    if (!has_encoding(chip, inst))
        return false;
    if (amd_is_valu(inst))
        return valu_is_legal(chip, inst, info);
    if (has_modifiers(inst))
        return false;
    if (amd_is_vmem(inst))
        return vmem_is_legal(inst, info);
    if (inst->encoding == AMD_DS)
        return ds_is_legal(inst, info);
    return inst->encoding == AMD_SMEM ? smem_is_legal(inst, info) : scalar_is_legal(inst, info);
}
