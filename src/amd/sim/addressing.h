/* Where each lane of a vector memory instruction goes. Finding that out makes every check of an
 * address, so what comes out can be used blindly. */
#pragma once

#include "amd/sim/memory_ops.h"

typedef struct Places {
    uint64_t address[BANK_LANES]; /* flat; the low half is the offset in LDS or scratch */
    uint8_t *host[BANK_LANES];    /* for the lanes in `lds` and `global` */
    LaneMask lds, global, scratch;
} Places;

/* For the running step, in the current bank. */
void find_places(Wave *wave, int32_t offset, Places *places);

/* Faults if the step reads what another wave stored, and the barrier between did not fence it. */
void check_fences(Wave *wave, const Places *places);
