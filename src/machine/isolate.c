/* A uniform phi at a divergent join has one register for the whole wave, and its copies run
 * whatever the mask. If it stayed a phi of the logical edges, that register would look free during
 * the second arm, and the copy at the end of the first could overwrite what the second still needs.
 * So it becomes a phi at each of the two places where the physical paths meet. */
#include "machine/layout.h"
#include "machine/passes.h"

static void isolate(MachFunction *function, const MachBlock *join, const MachInst *phi)
{
    MachOperand def = phi->operands[0], first = phi->operands[1], second = phi->operands[2];
    const MachBlock *first_end = mach_block(function, join->preds[MACH_LOGICAL].items[0]);
    MachBlockId flip = first_end->succs[MACH_PHYSICAL].items[0];
    MachBlockId restore = join->preds[MACH_PHYSICAL].items[0];

    MachOperand carried = first;
    if (first.kind == MACH_VALUE) {
        carried = mach_new_value(function, mach_class_of(function, def.value));
        mach_add_phi(function, flip, MACH_PHYSICAL, carried, first, mach_undef());
    }
    mach_add_phi(function, restore, MACH_PHYSICAL, def,
                 second.kind == MACH_UNDEF ? carried : second, carried);
}

void mach_isolate_phis(MachFunction *function)
{
    ARRAY_FOREACH (MachBlock, block, &function->blocks) {
        if (!mach_reconverges(block))
            continue;
        uint32_t kept = 0;
        MACH_FOREACH_PHI (phi, block) {
            if (mach_cfg_of(function, phi->operands[0].value) == MACH_PHYSICAL)
                isolate(function, block, phi);
            else
                block->phis.items[kept++] = *phi;
        }
        block->phis.count = kept;
    }
}
