/* A kernel's statistics. Our own zebins record some in a note; for others they are read off the
 * code, which can't tell a spilled flag from any other move. */
#include "intel/object/statistics.h"
#include "intel/sim/step.h"

#include "base/bitset.h"

DecodedCode zebin_decode(Arena *arena, const IntelChip *chip, ByteSpan code)
{
    DecodedCode decoded = {0};
    for (uint32_t at = 0, size; at < code.size; at += size) {
        IntelInst inst;
        size = intel_decode(chip, code.bytes + at, code.size - at, &inst);
        if (!size) {
            inst = (IntelInst){.op = INTEL_NO_OP, .lanes = 1, .flags = INTEL_COMPACTED};
            size = 8;
        }
        ARRAY_PUSH(arena, &decoded.insts, inst);
        ARRAY_PUSH(arena, &decoded.offsets, at);
    }
    return decoded;
}

static void note_use(bool used[INTEL_GRF_COUNT], Footprint footprint)
{
    for (unsigned i = 0; i < footprint.count && footprint.reg + i < INTEL_GRF_COUNT; i++)
        used[footprint.reg + i] = true;
}

/* Spills are what scratch block messages write. */
static void survey_code(Arena *arena, const IntelChip *chip, const ZebinCode *code,
                        KernelStats *stats)
{
    DecodedCode decoded = zebin_decode(arena, chip, (ByteSpan){code->bytes, code->size});
    bool used[INTEL_GRF_COUNT] = {false};
    uint64_t *spilled = bitset_create(arena, SCRATCH_BLOCK_LIMIT);
    stats->instructions = decoded.insts.count;
    stats->code_bytes = code->size;
    ARRAY_FOREACH (const IntelInst, inst, &decoded.insts) {
        Footprints footprints = footprints_of(inst);
        Message message;
        note_use(used, footprints.written);
        for (unsigned i = 0; i < COUNT_OF(footprints.read); i++)
            note_use(used, footprints.read[i]);
        if (inst->op == INTEL_SEND && message_decode(inst->function, inst->descriptor, &message) &&
            message.layout == LAYOUT_SCRATCH_BLOCK && message.action == ACTION_WRITE)
            for (unsigned at = 0; at < message.bytes; at += INTEL_GRF_BYTES)
                bitset_add(spilled, (message.scratch_offset + at) / INTEL_GRF_BYTES);
    }
    for (unsigned reg = 0; reg < INTEL_GRF_COUNT; reg++)
        stats->grfs += used[reg];
    BITSET_FOREACH (block, spilled, SCRATCH_BLOCK_LIMIT)
        stats->spilled_grfs++;
}

void zebin_survey(const ElfFile *file, Zebin *zebin)
{
    ByteSpan notes = {0}, contents;
    zebin_find_section(file, INTEL_STATISTICS_SECTION, &notes);
    bool is_ours = notes.size;
    for (uint32_t i = 0; i < zebin->kernels.count; i++) {
        const ZebinKernel *kernel = &zebin->kernels.items[i];
        KernelStats *stats = &zebin->binary.kernels.items[i].stats;
        Arena *arena = arena_create(file->arena->job);
        survey_code(arena, zebin->chip, kernel->code, stats);
        arena_destroy(arena);
        stats->max_waves = zebin->chip->threads_per_eu;
        stats->scratch_bytes = (kernel->scratch_bytes + kernel->private_bytes) / stats->simd;
        uint32_t spilled_bytes = stats->spilled_grfs * INTEL_GRF_BYTES / stats->simd;
        stats->private_bytes = stats->scratch_bytes - MIN(stats->scratch_bytes, spilled_bytes);
        if (!is_ours)
            continue;
        if (!elf_next_note(file, &notes, INTEL_STATISTICS_OWNER, INTEL_STATISTICS_NOTE, &contents))
            elf_malformed(file, INTEL_STATISTICS_SECTION
                          " is not of version 1; a later Cruller may have written it");
        IntelStatisticsNote note;
        elf_read_entry(file, contents, 0, 0, &note, sizeof note, "the note of statistics");
        stats->grfs = note.grfs;
        stats->spilled_grfs = note.spilled_grfs;
        stats->spilled_flags = note.spilled_flags;
        stats->private_bytes = note.private_bytes;
    }
}
