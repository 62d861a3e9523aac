/* Moves the data of vector loads, stores and atomics. Scratch keeps poison, so that a spill hides
 * nothing; local and global memory hold plain bytes. */
#include "amd/sim/addressing.h"
#include "amd/sim/scoreboard.h"

static Word read_scratch(const Wave *wave, unsigned lane, uint32_t offset, unsigned size)
{
    if (LIKELY(offset % 4 == 0))
        return vector_get(&wave->bank.scratch[offset / 4], lane);
    Word word = {0};
    for (unsigned at = offset; at < offset + size; at++)
        word = word_insert(
            word, word_shift_down(vector_get(&wave->bank.scratch[at / 4], lane), at % 4 * 8),
            (at - offset) * 8, 8);
    return word;
}

static void write_scratch(Wave *wave, unsigned lane, uint32_t offset, unsigned size, Word word)
{
    if (LIKELY(offset % 4 == 0 && size == 4)) {
        vector_set(&wave->bank.scratch[offset / 4], lane, word);
        return;
    }
    for (unsigned at = offset; at < offset + size; at++) {
        Vector *row = &wave->bank.scratch[at / 4];
        Word byte = word_shift_down(word, (at - offset) * 8);
        vector_set(row, lane, word_insert(vector_get(row, lane), byte, at % 4 * 8, 8));
    }
}

static void load_words(Wave *wave, const MemoryDetails *access, const Places *places, Vector *to)
{
    LaneMask from_host = places->lds | places->global;
    for (unsigned word = 0; word < access->words; word++, to++) {
        if (from_host == ALL_LANES)
            for (unsigned lane = 0; lane < BANK_LANES; lane++)
                memcpy(&to->value.lane[lane], places->host[lane] + 4 * word, 4);
        else
            FOREACH_LANE (lane, from_host)
                memcpy(&to->value.lane[lane], places->host[lane] + 4 * word, 4);
        to->poisoned &= ~from_host;
        to->computed &= ~from_host;
        FOREACH_LANE (lane, places->scratch)
            vector_set(to, lane, read_scratch(wave, lane, places->address[lane] + 4 * word, 4));
    }
}

static uint32_t extend(const MemoryDetails *access, uint32_t bits)
{
    unsigned width = 8 * access->bytes;
    return access->is_signed ? (uint32_t)sign_extend(bits, width) : bits & low_mask(width);
}

static void load_narrow(Wave *wave, const MemoryDetails *access, const Places *places, Vector *to)
{
    FOREACH_LANE (lane, wave_exec(wave)) {
        Word word = {0};
        if (places->scratch & lane_bit(lane))
            word = read_scratch(wave, lane, places->address[lane], access->bytes);
        else
            word.value = places->host[lane][0] | places->host[lane][access->bytes - 1] << 8;
        word.value = extend(access, word.value);
        word.poison = extend(access, word.poison);
        if (access->halves != BOTH_HALVES)
            word = word_insert(access->spoils_other_half ? UNWRITTEN_WORD : vector_get(to, lane),
                               word, access->halves == HIGH_HALF ? 16 : 0, 16);
        vector_set(to, lane, word);
    }
}

static void store(Wave *wave, const MemoryDetails *access, const Places *places, AmdOperand data)
{
    unsigned size = MIN(access->bytes, 4), shift = access->halves == HIGH_HALF ? 16 : 0;
    for (unsigned word = 0; word < access->words; word++) {
        const Vector *from = wave_vgpr(wave, data + word);
        FOREACH_LANE (lane, places->global & from->computed)
            if (from->poison.lane[lane] >> shift & low_mask(8 * size))
                wave_fault_on_poison(wave, lane, "the stored value", data + word);
        FOREACH_LANE (lane, places->lds | places->global) {
            uint32_t value = from->value.lane[lane] >> shift;
            if (size == 4)
                memcpy(places->host[lane] + 4 * word, &value, 4);
            else
                memcpy(places->host[lane], &value, size);
        }
        FOREACH_LANE (lane, places->scratch)
            write_scratch(wave, lane, places->address[lane] + 4 * word, size,
                          word_shift_down(vector_get(from, lane), shift));
    }
}

static uint64_t atomic_operand(Wave *wave, unsigned lane, AmdOperand first, unsigned words)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < words && first != AMD_NO_OPERAND; i++) {
        Word word = vector_get(wave_vgpr(wave, first + i), lane);
        if (word.poison)
            wave_fault_on_poison(wave, lane, "the atomic's operand", first + i);
        value |= (uint64_t)word.value << (32 * i);
    }
    return value;
}

static void run_atomic(Wave *wave, const MemoryDetails *access, const Places *places)
{
    AmdOperand result = wave->step->inst.dst[0];
    FOREACH_LANE (lane, wave_exec(wave)) {
        if (places->scratch & lane_bit(lane))
            wave_fault(wave, lane, "an atomic can't work on private memory");
        if (places->address[lane] % access->bytes)
            wave_fault(wave, lane, "misaligned atomic access of %u bytes", access->bytes);
        uint64_t old = 0;
        memcpy(&old, places->host[lane], access->bytes);
        uint64_t operand = atomic_operand(wave, lane, access->data[0], access->words);
        uint64_t second = atomic_operand(wave, lane, access->data[1], access->words);
        uint64_t updated = atomic_result(access, wave->mode, old, operand, second);
        memcpy(places->host[lane], &updated, access->bytes);
        for (unsigned i = 0; i < access->words && result != AMD_NO_OPERAND; i++)
            vector_set(wave_vgpr(wave, result + i), lane, (Word){.value = old >> (32 * i)});
    }
}

/* The numbers that the operation has on lgkmcnt and on the counter of stores, or 0. */
typedef struct Tickets {
    uint32_t lds, store;
} Tickets;

static Tickets issue(Wave *wave, const Step *step)
{
    AmdEncoding encoding = step->inst.encoding;
    Tickets tickets = {0};
    scoreboard_drain_valu(&wave->scoreboard);
    if (encoding == AMD_DS || encoding == AMD_FLAT)
        tickets.lds = scoreboard_issue(wave, step, COUNTER_LGKM, LATENCY_LDS);
    if (encoding == AMD_DS)
        return tickets;
    const Machine *machine = wave->group->machine;
    Counter stores = scoreboard_store_counter(machine);
    Counter counter = step->inst.dst[0] == AMD_NO_OPERAND ? stores : COUNTER_VM;
    uint32_t number = scoreboard_issue(wave, step, counter, LATENCY_VECTOR_MEMORY);
    if (counter == stores)
        tickets.store = number;
    /* On GCN the path that a flat access doesn't take counts it as done at once. */
    if (encoding == AMD_FLAT && machine->model.is_gcn) {
        wave->scoreboard.counters[COUNTER_VM].last_unordered = number;
        wave->scoreboard.counters[COUNTER_LGKM].last_unordered = tickets.lds;
    }
    return tickets;
}

static void log_stores(Wave *wave, const MemoryDetails *access, const Places *places,
                       Tickets tickets)
{
    Group *group = wave->group;
    /* Only another wave can read LDS too early. */
    FOREACH_LANE (lane, places->global | (group->machine->wave_count > 1 ? places->lds : 0))
        sim_log_store(&group->stores, places->address[lane], access->bytes, wave->index,
                      places->lds & lane_bit(lane) ? tickets.lds : tickets.store,
                      access->kind == ACCESS_ATOMIC);
    group->has_global_stores |= places->global != 0;
    if (places->scratch)
        wave->scoreboard.last_scratch_store = tickets.store;
}

static void access_bank(Wave *wave, const Step *step, Tickets tickets)
{
    const MemoryDetails *access = step->details;
    /* Both first, as a load may overwrite its own address. */
    Places places[2];
    for (unsigned part = 0; part < access->part_count; part++)
        find_places(wave, access->offsets[part], &places[part]);
    for (unsigned part = 0; part < access->part_count; part++) {
        if (access->kind != ACCESS_STORE)
            check_fences(wave, &places[part]);
        if (access->kind == ACCESS_LOAD) {
            Vector *to = wave_vgpr(wave, step->inst.dst[0] + part * access->words);
            (access->bytes < 4 ? load_narrow : load_words)(wave, access, &places[part], to);
            continue;
        }
        if (access->kind == ACCESS_STORE)
            store(wave, access, &places[part], access->data[part]);
        else
            run_atomic(wave, access, &places[part]);
        log_stores(wave, access, &places[part], tickets);
    }
}

Step *run_memory(Wave *wave, Step *step)
{
    Tickets tickets = issue(wave, step);
    do
        access_bank(wave, step, tickets);
    while (wave_next_bank(wave));
    return step_next(wave, step);
}
