#include "machine/print.h"

void mach_print_operand(Buffer *out, const MachFunction *function, MachOperand operand)
{
    switch ((MachOperandKind)operand.kind) {
    case MACH_ABSENT:
        buffer_puts(out, "off");
        break;
    case MACH_UNDEF:
        buffer_puts(out, "undef");
        break;
    case MACH_CONSTANT:
        buffer_printf(out, operand.value < 10 ? "%u" : "0x%x", operand.value);
        break;
    case MACH_SPECIAL:
        function->target.print_special(out, operand.value);
        break;
    case MACH_VALUE:
        buffer_printf(out, "%%%u:%s", operand.value,
                      function->target.classes[mach_class_of(function, operand.value)].name);
        if (function->assigned || (operand.constraints & MACH_FIXED))
            buffer_printf(out, "%u", operand.reg);
        if (operand.kill)
            buffer_putc(out, '!');
        break;
    }
}

static void print_operands(Buffer *out, const MachFunction *function, const MachOperand *first,
                           unsigned count)
{
    for (unsigned at = 0; at < count;) {
        unsigned size = mach_window_size(first + at, first + count);
        buffer_puts(out, at ? ", " : "");
        for (unsigned i = 0; i < size; i++) {
            buffer_puts(out, i ? " " : size > 1 ? "[" : "");
            mach_print_operand(out, function, first[at++]);
        }
        buffer_puts(out, size > 1 ? "]" : "");
    }
}

void mach_print_inst(Buffer *out, const MachFunction *function, const MachInst *inst)
{
    static const char names[MACH_FIRST_VENDOR_OP][13] = {
        "phi", "physical_phi", "entry", "copy", "moves", "edge", "call", "return"};
    print_operands(out, function, inst->operands, inst->def_count);
    buffer_printf(out, "%s%s%s", inst->def_count ? " = " : "",
                  inst->op < MACH_FIRST_VENDOR_OP ? names[inst->op]
                                                  : function->target.op_name(inst->op),
                  inst->use_count ? " " : "");
    print_operands(out, function, mach_uses(inst), inst->use_count);
    if (inst->immediate)
        buffer_printf(out, " #%d", inst->immediate);
    if (inst->modifiers)
        buffer_printf(out, " modifiers:0x%x", inst->modifiers);
}

static void print_edges(Buffer *out, const char *arrow, const MachEdges *blocks)
{
    ARRAY_FOREACH (const uint32_t, block, blocks)
        buffer_printf(out, " %sB%u", arrow, *block);
}

void mach_print_block_heading(Buffer *out, const MachFunction *function, MachBlockId id)
{
    const MachBlock *block = mach_block(function, id);
    buffer_printf(out, "B%u:", id);
    for (MachCfg cfg = 0; cfg < MACH_CFG_COUNT; cfg++) {
        if (block->preds[cfg].count || block->succs[cfg].count)
            buffer_puts(out, cfg == MACH_LOGICAL ? "  logical" : "  physical");
        print_edges(out, "<-", &block->preds[cfg]);
        print_edges(out, "->", &block->succs[cfg]);
    }
    buffer_putc(out, '\n');
}

static void print_list(Buffer *out, const MachFunction *function, const MachInstList *list)
{
    ARRAY_FOREACH (MachInst, inst, list) {
        buffer_puts(out, "    ");
        mach_print_inst(out, function, inst);
        buffer_putc(out, '\n');
    }
}

void mach_print_function(Buffer *out, const MachFunction *function)
{
    buffer_printf(out, "kernel %s\n", function->name);
    MACH_FOREACH_BLOCK (id, function) {
        mach_print_block_heading(out, function, id);
        print_list(out, function, &mach_block(function, id)->phis);
        print_list(out, function, &mach_block(function, id)->insts);
    }
}
