/* Waits for sends and math.
 *
 * Each takes a token, in rotation, and the token then stands for the registers that it has yet to
 * read and to write. To take a token is also to await its last use. What is pending flows along
 * every edge that the thread can take, and the code is swept until no target learns anything new.
 * Tokens are given out in the first sweep. */
#include "intel/codegen/scoreboard.h"

/* A bit for each. An arena aligns to only 8 bytes. */
typedef unsigned __int128 Registers __attribute__((aligned(8)));

typedef struct Pending {
    Registers unread[INTEL_TOKEN_COUNT], unwritten[INTEL_TOKEN_COUNT];
} Pending;

/* Of all tokens, so that most instructions need look at no one token. */
typedef struct Unions {
    Registers unread, unwritten;
} Unions;

typedef struct Target {
    Pending pending;
    bool has_changed;
} Target;

typedef struct Sweep {
    IntelCode *code;
    ScoreboardStep *steps;
    Target **targets; /* by instruction */
    Pending pending;
    Unions unions[2]; /* for an instruction that is sure to run, and for one that may be skipped */
    /* Since the last branch or target: the tokens that masked instructions took, and awaited. */
    unsigned taken_masked, results_if_masked, sources_if_masked;
    unsigned next_token;
    bool must_repeat;
} Sweep;

static Registers registers_of(IntelSpan span)
{
    return span.count ? ~(Registers)0 >> (INTEL_GRF_COUNT - span.count) << span.first : 0;
}

static void unite(Unions *unions, Registers unread, Registers unwritten)
{
    unions->unread |= unread;
    unions->unwritten |= unwritten;
}

static void summarise(Sweep *sweep)
{
    Unions sure = {0}, masked = {0};
    for (unsigned token = 0; token < INTEL_TOKEN_COUNT; token++) {
        Registers unread = sweep->pending.unread[token],
                  unwritten = sweep->pending.unwritten[token];
        unite(&sure, unread, unwritten);
        unite(&masked, sweep->sources_if_masked >> token & 1 ? 0 : unread,
              sweep->results_if_masked >> token & 1 ? 0 : unwritten);
    }
    sweep->unions[0] = sure;
    sweep->unions[1] = masked;
}

static void find_waits(const Sweep *sweep, ScoreboardStep *step, Registers read, Registers written)
{
    unsigned results = 0, sources = 0;
    for (unsigned token = 0; token < INTEL_TOKEN_COUNT; token++) {
        results |= (unsigned)!!(sweep->pending.unwritten[token] & (read | written)) << token;
        sources |= (unsigned)!!(sweep->pending.unread[token] & written) << token;
    }
    step->results = (uint16_t)(results & ~(step->may_be_skipped ? sweep->results_if_masked : 0));
    step->sources =
        (uint16_t)(sources & ~results & ~(step->may_be_skipped ? sweep->sources_if_masked : 0));
}

/* A wait that may be skipped is still sure if what it awaits would have been skipped with it. */
static void note_waits(Sweep *sweep, unsigned results, unsigned sources, bool may_be_skipped)
{
    sweep->results_if_masked |= results;
    sweep->sources_if_masked |= results | sources;
    unsigned sure = (results | sources) & (may_be_skipped ? sweep->taken_masked : ~0u);
    for (; sure; sure &= sure - 1) {
        unsigned token = trailing_zeros(sure);
        sweep->pending.unread[token] = 0;
        if (results >> token & 1)
            sweep->pending.unwritten[token] = 0;
    }
}

/* Taking a token that must be awaited anyway saves a sync. Else one with no result to come is best.
 */
static uint8_t choose_token(Sweep *sweep, const ScoreboardStep *step)
{
    if (is_power_of_two(step->results) &&
        (!step->may_be_skipped || step->results & sweep->taken_masked))
        return (uint8_t)trailing_zeros(step->results);
    unsigned token = sweep->next_token;
    for (unsigned tried = 0; tried < INTEL_TOKEN_COUNT && sweep->pending.unwritten[token]; tried++)
        token = (token + 1) % INTEL_TOKEN_COUNT;
    sweep->next_token = (token + 1) % INTEL_TOKEN_COUNT;
    return (uint8_t)token;
}

static void take_token(Sweep *sweep, IntelInst *inst, ScoreboardStep *step, Registers read,
                       Registers written)
{
    if (!inst->token_use) {
        inst->token = choose_token(sweep, step);
        inst->token_use = INTEL_SETS_TOKEN;
    }
    unsigned token = inst->token, bit = 1u << token;
    step->results &= ~bit;
    step->sources &= ~bit;
    note_waits(sweep, step->results, step->sources, false); /* those go on a sync */
    note_waits(sweep, bit, 0, step->may_be_skipped);
    bool is_clear = !(sweep->pending.unread[token] | sweep->pending.unwritten[token]);
    sweep->taken_masked =
        (sweep->taken_masked & ~bit) | (step->may_be_skipped && is_clear ? bit : 0);
    sweep->results_if_masked &= ~bit;
    sweep->sources_if_masked &= ~bit;
    sweep->pending.unread[token] |= read;
    sweep->pending.unwritten[token] |= written;
    for (size_t i = 0; i < COUNT_OF(sweep->unions); i++)
        unite(&sweep->unions[i], sweep->pending.unread[token], sweep->pending.unwritten[token]);
}

static void visit(Sweep *sweep, IntelInst *inst, ScoreboardStep *step)
{
    const IntelSpan *spans = step->footprint.read;
    Registers read = registers_of(spans[0]) | registers_of(spans[1]) | registers_of(spans[2]);
    Registers written = registers_of(step->footprint.written);
    const Unions *unions = &sweep->unions[step->may_be_skipped];
    bool may_wait = (unions->unwritten & (read | written)) | (unions->unread & written);
    step->results = step->sources = 0;
    if (may_wait)
        find_waits(sweep, step, read, written);
    if (intel_is_out_of_order(inst) && !(inst->flags & INTEL_EOT))
        take_token(sweep, inst, step, read, written);
    else if (may_wait)
        note_waits(sweep, step->results, step->sources, step->may_be_skipped);
    if (may_wait)
        summarise(sweep);
}

static void flow_to(Sweep *sweep, uint32_t from, uint32_t index)
{
    Target *target = sweep->targets[index];
    Registers news = 0;
    for (unsigned token = 0; token < INTEL_TOKEN_COUNT; token++) {
        news |= (sweep->pending.unread[token] & ~target->pending.unread[token]) |
                (sweep->pending.unwritten[token] & ~target->pending.unwritten[token]);
        target->pending.unread[token] |= sweep->pending.unread[token];
        target->pending.unwritten[token] |= sweep->pending.unwritten[token];
    }
    target->has_changed |= !!news;
    sweep->must_repeat |= news && index <= from;
}

static void forget_mask(Sweep *sweep)
{
    sweep->taken_masked = sweep->results_if_masked = sweep->sources_if_masked = 0;
    summarise(sweep);
}

static void await_everything(Sweep *sweep, ScoreboardStep *step)
{
    step->results = 0;
    for (unsigned token = 0; token < INTEL_TOKEN_COUNT; token++)
        step->results |=
            (unsigned)!!(sweep->pending.unread[token] | sweep->pending.unwritten[token]) << token;
    sweep->pending = (Pending){0};
}

/* From one target up to the next. */
static void sweep_stretch(Sweep *sweep, uint32_t first, uint32_t end)
{
    IntelInst *inst = NULL;
    sweep->pending = sweep->targets[first]->pending;
    sweep->targets[first]->has_changed = false;
    forget_mask(sweep);
    for (uint32_t i = first; i < end; i++) {
        inst = &sweep->code->insts.items[i].inst;
        if (!intel_is_branch(inst)) {
            visit(sweep, inst, &sweep->steps[i]);
            continue;
        }
        if (intel_changes_function(inst))
            await_everything(sweep, &sweep->steps[i]);
        forget_mask(sweep);
        flow_to(sweep, i, (uint32_t)inst->jip);
        if (intel_has_uip(inst))
            flow_to(sweep, i, (uint32_t)inst->uip);
    }
    if (end < sweep->code->insts.count && !(inst->flags & INTEL_EOT) &&
        (inst->op != INTEL_JMPI || inst->predicate))
        flow_to(sweep, end - 1, end);
}

void intel_find_token_waits(IntelCode *code, ScoreboardStep *steps, Arena *scratch)
{
    Sweep sweep = {.code = code,
                   .steps = steps,
                   .targets = ARENA_UNINIT(scratch, Target *, code->insts.count)};
    U32Array starts = {0};
    for (uint32_t i = 0; i < code->insts.count; i++) {
        if (i && !steps[i].is_target)
            continue;
        sweep.targets[i] = ARENA_NEW(scratch, Target);
        sweep.targets[i]->has_changed = true;
        ARRAY_PUSH(scratch, &starts, i);
    }
    ARRAY_PUSH(scratch, &starts, code->insts.count);
    do {
        sweep.must_repeat = false;
        for (uint32_t i = 0; i + 1 < starts.count; i++)
            if (sweep.targets[starts.items[i]]->has_changed)
                sweep_stretch(&sweep, starts.items[i], starts.items[i + 1]);
    } while (sweep.must_repeat);
}
