/* What the passes over AmdCode share: changing a block in one go, and forward dataflow. */
#pragma once

#include "amd/codegen/code.h"

/* Puts an instruction before the item at `index`; AMD_NO_OP removes the item. */
typedef struct AmdEdit {
    uint32_t index;
    AmdInst inst;
} AmdEdit;

/* In the order of their indices, an insertion before a removal at the same one. */
typedef ARRAY(AmdEdit) AmdEdits;

static inline AmdInst amd_with_immediate(AmdOp op, int32_t immediate)
{
    AmdInst inst = amd_inst(op);
    inst.immediate = immediate;
    return inst;
}

/* A new instruction has the source location of the one that it stands before. */
void amd_apply_edits(AmdCode *code, AmdCodeList *block, const AmdEdits *edits);

typedef struct AmdDataflow {
    void *data;
    /* Takes the working state from the block's start to its end, and notes the edits that it needs.
     */
    void (*visit)(void *data, uint32_t block, AmdEdits *edits);
    /* Joins the working state into a successor's start, and says whether that changed. A start may
     * only ever grow, and only so far. */
    bool (*join)(void *data, uint32_t successor);
} AmdDataflow;

/* Visits blocks until no start changes, then applies the edits from each one's last visit. */
void amd_solve_and_edit(AmdCode *code, Arena *scratch, AmdDataflow flow);
