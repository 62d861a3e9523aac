/* Loops in their plain form, and the counters that end them. */
#pragma once

#include "opt/edit.h"

/* A loop with one back edge, entered from a block that only leads to it. */
typedef struct PlainLoop {
    IrBlockId before, header, latch;
} PlainLoop;

/* Returns false if the block heads no such loop. For sorted functions without tangled cycles. */
bool find_plain_loop(const IrFunction *function, IrBlockId header, PlainLoop *loop);

/* A header's phi's argument from `from`, which is the block before the loop or the latch. */
static inline IrValue phi_input(const IrFunction *function, IrValue phi, IrBlockId from)
{
    const IrInst *inst = ir_inst(function, phi);
    return inst->args[ir_block(function, inst->block)->preds.items[0] != from];
}

/* A new phi in the header that starts as `first`. set_next_value() completes it. */
static inline IrValue add_loop_phi(IrFunction *function, const PlainLoop *loop, IrValue first)
{
    return add_join_phi(function, loop->header, first, first);
}

void set_next_value(IrFunction *function, const PlainLoop *loop, IrValue phi, IrValue next);

/* The latch goes round again while `tested` is short of `bound`, coming from its own side. */
typedef struct Counter {
    IrValue phi, next; /* next is phi + step */
    IrValue tested;    /* one of those two */
    IrValue bound;     /* from before the loop */
    int64_t step;
    bool is_signed;
    bool is_inclusive;  /* it also goes on at the bound */
    bool is_inequality; /* it goes on on either side of the bound */
} Counter;

bool find_counter(const IrFunction *function, const PlainLoop *loop, Counter *counter);

/* What the value is known not to exceed, by a test on the way along an edge. */
typedef struct Bound {
    IrValue value; /* 0 for none */
    bool is_strict;
} Bound;

Bound bound_on_edge(const IrFunction *function, IrValue value, IrBlockId from, IrBlockId to,
                    bool is_signed);

/* Makes one counter of two that run a step apart, and gives a rising one's step the flag that its
 * tests have earned. */
void tidy_counters(IrFunction *function, const PlainLoop *loop);
