/* Leaves SSA. All that happens on an edge, for both CFGs, is one parallel copy at the end of the
 * predecessor; parallel_copy.h puts it in order. */
#include "machine/passes.h"

typedef ARRAY(MachOperand) OperandList;

static void remove_at_end(MachFunction *function, MachBlockId id, OperandList *defs,
                          OperandList *uses)
{
    defs->count = uses->count = 0;
    for (MachCfg cfg = 0; cfg < MACH_CFG_COUNT; cfg++) {
        MachEdgePhis phis = mach_edge_phis(function, id, cfg);
        for (const MachOperand *source; (source = mach_next_phi_source(&phis));) {
            ARRAY_PUSH(function->arena, defs, phis.phi->operands[0]);
            ARRAY_PUSH(function->arena, uses, *source);
        }
    }
    if (!defs->count)
        return;

    MachInstList *insts = &mach_block(function, id)->insts;
    if (insts->count && ARRAY_LAST(insts).op == MACH_EDGE) {
        MachInst moves = ARRAY_POP(insts);
        for (unsigned i = 0; i < moves.def_count; i++) {
            ARRAY_PUSH(function->arena, defs, moves.operands[i]);
            ARRAY_PUSH(function->arena, uses, mach_uses(&moves)[i]);
        }
    }
    JOB_ASSERT(function->arena->job, defs->count <= UINT16_MAX);
    MachInst edge = mach_inst(function, MACH_EDGE, defs->count, uses->count);
    memcpy(edge.operands, defs->items, defs->count * sizeof(MachOperand));
    memcpy(mach_uses(&edge), uses->items, uses->count * sizeof(MachOperand));
    ARRAY_PUSH(function->arena, insts, edge);
}

void mach_remove_phis(MachFunction *function)
{
    OperandList defs = {0}, uses = {0};
    MACH_FOREACH_BLOCK (block, function)
        remove_at_end(function, block, &defs, &uses);
}
