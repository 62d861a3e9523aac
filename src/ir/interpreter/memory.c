/* Addresses, and the checks on each access. */
#include "ir/interpreter/interpreter.h"

#include "ir/syntax.h"

#include <inttypes.h>

enum {
    PAGE_LOG2 = 14,
    MOST_NARROW_MEGABYTES = 4 /* each work-item has its own private memory */
};

void memory_add_buffers(Memory *memory, const Launch *launch)
{
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        Region region = {.name = arena_printf(memory->arena, "buffer %u", i),
                         .address = launch_buffer_address(i),
                         .size = launch->buffers[i].size,
                         .bytes = launch->buffers[i].bytes};
        ARRAY_PUSH(memory->arena, &memory->wide, region);
    }
}

static Region add_narrow(Memory *memory, IrSpace space, Region region)
{
    NarrowMemory *narrow = &memory->narrow[space];
    uint64_t first = narrow->by_page.count, pages = (region.size >> PAGE_LOG2) + 3;
    if ((first + pages) >> (32 - PAGE_LOG2) || narrow->size + region.size > MOST_NARROW_MEGABYTES
                                                                                << 20)
        job_fail(memory->arena->job, NO_LOC, "too much %s memory to interpret: the limit is %d MiB",
                 ir_space_names[space], MOST_NARROW_MEGABYTES);
    region.address = (first + 1) << PAGE_LOG2;
    region.offset = narrow->size;
    narrow->size += region.size;
    while (pages--)
        ARRAY_PUSH(memory->arena, &narrow->by_page, narrow->regions.count);
    ARRAY_PUSH(memory->arena, &narrow->regions, region);
    return region;
}

Region memory_add(Memory *memory, IrSpace space, const char *name, uint64_t size,
                  const void *contents)
{
    Region region = {.name = name && *name ? name : "a variable", .size = size};
    if (space <= IR_SPACE_LOCAL)
        return add_narrow(memory, space, region);
    region.address = align_up(launch_buffer_address(memory->wide.count), UINT64_C(1) << 32);
    region.bytes = arena_copy(memory->arena, contents, size);
    region.read_only = space != IR_SPACE_GLOBAL;
    ARRAY_PUSH(memory->arena, &memory->wide, region);
    return region;
}

/* Private and local memory appear in the generic space below the first buffer. */
static uint64_t aperture(IrSpace space)
{
    return (uint64_t)(space + 1) << LAUNCH_BUFFER_SPACING_LOG2;
}

static IrSpace space_of_generic(uint64_t address)
{
    for (IrSpace space = IR_SPACE_PRIVATE; space <= IR_SPACE_LOCAL; space++)
        if (address - aperture(space) <= UINT32_MAX)
            return space;
    return IR_SPACE_GLOBAL;
}

uint64_t memory_to_generic(IrSpace space, uint64_t address)
{
    if (address == ir_null_pointer(space))
        return ir_null_pointer(IR_SPACE_GENERIC);
    return space <= IR_SPACE_LOCAL ? aperture(space) + address : address;
}

uint64_t memory_from_generic(IrSpace space, uint64_t address)
{
    if (space_of_generic(address) != MIN(space, IR_SPACE_GLOBAL))
        return ir_null_pointer(space);
    return space <= IR_SPACE_LOCAL ? (uint32_t)address : address;
}

/* The region that an address is in or near. */
static const Region *find_region(const Memory *memory, IrSpace space, uint64_t address)
{
    if (space <= IR_SPACE_LOCAL) {
        const NarrowMemory *narrow = &memory->narrow[space];
        uint64_t page = address >> PAGE_LOG2;
        return page < narrow->by_page.count ? &narrow->regions.items[narrow->by_page.items[page]]
                                            : NULL;
    }
    uint64_t index = (address >> LAUNCH_BUFFER_SPACING_LOG2) -
                     (launch_buffer_address(0) >> LAUNCH_BUFFER_SPACING_LOG2);
    return index < memory->wide.count ? &memory->wide.items[index] : NULL;
}

uint8_t *memory_reach(const Interpreter *interpreter, const WorkItem *item, const Step *step)
{
    uint64_t address = item->registers[step->args[0]];
    unsigned size = step->width * ir_type_bytes(step->type);
    IrSpace space = step->access.space;
    if (space == IR_SPACE_GENERIC) {
        space = space_of_generic(address);
        address = memory_from_generic(space, address);
    }
    const Region *region = find_region(&interpreter->memory, space, address);
    if (!region)
        interpreter_fault(interpreter, item,
                          "out-of-bounds access: nothing is at %s address 0x%" PRIx64,
                          ir_space_names[space], address);
    uint64_t offset = address - region->address;
    if (offset > region->size || size > region->size - offset)
        interpreter_fault(interpreter, item,
                          "out-of-bounds access: %u bytes at offset %" PRId64
                          " of %s, which has %" PRIu64,
                          size, (int64_t)offset, region->name, region->size);
    if (address & low_mask(step->access.align_log2))
        interpreter_fault(interpreter, item,
                          "misaligned access: offset %" PRIu64 " of %s is no multiple of %u",
                          offset, region->name, 1u << step->access.align_log2);
    if (region->read_only && step->op != IR_LOAD)
        interpreter_fault(interpreter, item, "write to %s, which is read only", region->name);
    if (space > IR_SPACE_LOCAL)
        return region->bytes + offset;
    uint8_t *base = space == IR_SPACE_LOCAL ? interpreter->memory.local_bytes : item->private_bytes;
    return base + region->offset + offset;
}
