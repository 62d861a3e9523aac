/* The kernel descriptor: how the hardware starts a wave. One list of settings gives both its bytes
 * and the assembler's directives. */
#include "amd/object/contents.h"

#define ARGUMENT_ADDRESS_SGPRS 2
#define BUFFER_DESCRIPTOR_SGPRS 4
#define SGPRS_IN_A_BLOCK 8
#define VGPR_BLOCK_WORDS 256 /* of all lanes together */
#define MOST_PREFETCHED_LINES 63

/* The first bits of the descriptor's words. */
enum {
    LDS_SIZE = 0 * 8,
    SCRATCH_SIZE = 4 * 8,
    ARGUMENT_SIZE = 8 * 8,
    RSRC3 = 44 * 8,
    RSRC1 = 48 * 8,
    RSRC2 = 52 * 8,
    PROPERTIES = 56 * 8,
};

enum {
    DENORMALS_FLUSHED = 0,
    DENORMALS_KEPT = 3,
};

/* Like LLVM's kernels, ours always get some group id. */
static bool gets_group_id(const AmdKernel *kernel, unsigned dimension)
{
    const bool *wants = kernel->wants_group_id;
    return wants[dimension] || (dimension == 0 && !wants[1] && !wants[2]);
}

static int count_group_ids(const AmdKernel *kernel)
{
    return gets_group_id(kernel, 0) + gets_group_id(kernel, 1) + gets_group_id(kernel, 2);
}

unsigned amd_arguments_sgpr(const AmdChip *chip)
{
    return chip->has_buffer_scratch ? BUFFER_DESCRIPTOR_SGPRS : 0;
}

unsigned amd_first_group_id_sgpr(const AmdChip *chip, const AmdKernel *kernel)
{
    int user_sgprs = (int)amd_arguments_sgpr(chip) + ARGUMENT_ADDRESS_SGPRS;
    return MAX(chip->least_initial_sgprs - count_group_ids(kernel), user_sgprs);
}

unsigned amd_scratch_offset_sgpr(const AmdChip *chip, const AmdKernel *kernel)
{
    return amd_first_group_id_sgpr(chip, kernel) + count_group_ids(kernel);
}

unsigned amd_initial_sgprs(const AmdChip *chip, const AmdKernel *kernel)
{
    return amd_scratch_offset_sgpr(chip, kernel) +
           (chip->has_buffer_scratch && kernel->compiled.stats.scratch_bytes);
}

/* clang-format off */
#define SETTING(directive, value, bit) {directive, value, bit, value}
/* clang-format on */

static void add_settings(Arena *arena, AmdSettings *all, const AmdSetting *settings, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(arena, all, settings[i]);
}

static void add_gfx9_settings(Arena *arena, AmdSettings *all, const AmdKernel *kernel)
{
    const KernelStats *stats = &kernel->compiled.stats;
    const AmdSetting settings[] = {
        SETTING("user_sgpr_private_segment_buffer", 1, PROPERTIES + 0),
        SETTING("system_sgpr_private_segment_wavefront_offset", stats->scratch_bytes != 0,
                RSRC2 + 0),
        {"next_free_sgpr", kernel->next_free_sgpr, RSRC1 + 6,
         (stats->sgprs - 1) / SGPRS_IN_A_BLOCK},
        {.directive = "reserve_flat_scratch", .value = 0},
    };
    add_settings(arena, all, settings, COUNT_OF(settings));
}

static void add_gfx11_settings(Arena *arena, AmdSettings *all, const AmdKernel *kernel)
{
    uint32_t lines = (kernel->code.count * 4 + AMD_CODE_LINE_BYTES - 1) / AMD_CODE_LINE_BYTES;
    const AmdSetting settings[] = {
        SETTING("wavefront_size32", 1, PROPERTIES + 10),
        SETTING("enable_private_segment", kernel->compiled.stats.scratch_bytes != 0, RSRC2 + 0),
        {.directive = "next_free_sgpr", .value = kernel->next_free_sgpr}, /* a wave has them all */
        SETTING("workgroup_processor_mode", 1, RSRC1 + 29),
        SETTING("memory_ordered", 1, RSRC1 + 30),
        SETTING("forward_progress", 1, RSRC1 + 31),
        SETTING("inst_pref_size", MIN(lines, MOST_PREFETCHED_LINES), RSRC3 + 4),
    };
    add_settings(arena, all, settings, COUNT_OF(settings));
}

AmdSettings amd_descriptor_settings(Arena *arena, const ProgramRequest *program,
                                    const AmdKernel *kernel)
{
    const AmdChip *chip = program->chip;
    const KernelStats *stats = &kernel->compiled.stats;
    uint32_t vgprs = MAX(kernel->next_free_vgpr, 1);
    uint32_t argument_bytes = amd_argument_layout(arena, kernel).size;
    uint32_t denormals = program->module->flush_denormals ? DENORMALS_FLUSHED : DENORMALS_KEPT;
    const AmdSetting settings[] = {
        SETTING("group_segment_fixed_size", stats->lds_bytes, LDS_SIZE),
        SETTING("private_segment_fixed_size", stats->scratch_bytes, SCRATCH_SIZE),
        SETTING("kernarg_size", argument_bytes, ARGUMENT_SIZE),
        SETTING("user_sgpr_count", amd_first_group_id_sgpr(chip, kernel), RSRC2 + 1),
        SETTING("user_sgpr_kernarg_segment_ptr", 1, PROPERTIES + 3),
        SETTING("system_sgpr_workgroup_id_x", gets_group_id(kernel, 0), RSRC2 + 7),
        SETTING("system_sgpr_workgroup_id_y", gets_group_id(kernel, 1), RSRC2 + 8),
        SETTING("system_sgpr_workgroup_id_z", gets_group_id(kernel, 2), RSRC2 + 9),
        SETTING("system_vgpr_workitem_id", MAX(kernel->local_id_dimensions, 1) - 1, RSRC2 + 11),
        {"next_free_vgpr", vgprs, RSRC1 + 0, (vgprs - 1) / (VGPR_BLOCK_WORDS / chip->wave_size)},
        {.directive = "reserve_vcc", .value = kernel->uses_vcc},
        SETTING("float_denorm_mode_32", denormals, RSRC1 + 16),
        SETTING("float_denorm_mode_16_64", DENORMALS_KEPT, RSRC1 + 18),
        SETTING("dx10_clamp", 1, RSRC1 + 21),
        SETTING("ieee_mode", 1, RSRC1 + 23),
    };
    AmdSettings all = {0};
    add_settings(arena, &all, settings, COUNT_OF(settings));
    (chip->generation == AMD_GFX9 ? add_gfx9_settings : add_gfx11_settings)(arena, &all, kernel);
    return all;
}
