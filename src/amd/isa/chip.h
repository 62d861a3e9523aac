/* The AMD chips that we know, and the resources that limit how many waves they run. */
#pragma once

#include "base/util.h"

typedef enum AmdGeneration {
    AMD_GFX11,
    AMD_GENERATION_COUNT
} AmdGeneration;

#define AMD_MAX_VGPRS 256 /* that a wave can name */

typedef struct AmdChip {
    const char *name;
    AmdGeneration generation;
    uint32_t elf_flags;
    uint16_t wave_size;
    uint16_t vgpr_file, vgpr_granule, max_waves; /* of one SIMD */
    uint16_t sgprs;                              /* that a wave can name, without VCC */
    uint16_t constant_bus_reads;  /* scalar values that one VALU instruction may read */
    uint16_t least_initial_sgprs; /* user and system: an erratum spoils a start with fewer */
    uint32_t max_lds_bytes;       /* of one work-group */
    /* The SIMDs that a work-group can spread over, and what the groups on them share. */
    uint16_t unit_simds, unit_barriers;
    uint32_t unit_lds_bytes;
} AmdChip;

/* Null if there is none. */
const AmdChip *amd_chip_named(const char *name);
const AmdChip *amd_chip_with_elf_flags(uint32_t flags);

typedef struct AmdResources {
    uint32_t vgprs, sgprs, lds_bytes, max_group_size;
} AmdResources;

/* Waves on one SIMD, as LLVM counts them. */
unsigned amd_max_waves(const AmdChip *chip, AmdResources resources);

/* The most VGPRs that a wave may have if `waves` are to fit. */
unsigned amd_vgprs_for_waves(const AmdChip *chip, unsigned waves);
