#include "amd/sim/addressing.h"

#include "amd/sim/scoreboard.h"
#include "sim/vectorise.h"

#include <inttypes.h>

static const Lanes *address_word(Wave *wave, AmdOperand operand)
{
    static const Lanes zeroes;
    if (operand == AMD_NO_OPERAND)
        return &zeroes;
    const Vector *vector = wave_vgpr(wave, operand);
    if (UNLIKELY(vector->poisoned & wave_exec(wave)))
        wave_fault_on_poison(wave, trailing_zeros(vector->poisoned & wave_exec(wave)),
                             "the address", operand);
    return &vector->value;
}

static inline void place_in_lds(Wave *wave, Places *places, unsigned lane, uint64_t offset,
                                unsigned size)
{
    uint32_t allocated = wave->group->machine->lds_bytes;
    if (UNLIKELY(offset > allocated || size > allocated - offset))
        wave_fault(
            wave, lane,
            "out-of-bounds access of %u bytes at offset %d of local memory, which has %u bytes",
            size, (int32_t)offset, allocated);
    places->address[lane] = (uint64_t)SHARED_APERTURE << 32 | offset;
    places->host[lane] = wave->group->lds + offset;
}

static inline void place_in_scratch(Wave *wave, Places *places, unsigned lane, uint64_t offset,
                                    unsigned size)
{
    uint32_t allocated = wave->group->machine->scratch_bytes;
    if (UNLIKELY(offset > allocated || size > allocated - offset))
        wave_fault(wave, lane,
                   "out-of-bounds access of %u bytes at offset %" PRId64
                   " of scratch memory, which has %u bytes",
                   size, (int64_t)offset, allocated);
    places->address[lane] = (uint64_t)PRIVATE_APERTURE << 32 | offset;
    uint32_t needed = (offset + size + 3) / 4, ready = wave->bank.scratch_words_ready;
    if (UNLIKELY(needed > ready)) {
        vectors_fill_with_poison(wave->bank.scratch + ready, needed - ready);
        wave->bank.scratch_words_ready = needed;
    }
}

static inline void place_in_global(Wave *wave, Places *places, unsigned lane, uint64_t address,
                                   const MemoryDetails *access)
{
    const SimMemory *memory = &wave->group->machine->memory;
    bool writes = access->kind != ACCESS_LOAD;
    places->address[lane] = address;
    places->host[lane] = writes ? sim_writable(memory, address, access->bytes)
                                : sim_readable(memory, address, access->bytes);
    if (UNLIKELY(!places->host[lane]))
        wave_fault(wave, lane, "%s",
                   sim_explain_refusal(wave->group->worker->arena, memory, address, access->bytes,
                                       writes));
}

/* The memory that all lanes of an instruction usually go to. */
typedef struct Window {
    uint64_t address;
    uint64_t starts; /* how many offsets an access of the instruction's size may have */
    uint8_t *bytes;
} Window;

static Window window_of(uint64_t address, uint8_t *bytes, uint64_t size, unsigned access_size)
{
    return (Window){address, size < access_size ? 0 : size - access_size + 1, bytes};
}

/* Turns every lane's address into a pointer at once, and finds the lanes for which it can't. */
SIM_VECTORISED(place_in_window, (Window window, Places *restrict places, LaneMask *outside),
               (window, places, outside))
{
    uint64_t missed = 0;
    for (uint64_t lane = 0; lane < BANK_LANES; lane++) {
        uint64_t offset = places->address[lane] - window.address;
        uint64_t misses = offset >= window.starts;
        places->host[lane] = window.bytes + (offset & (misses - 1));
        missed |= misses << lane;
    }
    *outside = (LaneMask)missed;
}

static void find_lds_places(Wave *wave, int32_t offset, unsigned size, Places *places)
{
    const uint64_t aperture = (uint64_t)SHARED_APERTURE << 32;
    const Lanes *low = address_word(wave, wave->step->inst.src[0]);
    LaneMask outside;
    places->lds = wave_exec(wave);
    for (unsigned lane = 0; lane < BANK_LANES; lane++)
        places->address[lane] = aperture | (uint32_t)(low->lane[lane] + offset);
    place_in_window(window_of(aperture, wave->group->lds, wave->group->machine->lds_bytes, size),
                    places, &outside);
    FOREACH_LANE (lane, places->lds & outside)
        place_in_lds(wave, places, lane, (uint32_t)places->address[lane], size);
}

static uint64_t own_scratch_address(const Wave *wave)
{
    return SCRATCH_ADDRESS + wave_scratch_offset(wave);
}

/* On GCN it is the kernel's job to say where flat and scratch instructions find its scratch. */
static void check_flat_scratch(Wave *wave)
{
    if (wave->group->machine->model.is_gcn &&
        wave_defined_pair(wave, AMD_FLAT_SCRATCH, "the address") != own_scratch_address(wave))
        wave_fault(
            wave, ANY_LANE,
            "flat_scratch is not the sum of its initial value and the wave's scratch offset");
}

/* The buffer is swizzled: a row has one word of each lane. The base and the scalar offset count
 * bytes of the whole wave, and are added as they are; the other offsets count one lane's bytes. */
static void find_buffer_places(Wave *wave, int32_t offset, const MemoryDetails *access,
                               Places *places)
{
    const AmdInst *inst = &wave->step->inst;
    const char *what = "the buffer's descriptor";
    uint64_t base = wave_defined_pair(wave, inst->src[2], what);
    uint64_t format = wave_defined_pair(wave, inst->src[2] + 2, what) >> 32;
    if ((base & ~low_mask(BUFFER_ADDRESS_BITS)) != SCRATCH_BUFFER_SWIZZLES ||
        format != SCRATCH_BUFFER_FORMAT)
        wave_fault(wave, ANY_LANE,
                   "the buffer's descriptor is not that of scratch memory, and the simulator "
                   "models no other");
    uint32_t scalar = wave_defined_sgpr(wave, access->buffer_offset.operand, "the address") |
                      access->buffer_offset.constant;
    uint64_t within = (base & low_mask(BUFFER_ADDRESS_BITS)) + scalar - own_scratch_address(wave);
    if (within > UINT32_MAX || within % (UINT64_C(4) * wave_size(wave)))
        wave_fault(wave, ANY_LANE,
                   "the buffer's base and scalar offset lead to byte %" PRId64
                   " of the wave's scratch memory, where none of its rows starts",
                   (int64_t)within);
    if (access->bytes > 4)
        wave_fault(wave, ANY_LANE, "a swizzled buffer takes no access wider than 4 bytes");
    const Lanes *low = address_word(wave, inst->src[0]);
    uint32_t start = within / wave_size(wave) + offset;
    places->scratch = wave_exec(wave);
    FOREACH_LANE (lane, places->scratch)
        place_in_scratch(wave, places, lane, (uint32_t)(start + low->lane[lane]), access->bytes);
}

static void find_scratch_places(Wave *wave, int32_t offset, unsigned size, Places *places)
{
    const AmdInst *inst = &wave->step->inst;
    const Lanes *low = address_word(wave, inst->src[0]);
    bool has_base = inst->src[2] != AMD_NO_OPERAND;
    uint64_t base =
        (uint64_t)offset + (has_base ? wave_defined_sgpr(wave, inst->src[2], "the address") : 0);
    check_flat_scratch(wave);
    if (has_base && offset < 0 && wave->group->machine->model.is_gcn)
        wave_fault(wave, ANY_LANE,
                   "hazard: a scratch address has a scalar base and a negative offset");
    places->scratch = wave_exec(wave);
    FOREACH_LANE (lane, places->scratch) {
        if (UNLIKELY(has_base && low->lane[lane] % 4 + base % 4 >= 4))
            wave_fault(
                wave, lane,
                "hazard: the vector and scalar parts of a scratch address carry out of their "
                "low two bits");
        place_in_scratch(wave, places, lane, base + low->lane[lane], size);
    }
}

static void find_global_places(Wave *wave, int32_t offset, const MemoryDetails *access,
                               Places *places)
{
    const AmdInst *inst = &wave->step->inst;
    bool has_base = inst->src[2] != AMD_NO_OPERAND;
    const Lanes *low = address_word(wave, inst->src[0]);
    const Lanes *high = address_word(wave, has_base ? AMD_NO_OPERAND : inst->src[0] + 1);
    uint64_t base =
        (uint64_t)offset + (has_base ? wave_defined_pair(wave, inst->src[2], "the address") : 0);
    places->global = wave_exec(wave);
    for (unsigned lane = 0; lane < BANK_LANES; lane++)
        places->address[lane] = base + (low->lane[lane] | (uint64_t)high->lane[lane] << 32);

    const SimRegion *region = sim_region_at(&wave->group->machine->memory,
                                            places->address[trailing_zeros(places->global)]);
    uint64_t usable = access->kind == ACCESS_LOAD ? region->size
                      : region->writable_begin    ? 0
                                                  : region->writable_end;
    LaneMask outside = ALL_LANES;
    if (usable)
        place_in_window(window_of(region->address, region->bytes, usable, access->bytes), places,
                        &outside);
    FOREACH_LANE (lane, places->global & outside)
        place_in_global(wave, places, lane, places->address[lane], access);
}

/* The aperture is chosen before the offset is added. */
static void find_flat_places(Wave *wave, int32_t offset, const MemoryDetails *access,
                             Places *places)
{
    const Lanes *low = address_word(wave, wave->step->inst.src[0]);
    const Lanes *high = address_word(wave, wave->step->inst.src[0] + 1);
    FOREACH_LANE (lane, wave_exec(wave)) {
        uint64_t within = (uint64_t)low->lane[lane] + offset;
        if (high->lane[lane] == SHARED_APERTURE) {
            place_in_lds(wave, places, lane, within, access->bytes);
            places->lds |= lane_bit(lane);
        } else if (high->lane[lane] == PRIVATE_APERTURE) {
            place_in_scratch(wave, places, lane, within, access->bytes);
            places->scratch |= lane_bit(lane);
        } else {
            place_in_global(wave, places, lane, ((uint64_t)high->lane[lane] << 32) + within,
                            access);
            places->global |= lane_bit(lane);
        }
    }
    if (places->scratch)
        check_flat_scratch(wave);
}

void find_places(Wave *wave, int32_t offset, Places *places)
{
    const MemoryDetails *access = wave->step->details;
    AmdEncoding encoding = wave->step->inst.encoding;
    places->lds = places->global = places->scratch = 0;
    if (!wave_exec(wave))
        return;
    if (encoding == AMD_DS)
        find_lds_places(wave, offset, access->bytes, places);
    else if (encoding == AMD_GLOBAL)
        find_global_places(wave, offset, access, places);
    else if (encoding == AMD_SCRATCH)
        find_scratch_places(wave, offset, access->bytes, places);
    else if (encoding == AMD_MUBUF)
        find_buffer_places(wave, offset, access, places);
    else
        find_flat_places(wave, offset, access, places);
}

static void check_fence(Wave *wave, unsigned lane, const SimStore *store, bool is_lds)
{
    const Group *group = wave->group;
    const Scoreboard *writer = &group->waves[store->wave].scoreboard;
    const MemoryDetails *access = wave->step->details;
    bool is_atomic = access->kind == ACCESS_ATOMIC;
    if (is_atomic && store->is_atomic)
        return;
    Counter counter = is_lds ? COUNTER_LGKM : scoreboard_store_counter(group->machine);
    if (store->number > writer->counters[counter].done_at_barrier)
        wave_fault(wave, lane,
                   "missing wait: this reads %s memory that wave %u stored to before the barrier, "
                   "without waiting for the store with %s",
                   is_lds ? "local" : "global", store->wave,
                   is_lds                  ? "s_waitcnt lgkmcnt(0)"
                   : counter == COUNTER_VM ? "s_waitcnt vmcnt(0)"
                                           : "s_waitcnt_vscnt");
    if (!is_lds && !is_atomic && group->machine->spans_two_caches &&
        wave->scoreboard.cache_invalidated_in_phase <= store->phase)
        wave_fault(
            wave, lane,
            "hazard: this reads global memory that wave %u stored to before the barrier, with "
            "no buffer_gl0_inv after it; is CLK_GLOBAL_MEM_FENCE missing?",
            store->wave);
}

void check_fences(Wave *wave, const Places *places)
{
    const Group *group = wave->group;
    const MemoryDetails *access = wave->step->details;
    /* A load that goes past the caches is volatile or atomic, and expects to race. */
    if (access->kind == ACCESS_LOAD && (wave->step->inst.flags & AMD_GLC))
        return;
    LaneMask suspect = (group->has_unfenced_lds_stores ? places->lds : 0) |
                       (group->has_global_stores_before_barrier ? places->global : 0);
    FOREACH_LANE (lane, suspect) {
        uint64_t address = places->address[lane];
        for (uint64_t word = address / 4; word * 4 < address + access->bytes; word++) {
            const SimStore *store = sim_log_find(&group->stores, word);
            if (store && store->wave != wave->index && store->phase < group->stores.phase &&
                (store->byte_mask & sim_byte_mask(word, address, access->bytes)))
                check_fence(wave, lane, store, places->lds & lane_bit(lane));
        }
    }
}
