#include "opt/flow/pool.h"

#define TYPE_COUNT (IR_B64 + 1)

struct Pool {
    U32Array of[TYPE_COUNT];
};

static void add_route(Output *output, IrBlockId block, const Routes *routes, const Route *route)
{
    uint32_t counts[TYPE_COUNT] = {0};
    IrInst test = {.op = IR_EQ,
                   .type = IR_B1,
                   .loc = route->loc,
                   .args = {routes->selector, ir_const(output->function, IR_B32, route->target)}};
    IrValue is_on_route = 0;
    for (uint32_t i = 0; i < route->value_count; i++) {
        IrValue value = route->values[i];
        IrType type = ir_type_of(output->function, value);
        U32Array *shared = &routes->pool->of[type];
        uint32_t at = counts[type]++;
        if (at == shared->count)
            ARRAY_PUSH(output->arena, shared, value);
        if (shared->items[at] == value)
            continue;
        is_on_route = is_on_route ? is_on_route : output_add(output, block, test);
        IrInst choice = {.op = IR_SELECT,
                         .type = type,
                         .loc = route->loc,
                         .args = {is_on_route, value, shared->items[at]}};
        shared->items[at] = output_add(output, block, choice);
    }
}

void pool_gather(Output *output, IrBlockId block, Routes *routes)
{
    if (routes->pool)
        return;
    routes->pool = ARENA_NEW(output->arena, Pool);
    ARRAY_FOREACH (const Route, route, &routes->all)
        add_route(output, block, routes, route);
}

void pool_hand_out(const Output *output, const Pool *pool, Route *route)
{
    uint32_t counts[TYPE_COUNT] = {0};
    for (uint32_t i = 0; i < route->value_count; i++) {
        IrType type = ir_type_of(output->function, route->values[i]);
        route->values[i] = pool->of[type].items[counts[type]++];
    }
}

static IrValue value_at(const U32Array *values, uint32_t at)
{
    return at < values->count ? values->items[at] : 0;
}

Pool *pool_join(Output *output, const Fork *fork, const Pool *first, const Pool *second)
{
    Pool *joined = ARENA_NEW(output->arena, Pool);
    for (unsigned type = 0; type < TYPE_COUNT; type++) {
        const U32Array *a = &first->of[type], *b = &second->of[type];
        for (uint32_t at = 0; at < MAX(a->count, b->count); at++)
            ARRAY_PUSH(
                output->arena, &joined->of[type],
                output_merge(output, fork->head, value_at(a, at), value_at(b, at), fork->loc));
    }
    return joined;
}

void pool_close(Output *output, IrBlockId header, Pool *pool)
{
    for (unsigned type = 0; type < TYPE_COUNT; type++)
        ARRAY_FOREACH (IrValue, value, &pool->of[type])
            *value = output_close(output, header, *value);
}
