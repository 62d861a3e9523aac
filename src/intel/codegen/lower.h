/* From allocated machine IR to real instructions: what its files share.
 *
 * An instruction handles at most 16 lanes, and some only 8, so one of the machine IR is emitted
 * once for each slice of the lanes. */
#pragma once

#include "intel/codegen/target.h"
#include "intel/isa/message.h"
#include "machine/parallel_copy.h"
#include "machine/words.h"

typedef ARRAY(IntelCodeInst) IntelCodeList;

typedef struct Slice {
    unsigned first, lanes; /* one lane stands for uniform work, which ignores the mask */
} Slice;

#define UNIFORM_SLICE ((Slice){0, 1})

/* Messages take turns in the two halves of the temporaries, so that they overlap. */
#define HALF_THE_TEMPORARIES (INTEL_TEMPORARY_GRFS / 2)

/* The address that was last put in one half. */
typedef struct HeldAddress {
    const MachInst *message;
    const IntelCodeList *list;
    uint32_t end; /* of the list by then */
    unsigned first_lane;
} HeldAddress;

typedef struct Emitter {
    const IntelUnit *unit;
    const MachFunction *function;
    IntelFrame frame;
    IntelCodeList *out;
    SourceLoc loc;
    CopyOrderer orderer;
    unsigned spill_addresses; /* the per-lane value that holds them */
    unsigned turn;
    HeldAddress held[2];
} Emitter;

/* Each slice of at most `widest` lanes, or the uniform one. */
#define FOREACH_SLICE(slice, emitter, is_uniform, widest)                                      \
    for (Slice slice = {0, (is_uniform) ? 1 : MIN((emitter)->frame.simd, (unsigned)(widest))}; \
         slice.first < (slice.lanes == 1 ? 1 : (emitter)->frame.simd); slice.first += slice.lanes)

/* Elements of that type, `stride` apart, from a byte of the file on. */
IntelOperand grf_at(unsigned byte, IntelType type, unsigned stride);
IntelOperand immediate_of(uint32_t bits, IntelType type);
IntelOperand null_of(IntelType type);
IntelOperand arf_of(IntelArf reg, unsigned byte, IntelType type, unsigned stride);

/* The temporary GRF of that number, with a word for each lane of the slice. */
IntelOperand emitter_temporary(const Emitter *emitter, unsigned number, Slice slice,
                               IntelType type);

/* The byte of the file where a slice of a per-lane register starts. */
unsigned emitter_lane_byte(const Emitter *emitter, unsigned reg, unsigned first_lane);

/* A word of the uniform part of the file. */
IntelOperand emitter_uniform(const Emitter *emitter, unsigned word, IntelType type);

/* A narrow type reads or writes the low part of each word. */
IntelOperand emitter_operand(const Emitter *emitter, MachOperand operand, Slice slice,
                             IntelType type);

IntelClass emitter_class(const Emitter *emitter, MachOperand operand);
uint8_t emitter_flag(const Emitter *emitter, MachOperand operand);

/* Operands come with just a stride. This gives one the region that the generation's compact
 * encodings know, as emit_inst() does for its two sources. */
IntelOperand emitter_as_source(const Emitter *emitter, IntelOperand operand, Slice slice);

/* Valid until the next one. Sources that are absent are zeroes. */
IntelInst *emit_inst(Emitter *emitter, IntelOp op, Slice slice, IntelOperand dst,
                     IntelOperand first, IntelOperand second);
IntelInst *emit_mov(Emitter *emitter, Slice slice, IntelOperand dst, IntelOperand source);
void emit_predicate(IntelInst *inst, uint8_t flag, bool inverted);

/* Sets the flag, in the enabled lanes, to whether `source` isn't 0. */
void emit_test(Emitter *emitter, Slice slice, uint8_t flag, IntelOperand source);

/* Puts two words side by side for each lane of the slice, in the temporaries from `number` on. */
void emit_interleave(Emitter *emitter, Slice slice, unsigned number, const MachOperand words[2]);

void emit_send(Emitter *emitter, Slice slice, IntelMessage message, IntelOperand dst,
               IntelOperand address, IntelOperand data);

/* The first temporary of the half that the last message didn't use. */
unsigned emitter_take_turn(Emitter *emitter);

/* Returns the first temporary of the half that then has the message's address for the slice. */
unsigned emit_global_address(Emitter *emitter, const MachInst *message, Slice slice);

void lower_alu(Emitter *emitter, const MachInst *inst);
void lower_parallel_copy(Emitter *emitter, const MachInst *copy);
void lower_message(Emitter *emitter, const MachInst *inst);
void lower_synchronisation(Emitter *emitter, const MachInst *inst);
void lower_end(Emitter *emitter);
void lower_across_lanes(Emitter *emitter, const MachInst *inst);

/* In all lanes, on or off. */
void emit_clear_flag(Emitter *emitter, uint8_t flag);

/* Appends the blocks' code to `all`, with the branches between. A jump within a block is relative
 * until then.
 */
void lower_control_flow(Emitter *emitter, IntelCodeList *blocks, IntelCodeList *all);
