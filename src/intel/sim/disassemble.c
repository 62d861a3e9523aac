/* Lists every section of code in iga64's syntax, before relocation. A label is named after its
 * offset in the section, in decimal, so one section at a time can be assembled again. */
#include "intel/isa/cfg.h"
#include "intel/sim/zebin.h"

#include "base/bitset.h"
#include "sim/listing.h"

static void add_label(uint64_t *labels, const ZebinCode *code, uint32_t offset)
{
    if (offset <= code->size)
        bitset_add(labels, offset / 8);
}

/* A bit for each eight bytes. A JIP may name an instruction that starts no block. */
static uint64_t *find_labels(Arena *arena, const ZebinCode *code, const DecodedCode *decoded)
{
    uint64_t *labels = bitset_create(arena, code->size / 8 + 1);
    for (uint32_t i = 0; i < decoded->insts.count; i++) {
        const IntelInst *inst = &decoded->insts.items[i];
        const IntelOpInfo *info = &intel_ops[inst->op];
        if (info->encoding == INTEL_ENCODING_BRANCH && inst->src[0].file == INTEL_NO_OPERAND)
            add_label(labels, code, decoded->offsets.items[i] + (uint32_t)inst->jip);
        if (info->properties & INTEL_OP_HAS_UIP)
            add_label(labels, code, decoded->offsets.items[i] + (uint32_t)inst->uip);
    }
    return labels;
}

static void list_label(Buffer *out, const uint64_t *labels, uint32_t offset)
{
    if (bitset_has(labels, offset / 8))
        buffer_printf(out, "L%u:\n", offset);
}

static void list_code(Arena *arena, const IntelChip *chip, const ZebinCode *code, Buffer *out)
{
    DecodedCode decoded = zebin_decode(arena, chip, (ByteSpan){code->bytes, code->size});
    const uint32_t *offsets = decoded.offsets.items;
    const uint64_t *labels = find_labels(arena, code, &decoded);
    IntelCfg cfg = intel_cfg_build(arena, decoded.insts.items, offsets, decoded.insts.count);
    buffer_printf(out, "// %s:\n", code->name);
    for (uint32_t number = 0; number < cfg.blocks.count; number++) {
        const IntelBlock *block = &cfg.blocks.items[number];
        sim_list_block_start(out, "//", number, &block->preds);
        for (uint32_t i = block->first; i < block->end; i++) {
            list_label(out, labels, offsets[i]);
            buffer_putc(out, '\t');
            if (decoded.insts.items[i].op == INTEL_NO_OP)
                buffer_printf(out, "illegal // unknown bytes at 0x%x", offsets[i]);
            else
                intel_print(out, chip, &decoded.insts.items[i], offsets[i]);
            buffer_putc(out, '\n');
        }
        sim_list_block_end(out, "//", number, &block->succs);
    }
    list_label(out, labels, code->size);
}

void zebin_disassemble(const Binary *binary, Buffer *out)
{
    const Zebin *zebin = (const Zebin *)binary;
    ARRAY_FOREACH (const ZebinCode, code, &zebin->codes) {
        Arena *arena = arena_create(out->arena->job);
        if (code != zebin->codes.items)
            buffer_putc(out, '\n');
        list_code(arena, zebin->chip, code, out);
        arena_destroy(arena);
    }
}
