/* Puts s_clause before each run of loads, or of stores, from one base address. They are likely to
 * share cache lines, and a clause keeps other waves' accesses from coming between. A run has no
 * wait in it, so none of its instructions depends on another. */
#include "amd/codegen/edits.h"

#define LONGEST_CLAUSE 32 /* the field holds more, but longer ones can hang gfx11 */

static bool can_start_clause(const AmdInst *inst)
{
    return (inst->encoding == AMD_SMEM || amd_is_vmem(inst)) &&
           amd_has(inst, AMD_OP_LOAD | AMD_OP_STORE);
}

static bool continues_clause(const AmdInst *first, const AmdInst *inst)
{
    uint32_t direction = amd_ops[first->op].properties & (AMD_OP_LOAD | AMD_OP_STORE);
    if (inst->encoding != first->encoding || !amd_has(inst, direction) ||
        inst->src[2] != first->src[2])
        return false;
    return inst->src[2] != AMD_NO_OPERAND || inst->src[0] == first->src[0];
}

void amd_form_clauses(AmdCode *code)
{
    AmdEdits edits = {0};
    ARRAY_FOREACH (AmdCodeList, block, &code->blocks) {
        edits.count = 0;
        for (uint32_t index = 0, length; index < block->count; index += length) {
            const AmdCodeInst *run = &block->items[index];
            uint32_t most =
                can_start_clause(&run->inst) ? MIN(LONGEST_CLAUSE, block->count - index) : 1;
            length = 1;
            while (length < most && continues_clause(&run->inst, &run[length].inst))
                length++;
            if (length > 1)
                ARRAY_PUSH(code->arena, &edits,
                           (AmdEdit){index, amd_with_immediate(AMD_S_CLAUSE, length - 1)});
        }
        amd_apply_edits(code, block, &edits);
    }
}
