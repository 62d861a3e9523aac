/* Real instructions with real registers, in blocks: what the last passes work on. */
#pragma once

#include "amd/isa/inst.h"
#include "amd/object/kernel.h"

typedef struct AmdCodeInst {
    AmdInst inst; /* a branch has the target block's index in `immediate` */
    SourceLoc loc;
    /* On an s_getpc_b64 that starts an AmdAddressFixup, the global's index plus 1. Nothing may
     * come between it and the two additions. */
    uint32_t address_of;
} AmdCodeInst;

typedef ARRAY(AmdCodeInst) AmdCodeList;

/* Only a block's last instruction branches. Unless that is s_branch or s_endpgm, the block also
 * runs on into the next one. A block may be empty. */
typedef struct AmdCode {
    Arena *arena;
    const AmdChip *chip;
    ARRAY(AmdCodeList) blocks;
} AmdCode;

/* Gives each ALU instruction its shortest form: the 32-bit encodings, with sources exchanged where
 * that helps; v_fmac, v_fmaak and v_fmamk; the SOPK forms. Until then VALU code is all VOP3. */
void amd_shrink(AmdCode *code, bool tie_multiply_add);

/* Adds the s_waitcnt that each use of a loaded register needs, with the highest count that is safe.
 * Waits already there, from fences, are kept, merged, or dropped if nothing can be outstanding.
 * `force` waits for everything after each memory instruction. */
void amd_insert_waits(AmdCode *code, bool force);

/* Works round the hazards that the hardware leaves to software. */
void amd_fix_hazards(AmdCode *code);

/* Resolves branches, at any distance, and encodes. Fills in the kernel's code, fixups, register
 * counts, and the statistics that follow from those. A far branch may overwrite AMD_SPARE_PAIR. */
void amd_assemble(const AmdCode *code, AmdKernel *kernel, Arena *kernel_arena);

#define AMD_SPARE_PAIR 104 /* s[104:105] are never allocated */

void amd_print_code(Buffer *out, const AmdCode *code);
