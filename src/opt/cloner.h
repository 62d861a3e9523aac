/* What clone.c, which follows the control flow, shares with clone_values.c. */
#pragma once

#include "ir/names.h"
#include "ir/variables.h"
#include "opt/anchors.h"
#include "opt/clone.h"
#include "opt/edit.h"
#include "opt/known_memory.h"

typedef struct Edge Edge;

/* How one source function maps to the copy. Nothing recurses, so all its calls share a frame, and
 * a value is always written before it is read. */
typedef struct Frame {
    const IrFunction *source;
    /* For each value, its copy; 0 if floating and not yet met. For a load or call of several
     * results, their place in the cloner's `results`. */
    IrValue *copies;
    IrValue *slots; /* each slot's address in the copy; 0 until it is used in this call */

    Edge **edges;    /* for each block, those that wait to enter it; for block 0, the returns */
    uint8_t *forced; /* for each block, 1 + the successor that unrolling knows it takes, or 0 */
    uint32_t (*positions)[2]; /* of each block among its successors' predecessors */
    IrDominance dominance;
    IrLoops loops;
    bool *tangled; /* for each block, if any is: whether a later one enters it that it doesn't
                      dominate */
    uint8_t *unroll_facts;
    U32Array effects;       /* the instructions that have one, listed when a loop first asks */
    uint32_t *first_effect; /* for each block, and one more */

    /* A value that is read after an unrolled loop with several ways out has several copies, so it
     * goes through a variable. These are made when first needed. */
    IrBlockId *last_use;
    IrVariable *variables;    /* plus 1 */
    IrBlockId leaky_loop_end; /* the last block of the innermost such loop under way, or 0 */
} Frame;

typedef struct Cloner {
    Job *job;
    Arena *scratch;
    CloneOptions options;
    Summaries *summaries;
    IrFunction *copy;
    IrBuilder builder;
    KnownMemory *memory; /* these two are null if the options say so */
    Anchors *anchors;
    IrVariables *variables;
    bool has_variables;
    Map frame_ids; /* by the function's index, plus 1 */
    ARRAY(Frame *) frames;
    U32Array results, args;
    Map deciding_block; /* for a condition and a truth, a block where it has that truth */
    uint32_t open_cycles;
    uint32_t work; /* source instructions visited */
    bool is_too_large;
} Cloner;

IrValue copy_of_uncommon(Cloner *cloner, Frame *frame, IrValue value);

#define COPY_IS_VARIABLE (UINT32_C(1) << 31)

static inline IrValue copy_of(Cloner *cloner, Frame *frame, IrValue value)
{
    IrValue copy = frame->copies[value];
    return LIKELY(copy && copy < COPY_IS_VARIABLE) ? copy : copy_of_uncommon(cloner, frame, value);
}

/* The builtin library has no locations, so its code takes that of the call. */
static inline void follow_loc(Cloner *cloner, const IrInst *inst)
{
    if (inst->loc)
        cloner->builder.loc = inst->loc;
}

/* After each copy of a block. */
void copy_names(Cloner *cloner, const Frame *frame, IrBlockId block);

/* The copy's slot for one of the source's. */
IrValue copy_of_slot(Cloner *cloner, Frame *frame, uint32_t slot);

void set_results(Cloner *cloner, Frame *frame, IrValue value, const IrValue *results);

/* Any instruction but a phi, a terminator, or a call that is inlined. */
void clone_inst(Cloner *cloner, Frame *frame, IrValue value);

/* The condition, or the constant that a dominating branch has shown it to be. */
IrValue decide_condition(Cloner *cloner, IrValue condition);

/* Tells the load numbering what a loop that stays a loop will write. */
void announce_loop_writes(Cloner *cloner, Frame *frame, const IrLoop *loop);

/* After each copy of a block in a leaky loop, and after the whole loop. */
void write_leaking_values(Cloner *cloner, Frame *frame, IrBlockId block);
void redirect_leaking_values(Frame *frame, const IrLoop *loop);
