/* Carries the threats through the code, and inserts what the chip's rules ask for. */
#include "amd/codegen/hazards.h"

typedef struct Hazards {
    const AmdCode *code;
    const HazardRules *rules;
    Arena *scratch;
    Threats *starts;
    Threats threats;
} Hazards;

static void age_threats(Hazards *hazards, const AmdInst *inst)
{
    Threats *threats = &hazards->threats;
    uint32_t kept = 0;
    ARRAY_FOREACH (Threat, threat, threats)
        if (hazards->rules->outlasts(threat, inst))
            threats->items[kept++] = *threat;
    threats->count = kept;
}

static void cure_threats(Hazards *hazards, const AmdInst *inst, uint32_t index, AmdEdits *edits)
{
    while (hazards->threats.count) {
        AmdInst cure = hazards->rules->cure(hazards->code->chip, &hazards->threats, inst);
        if (cure.op == AMD_NO_OP)
            return;
        ARRAY_PUSH(hazards->scratch, edits, (AmdEdit){index, cure});
        age_threats(hazards, &cure);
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
        for (unsigned half = 0; half < amd_code_width(item); half++)
            cure_threats(hazards, &item[half].inst, index, edits);
        age_threats(hazards, &item->inst);
        hazards->rules->note(hazards->code->chip, &item->inst, hazards->scratch, &hazards->threats);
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
                       .rules = code->chip->generation == AMD_GFX9 ? &amd_gfx9_hazards
                                                                   : &amd_gfx11_hazards,
                       .scratch = scratch,
                       .starts = ARENA_ZEROED(scratch, Threats, code->blocks.count)};
    amd_solve_and_edit(code, scratch, (AmdDataflow){&hazards, visit, join});
    arena_destroy(scratch);
}
