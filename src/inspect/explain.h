/* Why a kernel costs what it does, as a list of findings. */
#pragma once

#include "inspect/inspection.h"

/* One row of a finding's table. */
typedef struct Share {
    uint32_t count;
    const char *text;
    SourcePosition place;
} Share;

typedef struct Finding {
    const char *topic; /* occupancy, width, pressure, spills, scratch, local or divergence */
    const char *text;
    SourcePosition place; /* may have no file */
    ARRAY(Share) shares;
} Finding;

typedef ARRAY(Finding) Findings;

Findings explain_kernel(Arena *arena, const Inspection *inspection);

/* With at most `most_shares` rows in each table, and one for the rest. */
void explain_print(Buffer *out, const Inspection *inspection, uint32_t most_shares);
