#include "amd/object/contents.h"

#include "base/bitset.h"

#define HIDDEN_ALIGN 8
#define LEAST_ARGUMENT_ALIGN 4

uint32_t amd_plain_word(const AmdChip *chip, AmdOp op)
{
    uint32_t words[AMD_MAX_INST_WORDS];
    AmdInst inst = amd_inst(op);
    amd_encode(chip, &inst, words);
    return words[0];
}

char *amd_target_name(Arena *arena, const AmdChip *chip)
{
    return arena_printf(arena, "amdgcn-amd-amdhsa--%s", chip->name);
}

uint32_t amd_argument_offsets(const KernelSignature *signature, uint32_t *offsets)
{
    uint32_t end = 0;
    ARRAY_FOREACH (const KernelArg, arg, &signature->args) {
        *offsets = align_up(end, MAX(arg->align, 1));
        end = *offsets++ + arg->size;
    }
    return align_up(end, HIDDEN_ALIGN);
}

AmdArgumentLayout amd_argument_layout(Arena *arena, const AmdKernel *kernel)
{
    const KernelSignature *signature = kernel->compiled.signature;
    AmdArgumentLayout layout = {.offsets = ARENA_UNINIT(arena, uint32_t, signature->args.count),
                                .align = LEAST_ARGUMENT_ALIGN};
    layout.hidden_offset = amd_argument_offsets(signature, layout.offsets);
    for (uint32_t i = 0; i < signature->args.count; i++) {
        const KernelArg *arg = &signature->args.items[i];
        layout.size = align_up(layout.offsets[i] + arg->size, LEAST_ARGUMENT_ALIGN);
        layout.align = MAX(layout.align, arg->align);
    }
    if (kernel->uses_hidden_args || kernel->uses_printf) {
        layout.size = layout.hidden_offset + AMD_HIDDEN_BYTES;
        layout.align = MAX(layout.align, HIDDEN_ALIGN);
    }
    return layout;
}

uint32_t amd_printf_arg_bytes(const IrPrintfArg *arg)
{
    if (arg->string)
        return align_up(strlen(arg->string) + 1, 4);
    uint32_t bytes = ir_type_bytes(arg->type) * (arg->components == 3 ? 4 : arg->components);
    return bytes % 4 ? arg->components * 4 : bytes;
}

static void reach(Arena *arena, uint64_t *reached, U32Array *work, uint32_t global)
{
    if (!bitset_has(reached, global)) {
        bitset_add(reached, global);
        ARRAY_PUSH(arena, work, global);
    }
}

U32Array amd_reachable_globals(Arena *arena, const ProgramRequest *program)
{
    const IrModule *module = program->module;
    uint64_t *reached = bitset_create(arena, module->globals.count);
    U32Array globals = {0};
    for (uint32_t i = 0; i < program->kernel_count; i++)
        ARRAY_FOREACH (const AmdAddressFixup, fixup, &amd_program_kernel(program, i)->fixups)
            reach(arena, reached, &globals, fixup->global);
    while (globals.count) {
        const IrGlobal *global = &module->globals.items[ARRAY_POP(&globals)];
        JOB_ASSERT(arena->job, global->space != IR_SPACE_LOCAL);
        ARRAY_FOREACH (const IrRelocation, relocation, &global->relocations)
            reach(arena, reached, &globals, relocation->global);
    }
    BITSET_FOREACH (global, reached, module->globals.count)
        ARRAY_PUSH(arena, &globals, global);
    return globals;
}

int64_t amd_relocation_addend(const IrGlobal *global, IrRelocation relocation)
{
    int64_t addend;
    memcpy(&addend, global->bytes + relocation.offset, sizeof addend);
    return addend;
}

char *amd_global_symbol(Arena *arena, const IrModule *module, uint32_t global)
{
    const char *name = module->globals.items[global].name;
    return arena_printf(arena, "global.%u.%s", global, name ? name : "");
}
