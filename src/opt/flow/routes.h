/* Where the lanes at one point of the nested form are bound for.
 *
 * A lane that has taken an edge of the original graph falls through joins and loop exits until the
 * edge's target has its turn. Meanwhile the route to that target carries the arguments for its
 * phis, and a guard that holds in exactly the lanes on the route. Among many routes, one number
 * that names each lane's target is cheaper than a guard for each. */
#pragma once

#include "opt/flow/output.h"

#define ROUTE_TO_RETURN ((IrBlockId)0)

typedef struct Route {
    IrBlockId target; /* in the original numbering */
    SourceLoc loc;    /* of a terminator that starts it */
    Guard guard;      /* with no value if only the selector tells */
    uint32_t value_count;
    IrValue *values;
} Route;

typedef struct Pool Pool;

typedef struct Routes {
    ARRAY(Route) all;
    IrValue selector; /* each lane's target, if there are several */
    Pool *pool;       /* if there is one, the routes' own values only say their types */
    uint32_t carried; /* values, on all the routes */
} Routes;

/* An if, with both arms written. */
typedef struct Fork {
    IrBlockId head, arm_ends[2];
    Guard condition; /* holds in the first arm */
    SourceLoc loc;
    bool only_skips; /* the second arm has the routes that routes_take() left for the condition */
} Fork;

/* All lanes are on one route, whose guard is filled in here. */
Routes routes_single(Output *output, Route route);

/* Removes a route and returns it, with a guard that can be tested in the current block. */
Route routes_take(Output *output, Routes *routes, IrBlockId target);

/* The routes in the current block, the fork's join, from those at the ends of its arms. `positions`
 * is room for a number for each original block. */
Routes routes_join(Output *output, const Fork *fork, Routes arms[2], uint32_t *positions);

/* The routes in a fork's head, where each arm would do nothing but start a route of its own. */
Routes routes_choose(Output *output, const Fork *fork, Routes arms[2]);

/* Carries the routes into the current block, the exit of the loop that starts at `header`. */
void routes_close(Output *output, IrBlockId header, Routes *routes);
