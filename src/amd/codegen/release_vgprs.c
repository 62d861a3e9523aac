/* A wave keeps its registers until its last stores complete, unless it gives them up by a message.
 * That pays where VGPRs limit the number of waves. It would free the wave's scratch memory too, so
 * it must not be sent while a store to that may be outstanding. */
#include "amd/codegen/edits.h"

enum {
    STORES_GLOBAL = 1,
    STORES_SCRATCH = 2,
};

typedef struct Release {
    const AmdCode *code;
    Arena *scratch;
    uint8_t *starts, stores; /* those that may be outstanding */
} Release;

static void visit(void *data, uint32_t block, AmdEdits *edits)
{
    Release *release = data;
    const AmdCodeList *list = &release->code->blocks.items[block];
    release->stores = release->starts[block];
    for (uint32_t index = 0; index < list->count; index++) {
        const AmdInst *inst = &list->items[index].inst;
        if (amd_is_vmem(inst) && amd_has(inst, AMD_OP_STORE | AMD_OP_ATOMIC) &&
            inst->dst[0] == AMD_NO_OPERAND) {
            release->stores |= inst->encoding == AMD_GLOBAL ? STORES_GLOBAL : STORES_SCRATCH;
        } else if (inst->op == AMD_S_WAITCNT_VSCNT && !inst->immediate) {
            release->stores = 0;
        } else if (inst->op == AMD_S_ENDPGM && release->stores == STORES_GLOBAL) {
            /* An erratum asks for the s_nop. */
            ARRAY_PUSH(release->scratch, edits, (AmdEdit){index, amd_inst(AMD_S_NOP)});
            ARRAY_PUSH(
                release->scratch, edits,
                (AmdEdit){index, amd_with_immediate(AMD_S_SENDMSG, AMD_MESSAGE_DEALLOC_VGPRS)});
        }
    }
}

static bool join(void *data, uint32_t successor)
{
    Release *release = data;
    bool changed = release->stores & ~release->starts[successor];
    release->starts[successor] |= release->stores;
    return changed;
}

static bool vgprs_limit_waves(const AmdCode *code)
{
    unsigned limit = AMD_VGPR0 + amd_vgprs_for_waves(code->chip, code->chip->max_waves);
    ARRAY_FOREACH (const AmdCodeList, block, &code->blocks)
        ARRAY_FOREACH (const AmdCodeInst, item, block)
            if (amd_is_vgpr(item->inst.dst[0]) &&
                (unsigned)item->inst.dst[0] + amd_ops[item->inst.op].dst[0].dwords > limit)
                return true;
    return false;
}

void amd_release_vgprs(AmdCode *code)
{
    if (!vgprs_limit_waves(code))
        return;
    Arena *scratch = arena_create(code->arena->job);
    Release release = {code, scratch, ARENA_ZEROED(scratch, uint8_t, code->blocks.count), 0};
    amd_solve_and_edit(code, scratch, (AmdDataflow){&release, visit, join});
    arena_destroy(scratch);
}
