/* A lane is on one route, so many routes can share the values that they carry: the nth value of a
 * type, on any route, is the pool's nth of that type. Without that, a tangle of gotos keeps a copy
 * of each variable alive for each label that it has yet to reach. */
#pragma once

#include "opt/flow/routes.h"

/* Moves the routes' values into a pool, with code at the end of `block`. */
void pool_gather(Output *output, IrBlockId block, Routes *routes);

/* Gives a route its own values again. */
void pool_hand_out(const Output *output, const Pool *pool, Route *route);

/* As output_merge() and output_close(), for each value. */
Pool *pool_join(Output *output, const Fork *fork, const Pool *first, const Pool *second);
void pool_close(Output *output, IrBlockId header, Pool *pool);
