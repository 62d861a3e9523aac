/* What an instruction does to the registers, in halves of 16 bits: the VGPRs, and then the SGPRs
 * with VCC. */
#include "amd/sim/code_object.h"

#define HALVES 2
#define WHOLE HALVES /* as the number of a half */
#define RESULT_OPSEL 3
#define MOST_INITIAL_SGPRS 21 /* sixteen of the user's and five of the system's */
#define CALL_RESULT_VGPRS 32

void code_object_describe_files(const CodeObject *object, const KernelStats *stats,
                                KernelCode *code)
{
    uint32_t id_vgprs = object->chip->generation == AMD_GFX9 ? 3 : 1;
    code->files[0] = (CodeFile){"v", "VGPRs", AMD_MAX_VGPRS, stats->vgprs, id_vgprs};
    code->files[1] = (CodeFile){"s", "SGPRs", AMD_VCC_HI + 1, stats->sgprs, MOST_INITIAL_SGPRS};
    code->file_count = 2;
    code->units_per_register = HALVES;
}

static void add(Arena *arena, CodeLine *line, AmdRange range, unsigned half, CodeAccessKind kind)
{
    bool is_vector = amd_is_vgpr(range.first);
    if (!is_vector && range.first > AMD_VCC_HI)
        return;
    unsigned first = is_vector ? range.first - AMD_VGPR0 : AMD_MAX_VGPRS + range.first;
    unsigned count = MIN(range.count, AMD_MAX_VGPRS + (is_vector ? 0 : AMD_VCC_HI + 1u) - first);
    CodeAccess access = {first * HALVES, count * HALVES, kind};
    if (half != WHOLE && is_vector)
        access = (CodeAccess){first * HALVES + half, 1, kind};
    ARRAY_PUSH(arena, &line->accesses, access);
}

static unsigned half_read(const AmdInst *inst, AmdOperand operand)
{
    unsigned halves = 0;
    for (unsigned i = 0; i < COUNT_OF(inst->src); i++) {
        bool is_half =
            amd_is_valu(inst) && amd_ops[inst->op].src[i].is_half && !(inst->flags & AMD_SDWA);
        if (inst->src[i] == operand)
            halves |= is_half ? 1u << (inst->opsel >> i & 1) : 3;
    }
    return halves == 1 || halves == 2 ? halves - 1 : WHOLE;
}

/* gfx9's 16-bit arithmetic clears the other half. */
static unsigned half_written(const AmdChip *chip, const AmdInst *inst)
{
    if (amd_has(inst, AMD_OP_LOAD) && amd_has(inst, AMD_OP_READS_RESULT))
        return strstr(amd_ops[inst->op].name, "_hi") != NULL;
    bool is_half = amd_is_valu(inst) && amd_ops[inst->op].dst[0].is_half;
    return is_half && chip->generation != AMD_GFX9 ? inst->opsel >> RESULT_OPSEL & 1u : WHOLE;
}

static bool may_skip_lanes(const AmdInst *inst)
{
    bool fills_all = inst->dpp_masks == UINT8_MAX && (inst->flags & AMD_DPP_BOUND_CTRL);
    return (inst->flags & AMD_DPP16) && !fills_all;
}

void code_object_add_accesses(Arena *arena, const AmdChip *chip, const AmdInst *inst,
                              CodeLine *line)
{
    AmdAccesses accesses;
    amd_accesses(chip, inst, &accesses);
    /* A vector instruction that is said to read its result only keeps a part of it. */
    bool keeps_part = false;
    for (uint32_t i = 0; i < accesses.read_count; i++) {
        AmdRange read = accesses.reads[i];
        bool is_kept = amd_is_vgpr(read.first) && read.first == inst->dst[0];
        for (unsigned source = 0; source < COUNT_OF(inst->src); source++)
            is_kept &= inst->src[source] != read.first;
        is_kept &= inst->op != AMD_V_SWAP_B32 && inst->op != AMD_V_SWAP_B16;
        keeps_part |= is_kept;
        if (!is_kept)
            add(arena, line, read, half_read(inst, read.first), CODE_READ);
    }
    for (uint32_t i = 0; i < accesses.write_count; i++) {
        unsigned half = i ? WHOLE : half_written(chip, inst);
        bool is_partial = !i && ((keeps_part && half == WHOLE) || may_skip_lanes(inst));
        add(arena, line, accesses.writes[i], half, is_partial ? CODE_PARTIAL_WRITE : CODE_WRITE);
    }
    if (inst->op == AMD_S_SWAPPC_B64)
        add(arena, line, (AmdRange){AMD_VGPR0, CALL_RESULT_VGPRS}, WHOLE, CODE_PARTIAL_WRITE);
}
