/* Real instructions with real registers, in one list: what the last passes work on. */
#pragma once

#include "intel/isa/inst.h"
#include "intel/object/kernel.h"

/* A branch's `jip` and `uip` are indices into the list, of the instruction that the hardware's own
 * field must lead to. A pass that adds instructions keeps them right. */
typedef struct IntelCodeInst {
    IntelInst inst;
    SourceLoc loc;
    uint32_t address_kind : 3, address_index : 29; /* for an IntelAddressFixup */
} IntelCodeInst;

/* Sources and results that are indirect may be any GRF. One instruction ends the thread,
 * and the kernel's routines follow it. Each ends in its `ret`, whose `jip` is the routine's start.
 */
typedef struct IntelCode {
    Arena *arena;
    const IntelChip *chip;
    ARRAY(IntelCodeInst) insts;
} IntelCode;

/* On a chip without a hardware scoreboard, adds distances, tokens and sync.nop. On any, works round
 * the errata that are software's to fix. `force` waits for everything at each instruction. */
void intel_resolve_dependencies(IntelCode *code, bool force);

/* Compacts, resolves branches and encodes. Fills in the kernel's code and fixups, and the
 * statistics that follow from those. With `validate`, an instruction that breaks a rule fails the
 * job. */
void intel_assemble(const IntelCode *code, IntelKernel *kernel, bool compact, bool validate);

void intel_print_code(Buffer *out, const IntelCode *code);
