/* Instructions as text that llvm-mc assembles to the same words, spelt as llvm-objdump would
 * wherever that says enough. */
#include "amd/isa/fields.h"

typedef struct Printer {
    Buffer *out;
    const AmdChip *chip;
    const AmdInst *inst;
    const AmdOpInfo *info;
    bool has_operand;
} Printer;

static void begin_operand(Printer *printer)
{
    buffer_puts(printer->out, printer->has_operand ? ", " : " ");
    printer->has_operand = true;
}

static void print_range(Buffer *out, const char *file, unsigned first, unsigned dwords)
{
    if (dwords == 1)
        buffer_printf(out, "%s%u", file, first);
    else
        buffer_printf(out, "%s[%u:%u]", file, first, first + dwords - 1);
}

static const char *special_name(AmdOperand operand, unsigned dwords)
{
    static const char apertures[][18] = {"src_shared_base", "src_shared_limit", "src_private_base",
                                         "src_private_limit"};
    static const char floats[][11] = {"0.5",  "-0.5", "1.0",  "-1.0",      "2.0",
                                      "-2.0", "4.0",  "-4.0", "0.15915494"};
    switch (operand) {
    case AMD_VCC:
        return dwords == 1 ? "vcc_lo" : "vcc";
    case AMD_VCC_HI:
        return "vcc_hi";
    case AMD_NULL:
        return "null";
    case AMD_M0:
        return "m0";
    case AMD_EXEC:
        return dwords == 1 ? "exec_lo" : "exec";
    case AMD_EXEC_HI:
        return "exec_hi";
    case AMD_VCCZ:
        return "src_vccz";
    case AMD_EXECZ:
        return "src_execz";
    case AMD_SCC:
        return "src_scc";
    case AMD_NO_OPERAND:
        return "off";
    default:
        if (operand == AMD_INLINE_LAST_FLOAT && dwords == 2)
            return "0.15915494309189532";
        if (operand >= AMD_INLINE_FIRST_FLOAT && operand <= AMD_INLINE_LAST_FLOAT)
            return floats[operand - AMD_INLINE_FIRST_FLOAT];
        if (operand >= AMD_SHARED_BASE && operand <= AMD_PRIVATE_LIMIT)
            return apertures[operand - AMD_SHARED_BASE];
        return "<invalid>";
    }
}

void amd_print_operand(Buffer *out, AmdOperand operand, unsigned dwords)
{
    if (amd_is_vgpr(operand))
        print_range(out, "v", operand - AMD_VGPR0, dwords);
    else if (operand < AMD_VCC)
        print_range(out, "s", operand, dwords);
    else if (operand >= AMD_TTMP0 && operand < AMD_NULL)
        print_range(out, "ttmp", operand - AMD_TTMP0, dwords);
    else if (operand >= AMD_INLINE_ZERO && operand <= AMD_INLINE_LAST_INTEGER)
        buffer_printf(out, "%d", (int)amd_inline_value(operand, 32, false));
    else
        buffer_puts(out, special_name(operand, dwords));
}

/* lit() keeps the assembler from choosing an inline constant of the same value. */
static void print_literal(Buffer *out, uint32_t literal, AmdOperandInfo info)
{
    /* Clang extends a 16-bit value's sign, which the assembler does only for a negative number. */
    if (info.is_half && literal > UINT16_MAX && (int32_t)literal == (int16_t)literal) {
        buffer_printf(out, "%d", (int16_t)literal);
        return;
    }
    bool could_be_inline =
        amd_inline_constant(literal, info.dwords * 32, info.is_float) != AMD_LITERAL ||
        (literal <= UINT16_MAX &&
         amd_inline_constant(literal, amd_operand_bits(info), info.is_float) != AMD_LITERAL);
    bool needs_lit = could_be_inline && info.kind != AMD_KIND_LITERAL;
    buffer_printf(out, needs_lit ? "lit(0x%x)" : "0x%x", literal);
}

static void print_value(Printer *printer, AmdOperand operand, AmdOperandInfo info, bool high_half)
{
    unsigned dwords = amd_operand_dwords(printer->chip, info);
    if (operand == AMD_LITERAL)
        print_literal(printer->out, printer->inst->literal, info);
    else if (operand >= printer->chip->sgprs && operand < AMD_VCC)
        buffer_printf(printer->out, "%s%s",
                      operand < AMD_XNACK_MASK ? "flat_scratch" : "xnack_mask",
                      dwords > 1    ? ""
                      : operand % 2 ? "_hi"
                                    : "_lo");
    else
        amd_print_operand(printer->out, operand, dwords);
    if (info.is_half && amd_is_vgpr(operand) && printer->chip->generation != AMD_GFX9)
        buffer_puts(printer->out, high_half ? ".h" : ".l");
}

static void print_result(Printer *printer, unsigned index)
{
    const AmdInst *inst = printer->inst;
    if (inst->dst[index] == AMD_NO_OPERAND)
        return;
    begin_operand(printer);
    print_value(printer, inst->dst[index], printer->info->dst[index], inst->opsel >> OPSEL_RESULT);
}

static void print_source(Printer *printer, unsigned index)
{
    const AmdInst *inst = printer->inst;
    AmdOperandInfo info = printer->info->src[index];
    if (!info.kind)
        return;
    info.dwords = amd_source_dwords(inst, index);
    AmdOperand operand = inst->src[index];
    bool in_lists = inst->encoding == AMD_VOP3P && !amd_has(inst, AMD_OP_MIXED);
    bool neg = !in_lists && (inst->neg >> index & 1), abs = inst->abs >> index & 1;
    /* A minus sign would become part of a constant. */
    bool spell_neg = neg && !abs && (operand == AMD_LITERAL || amd_is_inline_constant(operand));
    bool extends =
        (inst->flags & AMD_SDWA) && index < 2 && (inst->sdwa.src_select[index] & AMD_SELECT_SIGNED);

    begin_operand(printer);
    buffer_puts(printer->out, extends ? "sext(" : "");
    buffer_puts(printer->out, spell_neg ? "neg(" : neg ? "-" : "");
    buffer_puts(printer->out, abs ? "|" : "");
    print_value(printer, operand, info, inst->opsel >> index & 1);
    buffer_puts(printer->out, abs ? "|" : spell_neg ? ")" : "");
    buffer_puts(printer->out, extends ? ")" : "");
}

static void print_flag(Printer *printer, AmdInstFlag flag, const char *text)
{
    if (printer->inst->flags & flag)
        buffer_printf(printer->out, " %s", text);
}

static void print_waitcnt(Printer *printer, uint16_t immediate)
{
    AmdWaitCounts counts = amd_unpack_waitcnt(printer->chip, immediate);
    AmdWaitCounts none = amd_no_wait(printer->chip);
    if (amd_pack_waitcnt(printer->chip, counts) != immediate ||
        amd_pack_waitcnt(printer->chip, none) == immediate) {
        buffer_printf(printer->out, " 0x%x", immediate);
        return;
    }
    if (counts.vm != none.vm)
        buffer_printf(printer->out, " vmcnt(%u)", counts.vm);
    if (counts.exp != none.exp)
        buffer_printf(printer->out, " expcnt(%u)", counts.exp);
    if (counts.lgkm != none.lgkm)
        buffer_printf(printer->out, " lgkmcnt(%u)", counts.lgkm);
}

static void print_delay(Buffer *out, unsigned immediate)
{
    static const char causes[][18] = {"NO_DEP",        "VALU_DEP_1",    "VALU_DEP_2",
                                      "VALU_DEP_3",    "VALU_DEP_4",    "TRANS32_DEP_1",
                                      "TRANS32_DEP_2", "TRANS32_DEP_3", "FMA_ACCUM_CYCLE_1",
                                      "SALU_CYCLE_1",  "SALU_CYCLE_2",  "SALU_CYCLE_3"};
    static const char skips[][7] = {"SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"};
    unsigned first = immediate & 15, skip = immediate >> AMD_DELAY_SKIP_SHIFT & 7;
    unsigned second = immediate >> AMD_DELAY_SECOND_SHIFT;
    if (first >= COUNT_OF(causes) || skip >= COUNT_OF(skips) || second >= COUNT_OF(causes)) {
        buffer_printf(out, " 0x%x", immediate);
        return;
    }
    buffer_printf(out, " instid0(%s)", causes[first]);
    if (skip)
        buffer_printf(out, " | instskip(%s)", skips[skip]);
    if (second)
        buffer_printf(out, " | instid1(%s)", causes[second]);
}

static void print_immediate(Printer *printer)
{
    AmdOp op = printer->inst->op;
    uint16_t immediate = printer->inst->immediate;
    if (op == AMD_S_WAITCNT) {
        print_waitcnt(printer, immediate);
        return;
    }
    if (op == AMD_S_DELAY_ALU) {
        print_delay(printer->out, immediate);
        return;
    }
    begin_operand(printer);
    if (op == AMD_S_SENDMSG && printer->chip->generation == AMD_GFX11 &&
        immediate == AMD_MESSAGE_DEALLOC_VGPRS)
        buffer_puts(printer->out, "sendmsg(MSG_DEALLOC_VGPRS)");
    else if (op == AMD_S_GETREG_B32 || op == AMD_S_SETREG_B32 || op == AMD_S_SETREG_IMM32_B32)
        buffer_printf(printer->out, "hwreg(%d, %d, %d)", immediate & 63, immediate >> 6 & 31,
                      (immediate >> 11) + 1);
    else
        buffer_printf(printer->out, op == AMD_S_NOP ? "%d" : "0x%x", immediate);
}

static void print_scalar(Printer *printer, const char *label)
{
    const AmdInst *inst = printer->inst;
    if (amd_has(inst, AMD_OP_BRANCH)) {
        if (label)
            buffer_printf(printer->out, " %s", label);
        else
            buffer_printf(printer->out, " %d", (uint16_t)inst->immediate);
        return;
    }
    bool immediate_first = inst->op == AMD_S_SETREG_B32 || inst->op == AMD_S_SETREG_IMM32_B32;
    if (immediate_first)
        print_immediate(printer);
    print_result(printer, 0);
    if (inst->encoding != AMD_SOPK || !printer->info->dst[0].kind)
        print_source(printer, 0);
    print_source(printer, 1);
    if (!amd_has(inst, AMD_OP_TIED))
        print_source(printer, 2);
    if (amd_has(inst, AMD_OP_IMMEDIATE) && !immediate_first)
        print_immediate(printer);
}

static void print_cache_flags(Printer *printer)
{
    print_flag(printer, AMD_GLC, "glc");
    print_flag(printer, AMD_SLC, "slc");
    print_flag(printer, AMD_DLC, "dlc");
}

static void print_smem(Printer *printer)
{
    const AmdInst *inst = printer->inst;
    int32_t offset = inst->immediate;
    print_result(printer, 0);
    print_source(printer, 0);
    bool spells_zero = printer->chip->generation == AMD_GFX9 && printer->info->src[1].kind &&
                       !(inst->flags & AMD_NO_IMMEDIATE);
    if (inst->src[1] != AMD_NULL || !(offset || spells_zero))
        print_source(printer, 1);
    if (offset || spells_zero)
        buffer_printf(printer->out, "%s%s0x%x",
                      inst->src[1] == AMD_NULL ? ", " : " offset:", offset < 0 ? "-" : "",
                      offset < 0 ? -(unsigned)offset : (unsigned)offset);
    print_cache_flags(printer);
}

static void print_offset(Buffer *out, const char *name, int32_t offset)
{
    if (offset)
        buffer_printf(out, " %s:%d", name, offset);
}

static void print_vector_memory(Printer *printer)
{
    const AmdInst *inst = printer->inst;
    if (inst->encoding == AMD_MUBUF) {
        if (printer->info->src[1].kind)
            print_source(printer, 1);
        else
            print_result(printer, 0);
        print_source(printer, 0);
    } else {
        print_result(printer, 0);
        print_source(printer, 0);
        print_source(printer, 1);
    }
    print_source(printer, 2);
    print_source(printer, 3);
    print_flag(printer, AMD_IDXEN, "idxen");
    print_flag(printer, AMD_OFFEN, "offen");
    if (amd_has(inst, AMD_OP_TWO_OFFSETS)) {
        print_offset(printer->out, "offset0", inst->immediate & 0xff);
        print_offset(printer->out, "offset1", inst->immediate >> 8);
    } else {
        print_offset(printer->out, "offset", inst->immediate);
    }
    print_flag(printer, AMD_GDS, "gds");
    print_cache_flags(printer);
}

static void print_list(Buffer *out, const char *name, unsigned bits, unsigned count, unsigned width)
{
    buffer_printf(out, " %s:", name);
    for (unsigned i = 0; i < count; i++)
        buffer_printf(out, "%c%u", i ? ',' : '[', bits >> i * width & ((1u << width) - 1));
    buffer_putc(out, ']');
}

static void print_packed_modifiers(Printer *printer)
{
    const AmdInst *inst = printer->inst;
    unsigned count = source_count(printer->info), all = (1u << count) - 1;
    bool is_mixed = amd_has(inst, AMD_OP_MIXED);
    if (inst->opsel)
        print_list(printer->out, "op_sel", inst->opsel, count, 1);
    if ((inst->opsel_hi & all) != (is_mixed ? 0 : all))
        print_list(printer->out, "op_sel_hi", inst->opsel_hi, count, 1);
    if (inst->neg && !is_mixed)
        print_list(printer->out, "neg_lo", inst->neg, count, 1);
    if (inst->neg_hi)
        print_list(printer->out, "neg_hi", inst->neg_hi, count, 1);
}

/* Only a VGPR's half is written as .l or .h, and not on gfx9. */
static bool suffixes_miss_opsel(const AmdChip *chip, const AmdInst *inst, const AmdOpInfo *info)
{
    if (chip->generation == AMD_GFX9)
        return inst->opsel;
    for (unsigned i = 0; i < 3; i++)
        if ((inst->opsel >> i & 1) && !(info->src[i].is_half && amd_is_vgpr(inst->src[i])))
            return true;
    return false;
}

/* The result's bit follows the last source's. */
static void print_opsel(Printer *printer)
{
    const AmdInst *inst = printer->inst;
    unsigned count = source_count(printer->info);
    unsigned sources = inst->opsel & (amd_has(inst, AMD_OP_TIED) ? 3 : 7);
    if (inst->op == AMD_V_PERMLANE16_B32 || inst->op == AMD_V_PERMLANEX16_B32)
        print_list(printer->out, "op_sel", sources, 2, 1);
    else
        print_list(printer->out, "op_sel", sources | (inst->opsel >> OPSEL_RESULT) << count,
                   count + 1, 1);
}

static void print_dpp(Printer *printer)
{
    static const char rows[][10] = {"row_shl", "row_shr",   "row_ror",  "",
                                    "",        "row_share", "row_xmask"};
    static const char waves[][4] = {"shl", "rol", "shr", "ror"};
    static const char wholes[][12] = {"mirror", "half_mirror", "bcast:15", "bcast:31"};
    const AmdInst *inst = printer->inst;
    unsigned control = inst->immediate;
    if (inst->flags & AMD_DPP8)
        print_list(printer->out, "dpp8", control, 8, 3);
    else if (control < AMD_DPP_ROW_SHL)
        print_list(printer->out, "quad_perm", control, 4, 2);
    else if (control >= AMD_DPP_WAVE_SHL && control < AMD_DPP_ROW_MIRROR)
        buffer_printf(printer->out, " wave_%s:1", waves[(control - AMD_DPP_WAVE_SHL) / 4]);
    else if (control >= AMD_DPP_ROW_MIRROR && control <= AMD_DPP_ROW_BCAST31)
        buffer_printf(printer->out, " row_%s", wholes[control - AMD_DPP_ROW_MIRROR]);
    else
        buffer_printf(printer->out, " %s:%u",
                      rows[(control - AMD_DPP_ROW_SHL) / 16 % COUNT_OF(rows)], control % 16);
    if (inst->flags & AMD_DPP16)
        buffer_printf(printer->out, " row_mask:0x%x bank_mask:0x%x", inst->dpp_masks >> 4,
                      inst->dpp_masks & 15);
    print_flag(printer, AMD_DPP_BOUND_CTRL, "bound_ctrl:1");
    print_flag(printer, AMD_DPP_FETCH_INACTIVE, "fi:1");
}

static void print_select(Buffer *out, const char *name, unsigned select)
{
    static const char parts[][7] = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3",
                                    "WORD_0", "WORD_1", "DWORD",  "?"};
    buffer_printf(out, " %s_sel:%s", name, parts[select % AMD_SELECT_SIGNED]);
}

static void print_sdwa(Printer *printer)
{
    static const char rests[][9] = {"PAD", "SEXT", "PRESERVE", "?"};
    AmdSdwa sdwa = printer->inst->sdwa;
    if (printer->inst->encoding != AMD_VOPC) {
        print_select(printer->out, "dst", sdwa.dst_select);
        buffer_printf(printer->out, " dst_unused:UNUSED_%s", rests[sdwa.dst_unused % 4]);
    }
    print_select(printer->out, "src0", sdwa.src_select[0]);
    if (printer->info->src[1].kind)
        print_select(printer->out, "src1", sdwa.src_select[1]);
}

static const char *valu_suffix(const AmdChip *chip, const AmdInst *inst)
{
    if (inst->flags & AMD_SDWA)
        return "_sdwa";
    bool is_long = inst->encoding >= AMD_VOP3;
    if (inst->flags & (AMD_DPP16 | AMD_DPP8))
        return is_long ? "_e64_dpp" : inst->encoding == AMD_VOPC ? "" : "_dpp";
    if (amd_shortest_encoding(chip, inst->op) >= AMD_VOP3 || amd_has(inst, AMD_OP_SHORT_ONLY))
        return "";
    return is_long ? "_e64" : inst->op == AMD_V_NOP ? "" : "_e32";
}

static void print_valu_operands(Printer *printer)
{
    const AmdInst *inst = printer->inst;
    bool implies_mask = inst->encoding == AMD_VOPD && inst->op == AMD_V_CNDMASK_B32;
    print_result(printer, 0);
    print_result(printer, 1);
    print_source(printer, 0);
    print_source(printer, 1);
    if (!amd_has(inst, AMD_OP_TIED) && !implies_mask)
        print_source(printer, 2);
}

static void print_valu(Printer *printer)
{
    static const char multipliers[][7] = {"", " mul:2", " mul:4", " div:2"};
    const AmdInst *inst = printer->inst;
    buffer_puts(printer->out, valu_suffix(printer->chip, inst));
    print_valu_operands(printer);
    if (inst->encoding == AMD_VOP3P)
        print_packed_modifiers(printer);
    else if (inst->encoding == AMD_VOP3 && suffixes_miss_opsel(printer->chip, inst, printer->info))
        print_opsel(printer);
    print_flag(printer, AMD_CLAMP, "clamp");
    buffer_puts(printer->out, multipliers[inst->omod % 4]);
    if (inst->flags & (AMD_DPP16 | AMD_DPP8))
        print_dpp(printer);
    if (inst->flags & AMD_SDWA)
        print_sdwa(printer);
}

void amd_print(Buffer *out, const AmdChip *chip, const AmdInst *inst, const char *label)
{
    if (inst->encoding == AMD_VOPD) {
        for (unsigned i = 0; i < 2; i++) {
            Printer half = {out, chip, &inst[i], &amd_ops[inst[i].op], false};
            buffer_printf(out, "%sv_dual%s", i ? " :: " : "", half.info->name + 1);
            print_valu_operands(&half);
        }
        return;
    }
    Printer printer = {out, chip, inst, &amd_ops[inst->op], false};
    buffer_puts(out, amd_mnemonic(chip, inst->op));
    if (amd_is_valu(inst))
        print_valu(&printer);
    else if (inst->encoding >= AMD_DS)
        print_vector_memory(&printer);
    else if (inst->encoding == AMD_SMEM)
        print_smem(&printer);
    else
        print_scalar(&printer, label);
}
