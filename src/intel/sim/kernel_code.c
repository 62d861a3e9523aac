/* A kernel's instructions for inspection. A unit is one byte of the general registers. */
#include "intel/isa/cfg.h"
#include "intel/isa/footprint.h"
#include "intel/sim/zebin.h"

static void add_span(Arena *arena, CodeLine *line, IntelSpan span, CodeAccessKind kind)
{
    unsigned first = span.first * INTEL_GRF_BYTES, size = span.count * INTEL_GRF_BYTES;
    for (unsigned at = 0, start = 0; at <= size; at++) {
        if (at < size && (at >= 2 * INTEL_GRF_BYTES || (span.bytes >> at & 1)))
            continue;
        if (at > start)
            ARRAY_PUSH(arena, &line->accesses, (CodeAccess){first + start, at - start, kind});
        start = at + 1;
    }
}

static CodeLine describe_line(Arena *arena, const IntelChip *chip, const IntelInst *inst,
                              uint32_t offset)
{
    if (inst->op == INTEL_NO_OP)
        return (CodeLine){.text = "illegal", .address = offset};
    Buffer text = {.arena = arena};
    intel_print(&text, chip, inst, offset);
    CodeLine line = {.text = buffer_string(&text), .address = offset};
    IntelFootprint footprint = intel_footprint(inst);
    for (unsigned i = 0; i < COUNT_OF(footprint.read); i++)
        add_span(arena, &line, footprint.read[i], CODE_READ);
    /* An indirect write goes into an array that other instructions have begun. */
    bool is_partial = inst->predicate && inst->op != INTEL_SEL;
    if (inst->dst.file != INTEL_INDIRECT)
        add_span(arena, &line, footprint.written, is_partial ? CODE_PARTIAL_WRITE : CODE_WRITE);
    return line;
}

/* r0, the local ids, and the payload that all threads share. */
static uint32_t payload_registers(const ZebinKernel *kernel)
{
    uint64_t shared = 0;
    ARRAY_FOREACH (const PayloadField, field, &kernel->fields)
        shared = MAX(shared, (uint64_t)field->offset + field->size);
    uint64_t bytes =
        align_up(kernel->local_id_bytes, INTEL_GRF_BYTES) + align_up(shared, INTEL_GRF_BYTES);
    return (uint32_t)MIN(1 + bytes / INTEL_GRF_BYTES, INTEL_GRF_COUNT);
}

KernelCode zebin_describe_code(Arena *arena, const Binary *binary, uint32_t index)
{
    const Zebin *zebin = (const Zebin *)binary;
    const ZebinKernel *kernel = &zebin->kernels.items[index];
    KernelCode code = {
        .files = {{"r", "GRFs", INTEL_GRF_COUNT, binary->kernels.items[index].stats.grfs,
                   payload_registers(kernel)}},
        .file_count = 1,
        .units_per_register = INTEL_GRF_BYTES};
    DecodedCode decoded =
        zebin_decode(arena, zebin->chip, (ByteSpan){kernel->code->bytes, kernel->code->size});
    const IntelInst *insts = decoded.insts.items;
    for (uint32_t i = 0; i < decoded.insts.count; i++) {
        CodeLine line = describe_line(arena, zebin->chip, &insts[i], decoded.offsets.items[i]);
        ARRAY_PUSH(arena, &code.lines, line);
    }
    IntelCfg cfg = intel_cfg_build(arena, insts, decoded.offsets.items, decoded.insts.count);
    ARRAY_FOREACH (const IntelBlock, block, &cfg.blocks) {
        unsigned op = insts[block->end - 1].op;
        bool is_uniform = op == INTEL_JMPI || op == INTEL_CALL || op == INTEL_CALLA;
        ARRAY_PUSH(arena, &code.blocks,
                   (CodeBlock){block->first, block->end, block->succs,
                               block->succs.count > 1 && !is_uniform, false});
    }
    return code;
}
