/* Writes the text that llvm-mc and lld turn into the same kernels as the code object has. The
 * instructions are decoded from the finished words, so the text can't drift from them. */
#include "amd/object/contents.h"

#include "base/bitset.h"

#include <stdio.h>

#define BYTES_ON_A_LINE 16

typedef struct Assembly {
    const ProgramRequest *program;
    Arena *scratch;
    Buffer *out;
} Assembly;

static const char *quoted_symbol(Arena *arena, const char *name)
{
    size_t plain = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789.");
    if (!name[plain] && name[0] >= 'A')
        return name;
    if (strpbrk(name, "\"\\\n"))
        job_fail(arena->job, NO_LOC, "the name '%s' cannot be written in assembly text", name);
    return arena_printf(arena, "\"%s\"", name);
}

static const char *global_name(const Assembly *assembly, uint32_t global)
{
    return quoted_symbol(assembly->scratch,
                         ir_global_symbol(assembly->scratch, assembly->program->module, global));
}

static unsigned decode_at(const Assembly *assembly, const AmdKernel *kernel, uint32_t word,
                          AmdInst inst[2])
{
    unsigned size = amd_decode(assembly->program->chip, kernel->code.items + word,
                               kernel->code.count - word, inst);
    JOB_ASSERT(assembly->scratch->job, size);
    return size;
}

static uint64_t *find_branch_targets(const Assembly *assembly, const AmdKernel *kernel)
{
    uint64_t *targets = bitset_create(assembly->scratch, kernel->code.count + 1);
    for (uint32_t word = 0; word < kernel->code.count;) {
        AmdInst inst[2];
        word += decode_at(assembly, kernel, word, inst);
        if (amd_has(inst, AMD_OP_BRANCH))
            bitset_add(targets, word + inst->immediate);
    }
    return targets;
}

/* One of a fixup's two additions. A relocation counts from its own word, and not from the address
 * that s_getpc_b64 gave, so the difference is added. */
static void write_address_half(const Assembly *assembly, const AmdInst *inst, uint32_t global,
                               unsigned literal_word)
{
    Buffer *out = assembly->out;
    buffer_printf(out, "%s ", amd_ops[inst->op].name);
    amd_print_operand(out, inst->dst[0], 1);
    buffer_puts(out, ", ");
    amd_print_operand(out, inst->src[0], 1);
    buffer_printf(out, ", %s@rel32@%s+%u", global_name(assembly, global),
                  literal_word == AMD_FIXUP_LOW_WORD ? "lo" : "hi", (literal_word - 1) * 4);
}

/* Returns the routine's symbol. */
static const char *begin_routine(const Assembly *assembly, const char *previous, const char *name)
{
    name = quoted_symbol(assembly->scratch, name);
    buffer_printf(assembly->out, "\t.size %s, .-%s\n\n\t.type %s,@function\n%s:\n", previous,
                  previous, name, name);
    return name;
}

/* Returns the symbol that the last of the code belongs to. */
static const char *write_code(const Assembly *assembly, const AmdKernel *kernel, uint32_t number,
                              const char *symbol)
{
    Buffer *out = assembly->out;
    const uint64_t *targets = find_branch_targets(assembly, kernel);
    uint32_t next_fixup = 0, next_routine = 0;
    TraceCursor cursor = {.trace = kernel->compiled.trace};
    for (uint32_t word = 0;;) {
        if (bitset_has(targets, word))
            buffer_printf(out, ".L%u_%u:\n", number, word);
        if (word == kernel->code.count)
            return symbol;
        if (word == amd_code_before(kernel, next_routine))
            symbol = begin_routine(assembly, symbol, kernel->routines.items[next_routine++].name);
        trace_print_line(out, &cursor, word * sizeof word, ";");
        AmdInst inst[2];
        word += decode_at(assembly, kernel, word, inst);
        buffer_putc(out, '\t');
        const AmdAddressFixup *fixup =
            next_fixup < kernel->fixups.count ? &kernel->fixups.items[next_fixup] : NULL;
        if (fixup && word > fixup->word + AMD_FIXUP_LOW_WORD) {
            write_address_half(assembly, inst, fixup->global, word - 1 - fixup->word);
            next_fixup += word > fixup->word + AMD_FIXUP_HIGH_WORD;
        } else {
            char label[32] = "";
            if (amd_has(inst, AMD_OP_BRANCH))
                snprintf(label, sizeof label, ".L%u_%u", number, word + inst->immediate);
            amd_print(out, assembly->program->chip, inst, label);
        }
        trace_print_names(out, &cursor, ";");
        buffer_putc(out, '\n');
    }
}

static void write_kernel(const Assembly *assembly, uint32_t number)
{
    Buffer *out = assembly->out;
    const AmdKernel *kernel = amd_program_kernel(assembly->program, number);
    const char *name = quoted_symbol(assembly->scratch, kernel->compiled.signature->name);
    buffer_printf(out, "\n\t.text\n\t.protected %s\n\t.globl %s\n", name, name);
    buffer_printf(out, "\t.balign %d\n\t.type %s,@function\n%s:\n", AMD_CODE_ALIGN, name, name);
    const char *last = write_code(assembly, kernel, number, name);
    buffer_printf(out, "\t.size %s, .-%s\n\n", last, last);

    buffer_printf(out, "\t.section .rodata\n\t.balign %d\n\t.amdhsa_kernel %s\n",
                  AMD_DESCRIPTOR_BYTES, name);
    AmdSettings settings = amd_descriptor_settings(assembly->scratch, assembly->program, kernel);
    ARRAY_FOREACH (const AmdSetting, setting, &settings)
        buffer_printf(out, "\t\t.amdhsa_%s %u\n", setting->directive, setting->value);
    buffer_puts(out, "\t.end_amdhsa_kernel\n");
}

static void write_global(const Assembly *assembly, uint32_t index)
{
    Buffer *out = assembly->out;
    const IrGlobal *global = &assembly->program->module->globals.items[index];
    const char *name = global_name(assembly, index);
    buffer_printf(out, "\n\t.section %s\n\t.balign %u\n\t.type %s,@object\n%s:",
                  amd_global_is_written(global) ? ".data" : ".rodata", MAX(global->align, 1), name,
                  name);
    for (uint32_t i = 0; i < global->size; i++)
        buffer_printf(out, "%s%u", i % BYTES_ON_A_LINE ? ", " : "\n\t.byte ", global->bytes[i]);
    buffer_printf(out, "\n\t.size %s, %u\n", name, global->size);
    ARRAY_FOREACH (const IrRelocation, relocation, &global->relocations)
        buffer_printf(out, "\t.reloc %s+%u, R_AMDGPU_ABS64, %s%+lld\n", name, relocation->offset,
                      global_name(assembly, relocation->global),
                      (long long)amd_relocation_addend(global, *relocation));
}

void amd_write_assembly(const ProgramRequest *program, Buffer *out)
{
    Assembly assembly = {program, arena_create(out->arena->job), out};
    buffer_printf(out, "\t.amdgcn_target \"%s\"\n\t.amdhsa_code_object_version 5\n",
                  amd_target_name(assembly.scratch, program->chip));
    for (uint32_t i = 0; i < program->kernel_count; i++)
        write_kernel(&assembly, i);
    uint32_t code_end = amd_plain_word(program->chip, amd_code_end(program->chip));
    buffer_printf(out, "\n\t.text\n\t.balignl %d, 0x%x\n\t.fill %d, 4, 0x%x\n", AMD_CODE_LINE_BYTES,
                  code_end, AMD_CODE_END_BYTES / 4, code_end);

    U32Array globals = amd_reachable_globals(assembly.scratch, program);
    ARRAY_FOREACH (const uint32_t, global, &globals)
        write_global(&assembly, *global);

    buffer_puts(out, "\n\t.amdgpu_metadata\n---");
    amd_write_metadata(&(Document){.out = out, .is_yaml = true}, assembly.scratch, program);
    buffer_puts(out, "\n...\n\t.end_amdgpu_metadata\n");
    arena_destroy(assembly.scratch);
}
