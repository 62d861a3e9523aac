#include "amd/codegen/target.h"

#define SALU_DELAY 2
#define VALU_DELAY 5
#define TRANSCENDENTAL_DELAY 7

#define WIDEST_INSTRUCTION_VGPRS 8 /* a 64-bit multiply-add or compare-and-swap */

typedef struct Occupant {
    const AmdChip *chip;
    const AmdKernel *kernel;
} Occupant;

static unsigned reserved_sgprs(const AmdChip *chip, bool uses_scratch)
{
    return AMD_SPARE_SGPRS +
           (chip->has_buffer_scratch && uses_scratch ? AMD_SCRATCH_DESCRIPTOR_SGPRS : 0);
}

static uint32_t budget(const MachFunction *function, unsigned class_id, uint32_t demand)
{
    const MachClass *classes = function->target.classes;
    if (class_id != AMD_CLASS_VGPR && class_id != AMD_CLASS_SGPR)
        return classes[class_id].limit;
    const Occupant *occupant = function->vendor;
    const AmdChip *chip = occupant->chip;
    const CompiledKernel *kernel = &occupant->kernel->compiled;
    MachDemand needed = function->peak;
    needed.of[class_id] = demand;
    uint32_t set_aside = function->set_aside.of[AMD_CLASS_VGPR];
    uint32_t other_sgprs =
        reserved_sgprs(chip, kernel->stats.private_bytes) + amd_special_sgprs(chip, true);
    AmdResources resources = {
        .vgprs = MIN(needed.of[AMD_CLASS_VGPR] + set_aside, (uint32_t)AMD_MAX_VGPRS),
        .sgprs = needed.of[AMD_CLASS_SGPR] + other_sgprs,
        .lds_bytes = kernel->stats.lds_bytes,
        .max_group_size = kernel_max_group_size(kernel->signature)};
    unsigned waves = amd_max_waves(chip, resources);
    if (class_id == AMD_CLASS_VGPR)
        return amd_vgprs_for_waves(chip, waves) - set_aside;
    /* What is reserved starts on a multiple of four. */
    return (amd_sgprs_for_waves(chip, waves) - other_sgprs) & ~3u;
}

/* On gfx11. A transcendental's result needs a wait unless six instructions come between. */
static unsigned result_delay(const MachInst *inst)
{
    if (inst->op < MACH_FIRST_VENDOR_OP)
        return SALU_DELAY;
    const AmdOpInfo *info = &amd_ops[inst->op - MACH_FIRST_VENDOR_OP];
    return info->encoding <= AMD_SOPC                 ? SALU_DELAY
           : info->properties & AMD_OP_TRANSCENDENTAL ? TRANSCENDENTAL_DELAY
                                                      : VALU_DELAY;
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
unsigned amd_vgpr_limit(const AmdChip *chip, const KernelSignature *signature,
                        unsigned max_registers)
{
    unsigned lanes = 4u * chip->wave_size;
    unsigned waves = (kernel_max_group_size(signature) + lanes - 1) / lanes;
    unsigned limit = MIN(amd_vgprs_for_waves(chip, waves), (unsigned)AMD_MAX_VGPRS);
    return max_registers ? MIN(limit, max_registers) : limit;
}

bool amd_uniforms_fit(const MachFunction *function)
{
    const MachClass *classes = function->target.classes;
    uint32_t lanes = classes[AMD_CLASS_VGPR].most / 2u * classes[AMD_CLASS_LANE].per_host;
    return function->peak.of[AMD_CLASS_SGPR] <= lanes;
}

/* A routine leaves its callers some room, for their values and for their spilled SGPRs. */
static unsigned share_of(const IrFunction *ir, unsigned registers, unsigned max_registers)
{
    unsigned share = ir->kernel ? registers : registers - registers / 4;
    return max_registers ? MIN(share, max_registers) : share;
}

MachFunction *amd_function_create(Arena *arena, const AmdChip *chip, const IrFunction *ir,
                                  const AmdKernel *kernel, unsigned max_registers)
{
    unsigned vgprs = amd_vgpr_limit(chip, kernel->compiled.signature, 0);
    unsigned sgprs = chip->sgprs - reserved_sgprs(chip, true);
    MachTarget target = {.class_count = AMD_CLASS_COUNT,
                         .budget = budget,
                         .result_delay = chip->generation == AMD_GFX11 ? result_delay : NULL,
                         .op_name = op_name,
                         .print_special = print_special};
    target.classes[AMD_CLASS_SCC] = (MachClass){
        .name = "cc", .count = 1, .limit = 1, .cfg = MACH_PHYSICAL, .spills_to = MACH_NO_CLASS};
    target.classes[AMD_CLASS_SGPR] = (MachClass){.name = "s",
                                                 .title = "SGPRs",
                                                 .count = AMD_VCC + amd_mask_dwords(chip),
                                                 .limit = share_of(ir, sgprs, max_registers),
                                                 .most = sgprs,
                                                 .max_align = 4,
                                                 .cfg = MACH_PHYSICAL,
                                                 .spills_to = AMD_CLASS_LANE};
    target.classes[AMD_CLASS_LANE] = (MachClass){.name = "lane",
                                                 .cfg = MACH_PHYSICAL,
                                                 .spills_to = MACH_NO_CLASS,
                                                 .host = AMD_CLASS_VGPR,
                                                 .per_host = (uint8_t)chip->wave_size,
                                                 .is_stacked = true};
    target.classes[AMD_CLASS_VGPR] = (MachClass){.name = "v",
                                                 .title = "VGPRs",
                                                 .count = AMD_MAX_VGPRS,
                                                 .limit = share_of(ir, vgprs, max_registers),
                                                 .least = WIDEST_INSTRUCTION_VGPRS,
                                                 .most = vgprs,
                                                 .max_align = 1,
                                                 .cfg = MACH_LOGICAL,
                                                 .spills_to = AMD_CLASS_SCRATCH,
                                                 .alternates = chip->generation == AMD_GFX11,
                                                 .copy_temporaries = 1};
    target.classes[AMD_CLASS_SCRATCH] = (MachClass){
        .name = "mem", .cfg = MACH_LOGICAL, .spills_to = MACH_NO_CLASS, .is_stacked = true};

    MachFunction *function = mach_function_create(arena, &target, ir->name);
    function->is_routine = !ir->kernel;
    function->vendor = arena_copy(arena, &(Occupant){chip, kernel}, sizeof(Occupant));
    return function;
}
