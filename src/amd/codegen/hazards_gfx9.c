/* gfx9's wait states: how many instructions, or cycles of s_nop, must stand between two.
 *
 *     a VALU writes an SGPR      5  a vector memory instruction reads it
 *     a VALU writes an SGPR      4  it selects the lane of a v_readlane or v_writelane
 *     a VALU writes VCC          4  v_div_fmas
 *     s_setreg                   2  s_setreg
 *     a store of over 64 bits    1  a VALU overwrites its data
 *
 * After a page fault, a run of scalar or of vector memory instructions may start again. So once a
 * run has a result, it is broken before a store, and before it would overwrite anything it reads.
 *
 * The manual's other cases need DPP, M0, s_getreg, or a VALU that writes EXEC. We emit none. */
#include "amd/codegen/hazards.h"

#define BEFORE_MEMORY_READS_SGPR 5
#define BEFORE_LANE_SELECT 4
#define BEFORE_DIV_FMAS 4
#define BETWEEN_SETREGS 2
#define AFTER_WIDE_STORE 1

#define LONGEST_RUN 64 /* one s_nop more keeps the work linear */

typedef enum ThreatKind {
    THREAT_SGPR,
    THREAT_SETREG,
    THREAT_WIDE_STORE,
    /* What the current run reads and writes. */
    THREAT_SCALAR_RUN_READ,
    THREAT_SCALAR_RUN_WRITE,
    THREAT_VECTOR_RUN_READ,
    THREAT_VECTOR_RUN_WRITE,
} ThreatKind;

static bool sets_register(const AmdInst *inst)
{
    return inst->op == AMD_S_SETREG_B32 || inst->op == AMD_S_SETREG_IMM32_B32;
}

static bool is_in_a_run(const AmdInst *inst)
{
    return inst->encoding == AMD_SMEM || amd_is_vmem(inst);
}

static ThreatKind run_kind(const AmdInst *inst, bool writes)
{
    return (inst->encoding == AMD_SMEM ? THREAT_SCALAR_RUN_READ : THREAT_VECTOR_RUN_READ) + writes;
}

static void add(Arena *arena, Threats *threats, ThreatKind kind, AmdRange registers)
{
    ARRAY_PUSH(arena, threats, (Threat){.registers = registers, .kind = kind});
}

static void note(const AmdChip *chip, const AmdInst *inst, Arena *arena, Threats *threats)
{
    const AmdOpInfo *info = &amd_ops[inst->op];
    for (unsigned i = 0; amd_is_valu(inst) && i < COUNT_OF(inst->dst); i++)
        if (amd_is_scalar_register(inst->dst[i]))
            add(arena, threats, THREAT_SGPR,
                (AmdRange){inst->dst[i], amd_operand_dwords(chip, info->dst[i])});
    if (sets_register(inst))
        add(arena, threats, THREAT_SETREG, (AmdRange){0});
    if (amd_is_vmem(inst) && info->src[1].dwords > 2)
        add(arena, threats, THREAT_WIDE_STORE, (AmdRange){inst->src[1], info->src[1].dwords});
    if (!is_in_a_run(inst) || !amd_chip_has(chip, AMD_FEATURE_REPLAY))
        return;
    AmdAccesses accesses;
    amd_accesses(chip, inst, &accesses);
    for (unsigned i = 0; i < accesses.read_count; i++)
        add(arena, threats, run_kind(inst, false), accesses.reads[i]);
    for (unsigned i = 0; i < accesses.write_count; i++)
        add(arena, threats, run_kind(inst, true), accesses.writes[i]);
}

static bool outlasts(Threat *threat, const AmdInst *inst)
{
    threat->age += inst->op == AMD_S_NOP ? inst->immediate + 1 : 1;
    if (threat->kind < THREAT_SCALAR_RUN_READ)
        return threat->age < BEFORE_MEMORY_READS_SGPR; /* the longest */
    return is_in_a_run(inst) &&
           (threat->kind == run_kind(inst, false) || threat->kind == run_kind(inst, true));
}

static int distance_after_sgpr(AmdRange sgprs, const AmdInst *inst, const AmdAccesses *accesses)
{
    if (amd_is_vmem(inst) && any_range_overlaps(accesses->reads, accesses->read_count, sgprs))
        return BEFORE_MEMORY_READS_SGPR;
    if (inst->op == AMD_V_READLANE_B32 || inst->op == AMD_V_WRITELANE_B32)
        return amd_ranges_overlap((AmdRange){inst->src[1], 1}, sgprs) ? BEFORE_LANE_SELECT : 0;
    if (inst->op == AMD_V_DIV_FMAS_F32 || inst->op == AMD_V_DIV_FMAS_F64)
        return amd_ranges_overlap((AmdRange){AMD_VCC, 2}, sgprs) ? BEFORE_DIV_FMAS : 0;
    return 0;
}

static int distance_after(const Threat *threat, const AmdInst *inst, const AmdAccesses *accesses)
{
    switch (threat->kind) {
    case THREAT_SGPR:
        return distance_after_sgpr(threat->registers, inst, accesses);
    case THREAT_SETREG:
        return sets_register(inst) ? BETWEEN_SETREGS : 0;
    case THREAT_WIDE_STORE:
        return amd_is_valu(inst) && any_range_overlaps(accesses->writes, accesses->write_count,
                                                       threat->registers)
                   ? AFTER_WIDE_STORE
                   : 0;
    default:
        return 0;
    }
}

static bool is_read_in_run(const Threats *threats, const AmdInst *inst, const AmdAccesses *accesses,
                           AmdRange range)
{
    ARRAY_FOREACH (const Threat, threat, threats)
        if (threat->kind == run_kind(inst, false) && amd_ranges_overlap(threat->registers, range))
            return true;
    return any_range_overlaps(accesses->reads, accesses->read_count, range);
}

static bool must_break_run(const Threats *threats, const AmdInst *inst, const AmdAccesses *accesses)
{
    bool has_result = false;
    ARRAY_FOREACH (const Threat, threat, threats) {
        if (threat->age >= LONGEST_RUN)
            return true;
        if (threat->kind != run_kind(inst, true))
            continue;
        has_result = true;
        /* The older results were held against the older reads when this run grew. */
        if (any_range_overlaps(accesses->reads, accesses->read_count, threat->registers) ||
            (!threat->age && is_read_in_run(threats, inst, accesses, threat->registers)))
            return true;
    }
    return has_result && (amd_has(inst, AMD_OP_STORE | AMD_OP_ATOMIC) ||
                          (accesses->write_count &&
                           is_read_in_run(threats, inst, accesses, accesses->writes[0])));
}

static AmdInst cure(const AmdChip *chip, const Threats *threats, const AmdInst *inst)
{
    AmdAccesses accesses;
    amd_accesses(chip, inst, &accesses);
    int missing = is_in_a_run(inst) && must_break_run(threats, inst, &accesses);
    ARRAY_FOREACH (const Threat, threat, threats) {
        int distance = distance_after(threat, inst, &accesses);
        missing = MAX(missing, distance - threat->age);
    }
    return missing ? amd_with_immediate(AMD_S_NOP, missing - 1) : (AmdInst){.op = AMD_NO_OP};
}

const HazardRules amd_gfx9_hazards = {note, outlasts, cure};
