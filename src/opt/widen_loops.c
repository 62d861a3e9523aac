/* Unrolls short loops of one block whose number of trips is known on entry:
 *
 *     if (trips >= copies) do { the body, `copies` times } while (a whole round is left);
 *     if (trips % copies)  the loop as it was
 *
 * That shares the counting and the addresses between trips, and lets their loads merge and overlap.
 * It is done only where a wave's lanes seem to agree on the number, or they would run both loops.
 */
#include "opt/passes.h"

#include "ir/names.h"
#include "opt/anchors.h"
#include "opt/counters.h"
#include "opt/lanes.h"

enum {
    MAX_BODY_LENGTH = 128,
    KNOWN_COUNT_BUDGET = 200, /* for all copies together */
    KNOWN_COUNT_COPIES = 32,
    /* A count that isn't known may be small, and the loop for the rest takes time to compile. */
    MOST_FOR_FOUR_COPIES = 8,
    MOST_FOR_TWO_COPIES = 24,
    FUNCTION_BUDGET = 2000,
};

typedef struct Widener {
    IrFunction *function;
    Arena *scratch;
    IrBuilder builder;
    Anchors *anchors;
    IrValue *copies; /* in the trip that is being copied */
    uint32_t spent;
    PlainLoop loop;
    Counter counter;
} Widener;

static uint64_t stride_of(const Counter *counter)
{
    return (uint64_t)(counter->step < 0 ? -counter->step : counter->step);
}

/* Whether the counter can't jump over its bound by wrapping. */
static bool meets_bound(const IrFunction *function, const Counter *counter)
{
    if (stride_of(counter) == 1 && !counter->is_inclusive)
        return true;
    unsigned flags = ir_inst(function, counter->next)->flags;
    return !counter->is_inequality && is_power_of_two(stride_of(counter)) &&
           (counter->is_signed ? flags & IR_NO_SIGNED_WRAP
                               : (flags & IR_NO_UNSIGNED_WRAP) && counter->step > 0);
}

/* How often the back edge is taken. One more than that might not fit. */
static IrValue emit_repeats(Widener *widener)
{
    IrBuilder *builder = &widener->builder;
    const Counter *counter = &widener->counter;
    bool rises = counter->step > 0;
    IrValue first = phi_input(widener->function, counter->phi, widener->loop.before);
    if (counter->tested == counter->next)
        first = ir_binary_const(builder, IR_ADD, first, (uint64_t)counter->step);
    IrValue end = counter->bound;
    if (counter->is_inclusive)
        end = ir_binary_const(builder, IR_ADD, end, rises ? 1 : UINT64_MAX);
    static const IrOp farther[2][2] = {{IR_UMIN, IR_UMAX}, {IR_SMIN, IR_SMAX}};
    if (!counter->is_inequality)
        end = ir_binary(builder, farther[counter->is_signed][rises], end, first);
    IrValue distance = ir_binary(builder, IR_SUB, rises ? end : first, rises ? first : end);
    distance = ir_binary_const(builder, IR_ADD, distance, stride_of(counter) - 1);
    return ir_binary_const(builder, IR_UDIV, distance, stride_of(counter));
}

/* Of one trip, or 0 if the body can't be copied or gains nothing by it. */
static unsigned cost_of_body(const Widener *widener)
{
    const IrFunction *function = widener->function;
    unsigned cost = 0;
    ARRAY_FOREACH (const IrValue, value, &ir_block(function, widener->loop.header)->insts) {
        const IrInst *inst = ir_inst(function, *value);
        if (ir_op_is(inst->op, IR_CONVERGENT) || inst->op == IR_PRINTF || inst->op == IR_ATOMIC ||
            (is_memory_access(inst) && inst->access.space == IR_SPACE_PRIVATE))
            return 0;
        if (*value != widener->counter.next && inst->op != IR_BRANCH)
            cost += is_memory_access(inst) ? inst->width : inst_cost(function, inst);
    }
    return cost;
}

static IrValue copy_of(const Widener *widener, IrValue value)
{
    return ir_inst(widener->function, value)->block == widener->loop.header ? widener->copies[value]
                                                                            : value;
}

static void copy_inst(Widener *widener, IrValue value)
{
    IrInst inst = *ir_inst(widener->function, value);
    IrValue args[1 + IR_MAX_WIDTH];
    for (uint32_t i = 0; i < inst.arg_count; i++)
        args[i] = copy_of(widener, ir_args(&inst)[i]);
    widener->builder.loc = inst.loc;
    if (is_memory_access(&inst))
        args[0] = anchor_address(widener->anchors, args[0]);
    widener->copies[value] = ir_emit(&widener->builder, &inst, args);
    IrName name = ir_name_of(widener->function, value);
    if (name.text)
        ir_offer_name(widener->function, widener->copies[value], name);
}

/* `carried` has a value for each phi, and is left with those for the trip after. */
static void copy_trip(Widener *widener, IrValue *carried)
{
    IrFunction *function = widener->function;
    IrBlockId body = widener->loop.header;
    IR_FOREACH_INST (value, function, body) {
        if (ir_inst(function, value)->op == IR_PHI)
            widener->copies[value] = carried[value_at];
        else if (ir_inst(function, value)->op != IR_BRANCH)
            copy_inst(widener, value);
    }
    IR_FOREACH_PHI (phi, function, body)
        carried[phi_at] = copy_of(widener, phi_input(function, phi, body));
}

/* Goes on from the builder's block, and leaves the builder after the new loop. */
static void emit_wide_loop(Widener *widener, IrValue whole_trips, unsigned copies, IrValue *carried)
{
    IrFunction *function = widener->function;
    IrBuilder *builder = &widener->builder;
    const Counter *counter = &widener->counter;
    IrValue end =
        ir_binary(builder, IR_ADD, phi_input(function, counter->phi, widener->loop.before),
                  ir_binary_const(builder, IR_MUL, whole_trips, (uint64_t)counter->step));
    PlainLoop wide = {.before = builder->block, .header = ir_add_block(function)};
    wide.latch = wide.header;
    ir_jump(builder, wide.header);
    ir_begin_block(builder, wide.header);
    IrValue phis[MAX_BODY_LENGTH];
    IR_FOREACH_PHI (phi, function, widener->loop.header) {
        carried[phi_at] = phis[phi_at] =
            ir_add_phi(function, wide.header, ir_type_of(function, phi));
        ir_inst(function, phis[phi_at])->loc = ir_inst(function, phi)->loc;
        ir_pass_name(function, phi, phis[phi_at]);
    }
    for (unsigned copy = 0; copy < copies; copy++)
        copy_trip(widener, carried);
    IrBlockId after = ir_add_block(function);
    branch_both_ways(builder, ir_binary(builder, IR_NE, widener->copies[counter->next], end),
                     wide.header, after);
    IR_FOREACH_PHI (phi, function, widener->loop.header) {
        IrValue first = phi_input(function, phi, widener->loop.before);
        ir_set_args(function, phis[phi_at], (IrValue[]){first, carried[phi_at]}, 2);
    }
    ir_begin_block(builder, after);
}

/* Gives the old loop its first values in `middle`, and its results their phis in `end`. */
static void join_values(Widener *widener, IrBlockId middle, IrBlockId end, const IrValue *carried)
{
    IrFunction *function = widener->function;
    IrBlockId body = widener->loop.header;
    unsigned entry = ir_pred_index(function, body, widener->loop.before);
    IR_FOREACH_PHI (phi, function, body) {
        IrValue first =
            add_join_phi(function, middle, ir_inst(function, phi)->args[entry], carried[phi_at]);
        ir_inst(function, phi)->args[entry] = first;
    }
    IR_FOREACH_PHI (result, function, end) {
        IrValue value = ir_inst(function, result)->args[0], without_rest = 0;
        IR_FOREACH_PHI (phi, function, body)
            if (ir_inst(function, phi)->args[!entry] == value)
                without_rest = ir_inst(function, phi)->args[entry];
        if (!without_rest)
            without_rest =
                add_join_phi(function, middle, ir_undef(function, ir_type_of(function, value)),
                             widener->copies[value]);
        append_phi_arg(function, result, without_rest, widener->scratch);
    }
}

static IrBlockId exit_of(const IrFunction *function, IrBlockId body)
{
    const IrBlockId *succs = ir_block(function, body)->succs;
    return succs[succs[0] == body];
}

/* The builder stands at the end of the block before the loop, which has lost its jump. */
static void widen(Widener *widener, IrValue repeats, unsigned copies)
{
    IrFunction *function = widener->function;
    IrBuilder *builder = &widener->builder;
    IrBlockId body = widener->loop.header;
    IrBlockId end = exit_of(function, body);
    IrBlockId start = ir_add_block(function), middle = ir_add_block(function);
    IrBlockId rest = ir_add_block(function);

    IrValue trips = ir_binary_const(builder, IR_ADD, repeats, 1);
    IrValue has_rest =
        ir_binary_const(builder, IR_NE, ir_binary_const(builder, IR_AND, trips, copies - 1), 0);
    IrValue limit = ir_const(function, ir_type_of(function, trips), copies - 1);
    branch_both_ways(builder, ir_binary(builder, IR_ULE, limit, repeats), start, middle);

    IrValue carried[MAX_BODY_LENGTH];
    ir_begin_block(builder, start);
    emit_wide_loop(widener, ir_binary_const(builder, IR_AND, trips, ~(uint64_t)(copies - 1)),
                   copies, carried);
    ir_jump(builder, middle);
    ir_begin_block(builder, middle);
    branch_both_ways(builder, has_rest, rest, end);
    join_values(widener, middle, end, carried);

    ir_begin_block(builder, rest);
    ir_jump(builder, body);
    ir_block(function, body)->preds.count--;
    replace_pred(function, body, widener->loop.before, rest);
}

static unsigned choose_copies(const IrInst *repeats, unsigned cost)
{
    if (repeats->op != IR_CONST)
        return cost <= MOST_FOR_FOUR_COPIES ? 4 : cost <= MOST_FOR_TWO_COPIES ? 2 : 1;
    uint64_t trips = repeats->bits + 1;
    unsigned copies = MIN(KNOWN_COUNT_COPIES, 1u << log2_floor(KNOWN_COUNT_BUDGET / cost | 1));
    while (copies > 1 && (trips < 2 * copies || trips % copies > trips / 8))
        copies /= 2;
    return copies;
}

static bool is_short_enough(const Widener *widener)
{
    const IrFunction *function = widener->function;
    bool is_known =
        ir_is_const(function, widener->counter.bound) &&
        ir_is_const(function, phi_input(function, widener->counter.phi, widener->loop.before));
    unsigned cost = cost_of_body(widener);
    return cost && cost <= (is_known ? KNOWN_COUNT_BUDGET / 2 : MOST_FOR_TWO_COPIES);
}

static bool is_candidate(Widener *widener, IrBlockId block)
{
    const IrFunction *function = widener->function;
    const IrBlock *body = ir_block(function, block);
    Counter *counter = &widener->counter;
    return has_succ(function, block, block) && body->unroll != 1 &&
           body->insts.count <= MAX_BODY_LENGTH &&
           find_plain_loop(function, block, &widener->loop) &&
           find_counter(function, &widener->loop, counter) &&
           ir_type_of(function, counter->phi) >= IR_B32 && meets_bound(function, counter) &&
           is_short_enough(widener) && seems_uniform(function, counter->bound) &&
           seems_uniform(function, counter->phi);
}

static void try_loop(Widener *widener)
{
    unsigned cost = cost_of_body(widener);
    IrValue jump = reopen_block(&widener->builder, widener->loop.before);
    IrValue repeats = emit_repeats(widener);
    unsigned copies = choose_copies(ir_inst(widener->function, repeats), cost);
    if (copies == 1) {
        append_inst(widener->function, widener->loop.before, jump);
        return;
    }
    widen(widener, repeats, copies);
    widener->spent += copies * cost;
}

/* Makes the value leave its loop through a phi. A wide load can't, and so its loop is given up. */
static IrValue closed(IrFunction *function, IrValue value, bool *is_chosen, IrValue *closing_phis)
{
    IrBlockId body = ir_inst(function, value)->block;
    if (ir_inst(function, value)->width > 1) {
        is_chosen[body] = false;
        return value;
    }
    if (!closing_phis[value]) {
        closing_phis[value] =
            ir_add_phi(function, exit_of(function, body), ir_type_of(function, value));
        ir_set_args(function, closing_phis[value], &value, 1);
        ir_pass_name(function, value, closing_phis[value]);
    }
    return closing_phis[value];
}

/* Each chosen loop has a new block on its way out, beyond the first `block_count`. */
static void close_loops(Widener *widener, bool *is_chosen, uint32_t block_count)
{
    IrFunction *function = widener->function;
    IrValue *closing_phis = ARENA_ZEROED(widener->scratch, IrValue, function->insts.count);
    for (IrBlockId block = IR_ENTRY_BLOCK; block < block_count; block++) {
        IR_FOREACH_INST (user, function, block) {
            for (uint32_t i = 0; i < ir_inst(function, user)->arg_count; i++) {
                IrValue arg = ir_args(ir_inst(function, user))[i];
                IrBlockId home = ir_inst(function, arg)->block;
                if (UNLIKELY(is_chosen[home]) && home != block) {
                    arg = closed(function, arg, is_chosen, closing_phis);
                    ir_args(ir_inst(function, user))[i] = arg;
                }
            }
        }
    }
}

bool opt_widen_loops(IrFunction *function)
{
    Arena *scratch = arena_create(ir_job(function));
    Widener widener = {
        .function = function, .scratch = scratch, .builder = ir_builder(function, scratch, true)};
    uint32_t block_count = function->blocks.count;
    bool *is_chosen = ARENA_ZEROED(scratch, bool, block_count), any = false;
    IR_FOREACH_BLOCK (block, function)
        any |= is_chosen[block] = is_candidate(&widener, block);
    if (any) {
        for (IrBlockId block = IR_ENTRY_BLOCK; block < block_count; block++)
            if (is_chosen[block])
                ir_split_edge(function, block, exit_of(function, block));
        close_loops(&widener, is_chosen, block_count);
        widener.copies = ARENA_UNINIT(scratch, IrValue, function->insts.count);
        widener.anchors = anchors_create(&widener.builder, scratch);
        for (IrBlockId block = IR_ENTRY_BLOCK;
             block < block_count && widener.spent < FUNCTION_BUDGET; block++)
            if (is_chosen[block] && is_candidate(&widener, block))
                try_loop(&widener);
        ir_sort_blocks(function);
    }
    arena_destroy(scratch);
    return any;
}
