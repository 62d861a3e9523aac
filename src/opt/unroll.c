/* A loop with a known trip count is unrolled fully if what is left after folding fits a budget. The
 * budget grows with the share that folds. It is larger if a private array gets constant indexes,
 * and larger still on request. */
#include "opt/unroll.h"

#include "opt/edit.h"

enum {
    PLAIN_BUDGET = 300,
    FOLDING_BUDGET = 1000,
    TRIANGLE_BUDGET = 2000,
    PRIVATE_ARRAY_BUDGET = 3000,
    PRAGMA_BUDGET = 100000,
    FOLDED_CALL_SHARE = 32, /* nothing is left of such a call, but folding it takes time */
    MAX_ARM_DEPTH = 4,
    MAX_TRIPS = 130,
    MAX_PRAGMA_TRIPS = 4100,
};

/* What becomes of a value once the loop is unrolled. */
typedef enum Fact {
    FACT_FOLDS = 1,
    FACT_FOLLOWS_COUNTER = 2,
    FACT_NEVER_FOLDS = 4,
    FACT_SHARED = 8,  /* the copies have one value */
    FACT_SHIFTS = 16, /* they differ by constants, which end up in the offsets of accesses */
    FACTS_OF_ALL_ARGS = FACT_FOLDS | FACT_SHARED | FACT_SHIFTS,
} Fact;

/* Of one trip. */
typedef struct Cost {
    uint64_t unrolled, rolled;
} Cost;

typedef struct Estimate {
    const LoopSite *site;
    const IrLoop *loop;
    Summaries *summaries;
    uint8_t *facts;
    uint32_t trips;
    bool frees_array;
    bool fixes_inner_bound;
    bool steps_through_local; /* where constant offsets let accesses merge */
} Estimate;

static unsigned facts_of(const Estimate *estimate, IrValue value)
{
    const LoopSite *site = estimate->site;
    const IrInst *inst = ir_inst(site->function, value);
    if (!ir_op_is(inst->op, IR_FLOATING) && ir_loop_contains(estimate->loop, inst->block))
        return estimate->facts[value];
    uint64_t bits;
    bool is_constant = value && site->oracle(site->oracle_data, value, &bits);
    return FACT_SHARED | FACT_SHIFTS | (is_constant ? FACT_FOLDS : FACT_NEVER_FOLDS);
}

static bool becomes_fixed_element(const Estimate *estimate, IrValue pointer)
{
    return (facts_of(estimate, pointer) & ~FACTS_OF_ALL_ARGS) == FACT_FOLLOWS_COUNTER;
}

static bool ends_in_folding_branch(const Estimate *estimate, IrBlockId block)
{
    const IrInst *branch = ir_terminator(estimate->site->function, block);
    return branch->op == IR_BRANCH && (facts_of(estimate, branch->args[0]) & FACT_FOLDS);
}

/* After an if that folds, a phi is one of its arguments. */
static unsigned facts_of_join(const Estimate *estimate, const IrInst *phi)
{
    if (!ends_in_folding_branch(estimate, estimate->site->dominance->parent[phi->block]))
        return 0;
    IR_FOREACH_ARG (arg, phi)
        if (!(facts_of(estimate, *arg) & FACT_FOLDS))
            return 0;
    return FACT_FOLDS | FACT_SHIFTS | FACT_FOLLOWS_COUNTER;
}

/* A counter starts at a constant, and each trip applies one operation with a constant. */
static unsigned facts_of_phi(const Estimate *estimate, IrValue phi)
{
    const IrFunction *function = estimate->site->function;
    if (!is_reentered(function, ir_inst(function, phi)->block))
        return facts_of_join(estimate, ir_inst(function, phi));
    const IrInst *next = ir_inst(function, loop_phi_input(function, phi, true));
    if (!ir_op_is(next->op, IR_PURE) || next->arg_count != 2 || next->args[0] != phi)
        return 0;
    const IrInst *step = ir_inst(function, next->args[1]);
    bool steps_by_constant =
        (ir_op_is(step->op, IR_FLOATING) || step->block < estimate->loop->header) &&
        (facts_of(estimate, next->args[1]) & FACT_FOLDS);
    if (!steps_by_constant)
        return 0;
    unsigned start = facts_of(estimate, loop_phi_input(function, phi, false));
    if (next->op == IR_PTRADD)
        start &= FACT_FOLLOWS_COUNTER | FACT_SHIFTS;
    else if (next->op != IR_ADD && !(start & FACT_FOLDS))
        start &= ~FACT_SHIFTS;
    if (ir_inst(function, phi)->block != estimate->loop->header)
        return start;
    return (start & ~FACT_SHARED) | FACT_FOLLOWS_COUNTER;
}

static bool may_be_private(const IrInst *access)
{
    return access->access.space == IR_SPACE_PRIVATE || access->access.space == IR_SPACE_GENERIC;
}

static uint64_t cost_of_call(Estimate *estimate, IrValue value)
{
    const IrInst *call = ir_inst(estimate->site->function, value);
    bool folds = call->flags & IR_INVARIANT;
    IR_FOREACH_ARG (arg, call) {
        folds &= (facts_of(estimate, *arg) & FACT_FOLDS) != 0;
        const IrInst *inst = ir_inst(estimate->site->function, *arg);
        bool may_be_element =
            inst->op == IR_PTRADD && inst->type == ir_pointer_type(IR_SPACE_PRIVATE);
        if (may_be_element && becomes_fixed_element(estimate, *arg))
            estimate->frees_array = true;
    }
    estimate->facts[value] = folds ? FACT_FOLDS : 0;
    return summary_of_callee(estimate->summaries, call)->cost / (folds ? FOLDED_CALL_SHARE : 1);
}

static bool keeps_shifting(const IrInst *inst, unsigned last_facts)
{
    if (inst->op == IR_MUL || inst->op == IR_SHL)
        return (last_facts & FACT_FOLDS) && (last_facts & FACT_SHARED);
    return inst->op == IR_ADD || inst->op == IR_SUB || inst->op == IR_PTRADD ||
           inst->op == IR_SEXT || inst->op == IR_ZEXT;
}

static bool reads_table(const Estimate *estimate, const IrInst *inst)
{
    const IrFunction *function = estimate->site->function;
    return inst->op == IR_LOAD && inst->access.space == IR_SPACE_CONSTANT &&
           ir_inst(function, address_root(function, inst->args[0]))->op == IR_GLOBAL &&
           becomes_fixed_element(estimate, inst->args[0]);
}

static uint64_t cost_after_folding(Estimate *estimate, IrValue value)
{
    const IrFunction *function = estimate->site->function;
    const IrInst *inst = ir_inst(function, value);
    estimate->facts[value] = inst->op == IR_PHI ? facts_of_phi(estimate, value) : 0;
    if (inst->op == IR_CALL)
        return cost_of_call(estimate, value);
    if (reads_table(estimate, inst)) {
        estimate->facts[value] = FACT_FOLDS | FACT_SHIFTS | FACT_FOLLOWS_COUNTER;
        return 0;
    }
    if (is_memory_access(inst) && may_be_private(inst)) {
        estimate->frees_array |= becomes_fixed_element(estimate, ir_args(inst)[0]);
        return 1;
    }
    if (is_memory_access(inst) && inst->access.space == IR_SPACE_LOCAL) {
        unsigned facts = facts_of(estimate, ir_args(inst)[0]);
        estimate->steps_through_local |= (facts & FACT_SHIFTS) && (facts & FACT_FOLLOWS_COUNTER);
    }
    if (!ir_op_is(inst->op, IR_PURE) && inst->op != IR_BRANCH)
        return inst_cost(function, inst);

    unsigned all = inst->arg_count ? FACTS_OF_ALL_ARGS : FACT_SHARED | FACT_SHIFTS, any = 0,
             last = 0;
    IR_FOREACH_ARG (arg, inst) {
        last = facts_of(estimate, *arg);
        all &= last;
        any |= last;
    }
    if (inst->op == IR_PTRADD) /* of a pointer, only the offset has to fold */
        any = last | (facts_of(estimate, inst->args[0]) & FACT_FOLLOWS_COUNTER);
    if (!(all & (FACT_FOLDS | FACT_SHARED)) && !keeps_shifting(inst, last))
        all = 0;
    estimate->facts[value] = all | (any & ~FACTS_OF_ALL_ARGS);
    if (inst->op == IR_BRANCH)
        all &= FACT_FOLDS;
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

/* How many ifs that fold the block is an arm of. Each is taken to drop it from half of the copies.
 */
static unsigned folding_ifs_round(const Estimate *estimate, const IrLoop *loop, IrBlockId block)
{
    const LoopSite *site = estimate->site;
    unsigned count = 0;
    for (unsigned i = 0; i < MAX_ARM_DEPTH && block > loop->header; i++) {
        IrBlockId above = site->dominance->parent[block];
        const IrBlockId *succs = ir_block(site->function, above)->succs;
        count += ir_block(site->function, block)->preds.count == 1 &&
                 ir_loop_contains(loop, succs[0]) && ir_loop_contains(loop, succs[1]) &&
                 ends_in_folding_branch(estimate, above);
        block = above;
    }
    return count;
}

static Cost cost_of_block(Estimate *estimate, const IrLoop *loop, IrBlockId block)
{
    const IrFunction *function = estimate->site->function;
    Cost cost = {0};
    ARRAY_FOREACH (const IrValue, value, &ir_block(function, block)->insts) {
        uint64_t left = cost_after_folding(estimate, *value);
        bool is_shared = estimate->facts[*value] & FACT_SHARED;
        cost.unrolled += left;
        cost.rolled += left || is_shared ? left : inst_cost(function, ir_inst(function, *value));
    }
    unsigned halvings = folding_ifs_round(estimate, loop, block);
    return (Cost){(cost.unrolled + low_mask(halvings)) >> halvings,
                  (cost.rolled + low_mask(halvings)) >> halvings};
}

static bool bound_follows_counter(const Estimate *estimate, const IrLoop *inner)
{
    const IrInst *branch = ir_terminator(estimate->site->function, inner->last);
    return ends_in_folding_branch(estimate, inner->last) &&
           (facts_of(estimate, branch->args[0]) & FACT_FOLLOWS_COUNTER);
}

/* Gives up soon after passing the largest budget. */
static Cost cost_of_loop(Estimate *estimate, uint32_t index)
{
    const LoopSite *site = estimate->site;
    const IrLoop *loop = &site->loops->all.items[index];
    job_check_stack(estimate->summaries->job, ir_terminator(site->function, loop->header)->loc,
                    "loops");
    Cost cost = {0};
    for (IrBlockId block = loop->header; block <= loop->last && cost.unrolled <= PRAGMA_BUDGET;
         block++) {
        uint32_t inner = site->loops->innermost[block];
        uint64_t copies = inner != index ? likely_copies(estimate, inner) : 1;
        Cost part =
            inner != index ? cost_of_loop(estimate, inner) : cost_of_block(estimate, loop, block);
        cost = (Cost){cost.unrolled + copies * part.unrolled, cost.rolled + copies * part.rolled};
        if (inner != index) {
            estimate->fixes_inner_bound |=
                bound_follows_counter(estimate, &site->loops->all.items[inner]);
            block = site->loops->all.items[inner].last;
        }
    }
    return (Cost){MIN(cost.unrolled + 1, PRAGMA_BUDGET + 1),
                  MIN(cost.rolled + 1, PRAGMA_BUDGET + 1)};
}

static uint64_t budget_for(const Estimate *estimate, Cost cost)
{
    if (estimate->frees_array)
        return PRIVATE_ARRAY_BUDGET;
    if (estimate->fixes_inner_bound)
        return TRIANGLE_BUDGET;
    if (estimate->steps_through_local)
        return FOLDING_BUDGET;
    return MIN(PLAIN_BUDGET * cost.rolled * cost.rolled / (cost.unrolled * cost.unrolled),
               FOLDING_BUDGET);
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

    Estimate estimate = {
        .site = site, .loop = loop, .summaries = summaries, .trips = MAX(count.trips, 1)};
    estimate.facts = facts;
    Cost cost = cost_of_loop(&estimate, site->loop);
    /* A test at the top runs once more than the body. */
    uint32_t bodies = count.trips - (count.test == loop->header && loop->last != loop->header);
    if (wants_count && (!count.trips || bodies > wish))
        return cost.unrolled * wish <= PRAGMA_BUDGET ? (Unrolling){wish, false, count} : none;
    uint64_t budget = wish ? PRAGMA_BUDGET : budget_for(&estimate, cost);
    return bodies == 1 || cost.unrolled * bodies <= budget ? full : none;
}
