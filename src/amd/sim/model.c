#include "amd/sim/model.h"

#define RDNA_3_ERRATA (ERRATUM_TRANSCENDENTAL_USE | ERRATUM_WIDE_MAD_OVERLAP)

/* GCN's 16-lane SIMD takes four cycles over a wave. */
#define GCN .is_gcn = true, .issue_cycles = 4
#define RDNA .issue_cycles = 1, .double_issues = 32

/* The errata are those that LLVM works around. */
static const ChipModel models[] = {
    {"gfx900", GCN, .double_issues = 16},
    {"gfx906", GCN, .double_issues = 2},
    {"gfx1100", RDNA, .errata = RDNA_3_ERRATA | ERRATUM_FEW_INITIAL_SGPRS},
    {"gfx1101", RDNA, .errata = RDNA_3_ERRATA},
    {"gfx1102", RDNA, .errata = RDNA_3_ERRATA | ERRATUM_FEW_INITIAL_SGPRS},
    {"gfx1103", RDNA, .errata = RDNA_3_ERRATA},
    {"gfx1150", RDNA},
    {"gfx1151", RDNA},
};

/* Each feature has two bits of the ELF flags: unsupported, any, off or on. */
enum {
    FLAG_XNACK_ANY_OR_ON = 0x100,
    FLAG_SRAM_ECC_ANY_OR_ON = 0x400,
};

ChipModel chip_model(const CodeObject *object)
{
    ChipModel model = {0};
    for (size_t i = 0; i < COUNT_OF(models); i++)
        if (!strcmp(models[i].name, object->chip->name))
            model = models[i];
    model.may_replay = object->elf_flags & FLAG_XNACK_ANY_OR_ON;
    model.may_use_ecc = object->elf_flags & FLAG_SRAM_ECC_ANY_OR_ON;
    return model;
}
