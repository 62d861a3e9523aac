#include "amd/isa/chip.h"

static const AmdChip chips[] = {
    {.name = "gfx1100",
     .generation = AMD_GFX11,
     .elf_flags = 0x41,
     .wave_size = 32,
     .vgpr_file = 1536,
     .vgpr_granule = 24,
     .max_waves = 16,
     .sgprs = 106,
     .max_lds_bytes = 65536},
};

const AmdChip *amd_chip_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(chips); i++)
        if (!strcmp(chips[i].name, name))
            return &chips[i];
    return NULL;
}
