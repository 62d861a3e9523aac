#include "opt/counters.h"

#include "ir/known_bits.h"
#include "opt/passes.h"

enum {
    MAX_TEST_DISTANCE = 3,
    MAX_CONJUNCTION_DEPTH = 2,
};

bool find_plain_loop(const IrFunction *function, IrBlockId header, PlainLoop *loop)
{
    const U32Array *preds = &ir_block(function, header)->preds;
    if (preds->count != 2)
        return false;
    *loop = (PlainLoop){MIN(preds->items[0], preds->items[1]), header,
                        MAX(preds->items[0], preds->items[1])};
    return loop->before < header && loop->latch >= header &&
           !ir_block(function, loop->before)->succs[1];
}

void set_next_value(IrFunction *function, const PlainLoop *loop, IrValue phi, IrValue next)
{
    ir_inst(function, phi)->args[ir_pred_index(function, loop->header, loop->latch)] = next;
}

static bool find_step(const IrFunction *function, const PlainLoop *loop, Counter *counter)
{
    const IrInst *tested = ir_inst(function, counter->tested);
    counter->phi = tested->op == IR_ADD ? tested->args[0] : counter->tested;
    const IrInst *phi = ir_inst(function, counter->phi);
    if (phi->op != IR_PHI || phi->block != loop->header)
        return false;
    counter->next = phi_input(function, counter->phi, loop->latch);
    const IrInst *next = ir_inst(function, counter->next);
    if (next->op != IR_ADD || next->args[0] != counter->phi ||
        !ir_is_const(function, next->args[1]) || (tested != phi && tested != next))
        return false;
    counter->step = sign_extend(ir_inst(function, next->args[1])->bits, ir_type_bits(next->type));
    return counter->step && counter->step > INT32_MIN && counter->step <= INT32_MAX;
}

bool find_counter(const IrFunction *function, const PlainLoop *loop, Counter *counter)
{
    const IrInst *branch = ir_terminator(function, loop->latch);
    const IrInst *test = ir_inst(function, branch->op == IR_BRANCH ? branch->args[0] : 0);
    if (test->op < IR_EQ || test->op > IR_SLE)
        return false;
    bool goes_on_if = ir_block(function, loop->latch)->succs[0] == loop->header;
    unsigned side = ir_inst(function, test->args[0])->block < loop->header;
    *counter = (Counter){.tested = test->args[side],
                         .bound = test->args[!side],
                         .is_signed = test->op == IR_SLT || test->op == IR_SLE,
                         .is_inequality = test->op == IR_EQ || test->op == IR_NE};
    if (ir_inst(function, counter->bound)->block >= loop->header ||
        !find_step(function, loop, counter))
        return false;
    if (counter->is_inequality)
        return (test->op == IR_NE) == goes_on_if;
    counter->is_inclusive = (test->op == IR_ULE || test->op == IR_SLE) == goes_on_if;
    bool is_below = (side == 0) == goes_on_if;
    return is_below == (counter->step > 0);
}

static Bound bound_by_test(const IrFunction *function, IrValue value, IrValue condition, bool truth,
                           bool is_signed, unsigned depth)
{
    const IrInst *test = ir_inst(function, condition);
    if (test->op == (truth ? IR_AND : IR_OR) && depth) {
        Bound bound = bound_by_test(function, value, test->args[0], truth, is_signed, depth - 1);
        return bound.value
                   ? bound
                   : bound_by_test(function, value, test->args[1], truth, is_signed, depth - 1);
    }
    bool is_strict = test->op == (is_signed ? IR_SLT : IR_ULT);
    if ((!is_strict && test->op != (is_signed ? IR_SLE : IR_ULE)) || test->args[!truth] != value)
        return (Bound){0};
    return (Bound){test->args[truth], is_strict == truth};
}

Bound bound_on_edge(const IrFunction *function, IrValue value, IrBlockId from, IrBlockId to,
                    bool is_signed)
{
    Bound bound = {0};
    for (unsigned i = 0; i < MAX_TEST_DISTANCE && !bound.value; i++) {
        const IrBlock *block = ir_block(function, from);
        if (block->succs[1])
            bound = bound_by_test(function, value, ir_terminator(function, from)->args[0],
                                  block->succs[0] == to, is_signed, MAX_CONJUNCTION_DEPTH);
        if (block->preds.count != 1)
            break;
        to = from;
        from = block->preds.items[0];
    }
    return bound;
}

/* Whether adding `step` to the value that comes along an edge is sure not to wrap. */
static bool has_room(const IrFunction *function, IrValue value, IrBlockId from, IrBlockId to,
                     const Counter *counter)
{
    uint64_t top = low_mask(ir_type_bits(ir_type_of(function, value)) - counter->is_signed);
    uint64_t step = (uint64_t)counter->step;
    if (~ir_known_bits(function, value).zeros <= top - step)
        return true;
    Bound bound = bound_on_edge(function, value, from, to, counter->is_signed);
    return bound.value && ((bound.is_strict && step == 1) ||
                           ~ir_known_bits(function, bound.value).zeros <= top - step);
}

static void prove_no_wrap(IrFunction *function, const PlainLoop *loop)
{
    Counter counter;
    if (!find_counter(function, loop, &counter) || counter.step < 0)
        return;
    IrInst *next = ir_inst(function, counter.next);
    unsigned flag = counter.is_signed ? IR_NO_SIGNED_WRAP : IR_NO_UNSIGNED_WRAP;
    IrValue first = phi_input(function, counter.phi, loop->before);
    if (!(next->flags & flag) &&
        has_room(function, counter.next, loop->latch, loop->header, &counter) &&
        has_room(function, first, loop->before, loop->header, &counter))
        next->flags |= flag;
}

/* The step, if the phi is what another counter was on the trip before; or 0. */
static const IrInst *step_of_leader(const IrFunction *function, const PlainLoop *loop, IrValue phi)
{
    IrValue leader = phi_input(function, phi, loop->latch);
    if (leader == phi || ir_inst(function, leader)->op != IR_PHI ||
        ir_inst(function, leader)->block != loop->header)
        return NULL;
    const IrInst *next = ir_inst(function, phi_input(function, leader, loop->latch));
    if (next->op != IR_ADD || next->args[0] != leader || !ir_is_const(function, next->args[1]))
        return NULL;
    IrValue first = phi_input(function, phi, loop->before);
    const IrInst *ahead = ir_inst(function, phi_input(function, leader, loop->before));
    uint64_t step = ir_inst(function, next->args[1])->bits;
    bool starts_ahead = ahead->op == IR_CONST
                            ? ir_is_const(function, first) &&
                                  ir_inst(function, first)->bits < INT32_MAX - step &&
                                  step < INT32_MAX && next->type >= IR_B32 &&
                                  ahead->bits == ir_inst(function, first)->bits + step
                            : ahead->op == IR_ADD && ahead->args[0] == first &&
                                  ahead->args[1] == next->args[1] && ahead->flags == next->flags;
    return starts_ahead ? next : NULL;
}

/* Rotating `for (; i + 4 <= n; i += 4)` leaves phis for both i and i + 4. The second becomes a step
 * from the first, and keeps its id. */
static void merge_counters(IrFunction *function, const PlainLoop *loop)
{
    IR_FOREACH_PHI (phi, function, loop->header) {
        const IrInst *next = step_of_leader(function, loop, phi);
        if (!next)
            continue;
        IrValue leader = next->args[0];
        IrInst step = *next;
        step.args[0] = phi;
        step.block = loop->header;
        *ir_inst(function, leader) = step;
        move_after_phis(function, leader);
        return;
    }
}

void tidy_counters(IrFunction *function, const PlainLoop *loop)
{
    merge_counters(function, loop);
    prove_no_wrap(function, loop);
}

/* The rules make a test of i + 1 into one of i, which keeps both alive round the back edge. */
static bool test_next_value(IrFunction *function, const PlainLoop *loop)
{
    Counter counter;
    if (!find_counter(function, loop, &counter) || counter.tested != counter.phi ||
        !ir_is_const(function, counter.bound))
        return false;
    IrInst test = *ir_inst(function, ir_terminator(function, loop->latch)->args[0]);
    IrType type = ir_type_of(function, counter.phi);
    uint64_t bound = ir_inst(function, counter.bound)->bits, moved = bound + (uint64_t)counter.step;
    bool overflows =
        (~(bound ^ (uint64_t)counter.step) & (bound ^ moved)) >> (ir_type_bits(type) - 1) & 1;
    bool is_exact = counter.is_signed && !overflows &&
                    (ir_inst(function, counter.next)->flags & IR_NO_SIGNED_WRAP);
    if (!counter.is_inequality && !is_exact)
        return false;
    unsigned side = test.args[0] != counter.phi;
    test.args[side] = counter.next;
    test.args[!side] = ir_const(function, type, moved);
    IrValue condition = ir_add_inst(function, &test, test.args);
    insert_before_terminator(function, loop->latch, condition);
    ir_terminator(function, loop->latch)->args[0] = condition;
    return true;
}

bool opt_test_next_values(IrFunction *function)
{
    bool changed = false;
    PlainLoop loop;
    IR_FOREACH_BLOCK (block, function)
        changed |= find_plain_loop(function, block, &loop) && test_next_value(function, &loop);
    return changed;
}
