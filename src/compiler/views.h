/* The views of the IR that --emit offers besides its text form. */
#pragma once

#include "base/buffer.h"
#include "opt/divergence.h"

/* One Graphviz graph, with a cluster for each function. */
void view_cfg(Buffer *out, const IrModule *module);

/* A structured function, with each value and branch marked as uniform or per-lane, and why. */
void view_divergence(Buffer *out, const IrFunction *function, DivergenceRules rules);
