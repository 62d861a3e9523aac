#include "sim/memory.h"

#include <inttypes.h>

/* Addresses have 47 bits, and a buffer must end inside its slot. */
#define MAX_BUFFERS ((1u << (47 - LAUNCH_BUFFER_SPACING_LOG2)) - SIM_OWN_SLOTS)
#define MAX_BUFFER_BYTES (UINT64_C(1) << (LAUNCH_BUFFER_SPACING_LOG2 - 1))

static void map_argument(Arena *arena, SimMemory *memory, const KernelArg *parameter,
                         uint32_t position, const Launch *launch)
{
    uint32_t index = launch->args[position].buffer;
    if (index == LAUNCH_NULL_BUFFER)
        return;
    JOB_ASSERT(arena->job, index < launch->buffer_count);
    const LaunchBuffer *buffer = &launch->buffers[index];
    if (buffer->size > MAX_BUFFER_BYTES)
        job_fail(arena->job, NO_LOC, "the buffer of argument %u is too large to simulate",
                 position);

    SimRegion *region = &memory->slots[SIM_OWN_SLOTS + index];
    region->address = launch_buffer_address(index);
    region->size = buffer->size;
    region->bytes = buffer->bytes;
    if (parameter->kind == ARG_GLOBAL_POINTER)
        region->writable_end = buffer->size;
    if (!region->name)
        region->name = parameter->name ? arena_printf(arena, "the buffer '%s'", parameter->name)
                                       : arena_printf(arena, "the buffer of argument %u", position);
}

SimMemory sim_memory_create(Arena *arena, const KernelSignature *kernel, const Launch *launch)
{
    if (launch->buffer_count > MAX_BUFFERS)
        job_fail(arena->job, NO_LOC, "a launch can have at most %u buffers", MAX_BUFFERS);
    SimMemory memory = {.slot_count = SIM_OWN_SLOTS + launch->buffer_count};
    memory.slots = ARENA_ZEROED(arena, SimRegion, memory.slot_count);
    for (uint32_t i = 0; i < kernel->args.count; i++) {
        const KernelArg *parameter = &kernel->args.items[i];
        if (parameter->kind == ARG_GLOBAL_POINTER || parameter->kind == ARG_CONSTANT_POINTER)
            map_argument(arena, &memory, parameter, i, launch);
    }
    return memory;
}

SimRegion *sim_memory_map(SimMemory *memory, unsigned slot, const char *name, void *bytes,
                          size_t size)
{
    memory->slots[slot] =
        (SimRegion){.address = sim_slot_address(slot), .size = size, .bytes = bytes, .name = name};
    return &memory->slots[slot];
}

const char *sim_explain_refusal(Arena *arena, const SimMemory *memory, uint64_t address,
                                unsigned size, bool is_store)
{
    const SimRegion *region = sim_region_at(memory, address);
    const char *access = is_store ? "store" : "load";
    int64_t offset = (int64_t)(address - region->address);
    if (!region->name)
        return arena_printf(arena,
                            "out-of-bounds %s of %u bytes at address 0x%" PRIx64 ", in no buffer",
                            access, size, address);
    if (sim_readable(memory, address, size))
        return arena_printf(arena, "store to read-only memory, at offset %" PRId64 " of %s", offset,
                            region->name);
    return arena_printf(arena,
                        "out-of-bounds %s of %u bytes at offset %" PRId64
                        " of %s, which has %" PRIu64 " bytes",
                        access, size, offset, region->name, region->size);
}
