/* AMD's registers and instructions, in the machine layer's terms. */
#pragma once

#include "amd/codegen/code.h"
#include "machine/machine.h"

typedef enum AmdClass {
    AMD_CLASS_SCC,  /* selection reads it right after writing it, so it never has to spill */
    AMD_CLASS_SGPR, /* uniform values and lane masks */
    AMD_CLASS_LANE, /* spilled SGPRs, each in one lane of a VGPR set aside for them */
    AMD_CLASS_VGPR,
    AMD_CLASS_SCRATCH, /* spilled VGPRs, after the private variables */
    AMD_CLASS_COUNT
} AmdClass;

/* MachInst.modifiers. */
enum {
    AMD_MODIFIER_NEG_SHIFT = 0, /* three bits each, as in AmdInst */
    AMD_MODIFIER_ABS_SHIFT = 3,
    AMD_MODIFIER_FLAGS_SHIFT = 6, /* AMD_CLAMP to AMD_DLC */
};

/* In a VALU instruction's `immediate`: the lower bytes select a part of each source, as in AmdSdwa.
 */
#define AMD_READS_PARTS (1 << 24)

/* For a packed instruction, each of those bytes has these instead. */
enum {
    AMD_PACKED_LOW_FROM_HIGH = 1,
    AMD_PACKED_HIGH_FROM_HIGH = 2,
    AMD_PACKED_NEGATE_HIGH = 4,
};

/* An instruction's operands are AmdInst's, in order, and then SCC.
 *
 * s_getpc_b64 stands for the whole address of the global in `immediate`. A conditional branch is
 * taken to the block's second physical successor. Private memory is reached by the scratch
 * instructions, which become buffer instructions on a chip that has buffer scratch. */
static inline unsigned amd_mach_op(AmdOp op)
{
    return MACH_FIRST_VENDOR_OP + op;
}

/* Lowering puts these above the SGPRs that were allocated: scratch's descriptor, and a spare pair.
 */
#define AMD_SCRATCH_DESCRIPTOR_SGPRS 4
#define AMD_SPARE_SGPRS 2

/* `max_registers` is 0 for the chip's own limits. */
unsigned amd_vgpr_limit(const AmdChip *chip, const KernelSignature *signature,
                        unsigned max_registers);

/* Whether spilled SGPRs would leave half of the VGPRs free. If not, loaded values are better held
 * per lane, from where they can go on to scratch. Needs liveness. */
bool amd_uniforms_fit(const MachFunction *function);

MachFunction *amd_function_create(Arena *arena, const AmdChip *chip, const IrFunction *ir,
                                  const AmdKernel *kernel, unsigned max_registers);

/* Fills in the kernel's memory sizes and what it wants at launch. */
void amd_select(MachFunction *function, const AmdChip *chip, const IrFunction *ir,
                DivergenceRules rules, bool tie_multiply_add, AmdKernel *kernel);

/* From the kernel's allocated function and routines. Fills in its spill statistics. */
AmdCode amd_lower(const MachFunction *function, uint32_t routine_count, const AmdChip *chip,
                  AmdKernel *kernel);
