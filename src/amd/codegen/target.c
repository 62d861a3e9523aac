#include "amd/codegen/target.h"

#define WIDEST_INSTRUCTION_VGPRS 8 /* a 64-bit multiply-add or compare-and-swap */

typedef struct Occupant {
    const AmdChip *chip;
    const AmdKernel *kernel;
} Occupant;

static uint32_t budget(const MachFunction *function, unsigned class_id, uint32_t demand)
{
    if (class_id != AMD_CLASS_VGPR)
        return function->target.classes[class_id].limit;
    const Occupant *occupant = function->vendor;
    const CompiledKernel *kernel = &occupant->kernel->compiled;
    uint32_t set_aside = function->set_aside.of[class_id];
    AmdResources resources = {.vgprs = MIN(demand + set_aside, (uint32_t)AMD_MAX_VGPRS),
                              .lds_bytes = kernel->stats.lds_bytes,
                              .max_group_size = kernel_max_group_size(kernel->signature)};
    return amd_vgprs_for_waves(occupant->chip, amd_max_waves(occupant->chip, resources)) -
           set_aside;
}

static const char *op_name(unsigned op)
{
    return amd_ops[op - MACH_FIRST_VENDOR_OP].name;
}

static void print_special(Buffer *out, uint32_t code)
{
    amd_print_operand(out, (AmdOperand)code, 1);
}

/* A work-group's waves must all fit on the four SIMDs of one processor. */
static unsigned vgpr_limit(const AmdChip *chip, const KernelSignature *signature)
{
    unsigned lanes = 4u * chip->wave_size;
    unsigned waves = (kernel_max_group_size(signature) + lanes - 1) / lanes;
    return MIN(amd_vgprs_for_waves(chip, waves), (unsigned)AMD_MAX_VGPRS);
}

MachFunction *amd_function_create(Arena *arena, const AmdChip *chip, const AmdKernel *kernel,
                                  unsigned max_registers)
{
    const KernelSignature *signature = kernel->compiled.signature;
    unsigned most = max_registers ? max_registers : UINT16_MAX;
    MachTarget target = {.class_count = AMD_CLASS_COUNT,
                         .budget = budget,
                         .op_name = op_name,
                         .print_special = print_special};
    target.classes[AMD_CLASS_SCC] = (MachClass){
        .name = "cc", .count = 1, .limit = 1, .cfg = MACH_PHYSICAL, .spills_to = MACH_NO_CLASS};
    target.classes[AMD_CLASS_SGPR] = (MachClass){.name = "s",
                                                 .count = AMD_VCC + 1,
                                                 .limit = MIN(most, (unsigned)AMD_SPARE_PAIR),
                                                 .most = AMD_SPARE_PAIR,
                                                 .unit_bytes = 4,
                                                 .max_align = 4,
                                                 .cfg = MACH_PHYSICAL,
                                                 .spills_to = AMD_CLASS_LANE};
    target.classes[AMD_CLASS_LANE] = (MachClass){.name = "lane",
                                                 .unit_bytes = 4,
                                                 .cfg = MACH_PHYSICAL,
                                                 .spills_to = MACH_NO_CLASS,
                                                 .host = AMD_CLASS_VGPR,
                                                 .per_host = (uint8_t)chip->wave_size};
    target.classes[AMD_CLASS_VGPR] = (MachClass){.name = "v",
                                                 .count = AMD_MAX_VGPRS,
                                                 .limit = MIN(most, vgpr_limit(chip, signature)),
                                                 .least = WIDEST_INSTRUCTION_VGPRS,
                                                 .most = vgpr_limit(chip, signature),
                                                 .unit_bytes = 4,
                                                 .max_align = 1,
                                                 .cfg = MACH_LOGICAL,
                                                 .spills_to = AMD_CLASS_SCRATCH,
                                                 .copy_temporaries = 1};
    target.classes[AMD_CLASS_SCRATCH] = (MachClass){
        .name = "mem", .unit_bytes = 4, .cfg = MACH_LOGICAL, .spills_to = MACH_NO_CLASS};

    MachFunction *function = mach_function_create(arena, &target, signature->name);
    function->vendor = arena_copy(arena, &(Occupant){chip, kernel}, sizeof(Occupant));
    return function;
}
