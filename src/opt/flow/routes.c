#include "opt/flow/routes.h"

#include "opt/flow/pool.h"

/* Each guard costs a phi at each join that its route passes. */
#define MAX_GUARDED_ROUTES 6

/* A pool costs selects, and makes uniform values per-lane. */
#define MAX_UNPOOLED_VALUES 64

static Guard always(const Output *output)
{
    return (Guard){output->truth, false};
}

static IrValue target_number(Output *output, IrBlockId target)
{
    return ir_const(output->function, IR_B32, target);
}

static IrValue selector_of(Output *output, const Routes *routes)
{
    return routes->all.count > 1 ? routes->selector
                                 : target_number(output, routes->all.items[0].target);
}

Routes routes_single(Output *output, Route route)
{
    route.guard = always(output);
    return (Routes){.all = {arena_copy(output->arena, &route, sizeof route), 1, 1},
                    .carried = route.value_count};
}

static Route *find_route(const Routes *routes, IrBlockId target)
{
    ARRAY_FOREACH (Route, route, &routes->all)
        if (route->target == target)
            return route;
    return NULL;
}

Route routes_take(Output *output, Routes *routes, IrBlockId target)
{
    Route *found = find_route(routes, target);
    JOB_ASSERT(output->arena->job, found);
    Route taken = *found;
    *found = ARRAY_POP(&routes->all);
    routes->carried -= taken.value_count;
    if (routes->pool)
        pool_hand_out(output, routes->pool, &taken);
    if (routes->all.count == 1) {
        routes->all.items[0].guard = always(output);
        if (routes->pool)
            pool_hand_out(output, routes->pool, routes->all.items);
        routes->pool = NULL;
    }
    if (!taken.guard.value) {
        IrInst test = {.op = IR_EQ,
                       .type = IR_B1,
                       .loc = taken.loc,
                       .args = {routes->selector, target_number(output, target)}};
        taken.guard = (Guard){output_add(output, output->block, test), false};
    }
    return taken;
}

/* Of two routes, one guard serves both. The older is the more likely to be needed anyway. */
static void share_guards(Routes *routes)
{
    if (routes->all.count != 2)
        return;
    Guard *first = &routes->all.items[0].guard, *second = &routes->all.items[1].guard;
    if (first->value && (!second->value || first->value < second->value))
        *second = guard_not(*first);
    else
        *first = guard_not(*second);
}

typedef struct Join {
    Output *output;
    const Fork *fork;
    bool adds_guards, is_pooled;
} Join;

static IrValue guard_at_arm_end(const Join *join, unsigned arm, Guard guard)
{
    Output *output = join->output;
    if (!guard.negated)
        return guard.value;
    if (guard.value == output->truth)
        return ir_const(output->function, IR_B1, 0);
    IrInst opposite = {.op = IR_NOT, .type = IR_B1, .loc = join->fork->loc, .args = {guard.value}};
    return output_add(output, join->fork->arm_ends[arm], opposite);
}

static Guard join_guards(const Join *join, Guard first, Guard second)
{
    IrValue truth = join->output->truth;
    if (first.value == second.value && first.negated == second.negated)
        return first;
    if (first.value == truth && second.value == truth)
        return first.negated ? guard_not(join->fork->condition) : join->fork->condition;
    /* A guard from before the fork is false already in the lanes of the route that was taken. */
    if (join->fork->only_skips && first.value == truth && first.negated)
        return second;
    if (!first.value || !second.value || !join->adds_guards)
        return (Guard){0};
    /* The phi takes the sense of its first variable input, so that opposite guards share it. */
    bool negated = first.value != truth ? first.negated : second.negated;
    IrValue on_first = guard_at_arm_end(join, 0, negated ? guard_not(first) : first);
    IrValue on_second = guard_at_arm_end(join, 1, negated ? guard_not(second) : second);
    const Fork *fork = join->fork;
    return (Guard){output_merge(join->output, fork->head, on_first, on_second, fork->loc), negated};
}

/* `route` comes from the given arm, and `other`, which may be null, from the other one. */
static void join_route(const Join *join, unsigned arm, Route *route, const Route *other)
{
    Guard guards[2];
    guards[arm] = route->guard;
    guards[!arm] = other ? other->guard : guard_not(always(join->output));
    route->guard = join_guards(join, guards[0], guards[1]);
    if (join->is_pooled || (join->fork->only_skips && arm == 1 && !other))
        return;
    for (uint32_t i = 0; i < route->value_count; i++) {
        IrValue values[2];
        values[arm] = route->values[i];
        values[!arm] = other ? other->values[i] : 0;
        route->values[i] =
            output_merge(join->output, join->fork->head, values[0], values[1], join->fork->loc);
    }
}

static Route *find_at(const Routes *routes, IrBlockId target, const uint32_t *positions)
{
    uint32_t at = positions[target];
    bool is_there = at < routes->all.count && routes->all.items[at].target == target;
    return is_there ? &routes->all.items[at] : NULL;
}

static IrValue join_selectors(Output *output, const Fork *fork, const Routes arms[2])
{
    return output_merge(output, fork->head, selector_of(output, &arms[0]),
                        selector_of(output, &arms[1]), fork->loc);
}

static void add_route(Output *output, Routes *routes, const Route *route)
{
    ARRAY_PUSH(output->arena, &routes->all, *route);
    routes->carried += route->value_count;
}

/* Leaves both arms with the pool that the join has, if it needs one. */
static void join_pools(Output *output, const Fork *fork, Routes arms[2])
{
    bool is_crowded = arms[0].all.count + arms[1].all.count > MAX_GUARDED_ROUTES &&
                      arms[0].carried + arms[1].carried > MAX_UNPOOLED_VALUES;
    if (!is_crowded && !arms[0].pool && !arms[1].pool)
        return;
    for (unsigned arm = 0; arm < 2; arm++)
        pool_gather(output, fork->arm_ends[arm], &arms[arm]);
    arms[0].pool = arms[1].pool = pool_join(output, fork, arms[0].pool, arms[1].pool);
}

/* The routes that only skip the first arm stay as they are, and a large switch has thousands. */
static Routes join_many_skipping(Output *output, const Fork *fork, Routes arms[2])
{
    Routes joined = arms[1];
    joined.selector = join_selectors(output, fork, arms);
    Join join = {output, fork, false, joined.pool};
    ARRAY_FOREACH (Route, route, &arms[0].all) {
        Route *skipping = find_route(&joined, route->target);
        if (skipping) {
            join_route(&join, 1, skipping, route);
        } else {
            join_route(&join, 0, route, NULL);
            add_route(output, &joined, route);
        }
    }
    return joined;
}

Routes routes_join(Output *output, const Fork *fork, Routes arms[2], uint32_t *positions)
{
    join_pools(output, fork, arms);
    if (fork->only_skips && arms[0].all.count <= MAX_GUARDED_ROUTES &&
        arms[1].all.count > MAX_GUARDED_ROUTES)
        return join_many_skipping(output, fork, arms);
    unsigned larger = arms[1].all.count > arms[0].all.count;
    Routes joined = arms[larger], *smaller = &arms[!larger];
    for (uint32_t i = 0; i < smaller->all.count; i++)
        positions[smaller->all.items[i].target] = i;
    uint32_t count = joined.all.count + smaller->all.count;
    ARRAY_FOREACH (Route, route, &joined.all)
        count -= find_at(smaller, route->target, positions) != NULL;

    if (count > 1)
        joined.selector = join_selectors(output, fork, arms);
    Join join = {output, fork, count <= MAX_GUARDED_ROUTES, joined.pool};
    ARRAY_FOREACH (Route, route, &joined.all) {
        join_route(&join, larger, route, find_at(smaller, route->target, positions));
        positions[route->target] = UINT32_MAX;
    }
    ARRAY_FOREACH (Route, route, &smaller->all) {
        if (positions[route->target] == UINT32_MAX)
            continue;
        join_route(&join, !larger, route, NULL);
        add_route(output, &joined, route);
    }
    share_guards(&joined);
    return joined;
}

Routes routes_choose(Output *output, const Fork *fork, Routes arms[2])
{
    Guard condition = fork->condition;
    IrInst choice = {.op = IR_SELECT,
                     .type = IR_B32,
                     .loc = fork->loc,
                     .args = {condition.value, selector_of(output, &arms[condition.negated]),
                              selector_of(output, &arms[!condition.negated])}};
    Routes both = arms[0];
    both.selector = output_add(output, fork->head, choice);
    add_route(output, &both, arms[1].all.items);
    both.all.items[0].guard = condition;
    both.all.items[1].guard = guard_not(condition);
    return both;
}

void routes_close(Output *output, IrBlockId header, Routes *routes)
{
    if (routes->all.count > 1)
        routes->selector = output_close(output, header, routes->selector);
    share_guards(routes);
    ARRAY_FOREACH (Route, route, &routes->all) {
        if (route->guard.value)
            route->guard.value = output_close(output, header, route->guard.value);
        for (uint32_t i = 0; !routes->pool && i < route->value_count; i++)
            route->values[i] = output_close(output, header, route->values[i]);
    }
    if (routes->pool)
        pool_close(output, header, routes->pool);
}
