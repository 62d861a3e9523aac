#include "compiler/views.h"

#include "base/text.h"
#include "ir/text.h"
#include "opt/divergence.h"

static void print_node(Buffer *out, const IrFunction *function, uint32_t cluster, IrBlockId block,
                       Buffer *line)
{
    buffer_printf(out, "    f%u_b%u [label=\"b%u:\\l", cluster, block, block);
    IR_FOREACH_INST (value, function, block) {
        line->size = 0;
        ir_print_inst(line, function, value);
        buffer_puts(out, "  ");
        append_escaped(out, line->bytes, line->size);
        buffer_puts(out, "\\l");
    }
    buffer_puts(out, "\"];\n");
    const IrBlock *from = ir_block(function, block);
    for (unsigned edge = 0; edge < ir_succ_count(from); edge++) {
        buffer_printf(out, "    f%u_b%u -> f%u_b%u", cluster, block, cluster, from->succs[edge]);
        if (ir_succ_count(from) == 2)
            buffer_printf(out, " [label=\"%s\"]", edge ? "false" : "true");
        buffer_puts(out, ";\n");
    }
}

void view_cfg(Buffer *out, const IrModule *module)
{
    Buffer line = {.arena = out->arena};
    buffer_puts(out, "digraph program {\n  node [shape=box, fontname=monospace];\n");
    for (uint32_t index = 0; index < module->functions.count; index++) {
        const IrFunction *function = module->functions.items[index];
        buffer_printf(out, "  subgraph cluster_%u {\n    label=\"", index);
        append_escaped(out, function->name, strlen(function->name));
        buffer_puts(out, "\";\n");
        IR_FOREACH_BLOCK (block, function)
            print_node(out, function, index, block, &line);
        buffer_puts(out, "  }\n");
    }
    buffer_puts(out, "}\n");
}

static void print_marked(Buffer *out, const IrFunction *function, const Divergence *divergence,
                         IrValue value)
{
    const IrInst *inst = ir_inst(function, value);
    bool is_marked = inst->type != IR_VOID || inst->op == IR_BRANCH;
    IrValue cause = is_marked ? divergence->cause[value] : 0;
    buffer_printf(out, "  %-9s", !is_marked ? "" : cause ? "per-lane" : "uniform");
    ir_print_inst(out, function, value);
    if (cause && cause != value)
        buffer_printf(out, "  ; because of %%%u", cause);
    buffer_putc(out, '\n');
}

void view_divergence(Buffer *out, const IrFunction *function, DivergenceRules rules)
{
    Arena *arena = arena_create(ir_job(function));
    Divergence divergence =
        divergence_analyse(function, structure_describe(function, arena), rules, arena);
    buffer_printf(out, "kernel %s\n", function->name);
    IR_FOREACH_BLOCK (block, function) {
        buffer_printf(out, "b%u:\n", block);
        IR_FOREACH_INST (value, function, block)
            print_marked(out, function, &divergence, value);
    }
    arena_destroy(arena);
}
