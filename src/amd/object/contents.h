/* What a code object holds, in the form that both its writers take: the binary's and the text's. */
#pragma once

#include "amd/isa/inst.h"
#include "amd/object/document.h"
#include "amd/object/kernel.h"
#include "ir/globals.h"

enum {
    AMD_CODE_ALIGN = 256,
    AMD_DESCRIPTOR_BYTES = 64, /* also its alignment */
    AMD_DESCRIPTOR_ENTRY_OFFSET = 16,

    /* The instruction fetcher runs three lines ahead, and must find s_code_end there. */
    AMD_CODE_LINE_BYTES = 128,
    AMD_CODE_END_BYTES = 3 * AMD_CODE_LINE_BYTES,

    /* An AmdAddressFixup's literals, in words from its start. s_getpc_b64 gives word 1's address.
     */
    AMD_FIXUP_LOW_WORD = 2,
    AMD_FIXUP_HIGH_WORD = 4,
};

static inline const AmdKernel *amd_program_kernel(const ProgramRequest *program, uint32_t index)
{
    return (const AmdKernel *)program->kernels[index];
}

/* What follows the last kernel. */
static inline AmdOp amd_code_end(const AmdChip *chip)
{
    return amd_chip_has_op(chip, AMD_S_CODE_END) ? AMD_S_CODE_END : AMD_S_NOP;
}

/* The encoding of an instruction that has no operands. */
uint32_t amd_plain_word(const AmdChip *chip, AmdOp op);

/* "amdgcn-amd-amdhsa--gfx1100" */
char *amd_target_name(Arena *arena, const AmdChip *chip);

typedef struct AmdArgumentLayout {
    uint32_t *offsets; /* of the explicit ones */
    uint32_t hidden_offset, size, align;
} AmdArgumentLayout;

AmdArgumentLayout amd_argument_layout(Arena *arena, const AmdKernel *kernel);

/* One of the kernel descriptor's settings. */
typedef struct AmdSetting {
    const char *directive; /* without ".amdhsa_" */
    uint32_t value;
    uint16_t bit;     /* in the descriptor */
    uint32_t encoded; /* what stands there */
} AmdSetting;

typedef ARRAY(AmdSetting) AmdSettings;

/* Everything in the descriptor but the offset of the code. */
AmdSettings amd_descriptor_settings(Arena *arena, const ProgramRequest *program,
                                    const AmdKernel *kernel);

/* The indices, in order, of the module's globals that the kernels can reach. */
U32Array amd_reachable_globals(Arena *arena, const ProgramRequest *program);

/* Whether the kernels, or the loader as it relocates, may write it. */
static inline bool amd_global_is_written(const IrGlobal *global)
{
    return global->space != IR_SPACE_CONSTANT || global->relocations.count;
}

int64_t amd_relocation_addend(const IrGlobal *global, IrRelocation relocation);

void amd_write_metadata(Document *document, Arena *scratch, const ProgramRequest *program);
