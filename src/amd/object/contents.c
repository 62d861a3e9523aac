#include "amd/object/contents.h"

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

U32Array amd_reachable_globals(Arena *arena, const ProgramRequest *program)
{
    U32Array roots = {0};
    for (uint32_t i = 0; i < program->kernel_count; i++)
        ARRAY_FOREACH (const AmdAddressFixup, fixup, &amd_program_kernel(program, i)->fixups)
            ARRAY_PUSH(arena, &roots, fixup->global);
    return ir_reachable_globals(arena, program->module, &roots);
}

int64_t amd_relocation_addend(const IrGlobal *global, IrRelocation relocation)
{
    int64_t addend;
    memcpy(&addend, global->bytes + relocation.offset, sizeof addend);
    return addend;
}
