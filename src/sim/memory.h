/* The global address space of one launch.
 *
 * It is cut into slots that lie far apart, with at most one region in each, so an address finds its
 * region by a shift. A kernel's address becomes a host pointer only through sim_readable() or
 * sim_writable(), which is why a wild kernel can't touch the host's memory. */
#pragma once

#include "ir/launch.h"

/* Slot 0 stays empty for null pointers. The rest below this number are the simulator's own, and the
 * launch's buffers follow. */
#define SIM_OWN_SLOTS 16

typedef struct SimRegion {
    uint64_t address, size;
    uint64_t writable_begin, writable_end; /* offsets */
    uint8_t *bytes;
    const char *name; /* null in an empty slot */
} SimRegion;

typedef struct SimMemory {
    SimRegion *slots;
    uint32_t slot_count;
} SimMemory;

/* With the launch's buffers in place. One that is passed only as a constant pointer is read-only.
 */
SimMemory sim_memory_create(Arena *arena, const KernelSignature *kernel, const Launch *launch);

/* A page boundary just under a multiple of 2^32, so that a lost carry shows. */
static inline uint64_t sim_slot_address(unsigned slot)
{
    return ((uint64_t)slot << LAUNCH_BUFFER_SPACING_LOG2) + UINT64_C(0xfffff000);
}

/* Fills one of the simulator's own slots with a read-only region. */
SimRegion *sim_memory_map(SimMemory *memory, unsigned slot, const char *name, void *bytes,
                          size_t size);

static inline const SimRegion *sim_region_at(const SimMemory *memory, uint64_t address)
{
    uint64_t slot = address >> LAUNCH_BUFFER_SPACING_LOG2;
    return &memory->slots[slot < memory->slot_count ? slot : 0];
}

/* Null unless all the bytes may be read. */
static inline uint8_t *sim_readable(const SimMemory *memory, uint64_t address, unsigned size)
{
    const SimRegion *region = sim_region_at(memory, address);
    uint64_t offset = address - region->address;
    return offset < region->size && size <= region->size - offset ? region->bytes + offset : NULL;
}

/* Null unless all the bytes may be written. */
static inline uint8_t *sim_writable(const SimMemory *memory, uint64_t address, unsigned size)
{
    const SimRegion *region = sim_region_at(memory, address);
    uint64_t offset = address - region->address;
    bool inside = offset >= region->writable_begin && offset < region->writable_end &&
                  size <= region->writable_end - offset;
    return inside ? region->bytes + offset : NULL;
}

/* Why an access was refused, as the cause of a fault. */
const char *sim_explain_refusal(Arena *arena, const SimMemory *memory, uint64_t address,
                                unsigned size, bool is_store);
