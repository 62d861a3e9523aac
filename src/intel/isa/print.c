/* Instructions as text that iga64 assembles. Floats are written as their bits. */
#include "intel/isa/inst.h"

#include <inttypes.h>

typedef struct Printer {
    Buffer *out;
    const IntelInst *inst;
    bool is_gen9;
} Printer;

static const char type_names[INTEL_TYPE_COUNT][3] = {"ud", "d", "uw", "w",  "ub", "b", "uq",
                                                     "q",  "f", "hf", "df", "uv", "v", "vf"};

static void print_flag(Buffer *out, unsigned flag)
{
    buffer_printf(out, "f%u.%u", flag / 2, flag % 2);
}

static void print_predicate(Buffer *out, const IntelInst *inst)
{
    bool no_mask =
        inst->flags & INTEL_NO_MASK && intel_ops[inst->op].encoding != INTEL_ENCODING_BARE;
    if (!inst->predicate) {
        buffer_puts(out, no_mask ? "(W) " : "");
        return;
    }
    buffer_printf(out, "(%s%s", no_mask ? "W&" : "", inst->flags & INTEL_INVERT ? "~" : "");
    print_flag(out, inst->flag);
    if (inst->predicate >= INTEL_ANYV)
        buffer_puts(out, inst->predicate % 2 ? ".all" : ".any");
    if (inst->predicate >= INTEL_ANY2H)
        buffer_printf(out, "%uh", 1u << (inst->predicate / 2 - 1));
    else if (inst->predicate >= INTEL_ANYV)
        buffer_putc(out, 'v');
    buffer_puts(out, ") ");
}

static void print_mnemonic(const Printer *printer)
{
    static const char maths[16][6] = {"", "inv",  "log", "exp",  "sqt",  "rsqt", "sin",  "cos",
                                      "", "fdiv", "pow", "idiv", "iqot", "irem", "invm", "rsqtm"};
    static const char syncs[16][6] = {"nop", "", "allrd", "allwr", [INTEL_SYNC_BAR] = "bar",
                                      "host"};
    static const char units[16][5] = {"null", "",    "smpl", "gtwy", "dc2",  "rc",  "urb",
                                      "ts",   "vme", "dcro", "dc0",  "pixi", "dc1", "cre"};
    const IntelInst *inst = printer->inst;
    unsigned function = inst->function % 16;
    buffer_puts(printer->out, intel_ops[inst->op].name);
    if (inst->op == INTEL_MATH || inst->op == INTEL_SYNC)
        buffer_printf(printer->out, ".%s", (inst->op == INTEL_MATH ? maths : syncs)[function]);
    else if (inst->op == INTEL_SEND && printer->is_gen9)
        buffer_puts(printer->out, inst->flags & INTEL_UNSPLIT ? "" : "s");
    else if (inst->op == INTEL_SEND)
        buffer_printf(printer->out, ".%s", units[function]);
    else if (inst->flags & INTEL_BRANCH_CONTROL && inst->op != INTEL_WHILE) /* IGC sets it there */
        buffer_puts(printer->out, ".b");
    if (intel_ops[inst->op].encoding > INTEL_ENCODING_WAIT && inst->op != INTEL_JMPI)
        buffer_printf(printer->out, " (%u|M%u)", inst->lanes, inst->first_lane);
}

static void print_condition(Buffer *out, const IntelInst *inst)
{
    static const char names[16][3] = {"eo", "eq", "ne", "gt", "ge", "lt", "le", "", "ov", "un"};
    if (!inst->condition && !(inst->op == INTEL_MATH && intel_is_math_macro(inst)))
        return;
    buffer_printf(out, " (%s)", names[inst->condition % 16]);
    print_flag(out, inst->flag);
}

static void print_register(const Printer *printer, const IntelOperand *operand)
{
    static const char names[16][5] = {"null", "a", "acc", "f",   "ce", "msg", "sp", "sr",
                                      "cr",   "n", "ip",  "tdr", "tm", "fc",  "",   "dbg"};
    Buffer *out = printer->out;
    unsigned kind = operand->reg & ~15u, number = operand->reg % 16;
    unsigned first_mme = printer->is_gen9 ? 2 : 8;
    unsigned element = (unsigned)operand->byte / intel_type_bytes((IntelType)operand->type);
    if (operand->file == INTEL_INDIRECT && operand->byte)
        buffer_printf(out, "r[a0.%u,%d]", operand->reg, operand->byte);
    else if (operand->file == INTEL_INDIRECT)
        buffer_printf(out, "r[a0.%u]", operand->reg);
    else if (operand->file == INTEL_GRF)
        buffer_printf(out, "r%u.%u", operand->reg, element);
    else if (kind == INTEL_NULL || kind == INTEL_CE || kind == INTEL_IP)
        buffer_puts(out, names[kind / 16]);
    else if (kind == INTEL_ACC && number >= first_mme)
        buffer_printf(out, "mme%u.%u", number - first_mme, element);
    else
        buffer_printf(out, "%s%u.%u", names[kind / 16], number, element);
}

static void print_immediate(const Printer *printer, const IntelOperand *operand)
{
    IntelType type = (IntelType)operand->type;
    uint64_t bits = operand->bits;
    if (intel_type_bytes(type) == 8)
        bits |= (uint64_t)printer->inst->upper_bits << 32;
    if (type == INTEL_W || type == INTEL_D || type == INTEL_Q)
        buffer_printf(printer->out, "%" PRId64, sign_extend(bits, 8 * intel_type_bytes(type)));
    else
        buffer_printf(printer->out, "0x%" PRIX64, bits);
}

static void print_region(const Printer *printer, const IntelOperand *operand)
{
    const IntelInst *inst = printer->inst;
    if (operand == &inst->dst) {
        buffer_printf(printer->out, "<%u>", operand->horizontal);
    } else if (operand->vertical == INTEL_PER_ROW_ADDRESS) {
        buffer_printf(printer->out, "<%u,%u>", operand->width, operand->horizontal);
    } else if (intel_ops[inst->op].encoding != INTEL_ENCODING_TERNARY) {
        buffer_printf(printer->out, "<%u;%u,%u>", operand->vertical, operand->width,
                      operand->horizontal);
    } else {
        unsigned index = (unsigned)(operand - inst->src);
        IntelOperand region = intel_ternary_region(*operand, index, inst->lanes);
        if (printer->is_gen9) {
            region.horizontal = inst->lanes > 1 && intel_source_stride(operand, inst->lanes);
            region.vertical = 2 * region.horizontal;
        }
        if (index < 2)
            buffer_printf(printer->out, "<%u;%u>", region.vertical, region.horizontal);
        else
            buffer_printf(printer->out, "<%u>", region.horizontal);
    }
}

static void print_operand(const Printer *printer, const IntelOperand *operand)
{
    const IntelInst *inst = printer->inst;
    Buffer *out = printer->out;
    buffer_puts(out, operand == &inst->dst && inst->flags & INTEL_SATURATE ? " (sat)" : " ");
    if (operand->neg)
        buffer_putc(out, intel_ops[inst->op].properties & INTEL_OP_LOGIC ? '~' : '-');
    if (operand->abs)
        buffer_puts(out, "(abs)");
    if (operand->file == INTEL_IMMEDIATE) {
        print_immediate(printer, operand);
    } else if (!intel_is_math_macro(inst)) {
        print_register(printer, operand);
        print_region(printer, operand);
    } else if (operand->macro == INTEL_NO_MME) {
        buffer_printf(out, "r%u.nomme", operand->reg);
    } else {
        buffer_printf(out, "r%u.mme%u", operand->reg, operand->macro);
    }
    buffer_printf(out, ":%s", type_names[operand->type]);
}

static void print_payload(const Printer *printer, const IntelOperand *operand, bool has_type)
{
    if (operand->file == INTEL_GRF)
        buffer_printf(printer->out, " r%u", operand->reg);
    else
        buffer_puts(printer->out, " null");
    if (has_type && printer->is_gen9)
        buffer_printf(printer->out, ":%s", type_names[operand->type]);
}

static void print_send(const Printer *printer)
{
    const IntelInst *inst = printer->inst;
    bool is_unsplit = inst->flags & INTEL_UNSPLIT;
    uint32_t extended = inst->extended_descriptor;
    print_payload(printer, &inst->dst, !is_unsplit || inst->dst.type != INTEL_UD);
    print_payload(printer, &inst->src[0], is_unsplit && inst->src[0].type != INTEL_UD);
    if (!is_unsplit)
        print_payload(printer, &inst->src[1], false);
    if (inst->flags & INTEL_EXTENDED_IN_A0)
        buffer_printf(printer->out, " a0.%u", extended);
    else if (printer->is_gen9)
        buffer_printf(printer->out, " 0x%X",
                      extended | inst->function | (inst->flags & INTEL_EOT ? 0x20u : 0));
    else
        buffer_printf(printer->out, " 0x%X", extended);
    if (inst->flags & INTEL_DESCRIPTOR_IN_A0)
        buffer_puts(printer->out, " a0.0");
    else
        buffer_printf(printer->out, " 0x%08X", inst->descriptor);
}

static void print_branch(const Printer *printer, uint32_t offset)
{
    const IntelInst *inst = printer->inst;
    if (inst->dst.file != INTEL_NO_OPERAND) {
        buffer_putc(printer->out, ' ');
        print_register(printer, &inst->dst);
    }
    buffer_putc(printer->out, ' ');
    if (inst->src[0].file != INTEL_NO_OPERAND)
        print_register(printer, &inst->src[0]);
    else if (inst->op == INTEL_CALLA)
        buffer_printf(printer->out, "0x%X", (uint32_t)inst->jip);
    else
        buffer_printf(printer->out, "L%u", offset + (uint32_t)inst->jip);
    if (intel_ops[inst->op].properties & INTEL_OP_HAS_UIP)
        buffer_printf(printer->out, " L%u", offset + (uint32_t)inst->uip);
}

static void print_options(Buffer *out, const IntelInst *inst)
{
    static const struct {
        uint16_t flag;
        char name[10];
    } options[] = {{INTEL_WRITE_ACC, "AccWrEn"},           {INTEL_KEEP_THREAD, "Atomic"},
                   {INTEL_COMPACTED, "Compacted"},         {INTEL_EOT, "EOT"},
                   {INTEL_NO_DEPENDENCY_CHECK, "NoDDChk"}, {INTEL_NO_DEPENDENCY_CLEAR, "NoDDClr"},
                   {INTEL_SERIALIZE, "Serialize"},         {INTEL_SWITCH_THREAD, "Switch"}};
    static const char uses[][5] = {[INTEL_AWAITS_SOURCES] = ".src", [INTEL_AWAITS_RESULT] = ".dst"};
    size_t start = out->size;
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (inst->flags & options[i].flag)
            buffer_printf(out, "%s%s", out->size == start ? " {" : ",", options[i].name);
    if (inst->distance)
        buffer_printf(out, "%s@%u", out->size == start ? " {" : ",", inst->distance);
    if (inst->token_use)
        buffer_printf(out, "%s$%u%s", out->size == start ? " {" : ",", inst->token,
                      uses[inst->token_use]);
    if (out->size != start)
        buffer_putc(out, '}');
}

void intel_print(Buffer *out, const IntelChip *chip, const IntelInst *inst, uint32_t offset)
{
    Printer printer = {out, inst, chip->generation == INTEL_GEN9};
    IntelEncoding encoding = (IntelEncoding)intel_ops[inst->op].encoding;
    print_predicate(out, inst);
    print_mnemonic(&printer);
    if (encoding == INTEL_ENCODING_SEND) {
        print_send(&printer);
    } else if (encoding == INTEL_ENCODING_BRANCH) {
        print_branch(&printer, offset);
    } else if (inst->op == INTEL_SYNC && inst->src[0].file == INTEL_IMMEDIATE) {
        buffer_printf(out, " 0x%X", inst->src[0].bits);
    } else if (inst->op == INTEL_SYNC) {
        buffer_puts(out, " null");
    } else if (encoding != INTEL_ENCODING_BARE) {
        print_condition(out, inst);
        if (encoding != INTEL_ENCODING_WAIT)
            print_operand(&printer, &inst->dst);
        for (unsigned i = 0; i < intel_source_count(inst); i++)
            print_operand(&printer, &inst->src[i]);
    }
    print_options(out, inst);
}
