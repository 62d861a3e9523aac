/* What follows from an instruction and the table, whatever the bits that encode it. */
#include "amd/isa/inst.h"

AmdInst amd_inst(AmdOp op)
{
    const AmdOpInfo *info = &amd_ops[op];
    AmdInst inst = {.op = op,
                    .encoding = info->encoding,
                    .dst = {AMD_NO_OPERAND, info->dst[1].kind ? AMD_NULL : AMD_NO_OPERAND},
                    .src = {AMD_NO_OPERAND, AMD_NO_OPERAND, AMD_NO_OPERAND, AMD_NO_OPERAND}};
    if (info->encoding == AMD_SMEM && info->src[1].kind)
        inst.src[1] = AMD_NULL;
    if (op >= AMD_S_WAITCNT_VSCNT && op <= AMD_S_WAITCNT_LGKMCNT)
        inst.src[0] = AMD_NULL;
    if (info->encoding == AMD_VOP3P && !(info->properties & AMD_OP_MIXED))
        inst.opsel_hi = 7;
    return inst;
}

#define LARGEST_INLINE_INTEGER 64
#define LEAST_INLINE_INTEGER (-16)
#define INLINE_FLOAT_COUNT (AMD_INLINE_LAST_FLOAT - AMD_INLINE_FIRST_FLOAT + 1)

/* 0.5, 1, 2 and 4 with both signs, and 1 / 2 pi; by the operand's bits / 32. */
static const uint64_t inline_floats[3][INLINE_FLOAT_COUNT] = {
    {0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118},
    {0x3f000000, 0xbf000000, 0x3f800000, 0xbf800000, 0x40000000, 0xc0000000, 0x40800000, 0xc0800000,
     0x3e22f983},
    {0x3fe0000000000000, 0xbfe0000000000000, 0x3ff0000000000000, 0xbff0000000000000,
     0x4000000000000000, 0xc000000000000000, 0x4010000000000000, 0xc010000000000000,
     0x3fc45f306dc9c882},
};

AmdOperand amd_inline_constant(uint64_t bits, unsigned operand_bits, bool is_float)
{
    bits &= low_mask(operand_bits);
    int64_t value = sign_extend(bits, operand_bits);
    if (value >= LEAST_INLINE_INTEGER && value <= LARGEST_INLINE_INTEGER)
        return AMD_INLINE_ZERO + (value < 0 ? LARGEST_INLINE_INTEGER - value : value);
    if (operand_bits == 16 && !is_float)
        return AMD_LITERAL;
    for (unsigned i = 0; i < INLINE_FLOAT_COUNT; i++)
        if (inline_floats[operand_bits / 32][i] == bits)
            return AMD_INLINE_FIRST_FLOAT + i;
    return AMD_LITERAL;
}

uint64_t amd_inline_value(AmdOperand operand, unsigned operand_bits, bool is_float)
{
    if (operand >= AMD_INLINE_FIRST_FLOAT) {
        /* A 16-bit integer gets the low half of the 32-bit float. */
        unsigned row = operand_bits == 16 && !is_float ? 1 : operand_bits / 32;
        return inline_floats[row][operand - AMD_INLINE_FIRST_FLOAT] & low_mask(operand_bits);
    }
    int64_t value = operand - AMD_INLINE_ZERO;
    if (value > LARGEST_INLINE_INTEGER)
        value = LARGEST_INLINE_INTEGER - value;
    return (uint64_t)value & low_mask(operand_bits);
}

static uint8_t exchange_low_bits(uint8_t bits)
{
    return (bits & ~3) | (bits & 1) << 1 | (bits >> 1 & 1);
}

void amd_exchange_sources(AmdInst *inst)
{
    inst->op = amd_ops[inst->op].twin;
    SWAP(AmdOperand, inst->src[0], inst->src[1]);
    inst->neg = exchange_low_bits(inst->neg);
    inst->abs = exchange_low_bits(inst->abs);
    inst->opsel = exchange_low_bits(inst->opsel);
    inst->neg_hi = exchange_low_bits(inst->neg_hi);
    inst->opsel_hi = exchange_low_bits(inst->opsel_hi);
}

static bool is_register(AmdOperand operand)
{
    return amd_is_vgpr(operand) || amd_is_scalar_register(operand) || operand == AMD_SCC;
}

static bool ignores_exec(const AmdInst *inst)
{
    return inst->op == AMD_V_READLANE_B32 || inst->op == AMD_V_WRITELANE_B32;
}

void amd_accesses(const AmdChip *chip, const AmdInst *inst, AmdAccesses *accesses)
{
    const AmdOpInfo *info = &amd_ops[inst->op];
    uint32_t properties = info->properties;
    uint16_t mask_dwords = amd_mask_dwords(chip);
    AmdRange *read = accesses->reads, *write = accesses->writes;

    for (unsigned i = 0; i < COUNT_OF(inst->src); i++)
        if (is_register(inst->src[i]))
            *read++ = (AmdRange){inst->src[i], info->src[i].kind == AMD_KIND_MASK
                                                   ? mask_dwords
                                                   : amd_source_dwords(inst, i)};
    for (unsigned i = 0; i < COUNT_OF(inst->dst); i++)
        if (is_register(inst->dst[i]))
            *write++ = (AmdRange){inst->dst[i], amd_operand_dwords(chip, info->dst[i])};
    bool preserves = (inst->flags & AMD_SDWA) && inst->sdwa.dst_unused == AMD_UNUSED_PRESERVE;
    if (((properties & AMD_OP_READS_RESULT) || preserves) && write != accesses->writes)
        *read++ = accesses->writes[0];
    if (inst->op == AMD_V_SWAP_B32 || inst->op == AMD_V_SWAP_B16)
        *write++ = accesses->reads[0];

    if (properties & AMD_OP_READS_VCC)
        *read++ = (AmdRange){AMD_VCC, mask_dwords};
    if (properties & AMD_OP_READS_M0)
        *read++ = (AmdRange){AMD_M0, 1};
    if (properties & AMD_OP_WRITES_M0)
        *write++ = (AmdRange){AMD_M0, 1};
    if ((properties & AMD_OP_READS_EXEC) || (inst->encoding >= AMD_VOP1 && !ignores_exec(inst)))
        *read++ = (AmdRange){AMD_EXEC, mask_dwords};
    if (properties & AMD_OP_WRITES_EXEC)
        *write++ = (AmdRange){AMD_EXEC, MAX(mask_dwords, info->dst[0].dwords)};
    if (properties & AMD_OP_READS_SCC)
        *read++ = (AmdRange){AMD_SCC, 1};
    if (properties & AMD_OP_WRITES_SCC)
        *write++ = (AmdRange){AMD_SCC, 1};
    accesses->read_count = read - accesses->reads;
    accesses->write_count = write - accesses->writes;
}

/* Where each count lies in s_waitcnt's immediate. The bits of `vm` from the fifth on lie apart. */
typedef struct WaitLayout {
    uint8_t vm_shift, vm_high_shift, exp_shift, lgkm_shift;
    AmdWaitCounts highest;
} WaitLayout;

static const WaitLayout wait_layouts[AMD_GENERATION_COUNT] = {
    [AMD_GFX11] = {10, 14, 0, 4, {63, 7, 63}}, [AMD_GFX9] = {0, 14, 4, 8, {63, 7, 15}}};

AmdWaitCounts amd_no_wait(const AmdChip *chip)
{
    return wait_layouts[chip->generation].highest;
}

uint16_t amd_pack_waitcnt(const AmdChip *chip, AmdWaitCounts counts)
{
    const WaitLayout *layout = &wait_layouts[chip->generation];
    return counts.vm % 16 << layout->vm_shift | counts.vm / 16 << layout->vm_high_shift |
           counts.exp << layout->exp_shift | counts.lgkm << layout->lgkm_shift;
}

AmdWaitCounts amd_unpack_waitcnt(const AmdChip *chip, uint32_t immediate)
{
    const WaitLayout *layout = &wait_layouts[chip->generation];
    unsigned vm = (immediate >> layout->vm_shift) % 16 + (immediate >> layout->vm_high_shift) * 16;
    return (AmdWaitCounts){vm & layout->highest.vm,
                           immediate >> layout->exp_shift & layout->highest.exp,
                           immediate >> layout->lgkm_shift & layout->highest.lgkm};
}
