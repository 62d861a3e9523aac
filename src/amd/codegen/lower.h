/* From allocated machine IR to real instructions: what its files share. */
#pragma once

#include "amd/codegen/target.h"
#include "machine/parallel_copy.h"

typedef struct Lowering {
    const MachFunction *function;
    uint32_t routine; /* the function's index, if it is one */
    const AmdChip *chip;
    Arena *arena;
    AmdCodeList *out;
    SourceLoc loc;
    CopyOrderer orderer;
    uint32_t spill_base;   /* the scratch address of the first spill slot */
    uint32_t scratch_end;  /* after the last slot in use */
    AmdOperand first_host; /* the VGPRs whose lanes hold spilled SGPRs */
    AmdOperand temporary;  /* a VGPR for copies, if any VGPR is spilled */
    AmdOperand scratch_descriptor, spare_pair;
    AmdOperand scalar_temporary; /* an SGPR for copies */
    uint32_t far_offset;         /* the scratch offset that it still holds, or 0 */
} Lowering;

/* Valid until the next one. */
AmdInst *lowering_emit(Lowering *lowering, AmdOp op);

AmdOperand lowering_register(const Lowering *lowering, MachOperand operand);

/* Makes a finished scratch instruction a buffer one, if the chip wants that. */
void lowering_reach_scratch(const Lowering *lowering, AmdInst *inst);

/* A MACH_COPY, MACH_MOVES or MACH_EDGE. Leaves SCC alone. */
void lower_copies(Lowering *lowering, const MachInst *copy);

/* Joins the blocks' code into the whole, with no more jumps and changes of mask than it needs. Each
 * block's conditional branch is still its last instruction, with no target yet. */
AmdCode lower_branches(const MachFunction *function, const AmdChip *chip, AmdCodeList *blocks);

/* Appends a kernel's or a routine's code, with a block ending at each call. */
void lower_append_function(AmdCode *whole, const AmdCode *part);
