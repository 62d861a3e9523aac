/* The cases in which gfx11 doesn't see a dependence by itself, in compute code with waves of 32:
 *
 *     transcendental use   A VALU reads a VGPR that a transcendental wrote, with at most five VALU
 *                          instructions and one other transcendental between. s_waitcnt_depctr
 *                          cures it, and so does any LDS or vector memory instruction between.
 *                          RDNA 3.5 is free of it.
 *     compare, permute     v_permlane is the next VALU after a v_cmpx. Any VALU but v_nop cures it.
 *     matrix, matrix       v_wmma multiplies what the VALU just before, a v_wmma, wrote. Any VALU
 *                          cures it.
 *
 * The partial forwarding and mask write hazards need waves of 64, and the LDS direct ones graphics.
 */
#include "amd/codegen/hazards.h"

#define MOST_VALUS_AFTER_TRANSCENDENTAL 5
#define MOST_TRANSCENDENTALS_AFTER_TRANSCENDENTAL 1

typedef enum ThreatKind {
    THREAT_TRANSCENDENTAL,
    THREAT_EXEC_COMPARE,
    THREAT_MATRIX,
} ThreatKind;

static bool permutes_lanes(const AmdInst *inst)
{
    return inst->op == AMD_V_PERMLANE16_B32 || inst->op == AMD_V_PERMLANEX16_B32 ||
           inst->op == AMD_V_PERMLANE64_B32;
}

static bool multiplies_matrices(const AmdInst *inst)
{
    return inst->op >= AMD_V_WMMA_F32_16X16X16_F16 && inst->op <= AMD_V_WMMA_I32_16X16X16_IU4;
}

static bool reads(const AmdChip *chip, const AmdInst *inst, AmdRange range, unsigned most_reads)
{
    AmdAccesses accesses;
    amd_accesses(chip, inst, &accesses);
    return any_range_overlaps(accesses.reads, MIN(accesses.read_count, most_reads), range);
}

/* The instruction that must come before `inst`, a VALU, because of the threat; or AMD_NO_OP. */
static AmdInst cure_for(const AmdChip *chip, const Threat *threat, const AmdInst *inst)
{
    AmdInst cure = {.op = AMD_NO_OP};
    if (threat->kind == THREAT_TRANSCENDENTAL && reads(chip, inst, threat->registers, UINT32_MAX)) {
        cure = amd_with_immediate(AMD_S_WAITCNT_DEPCTR, AMD_DEPCTR_NO_WAIT & ~AMD_DEPCTR_VA_VDST);
    } else if (threat->kind == THREAT_EXEC_COMPARE && permutes_lanes(inst)) {
        cure = amd_inst(AMD_V_MOV_B32);
        cure.dst[0] = cure.src[0] = inst->src[0];
    } else if (threat->kind == THREAT_MATRIX && multiplies_matrices(inst) &&
               reads(chip, inst, threat->registers, 2)) {
        cure = amd_inst(AMD_V_NOP);
    }
    return cure;
}

static bool outlasts(Threat *threat, const AmdInst *inst)
{
    if (threat->kind == THREAT_EXEC_COMPARE)
        return !amd_is_valu(inst) || inst->op == AMD_V_NOP;
    if (threat->kind == THREAT_MATRIX)
        return !amd_is_valu(inst);
    if (inst->encoding >= AMD_DS ||
        (inst->op == AMD_S_WAITCNT_DEPCTR && !(inst->immediate & AMD_DEPCTR_VA_VDST)))
        return false;
    threat->age += amd_is_valu(inst);
    threat->transcendentals += amd_has(inst, AMD_OP_TRANSCENDENTAL);
    return threat->age <= MOST_VALUS_AFTER_TRANSCENDENTAL &&
           threat->transcendentals <= MOST_TRANSCENDENTALS_AFTER_TRANSCENDENTAL;
}

static void note(const AmdChip *chip, const AmdInst *inst, Arena *arena, Threats *threats)
{
    if (!amd_is_valu(inst))
        return;
    Threat threat = {.registers = {inst->dst[0], amd_ops[inst->op].dst[0].dwords}};
    if (amd_has(inst, AMD_OP_TRANSCENDENTAL) && amd_chip_has(chip, AMD_ERRATUM_TRANSCENDENTAL_USE))
        threat.kind = THREAT_TRANSCENDENTAL;
    else if (amd_has(inst, AMD_OP_WRITES_EXEC))
        threat.kind = THREAT_EXEC_COMPARE;
    else if (multiplies_matrices(inst))
        threat.kind = THREAT_MATRIX;
    else
        return;
    ARRAY_PUSH(arena, threats, threat);
}

/* A cure may itself be a VALU that needs one, so the wait, which never does, comes first. */
static AmdInst first_cure(const AmdChip *chip, const Threats *threats, const AmdInst *inst)
{
    AmdInst cure = {.op = AMD_NO_OP};
    for (ThreatKind kind = 0; kind <= THREAT_MATRIX && amd_is_valu(inst); kind++)
        ARRAY_FOREACH (const Threat, threat, threats)
            if (threat->kind == kind && cure.op == AMD_NO_OP)
                cure = cure_for(chip, threat, inst);
    return cure;
}

const HazardRules amd_gfx11_hazards = {note, outlasts, first_cure};
