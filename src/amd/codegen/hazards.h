/* The dependences that the hardware leaves to software: what each generation's rules provide.
 *
 * The state is the set of recent instructions that could still be a hazard's first half, each with
 * its age. A join is the union, so every path is judged by its own ages. */
#pragma once

#include "amd/codegen/edits.h"

typedef struct Threat {
    AmdRange registers;
    uint16_t kind;                /* the rules' own */
    uint8_t age, transcendentals; /* what has run since, as the rules count it */
} Threat;

typedef ARRAY(Threat) Threats;

typedef struct HazardRules {
    /* Adds the threats that the instruction starts. */
    void (*note)(const AmdChip *chip, const AmdInst *inst, Arena *arena, Threats *threats);
    /* Ages the threat by one instruction, and says whether it is still one. */
    bool (*outlasts)(Threat *threat, const AmdInst *inst);
    /* An instruction that must come before `inst`, or AMD_NO_OP. Asked again after each. */
    AmdInst (*cure)(const AmdChip *chip, const Threats *threats, const AmdInst *inst);
} HazardRules;

extern const HazardRules amd_gfx9_hazards, amd_gfx11_hazards;

static inline bool any_range_overlaps(const AmdRange *ranges, unsigned count, AmdRange range)
{
    for (unsigned i = 0; i < count; i++)
        if (amd_ranges_overlap(ranges[i], range))
            return true;
    return false;
}
