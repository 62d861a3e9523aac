/* The AMD chips that we know, and the resources that limit how many waves they run. */
#pragma once

#include "base/util.h"

typedef enum AmdGeneration {
    AMD_GFX11,
    AMD_GFX9,
    AMD_GENERATION_COUNT
} AmdGeneration;

/* What sets a chip apart from others of its generation. */
typedef enum AmdFeature {
    AMD_FEATURE_DEEP_LEARNING = 1 << 0, /* gfx906's v_fmac, v_fma_mix, v_xnor and dot products */
    AMD_FEATURE_MAD_MIX = 1 << 1,
    AMD_FEATURE_SCALAR_FLOAT = 1 << 2,
    AMD_FEATURE_DPP_SCALAR_SOURCE = 1 << 3, /* DPP's second source needn't be a VGPR */
    AMD_FEATURE_REPLAY = 1 << 4, /* XNACK: a page fault may run memory instructions again */
    AMD_ERRATUM_TRANSCENDENTAL_USE = 1 << 5, /* such a result isn't waited for */
    AMD_ERRATUM_WIDE_MAD_OVERLAP = 1 << 6,   /* v_mad_u64_u32 writes before it has read */
} AmdFeature;

#define AMD_MAX_VGPRS 256 /* that a wave can name */

typedef struct AmdChip {
    char name[8];
    AmdGeneration generation;
    uint32_t elf_flags;
    uint32_t features; /* AmdFeature */
    uint16_t wave_size;
    uint16_t vgpr_file, vgpr_granule, max_waves; /* of one SIMD */
    uint16_t sgprs;                              /* that a wave can name, without VCC */
    uint16_t constant_bus_reads;  /* scalar values that one VALU instruction may read */
    uint16_t least_initial_sgprs; /* user and system: an erratum spoils a start with fewer */
    uint32_t max_private_bytes;   /* of one lane: what the descriptor can ask for */
    uint32_t max_lds_bytes;       /* of one work-group */
    /* The SIMDs that a work-group can spread over, and what the groups on them share. */
    uint16_t unit_simds, unit_barriers;
    uint32_t unit_lds_bytes;
    bool has_long_literals;  /* VOP3 takes one too */
    bool has_null;           /* a register for results that nothing wants */
    bool packs_local_ids;    /* into v0; otherwise each has a VGPR */
    bool has_buffer_scratch; /* private memory is reached through a descriptor, a word at a time */
} AmdChip;

static inline bool amd_chip_has(const AmdChip *chip, AmdFeature feature)
{
    return chip->features & feature;
}

/* The SGPRs that hold a bit for each lane. */
static inline unsigned amd_mask_dwords(const AmdChip *chip)
{
    return chip->wave_size / 32;
}

/* Null past the last. */
const AmdChip *amd_chip_at(size_t index);

/* Null if there is none. */
const AmdChip *amd_chip_named(const char *name);
const AmdChip *amd_chip_with_elf_flags(uint32_t flags);

/* The pairs that count as SGPRs beyond the highest named: VCC, and under it XNACK's mask. */
static inline unsigned amd_special_sgprs(const AmdChip *chip, bool uses_vcc)
{
    return amd_chip_has(chip, AMD_FEATURE_REPLAY) ? 4 : uses_vcc ? 2 : 0;
}

/* `sgprs` counts VCC and the other special registers, as the metadata does. */
typedef struct AmdResources {
    uint32_t vgprs, sgprs, lds_bytes, max_group_size;
} AmdResources;

/* Waves on one SIMD, as LLVM counts them. */
unsigned amd_max_waves(const AmdChip *chip, AmdResources resources);

/* The most VGPRs that a wave may have if `waves` are to fit. */
unsigned amd_vgprs_for_waves(const AmdChip *chip, unsigned waves);

/* The same for SGPRs, counted as in AmdResources. */
unsigned amd_sgprs_for_waves(const AmdChip *chip, unsigned waves);
