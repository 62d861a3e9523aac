/* Puts the 64-bit address of a message in the temporaries, each lane's two words side by side. An
 * instruction can reach only 8 lanes of that form. An address that is still there is used again. */
#include "intel/codegen/lower.h"

/* How many instructions back an address is looked for. */
#define LONGEST_HOLD 96

typedef struct Addresser {
    Emitter *emitter;
    const MachInst *message;
    const MachOperand *words;
    Slice slice;
    unsigned temporary;
} Addresser;

#define FOREACH_EIGHT(part, slice)                                                    \
    for (Slice part = {(slice).first, 8}; part.first < (slice).first + (slice).lanes; \
         part.first += 8)

static bool has_word(const Addresser *self, unsigned index)
{
    return self->words[index].kind != MACH_ABSENT;
}

static IntelOperand word_at(const Addresser *self, unsigned index, Slice slice)
{
    return emitter_operand(self->emitter, self->words[index], slice, INTEL_UD);
}

static unsigned place_of(const Addresser *self, Slice part)
{
    return (self->emitter->frame.temporaries + self->temporary) * INTEL_GRF_BYTES +
           part.first % self->slice.lanes * 8;
}

static IntelOperand half_at(const Addresser *self, unsigned half, Slice part)
{
    return grf_at(place_of(self, part) + 4 * half, INTEL_UD, part.lanes == 1 ? 0 : 2);
}

static void add_index(const Addresser *self, Slice part)
{
    unsigned modifiers = self->message->modifiers,
             count = modifiers & INTEL_MODIFIER_INDEX_SHIFT_MASK;
    IntelOperand sum = grf_at(place_of(self, part), INTEL_Q, 1);
    IntelOperand offset =
        emitter_operand(self->emitter, self->words[INTEL_OFFSET_LOW], part,
                        modifiers & INTEL_MODIFIER_SIGNED_INDEX ? INTEL_D : INTEL_UD);
    if (count)
        emit_inst(self->emitter, INTEL_SHL, part, sum, offset, immediate_of(count, INTEL_W));
    emit_inst(self->emitter, INTEL_ADD, part, sum, count ? sum : offset,
              emitter_operand(self->emitter, self->words[INTEL_BASE_LOW], part, INTEL_Q));
}

static void choose_high(const Addresser *self, Slice slice, IntelOperand dst, uint8_t flag)
{
    emit_predicate(emit_inst(self->emitter, INTEL_SEL, slice, dst,
                             word_at(self, INTEL_BASE_HIGH_PLUS_ONE, slice),
                             word_at(self, INTEL_BASE_HIGH, slice)),
                   flag, false);
}

static void add_high_words(const Addresser *self, uint8_t flag)
{
    Emitter *emitter = self->emitter;
    if (!has_word(self, INTEL_OFFSET_HIGH)) {
        FOREACH_EIGHT(part, self->slice)
        choose_high(self, part, half_at(self, 1, part), flag);
        return;
    }
    unsigned spare = self->slice.lanes == 8 ? self->temporary + 2 : INTEL_TEMPORARY_GRFS;
    choose_high(self, self->slice, emitter_temporary(emitter, spare, self->slice, INTEL_UD), flag);
    FOREACH_EIGHT(part, self->slice)
    emit_inst(
        emitter, INTEL_ADD, part, half_at(self, 1, part), word_at(self, INTEL_OFFSET_HIGH, part),
        emitter_temporary(emitter, spare + part.first % self->slice.lanes / 8, part, INTEL_UD));
}

static void add_base(const Addresser *self)
{
    Emitter *emitter = self->emitter;
    const MachInst *message = self->message;
    bool carries = has_word(self, INTEL_BASE_HIGH);
    uint8_t flag = carries ? emitter_flag(emitter, message->operands[message->def_count - 1]) : 0;
    FOREACH_EIGHT(part, self->slice)
    {
        IntelInst *low =
            emit_inst(emitter, INTEL_ADD, part, half_at(self, 0, part),
                      word_at(self, INTEL_OFFSET_LOW, part), word_at(self, INTEL_BASE_LOW, part));
        low->condition = carries ? INTEL_OVERFLOW : INTEL_ALWAYS;
        low->flag = flag;
        if (!carries)
            emit_mov(emitter, part, half_at(self, 1, part), word_at(self, INTEL_OFFSET_HIGH, part));
    }
    if (carries)
        add_high_words(self, flag);
}

/* The carry goes through the accumulator, which needs no flag. */
static void add_scalars(const Addresser *self)
{
    Emitter *emitter = self->emitter;
    Slice one = UNIFORM_SLICE;
    IntelOperand high = half_at(self, 1, one), sum = arf_of(INTEL_ACC, 0, INTEL_UD, 0);
    emit_inst(emitter, INTEL_ADDC, one, half_at(self, 0, one), word_at(self, INTEL_OFFSET_LOW, one),
              word_at(self, INTEL_BASE_LOW, one))
        ->flags |= INTEL_WRITE_ACC;
    if (!word_is(self->words[INTEL_BASE_HIGH], 0)) {
        emit_inst(emitter, INTEL_ADD, one, high, sum, word_at(self, INTEL_BASE_HIGH, one));
        sum = high;
    }
    if (sum.file == INTEL_ARF || !word_is(self->words[INTEL_OFFSET_HIGH], 0))
        emit_inst(emitter, INTEL_ADD, one, high, sum, word_at(self, INTEL_OFFSET_HIGH, one));
}

/* Returns where the two words are then: in the payload, or at the start of the temporaries. */
static IntelOperand make_pair(const Addresser *self)
{
    if (self->message->modifiers & INTEL_MODIFIER_INDEXED)
        add_index(self, UNIFORM_SLICE);
    else if (has_word(self, INTEL_BASE_LOW))
        add_scalars(self);
    else if (intel_is_payload_pair(self->words[0], self->words[1]))
        return word_at(self, INTEL_OFFSET_LOW, UNIFORM_SLICE);
    else
        emit_interleave(self->emitter, UNIFORM_SLICE, self->temporary, self->words);
    return half_at(self, 0, UNIFORM_SLICE);
}

/* One address for all lanes, whether they are on or not. */
static void spread_scalar(const Addresser *self)
{
    IntelOperand pair = make_pair(self);
    unsigned place = place_of(self, UNIFORM_SLICE), words = 2 * self->slice.lanes;
    if (words == 2 && pair.reg == place / INTEL_GRF_BYTES)
        return;
    pair.width = 2;
    pair.horizontal = 1;
    pair.vertical = words == 2 ? 2 : 0;
    while (words) { /* the first registers last, as they may have the pair */
        unsigned count = MIN(words, 16u);
        words -= count;
        IntelInst *move = emit_mov(self->emitter, (Slice){0, count},
                                   grf_at(place + 4 * words, INTEL_UD, 1), pair);
        move->flags |= INTEL_NO_MASK;
        move->src[0] = pair;
    }
}

static bool is_scalar(const Emitter *emitter, const MachOperand *words)
{
    return emitter_class(emitter, words[INTEL_OFFSET_LOW]) != INTEL_CLASS_LANE &&
           emitter_class(emitter, words[INTEL_OFFSET_HIGH]) != INTEL_CLASS_LANE;
}

static bool is_same_address(const MachInst *a, const MachInst *b)
{
    for (unsigned i = 0; i < INTEL_MESSAGE_DATA; i++)
        if (!mach_same(mach_uses(a)[i], mach_uses(b)[i]))
            return false;
    return a->modifiers == b->modifiers;
}

/* A value keeps its bits throughout a block, even if it is moved or reloaded. */
static bool holds(const Emitter *emitter, unsigned half, const HeldAddress *wanted)
{
    const HeldAddress *held = &emitter->held[half];
    if (held->list != wanted->list || held->first_lane != wanted->first_lane ||
        wanted->end - held->end > LONGEST_HOLD || !is_same_address(held->message, wanted->message))
        return false;
    unsigned first = emitter->frame.temporaries + half * HALF_THE_TEMPORARIES;
    for (uint32_t at = held->end; at < wanted->end; at++) {
        const IntelInst *inst = &held->list->items[at].inst;
        if (intel_is_branch(inst) ||
            (inst->dst.file == INTEL_GRF && inst->dst.reg - first < HALF_THE_TEMPORARIES))
            return false;
    }
    return true;
}

unsigned emitter_take_turn(Emitter *emitter)
{
    return emitter->turn++ % 2 * HALF_THE_TEMPORARIES;
}

unsigned emit_global_address(Emitter *emitter, const MachInst *message, Slice slice)
{
    Addresser self = {emitter, message, mach_uses(message), slice, 0};
    bool is_for_all = is_scalar(emitter, self.words);
    HeldAddress wanted = {message, emitter->out, emitter->out->count, is_for_all ? 0 : slice.first};
    for (unsigned half = 0; half < 2 && slice.lanes > 1; half++) {
        if (holds(emitter, half, &wanted)) {
            emitter->turn = half + 1;
            return half * HALF_THE_TEMPORARIES;
        }
    }
    self.temporary = emitter_take_turn(emitter);
    if (is_for_all)
        spread_scalar(&self);
    else if (message->modifiers & INTEL_MODIFIER_INDEXED)
        FOREACH_EIGHT(part, slice) add_index(&self, part);
    else if (has_word(&self, INTEL_BASE_LOW))
        add_base(&self);
    else
        emit_interleave(emitter, slice, self.temporary, self.words);
    wanted.end = emitter->out->count;
    emitter->held[self.temporary / HALF_THE_TEMPORARIES] =
        slice.lanes > 1 ? wanted : (HeldAddress){0};
    return self.temporary;
}
