/* Who last stored to each word, so that a load can tell whether the hardware promises it that data.
 *
 * A worker has one log, which knows only the running group: what other groups store is never
 * promised anyway. It is a direct-mapped cache. It may forget a store, which hides a fault, but
 * never invents one, and it forgets the same ones in every run. */
#pragma once

#include "base/util.h"

#define SIM_STORE_LOG_SIZE 4096

typedef struct SimStore {
    uint64_t word;   /* its address / 4 */
    uint64_t phase;  /* see below */
    uint32_t number; /* on the counter that the wave waits on for it */
    uint8_t wave, byte_mask;
    bool is_atomic;
} SimStore;

typedef struct SimStoreLog {
    /* A new phase starts with each group and after each barrier. */
    uint64_t phase, first_phase_of_group;
    SimStore stores[SIM_STORE_LOG_SIZE];
} SimStoreLog;

static inline void sim_log_start_group(SimStoreLog *log)
{
    log->first_phase_of_group = ++log->phase;
}

static inline size_t sim_log_index(uint64_t word)
{
    /* Buffers differ in their high bits alone. */
    return (word + (word >> 34) * 1237) % SIM_STORE_LOG_SIZE;
}

/* Which bytes of `word` an access covers. */
static inline unsigned sim_byte_mask(uint64_t word, uint64_t address, unsigned size)
{
    uint64_t begin = MAX(address, word * 4), end = MIN(address + size, word * 4 + 4);
    return ((1u << (end - begin)) - 1) << (begin % 4);
}

static inline void sim_log_store(SimStoreLog *log, uint64_t address, unsigned size, unsigned wave,
                                 uint32_t number, bool is_atomic)
{
    bool whole_words = (address | size) % 4 == 0;
    for (uint64_t word = address / 4; word * 4 < address + size; word++) {
        unsigned bytes = LIKELY(whole_words) ? 15 : sim_byte_mask(word, address, size);
        log->stores[sim_log_index(word)] =
            (SimStore){word, log->phase, number, wave, bytes, is_atomic};
    }
}

/* Null if the group is not known to have stored to the word. */
static inline const SimStore *sim_log_find(const SimStoreLog *log, uint64_t word)
{
    const SimStore *store = &log->stores[sim_log_index(word)];
    return store->word == word && store->phase >= log->first_phase_of_group ? store : NULL;
}
