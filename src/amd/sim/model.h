/* How the simulated chips differ. The compiler has a table of its own, and the two are kept apart
 * so that a wrong row in either shows as a fault. */
#pragma once

#include "amd/sim/code_object.h"

typedef enum Erratum {
    ERRATUM_TRANSCENDENTAL_USE = 1 << 0, /* such a result isn't waited for */
    ERRATUM_WIDE_MAD_OVERLAP = 1 << 1,   /* v_mad_u64_u32 writes before it has read */
    ERRATUM_FEW_INITIAL_SGPRS = 1 << 2,  /* system SGPRs are unreliable in a short list */
} Erratum;

typedef struct ChipModel {
    char name[8];
    /* Vega: waves of 64, software wait states, scratch that the kernel sets up, and one counter for
     * vector loads and stores. */
    bool is_gcn;
    uint8_t errata;
    uint8_t issue_cycles;  /* of an instruction at the full rate */
    uint8_t double_issues; /* how many of those double precision takes */
    /* What the code object says that it can run with. */
    bool may_replay;  /* XNACK: a page fault runs a clause of memory instructions again */
    bool may_use_ecc; /* SRAM ECC: a load writes whole registers */
} ChipModel;

/* With an empty name if the chip is not modelled. */
ChipModel chip_model(const CodeObject *object);
