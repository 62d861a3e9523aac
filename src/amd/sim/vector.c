/* Runs vector ALU steps: fetches the sources, computes on every lane, finds what is poison, and
 * writes the active lanes. */
#include "amd/sim/vector.h"
#include "amd/sim/scoreboard.h"

typedef struct Outcome {
    Lanes value[ROW_COUNT], poison[ROW_COUNT]; /* `poison` only if `has_poison` */
    LaneMask written, computed;
    bool has_poison;
} Outcome;

SIM_INLINE void broadcast(Lanes *lanes, uint32_t value)
{
    for (unsigned lane = 0; lane < BANK_LANES; lane++)
        lanes->lane[lane] = value;
}

#define FOUR_BITS(n) 1u << (n), 2u << (n), 4u << (n), 8u << (n)
static const Lanes lane_bits = {{FOUR_BITS(0), FOUR_BITS(4), FOUR_BITS(8), FOUR_BITS(12),
                                 FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28)}};

SIM_INLINE void unpack_mask(Lanes *lanes, LaneMask mask)
{
    for (unsigned lane = 0; lane < BANK_LANES; lane++)
        lanes->lane[lane] = (mask & lane_bits.lane[lane]) != 0;
}

/* The lanes that have any of `bits`. */
SIM_INLINE LaneMask pack_mask(const Lanes *lanes, uint32_t bits)
{
    LaneMask mask = 0;
    for (unsigned lane = 0; lane < BANK_LANES; lane++)
        mask |= lane_bits.lane[lane] & -(uint32_t)((lanes->lane[lane] & bits) != 0);
    return mask;
}

SIM_INLINE void blend(Lanes *restrict into, const Lanes *restrict from, LaneMask lanes,
                      unsigned shift, uint32_t bits)
{
    for (unsigned lane = 0; lane < BANK_LANES; lane++) {
        uint32_t taken = bits & -(uint32_t)((lanes & lane_bits.lane[lane]) != 0);
        into->lane[lane] = (into->lane[lane] & ~taken) | (from->lane[lane] << shift & taken);
    }
}

/* A scalar is spread over `spare`. */
SIM_INLINE const Vector *fetch(const Wave *wave, const VectorInput *input, Vector *spare)
{
    if (input->source.operand >= AMD_VGPR0)
        return wave_vgpr(wave, input->source.operand);
    bool is_second_mask = input->type == TYPE_BIT && wave->bank.index;
    Word word = wave_read_scalar(wave, is_second_mask ? input->second_bank_mask : input->source);
    if (input->type == TYPE_BIT) {
        unpack_mask(&spare->value, word.value);
        spare->poisoned = word.poison;
    } else {
        broadcast(&spare->value, word.value);
        spare->poisoned = word.poison ? ALL_LANES : 0;
    }
    spare->computed = word.computed ? spare->poisoned : 0;
    if (UNLIKELY(word.poison))
        broadcast(&spare->poison, input->type == TYPE_BIT ? 1 : word.poison);
    return spare;
}

SIM_INLINE bool is_plain(const Wave *wave, const VectorOperation *operation)
{
    return !operation->is_modified &&
           (!operation->uses_floats || (wave->mode & MODE_FLOAT_MASK) == MODE_PLAIN_FLOATS);
}

/* A step belongs to one worker, so its context can take the wave's mode. */
SIM_INLINE void compute(const Wave *wave, VectorOperation *operation, const Lanes *const *in,
                        Lanes *out)
{
    operation->context.mode = wave->mode;
    operation->context.bank = wave->bank.index;
    if (is_plain(wave, operation))
        operation->compute(&operation->context, in, out);
    else
        vector_compute_modified(operation, &operation->context, in, out);
}

SIM_INLINE bool has_row(const VectorOperation *operation, unsigned row)
{
    return row == ROW_FLAG ? operation->mask_result != AMD_NO_OPERAND || !operation->result_words
                           : row < operation->result_words;
}

SIM_INLINE void vary(unsigned trial, const Vector *source, AmdOperand identity, const Lanes *other,
                     Lanes *restrict varied)
{
    for (unsigned lane = 0; lane < BANK_LANES; lane++) {
        uint32_t counts = -(uint32_t)((source->poisoned & lane_bits.lane[lane]) != 0);
        varied->lane[lane] =
            sim_trial_value(trial, source->value.lane[lane], source->poison.lane[lane] & counts,
                            identity, other->lane[lane]);
    }
}

SIM_VECTORISED(spread_poison,
               (const Wave *wave, VectorOperation *operation, const Vector *const *sources,
                Outcome *outcome),
               (wave, operation, sources, outcome))
{
    unsigned count = operation->input_count;
    outcome->computed = operation->moves_poison ? 0 : ALL_LANES;
    for (unsigned i = 0; i < count; i++) {
        LaneMask lanes = sources[i]->poisoned & outcome->written;
        if (lanes)
            lanes &= pack_mask(&sources[i]->poison, part_mask(operation->inputs[i].part));
        outcome->has_poison |= lanes != 0;
        outcome->computed |= lanes & sources[i]->computed;
    }
    if (!outcome->has_poison)
        return;

    memset(outcome->poison, 0, sizeof outcome->poison);
    for (unsigned trial = 0; trial < SIM_POISON_TRIALS; trial++) {
        Lanes varied[SLOT_COUNT], result[ROW_COUNT];
        const Lanes *in[SLOT_COUNT];
        for (unsigned i = 0; i < count; i++) {
            const VectorInput *input = &operation->inputs[i];
            in[input->slot] = sources[i]->poisoned ? &varied[i] : &sources[i]->value;
            if (sources[i]->poisoned)
                vary(trial, sources[i], input->source.operand,
                     &sources[(i + count / 2) % count]->value, &varied[i]);
        }
        compute(wave, operation, in, result);
        for (unsigned row = 0; row < ROW_COUNT; row++)
            if (has_row(operation, row))
                for (unsigned lane = 0; lane < BANK_LANES; lane++)
                    outcome->poison[row].lane[lane] |=
                        outcome->value[row].lane[lane] ^ result[row].lane[lane];
    }
}

SIM_INLINE void evaluate(const Wave *wave, const Step *step, VectorOperation *operation,
                         LaneMask lanes, Outcome *outcome)
{
    Vector spares[SLOT_COUNT];
    const Vector *sources[SLOT_COUNT];
    const Lanes *in[SLOT_COUNT];
    LaneMask poisoned = 0;
    outcome->written = lanes;
    outcome->has_poison = false;
    if (!lanes)
        return;
    for (unsigned i = 0; i < operation->input_count; i++) {
        if (UNLIKELY(step->inst.flags & (AMD_DPP16 | AMD_DPP8)) && i == 0) {
            outcome->written = dpp_gather(wave, &step->inst, spares);
            sources[i] = spares;
        } else {
            sources[i] = fetch(wave, &operation->inputs[i], &spares[i]);
        }
        in[operation->inputs[i].slot] = &sources[i]->value;
        poisoned |= sources[i]->poisoned;
    }
    compute(wave, operation, in, outcome->value);
    if (UNLIKELY(poisoned & outcome->written))
        spread_poison(wave, operation, sources, outcome);
}

/* Where a write brings poison, or leaves some in the other half. */
SIM_VECTORISED(write_poison,
               (Vector * vector, const Outcome *outcome, unsigned row, unsigned shift,
                uint32_t bits),
               (vector, outcome, row, shift, bits))
{
    static const Lanes none;
    const Lanes *poison = outcome->has_poison ? &outcome->poison[row] : &none;
    LaneMask brought = outcome->written & pack_mask(poison, bits >> shift);
    blend(&vector->poison, &none, ~vector->poisoned, 0, UINT32_MAX);
    blend(&vector->poison, poison, outcome->written, shift, bits);
    LaneMask kept = ~outcome->written | pack_mask(&vector->poison, ~bits);
    vector->computed = (vector->computed & kept) | (brought ? brought & outcome->computed : 0);
    vector->poisoned = pack_mask(&vector->poison, UINT32_MAX);
}

SIM_INLINE void write_row(Vector *vector, const VectorOperation *operation, const Outcome *outcome,
                          unsigned row)
{
    unsigned shift = operation->result_shift;
    uint32_t bits = operation->result_bits;
    if (outcome->written == ALL_LANES && !operation->is_narrow)
        vector->value = outcome->value[row];
    else
        blend(&vector->value, &outcome->value[row], outcome->written, shift, bits);
    if (outcome->has_poison || (operation->is_narrow && (vector->poisoned & outcome->written))) {
        write_poison(vector, outcome, row, shift, bits);
    } else {
        vector->poisoned &= ~outcome->written;
        vector->computed &= ~outcome->written;
    }
}

SIM_INLINE void commit(Wave *wave, const VectorOperation *operation, const Outcome *outcome)
{
    for (unsigned row = 0; row < operation->result_words && outcome->written; row++)
        write_row(wave_vgpr(wave, operation->result + row), operation, outcome, row);
    if (operation->mask_result != AMD_NO_OPERAND) {
        Word mask = {.computed = true};
        if (outcome->written)
            mask.value = pack_mask(&outcome->value[ROW_FLAG], 1) & outcome->written;
        if (outcome->has_poison)
            mask.poison = pack_mask(&outcome->poison[ROW_FLAG], 1) & outcome->written;
        wave_set_sgpr(wave, operation->mask_result + wave->bank.index, mask);
        if (operation->mask_result == AMD_EXEC)
            wave->scoreboard.valu_count_after_cmpx = wave->scoreboard.valu_count;
    }
    if (operation->is_transcendental &&
        (wave->group->machine->model.errata & ERRATUM_TRANSCENDENTAL_USE))
        scoreboard_note_transcendental(wave, operation->result, operation->result_words,
                                       halves_of(operation->result_bits));
}

/* Every bank reads before any writes, as one may read another's lanes or its half of a mask. */
SIM_VECTORISED(run_operations, (Wave * wave, Step *step, bool on_every_bank),
               (wave, step, on_every_bank))
{
    VectorDetails *details = step->details;
    Outcome outcomes[2][2];
    do
        for (unsigned i = 0; i < details->count; i++)
            evaluate(wave, step, &details->operations[i], wave_exec(wave),
                     &outcomes[wave->bank.index][i]);
    while (on_every_bank && wave_next_bank(wave));
    do
        for (unsigned i = 0; i < details->count; i++)
            commit(wave, &details->operations[i], &outcomes[wave->bank.index][i]);
    while (on_every_bank && wave_next_bank(wave));
}

Step *run_vector(Wave *wave, Step *step)
{
    run_operations(wave, step, true);
    return step_next(wave, step);
}

Step *run_scalar_float(Wave *wave, Step *step)
{
    VectorOperation *operation = step->details;
    Outcome outcome;
    evaluate(wave, step, operation, lane_bit(0), &outcome);
    bool compares = !operation->result_words;
    unsigned row = compares ? ROW_FLAG : ROW_LOW;
    Word word = {outcome.value[row].lane[0], outcome.has_poison ? outcome.poison[row].lane[0] : 0,
                 true};
    wave_set_sgpr(wave, compares ? AMD_SCC : operation->result, word);
    return step_next(wave, step);
}

/* False if a source holds poison. */
SIM_INLINE bool compute_simple(const Wave *wave, VectorOperation *operation, Lanes *out)
{
    Lanes spares[SLOT_COUNT];
    const Lanes *in[SLOT_COUNT];
    uint32_t poison = 0;
    for (unsigned i = 0; i < operation->input_count; i++) {
        const VectorInput *input = &operation->inputs[i];
        if (input->source.operand >= AMD_VGPR0) {
            const Vector *vector = wave_vgpr(wave, input->source.operand);
            in[input->slot] = &vector->value;
            poison |= vector->poisoned;
        } else {
            Word word = wave_read_scalar(wave, input->source);
            broadcast(&spares[i], word.value);
            in[input->slot] = &spares[i];
            poison |= word.poison;
        }
    }
    operation->context.mode = wave->mode;
    operation->compute(&operation->context, in, out);
    return !poison;
}

SIM_INLINE void commit_simple(Wave *wave, const VectorOperation *operation, const Lanes *value)
{
    Vector *vector = wave_vgpr(wave, operation->result);
    vector->value = *value;
    vector->poisoned = vector->computed = 0;
}

SIM_VECTORISED(run_simple_operations, (Wave * wave, Step *step), (wave, step))
{
    VectorDetails *details = step->details;
    VectorOperation *first = details->operations, *second = details->count > 1 ? first + 1 : NULL;
    Lanes results[2][ROW_COUNT];
    if (wave_exec(wave) != ALL_LANES || (wave->mode & MODE_FLOAT_MASK) != MODE_PLAIN_FLOATS ||
        !compute_simple(wave, first, results[0]) ||
        (second && !compute_simple(wave, second, results[1]))) {
        run_operations(wave, step, false);
        return;
    }
    commit_simple(wave, first, results[0]);
    if (second)
        commit_simple(wave, second, results[1]);
}

Step *run_simple_vector(Wave *wave, Step *step)
{
    do
        run_simple_operations(wave, step);
    while (wave_next_bank(wave));
    return step_next(wave, step);
}
