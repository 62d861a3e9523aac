/* The cases in which gfx11 doesn't see a dependence by itself, in compute code with waves of 32:
 *
 *     transcendental use   A VALU reads a VGPR that a transcendental wrote, with at most five VALU
 *                          instructions and one other transcendental between. s_waitcnt_depctr
 *                          cures it, and so does any LDS or vector memory instruction between.
 *     compare, permute     v_permlane is the next VALU after a v_cmpx. Any VALU but v_nop cures it.
 *     matrix, matrix       v_wmma multiplies what the VALU just before, a v_wmma, wrote. Any VALU
 *                          cures it.
 *
 * The partial forwarding and mask write hazards need waves of 64, and the LDS direct ones graphics.
 *
 * The state is the set of recent instructions that could still be a hazard's first half, each with
 * its age. A join is the union, so every path is judged by its own ages. */
#include "amd/codegen/edits.h"

#define MOST_VALUS_AFTER_TRANSCENDENTAL 5
#define MOST_TRANSCENDENTALS_AFTER_TRANSCENDENTAL 1

typedef enum ThreatKind {
    THREAT_TRANSCENDENTAL,
    THREAT_EXEC_COMPARE,
    THREAT_MATRIX,
} ThreatKind;

typedef struct Threat {
    AmdRange result;
    uint16_t kind;                  /* ThreatKind */
    uint8_t valus, transcendentals; /* since */
} Threat;

typedef ARRAY(Threat) Threats;

typedef struct Hazards {
    const AmdCode *code;
    Arena *scratch;
    Threats *starts;
    Threats threats;
} Hazards;

static bool permutes_lanes(const AmdInst *inst)
{
    return inst->op == AMD_V_PERMLANE16_B32 || inst->op == AMD_V_PERMLANEX16_B32 ||
           inst->op == AMD_V_PERMLANE64_B32;
}

static bool multiplies_matrices(const AmdInst *inst)
{
    return inst->op >= AMD_V_WMMA_F32_16X16X16_F16 && inst->op <= AMD_V_WMMA_I32_16X16X16_IU4;
}

static bool reads(const Hazards *hazards, const AmdInst *inst, AmdRange range, unsigned most_reads)
{
    AmdAccesses accesses;
    amd_accesses(hazards->code->chip, inst, &accesses);
    for (unsigned i = 0; i < MIN(accesses.read_count, most_reads); i++)
        if (amd_ranges_overlap(accesses.reads[i], range))
            return true;
    return false;
}

/* The instruction that must come before `inst`, a VALU, because of the threat; or AMD_NO_OP. */
static AmdInst cure_for(const Hazards *hazards, const Threat *threat, const AmdInst *inst)
{
    AmdInst cure = {.op = AMD_NO_OP};
    if (threat->kind == THREAT_TRANSCENDENTAL && reads(hazards, inst, threat->result, UINT32_MAX)) {
        cure = amd_with_immediate(AMD_S_WAITCNT_DEPCTR, AMD_DEPCTR_NO_WAIT & ~AMD_DEPCTR_VA_VDST);
    } else if (threat->kind == THREAT_EXEC_COMPARE && permutes_lanes(inst)) {
        cure = amd_inst(AMD_V_MOV_B32);
        cure.dst[0] = cure.src[0] = inst->src[0];
    } else if (threat->kind == THREAT_MATRIX && multiplies_matrices(inst) &&
               reads(hazards, inst, threat->result, 2)) {
        cure = amd_inst(AMD_V_NOP);
    }
    return cure;
}

/* Ages the threat by one instruction, and says whether it is still one. */
static bool outlasts(Threat *threat, const AmdInst *inst)
{
    if (threat->kind == THREAT_EXEC_COMPARE)
        return !amd_is_valu(inst) || inst->op == AMD_V_NOP;
    if (threat->kind == THREAT_MATRIX)
        return !amd_is_valu(inst);
    if (inst->encoding >= AMD_DS ||
        (inst->op == AMD_S_WAITCNT_DEPCTR && !(inst->immediate & AMD_DEPCTR_VA_VDST)))
        return false;
    threat->valus += amd_is_valu(inst);
    threat->transcendentals += amd_has(inst, AMD_OP_TRANSCENDENTAL);
    return threat->valus <= MOST_VALUS_AFTER_TRANSCENDENTAL &&
           threat->transcendentals <= MOST_TRANSCENDENTALS_AFTER_TRANSCENDENTAL;
}

static void age_threats(Threats *threats, const AmdInst *inst)
{
    uint32_t kept = 0;
    ARRAY_FOREACH (Threat, threat, threats)
        if (outlasts(threat, inst))
            threats->items[kept++] = *threat;
    threats->count = kept;
}

static void note_threat(Hazards *hazards, const AmdInst *inst)
{
    Threat threat = {.result = {inst->dst[0], amd_ops[inst->op].dst[0].dwords}};
    if (amd_has(inst, AMD_OP_TRANSCENDENTAL))
        threat.kind = THREAT_TRANSCENDENTAL;
    else if (amd_has(inst, AMD_OP_WRITES_EXEC))
        threat.kind = THREAT_EXEC_COMPARE;
    else if (multiplies_matrices(inst))
        threat.kind = THREAT_MATRIX;
    else
        return;
    ARRAY_PUSH(hazards->scratch, &hazards->threats, threat);
}

/* A cure may itself be a VALU that needs one, so the wait, which never does, is looked for first.
 */
static void cure_threats(Hazards *hazards, const AmdInst *inst, uint32_t index, AmdEdits *edits)
{
    for (ThreatKind kind = THREAT_TRANSCENDENTAL; kind <= THREAT_MATRIX; kind++) {
        AmdInst cure = {.op = AMD_NO_OP};
        ARRAY_FOREACH (const Threat, threat, &hazards->threats)
            if (threat->kind == kind && cure.op == AMD_NO_OP)
                cure = cure_for(hazards, threat, inst);
        if (cure.op != AMD_NO_OP) {
            ARRAY_PUSH(hazards->scratch, edits, (AmdEdit){index, cure});
            age_threats(&hazards->threats, &cure);
        }
    }
}

static void visit(void *data, uint32_t block, AmdEdits *edits)
{
    Hazards *hazards = data;
    const AmdCodeList *list = &hazards->code->blocks.items[block];
    hazards->threats.count = 0;
    ARRAY_FOREACH (const Threat, threat, &hazards->starts[block])
        ARRAY_PUSH(hazards->scratch, &hazards->threats, *threat);

    for (uint32_t index = 0; index < list->count; index += amd_code_width(&list->items[index])) {
        const AmdCodeInst *item = &list->items[index];
        bool is_valu = amd_is_valu(&item->inst);
        if (hazards->threats.count) {
            for (unsigned half = 0; is_valu && half < amd_code_width(item); half++)
                cure_threats(hazards, &item[half].inst, index, edits);
            age_threats(&hazards->threats, &item->inst);
        }
        if (is_valu)
            note_threat(hazards, &item->inst);
    }
}

static bool join(void *data, uint32_t successor)
{
    Hazards *hazards = data;
    Threats *start = &hazards->starts[successor];
    uint32_t count_before = start->count;
    ARRAY_FOREACH (const Threat, threat, &hazards->threats) {
        uint32_t i = 0;
        while (i < start->count && memcmp(&start->items[i], threat, sizeof *threat) != 0)
            i++;
        if (i == start->count)
            ARRAY_PUSH(hazards->scratch, start, *threat);
    }
    return start->count != count_before;
}

void amd_fix_hazards(AmdCode *code)
{
    Arena *scratch = arena_create(code->arena->job);
    Hazards hazards = {.code = code,
                       .scratch = scratch,
                       .starts = ARENA_ZEROED(scratch, Threats, code->blocks.count)};
    amd_solve_and_edit(code, scratch, (AmdDataflow){&hazards, visit, join});
    arena_destroy(scratch);
}
