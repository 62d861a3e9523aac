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

typedef struct AmdRoutine {
    const char *name;
    uint32_t entry;        /* its first block */
    U32Array return_sites; /* the block after each call of it */
} AmdRoutine;

/* Only a block's last instruction branches, calls or returns. Unless that is s_branch, s_endpgm, a
 * call or a return, the block also runs on into the next one. A block may be empty.
 *
 * The routines follow the kernel. A call is an s_swappc_b64 with no source yet, and a return an
 * s_setpc_b64; both have the routine's index in `immediate`. */
typedef struct AmdCode {
    Arena *arena;
    const AmdChip *chip;
    ARRAY(AmdCodeList) blocks;
    ARRAY(AmdRoutine) routines;
    AmdOperand spare_pair; /* two SGPRs that hold nothing between blocks */
} AmdCode;

/* The passes run in this order: shrink, waits, dual issue, VGPR release, hazards, clauses, delays.
 * After dual issue, a VOPD is two neighbouring items of a list. */

/* Gives each ALU instruction its shortest form: the 32-bit encodings, with sources exchanged where
 * that helps; the short multiply-adds; the SOPK forms. Until then VALU code is all VOP3, so a chip
 * whose VOP3 takes no literal can't do without this. */
void amd_shrink(AmdCode *code, bool tie_multiply_add);

/* Adds the s_waitcnt that each use of a loaded register needs; one serves several nearby uses.
 * Waits already there, from fences, are kept, merged, or dropped if nothing can be outstanding.
 * `force` waits for everything after each memory instruction. */
void amd_insert_waits(AmdCode *code, bool force);

/* Optional, for gfx11: pairs nearby independent VALU instructions, so that they issue in one cycle.
 */
void amd_pair_dual_issue(AmdCode *code);

/* Optional, for gfx11: lets another wave have the VGPRs while this one's last stores complete. */
void amd_release_vgprs(AmdCode *code);

/* Works round the hazards that the hardware leaves to software. */
void amd_fix_hazards(AmdCode *code);

/* Optional, for gfx11: marks runs of accesses to neighbouring memory, so that no other wave comes
 * between. */
void amd_form_clauses(AmdCode *code);

/* Optional, for gfx11: adds the s_delay_alu that let another wave issue while a result is on its
 * way. */
void amd_insert_delays(AmdCode *code);

/* Resolves branches, at any distance, and encodes. Fills in the kernel's code, fixups, register
 * counts, and the statistics that follow from those and from its signature, its wanted group ids
 * and its lds_bytes, which must be set. A far branch may overwrite the spare pair. */
void amd_assemble(const AmdCode *code, AmdKernel *kernel, Arena *kernel_arena);

static inline bool amd_is_call(const AmdInst *inst)
{
    return inst->op == AMD_S_SWAPPC_B64;
}

static inline bool amd_is_return(const AmdInst *inst)
{
    return inst->op == AMD_S_SETPC_B64;
}

/* How many items of its list the instruction takes. */
static inline unsigned amd_code_width(const AmdCodeInst *item)
{
    return item->inst.encoding == AMD_VOPD ? 2 : 1;
}

/* The instruction as amd_encode() and amd_print() take it: in place, or copied to `pair`. */
static inline const AmdInst *amd_code_whole(const AmdCodeInst *item, AmdInst pair[2])
{
    if (item->inst.encoding != AMD_VOPD)
        return &item->inst;
    pair[0] = item[0].inst;
    pair[1] = item[1].inst;
    return pair;
}

void amd_print_code(Buffer *out, const AmdCode *code);
