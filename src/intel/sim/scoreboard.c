/* Xe-LP's software scoreboard.
 *
 * Nothing finishes until a wait says so, but for an in-order instruction that PIPELINE_DEPTH others
 * or a taken branch have followed. An instruction with no lane enabled touches no register, but
 * keeps its place in its unit's order.
 *
 * A thread is idle while it has no lane on. It then drops its masked instructions, waits and all.
 * IGC's code needs allowances: a sync and a wait for sources are never dropped, a dropped wait
 * still counts for what was itself started idly, and a dropped distance counts once lanes are on
 * again. */

#include "intel/sim/thread.h"

#define ALL_TOKENS UINT16_MAX

static void mark(uint16_t *tokens_by_register, Footprint footprint, unsigned token, bool pending)
{
    for (unsigned reg = footprint.reg; reg < footprint.reg + footprint.count; reg++)
        tokens_by_register[reg] = (tokens_by_register[reg] & ~(1u << token)) | pending << token;
}

static void await_token(Scoreboard *board, unsigned token, bool result_too)
{
    Footprints *held = &board->tokens[token];
    for (unsigned i = 0; i < COUNT_OF(held->read); i++) {
        mark(board->reading, held->read[i], token, false);
        held->read[i].count = 0;
    }
    if (result_too) {
        mark(board->writing, held->written, token, false);
        held->written.count = 0;
    }
}

/* Taking a token waits for its last holder. */
static void do_waits(Scoreboard *board, const IntelInst *inst, bool is_dropped)
{
    uint64_t *done = is_dropped ? &board->idle_done : &board->done;
    if (inst->distance && board->issued >= inst->distance)
        *done = MAX(*done, board->issued + 1 - inst->distance);

    if (inst->token_use)
        await_token(board, inst->token,
                    inst->token_use != INTEL_AWAITS_SOURCES &&
                        (!is_dropped || board->idle_tokens >> inst->token & 1));
    if (inst->op != INTEL_SYNC ||
        (inst->function != INTEL_SYNC_ALLRD && inst->function != INTEL_SYNC_ALLWR))
        return;
    FOREACH_LANE (token, inst->src[0].file == INTEL_IMMEDIATE ? inst->src[0].bits & ALL_TOKENS
                                                              : ALL_TOKENS)
        await_token(board, token, inst->function == INTEL_SYNC_ALLWR);
}

static uint32_t bytes_in(Footprint footprint, unsigned reg)
{
    unsigned index = reg - footprint.reg;
    return index >= footprint.count ? 0
           : index < 2              ? (uint32_t)(footprint.bytes >> index * INTEL_GRF_BYTES)
                                    : UINT32_MAX;
}

static uint32_t bytes_read(const Footprints *footprints, unsigned reg)
{
    return bytes_in(footprints->read[0], reg) | bytes_in(footprints->read[1], reg) |
           bytes_in(footprints->read[2], reg);
}

/* A unit reads its inputs in order, so its next result can't overwrite one that it still needs. */
static unsigned unit_of(const IntelInst *inst)
{
    return inst->op << 4 | (inst->op == INTEL_SEND ? inst->function : 0);
}

static void check_tokens(Thread *thread, unsigned reg, uint32_t bytes, bool is_result)
{
    const Scoreboard *board = &thread->scoreboard;
    FOREACH_LANE (token, is_result ? board->writing[reg] : board->reading[reg]) {
        const Footprints *held = &board->tokens[token];
        uint32_t in_use = is_result ? bytes_in(held->written, reg) : bytes_read(held, reg);
        if (in_use & bytes &&
            (is_result || board->token_units[token] != unit_of(&thread->step->inst)))
            thread_fault(
                thread, ANY_LANE,
                "missing wait: the instruction at 0x%x may still be %s r%u; this needs $%u.%s",
                board->token_offsets[token], is_result ? "writing" : "reading", reg, token,
                is_result ? "dst" : "src");
    }
}

static void check_pipeline(Thread *thread, unsigned reg, uint32_t bytes, bool reads_too)
{
    const Scoreboard *board = &thread->scoreboard;
    for (uint64_t number = board->issued; number > board->done; number--) {
        const InFlight *earlier = &board->recent[number % COUNT_OF(board->recent)];
        if (!earlier->step || (earlier->is_idle && number <= board->idle_done))
            continue;
        uint32_t written = bytes_in(earlier->written, reg) & bytes;
        uint32_t read = reads_too ? bytes_read(&earlier->step->footprints, reg) & bytes : 0;
        if ((written || read) && (number != board->issued || earlier->step != thread->step))
            thread_fault(
                thread, ANY_LANE,
                "missing wait: the instruction at 0x%x may still be %s r%u; this needs @%u",
                earlier->step->offset, written ? "writing" : "reading", reg,
                (unsigned)MIN(board->issued + 1 - number, 7));
    }
}

static void check_read(Thread *thread, Footprint footprint)
{
    const Scoreboard *board = &thread->scoreboard;
    for (unsigned reg = footprint.reg; reg < footprint.reg + footprint.count; reg++) {
        if (UNLIKELY(board->writing[reg]))
            check_tokens(thread, reg, bytes_in(footprint, reg), true);
        if (UNLIKELY(board->last_write[reg] > board->done))
            check_pipeline(thread, reg, bytes_in(footprint, reg), false);
    }
}

/* In-order instructions read and write in order, so only the others can overtake them. */
static void check_write(Thread *thread, Footprint footprint, bool is_in_order)
{
    const Scoreboard *board = &thread->scoreboard;
    for (unsigned reg = footprint.reg; reg < footprint.reg + footprint.count; reg++) {
        if (UNLIKELY(board->writing[reg]))
            check_tokens(thread, reg, bytes_in(footprint, reg), true);
        if (UNLIKELY(board->reading[reg]))
            check_tokens(thread, reg, bytes_in(footprint, reg), false);
        if (!is_in_order)
            check_pipeline(thread, reg, bytes_in(footprint, reg), true);
    }
}

static void check(Thread *thread, const Step *step)
{
    for (unsigned i = 0; i < step->sources; i++)
        check_read(thread, step->footprints.read[i]);
    check_write(thread, step->footprints.written, step->is_in_order);
}

/* A wait for this step covers its unit's earlier reads of the same bytes. */
static void supersede_reads(Scoreboard *board, const Step *step, Footprint footprint)
{
    for (unsigned i = 0; i < footprint.count; i++)
        FOREACH_LANE (token, board->reading[footprint.reg + i] & ~(1u << step->inst.token))
            if (board->token_units[token] == unit_of(&step->inst) &&
                !(bytes_read(&board->tokens[token], footprint.reg + i) &
                  ~bytes_in(footprint, footprint.reg + i)))
                board->reading[footprint.reg + i] &= ~(1u << token);
}

static void take_token(Thread *thread, const Step *step)
{
    Scoreboard *board = &thread->scoreboard;
    unsigned token = step->inst.token;
    if (step->inst.flags & INTEL_EOT)
        return;

    board->tokens[token] = step->footprints;
    board->token_offsets[token] = step->offset;
    board->token_units[token] = unit_of(&step->inst);
    mark(board->writing, step->footprints.written, token, true);
    board->idle_tokens = (board->idle_tokens & ~(1u << token)) | (unsigned)!thread->active << token;
    supersede_reads(board, step, step->footprints.written);
    for (unsigned i = 0; i < step->sources; i++) {
        supersede_reads(board, step, step->footprints.read[i]);
        mark(board->reading, step->footprints.read[i], token, true);
    }
}

static void enter_pipeline(Thread *thread, const Step *step)
{
    Scoreboard *board = &thread->scoreboard;
    bool touches = thread->enabled;
    Footprint written = step->footprints.written;
    board->issued++;
    board->recent[board->issued % COUNT_OF(board->recent)] =
        (InFlight){written, touches ? step : NULL, !thread->active};
    for (unsigned i = 0; touches && i < written.count; i++)
        board->last_write[written.reg + i] = board->issued;
    if (board->issued - board->done > PIPELINE_DEPTH)
        board->done++;
}

void intel_scoreboard_issue(Thread *thread, const Step *step)
{
    Scoreboard *board = &thread->scoreboard;
    if (thread->machine->chip->has_scoreboard)
        return;
    if (thread->active)
        board->done = MAX(board->done, board->idle_done);
    do_waits(board, &step->inst,
             !thread->active && !(step->inst.flags & INTEL_NO_MASK) && step->inst.op != INTEL_SYNC);
    if (thread->enabled)
        check(thread, step);
    if (step->is_in_order)
        enter_pipeline(thread, step);
    else if ((thread->enabled || thread->active) && intel_is_out_of_order(&step->inst))
        take_token(thread, step);
}

void intel_scoreboard_touch(Thread *thread, unsigned at, unsigned size, bool writes)
{
    Scoreboard *board = &thread->scoreboard;
    Footprint footprint = {at / INTEL_GRF_BYTES, 1, low_mask(size) << at % INTEL_GRF_BYTES};
    if (thread->machine->chip->has_scoreboard)
        return;
    if (!writes) {
        check_read(thread, footprint);
        return;
    }
    check_write(thread, footprint, true);
    /* Lanes come in ascending order, and so do their places. */
    Footprint *written = &board->recent[board->issued % COUNT_OF(board->recent)].written;
    if (!written->count)
        written->reg = footprint.reg;
    written->count = footprint.reg - written->reg + 1;
    written->bytes |= footprint.bytes << (written->count == 2 ? INTEL_GRF_BYTES : 0);
    board->last_write[footprint.reg] = board->issued;
}

void intel_scoreboard_add_payloads(Thread *thread, const Step *resolved)
{
    if (thread->machine->chip->has_scoreboard)
        return;
    await_token(&thread->scoreboard, resolved->inst.token, true);
    check(thread, resolved);
    take_token(thread, resolved);
}

void intel_scoreboard_pass_barrier(Thread *thread)
{
    IntelInst signal = {.op = INTEL_SEND, .function = INTEL_SFID_GATEWAY};
    for (unsigned token = 0; token < TOKEN_COUNT; token++)
        if (thread->scoreboard.token_units[token] == unit_of(&signal))
            await_token(&thread->scoreboard, token, true);
}
