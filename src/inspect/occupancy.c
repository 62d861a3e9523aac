#include "inspect/occupancy.h"

static const struct {
    char title[16];
    size_t offset;
} resources[] = {{"VGPRs", offsetof(KernelStats, vgprs)},
                 {"SGPRs", offsetof(KernelStats, sgprs)},
                 {"bytes of LDS", offsetof(KernelStats, lds_bytes)}};

static uint32_t *amount_of(BinaryKernel *kernel, size_t resource)
{
    return (uint32_t *)((char *)&kernel->stats + resources[resource].offset);
}

OccupancySteps occupancy_steps(Arena *arena, const Binary *binary, const BinaryKernel *kernel,
                               uint32_t most_registers)
{
    OccupancySteps steps = {0};
    BinaryKernel trial = *kernel;
    for (uint32_t count = 1; binary->format->max_waves && count <= most_registers; count++) {
        trial.stats.vgprs = count;
        uint32_t waves = binary->format->max_waves(binary, &trial);
        if (steps.count && ARRAY_LAST(&steps).waves == waves)
            steps.count--;
        ARRAY_PUSH(arena, &steps, (OccupancyStep){count, waves});
    }
    return steps;
}

/* The most of one resource, up to what the kernel has, that would leave room for more waves. */
static uint32_t amount_for_more_waves(const Binary *binary, BinaryKernel idle, size_t resource,
                                      uint32_t present)
{
    uint32_t *amount = amount_of(&idle, resource);
    for (*amount = present; binary->format->max_waves(binary, &idle) <= idle.stats.max_waves;)
        --*amount;
    return *amount;
}

static void describe_limits(Buffer *text, const Binary *binary, const BinaryKernel *kernel,
                            const BinaryKernel *idle, uint32_t vgpr_demand)
{
    Buffer limits = {.arena = text->arena}, savings = limits;
    BinaryKernel trial = *kernel;
    for (size_t resource = 0; resource < COUNT_OF(resources); resource++) {
        uint32_t *amount = amount_of(&trial, resource), present = *amount;
        *amount = amount_for_more_waves(binary, *idle, resource, present);
        if (*amount == present)
            continue;
        const char *joint = limits.size ? " and " : "", *title = resources[resource].title;
        buffer_printf(&limits, "%s%u %s", joint, present, title);
        buffer_printf(&savings, "%s%u fewer %s (%u)", joint, present - *amount, title, *amount);
    }
    buffer_printf(text, ", limited by %s. With %s it would be %u.", buffer_string(&limits),
                  buffer_string(&savings), binary->format->max_waves(binary, &trial));
    uint32_t goal = trial.stats.vgprs;
    if (goal < kernel->stats.vgprs && vgpr_demand > goal)
        buffer_printf(text, " For that the demand must fall by %u.", vgpr_demand - goal);
    else if (goal < kernel->stats.vgprs && vgpr_demand)
        buffer_printf(text, " The demand would fit: try --max-registers=%u.", goal);
}

const char *occupancy_describe(Arena *arena, const Binary *binary, const BinaryKernel *kernel,
                               uint32_t vgpr_demand)
{
    if (!binary->format->max_waves)
        return NULL;
    BinaryKernel idle = *kernel;
    for (size_t resource = 0; resource < COUNT_OF(resources); resource++)
        *amount_of(&idle, resource) = 0;
    BinaryKernel lone = idle;
    lone.max_group_size = 1;
    uint32_t waves = kernel->stats.max_waves, most = binary->format->max_waves(binary, &lone);

    Buffer text = {.arena = arena};
    buffer_printf(&text, "%u of %u waves on a SIMD", waves, most);
    if (waves < binary->format->max_waves(binary, &idle))
        describe_limits(&text, binary, kernel, &idle, vgpr_demand);
    else if (waves < most)
        buffer_printf(&text, ", limited by how groups of %u work-items pack.",
                      kernel->max_group_size);
    else
        buffer_puts(&text, "; nothing limits it.");
    bool has_local_argument = false;
    ARRAY_FOREACH (const KernelArg, arg, &kernel->signature.args)
        has_local_argument |= arg->kind == ARG_LOCAL_POINTER;
    if (has_local_argument)
        buffer_puts(&text, " Local memory that is passed at launch is not counted.");
    return buffer_string(&text);
}
