#include "amd/isa/chip.h"

#define ELF_MACHINE_MASK 0xff /* the other flags are features */

static const AmdChip chips[] = {
    {.name = "gfx1100",
     .generation = AMD_GFX11,
     .elf_flags = 0x41,
     .wave_size = 32,
     .vgpr_file = 1536,
     .vgpr_granule = 24,
     .max_waves = 16,
     .sgprs = 106,
     .constant_bus_reads = 2,
     .least_initial_sgprs = 16,
     .max_lds_bytes = 65536,
     .unit_simds = 4,
     .unit_barriers = 32,
     .unit_lds_bytes = 131072},
};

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

unsigned amd_max_waves(const AmdChip *chip, AmdResources resources)
{
    unsigned for_vgprs = chip->vgpr_file / align_up(MAX(resources.vgprs, 1), chip->vgpr_granule);
    unsigned for_groups = waves_for_groups(chip, resources);
    return MAX(MIN(for_vgprs, for_groups), 1);
}

unsigned amd_vgprs_for_waves(const AmdChip *chip, unsigned waves)
{
    unsigned share = chip->vgpr_file / MIN(MAX(waves, 1), chip->max_waves);
    return MIN(share / chip->vgpr_granule * chip->vgpr_granule, AMD_MAX_VGPRS);
}
