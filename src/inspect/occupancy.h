/* What limits a kernel's waves, found by asking its format about kernels that need less. */
#pragma once

#include "sim/binary.h"

typedef struct OccupancyStep {
    uint32_t registers, waves; /* the most per-lane registers that allow so many waves */
} OccupancyStep;

typedef ARRAY(OccupancyStep) OccupancySteps;

/* With the kernel's other needs as they are. Empty on a target without such steps. */
OccupancySteps occupancy_steps(Arena *arena, const Binary *binary, const BinaryKernel *kernel,
                               uint32_t most_registers);

/* The limit and the way to the next step, in words. Null on a target without steps.
 * `vgpr_demand` is what the values need before loads are moved up, or 0 if that isn't known. */
const char *occupancy_describe(Arena *arena, const Binary *binary, const BinaryKernel *kernel,
                               uint32_t vgpr_demand);
