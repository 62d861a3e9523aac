/* Writes the kernels as text that iga64 assembles, one after another. That syntax has no symbols or
 * metadata, so those are comments. The instructions are decoded from the finished bytes, so the
 * text can't drift from them. */
#include "base/bitset.h"
#include "intel/isa/inst.h"
#include "intel/object/contents.h"
#include "ir/globals.h"

typedef struct Assembly {
    const ProgramRequest *program;
    Arena *scratch;
    Buffer *out;
    uint32_t base; /* the bytes of the kernels before, which keeps labels apart */
} Assembly;

static unsigned decode_at(const Assembly *assembly, const IntelKernel *kernel, uint32_t offset,
                          IntelInst *inst)
{
    unsigned size =
        intel_decode(assembly->program->chip, (const uint8_t *)kernel->code.bytes + offset,
                     kernel->code.size - offset, inst);
    JOB_ASSERT(assembly->scratch->job, size);
    return size;
}

static uint64_t *find_branch_targets(const Assembly *assembly, const IntelKernel *kernel)
{
    uint64_t *targets = bitset_create(assembly->scratch, kernel->code.size);
    IntelInst inst;
    for (uint32_t offset = 0, size; offset < kernel->code.size; offset += size) {
        size = decode_at(assembly, kernel, offset, &inst);
        if (intel_is_branch(&inst))
            bitset_add(targets, offset + (uint32_t)inst.jip);
        if (intel_has_uip(&inst))
            bitset_add(targets, offset + (uint32_t)inst.uip);
    }
    return targets;
}

static void write_fixup(const Assembly *assembly, const IntelAddressFixup *fixup)
{
    buffer_printf(assembly->out, " // %s half of %s", intel_fixes_high_half(fixup) ? "high" : "low",
                  intel_fixes_global(fixup)
                      ? ir_global_symbol(assembly->scratch, assembly->program->module, fixup->index)
                      : INTEL_STRINGS_SYMBOL);
}

static void write_kernel(const Assembly *assembly, const IntelKernel *kernel)
{
    Buffer *out = assembly->out;
    const uint64_t *targets = find_branch_targets(assembly, kernel);
    uint32_t next_fixup = 0;
    TraceCursor cursor = {.trace = kernel->compiled.trace};
    buffer_printf(out, "// kernel %s\n", kernel->compiled.signature->name);
    IntelInst inst;
    for (uint32_t offset = 0, size; offset < kernel->code.size; offset += size) {
        size = decode_at(assembly, kernel, offset, &inst);
        if (bitset_has(targets, offset))
            buffer_printf(out, "L%u:\n", assembly->base + offset);
        trace_print_line(out, &cursor, offset, "//");
        buffer_putc(out, '\t');
        intel_print(out, assembly->program->chip, &inst, assembly->base + offset);
        if (next_fixup < kernel->fixups.count && kernel->fixups.items[next_fixup].offset == offset)
            write_fixup(assembly, &kernel->fixups.items[next_fixup++]);
        trace_print_names(out, &cursor, "//");
        buffer_putc(out, '\n');
    }
    buffer_putc(out, '\n');
}

void intel_write_assembly(const ProgramRequest *program, Buffer *out)
{
    Assembly assembly = {program, arena_create(out->arena->job), out, 0};
    for (uint32_t i = 0; i < program->kernel_count; i++) {
        write_kernel(&assembly, intel_program_kernel(program, i));
        assembly.base += (uint32_t)intel_program_kernel(program, i)->code.size;
    }
    Buffer info = {.arena = assembly.scratch};
    intel_write_ze_info(&info, program);
    buffer_puts(out, "// .ze_info\n");
    for (const char *line = buffer_string(&info); *line; line = strchr(line, '\n') + 1)
        buffer_printf(out, "// %.*s\n", (int)strcspn(line, "\n"), line);
    arena_destroy(assembly.scratch);
}
