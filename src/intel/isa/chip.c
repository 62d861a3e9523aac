#include "intel/isa/chip.h"

static const IntelChip chips[] = {
    {.name = "xe-lp",
     .generation = INTEL_XE_LP,
     .product = 29,
     .fuses_eus = true,
     .threads_per_eu = 7,
     .max_slm_bytes = 65536},
    {.name = "gen9",
     .generation = INTEL_GEN9,
     .product = 18,
     .has_64_bit = true,
     .has_scoreboard = true,
     .threads_per_eu = 7,
     .max_slm_bytes = 65536},
};

const IntelChip *intel_chip_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(chips); i++)
        if (!strcmp(chips[i].name, name))
            return &chips[i];
    return NULL;
}

const IntelChip *intel_chip_with_product(uint32_t product)
{
    for (size_t i = 0; i < COUNT_OF(chips); i++)
        if (chips[i].product == product)
            return &chips[i];
    return NULL;
}
