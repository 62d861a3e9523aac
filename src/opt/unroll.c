/* A loop with a known trip count is unrolled fully if what is left after folding fits a budget. The
 * budget is larger if that gives a private array constant indexes, and larger still on request. */
#include "opt/unroll.h"

#include "opt/edit.h"

enum {
    PLAIN_BUDGET = 256,
    PRIVATE_ARRAY_BUDGET = 3000,
    PRAGMA_BUDGET = 100000,
    MAX_TRIPS = 130,
    MAX_PRAGMA_TRIPS = 4100,
};

/* What becomes of a value once the loop is unrolled. */
typedef enum Fact {
    FACT_FOLDS = 1,
    FACT_FOLLOWS_COUNTER = 2,
    FACT_NEVER_FOLDS = 4,
} Fact;

typedef struct Estimate {
    const LoopSite *site;
    const IrLoop *loop;
    Summaries *summaries;
    uint8_t *facts;
    uint32_t trips;
    bool frees_array;
} Estimate;

static unsigned facts_of(const Estimate *estimate, IrValue value)
{
    const LoopSite *site = estimate->site;
    const IrInst *inst = ir_inst(site->function, value);
    if (!ir_op_is(inst->op, IR_FLOATING) && ir_loop_contains(estimate->loop, inst->block))
        return estimate->facts[value];
    uint64_t bits;
    return value && site->oracle(site->oracle_data, value, &bits) ? FACT_FOLDS : FACT_NEVER_FOLDS;
}

static bool becomes_fixed_element(const Estimate *estimate, IrValue pointer)
{
    return (facts_of(estimate, pointer) & ~FACT_FOLDS) == FACT_FOLLOWS_COUNTER;
}

/* A counter starts at a constant, and each trip applies one operation with a constant. */
static unsigned facts_of_phi(const Estimate *estimate, IrValue phi)
{
    const IrFunction *function = estimate->site->function;
    const IrInst *next = ir_inst(function, loop_phi_input(function, phi, true));
    if (!ir_op_is(next->op, IR_PURE) || next->arg_count != 2 || next->args[0] != phi)
        return 0;
    const IrInst *step = ir_inst(function, next->args[1]);
    bool steps_by_constant =
        (ir_op_is(step->op, IR_FLOATING) || step->block < estimate->loop->header) &&
        facts_of(estimate, next->args[1]) == FACT_FOLDS;
    if (!steps_by_constant)
        return 0;
    unsigned start = facts_of(estimate, loop_phi_input(function, phi, false));
    if (next->op == IR_PTRADD)
        start &= FACT_FOLLOWS_COUNTER;
    if (ir_inst(function, phi)->block != estimate->loop->header)
        return start;
    return start | FACT_FOLLOWS_COUNTER;
}

static bool may_be_private(const IrInst *access)
{
    return access->access.space == IR_SPACE_PRIVATE || access->access.space == IR_SPACE_GENERIC;
}

static uint64_t cost_of_call(Estimate *estimate, const IrInst *call)
{
    IR_FOREACH_ARG (arg, call) {
        const IrInst *inst = ir_inst(estimate->site->function, *arg);
        bool may_be_element =
            inst->op == IR_PTRADD && inst->type == ir_pointer_type(IR_SPACE_PRIVATE);
        if (may_be_element && becomes_fixed_element(estimate, *arg))
            estimate->frees_array = true;
    }
    return summary_of_callee(estimate->summaries, call)->cost;
}

static uint64_t cost_after_folding(Estimate *estimate, IrValue value)
{
    const IrFunction *function = estimate->site->function;
    const IrInst *inst = ir_inst(function, value);
    estimate->facts[value] = inst->op == IR_PHI ? facts_of_phi(estimate, value) : 0;
    if (inst->op == IR_CALL)
        return cost_of_call(estimate, inst);
    if (is_memory_access(inst) && may_be_private(inst)) {
        estimate->frees_array |= becomes_fixed_element(estimate, ir_args(inst)[0]);
        return 1;
    }
    if (!ir_op_is(inst->op, IR_PURE) && inst->op != IR_BRANCH)
        return inst_cost(function, inst);

    unsigned all = inst->arg_count ? FACT_FOLDS : 0, any = 0, last = 0;
    IR_FOREACH_ARG (arg, inst) {
        last = facts_of(estimate, *arg);
        all &= last;
        any |= last;
    }
    if (inst->op == IR_PTRADD) /* of a pointer, only the offset has to fold */
        any = last | (facts_of(estimate, inst->args[0]) & FACT_FOLLOWS_COUNTER);
    estimate->facts[value] = all | (any & ~FACT_FOLDS);
    return all || (inst->op == IR_PTRADD && (last & FACT_FOLDS)) ? 0 : inst_cost(function, inst);
}

/* A bound that isn't known yet may well depend on the outer counter. */
static uint64_t likely_copies(const Estimate *estimate, uint32_t inner)
{
    const LoopSite *site = estimate->site;
    unsigned wish = ir_block(site->function, site->loops->all.items[inner].header)->unroll;
    if (wish == 1)
        return 1;
    uint32_t trips = count_trips(site, inner, wish ? MAX_PRAGMA_TRIPS : MAX_TRIPS).trips;
    return trips ? trips : MIN((estimate->trips + 1) / 2, 8);
}

/* Of one trip. Gives up soon after passing the largest budget. */
static uint64_t cost_of_loop(Estimate *estimate, uint32_t index)
{
    const LoopSite *site = estimate->site;
    const IrLoop *loop = &site->loops->all.items[index];
    job_check_stack(estimate->summaries->job, ir_terminator(site->function, loop->header)->loc,
                    "loops");
    uint64_t cost = 0;
    for (IrBlockId block = loop->header; block <= loop->last && cost <= PRAGMA_BUDGET; block++) {
        uint32_t inner = site->loops->innermost[block];
        if (inner != index) {
            cost += likely_copies(estimate, inner) * cost_of_loop(estimate, inner);
            block = site->loops->all.items[inner].last;
            continue;
        }
        ARRAY_FOREACH (const IrValue, value, &ir_block(site->function, block)->insts)
            cost += cost_after_folding(estimate, *value);
    }
    return MIN(cost + 1, PRAGMA_BUDGET + 1);
}

Unrolling plan_unrolling(const LoopSite *site, Summaries *summaries, uint8_t *facts)
{
    const IrLoop *loop = &site->loops->all.items[site->loop];
    unsigned wish = ir_block(site->function, loop->header)->unroll;
    bool wants_count = wish > 1 && wish != IR_UNROLL_FULLY;
    TripCount count = count_trips(site, site->loop, wish > 1 ? MAX_PRAGMA_TRIPS : MAX_TRIPS);
    Unrolling none = {.copies = 1}, full = {count.trips, true, count};
    if (count.trips == 1)
        return full;
    if (wish == 1 || (!count.trips && !wants_count))
        return none;

    Estimate estimate = {site, loop, summaries, NULL, MAX(count.trips, 1), false};
    estimate.facts = facts;
    uint64_t cost = cost_of_loop(&estimate, site->loop);
    /* A test at the top runs once more than the body. */
    uint32_t bodies = count.trips - (count.test == loop->header && loop->last != loop->header);
    if (wants_count && (!count.trips || bodies > wish))
        return cost * wish <= PRAGMA_BUDGET ? (Unrolling){wish, false, count} : none;
    uint64_t budget = estimate.frees_array ? PRIVATE_ARRAY_BUDGET : PLAIN_BUDGET;
    return bodies == 1 || cost * bodies <= (wish ? PRAGMA_BUDGET : budget) ? full : none;
}
