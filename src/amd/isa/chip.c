#include "amd/isa/chip.h"

#define ELF_MACHINE_MASK 0xff /* the other flags are features */

#define MOST_COUNTED_SGPRS 108

#define GFX9                                                                               \
    .generation = AMD_GFX9, .has_buffer_scratch = true, .max_private_bytes = 127 * 1024,   \
    .wave_size = 64, .vgpr_file = 256, .vgpr_granule = 4, .max_waves = 10, .sgprs = 102,   \
    .constant_bus_reads = 1, .max_lds_bytes = 65536, .unit_simds = 4, .unit_barriers = 16, \
    .unit_lds_bytes = 65536
#define GFX11                                                                                      \
    .generation = AMD_GFX11, .has_long_literals = true, .has_null = true, .packs_local_ids = true, \
    .max_private_bytes = 255 * 1024, .wave_size = 32, .max_waves = 16, .sgprs = 106,               \
    .constant_bus_reads = 2, .max_lds_bytes = 65536, .unit_simds = 4, .unit_barriers = 32,         \
    .unit_lds_bytes = 131072
#define LARGE_FILE .vgpr_file = 1536, .vgpr_granule = 24
#define SMALL_FILE .vgpr_file = 1024, .vgpr_granule = 16
#define RDNA_3 .features = (AMD_ERRATUM_TRANSCENDENTAL_USE | AMD_ERRATUM_WIDE_MAD_OVERLAP)
#define RDNA_3_5 .features = (AMD_FEATURE_SCALAR_FLOAT | AMD_FEATURE_DPP_SCALAR_SOURCE)

/* gfx9's flags promise code that runs with XNACK and SRAM ECC on or off. */
static const AmdChip chips[] = {
    {"gfx900", GFX9, .elf_flags = 0x12c, .features = AMD_FEATURE_REPLAY | AMD_FEATURE_MAD_MIX},
    {"gfx906", GFX9, .elf_flags = 0x52f,
     .features = AMD_FEATURE_REPLAY | AMD_FEATURE_DEEP_LEARNING},
    {"gfx1100", GFX11, LARGE_FILE, RDNA_3, .elf_flags = 0x41, .least_initial_sgprs = 16},
    {"gfx1101", GFX11, LARGE_FILE, RDNA_3, .elf_flags = 0x46},
    {"gfx1102", GFX11, SMALL_FILE, RDNA_3, .elf_flags = 0x47, .least_initial_sgprs = 16},
    {"gfx1103", GFX11, SMALL_FILE, RDNA_3, .elf_flags = 0x44},
    {"gfx1150", GFX11, SMALL_FILE, RDNA_3_5, .elf_flags = 0x43},
    {"gfx1151", GFX11, LARGE_FILE, RDNA_3_5, .elf_flags = 0x4a},
};

const AmdChip *amd_chip_at(size_t index)
{
    return index < COUNT_OF(chips) ? &chips[index] : NULL;
}

const AmdChip *amd_chip_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(chips); i++)
        if (!strcmp(chips[i].name, name))
            return &chips[i];
    return NULL;
}

const AmdChip *amd_chip_with_elf_flags(uint32_t flags)
{
    for (size_t i = 0; i < COUNT_OF(chips); i++)
        if ((chips[i].elf_flags & ELF_MACHINE_MASK) == (flags & ELF_MACHINE_MASK))
            return &chips[i];
    return NULL;
}

/* Whole groups share a unit, and their waves are spread evenly over its SIMDs. */
static unsigned waves_for_groups(const AmdChip *chip, AmdResources resources)
{
    unsigned group_waves = (MAX(resources.max_group_size, 1) - 1) / chip->wave_size + 1;
    unsigned groups = chip->max_waves * chip->unit_simds / group_waves;
    if (group_waves > 1)
        groups = MIN(groups, chip->unit_barriers);
    if (resources.lds_bytes)
        groups = MIN(groups, chip->unit_lds_bytes / resources.lds_bytes);
    return (groups * group_waves + chip->unit_simds - 1) / chip->unit_simds;
}

unsigned amd_sgprs_for_waves(const AmdChip *chip, unsigned waves)
{
    if (chip->generation != AMD_GFX9 || waves < 8)
        return MOST_COUNTED_SGPRS;
    return waves == 8 ? 100 : waves == 9 ? 88 : 80;
}

unsigned amd_max_waves(const AmdChip *chip, AmdResources resources)
{
    unsigned for_vgprs = chip->vgpr_file / align_up(MAX(resources.vgprs, 1), chip->vgpr_granule);
    unsigned for_groups = waves_for_groups(chip, resources);
    unsigned waves = MAX(MIN(for_vgprs, for_groups), 1);
    while (MIN(resources.sgprs, MOST_COUNTED_SGPRS) > amd_sgprs_for_waves(chip, waves))
        waves--;
    return waves;
}

unsigned amd_vgprs_for_waves(const AmdChip *chip, unsigned waves)
{
    unsigned share = chip->vgpr_file / MIN(MAX(waves, 1), chip->max_waves);
    return MIN(share / chip->vgpr_granule * chip->vgpr_granule, AMD_MAX_VGPRS);
}
