/* Scalar loads. They come through a cache that vector stores don't update. */
#include "amd/sim/scoreboard.h"

#include <inttypes.h>

/* The bytes of the word that the group stored before this load, in the program's order. */
static unsigned stale_bytes(const Wave *wave, uint64_t address)
{
    const SimStoreLog *log = &wave->group->stores;
    const SimStore *store = wave->group->has_global_stores ? sim_log_find(log, address / 4) : NULL;
    return store && (store->wave == wave->index || store->phase < log->phase) ? store->byte_mask
                                                                              : 0;
}

/* A compiler may widen a load and ignore the extra bytes, so those that are stale or are padding
 * become poison. */
static Word load_word(const Wave *wave, const uint8_t *bytes, uint64_t address, unsigned available)
{
    Word word = {.value = SIM_JUNK, .computed = true};
    unsigned unusable = stale_bytes(wave, address);
    if (LIKELY(available >= 4)) {
        memcpy(&word.value, bytes, 4);
    } else {
        memcpy(&word.value, bytes, available);
        word.computed = unusable;
        unusable |= 15 << available & 15;
    }
    for (; unusable; unusable &= unusable - 1)
        word.poison |= UINT32_C(0xff) << (8 * trailing_zeros(unusable));
    return word;
}

static Step *run_scalar_load(Wave *wave, Step *step)
{
    const AmdInst *inst = &step->inst;
    const SimMemory *memory = &wave->group->machine->memory;
    unsigned size = 4u << (inst->op - AMD_S_LOAD_B32);
    uint64_t address = wave_defined_pair(wave, inst->src[0], "the address") +
                       wave_defined_sgpr(wave, inst->src[1], "the address") +
                       (uint64_t)inst->immediate;
    if (address % 4)
        wave_fault(wave, ANY_LANE, "misaligned scalar load at address 0x%" PRIx64, address);

    const SimRegion *region = sim_region_at(memory, address);
    const uint8_t *bytes = sim_readable(memory, address, 1);
    uint64_t offset = address - region->address;
    if (!bytes || offset + size > align_up(region->size, size))
        wave_fault(wave, ANY_LANE, "%s",
                   sim_explain_refusal(wave->group->worker->arena, memory, address, size, false));
    if (stale_bytes(wave, address) == 15)
        wave_fault(wave, ANY_LANE,
                   "scalar load of offset %" PRIu64
                   " of %s, which the kernel has stored to: the scalar cache may hold stale data",
                   offset, region->name);

    unsigned available = MIN(region->size - offset, size);
    for (unsigned at = 0; at < size && inst->dst[0] != AMD_NULL; at += 4) {
        unsigned start = MIN(at, available);
        wave_set_sgpr(wave, inst->dst[0] + at / 4,
                      load_word(wave, bytes + start, address + at, available - start));
    }
    scoreboard_issue(wave, step, COUNTER_SCALAR_LOADS, LATENCY_SCALAR_MEMORY);
    return step_next(wave, step);
}

bool prepare_scalar_load(StepBuilder *builder)
{
    _Static_assert(AMD_S_LOAD_B512 - AMD_S_LOAD_B32 == 4, "the loads stand in order of size");
    const AmdInst *inst = builder->inst;
    if (inst->op < AMD_S_LOAD_B32 || inst->op > AMD_S_LOAD_B512)
        return false;
    step_use(builder, inst->src[0], 2, BOTH_HALVES, USE_READ);
    step_use(builder, inst->src[1], 1, BOTH_HALVES, USE_READ);
    step_use(builder, inst->dst[0], 1u << (inst->op - AMD_S_LOAD_B32), BOTH_HALVES, USE_WRITE);
    builder->step->run = run_scalar_load;
    return true;
}
